//! The checks that every robot gets with no configuration. Each is one row of [`BUILT_IN`], and
//! `docs/checks.md` says what it holds a robot to.

mod covariance;
mod examination;
mod examiner;
mod excuse;
mod finite;
mod joint_limits;
mod joints;
mod legal;
mod motion;
mod pace;
mod parameters;
mod quaternion;
mod scan;
mod site;
mod stamps;
mod tally;
#[cfg(test)]
mod tests;
mod urdf;

use std::sync::Arc;

pub use examination::Examination;
pub use examiner::Examiner;

use crate::message::{MessageType, Value};
use crate::trace::{Channel, EventKind, SETTINGS, split_twin};
use site::Place;
use tally::Tally;

pub static BUILT_IN: [BuiltIn; 12] = [
    BuiltIn::new(finite::NAME, Method::Finite),
    BuiltIn::new("quaternion", Method::Messages(quaternion::watches)),
    BuiltIn::new("covariance", Method::Messages(covariance::watches)),
    BuiltIn::new(stamps::NAME, Method::Messages(stamps::watches)),
    BuiltIn::new(motion::NAME, Method::Messages(motion::watches)),
    BuiltIn::new(joint_limits::NAME, Method::Messages(joint_limits::watches)),
    BuiltIn::new("scan", Method::Messages(scan::watches)),
    BuiltIn::new(parameters::NAME, Method::Messages(parameters::watches)),
    BuiltIn::new("crash", Method::Events(EventKind::Crash)),
    BuiltIn::new("hang", Method::Events(EventKind::Hang)),
    BuiltIn::new("memory", Method::Events(EventKind::Memory)),
    BuiltIn::new("sanitizer", Method::Events(EventKind::Sanitizer)),
];

#[derive(Debug)]
pub struct BuiltIn {
    pub name: &'static str,
    /// It needs a recording of everything that the robot publishes.
    pub reads_all_topics: bool,
    method: Method,
}

impl BuiltIn {
    const fn new(name: &'static str, method: Method) -> Self {
        Self { name, reads_all_topics: !matches!(method, Method::Events(_)), method }
    }
}

#[derive(Debug, Clone, Copy)]
enum Method {
    /// Apart from the rest, since it also decides which messages they may judge.
    Finite,
    /// Gives a watch for each place in a topic's type that the check applies to.
    Messages(fn(&Topic) -> Watches),
    /// Nothing of this kind happens to the robot's processes.
    Events(EventKind),
}

/// One decoded message.
pub struct Sample<'a> {
    pub channel: &'a Channel,
    pub ty: &'a MessageType,
    pub time_ns: i64,
    pub message: &'a Value,
}

/// What a check chooses its watches from.
struct Topic<'a> {
    channel: &'a Channel,
    ty: &'a MessageType,
    places: Vec<Place<'a>>,
    limits: &'a Arc<urdf::Limits>,
}

impl Topic<'_> {
    /// Responses answer unrelated requests, so they make no series in time.
    fn is_response(&self) -> bool {
        self.channel.name.ends_with("/_response")
    }

    fn is_settings(&self) -> bool {
        split_twin(&self.channel.name).1 == SETTINGS.name
    }
}

/// Each watch, with the messages or fields that it is to be shown.
type Watches = Vec<(site::Site, Box<dyn Watch>)>;

/// One check on one place of one topic. Its size does not grow with the recording.
trait Watch: Send {
    fn observe(&mut self, time_ns: i64, value: &Value);

    /// A message was passed over, so the next one does not follow from the last.
    fn interrupt(&mut self) {}

    fn tallies(self: Box<Self>) -> Vec<Tally>;
}
