//! Picks sanitizers' reports out of a robot's output, a line at a time.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::{Duration, Instant};

use super::{Incident, frame, indented, site};
use crate::trace::EventKind;

const KEPT_LINES: usize = 400;
const SHOWN_LINES: usize = 40;
const MOST_WAITING: usize = 64;
/// Looking up the symbols of a large program can take seconds.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);

struct Report {
    sanitizer: String,
    kind: String,
    /// The sanitizer ends the process after it.
    fatal: bool,
    /// UndefinedBehaviorSanitizer begins with a place.
    place: Option<String>,
    lines: Vec<String>,
    begun: Instant,
}

impl Report {
    fn begin(line: &str) -> Option<Self> {
        if !line.contains("Sanitizer: ") && !line.contains(": runtime error: ") {
            return None;
        }
        let titled = pattern!(r"^(==\d+== ?ERROR|WARNING): (\w+Sanitizer): (.+?)( on | \(|:|$)");
        let undefined = pattern!(r"^(/[^:]*|[^\s:]+)(:\d+)?(?::\d+)?: runtime error: ([^:]+)");
        let (sanitizer, kind, fatal, place) = if let Some(found) = titled.captures(line) {
            (found[2].to_owned(), site::mask(&found[3]), &found[1] != "WARNING", None)
        } else {
            let found = undefined.captures(line)?;
            let place = found.get(2).map(|number| format!("{}{}", &found[1], number.as_str()));
            ("UndefinedBehaviorSanitizer".to_owned(), site::mask(&found[3]), false, place)
        };
        Some(Self { sanitizer, kind, fatal, place, lines: Vec::new(), begun: Instant::now() })
    }

    fn stacks(&self) -> Vec<Vec<frame::Frame<'_>>> {
        let mut stacks: Vec<Vec<_>> = Vec::new();
        for frame in self.lines.iter().filter_map(|line| frame::Frame::parse(line)) {
            match stacks.last_mut() {
                Some(stack) if frame.depth > 0 => stack.push(frame),
                _ => stacks.push(vec![frame]),
            }
        }
        stacks
    }

    fn places(&self) -> Vec<String> {
        let own = self.place.as_deref().filter(|place| frame::is_own(place));
        if let Some(place) = own {
            return vec![frame::short(place)];
        }
        // Either of the two accesses of a race may come first.
        let count = if self.kind == "data race" { 2 } else { 1 };
        let stacks = self.stacks();
        let places = stacks.iter().take(count).filter_map(|stack| {
            let frame = stack.iter().find(|frame| frame.is_own()).or(stack.first())?;
            // The stack runs out at any line of a function that calls itself.
            Some(if self.kind == "stack-overflow" { frame.function() } else { frame.place() })
        });
        let mut places = Vec::from_iter(places.collect::<BTreeSet<_>>());
        if places.is_empty() {
            places.extend(self.place.as_deref().map(frame::short));
        }
        places
    }

    /// What one wild pointer is called depends on where it happens to land.
    fn family(&self) -> &str {
        let wild = pattern!(r"buffer-(over|under)flow|use-after-|^SEGV|^unknown-crash");
        if self.sanitizer == "AddressSanitizer" && wild.is_match(&self.kind) {
            "bad access"
        } else {
            &self.kind
        }
    }

    fn incident(&self) -> Incident {
        let places = self.places().join(" and ");
        let at = if places.is_empty() { "" } else { " at " };
        let [subject, title] = [self.family(), &self.kind]
            .map(|kind| format!("{}: {kind}{at}{places}", self.sanitizer));
        // Deep frames would leave no room for the other stacks, such as where memory was freed.
        let shown = (self.lines.iter().map(String::as_str))
            .filter(|line| {
                frame::Frame::parse(line)
                    .is_none_or(|frame| frame.depth < 3 || frame.depth < 16 && frame.is_own())
            })
            .take(SHOWN_LINES);
        Incident {
            kind: Some(EventKind::Sanitizer),
            detail: title + &indented(shown),
            subject,
            fatal: self.fatal,
        }
    }
}

#[derive(Default)]
pub struct Reports {
    /// By the label of who is printing it.
    open: HashMap<String, Report>,
    waiting: VecDeque<Incident>,
    /// For each label under which a report is the last thing printed.
    last: HashMap<String, (Instant, Incident)>,
}

impl Reports {
    pub fn read(&mut self, label: &str, line: &str) {
        if line.trim_matches('=').is_empty() {
            return;
        }
        self.last.remove(label);
        if let Some(report) = Report::begin(line) {
            self.abandon(label);
            self.open.insert(label.to_owned(), report);
        }
        let Some(report) = self.open.get_mut(label) else {
            return;
        };
        if let Some(summary) = line.strip_prefix("SUMMARY: ") {
            // The summary has a fixed name for what the first line says in a sentence.
            let named = pattern!(r"^(?:Address|UndefinedBehavior)Sanitizer: ([A-Za-z][\w-]+)");
            if let Some(found) =
                named.captures(summary).filter(|found| &found[1] != "undefined-behavior")
            {
                report.kind = found[1].to_owned();
            }
            self.finish(label);
        // A line in brackets is the log of another thread or process.
        } else if report.lines.len() < KEPT_LINES && !line.starts_with('[') {
            report.lines.push(line.to_owned());
        }
    }

    fn finish(&mut self, label: &str) {
        let Some(incident) = self.open.remove(label).map(|report| report.incident()) else {
            return;
        };
        self.last.insert(label.to_owned(), (Instant::now(), incident.clone()));
        let repeat = self.waiting.iter().any(|other| other.subject == incident.subject);
        if incident.fatal || !repeat {
            self.waiting.truncate(MOST_WAITING);
            self.waiting.push_back(incident);
        }
    }

    /// Gives up waiting for a summary. With no stack either, it was only text that looks alike.
    pub fn abandon(&mut self, label: &str) {
        if self.open.get(label).is_some_and(|report| !report.stacks().is_empty()) {
            self.finish(label);
        }
        self.open.remove(label);
    }

    /// Whether a report that began within `age` is still being printed.
    pub fn is_printing(&self, age: Duration) -> bool {
        self.open.values().any(|report| report.begun.elapsed() < age)
    }

    pub fn has_waiting(&mut self) -> bool {
        let old = self.open.iter().find(|(_, report)| report.begun.elapsed() > ABANDONED_AFTER);
        if let Some(label) = old.map(|(label, _)| label.clone()) {
            self.abandon(&label);
        }
        !self.waiting.is_empty()
    }

    pub fn take(&mut self) -> Option<Incident> {
        self.waiting.pop_front()
    }

    /// Takes the report that a process printed as it died, if there is one.
    pub fn take_last(&mut self, label: &str, age: Duration) -> Option<Incident> {
        let (_, last) = self.last.remove(label).filter(|(time, _)| time.elapsed() < age)?;
        self.waiting.retain(|other| other.subject != last.subject);
        Some(last)
    }
}
