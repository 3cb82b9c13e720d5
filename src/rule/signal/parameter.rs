//! Follows one parameter of one node through `rcl_interfaces/msg/ParameterEvent` messages.

use super::Parameter;
use super::tap::keep_only;
use crate::message::{Element, FieldPath, MessageType, Value};

/// The numeric kinds of `rcl_interfaces/msg/ParameterType`, and the field that holds each.
const KINDS: [(u64, &str); 7] = [
    (1, "value.bool_value"),
    (2, "value.integer_value"),
    (3, "value.double_value"),
    (5, "value.byte_array_value"),
    (6, "value.bool_array_value"),
    (7, "value.integer_array_value"),
    (8, "value.double_array_value"),
];

#[derive(Debug, Clone)]
pub struct ParameterTap {
    parameter: Parameter,
    node: FieldPath,
    new: FieldPath,
    changed: FieldPath,
    deleted: FieldPath,
    /// These start from one entry of those three lists.
    name: FieldPath,
    kind: FieldPath,
    values: Vec<(Value, FieldPath)>,
    /// Where a text is, and the one that the signal asks about.
    text: Option<(FieldPath, String)>,
}

impl ParameterTap {
    /// `None` if `event` is not the type of a parameter event.
    pub(super) fn new(
        parameter: &Parameter,
        text: Option<String>,
        event: &MessageType,
    ) -> Option<Self> {
        let Element::Message(entry) = &event.field("new_parameters")?.1.element else {
            return None;
        };
        let path = |ty, path| FieldPath::parse(ty, path).ok();
        let value = |&(kind, text)| Some((Value::Uint(kind), path(entry, text)?));
        Some(Self {
            parameter: parameter.clone(),
            text: path(entry, "value.string_value").zip(text),
            node: path(event, "node")?,
            new: path(event, "new_parameters")?,
            changed: path(event, "changed_parameters")?,
            deleted: path(event, "deleted_parameters")?,
            name: path(entry, "name")?,
            kind: path(entry, "value.type")?,
            values: KINDS.iter().map(value).collect::<Option<_>>()?,
        })
    }

    /// Whether the event is about this parameter. If so `out` gets its numbers, or NaN for a string
    /// or a deleted parameter, and `single` is cleared for a whole array.
    pub fn read(&self, event: &Value, out: &mut Vec<f64>, single: &mut bool) -> bool {
        if !is_text(self.node.get(event), &self.parameter.node) {
            return false;
        }
        let find = |list: &FieldPath| match list.get(event)? {
            Value::List(entries) => {
                entries.iter().rfind(|entry| is_text(self.name.get(entry), &self.parameter.name))
            }
            _ => None,
        };
        let entry = find(&self.changed).or_else(|| find(&self.new));
        let value = entry.and_then(|entry| {
            let (_, path) =
                self.values.iter().find(|(kind, _)| self.kind.get(entry) == Some(kind))?;
            Some((entry, path))
        });
        if let Some(((path, wanted), entry)) = self.text.as_ref().zip(entry) {
            out.push(f64::from(is_text(path.get(entry), wanted)));
            return true;
        }
        match value {
            Some((entry, path)) => {
                path.numbers(entry, out);
                match self.parameter.index {
                    Some(index) => keep_only(out, (!path.is_single()).then_some(index)),
                    None => *single &= path.is_single(),
                }
            }
            None => out.push(f64::NAN),
        }
        entry.or_else(|| find(&self.deleted)).is_some()
    }
}

fn is_text(value: Option<&Value>, wanted: &str) -> bool {
    matches!(value, Some(Value::Text(text)) if text == wanted)
}
