//! The numbers of a message that a fault can change.

use crate::message::{Element, FieldPath, Hop, MessageType, Primitive, Value};

/// The path of each field of numbers or flags, through every element of any list on the way.
pub fn fields(ty: &MessageType) -> Vec<String> {
    let below = ty.fields.iter().flat_map(|field| match &field.element {
        Element::Primitive(_) => vec![field.name.clone()],
        Element::Message(inner) => {
            fields(inner).iter().map(|rest| format!("{}.{rest}", field.name)).collect()
        }
        _ => Vec::new(),
    });
    below.collect()
}

/// That field. With none named, the measurements: the floats that are no covariance or, in a message
/// without any, all that is not in its header.
pub(super) fn chosen(ty: &MessageType, field: &str) -> Vec<FieldPath> {
    let parse = |path: &str| FieldPath::parse(ty, path).ok();
    if !field.is_empty() {
        return Vec::from_iter(parse(&ty.spell_out(field)));
    }
    let mut names = fields(ty);
    names.retain(|name| !name.contains("covariance") && !name.starts_with("header."));
    let is_float =
        |path: &FieldPath| matches!(path.element(), Element::Primitive(kind) if kind.is_float());
    let (floats, others): (Vec<_>, _) =
        names.iter().filter_map(|name| parse(name)).partition(is_float);
    if floats.is_empty() { others } else { floats }
}

/// In the order of [`FieldPath::numbers`]. A whole number stops at the end of its type.
pub(super) fn change(path: &FieldPath, message: &mut Value, new: &mut dyn FnMut(f64) -> f64) {
    // No clock reads less than zero, and rclcpp throws on a stamp that does.
    let is_stamp = path.to_string().ends_with("stamp.sec");
    if let Element::Primitive(kind) = path.element() {
        descend(path.hops(), *kind, message, &mut |x| {
            if is_stamp { new(x).max(0.0) } else { new(x) }
        });
    }
}

fn descend(hops: &[Hop], kind: Primitive, value: &mut Value, new: &mut dyn FnMut(f64) -> f64) {
    let (low, high) = kind.integer_range().unwrap_or((0, 1));
    let mut whole = |x: f64| (new(x).round() as i128).clamp(low, high);
    match (value, hops) {
        (Value::Bytes(bytes), _) => {
            bytes.iter_mut().for_each(|byte| *byte = whole((*byte).into()) as u8)
        }
        (Value::Int(x), _) => *x = whole(*x as f64) as i64,
        (Value::Uint(x), _) => *x = whole(*x as f64) as u64,
        (Value::Bool(x), _) => *x = whole((*x).into()) > 0,
        (Value::F64(x), _) => *x = new(*x),
        (Value::F32(x), _) => *x = new((*x).into()) as f32,
        (Value::List(items), _) => items.iter_mut().for_each(|item| descend(hops, kind, item, new)),
        (Value::Message(members), [hop, rest @ ..]) => match (&mut members[hop.field], hop.index) {
            (Value::List(items), Some(_)) => {
                let place = hop.place(items.len());
                place.into_iter().for_each(|place| descend(rest, kind, &mut items[place], new));
            }
            (Value::Bytes(bytes), Some(_)) => {
                let place = hop.place(bytes.len());
                place.into_iter().for_each(|place| bytes[place] = whole(bytes[place].into()) as u8);
            }
            (member, _) => descend(rest, kind, member, new),
        },
        _ => {}
    }
}
