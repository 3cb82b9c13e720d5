//! One topic's way through the faults that are in force. Time is passed in.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::{Effect, Fault, numbers};
use crate::message::{FieldPath, MessageType, Value, decode, encode};
use crate::mutate::Random;

const LONGEST_DELAY_S: f64 = 3_600.0;
/// Past this, delayed messages are lost, as from any queue.
const MOST_WAITING_BYTES: usize = 256 << 20;

pub struct Line {
    ty: Arc<MessageType>,
    /// By the number of their steps, which is the order in which they act.
    faults: BTreeMap<usize, Active>,
    last: Vec<u8>,
    /// By faults that have ended.
    released: Vec<Vec<u8>>,
    /// How many faults the case has had.
    begun: usize,
}

struct Active {
    fault: Fault,
    paths: Vec<FieldPath>,
    delay: Duration,
    /// The same in every replay.
    random: Random,
    is_first: bool,
    frozen: Option<Value>,
    /// Each with when it is due. One that waits for its successor has no time.
    waiting: VecDeque<(Option<Instant>, Vec<u8>)>,
    waiting_bytes: usize,
}

impl Line {
    pub fn new(ty: Arc<MessageType>) -> Self {
        Self { ty, faults: BTreeMap::new(), last: Vec::new(), released: Vec::new(), begun: 0 }
    }

    /// The robot's clocks run at `rate`, and a delay is on those.
    pub fn begin(&mut self, step: usize, fault: Fault, rate: f64) {
        let active = Active {
            paths: numbers::chosen(&self.ty, &fault.field),
            // `min` also replaces NaN.
            delay: Duration::from_secs_f64(fault.amount.abs().min(LONGEST_DELAY_S) / rate),
            random: Random::seed_from_u64(0),
            is_first: true,
            frozen: decode(&self.ty, &self.last).ok(),
            waiting: VecDeque::new(),
            waiting_bytes: 0,
            fault,
        };
        self.faults.insert(step, active);
        self.begun += 1;
    }

    /// What it has held back follows at once, as when a link comes back.
    pub fn end(&mut self, step: usize) {
        let waiting = self.faults.remove(&step).into_iter().flat_map(|active| active.waiting);
        self.released.extend(waiting.map(|(_, cdr)| cdr));
    }

    /// The case is over, and nothing of it may reach the next. Returns how many of its faults were in vain,
    /// since the topic has never had a message.
    pub fn clear(&mut self) -> usize {
        self.faults.clear();
        self.released.clear();
        let begun = std::mem::take(&mut self.begun);
        if self.last.is_empty() { begun } else { 0 }
    }

    pub fn is_disturbed(&self) -> bool {
        !self.faults.is_empty()
    }

    /// Takes a message, if one has come, and hands `send` all that is due.
    pub fn pass(&mut self, cdr: Option<&[u8]>, now: Instant, mut send: impl FnMut(&[u8])) {
        self.released.drain(..).for_each(|cdr| send(&cdr));
        if self.is_disturbed() {
            let mut messages = Vec::from_iter(cdr.map(<[u8]>::to_vec));
            for active in self.faults.values_mut() {
                messages = active.pass(messages, &self.ty, now);
            }
            messages.iter().for_each(|cdr| send(cdr));
        } else {
            cdr.into_iter().for_each(send);
        }
        cdr.inspect(|cdr| (*cdr).clone_into(&mut self.last));
    }
}

impl Active {
    fn pass(&mut self, messages: Vec<Vec<u8>>, ty: &MessageType, now: Instant) -> Vec<Vec<u8>> {
        let mut out = Vec::new();
        for cdr in messages {
            match self.fault.effect {
                Effect::Drop | Effect::Pause | Effect::Kill => {}
                Effect::Repeat => out.extend([cdr.clone(), cdr]),
                Effect::Reorder => match self.waiting.pop_front() {
                    Some((_, earlier)) => out.extend([cdr, earlier]),
                    None => self.waiting.push_back((None, cdr)),
                },
                Effect::Delay if self.waiting_bytes + cdr.len() > MOST_WAITING_BYTES => {}
                Effect::Delay => {
                    self.waiting_bytes += cdr.len();
                    self.waiting.push_back((Some(now + self.delay), cdr));
                }
                _ => out.push(self.altered(&cdr, ty).unwrap_or(cdr)),
            }
        }
        while self.waiting.front().is_some_and(|(due, _)| due.is_some_and(|due| due <= now))
            && let Some((_, cdr)) = self.waiting.pop_front()
        {
            self.waiting_bytes -= cdr.len();
            out.push(cdr);
        }
        out
    }

    /// `None` for bytes that are no such message.
    fn altered(&mut self, cdr: &[u8], ty: &MessageType) -> Option<Vec<u8>> {
        let mut message = decode(ty, cdr).ok()?;
        let frozen = self.frozen.get_or_insert_with(|| message.clone());
        let (Fault { effect, amount, .. }, is_first) =
            (&self.fault, std::mem::take(&mut self.is_first));
        for path in &self.paths {
            let mut old = Vec::new();
            if *effect == Effect::Freeze {
                path.numbers(frozen, &mut old);
            }
            let mut old = old.into_iter();
            numbers::change(path, &mut message, &mut |x| match effect {
                Effect::Bias => x + amount,
                Effect::Spike if is_first => x + amount,
                Effect::Scale => x * amount,
                Effect::Noise => x + amount * self.random.sample::<f64, _>(StandardNormal),
                Effect::Corrupt => *amount,
                _ => old.next().unwrap_or(x),
            });
        }
        encode(ty, &message).ok()
    }
}
