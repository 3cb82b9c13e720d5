//! What a robot did during a case: its messages, still in CDR, and its processes' events.

/// A channel that the bridge writes itself.
#[derive(Debug, Clone, Copy)]
pub struct Annotation<'a> {
    pub name: &'a str,
    pub type_name: &'static str,
}

/// Each attempt to set a parameter.
pub const SETTINGS: Annotation =
    Annotation { name: "/robofuzz/settings", type_name: "robofuzz/msg/Setting" };
/// Each parameter's value at the start, and after each step that set it.
pub const PARAMETER_EVENTS: Annotation =
    Annotation { name: "/parameter_events", type_name: "rcl_interfaces/msg/ParameterEvent" };
/// After a managed node's name: its state at the start, and after each step that changed it.
pub const TRANSITIONS: Annotation =
    Annotation { name: "/transition_event", type_name: "lifecycle_msgs/msg/TransitionEvent" };
/// In a crash's subject, after a colon, it begins the function in which a process met a fault.
pub const STACK_SITE: &str = "in ";
/// The id of the trace of the robot at rest, which comes before the first case.
pub const AT_REST: u64 = 0;

/// Under this and its own name, a twin's channels stand beside the target's.
pub const TWINS: &str = "/twins";
/// Under this, a topic with faults is as the robot's nodes get it.
pub const FAULTY: &str = "/faulty";

pub fn in_twin(twin: &str, channel: &str) -> String {
    format!("{TWINS}/{twin}{channel}")
}

/// The twin that a channel belongs to, if any, and its own name for it.
pub fn split_twin(channel: &str) -> (Option<&str>, &str) {
    let rest = channel.strip_prefix(TWINS).and_then(|rest| rest.strip_prefix('/'));
    match rest.and_then(|rest| rest.split_at_checked(rest.find('/')?)) {
        Some((twin, own)) => (Some(twin), own),
        None => (None, channel),
    }
}

/// A service has a channel for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Half {
    Request,
    Response,
}

impl Half {
    /// The channel's name, and its type's.
    pub fn of(self, service: &str, type_name: &str) -> (String, String) {
        match self {
            Self::Request => (format!("{service}/_request"), format!("{type_name}_Request")),
            Self::Response => (format!("{service}/_response"), format!("{type_name}_Response")),
        }
    }
}

/// What one target did during one case. All times count from the start of the case.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recording {
    pub target: String,
    pub worker: u32,
    /// How many cases that copy of the robot had had since it started.
    pub played: u64,
    /// Times are on the robot's stepped clock, not the wall clock.
    pub lockstep: bool,
    /// Otherwise, how many times faster than real time the robot's clocks ran.
    pub rate: f64,
    /// That clock's reading at the start of the case.
    pub start_ns: i64,
    pub length_ns: i64,
    pub channels: Vec<Channel>,
    pub events: Vec<Event>,
    /// The end of what its processes printed.
    pub output: String,
    pub coverage: Coverage,
}

/// What a robot that was built for coverage has run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    /// Each from [`Coverage::edge`].
    pub edges: Vec<u32>,
    /// Numbers that it compared and found unequal.
    pub comparisons: Vec<[f64; 2]>,
}

impl Coverage {
    /// An edge's number with its count, in AFL's classes.
    pub fn edge(number: u32, count: u8) -> u32 {
        number << 3 | [2, 3, 4, 8, 16, 32, 128].partition_point(|&least| least <= count) as u32
    }

    pub fn number(edge: u32) -> u32 {
        edge >> 3
    }
}

impl Recording {
    /// Each side's times count from its own start of the case, which lines them up.
    pub fn add_twin(&mut self, twin: &str, other: Self) {
        self.rate = self.rate.max(other.rate);
        let named = |channel: Channel| Channel { name: in_twin(twin, &channel.name), ..channel };
        self.channels.extend(other.channels.into_iter().map(named));
        self.events.extend(other.events.into_iter().map(|event| Event {
            subject: format!("{twin}'s {}", event.subject),
            detail: format!("in the twin {twin}, {}", event.detail),
            ..event
        }));
        self.output.extend(other.output.lines().map(|line| format!("[{twin}] {line}\n")));
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let channels =
            self.channels.iter().map(|channel| channel.data.len() + 12 * channel.ends.len());
        channels.sum::<usize>() + self.output.len()
    }
}

/// The part of a topic's quality of service that decides who hears whom.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Qos {
    pub reliable: bool,
    pub transient_local: bool,
}

/// Every message on one topic, packed into one buffer so that a trace is cheap to send.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Channel {
    /// The robot's own name for the topic.
    pub name: String,
    pub type_name: String,
    /// Sent by the case, not by the robot.
    pub input: bool,
    pub qos: Qos,
    /// Ascending. The state in force when the case began has time 0.
    pub times_ns: Vec<i64>,
    /// Where in `data` each sample ends.
    pub ends: Vec<u32>,
    pub data: Vec<u8>,
}

impl Channel {
    /// Appends a sample, no earlier than the one before it.
    pub fn push(&mut self, time_ns: i64, cdr: &[u8]) {
        let earliest_ns = self.times_ns.last().copied().unwrap_or(0);
        self.times_ns.push(time_ns.max(earliest_ns));
        self.data.extend_from_slice(cdr);
        self.ends.push(self.data.len() as u32);
    }

    pub fn clear(&mut self) {
        self.times_ns.clear();
        self.ends.clear();
        self.data.clear();
    }

    /// The newest sample.
    pub fn last(&self) -> Option<&[u8]> {
        let (&end, earlier) = self.ends.split_last()?;
        self.data.get(earlier.last().copied().unwrap_or(0) as usize..end as usize)
    }

    /// Each sample's time and CDR bytes. Offsets that point nowhere give an empty sample,
    /// which no type decodes.
    pub fn samples(&self) -> impl Iterator<Item = (i64, &[u8])> {
        let starts = std::iter::once(&0).chain(&self.ends);
        let bytes = starts
            .zip(&self.ends)
            .map(|(&start, &end)| self.data.get(start as usize..end as usize).unwrap_or_default());
        self.times_ns.iter().copied().zip(bytes)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EventKind {
    /// One of the robot's processes died or exited with a failure.
    Crash,
    /// A step that the robot was not there to take.
    Undelivered,
    /// A node went silent and did not answer a harmless request.
    Hang,
    /// Its resident memory passed the cap.
    Memory,
    /// AddressSanitizer, UndefinedBehaviorSanitizer or ThreadSanitizer made a report.
    Sanitizer,
    /// The case was not played, because of what it did to a twin.
    Vetoed,
}

impl EventKind {
    /// The robot, or a part of it, did not see the case through.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::Crash | Self::Hang | Self::Memory | Self::Sanitizer)
    }
}

/// Something that happened to the robot's processes.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub kind: EventKind,
    pub time_ns: i64,
    /// What it happened to; equal for repeats of one fault.
    pub subject: String,
    pub detail: String,
}
