//! Starts the `stopper`, which sends a real robot its stop command however the bridge ends.

use std::io::{BufRead, BufReader};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{TargetError, installed};

/// The line that it prints once the robot would hear it.
pub const STANDING_BY: &str = "standing by";

/// It acts when its standard input closes, so dropping this stops the robot, and waits for that.
pub struct Stopper {
    child: Child,
    is_ready: Arc<AtomicBool>,
}

impl Stopper {
    /// It holds `lifeline` open, so that a robot's driver is there to take the command.
    pub fn start(
        run: &Path,
        domain: u32,
        lifeline: Option<BorrowedFd>,
    ) -> Result<Self, TargetError> {
        let mut command = Command::new(installed::own_executable("stopper")?);
        // Each value is read as YAML, in which a JSON string stays a string.
        let run = format!("run:={}", serde_json::json!(run.to_string_lossy()));
        command.args(["--ros-args", "-p", &run, "-p", &format!("domain:={domain}")]);
        // A group of its own keeps it out of a signal to the campaign's.
        command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        if let Some(fd) = lifeline.map(|fd| fd.as_raw_fd()) {
            // SAFETY: fcntl is safe between fork and exec, and the borrow keeps the descriptor open.
            unsafe {
                command.pre_exec(move || {
                    Ok(nix::errno::Errno::result(libc::fcntl(fd, libc::F_SETFD, 0)).map(drop)?)
                })
            };
        }
        let failed = |error: std::io::Error| TargetError::Start {
            program: "the stopper".to_owned(),
            cause: error.to_string(),
        };
        let mut child = command.spawn().map_err(failed)?;
        let (stdout, is_ready) = (child.stdout.take(), Arc::new(AtomicBool::new(false)));
        let flag = Arc::clone(&is_ready);
        std::thread::spawn(move || {
            for line in stdout
                .into_iter()
                .flat_map(|stdout| BufReader::new(stdout).lines())
                .map_while(Result::ok)
            {
                flag.fetch_or(line == STANDING_BY, Ordering::Relaxed);
            }
        });
        Ok(Self { child, is_ready })
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Relaxed)
    }

    pub fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Stopper {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        drop(self.child.wait());
    }
}
