//! One of the robot's inputs, with what the profile lets the mutator do to it.

mod operators;

use std::sync::Arc;

use super::lore::Names;
use super::part::{Part, PartError, Slot};
use super::{Lore, strain};
use crate::case::{Port, StepError, StepKind, flawable_fields, lifecycle};
use crate::grammar::Language;
use crate::interface::Description;
use crate::message::{FieldPath, PathError, Plain, Registry, Value, encode};
use crate::profile::{Choice, FieldSpec, InputSpec, Profile, ProfileError};

#[derive(Debug, Clone)]
pub struct Input {
    pub port: Arc<Port>,
    /// The profile's own.
    pub seeds: Vec<Value>,
    /// The fields that the profile lets be sent ill-typed.
    pub flawable: Vec<String>,
    /// A managed node that does not start out active.
    pub(super) dormant: bool,
    /// A parameter's present value; otherwise the first seed, or the default within the bounds.
    pub(super) base: Value,
    /// What shrinking moves towards, and what a message's differences count from.
    pub(super) neutral: Value,
    /// Seeds from bags and live traffic.
    pub(super) borrowed: Vec<Value>,
    /// By field path, where the profile says that ordinary values lie.
    pub(super) ranges: Vec<(String, [f64; 2])>,
    /// The nodes that take it, if they are known.
    nodes: Vec<String>,
    names: Arc<Names>,
    part: Part,
}

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error(transparent)]
    Step(#[from] StepError),
    /// With the path as the profile has it.
    #[error("{1}")]
    Path(String, PathError),
    #[error("input {0}: {1}")]
    Part(String, PartError),
    #[error("input {0}: the seed {1} is outside the bounds under `fields`")]
    SeedOutOfBounds(String, Plain),
    #[error("input {0}: the seed {1} is not finite, and the robot is real")]
    SeedNotFinite(String, Plain),
}

impl Input {
    /// The profile's inputs, or else all that the robot has.
    pub fn all(
        profile: &Profile,
        robot: &Description,
        registry: &Registry,
    ) -> Result<Vec<Self>, ProfileError> {
        let inputs = profile.select(robot, registry)?.chosen.into_iter().map(
            |Choice { port, spec, key }| {
                let mut input =
                    Self::new(port, &spec, profile.target.is_real()).map_err(|error| {
                        let entry = match &error {
                            InputError::Path(path, _) => format!("fields.{path}"),
                            InputError::Part(..) => "fields".to_owned(),
                            _ => "seeds".to_owned(),
                        };
                        profile.blame(&format!("{key}.{entry}"), error)
                    })?;
                let Port { kind, name, .. } = &*input.port;
                let ends = robot
                    .of_kind(kind.interface())
                    .filter(|end| end.name == *name && !end.node.is_empty());
                input.nodes = ends.map(|end| end.node.clone()).collect();
                input.dormant = *kind == StepKind::Transition
                    && robot.nodes.get(name).is_none_or(|node| node.state != lifecycle::ACTIVE);
                // Under bounds the last seed is blank, yet the present value is the one to return to.
                if let Some(known) = robot.parameters.get(name) {
                    input.base = input.within(&input.base, &known.value);
                }
                Ok(input)
            },
        );
        inputs.collect()
    }

    /// A parameter's last seed is its present value.
    pub fn new(port: Arc<Port>, spec: &InputSpec, real: bool) -> Result<Self, InputError> {
        let name = || port.name.clone();
        let free = FieldSpec::default();
        let mut paths = Vec::new();
        for (path, field) in spec.fields.iter().flatten() {
            let refusal = |error| InputError::Path(path.clone(), error);
            let parsed = FieldPath::parse(&port.ty, &port.ty.spell_out(path)).map_err(refusal)?;
            if parsed.hops().iter().any(|hop| hop.from_end) {
                let problem = "only a signal may count from the end".to_owned();
                return Err(refusal(PathError { path: path.clone(), problem }));
            }
            paths.push((parsed, field.as_ref().unwrap_or(&free)));
        }
        let slots: Vec<Slot> = paths.iter().map(|(path, field)| (path.hops(), *field)).collect();
        let mut part = Part::of_message(&port.ty, &slots, spec.fields.is_none().then_some(&free))
            .map_err(|error| InputError::Part(name(), error))?;

        let given = spec.seeds.iter().map(|seed| port.read(seed)).collect::<Result<Vec<_>, _>>()?;
        part.spare(&given);
        let conformed = |given: &Value| {
            let mut value = given.clone();
            part.adopt(&mut value, given);
            value
        };
        let default = port.ty.default_value();
        let neutral = port.read(&spec.neutral.clone().unwrap_or_default())?;
        let mut seeds = Vec::new();
        for (written, given) in spec.seeds.iter().zip(given) {
            if real && !given.is_finite() {
                return Err(InputError::SeedNotFinite(name(), written.clone()));
            }
            let seed = conformed(&given);
            if !only_defaults_moved(&default, &given, &seed) {
                return Err(InputError::SeedOutOfBounds(name(), written.clone()));
            }
            seeds.push(seed);
        }
        let base = if port.kind == StepKind::Set { seeds.pop() } else { seeds.first().cloned() };
        let base = base.unwrap_or_else(|| conformed(&neutral));

        let mut flawable = flawable_fields(&port.ty);
        flawable.retain(|field| {
            let covers =
                |(path, _): &(FieldPath, _)| format!("{field}.").starts_with(&format!("{path}."));
            port.kind == StepKind::Publish && (spec.fields.is_none() || paths.iter().any(covers))
        });
        let ranges = paths
            .iter()
            .filter_map(|(path, field)| Some((path.to_string(), strain::range(field)?)));
        Ok(Self {
            ranges: ranges.collect(),
            port,
            seeds,
            flawable,
            dormant: false,
            base,
            neutral,
            borrowed: Vec::new(),
            nodes: Vec::new(),
            names: Arc::default(),
            part,
        })
    }

    /// Takes the names and the seeds that the robot has shown. They widen nothing that it permits.
    pub fn learn(&mut self, lore: &Lore) {
        if self.is_command() {
            let borrow = |seen| self.restamped(&self.within(&self.base, seen), 0);
            self.borrowed = lore.seeds(&self.port).map(borrow).collect();
        }
        let mut examples = Vec::from_iter(self.seed_texts().map(|(text, _)| text));
        examples.retain(|text| !text.is_empty());
        self.names = match examples.is_empty() {
            true => lore.names.clone(),
            false => Arc::new(lore.names.with_examples(examples)),
        };
    }

    fn seed_texts(&self) -> impl Iterator<Item = (String, Option<Language>)> {
        self.seeds.iter().chain(&self.borrowed).flat_map(|seed| self.texts(seed))
    }

    /// Gives the grammars of its fields their odds, from its seeds.
    pub fn teach_grammars(&self) {
        let texts = Vec::from_iter(
            self.seed_texts().filter_map(|(text, language)| Some((text, language?))),
        );
        for (index, (_, language)) in texts.iter().enumerate() {
            let alike = || texts.iter().filter(|(_, other)| other.is(language));
            if texts[..index].iter().all(|(_, other)| !other.is(language)) {
                language.learn(alike().map(|(text, _)| text.as_str()));
            }
        }
    }

    /// Whether `value` is well formed, its listed fields are within their bounds, and all others
    /// are as in one of the profile's seeds, or in the default message if there are none.
    pub fn permits(&self, value: &Value) -> bool {
        encode(&self.port.ty, value).is_ok() && self.origin(value).is_some()
    }

    /// The seed that `value` has its unlisted fields from.
    fn origin(&self, value: &Value) -> Option<&Value> {
        let mut origins = std::iter::once(&self.base).chain(&self.seeds);
        origins.find(|origin| self.within(origin, value) == *value)
    }

    fn within(&self, origin: &Value, wanted: &Value) -> Value {
        let mut value = origin.clone();
        self.part.adopt(&mut value, wanted);
        value
    }

    /// Every new message comes from here, which is why each is permitted.
    pub fn changed(&self, value: &Value, change: impl FnOnce(&mut Value)) -> Value {
        let origin = if self.seeds.len() > 1 { self.origin(value) } else { None };
        let mut wanted = value.clone();
        change(&mut wanted);
        self.within(origin.unwrap_or(&self.base), &wanted)
    }

    /// It asks the robot to act, as a parameter, a lifecycle state or a fault does not.
    pub fn is_command(&self) -> bool {
        matches!(self.port.kind, StepKind::Publish | StepKind::Call | StepKind::Goal)
    }

    /// Nothing in its message varies.
    pub fn is_bare(&self) -> bool {
        self.part.weight() == 0
    }

    /// Its message is one flag.
    pub(super) fn is_switch(&self) -> bool {
        matches!(self.base.members(), [Value::Bool(_)])
    }

    /// One node takes both, as far as is known.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.nodes.is_empty()
            || other.nodes.is_empty()
            || self.nodes.iter().any(|node| other.nodes.contains(node))
    }
}

/// A seed may leave out a field whose default is out of bounds; it may not set one there.
fn only_defaults_moved(default: &Value, given: &Value, moved: &Value) -> bool {
    match (default, given, moved) {
        (Value::Message(default), Value::Message(given), Value::Message(moved)) => {
            let mut fields = default.iter().zip(given).zip(moved);
            fields.all(|((default, given), moved)| only_defaults_moved(default, given, moved))
        }
        (_, Value::List(given), Value::List(moved)) if !given.is_empty() => {
            given.iter().zip(moved).all(|(given, moved)| only_defaults_moved(default, given, moved))
        }
        // A float32 on a bound may round to just outside it.
        (_, Value::F32(given), Value::F32(moved))
            if [given.next_up(), given.next_down()].contains(moved) =>
        {
            true
        }
        _ => given == moved || given == default || given.as_f64() == Some(0.0),
    }
}
