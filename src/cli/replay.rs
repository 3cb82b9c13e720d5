//! `robofuzz replay`: plays saved findings again, each in a campaign of its own.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};

use super::plan::{Plan, assignment, find_profile, new_id};
use super::supervise;
use crate::campaign::Settings;
use crate::finding::{RunFolder, Saved};
use crate::profile::Source;
use crate::target::stop_on_signal;
use crate::terminal::{complain, say};

#[derive(clap::Args)]
pub struct Options {
    /// A finding's folder, or any folder with findings below it, such as a run's
    #[arg(required = true)]
    findings: Vec<PathBuf>,
    /// Use this profile, and not the one that each was found with
    #[arg(long)]
    profile: Option<PathBuf>,
    /// Set one of the profile's `arguments`
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Start this in place of the robot that each was found on
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(options: &Options) -> Result<u8> {
    let (stop, mut folders) = (stop_on_signal()?, Vec::new());
    for path in &options.findings {
        let found = RunFolder::at(&std::path::absolute(path)?).findings()?;
        ensure!(!found.is_empty(), "there is no finding in {}", path.display());
        folders.extend(found);
    }
    let mut counts = [0; 3];
    for folder in &folders {
        ensure!(!stop.load(Ordering::Relaxed), "interrupted");
        let status = replay(folder, options).unwrap_or_else(|error| {
            complain(error);
            2
        });
        counts[usize::from(status)] += 1;
    }
    let [mended, failing, unknown] = counts;
    if folders.len() > 1 {
        say(format_args!("{failing} still there, {mended} mended, {unknown} not judged"));
    }
    Ok(if failing > 0 {
        1
    } else if unknown > 0 {
        2
    } else {
        0
    })
}

fn replay(folder: &RunFolder, options: &Options) -> Result<u8> {
    let Saved { finding, settings, .. } = folder.saved()?;
    let replay = Some(folder.path().to_owned());
    let mut settings = Settings {
        id: new_id(),
        cases: None,
        duration: None,
        workers: 1,
        corpus: Vec::new(),
        peers: Vec::new(),
        is_guest: false,
        replay,
        ..settings
    };
    settings.arguments.extend(options.set.iter().cloned());
    if let Some(profile) = &options.profile {
        settings.sources = Source::load(&find_profile(profile)?)?;
    }
    // A command is typed from here, and a finding may come from another machine.
    if !options.command.is_empty() || !settings.working_folder.is_dir() {
        settings.working_folder = std::env::current_dir()?;
    }
    settings.command.clone_from(&options.command);
    let profile = settings.profile()?;
    let targets =
        [&profile.target].into_iter().chain(profile.twins.iter().map(|twin| &twin.profile.target));
    let robots = targets.map(|target| {
        target.command.as_ref().map_or_else(|| target.label(), |command| format!("`{command}`"))
    });
    say(format_args!("replaying {} on {}", finding.id, Vec::from_iter(robots).join(" and ")));

    let scratch = tempfile::Builder::new().prefix("robofuzz-replay-").tempdir()?;
    let plan = Plan::with(&settings, scratch.path())?;
    let status = supervise::run(&plan)?;
    match (status, plan.folder.summary()?.findings.first()) {
        (1, Some(now)) if now.rule == finding.rule => {
            say(format_args!("{} is still there: {}", finding.id, now.message))
        }
        (1, Some(now)) => {
            say(format_args!("{} now fails in another way: {}", finding.id, now.message))
        }
        (0, _) => say(format_args!("{} is mended", finding.id)),
        _ => {}
    }
    Ok(status)
}
