//! `stamps`: a topic's header stamps do not run backwards.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::excuse::Excuse;
use super::site::Site;
use super::tally::{Tally, show};
use super::{Topic, Watch, Watches};
use crate::message::Value;

pub const NAME: &str = "stamps";

/// Two threads or two nodes that publish on one topic overtake each other by about this much.
pub const TOLERANCE_NS: i64 = 50_000_000;
const MOST_STREAMS: usize = 4096;

/// Their stamps are times to start at, or come from many nodes with nothing to tell them apart.
const UNORDERED: [&str; 3] = ["trajectory_msgs/", "diagnostic_msgs/", "visualization_msgs/"];

pub fn watches(topic: &Topic) -> Watches {
    let unordered = topic.is_response()
        || topic.channel.name.ends_with("tf_static")
        || UNORDERED.iter().any(|start| topic.ty.name.starts_with(start));
    let Some(Streams { site, order }) = Streams::new(topic).filter(|_| !unordered) else {
        return Vec::new();
    };
    let tally = Tally::new(format!("{}{}", site.path, order.stamp.path));
    vec![(site, Box::new(Stamps { order, tally }))]
}

/// The stamps that date a topic's messages. Those deeper down, as along a path, are its contents.
pub struct Streams {
    /// Of the message or messages that have the header.
    pub site: Site,
    pub order: Order,
}

impl Streams {
    pub fn new(topic: &Topic) -> Option<Self> {
        let is_tf = topic.ty.name == "tf2_msgs/msg/TFMessage";
        let place = topic.places.get(usize::from(is_tf))?;
        let find = |path| Site::find(place.ty?, path);
        let order = Order {
            stamp: find("header.stamp")?,
            frame: find("header.frame_id")?,
            part: find("child_frame_id").or_else(|| find("name")),
            latest_ns: HashMap::new(),
        };
        let reach = (order.part.iter().map(Site::reach)).fold(order.stamp.reach(), usize::max);
        let site = place.site.clone().reading(reach);
        Some(Self { site, order })
    }
}

pub struct Order {
    stamp: Site,
    frame: Site,
    /// What else tells one source from another: the child frame, or the joints named.
    part: Option<Site>,
    /// By the hash of the source, which spares a copy of its names.
    latest_ns: HashMap<u64, i64>,
}

impl Order {
    /// The latest stamp from this message's source so far, and the message's own.
    pub fn advance(&mut self, stamped: &Value) -> Option<(i64, i64)> {
        let stamp_ns = self.stamp.stamp_ns(stamped)?;
        let mut source = DefaultHasher::new();
        self.frame.text(stamped).hash(&mut source);
        if let Some(part) = self.part.as_ref().and_then(|part| part.get(stamped)) {
            part.member(0).unwrap_or(part).as_text().hash(&mut source);
        }
        if self.latest_ns.len() == MOST_STREAMS {
            self.latest_ns.clear();
        }
        let latest_ns = self.latest_ns.entry(source.finish()).or_insert(stamp_ns);
        let before_ns = *latest_ns;
        // Small steps back add up; a large one counts once.
        if !(before_ns - TOLERANCE_NS..before_ns).contains(&stamp_ns) {
            *latest_ns = stamp_ns;
        }
        Some((before_ns, stamp_ns))
    }
}

struct Stamps {
    order: Order,
    tally: Tally,
}

impl Watch for Stamps {
    fn observe(&mut self, time_ns: i64, stamped: &Value) {
        // What was carried over may be from before a reset of the robot's clock.
        if time_ns <= 0 {
            return;
        }
        let Some((from_ns, to_ns)) = self.order.advance(stamped) else {
            return;
        };
        let back_ns = from_ns - to_ns;
        if back_ns <= TOLERANCE_NS {
            return self.tally.pass(f64::NAN);
        }
        let words = || {
            let child = self.order.part.as_ref().map(|part| part.text(stamped));
            let frames = [self.order.frame.text(stamped), child.unwrap_or("")];
            let frames = Vec::from_iter(frames.into_iter().filter(|frame| !frame.is_empty()));
            let of = if frames.is_empty() { "" } else { " for " };
            let (back, frames) = (show(back_ns as f64 / 1e9), frames.join(" to "));
            format!("went back by {back} s{of}{frames}")
        };
        let excuse = Excuse::Stamps { from_ns, to_ns };
        self.tally.suspect(time_ns, f64::NAN, excuse, words);
    }

    fn tallies(self: Box<Self>) -> Vec<Tally> {
        vec![self.tally]
    }
}
