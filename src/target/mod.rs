//! The robot as processes: starting them, fencing them in, watching them, and ending every one.

mod companion;
mod coverage;
mod domain;
mod guard;
pub mod installed;
pub mod keeper;
mod load;
mod memory;
mod process;
mod program;
mod remap;
mod stopper;
mod tree;
mod warp;
mod watch;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

pub use companion::Companion;
pub use domain::{Claim, claim_robot_namespace, reserve_domain};
pub use load::Load;
pub use memory::room_for_copies;
pub use process::{Launch, Process};
pub use remap::Remap;
pub use stopper::{STANDING_BY, Stopper};
pub use warp::Warp;
pub use watch::Incident;

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error("cannot start {program}: {cause}")]
    Start { program: String, cause: String },
    #[error("the package {0} is not installed; source the workspace that has it")]
    NoPackage(String),
    #[error("the package {package} has no executable {executable}")]
    NoExecutable { package: String, executable: String },
    #[error("target.env may not set {0}: RoboFuzz uses it to keep the robot apart from others")]
    ReservedVariable(String),
    #[error("every reserved ROS domain (102 to 232) is in use; use fewer workers or campaigns")]
    NoDomain,
    #[error(
        "the robot's process {process} holds {resource}, so it may move something real. \
         If you mean that, read docs/safety.md and set `hardware: true` under `target`"
    )]
    Hardware { process: String, resource: String },
    #[error(
        "the robot's process {process} listens on {address}, where other machines can reach it. \
         Bind it to 127.0.0.1, or run RoboFuzz in a network namespace (docs/safety.md)"
    )]
    Exposed { process: String, address: String },
    #[error(
        "cannot see what the robot's process {process} holds, so it is not safe to fuzz: {cause}"
    )]
    Opaque { process: String, cause: String },
}

/// A flag that goes up on Ctrl-C, on SIGTERM, and when the terminal closes.
pub fn stop_on_signal() -> std::io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}
