//! Turns the keeper's reports and the robot's output into incidents. Several witnesses may tell of
//! one death, and one death leads to others, so only the first fatal incident is told.

/// A regular expression that is compiled once.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($text).expect("a valid pattern"));
        &*PATTERN
    }};
}

mod death;
mod frame;
mod launcher;
mod output;
mod sanitizer;
mod site;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::keeper::{Ending, Report};
use super::memory::Overrun;
use super::program::Role;
use crate::trace::EventKind;
pub use output::Output;

const SHOWN_LINES: usize = 15;
const SHOWN_CHARS: usize = 300;
const KEPT_ENDINGS: usize = 64;
/// How long to wait for a sanitizer to finish its report, and for a death's second witness.
const PATIENCE: Duration = Duration::from_millis(600);
/// Output has been read to its end after this long a pause, or after `SETTLE` if it never pauses.
const PAUSE: Duration = Duration::from_millis(25);
const SETTLE: Duration = Duration::from_millis(100);
/// What a process printed longer before its death did not cause it.
const CAUSE_AGE: Duration = Duration::from_secs(5);

/// Something that went wrong with a robot's processes.
#[derive(Debug, Clone, PartialEq)]
pub struct Incident {
    /// Crash, Memory or Sanitizer; none if the whole robot ended with status 0.
    pub kind: Option<EventKind>,
    /// Equal for repeats of one fault.
    pub subject: String,
    /// A sentence, and then what was printed about it, indented.
    pub detail: String,
    /// The robot must be restarted.
    pub fatal: bool,
}

pub struct Watch {
    reports: Receiver<Report>,
    output: Output,
    /// The latest, oldest first.
    endings: VecDeque<Ending>,
    /// The first of all endings to be a failure.
    failure: Option<Ending>,
    overrun: Option<Overrun>,
    found: VecDeque<Incident>,
    /// No process is left.
    gone: bool,
    /// A fatal incident has been told.
    over: bool,
}

impl Watch {
    pub(super) fn new(reports: Receiver<Report>, output: Output) -> Self {
        Self {
            reports,
            output,
            endings: VecDeque::new(),
            failure: None,
            overrun: None,
            found: VecDeque::new(),
            gone: false,
            over: false,
        }
    }

    /// A step is about to kill that process.
    pub fn excuse(&mut self, pid: i32) {
        self.output.lock().killed.push(pid);
    }

    /// It was killed by a step, or passes such a death on, or was asked to end because of one.
    fn is_excused(&mut self, ending: &Ending) -> bool {
        let first = death::blame(ending.clone(), self.endings.make_contiguous());
        self.output.lock().excuses(&first)
    }

    pub fn next_incident(&mut self) -> Option<Incident> {
        if self.over {
            return None;
        }
        if self.found.is_empty() && self.is_troubled() {
            self.investigate();
        }
        let incident = self.found.pop_front()?;
        self.over = incident.fatal;
        Some(incident)
    }

    fn is_troubled(&mut self) -> bool {
        // A report belongs to the case in which it begins.
        self.wait(PATIENCE, |watch| {
            watch.gone || !watch.output.lock().sanitizers.is_printing(PATIENCE)
        });
        let run_failed = self.output.lock().run_code.is_some() && self.run_death().is_some();
        let mut printed = self.output.lock();
        let told = printed.sanitizers.has_waiting() || printed.launch_death.is_some();
        told || run_failed || self.gone || self.failure.is_some() || self.overrun.is_some()
    }

    /// Takes in the keeper's reports until `done`, or for `limit`.
    fn wait(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        loop {
            self.receive();
            if done(self) || start.elapsed() >= limit {
                return;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn receive(&mut self) {
        loop {
            match self.reports.try_recv() {
                // What ends after an overrun was killed by the keeper.
                Ok(Report::Ended(ending)) if self.overrun.is_none() => {
                    if self.failure.is_none()
                        && death::is_failure(&ending)
                        && !self.is_excused(&ending)
                    {
                        self.failure = Some(ending.clone());
                    }
                    if self.endings.len() == KEPT_ENDINGS {
                        self.endings.pop_front();
                    }
                    self.endings.push_back(ending);
                }
                Ok(Report::Overrun(overrun)) => self.overrun = Some(overrun),
                Ok(_) => {}
                Err(error) => return self.gone = error == TryRecvError::Disconnected,
            }
        }
    }

    fn settle(&mut self) {
        let start = Instant::now();
        self.wait(SETTLE, |watch| {
            start.elapsed() >= PAUSE && watch.output.lock().is_quiet_for(PAUSE)
        });
    }

    fn investigate(&mut self) {
        self.settle();
        let death = self.death();
        let mut printed = self.output.lock();
        let mut label = String::new();
        if let Some(ending) = &death {
            printed.finish_line();
            let launched =
                [ending.pid, ending.parent].iter().find_map(|pid| printed.launched.get(pid));
            label = launched.cloned().unwrap_or_default();
            printed.sanitizers.abandon(&label);
        }
        let last = death.as_ref().and_then(|_| printed.sanitizers.take_last(&label, CAUSE_AGE));
        let fatal = match (last, death) {
            (Some(report), _) => Some(Incident { fatal: true, ..report }),
            (None, Some(ending)) => {
                let code = ending.code.unwrap_or_default();
                let all = printed.lines(&label, Duration::MAX);
                let site = site::find(&printed.lines(&label, CAUSE_AGE), code)
                    .or_else(|| site::uncaught(&all, code));
                Some(death::incident(&ending.program.name, code, site, &last_lines(&all)))
            }
            (None, None) => match self.overrun.take() {
                Some(Overrun { subject, detail }) => {
                    Some(Incident { kind: Some(EventKind::Memory), subject, detail, fatal: true })
                }
                None => self.gone.then(|| {
                    printed.finish_line();
                    let subject = "the robot exited with status 0".to_owned();
                    let detail = subject.clone() + &last_lines(&printed.lines("", Duration::MAX));
                    Incident { kind: None, subject, detail, fatal: true }
                }),
            },
        };
        // Earlier reports come first, since nothing follows a fatal incident.
        self.found.extend(std::iter::from_fn(|| printed.sanitizers.take()).chain(fatal));
    }

    /// The first process to have failed, once each witness has had time to speak.
    fn death(&mut self) -> Option<Ending> {
        if self.overrun.is_some() && self.failure.is_none() {
            return None;
        }
        let ending =
            self.launch_death().or_else(|| self.failure.clone()).or_else(|| self.run_death())?;
        let mut ending = death::blame(ending, self.endings.make_contiguous());
        // The keeper may have missed a node that failed at once, but `ros2 run` has not.
        if let (Role::Runner, Some((_, code))) = (ending.program.role, self.output.lock().run_code)
        {
            ending.code = Some(code);
        }
        Some(ending)
    }

    fn launch_death(&mut self) -> Option<Ending> {
        let told = |watch: &Self| watch.output.lock().launch_death.clone();
        let launched = |ending: &Ending| self.output.lock().launched.contains_key(&ending.pid);
        if told(self).is_none() {
            // Its last lines are still on their way through `ros2 launch`.
            self.failure.as_ref().filter(|ending| launched(ending))?;
            self.wait(PATIENCE, |watch| watch.gone || told(watch).is_some());
            self.settle();
        }
        let told = told(self)?;
        // The keeper knows what it really ran, behind any prefix.
        let seen = |watch: &Self| watch.endings.iter().rfind(|seen| seen.pid == told.pid).cloned();
        self.wait(SETTLE, |watch| seen(watch).is_some());
        Some(Ending { code: told.code, ..seen(self).unwrap_or(told) })
    }

    /// `ros2 run` does not say which node failed, but it ends straight after.
    fn run_death(&mut self) -> Option<Ending> {
        let (since, code) = self.output.lock().run_code?;
        let runner = |watch: &Self| {
            let failed =
                |ending: &&Ending| ending.program.role == Role::Runner && ending.code != Some(0);
            watch.endings.iter().rfind(failed).cloned()
        };
        self.wait(PATIENCE.saturating_sub(since.elapsed()), |watch| runner(watch).is_some());
        let runner = runner(self);
        if runner.is_none() && since.elapsed() > CAUSE_AGE {
            self.output.lock().run_code = None;
        }
        Some(Ending { code: Some(code), ..runner? })
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("\n    {}", shortened(line))).collect()
}

fn last_lines(lines: &[&str]) -> String {
    indented(lines[lines.len().saturating_sub(SHOWN_LINES)..].iter().copied())
}
