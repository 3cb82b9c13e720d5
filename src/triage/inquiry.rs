//! All that is done about one failure: confirm it, shrink it, prove the result, and see whether
//! the robot recovers.

use std::sync::Arc;

use super::bench::{Bench, Urgency};
use super::cause::{Cause, hostility};
use super::{Score, Standing, Suspect, history, recovery};
use crate::case::{Case, Chain, Order};
use crate::mutate::Input;
use crate::profile::Timing;
use crate::rule::Outcome;
use crate::shrink::{Late, Manner, Shrinker, Test};

/// The replays of the final case that a finding reports.
const PROOFS: usize = 5;
/// A simpler case that fails as often as the last is missed this seldom.
const MISS_CHANCE: f64 = 0.05;
const MOST_TRIES: usize = 10;
const RACE_TRIES: usize = 4;
/// To see whether a crash keeps to one function.
const SITE_PLAYS: usize = 3;

pub struct Brief {
    pub suspect: Suspect,
    /// What the same copy of the robot had been sent before, oldest first.
    pub earlier: Vec<history::Earlier>,
    pub inputs: Vec<Arc<Input>>,
    pub timing: Timing,
    /// Nobody has seen it fail. It is what is left of a case once a known cause is taken out.
    pub is_guess: bool,
}

struct Inquiry<'a> {
    bench: &'a Bench,
    inputs: &'a [Arc<Input>],
    suspect: Suspect,
    /// How often a simpler case is played before it is taken to pass.
    tries: usize,
    /// A reset is not trusted to clear what one trial leaves for the next.
    fresh: bool,
    /// The latest trial to fail.
    latest: Option<Score>,
}

pub fn inquire(bench: &Bench, brief: Brief) {
    let Brief { suspect, earlier, inputs, timing, is_guess } = brief;
    let mut inquiry =
        Inquiry { bench, inputs: &inputs, suspect, tries: 1, fresh: false, latest: None };
    let mut attempts = history::attempts(&inquiry.suspect, &earlier, &inputs);
    attempts.truncate(if is_guess { 1 } else { usize::MAX });
    let _ = inquiry.confirm(&attempts).and_then(|is_confirmed| {
        if is_confirmed {
            inquiry.refine()?;
            inquiry.suspect.recovers = inquiry.recovers(timing)?;
        } else if inquiry.suspect.rate > 1.0 && inquiry.suspect.standing == Standing::Unconfirmed {
            inquiry.blame_speed(&attempts)?;
        }
        Ok(())
    });
    bench.note(&inquiry.suspect);
}

impl Inquiry<'_> {
    fn order(&self, chain: &Chain, fresh: bool) -> Order {
        let at_rest = self.suspect.symptom.is_at_rest();
        Order { chain: self.suspect.symptom.watched(chain), fresh, at_rest, ..Order::default() }
    }

    fn failed(&self, score: &Score) -> bool {
        score.rulings.iter().any(|ruling| self.suspect.symptom.is_shown_by(ruling))
    }

    /// A case that dies in another function each time is known by its death alone.
    fn widen(&mut self, score: &Score) {
        if let Some(anywhere) = self.suspect.symptom.anywhere()
            && !self.failed(score)
            && score.rulings.iter().any(|ruling| anywhere.is_shown_by(ruling))
        {
            self.suspect.symptom = anywhere;
        }
    }

    /// `chain` is the one to report, and `score` its failure on a fresh robot.
    fn take(&mut self, chain: &Chain, score: &Score, reproduced: usize, replays: usize) {
        let suspect = &mut self.suspect;
        (suspect.chain, suspect.evidence) = (chain.clone(), score.case_id);
        (suspect.reproduced, suspect.replays) = (reproduced as u32, replays as u32);
        suspect.standing = Standing::Confirmed;
        suspect.identity = Cause::of(&suspect.symptom, chain, self.inputs).identity();
        suspect.input = hostility(chain, self.inputs);
        self.bench.note(suspect);
    }

    fn confirm(&mut self, attempts: &[Chain]) -> Result<bool, Late> {
        for (index, chain) in attempts.iter().enumerate() {
            let score = self.bench.once(self.order(chain, true), Urgency::Confirming)?;
            self.widen(&score);
            if self.failed(&score) {
                let replays = attempts[..=index].iter().filter(|other| *other == chain).count();
                self.fresh = !chain.history.is_empty();
                // A race that showed at the first replay still takes luck.
                let least = if self.suspect.symptom.is_race() { RACE_TRIES } else { 1 };
                self.tries = tries(1, replays).max(least);
                self.suspect.caveat = Some("the run ended before it was fully shrunk".to_owned());
                self.take(chain, &score, 1, replays);
                return Ok(true);
            }
            // An oracle that has left says nothing, and that is no acquittal.
            let suspect = &mut self.suspect;
            if score.outcome(&suspect.symptom.rule).is_some() {
                suspect.replays += 1;
                suspect.caveat = Some("no replay showed it again".to_owned());
                if suspect.standing == Standing::Untried {
                    suspect.standing = Standing::Unconfirmed;
                }
                self.bench.note(suspect);
            } else if suspect.replays == 0 {
                suspect.caveat = Some("no oracle judged its replays".to_owned());
            }
        }
        Ok(false)
    }

    /// It was seen on fast clocks and never at normal speed. A crash stands unless fast clocks bring it back.
    fn blame_speed(&mut self, attempts: &[Chain]) -> Result<(), Late> {
        let rate = self.suspect.rate;
        self.suspect.caveat = Some(format!(
            "it was seen at {rate:.0} times normal speed, and no replay at normal speed showed it"
        ));
        if !self.suspect.symptom.is_evident() {
            return Ok(());
        }
        let longest = attempts.iter().max_by_key(|chain| {
            (chain.history.len().min(16), std::cmp::Reverse(chain.history.len()), chain.watch_ns)
        });
        for (chain, rate) in [(attempts.first(), rate), (longest, rate), (longest, f64::MAX)] {
            let chain =
                Chain { watch_ns: history::LONGER_WATCH_NS, ..chain.cloned().unwrap_or_default() };
            let score =
                self.bench.once(Order { rate, ..self.order(&chain, true) }, Urgency::Confirming)?;
            if self.failed(&score) {
                self.suspect.caveat =
                    Some("it happens only when the robot's clocks run fast".to_owned());
                return Ok(());
            }
        }
        (self.suspect.standing, self.suspect.caveat) =
            (Standing::Confirmed, Some("no replay showed it again".to_owned()));
        Ok(())
    }

    /// Shrinks on the hope that a reset is as good as a restart and that the robot repeats itself,
    /// and again with more care if the proof shows otherwise.
    fn refine(&mut self) -> Result<(), Late> {
        if self.suspect.symptom.anywhere().is_some() {
            let order = self.order(&self.suspect.chain, true);
            let scores = self.bench.play(order, SITE_PLAYS, Urgency::Proving)?;
            scores.iter().for_each(|score| self.widen(score));
        }
        let (first, inputs) = (self.suspect.clone(), self.inputs);
        let rule = &*first.symptom.rule;
        let manner =
            Manner { keeps_nan: rule == "finite", coarse: matches!(rule, "hang" | "memory") };
        let mut chain = first.chain.clone();
        for last_round in [false, true] {
            let mut shrinker = Shrinker::new(self, inputs, manner, chain);
            let shrunk = shrinker.shrink();
            let threshold = shrinker.threshold().unwrap_or(None);
            chain = shrinker.best;
            let scores = self.bench.play(self.order(&chain, true), PROOFS, Urgency::Proving)?;
            let failures = Vec::from_iter(scores.iter().filter(|score| self.failed(score)));
            let Some(evidence) = failures.last() else {
                (self.fresh, self.tries) = (true, self.tries.max(3));
                self.suspect = Suspect { replays: first.replays, ..first.clone() };
                if chain == first.chain {
                    self.suspect.replays += PROOFS as u32;
                }
                self.suspect.caveat = Some("it fails too seldom to be shrunk".to_owned());
                chain = first.chain.clone();
                continue;
            };
            self.suspect.threshold = threshold;
            self.suspect.caveat =
                shrunk.as_ref().err().map(|_| "the time to shrink it ran out".to_owned());
            self.take(&chain, evidence, failures.len(), PROOFS);
            let needed = tries(failures.len(), PROOFS);
            if needed <= self.tries || shrunk.is_err() || last_round {
                break;
            }
            self.tries = needed;
        }
        Ok(())
    }

    fn recovers(&mut self, timing: Timing) -> Result<Option<bool>, Late> {
        let symptom = &self.suspect.symptom;
        if symptom.is_at_rest() || symptom.rule == "sanitizer" {
            return Ok(None);
        } else if symptom.is_event() {
            return Ok(Some(false));
        }
        let chain = &self.suspect.chain;
        let ordinary: Case = recovery::ordinary_input(chain, self.inputs, timing);
        let order = Order { after: vec![ordinary; 2], ..self.order(chain, true) };
        let score = self.bench.once(order, Urgency::Proving)?;
        Ok(match score.outcome(&symptom.rule) {
            _ if self.failed(&score) => Some(false),
            // It may not have failed this time, and then had nothing to recover from.
            Some(Outcome::Pass) if self.suspect.reproduced == self.suspect.replays => Some(true),
            _ => None,
        })
    }
}

impl Test for Inquiry<'_> {
    fn fails(&mut self, chain: &Chain) -> Result<bool, Late> {
        for _ in 0..self.tries {
            let score = self.bench.once(self.order(chain, self.fresh), Urgency::Shrinking)?;
            if self.failed(&score) {
                self.latest = Some(score);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn adopt(&mut self, chain: &Chain) {
        // The shrinker may remember an older trial, whose trace is gone.
        let shows = |score: &Score| {
            score.played == 0 && *score.chain == self.suspect.symptom.watched(chain)
        };
        if let Some(score) = self.latest.take().filter(shows) {
            self.take(chain, &score, 1, 1);
        }
    }
}

/// How often to play a case that may fail only as often as one that failed `failures` of `plays`.
fn tries(failures: usize, plays: usize) -> usize {
    if failures == plays {
        return 1;
    }
    // A few plays flatter a rare failure, so one more pass is assumed.
    let rate = failures as f64 / (plays + 1) as f64;
    ((MISS_CHANCE.ln() / (1.0 - rate).ln()).ceil() as usize).min(MOST_TRIES)
}
