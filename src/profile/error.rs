//! What is wrong with a profile, and where in which file.

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer};
use serde_saphyr::Spanned;

use super::Source;
use crate::message::{nearest, read_yaml};
use crate::rule::{RuleError, Section};

#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {message}", place.map_or(String::new(), |(line, column)| format!(":{line}:{column}")))]
pub struct ProfileError {
    file: String,
    place: Option<(usize, usize)>,
    message: String,
}

impl ProfileError {
    pub(super) fn unplaced(file: impl ToString, message: String) -> Self {
        Self { file: file.to_string(), place: None, message }
    }
}

/// A problem with one entry, before its place in a file is known.
#[derive(Debug)]
pub(super) struct Fault {
    /// Keys and list indices, joined by dots.
    pub key: String,
    /// Counts characters of the entry's text, from 1.
    column: Option<usize>,
    problem: String,
}

impl Fault {
    pub fn at(key: impl ToString, problem: impl ToString) -> Self {
        Self { key: key.to_string(), column: None, problem: problem.to_string() }
    }
}

impl From<RuleError> for Fault {
    fn from(error: RuleError) -> Self {
        let section = match error.section {
            Section::Signals => "signals",
            Section::Define => "define",
            Section::Rules => "rules",
            Section::Feedback => "feedback",
            Section::Checks => "checks",
            Section::Target => "target",
        };
        Self {
            column: error.column,
            ..Self::at(format!("{section}.{}", error.name), error.problem)
        }
    }
}

pub(super) fn require(holds: bool, key: &str, problem: impl ToString) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::at(key, problem)) }
}

/// A YAML document as the places of its parts.
enum Outline {
    Scalar(String),
    List(Vec<Spanned<Outline>>),
    Map(Vec<(Spanned<String>, Spanned<Outline>)>),
}

fn start<T>(part: &Spanned<T>) -> (usize, usize) {
    (part.defined.line() as usize, part.defined.column() as usize)
}

impl Outline {
    /// The place of the deepest entry on the way to `key`, and its value if that is the entry itself.
    fn find<'a>(
        node: &'a Spanned<Self>,
        here: (usize, usize),
        key: &str,
    ) -> ((usize, usize), Option<&'a Spanned<Self>>) {
        let (first, rest) = key.split_once('.').unwrap_or((key, ""));
        let next = match (&node.value, first.parse::<usize>()) {
            _ if key.is_empty() => return (here, Some(node)),
            (Self::List(items), Ok(index)) => {
                items.get(index).map(|item| (item, start(item), rest))
            }
            (Self::Map(entries), index) => {
                // A field's path is one key with dots in it.
                let below = |name: &str| {
                    key.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('.'))
                };
                let found = entries.iter().filter_map(|(name, value)| {
                    Some((value, start(name), below(&name.value)?.trim_start_matches('.')))
                });
                // One step may stand for a list of them.
                found.min_by_key(|(.., rest)| rest.len()).or(index.ok().map(|_| (node, here, rest)))
            }
            _ => None,
        };
        next.map_or((here, None), |(node, here, rest)| Self::find(node, here, rest))
    }
}

impl Source {
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, ProfileError> {
        if self.text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').is_empty() {
            return Err(ProfileError::unplaced(&self.name, "is empty".to_owned()));
        }
        read_yaml(&self.text).map_err(|error| {
            let mut message = reword(&error.message).unwrap_or(error.message);
            // It comes with text pasted from a web page, looks like a space, and is none to YAML.
            if let Some(index) = self.text.lines().position(|line| line.contains('\u{a0}')) {
                message += &format!(" (line {} has a no-break space; retype it)", index + 1);
            }
            let place = (error.line > 0).then_some((error.line, error.column));
            ProfileError { file: self.name.clone(), place, message }
        })
    }

    pub(super) fn place(&self, fault: Fault) -> ProfileError {
        let outline: Option<Spanned<Outline>> = read_yaml(&self.text).ok();
        let place = outline.map(|outline| {
            match (Outline::find(&outline, start(&outline), &fault.key), fault.column) {
                ((entry, Some(value)), Some(column)) => self.within(value, column).unwrap_or(entry),
                ((entry, _), _) => entry,
            }
        });
        ProfileError {
            file: self.name.clone(),
            place,
            message: format!("{}: {}", fault.key, fault.problem),
        }
    }

    /// The place of a character of a scalar. Quotes and folding change its spaces, so the
    /// characters that are not spaces are followed through the file one by one.
    fn within(&self, value: &Spanned<Outline>, column: usize) -> Option<(usize, usize)> {
        let Outline::Scalar(text) = &value.value else {
            return None;
        };
        let lines = self.text.trim_start_matches('\u{feff}').lines().zip(1..);
        let all = lines.flat_map(|(line, row)| {
            line.chars().zip(1..).map(move |(c, column)| (c, (row, column)))
        });
        let mut rest = all.skip_while(|(_, place)| *place < start(value));
        let wanted = text.chars().take(column).filter(|c| !c.is_whitespace());
        wanted.map(|wanted| rest.find(|(c, _)| *c == wanted).map(|(_, place)| place)).last()?
    }
}

/// Puts the nearest key into serde's "unknown field `a`, expected one of b, c".
fn reword(message: &str) -> Option<String> {
    let (unknown, expected) = message.strip_prefix("unknown field `")?.split_once('`')?;
    let known =
        expected.split_once("one of")?.1.split(|c: char| !(c.is_alphanumeric() || c == '_'));
    let known: Vec<&str> = known.filter(|key| !key.is_empty()).collect();
    Some(match nearest(unknown, known.iter().copied()) {
        Some(near) => format!("unknown key `{unknown}`; did you mean `{near}`?"),
        None => format!("unknown key `{unknown}`; the keys here are {}", known.join(", ")),
    })
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OutlineVisitor)
    }
}

struct OutlineVisitor;

macro_rules! scalars {
    ($($visit:ident: $ty:ty),*) => {
        $(fn $visit<E: de::Error>(self, value: $ty) -> Result<Outline, E> {
            Ok(Outline::Scalar(value.to_string()))
        })*
    };
}

impl<'de> de::Visitor<'de> for OutlineVisitor {
    type Value = Outline;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("YAML")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<Outline, E> {
        Ok(Outline::Scalar(String::new()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Outline, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Outline::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Outline, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Outline::Map)
    }
}
