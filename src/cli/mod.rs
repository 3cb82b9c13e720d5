//! The `robofuzz` command.

mod check;
mod init;
mod join;
mod plan;
mod replay;
mod supervise;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Parser;

use crate::finding::{RunFolder, merge};
use crate::terminal::{complain, say};
use plan::{Options, Plan};

const AFTER_HELP: &str = "\
Examples:
  robofuzz run turtlebot3 --duration 30s
  robofuzz run my_robot.yaml --cases 2000 --seed 1 --out runs/first
  robofuzz run --duration 1m -- ros2 run my_robot base_controller
  robofuzz init -- ros2 launch my_robot sim.launch.py > my_robot.yaml
  robofuzz replay runs/first/findings
  robofuzz check my_robot.yaml bags/monday

Exit status: 0 nothing found, 1 findings, 2 could not run or judge.";

/// Sends a ROS 2 robot well-formed inputs, and reports behaviour that breaks its rules.
#[derive(Parser)]
#[command(name = "robofuzz", version, after_help = AFTER_HELP)]
enum Verb {
    /// Fuzz a robot
    #[command(after_help = AFTER_HELP)]
    Run(Options),
    /// Start a robot, and print a commented profile for it
    Init(init::Options),
    /// Play findings again: 1 while any bug is there, 0 once all are mended
    Replay(replay::Options),
    /// Rebuild a run's report.html and junit.xml
    Report {
        /// The run folder
        run: PathBuf,
    },
    /// Play cases for a campaign on another machine, or judge them
    Join(join::Options),
    /// Join the findings, corpora and counts of several runs into one run folder
    Merge {
        #[arg(required = true)]
        runs: Vec<PathBuf>,
        /// The run folder to create
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Judge a recording by a profile's rules and the built-in checks
    Check {
        /// A profile's path, or the name of a shipped one; it needs no target
        profile: PathBuf,
        /// A rosbag2 folder, one of its .mcap or .db3 files, or a .csv file of signals
        bag: PathBuf,
        /// Also write the values of the profile's signals to this new CSV file
        #[arg(long, value_name = "FILE")]
        signals: Option<PathBuf>,
    },
    /// Prepare a run folder and print the nodes to start, as JSON (the launch files call this)
    Plan(Options),
}

pub fn main() -> ! {
    conclude(dispatch(Verb::parse()))
}

/// The part of `robofuzz init` that joins a graph, given the same command line.
pub fn initializer() -> ! {
    match Verb::parse() {
        Verb::Init(options) => conclude(init::with_robot(&options)),
        _ => conclude(Err(anyhow!("use `robofuzz init`"))),
    }
}

fn conclude(outcome: Result<u8>) -> ! {
    crate::ros::exit(outcome.unwrap_or_else(|error| {
        complain(error);
        2
    }))
}

fn dispatch(verb: Verb) -> Result<u8> {
    match verb {
        Verb::Run(options) => supervise::run(&Plan::new(options)?),
        Verb::Init(options) => init::run(&options),
        Verb::Replay(options) => replay::run(&options),
        Verb::Report { run } => {
            let folder = RunFolder::at(&run);
            folder.save_summary(&folder.summary()?)?;
            say(run.join("report.html").display());
            Ok(0)
        }
        Verb::Join(options) => join::run(options),
        Verb::Merge { runs, out } => {
            let summary = merge(
                &Vec::from_iter(runs.iter().map(|run| RunFolder::at(run))),
                &out,
                plan::new_id(),
            )?;
            say(format_args!(
                "{} cases and {} findings are in {}",
                summary.cases,
                summary.findings.len(),
                out.display()
            ));
            summary.error.iter().for_each(complain);
            Ok(summary.exit_status())
        }
        Verb::Check { profile, bag, signals } => check::run(&profile, &bag, signals.as_deref()),
        Verb::Plan(options) => {
            serde_json::to_writer(std::io::stdout(), &Plan::new(options)?)?;
            Ok(0)
        }
    }
}
