//! What the case did that makes a jump in a robot's pose or stamps no fault of the robot's.

use std::collections::BTreeSet;

use super::Topic;
use super::stamps::{Streams, TOLERANCE_NS};
use crate::interface::CLOCK_TYPE;
use crate::message::Value;

const SECOND_NS: i64 = 1_000_000_000;
/// Times of teleports are rounded to this, so that a held input takes little room.
const GRAIN_NS: i64 = SECOND_NS / 10;
/// Bounds both sets. A case that fills one is taken to excuse everything of that kind.
const MOST_KEPT: usize = 1 << 16;

/// An input that holds one of these may put the robot anywhere.
const TELEPORTING: [&str; 4] = [
    "geometry_msgs/msg/Pose",
    "geometry_msgs/msg/Pose2D",
    "geometry_msgs/msg/Transform",
    "sensor_msgs/msg/JointState",
];

/// An offence, as far as the case could be to blame for it.
#[derive(Clone, Copy)]
pub enum Excuse {
    Jump,
    Stamps { from_ns: i64, to_ns: i64 },
}

#[derive(Default)]
pub struct Excuses {
    /// The robot's clock at the start of the recording.
    start_ns: i64,
    /// When the robot may have been moved, in grains.
    teleports: BTreeSet<i64>,
    /// When it may have been reset, clock and all.
    resets: BTreeSet<i64>,
    /// Those that did not tell the time at which they were sent.
    stamps_sent_ns: BTreeSet<i64>,
    /// When the case's own stamps first ran backwards.
    backwards_ns: Option<i64>,
}

impl Excuses {
    pub fn since(start_ns: i64) -> Self {
        Self { start_ns, ..Self::default() }
    }

    pub fn cover(&self, excuse: Excuse, time_ns: i64) -> bool {
        // Both ways, since a response may be recorded after the effect of its call.
        let (grain, reach) = (time_ns / GRAIN_NS, SECOND_NS / GRAIN_NS);
        let near = |grains: &BTreeSet<i64>| {
            grains.len() == MOST_KEPT || grains.range(grain - reach..=grain + reach).count() > 0
        };
        let sent = &self.stamps_sent_ns;
        near(&self.resets)
            || match excuse {
                Excuse::Jump => near(&self.teleports),
                Excuse::Stamps { from_ns, to_ns } => {
                    let near_ns = (from_ns - to_ns).abs() / 10;
                    sent.len() == MOST_KEPT
                        || sent.contains(&from_ns)
                        // A node may add a little to a stamp that it passes on.
                        || sent.range(to_ns - near_ns..=to_ns + near_ns).next().is_some()
                        || (self.backwards_ns).is_some_and(|at_ns| at_ns / GRAIN_NS <= grain + 1)
                }
            }
    }
}

/// A channel that shows what the case did.
pub struct Cause {
    teleports: bool,
    resets: bool,
    stamps: Option<Streams>,
}

impl Cause {
    pub fn new(topic: &Topic) -> Option<Self> {
        let input = topic.channel.input;
        let holds = |name: &str| (topic.places.iter()).any(|place| place.of_type(name).is_some());
        let cause = Self {
            teleports: input && TELEPORTING.into_iter().any(holds),
            // Accepting a goal puts nothing back.
            resets: topic.is_response() && !topic.channel.name.ends_with("/send_goal/_response")
                || topic.is_settings()
                || input && (holds(CLOCK_TYPE) || topic.channel.name.contains("reset")),
            stamps: Streams::new(topic).filter(|_| input),
        };
        (cause.teleports || cause.resets || cause.stamps.is_some()).then_some(cause)
    }

    /// How many of a message's leading fields it reads.
    pub fn reach(&self) -> usize {
        (self.stamps.as_ref()).map_or(0, |stamps| stamps.site.reach())
    }

    pub fn observe(&mut self, time_ns: i64, message: &Value, excuses: &mut Excuses) {
        for (applies, grains) in
            [(self.teleports, &mut excuses.teleports), (self.resets, &mut excuses.resets)]
        {
            if applies && grains.len() < MOST_KEPT {
                grains.insert(time_ns / GRAIN_NS);
            }
        }
        let Some(Streams { site, order }) = &mut self.stamps else {
            return;
        };
        site.each(message, &mut |stamped| {
            // A zero is no date, but a node may still add to it and pass it on.
            let (latest_ns, stamp_ns) = order.advance(stamped).unwrap_or_default();
            let is_off = stamp_ns.abs_diff(excuses.start_ns + time_ns) > TOLERANCE_NS as u64;
            if is_off && excuses.stamps_sent_ns.len() < MOST_KEPT {
                excuses.stamps_sent_ns.insert(stamp_ns);
            }
            if stamp_ns < latest_ns {
                let first_ns = excuses.backwards_ns.get_or_insert(time_ns);
                *first_ns = time_ns.min(*first_ns);
            }
        });
    }
}
