//! Cases whose order of steps follows the profile's grammar.

use indexmap::IndexMap;

use super::{Beat, Composer, Input, Random};
use crate::case::{Case, Step};
use crate::grammar::Language;
use crate::interface::{Description, absolute};
use crate::message::{Registry, nearest};
use crate::profile::{Profile, ProfileError};

/// How many sentences are drawn in search of one that uses an input.
const MOST_DRAWS: usize = 64;

pub struct Routine {
    orders: Language,
    /// The profile's own, by the word for each. Any other word is the name of an input.
    steps: IndexMap<String, Step>,
    seeds: Vec<String>,
}

impl Routine {
    /// `None` if the profile gives no order.
    pub fn new(
        profile: &Profile,
        inputs: &[Input],
        robot: &Description,
        registry: &Registry,
    ) -> Result<Option<Self>, ProfileError> {
        let Some((spec, orders)) =
            profile.grammar.as_ref().and_then(|spec| Some((spec, spec.orders.clone()?)))
        else {
            return Ok(None);
        };
        let mut steps = IndexMap::new();
        for (word, written) in &spec.steps {
            let key = format!("grammar.steps.{word}");
            let step =
                written.resolve(robot, registry).map_err(|error| profile.blame(&key, error))?;
            if !inputs.iter().any(|input| input.port == step.port && input.permits(&step.value)) {
                let problem = "is not among the `inputs`, or is outside what their `fields` allow";
                return Err(profile.blame(&key, problem));
            }
            steps.insert(word.clone(), step);
        }
        let known =
            || steps.keys().chain(inputs.iter().map(|input| &input.port.name)).map(String::as_str);
        let seeded = spec.seeds.iter().flat_map(|seed| seed.split_whitespace());
        let words = orders.words().into_iter().map(|word| ("grammar.rules", word));
        for (key, word) in words.chain(seeded.map(|word| ("grammar.seeds", word))) {
            if !known().any(|known| known == word || known == absolute(word)) {
                let hint = nearest(word, known())
                    .map_or(String::new(), |near| format!("; did you mean `{near}`?"));
                return Err(profile
                    .blame(key, format!("`{word}` is neither under `steps` nor an input{hint}")));
            }
        }
        orders.learn(spec.seeds.iter().map(String::as_str));
        Ok(Some(Self { orders, steps, seeds: spec.seeds.clone() }))
    }

    /// `None` if its input has gone.
    fn beat(&self, word: &str, composer: &Composer, random: &mut Random) -> Option<Beat> {
        match self.steps.get(word) {
            Some(step) => composer.input(&step.port).map(|_| step.clone().into()),
            None => {
                let input = composer.all().find(|input| input.port.name == absolute(word))?;
                Some(composer.command(input, composer.any_length_ns(random), random))
            }
        }
    }

    fn beats(&self, order: &str, composer: &Composer, random: &mut Random) -> Vec<Beat> {
        order.split_whitespace().filter_map(|word| self.beat(word, composer, random)).collect()
    }

    pub fn seeds(&self, composer: &Composer, random: &mut Random) -> Vec<Vec<Beat>> {
        let all = self.seeds.iter().map(|seed| self.beats(seed, composer, random));
        all.filter(|beats| !beats.is_empty()).collect()
    }

    pub(super) fn fresh(&self, composer: &Composer, random: &mut Random) -> Vec<Beat> {
        self.beats(&self.orders.sentence(random), composer, random)
    }

    /// A sentence that has `beat` in place of one of its input's own steps, if the grammar has one.
    pub fn around(
        &self,
        beat: &Beat,
        composer: &Composer,
        random: &mut Random,
    ) -> Option<Vec<Beat>> {
        let is_it =
            |word: &str| absolute(word) == beat.step.port.name && !self.steps.contains_key(word);
        if !self.orders.words().into_iter().any(is_it) {
            return None;
        }
        let (order, place) = (0..MOST_DRAWS).find_map(|_| {
            let order = self.orders.sentence(random);
            let words = Vec::from_iter(order.split_whitespace());
            let place = words.iter().position(|word| is_it(word));
            place.filter(|_| words.len() <= composer.room()).map(|place| (order, place))
        })?;
        let words = order.split_whitespace().enumerate();
        let beats = words.filter_map(|(at, word)| {
            if at == place { Some(beat.clone()) } else { self.beat(word, composer, random) }
        });
        Some(beats.collect())
    }

    fn word<'a>(&'a self, step: &'a Step) -> &'a str {
        let is_it = |own: &Step| own.port == step.port && own.value == step.value;
        let named = self.steps.iter().find(|(_, own)| is_it(own)).map(|(word, _)| word);
        let name = &step.port.name;
        // As the grammar spells it, with or without the slash.
        let spelt = || {
            self.orders
                .words()
                .into_iter()
                .find(|word| absolute(word) == *name && !self.steps.contains_key(*word))
        };
        named.map(String::as_str).or_else(spelt).unwrap_or(name)
    }

    /// In another order of the grammar, keeping the steps at both ends that stay. `None` if `beats`
    /// do not follow it.
    pub(super) fn vary(
        &self,
        beats: &[Beat],
        composer: &Composer,
        random: &mut Random,
    ) -> Option<Vec<Beat>> {
        let old = Vec::from_iter(beats.iter().map(|beat| self.word(&beat.step)));
        let order = self.orders.vary(&old.join(" "), random)?;
        let new = Vec::from_iter(order.split_whitespace());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..]
            .iter()
            .rev()
            .zip(new[head..].iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        let middle = self.beats(&new[head..new.len() - tail].join(" "), composer, random);
        Some([&beats[..head], &middle, &beats[beats.len() - tail..]].concat())
            .filter(|all| !all.is_empty())
    }
}

impl Composer {
    /// Makes the grammars likelier to give what `case` has.
    pub fn favour(&self, case: &Case) {
        for step in &case.steps {
            for (text, language) in
                self.input(&step.port).iter().flat_map(|input| input.texts(&step.value))
            {
                language.inspect(|language| language.favour([text.as_str()]));
            }
        }
        if let Some(routine) = &self.routine {
            let words = Vec::from_iter(case.steps.iter().map(|step| routine.word(step)));
            routine.orders.favour([words.join(" ").as_str()]);
        }
    }
}
