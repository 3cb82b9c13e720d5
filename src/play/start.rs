//! Brings a robot that has just been started to the point where it takes input.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::PlayError;
use super::deliver::Patience;
use super::mirror::Mirror;
use super::player::{Player, TURN};
use super::script::Script;
use crate::case::{Span, StepKind};
use crate::inspect::STARTUP;
use crate::interface::{InterfaceKind, Standard, absolute};
use crate::message::Plain;

/// A greeting that goes unanswered is sent again, with twice the patience.
const GREETING_TIME: Duration = Duration::from_millis(100);
/// How long a node may be missing once the robot's topics are there. One whose name has its
/// process id in it never comes back.
const NODE_TIME: Duration = Duration::from_secs(1);

impl Player<'_> {
    pub fn startup_time(&self) -> Duration {
        self.stage.profile.target.startup.map_or(STARTUP, Span::duration)
    }

    pub fn await_output(&mut self) -> Result<(), PlayError> {
        self.require(self.startup_time(), |player| {
            let silent = player.process.as_ref().is_some_and(|process| !process.has_printed());
            silent.then(|| "print the text of target.ready.output".to_owned())
        })
    }

    /// Wakes the robot as far as the inspector needs, until it has described all of it. `None` if
    /// it did not fit its prefix. Only the robot that is `inspected` is woken here.
    pub fn await_script(
        &mut self,
        inspected: bool,
        mirror: Option<&Mirror>,
    ) -> Result<Option<Arc<Script>>, PlayError> {
        loop {
            let mut briefing = self.stage.briefing();
            if briefing.script.is_some()
                || (inspected && briefing.escaped == Some(self.place.start))
            {
                return Ok(briefing.script.clone());
            }
            let draft =
                briefing.draft.take_if(|(start, _)| inspected && *start == self.place.start);
            drop(briefing);
            if let Some((_, draft)) = draft {
                let new_steps = draft.prelude.steps.len() > self.script.prelude.steps.len();
                self.follow(Arc::clone(&draft), mirror)?;
                self.guard()?;
                self.wake()?;
                if new_steps {
                    self.perform(&draft.prelude, Patience::Fixed(self.startup_time()))?;
                }
            }
            self.turn(TURN / 4)?;
        }
    }

    fn wake(&mut self) -> Result<(), PlayError> {
        let script = Arc::clone(&self.script);
        for step in &script.wake.steps {
            self.greet(&Standard::GET_STATE.of(&step.port.name))?;
        }
        self.perform(&script.wake, Patience::Fixed(self.startup_time()))
    }

    /// Seeing the robot's endpoints does not mean that it has seen ours, and until it has, what it
    /// sends is lost. An answer shows that it has, and that it has finished starting up.
    fn greet(&mut self, service: &str) -> Result<(), PlayError> {
        let limit = self.startup_time();
        self.require(limit, |player| {
            (!player.link.can_call(service)).then(|| format!("offer {service}"))
        })?;
        let (began, mut patience) = (Instant::now(), GREETING_TIME);
        while began.elapsed() < limit {
            self.send_plain(service, &Plain::Null)?;
            if self.wait_until(patience, |player| player.is_answered(service))? {
                return Ok(());
            }
            patience *= 2;
        }
        Err(PlayError::Late(format!("answer {service}")))
    }

    /// Those that are there, and those that are due. Says whether there was any.
    fn greet_nodes(&mut self, is_due: impl Fn(&str) -> bool) -> Result<bool, PlayError> {
        let (script, mut greeted) = (Arc::clone(&self.script), false);
        for node in script.responsive_nodes() {
            let service = Standard::GET_PARAMETERS.of(node);
            let patience = if is_due(node) { NODE_TIME } else { Duration::ZERO };
            if self.wait_until(patience, |player| player.link.can_call(&service))? {
                self.greet(&service)?;
                greeted = true;
            }
        }
        Ok(greeted)
    }

    /// Waits until the link reaches all that the robot had when it was described, or only the
    /// part of it that is there `before_prelude`.
    pub fn await_interfaces(
        &mut self,
        limit: Duration,
        before_prelude: bool,
    ) -> Result<(), PlayError> {
        let script = Arc::clone(&self.script);
        let first = script.prelude.steps.first().filter(|_| before_prelude).map(|step| &step.port);
        self.require(limit, |player| {
            let mut awaited = script.core.interfaces.iter().filter(|one| match first {
                Some(port) => port.name == one.name,
                None => one.kind != InterfaceKind::Parameter,
            });
            let absent =
                awaited.find(|one| player.link.reaches(one.kind, &one.name) == Some(false))?;
            Some(format!("connect to {}", absent.name))
        })
    }

    /// Waits for a robot that has just been started, and checks it before anything is sent.
    pub fn await_ready(&mut self) -> Result<(), PlayError> {
        let (script, limit) = (Arc::clone(&self.script), self.startup_time());
        self.guard()?;
        self.wake()?;
        self.await_interfaces(limit, true)?;
        self.guard()?;
        // A node that the prelude is yet to start is not waited for.
        let has_prelude = !script.prelude.steps.is_empty();
        let first = script.prelude.steps.first().map(|step| &step.port);
        let is_due = |node: &str| {
            let mut ends = script.core.interfaces.iter();
            first.is_none_or(|port| ends.any(|end| end.node == node && end.name == port.name))
        };
        let greeted = self.greet_nodes(is_due)?;
        // Failing that, a call that may be repeated. Neither is a guess: the profile names it.
        let resets =
            script.reset.steps.iter().filter(|_| self.stage.profile.target.reset.is_some());
        let mut bare = resets
            .map(|step| &step.port)
            .filter(|port| port.kind == StepKind::Call && port.ty.fields.is_empty());
        if let Some(port) = script.advance.as_ref().or(bare.next().filter(|_| !greeted)) {
            self.greet(&port.name)?;
        }
        self.take_clock(limit)?;
        self.perform(&script.prelude, Patience::Fixed(limit))?;
        self.await_interfaces(limit, false)?;
        if has_prelude {
            self.greet_nodes(|_| true)?;
        }
        self.await_signs(Instant::now() + limit)?;
        self.forget_changes();
        self.process.iter_mut().for_each(|process| process.mark_ready());
        self.guard()
    }

    /// Waits for managers to activate their nodes, and for the profile's own signs of readiness.
    fn await_signs(&mut self, deadline: Instant) -> Result<(), PlayError> {
        let script = Arc::clone(&self.script);
        let ready = self.stage.profile.target.ready.clone().unwrap_or_default();
        let topic = ready.topic.as_deref().map(absolute);
        let topic =
            topic.and_then(|name| script.robot.find(InterfaceKind::Publication, &name).ok());
        let topic = topic.map(|topic| topic.name.clone());
        loop {
            let silent = topic.iter().find(|topic| {
                self.link.outputs.get(*topic).is_some_and(|output| output.latest().is_none())
            });
            let mut unmet = silent.map(|topic| format!("publish on {topic}"));
            for (node, facts) in script.core.nodes.iter().filter(|(_, facts)| facts.state != 0) {
                if unmet.is_none() && self.state_of(node, Patience::Fuzzing)? != facts.state {
                    unmet = Some(format!("bring up {node}"));
                }
            }
            match unmet {
                None => return Ok(()),
                Some(what) if Instant::now() > deadline => return Err(PlayError::Late(what)),
                Some(_) => self.tick()?,
            }
        }
    }
}
