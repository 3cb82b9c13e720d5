//! Plays each order on the target's twins. Each has a worker of its own, on a thread of its own.

mod translate;

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::Scope;
use std::time::Duration;

use super::{Duty, PlayError, Stage, Worker};
use crate::case::{Chain, Order};
use crate::inspect::Place;
use crate::rule::Outcome;
use crate::trace::Recording;
use translate::translate;

/// Short, since background traffic is sent between waits.
const IDLE_TURN: Duration = Duration::from_millis(2);

/// With the twin's name, or with none for the target.
pub type Announce<'a> = &'a (dyn Fn(Option<&str>, &Place) + Sync);
/// Keeps the target going while its twins are waited for.
pub type Idle<'i> = &'i mut dyn FnMut() -> Result<(), PlayError>;

enum News {
    Ready,
    Played(Box<Recording>),
    Failed(PlayError),
}

struct Side<'a> {
    stage: &'a Stage<'a>,
    /// Each with whether it is a trial.
    orders: Sender<(Order, bool)>,
    news: Receiver<News>,
    is_ready: bool,
    recording: Option<Recording>,
}

pub struct Twins<'a>(Vec<Side<'a>>);

impl<'a> Twins<'a> {
    /// Dropping them lets their threads end.
    pub fn start<'s>(
        scope: &'s Scope<'s, 'a>,
        target: &'a Stage,
        index: u32,
        duty: Duty,
        announce: Announce<'a>,
    ) -> Self {
        let sides = target.twins.iter().map(|stage| {
            let ((orders, taken), (tell, news)) = (channel(), channel());
            scope.spawn(move || {
                let served = target.await_own_network().and_then(|()| {
                    serve(Worker::new(stage, index, duty, announce)?, &taken, &tell)
                });
                if let Err(error) = served {
                    drop(tell.send(News::Failed(error)));
                    // The first target is not described until its twins are, and would wait for ever.
                    (duty == Duty::First).then(|| target.close());
                }
            });
            Side { stage, orders, news, is_ready: false, recording: None }
        });
        Self(sides.collect())
    }

    /// Lets the twins that have a veto play first, and then sets all others going. Says why the target
    /// must not play the order, if it must not.
    pub fn begin(
        &mut self,
        order: &Order,
        is_trial: bool,
        idle: Idle,
    ) -> Result<Option<String>, PlayError> {
        self.0.iter_mut().for_each(|side| side.recording = None);
        for side in self.0.iter_mut().filter(|side| side.has_veto()) {
            for part in parts(order) {
                side.await_until(|side| side.is_ready, idle)?;
                side.send(&part, is_trial)?;
                side.await_until(|side| side.recording.is_some(), idle)?;
                if let Some(reason) = side.objection().filter(|_| !part.chain.case.steps.is_empty())
                {
                    return Ok(Some(reason));
                }
            }
        }
        let mut others = Vec::from_iter(self.0.iter_mut().filter(|side| !side.has_veto()));
        others.iter_mut().try_for_each(|side| side.await_until(|side| side.is_ready, idle))?;
        others.iter_mut().try_for_each(|side| side.send(order, is_trial))?;
        Ok(None)
    }

    /// What has stopped the target, if a twin has.
    pub fn failure(&self) -> PlayError {
        let mut failures = self.0.iter().flat_map(|side| {
            side.news.try_iter().filter_map(|news| match news {
                News::Failed(error) if !matches!(error, PlayError::Stopped) => {
                    Some(side.blame(error))
                }
                _ => None,
            })
        });
        failures.next().unwrap_or(PlayError::Stopped)
    }

    /// Each twin's name, and its recording.
    pub fn finish(&mut self, idle: Idle) -> Result<Vec<(String, Recording)>, PlayError> {
        let played = self.0.iter_mut().map(|side| {
            side.await_until(|side| side.recording.is_some(), idle)?;
            Ok((side.name().to_owned(), side.recording.take().unwrap_or_default()))
        });
        played.collect()
    }
}

/// Only an order's last list of steps is recorded, so this has an order that ends with each.
fn parts(order: &Order) -> impl Iterator<Item = Order> {
    let earlier = order
        .chain
        .history
        .iter()
        .map(|case| Order { chain: Chain::from(case.clone()), ..Order::default() });
    earlier.chain(
        (0..=order.after.len())
            .map(|count| Order { after: order.after[..count].to_vec(), ..order.clone() }),
    )
}

fn serve(
    mut worker: Worker,
    orders: &Receiver<(Order, bool)>,
    news: &Sender<News>,
) -> Result<(), PlayError> {
    let tell = |one| news.send(one).map_err(|_| PlayError::Stopped);
    worker.start()?;
    tell(News::Ready)?;
    loop {
        match orders.recv_timeout(IDLE_TURN) {
            Ok((order, is_trial)) => {
                worker.play(&order, is_trial, &mut Twins(Vec::new()), |played| {
                    tell(News::Played(Box::new(played.recording)))
                })?;
                tell(News::Ready)?;
            }
            Err(RecvTimeoutError::Timeout) => worker.idle()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

impl Side<'_> {
    fn name(&self) -> &str {
        self.stage.twin.map_or("", |twin| &twin.name)
    }

    fn has_veto(&self) -> bool {
        self.stage.veto_book.is_some()
    }

    fn blame(&self, error: PlayError) -> PlayError {
        match error {
            PlayError::Stopped => error,
            error => PlayError::Twin(self.name().to_owned(), Box::new(error)),
        }
    }

    fn await_until(&mut self, met: fn(&Self) -> bool, idle: Idle) -> Result<(), PlayError> {
        while !met(self) {
            match self.news.recv_timeout(IDLE_TURN) {
                Ok(News::Ready) => self.is_ready = true,
                Ok(News::Played(recording)) => self.recording = Some(*recording),
                Ok(News::Failed(error)) => return Err(self.blame(error)),
                Err(RecvTimeoutError::Timeout) => idle()?,
                Err(RecvTimeoutError::Disconnected) => return Err(PlayError::Stopped),
            }
        }
        Ok(())
    }

    fn send(&mut self, order: &Order, is_trial: bool) -> Result<(), PlayError> {
        let script = self.stage.briefing().script.clone().unwrap_or_default();
        let own =
            translate(order, self.stage.twin, &script.inputs).map_err(|error| self.blame(error))?;
        (self.is_ready, self.recording) = (false, None);
        // A thread that has ended has said why.
        drop(self.orders.send((own, is_trial)));
        Ok(())
    }

    /// A rule whose condition never held has a margin. One that is unknown without it has seen nothing.
    fn objection(&self) -> Option<String> {
        let (recording, judge) =
            (self.recording.as_ref()?, self.stage.briefing().veto_judge.clone()?);
        let mut rulings = judge.judge(recording).into_iter();
        let doubt = rulings.find(|ruling| {
            ruling.outcome == Outcome::Fail
                || ruling.outcome == Outcome::Unknown && ruling.margin.is_nan()
        });
        let reason = doubt.map(|ruling| format!("{}: {}", ruling.rule, ruling.evidence));
        let reason = reason.or_else(|| Some(recording.events.first()?.detail.clone()))?;
        Some(format!("in the twin {}, {reason}", self.name()))
    }
}
