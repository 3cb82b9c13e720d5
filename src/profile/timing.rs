//! A profile's `timing`: the shape of a case in time.

use serde::Deserialize;

use super::{Fault, require};
use crate::case::{MILLISECOND_NS, Span};

#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// The most steps in a case.
    pub steps: usize,
    /// The longest that a message is held, or a goal runs before it is cancelled.
    pub hold: Span,
    /// Between repeats of a held message, and the usual time between steps.
    pub every: Span,
    /// The longest silence between two steps.
    pub pause: Span,
    /// The least time to watch after the last step. Left out, the watch ends when the robot settles.
    pub watch: Option<Span>,
    /// The longest wait for an answer. Only if it is given is a goal's result waited for.
    pub answer: Option<Span>,
    /// The time to shrink one failure, if it is not to follow from the robot's speed.
    pub shrink: Option<Span>,
}

const fn milliseconds(count: i64) -> Span {
    Span(count * MILLISECOND_NS)
}

impl Default for Timing {
    fn default() -> Self {
        Self::SHORT
    }
}

impl Timing {
    /// For a robot that is quick to reset.
    pub const SHORT: Self = Self {
        steps: 4,
        hold: milliseconds(200),
        every: milliseconds(50),
        // Longer than the usual command timeouts of 0.5 s and 1 s.
        pause: milliseconds(1_200),
        watch: None,
        answer: None,
        shrink: None,
    };
    /// For a robot that may have to be restarted for each case, which must then be worth the wait.
    pub const LONG: Self =
        Self { steps: 40, hold: milliseconds(60), every: milliseconds(10), ..Self::SHORT };
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub(super) struct TimingSpec {
    steps: Option<usize>,
    hold: Option<Span>,
    every: Option<Span>,
    pause: Option<Span>,
    watch: Option<Span>,
    answer: Option<Span>,
    shrink: Option<Span>,
}

impl TimingSpec {
    pub fn or(self, usual: Timing) -> Timing {
        Timing {
            steps: self.steps.unwrap_or(usual.steps),
            hold: self.hold.unwrap_or(usual.hold),
            every: self.every.unwrap_or(usual.every),
            pause: self.pause.unwrap_or(usual.pause),
            watch: self.watch,
            answer: self.answer,
            shrink: self.shrink,
        }
    }

    pub fn check(self) -> Result<(), Fault> {
        let Timing { steps, every, .. } = self.or(Timing::SHORT);
        require((1..=1000).contains(&steps), "timing.steps", "must be from 1 to 1000")?;
        require(every.0 >= MILLISECOND_NS / 10, "timing.every", "must be at least 100us")
    }
}
