//! Gives a `Plain` its type, and takes it away again.

use super::fault::{Fault, Faulty, at};
use super::suggest::no_such_field;
use super::types::check_text;
use super::{Element, Field, MessageType, Plain, Primitive, Shape, Value};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("not a valid {type_name}{}: {problem}", at(path))]
pub struct PlainError {
    pub type_name: String,
    /// As `points[2].x`; empty for the message itself.
    pub path: String,
    pub problem: String,
}

/// A field that is missing or null takes its default.
pub fn from_plain(ty: &MessageType, plain: &Plain) -> Result<Value, PlainError> {
    read_message(ty, plain).map_err(|fault| PlainError {
        type_name: ty.name.clone(),
        path: fault.path(),
        problem: fault.problem,
    })
}

/// Only the fields that differ from their default, so that a shrunk case reads as short as it is.
pub fn to_plain(ty: &MessageType, value: &Value) -> Plain {
    let Value::Message(values) = value else {
        return Plain::Null;
    };
    let changed = ty.fields.iter().zip(values).filter(|(field, value)| field.default != **value);
    let entries = changed.map(|(field, value)| (field.name.clone(), write(&field.element, value)));
    Plain::Map(entries.collect())
}

/// Only the fields that differ from those of `base`. Of a list that has kept its length, only the
/// elements that differ, each under a key such as `points[0]`.
pub fn changes(ty: &MessageType, value: &Value, base: &Value) -> Plain {
    let mut entries = Vec::new();
    for (field, (value, base)) in ty.fields.iter().zip(value.members().iter().zip(base.members())) {
        let change = |value, base| match field.element.message() {
            Some(ty) => changes(ty, value, base),
            None => write(&field.element, value),
        };
        match (value, base) {
            _ if value == base => {}
            (Value::List(items), Value::List(bases)) if items.len() == bases.len() => {
                let pairs =
                    items.iter().zip(bases).enumerate().filter(|(_, (item, base))| item != base);
                entries.extend(pairs.map(|(index, (item, base))| {
                    (format!("{}[{index}]", field.name), change(item, base))
                }));
            }
            (Value::List(_), _) => entries.push((field.name.clone(), write(&field.element, value))),
            _ => entries.push((field.name.clone(), change(value, base))),
        }
    }
    Plain::Map(entries.into_iter().collect())
}

fn write(element: &Element, value: &Value) -> Plain {
    match value {
        Value::Bool(flag) => Plain::Bool(*flag),
        Value::Int(number) => Plain::Int((*number).into()),
        Value::Uint(number) => Plain::Int((*number).into()),
        Value::F32(number) => Plain::Float(widen(*number)),
        Value::F64(number) => Plain::Float(*number),
        Value::Text(text) => Plain::Text(text.clone()),
        Value::Bytes(bytes) => Plain::List(bytes.iter().map(|&b| Plain::Int(b.into())).collect()),
        Value::List(items) => Plain::List(items.iter().map(|item| write(element, item)).collect()),
        Value::Message(_) => match element {
            Element::Message(ty) => to_plain(ty, value),
            _ => Plain::Null,
        },
    }
}

/// The double that is written 0.1 rather than 0.10000000149011612, unless rounding twice would
/// bring it back as a neighbour.
fn widen(number: f32) -> f64 {
    let shortest = format!("{number:e}").parse().ok();
    shortest.filter(|wide: &f64| *wide as f32 == number).unwrap_or(number.into())
}

fn read_message(ty: &MessageType, plain: &Plain) -> Faulty<Value> {
    let entries = match plain {
        Plain::Null => return Ok(ty.default_value()),
        Plain::Map(entries) => entries,
        _ => {
            let example = ty.fields.first().map(|field| format!("{}: ...", field.name));
            return Err(expected(
                &format!("a map like {{{}}}", example.unwrap_or_default()),
                plain,
            ));
        }
    };
    if let Some(unknown) = entries.keys().find(|key| ty.field(key).is_none()) {
        return Err(Fault::new(no_such_field(ty, unknown)));
    }
    let values = ty.fields.iter().map(|field| match entries.get(&field.name) {
        None | Some(Plain::Null) => Ok(field.default.clone()),
        Some(plain) => read_field(field, plain).map_err(|fault| fault.in_field(&field.name)),
    });
    values.collect::<Faulty<_>>().map(Value::Message)
}

fn read_field(field: &Field, plain: &Plain) -> Faulty<Value> {
    if field.shape == Shape::Single {
        return read_element(&field.element, plain);
    }
    let Plain::List(items) = plain else {
        return Err(expected(&format!("a list of {}", field.element), plain));
    };
    field.shape.check_length(items.len()).map_err(Fault::new)?;
    let values = items.iter().enumerate().map(|(index, item)| {
        read_element(&field.element, item).map_err(|fault| fault.at_index(index))
    });
    Ok(field.element.pack(values.collect::<Faulty<_>>()?))
}

fn read_element(element: &Element, plain: &Plain) -> Faulty<Value> {
    match (element, plain) {
        (Element::Message(ty), _) => read_message(ty, plain),
        (Element::Primitive(primitive), _) => read_primitive(*primitive, plain),
        (Element::Text { bound, .. }, Plain::Text(text)) => {
            check_text(text, *bound).map_err(Fault::new)?;
            Ok(Value::Text(text.clone()))
        }
        (Element::Text { .. }, _) => Err(expected("text in quotes", plain)),
    }
}

fn read_primitive(primitive: Primitive, plain: &Plain) -> Faulty<Value> {
    if let Some((min, max)) = primitive.integer_range() {
        let value = match plain {
            Plain::Int(number) => primitive.integer(*number),
            _ => None,
        };
        let wrong = || expected(&format!("a whole number from {min} to {max}"), plain);
        return value.ok_or_else(wrong);
    }
    let number = match (primitive, plain) {
        (Primitive::Bool, Plain::Bool(flag)) => return Ok(Value::Bool(*flag)),
        (Primitive::Bool, _) => return Err(expected("true or false", plain)),
        (_, Plain::Float(number)) => Some(*number),
        (_, Plain::Int(number)) => Some(*number as f64),
        (_, Plain::Text(text)) => non_finite(text),
        _ => None,
    };
    match number.ok_or_else(|| expected("a number", plain))? {
        number if primitive == Primitive::F64 => Ok(Value::F64(number)),
        number if number.is_finite() && (number as f32).is_infinite() => {
            Err(expected(&format!("a float32, within ±{:e}", f32::MAX), plain))
        }
        number => Ok(Value::F32(number as f32)),
    }
}

/// `nan`, `inf` and `infinity` in any case, with or without a sign or YAML's point.
fn non_finite(text: &str) -> Option<f64> {
    let word = text.strip_prefix(['+', '-']).unwrap_or(text);
    match word.strip_prefix('.').unwrap_or(word).to_ascii_lowercase().as_str() {
        "nan" => Some(f64::NAN),
        "inf" | "infinity" if text.starts_with('-') => Some(f64::NEG_INFINITY),
        "inf" | "infinity" => Some(f64::INFINITY),
        _ => None,
    }
}

fn expected(wanted: &str, found: &Plain) -> Box<Fault> {
    Fault::new(match found {
        Plain::List(_) => format!("expected {wanted}, found a list"),
        Plain::Map(_) => format!("expected {wanted}, found a map"),
        scalar => format!("expected {wanted}, found `{scalar}`"),
    })
}
