//! The suspects as the scorer knows them, each with the trace that shows it, and the findings
//! that they make.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use super::{Finding, Kind, Summary, identifier, trigger};
use crate::interface::Description;
use crate::profile::Profile;
use crate::rule::Ruling;
use crate::trace::Recording;
use crate::triage::{Standing, Suspect, Symptom};

/// The mutator asks for a trace within a few turns, so only the latest failures are kept.
const MOST_RECENT: usize = 512;
const MOST_RECENT_BYTES: usize = 64 << 20;
/// Kept whatever their size: a proof's replays are all played before one is chosen.
const LEAST_RECENT: usize = 8;
const PHYSICAL_CHECKS: [&str; 5] = ["finite", "quaternion", "covariance", "stamps", "motion"];

/// A trace that broke some rule.
pub struct Evidence {
    pub case_id: u64,
    pub recording: Recording,
    pub failures: Vec<Ruling>,
}

pub struct Entry {
    pub suspect: Suspect,
    pub evidence: Option<Rc<Evidence>>,
    /// The finding as it was saved.
    pub saved: Option<Finding>,
}

#[derive(Default)]
pub struct Ledger {
    pub entries: BTreeMap<u32, Entry>,
    /// Of cases and of trials apart, so that a flood of the one does not push out the other.
    recent: [VecDeque<Rc<Evidence>>; 2],
    /// For each collective symptom, the parameters that have shown it.
    collected: BTreeMap<Symptom, BTreeSet<String>>,
}

impl Entry {
    pub fn ruling(&self) -> Option<&Ruling> {
        let mut failures = self.evidence.as_ref()?.failures.iter();
        failures.find(|ruling| self.suspect.symptom.is_shown_by(ruling))
    }

    fn kind(&self) -> Kind {
        let rule = &*self.suspect.symptom.rule;
        match (rule, self.ruling().map_or("", |ruling| &ruling.detail.kind)) {
            ("memory" | "sanitizer", _) => Kind::Memory,
            ("crash", _) => Kind::Crash,
            ("hang", _) => Kind::Hang,
            (_, "discrepancy") => Kind::Discrepancy,
            (_, kind) if kind == "physics" || PHYSICAL_CHECKS.contains(&rule) => Kind::Physics,
            _ => Kind::Specification,
        }
    }
}

impl Ledger {
    pub fn keep(&mut self, evidence: Evidence, is_trial: bool) {
        for ruling in &evidence.failures {
            if let Some(symptom) = Symptom::of(ruling).filter(Symptom::is_collective) {
                self.collected.entry(symptom).or_default().extend(ruling.detail.signals.clone());
            }
        }
        let recent = &mut self.recent[usize::from(is_trial)];
        recent.push_front(Rc::new(evidence));
        let mut bytes = 0;
        let fitting = recent.iter().take(MOST_RECENT).take_while(|one| {
            bytes += one.recording.bytes();
            bytes <= MOST_RECENT_BYTES
        });
        recent.truncate(fitting.count().max(LEAST_RECENT));
    }

    /// Returns the entry that a withdrawn suspect had.
    pub fn update(&mut self, suspect: Suspect) -> Option<Entry> {
        let old = self.entries.remove(&suspect.number);
        if suspect.standing == Standing::Withdrawn {
            return old;
        }
        let (evidence, saved) = old.map(|old| (old.evidence, old.saved)).unwrap_or_default();
        let wanted = self.recent.iter().flatten().find(|one| one.case_id == suspect.evidence);
        let evidence = wanted.cloned().or(evidence);
        self.entries.insert(suspect.number, Entry { suspect, evidence, saved });
        None
    }

    /// Half the slowest of the fast rates at which something failed that does not at normal speed.
    pub fn top_rate(&self) -> Option<f64> {
        let suspects = self.entries.values().map(|entry| &entry.suspect);
        let hasty = suspects
            .filter(|one| one.closed && one.standing == Standing::Unconfirmed && one.rate > 1.0);
        hasty.map(|suspect| suspect.rate / 2.0).reduce(f64::min)
    }

    pub fn open(&self) -> usize {
        self.entries.values().filter(|entry| !entry.suspect.closed).count()
    }

    /// Closes what is still open. One whose symptom has been reported is taken for a repeat.
    pub fn close_all(&mut self) {
        let closed = self.entries.values().filter(|entry| entry.suspect.closed);
        let mut reported = Vec::from_iter(
            closed.map(|entry| (entry.suspect.symptom.clone(), entry.suspect.standing)),
        );
        self.entries.retain(|_, Entry { suspect, .. }| {
            let is_repeat = reported.iter().any(|(symptom, standing)| {
                *symptom == suspect.symptom
                    && (*standing == Standing::Confirmed || suspect.standing != Standing::Confirmed)
            });
            reported.push((suspect.symptom.clone(), suspect.standing));
            std::mem::replace(&mut suspect.closed, true) || !is_repeat
        });
    }

    pub fn finding(&self, entry: &Entry, profile: &Profile, robot: &Description) -> Finding {
        let Suspect { symptom: Symptom { rule, subject }, chain, identity, .. } = &entry.suspect;
        let suspect = &entry.suspect;
        let is_confirmed = suspect.standing == Standing::Confirmed;
        let mut ids =
            [4, 16].map(|digits| identifier(rule, &format!("{subject}\n{identity}"), digits));
        if self
            .entries
            .values()
            .filter_map(|other| other.saved.as_ref())
            .any(|other| other.id == ids[0])
        {
            ids.reverse();
        }
        let [id, _] = ids;
        Finding {
            path: format!("{}/{id}", if is_confirmed { "findings" } else { "unconfirmed" }),
            accepted: profile.accepts(&id).map(str::to_owned),
            id,
            rule: rule.clone(),
            subject: subject.clone(),
            message: entry
                .ruling()
                .map_or_else(|| format!("{rule} failed"), |ruling| ruling.evidence.clone()),
            cause: chain.sentence_from(|port| profile.neutral(port)),
            threshold: suspect.threshold.clone(),
            parameters: self.parameters(suspect),
            target: profile.target.label(),
            kind: entry.kind(),
            input: suspect.input,
            recovers: suspect.recovers,
            triggers: trigger::triggers(chain, robot, &profile.target),
            reproduced: suspect.reproduced,
            replays: suspect.replays,
            caveat: suspect.caveat.clone(),
            first_case: suspect.first_case,
            first_seconds: suspect.first_seconds,
            steps: chain.steps().count(),
            first_steps: suspect.first_steps,
            count: suspect.count,
        }
    }

    fn parameters(&self, suspect: &Suspect) -> Vec<String> {
        self.collected.get(&suspect.symptom).into_iter().flatten().cloned().collect()
    }

    /// Gives the summary all that has been saved, as often as each has been seen by now.
    pub fn list(&self, summary: &mut Summary) {
        let saved = self.entries.values().filter_map(|Entry { suspect, saved, .. }| {
            let finding = Finding {
                count: suspect.count,
                parameters: self.parameters(suspect),
                ..saved.clone()?
            };
            Some((suspect.standing == Standing::Confirmed, finding))
        });
        let (confirmed, others): (Vec<_>, _) = saved.partition(|(is_confirmed, _)| *is_confirmed);
        [summary.findings, summary.unconfirmed] = [confirmed, others].map(|list| {
            let mut findings = Vec::from_iter(list.into_iter().map(|(_, finding)| finding));
            findings.sort_by_cached_key(Finding::rank);
            findings
        });
    }
}
