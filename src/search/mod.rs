//! Chooses the next case. Seeds go first; then the plan, which takes no notice of the robot, shares
//! the turns with the guide, which does, and with the cases that users offer.

mod descent;
mod guide;
mod hints;
mod known;
mod niches;
mod objective;
mod offer;
mod payoff;
mod plan;
mod sweep;
mod varier;

use std::collections::VecDeque;
use std::sync::Arc;

use rand::SeedableRng;

use crate::case::{Case, Port};
use crate::interface::Description;
use crate::message::Registry;
use crate::mutate::{Beat, Composer, Input, Lore, Random, Routine};
use crate::profile::{Profile, ProfileError, Timing};
use crate::rule::{Feedback, Ruling};
use crate::score::Behaviour;
use crate::trace::{Channel, Coverage};

use guide::{Attempt, Guide};
use known::Known;
pub use offer::OfferError;
use offer::Offers;
use plan::Plan;

/// How often a case is made anew because nothing is left of it without its known bugs.
const MOST_DRAWS: usize = 8;

#[derive(Default)]
pub struct SearchOptions {
    pub timing: Timing,
    pub seed: u64,
    /// Takes no notice of what the robot does.
    pub blind: bool,
    pub ill_typed: bool,
    pub routine: Option<Routine>,
    /// The objectives that grammars evolve toward, or none for all. `None` without a grammar.
    pub toward: Option<Vec<String>>,
}

/// All that one case showed.
#[derive(Debug, Clone, Default)]
pub struct Clues {
    pub rulings: Vec<Ruling>,
    pub feedback: Feedback,
    /// Sorted.
    pub behaviours: Vec<Behaviour>,
    pub coverage: Coverage,
}

pub struct Search {
    composer: Composer,
    lore: Lore,
    blind: bool,
    /// Every input so far. One that goes and comes back carries on where it was.
    ports: Vec<Arc<Port>>,
    /// Cases that go before any other.
    inherited: VecDeque<Case>,
    seeds: VecDeque<Vec<Beat>>,
    offers: Offers,
    plan: Plan,
    guide: Guide,
    known: Known,
    /// For each case that has not been learnt from, what the guide meant by it.
    attempts: VecDeque<Option<Attempt>>,
}

impl Search {
    /// `bags` have seeds.
    pub fn of_profile(
        profile: &Profile,
        robot: &Description,
        bags: &[Channel],
        registry: &Registry,
        (seed, blind): (u64, bool),
    ) -> Result<Self, ProfileError> {
        let inputs = Input::all(profile, robot, registry)?;
        let options = SearchOptions {
            timing: profile.timing(),
            seed,
            blind,
            ill_typed: profile.ill_typed,
            routine: Routine::new(profile, &inputs, robot, registry)?,
            toward: profile.grammar.as_ref().map(|grammar| grammar.toward.clone()),
        };
        let mut search = Self::new(inputs, Lore::gather(robot, bags, registry), options);
        let random = &mut Random::seed_from_u64(seed);
        for _ in 0..profile.learning_cases() / 2 {
            search.inherited.extend(vec![search.composer.ordinary(random); 2]);
        }
        Ok(search)
    }

    pub fn new(inputs: Vec<Input>, lore: Lore, options: SearchOptions) -> Self {
        let SearchOptions { timing, seed, blind, ill_typed, routine, toward } = options;
        // A stream for each, so that the plan is the same with and without feedback.
        let stream = |number| {
            let mut random = Random::seed_from_u64(seed);
            random.set_stream(number);
            random
        };
        let mut search = Self {
            composer: Composer { inputs: Vec::new(), timing, ill_typed, routine },
            lore,
            blind,
            ports: Vec::new(),
            inherited: VecDeque::new(),
            seeds: VecDeque::new(),
            offers: Offers::default(),
            plan: Plan::new(stream(0)),
            guide: Guide::new(stream(1), toward),
            known: Known::new(stream(2)),
            attempts: VecDeque::new(),
        };
        search.add_inputs(inputs);
        if let Some(routine) = &search.composer.routine {
            search.seeds.extend(routine.seeds(&search.composer, &mut stream(3)));
        }
        search
    }

    /// `inputs` are all that the robot has now. The new ones get their seeds, sweep and drills.
    pub fn add_inputs(&mut self, mut inputs: Vec<Input>) {
        inputs.iter_mut().for_each(|input| input.learn(&self.lore));
        self.composer.inputs = inputs.into_iter().map(Arc::new).collect();
        let mut new = self.composer.inputs.clone();
        new.retain(|input| !self.ports.contains(&input.port));
        for input in &new {
            self.ports.push(input.port.clone());
            input.teach_grammars();
            self.seeds.extend(input.seeds.iter().map(|seed| vec![Beat::new(input, seed.clone())]));
        }
        self.plan.add(&new, &self.composer);
    }

    /// Queues a case from a user's node.
    pub fn offer(&mut self, case: Case) -> Result<(), OfferError> {
        self.offers.push(case, &self.composer)
    }

    /// Queues a case from an earlier run's corpus.
    pub fn inherit(&mut self, case: Case) -> Result<(), OfferError> {
        offer::check(&case, &self.composer).map(|()| self.inherited.push_back(case))
    }

    pub fn inputs(&self) -> &[Arc<Input>] {
        &self.composer.inputs
    }

    /// With what is inherited and has not been played yet.
    pub fn corpus(&self) -> impl Iterator<Item = &Case> {
        self.guide.corpus().chain(&self.inherited)
    }

    pub fn next_case(&mut self) -> Case {
        let (case, attempt) = self.choose();
        if !self.blind {
            self.attempts.push_back(attempt);
        }
        case
    }

    fn choose(&mut self) -> (Case, Option<Attempt>) {
        let composer = &self.composer;
        let given = (self.inherited.pop_front())
            .or_else(|| {
                Some(composer.lay_out(plan::take_playable(&mut self.seeds, composer, |_| true)?))
            })
            .or_else(|| self.offers.take_turn(composer));
        if let Some(case) = given {
            return (case, None);
        }
        let is_guided =
            !self.blind && self.guide.has_turn(self.plan.has_telling(composer), composer);
        if let Some(case) = (!is_guided).then(|| self.plan.next_listed(composer)).flatten() {
            return (case, None);
        }
        for _ in 0..MOST_DRAWS {
            let (case, attempt) = match is_guided.then(|| self.guide.propose(composer)).flatten() {
                Some((case, attempt)) => (case, Some(attempt)),
                None => (self.plan.next_free(composer), None),
            };
            if let Some(case) = self.known.avoid(case, composer) {
                return (case, attempt);
            }
        }
        (self.plan.next_free(composer), None)
    }

    /// What the robot does with no input is nothing new.
    pub fn learn_rest(&mut self, clues: &Clues) {
        self.guide.learn_rest(clues);
    }

    /// Call once for each case, in the order in which they were chosen, and one seed gives one campaign.
    pub fn learn(&mut self, case: &Case, clues: &Clues) {
        if !self.blind {
            let is_spoilt = self.known.learn(case, &clues.rulings);
            let attempt = self.attempts.pop_front().flatten();
            self.guide.learn(case, clues, is_spoilt, attempt, &self.composer);
        }
    }
}

#[cfg(test)]
mod tests;
