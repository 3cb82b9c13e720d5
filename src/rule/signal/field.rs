//! Takes a signal's numbers from a field, a joint, a vector, a quaternion or a GPS fix.

use super::tap::keep_only;
use super::{Need, Signal};
use crate::message::{Element, FieldPath, MessageType, Primitive, Value};
use crate::rule::error::Problem;
use crate::rule::widen::widen;

/// The messages that read as an array of floats, in this order. All but a fix have no other field.
const FORMS: [(Form, &[&str]); 6] = [
    (Form::Quaternion, &["w", "x", "y", "z"]),
    (Form::Vector, &["x", "y", "z"]),
    (Form::Vector, &["x", "y"]),
    (Form::Fix, &["latitude", "longitude"]),
    (Form::Fix, &["latitude_deg", "longitude_deg"]),
    (Form::Fix, &["lat", "lon"]),
];
const NAME_LISTS: [&str; 3] = ["name", "joint_names", "names"];
/// `sensor_msgs/msg/NavSatStatus`'s `STATUS_NO_FIX`.
const NO_FIX: Value = Value::Int(-1);

#[derive(Debug, Clone, Copy, PartialEq)]
enum Form {
    Number,
    /// A time or a duration, as one number.
    Seconds,
    Array,
    Vector,
    Quaternion,
    Fix,
    /// Nothing numeric, though its messages still have an age.
    Other,
}

#[derive(Debug, Clone)]
pub struct FieldTap {
    form: Form,
    parts: Vec<FieldPath>,
    /// The message's list of names, and the one that picks an element.
    joint: Option<(FieldPath, Value)>,
    fix_status: Option<FieldPath>,
    text: Option<Value>,
}

impl FieldTap {
    pub fn new(
        signal: &Signal,
        ty: &MessageType,
        text: &str,
        joint: Option<&str>,
    ) -> Result<Self, Problem> {
        let bad_field = |reason| Problem::BadField { topic: signal.topic.clone(), reason };
        let path = (!text.is_empty()).then(|| FieldPath::parse(ty, text)).transpose();
        let path = path.map_err(|error| bad_field(error.to_string()))?;
        let (mut form, parts) = match &path {
            None => composite(ty, "", ty),
            Some(path) => match (path.element(), path.is_single()) {
                (Element::Text { .. }, true) if signal.text.is_some() => {
                    (Form::Number, vec![path.clone()])
                }
                (Element::Primitive(_), true) => (Form::Number, vec![path.clone()]),
                (Element::Primitive(_), false) => (Form::Array, vec![path.clone()]),
                (Element::Message(inner), true) => composite(ty, text, inner),
                _ => (Form::Other, Vec::new()),
            },
        };
        let is_text =
            |path: &FieldPath| matches!(path.element(), Element::Text { .. }) && path.is_single();
        if signal.text.is_some() && !path.as_ref().is_some_and(is_text) {
            return Err(bad_field(format!("`{text}` is not one text; compare numbers in a rule")));
        }
        let joint = joint.map(|joint| {
            let names = name_list(ty, text).filter(|_| form == Form::Array).ok_or_else(|| {
                bad_field(format!(
                    "`{text}` is not one array of numbers with a list of names, so `{joint}` picks \
                     nothing; give each array on the way an index"
                ))
            })?;
            form = Form::Number;
            Ok((names, Value::Text(joint.to_owned())))
        });
        let joint = joint.transpose()?;
        let tap = Self {
            form,
            parts,
            joint,
            text: signal.text.clone().map(Value::Text),
            fix_status: below(ty, text, "status.status").filter(|_| form == Form::Fix),
        };
        let needs = |need| signal.needs.contains(&need);
        if form == Form::Other
            && (needs(Need::Value) || !(needs(Need::Arrival) || needs(Need::Count)))
        {
            Err(match path {
                Some(_) => Problem::NotNumeric(text.to_owned()),
                None => Problem::BadSource(signal.topic.clone()),
            })
        } else if needs(Need::Quaternion) && !tap.may_be_quaternion(ty) {
            Err(Problem::NotAQuaternion)
        } else if needs(Need::Fix) && form != Form::Fix {
            Err(Problem::NotAFix)
        } else {
            Ok(tap)
        }
    }

    pub fn is_single(&self) -> bool {
        matches!(self.form, Form::Number | Form::Seconds)
    }

    /// Puts the signal's numbers in `out`. False if the message does not name its joint: several
    /// drivers may share a topic, each with joints of its own.
    pub fn read(&self, message: &Value, out: &mut Vec<f64>) -> bool {
        for part in &self.parts {
            let text = self.text.as_ref().zip(part.get(message));
            out.extend(text.map(|(wanted, found)| f64::from(wanted == found)));
            let start = out.len();
            part.numbers(message, out);
            if matches!(part.element(), Element::Primitive(Primitive::F32)) {
                out[start..].iter_mut().for_each(|value| *value = widen(*value as f32));
            }
        }
        if let (Form::Seconds, &[seconds, nanoseconds]) = (self.form, &out[..]) {
            *out = vec![seconds + nanoseconds / 1e9];
        }
        if self.fix_status.as_ref().is_some_and(|status| status.get(message) == Some(&NO_FIX)) {
            out.fill(f64::NAN);
        }
        if let Some((list, joint)) = &self.joint {
            let Some(Value::List(names)) = list.get(message) else {
                return false;
            };
            let Some(index) = names.iter().position(|name| name == joint) else {
                return false;
            };
            // A joint that is named twice has no one value.
            keep_only(out, (!names[index + 1..].contains(joint)).then_some(index));
        }
        true
    }

    fn may_be_quaternion(&self, ty: &MessageType) -> bool {
        // A new message shows the length of a fixed array; a sequence starts empty.
        let mut numbers = Vec::new();
        self.read(&ty.default_value(), &mut numbers);
        matches!((self.form, numbers.len()), (Form::Quaternion, _) | (Form::Array, 0 | 4))
    }
}

/// What the message at `text`, of type `inner`, reads as.
fn composite(ty: &MessageType, text: &str, inner: &MessageType) -> (Form, Vec<FieldPath>) {
    if inner.name.starts_with("builtin_interfaces/") {
        return (
            Form::Seconds,
            ["sec", "nanosec"].iter().filter_map(|name| below(ty, text, name)).collect(),
        );
    }
    let float = |name: &&str| {
        let path = below(ty, text, name).filter(FieldPath::is_single)?;
        matches!(path.element(), Element::Primitive(kind) if kind.is_float()).then_some(path)
    };
    let found = FORMS
        .iter()
        .filter(|(form, names)| *form == Form::Fix || names.len() == inner.fields.len())
        .find_map(|&(form, names)| Some((form, names.iter().map(float).collect::<Option<_>>()?)));
    found.unwrap_or((Form::Other, Vec::new()))
}

/// The list of names that is nearest to the array at `text`: beside it, or further up.
fn name_list(ty: &MessageType, text: &str) -> Option<FieldPath> {
    let parents = || text.rmatch_indices('.').map(|(dot, _)| &text[..dot]);
    // A path through every element of a list would run several arrays together.
    if let Some(parent) = parents().next()
        && !FieldPath::parse(ty, parent).ok()?.is_single()
    {
        return None;
    }
    let lists =
        parents().chain([""]).flat_map(|parent| NAME_LISTS.map(|name| below(ty, parent, name)));
    lists.flatten().find(|path| matches!(path.element(), Element::Text { .. }) && !path.is_single())
}

fn below(ty: &MessageType, parent: &str, name: &str) -> Option<FieldPath> {
    FieldPath::parse(ty, format!("{parent}.{name}").trim_start_matches('.')).ok()
}
