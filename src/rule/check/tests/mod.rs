//! Each check where it fires and where it must not, on the installed message types.

mod limits;
mod motion;
mod rest;
mod stamps;
mod values;

use std::sync::{Arc, LazyLock};

use super::{BUILT_IN, Examination, Examiner, Sample};
use crate::message::{MessageType, Registry, decode, encode, from_plain, read_yaml};
use crate::rule::Outcome::{self, Fail, Pass, Unknown};
use crate::rule::Ruling;
use crate::trace::Channel;

static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::from_env);

const ODOMETRY: &str = "nav_msgs/Odometry";
const JOINTS: &str = "sensor_msgs/JointState";
const IMU: &str = "sensor_msgs/Imu";

/// A time in ms, and a message in YAML less its outer braces.
type Samples = Vec<(i64, String)>;

/// A recording being made up. It is read a topic at a time, in the order given.
#[derive(Default)]
struct Run(Vec<(Channel, Arc<MessageType>)>);

impl Run {
    fn of(type_name: &str, samples: Samples) -> Self {
        Self::default().topic("/t", type_name, samples)
    }

    fn one(type_name: &str, message: &str) -> Self {
        Self::of(type_name, at(10, message))
    }

    fn topic(self, name: &str, type_name: &str, samples: Samples) -> Self {
        self.typed(name, REGISTRY.get(type_name).unwrap(), samples)
    }

    fn input(self, name: &str, type_name: &str, samples: Samples) -> Self {
        let mut run = self.topic(name, type_name, samples);
        run.0.last_mut().unwrap().0.input = true;
        run
    }

    fn call(self, time_ms: i64) -> Self {
        self.topic("/reset/_response", "std_msgs/Empty", at(time_ms, ""))
    }

    fn typed(mut self, name: &str, ty: Arc<MessageType>, samples: Samples) -> Self {
        let mut channel = Channel { name: name.into(), ..Channel::default() };
        for (time_ms, text) in samples {
            let value = from_plain(&ty, &read_yaml(&format!("{{{text}}}")).unwrap()).unwrap();
            channel.push(time_ms * 1_000_000, &encode(&ty, &value).unwrap());
        }
        self.0.push((channel, ty));
        self
    }

    fn examine(&self, examiner: &Examiner) -> Examination {
        let mut examination = examiner.start(100_000_000_000);
        for (channel, ty) in &self.0 {
            let is_read = examination.reads(channel, ty);
            for (time_ns, cdr) in channel.samples().filter(|_| is_read) {
                if !examination.skim(channel, ty, time_ns, cdr) {
                    let message = &decode(ty, cdr).unwrap();
                    examination.observe(&Sample { channel, ty, time_ns, message });
                }
            }
        }
        examination
    }

    fn rulings(&self, examiner: &Examiner, check: &str) -> Vec<Ruling> {
        let mut rulings = examiner.rulings(self.examine(examiner), &[]);
        rulings.retain(|ruling| ruling.rule == check);
        rulings
    }

    #[track_caller]
    fn expect_of(&self, examiner: &Examiner, check: &str, outcome: Outcome) -> Ruling {
        let [ruling] = self.rulings(examiner, check).try_into().unwrap();
        assert_eq!(ruling.outcome, outcome, "{ruling:?}");
        ruling
    }

    #[track_caller]
    fn expect(&self, check: &str, outcome: Outcome) -> Ruling {
        self.expect_of(&examiner(), check, outcome)
    }

    #[track_caller]
    fn expect_no(&self, check: &str) {
        assert_eq!(self.rulings(&examiner(), check), []);
    }
}

fn examiner() -> Examiner {
    Examiner::new(&Vec::from_iter(&BUILT_IN))
}

fn at(time_ms: i64, message: &str) -> Samples {
    vec![(time_ms, message.to_owned())]
}

/// Stamped `time_ms` after the robot's clock read 100 s.
fn header(time_ms: i64, frame: &str) -> String {
    let (sec, nanosec) = ((100_000 + time_ms) / 1000, (100_000 + time_ms) % 1000 * 1_000_000);
    format!("header: {{stamp: {{sec: {sec}, nanosec: {nanosec}}}, frame_id: '{frame}'}}")
}
