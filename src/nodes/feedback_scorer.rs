//! Joins all verdicts on a case, scores it, keeps the findings, and ends the campaign.

mod findings;
mod oracles;
mod progress;

use std::collections::HashSet;
use std::time::Instant;

use anyhow::{Result, bail};
use robofuzz_msgs::msg;

use super::{Context, Inbound, TURN, wire};
use crate::finding::{Evidence, Outline, State, Summary};
use crate::ros::Outlet;
use crate::rule::Outcome;
use crate::score::{Judgement, behaviours};
use crate::terminal::complain;
use crate::trace::{AT_REST, Coverage, EventKind};
use findings::Findings;
use oracles::Oracles;
use progress::Progress;

pub fn main() -> ! {
    super::main("feedback_scorer", run)
}

struct Scorer<'a> {
    context: &'a Context,
    summary: Summary,
    oracles: Oracles<'a>,
    findings: Findings<'a>,
    progress: Progress<'a>,
    scores: Outlet<msg::Score>,
    /// The numbers of all that exploration has run.
    edges: HashSet<u32>,
    /// When the first trace came in.
    began: Option<Instant>,
    /// A limit was reached.
    explored: bool,
    /// And every suspect has been closed since.
    settled: bool,
}

fn run(context: &mut Context) -> Result<u8> {
    context.listen::<msg::Interfaces>()?;
    context.listen::<msg::Announcement>()?;
    context.listen::<msg::Trace>()?;
    context.listen::<msg::Verdict>()?;
    context.listen::<msg::Docket>()?;
    context.listen::<msg::Failure>()?;
    let is_replay = context.campaign.settings.replay.is_some();
    let mut scorer = Scorer {
        summary: Summary::new(&context.campaign),
        oracles: Oracles::new(context)?,
        findings: Findings::new(context)?,
        progress: Progress::new(context)?,
        scores: context.outlet()?,
        edges: HashSet::new(),
        began: None,
        explored: is_replay,
        settled: false,
        context,
    };
    let outcome = scorer.follow();
    let Scorer { mut summary, mut findings, mut progress, settled, .. } = scorer;
    let state = if settled { State::Finished } else { State::Interrupted };
    match outcome.and(findings.close_all(&mut summary)) {
        Ok(()) if is_replay => summary.close_replay(settled),
        Ok(()) => summary.close(state),
        Err(error) => summary.fail(error.to_string()),
    }
    if let Err(error) = context.campaign.folder.save_summary(&summary) {
        summary.fail(error.to_string());
    }
    progress.conclude(&summary)?;
    // For the last status to leave before its publisher is destroyed.
    std::thread::sleep(TURN);
    Ok(if summary.state == State::Failed { 2 } else { 0 })
}

impl Scorer<'_> {
    /// Until the campaign is settled or interrupted.
    fn follow(&mut self) -> Result<()> {
        self.progress.begin(&self.summary)?;
        while self.context.running() && !self.settled {
            self.context.next().map(|message| self.receive(message)).transpose()?;
            self.oracles.review()?;
            while let Some(judgement) = self.oracles.panel.next_judgement() {
                self.score(judgement)?;
                self.check_limits();
            }
            self.check_limits();
            self.progress.update(&self.summary, self.explored, self.findings.open())?;
        }
        Ok(())
    }

    fn check_limits(&mut self) {
        let Some(elapsed) = self.began.filter(|_| !self.explored).map(|began| began.elapsed())
        else {
            return;
        };
        let (settings, cases) = (&self.context.campaign.settings, self.summary.cases);
        self.summary.seconds = elapsed.as_secs_f64();
        self.explored = settings.cases.is_some_and(|limit| cases >= limit)
            || cases > 0 && settings.duration.is_some_and(|limit| elapsed >= limit.duration());
    }

    fn receive(&mut self, message: Inbound) -> Result<()> {
        let (Context { campaign, registry, .. }, now) = (self.context, Instant::now());
        match message {
            Inbound::Interfaces(message) if message.complete => {
                self.findings.robot = wire::to_report(message, registry)?.robot;
                self.summary.add_inputs(&campaign.profile.select(&self.findings.robot, registry)?);
            }
            Inbound::Announcement(oracle) => self.oracles.seat(oracle, now)?,
            Inbound::Trace(mut trace) => {
                self.began.get_or_insert(now);
                self.oracles.panel.trace(
                    trace.case_id,
                    std::mem::take(&mut trace.oracles),
                    trace,
                    now,
                );
            }
            Inbound::Verdict(verdict) => {
                let rulings = match verdict.error.is_empty() {
                    true => wire::to_rulings(verdict.rulings).map_err(|error| error.to_string()),
                    false => Err(verdict.error),
                };
                let answer = rulings.map(|rulings| (rulings, wire::to_feedback(verdict.feedback)));
                self.oracles.panel.verdict(verdict.case_id, &verdict.oracle, answer, now);
            }
            Inbound::Docket(docket) => {
                self.findings.hear(docket.suspects, &mut self.summary)?;
                self.progress.top_rate = self.findings.ledger.top_rate();
                self.settled = docket.done;
            }
            Inbound::Failure(failure) => bail!(failure.cause),
            _ => {}
        }
        Ok(())
    }

    fn score(&mut self, judgement: Judgement<msg::Trace>) -> Result<()> {
        let Judgement { case_id, trace, mut rulings, mut feedback, gap } = judgement;
        let is_trial = case_id >= msg::Case::FIRST_TRIAL;
        let mut recording = wire::to_recording(trace.recordings)?;
        let coverage = std::mem::take(&mut recording.coverage);
        let missed = recording.events.iter().filter(|event| event.kind == EventKind::Undelivered);
        let undelivered = Vec::from_iter(missed.map(|event| &*event.subject));
        // The robot stood still, which passes nothing.
        let is_vetoed = recording.events.iter().any(|event| event.kind == EventKind::Vetoed);
        if is_vetoed {
            (rulings, feedback) = Default::default();
        }
        let mut score = msg::Score {
            campaign: self.context.id(),
            case_id,
            judged: gap.is_none()
                && rulings.iter().any(|ruling| ruling.outcome != Outcome::Unknown),
            steps: trace.steps.len() as u32,
            undelivered: undelivered.len() as u32 + u32::from(is_vetoed),
            worker: recording.worker,
            played: recording.played,
            lockstep: recording.lockstep,
            rate: recording.rate,
            length_ns: recording.length_ns,
            ..msg::Score::default()
        };
        if is_trial {
            self.summary.trials += 1;
        } else if case_id == AT_REST {
            self.summary.count_rest(&rulings);
        } else if self.explored {
            return Ok(());
        } else {
            if let Some(cause) = gap.as_ref().filter(|_| self.summary.unjudged == 0) {
                complain(format_args!("case {case_id} is not judged: {cause}"));
            }
            let sent = wire::destinations(&trace.steps)?;
            self.edges.extend(coverage.edges.iter().copied().map(Coverage::number));
            self.summary.edges = self.edges.len();
            self.summary.count(Outline {
                rulings: &rulings,
                feedback: feedback.clone(),
                gap,
                sent,
                undelivered,
                length_ns: recording.length_ns,
                is_vetoed,
            });
        }
        if !is_trial && !self.context.campaign.settings.blind {
            let steps_ns = Vec::from_iter(trace.steps.iter().map(|step| step.at_ns));
            let shown = behaviours(&recording, &steps_ns, &self.context.registry);
            score.behaviours = shown.into_iter().map(|behaviour| behaviour.0).collect();
            (score.feedback, score.coverage) =
                (wire::from_feedback(feedback), wire::from_coverage(coverage));
        }
        let failed = rulings.iter_mut().filter(|ruling| ruling.outcome == Outcome::Fail);
        // What only a plot needs stays here.
        let failures = Vec::from_iter(failed.map(|ruling| {
            let detail = std::mem::take(&mut ruling.detail);
            crate::rule::Ruling { detail, ..ruling.clone() }
        }));
        if !failures.is_empty() {
            self.findings.ledger.keep(Evidence { case_id, recording, failures }, is_trial);
        }
        (score.cases, score.seconds) = (self.summary.cases, self.summary.seconds);
        score.rulings = wire::from_rulings(rulings);
        Ok(self.scores.send(score)?)
    }
}
