//! The inspector's report, as a message.

use anyhow::Result;
use robofuzz_msgs::msg;

use super::{Coded, from_channel, to_channel};
use crate::inspect::Report;
use crate::interface::{
    Demands, Description, Interface, InterfaceKind, NodeFacts, PARAMETER_TYPE, Parameter,
};
use crate::message::{Registry, decode, encode};
use crate::trace::Qos;

impl Coded for InterfaceKind {
    const CODES: &[(Self, u8)] = &[
        (Self::Subscription, msg::Interface::SUBSCRIPTION),
        (Self::Publication, msg::Interface::PUBLICATION),
        (Self::Service, msg::Interface::SERVICE),
        (Self::Action, msg::Interface::ACTION),
        (Self::Parameter, msg::Interface::PARAMETER),
        (Self::Lifecycle, msg::Interface::LIFECYCLE),
        (Self::Client, msg::Interface::CLIENT),
        (Self::Relay, msg::Interface::RELAY),
        (Self::Process, msg::Interface::PROCESS),
    ];
}

pub fn from_report(
    report: Report,
    campaign: String,
    registry: &Registry,
) -> Result<msg::Interfaces> {
    let (robot, value_type) = (report.robot, registry.get(PARAMETER_TYPE)?);
    let interfaces = robot.interfaces.into_iter().map(|one| msg::Interface {
        kind: one.kind.code(),
        node: one.node,
        name: one.name,
        type_name: one.type_name,
        reliable: one.qos.reliable,
        transient_local: one.qos.transient_local,
        deadline_ns: one.demands.deadline_ns,
        lease_ns: one.demands.lease_ns,
        manual_liveliness: one.demands.manual_liveliness,
    });
    let nodes = robot.nodes.into_iter().map(|(name, NodeFacts { responsive, state })| msg::Node {
        name,
        responsive,
        state,
    });
    let parameters = robot.parameters.into_iter().map(|(name, one)| {
        Ok(msg::Parameter {
            name,
            value: encode(&value_type, &one.value)?,
            range: one.range.into_iter().flatten().collect(),
            read_only: one.read_only,
            description: one.description,
        })
    });
    Ok(msg::Interfaces {
        campaign,
        start: report.start,
        complete: report.complete,
        escaped: report.escaped.into_iter().collect(),
        interfaces: interfaces.collect(),
        nodes: nodes.collect(),
        parameters: parameters.collect::<Result<_>>()?,
        urdf: robot.urdf,
        samples: robot.samples.into_iter().map(from_channel).collect(),
        twin_channels: (robot.twin_channels.into_iter())
            .map(|(name, type_name)| msg::Channel { name, type_name, ..msg::Channel::default() })
            .collect(),
    })
}

pub fn to_report(message: msg::Interfaces, registry: &Registry) -> Result<Report> {
    let value_type = registry.get(PARAMETER_TYPE)?;
    let interfaces = message.interfaces.into_iter().map(|one| {
        let msg::Interface {
            reliable,
            transient_local,
            deadline_ns,
            lease_ns,
            manual_liveliness,
            ..
        } = one;
        Ok(Interface {
            kind: Coded::from_code(one.kind)?,
            name: one.name,
            type_name: one.type_name,
            node: one.node,
            qos: Qos { reliable, transient_local },
            demands: Demands { deadline_ns, lease_ns, manual_liveliness },
        })
    });
    let nodes = message
        .nodes
        .into_iter()
        .map(|msg::Node { name, responsive, state }| (name, NodeFacts { responsive, state }));
    let parameters = message.parameters.into_iter().map(|one| {
        let parameter = Parameter {
            value: decode(&value_type, &one.value)?,
            range: one.range.first_chunk().copied(),
            read_only: one.read_only,
            description: one.description,
        };
        Ok((one.name, parameter))
    });
    let robot = Description {
        interfaces: interfaces.collect::<Result<_>>()?,
        nodes: nodes.collect(),
        parameters: parameters.collect::<Result<_>>()?,
        urdf: message.urdf,
        samples: message.samples.into_iter().map(to_channel).collect(),
        twin_channels: message
            .twin_channels
            .into_iter()
            .map(|one| (one.name, one.type_name))
            .collect(),
    };
    Ok(Report {
        start: message.start,
        complete: message.complete,
        escaped: message.escaped.into_iter().collect(),
        robot,
    })
}
