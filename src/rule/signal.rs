//! A signal as the profile names it: a part of a topic's messages, or a node's parameter.

mod field;
mod parameter;
mod tap;

use std::collections::BTreeSet;

use super::error::Problem;
use super::prose;
use super::series::Series;
use crate::message::MessageType;
use crate::trace::{PARAMETER_EVENTS, in_twin, split_twin};
pub use tap::Tap;

#[derive(Debug, Clone)]
pub struct Signal {
    pub name: String,
    /// With its leading slash.
    pub topic: String,
    /// What the profile's expressions ask of it.
    pub needs: BTreeSet<Need>,
    source: Source,
    /// The signal is 1 while its source has this text, and otherwise 0.
    text: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Value,
    /// When its messages come.
    Arrival,
    /// How many have come, which may be none.
    Count,
    /// The time that each message gives for itself, if any.
    Stamp,
    Quaternion,
    Fix,
}

#[derive(Debug, Clone)]
enum Source {
    /// An empty path is the whole message. `joint` names one element of the array at `path`.
    Field {
        path: String,
        joint: Option<String>,
    },
    Parameter(Parameter),
}

#[derive(Debug, Clone)]
struct Parameter {
    /// With its leading slash.
    node: String,
    name: String,
    index: Option<usize>,
}

impl Signal {
    /// Reads `/topic`, `/topic.field.path` or `/node:parameter`, and perhaps `== TEXT`. The name of a topic or a node has
    /// neither a dot nor a colon, so the first of those ends it.
    pub fn parse(name: &str, text: &str) -> Result<Self, Problem> {
        let malformed = || Problem::BadSource(text.to_owned());
        let (text, wanted) = text.split_once("==").map_or((text, None), |(a, b)| (a, Some(b)));
        let wanted = wanted.map(|wanted| wanted.trim().trim_matches(['"', '\'']).to_owned());
        let bare = text.trim().trim_start_matches('/');
        let (owner, rest) = bare.split_at(bare.find(['.', ':']).unwrap_or(bare.len()));
        if owner.is_empty() || owner.contains(char::is_whitespace) || rest.len() == 1 {
            return Err(malformed());
        }
        let owner = format!("/{owner}");
        let (topic, source) = match rest.strip_prefix(':') {
            Some(rest) => {
                let (twin, node) = split_twin(&owner);
                let parameter =
                    Parameter::parse(node.to_owned(), rest.trim()).ok_or_else(malformed)?;
                let events = PARAMETER_EVENTS.name;
                (
                    twin.map_or(events.to_owned(), |twin| in_twin(twin, events)),
                    Source::Parameter(parameter),
                )
            }
            None => (owner, Source::field(rest.get(1..).unwrap_or_default())),
        };
        Ok(Self { name: name.into(), topic, needs: BTreeSet::new(), source, text: wanted })
    }

    /// Puts in the wrapper that its path leaves out, if `ty` has one.
    pub fn spell_out(&mut self, ty: &MessageType) {
        if let Source::Field { path, .. } = &mut self.source {
            *path = ty.spell_out(path);
        }
    }

    /// `/node:name`, if the signal is a parameter.
    pub fn parameter(&self) -> Option<String> {
        match &self.source {
            Source::Parameter(Parameter { node, name, .. }) => Some(format!("{node}:{name}")),
            Source::Field { .. } => None,
        }
    }

    /// `/topic.field`, unless the signal is a parameter.
    pub fn path(&self) -> Option<String> {
        match &self.source {
            Source::Field { path, .. } => Some(format!("{}.{path}", self.topic)),
            Source::Parameter(_) => None,
        }
    }

    /// What it was last, in a recording of that length.
    pub(super) fn latest(&self, series: &Series, length_ns: i64) -> String {
        let Some((moment, row)) = series.rows().last() else { return self.silence() };
        let value = match row {
            [] => "heard".to_owned(),
            [_, _, _, _, _, ..] => format!("{} numbers", row.len()),
            _ => Vec::from_iter(row.iter().map(|&x| prose::number(x, f64::NAN))).join(" "),
        };
        let age = self
            .needs
            .contains(&Need::Arrival)
            .then(|| format!(" {} ago", prose::time(length_ns - moment.time_ns)));
        format!("{} was {value}{}", self.name, age.unwrap_or_default())
    }

    /// The evidence for a recording in which the signal has no sample.
    pub fn silence(&self) -> String {
        let cause = match &self.source {
            Source::Field { joint: None, .. } => "was silent".to_owned(),
            Source::Field { joint: Some(joint), .. } => format!("never named `{joint}`"),
            Source::Parameter(Parameter { node, name, .. }) => {
                format!("never gave `{name}` of {node}")
            }
        };
        format!("{} has no samples: {} {cause}", self.name, self.topic)
    }
}

impl Source {
    fn field(text: &str) -> Self {
        let is_name = |key: &str| !key.trim_start_matches('-').chars().all(|c| c.is_ascii_digit());
        let (path, joint) = match split_key(text) {
            // Quotes let a joint be named by digits.
            Some((path, key)) if is_name(key) => (path, Some(key.trim_matches(['"', '\'']).into())),
            _ => (text, None),
        };
        let path = path.to_owned();
        Self::Field { path, joint }
    }
}

impl Parameter {
    fn parse(node: String, text: &str) -> Option<Self> {
        let (name, index) = match split_key(text) {
            Some((name, key)) => (name, Some(key.parse().ok()?)),
            None => (text, None),
        };
        let name = name.to_owned();
        (!name.is_empty() && !name.contains(['[', ']'])).then_some(Self { node, name, index })
    }
}

/// Splits `array[key]`.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let (array, key) = text.strip_suffix(']')?.rsplit_once('[')?;
    Some((array, key.trim()))
}
