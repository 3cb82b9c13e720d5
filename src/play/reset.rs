//! Puts a robot back between cases, and checks that it worked.

use std::sync::Arc;
use std::time::Duration;

use super::PlayError;
use super::deliver::Patience;
use super::link::Output;
use super::player::Player;
use super::rest::Rest;
use crate::case::{MILLISECOND_NS, SECOND_NS};
use crate::message::decode;

/// For a reset that is a message, and so has no answer, to be acted on.
pub const SETTLE_NS: i64 = 50 * MILLISECOND_NS;
/// Long enough to see a topic of 5 Hz.
const REST_WATCH_NS: i64 = 250 * MILLISECOND_NS;
const RESET_TIME_NS: i64 = SECOND_NS;
/// For each step of a reset, and for endpoints that it destroys and makes again.
const STEP_TIME: Duration = Duration::from_secs(10);

impl Player<'_> {
    pub fn begin(&mut self, rest: &Rest) {
        let lasting = |channel: &crate::trace::Channel| {
            channel.qos.transient_local || rest.streams.contains_key(&channel.name)
        };
        self.link.begin(self.now_ns(), lasting);
    }

    /// The profile names the reset, so a robot that has just been started gets it too.
    fn always_resets(&self) -> bool {
        self.stage.profile.target.reset.is_some() && !self.script.reset.steps.is_empty()
    }

    pub fn send_reset(&mut self) -> Result<(), PlayError> {
        let script = Arc::clone(&self.script);
        if !script.reset.steps.is_empty() {
            self.perform(&script.reset, Patience::Fixed(STEP_TIME))?;
            self.perform(&script.prelude, Patience::Fixed(STEP_TIME))?;
            self.forget_changes();
        }
        self.await_interfaces(STEP_TIME, false)?;
        self.turn(Duration::ZERO)
    }

    pub fn is_at_rest(&self, rest: &Rest) -> bool {
        let mut state = self.link.outputs.iter().filter(|(name, _)| rest.knows(name));
        state.all(|(name, output)| {
            let value = output.latest().and_then(|cdr| decode(&output.ty, cdr).ok());
            value.is_none_or(|value| rest.matches(name, &value))
        })
    }

    /// Runs until every stream has spoken anew and `accept` holds, and says whether that came about.
    fn await_state(
        &mut self,
        rest: &Rest,
        accept: impl Fn(&Self) -> bool,
    ) -> Result<bool, PlayError> {
        self.begin(rest);
        let deadline_ns = self.now_ns() + RESET_TIME_NS;
        loop {
            let spoke = |name| self.link.outputs.get(name).is_some_and(|output| output.fresh > 0);
            if rest.streams.keys().all(spoke) && accept(self) {
                return Ok(true);
            } else if self.now_ns() > deadline_ns {
                return Ok(false);
            }
            self.tick()?;
        }
    }

    /// Says whether the reset took.
    pub fn reset(&mut self, rest: &Rest) -> Result<bool, PlayError> {
        let restored = self.restore()?;
        if let Some(is_home) = self.go_home()? {
            return Ok(restored && is_home);
        }
        self.send_reset()?;
        Ok(restored && self.await_state(rest, |player| player.is_at_rest(rest))?)
    }

    /// Undoes what the case set, and says whether the robot then looks as it did at rest.
    fn comes_to_rest(&mut self, rest: &Rest) -> Result<bool, PlayError> {
        Ok(self.restore()? && self.await_state(rest, |_| true)? && self.is_at_rest(rest))
    }

    /// Whether each stream has kept its rate since the recording began.
    pub fn streams_keep_up(&mut self, rest: &Rest) -> bool {
        let seconds = (self.now_ns() - self.link.start_ns) as f64 / 1e9;
        let outputs = self.link.outputs.iter_mut();
        let beats = outputs.filter_map(|(name, output)| {
            Some(output.beat.keeps_up(rest.streams.get(name)? * seconds, output.fresh))
        });
        beats.filter(|keeps_up| !keeps_up).count() == 0
    }

    /// Watches a robot that has had no case yet. Twice, so that neither a count of resets nor a
    /// message sent once at start passes for part of its state.
    pub fn study(&mut self) -> Result<Rest, PlayError> {
        let mut rest = Rest::default();
        let mut streams: Vec<String> = self.link.outputs.keys().cloned().collect();
        for _ in 0..2 {
            if !self.reach_home()? && self.always_resets() {
                self.send_reset()?;
            }
            self.run_for(SETTLE_NS)?;
            self.begin(&rest);
            self.run_for(REST_WATCH_NS)?;
            streams.retain(|name| self.link.outputs[name].fresh > 0);
            self.learn(&mut rest);
        }
        let hertz = |name: String| {
            let Output { track, fresh, .. } = &self.link.outputs[&name];
            let times_ns = &track.channel.times_ns[track.channel.times_ns.len() - fresh..];
            // From its first message to its last. A burst, or a single one, says nothing of a rate.
            let span_ns = times_ns[fresh - 1] - times_ns[0];
            let is_steady = span_ns > REST_WATCH_NS / 2;
            (name, if is_steady { (fresh - 1) as f64 * 1e9 / span_ns as f64 } else { 0.0 })
        };
        rest.streams = streams.into_iter().map(hertz).collect();
        Ok(rest)
    }

    /// Brings a robot that has just been started to rest. Whatever it shows then is rest.
    pub fn settle(&mut self, rest: &mut Rest) -> Result<(), PlayError> {
        if self.reach_home()? {
            return Ok(());
        } else if self.always_resets() {
            self.reset(rest)?;
        } else {
            self.await_state(rest, |_| true)?;
        }
        self.begin(rest);
        if !self.is_at_rest(rest) {
            self.learn(rest);
        }
        Ok(())
    }

    fn learn(&self, rest: &mut Rest) {
        for (name, output) in &self.link.outputs {
            for (_, cdr) in output.track.channel.samples() {
                decode(&output.ty, cdr)
                    .iter()
                    .for_each(|value| rest.learn(name, &output.ty, value));
            }
        }
    }
}

/// How far a reset can be relied on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trust {
    /// The profile names it, or it has been seen to bring the robot back.
    Works,
    /// A service that only has the right name, with how many more times it may fail.
    Untried(u8),
    /// There is none, or it does not work. The robot is kept for as long as it looks undisturbed.
    Useless,
    /// The profile asks for a restart.
    Never,
}

impl Trust {
    pub const GUESS: Self = Self::Untried(3);

    /// Resets the robot if that is worth trying, and says whether it is ready for the next case.
    pub fn reset(&mut self, player: &mut Player, rest: &Rest) -> Result<bool, PlayError> {
        match *self {
            Self::Works => player.reset(rest),
            // A robot that looks undisturbed would prove nothing.
            Self::Untried(tries) if !player.is_at_rest(rest) => {
                *self = if tries > 1 { Self::Untried(tries - 1) } else { Self::Useless };
                let took = player.reset(rest)?;
                *self = if took { Self::Works } else { *self };
                Ok(took)
            }
            Self::Untried(_) => player.reset(rest),
            Self::Useless => player.comes_to_rest(rest),
            Self::Never => Ok(false),
        }
    }
}
