//! Describes the robot and its twins, and follows the robot as it changes. It sends them no input.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use robofuzz_msgs::msg;

use super::{Context, Inbound, wire};
use crate::finding::RunFolder;
use crate::inspect::{Inspector, Place};
use crate::ros::peers;
use crate::trace::in_twin;

pub fn main() -> ! {
    super::main("inspector", run)
}

fn place(msg::Target { start, domain, prefix, .. }: msg::Target) -> Place {
    Place { start, domain, prefix }
}

fn run(context: &mut Context) -> Result<u8> {
    context.listen::<msg::Target>()?;
    let (outlet, twin_outlet) = (context.outlet()?, context.outlet()?);
    let campaign = std::sync::Arc::clone(&context.campaign);
    let (profile, registry) = (&campaign.profile, &std::sync::Arc::clone(&context.registry));
    let mut inspector = Inspector::new(profile, registry, context.bus.domain());
    if let Some(folder) = &campaign.settings.replay {
        inspector.awaited = RunFolder::at(folder).saved()?.case.destinations()?;
    }
    // A twin is looked at until it is ready, and the robot's description waits for theirs.
    let mut twins = BTreeMap::from_iter(profile.twins.iter().map(|twin| {
        (twin.name.clone(), Inspector::new(&twin.profile, registry, context.bus.domain()))
    }));
    let (mut twin_channels, mut whole, mut hears_twins) = (BTreeMap::new(), None, twins.is_empty());
    while context.running() {
        match context.inbox.recv_timeout(inspector.pause()) {
            Ok(Inbound::Target(target)) => {
                inspector.go_to(place(target))?;
                if !std::mem::replace(&mut hears_twins, true) {
                    profile.target.attach.then(peers::withdraw).transpose()?;
                    context.listen::<msg::TwinTarget>()?;
                }
            }
            Ok(Inbound::TwinTarget(msg::TwinTarget { twin, target, .. })) => {
                twins.get_mut(&twin).map(|inspector| inspector.go_to(place(target))).transpose()?;
            }
            _ => {}
        }
        let mut ready = Vec::new();
        for (twin, inspector) in &mut twins {
            let report =
                inspector.look().map_err(|error| anyhow!("in the twin {twin}: {error}"))?;
            let Some(report) = report else { continue };
            if report.complete {
                let channels = report.robot.channels().into_iter();
                twin_channels.extend(channels.map(|(name, ty)| (in_twin(twin, &name), ty)));
                ready.push(twin.clone());
            }
            let interfaces = wire::from_report(report, context.id(), registry)?;
            twin_outlet.send(msg::TwinInterfaces {
                campaign: context.id(),
                twin: twin.clone(),
                interfaces,
            })?;
        }
        twins.retain(|twin, _| !ready.contains(twin));
        match inspector.look()? {
            Some(report) if report.complete => whole = Some(report),
            Some(report) => outlet.send(wire::from_report(report, context.id(), registry)?)?,
            None => {}
        }
        if let Some(mut report) = whole.take_if(|_| twins.is_empty()) {
            report.robot.twin_channels.clone_from(&twin_channels);
            outlet.send(wire::from_report(report, context.id(), registry)?)?;
        }
    }
    Ok(0)
}
