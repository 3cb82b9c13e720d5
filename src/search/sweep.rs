//! Tries every special value of every field: one in a case, or many where cases are long.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::case::{Case, Step, StepKind};
use crate::mutate::{Beat, Composer, Input, Random, Special};

/// With more telling specials than this, an input cannot afford a whole hold for each.
const FEW_SPECIALS: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Pass {
    Telling,
    Others,
    /// The telling ones again, since a fault early in a packed case hides what follows it.
    Alone,
}

struct Trial {
    pass: Pass,
    input: Arc<Input>,
    special: Special,
    /// How long the value stays in force, so that a node that works on a timer meets it.
    dwell_ns: i64,
}

#[derive(Default)]
pub struct Sweep {
    /// For topics and goals, then for calls and parameters. They take turns, so that many
    /// parameters do not crowd out one topic. Each is in order of pass and rank.
    queues: [Vec<Trial>; 2],
    next_queue: usize,
}

/// It may change what the node does with later commands.
fn is_setting(input: &Input) -> bool {
    matches!(input.port.kind, StepKind::Call | StepKind::Set) || input.port.kind.disturbs()
}

impl Trial {
    fn is_playable(&self, composer: &Composer) -> bool {
        composer.input(&self.input.port).is_some()
    }

    /// Among ordinary values, since a zero or a NaN often matters only beside them.
    fn among_ordinary(&self, composer: &Composer, random: &mut Random) -> Beat {
        let input = &self.input;
        let backdrop =
            if input.is_command() { input.ordinary(1.0, random) } else { input.plain(random) };
        composer.held(input.special_step(&self.special, &backdrop, random).into(), self.dwell_ns)
    }

    /// A setting with up to `most` commands to show its effect.
    fn shown(
        &self,
        setting: Beat,
        most: usize,
        composer: &Composer,
        random: &mut Random,
    ) -> Vec<Beat> {
        [vec![setting], composer.commands(&self.input, most, self.dwell_ns, random)].concat()
    }
}

impl Sweep {
    pub fn add(&mut self, inputs: &[Arc<Input>], composer: &Composer) {
        let (hold_ns, every_ns) = (composer.timing.hold.0, composer.timing.every.0);
        for input in inputs.iter().filter(|input| input.port.kind != StepKind::Transition) {
            let specials = input.specials(composer.ill_typed);
            let few = specials.iter().filter(|special| special.telling).count() <= FEW_SPECIALS;
            for special in specials {
                let passes: &[Pass] = match (special.telling, composer.packs()) {
                    (true, true) => &[Pass::Telling, Pass::Alone],
                    (true, false) => &[Pass::Telling],
                    (false, _) => &[Pass::Others],
                };
                self.queues[usize::from(is_setting(input))].extend(passes.iter().map(|&pass| {
                    let whole = few || special.rank == 0 || pass == Pass::Alone;
                    let dwell_ns = if whole { hold_ns } else { hold_ns.min(2 * every_ns) };
                    Trial { pass, input: input.clone(), special: special.clone(), dwell_ns }
                }));
            }
        }
        for queue in &mut self.queues {
            queue.sort_by_key(|trial| (trial.pass, trial.special.rank));
        }
    }

    /// The pass that a queue has come to.
    fn pass(&self, queue: usize, composer: &Composer) -> Option<Pass> {
        self.queues[queue].iter().find(|trial| trial.is_playable(composer)).map(|trial| trial.pass)
    }

    pub fn has_telling(&self, composer: &Composer) -> bool {
        (0..2).any(|queue| self.pass(queue, composer) == Some(Pass::Telling))
    }

    pub fn next_case(&mut self, composer: &Composer, random: &mut Random) -> Option<Case> {
        let open = [self.next_queue, 1 - self.next_queue]
            .map(|queue| Some((self.pass(queue, composer)?, queue)));
        let (pass, index) = open.into_iter().flatten().min_by_key(|(pass, _)| *pass)?;
        self.next_queue = 1 - index;
        let queue = &mut self.queues[index];
        let due = |trial: &Trial| trial.pass == pass && trial.is_playable(composer);
        let beats = if !composer.packs() || pass == Pass::Alone {
            let trial = queue.remove(queue.iter().position(due)?);
            in_order(&trial, composer, random).unwrap_or_else(|| alone(&trial, composer, random))
        } else if index == 0 {
            side_by_side(queue, due, composer, random)
        } else {
            one_after_another(queue, due, composer, random)
        };
        Some(composer.lay_out(beats))
    }
}

/// The special where the profile's grammar has its input, since it may do nothing elsewhere.
fn in_order(trial: &Trial, composer: &Composer, random: &mut Random) -> Option<Vec<Beat>> {
    let routine = composer.routine.as_ref()?;
    let step = trial.input.special_step(&trial.special, &trial.input.plain(random), random);
    routine.around(&composer.held(step.into(), trial.dwell_ns), composer, random)
}

/// The special in an otherwise plain message, which makes the clearest finding.
fn alone(trial: &Trial, composer: &Composer, random: &mut Random) -> Vec<Beat> {
    let input = &trial.input;
    let beat = input.special_step(&trial.special, &input.plain(random), random).into();
    let most = if is_setting(input) { composer.room() - 1 } else { 0 };
    trial.shown(beat, most, composer, random)
}

/// Settings, each with commands and then undone where that is possible.
fn one_after_another(
    queue: &mut Vec<Trial>,
    due: impl Fn(&Trial) -> bool,
    composer: &Composer,
    random: &mut Random,
) -> Vec<Beat> {
    let (mut beats, mut lag_ns) = (Vec::new(), 0);
    while let Some(place) = queue.iter().position(&due) {
        let trial = &queue[place];
        let setting = trial.among_ordinary(composer, random).after(lag_ns);
        let mut more = trial.shown(setting, composer.room() - 2, composer, random);
        // With no message to hold, time alone has to show the effect.
        let held = more.iter().any(|beat| beat.step.length_ns > 0);
        lag_ns = if held { 0 } else { (trial.dwell_ns - composer.timing.every.0).max(0) };
        if let Some(restore) = composer.restore(&trial.input) {
            more.push(restore.after(lag_ns));
            // The next setting need not wait for it, unless they would race.
            let next = queue[place + 1..].iter().find(|next| due(next));
            let apart = next.is_some_and(|next| next.input.port != trial.input.port);
            lag_ns = if apart { -composer.timing.every.0 } else { 0 };
        }
        if !beats.is_empty() && composer.is_full(&beats, more.len()) {
            break;
        }
        beats.extend(more);
        queue.remove(place);
    }
    beats
}

/// Each input goes through its own specials, all at the same time.
fn side_by_side(
    queue: &mut Vec<Trial>,
    due: impl Fn(&Trial) -> bool,
    composer: &Composer,
    random: &mut Random,
) -> Vec<Beat> {
    let every_ns = composer.timing.every.0;
    // The node may take no notice until some other input has come.
    let opening = queue
        .iter()
        .filter(|trial| due(trial))
        .take(8)
        .collect::<Vec<_>>()
        .choose(random)
        .map(|trial| composer.commands(&trial.input, composer.room() / 8, 0, random));
    let opening = opening.unwrap_or_default();
    let mut steps: Vec<Step> = Vec::new();
    let mut free_ns = vec![0; composer.inputs.len()];
    queue.retain(|trial| {
        if opening.len() + steps.len() + 2 > composer.room() || !due(trial) {
            return true;
        }
        let lane = composer.inputs.iter().position(|input| input.port == trial.input.port);
        let Some(at_ns) =
            lane.map(|lane| &mut free_ns[lane]).filter(|at_ns| **at_ns < composer.span_ns())
        else {
            return true;
        };
        steps.push(Step { at_ns: *at_ns, ..trial.among_ordinary(composer, random).step });
        *at_ns += trial.dwell_ns.max(every_ns);
        // The next special has this field ordinary again, but may be dropped for its own sake.
        if random.random_bool(0.35) {
            steps.push(Step { at_ns: *at_ns, ..composer.command(&trial.input, 0, random).step });
            *at_ns += every_ns;
        }
        false
    });
    steps.sort_by_key(|step| step.at_ns);
    [opening, composer.beats(&steps)].concat()
}
