//! Starts, resets and stops the robot, plays each case on it and publishes the trace.

mod crew;

use std::sync::atomic::Ordering;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use robofuzz_msgs::msg;

use super::{Context, Inbound, wire};
use crate::case::SECOND_NS;
use crate::inspect::Place;
use crate::interface::absolute;
use crate::play::{Audience, Duty, PlayError, watch_emergency_stop};
use crate::target::{Load, TargetError};
use crate::terminal::{complain, say};
use crew::Crew;

/// The most that an oracle can make every case last.
const LONGEST_WATCH_NS: i64 = 600 * SECOND_NS;

const GUEST_PERIOD: Duration = Duration::from_millis(500);
const HOST_SILENCE: Duration = Duration::from_secs(15);

pub fn main() -> ! {
    super::main("executor_bridge", run)
}

fn run(context: &mut Context) -> Result<u8> {
    context.listen::<msg::Interfaces>()?;
    context.listen::<msg::TwinInterfaces>()?;
    context.listen::<msg::Roster>()?;
    context.listen::<msg::Case>()?;
    context.listen::<msg::Status>()?;
    let (targets, traces) = (context.outlet::<msg::Target>()?, context.outlet::<msg::Trace>()?);
    let twin_targets = context.outlet::<msg::TwinTarget>()?;
    let campaign = &context.campaign;
    let (settings, benches) = (&campaign.settings, campaign.benches());
    let stage = &context.stage()?;
    let id = context.id();
    let announce = &|twin: Option<&str>, place: &Place| {
        let Place { start, domain, prefix } = place.clone();
        let target = msg::Target { campaign: id.clone(), start, domain, prefix };
        let sent = match twin.map(str::to_owned) {
            Some(twin) => twin_targets.send(msg::TwinTarget { campaign: id.clone(), twin, target }),
            None => targets.send(target),
        };
        sent.unwrap_or_else(complain);
    };
    // Its low byte is left for the number of a worker.
    let guest = if settings.is_guest { rand::random_range(1..1 << 24) << 8 } else { 0 };
    let guests = settings.is_guest.then(|| context.outlet::<msg::Guest>()).transpose()?;
    let crew = &Crew::new(
        stage,
        announce,
        traces,
        guest,
        if settings.adapts { 1 } else { settings.workers },
        benches,
    );
    std::thread::scope(|scope| {
        let (listening, heard) = channel::<()>();
        let emergency = scope.spawn(move || {
            watch_emergency_stop(stage, || drop(listening)).inspect_err(|_| stage.close())
        });
        // Nothing is started before it listens.
        _ = heard.recv();
        let first = || {
            if settings.is_guest { crew.further(0, Duty::Explorer) } else { crew.first(id.clone()) }
        };
        let mut workers = vec![scope.spawn(first)];
        for index in 1..settings.workers + benches {
            let duty = if index < settings.workers { Duty::Explorer } else { Duty::Bench };
            workers.push(
                scope.spawn(move || crew.further(index, duty).inspect_err(|_| stage.close())),
            );
        }
        let (mut outcome, mut load) = (Ok(()), Load::start());
        let (mut host_heard, mut told) = (Instant::now(), Instant::now());
        while context.running() && outcome.is_ok() && !workers[0].is_finished() {
            let message = context.next();
            if let Some(Inbound::Status(_)) = message {
                host_heard = Instant::now();
            }
            outcome = message.map_or(Ok(()), |message| direct(context, crew, message));
            if let Some(guests) = guests.as_ref().filter(|_| told.elapsed() > GUEST_PERIOD) {
                told = Instant::now();
                let ask =
                    msg::Guest { campaign: id.clone(), id: guest, workers: crew.working() as u32 };
                outcome = match host_heard.elapsed() > HOST_SILENCE {
                    true => Err(anyhow!("the campaign has gone silent")),
                    false => outcome.and_then(|()| Ok(guests.send(ask)?)),
                };
            }
            crew.grow(&mut load, settings.workers);
        }
        stage.close();
        for worker in workers.into_iter().chain([emergency]) {
            match worker.join().map_err(|_| anyhow!("a worker panicked"))? {
                Ok(()) | Err(PlayError::Stopped) => {}
                // Ctrl-C also reaches a keeper that is just being started.
                Err(PlayError::Target(TargetError::Start { .. })) if !context.running() => {}
                Err(error) => outcome = outcome.and(Err(error.into())),
            }
        }
        outcome.map(|()| 0)
    })
}

fn direct(context: &Context, crew: &Crew, message: Inbound) -> Result<()> {
    let stage = crew.stage;
    match message {
        Inbound::Interfaces(message) => {
            if let Some(name) = message.escaped.first() {
                say(format_args!(
                    "the robot uses the absolute name {name}, so it gets a domain of its own"
                ));
            }
            stage.hear(wire::to_report(message, &context.registry)?)?;
        }
        Inbound::TwinInterfaces(msg::TwinInterfaces { twin, interfaces, .. }) => {
            let own = stage.twins.iter().find(|side| side.twin.is_some_and(|it| it.name == twin));
            let report = wire::to_report(interfaces, &context.registry)?;
            own.map(|side| side.hear(report)).transpose()?;
        }
        Inbound::Roster(roster) => {
            let mut audience = Audience::default();
            for oracle in roster.oracles {
                audience.topics.extend(oracle.topics.iter().map(|topic| absolute(topic)));
                audience.watch_ns = audience.watch_ns.max(oracle.watch_ns.min(LONGEST_WATCH_NS));
                audience.oracles.push(oracle.id);
            }
            stage.seat(audience);
        }
        Inbound::Case(message) if message.guest == crew.guest => {
            let (order, is_trial) = (
                wire::to_order(&message, &context.registry)?,
                message.id >= msg::Case::FIRST_TRIAL,
            );
            if is_trial || !crew.explored.load(Ordering::Relaxed) {
                crew.queue.push((message, order), is_trial);
            }
        }
        Inbound::Status(status) if !status.explored && status.top_rate > 0.0 => {
            stage.sides().for_each(|side| side.pace().limit(status.top_rate))
        }
        Inbound::Status(status) if status.explored => {
            crew.explored.store(true, Ordering::Relaxed);
            crew.queue.drop_cases();
        }
        _ => {}
    }
    Ok(())
}
