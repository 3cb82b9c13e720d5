//! Turns what an examination found into rulings, leaving out what was already wrong at rest.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::examination::{Examination, Notes};
use super::tally::{Offence, Tally};
use super::urdf::{self, Limits};
use super::{BuiltIn, Method, joint_limits, parameters};
use crate::rule::{AT_REST, Detail, Outcome, Ruling};
use crate::trace::{Event, EventKind};

/// How many fields the evidence names after the first.
const OTHERS_NAMED: usize = 4;

/// A check, a topic and a field. An event has no topic, and its subject for a field.
type Fault = (&'static str, String, String);

/// The enabled checks, with what they know of one robot.
#[derive(Debug, Clone)]
pub struct Examiner {
    pub(super) checks: Vec<&'static BuiltIn>,
    pub(super) limits: Arc<Limits>,
    urdf_error: Option<String>,
    at_rest: Arc<BTreeSet<Fault>>,
}

impl Examiner {
    pub fn new(enabled: &[&'static BuiltIn]) -> Self {
        Self {
            checks: enabled.to_vec(),
            limits: Arc::default(),
            urdf_error: None,
            at_rest: Arc::default(),
        }
    }

    pub fn set_urdf(&mut self, urdf: &str) {
        let limits = urdf::limits(urdf);
        self.urdf_error =
            (limits.as_ref().err()).map(|error| format!("the URDF could not be read: {error}"));
        self.limits = Arc::new(limits.unwrap_or_default());
    }

    /// Begins on a new recording.
    pub fn start(&self, start_ns: i64) -> Examination {
        Examination::new(self.clone(), start_ns)
    }

    /// For each check that applied, one ruling, or a failure for each subject.
    pub fn rulings(&self, examination: Examination, events: &[Event]) -> Vec<Ruling> {
        self.rule(examination, events, &mut Vec::new())
    }

    /// Rules on a robot that was left alone. What fails here is left out from now on.
    pub fn rulings_at_rest(&mut self, examination: Examination, events: &[Event]) -> Vec<Ruling> {
        let mut faults = Vec::new();
        let mut rulings = self.rule(examination, events, &mut faults);
        Arc::make_mut(&mut self.at_rest).extend(faults);
        // They are about to share a subject, and only one of each subject would be kept.
        rulings.dedup_by(|later, first| {
            let is_same = later.rule == first.rule;
            if is_same {
                first.evidence.extend(["; ", &later.evidence]);
            }
            is_same
        });
        for ruling in rulings.iter_mut().filter(|ruling| ruling.outcome == Outcome::Fail) {
            ruling.subject = AT_REST.to_owned();
            ruling.evidence = format!("{AT_REST}, {}", ruling.evidence);
        }
        rulings
    }

    pub(super) fn knows(&self, check: &'static str, topic: &str, field: &str) -> bool {
        !self.at_rest.is_empty()
            && (self.at_rest).contains(&(check, topic.to_owned(), field.to_owned()))
    }

    fn rule(
        &self,
        examination: Examination,
        events: &[Event],
        faults: &mut Vec<Fault>,
    ) -> Vec<Ruling> {
        let notes = examination.finish();
        let rulings = self.checks.iter().flat_map(|check| match check.method {
            Method::Events(kind) => self.on_events(check.name, kind, events, faults),
            _ => self.on_messages(check, &notes, faults),
        });
        rulings.collect()
    }

    fn on_events(
        &self,
        check: &'static str,
        kind: EventKind,
        events: &[Event],
        faults: &mut Vec<Fault>,
    ) -> Vec<Ruling> {
        let mut subjects = BTreeSet::new();
        let (old, new): (Vec<&Event>, _) = (events.iter())
            .filter(|event| event.kind == kind && subjects.insert(&event.subject))
            .partition(|event| self.knows(check, "", &event.subject));
        if new.is_empty() {
            // A robot that crashed has not passed, even if that is no news.
            return vec![match old.first() {
                Some(event) => {
                    Ruling::new(check, Outcome::Unknown, format!("as {AT_REST}, {}", event.detail))
                }
                None => Ruling::new(check, Outcome::Pass, ""),
            }];
        }
        faults.extend(new.iter().map(|event| (check, String::new(), event.subject.clone())));
        let failure = |event: &Event| Ruling {
            subject: event.subject.clone(),
            detail: Detail { span_ns: Some([event.time_ns; 2]), ..Detail::default() },
            ..Ruling::new(check, Outcome::Fail, &event.detail)
        };
        new.into_iter().map(failure).collect()
    }

    fn on_messages(&self, check: &BuiltIn, notes: &Notes, faults: &mut Vec<Fault>) -> Vec<Ruling> {
        let tallies: Vec<(&str, &Tally)> = (notes.tallies.iter())
            .filter(|(name, topic, tally)| {
                *name == check.name && !self.knows(name, topic, &tally.field)
            })
            .map(|(_, topic, tally)| (topic.as_str(), tally))
            .collect();
        let mut by_subject: IndexMap<&str, Vec<(String, &Offence)>> = IndexMap::new();
        for &(topic, tally) in &tallies {
            let stands = |offence: &&Offence| {
                !(offence.excuse).is_some_and(|excuse| notes.excuses.cover(excuse, offence.time_ns))
            };
            if let Some(offence) = tally.offences.iter().find(stands) {
                faults.push((check.name, topic.to_owned(), tally.field.clone()));
                // A parameter's name is whole without the channel that it was recorded on.
                let topic = if check.name == parameters::NAME { "" } else { topic };
                let name = format!("{topic}{}", tally.field);
                by_subject.entry(&tally.subject).or_default().push((name, offence));
            }
        }
        if by_subject.is_empty() {
            return self.short_of_failure(check, &tallies, notes).into_iter().collect();
        }
        let failures = by_subject.into_iter();
        failures.map(|(subject, offences)| failure(check.name, subject, offences)).collect()
    }

    /// The ruling of a check that nothing offended, if it applied at all.
    fn short_of_failure(
        &self,
        check: &BuiltIn,
        tallies: &[(&str, &Tally)],
        notes: &Notes,
    ) -> Option<Ruling> {
        let is_finite = matches!(check.method, Method::Finite);
        let margins = tallies.iter().filter_map(|(_, tally)| tally.margin);
        let margin = margins.reduce(f64::min).or(is_finite.then_some(f64::NAN));
        let doubt = (self.urdf_error.clone().filter(|_| check.name == joint_limits::NAME))
            .or_else(|| notes.missed.clone().filter(|_| margin.is_some()))
            .or_else(|| {
                (is_finite && !notes.saw_output).then(|| "the robot published nothing".to_owned())
            })
            .or_else(|| {
                tallies.iter().find_map(|(topic, tally)| {
                    Some(format!("{topic}{} {}", tally.field, tally.doubt?))
                })
            });
        Some(match doubt {
            Some(reason) => Ruling::new(check.name, Outcome::Unknown, reason),
            None => Ruling { margin: margin?, ..Ruling::new(check.name, Outcome::Pass, "") },
        })
    }
}

/// One ruling however many fields offend, because one bad value soon spreads to all of them.
fn failure(check: &str, subject: &str, mut offences: Vec<(String, &Offence)>) -> Ruling {
    offences.sort_by_key(|(_, offence)| offence.time_ns);
    let ((first, offence), others) = (&offences[0], &offences[1..]);
    let mut evidence = format!("{first} {}", offence.predicate);
    if !others.is_empty() {
        let topic = first.split_inclusive('.').next().unwrap_or_default();
        let names: Vec<&str> = (others.iter().take(OTHERS_NAMED))
            .map(|(name, _)| name.strip_prefix(topic).unwrap_or(name))
            .collect();
        let more = match others.len() - names.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        evidence += &format!(" (also {}{more})", names.join(", "));
    }
    let named = if check == parameters::NAME { offences.len() } else { 1 + OTHERS_NAMED };
    let margins = offences.iter().map(|(_, offence)| offence.margin);
    Ruling {
        margin: margins.fold(f64::NAN, f64::min),
        subject: subject.to_owned(),
        detail: Detail {
            span_ns: Some([offence.time_ns; 2]),
            signals: offences.iter().take(named).map(|(name, _)| name.clone()).collect(),
            ..Detail::default()
        },
        ..Ruling::new(check, Outcome::Fail, evidence)
    }
}
