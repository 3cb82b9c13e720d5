//! A program that runs beside a campaign, such as a profile's oracle. A keeper ends it, whatever
//! happens to the node that started it.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::{TargetError, installed, process};
use crate::profile::CommandLine;

/// Dropping it asks the program to end, and waits until it has.
pub struct Companion {
    pub command: CommandLine,
    keeper: Child,
}

impl Companion {
    /// What it prints goes to our standard output.
    pub fn start(
        command: &CommandLine,
        folder: &Path,
        env: (&str, &str),
    ) -> Result<Self, TargetError> {
        let mut keeper = Command::new(installed::own_executable("keeper")?);
        keeper
            .args(process::words(command)?)
            .current_dir(folder)
            .envs([env, ("PYTHONUNBUFFERED", "1")]);
        let keeper = keeper.process_group(0).stdin(Stdio::piped()).stderr(Stdio::null()).spawn();
        let failed = |error: std::io::Error| TargetError::Start {
            program: command.to_string(),
            cause: error.to_string(),
        };
        Ok(Self { command: command.clone(), keeper: keeper.map_err(failed)? })
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.keeper.try_wait(), Ok(None))
    }
}

impl Drop for Companion {
    fn drop(&mut self) {
        // Waiting closes the keeper's standard input first.
        drop(self.keeper.wait());
    }
}
