//! Brings back a robot whose profile says what rest is: one that has to fly or drive there.

use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use super::PlayError;
use super::player::Player;
use super::reset::SETTLE_NS;
use super::stage::Audience;
use crate::case::SECOND_NS;
use crate::rule::Judge;
use crate::terminal::complain;

/// However quickly the robot starts.
const LEAST_TIME: Duration = Duration::from_secs(2);

/// That may be a bug of the robot's, but once is enough to say so.
static TOLD: Once = Once::new();

impl Player<'_> {
    /// Sends the reset until the robot is at rest. If it is not within `limit`, says why not.
    fn seek_rest(&mut self, judge: &Judge, limit: Duration) -> Result<Option<String>, PlayError> {
        let deadline = Instant::now() + limit;
        let audience = Audience { topics: judge.book().topics(), ..Audience::default() };
        // A recording is kept short, so that it is quick to judge and forgets a NaN.
        let longest_ns = SECOND_NS + 4 * judge.book().watch_ns();
        loop {
            self.link.begin(self.now_ns(), |_| true);
            if !judge.book().own_parameters().is_empty() {
                self.record_parameters()?;
            }
            while self.now_ns() < self.link.start_ns + longest_ns {
                self.send_reset()?;
                self.run_for(SETTLE_NS)?;
                let unmet = judge.unmet(&self.recording(&audience));
                if unmet.is_none() || Instant::now() > deadline {
                    return Ok(unmet);
                }
            }
        }
    }

    /// After a case. Says whether it got there before a restart would have; `None` without `rests_when`.
    pub fn go_home(&mut self) -> Result<Option<bool>, PlayError> {
        let script = Arc::clone(&self.script);
        let Some(judge) = &script.rest_judge else { return Ok(None) };
        let reason = self.seek_rest(judge, self.home_time)?;
        if let Some(reason) = &reason {
            TOLD.call_once(|| {
                complain(format_args!("a reset did not bring the robot to rest: {reason}"))
            });
        }
        Ok(Some(reason.is_none()))
    }

    /// It is ready for its first case, and took `start_time` to get there from cold.
    pub fn end_start(&mut self, start_time: Duration) {
        let most = self.startup_time();
        self.home_time =
            if self.process.is_some() { start_time.max(LEAST_TIME).min(most) } else { most };
        self.is_starting = false;
    }

    /// After a start. Says whether the profile has `rests_when`.
    pub fn reach_home(&mut self) -> Result<bool, PlayError> {
        let (script, limit) = (Arc::clone(&self.script), self.startup_time());
        let Some(judge) = &script.rest_judge else { return Ok(false) };
        if let Some(reason) = self.seek_rest(judge, limit)? {
            return Err(PlayError::Late(format!("meet target.rests_when ({reason})")));
        }
        Ok(true)
    }
}
