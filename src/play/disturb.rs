//! Begins and ends the steps that disturb a topic or a node.

use nix::sys::signal::Signal;

use super::player::Player;
use super::relay::Relay;
use crate::case::{Step, StepKind};
use crate::fault::{Effect, Fault};
use crate::trace::EventKind;

/// A process that a step has paused or killed.
pub struct Outage {
    step: usize,
    pid: i32,
    is_fatal: bool,
}

impl Player<'_> {
    fn signal(&mut self, pid: i32, signal: Signal) -> bool {
        self.process.as_mut().is_some_and(|process| process.signal(pid, signal))
    }

    /// `index` is the step's place in its case.
    pub fn begin_fault(&mut self, index: usize, step: &Step) {
        let (name, fault, rate) = (&step.port.name, Fault::of(&step.value), self.rate());
        if step.port.kind == StepKind::Fault {
            return self
                .relay
                .iter()
                .for_each(|relay| relay.with(name, |line| line.begin(index, fault.clone(), rate)));
        }
        let is_fatal = fault.effect == Effect::Kill;
        let pid = self.remap.as_ref().and_then(|remap| remap.process_of(name));
        match pid.filter(|&pid| {
            self.signal(pid, if is_fatal { Signal::SIGKILL } else { Signal::SIGSTOP })
        }) {
            Some(pid) => self.outages.push(Outage { step: index, pid, is_fatal }),
            None => self.note(
                EventKind::Undelivered,
                name.clone(),
                format!("no process was running {name}"),
            ),
        }
    }

    pub fn end_fault(&mut self, index: usize, step: &Step) {
        self.relay.iter().for_each(|relay| relay.with(&step.port.name, |line| line.end(index)));
        let place = self.outages.iter().position(|outage| outage.step == index && !outage.is_fatal);
        if let Some(Outage { pid, .. }) = place.map(|place| self.outages.remove(place))
            && self.outages.iter().all(|other| other.pid != pid)
        {
            self.signal(pid, Signal::SIGCONT);
        }
    }

    /// The case is over. Says whether a node was killed, so that the robot must be restarted.
    pub fn end_faults(&mut self) -> bool {
        for topic in self.relay.as_ref().map(Relay::clear).unwrap_or_default() {
            let why = format!("nothing was published on {topic}");
            self.note(EventKind::Undelivered, topic, why);
        }
        let outages = std::mem::take(&mut self.outages);
        outages.iter().for_each(|outage| _ = self.signal(outage.pid, Signal::SIGCONT));
        outages.iter().any(|outage| outage.is_fatal)
    }
}
