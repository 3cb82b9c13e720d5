//! Joins independent runs into one run folder.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Finding, FolderError, RunFolder, State, Summary};
use crate::campaign::Settings;

/// A finding with the run that has the best case for it.
type Best<'a> = BTreeMap<String, (Finding, &'a RunFolder)>;

/// The new folder has the first run's settings. A run that is named twice counts once.
pub fn merge(runs: &[RunFolder], out: &Path, id: String) -> Result<Summary, FolderError> {
    let mut summaries =
        runs.iter().map(|run| Ok((run.summary()?, run))).collect::<Result<Vec<_>, _>>()?;
    let mut seen = BTreeSet::new();
    summaries.retain(|(summary, _)| seen.insert(summary.campaign.clone()));
    let folder = RunFolder::create(out, &Settings { id: id.clone(), ..runs[0].settings()? })?;
    let Summary { format, seed, .. } = summaries[0].0;
    let mut all =
        Summary { format, seed, campaign: id, state: State::Finished, ..Summary::default() };
    let targets = BTreeSet::from_iter(summaries.iter().map(|(summary, _)| &*summary.target));
    all.target = Vec::from_iter(targets).join(", ");
    let (mut findings, mut unconfirmed) = (Best::new(), Best::new());
    for (summary, run) in &summaries {
        add_findings(&mut findings, &summary.findings, run, &all);
        add_findings(&mut unconfirmed, &summary.unconfirmed, run, &all);
        add_counts(&mut all, summary);
        folder.adopt_corpus(run)?;
    }
    unconfirmed.retain(|_, (one, _)| {
        !findings
            .values()
            .any(|(found, _)| (&found.rule, &found.subject) == (&one.rule, &one.subject))
    });
    for (best, list) in [(findings, &mut all.findings), (unconfirmed, &mut all.unconfirmed)] {
        for (finding, run) in best.into_values() {
            folder.adopt_finding(run, &finding)?;
            list.push(finding);
        }
        list.sort_by_cached_key(Finding::rank);
    }
    // One shard that could not judge must not hide behind those that passed.
    let unfinished = summaries.iter().find(|(summary, _)| summary.exit_status() == 2);
    if let Some((summary, run)) = unfinished.filter(|_| all.news().next().is_none()) {
        all.fail(format!(
            "{}: {}",
            run.path().display(),
            summary.error.as_deref().unwrap_or("it has not ended")
        ));
    }
    folder.save_summary(&all)?;
    Ok(all)
}

/// The runs count as one after the other, and `before` has those so far.
fn add_findings<'a>(
    best: &mut Best<'a>,
    findings: &[Finding],
    run: &'a RunFolder,
    before: &Summary,
) {
    let quality =
        |one: &Finding| (one.caveat.is_some(), one.input, one.steps, Reverse(one.reproduced));
    for finding in findings {
        let (first_case, first_seconds) =
            (before.cases + finding.first_case, before.seconds + finding.first_seconds);
        let first = || (Finding { first_case, first_seconds, count: 0, ..finding.clone() }, run);
        let (known, holder) = best.entry(finding.id.clone()).or_insert_with(first);
        // It is accepted only if every run that met it accepts it.
        let accepted = known.accepted.take().filter(|_| finding.accepted.is_some());
        if quality(finding) < quality(known) {
            let Finding { first_case, first_seconds, count, .. } = *known;
            (*known, *holder) =
                (Finding { first_case, first_seconds, count, ..finding.clone() }, run);
        }
        (known.count, known.accepted) = (known.count + finding.count, accepted);
    }
}

fn add_counts(all: &mut Summary, run: &Summary) {
    all.seconds += run.seconds;
    all.cases += run.cases;
    all.progress.push((all.seconds, all.cases));
    all.robot_seconds += run.robot_seconds;
    all.trials += run.trials;
    all.edges = all.edges.max(run.edges);
    all.note_feedback(run.feedback.clone());
    all.vetoed += run.vetoed;
    all.unjudged += run.unjudged;
    all.undelivered += run.undelivered;
    all.why_unjudged = all.why_unjudged.take().or(run.why_unjudged.clone());
    for input in &run.inputs {
        match all
            .inputs
            .iter_mut()
            .find(|known| (&known.kind, &known.name) == (&input.kind, &input.name))
        {
            Some(known) => {
                (known.steps, known.undelivered) =
                    (known.steps + input.steps, known.undelivered + input.undelivered);
                known.left_out = known.left_out.take().and(input.left_out.clone());
            }
            None => all.inputs.push(input.clone()),
        }
    }
    for (rule, tally) in &run.rules {
        let known = all.rules.entry(rule.clone()).or_default();
        known.text.clone_from(&tally.text);
        known.passed += tally.passed;
        known.failed += tally.failed;
        known.unknown += tally.unknown;
        known.closest_margin =
            known.closest_margin.into_iter().chain(tally.closest_margin).reduce(f64::min);
        known.why_unknown = known.why_unknown.take().or(tally.why_unknown.clone());
    }
}
