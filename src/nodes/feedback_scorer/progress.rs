//! Tells how the campaign stands: on the terminal, on `/robofuzz/status`, on `/diagnostics` and in
//! the run folder.

use std::collections::BTreeSet;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use anyhow::Result;
use diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus, KeyValue};
use robofuzz_msgs::msg;

use crate::finding::{State, Summary};
use crate::nodes::Context;
use crate::ros::Outlet;
use crate::terminal::{complain, has_live_line, say, show};

const DRAW_PERIOD: Duration = Duration::from_millis(100);
/// Diagnostics go stale if they come much less often than each second.
const STATUS_PERIOD: Duration = Duration::from_secs(1);
const SAVE_PERIOD: Duration = Duration::from_secs(2);
const BAR_WIDTH: usize = 20;

pub struct Progress<'a> {
    context: &'a Context,
    status: Outlet<msg::Status>,
    diagnostics: Outlet<DiagnosticArray>,
    live: bool,
    /// A replay is told of by the command that started it.
    quiet: bool,
    explored: bool,
    pub top_rate: Option<f64>,
    /// When it last drew, published and saved.
    last: [Instant; 3],
}

fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn figures(summary: &Summary) -> String {
    let mut parts = vec![format!("{} in {:.0} s", count(summary.cases, "case"), summary.seconds)];
    let news = summary.news().count();
    let others = [
        (summary.findings.len() - news, "accepted"),
        (summary.unconfirmed.len(), "unconfirmed"),
        (summary.unjudged as usize, "not judged"),
        (summary.edges, "edges"),
    ];
    parts.push(count(news, "finding"));
    parts.extend(
        others
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, what)| format!("{number} {what}")),
    );
    parts.join(", ")
}

impl<'a> Progress<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        Ok(Self {
            context,
            status: context.outlet()?,
            diagnostics: context.bus.outlet("/diagnostics", 1)?,
            live: has_live_line(),
            quiet: context.campaign.settings.replay.is_some(),
            explored: false,
            top_rate: None,
            last: [Instant::now(); 3],
        })
    }

    pub fn begin(&mut self, summary: &Summary) -> Result<()> {
        let settings = &self.context.campaign.settings;
        let until = if settings.cases.is_none() && settings.duration.is_none() {
            ", until Ctrl-C"
        } else {
            ""
        };
        if !self.quiet {
            say(format_args!("fuzzing {} with seed {}{until}", summary.target, settings.seed));
        }
        self.context.campaign.folder.save_summary(summary)?;
        self.publish(summary, 0)
    }

    pub fn update(&mut self, summary: &Summary, explored: bool, suspects: usize) -> Result<()> {
        let now = Instant::now();
        let mut periods = [DRAW_PERIOD, STATUS_PERIOD, SAVE_PERIOD].into_iter();
        let [draw, publish, save] = self.last.each_mut().map(|last| {
            let is_due = periods.next().is_some_and(|period| now - *last >= period);
            *last = if is_due { now } else { *last };
            is_due
        });
        if std::mem::replace(&mut self.explored, explored) != explored || publish {
            self.publish(summary, suspects)?;
        }
        if save {
            self.context.campaign.folder.save_summary(summary)?;
        }
        match (self.quiet, self.live) {
            (false, true) if draw => show(self.bar(summary) + &self.line(summary, suspects)),
            (false, false) if save => say(self.line(summary, suspects)),
            _ => {}
        }
        Ok(())
    }

    fn line(&self, summary: &Summary, suspects: usize) -> String {
        let shrinking =
            if suspects > 0 { format!(", shrinking {suspects}") } else { String::new() };
        match summary.cases {
            0 if suspects == 0 => "waiting for the robot".to_owned(),
            _ if self.explored => {
                format!("{}{shrinking} ({})", figures(summary), count(summary.trials, "trial"))
            }
            cases => format!(
                "{}{shrinking} ({:.1} a second)",
                figures(summary),
                cases as f64 / summary.seconds.max(0.1)
            ),
        }
    }

    /// Empty for a campaign with no limit.
    fn bar(&self, summary: &Summary) -> String {
        let settings = &self.context.campaign.settings;
        let by_cases = settings.cases.map(|limit| summary.cases as f64 / limit as f64);
        let by_time =
            settings.duration.map(|limit| summary.seconds / limit.duration().as_secs_f64());
        let Some(share) = by_cases.into_iter().chain(by_time).reduce(f64::max) else {
            return String::new();
        };
        let filled = ((share * BAR_WIDTH as f64) as usize).min(BAR_WIDTH);
        format!("[{}{}] ", "#".repeat(filled), "-".repeat(BAR_WIDTH - filled))
    }

    fn publish(&self, summary: &Summary, suspects: usize) -> Result<()> {
        let Summary { cases, unjudged, seconds, .. } = *summary;
        let (campaign, findings) = (self.context.id(), summary.news().count() as u32);
        let level = match summary.state {
            State::Failed => DiagnosticStatus::ERROR,
            _ if findings > 0 || unjudged > 0 => DiagnosticStatus::WARN,
            _ => DiagnosticStatus::OK,
        };
        // Only counts: this topic is outside /robofuzz, so nothing of the robot's goes on it.
        let values = [
            ("cases", cases),
            ("unjudged", unjudged),
            ("findings", findings.into()),
            ("suspects", suspects as u64),
        ];
        let values = values
            .map(|(key, value)| KeyValue { key: key.to_owned(), value: value.to_string() })
            .into();
        let (name, hardware_id) = ("robofuzz: campaign".to_owned(), campaign.clone());
        let status =
            vec![DiagnosticStatus { level, name, message: figures(summary), hardware_id, values }];
        let mut diagnostics = DiagnosticArray { status, ..DiagnosticArray::default() };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let stamp = &mut diagnostics.header.stamp;
        (stamp.sec, stamp.nanosec) = (now.as_secs() as i32, now.subsec_nanos());
        self.diagnostics.send(diagnostics)?;
        let (ended, explored, suspects) =
            (summary.state != State::Running, self.explored, suspects as u32);
        Ok(self.status.send(msg::Status {
            campaign,
            ended,
            explored,
            cases,
            unjudged,
            findings,
            suspects,
            seconds,
            top_rate: self.top_rate.unwrap_or(0.0),
            open: !self.context.campaign.settings.peers.is_empty(),
        })?)
    }

    pub fn conclude(&mut self, summary: &Summary) -> Result<()> {
        if !self.quiet && (summary.cases > 0 || !summary.findings.is_empty()) {
            say(format_args!("\n{} on {}", figures(summary), summary.target));
            for finding in summary.news() {
                say(format_args!(
                    "  {}: {}",
                    finding.id,
                    finding.message.lines().next().unwrap_or_default()
                ));
                say(format_args!("    to see it, {}", finding.cause));
            }
            for (rule, tally) in summary.rules.iter().filter(|(_, tally)| !tally.decided()) {
                say(format_args!(
                    "  {rule} was never judged: {}",
                    tally.why_unknown.as_deref().unwrap_or_default()
                ));
            }
            let profile = &self.context.campaign.profile;
            let toward = profile.grammar.iter().flat_map(|grammar| &grammar.toward);
            let wanted = profile
                .feedback
                .keys()
                .chain(toward.filter(|name| !summary.rules.contains_key(*name)));
            for name in
                BTreeSet::from_iter(wanted.filter(|name| !summary.feedback.contains_key(*name)))
            {
                say(format_args!("  the feedback {name} never had a value"));
            }
            if summary.vetoed > 0 {
                say(format_args!("  {} of the cases were vetoed by a twin", summary.vetoed));
            }
            if summary.undelivered > 0 {
                let deaf = summary.inputs.iter().filter(|input| input.undelivered > 0);
                let names = Vec::from_iter(deaf.map(|input| &*input.name)).join(", ");
                say(format_args!(
                    "  {} steps found nobody at the other end of {names}",
                    summary.undelivered
                ));
            }
            say(format_args!("results are in {}", self.context.campaign.folder.path().display()));
        }
        summary.error.iter().for_each(complain);
        self.publish(summary, 0)
    }
}
