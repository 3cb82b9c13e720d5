//! The YAML that a user writes about a robot. `docs/profile.md` is its reference.

mod books;
mod clock;
mod error;
mod grammar;
mod include;
mod input;
mod restate;
mod select;
mod source;
pub mod starter;
mod target;
mod timing;
mod twin;

use std::collections::BTreeMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer};

use crate::case::{MILLISECOND_NS, StepKind, WrittenStep};
use crate::interface::matches;
use crate::message::{Plain, nearest};
use crate::rule::RuleError;
use error::{Fault, require};
use timing::TimingSpec;
use twin::{CompareSpec, TwinSpec};

pub use clock::Clock;
pub use error::ProfileError;
pub use grammar::GrammarSpec;
pub use input::{FieldSpec, InputSpec};
pub use select::{Choice, Fixed, Selection};
pub use source::Source;
pub use target::{CommandLine, Reset, Steps, Target};
pub use timing::Timing;
pub use twin::Twin;

/// A RoboFuzz profile: how to run one robot, what to send it, and what is correct.
#[serde_with::apply(
    Vec => #[serde(deserialize_with = "or_empty")],
    IndexMap => #[serde(deserialize_with = "or_empty")],
    TimingSpec => #[serde(deserialize_with = "or_empty")],
)]
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// Defaults for each `${name}` in the commands of the target and the oracles.
    arguments: IndexMap<String, Plain>,
    /// How to start, reset and stop the robot.
    pub target: Target,
    /// Further robots that get every case, by name.
    #[serde(rename = "twins")]
    twin_specs: IndexMap<String, TwinSpec>,
    #[serde_with(skip_apply)]
    #[serde(skip)]
    pub twins: Vec<Twin>,
    /// The signals on which a twin must agree with the target. Left out, it is all outputs that both have.
    compare: Option<IndexMap<String, Option<CompareSpec>>>,
    /// What to fuzz. Left out, it is all that the inspector finds.
    pub inputs: Option<Vec<InputSpec>>,
    /// Names, types or patterns of interfaces that are neither fuzzed nor recorded.
    pub exclude: Vec<String>,
    /// Played after each start and each reset.
    prelude: Steps,
    /// Sent for as long as the robot runs.
    background: Steps,
    /// Recordings whose messages are seeds, relative to the profile.
    pub seed_bags: Vec<PathBuf>,
    /// Also sends values that ROS's types do not allow.
    pub ill_typed: bool,
    /// The shape of a case in time.
    timing: TimingSpec,
    /// Files with more of the profile, relative to this one, or names of shipped profiles.
    include: Vec<PathBuf>,
    /// Names for fields of topics and for parameters, such as `speed: /odom.twist.twist.linear.x`.
    #[serde_with(skip_apply)]
    #[serde(deserialize_with = "expressions")]
    #[cfg_attr(test, schemars(with = "IndexMap<String, Option<String>>"))]
    signals: IndexMap<String, String>,
    /// Names for numbers and conditions that rules use.
    #[cfg_attr(test, schemars(with = "IndexMap<String, Plain>"))]
    #[serde_with(skip_apply)]
    #[serde(deserialize_with = "expressions")]
    define: IndexMap<String, String>,
    /// What must hold, such as `top_speed: always abs(speed) <= 0.22`.
    #[serde_with(skip_apply)]
    #[serde(deserialize_with = "expressions")]
    #[cfg_attr(test, schemars(with = "IndexMap<String, Option<String>>"))]
    pub rules: IndexMap<String, String>,
    /// Numbers that the search is to drive up, such as `error: abs(speed - command)`.
    #[serde_with(skip_apply)]
    #[serde(deserialize_with = "expressions")]
    #[cfg_attr(test, schemars(with = "IndexMap<String, Option<String>>"))]
    pub feedback: IndexMap<String, String>,
    /// Commands of oracle nodes, which are started with the campaign.
    pub oracles: Vec<CommandLine>,
    /// A context-free grammar for text, and for the order of steps.
    pub grammar: Option<GrammarSpec>,
    /// Switches built-in checks off by name.
    checks: IndexMap<String, bool>,
    /// Findings that do not fail a run, by id or pattern, each with its reason.
    #[cfg_attr(test, schemars(with = "IndexMap<String, String>"))]
    accept: IndexMap<String, Option<String>>,
    #[serde(skip)]
    sources: Vec<Source>,
    /// Where there are several `sources`, the index of the one that each key is from.
    #[serde(skip)]
    origins: BTreeMap<String, usize>,
}

impl Profile {
    /// Reads a profile that is to be run, and checks all that can be checked without the robot.
    pub fn parse(
        sources: &[Source],
        arguments: &IndexMap<String, String>,
    ) -> Result<Self, ProfileError> {
        Self::parse_on(sources, arguments, &[])
    }

    /// Like [`Self::parse`], with `command` in place of the profile's own unless it is empty.
    pub fn parse_on(
        sources: &[Source],
        arguments: &IndexMap<String, String>,
        command: &[String],
    ) -> Result<Self, ProfileError> {
        let mut profile = Self::parse_rules(sources)?;
        if !command.is_empty() {
            let target = &mut profile.target;
            target.command = Some(CommandLine { words: command.to_vec(), shell: false });
            (target.name, target.attach) = (None, false);
        }
        let checked = profile
            .fill_arguments(arguments)
            .and_then(|()| profile.check())
            .and_then(|()| profile.compile_grammar());
        checked.map_err(|fault| profile.place(fault))?;
        profile.prepare_twins(arguments)?;
        Ok(profile)
    }

    /// Reads a profile that only judges, and so needs no target.
    pub fn parse_rules(sources: &[Source]) -> Result<Self, ProfileError> {
        let own = sources.iter().take_while(|file| file.twin.is_empty()).count();
        let mut profile = Self::merged(&sources[..own])?;
        profile.meet_twins(&sources[own..])?;
        profile.rule_book()?;
        profile.rest_book()?;
        profile.fence_book()?;
        Ok(profile)
    }

    fn check(&self) -> Result<(), Fault> {
        self.target.check()?;
        self.timing.check()?;
        for (id, reason) in &self.accept {
            let given = reason.as_ref().is_some_and(|reason| !reason.trim().is_empty());
            require(given, &format!("accept.{id}"), "needs a reason")?;
        }
        let has_programs = self.oracles.iter().all(|command| !command.words.is_empty());
        require(has_programs, "oracles", "has an empty command")?;
        for list in Fixed::ALL {
            for (key, step) in self.written(list) {
                let (kind, _) = step.destination().map_err(|error| Fault::at(&key, error))?;
                require(
                    list != Fixed::Background || kind == StepKind::Publish,
                    &key,
                    "takes only topics",
                )?;
                require(!kind.disturbs(), &key, "a fault belongs under `inputs`")?;
                let slow_enough = step.every.is_none_or(|every| every.0 >= MILLISECOND_NS / 10);
                require(slow_enough, &format!("{key}.every"), "must be at least 100us")?;
            }
        }
        let real = self.target.is_real();
        require(!(real && self.ill_typed), "ill_typed", "is only for simulated robots")?;
        let Some(inputs) = &self.inputs else {
            return require(!real, "inputs", "a real robot needs inputs listed, with bounds");
        };
        require(!inputs.is_empty(), "inputs", "is empty; leave it out to fuzz all")?;
        inputs
            .iter()
            .enumerate()
            .try_for_each(|(index, input)| input.check(&format!("inputs.{index}"), real))
    }

    fn fill_arguments(&mut self, overrides: &IndexMap<String, String>) -> Result<(), Fault> {
        let is_twins = |name: &str| {
            name.split_once('.').is_some_and(|(twin, _)| self.twin_specs.contains_key(twin))
        };
        for name in overrides.keys().filter(|name| !is_twins(name)) {
            let hint = nearest(name, self.arguments.keys().map(String::as_str))
                .map_or(String::new(), |near| format!("; did you mean `{near}`?"));
            let known = self.arguments.contains_key(name);
            require(known, "arguments", format!("there is no `{name}` to set{hint}"))?;
        }
        for (name, default) in &self.arguments {
            let value = overrides.get(name).cloned().unwrap_or_else(|| text_of(default));
            for command in self.target.command.iter_mut().chain(&mut self.oracles) {
                command.fill(&format!("${{{name}}}"), &value);
            }
        }
        Ok(())
    }

    fn place(&self, fault: Fault) -> ProfileError {
        let unnamed = Source::new("the profile", "");
        self.source_of(&fault.key).unwrap_or(&unnamed).place(fault)
    }

    /// An error at the entry with that key, such as `inputs.0.topic`.
    pub fn blame(&self, key: &str, problem: impl ToString) -> ProfileError {
        self.place(Fault::at(key, problem))
    }

    pub fn blame_rule(&self, error: RuleError) -> ProfileError {
        self.place(error.into())
    }

    /// The reason to accept the finding with that id, if there is one.
    pub fn accepts(&self, id: &str) -> Option<&str> {
        self.accept.iter().find(|(pattern, _)| matches(pattern, id))?.1.as_deref()
    }

    pub fn timing(&self) -> Timing {
        let quick = self.target.is_real()
            || matches!(self.target.reset, Some(Reset::Steps(_) | Reset::Simulation));
        self.timing.or(if quick { Timing::SHORT } else { Timing::LONG })
    }

    /// One list of the steps that the profile itself spells out, each with its key.
    fn written(&self, list: Fixed) -> impl Iterator<Item = (String, &WrittenStep)> {
        let (key, steps) = match list {
            Fixed::Reset => ("target.reset", self.target.reset_steps()),
            Fixed::Stop => ("target.stop", &self.target.stop.0[..]),
            Fixed::Prelude => ("prelude", &self.prelude.0[..]),
            Fixed::Background => ("background", &self.background.0[..]),
        };
        steps.iter().enumerate().map(move |(index, step)| (format!("{key}.{index}"), step))
    }
}

/// A key whose entries have all been commented out is empty, and no error.
fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    value: D,
) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// An entry with no value is empty text, which no expression may be once the files are merged.
fn expressions<'de, D: Deserializer<'de>>(value: D) -> Result<IndexMap<String, String>, D::Error> {
    let entries: IndexMap<String, Option<String>> = or_empty(value)?;
    Ok(entries.into_iter().map(|(name, text)| (name, text.unwrap_or_default())).collect())
}

/// A scalar as it would be typed on a command line.
fn text_of(plain: &Plain) -> String {
    match plain {
        Plain::Text(text) => text.clone(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod schema;
#[cfg(test)]
mod tests;
