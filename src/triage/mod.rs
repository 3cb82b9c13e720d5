//! From failures to findings: each is confirmed on a fresh robot, shrunk, and told apart from the
//! others. Time is passed in. `docs/findings.md` says what a user sees of this.

mod bench;
mod cause;
mod docket;
mod dossier;
mod history;
mod inquiry;
mod recovery;
mod replay;
mod suspect;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use crate::case::{Chain, Order};
use crate::mutate::Input;
use crate::profile::Timing;
use crate::rule::{Outcome, Ruling};
use bench::{Desk, Urgency};
use cause::Cause;
use docket::{Docket, Open};
use dossier::{Dossier, Lead};
use history::History;
use inquiry::Brief;

pub use suspect::{Standing, Suspect, Symptom};

/// Bounds the work against an oracle that invents a new rule or subject for every case.
const MOST_SYMPTOMS: usize = 1_000;
const MOST_OPEN: usize = 64;

/// How a case or a trial went.
#[derive(Debug, Clone, Default)]
pub struct Score {
    pub case_id: u64,
    /// Without the steps that were never reached.
    pub chain: Arc<Chain>,
    pub rulings: Vec<Ruling>,
    /// How many cases had been explored by then, and for how long.
    pub cases: u64,
    pub seconds: f64,
    pub undelivered: u32,
    pub worker: u32,
    /// How many cases that copy of the robot had had since it started.
    pub played: u64,
    pub lockstep: bool,
    pub rate: f64,
    pub length_ns: i64,
}

impl Score {
    fn symptoms(&self) -> impl Iterator<Item = Symptom> {
        self.rulings.iter().filter_map(Symptom::of)
    }

    fn outcome(&self, rule: &str) -> Option<Outcome> {
        self.rulings.iter().find(|ruling| ruling.rule == rule).map(|ruling| ruling.outcome)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TriageOptions {
    pub timing: Timing,
    pub first_trial: u64,
    /// The robot can be put back, by a restart or a reset.
    pub can_replay: bool,
}

pub struct Triage {
    options: TriageOptions,
    inputs: Vec<Arc<Input>>,
    history: History,
    dossiers: BTreeMap<Symptom, Dossier>,
    docket: Docket,
    /// Suspects that have come or gone, and that the scorer has not heard of.
    news: Vec<Suspect>,
    suspects: u32,
    /// It only replays a saved finding, so other failures are none of its business.
    replaying: bool,
}

impl Triage {
    pub fn new(options: TriageOptions) -> Self {
        let docket =
            Docket::new(options.first_trial, options.timing.shrink.map(|span| span.duration()));
        let (inputs, history, dossiers, news) = Default::default();
        Self { options, inputs, history, dossiers, docket, news, suspects: 0, replaying: false }
    }

    /// An input that has gone is kept, since a suspect may have used it.
    pub fn add_inputs(&mut self, inputs: &[Arc<Input>]) {
        for input in inputs {
            if !self.inputs.iter().any(|known| known.port == input.port) {
                self.inputs.push(Arc::clone(input));
            }
        }
    }

    /// Plays a saved finding again, and nothing else.
    pub fn replay(&mut self, suspect: Suspect) {
        let (inputs, timing, own) = (self.inputs.clone(), self.options.timing, suspect.clone());
        let desk = Desk::open(move |bench| replay::replay(bench, own, &inputs, timing));
        self.docket.open.push(Open::new(desk, suspect, false));
        self.replaying = true;
    }

    /// Each worker's scores must come in the order in which it played their cases.
    pub fn hear(&mut self, score: Score, now: Instant) {
        let is_trial = score.case_id >= self.options.first_trial;
        for symptom in Vec::from_iter(score.symptoms().filter(|_| !self.replaying)) {
            // A trial may stumble on another bug, but it is no repeat of one.
            let is_known = self.dossiers.contains_key(&symptom);
            let counts = if is_known { !is_trial } else { self.dossiers.len() < MOST_SYMPTOMS };
            if counts && !self.is_wandering(&symptom, &score.chain) {
                self.suspect(symptom, &score, is_trial);
            }
        }
        if is_trial { self.docket.hear(score, now) } else { self.history.add(&score) }
    }

    /// Counts a crash as a repeat of one that is known to strike in any function.
    fn is_wandering(&mut self, symptom: &Symptom, chain: &Chain) -> bool {
        let dossier = symptom.anywhere().and_then(|anywhere| self.dossiers.get_mut(&anywhere));
        dossier.is_some_and(|dossier| dossier.explains(chain, &self.inputs))
    }

    fn suspect(&mut self, symptom: Symptom, score: &Score, is_trial: bool) {
        let is_open = self.docket.open.iter().any(|open| open.suspect.symptom == symptom);
        let dossier = self.dossiers.entry(symptom.clone()).or_default();
        if is_open || !dossier.waiting.is_empty() {
            if !dossier.has_room() {
                return dossier.unassigned += 1;
            }
        } else if dossier.is_repeat(&score.chain, &self.inputs) {
            return;
        }
        let is_first = dossier.closed.is_empty() && dossier.waiting.is_empty() && !is_open;
        self.suspects += 1;
        let chain =
            if symptom.is_at_rest() { Chain::default() } else { Chain::clone(&score.chain) };
        let suspect = Suspect {
            number: self.suspects,
            standing: if symptom.is_evident() && (score.rate <= 1.0 || symptom.rule == "sanitizer")
            {
                Standing::Confirmed
            } else {
                Standing::Untried
            },
            input: cause::hostility(&chain, &self.inputs),
            caveat: Some("the run ended before it was replayed".to_owned()),
            evidence: score.case_id,
            first_case: score.cases,
            first_seconds: score.seconds,
            first_steps: chain.steps().count(),
            count: 1,
            rate: score.rate,
            symptom,
            chain,
            ..Suspect::default()
        };
        // At once, so that the scorer keeps its trace.
        self.news.extend(is_first.then(|| suspect.clone()));
        let earlier = if is_trial { Vec::new() } else { self.history.before(score) };
        let is_vetted = !is_open && dossier.waiting.is_empty();
        dossier.waiting.push_back(Lead { suspect, earlier, is_vetted });
    }

    fn open(&mut self, Lead { mut suspect, earlier, .. }: Lead, is_guess: bool) {
        if !self.options.can_replay {
            suspect.standing = Standing::Confirmed;
            suspect.caveat = Some("an attached robot with no reset cannot be replayed".to_owned());
            return self.close(suspect, None, false);
        }
        let (inputs, timing) = (self.inputs.clone(), self.options.timing);
        let brief = Brief { suspect: suspect.clone(), earlier, inputs, timing, is_guess };
        let desk = Desk::open(move |bench| inquiry::inquire(bench, brief));
        self.docket.open.push(Open::new(desk, suspect, is_guess));
    }

    fn close(&mut self, mut suspect: Suspect, first: Option<&Chain>, is_guess: bool) {
        if self.replaying {
            return self.news.push(Suspect { closed: true, ..suspect });
        }
        let is_reproduced = suspect.reproduced > 0;
        if is_guess && !is_reproduced {
            suspect.standing = Standing::Withdrawn;
        }
        let cause =
            is_reproduced.then(|| Cause::of(&suspect.symptom, &suspect.chain, &self.inputs));
        let dossier = self.dossiers.entry(suspect.symptom.clone()).or_default();
        // A long case may have a second bug hidden behind the first.
        if dossier.close(suspect.clone(), cause, &self.inputs, &mut self.news)
            && let Some(chain) = first.and_then(|first| dossier.remainder(first, &self.inputs))
        {
            self.suspects += 1;
            let Suspect { symptom, first_case, first_seconds, first_steps, .. } = suspect;
            let number = self.suspects;
            let suspect = Suspect {
                number,
                symptom,
                chain,
                first_case,
                first_seconds,
                first_steps,
                ..Suspect::default()
            };
            self.open(Lead { suspect, earlier: Vec::new(), is_vetted: true }, true);
        }
    }

    /// Exploration is over, so what is open has a bounded time left.
    pub fn settle(&mut self, now: Instant) {
        self.docket.settling_since.get_or_insert(now);
    }

    /// Closes the inquiries that have ended, and opens those that were waiting for them.
    pub fn review(&mut self, now: Instant) {
        loop {
            while let Some(lead) = self.next_lead(now) {
                let Suspect { symptom, chain, .. } = &lead.suspect;
                if lead.is_vetted || !self.is_wandering(symptom, chain) {
                    self.open(lead, false);
                }
            }
            let ended = self.docket.review(now);
            if ended.is_empty() {
                return;
            }
            for open in ended {
                self.close(open.suspect, Some(&open.first), open.is_guess);
            }
        }
    }

    fn next_lead(&mut self, now: Instant) -> Option<Lead> {
        let open = &self.docket.open;
        let waiting = self.dossiers.iter_mut().filter(|(symptom, dossier)| {
            !dossier.waiting.is_empty()
                && open.len() < MOST_OPEN
                && !open.iter().any(|open| open.suspect.symptom == **symptom)
        });
        for (_, dossier) in waiting {
            while let Some(lead) = dossier.waiting.pop_front() {
                if !dossier.closed.is_empty() && !self.docket.has_time(Urgency::Shrinking, now) {
                    dossier.count(0, 1);
                } else if lead.is_vetted || !dossier.is_repeat(&lead.suspect.chain, &self.inputs) {
                    return Some(lead);
                }
            }
        }
        None
    }

    /// Unless `most` are being played already.
    pub fn next_trial(&mut self, most: usize, now: Instant) -> Option<(u64, Order)> {
        if self.docket.in_flight() < most { self.docket.next_trial(now) } else { None }
    }

    /// The suspects that have changed. A count alone is news only if asked for, as it changes often.
    pub fn take_news(&mut self, with_counts: bool) -> Vec<Suspect> {
        let mut news = std::mem::take(&mut self.news);
        for open in &mut self.docket.open {
            let is_shown = !open.is_guess || open.suspect.reproduced > 0;
            news.extend(
                (std::mem::take(&mut open.changed) && is_shown).then(|| open.suspect.clone()),
            );
        }
        for dossier in self.dossiers.values_mut().filter(|_| with_counts) {
            let changed = std::mem::take(&mut dossier.changed);
            let suspects = dossier.closed.iter().map(|closed| &closed.suspect);
            news.extend(suspects.filter(|suspect| changed.contains(&suspect.number)).cloned());
        }
        news
    }

    /// Call after [`Self::review`].
    pub fn is_done(&self) -> bool {
        self.docket.settling_since.is_some() && self.docket.open.is_empty()
    }
}
