//! Names for the parts of a message, such as `points[0].positions[2]`, checked against its type.

use std::fmt;
use std::sync::LazyLock;

use super::suggest::no_such_field;
use super::{Element, Field, MessageType, Shape, Value};

/// `Value::Bytes` holds no `Value` to borrow, so a path to one byte borrows from here.
static BYTES: LazyLock<[Value; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| Value::Uint(byte as u64)));

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("in `{path}`: {problem}")]
pub struct PathError {
    pub path: String,
    pub problem: String,
}

/// One field on the way down. On an array or a sequence, no index means every element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hop {
    pub field: usize,
    pub index: Option<usize>,
    /// The index was negative, so 0 is the last element.
    pub from_end: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FieldPath {
    text: String,
    hops: Vec<Hop>,
    element: Element,
    single: bool,
}

impl FieldPath {
    pub fn parse(ty: &MessageType, text: &str) -> Result<Self, PathError> {
        Self::resolve(ty, text.trim()).map_err(|problem| PathError { path: text.into(), problem })
    }

    fn resolve(ty: &MessageType, text: &str) -> Result<Self, String> {
        let (mut ty, mut rest) = (ty, text);
        let (mut hops, mut single) = (Vec::new(), true);
        loop {
            let (segment, further) = rest.split_once('.').unzip();
            let (hop, field) = read_hop(ty, segment.unwrap_or(rest))?;
            hops.push(hop);
            single &= field.shape == Shape::Single || hop.index.is_some();
            (ty, rest) = match (&field.element, further) {
                (Element::Message(nested), Some(further)) => (nested, further),
                (element, Some(_)) => {
                    let name = &field.name;
                    return Err(format!("`{name}` has the type {element}, which has no fields"));
                }
                (element, None) => {
                    return Ok(Self { text: text.into(), hops, element: element.clone(), single });
                }
            };
        }
    }

    /// The type of each thing that the path names.
    pub fn element(&self) -> &Element {
        &self.element
    }

    /// Whether every array and sequence on the way has an index.
    pub fn is_single(&self) -> bool {
        self.single
    }

    pub fn hops(&self) -> &[Hop] {
        &self.hops
    }

    /// The element, or the whole list if the last hop has no index. `None` if a sequence is too
    /// short, or if the path goes on through every element of one.
    pub fn get<'v>(&self, message: &'v Value) -> Option<&'v Value> {
        self.hops.iter().try_fold(message, |value, hop| hop.follow(value))
    }

    /// Appends every number and boolean at or below the path, in the message's order.
    pub fn numbers(&self, message: &Value, out: &mut Vec<f64>) {
        gather(&self.hops, message, out);
    }
}

impl MessageType {
    /// People leave out the `twist` of a `TwistStamped`. If `path` does that, this is its name.
    pub fn wrapper_of(&self, path: &str) -> Option<&str> {
        let [header, wrapper] = &self.fields[..] else { return None };
        let first = path.trim().split(['.', '[']).next()?;
        let inner = wrapper.element.message().filter(|_| wrapper.shape == Shape::Single)?;
        let is_stamped = header.name == "header" && self.field(first).is_none();
        (is_stamped && inner.field(first).is_some()).then_some(&wrapper.name)
    }

    /// `path` with any wrapper that it leaves out.
    pub fn spell_out(&self, path: &str) -> String {
        self.wrapper_of(path)
            .map_or(path.to_owned(), |wrapper| format!("{wrapper}.{}", path.trim()))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl Hop {
    /// Of its element in a list of that length, if it names one and the list has it.
    pub fn place(self, length: usize) -> Option<usize> {
        let index = self.index.filter(|&index| index < length)?;
        Some(if self.from_end { length - 1 - index } else { index })
    }

    fn follow(self, message: &Value) -> Option<&Value> {
        let Value::Message(fields) = message else {
            return None;
        };
        match (fields.get(self.field)?, self.index) {
            (value, None) => Some(value),
            (Value::List(items), _) => items.get(self.place(items.len())?),
            (Value::Bytes(bytes), _) => Some(&BYTES[usize::from(bytes[self.place(bytes.len())?])]),
            _ => None,
        }
    }
}

fn gather(hops: &[Hop], value: &Value, out: &mut Vec<f64>) {
    match (value, hops) {
        (Value::List(items), _) | (Value::Message(items), []) => {
            items.iter().for_each(|item| gather(hops, item, out));
        }
        (Value::Bytes(bytes), []) => out.extend(bytes.iter().copied().map(f64::from)),
        (scalar, []) => out.extend(scalar.as_f64()),
        (message, [hop, rest @ ..]) => {
            if let Some(inner) = hop.follow(message) {
                gather(rest, inner, out);
            }
        }
    }
}

fn read_hop<'t>(ty: &'t MessageType, segment: &str) -> Result<(Hop, &'t Field), String> {
    let (name, index) = match segment.split_once('[') {
        None => (segment, None),
        Some((name, rest)) => {
            let index = rest.strip_suffix(']').and_then(|digits| digits.parse::<isize>().ok());
            let advice = || format!("write `{name}[0]` for one element, or `{name}` for all");
            (name, Some(index.ok_or_else(advice)?))
        }
    };
    let from_end = index.is_some_and(isize::is_negative);
    let index = index.map(|index| index.unsigned_abs() - usize::from(from_end));
    let (place, field) = ty.field(name).ok_or_else(|| no_such_field(ty, name))?;
    match (field.shape, index) {
        (Shape::Single, Some(_)) => Err(format!("`{name}` is not an array; drop the index")),
        (Shape::Array(size) | Shape::Sequence(Some(size)), Some(index)) if index >= size => {
            Err(format!("the last index of `{name}` is {}", size.saturating_sub(1)))
        }
        _ => Ok((Hop { field: place, index, from_end }, field)),
    }
}
