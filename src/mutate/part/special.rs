//! The special values of each part of a message, for a sweep to try one at a time.

use rand::RngExt;

use super::Part;
use crate::message::{Shape, Value};
use crate::mutate::Random;
use crate::mutate::edit::{at, length, resize, size};
use crate::mutate::meaning::Meaning;
use crate::mutate::text::Text;

const LONG_LENGTH: usize = 300;
/// Keeps long lists of long lists small enough to send.
const LONG_LIST_SIZE: usize = 20_000;
const TELLING_ODDITIES: usize = 5;
const MOST_COMBINATIONS: usize = 5_000;

/// One special value for one field.
#[derive(Debug, Clone)]
pub struct Special {
    /// Among the few that find most faults.
    pub telling: bool,
    /// Its place among those of its field.
    pub rank: usize,
    /// Which part to take at each level, from the top.
    route: Vec<usize>,
    edit: Edit,
}

#[derive(Debug, Clone)]
enum Edit {
    Put(Value),
    /// By index, into several members at once.
    PutAll(Vec<(usize, Value)>),
    Resize(Length),
    /// The path of a field to send ill-typed.
    Flaw(String),
}

/// On a message whose lengths agree, the relative ones are off by one.
#[derive(Debug, Clone, Copy)]
pub(super) enum Length {
    Empty,
    Shorter,
    Longer,
    One,
    Long,
}

impl Length {
    /// Most telling first.
    pub const HOSTILE: [Self; 5] =
        [Self::Empty, Self::Shorter, Self::Longer, Self::One, Self::Long];

    pub fn of(self, list: &Value, shape: Shape, filler: &Value) -> usize {
        match self {
            Self::Empty => 0,
            Self::Shorter => length(list).saturating_sub(1),
            Self::Longer => length(list) + 1,
            Self::One => 1,
            Self::Long => {
                let affordable = LONG_LIST_SIZE / size(list.members().last().unwrap_or(filler));
                match shape {
                    Shape::Sequence(Some(bound)) => bound.min(affordable),
                    _ => LONG_LENGTH.min(affordable),
                }
            }
        }
    }
}

impl Special {
    pub(in crate::mutate) fn flaw(path: String) -> Self {
        Self { telling: true, rank: 0, route: Vec::new(), edit: Edit::Flaw(path) }
    }

    pub(in crate::mutate) fn flawed_field(&self) -> Option<String> {
        match &self.edit {
            Edit::Flaw(path) => Some(path.clone()),
            _ => None,
        }
    }

    /// Changes `message`, whose tree is `part`.
    pub(in crate::mutate) fn apply(&self, part: &Part, message: &mut Value, random: &mut Random) {
        self.follow(&self.route, part, message, random);
    }

    fn follow(&self, route: &[usize], part: &Part, value: &mut Value, random: &mut Random) {
        match (route, part, &self.edit) {
            ([], _, Edit::Put(special)) => *value = special.clone(),
            ([], _, Edit::PutAll(all)) => {
                all.iter().for_each(|(index, choice)| {
                    at(value, *index, |member| *member = choice.clone())
                });
            }
            ([], Part::List { shape, filler, .. }, Edit::Resize(length)) => {
                resize(value, *shape, length.of(value, *shape, filler), filler);
            }
            ([], ..) => {}
            ([place, rest @ ..], Part::Members(members), _) => {
                let (index, part) = &members[*place];
                at(value, *index, |member| self.follow(rest, part, member, random));
            }
            ([_, rest @ ..], Part::List { shape, filler, item }, _) => {
                resize(value, *shape, length(value).max(1), filler);
                let index = random.random_range(0..length(value).max(1));
                at(value, index, |element| self.follow(rest, item, element, random));
            }
            ([_, rest @ ..], ..) => {
                part.children(value, &mut |part, value| self.follow(rest, part, value, random))
            }
        }
    }
}

/// Each way to fill members that all have only choices, unless there are too many.
fn combinations(members: &[(usize, Part)]) -> Option<Vec<Edit>> {
    let mut all = vec![Vec::new()];
    for (index, part) in members {
        let Part::Choice(choices) = part else { return None };
        if all.len() * choices.len() > MOST_COMBINATIONS {
            return None;
        }
        let longer = choices.iter().flat_map(|choice| {
            all.iter().map(|some: &Vec<_>| [&some[..], &[(*index, choice.clone())]].concat())
        });
        all = longer.collect();
    }
    (members.len() > 1).then(|| all.into_iter().map(Edit::PutAll).collect())
}

impl Part {
    /// In the order of the fields.
    pub fn specials(&self) -> Vec<Special> {
        let put = |values: &[Value]| values.iter().cloned().map(Edit::Put).collect();
        let (edits, telling, below): (Vec<Edit>, usize, Vec<&Part>) = match self {
            Self::Number(number) => (put(number.specials().0), number.specials().1, vec![]),
            Self::Text(text) => {
                let all = text.specials().into_iter().map(Value::Text);
                (all.map(Edit::Put).collect(), Text::TELLING, vec![])
            }
            Self::Choice(choices) => (put(choices), choices.len(), vec![]),
            Self::Members(members) => (
                combinations(members).unwrap_or_default(),
                0,
                members.iter().map(|(_, part)| part).collect(),
            ),
            Self::List { shape: Shape::Sequence(_), item, .. } => {
                (Length::HOSTILE.map(Edit::Resize).into(), Length::HOSTILE.len(), vec![item])
            }
            // A stamp's numbers are an offset, so their own edges mean nothing to the robot.
            Self::Meant { meaning: Meaning::Stamp, oddities, .. } => (put(oddities), 3, vec![]),
            Self::Meant { oddities, inner, .. } => (put(oddities), TELLING_ODDITIES, vec![inner]),
            Self::List { item: inner, .. }
            | Self::Padded { members: inner, .. }
            | Self::Tied { inner, .. } => (vec![], 0, vec![inner]),
        };
        let own = edits.into_iter().enumerate();
        let own = own.map(|(rank, edit)| Special {
            telling: rank < telling,
            rank,
            route: Vec::new(),
            edit,
        });
        let inherited = below.into_iter().enumerate().flat_map(|(place, part)| {
            part.specials().into_iter().map(move |mut special| {
                special.route.insert(0, place);
                special
            })
        });
        own.chain(inherited).collect()
    }
}
