//! Brings a robot to a stop: after each case, at the end, and by a deputy if the bridge is killed.

use std::sync::Arc;
use std::time::Duration;

use super::deliver::Patience;
use super::player::Player;
use super::script::Script;
use super::{PlayError, Stage};
use crate::inspect::Place;
use crate::interface::Description;
use crate::target::{Process, Stopper};
use crate::terminal::complain;

const STOP_TIME: Duration = Duration::from_secs(1);
/// For the last stop command to leave before its publisher is destroyed.
const LINGER: Duration = Duration::from_millis(100);

impl Player<'_> {
    /// Sends the profile's stop command, also when the campaign is ending.
    pub fn stop(&mut self) -> Result<(), PlayError> {
        let script = Arc::clone(&self.script);
        if script.stop.steps.is_empty() {
            return Ok(());
        }
        self.stopping = true;
        let stopped = self.perform(&script.stop, Patience::Fixed(STOP_TIME));
        let cancelled = self.cancel_goals();
        self.stopping = false;
        stopped.and(cancelled.map(drop))
    }

    /// Nobody is left to take an error.
    pub fn stop_for_good(&mut self) {
        if !self.script.stop.steps.is_empty() {
            if let Err(error) = self.stop() {
                complain(format_args!("the stop command may not have arrived: {error}"));
            }
            std::thread::sleep(LINGER);
        }
    }

    /// A real robot gets no case until a stopper stands by.
    pub fn post_stopper(&mut self) -> Result<(), PlayError> {
        if self.stage.profile.target.is_real() {
            let lifeline = self.process.as_ref().and_then(Process::lifeline);
            self.stopper =
                Some(Stopper::start(self.stage.run_folder, self.place.domain, lifeline)?);
            self.require(self.startup_time(), |player| {
                let is_ready = player.stopper.as_ref().is_some_and(Stopper::is_ready);
                (!is_ready).then(|| "connect to RoboFuzz's stopper".to_owned())
            })?;
        }
        Ok(())
    }
}

/// The stopper's own work: it connects, calls `wait`, and stops the robot when that returns.
pub fn stand_by(
    stage: &Stage,
    domain: u32,
    robot: Description,
    wait: impl FnOnce(),
) -> Result<(), PlayError> {
    let script = Arc::new(Script::to_stop(stage.profile, robot, stage.registry)?);
    let mut player =
        Player::new(stage, Place { start: 0, domain, prefix: String::new() }, None, None, None)?;
    player.follow(Arc::clone(&script), None)?;
    player.require(player.startup_time(), |player| {
        let absent = script
            .ports()
            .find(|port| player.link.reaches(port.kind.interface(), &port.name) != Some(true))?;
        Some(format!("connect to {}", absent.name))
    })?;
    wait();
    let cancelled =
        script.inputs.iter().try_for_each(|action| player.cancel_blindly(&action.port.name));
    player.stop_for_good();
    cancelled
}
