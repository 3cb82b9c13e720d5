//! One running copy of the robot: its background traffic, and the watch on its processes. The
//! files beside this one add what is done with it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::PlayError;
use super::deliver::Touched;
use super::disturb::Outage;
use super::fence::Fence;
use super::link::Link;
use super::mirror::Mirror;
use super::relay::Relay;
use super::script::Script;
use super::stage::{Audience, Stage};
use crate::case::{MILLISECOND_NS, Span, Step, StepKind};
use crate::inspect::Place;
use crate::interface::InterfaceKind;
use crate::message::Value;
use crate::target::{Process, Remap, Stopper, Warp};
use crate::trace::{Event, EventKind, Recording};

/// The longest that the loop goes without a look at the processes and the stop flag.
pub const TURN: Duration = Duration::from_millis(20);
const GUARD_PERIOD: Duration = Duration::from_millis(500);
const HANG_TIME: Duration = Duration::from_secs(5);
/// A stepped simulator goes this far at once, so that its output fits in the socket's buffer.
const STRIDE_NS: i64 = 500 * MILLISECOND_NS;
const MOST_EVENTS: usize = 100;

pub struct Player<'a> {
    pub stage: &'a Stage<'a>,
    pub place: Place,
    pub script: Arc<Script>,
    /// Before the link. Within a process Fast DDS calls a reader from the writer's own thread, so
    /// the relay must not be publishing while the link's subscriptions are destroyed.
    pub relay: Option<Relay>,
    pub link: Link<'a>,
    /// Before the process, which must still be there when this is dropped.
    pub stopper: Option<Stopper>,
    pub fence: Option<Fence>,
    /// `None` for an attached robot.
    pub process: Option<Process>,
    /// These two and the relay are for a profile with faults.
    pub remap: Option<Remap>,
    pub outages: Vec<Outage>,
    pub touched: Touched,
    /// How many cases with steps it has had.
    pub played: u64,
    /// Those that have been set since the robot started, as they were read back.
    pub parameters: BTreeMap<String, Value>,
    /// The stop command is going out, and nothing may cut it short.
    pub stopping: bool,
    /// The robot's clock, once it is being stepped.
    pub stepped_ns: Option<i64>,
    /// After the process, which maps it as it starts.
    pub warp: Option<Warp>,
    /// Since the worker last cleared them: whether every step and answer came in time, and how long
    /// was spent waiting for the robot's clock.
    pub kept_up: bool,
    pub waited: Duration,
    /// When its nodes were last asked whether they are alive.
    pub probed: Instant,
    /// When each of the background's steps is next due.
    pub background_due_ns: Vec<i64>,
    /// It has not been ready for a case yet.
    pub is_starting: bool,
    /// How long it may take to come to rest, where the profile says what that is.
    pub home_time: Duration,
    events: Vec<Event>,
    /// How the robot ended, if it has.
    end: Option<String>,
    next_guard: Instant,
}

impl<'a> Player<'a> {
    pub fn new(
        stage: &'a Stage,
        place: Place,
        process: Option<Process>,
        warp: Option<Warp>,
        remap: Option<Remap>,
    ) -> Result<Self, PlayError> {
        let faulty = stage.profile.disturbed(StepKind::Fault);
        Ok(Self {
            relay: (!faulty.is_empty()).then(|| Relay::start(place.domain, faulty)),
            remap,
            outages: Vec::new(),
            stopper: None,
            fence: None,
            stage,
            link: Link::new(&place, stage.registry)?,
            place,
            script: Arc::default(),
            process,
            touched: Touched::default(),
            played: 0,
            parameters: BTreeMap::new(),
            stopping: false,
            stepped_ns: None,
            warp,
            kept_up: true,
            waited: Duration::ZERO,
            probed: Instant::now(),
            background_due_ns: Vec::new(),
            is_starting: true,
            home_time: Duration::ZERO,
            events: Vec::new(),
            end: None,
            next_guard: Instant::now(),
        })
    }

    pub fn follow(
        &mut self,
        script: Arc<Script>,
        mirror: Option<&Mirror>,
    ) -> Result<(), PlayError> {
        if !Arc::ptr_eq(&script, &self.script) {
            self.link.connect(&script, mirror)?;
            self.background_due_ns.resize(script.background.steps.len(), i64::MIN);
            self.script = script;
        }
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        self.end.is_some()
    }

    pub fn hang_time(&self) -> Duration {
        self.stage.profile.target.hang_after.map_or(HANG_TIME, Span::duration)
    }

    pub fn note(&mut self, kind: EventKind, subject: String, detail: String) {
        if kind != EventKind::Undelivered || self.events.len() < MOST_EVENTS {
            let time_ns = self.now_ns() - self.link.start_ns;
            self.events.push(Event { kind, time_ns, subject, detail });
        }
    }

    /// One turn of the loop.
    pub fn turn(&mut self, timeout: Duration) -> Result<(), PlayError> {
        let mut timeout = timeout.min(TURN);
        if self.stepped_ns.is_none() {
            let free_ns = self.send_background()?.min(self.drive_clock()?);
            timeout = timeout.min(self.real_time(free_ns));
        }
        self.link.wait(timeout)?;
        self.link.receive(self.dating())?;
        if self.stopping {
            return Ok(());
        } else if self.stage.stopped() {
            return Err(PlayError::Stopped);
        } else if self.stopper.as_mut().is_some_and(Stopper::has_ended) {
            return Err(PlayError::Halted("the stopper has ended".to_owned()));
        }
        self.fence.iter_mut().try_for_each(Fence::look)?;
        self.relay.iter_mut().try_for_each(Relay::check)?;
        while self.end.is_none()
            && let Some(incident) = self.process.as_mut().and_then(Process::next_incident)
        {
            self.end = incident.fatal.then(|| incident.detail.clone());
            if let Some(kind) = incident.kind {
                self.note(kind, incident.subject, incident.detail);
            }
        }
        if let Some(end) = &self.end {
            return Err(PlayError::Ended(end.clone()));
        }
        if Instant::now() >= self.next_guard { self.guard() } else { Ok(()) }
    }

    /// Fails if a robot that should be simulated could move something real.
    pub fn guard(&mut self) -> Result<(), PlayError> {
        if let Some(process) = self.process.as_ref().filter(|_| !self.stage.profile.target.hardware)
        {
            process.check_harmless()?;
        }
        self.next_guard = Instant::now() + GUARD_PERIOD;
        Ok(())
    }

    /// Sends what is due, and returns how long it is until more is.
    pub fn send_background(&mut self) -> Result<i64, PlayError> {
        let (script, now_ns) = (Arc::clone(&self.script), self.now_ns());
        let mut wait_ns = STRIDE_NS;
        for (index, step) in script.background.steps.iter().enumerate() {
            let due_ns = self.background_due_ns[index];
            if due_ns <= now_ns
                && self.link.reaches(InterfaceKind::Subscription, &step.port.name) == Some(true)
            {
                self.link.publish(&step.port.name, &step.cdr_at(self.stamp_ns(now_ns))?, now_ns)?;
                self.background_due_ns[index] = match step.period_ns {
                    0 => i64::MAX,
                    period_ns => due_ns.saturating_add(period_ns).max(now_ns + period_ns / 2),
                };
            }
            let left_ns = self.background_due_ns[index].saturating_sub(now_ns);
            wait_ns = if left_ns > 0 { wait_ns.min(left_ns) } else { wait_ns };
        }
        Ok(wait_ns)
    }

    /// A background message gives way to a step on its topic, and comes back when that is over.
    pub fn hush_background(&mut self, step: &Step) {
        let now_ns = self.now_ns();
        for (own, due_ns) in self.script.background.steps.iter().zip(&mut self.background_due_ns) {
            if own.port == step.port && own.period_ns > 0 {
                *due_ns = now_ns + step.period_ns + own.period_ns;
            }
        }
    }

    /// Waits in real time, and says whether `met` came about.
    pub fn wait_until(
        &mut self,
        limit: Duration,
        met: impl Fn(&Self) -> bool,
    ) -> Result<bool, PlayError> {
        let deadline = Instant::now() + limit;
        while !met(self) {
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(false);
            };
            self.turn(left)?;
        }
        Ok(true)
    }

    /// Like [`Self::wait_until`], but fails with what `unmet` names.
    pub fn require(
        &mut self,
        limit: Duration,
        unmet: impl Fn(&Self) -> Option<String>,
    ) -> Result<(), PlayError> {
        self.wait_until(limit, |player| unmet(player).is_none())?;
        unmet(self).map_or(Ok(()), |what| Err(PlayError::Late(what)))
    }

    /// The messages since the recording began.
    pub fn recording(&self, audience: &Audience) -> Recording {
        let all = audience.topics.iter().any(|topic| topic == "*");
        let channels = self
            .link
            .channels()
            .filter(|channel| all || channel.input || audience.topics.contains(&channel.name));
        Recording {
            target: self.stage.profile.target.label(),
            lockstep: self.stepped_ns.is_some(),
            rate: self.rate(),
            start_ns: self.link.start_ns,
            length_ns: self.now_ns() - self.link.start_ns,
            channels: channels.cloned().collect(),
            coverage: self.process.as_ref().map(Process::take_coverage).unwrap_or_default(),
            ..Recording::default()
        }
    }

    /// Moves what has happened to the processes, and what they have printed, into `recording`.
    pub fn add_events(&mut self, recording: &mut Recording) {
        let within = |event: Event| Event {
            time_ns: event.time_ns.clamp(0, recording.length_ns.max(0)),
            ..event
        };
        recording.events.extend(self.events.drain(..).map(within));
        recording.output.extend(self.process.as_mut().map(Process::take_output));
    }

    /// Ends the robot at once, where nobody would miss its goodbye.
    pub fn discard(mut self) {
        let unseen = self.place.domain != self.stage.users_domain;
        if unseen && !self.stage.profile.target.hardware {
            self.process.take().into_iter().for_each(Process::kill);
        }
    }
}
