//! One started copy of a robot, held by a keeper.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::channel;
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::coverage::Counters;
use super::keeper::{ALLOWANCE, KILL, PRELOAD, READY, Report};
use super::memory::Allowance;
use super::watch::{Incident, Output, Watch};
use super::{Remap, TargetError, Warp, guard, installed, tree};
use crate::profile::{CommandLine, Target};
use crate::ros::transport::Settings;
use crate::trace::Coverage;

/// Topics that nodes name absolutely, which a namespace alone does not move.
const GLOBAL_TOPICS: [&str; 6] =
    ["/rosout", "/parameter_events", "/clock", "/tf", "/tf_static", "/diagnostics"];
/// `ros2 launch` is to pass on all that its nodes print, and to speak in its usual form.
const LAUNCH_SETTINGS: [(&str, &str); 2] = [
    ("OVERRIDE_LAUNCH_PROCESS_OUTPUT", "screen"),
    ("OVERRIDE_LAUNCH_SCREEN_FORMAT", "[{levelname}] [{name}]: {msg}"),
];

pub struct Launch<'a> {
    pub command: &'a CommandLine,
    pub target: &'a Target,
    pub folder: &'a Path,
    pub transport: &'a Settings,
    pub domain: u32,
    /// The namespace to put it under, or empty.
    pub prefix: &'a str,
    /// How many robots share the machine's memory.
    pub copies: usize,
    pub warp: Option<&'a Warp>,
    pub remap: Option<&'a Remap>,
}

/// The program to start, and its arguments.
pub(super) fn words(command: &CommandLine) -> Result<Vec<OsString>, TargetError> {
    let given: Vec<&str> = command.words.iter().map(String::as_str).collect();
    Ok(match given.as_slice() {
        [line] if command.shell => vec!["bash".into(), "-c".into(), line.into()],
        // Started directly: it is quicker, shows the real exit status, and needs no ros2cli.
        ["ros2", "run", package, executable, rest @ ..] if !package.starts_with('-') => {
            let program = installed::executable(package, executable)?;
            std::iter::once(program.into()).chain(rest.iter().map(OsString::from)).collect()
        }
        _ => given.iter().map(OsString::from).collect(),
    })
}

/// On fast clocks, a thread with real-time priority would starve everything else. And a fuzzed
/// parameter must not make an autopilot set this machine's clock.
fn drop_privileges() -> std::io::Result<()> {
    const CAP_SYS_NICE: libc::c_ulong = 23;
    const CAP_SYS_TIME: libc::c_ulong = 25;
    // SAFETY: the limit outlives the call. Only root may drop a capability, and only root has them.
    unsafe {
        libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_NICE);
        libc::prctl(libc::PR_CAPBSET_DROP, CAP_SYS_TIME);
        libc::setrlimit(libc::RLIMIT_RTPRIO, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    Ok(())
}

impl Launch<'_> {
    fn words(&self) -> Result<Vec<OsString>, TargetError> {
        let mut words = words(self.command)?;
        if !self.prefix.is_empty() {
            let moved = GLOBAL_TOPICS.map(|topic| format!("{topic}:={}{topic}", self.prefix));
            words.push("--ros-args".into());
            for rule in std::iter::once(format!("__ns:={}", self.prefix)).chain(moved) {
                words.extend(["-r".into(), rule.into()]);
            }
        }
        Ok(words)
    }

    fn keeper(&self, words: &[OsString]) -> Result<Command, TargetError> {
        let mut keeper = Command::new(installed::own_executable("keeper")?);
        keeper
            .args(words)
            .current_dir(self.folder)
            .envs(LAUNCH_SETTINGS)
            .env("PYTHONUNBUFFERED", "1");
        for (name, value) in self.target.env() {
            if name == "ROS_DOMAIN_ID" || self.transport.iter().any(|(ours, _)| *ours == name) {
                return Err(TargetError::ReservedVariable(name.to_owned()));
            }
            keeper.env(name, value);
        }
        for (name, value) in self.transport {
            match value {
                Some(value) => keeper.env(name, value),
                None => keeper.env_remove(name),
            };
        }
        keeper.env("ROS_DOMAIN_ID", self.domain.to_string());
        let allowance = Allowance::new(self.target.memory, self.copies);
        let own =
            self.target.env().find(|(name, _)| *name == "LD_PRELOAD").map(|(_, list)| list.into());
        // The robot's own stay first, as a sanitizer's runtime must.
        let mut preloaded = own.or_else(|| std::env::var_os("LD_PRELOAD")).unwrap_or_default();
        let ours =
            installed::preloadable("librobofuzz_preload.so").filter(|_| !self.target.hardware);
        let (warp, dial) = self.warp.and_then(Warp::environment).unzip();
        keeper.envs(self.remap.into_iter().flat_map(Remap::environment));
        for library in
            ours.into_iter().chain(warp).chain(self.remap.map(|remap| remap.library.clone()))
        {
            preloaded.extend([" ".into(), OsString::from(library)]);
        }
        keeper.env(PRELOAD, preloaded).envs(dial);
        if !self.target.hardware {
            // SAFETY: its system calls are safe between fork and exec.
            unsafe { keeper.pre_exec(drop_privileges) };
        }
        keeper.env(ALLOWANCE, serde_json::json!(allowance).to_string());
        // A group of its own keeps Ctrl-C from the robot until the bridge has stopped it.
        keeper.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(keeper)
    }
}

/// Dropping it asks the robot to end, and waits until all of it has.
pub struct Process {
    keeper: Child,
    group: Pid,
    scratch: PathBuf,
    output: Output,
    watch: Watch,
    counters: Counters,
}

impl Process {
    pub fn start(launch: &Launch) -> Result<Self, TargetError> {
        let words = launch.words()?;
        let failed = |cause: String| TargetError::Start {
            program: words[0].to_string_lossy().into_owned(),
            cause,
        };
        let counters = Counters::new().map_err(|e| failed(format!("no shared memory: {e}")))?;
        let keeper = launch.keeper(&words)?.envs(counters.environment()).spawn();
        let mut keeper = keeper.map_err(|e| failed(e.to_string()))?;
        let (stdout, stderr) = (keeper.stdout.take(), keeper.stderr.take());
        let ready = launch.target.ready.as_ref();
        let output = Output::awaiting(ready.and_then(|ready| ready.output.as_deref()));
        std::thread::spawn({
            let output = output.clone();
            move || stdout.into_iter().for_each(|stdout| output.read(stdout))
        });
        let (sender, reports) = channel();
        std::thread::spawn(move || {
            let lines = stderr.into_iter().flat_map(|stderr| BufReader::new(stderr).lines());
            let mut reports =
                lines.map_while(Result::ok).filter_map(|line| serde_json::from_str(&line).ok());
            reports.try_for_each(|report| sender.send(report))
        });
        let cause = match reports.recv() {
            Ok(Report::Started { group, scratch }) => {
                return Ok(Self {
                    keeper,
                    group: Pid::from_raw(group),
                    scratch,
                    watch: Watch::new(reports, output.clone()),
                    output,
                    counters,
                });
            }
            Ok(Report::NotStarted(cause)) => cause,
            _ => "its keeper ended at once".to_owned(),
        };
        drop(keeper.wait());
        Err(failed(cause))
    }

    /// What has gone wrong since the last call. Nothing follows a fatal incident. It waits only
    /// for the rest of a report that has begun, and then for less than two seconds.
    pub fn next_incident(&mut self) -> Option<Incident> {
        self.watch.next_incident()
    }

    /// Start-up is over: memory growth counts from here.
    pub fn mark_ready(&mut self) {
        self.order(READY);
    }

    /// The end of what it has printed since the last call.
    pub fn take_output(&mut self) -> String {
        self.output.lock().take_fresh()
    }

    /// What it has run since the last call, if it was built to say.
    pub fn take_coverage(&self) -> Coverage {
        self.counters.take()
    }

    /// Whether it has printed `target.ready.output`, if there is one.
    pub fn has_printed(&self) -> bool {
        self.output.lock().has_printed()
    }

    /// Fails if any of its processes holds hardware or talks to another machine.
    pub fn check_harmless(&self) -> Result<(), TargetError> {
        guard::check(self.keeper.id() as i32)
    }

    pub fn resident_bytes(&self) -> u64 {
        let all = tree::descendants(self.keeper.id() as i32);
        all.iter().map(|stat| stat.rss * procfs::page_size()).sum()
    }

    /// How long its threads have waited for a processor, all together.
    pub fn queued_time(&self) -> Duration {
        let all = tree::descendants(self.keeper.id() as i32).into_iter();
        let threads = all
            .filter_map(|stat| procfs::process::Process::new(stat.pid).ok()?.tasks().ok())
            .flatten();
        Duration::from_nanos(
            threads.filter_map(|thread| Some(thread.ok()?.schedstat().ok()?.run_delay)).sum(),
        )
    }

    /// Only to one of its own processes. A death by SIGKILL is then no incident.
    pub fn signal(&mut self, pid: i32, signal: Signal) -> bool {
        let is_own = tree::descendants(self.keeper.id() as i32).iter().any(|stat| stat.pid == pid);
        if is_own && signal == Signal::SIGKILL {
            self.watch.excuse(pid);
        }
        is_own && kill(Pid::from_raw(pid), signal).is_ok()
    }

    /// The robot runs for as long as any process has this open.
    pub fn lifeline(&self) -> Option<BorrowedFd<'_>> {
        self.keeper.stdin.as_ref().map(AsFd::as_fd)
    }

    /// Ends it without the seconds that an orderly shutdown can take.
    pub fn kill(mut self) {
        self.order(KILL);
    }

    fn order(&mut self, order: u8) {
        if let Some(orders) = &mut self.keeper.stdin {
            drop(orders.write_all(&[order]));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the keeper's standard input first.
        if !self.keeper.wait().is_ok_and(|status| status.success()) {
            let _ = killpg(self.group, Signal::SIGKILL);
            drop(std::fs::remove_dir_all(&self.scratch));
        }
    }
}
