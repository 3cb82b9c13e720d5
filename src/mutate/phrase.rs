//! A few steps on one input that belong together: a ramp, a burst, a goal and its successor.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::composer::some_of;
use super::edit::put_all;
use super::{Beat, Change, Composer, Input, Random};
use crate::case::{SECOND_NS, StepKind, lifecycle};

/// Swarm testing: some messages set few fields and some set all.
const DENSITIES: [f64; 3] = [0.25, 0.6, 1.0];
/// How many inputs get a command when the effect of some other step is to be shown.
const MOST_COMMANDS: usize = 4;

impl Composer {
    /// Never empty. `hostility` is the chance that one of its steps gets a hostile value.
    pub(super) fn phrase(&self, input: &Input, hostility: f64, random: &mut Random) -> Vec<Beat> {
        let density = *DENSITIES.choose(random).unwrap_or(&1.0);
        let one = |random: &mut Random| Beat::new(input, input.ordinary(density, random));
        let first = one(random);
        let mut beats = match (input.port.kind, random.random_range(0..6)) {
            (StepKind::Publish, _) => self.signal(input, first, random),
            (StepKind::Goal, 0 | 1) | (StepKind::Fault | StepKind::Outage, 0..=3) => {
                vec![self.lasting(first, self.any_length_ns(random))]
            }
            (StepKind::Set, 0) => vec![first.clone(), first],
            (StepKind::Goal | StepKind::Set, 1..=3) => vec![first, one(random)],
            (StepKind::Transition, _) => {
                let mut beats =
                    vec![Beat::new(input, input.mutated(&input.base, Change::Ordinary, random))];
                beats.extend(self.commands(input, random.random_range(0..2), 0, random));
                beats.extend(self.transition(input, lifecycle::ACTIVE));
                return beats;
            }
            _ => vec![first],
        };
        if random.random_bool(hostility) {
            let index = random.random_range(0..beats.len());
            let step = &mut beats[index].step;
            match input
                .flawable
                .choose(random)
                .filter(|_| self.ill_typed && random.random_bool(0.15))
            {
                Some(field) => step.ill_typed = Some(field.clone()),
                None => step.value = input.mutated(&step.value, Change::Hostile, random),
            }
        }
        beats
    }

    /// The course of a topic over time, from or up to `first`.
    fn signal(&self, input: &Input, first: Beat, random: &mut Random) -> Vec<Beat> {
        let times = |factor| Beat::new(input, input.scaled(&first.step.value, factor));
        let count = random.random_range(3..=6);
        // A short case has no steps to spare for shapes, so fewer of its phrases have one.
        let beats = match random.random_range(0..if self.packs() { 10 } else { 20 }) {
            0 => vec![first.clone(), times(0.0)],
            1 => vec![first.clone(), times(-1.0)],
            2 => (1..=count).map(|i| times(f64::from(i) / f64::from(count))).collect(),
            3 => (0..count).map(|i| times((-1f64).powi(i))).collect(),
            4 => {
                let rest =
                    (1..count).map(|_| Beat::new(input, input.ordinary(1.0, random)).at_once());
                return std::iter::once(first).chain(rest).collect();
            }
            5 if input.has_stamp(&first.step.value) => {
                let behind_ns =
                    *[0, 0, 1, self.timing.every.0, SECOND_NS].choose(random).unwrap_or(&0);
                return vec![
                    first,
                    Beat::new(input, input.ordinary(1.0, random)).stamped_behind(behind_ns),
                ];
            }
            _ => vec![first],
        };
        let brief = self.packs() && random.random_bool(if beats.len() > 2 { 0.8 } else { 0.5 });
        let length_ns = if brief { 0 } else { self.any_length_ns(random) };
        beats.into_iter().map(|beat| self.lasting(beat, length_ns)).collect()
    }

    pub(super) fn any_length_ns(&self, random: &mut Random) -> i64 {
        let (hold_ns, every_ns) = (self.timing.hold.0, self.timing.every.0);
        every_ns * random.random_range(0..=(hold_ns + every_ns - 1) / every_ns)
    }

    /// `None` if the profile does not allow that state.
    pub(super) fn transition(&self, node: &Input, state: u8) -> Option<Beat> {
        let value = node.changed(&node.base, |value| put_all(value, [state.into()]));
        (lifecycle::id(&value) == state).then(|| Beat::new(node, value))
    }

    /// Up to `most` other inputs that command the node that takes `input`. Flags come first, since
    /// they may let the rest through, and topics last, since they are held.
    pub(super) fn commands_beside(
        &self,
        input: &Input,
        most: usize,
        random: &mut Random,
    ) -> Vec<&Input> {
        let beside = self.all().filter(|other| {
            other.is_command() && other.port != input.port && other.is_beside(input)
        });
        let mut chosen = some_of(beside.collect(), most.min(MOST_COMMANDS), random);
        chosen.sort_by_key(|other| (!other.is_switch(), other.port.kind == StepKind::Publish));
        chosen
    }

    /// An ordinary step with every field set. A topic is held; a goal is left to run.
    pub fn command(&self, input: &Input, length_ns: i64, random: &mut Random) -> Beat {
        self.held(Beat::new(input, input.ordinary(1.0, random)), length_ns)
    }

    pub fn held(&self, beat: Beat, length_ns: i64) -> Beat {
        if beat.step.port.kind == StepKind::Publish { self.lasting(beat, length_ns) } else { beat }
    }

    /// Up to `most` commands side by side, to show the effect of a step on `input`.
    pub fn commands(
        &self,
        input: &Input,
        most: usize,
        length_ns: i64,
        random: &mut Random,
    ) -> Vec<Beat> {
        // The flags go together, and then all the others.
        let (mut beats, mut flag) = (Vec::new(), None);
        for other in self.commands_beside(input, most, random) {
            let beat = self.command(other, if other.is_switch() { 0 } else { length_ns }, random);
            let together = flag.replace(other.is_switch()) == Some(other.is_switch());
            beats.push(if together { beat.at_once() } else { beat });
        }
        beats
    }

    /// The step that gives a parameter back its first value.
    pub fn restore(&self, input: &Input) -> Option<Beat> {
        (input.port.kind == StepKind::Set).then(|| Beat::new(input, input.base.clone()))
    }
}
