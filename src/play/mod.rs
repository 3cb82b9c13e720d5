//! Plays cases on a robot and records what it does. Nothing here judges.

mod deliver;
mod disturb;
mod doubt;
mod emergency;
mod fence;
mod follow;
mod home;
mod link;
mod lull;
mod mirror;
mod pace;
mod player;
mod queue;
mod relay;
mod reset;
mod rest;
mod run;
mod script;
mod setting;
mod stage;
mod start;
mod stop;
mod time;
mod track;
mod twins;
mod watch;
mod worker;

use std::time::{SystemTime, UNIX_EPOCH};

use crate::case::StepError;
use crate::message::{CdrError, PlainError, TypeError};
use crate::profile::ProfileError;
use crate::ros::RosError;
use crate::target::TargetError;

pub use emergency::watch_emergency_stop;
pub use queue::{Duty, Queue};
pub use stage::{Audience, Stage};
pub use stop::stand_by;
pub use twins::{Announce, Twins};
pub use worker::Worker;

#[derive(Debug, thiserror::Error)]
pub enum PlayError {
    /// No fault: the campaign is over.
    #[error("stopped")]
    Stopped,
    /// With how it ended.
    #[error("the robot did not start: {0}")]
    Ended(String),
    /// The hang has been noted, and the rest of the case would only wait.
    #[error("the robot hangs")]
    Hung,
    #[error("the robot did not {0} in time")]
    Late(String),
    #[error("the robot sent more than {0} MB on one topic during one case; make `timing` shorter")]
    Flood(usize),
    #[error("a case asked for {0}, which the profile does not allow")]
    Forbidden(String),
    /// A real robot must get nothing more.
    #[error("halted: {0}")]
    Halted(String),
    #[error("in the twin {0}: {1}")]
    Twin(String, Box<Self>),
    #[error(transparent)]
    Plain(#[from] PlainError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Ros(#[from] RosError),
    #[error(transparent)]
    Type(#[from] TypeError),
    #[error(transparent)]
    Cdr(#[from] CdrError),
    #[error(transparent)]
    Step(#[from] StepError),
    #[error(transparent)]
    Profile(#[from] ProfileError),
}

impl PlayError {
    /// One copy of a robot is lost, and the others may do without it.
    pub fn is_one_copys(&self) -> bool {
        match self {
            Self::Twin(_, error) => error.is_one_copys(),
            error => matches!(
                error,
                Self::Ended(_) | Self::Late(_) | Self::Target(TargetError::NoDomain)
            ),
        }
    }
}

fn wall_ns() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}
