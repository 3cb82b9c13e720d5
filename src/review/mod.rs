//! Judges a bag instead of a running robot, and proposes rules from a good one.
//! `docs/bags.md` is the manual.

mod propose;
mod roster;
mod table;
mod verdict;

use std::path::{Path, PathBuf};

use crate::bag::{Bag, BagError};
use crate::interface::{absolute, is_version_of, matches};
use crate::message::Registry;
use crate::rule::{Judge, Problem, RuleBook, RuleError};
pub use propose::propose;
use roster::Roster;
pub use table::check_table;
pub use verdict::Review;

#[derive(Debug, thiserror::Error)]
pub enum ReviewError {
    #[error(transparent)]
    Bag(#[from] BagError),
    #[error(transparent)]
    Rule(RuleError),
    #[error("signal `{signal}`: {problem}")]
    Signal { signal: String, problem: String },
    #[error("{}: {problem}", path.display())]
    Table { path: PathBuf, problem: String },
    #[error("{} has no field to propose limits for; record the robot's state while it moves", .0.display())]
    NothingToPropose(PathBuf),
}

fn advice(nearest: &Option<String>) -> String {
    match nearest {
        Some(topic) => format!("did you mean `{topic}`?"),
        None => "`ros2 bag info` lists those that it has".to_owned(),
    }
}

/// Rules on the whole of a bag. `inputs` are patterns of the topics that are commands, not the
/// robot's state. A topic that is `excluded`, by its name and type, is read only by signals.
/// Their values are written to `table`, if there is one.
pub fn check(
    book: RuleBook,
    inputs: &[String],
    excluded: impl Fn(&str, &str) -> bool,
    bag: &Path,
    table: Option<&Path>,
    registry: &Registry,
) -> Result<Review, ReviewError> {
    let bag = Bag::open(bag)?;
    let mut roster = Roster::new(&bag, registry);
    for entry in &mut roster.entries {
        let name = &entry.channel.name;
        entry.is_state &= !excluded(name, &entry.channel.type_name);
        entry.channel.input = inputs
            .iter()
            .map(|input| absolute(input))
            .any(|input| matches(&input, name) || is_version_of(&input, name));
    }
    let judge = Judge::of_messages(book, &roster.types());
    let mut judge = judge.map_err(|error| in_terms_of_the_bag(error, &roster))?;
    if let Some(urdf) = roster.urdf(&bag)? {
        judge.set_urdf(&urdf);
    }

    let begin = || {
        let mut reading = judge.begin(bag.start_ns());
        let mut lanes = vec![None; bag.topics().len()];
        for entry in &roster.entries {
            lanes[entry.topic] = match &entry.ty {
                Ok(_) => reading.open(&entry.channel, entry.is_state),
                Err(cause) => reading.open_unreadable(&entry.channel, entry.is_state, cause),
            };
        }
        (reading, lanes, 0)
    };
    let wanted: Vec<bool> = begin().1.iter().map(Option::is_some).collect();
    let (reading, _, messages) = bag.read_in_order(&wanted, begin, |state, message| {
        let (reading, lanes, count) = state;
        if let Some(lane) = lanes[message.topic] {
            reading.feed(lane, message.time_ns, message.data);
            *count += 1;
        }
    })?;
    if let Some(path) = table {
        table::write(path, reading.rows(), bag.length_ns())?;
    }
    Ok(Review {
        rulings: reading.finish(bag.length_ns(), &[]),
        messages,
        seconds: bag.length_ns() as f64 / 1e9,
        own_rules: judge.rule_count(),
    })
}

/// A judge speaks of a running robot, and knows only the topics that can be decoded.
fn in_terms_of_the_bag(error: RuleError, roster: &Roster) -> ReviewError {
    let Problem::UnknownTopic { topic, nearest } = error.problem else {
        return ReviewError::Rule(error);
    };
    let problem = match roster.find(&topic).and_then(|entry| entry.ty.clone().err()) {
        Some(cause) => format!("{topic} cannot be decoded: {cause}"),
        None => format!("the bag has no topic `{topic}`; {}", advice(&nearest)),
    };
    ReviewError::Signal { signal: error.name, problem }
}
