//! Sends each kind of step, and undoes those that outlast a reset.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::PlayError;
use super::pace::LATEST_STEP_NS;
use super::player::Player;
use crate::case::{Case, Span, StepKind, lifecycle, stamp};
use crate::interface::Standard;
use crate::message::{Plain, Value};
use crate::trace::EventKind;

/// A case goes on without an answer after this long, unless the profile says. But not if the robot hangs.
const ANSWER_TIME: Duration = Duration::from_secs(1);
/// For an endpoint that the step before has only just made.
const DISCOVERY_TIME: Duration = Duration::from_millis(20);
/// Cancels every goal.
const ANY_GOAL: [u8; 16] = [0; 16];

/// What steps have changed since the robot was last put back.
#[derive(Default)]
pub struct Touched {
    actions: BTreeSet<String>,
    pub parameters: BTreeSet<String>,
    /// Managed nodes, with the state that each was last seen in.
    pub nodes: BTreeMap<String, u8>,
    /// Which list of an order was played last, and how many of its steps were reached.
    pub list: usize,
    pub steps: usize,
}

/// How long to wait for a step's destination, and then for its answer.
#[derive(Clone, Copy)]
pub enum Patience {
    /// A step that nobody takes is noted, and the case goes on.
    Fuzzing,
    /// The profile's own steps must arrive and be answered.
    Fixed(Duration),
}

fn goal_id(id: [u8; 16]) -> Value {
    Value::Message(vec![Value::Bytes(id.to_vec())])
}

fn cancellation(id: [u8; 16]) -> Value {
    Value::Message(vec![Value::Message(vec![goal_id(id), stamp(0)])])
}

impl Player<'_> {
    fn answer_time(&self) -> Duration {
        self.stage.profile.timing().answer.map_or(ANSWER_TIME, Span::duration)
    }

    pub fn send(&mut self, service: &str, request: &Value) -> Result<(), PlayError> {
        self.link.ask(service, request, self.now_ns())
    }

    pub fn send_plain(&mut self, service: &str, request: &Plain) -> Result<(), PlayError> {
        let Some(caller) = self.link.callers.get(service) else {
            return Ok(());
        };
        self.send(service, &caller.request(request)?)
    }

    pub fn is_answered(&self, service: &str) -> bool {
        self.link.callers.get(service).is_some_and(|caller| caller.is_answered())
    }

    /// The first field of the answer to the last request, if it comes in time.
    fn answer(&mut self, service: &str, patience: Patience) -> Result<Option<Value>, PlayError> {
        match patience {
            Patience::Fuzzing => {
                self.wait_until(self.answer_time(), |player| player.is_answered(service))?;
            }
            Patience::Fixed(limit) => {
                self.require(limit, |player| {
                    (!player.is_answered(service)).then(|| format!("answer {service}"))
                })?;
            }
        }
        Ok(self.link.callers.get(service).and_then(|caller| caller.answer()))
    }

    pub fn call(
        &mut self,
        service: &str,
        request: &Value,
        patience: Patience,
    ) -> Result<Option<Value>, PlayError> {
        self.send(service, request)?;
        self.answer(service, patience)
    }

    /// Sends each step at its time. Waiting for an answer puts off the steps that follow.
    pub fn perform(&mut self, case: &Case, patience: Patience) -> Result<(), PlayError> {
        let mut start_ns = self.now_ns();
        // `None` for a step that nobody took.
        let mut goals: BTreeMap<usize, Option<[u8; 16]>> = BTreeMap::new();
        for (at_ns, index) in case.schedule() {
            self.run_until(start_ns + at_ns)?;
            let (step, port) = (&case.steps[index], &case.steps[index].port);
            let reaches = |player: &Self| {
                player.link.reaches(port.kind.interface(), &port.name) == Some(true)
            };
            let repeat = goals.get(&index).copied();
            if let Patience::Fixed(limit) = patience {
                self.require(limit, |player| {
                    (!reaches(player)).then(|| format!("connect to {}", port.name))
                })?;
            } else if repeat.is_none() {
                self.touched.steps = index + 1;
                if !self.wait_until(DISCOVERY_TIME, reaches)? {
                    self.note(
                        EventKind::Undelivered,
                        port.name.clone(),
                        format!("nobody listened on {}", port.name),
                    );
                }
            }
            goals.insert(index, None);
            if !reaches(self) {
                continue;
            }
            if matches!(patience, Patience::Fuzzing) {
                let now_ns = self.now_ns();
                self.kept_up &= now_ns - (start_ns + at_ns) <= LATEST_STEP_NS;
                self.link.sent_ns = now_ns;
                self.link.news.sent(now_ns);
            }
            let (stamp_ns, asked) = (self.stamp_ns(start_ns + at_ns), Instant::now());
            match (port.kind, repeat) {
                (StepKind::Publish, _) => {
                    self.link.publish(&port.name, &step.cdr_at(stamp_ns)?, self.now_ns())?;
                    self.hush_background(step);
                    continue;
                }
                (StepKind::Call, _) => {
                    drop(self.call(&port.name, &step.value_at(stamp_ns), patience)?)
                }
                (StepKind::Goal, None) => {
                    let id = self.send_goal(&port.name, step.value_at(stamp_ns), patience)?;
                    goals.insert(index, id);
                    if id.is_some() && step.length_ns == 0 {
                        self.await_result(&port.name)?;
                    }
                }
                (StepKind::Goal, Some(id)) => {
                    id.into_iter().try_for_each(|id| self.cancel(&port.name, id))?
                }
                (StepKind::Fault | StepKind::Outage, None) => self.begin_fault(index, step),
                (StepKind::Fault | StepKind::Outage, Some(_)) => self.end_fault(index, step),
                (StepKind::Set, _) => _ = self.set(&port.name, &step.value, patience)?,
                (StepKind::Transition, _) => {
                    self.take_to(&port.name, lifecycle::id(&step.value), patience)?;
                }
            }
            if asked.elapsed() >= ANSWER_TIME
                && matches!(patience, Patience::Fuzzing)
                && self.outages.is_empty()
                && !self.probe()?
            {
                return Err(PlayError::Hung);
            }
            start_ns = start_ns.max(self.now_ns() - at_ns);
        }
        self.run_until(start_ns + case.end_ns())
    }

    /// Returns the goal's id, if it is accepted.
    fn send_goal(
        &mut self,
        action: &str,
        goal: Value,
        patience: Patience,
    ) -> Result<Option<[u8; 16]>, PlayError> {
        let id = rand::random();
        self.touched.actions.insert(action.to_owned());
        let accepted = self.call(
            &Standard::SEND_GOAL.of(action),
            &Value::Message(vec![goal_id(id), goal]),
            patience,
        )?;
        if accepted != Some(Value::Bool(true)) {
            return Ok(None);
        }
        self.send(&Standard::GET_RESULT.of(action), &Value::Message(vec![goal_id(id)]))?;
        Ok(Some(id))
    }

    /// If the profile says for how long.
    fn await_result(&mut self, action: &str) -> Result<(), PlayError> {
        let Some(longest) = self.stage.profile.timing().answer else { return Ok(()) };
        let (began, end_ns) = (Instant::now(), self.now_ns() + longest.0);
        while !self.is_answered(&Standard::GET_RESULT.of(action)) && self.now_ns() < end_ns {
            self.tick()?;
        }
        self.waited += began.elapsed();
        Ok(())
    }

    fn cancel(&mut self, action: &str, id: [u8; 16]) -> Result<(), PlayError> {
        self.call(&Standard::CANCEL_GOAL.of(action), &cancellation(id), Patience::Fuzzing).map(drop)
    }

    /// Every goal, whoever sent it, with no wait for the answer.
    pub fn cancel_blindly(&mut self, action: &str) -> Result<(), PlayError> {
        self.send(&Standard::CANCEL_GOAL.of(action), &cancellation(ANY_GOAL))
    }

    pub fn state_of(&mut self, node: &str, patience: Patience) -> Result<u8, PlayError> {
        let service = Standard::GET_STATE.of(node);
        self.send_plain(&service, &Plain::Null)?;
        Ok(self.answer(&service, patience)?.as_ref().map_or(0, lifecycle::id))
    }

    /// Asks only for transitions that are valid in the node's present state, and says whether it arrived.
    fn take_to(&mut self, node: &str, wanted: u8, patience: Patience) -> Result<bool, PlayError> {
        let service = Standard::CHANGE_STATE.of(node);
        for _ in lifecycle::STATES {
            let state = self.state_of(node, patience)?;
            self.touched.nodes.insert(node.to_owned(), state);
            self.record_state(node, state, self.now_ns())?;
            let Some(id) = lifecycle::transition(state, wanted) else {
                return Ok(state == wanted);
            };
            self.send_plain(
                &service,
                &Plain::map([("transition", Plain::map([("id", Plain::Int(id.into()))]))]),
            )?;
            if self.answer(&service, patience)? != Some(Value::Bool(true)) {
                break;
            }
        }
        Ok(false)
    }

    /// Says whether every goal has then ended.
    pub fn cancel_goals(&mut self) -> Result<bool, PlayError> {
        let mut ended = true;
        for action in std::mem::take(&mut self.touched.actions) {
            let results = Standard::GET_RESULT.of(&action);
            let idle = |player: &Self| !player.link.callers[&results].has_open_requests();
            if !idle(self) {
                self.cancel(&action, ANY_GOAL)?;
                ended &= self.wait_until(self.answer_time(), idle)?;
            }
        }
        Ok(ended)
    }

    /// Puts goals, parameters and lifecycle states back, and says whether that worked.
    pub fn restore(&mut self) -> Result<bool, PlayError> {
        let script = Arc::clone(&self.script);
        let mut restored = self.cancel_goals()? & self.restore_parameters()?;
        for node in self.touched.nodes.clone().into_keys() {
            let state = script.robot.nodes.get(&node).map_or(0, |facts| facts.state);
            restored &= self.take_to(&node, state, Patience::Fuzzing)?;
        }
        // A managed node may accept a value in any state, but apply it only while it is active.
        if !self.touched.nodes.is_empty() {
            restored &= self.restore_parameters()?;
        }
        self.forget_changes();
        Ok(restored)
    }

    fn restore_parameters(&mut self) -> Result<bool, PlayError> {
        let (script, mut restored) = (Arc::clone(&self.script), true);
        for name in self.touched.parameters.clone() {
            if let Some(known) = script.robot.parameters.get(&name) {
                restored &= self.set(&name, &known.value, Patience::Fuzzing)?;
            }
        }
        Ok(restored)
    }

    /// The robot is now as it should be at the start of a case.
    pub fn forget_changes(&mut self) {
        self.touched.parameters.clear();
        self.touched.nodes.clear();
    }
}
