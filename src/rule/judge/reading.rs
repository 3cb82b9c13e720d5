//! Takes a recording a message at a time, so that a case and a bag of any size are read alike.

use super::{AT_REST, Judge, bare};
use crate::message::{Bulk, MessageType, Value, decode_into};
use crate::rule::check::{Examination, Sample};
use crate::rule::numbers::Numbers;
use crate::rule::series::Series;
use crate::rule::signal::Tap;
use crate::rule::{Feedback, Row, Ruling, prose};
use crate::trace::{Channel, Event};

/// What has been read from one recording so far. It keeps the signals' numbers, and no message.
pub struct Reading<'a> {
    judge: &'a Judge,
    lanes: Vec<Lane<'a>>,
    /// In the order of the book's signals.
    pub(super) series: Vec<Series>,
    /// For each signal, why its series is not whole.
    pub(super) faults: Vec<Option<String>>,
    pub(super) examination: Examination,
    scratch: Vec<f64>,
}

/// All that can be settled about a channel before its messages come.
struct Lane<'a> {
    channel: &'a Channel,
    /// Or why its messages cannot be decoded.
    ty: Result<&'a MessageType, String>,
    signals: Vec<usize>,
    checked: bool,
    bulk: Bulk,
    /// The latest message, whose memory the next one reuses.
    message: Value,
}

impl<'a> Reading<'a> {
    pub(super) fn new(judge: &'a Judge, start_ns: i64) -> Self {
        Self {
            judge,
            lanes: Vec::new(),
            series: judge.taps.iter().map(Tap::empty_series).collect(),
            faults: vec![None; judge.taps.len()],
            examination: judge.examiner.start(start_ns),
            scratch: Vec::new(),
        }
    }

    /// The lane to feed `channel`'s messages into, or `None` if nothing reads them. Unless it is
    /// `checked`, only signals do. The samples that `channel` itself holds are not looked at.
    pub fn open(&mut self, channel: &'a Channel, checked: bool) -> Option<usize> {
        self.open_as(channel, checked, self.judge.type_of(channel))
    }

    /// Like [`Self::open`], for a channel whose messages cannot be decoded, because of `cause`.
    pub fn open_unreadable(
        &mut self,
        channel: &'a Channel,
        checked: bool,
        cause: &str,
    ) -> Option<usize> {
        self.open_as(channel, checked, Err(cause.to_owned()))
    }

    fn open_as(
        &mut self,
        channel: &'a Channel,
        checked: bool,
        ty: Result<&'a MessageType, String>,
    ) -> Option<usize> {
        let signals = self.judge.book.signals.iter().enumerate();
        let signals: Vec<usize> = signals
            .filter(|(_, signal)| bare(&signal.topic) == bare(&channel.name))
            .map(|(at, _)| at)
            .collect();
        let checked = checked
            && match ty {
                Ok(ty) => self.examination.reads(channel, ty),
                Err(_) => !channel.input,
            };
        if signals.is_empty() && !checked {
            return None;
        }
        // No check looks into an array of bytes.
        let bulk = if signals.is_empty() { Bulk::Skip } else { Bulk::Keep };
        self.lanes.push(Lane {
            channel,
            ty,
            signals,
            checked,
            bulk,
            message: Value::Message(Vec::new()),
        });
        Some(self.lanes.len() - 1)
    }

    /// Decodes one message once, for every signal and check that reads it. A topic's messages
    /// must come in order of time; topics may interleave.
    pub fn feed(&mut self, lane: usize, time_ns: i64, cdr: &[u8]) {
        let Err(cause) = self.observe(lane, time_ns, cdr) else {
            return;
        };
        let lane = &self.lanes[lane];
        let (topic, time) = (bare(&lane.channel.name), prose::time(time_ns));
        let reason = format!("/{topic} could not be read at {time}: {cause}");
        for &signal in &lane.signals {
            self.faults[signal].get_or_insert_with(|| reason.clone());
        }
        if lane.checked {
            self.examination.miss(&reason);
        }
    }

    fn observe(&mut self, lane: usize, time_ns: i64, cdr: &[u8]) -> Result<(), String> {
        let lane = &mut self.lanes[lane];
        let (channel, ty) = (lane.channel, lane.ty.clone()?);
        if lane.signals.is_empty() && self.examination.skim(channel, ty, time_ns, cdr) {
            return Ok(());
        }
        decode_into(ty, cdr, lane.bulk, &mut lane.message).map_err(|error| error.to_string())?;
        let message = &lane.message;
        for &signal in &lane.signals {
            let series = &mut self.series[signal];
            self.judge.taps[signal].sample(time_ns, message, series, &mut self.scratch);
        }
        if lane.checked {
            self.examination.observe(&Sample { channel, ty, time_ns, message });
        }
        Ok(())
    }

    /// The highest finite value that each took. One that had none is left out.
    pub(super) fn feedback(&self, length_ns: i64) -> Feedback {
        let book = &self.judge.book;
        let highest = book.feedback.iter().filter_map(|(name, number)| {
            let numbers = Numbers::new(book, *number, &self.series, length_ns);
            let values = numbers.series(*number).rows().flat_map(|(_, row)| row).copied();
            Some((name.clone(), values.filter(|value| value.is_finite()).reduce(f64::max)?))
        });
        highest
            .chain(book.pairs.iter().filter_map(|pair| pair.feedback(&self.series, length_ns)))
            .collect()
    }

    pub fn rows(&self) -> Vec<Row> {
        self.judge.book.rows(&self.series)
    }

    /// The rulings on all that was fed, in the order of [`Judge::judge`].
    pub fn finish(self, length_ns: i64, events: &[Event]) -> Vec<Ruling> {
        let judge = self.judge;
        let mut rulings = judge.rule_on(&self, length_ns, events);
        for ruling in rulings.iter_mut().filter(|r| judge.failed_so_at_rest(r)) {
            ruling.subject = AT_REST.to_owned();
        }
        rulings.extend(judge.examiner.rulings(self.examination, events));
        rulings
    }
}
