//! A rule book bound to one robot's message types, which reads recordings and rules on them.

mod reading;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::book::{Rule, RuleBook};
use super::check::Examiner;
use super::error::{RuleError, Section};
use super::ruling::decide;
use super::signal::Tap;
use super::{AT_REST, Feedback, Noises, Outcome, Ruling, prose};
use crate::message::MessageType;
use crate::trace::{Channel, Event, Recording};
use reading::Reading;

/// Rules on the recordings of one robot.
#[derive(Debug, Clone)]
pub struct Judge {
    book: RuleBook,
    /// In the order of the book's signals.
    taps: Vec<Tap>,
    /// By topic, without the leading slash.
    types: BTreeMap<String, Arc<MessageType>>,
    examiner: Examiner,
    /// By rule, the worst margin with which it failed while the robot was at rest.
    at_rest: BTreeMap<String, f64>,
}

impl Judge {
    /// Finds each signal among `topics`, which are all that the robot publishes or takes.
    pub fn new(
        book: RuleBook,
        topics: &BTreeMap<String, Arc<MessageType>>,
    ) -> Result<Self, RuleError> {
        let types: BTreeMap<_, _> =
            topics.iter().map(|(topic, ty)| (bare(topic).to_owned(), Arc::clone(ty))).collect();
        let mut book = book.on_topics(&Vec::from_iter(topics.keys().cloned()))?;
        let taps = book.signals.iter_mut().map(|signal| {
            let ty = &types[bare(&signal.topic)];
            signal.spell_out(ty);
            Tap::new(signal, ty).map_err(|problem| problem.in_entry(Section::Signals, &signal.name))
        });
        let taps = taps.collect::<Result<_, _>>()?;
        Ok(Self {
            examiner: Examiner::new(&book.checks),
            at_rest: BTreeMap::new(),
            book,
            taps,
            types,
        })
    }

    /// A judge of messages alone. A check on processes that nobody watched must not pass.
    pub fn of_messages(
        mut book: RuleBook,
        topics: &BTreeMap<String, Arc<MessageType>>,
    ) -> Result<Self, RuleError> {
        book.checks.retain(|check| check.reads_all_topics);
        Self::new(book, topics)
    }

    pub fn book(&self) -> &RuleBook {
        &self.book
    }

    /// How many of the rulings are on the profile's own rules.
    pub fn rule_count(&self) -> usize {
        self.book.rules.len() + self.book.pairs.len()
    }

    /// Learns the type of a topic that the robot did not have at first.
    pub fn add_topic(&mut self, topic: &str, ty: Arc<MessageType>) {
        self.types.entry(bare(topic).to_owned()).or_insert(ty);
    }

    /// Adds to `noises` what two plays of one case show of each side.
    pub fn learn(&self, plays: [&Recording; 2], noises: &mut Noises) {
        let [first, second] = plays.map(|play| self.read(play).series);
        let length_ns = plays[0].length_ns.min(plays[1].length_ns);
        self.book.pairs.iter().for_each(|pair| pair.learn([&first, &second], length_ns, noises));
    }

    /// From now on, comparisons without a stated tolerance are judged too.
    pub fn tolerate(&mut self, noises: &Noises) {
        self.book.pairs.iter_mut().for_each(|pair| pair.noise = noises.get(&pair.rule).copied());
    }

    /// Gives the built-in checks the robot's description.
    pub fn set_urdf(&mut self, urdf: &str) {
        self.examiner.set_urdf(urdf);
    }

    /// A ruling for each rule, in the profile's order, then one or more for each built-in check.
    pub fn judge(&self, recording: &Recording) -> Vec<Ruling> {
        self.read(recording).finish(recording.length_ns, &recording.events)
    }

    /// For a book from [`RuleBook::ending_with`]: why its condition is not met, if it is not.
    pub fn unmet(&self, recording: &Recording) -> Option<String> {
        let reading = self.read(recording);
        let ruling = self.rule_on(&reading, recording.length_ns, &[]).remove(0);
        let latest = self.book.signals.iter().zip(&reading.series);
        let words = latest.map(|(signal, series)| signal.latest(series, recording.length_ns));
        match ruling.outcome {
            Outcome::Pass => None,
            Outcome::Unknown => Some(ruling.evidence),
            Outcome::Fail => Some(prose::list(&Vec::from_iter(words))),
        }
    }

    /// Like [`Self::judge`], with the profile's feedback.
    pub fn assess(&self, recording: &Recording) -> (Vec<Ruling>, Feedback) {
        let reading = self.read(recording);
        let feedback = reading.feedback(recording.length_ns);
        (reading.finish(recording.length_ns, &recording.events), feedback)
    }

    /// Judges a robot that has been sent nothing, and remembers what is already wrong with it, so
    /// that this is one finding and hides no other.
    pub fn judge_at_rest(&mut self, recording: &Recording) -> Vec<Ruling> {
        let reading = self.read(recording);
        let mut rulings = self.rule_on(&reading, recording.length_ns, &recording.events);
        let Reading { examination: checks, .. } = { reading };
        for ruling in rulings.iter_mut().filter(|r| r.outcome == Outcome::Fail) {
            let worst = self.at_rest.entry(ruling.rule.clone()).or_insert(f64::NAN);
            *worst = worst.min(ruling.margin);
            ruling.subject = AT_REST.to_owned();
            ruling.evidence = format!("{AT_REST}, {}", ruling.evidence);
        }
        rulings.extend(self.examiner.rulings_at_rest(checks, &recording.events));
        rulings
    }

    /// Starts on a recording that comes a message at a time, and began with the robot's clock at `start_ns`.
    pub fn begin(&self, start_ns: i64) -> Reading<'_> {
        Reading::new(self, start_ns)
    }

    fn read<'a>(&'a self, recording: &'a Recording) -> Reading<'a> {
        let mut reading = self.begin(recording.start_ns);
        // A topic has two channels when both the case and the robot publish on it.
        let mut channels: Vec<&Channel> = recording.channels.iter().collect();
        channels.sort_by_key(|channel| bare(&channel.name));
        for topic in channels.chunk_by(|a, b| bare(&a.name) == bare(&b.name)) {
            let mut samples = Vec::new();
            for channel in topic {
                if let Some(lane) = reading.open(channel, true) {
                    samples.extend(channel.samples().map(|(time_ns, cdr)| (time_ns, cdr, lane)));
                }
            }
            samples.sort_by_key(|&(time_ns, ..)| time_ns);
            for (time_ns, cdr, lane) in samples {
                reading.feed(lane, time_ns, cdr);
            }
        }
        reading
    }

    /// The rulings on the profile's own rules and comparisons.
    fn rule_on(&self, reading: &Reading, length_ns: i64, events: &[Event]) -> Vec<Ruling> {
        let rules = self.book.rules.iter().map(|rule| match self.missing_signal(rule, reading) {
            Some(reason) => Ruling::new(&rule.name, Outcome::Unknown, reason),
            None => decide(rule, &self.book, &reading.series, length_ns),
        });
        let death = events.iter().find(|event| event.kind.is_fatal());
        let pairs = self.book.pairs.iter().map(|pair| {
            let unread = pair.sides.iter().find_map(|&side| reading.faults[side].clone());
            match unread.or(death.map(|event| event.subject.clone())) {
                Some(reason) => Ruling::new(&pair.rule, Outcome::Unknown, reason),
                None => pair.decide(&self.book.signals, &reading.series, length_ns),
            }
        });
        rules.chain(pairs).collect()
    }

    /// Whether this failure is the one seen at rest: its margin is at most twice as bad.
    fn failed_so_at_rest(&self, ruling: &Ruling) -> bool {
        let alike =
            |&rest: &f64| ruling.margin >= 2.0 * rest || ruling.margin.is_nan() && rest.is_nan();
        ruling.outcome == Outcome::Fail && self.at_rest.get(&ruling.rule).is_some_and(alike)
    }

    /// The type to decode `channel` with.
    fn type_of(&self, channel: &Channel) -> Result<&MessageType, String> {
        let ty = self.types.get(bare(&channel.name));
        let ty = ty.ok_or("its type is not known")?;
        // Bytes of another type may well decode, into nonsense.
        if !channel.type_name.is_empty() && channel.type_name != ty.name {
            return Err(format!("it carries {}, not {}", channel.type_name, ty.name));
        }
        Ok(ty)
    }

    /// Why the rule cannot be evaluated at all.
    fn missing_signal(&self, rule: &Rule, reading: &Reading) -> Option<String> {
        let signals = &self.book.formulas.facts(rule.condition).signals;
        signals.iter().find_map(|&index| reading.faults[index].clone())
    }
}

fn bare(topic: &str) -> &str {
    topic.trim_start_matches('/')
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;

    use super::*;
    use crate::message::{Value, encode};

    #[test]
    fn a_failure_at_rest_is_one_finding_and_hides_no_worse_one() {
        let ty = MessageType::parse("std_msgs/msg/Float64", "float64 data").unwrap();
        let one = |name: &str, text: &str| IndexMap::from([(name.into(), text.into())]);
        let (signals, rules) = (one("x", "/x.data"), one("low", "always x <= 1"));
        let book = RuleBook::parse(&signals, &IndexMap::new(), &rules, &IndexMap::new());
        let types = BTreeMap::from([("/x".into(), Arc::clone(&ty))]);
        let mut judge = Judge::new(book.unwrap(), &types).unwrap();
        let showing = |x| {
            let mut channel = Channel { name: "/x".into(), ..Channel::default() };
            channel.push(0, &encode(&ty, &Value::Message(vec![Value::F64(x)])).unwrap());
            Recording { channels: vec![channel], ..Recording::default() }
        };
        let at_rest = &judge.judge_at_rest(&showing(2.0))[0];
        assert!(at_rest.subject == AT_REST && at_rest.evidence.starts_with("at rest, "));
        let subjects = [0.0, 1.5, 3.0, 3.1].map(|x| judge.judge(&showing(x))[0].subject.clone());
        assert_eq!(subjects, ["", AT_REST, AT_REST, ""]);
    }
}
