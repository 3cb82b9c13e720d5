//! The rule language and the built-in checks: from a recording to a ruling on each rule.
//!
//! A [`RuleBook`] is a profile's rules, parsed. A [`Judge`] is that book bound to one robot's
//! message types. `docs/rules.md` defines the language.

mod book;
mod check;
mod compare;
mod curve;
mod error;
mod evaluate;
mod explain;
mod facts;
mod formula;
mod gap;
mod geometry;
mod grade;
mod history;
mod judge;
mod numbers;
mod operator;
mod parse;
mod prose;
mod ruling;
mod series;
mod signal;
mod table;
#[cfg(test)]
mod tests;
mod timeline;
mod token;
mod widen;
mod window;

pub use book::RuleBook;
pub use compare::{Comparison, Noises};
pub use curve::Curve;
pub use error::{Problem, RuleError, Section};
pub use judge::Judge;
pub use table::Row;

/// The subject of a failure that the robot shows before it has had any input.
pub const AT_REST: &str = "at rest";

/// After a node's name, the subject of every value that it accepts outside a parameter's range.
pub const UNCHECKED_RANGES: &str = " ignores ranges";

/// Scores that guide the search and judge nothing, by name. Higher is nearer to a fault.
pub type Feedback = std::collections::BTreeMap<String, f64>;

/// What a rule made of a recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The recording neither breaks the rule nor shows that it holds.
    Unknown,
    Pass,
    Fail,
}

/// One rule's answer on one case.
#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub rule: String,
    pub outcome: Outcome,
    /// Distance to failing, negative past it; NaN if there is none.
    pub margin: f64,
    /// Tells distinct failures of one rule apart; usually empty.
    pub subject: String,
    /// A plain sentence: why it failed, or why it is unknown.
    pub evidence: String,
    pub detail: Detail,
}

/// What a failure may add, for the report.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Detail {
    /// Empty for a rule of the specification.
    pub kind: String,
    /// From when to when the rule was broken.
    pub span_ns: Option<[i64; 2]>,
    /// What it read, as `/topic.field`.
    pub signals: Vec<String>,
    pub curves: Vec<Curve>,
}

impl Ruling {
    /// A ruling with no margin and no subject.
    pub fn new(rule: &str, outcome: Outcome, evidence: impl Into<String>) -> Self {
        Self {
            rule: rule.to_owned(),
            outcome,
            margin: f64::NAN,
            subject: String::new(),
            evidence: evidence.into(),
            detail: Detail::default(),
        }
    }
}
