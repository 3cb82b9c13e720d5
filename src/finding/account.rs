//! Keeps a campaign's summary up to date, and decides at the end whether it proves anything.

use super::{FORMAT, InputTally, RuleTally, State, Summary};
use crate::campaign::Campaign;
use crate::case::StepKind;
use crate::profile::Selection;
use crate::rule::{Feedback, Outcome, Ruling};

/// Bounds the run folder against an oracle that invents a new rule for every case.
const MOST_RULES: usize = 1_000;
const MOST_POINTS: usize = 200;

/// What the summary counts of one case.
#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub rulings: &'a [Ruling],
    pub feedback: Feedback,
    /// Why it is unjudged, if it is.
    pub gap: Option<String>,
    /// Each step's kind and where it went, and where nobody took one.
    pub sent: Vec<(&'a str, &'a str)>,
    pub undelivered: Vec<&'a str>,
    pub length_ns: i64,
    pub is_vetoed: bool,
}

impl Summary {
    pub fn new(campaign: &Campaign) -> Self {
        let compared =
            campaign.profile.comparisons().into_iter().map(|one| (one.rule(), one.to_string()));
        let rules =
            campaign.profile.rules.clone().into_iter().chain(compared).map(|(rule, text)| {
                (rule, RuleTally { text: text.trim().to_owned(), ..RuleTally::default() })
            });
        Self {
            format: FORMAT,
            campaign: campaign.settings.id.clone(),
            target: campaign.profile.target.label(),
            seed: campaign.settings.seed,
            rules: rules.collect(),
            ..Self::default()
        }
    }

    /// Lists the inputs that are new to it.
    pub fn add_inputs(&mut self, selection: &Selection) {
        let chosen = selection.chosen.iter().map(|choice| &choice.port);
        let chosen = chosen.map(|port| (port.kind, &port.name, port.interface_type(), None));
        let left_out = selection.left_out.iter().filter_map(|(one, reason)| {
            let kind = StepKind::ALL.into_iter().find(|kind| kind.interface() == one.kind)?;
            Some((kind, &one.name, &*one.type_name, Some((*reason).to_owned())))
        });
        for (kind, name, type_name, left_out) in chosen.chain(left_out) {
            if !self.inputs.iter().any(|known| known.name == *name && known.kind == kind.key()) {
                let (kind, name, type_name) = (kind.key().into(), name.clone(), type_name.into());
                self.inputs.push(InputTally {
                    kind,
                    name,
                    type_name,
                    left_out,
                    ..InputTally::default()
                });
            }
        }
    }

    fn input(&mut self, kind: Option<&str>, name: &str) -> Option<&mut InputTally> {
        let mut fuzzed = self.inputs.iter_mut().filter(|input| input.left_out.is_none());
        fuzzed.find(|input| input.name == name && kind.is_none_or(|kind| input.kind == kind))
    }

    pub fn count(&mut self, case: Outline) {
        self.cases += 1;
        self.robot_seconds += case.length_ns as f64 / 1e9;
        self.unjudged += u64::from(case.gap.is_some());
        self.why_unjudged = self.why_unjudged.take().or(case.gap);
        self.undelivered += case.undelivered.len() as u64;
        self.vetoed += u64::from(case.is_vetoed);
        for (kind, name) in case.sent {
            self.input(Some(kind), name).into_iter().for_each(|input| input.steps += 1);
        }
        for name in case.undelivered {
            self.input(None, name).into_iter().for_each(|input| input.undelivered += 1);
        }
        case.rulings.iter().for_each(|ruling| self.tally(ruling));
        self.note_feedback(case.feedback);
        self.note_progress();
    }

    pub(super) fn note_feedback(&mut self, feedback: Feedback) {
        for (name, value) in feedback {
            if self.feedback.len() < MOST_RULES || self.feedback.contains_key(&name) {
                let highest = self.feedback.entry(name).or_insert(value);
                *highest = highest.max(value);
            }
        }
    }

    /// A robot that was given nothing to do has passed nothing.
    pub fn count_rest(&mut self, rulings: &[Ruling]) {
        let failures = rulings.iter().filter(|ruling| ruling.outcome == Outcome::Fail);
        failures.for_each(|ruling| self.tally(ruling));
    }

    /// The last point is always the latest, and the others are about evenly spaced.
    fn note_progress(&mut self) {
        let spacing = self.seconds / (MOST_POINTS / 2) as f64;
        if let [.., (before, _), (last, _)] = self.progress[..]
            && last - before < spacing
        {
            self.progress.pop();
        } else if self.progress.len() == MOST_POINTS {
            self.progress = self.progress.iter().copied().step_by(2).collect();
        }
        self.progress.push((self.seconds, self.cases));
    }

    fn tally(&mut self, ruling: &Ruling) {
        if !self.rules.contains_key(&ruling.rule) && self.rules.len() < MOST_RULES {
            self.rules.insert(ruling.rule.clone(), RuleTally::default());
        }
        let Some(tally) = self.rules.get_mut(&ruling.rule) else { return };
        match ruling.outcome {
            Outcome::Pass => tally.passed += 1,
            Outcome::Fail => tally.failed += 1,
            Outcome::Unknown => {
                tally.unknown += 1;
                tally.why_unknown = Some(ruling.evidence.clone());
            }
        }
        if ruling.outcome != Outcome::Unknown && ruling.margin.is_finite() {
            let closest = tally.closest_margin.map_or(ruling.margin, |old| old.min(ruling.margin));
            tally.closest_margin = Some(closest);
        }
    }

    pub fn fail(&mut self, cause: String) {
        self.state = State::Failed;
        self.error.get_or_insert(cause);
    }

    /// Ends the account of a replay, which has at most one suspect.
    pub fn close_replay(&mut self, settled: bool) {
        self.state = State::Finished;
        self.findings.iter_mut().for_each(|finding| finding.accepted = None);
        if let Some(untried) = self.unconfirmed.first() {
            self.fail(untried.caveat.clone().unwrap_or_default());
        } else if !settled && self.findings.is_empty() {
            self.fail("interrupted".to_owned());
        }
    }

    /// Ends the account. Finding nothing is a pass only if there was a fair chance to find it.
    pub fn close(&mut self, state: State) {
        self.state = state;
        if self.news().next().is_some() {
            return;
        }
        let own = Vec::from_iter(self.rules.iter().filter(|(_, tally)| !tally.text.is_empty()));
        if let Some(untried) = self.unconfirmed.iter().find(|suspect| suspect.replays == 0) {
            let why = untried.caveat.as_deref().unwrap_or_default();
            self.fail(format!("{} failed in case {}, but {why}", untried.rule, untried.first_case));
        } else if let Some(cause) = &self.why_unjudged {
            self.fail(format!(
                "{} of {} cases were not judged: {cause}",
                self.unjudged, self.cases
            ));
        } else if self.vetoed > 0 && self.vetoed == self.cases {
            self.fail("a twin vetoed every case".to_owned());
        } else if !self.rules.values().any(RuleTally::decided) {
            self.fail("no case was judged".to_owned());
        } else if let [(rule, first), ..] = own[..]
            && !own.iter().any(|(_, tally)| tally.decided())
        {
            let why = first.why_unknown.clone().unwrap_or_default();
            self.fail(format!("none of the profile's rules was ever judged; {rule}: {why}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Finding;

    fn exit_status(rulings: &[(&str, Outcome)], gap: Option<&str>, edit: fn(&mut Summary)) -> u8 {
        let mut summary = Summary::default();
        summary.rules.entry("speed".to_owned()).or_default().text = "always speed < 1".to_owned();
        let rulings =
            Vec::from_iter(rulings.iter().map(|&(rule, outcome)| Ruling::new(rule, outcome, "")));
        summary.count(Outline {
            rulings: &rulings,
            gap: gap.map(String::from),
            ..Outline::default()
        });
        edit(&mut summary);
        summary.close(State::Finished);
        summary.exit_status()
    }

    #[test]
    fn silence_is_never_a_pass() {
        let (alive, slow) = (("crash", Outcome::Pass), ("speed", Outcome::Pass));
        assert_eq!(exit_status(&[alive, slow], None, |_| {}), 0);
        assert_eq!(exit_status(&[alive, slow], Some("an oracle died"), |_| {}), 2);
        assert_eq!(exit_status(&[alive, ("speed", Outcome::Unknown)], None, |_| {}), 2);
        assert_eq!(exit_status(&[], None, |_| {}), 2);
    }

    #[test]
    fn only_a_new_finding_fails_a_run_and_a_failure_that_was_never_replayed_is_no_pass() {
        let status = |edit| exit_status(&[("speed", Outcome::Fail)], None, edit);
        assert_eq!(status(|all| all.findings.push(Finding::default())), 1);
        assert_eq!(
            status(|all| all
                .findings
                .push(Finding { accepted: Some("known".into()), ..Finding::default() })),
            0
        );
        assert_eq!(
            status(|all| all.unconfirmed.push(Finding { replays: 5, ..Finding::default() })),
            0
        );
        assert_eq!(status(|all| all.unconfirmed.push(Finding::default())), 2);
    }

    #[test]
    fn progress_stays_short_and_ends_at_the_latest_case() {
        let mut summary = Summary::default();
        for case in 0..100_000 {
            summary.seconds = f64::from(case) / 10.0;
            summary.count(Outline::default());
        }
        assert!((50..=MOST_POINTS).contains(&summary.progress.len()));
        assert_eq!(summary.progress.last().unwrap().1, 100_000);
    }
}
