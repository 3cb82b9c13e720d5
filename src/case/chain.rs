//! A case with what it needs around it to fail again.

use super::{Case, Step};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chain {
    /// Played first, each followed by a reset, for the state that outlasts one.
    pub history: Vec<Case>,
    pub case: Case,
    /// The least time to watch after the case's last step.
    pub watch_ns: i64,
}

impl From<Case> for Chain {
    fn from(case: Case) -> Self {
        Self { case, ..Self::default() }
    }
}

impl Chain {
    pub fn cases(&self) -> impl DoubleEndedIterator<Item = &Case> {
        self.history.iter().chain([&self.case])
    }

    pub fn cases_mut(&mut self) -> impl Iterator<Item = &mut Case> {
        self.history.iter_mut().chain([&mut self.case])
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &Step> {
        self.cases().flat_map(|case| &case.steps)
    }

    pub fn has_faults(&self) -> bool {
        self.steps().any(|step| step.port.kind.disturbs())
    }

    pub fn steps_mut(&mut self) -> impl Iterator<Item = &mut Step> {
        self.cases_mut().flat_map(|case| &mut case.steps)
    }
}

/// What the bridge is asked to play. Exploration uses only `chain.case`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Order {
    pub chain: Chain,
    /// Played after the chain, with no reset between. Only the last is then recorded.
    pub after: Vec<Case>,
    /// On a robot that has had no input since it started.
    pub fresh: bool,
    /// Above 1, the robot's clocks run that much faster.
    pub rate: f64,
    /// It has no steps, and is judged as the robot at rest.
    pub at_rest: bool,
}
