//! Why a profile's signals, definitions, rules or checks are refused.

use std::fmt;

use crate::message::nearest;

/// A problem, and the entry of the profile that has it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{section} `{name}`{}: {problem}", at_column(*.column))]
pub struct RuleError {
    pub section: Section,
    pub name: String,
    /// Counts characters of the entry's expression, from 1.
    pub column: Option<usize>,
    pub problem: Problem,
}

/// The part of a profile that an entry is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Signals,
    Define,
    Rules,
    Feedback,
    Checks,
    Target,
}

/// What is wrong with an entry, and what to do about it.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("`{0}` is not part of the rule language")]
    Character(char),
    #[error("`{found}` is not part of the rule language; {advice}")]
    Foreign { found: &'static str, advice: &'static str },
    #[error(
        "an index belongs under `signals`, as in /scan.ranges[3] or /joint_states.position[elbow]"
    )]
    Indexed,
    #[error("this function takes {0}")]
    Arguments(&'static str),
    #[error("`{0}` is neither a number nor a duration; write 0.5, 1e-3, 90deg, 500ms or 2min")]
    Literal(String),
    #[error("expected {wanted}, found {found}")]
    Expected { wanted: &'static str, found: String },
    #[error("`{0}` is a number where a condition is needed; compare it with something")]
    NotACondition(String),
    #[error("`{0}` is a condition where a number is needed")]
    NotANumber(String),
    #[error("comparisons do not chain; write `a < b and b < c`")]
    ChainedComparison,
    #[error("the window ends before it starts; write the shorter duration first")]
    BackwardWindow,
    #[error("a duration may be a day at most")]
    LongDuration,
    #[error("no signal or earlier definition is named `{name}`{}", advice(.nearest, "add it under `signals` or `define`"))]
    UnknownName { name: String, nearest: Option<String> },
    #[error("no function is named `{name}`{}", advice(.nearest, "docs/rules.md lists them"))]
    UnknownFunction { name: String, nearest: Option<String> },
    #[error("no built-in check has this name{}", advice(.nearest, "docs/checks.md lists them"))]
    UnknownCheck { nearest: Option<String> },
    #[error("a rule must say when it holds; start it with `always` or `eventually`")]
    Timeless,
    #[error("this is nested more than {0} deep, counting definitions; split it into several rules")]
    TooDeep(usize),
    #[error("this is longer than {0} bytes; move parts of it under `define`")]
    TooLong(usize),
    #[error("a name is letters, digits and underscores, and does not start with a digit")]
    BadName,
    #[error("this name belongs to {0}; choose another")]
    NameTaken(&'static str),
    #[error(
        "`{0}` does not name a field of a topic; write it like /odom.twist.twist.linear.x, or a parameter like /smoother:max_velocity[0]"
    )]
    BadSource(String),
    #[error("the robot neither publishes nor takes `{topic}`{}", advice(.nearest, "check the name with `ros2 topic list`"))]
    UnknownTopic { topic: String, nearest: Option<String> },
    #[error("on {topic}, {reason}")]
    BadField { topic: String, reason: String },
    #[error(
        "`{0}` is not a number, a bool, an array of them, a vector, a quaternion or a GPS fix; name a field that is"
    )]
    NotNumeric(String),
    #[error(
        "`yaw` and `tilt` need a quaternion; name a message of x, y, z and w, or an array of w, x, y and z"
    )]
    NotAQuaternion,
    #[error(
        "`distance` needs a GPS fix; name a message with a latitude and a longitude, or write norm(a - b) for two points"
    )]
    NotAFix,
}

/// A problem at a byte offset of an expression whose entry is not yet known.
#[derive(Debug)]
pub(super) struct Located {
    pub offset: usize,
    pub problem: Problem,
}

impl Problem {
    pub(super) fn at(self, offset: usize) -> Located {
        Located { offset, problem: self }
    }

    pub(super) fn in_entry(self, section: Section, name: &str) -> RuleError {
        RuleError { section, name: name.to_owned(), column: None, problem: self }
    }
}

impl Located {
    pub fn in_entry(self, section: Section, name: &str, text: &str) -> RuleError {
        let column = Some(text[..self.offset].chars().count() + 1);
        RuleError { column, ..self.problem.in_entry(section, name) }
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Signals => "signal",
            Self::Define => "definition",
            Self::Rules => "rule",
            Self::Feedback => "feedback",
            Self::Checks => "check",
            Self::Target => "target",
        })
    }
}

/// The candidate that was most likely meant, in a form that an error can keep.
pub(super) fn suggest<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(wanted, names).map(str::to_owned)
}

fn at_column(column: Option<usize>) -> String {
    column.map(|column| format!(", column {column}")).unwrap_or_default()
}

fn advice(nearest: &Option<String>, otherwise: &str) -> String {
    match nearest {
        Some(name) => format!("; did you mean `{name}`?"),
        None => format!("; {otherwise}"),
    }
}
