//! The ways into and out of a robot, as the inspector describes them.

mod description;
mod hazard;
mod standard;

use crate::trace::{Channel, Qos};

pub use description::{Description, Missing, NodeFacts, Parameter};
pub use hazard::hazard;
pub use standard::Standard;

/// Where the five nodes and their topics are.
pub const OWN_NAMESPACE: &str = "/robofuzz";
/// Where a fuzzed robot shows in the user's graph.
pub const ROBOT_NAMESPACE: &str = "/robofuzz/robot";
pub const CLOCK_TYPE: &str = "rosgraph_msgs/msg/Clock";
pub const PARAMETER_TYPE: &str = "rcl_interfaces/msg/ParameterValue";
pub const FAULT_TYPE: &str = "robofuzz/msg/Fault";
pub const STATE_TYPE: &str = "lifecycle_msgs/msg/State";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InterfaceKind {
    Subscription,
    Publication,
    Service,
    Action,
    /// One that can be set, named `/node:parameter`.
    Parameter,
    /// A managed node, under the node's name.
    Lifecycle,
    /// One of its nodes calls this service.
    Client,
    /// A topic that its nodes get through the bridge, which can disturb it.
    Relay,
    /// A node that the bridge may pause or kill.
    Process,
}

/// What a subscription demands of its publishers besides [`Qos`]. Zero demands nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Demands {
    pub deadline_ns: i64,
    pub lease_ns: i64,
    pub manual_liveliness: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interface {
    pub kind: InterfaceKind,
    pub name: String,
    pub type_name: String,
    /// Empty if it belongs to no ROS node.
    pub node: String,
    pub qos: Qos,
    pub demands: Demands,
}

impl Interface {
    pub fn new(kind: InterfaceKind, node: &str, name: &str, type_name: &str) -> Self {
        let (node, name, type_name) = (node.to_owned(), name.to_owned(), type_name.to_owned());
        Self { kind, name, type_name, node, qos: Qos::default(), demands: Demands::default() }
    }

    /// An empty recording of this topic.
    pub fn channel(&self) -> Channel {
        let (name, type_name) = (self.name.clone(), self.type_name.clone());
        let input = self.kind != InterfaceKind::Publication;
        Channel { name, type_name, input, qos: self.qos, ..Channel::default() }
    }

    /// Belongs to one of RoboFuzz's own nodes.
    pub fn is_ours(&self) -> bool {
        let in_ours = |name: &str| strip(OWN_NAMESPACE, name).is_some();
        (in_ours(&self.node) && strip(ROBOT_NAMESPACE, &self.node).is_none())
            || (in_ours(&self.name) && strip(ROBOT_NAMESPACE, &self.name).is_none())
    }

    /// Part of ROS itself, and so neither an input nor the robot's state.
    pub fn is_plumbing(&self) -> bool {
        const PACKAGES: [&str; 6] = [
            "rcl_interfaces/",
            "type_description_interfaces/",
            "statistics_msgs/",
            "lifecycle_msgs/",
            "bond/",
            "tf2_msgs/srv/",
        ];
        const PARAMETERS: [&str; 4] =
            ["use_sim_time", "start_type_description_service", "qos_overrides.*", "*bond_*"];
        match self.kind {
            InterfaceKind::Lifecycle
            | InterfaceKind::Action
            | InterfaceKind::Client
            | InterfaceKind::Relay
            | InterfaceKind::Process => false,
            InterfaceKind::Parameter => {
                PARAMETERS.iter().any(|pattern| matches(pattern, split_parameter(&self.name).1))
            }
            _ => {
                PACKAGES.iter().any(|package| self.type_name.starts_with(package))
                    // Hidden names: the parts of an action, service events.
                    || self.name.contains("/_")
            }
        }
    }
}

/// A parameter's node, and its own name.
pub fn split_parameter(name: &str) -> (&str, &str) {
    name.split_once(':').unwrap_or((name, ""))
}

/// In a pattern `*` stands for any text, slashes too, and `?` for one character.
pub fn matches(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatch::new(pattern).matches(name)
}

pub fn is_pattern(name: &str) -> bool {
    name.contains(['*', '?'])
}

/// `name` without the namespace `prefix`, if it is under it.
pub fn strip<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    name.strip_prefix(prefix).filter(|rest| rest.starts_with('/'))
}

/// Whether `name` is `wanted` with a version after it, as in `/vehicle_status_v1`.
pub fn is_version_of(wanted: &str, name: &str) -> bool {
    let version = name.strip_prefix(wanted).and_then(|rest| rest.strip_prefix("_v"));
    version.is_some_and(|digits| digits.parse::<u16>().is_ok())
}

/// People often leave out the leading slash.
pub fn absolute(name: &str) -> String {
    if name.starts_with(['/', '*']) { name.to_owned() } else { format!("/{name}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_robot_under_our_namespace_is_not_one_of_our_nodes() {
        let ours =
            |node, name| Interface::new(InterfaceKind::Publication, node, name, "").is_ours();
        assert!(ours("/robofuzz/_bridge", "/robofuzz/robot/odom"));
        assert!(ours("/lab_rules", "/robofuzz/verdicts"));
        assert!(!ours("/robofuzz/robot/base", "/robofuzz/robot/odom"));
        assert!(!ours("/robofuzzy", "/odom"));
    }

    #[test]
    fn ros_itself_is_plumbing_and_the_robot_is_not() {
        use InterfaceKind::*;
        for (kind, name, type_name, plumbing) in [
            (Publication, "/rosout", "rcl_interfaces/msg/Log", true),
            (Service, "/dock/_action/cancel_goal", "action_msgs/srv/CancelGoal", true),
            (Parameter, "/base:use_sim_time", PARAMETER_TYPE, true),
            (Publication, "/clock", CLOCK_TYPE, false),
            (Subscription, "/tf", "tf2_msgs/msg/TFMessage", false),
            (Parameter, "/base:max_speed", PARAMETER_TYPE, false),
        ] {
            assert_eq!(
                Interface::new(kind, "/base", name, type_name).is_plumbing(),
                plumbing,
                "{name}"
            );
        }
    }
}
