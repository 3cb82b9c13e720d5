//! `robofuzz init`: starts a robot out of sight, inspects it, and prints a profile for it.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::sync::mpsc::channel;

use anyhow::{Context, Result, anyhow, ensure};

use crate::inspect::{Inspector, Place};
use crate::interface::Description;
use crate::message::Registry;
use crate::play::{Duty, PlayError, Stage, Worker};
use crate::profile::{Profile, starter};
use crate::review::propose;
use crate::ros::transport;
use crate::target::{installed, stop_on_signal};
use crate::terminal::say;

#[derive(clap::Args)]
pub struct Options {
    /// A recording of the robot at work, from which to propose limits as commented rules
    #[arg(long)]
    bag: Option<PathBuf>,
    /// The command that starts the robot
    #[arg(last = true, required_unless_present = "bag")]
    command: Vec<String>,
}

impl Options {
    fn proposed_rules(&self) -> Result<Option<String>> {
        let rules = self.bag.as_ref().map(|bag| propose(bag, &Registry::from_env())).transpose()?;
        Ok(rules.map(|rules| rules.trim_end().to_owned()))
    }
}

pub fn run(options: &Options) -> Result<u8> {
    if options.command.is_empty() {
        options.proposed_rules()?.into_iter().for_each(say);
        return Ok(0);
    }
    // `robofuzz` itself must not link rcl. As it loads, rcl ends a process whose middleware is not
    // installed, with a status that would pass for findings.
    transport::loopback()?;
    let mut initializer = Command::new(installed::own_executable("initializer")?);
    Err(initializer.args(std::env::args_os().skip(1)).exec().into())
}

pub fn with_robot(options: &Options) -> Result<u8> {
    // First, so that a bad bag is told of before any robot is started.
    let rules = options.proposed_rules()?;
    print_profile(&options.command)?;
    rules.into_iter().for_each(say);
    Ok(0)
}

fn print_profile(command: &[String]) -> Result<()> {
    let transport = transport::loopback()?;
    // SAFETY: no other thread is running; those that read a bag have been joined.
    unsafe { transport::confine(&transport) };
    let profile = &Profile::parse(&[starter::bare(command)], &Default::default())?;
    let registry = &Registry::from_env();
    let users_domain =
        std::env::var("ROS_DOMAIN_ID").ok().and_then(|id| id.parse().ok()).unwrap_or(0);
    let here = std::env::current_dir()?;
    let stage = Stage::new(profile, registry, &transport, [&here; 2], users_domain)?;
    let written = starter::write(command, profile, &inspect(&stage)?, registry)?;
    if let Some(schema) = installed::config("profile.schema.json") {
        say(format_args!("# yaml-language-server: $schema={}", schema.display()));
    }
    say(written);
    Ok(())
}

/// Does the work of the bridge and the inspector, in one process.
fn inspect(stage: &Stage) -> Result<Description> {
    let stop = stop_on_signal()?;
    let (sender, places) = channel();
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let announce = |_: Option<&str>, place: &Place| drop(sender.send(place.clone()));
            Worker::new(stage, 0, Duty::Bench, &announce)?.try_out("")
        });
        let mut inspector = Inspector::new(stage.profile, stage.registry, stage.users_domain);
        let mut describe = || -> Result<Option<Description>> {
            while !worker.is_finished() {
                ensure!(!stop.load(Ordering::Relaxed), "interrupted");
                if let Ok(place) = places.recv_timeout(inspector.pause()) {
                    inspector.go_to(place)?;
                }
                match inspector.look()? {
                    Some(report) if report.complete => return Ok(Some(report.robot)),
                    Some(report) => stage.hear(report)?,
                    None => {}
                }
            }
            Ok(None)
        };
        let described = describe();
        stage.close();
        match worker.join().map_err(|_| anyhow!("the worker panicked"))? {
            Ok(_) | Err(PlayError::Stopped) => {
                described?.context("the robot ended before it was described")
            }
            Err(error) => Err(error.into()),
        }
    })
}
