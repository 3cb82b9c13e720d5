//! All the suspects that share one symptom: which failures are repeats, and which may be a new bug.

use std::collections::VecDeque;
use std::sync::Arc;

use super::cause::Cause;
use super::history::Earlier;
use super::{Standing, Suspect};
use crate::case::Chain;
use crate::mutate::Input;

/// Failures that are kept while an inquiry into their symptom is open. The rest are only counted.
const MOST_WAITING: usize = 32;
/// Each inquiry that finds nothing new makes the next wait for this many times more failures.
const BACKOFF: u64 = 4;

/// A case that failed, before anything is known of why.
pub struct Lead {
    pub suspect: Suspect,
    pub earlier: Vec<Earlier>,
    /// It is known to be no repeat.
    pub is_vetted: bool,
}

pub struct Closed {
    pub suspect: Suspect,
    /// `None` if it was never reproduced.
    cause: Option<Cause>,
}

impl Closed {
    fn is_shrunk(&self) -> bool {
        self.suspect.caveat.is_none()
    }
}

#[derive(Default)]
pub struct Dossier {
    pub closed: Vec<Closed>,
    pub waiting: VecDeque<Lead>,
    /// Failures that belong to whichever suspect closes next.
    pub unassigned: u64,
    /// Inquiries in a row that found nothing new, and the unexplained failures since the last.
    fruitless: u32,
    unexplained: u64,
    /// The numbers of the closed suspects that the scorer has news to hear of.
    pub changed: Vec<u32>,
}

impl Dossier {
    pub fn has_room(&self) -> bool {
        self.waiting.len() < MOST_WAITING
    }

    pub fn count(&mut self, index: usize, more: u64) {
        let suspect = &mut self.closed[index].suspect;
        suspect.count += more;
        if !self.changed.contains(&suspect.number) {
            self.changed.push(suspect.number);
        }
    }

    /// Counts a failure as a repeat if it has a known cause in it.
    pub fn explains(&mut self, chain: &Chain, inputs: &[Arc<Input>]) -> bool {
        let explains = |known: &Closed| {
            let threshold = known.suspect.threshold.as_ref();
            known.cause.as_ref().is_some_and(|cause| cause.explains(chain, threshold, inputs))
        };
        self.closed.iter().position(explains).map(|index| self.count(index, 1)).is_some()
    }

    /// Counts a failure as a repeat, unless it is worth an inquiry.
    pub fn is_repeat(&mut self, chain: &Chain, inputs: &[Arc<Input>]) -> bool {
        if self.explains(chain, inputs) {
            return true;
        }
        self.unexplained += 1;
        if self.closed.is_empty() || self.unexplained >= BACKOFF.saturating_pow(self.fruitless) {
            self.unexplained = 0;
            return false;
        }
        self.count(0, 1);
        true
    }

    /// What is left of `chain` without the steps that known causes account for, if that is worth a try.
    pub fn remainder(&self, chain: &Chain, inputs: &[Arc<Input>]) -> Option<Chain> {
        let mut case = chain.case.clone();
        case.steps.retain(|step| {
            !self.closed.iter().any(|known| {
                let threshold = known.suspect.threshold.as_ref();
                known.cause.as_ref().is_some_and(|cause| cause.has(step, threshold, inputs))
            })
        });
        (1..chain.case.steps.len()).contains(&case.steps.len()).then(|| case.into())
    }

    /// Files the result of an inquiry, and says whether it is a new finding. It is added to `news`,
    /// and so is any suspect that it shows to be no more than another.
    pub fn close(
        &mut self,
        mut suspect: Suspect,
        cause: Option<Cause>,
        inputs: &[Arc<Input>],
        news: &mut Vec<Suspect>,
    ) -> bool {
        suspect.closed = true;
        suspect.count += std::mem::take(&mut self.unassigned);
        let mut withdraw =
            |suspect| news.push(Suspect { closed: true, standing: Standing::Withdrawn, ..suspect });
        // A case that is not fully shrunk has more in it than its cause.
        let is_vague = cause.is_none() || suspect.caveat.is_some();
        let covers = |known: &Closed| match (&known.cause, &cause) {
            (Some(other), Some(cause)) => is_vague || known.is_shrunk() && other.is_within(cause),
            (_, cause) => cause.is_none(),
        };
        let same = self.closed.iter().position(covers);
        if same.is_some() || suspect.standing == Standing::Withdrawn {
            if let Some(index) = same {
                let known = &mut self.closed[index].suspect;
                known.rate = known.rate.min(suspect.rate);
                self.count(index, suspect.count);
            }
            self.fruitless += u32::from(suspect.count > 0);
            withdraw(suspect);
            return false;
        }
        let is_outdone = |known: &mut Closed| match (&known.cause, &cause) {
            (Some(other), Some(cause)) => {
                cause.is_within(other)
                    || !known.is_shrunk() && cause.explains(&known.suspect.chain, None, inputs)
            }
            (other, _) => other.is_none(),
        };
        for Closed { suspect: other, .. } in self.closed.extract_if(.., is_outdone) {
            suspect.count += other.count;
            if other.first_case < suspect.first_case {
                (suspect.first_case, suspect.first_seconds) =
                    (other.first_case, other.first_seconds);
            }
            withdraw(other);
        }
        suspect.count = suspect.count.max(1);
        let is_explained = cause.is_some();
        self.fruitless = u32::from(!is_explained);
        news.push(suspect.clone());
        self.closed.push(Closed { suspect, cause });
        is_explained
    }
}
