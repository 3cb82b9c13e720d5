//! Cases from a user's own node. They are held to the profile like any other.

use std::collections::VecDeque;

use crate::case::{Case, MILLISECOND_NS, SECOND_NS, Span, Step, StepKind};
use crate::mutate::Composer;

const MOST_WAITING: usize = 256;
const MOST_STEPS: usize = 1_000;
const MOST_SENDINGS: i64 = 100_000;
const SHORTEST_PERIOD_NS: i64 = MILLISECOND_NS / 10;
/// Unless the profile's own cases may be longer.
const LONGEST_NS: i64 = 60 * SECOND_NS;

/// Steps count from 1.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OfferError {
    #[error("a case needs from 1 to {MOST_STEPS} steps, not {0}")]
    Steps(usize),
    #[error("step {0}: {1} is not among the inputs that are fuzzed, or has another type")]
    UnknownInput(usize, String),
    #[error(
        "step {0}: what is sent to {1} is malformed, or outside what the profile's `fields` allow"
    )]
    OutOfBounds(usize, String),
    #[error("step {0} is ill-typed, which needs `ill_typed: true` in the profile")]
    IllTyped(usize),
    #[error("step {0}: `{1}` is not a field that may be sent ill-typed")]
    NotFlawable(usize, String),
    #[error("step {0}: {1}")]
    Time(usize, &'static str),
    #[error("step {0} ends later than {1}")]
    TooLong(usize, Span),
    #[error("the case repeats its messages more than {MOST_SENDINGS} times")]
    TooManySendings,
    #[error("{MOST_WAITING} offered cases are waiting already; offer it again later")]
    Full,
}

#[derive(Default)]
pub struct Offers {
    waiting: VecDeque<Case>,
    had_last_turn: bool,
}

impl Offers {
    pub fn push(&mut self, case: Case, composer: &Composer) -> Result<(), OfferError> {
        check(&case, composer)?;
        if self.waiting.len() >= MOST_WAITING {
            return Err(OfferError::Full);
        }
        self.waiting.push_back(case);
        Ok(())
    }

    /// The oldest, but never on two turns in a row. One whose input has gone since is dropped.
    pub fn take_turn(&mut self, composer: &Composer) -> Option<Case> {
        if std::mem::take(&mut self.had_last_turn) {
            return None;
        }
        let case = std::iter::from_fn(|| self.waiting.pop_front())
            .find(|case| check(case, composer).is_ok());
        self.had_last_turn = case.is_some();
        case
    }
}

pub fn check(case: &Case, composer: &Composer) -> Result<(), OfferError> {
    if !(1..=MOST_STEPS).contains(&case.steps.len()) {
        return Err(OfferError::Steps(case.steps.len()));
    }
    let timing = composer.timing;
    let own_ns = (timing.hold.0 + timing.every.0).saturating_mul(timing.steps as i64);
    let longest_ns = own_ns.saturating_add(timing.pause.0).max(LONGEST_NS);
    let (mut earliest_ns, mut sendings) = (0, 0);
    for (number, step) in (1..).zip(&case.steps) {
        let name = || step.port.name.clone();
        let input =
            composer.input(&step.port).ok_or_else(|| OfferError::UnknownInput(number, name()))?;
        if !input.permits(&step.value) {
            return Err(OfferError::OutOfBounds(number, name()));
        }
        match &step.ill_typed {
            Some(_) if !composer.ill_typed => return Err(OfferError::IllTyped(number)),
            Some(field) if !input.flawable.contains(field) => {
                return Err(OfferError::NotFlawable(number, field.clone()));
            }
            _ => {}
        }
        if let Some(problem) = untimely(step, earliest_ns) {
            return Err(OfferError::Time(number, problem));
        }
        if step.at_ns.saturating_add(step.length_ns.max(step.period_ns)) > longest_ns {
            return Err(OfferError::TooLong(number, Span(longest_ns)));
        }
        earliest_ns = step.at_ns;
        sendings += step.length_ns.checked_div(step.period_ns).unwrap_or(0);
    }
    if sendings > MOST_SENDINGS {
        return Err(OfferError::TooManySendings);
    }
    Ok(())
}

fn untimely(step: &Step, earliest_ns: i64) -> Option<&'static str> {
    let Step { at_ns, length_ns, period_ns, .. } = *step;
    let (repeats, lasts) = match step.port.kind {
        StepKind::Publish => (true, true),
        kind => (false, kind.is_ended()),
    };
    let problems = [
        (at_ns.min(length_ns).min(period_ns) < 0, "a time is negative"),
        (at_ns < earliest_ns, "it starts before the step before it"),
        (period_ns > 0 && !repeats, "only a message on a topic is repeated"),
        (length_ns > 0 && !lasts, "only a message on a topic, a goal or a fault has a length"),
        ((1..SHORTEST_PERIOD_NS).contains(&period_ns), "its period is less than 100us"),
    ];
    problems.into_iter().find(|(found, _)| *found).map(|(_, problem)| problem)
}
