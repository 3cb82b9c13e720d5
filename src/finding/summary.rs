//! `summary.json`: the account of a campaign.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Finding;
use crate::rule::Feedback;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Running,
    /// A limit was reached.
    Finished,
    Interrupted,
    /// It could not run, or could not judge.
    Failed,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RuleTally {
    /// As the profile has it; empty for a built-in check and for another oracle's rule.
    pub text: String,
    pub passed: u64,
    pub failed: u64,
    pub unknown: u64,
    pub closest_margin: Option<f64>,
    /// The latest reason for an unknown.
    pub why_unknown: Option<String>,
}

impl RuleTally {
    pub fn decided(&self) -> bool {
        self.passed + self.failed > 0
    }
}

/// One of the robot's interfaces, and how much it was fuzzed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct InputTally {
    /// `topic`, `service`, `action`, `parameter`, `lifecycle`, `fault` or `node`.
    pub kind: String,
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub steps: u64,
    /// Of those, how many the robot was not there to take.
    pub undelivered: u64,
    /// Why it is not fuzzed, as "is excluded".
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub campaign: String,
    pub target: String,
    pub seed: u64,
    pub state: State,
    pub error: Option<String>,
    pub cases: u64,
    pub seconds: f64,
    /// The length of all cases together, on the robot's clock.
    pub robot_seconds: f64,
    /// Cases played to confirm and shrink, which `cases` does not count.
    pub trials: u64,
    pub unjudged: u64,
    /// Why the first unjudged case was.
    pub why_unjudged: Option<String>,
    /// Messages and calls that the robot was not there to take.
    pub undelivered: u64,
    /// Of `cases`, those that a twin kept from the target.
    #[serde(default)]
    pub vetoed: u64,
    /// Seconds, and the cases by then. At most 200 points, however long the run.
    pub progress: Vec<(f64, u64)>,
    pub inputs: Vec<InputTally>,
    pub rules: BTreeMap<String, RuleTally>,
    /// The highest that each reached.
    pub feedback: Feedback,
    /// How many the cases ran, if the robot was built for coverage.
    pub edges: usize,
    /// In order of [`Finding::rank`].
    pub findings: Vec<Finding>,
    /// Failures that no replay showed again.
    pub unconfirmed: Vec<Finding>,
}

impl Summary {
    /// The findings that the profile does not accept.
    pub fn news(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.accepted.is_none())
    }

    pub fn exit_status(&self) -> u8 {
        match self.state {
            State::Running | State::Failed => 2,
            State::Finished | State::Interrupted => u8::from(self.news().next().is_some()),
        }
    }
}
