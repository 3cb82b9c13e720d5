//! A profile's `target.clock`: a simulator with a time of its own.

use serde::Deserialize;

use super::{Fault, Profile, ProfileError, Target, require};
use crate::case::Span;
use crate::interface::{Description, Interface, InterfaceKind, absolute};
use crate::message::{Registry, Stamp};

/// A simulator with a time of its own.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Clock {
    /// For one that moves only when asked, a service whose request has a number of `steps`.
    advance: Option<String>,
    /// The length of one of them.
    tick: Option<Span>,
    /// Its stamps tell the time.
    #[serde(default = "Clock::usual_topic")]
    pub topic: String,
}

impl Clock {
    fn usual_topic() -> String {
        "/clock".to_owned()
    }

    pub(super) fn check(&self) -> Result<(), Fault> {
        let paired = self.advance.is_some() == self.tick.is_some();
        require(paired, "target.clock", "takes `advance` and `tick` together")?;
        require(
            self.tick.is_none_or(|tick| tick.0 > 0),
            "target.clock.tick",
            "must be longer than 0",
        )
    }
}

impl Target {
    /// The service that steps the robot, and the length of a step.
    pub fn stepping(&self) -> Option<(String, Span)> {
        let clock = self.clock.as_ref()?;
        Some((absolute(clock.advance.as_ref()?), clock.tick?))
    }
}

impl Profile {
    /// The topic that tells the time of a simulator that runs by itself, and where it does.
    pub fn followed_clock(
        &self,
        robot: &Description,
        registry: &Registry,
    ) -> Result<Option<(Interface, Stamp)>, ProfileError> {
        let Some(Clock { advance: None, topic, .. }) = &self.target.clock else { return Ok(None) };
        let blame = |problem: String| self.blame("target.clock.topic", problem);
        let topic = robot.find(InterfaceKind::Publication, &absolute(topic));
        let topic = topic.map_err(|error| blame(error.to_string()))?;
        let ty = registry.get(&topic.type_name).map_err(|error| blame(error.to_string()))?;
        let stamp = Stamp::find(&ty).ok_or_else(|| blame(format!("{} has no stamp", ty.name)))?;
        Ok(Some((topic.clone(), stamp)))
    }
}
