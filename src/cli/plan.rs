//! From a command line to a run folder and the nodes to start. `robofuzz run` and every launch
//! file go through here.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use serde::Serialize;

use crate::campaign::Settings;
use crate::case::Span;
use crate::finding::{FORMAT, RunFolder};
use crate::nodes::{NODES, RUN_PARAMETER};
use crate::profile::{Profile, Source, starter};
use crate::ros::transport;
use crate::target::installed;

/// Each may have a spare, and every copy takes one of 131 domains.
const MOST_WORKERS: usize = 48;
/// A robot that mostly waits leaves room for this many on a core.
const WORKERS_PER_CORE: usize = 4;
const MOST_UNASKED_WORKERS: usize = 16;

#[derive(clap::Args)]
pub struct Options {
    /// A profile's path, or the name of a shipped one, such as turtlebot3, turtlesim or px4
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    profile: Option<PathBuf>,
    /// Stop after this long, such as 30s or 2h [default: at Ctrl-C]
    #[arg(long)]
    duration: Option<Span>,
    /// Stop after this many cases
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Repeat an earlier campaign [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Copies of the robot to explore with [default: as many as the machine has room for]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(1..=MOST_WORKERS as i64))]
    workers: Option<u8>,
    /// The run folder to create [default: a new one under robofuzz-runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Choose cases with no feedback of any kind
    #[arg(long)]
    blind: bool,
    /// Start from the cases in this run folder or corpus; may be repeated
    #[arg(long, value_name = "DIR")]
    corpus: Vec<PathBuf>,
    /// Stop once those cases have been played
    #[arg(long, requires = "corpus", conflicts_with = "cases")]
    only_corpus: bool,
    /// Other machines, whose bridges and oracles may join
    #[arg(long, value_name = "HOST,...", value_delimiter = ',', value_parser = peer)]
    pub peers: Vec<Ipv4Addr>,
    /// Set one of the profile's `arguments`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Start this and fuzz it with no profile
    #[arg(last = true)]
    pub command: Vec<String>,
}

fn peer(host: &str) -> Result<Ipv4Addr, String> {
    let mut addresses = (host.trim(), 0).to_socket_addrs().map_err(|error| error.to_string())?;
    let found = addresses.find_map(|address| match address.ip() {
        IpAddr::V4(ip) => Some(ip),
        IpAddr::V6(_) => None,
    });
    let is_host = |ip: &Ipv4Addr| !(ip.is_multicast() || ip.is_broadcast() || ip.is_unspecified());
    found.filter(is_host).ok_or_else(|| "it is not one machine with an IPv4 address".to_owned())
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

#[derive(Serialize)]
pub struct Plan {
    #[serde(skip)]
    pub folder: RunFolder,
    pub nodes: Vec<PlannedNode>,
}

#[derive(Serialize)]
pub struct PlannedNode {
    pub executable: &'static str,
    pub parameters: BTreeMap<&'static str, String>,
}

impl Plan {
    pub fn new(mut options: Options) -> Result<Self> {
        let out = options.out.take();
        let settings = options.settings()?;
        Self::with(&settings, &out.unwrap_or_else(|| Path::new("robofuzz-runs").join(&settings.id)))
    }

    pub fn with(settings: &Settings, out: &Path) -> Result<Self> {
        transport::loopback()?;
        let folder = RunFolder::create(out, settings)?;
        let run = folder.path().to_str().context("the run folder's path is not UTF-8")?;
        let node = |executable| PlannedNode {
            executable,
            parameters: [(RUN_PARAMETER, run.to_owned())].into(),
        };
        Ok(Self {
            nodes: NODES
                .into_iter()
                .filter(|name| !settings.is_guest || *name == "executor_bridge")
                .map(node)
                .collect(),
            folder,
        })
    }
}

impl Options {
    pub fn settings(self) -> Result<Settings> {
        let path = self.profile.as_deref().map(find_profile).transpose()?;
        let sources = match &path {
            Some(path) => Source::load(path)?,
            None => vec![starter::bare(&self.command)],
        };
        let arguments = self.set.into_iter().collect();
        let profile = Profile::parse(&sources, &arguments)?;
        ensure!(
            self.workers.is_none_or(|count| count == 1) || !profile.target.is_alone(),
            "a real robot, or one that must run alone, takes only one worker"
        );

        ensure!(self.peers.is_empty() || !profile.target.is_real(), "a real robot takes no peers");
        let mut working_folder = std::env::current_dir()?;
        // A path counts from the file that has it.
        let folder_of = |key| {
            let file =
                profile.source_of(key).filter(|_| path.is_some()).map_or("", |file| &file.name);
            working_folder.join(Path::new(file).parent().unwrap_or(Path::new("")))
        };
        let profile_folder = folder_of("seed_bags");
        if let Some(folder) = &profile.target.folder {
            working_folder = folder_of("target.folder").join(folder);
            ensure!(
                working_folder.is_dir(),
                "target.folder: {} is no folder",
                working_folder.display()
            );
        }
        let corpus = self.corpus.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>()?;
        let inherited = RunFolder::read_corpora(&corpus)?.len() as u64;
        ensure!(
            corpus.is_empty() || inherited > 0,
            "--corpus: there is no case in {}",
            self.corpus[0].display()
        );
        let settings = Settings {
            format: FORMAT,
            id: new_id(),
            seed: self.seed.unwrap_or_else(|| rand::random::<u32>().into()),
            cases: self.cases.or(self.only_corpus.then_some(inherited + profile.learning_cases())),
            corpus,
            duration: self.duration,
            workers: self
                .workers
                .map_or(if profile.target.is_alone() { 1 } else { usual_workers() }, usize::from),
            adapts: self.workers.is_none(),
            blind: self.blind,
            peers: self.peers,
            is_guest: false,
            arguments,
            working_folder,
            profile_folder,
            sources,
            command: Vec::new(),
            replay: None,
        };
        Ok(settings)
    }
}

fn usual_workers() -> usize {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (WORKERS_PER_CORE * cores).min(MOST_UNASKED_WORKERS)
}

pub fn new_id() -> String {
    let started = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
    format!("{}-{:06x}", started.replace(['-', ':'], ""), rand::random::<u32>() >> 8)
}

pub fn find_profile(given: &Path) -> Result<PathBuf> {
    if given.exists() && !given.is_dir() {
        return Ok(given.to_owned());
    }
    installed::profile(given)
        .with_context(|| format!("{} is neither a file nor a shipped profile", given.display()))
}
