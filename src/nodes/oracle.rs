//! Turns each trace into a verdict, by the profile's rules and the built-in checks.

mod learner;

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use robofuzz_msgs::msg;

use super::{Context, Inbound, wire};
use crate::finding::RunFolder;
use crate::rule::{Judge, Problem, RuleBook, RuleError};
use crate::trace::AT_REST;
use learner::Learner;

const HEARTBEAT: Duration = Duration::from_millis(500);
/// A signal's topic may come from a node that starts after the robot's inputs are there.
const LATE_TOPIC_TIME: Duration = Duration::from_secs(5);

pub fn main() -> ! {
    super::main("oracle", run)
}

/// This oracle's id in a campaign. No case is played until it is seated.
pub(super) fn id(campaign: &str) -> String {
    format!("{campaign}/oracle")
}

fn run(context: &mut Context) -> Result<u8> {
    context.listen::<msg::Interfaces>()?;
    context.listen::<msg::Trace>()?;
    let announcements = context.outlet::<msg::Announcement>()?;
    let verdicts = context.outlet::<msg::Verdict>()?;
    let book = context.campaign.profile.rule_book()?;
    let Some(mut judge) = await_signals(context, &book)? else {
        return Ok(0);
    };
    if let Some(finding) = &context.campaign.settings.replay {
        judge.tolerate(&RunFolder::at(finding).noises()?);
    }
    let mut learner = Learner::new(context.campaign.profile.learning_cases());
    // It knows nothing of what is wrong at rest, and so can find that again.
    let mut pristine = judge.clone();
    let own_id = id(&context.id());
    let announcement = msg::Announcement {
        campaign: context.id(),
        id: own_id.clone(),
        name: "robofuzz".to_owned(),
        topics: judge.book().topics(),
        watch_ns: book.watch_ns(),
        leaving: false,
    };
    std::thread::scope(|scope| {
        let (_alive, ended) = channel::<()>();
        // From a thread, so that a long trace does not pass for death.
        scope.spawn(move || {
            while announcements.send(announcement.clone()).is_ok()
                && ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout)
            {}
        });
        while context.running() {
            let Some(Inbound::Trace(trace)) = context.next() else {
                continue;
            };
            let recording = wire::to_recording(trace.recordings)?;
            if let Some(noises) = learner.hear(trace.case_id, &recording, &judge) {
                context.campaign.folder.save_noises(noises)?;
                [&mut judge, &mut pristine].into_iter().for_each(|judge| judge.tolerate(noises));
            }
            let mut other = (trace.at_rest && trace.case_id != AT_REST).then(|| pristine.clone());
            let judge = other.as_mut().unwrap_or(&mut judge);
            for channel in &recording.channels {
                judge.add_topic(&channel.name, context.registry.get(&channel.type_name)?);
            }
            let (rulings, feedback) = if trace.at_rest {
                (judge.judge_at_rest(&recording), Default::default())
            } else {
                judge.assess(&recording)
            };
            verdicts.send(msg::Verdict {
                campaign: trace.campaign,
                case_id: trace.case_id,
                oracle: own_id.clone(),
                rulings: wire::from_rulings(rulings),
                feedback: wire::from_feedback(feedback),
                error: String::new(),
            })?;
        }
        Ok(0)
    })
}

/// Waits until the robot has every topic that a signal names; `None` if the campaign ends first.
fn await_signals(context: &Context, book: &RuleBook) -> Result<Option<Judge>> {
    let patience =
        context.campaign.profile.target.startup.map_or(LATE_TOPIC_TIME, |span| span.duration());
    let mut trouble: Option<(RuleError, Instant)> = None;
    while context.running() {
        if let Some((error, _)) = trouble.take_if(|(_, since)| since.elapsed() > patience) {
            return Err(context.campaign.profile.blame_rule(error).into());
        }
        let message = match context.next() {
            Some(Inbound::Interfaces(message)) if message.complete => message,
            _ => continue,
        };
        let robot = wire::to_report(message, &context.registry)?.robot;
        match Judge::new(book.clone(), &robot.channel_types(&context.registry)) {
            Ok(mut judge) => {
                if !robot.urdf.is_empty() {
                    judge.set_urdf(&robot.urdf);
                }
                return Ok(Some(judge));
            }
            Err(error) if !matches!(error.problem, Problem::UnknownTopic { .. }) => {
                return Err(context.campaign.profile.blame_rule(error).into());
            }
            Err(error) => trouble = Some((error, Instant::now())),
        }
    }
    Ok(None)
}
