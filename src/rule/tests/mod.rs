//! Tests of rules as a user meets them: profile text and recordings in, rulings out.

mod base;
mod checks;
mod closed;
mod compare;
mod errors;
mod functions;
mod operators;
mod properties;
mod sources;
mod timing;

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Judge, Outcome, RuleBook, RuleError, Ruling};
use crate::message::{MessageType, Value, encode};
use crate::trace::{Channel, Recording};

const MS: i64 = 1_000_000;
const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

type Entries<'a> = &'a [(&'a str, &'a str)];

fn book(signals: Entries, define: Entries, rules: Entries) -> Result<RuleBook, RuleError> {
    let map = |entries: Entries| entries.iter().map(|&(k, v)| (k.into(), v.into())).collect();
    RuleBook::parse(&map(signals), &map(define), &map(rules), &IndexMap::new())
}

fn floats(values: &[f32]) -> Value {
    Value::List(values.iter().copied().map(Value::F32).collect())
}

/// A recording being made up, with the types of its topics.
#[derive(Default)]
struct Trace {
    recording: Recording,
    types: BTreeMap<String, Arc<MessageType>>,
    signals: Vec<(String, String)>,
}

impl Trace {
    /// Adds a topic of type `(name, definition)`. Samples are a time in ms and a message's fields.
    fn topic(
        self,
        topic: &str,
        (type_name, definition): (&str, &str),
        samples: impl IntoIterator<Item = (i64, Vec<Value>)>,
    ) -> Self {
        let ty = MessageType::parse(type_name, definition).unwrap();
        let messages =
            samples.into_iter().map(|(time_ms, fields)| (time_ms, Value::Message(fields)));
        self.typed(topic, ty, messages)
    }

    fn typed(
        mut self,
        topic: &str,
        ty: Arc<MessageType>,
        samples: impl IntoIterator<Item = (i64, Value)>,
    ) -> Self {
        let mut channel =
            Channel { name: topic.into(), type_name: ty.name.clone(), ..Channel::default() };
        for (time_ms, message) in samples {
            channel.push(time_ms * MS, &encode(&ty, &message).unwrap());
            self.recording.length_ns = self.recording.length_ns.max(time_ms * MS);
        }
        self.recording.channels.push(channel);
        self.types.insert(topic.into(), ty);
        self
    }

    /// Marks the last topic as sent by the case.
    fn input(mut self) -> Self {
        self.recording.channels.last_mut().unwrap().input = true;
        self
    }

    fn signal(mut self, name: &str, source: &str) -> Self {
        self.signals.push((name.into(), source.into()));
        self
    }

    /// Adds a signal on a topic of its own.
    fn timed(self, name: &str, samples: &[(i64, f64)]) -> Self {
        let samples = samples.iter().map(|&(time_ms, value)| (time_ms, vec![Value::F64(value)]));
        self.topic(&format!("/{name}"), ("std_msgs/msg/Float64", "float64 data"), samples)
            .signal(name, &format!("/{name}.data"))
    }

    /// Adds a signal with a sample every 100 ms.
    fn with(self, name: &str, values: &[f64]) -> Self {
        self.timed(name, &(0..).step_by(100).zip(values.iter().copied()).collect::<Vec<_>>())
    }

    /// Adds a float32 array signal with a sample every 100 ms.
    fn array(self, name: &str, rows: &[&[f32]]) -> Self {
        let samples = (0..).step_by(100).zip(rows.iter().map(|row| vec![floats(row)]));
        self.topic(&format!("/{name}"), ("lab/msg/Floats", "float32[] data"), samples)
            .signal(name, &format!("{name}.data"))
    }

    fn bind(&self, define: Entries, rules: Entries) -> Result<Judge, RuleError> {
        let signals: Vec<_> = self.signals.iter().map(|(k, v)| (k.as_str(), v.as_str())).collect();
        Judge::new(book(&signals, define, rules)?, &self.types)
    }

    fn judge(&self, define: Entries, rules: Entries) -> Vec<Ruling> {
        self.bind(define, rules).unwrap().judge(&self.recording)
    }

    fn rule(&self, text: &str) -> Ruling {
        self.judge(&[], &[("rule", text)]).remove(0)
    }

    /// Asserts the rule's outcome, and returns the ruling for a closer look.
    #[track_caller]
    fn expect(&self, outcome: Outcome, text: &str) -> Ruling {
        let ruling = self.rule(text);
        assert_eq!(ruling.outcome, outcome, "{text}: {ruling:?}");
        ruling
    }

    /// What the rule, which must fail, says of its failure.
    #[track_caller]
    fn evidence(&self, text: &str) -> String {
        self.expect(Outcome::Fail, text).evidence
    }
}

/// A trace of one signal, `x`, with a sample every 100 ms.
fn x(values: &[f64]) -> Trace {
    Trace::default().with("x", values)
}
