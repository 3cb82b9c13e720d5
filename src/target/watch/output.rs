//! What a robot prints, sorted by who printed it. However much that is, only a little is kept.

use std::collections::{HashMap, VecDeque};
use std::io::{ErrorKind, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::launcher::{self, Notice};
use super::sanitizer::Reports;
use crate::target::keeper::Ending;

const KEPT_LINES: usize = 200;
const FRESH_BYTES: usize = 32_000;
/// Longer lines are split. A stack frame with C++ templates in it has to fit.
const LINE_BYTES: usize = 8_000;
const MOST_LAUNCHED: usize = 1_000;

#[derive(Clone)]
pub struct Output(Arc<Mutex<Printed>>);

impl Output {
    pub fn awaiting(text: Option<&str>) -> Self {
        Self(Arc::new(Mutex::new(Printed {
            awaited: text.unwrap_or_default().to_owned(),
            ..Printed::default()
        })))
    }

    pub fn lock(&self) -> MutexGuard<'_, Printed> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads until `source` closes.
    pub fn read(&self, mut source: impl Read) {
        let mut buffer = [0; 16_384];
        loop {
            match source.read(&mut buffer) {
                Ok(count @ 1..) => self.lock().push(&buffer[..count]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => break,
            }
        }
        self.lock().closed = true;
    }
}

#[derive(Default)]
pub struct Printed {
    /// Empty once it has been seen.
    awaited: String,
    /// Enough of the end of the output to find `awaited` across two reads.
    searched: Vec<u8>,
    unfinished: Vec<u8>,
    /// Since `take_fresh`.
    fresh: VecDeque<u8>,
    /// By `ros2 launch`'s label, so that a talkative node cannot push out another's last lines.
    /// All other lines are under the empty label.
    lines: HashMap<String, VecDeque<(Instant, String)>>,
    /// The label of each process that `ros2 launch` has started.
    pub(super) launched: HashMap<i32, String>,
    /// The first of them to have died.
    pub(super) launch_death: Option<Ending>,
    /// Its label, once that belongs to a new process, whose lines must not pass for its last ones.
    respawned: Option<String>,
    /// How the first node to fail under `ros2 run` ended.
    pub(super) run_code: Option<(Instant, i32)>,
    /// The processes that steps have killed.
    pub(super) killed: Vec<i32>,
    pub(super) sanitizers: Reports,
    last_read: Option<Instant>,
    closed: bool,
}

impl Printed {
    pub fn has_printed(&self) -> bool {
        self.awaited.is_empty()
    }

    pub fn take_fresh(&mut self) -> String {
        clean(&Vec::from_iter(self.fresh.drain(..)))
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.last_read = Some(Instant::now());
        self.search(bytes);
        self.fresh.extend(bytes);
        self.fresh.drain(..self.fresh.len().saturating_sub(FRESH_BYTES));
        for &byte in bytes {
            self.unfinished.push(byte);
            if byte == b'\n' || self.unfinished.len() == LINE_BYTES {
                self.finish_line();
            }
        }
    }

    fn search(&mut self, bytes: &[u8]) {
        if self.has_printed() {
            return;
        }
        self.searched.extend(bytes);
        let awaited = self.awaited.as_bytes();
        if self.searched.windows(awaited.len()).any(|window| window == awaited) {
            self.awaited.clear();
        }
        self.searched.drain(..self.searched.len().saturating_sub(self.awaited.len()));
    }

    pub(super) fn finish_line(&mut self) {
        if self.unfinished.is_empty() {
            return;
        }
        let whole = clean(&self.unfinished);
        self.unfinished.clear();
        let (label, line) =
            launcher::unlabel(whole.trim_end(), |label| self.lines.contains_key(label));
        match Notice::parse(line) {
            Some(Notice::Started { label, .. }) if self.has_died(&label) => {
                self.respawned = Some(label)
            }
            _ if self.respawned.as_deref() == Some(label) => {}
            Some(Notice::Started { pid, label }) if self.lines.len() < MOST_LAUNCHED => {
                self.launched.retain(|_, known| *known != label);
                self.launched.insert(pid, label.clone());
                self.lines.insert(label, VecDeque::new());
            }
            Some(Notice::Died(ending)) if self.excuses(&ending) => {}
            Some(Notice::RunFailed(code)) if code == -libc::SIGKILL && !self.killed.is_empty() => {}
            Some(Notice::Died(ending)) if self.launched.contains_key(&ending.pid) => {
                self.launch_death.get_or_insert(ending);
            }
            Some(Notice::RunFailed(code)) => {
                self.run_code.get_or_insert((Instant::now(), code));
            }
            _ => {
                self.sanitizers.read(label, line);
                let lines = self.lines.entry(label.to_owned()).or_default();
                if lines.len() == KEPT_LINES {
                    lines.pop_front();
                }
                lines.push_back((Instant::now(), line.to_owned()));
            }
        }
    }

    pub(super) fn excuses(&self, ending: &Ending) -> bool {
        let is_ordered = [libc::SIGINT, libc::SIGTERM, libc::SIGKILL]
            .iter()
            .any(|signal| ending.code == Some(-signal));
        self.killed.contains(&ending.pid) || is_ordered && !self.killed.is_empty()
    }

    fn has_died(&self, label: &str) -> bool {
        let dead = self.launch_death.as_ref().and_then(|ending| self.launched.get(&ending.pid));
        dead.is_some_and(|dead| dead == label)
    }

    pub(super) fn is_quiet_for(&self, time: Duration) -> bool {
        self.closed || self.last_read.is_none_or(|read| read.elapsed() >= time)
    }

    /// The last lines under `label` that are no older than `age`.
    pub(super) fn lines(&self, label: &str, age: Duration) -> Vec<&str> {
        let lines = self.lines.get(label).into_iter().flatten();
        lines.filter(|(time, _)| time.elapsed() <= age).map(|(_, line)| line.as_str()).collect()
    }
}

/// Without colours, and without NUL, at which a ROS string would end.
fn clean(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace('\0', " ");
    if !text.contains('\x1b') {
        return text;
    }
    pattern!(r"\x1b\[[0-9;]*[mK]").replace_all(&text, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_output_keeps_only_its_end() {
        let output = Output::awaiting(None);
        let flood = std::io::repeat(b'x').take(2_000_000);
        output.read(flood.chain(&b"\n\x1b[31mlast\0\xff\n"[..]));
        let mut printed = output.lock();
        let lines = printed.lines("", Duration::MAX);
        assert_eq!((lines.len(), lines[KEPT_LINES - 1]), (KEPT_LINES, "last \u{fffd}"));
        let fresh = printed.take_fresh();
        assert!(fresh.len() <= FRESH_BYTES && fresh.ends_with("x\nlast \u{fffd}\n"));
        assert_eq!(printed.take_fresh(), "");
    }

    #[test]
    fn awaited_text_is_seen_in_pieces_without_a_newline_and_is_not_forgotten() {
        let output = Output::awaiting(Some("all set"));
        let mut printed = output.lock();
        printed.push(b"not at all s");
        assert!(!printed.has_printed());
        printed.push(b"et");
        assert!(printed.has_printed());
        printed.push(&[b'\n'; 100_000]);
        assert!(printed.has_printed());
        assert!(Output::awaiting(None).lock().has_printed());
    }
}
