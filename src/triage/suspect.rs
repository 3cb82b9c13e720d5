//! A failure, and what trials have shown of it so far.

use crate::case::{Chain, SECOND_NS};
use crate::finding::{Hostility, Threshold};
use crate::rule::{AT_REST, Outcome, Ruling, UNCHECKED_RANGES};
use crate::trace::STACK_SITE;

/// How a failure shows.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Symptom {
    pub rule: String,
    pub subject: String,
}

impl Symptom {
    pub fn of(ruling: &Ruling) -> Option<Self> {
        (ruling.outcome == Outcome::Fail)
            .then(|| Self { rule: ruling.rule.clone(), subject: ruling.subject.clone() })
    }

    /// It needs no replay to be believed.
    pub fn is_evident(&self) -> bool {
        matches!(&*self.rule, "crash" | "sanitizer")
    }

    /// It happens to a process, and not to what the robot publishes.
    pub fn is_event(&self) -> bool {
        self.is_evident() || matches!(&*self.rule, "hang" | "memory")
    }

    /// Its subject goes on from how a process died to where.
    pub fn has_site(&self) -> bool {
        self.is_evident() && self.subject.contains(": ")
    }

    /// A fault without the function that it happened in. Damaged memory shows in a new one each time.
    pub fn anywhere(&self) -> Option<Self> {
        let (death, site) = self.subject.split_once(": ").filter(|_| self.rule == "crash")?;
        site.starts_with(STACK_SITE)
            .then(|| Self { rule: self.rule.clone(), subject: death.to_owned() })
    }

    pub fn is_shown_by(&self, ruling: &Ruling) -> bool {
        Self::of(ruling)
            .is_some_and(|shown| shown == *self || shown.anywhere().as_ref() == Some(self))
    }

    /// `chain` as it is played: a sanitizer looks up its symbols before it prints anything.
    pub fn watched(&self, chain: &Chain) -> Chain {
        let least_ns = if self.rule == "sanitizer" { SECOND_NS } else { 0 };
        Chain { watch_ns: chain.watch_ns.max(least_ns), ..chain.clone() }
    }

    pub fn is_race(&self) -> bool {
        self.rule == "sanitizer" && self.subject.starts_with("ThreadSanitizer")
    }

    /// It is one finding whichever inputs show it, and the finding lists them.
    pub fn is_collective(&self) -> bool {
        self.rule == "parameters" && self.subject.ends_with(UNCHECKED_RANGES)
    }

    /// Whichever inputs show it. A sanitizer names the very line that is at fault.
    pub fn is_one_bug(&self) -> bool {
        self.is_collective() || self.rule == "sanitizer" && self.has_site()
    }

    pub fn is_at_rest(&self) -> bool {
        self.subject == AT_REST
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Standing {
    /// No replay has been judged, so nothing can be said either way.
    #[default]
    Untried,
    Unconfirmed,
    Confirmed,
    /// It turned out to be another suspect, or nothing.
    Withdrawn,
}

/// At every moment it says what to report if the campaign ended then.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Suspect {
    pub number: u32,
    pub standing: Standing,
    /// No trial is to come; only its count may still change.
    pub closed: bool,
    pub symptom: Symptom,
    /// Its cause, in words that are equal in every run.
    pub identity: String,
    pub chain: Chain,
    /// The id of the trace that shows `chain` failing.
    pub evidence: u64,
    pub input: Hostility,
    pub threshold: Option<Threshold>,
    pub recovers: Option<bool>,
    pub reproduced: u32,
    pub replays: u32,
    pub caveat: Option<String>,
    pub first_case: u64,
    pub first_seconds: f64,
    pub first_steps: usize,
    pub count: u64,
    /// Of the robot's clocks in the first case.
    pub rate: f64,
}
