//! A MAVLink vehicle on this machine as a ROS node: its parameters as the node's own, and chosen
//! messages as topics. A profile starts it beside the vehicle. `docs/robots/px4.md` is the manual.

mod link;
mod parameters;
mod telemetry;

use std::sync::atomic::Ordering;

use anyhow::{Result, bail};
use robofuzz::ros::{self, Node, Parameter};

use crate::link::Link;
use crate::parameters::{Metadata, Parameters, Services};
use crate::telemetry::Telemetry;

const NAME: &str = "vehicle";

fn main() -> ! {
    ros::exit(run().map_or_else(
        |error| {
            eprintln!("mavlink_node: {error:#}");
            2
        },
        |()| 0,
    ))
}

fn run() -> Result<()> {
    let stop = robofuzz::target::stop_on_signal()?;
    let port = match ros::parameter(NAME, "port")? {
        Some(Parameter::Integer(port @ 1..=65535)) => port as u16,
        _ => bail!("the parameter `port` must be the UDP port that the vehicle sends to"),
    };
    let metadata = text("metadata")?.map(|path| Metadata::read(&path)).transpose()?;
    let node = Node::from_args(NAME)?;
    let telemetry = Telemetry::new(&node, &text("messages")?.unwrap_or_default())?;
    let mut link = Link::open(port, telemetry)?;
    let mut parameters = Parameters::new(metadata.unwrap_or_default());
    // The services come last, so that whoever sees them sees every parameter.
    while !parameters.fetch(&mut link)? {
        if stop.load(Ordering::Relaxed) {
            return Ok(());
        }
    }
    let services = Services::new(&node)?;
    while !stop.load(Ordering::Relaxed) {
        link.receive()?.iter().for_each(|value| parameters.hear(value));
        services.serve(&mut parameters, &mut link)?;
    }
    Ok(())
}

fn text(name: &str) -> Result<Option<String>> {
    match ros::parameter(NAME, name)? {
        None => Ok(None),
        Some(Parameter::Text(text)) => Ok(Some(text)),
        Some(other) => bail!("the parameter `{name}` must be text, not {other:?}"),
    }
}
