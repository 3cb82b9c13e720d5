//! All that is known of one robot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{CLOCK_TYPE, FAULT_TYPE, Interface, InterfaceKind, Standard, is_version_of, strip};
use crate::case::lifecycle::{INACTIVE, UNCONFIGURED};
use crate::message::{MessageType, Registry, Value, nearest};
use crate::trace::{Channel, FAULTY, Half, PARAMETER_EVENTS, TRANSITIONS};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    pub interfaces: BTreeSet<Interface>,
    pub nodes: BTreeMap<String, NodeFacts>,
    /// By `/node:parameter`, the read-only ones too.
    pub parameters: BTreeMap<String, Parameter>,
    pub urdf: String,
    /// A few messages from each topic that had traffic while the robot was inspected.
    pub samples: Vec<Channel>,
    /// As from [`Self::channels`], for its twins.
    pub twin_channels: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct NodeFacts {
    /// It answers a request for its parameters, so a hang can be told from quiet.
    pub responsive: bool,
    /// A constant of `lifecycle_msgs/State`; 0 for a node that has no lifecycle.
    pub state: u8,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    /// An `rcl_interfaces/ParameterValue`, as it was when the robot was ready.
    pub value: Value,
    pub range: Option<[f64; 2]>,
    pub read_only: bool,
    pub description: String,
}

#[derive(Debug, thiserror::Error)]
#[error("the robot does not {} {name}{hint}", phrase(*kind))]
pub struct Missing {
    kind: InterfaceKind,
    name: String,
    hint: String,
}

fn phrase(kind: InterfaceKind) -> &'static str {
    match kind {
        InterfaceKind::Subscription => "subscribe to",
        InterfaceKind::Publication => "publish",
        InterfaceKind::Service => "offer the service",
        InterfaceKind::Action => "offer the action",
        InterfaceKind::Parameter => "let anyone set",
        InterfaceKind::Lifecycle => "have the lifecycle node",
        InterfaceKind::Client => "call",
        InterfaceKind::Relay => "have a ROS node that subscribes to",
        InterfaceKind::Process => "have the node",
    }
}

impl Description {
    pub fn of_kind(&self, kind: InterfaceKind) -> impl Iterator<Item = &Interface> {
        self.interfaces.iter().filter(move |interface| interface.kind == kind)
    }

    /// One interface for each name of that kind. Where several nodes share a topic, its QoS is
    /// the one that lets RoboFuzz's end of it match them all.
    pub fn merged(&self, kind: InterfaceKind) -> Vec<Interface> {
        let shortest = |a: i64, b: i64| if a == 0 || b == 0 { a.max(b) } else { a.min(b) };
        let mut merged: Vec<Interface> = Vec::new();
        for interface in self.of_kind(kind) {
            match merged.last_mut().filter(|last| last.name == interface.name) {
                None => merged.push(interface.clone()),
                Some(last) if kind == InterfaceKind::Publication => {
                    last.qos.reliable &= interface.qos.reliable;
                    last.qos.transient_local &= interface.qos.transient_local;
                }
                Some(Interface { qos, demands, .. }) => {
                    qos.reliable |= interface.qos.reliable;
                    qos.transient_local |= interface.qos.transient_local;
                    demands.deadline_ns =
                        shortest(demands.deadline_ns, interface.demands.deadline_ns);
                    demands.lease_ns = shortest(demands.lease_ns, interface.demands.lease_ns);
                    demands.manual_liveliness |= interface.demands.manual_liveliness;
                }
            }
        }
        merged
    }

    /// The clock that its nodes follow, if none of them publishes it.
    pub fn orphan_clock(&self) -> Option<Interface> {
        let is_orphan = |topic: &Interface| {
            topic.type_name == CLOCK_TYPE
                && self.get(InterfaceKind::Publication, &topic.name).is_none()
        };
        self.merged(InterfaceKind::Subscription).into_iter().find(is_orphan)
    }

    /// Gives the remapped `topics` their own names back, and adds the ways to disturb them and `nodes`.
    pub fn add_faults(&mut self, topics: &[String], nodes: &[String]) {
        let own = |one: &Interface| {
            strip(FAULTY, &one.name)
                .filter(|name| topics.iter().any(|topic| topic == name))
                .map(str::to_owned)
        };
        let remapped: BTreeSet<_>;
        (remapped, self.interfaces) =
            std::mem::take(&mut self.interfaces).into_iter().partition(|one| own(one).is_some());
        for one in remapped {
            if let Some(name) = own(&one).filter(|_| one.kind == InterfaceKind::Subscription) {
                let relay =
                    Interface { kind: InterfaceKind::Relay, name: name.clone(), ..one.clone() };
                self.interfaces.extend([relay, Interface { name, ..one }]);
            }
        }
        let present = nodes.iter().filter(|node| self.nodes.contains_key(*node));
        self.interfaces.extend(
            present.map(|node| Interface::new(InterfaceKind::Process, node, node, FAULT_TYPE)),
        );
    }

    /// The lifecycle nodes that are not active.
    pub fn sleepers(&self) -> impl Iterator<Item = &str> {
        let asleep =
            self.nodes.iter().filter(|(_, facts)| [UNCONFIGURED, INACTIVE].contains(&facts.state));
        asleep.map(|(node, _)| node.as_str())
    }

    pub fn get(&self, kind: InterfaceKind, name: &str) -> Option<&Interface> {
        let least = Interface::new(kind, "", name, "");
        self.interfaces
            .range(least..)
            .next()
            .filter(|found| found.kind == kind && found.name == name)
    }

    /// By the name that a profile has for it, which may leave out a version.
    pub fn find(&self, kind: InterfaceKind, name: &str) -> Result<&Interface, Missing> {
        let versioned = || self.of_kind(kind).filter(|one| is_version_of(name, &one.name)).last();
        self.get(kind, name).or_else(versioned).ok_or_else(|| self.missing(kind, name))
    }

    /// The name of each channel that a recording of this robot can have, with its type's.
    pub fn channels(&self) -> BTreeMap<String, String> {
        let channels =
            self.interfaces.iter().flat_map(|Interface { kind, name, type_name, .. }| {
                let part = |of: Standard| (of.of(name), format!("{type_name}{}", of.type_name));
                match kind {
                    InterfaceKind::Subscription | InterfaceKind::Publication => {
                        vec![(name.clone(), type_name.clone())]
                    }
                    InterfaceKind::Service => Vec::from(
                        [Half::Request, Half::Response].map(|half| half.of(name, type_name)),
                    ),
                    InterfaceKind::Action => {
                        let (goal, result) =
                            (part(Standard::SEND_GOAL), part(Standard::GET_RESULT));
                        let halves = [
                            (Half::Request, &goal),
                            (Half::Response, &goal),
                            (Half::Response, &result),
                        ];
                        let halves = halves.map(|(half, (service, ty))| half.of(service, ty));
                        halves.into_iter().chain([part(Standard::FEEDBACK)]).collect()
                    }
                    InterfaceKind::Lifecycle => {
                        vec![(
                            format!("{name}{}", TRANSITIONS.name),
                            TRANSITIONS.type_name.to_owned(),
                        )]
                    }
                    InterfaceKind::Relay => vec![(format!("{FAULTY}{name}"), type_name.clone())],
                    _ => Vec::new(),
                }
            });
        let events = (PARAMETER_EVENTS.name.to_owned(), PARAMETER_EVENTS.type_name.to_owned());
        channels.chain([events]).chain(self.twin_channels.clone()).collect()
    }

    /// Those whose type is installed. The bridge reports a missing one, if the campaign needs it.
    pub fn channel_types(&self, registry: &Registry) -> BTreeMap<String, Arc<MessageType>> {
        let channels = self.channels().into_iter();
        channels.filter_map(|(name, ty)| Some((name, registry.get(&ty).ok()?))).collect()
    }

    /// The error for a name, or a pattern, that nothing of that kind has.
    pub fn missing(&self, kind: InterfaceKind, name: &str) -> Missing {
        // Only what a profile lists has a relay or a process.
        let names: BTreeSet<&str> = match kind {
            InterfaceKind::Process => self.nodes.keys().map(String::as_str).collect(),
            InterfaceKind::Relay => {
                self.of_kind(InterfaceKind::Subscription).map(|one| &*one.name).collect()
            }
            kind => self.of_kind(kind).map(|interface| interface.name.as_str()).collect(),
        };
        // The same name in a namespace is far by spelling, and the likeliest to be meant.
        let moved = names.iter().copied().find(|known| known.ends_with(name));
        let hint = match moved.or(nearest(name, names.iter().copied())) {
            Some(near) => format!("; did you mean {near}?"),
            None if names.is_empty() => String::new(),
            None => format!("; it has {}", Vec::from_iter(names.into_iter().take(20)).join(", ")),
        };
        Missing { kind, name: name.to_owned(), hint }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn robot(kind: InterfaceKind, topics: &[(&str, bool, i64)]) -> Description {
        let interfaces = topics.iter().map(|&(name, reliable, deadline_ns)| {
            let mut topic = Interface::new(kind, "/base", name, "lab/msg/Command");
            (topic.qos.reliable, topic.demands.deadline_ns) = (reliable, deadline_ns);
            topic
        });
        Description { interfaces: interfaces.collect(), ..Description::default() }
    }

    #[test]
    fn a_shared_topic_gets_the_qos_that_matches_every_node() {
        let ends = [("/t", true, 0), ("/t", false, 9), ("/t", false, 5)];
        let [heard] =
            &robot(InterfaceKind::Publication, &ends).merged(InterfaceKind::Publication)[..]
        else {
            panic!()
        };
        let [sent] =
            &robot(InterfaceKind::Subscription, &ends).merged(InterfaceKind::Subscription)[..]
        else {
            panic!()
        };
        assert_eq!(
            (heard.qos.reliable, sent.qos.reliable, sent.demands.deadline_ns),
            (false, true, 5)
        );
    }

    #[test]
    fn a_name_finds_a_versioned_topic_only_where_it_is_no_topic_itself() {
        let kind = InterfaceKind::Subscription;
        let robot =
            robot(kind, &["/a", "/a_v1", "/b_v2", "/c_velocity"].map(|name| (name, true, 0)));
        let found =
            ["/a", "/b", "/c"].map(|name| robot.find(kind, name).ok().map(|one| &*one.name));
        assert_eq!(found, [Some("/a"), Some("/b_v2"), None]);
    }

    #[test]
    fn a_missing_topic_names_the_nearest() {
        let kind = InterfaceKind::Subscription;
        let robot = robot(kind, &[("/rover_one/cmd_vel", true, 0), ("/goal", true, 0)]);
        let error = |name| robot.find(kind, name).unwrap_err().to_string();
        assert_eq!(error("/gaol"), "the robot does not subscribe to /gaol; did you mean /goal?");
        assert!(error("/cmd_vel").ends_with("did you mean /rover_one/cmd_vel?"));
    }
}
