//! One distinct failure, as `finding.json` and `summary.json` hold it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    /// With the rule, its symptom: a crash's site, for instance. Usually empty.
    pub subject: String,
    /// What went wrong. Lines after the first are what the robot printed.
    pub message: String,
    /// The case, in one sentence.
    pub cause: String,
    pub threshold: Option<Threshold>,
    /// Where one finding stands for many parameters, all that showed it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<String>,
    /// The robot that it was found on.
    pub target: String,
    pub kind: Kind,
    /// The most hostile input that its case has.
    pub input: Hostility,
    /// Whether the rule holds again once input is ordinary, if that could be told.
    pub recovers: Option<bool>,
    pub triggers: Vec<Trigger>,
    /// Of the `replays` of its case on a freshly started robot, how many failed alike.
    pub reproduced: u32,
    pub replays: u32,
    /// Why it is unconfirmed, was not replayed, or is not fully shrunk.
    pub caveat: Option<String>,
    /// The profile's reason to accept it. An accepted finding does not fail the run.
    pub accepted: Option<String>,
    /// How many cases had run when it first showed, and for how long. Case 0 is the robot at rest.
    pub first_case: u64,
    pub first_seconds: f64,
    /// In its case, and in the one that first showed it.
    pub steps: usize,
    pub first_steps: usize,
    /// How many cases showed it.
    pub count: u64,
    /// Relative to the run folder.
    pub path: String,
}

/// The one number that decides, between two values that were both played.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Threshold {
    /// As `/cmd_vel.linear.x`.
    pub field: String,
    pub fails_from: f64,
    pub passes_at: f64,
}

/// Gravest first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Memory,
    Crash,
    Hang,
    Physics,
    #[default]
    Specification,
    Discrepancy,
}

/// Likeliest to be met first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Hostility {
    #[default]
    Ordinary,
    OutOfRange,
    NonFinite,
    IllTyped,
}

/// An interface that the case needs, and who can use it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trigger {
    /// `topic`, `service`, `action`, `parameter` or `lifecycle`.
    pub kind: String,
    pub name: String,
    /// The robot's own nodes that publish on it or are its clients.
    pub used_by: Vec<String>,
    /// The enclaves that ROS security lets use it; `None` if security is not enforced, so that any
    /// node in the domain can.
    pub restricted_to: Option<Vec<String>>,
}

impl Finding {
    /// What matters most comes first.
    pub fn rank(&self) -> impl Ord + use<> {
        let guarded = self.triggers.iter().any(|trigger| trigger.restricted_to.is_some());
        let mild = self.recovers == Some(true);
        (self.accepted.is_some(), self.input, mild, self.kind, guarded, self.id.clone())
    }

    /// How much it matters, and how sure that is, in a few words.
    pub fn brief(&self) -> String {
        let recovery =
            self.recovers.map_or("", |does| if does { ", recovers" } else { ", does not recover" });
        format!("{}, {} input{recovery}, {}", self.kind, self.input, self.proof())
    }

    /// "reproduced 5 of 5".
    pub fn proof(&self) -> String {
        match self.replays {
            0 => "not replayed".to_owned(),
            replays => format!("reproduced {} of {replays}", self.reproduced),
        }
    }
}

impl std::fmt::Display for Threshold {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let show = |x: f64| if x.abs() < 1e7 { format!("{x}") } else { format!("{x:e}") };
        let Self { field, fails_from, passes_at } = self;
        write!(f, "{field} fails from {}, and passes at {}", show(*fails_from), show(*passes_at))
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

impl std::fmt::Display for Hostility {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}
