//! From a message type and a profile's `fields` to the tree of parts that may vary.

use std::sync::Arc;

use super::Part;
use crate::case::TIME_TYPE;
use crate::message::{
    Element, Field, Hop, MessageType, Plain, PlainError, Primitive, Shape, Value, from_plain,
};
use crate::mutate::edit::{length, member};
use crate::mutate::meaning::Meaning;
use crate::mutate::number::Number;
use crate::mutate::text::Text;
use crate::profile::FieldSpec;

/// What remains of a profile's field path below some part, and that field's settings.
pub type Slot<'a> = (&'a [Hop], &'a FieldSpec);

#[derive(Debug, thiserror::Error)]
pub enum PartError {
    #[error("the field {0} has no value between its `min` and `max`")]
    Empty(String),
    #[error("the field {0} is text, so it has no `min` or `max`")]
    BoundedText(String),
    #[error("the field {0} is not text, so it has no `grammar`")]
    NotText(String),
    #[error("one of the `choices` does not fit: {}: {}", .0.path, .0.problem)]
    Choice(PlainError),
    #[error("the field {0} has `choices`, so no part of it can be listed as well")]
    InsideChoice(String),
}

/// The profile says nothing of the field's values.
fn is_free(spec: &FieldSpec) -> bool {
    spec.min.or(spec.max).is_none()
        && spec.limits.is_empty()
        && spec.choices.is_empty()
        && spec.grammar.is_none()
}

impl Part {
    /// `slots` pick the fields that vary; `all` makes every other field vary too, within it.
    pub fn of_message(
        ty: &Arc<MessageType>,
        slots: &[Slot],
        all: Option<&FieldSpec>,
    ) -> Result<Self, PartError> {
        let mut members = Vec::new();
        for (index, field) in ty.fields.iter().enumerate() {
            let own: Vec<Slot> =
                slots.iter().filter(|(hops, _)| hops[0].field == index).copied().collect();
            // Bounds on a whole message are not meant for its stamp.
            let is_stamp = matches!(&field.element, Element::Message(ty) if ty.name == TIME_TYPE);
            if !own.is_empty() || all.is_some_and(|spec| !is_stamp || is_free(spec)) {
                members.push((index, Self::of_field(ty, field, &own, all)?));
            }
        }
        members.retain(|(_, part)| part.weight() > 0);
        let inner = Self::Members(members);
        let whole = all.filter(|_| slots.is_empty());
        Ok(match Meaning::of_message(ty) {
            Some(Meaning::Tied(tie)) => Self::Tied { tie, ty: ty.clone(), inner: Box::new(inner) },
            Some(meaning)
                if whole.is_some_and(|spec| is_free(spec) || meaning == Meaning::Quaternion) =>
            {
                inner.meaning(meaning, &ty.default_value())
            }
            _ => inner,
        })
    }

    /// A sequence whose named elements some seed has is not padded, so that seeds of another shape
    /// stay as they are.
    pub fn spare(&mut self, seeds: &[Value]) {
        let below = |index| {
            Vec::from_iter(seeds.iter().filter_map(|seed| Some(member(seed, index)?.into_owned())))
        };
        match self {
            Self::Members(members) => {
                members.iter_mut().for_each(|(index, part)| part.spare(&below(*index)))
            }
            Self::Padded { length: least, members, .. } => {
                if seeds.iter().any(|seed| length(seed) >= *least) {
                    *least = 0;
                }
                members.spare(seeds);
            }
            Self::List { item, .. } => {
                item.spare(&Vec::from_iter(seeds.iter().flat_map(Value::members).cloned()))
            }
            Self::Meant { inner, .. } | Self::Tied { inner, .. } => inner.spare(seeds),
            Self::Number(_) | Self::Text(_) | Self::Choice(_) => {}
        }
    }

    fn meaning(self, meaning: Meaning, like: &Value) -> Self {
        Self::Meant { meaning, oddities: meaning.oddities(like), inner: Box::new(self) }
    }

    fn of_field(
        owner: &MessageType,
        field: &Field,
        slots: &[Slot],
        all: Option<&FieldSpec>,
    ) -> Result<Self, PartError> {
        // The settings of one element or of each, and the slots below it.
        let settings = |index: Option<usize>| {
            let chosen = slots.iter().filter(|(hops, _)| [None, index].contains(&hops[0].index));
            let (whole, below): (Vec<Slot>, Vec<Slot>) = chosen
                .map(|(hops, spec)| (&hops[1..], *spec))
                .partition(|(hops, _)| hops.is_empty());
            (whole.last().map(|(_, spec)| *spec).or(all), below)
        };
        let element = |index| {
            let (spec, below) = settings(index);
            Self::of_element(owner, field, &below, spec)
        };
        let (spec, _) = settings(None);
        if let Some(spec) = spec.filter(|spec| matches!(spec.choices.first(), Some(Plain::List(_))))
        {
            return Self::of_choices(field.clone(), spec, slots.len() > 1);
        }
        let filler = field.element.default_value();
        let mut named: Vec<usize> = slots.iter().filter_map(|(hops, _)| hops[0].index).collect();
        named.sort_unstable();
        named.dedup();
        if let Some(&last) = named.last() {
            let members = named.iter().map(|&index| Ok((index, element(Some(index))?)));
            let members = Box::new(Self::Members(members.collect::<Result<_, _>>()?));
            return Ok(Self::Padded { length: last + 1, filler, members });
        }
        let part = match field.shape {
            Shape::Single => element(None)?,
            shape => Self::List { shape, filler, item: Box::new(element(None)?) },
        };
        Ok(match Meaning::of_field(owner, field).filter(|_| spec.is_some_and(is_free)) {
            Some(meaning) => part.meaning(meaning, &field.default),
            None => part,
        })
    }

    fn of_element(
        owner: &MessageType,
        field: &Field,
        slots: &[Slot],
        all: Option<&FieldSpec>,
    ) -> Result<Self, PartError> {
        let spec = all.cloned().unwrap_or_default();
        match field.element {
            _ if !spec.choices.is_empty() => {
                let one = Field {
                    shape: Shape::Single,
                    default: field.element.default_value(),
                    ..field.clone()
                };
                Self::of_choices(one, &spec, !slots.is_empty())
            }
            Element::Message(ref ty) => Self::of_message(ty, slots, all),
            Element::Text { .. } if spec.min.or(spec.max).is_some() => {
                Err(PartError::BoundedText(field.name.clone()))
            }
            Element::Text { wide, bound } => {
                Ok(Self::Text(Text { wide, bound, language: spec.language }))
            }
            Element::Primitive(_) if spec.grammar.is_some() => {
                Err(PartError::NotText(field.name.clone()))
            }
            Element::Primitive(primitive) => {
                let number = Number::new(primitive, &spec, constants(owner, field, primitive));
                number.map(Self::Number).ok_or_else(|| PartError::Empty(field.name.clone()))
            }
        }
    }

    fn of_choices(field: Field, spec: &FieldSpec, parts_listed: bool) -> Result<Self, PartError> {
        let name = field.name.clone();
        if parts_listed {
            return Err(PartError::InsideChoice(name));
        }
        let holder =
            MessageType { name: String::new(), fields: vec![field], constants: Vec::new() };
        let read = |choice: &Plain| {
            let message = from_plain(&holder, &Plain::map([(name.as_str(), choice.clone())]));
            Ok(message.map_err(PartError::Choice)?.members()[0].clone())
        };
        spec.choices.iter().map(read).collect::<Result<_, _>>().map(Self::Choice)
    }
}

/// The constants of `owner` that are meant for `field`: those named after it, or else all that fit.
fn constants(owner: &MessageType, field: &Field, primitive: Primitive) -> Vec<Value> {
    let Some((low, high)) = primitive.integer_range() else {
        return Vec::new();
    };
    let fitting = || {
        owner.constants.iter().filter(move |constant| match constant.value {
            Value::Int(x) => low < 0 && (low..=high).contains(&x.into()),
            Value::Uint(x) => low == 0 && i128::from(x) <= high,
            _ => false,
        })
    };
    let name = field.name.to_uppercase();
    let any_named = fitting().any(|constant| constant.name.contains(&name));
    let meant = fitting().filter(|constant| !any_named || constant.name.contains(&name));
    meant.map(|constant| constant.value.clone()).collect()
}
