//! A case is a list of timed steps.

mod chain;
mod difference;
mod file;
mod flaw;
pub mod lifecycle;
pub mod parameter;
mod sentence;
mod span;

use std::sync::Arc;

use crate::interface::InterfaceKind;
use crate::message::{CdrError, Element, MessageType, Value, encode};

pub use chain::{Chain, Order};
pub use difference::{Difference, differences, part_at};
pub use file::{CaseFile, StepError, WrittenStep, destination, to_yaml};
pub use flaw::flawable_fields;
pub use span::Span;

pub const SECOND_NS: i64 = 1_000_000_000;
pub const MILLISECOND_NS: i64 = 1_000_000;
pub const TIME_TYPE: &str = "builtin_interfaces/msg/Time";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum StepKind {
    Publish,
    Call,
    /// Sends a goal, which pre-empts any that is still running.
    Goal,
    /// Sets a parameter.
    Set,
    /// Takes a managed node to a state, through the transitions that lead there.
    Transition,
    /// Disturbs a topic's messages on their way to the robot's nodes.
    Fault,
    /// Pauses or kills a node.
    Outage,
}

/// Where a step goes.
#[derive(Debug)]
pub struct Port {
    pub kind: StepKind,
    /// The robot's own name for the topic or service.
    pub name: String,
    /// Of the message or the request.
    pub ty: Arc<MessageType>,
}

impl PartialEq for Port {
    fn eq(&self, other: &Self) -> bool {
        (self.kind, &self.name, &self.ty.name) == (other.kind, &other.name, &other.ty.name)
    }
}

impl StepKind {
    pub const ALL: [Self; 7] = [
        Self::Publish,
        Self::Call,
        Self::Goal,
        Self::Set,
        Self::Transition,
        Self::Fault,
        Self::Outage,
    ];

    /// It sends nothing, and lasts for its length or else to the end of the case.
    pub fn disturbs(self) -> bool {
        matches!(self, Self::Fault | Self::Outage)
    }

    /// With a length, it is ended after that long.
    pub fn is_ended(self) -> bool {
        self == Self::Goal || self.disturbs()
    }

    /// What turns the name of an interface's type into that of the message sent to it.
    pub fn type_suffix(self) -> &'static str {
        match self {
            Self::Call => "_Request",
            Self::Goal => "_Goal",
            _ => "",
        }
    }

    pub fn interface(self) -> InterfaceKind {
        match self {
            Self::Publish => InterfaceKind::Subscription,
            Self::Call => InterfaceKind::Service,
            Self::Goal => InterfaceKind::Action,
            Self::Set => InterfaceKind::Parameter,
            Self::Transition => InterfaceKind::Lifecycle,
            Self::Fault => InterfaceKind::Relay,
            Self::Outage => InterfaceKind::Process,
        }
    }

    /// The key that names a step's destination in YAML.
    pub fn key(self) -> &'static str {
        match self {
            Self::Publish => "topic",
            Self::Call => "service",
            Self::Goal => "action",
            Self::Set => "parameter",
            Self::Transition => "lifecycle",
            Self::Fault => "fault",
            Self::Outage => "node",
        }
    }
}

impl Port {
    /// The type as the graph shows it.
    pub fn interface_type(&self) -> &str {
        self.ty.name.strip_suffix(self.kind.type_suffix()).unwrap_or(&self.ty.name)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    pub port: Arc<Port>,
    /// Its stamps count from the moment of sending, so that a case means the same whenever it runs.
    pub value: Value,
    pub at_ns: i64,
    /// How long a message is held, a goal runs until it is cancelled, or a fault lasts. 0 for none of these.
    pub length_ns: i64,
    /// Between repeats of a held message.
    pub period_ns: i64,
    /// One of a topic's [`flawable_fields`], to be sent with a value outside its type.
    pub ill_typed: Option<String>,
}

impl Step {
    pub fn once(port: Arc<Port>, value: Value) -> Self {
        Self { port, value, at_ns: 0, length_ns: 0, period_ns: 0, ill_typed: None }
    }

    pub fn end_ns(&self) -> i64 {
        self.at_ns + self.length_ns
    }

    /// The message as it goes out when the robot's clock reads `now_ns`.
    pub fn value_at(&self, now_ns: i64) -> Value {
        let mut value = self.value.clone();
        shift_stamps(&self.port.ty, &mut value, now_ns);
        value
    }

    pub fn cdr_at(&self, now_ns: i64) -> Result<Vec<u8>, CdrError> {
        let mut value = self.value_at(now_ns);
        match &self.ill_typed {
            Some(field) => encode(&flaw::spoil(&self.port.ty, &mut value, field), &value),
            None => encode(&self.port.ty, &value),
        }
    }
}

/// A `builtin_interfaces/Time` in nanoseconds.
pub fn stamp_ns(time: &Value) -> Option<i64> {
    match time {
        Value::Message(fields) => match fields.as_slice() {
            [Value::Int(sec), Value::Uint(nanosec)] => Some(sec * SECOND_NS + *nanosec as i64),
            _ => None,
        },
        _ => None,
    }
}

/// The `builtin_interfaces/Time` nearest to `time_ns`.
pub fn stamp(time_ns: i64) -> Value {
    let sec = time_ns.div_euclid(SECOND_NS).clamp(i32::MIN.into(), i32::MAX.into());
    Value::Message(vec![Value::Int(sec), Value::Uint(time_ns.rem_euclid(SECOND_NS) as u64)])
}

fn shift_stamps(ty: &MessageType, value: &mut Value, now_ns: i64) {
    match value {
        Value::List(items) => items.iter_mut().for_each(|item| shift_stamps(ty, item, now_ns)),
        _ if ty.name == TIME_TYPE => {
            // No clock reads less than zero, and rclcpp throws on a stamp that does.
            *value = stamp((stamp_ns(value).unwrap_or(0) + now_ns).max(0));
        }
        Value::Message(values) => {
            for (field, value) in ty.fields.iter().zip(values) {
                if let Element::Message(inner) = &field.element {
                    shift_stamps(inner, value, now_ns);
                }
            }
        }
        _ => {}
    }
}

/// Steps in order of their start.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Case {
    pub steps: Vec<Step>,
}

impl FromIterator<Step> for Case {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        let mut steps = Vec::from_iter(steps);
        steps.sort_by_key(|step| step.at_ns);
        Self { steps }
    }
}

impl Case {
    pub fn end_ns(&self) -> i64 {
        self.steps.iter().map(Step::end_ns).max().unwrap_or(0)
    }

    /// Every sending, in order of time, with its step's index. A held message gives way to the
    /// next step on its topic. The second sending of a goal or a fault ends it.
    pub fn schedule(&self) -> Vec<(i64, usize)> {
        let mut sendings = Vec::new();
        for (index, step) in self.steps.iter().enumerate() {
            sendings.push((step.at_ns, index));
            if step.port.kind.is_ended() && step.length_ns > 0 {
                sendings.push((step.end_ns(), index));
            } else if step.port.kind == StepKind::Publish && step.period_ns > 0 {
                let next = self.steps[index + 1..].iter().find(|next| next.port == step.port);
                let end_ns = next.map_or(step.end_ns(), |next| next.at_ns.min(step.end_ns()));
                let repeats =
                    (step.at_ns + step.period_ns..end_ns).step_by(step.period_ns as usize);
                sendings.extend(repeats.map(|time_ns| (time_ns, index)));
            }
        }
        sendings.sort_by_key(|&(time_ns, _)| time_ns);
        sendings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn held(name: &str, at_ns: i64, length_ns: i64) -> Step {
        let definition = format!(
            "builtin_interfaces/Time stamp\n{}\nMSG: builtin_interfaces/Time\nint32 sec\nuint32 nanosec",
            "=".repeat(80)
        );
        let ty = MessageType::parse("lab/msg/Command", &definition).unwrap();
        let value = ty.default_value();
        let port = Arc::new(Port { kind: StepKind::Publish, name: name.into(), ty });
        Step { port, value, at_ns, length_ns, period_ns: 10, ill_typed: None }
    }

    #[test]
    fn a_held_command_gives_way_only_to_a_step_on_its_own_topic() {
        let case = Case { steps: vec![held("/a", 0, 100), held("/b", 5, 0), held("/a", 25, 11)] };
        let times: Vec<_> = case.schedule().iter().map(|(time_ns, _)| *time_ns).collect();
        assert_eq!(times, [0, 5, 10, 20, 25, 35]);
    }

    #[test]
    fn stamps_count_from_the_moment_of_sending_and_stop_at_zero() {
        let mut step = held("/a", 0, 0);
        step.value = Value::Message(vec![stamp(-SECOND_NS / 2)]);
        assert_eq!(step.value_at(2 * SECOND_NS), Value::Message(vec![stamp(3 * SECOND_NS / 2)]));
        assert_eq!(step.value_at(1), Value::Message(vec![stamp(0)]));
    }
}
