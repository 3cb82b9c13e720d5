//! The five nodes, and how each of them starts, listens and ends.

pub mod executor_bridge;
pub mod feedback_scorer;
pub mod inspector;
pub mod mutator;
pub mod oracle;
pub mod stopper;
mod topics;
mod wire;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use nix::sys::{prctl, signal::Signal};
use robofuzz_msgs::msg;

use crate::campaign::Campaign;
use crate::interface::Description;
use crate::message::Registry;
use crate::play::Stage;
use crate::ros::transport::{self, Settings};
use crate::ros::{self, Bus, Outlet, Parameter, peers};
use crate::target::stop_on_signal;
use crate::terminal::{complain, say};
use topics::{Inbound, Topic};

/// The executables of a campaign. `robofuzz run` and the launch files both start this list.
pub const NODES: [&str; 5] =
    ["feedback_scorer", "executor_bridge", "inspector", "mutator", "oracle"];
/// The one parameter of each: the run folder.
pub const RUN_PARAMETER: &str = "run";

/// The longest that a node goes without a look at its stop flag.
const TURN: Duration = Duration::from_millis(50);
/// How long a failing node waits for the scorer to take note.
const FAREWELL: Duration = Duration::from_secs(5);

/// However many guests there are. A subscription holds more than this.
const MOST_IN_FLIGHT: usize = 240;

pub struct Context {
    campaign: Arc<Campaign>,
    registry: Arc<Registry>,
    transport: Settings,
    stop: Arc<AtomicBool>,
    bus: Bus,
    sender: Sender<Inbound>,
    inbox: Receiver<Inbound>,
}

impl Context {
    fn join(name: &str) -> Result<Self> {
        // Whoever started the node may be killed, and then cannot end it.
        prctl::set_pdeathsig(Signal::SIGTERM)?;
        let stop = stop_on_signal()?;
        let Some(Parameter::Text(folder)) = ros::parameter(name, RUN_PARAMETER)? else {
            bail!(
                "the parameter `{RUN_PARAMETER}` is missing; use `robofuzz run` or a launch file"
            );
        };
        let mut campaign = Campaign::open(Path::new(&folder))?;
        let transport = transport::loopback()?;
        // An attached robot may be anywhere that the user's own settings reach.
        if !(campaign.profile.target.attach
            && ["executor_bridge", "inspector", stopper::NAME].contains(&name))
        {
            // SAFETY: the first thread starts with the bus, below.
            unsafe { transport::confine(&transport) };
        }
        let (sender, inbox) = channel();
        let mut bus = peers::reaching(&campaign.settings.peers, || Bus::join(name))?;
        if campaign.settings.is_guest {
            campaign.settings.id = await_host(&mut bus, &stop)?;
        }
        let (campaign, registry) = (Arc::new(campaign), Arc::new(Registry::from_env()));
        let (id, ended) = (campaign.settings.id.clone(), Arc::clone(&stop));
        bus.subscribe(msg::Status::NAME, move |status: msg::Status| {
            ended.fetch_or(status.ended && status.campaign == id, Ordering::Relaxed);
        })?;
        Ok(Self { campaign, registry, transport, stop, bus, sender, inbox })
    }

    fn id(&self) -> String {
        self.campaign.settings.id.clone()
    }

    /// Lets this campaign's messages of that type into the inbox.
    fn listen<T: Topic>(&mut self) -> Result<()> {
        let (id, sender) = (self.id(), self.sender.clone());
        Ok(self.bus.subscribe(T::NAME, move |message: T| {
            if message.concerns(&id) {
                drop(sender.send(message.inbound()));
            }
        })?)
    }

    /// Keeps as many messages as can be in flight, so that a late subscriber misses none of them.
    fn outlet<T: Topic>(&self) -> Result<Outlet<T>> {
        let settings = &self.campaign.settings;
        let in_flight = if settings.peers.is_empty() { settings.credit() } else { MOST_IN_FLIGHT };
        let depth = T::DEPTH.unwrap_or((in_flight + self.campaign.benches()) as u32 + 3);
        Ok(self.bus.outlet(T::NAME, depth)?)
    }

    fn stage(&self) -> Result<Stage<'_>> {
        let Campaign { settings, profile, folder } = &*self.campaign;
        let folders = [&settings.working_folder, folder.path()];
        Ok(Stage::new(profile, &self.registry, &self.transport, folders, self.bus.domain())?)
    }

    fn running(&self) -> bool {
        !self.stop.load(Ordering::Relaxed)
    }

    fn next(&self) -> Option<Inbound> {
        self.inbox.recv_timeout(TURN).ok()
    }

    /// The robot's first whole description; `None` if the campaign ends first. Nothing else must be
    /// listened to yet.
    fn await_robot(&self) -> Result<Option<Description>> {
        while self.running() {
            if let Some(Inbound::Interfaces(message @ msg::Interfaces { complete: true, .. })) =
                self.next()
            {
                return Ok(Some(wire::to_report(message, &self.registry)?.robot));
            }
        }
        Ok(None)
    }

    /// The scorer tells the user and ends the campaign, so a cause that two nodes meet is told once.
    fn report_failure(&self, node: &str, cause: String) -> Result<()> {
        // The campaign goes on without a guest.
        if self.campaign.settings.is_guest {
            bail!(cause);
        }
        let outlet = self.outlet::<msg::Failure>()?;
        outlet.send(msg::Failure {
            campaign: self.id(),
            node: node.to_owned(),
            cause: cause.clone(),
        })?;
        let deadline = Instant::now() + FAREWELL;
        while self.running() && Instant::now() < deadline {
            self.next();
        }
        let summary = self.campaign.folder.summary();
        if !summary.is_ok_and(|summary| summary.error.is_some()) {
            bail!(cause);
        }
        Ok(())
    }
}

/// The id of the first campaign that takes guests.
fn await_host(bus: &mut Bus, stop: &AtomicBool) -> Result<String> {
    say(format_args!(
        "waiting for a campaign that names this machine as a peer, in ROS domain {}",
        bus.domain()
    ));
    let (sender, heard) = channel();
    bus.subscribe(msg::Status::NAME, move |status: msg::Status| drop(sender.send(status)))?;
    while !stop.load(Ordering::Relaxed) {
        if let Ok(msg::Status { campaign, open: true, ended: false, .. }) = heard.recv_timeout(TURN)
        {
            say(format_args!("joined the campaign {campaign}"));
            return Ok(campaign);
        }
    }
    bail!("interrupted")
}

/// Runs a node. It exits with 2 if the campaign could not run or judge, and otherwise with 0.
fn main(name: &str, body: fn(&mut Context) -> Result<u8>) -> ! {
    let outcome = Context::join(name).and_then(|mut context| {
        body(&mut context)
            .or_else(|error| context.report_failure(name, error.to_string()).map(|()| 2))
    });
    ros::exit(outcome.unwrap_or_else(|error| {
        complain(format_args!("{name}: {error}"));
        2
    }))
}
