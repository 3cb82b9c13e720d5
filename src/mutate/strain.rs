//! How far a message is from what a robot meets in normal work.

use super::Input;
use crate::case::{Difference, SECOND_NS, StepKind, differences, stamp_ns};
use crate::message::Value;

/// With no clue from the profile or a seed, robots deal in numbers up to these.
const USUAL_FLOAT: f64 = 100.0;
const USUAL_INTEGER: f64 = 10_000.0;
const TINY_FLOAT: f64 = 1e-8;
const USUAL_TEXT: usize = 100;
/// A number this many times its limit is not merely past it.
const WILD_FACTOR: f64 = 100.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strain {
    #[default]
    Ordinary,
    /// Past a known limit, or without meaning, as a quaternion that is no rotation.
    Beyond,
    /// Of a size that no robot expects.
    Wild,
    NonFinite,
}

impl Input {
    /// The message that the profile allows and that is nearest to having nothing set. For a
    /// parameter that is its present value.
    pub fn blank(&self, like: &Value) -> Value {
        match self.port.kind {
            StepKind::Set => self.base.clone(),
            StepKind::Transition => like.clone(),
            _ => self.changed(like, |value| value.clone_from(&self.neutral)),
        }
    }

    /// What `value` has that its blank does not.
    pub fn differences<'a>(&self, value: &'a Value) -> Vec<(Difference<'a>, Strain)> {
        let found = differences(&self.port.ty, value, &self.blank(value)).into_iter();
        let graded = found.map(|difference| {
            let strain = self.strain(&difference);
            (difference, strain)
        });
        graded.collect()
    }

    fn strain(&self, difference: &Difference) -> Strain {
        let beyond = |is: bool| if is { Strain::Beyond } else { Strain::Ordinary };
        match (difference.value, difference.number()) {
            (_, Some(x)) if !x.is_finite() => Strain::NonFinite,
            (_, Some(x)) => self.strain_of_number(difference, x).max(beyond(difference.skewed)),
            (Value::Text(text), _) => {
                let usual = difference.plain.as_text().map_or(0, |plain| 2 * plain.len());
                if text.len() > usual.max(USUAL_TEXT) {
                    return Strain::Wild;
                }
                beyond(text.is_empty() || !text.chars().all(|c| c == ' ' || c.is_ascii_graphic()))
            }
            (stamp, _) => beyond(
                stamp_ns(stamp).is_some_and(|ns| difference.is_stamp() && ns.abs() > SECOND_NS),
            ),
        }
    }

    fn strain_of_number(&self, difference: &Difference, x: f64) -> Strain {
        let is_float = matches!(difference.value, Value::F32(_) | Value::F64(_));
        if is_float && x != 0.0 && x.abs() < TINY_FLOAT {
            return Strain::Wild;
        }
        let within = |path: &str, outer: &str| {
            path.strip_prefix(outer)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let covers =
            |path: &str| within(&difference.path, path) || within(&difference.field(), path);
        if let Some(&(_, [low, high])) = self.ranges.iter().rfind(|(path, _)| covers(path)) {
            return match x {
                _ if (low..=high).contains(&x) => Strain::Ordinary,
                _ if x.abs() <= WILD_FACTOR * low.abs().max(high.abs()) => Strain::Beyond,
                _ => Strain::Wild,
            };
        }
        let examples = self.seeds.iter().chain(&self.borrowed).chain([&self.base]);
        let seen = examples.filter_map(|example| {
            difference.route.iter().try_fold(example, |value, &index| value.member(index))?.as_f64()
        });
        let usual = if is_float { USUAL_FLOAT } else { USUAL_INTEGER };
        if x.abs() <= seen.fold(usual, |most, x| most.max(10.0 * x.abs())) {
            Strain::Ordinary
        } else {
            Strain::Wild
        }
    }
}

/// Where the profile says that a field's ordinary values lie: between its limits, or else its bounds.
pub(super) fn range(spec: &crate::profile::FieldSpec) -> Option<[f64; 2]> {
    match spec.limits[..] {
        [] => Some([spec.min?, spec.max?]).filter(|bounds| bounds.iter().all(|x| x.is_finite())),
        [limit] => Some([-limit.abs(), limit.abs()]),
        _ => {
            let limits = || spec.limits.iter().copied();
            Some([limits().reduce(f64::min)?, limits().reduce(f64::max)?])
        }
    }
}
