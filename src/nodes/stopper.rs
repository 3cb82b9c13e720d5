//! The bridge's deputy for a real robot. It has met the robot before any case is played, and sends
//! the stop command the moment that its standard input closes, as it does if the bridge is killed.

use anyhow::{Result, bail};
use robofuzz_msgs::msg;

use super::Context;
use crate::play::stand_by;
use crate::ros::{self, Parameter};
use crate::target::STANDING_BY;
use crate::terminal::say;

pub(super) const NAME: &str = "stopper";

pub fn main() -> ! {
    super::main(NAME, run)
}

fn run(context: &mut Context) -> Result<u8> {
    let Some(Parameter::Integer(domain)) = ros::parameter(NAME, "domain")? else {
        bail!("the parameter `domain` is missing");
    };
    context.listen::<msg::Interfaces>()?;
    let Some(robot) = context.await_robot()? else { return Ok(0) };
    stand_by(&context.stage()?, domain as u32, robot, || {
        say(STANDING_BY);
        drop(std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
    })?;
    Ok(0)
}
