//! A profile's `target`: how to start, reset and stop the robot.

use std::path::PathBuf;

use bytesize::ByteSize;
use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::{Deserialize, Deserializer, de};

use super::{Clock, Fault, or_empty, require, text_of};
use crate::case::{Span, WrittenStep};
use crate::message::Plain;

/// Past this, the 20 s after which a robot gives up on a silent peer are less than the 250 ms
/// between RoboFuzz's announcements and a margin.
const TOP_SPEED: f64 = 50.0;

#[serde_with::apply(IndexMap => #[serde(deserialize_with = "or_empty")])]
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// What findings call the robot.
    pub name: Option<String>,
    pub command: Option<CommandLine>,
    env: IndexMap<String, Plain>,
    pub folder: Option<PathBuf>,
    /// How long the robot may take to show all that the profile names.
    pub startup: Option<Span>,
    pub ready: Option<Ready>,
    /// How long a node may be silent and not answer before that is a hang.
    pub hang_after: Option<Span>,
    /// How far the robot's resident memory may grow once it is ready.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub memory: Option<ByteSize>,
    /// Runs the robot in the user's graph, if it fits under `/robofuzz/robot`.
    pub share_graph: bool,
    /// Two copies of the robot must not run at once.
    pub(super) alone: bool,
    pub reset: Option<Reset>,
    /// A condition on signals. The reset is sent again and again until it holds.
    pub rests_when: Option<String>,
    pub clock: Option<Clock>,
    /// The fastest that its time may run, as a multiple of real time. 1 leaves its clocks alone.
    speed: Option<f64>,
    pub hardware: bool,
    pub attach: bool,
    pub stop: Steps,
    /// A condition on signals. The campaign halts as soon as a real robot does not meet it.
    pub fence: Option<String>,
    /// A topic of type `std_msgs/Bool` in your graph. The campaign halts when it is true.
    pub emergency_stop: Option<String>,
}

/// Signs that the robot has started up. All that are given must show.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Ready {
    /// It has published here.
    pub topic: Option<String>,
    /// It offers this.
    pub service: Option<String>,
    /// It has printed this text.
    pub output: Option<String>,
}

impl Target {
    /// Its commands may move something.
    pub fn is_real(&self) -> bool {
        self.hardware || self.attach
    }

    pub fn top_speed(&self) -> f64 {
        if self.is_real() || self.stepping().is_some() {
            1.0
        } else {
            self.speed.unwrap_or(TOP_SPEED)
        }
    }

    pub fn is_alone(&self) -> bool {
        self.alone || self.is_real()
    }

    pub fn reset_steps(&self) -> &[WrittenStep] {
        match &self.reset {
            Some(Reset::Steps(steps)) => steps,
            _ => &[],
        }
    }

    pub fn env(&self) -> impl Iterator<Item = (&str, String)> {
        self.env.iter().map(|(name, value)| (name.as_str(), text_of(value)))
    }

    pub fn label(&self) -> String {
        let command = self.command.as_ref().map(CommandLine::to_string);
        self.name.clone().or(command).unwrap_or_else(|| "the attached robot".to_owned())
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let one_way = self.command.is_some() != self.attach;
        require(one_way, "target", "needs either a `command` or `attach: true`")?;
        let has_program = self.command.as_ref().is_none_or(|command| !command.words.is_empty());
        require(has_program, "target.command", "is empty")?;
        let prints = self.ready.as_ref().is_some_and(|ready| ready.output.is_some());
        require(
            !(self.attach && prints),
            "target.ready.output",
            "an attached robot's output is not seen",
        )?;
        self.clock.iter().try_for_each(Clock::check)?;
        let fastest = if self.is_real() { 1.0 } else { TOP_SPEED };
        let possible = self.speed.is_none_or(|speed| (1.0..=fastest).contains(&speed));
        require(possible, "target.speed", format!("must be from 1 to {fastest}"))?;
        let restarts = matches!(self.reset, Some(Reset::Restart));
        require(!(self.attach && restarts), "target.reset", "cannot restart an attached robot")?;
        require(
            self.is_real() || self.fence.is_none(),
            "target.fence",
            "is only for real robots; write a rule",
        )?;
        if self.is_real() {
            let stops = !self.stop.0.is_empty();
            require(stops, "target.stop", "a real robot needs a command that stops it")?;
            require(self.clock.is_none(), "target.clock", "a real robot runs at normal speed")?;
            require(!self.share_graph, "target.share_graph", "is only for simulated robots")?;
        }
        Ok(())
    }
}

/// A list of words, or one line as it would be typed.
#[derive(Debug, Clone, PartialEq)]
pub struct CommandLine {
    pub words: Vec<String>,
    /// The only word is a line for bash.
    pub shell: bool,
}

impl CommandLine {
    fn from_line(line: &str) -> Option<Self> {
        let line = line.trim();
        let words = shlex::split(line)?;
        // The profile's own `${name}` needs no shell, but it may be the environment's.
        let shell = line.contains(['|', '&', ';', '<', '>', '(', '`', '*', '~', '$', '\n'])
            || words.first().is_some_and(|first| first.contains('='));
        Some(Self { words: if shell { vec![line.to_owned()] } else { words }, shell })
    }

    /// Replaces `placeholder`; `value` stays one word.
    pub(super) fn fill(&mut self, placeholder: &str, value: &str) {
        if !self.shell {
            self.words.iter_mut().for_each(|word| *word = word.replace(placeholder, value));
        } else if let Some(filled) = shlex::try_quote(value)
            .ok()
            .and_then(|quoted| Self::from_line(&self.words[0].replace(placeholder, &quoted)))
        {
            *self = filled;
        }
    }
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.shell {
            return f.write_str(&self.words[0]);
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        f.write_str(&quoter.join(self.words.iter().map(String::as_str)).unwrap_or_default())
    }
}

impl<'de> Deserialize<'de> for CommandLine {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Plain::deserialize(deserializer)? {
            Plain::List(words) => {
                Ok(Self { words: words.iter().map(text_of).collect(), shell: false })
            }
            Plain::Map(_) => Err(de::Error::custom("a command is a line or a list of words")),
            line => Self::from_line(&text_of(&line))
                .ok_or_else(|| de::Error::custom("the command has a quote that is not closed")),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Reset {
    Restart,
    /// By the service of type `simulation_interfaces/ResetSimulation`, whatever its name.
    Simulation,
    Steps(Vec<WrittenStep>),
}

/// One step, or a list of them.
#[derive(Debug, Clone, Default)]
pub struct Steps(pub Vec<WrittenStep>);

/// Written by hand, because serde's untagged enums lose the error and its place.
struct ResetVisitor;

impl<'de> de::Visitor<'de> for ResetVisitor {
    type Value = Reset;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a step such as {service: /reset}, or a list of steps")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Reset, E> {
        match text {
            "restart" => Ok(Reset::Restart),
            "simulation_interfaces" => Ok(Reset::Simulation),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_unit<E: de::Error>(self) -> Result<Reset, E> {
        Ok(Reset::Steps(Vec::new()))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Reset, A::Error> {
        WrittenStep::deserialize(MapAccessDeserializer::new(map))
            .map(|step| Reset::Steps(vec![step]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, list: A) -> Result<Reset, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Reset::Steps)
    }
}

impl<'de> Deserialize<'de> for Reset {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ResetVisitor)
    }
}

impl<'de> Deserialize<'de> for Steps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Reset::deserialize(deserializer)? {
            Reset::Steps(steps) => Ok(Self(steps)),
            _ => Err(de::Error::custom("expected a step, or a list of steps")),
        }
    }
}
