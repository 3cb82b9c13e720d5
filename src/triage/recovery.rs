//! Ordinary input, to follow a failure.

use std::sync::Arc;

use rand::SeedableRng;

use crate::case::{Case, Chain, MILLISECOND_NS, Step, StepKind, lifecycle};
use crate::message::Plain;
use crate::mutate::{Input, Random};
use crate::profile::Timing;

const LEAST_HOLD_NS: i64 = 500 * MILLISECOND_NS;

/// Puts back the settings that `chain` changed, and then sends the plainest message that each of
/// its other inputs should accept.
pub fn ordinary_input(chain: &Chain, inputs: &[Arc<Input>], timing: Timing) -> Case {
    let used = |input: &&Arc<Input>| chain.steps().any(|step| step.port == input.port);
    let mut used = Vec::from_iter(
        inputs
            .iter()
            .filter(used)
            .filter(|input| !input.port.kind.disturbs())
            .filter(|input| !input.is_bare() || input.port.kind == StepKind::Publish),
    );
    used.sort_by_key(|input| std::cmp::Reverse(input.port.kind));
    let random = &mut Random::seed_from_u64(0);
    let steps = used.into_iter().zip(0..).map(|(input, index)| {
        let active = Plain::map([("id", Plain::Int(lifecycle::ACTIVE.into()))]);
        let active =
            input.port.read(&active).ok().filter(|_| input.port.kind == StepKind::Transition);
        let plain = input.plain(random);
        let value =
            active.map_or(plain.clone(), |active| input.changed(&plain, |value| *value = active));
        let step = Step { at_ns: index * timing.every.0, ..Step::once(input.port.clone(), value) };
        match input.port.kind {
            StepKind::Publish => Step {
                length_ns: timing.hold.0.max(LEAST_HOLD_NS),
                period_ns: timing.every.0,
                ..step
            },
            _ => step,
        }
    });
    steps.collect()
}
