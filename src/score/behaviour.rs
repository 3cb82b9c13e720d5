//! What a robot did during a case, as a set of hashes, so that the search can tell what is new.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::case::{MILLISECOND_NS, TIME_TYPE};
use crate::message::{Bulk, Element, Registry, Value, decode_into};
use crate::trace::{Channel, PARAMETER_EVENTS, Recording, SETTINGS, split_twin};

/// A busier topic is sampled evenly, down to its last message.
const BYTES_PER_CHANNEL: usize = 8 * 1024;
const MOST_ELEMENTS: usize = 64;
const MOST_LINES: usize = 64;
const LONGEST_TEXT: usize = 120;
/// A whole number below this may be a mode, and a larger one is an amount.
const MOST_MODES: f64 = 32.0;
/// A shorter wait is mostly the middleware's.
const BRIEFEST_WAIT_NS: i64 = 16 * MILLISECOND_NS;

/// One thing that a robot did: its family, such as "the highest value of that field", and which of
/// the family it was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Behaviour(pub u64);

impl Behaviour {
    fn new(family: impl Hash, is_event: bool, member: u32) -> Self {
        Self(u64::from(hash(family) << 1 | u32::from(is_event)) << 32 | u64::from(member))
    }

    pub fn family(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// A mode, an answer or a line of output, and not the size of an amount.
    pub fn is_event(self) -> bool {
        self.family() & 1 == 1
    }

    /// Numbers in it do not count. Its first words are its family, so that text which quotes the
    /// robot's input is seen to be endless.
    fn of_text(source: u32, text: &str) -> Self {
        let kept = text.chars().filter(|c| !c.is_numeric() && !"+-.".contains(*c));
        let text = String::from_iter(kept.take(LONGEST_TEXT));
        let words = Vec::from_iter(text.split_whitespace());
        let opening = &words[..words.len().saturating_sub(1).min(2)];
        Self::new((source, opening), true, hash(&words))
    }
}

fn hash(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}

/// Its sign, and its size to a power of two.
fn region(x: f64) -> u32 {
    match x.abs().log2().clamp(-8.0, 16.0).floor() + 8.0 {
        0.0 => 0,
        size => 2 * size as u32 + u32::from(x < 0.0),
    }
}

/// One field over all of a topic's messages, with the fields below it.
#[derive(Default)]
struct Field {
    id: u32,
    below: Vec<Field>,
    range: Option<[f64; 2]>,
    last: Option<Value>,
}

impl Field {
    fn watch(&mut self, element: &Element, value: &Value, found: &mut Vec<Behaviour>) {
        match (value, element, value.as_f64()) {
            (Value::Message(members), Element::Message(ty), _) if ty.name != TIME_TYPE => {
                for index in self.below.len()..members.len() {
                    self.below.push(Self { id: hash((self.id, index)), ..Self::default() });
                }
                for ((own, field), member) in self.below.iter_mut().zip(&ty.fields).zip(members) {
                    own.watch(&field.element, member, found);
                }
            }
            (Value::List(items), ..) => {
                for item in items.iter().step_by(items.len().div_ceil(MOST_ELEMENTS).max(1)) {
                    match item.as_f64() {
                        Some(x) => self.measure(x),
                        None => self.watch(element, item, found),
                    }
                }
            }
            _ if self.last.as_ref() == Some(value) => {}
            (Value::Text(text), ..) => {
                found.push(Behaviour::of_text(self.id, text));
                self.last = Some(value.clone());
            }
            (Value::Bool(_) | Value::Int(_) | Value::Uint(_), _, Some(x))
                if x.abs() < MOST_MODES =>
            {
                let before = self.last.replace(value.clone()).and_then(|last| last.as_f64());
                found.push(Behaviour::new(self.id, true, x as i32 as u32));
                let change = before.map(|before| hash((before as i32, x as i32)));
                found
                    .extend(change.map(|change| Behaviour::new((self.id, "change"), true, change)));
            }
            (.., Some(x)) => self.measure(x),
            _ => {}
        }
    }

    fn measure(&mut self, x: f64) {
        if x.is_finite() {
            self.range = Some(self.range.map_or([x, x], |[low, high]| [low.min(x), high.max(x)]));
        }
    }

    fn regions(&self, found: &mut Vec<Behaviour>) {
        let ends = self.range.iter().flatten().enumerate();
        found.extend(ends.map(|(end, &x)| Behaviour::new((self.id, end), false, region(x))));
        self.below.iter().for_each(|field| field.regions(found));
    }
}

/// The longest that a message came after both the one before it and the latest step.
fn longest_wait_ns(channel: &Channel, steps_ns: &[i64]) -> Option<i64> {
    let earlier = std::iter::once(&0).chain(&channel.times_ns);
    let waits = channel.times_ns.iter().zip(earlier).map(|(&time_ns, earlier_ns)| {
        let steps_ns = &steps_ns[..steps_ns.partition_point(|&at_ns| at_ns <= time_ns)];
        time_ns.saturating_sub(*earlier_ns.max(steps_ns.last().unwrap_or(&0)))
    });
    waits.max()
}

/// Sorted, and each once. `steps_ns` are the starts of the case's steps.
pub fn behaviours(recording: &Recording, steps_ns: &[i64], registry: &Registry) -> Vec<Behaviour> {
    let (mut found, mut message) = (Vec::new(), Value::Message(Vec::new()));
    let is_own = |channel: &&Channel| {
        !channel.input
            && ![SETTINGS.name, PARAMETER_EVENTS.name].contains(&split_twin(&channel.name).1)
    };
    for channel in recording.channels.iter().filter(is_own) {
        let Ok(ty) = registry.get(&channel.type_name) else { continue };
        let mut whole = Field { id: hash(&channel.name), ..Field::default() };
        let (element, count) = (Element::Message(ty.clone()), channel.ends.len());
        let stride = channel.data.len().div_ceil(BYTES_PER_CHANNEL).max(1);
        for (_, cdr) in channel.samples().skip(count.saturating_sub(1) % stride).step_by(stride) {
            if decode_into(&ty, cdr, Bulk::Skip, &mut message).is_ok() {
                whole.watch(&element, &message, &mut found);
            }
        }
        whole.regions(&mut found);
        let wait =
            longest_wait_ns(channel, steps_ns).map(|ns| (ns / BRIEFEST_WAIT_NS).checked_ilog2());
        let class = wait.flatten().map_or(0, |log| log + 1);
        found.push(Behaviour::new((whole.id, "wait"), false, class));
    }
    // Without ROS's prefix of level, time and node.
    let lines = recording.output.lines().rev().take(MOST_LINES);
    let lines = lines.map(|line| line.split_once("]: ").map_or(line, |(_, text)| text));
    found.extend(lines.map(|line| Behaviour::of_text(0, line)));
    found.sort_unstable();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::encode;
    use crate::mutate::tests::lab::{REGISTRY, message};

    /// Each sample is its time in milliseconds, and its YAML.
    fn seen(ty: &str, samples: &[(i64, &str)], output: &str) -> Vec<Behaviour> {
        let mut channel =
            Channel { name: "/out".into(), type_name: ty.into(), ..Channel::default() };
        for (time_ms, yaml) in samples {
            let cdr = encode(&REGISTRY.get(ty).unwrap(), &message(ty, yaml)).unwrap();
            channel.push(time_ms * MILLISECOND_NS, &cdr);
        }
        let recording =
            Recording { channels: vec![channel], output: output.into(), ..Recording::default() };
        behaviours(&recording, &[0], &REGISTRY)
    }

    #[test]
    fn sizes_modes_answers_lines_and_delays_are_news_but_noise_and_stamps_are_not() {
        let point = |yaml| seen("geometry_msgs/msg/PointStamped", &[(1, yaml)], "");
        assert_eq!(
            point("{point: {x: 1.1, y: 1e-6}}"),
            point("{header: {stamp: {sec: 5}}, point: {x: 1.9}}")
        );
        assert_ne!(point("{point: {x: 1.1}}"), point("{point: {x: 2.1}}"));
        assert_ne!(point("{point: {x: 1.1}}"), point("{point: {x: -1.1}}"));
        let modes = |a, b| seen("std_msgs/msg/UInt8", &[(1, a), (2, b)], "");
        assert_ne!(modes("{data: 4}", "{data: 5}"), modes("{data: 5}", "{data: 4}"));
        let answer = |time_ms, yaml| seen("std_srvs/srv/Trigger_Response", &[(time_ms, yaml)], "");
        assert_ne!(answer(1, "{message: busy}"), answer(1, "{message: done}"));
        assert_eq!(answer(1, "{message: took 15 ms}"), answer(9, "{message: took 2.5 ms}"));
        assert_ne!(answer(1, "{}"), answer(200, "{}"));
        let printed = |output| seen("std_msgs/msg/Empty", &[], output);
        assert_eq!(printed("[INFO] [1.5] [a]: at -3"), printed("[INFO] [77.25] [a]: at 12"));
        assert_ne!(printed("[INFO] [1.5] [a]: at 3"), printed("[INFO] [1.5] [a]: lost"));
    }
}
