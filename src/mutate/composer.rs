//! Whole new cases.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Beat, Input, Random, Routine};
use crate::case::{Case, Port, StepKind};
use crate::profile::Timing;

/// With more steps than this, a case is made to try many things.
const FEW_STEPS: usize = 8;
const LARGEST_SWARM: usize = 8;
/// The share of new cases with a silence, which costs real time.
const SILENT_SHARE: f64 = 0.04;

/// The share of new cases that follow the grammar of orders, if there is one.
const ROUTINE_SHARE: f64 = 0.8;

pub struct Composer {
    pub inputs: Vec<Arc<Input>>,
    pub timing: Timing,
    pub ill_typed: bool,
    pub routine: Option<Routine>,
}

/// A kind's share of the steps, however many inputs it has.
fn share(kind: StepKind) -> f64 {
    match kind {
        StepKind::Publish => 6.0,
        StepKind::Call | StepKind::Goal | StepKind::Fault => 3.0,
        StepKind::Set => 2.0,
        StepKind::Transition | StepKind::Outage => 1.0,
    }
}

/// Where in `inputs` one of them is, chosen by the shares of their kinds.
fn pick(inputs: &[&Input], random: &mut Random) -> Option<usize> {
    let count = |kind| inputs.iter().filter(|input| input.port.kind == kind).count();
    let kinds: Vec<_> = StepKind::ALL.into_iter().filter(|&kind| count(kind) > 0).collect();
    let kind = *kinds.choose_weighted(random, |&kind| share(kind)).ok()?;
    let mut places = (0..inputs.len()).filter(|&place| inputs[place].port.kind == kind);
    places.nth(random.random_range(0..count(kind)))
}

/// Up to `count` different ones of `inputs`.
pub(super) fn some_of<'a>(
    mut inputs: Vec<&'a Input>,
    count: usize,
    random: &mut Random,
) -> Vec<&'a Input> {
    (0..count).map_while(|_| Some(inputs.swap_remove(pick(&inputs, random)?))).collect()
}

impl Composer {
    pub fn input(&self, port: &Port) -> Option<&Input> {
        self.all().find(|input| *input.port == *port)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().map(Arc::as_ref)
    }

    /// Whether cases are long, and each tries many things.
    pub fn packs(&self) -> bool {
        self.timing.steps > FEW_STEPS
    }

    /// How many steps a case may have besides those that activate managed nodes.
    pub fn room(&self) -> usize {
        let dormant = self.all().filter(|input| input.dormant).count();
        self.timing.steps - dormant.min(self.timing.steps / 2)
    }

    /// A packed case takes on nothing more after this time.
    pub fn span_ns(&self) -> i64 {
        (self.timing.steps as i64 * self.timing.every.0).max(7 * self.timing.hold.0)
    }

    pub fn fresh(&self, random: &mut Random) -> Case {
        let routine = self.routine.as_ref().filter(|_| random.random_bool(ROUTINE_SHARE));
        if let Some(beats) =
            routine.map(|routine| routine.fresh(self, random)).filter(|beats| !beats.is_empty())
        {
            return self.lay_out(beats);
        }
        let (swarm, most) = (self.swarm(random), self.room());
        // Short cases are quicker and their findings easier to read, but a restart outweighs that.
        let count = if self.packs() {
            most
        } else {
            random.random_range(1..=most).min(random.random_range(1..=most))
        };
        // Some cases have no hostile value to end them early, or to hide what time and order do.
        let hostility = *[0.0, 0.25, 0.5].choose(random).unwrap_or(&0.0);
        let mut beats: Vec<Beat> = Vec::new();
        while beats.len() < count
            && !self.is_full(&beats, 1)
            && let Some(place) = pick(&swarm, random)
        {
            let mut phrase = self.phrase(swarm[place], hostility, random);
            if let (Some(last), Some(first)) = (beats.last(), phrase.first_mut())
                && last.step.port != first.step.port
                && random.random_bool(0.3)
            {
                first.lag_ns = self.overlap_ns(random);
            }
            beats.extend(phrase);
        }
        beats.truncate(count);
        if beats.len() > 1 && random.random_bool(SILENT_SHARE) {
            let index = random.random_range(1..beats.len());
            beats[index].lag_ns = self.silence_ns(random);
        }
        self.lay_out(beats)
    }

    /// Commands that a robot could meet, each held for as long as it may be.
    pub fn ordinary(&self, random: &mut Random) -> Case {
        let commands = Vec::from_iter(self.all().filter(|input| input.is_command()));
        let beats = (0..self.room().min(FEW_STEPS)).filter_map(|_| {
            Some(self.command(commands[pick(&commands, random)?], self.timing.hold.0, random))
        });
        self.lay_out(beats.collect())
    }

    /// Swarm testing: with few inputs in a case, their pairs and orders come up often.
    fn swarm(&self, random: &mut Random) -> Vec<&Input> {
        let mut swarm = some_of(self.all().collect(), 1, random);
        let Some(&first) = swarm.first() else {
            return swarm;
        };
        let more = match random.random_range(0..4) {
            0 => 0,
            1 => 1,
            _ => random.random_range(2..LARGEST_SWARM),
        };
        let one_node = random.random_bool(0.7);
        let others = self
            .all()
            .filter(|other| other.port != first.port && (!one_node || other.is_beside(first)));
        swarm.extend(some_of(others.collect(), more, random));
        // A setting shows its effect only on a command.
        if !swarm.iter().any(|input| input.is_command()) {
            swarm.extend(self.commands_beside(first, 1, random));
        }
        swarm
    }

    pub(super) fn overlap_ns(&self, random: &mut Random) -> i64 {
        -self.timing.every.0 * random.random_range(1..=1 + self.timing.hold.0 / self.timing.every.0)
    }

    pub(super) fn silence_ns(&self, random: &mut Random) -> i64 {
        self.timing.pause.0 / *[1, 1, 2, 4].choose(random).unwrap_or(&1)
    }
}
