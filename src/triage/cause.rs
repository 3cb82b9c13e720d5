//! What a shrunk case says of the bug behind it: the half of a finding's identity that is not its
//! symptom.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Symptom;
use crate::case::{Chain, Port, Step, StepKind};
use crate::fault::Fault;
use crate::finding::{Hostility, Threshold};
use crate::mutate::{Input, Strain};

/// For each input that the case uses, what it sends there.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cause(BTreeMap<String, Part>);

#[derive(Debug, Clone, PartialEq)]
enum Part {
    /// The fields that are off their defaults.
    Fields(BTreeSet<String>),
    /// NaN, infinity or a huge value, in whichever field: one check that is missing.
    Wild,
    IllTyped,
}

fn input<'a>(inputs: &'a [Arc<Input>], step: &Step) -> Option<&'a Input> {
    inputs.iter().find(|input| input.port == step.port).map(Arc::as_ref)
}

/// Parameters that differ only by a number at their end, such as `alpha1` and `alpha2`, count as one
/// input, and each family of faults as one of its own.
fn name(step: &Step) -> Cow<'_, str> {
    let Port { kind, name, .. } = &*step.port;
    match kind {
        StepKind::Set => name.trim_end_matches(|c: char| c.is_ascii_digit()).into(),
        kind if kind.disturbs() => {
            format!("{name}:{}", Fault::of(&step.value).effect.family()).into()
        }
        _ => name.into(),
    }
}

impl Part {
    fn of(step: &Step, inputs: &[Arc<Input>]) -> Self {
        let differences = input(inputs, step).map(|input| input.differences(&step.value));
        let differences = differences.unwrap_or_default();
        if step.ill_typed.is_some() {
            Self::IllTyped
        } else if differences.iter().any(|(_, strain)| *strain >= Strain::Wild) {
            Self::Wild
        } else {
            let differences = if step.port.kind.disturbs() { &[] } else { &differences[..] };
            let fields = differences.iter().filter(|(one, _)| !one.is_stamp());
            Self::Fields(fields.map(|(one, _)| one.field()).collect())
        }
    }

    fn join(&mut self, other: Self) {
        match (&mut *self, other) {
            (Self::Fields(own), Self::Fields(more)) => own.extend(more),
            (Self::IllTyped, _) | (_, Self::Fields(_)) => {}
            (_, other) => *self = other,
        }
    }

    fn is_within(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Fields(own), Self::Fields(others)) => own.is_subset(others),
            _ => self == other,
        }
    }
}

impl Cause {
    pub fn of(symptom: &Symptom, chain: &Chain, inputs: &[Arc<Input>]) -> Self {
        let mut parts = BTreeMap::new();
        for step in chain.steps().filter(|_| !symptom.is_one_bug()) {
            let part =
                parts.entry(name(step).into_owned()).or_insert(Part::Fields(BTreeSet::new()));
            // A place in the source says more than the values that happened to reach it.
            if !symptom.has_site() {
                part.join(Part::of(step, inputs));
            }
        }
        Self(parts)
    }

    /// Equal in every run.
    pub fn identity(&self) -> String {
        let words = self.0.iter().map(|(name, part)| match part {
            Part::Fields(fields) => format!("{name}({})", Vec::from_iter(fields.clone()).join(",")),
            Part::Wild => format!("{name}(wild)"),
            Part::IllTyped => format!("{name}(ill-typed)"),
        });
        Vec::from_iter(words).join(" ")
    }

    /// It uses the same inputs as `other`, and no field that `other` leaves alone. `other` is then
    /// taken for the same bug, met at an edge where a second field tips it over.
    pub fn is_within(&self, other: &Self) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|(a, b)| a.0 == b.0 && a.1.is_within(b.1))
    }

    /// Whether `chain` has all of this cause in it, and so needs no other to explain its failure.
    pub fn explains(
        &self,
        chain: &Chain,
        threshold: Option<&Threshold>,
        inputs: &[Arc<Input>],
    ) -> bool {
        self.0.keys().all(|own| {
            chain.steps().any(|step| name(step) == *own && self.has(step, threshold, inputs))
        })
    }

    /// Whether `step` could play its input's part in this cause.
    pub fn has(&self, step: &Step, threshold: Option<&Threshold>, inputs: &[Arc<Input>]) -> bool {
        let Some(Part::Fields(fields)) = self.0.get(&*name(step)) else {
            return self.0.get(&*name(step)) == Some(&Part::of(step, inputs));
        };
        let differences = input(inputs, step).map(|input| input.differences(&step.value));
        let far_enough = |x: f64| {
            threshold.is_none_or(|edge| {
                let past = x.abs().total_cmp(&edge.passes_at.abs());
                past == edge.fails_from.abs().total_cmp(&edge.passes_at.abs())
            })
        };
        let sent =
            differences.iter().flatten().filter(|(one, _)| one.number().is_none_or(far_enough));
        let sent: BTreeSet<String> = sent.map(|(one, _)| one.field()).collect();
        fields.is_empty() || !fields.is_disjoint(&sent)
    }
}

/// Of the most hostile value in the chain.
pub fn hostility(chain: &Chain, inputs: &[Arc<Input>]) -> Hostility {
    let of_step = |step: &Step| {
        let differences = input(inputs, step).map(|input| input.differences(&step.value));
        match differences.iter().flatten().map(|(_, strain)| *strain).max().unwrap_or_default() {
            _ if step.ill_typed.is_some() => Hostility::IllTyped,
            Strain::Ordinary => Hostility::Ordinary,
            Strain::Beyond | Strain::Wild => Hostility::OutOfRange,
            Strain::NonFinite => Hostility::NonFinite,
        }
    };
    chain.steps().map(of_step).max().unwrap_or_default()
}
