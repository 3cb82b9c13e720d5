//! Learns the twins' tolerances from a campaign's first cases, which come in equal pairs.

use std::collections::BTreeMap;

use crate::rule::{Judge, Noises};
use crate::trace::Recording;

pub struct Learner {
    cases: u64,
    heard: u64,
    /// By pair, the play that came first.
    waiting: BTreeMap<u64, Recording>,
    noises: Noises,
}

impl Learner {
    pub fn new(cases: u64) -> Self {
        Self { cases, heard: 0, waiting: BTreeMap::new(), noises: Noises::new() }
    }

    /// Gives all that it has learnt, once, after the last of those cases.
    pub fn hear(&mut self, case_id: u64, recording: &Recording, judge: &Judge) -> Option<&Noises> {
        if !(1..=self.cases).contains(&case_id) {
            return None;
        }
        self.heard += 1;
        if recording.events.is_empty() {
            match self.waiting.remove(&case_id.div_ceil(2)) {
                Some(first) => judge.learn([&first, recording], &mut self.noises),
                None => _ = self.waiting.insert(case_id.div_ceil(2), recording.clone()),
            }
        }
        (self.heard == self.cases).then_some(&self.noises)
    }
}
