//! The bridge's endpoints on one started copy of the robot, and what has passed through them.

mod receive;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::PlayError;
use super::follow::Followed;
use super::lull::News;
use super::mirror::Mirror;
use super::pace::Beat;
use super::script::Script;
use super::track::{Track, begins_with_stamp};
use crate::case::{Port, StepKind};
use crate::inspect::Place;
use crate::interface::{Demands, Interface, InterfaceKind, Standard, split_parameter};
use crate::message::{MessageType, Plain, Registry, Value, encode, from_plain};
use crate::ros::{Caller, Node, Publisher, Subscription};
use crate::trace::{Annotation, Channel, FAULTY, Half};

pub use receive::Dating;

/// Enough for all that a topic carries between two turns of the bridge's loop.
const DEPTH: usize = 500;

pub struct Output {
    pub track: Track,
    pub ty: Arc<MessageType>,
    /// Samples since the recording began, not counting one carried over.
    pub fresh: usize,
    subscription: Subscription,
    stamped: bool,
    pub beat: Beat,
}

impl Output {
    pub fn latest(&self) -> Option<&[u8]> {
        self.track.channel.last()
    }
}

/// Everything is kept under the robot's own names.
pub struct Link<'a> {
    registry: &'a Registry,
    node: Node,
    prefix: String,
    pub start_ns: i64,
    /// When the case last sent anything.
    pub sent_ns: i64,
    pub news: News,
    /// For nodes that follow a `/clock` that nobody else publishes, with when it is next due.
    pub clock: Option<(Publisher, i64)>,
    /// Once the robot's own clock is being followed.
    pub followed: Option<Followed>,
    pub outputs: BTreeMap<String, Output>,
    inlets: BTreeMap<String, (Publisher, Track)>,
    pub callers: BTreeMap<String, Caller>,
    /// By service, the responses that are the robot's own work; and by name, the annotations.
    extras: BTreeMap<String, Track>,
    /// By service, what steps have asked of it.
    requests: BTreeMap<String, Track>,
    /// What steps may be sent to. Parameters of one node share a client, so that alone cannot say.
    open: BTreeSet<(InterfaceKind, String)>,
}

impl<'a> Link<'a> {
    pub fn new(place: &Place, registry: &'a Registry) -> Result<Self, PlayError> {
        Ok(Self {
            registry,
            node: Node::hidden("bridge", place.domain)?,
            prefix: place.prefix.clone(),
            start_ns: 0,
            sent_ns: 0,
            news: News::default(),
            clock: None,
            followed: None,
            outputs: BTreeMap::new(),
            inlets: BTreeMap::new(),
            callers: BTreeMap::new(),
            extras: BTreeMap::new(),
            requests: BTreeMap::new(),
            open: BTreeSet::new(),
        })
    }

    /// Makes whichever endpoints the script needs and the link lacks.
    pub fn connect(&mut self, script: &Script, mirror: Option<&Mirror>) -> Result<(), PlayError> {
        for topic in script.robot.merged(InterfaceKind::Publication) {
            self.add_output(&topic, mirror)?;
        }
        if let Some(clock) = script.clock.as_ref().filter(|_| self.clock.is_none()) {
            self.clock = Some((self.node.publisher(&self.prefix, clock, 1)?, 0));
        }
        // What the robot's nodes really get is an input too.
        for topic in script.robot.merged(InterfaceKind::Relay) {
            self.add_output(
                &Interface {
                    name: format!("{FAULTY}{}", topic.name),
                    demands: Demands::default(),
                    ..topic
                },
                None,
            )?;
        }
        let topics = script.robot.merged(InterfaceKind::Subscription);
        for port in script.ports() {
            if self.open.insert((port.kind.interface(), port.name.clone())) {
                let is_clock = script.advance.as_ref() == Some(port);
                self.add_port(port, &topics, mirror, !is_clock)?;
            }
        }
        for node in script.core.of_kind(InterfaceKind::Lifecycle) {
            self.add_standard(Standard::GET_STATE, &node.name, "")?;
        }
        // Last: endpoints are announced in order, so a node that answers has seen all the rest.
        script
            .responsive_nodes()
            .try_for_each(|node| self.add_standard(Standard::GET_PARAMETERS, node, ""))
    }

    fn add_port(
        &mut self,
        port: &Port,
        topics: &[Interface],
        mirror: Option<&Mirror>,
        recorded: bool,
    ) -> Result<(), PlayError> {
        let (name, own_type) = (port.name.as_str(), port.interface_type());
        match port.kind {
            StepKind::Publish => {
                let Some(topic) = topics.iter().find(|topic| topic.name == name) else {
                    return Ok(());
                };
                // A latched command must not be followed by all the older ones.
                let depth = if topic.qos.transient_local { 1 } else { DEPTH };
                let publisher = self.node.publisher(&self.prefix, topic, depth)?;
                self.inlets
                    .insert(name.to_owned(), (publisher, Track::new(topic.channel(), mirror)?));
            }
            StepKind::Call => {
                self.add_caller(name, own_type)?;
                for half in [Half::Request, Half::Response].into_iter().filter(|_| recorded) {
                    self.record(name, half)?;
                }
            }
            StepKind::Goal => {
                let (feedback, feedback_type) =
                    (Standard::FEEDBACK.of(name), Standard::FEEDBACK.type_name);
                let mut topic = Interface::new(
                    InterfaceKind::Publication,
                    "",
                    &feedback,
                    &format!("{own_type}{feedback_type}"),
                );
                topic.qos.reliable = true;
                self.add_output(&topic, None)?;
                self.add_standard(Standard::CANCEL_GOAL, name, "")?;
                self.add_standard(Standard::GET_RESULT, name, own_type)?;
                self.add_standard(Standard::SEND_GOAL, name, own_type)?;
                self.record(&Standard::SEND_GOAL.of(name), Half::Request)?;
                self.record(&Standard::SEND_GOAL.of(name), Half::Response)?;
                self.record(&Standard::GET_RESULT.of(name), Half::Response)?;
            }
            StepKind::Set => {
                self.add_standard(Standard::SET_PARAMETERS, split_parameter(name).0, "")?;
                self.add_standard(Standard::GET_PARAMETERS, split_parameter(name).0, "")?;
            }
            StepKind::Fault | StepKind::Outage => {}
            StepKind::Transition => {
                self.add_standard(Standard::GET_STATE, name, "")?;
                self.add_standard(Standard::CHANGE_STATE, name, "")?;
                self.record(&Standard::CHANGE_STATE.of(name), Half::Response)?;
            }
        }
        Ok(())
    }

    pub fn subscribe(&self, topic: &Interface) -> Result<Subscription, PlayError> {
        Ok(self.node.subscription(&self.prefix, topic, DEPTH)?)
    }

    fn add_output(&mut self, topic: &Interface, mirror: Option<&Mirror>) -> Result<(), PlayError> {
        if !self.outputs.contains_key(&topic.name) {
            let ty = self.registry.get(&topic.type_name)?;
            let subscription = self.subscribe(topic)?;
            let (track, stamped) = (Track::new(topic.channel(), mirror)?, begins_with_stamp(&ty));
            self.outputs.insert(
                topic.name.clone(),
                Output { track, ty, fresh: 0, subscription, stamped, beat: Beat::default() },
            );
        }
        Ok(())
    }

    fn add_standard(
        &mut self,
        service: Standard,
        owner: &str,
        type_start: &str,
    ) -> Result<(), PlayError> {
        self.add_caller(&service.of(owner), &format!("{type_start}{}", service.type_name))
    }

    fn add_caller(&mut self, name: &str, type_name: &str) -> Result<(), PlayError> {
        if !self.callers.contains_key(name) {
            let caller = Caller::new(
                &self.node,
                &format!("{}{name}", self.prefix),
                type_name,
                self.registry,
            )?;
            self.callers.insert(name.to_owned(), caller);
        }
        Ok(())
    }

    fn record(&mut self, service: &str, half: Half) -> Result<(), PlayError> {
        let (name, type_name) = half.of(service, &self.callers[service].type_name);
        let input = half == Half::Request;
        let track = Track::new(Channel { name, type_name, input, ..Channel::default() }, None)?;
        (if input { &mut self.requests } else { &mut self.extras })
            .insert(service.to_owned(), track);
        Ok(())
    }

    pub fn ask(&mut self, service: &str, request: &Value, now_ns: i64) -> Result<(), PlayError> {
        let Some(caller) = self.callers.get_mut(service) else { return Ok(()) };
        let cdr = caller.send(request)?;
        let track = self.requests.get_mut(service);
        track.map_or(Ok(()), |track| track.record(now_ns - self.start_ns, &cdr))
    }

    pub fn can_call(&self, service: &str) -> bool {
        self.callers.get(service).is_some_and(Caller::available)
    }

    /// Whether the robot's end of that interface is matched, if the link has an end there at all.
    pub fn reaches(&self, kind: InterfaceKind, name: &str) -> Option<bool> {
        if kind != InterfaceKind::Publication && !self.open.contains(&(kind, name.to_owned())) {
            return None;
        }
        // On a topic that the robot both reads and writes, the link's two ends match each other,
        // unless only the listening end is latched.
        let latched = |track: &Track| track.channel.qos.transient_local;
        let both = self.inlets.get(name).zip(self.outputs.get(name));
        let own = usize::from(
            both.is_some_and(|((_, sent), heard)| latched(sent) || !latched(&heard.track)),
        );
        let all = |services: &[Standard], owner| {
            services.iter().all(|service| self.can_call(&service.of(owner)))
        };
        Some(match kind {
            InterfaceKind::Publication => self.outputs.get(name)?.subscription.matched() > own,
            InterfaceKind::Subscription => self.inlets.get(name)?.0.matched() > own,
            InterfaceKind::Service | InterfaceKind::Client => self.can_call(name),
            InterfaceKind::Action => {
                all(&[Standard::SEND_GOAL, Standard::GET_RESULT, Standard::CANCEL_GOAL], name)
            }
            InterfaceKind::Parameter => all(&[Standard::SET_PARAMETERS], split_parameter(name).0),
            InterfaceKind::Relay => {
                self.outputs.get(&format!("{FAULTY}{name}"))?.subscription.matched() > 0
            }
            InterfaceKind::Process => true,
            InterfaceKind::Lifecycle => all(&[Standard::GET_STATE, Standard::CHANGE_STATE], name),
        })
    }

    pub fn publish(&mut self, topic: &str, cdr: &[u8], now_ns: i64) -> Result<(), PlayError> {
        let Some((publisher, track)) = self.inlets.get_mut(topic) else {
            return Ok(());
        };
        publisher.publish(cdr)?;
        track.record(now_ns - self.start_ns, cdr)
    }

    pub fn annotate(
        &mut self,
        channel: Annotation,
        message: &Plain,
        now_ns: i64,
    ) -> Result<(), PlayError> {
        let ty = self.registry.get(channel.type_name)?;
        let empty = Channel {
            name: channel.name.to_owned(),
            type_name: ty.name.clone(),
            ..Channel::default()
        };
        let track = self.extras.entry(empty.name.clone()).or_insert(Track::new(empty, None)?);
        track.record(now_ns - self.start_ns, &encode(&ty, &from_plain(&ty, message)?)?)
    }
}
