//! The robot's time, which is stepped, followed, sped up or left alone, and the `/clock` for nodes that follow it.

use std::time::{Duration, Instant};

use super::follow::Followed;
use super::link::Dating;
use super::player::{Player, TURN};
use super::track::leading_stamp_ns;
use super::{PlayError, wall_ns};
use crate::case::{MILLISECOND_NS, stamp};
use crate::interface::{CLOCK_TYPE, absolute};
use crate::message::{Plain, Value, encode};

const CLOCK_PERIOD_NS: i64 = 10 * MILLISECOND_NS;

impl Player<'_> {
    /// How far ahead of this machine the robot is, and how fast it runs.
    fn lead(&self) -> (i64, f64) {
        self.warp.as_ref().map_or((0, 1.0), |warp| warp.read())
    }

    pub fn rate(&self) -> f64 {
        self.lead().1
    }

    /// Of no effect on a robot that was started without our clocks.
    pub fn set_rate(&mut self, rate: f64) {
        self.warp.iter_mut().for_each(|warp| warp.set_rate(rate));
    }

    pub fn now_ns(&self) -> i64 {
        let followed_ns = self.link.followed.as_ref().map(Followed::now_ns);
        self.stepped_ns.or(followed_ns).unwrap_or_else(|| wall_ns() + self.lead().0)
    }

    /// How long that much of the robot's time takes.
    pub fn real_time(&self, length_ns: i64) -> Duration {
        Duration::from_nanos((length_ns as f64 / self.rate()).ceil() as u64)
    }

    pub fn dating(&self) -> Dating {
        let (lead_ns, rate) = self.lead();
        self.stepped_ns.map_or_else(
            || Dating::OnArrival { wall_ns: wall_ns(), lead_ns, rate },
            Dating::Stepped,
        )
    }

    /// What a message that is due at `due_ns` counts its stamps from: the simulator's clock if
    /// there is one, and otherwise the schedule, so that two steps can carry equal stamps.
    pub fn stamp_ns(&self, due_ns: i64) -> i64 {
        let clock = self.link.outputs.values().find(|output| output.ty.name == CLOCK_TYPE);
        let own_ns = self.stepped_ns.or_else(|| self.link.followed.as_ref()?.reading_ns);
        own_ns.or_else(|| leading_stamp_ns(clock?.latest()?)).unwrap_or(due_ns)
    }

    /// Publishes the time if that is the bridge's job and is due, and returns how long it is until it is again.
    pub fn drive_clock(&mut self) -> Result<i64, PlayError> {
        let now_ns = self.now_ns();
        let Some((publisher, due_ns)) = &mut self.link.clock else { return Ok(i64::MAX) };
        if now_ns >= *due_ns {
            let ty = self.stage.registry.get(CLOCK_TYPE)?;
            publisher.publish(&encode(&ty, &Value::Message(vec![stamp(now_ns)]))?)?;
            *due_ns = (*due_ns + CLOCK_PERIOD_NS).max(now_ns + CLOCK_PERIOD_NS / 2);
        }
        Ok(*due_ns - now_ns)
    }

    /// From here on time is the simulator's own, if it has one.
    pub fn take_clock(&mut self, limit: Duration) -> Result<(), PlayError> {
        if let Some((topic, stamp)) = self.script.followed.clone() {
            self.link.followed = Some(Followed::new(topic.clone(), stamp, self.now_ns()));
            self.require(limit, |player| {
                let reading_ns = player.link.followed.as_ref()?.reading_ns;
                reading_ns.is_none().then(|| format!("publish on {topic}"))
            })?;
            self.link.followed.iter_mut().for_each(|followed| followed.moved = Instant::now());
        } else if self.script.advance.is_some() && self.stepped_ns.is_none() {
            self.stepped_ns = Some(0);
            self.background_due_ns.fill(i64::MIN);
            // It shows its reading only when it moves.
            self.advance(1)?;
        }
        Ok(())
    }

    /// Lets a little time pass, or returns sooner with news.
    pub fn tick(&mut self) -> Result<(), PlayError> {
        self.run_some(if self.stepped_ns.is_some() { 1 } else { TURN.as_nanos() as i64 })
    }

    /// Lets at most that much time pass.
    pub fn run_some(&mut self, length_ns: i64) -> Result<(), PlayError> {
        if self.stepped_ns.is_some() {
            let free_ns = self.send_background()?;
            return self.advance(length_ns.min(free_ns));
        }
        self.turn(self.real_time(length_ns))?;
        // A simulator may stand still while it loads.
        let (limit, key) = match self.is_starting {
            true => (self.startup_time(), "startup"),
            false => (self.hang_time(), "hang_after"),
        };
        match &self.link.followed {
            Some(Followed { topic, moved, .. }) if moved.elapsed() > limit => {
                Err(PlayError::Late(format!("advance the stamps of {topic} (target.{key})")))
            }
            _ => Ok(()),
        }
    }

    pub fn run_for(&mut self, length_ns: i64) -> Result<(), PlayError> {
        self.run_until(self.now_ns() + length_ns)
    }

    pub fn run_until(&mut self, end_ns: i64) -> Result<(), PlayError> {
        let began = Instant::now();
        while let left_ns @ 1.. = end_ns - self.now_ns() {
            self.run_some(left_ns)?;
        }
        self.waited += began.elapsed();
        Ok(())
    }

    fn advance(&mut self, length_ns: i64) -> Result<(), PlayError> {
        let target = &self.stage.profile.target;
        let (Some(clock), Some((_, tick)), Some(port)) =
            (&target.clock, target.stepping(), self.script.advance.clone())
        else {
            return Ok(());
        };
        let steps = (length_ns + tick.0 - 1) / tick.0;
        let end_ns = self.now_ns() + steps * tick.0;
        self.stepped_ns = Some(end_ns);
        self.send(&port.name, &port.read(&Plain::map([("steps", Plain::Int(steps.into()))]))?)?;
        let topic = absolute(&clock.topic);
        let reading = |player: &Self| leading_stamp_ns(player.link.outputs.get(&topic)?.latest()?);
        self.require(self.hang_time(), |player| {
            let there = player.is_answered(&port.name) && reading(player) >= Some(end_ns);
            (!there).then(|| format!("advance {topic} by {tick} for each step"))
        })?;
        self.stepped_ns = reading(self);
        Ok(())
    }
}
