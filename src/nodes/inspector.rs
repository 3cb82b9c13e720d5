//! Describes the robot, and follows it as it changes. It sends the robot no input.

use anyhow::Result;
use robofuzz_msgs::msg;

use super::{Context, Inbound, wire};
use crate::finding::RunFolder;
use crate::inspect::{Inspector, Place};

pub fn main() -> ! {
    super::main("inspector", run)
}

fn run(context: &mut Context) -> Result<u8> {
    context.listen::<msg::Target>()?;
    let outlet = context.outlet::<msg::Interfaces>()?;
    let mut inspector =
        Inspector::new(&context.campaign.profile, &context.registry, context.bus.domain());
    if let Some(folder) = &context.campaign.settings.replay {
        inspector.awaited = RunFolder::at(folder).saved()?.case.destinations()?;
    }
    while context.running() {
        if let Ok(Inbound::Target(msg::Target { start, domain, prefix, .. })) =
            context.inbox.recv_timeout(inspector.pause())
        {
            inspector.go_to(Place { start, domain, prefix })?;
        }
        if let Some(report) = inspector.look()? {
            outlet.send(wire::from_report(report, context.id(), &context.registry)?)?;
        }
    }
    Ok(0)
}
