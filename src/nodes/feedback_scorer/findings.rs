//! Saves and announces each suspect once the mutator has closed it.

use anyhow::Result;
use robofuzz_msgs::msg;

use crate::finding::{Entry, Finding, Ledger, Summary};
use crate::interface::Description;
use crate::nodes::{Context, wire};
use crate::ros::Outlet;
use crate::terminal::say;
use crate::triage::Standing;

pub struct Findings<'a> {
    context: &'a Context,
    pub ledger: Ledger,
    pub robot: Description,
    outlet: Outlet<msg::Finding>,
}

impl<'a> Findings<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        Ok(Self {
            context,
            ledger: Ledger::default(),
            robot: Description::default(),
            outlet: context.outlet()?,
        })
    }

    pub fn open(&self) -> usize {
        self.ledger.open()
    }

    fn tell(&self, text: String) {
        if self.context.campaign.settings.replay.is_none() {
            say(text);
        }
    }

    pub fn hear(&mut self, suspects: Vec<msg::Suspect>, summary: &mut Summary) -> Result<()> {
        let mut replaced = Vec::new();
        for message in suspects {
            let suspect = wire::to_suspect(message, &self.context.registry)?;
            let (rule, first_case) = (&suspect.symptom.rule, suspect.first_case);
            let mut entries = self.ledger.entries.values();
            if !suspect.closed && !entries.any(|entry| entry.suspect.symptom == suspect.symptom) {
                self.tell(format!(
                    "{rule} failed in case {first_case}; confirming and shrinking it"
                ));
            }
            replaced.extend(self.ledger.update(suspect).and_then(|entry| entry.saved));
        }
        for finding in &replaced {
            self.context.campaign.folder.remove_finding(finding)?;
            self.tell(format!("{} is part of the finding that follows", finding.id));
        }
        self.save(summary)
    }

    pub fn close_all(&mut self, summary: &mut Summary) -> Result<()> {
        self.ledger.close_all();
        self.save(summary)?;
        let folder = &self.context.campaign.folder;
        Ok(summary.findings.iter().try_for_each(|finding| folder.update_finding(finding))?)
    }

    fn save(&mut self, summary: &mut Summary) -> Result<()> {
        let Context { campaign, registry, .. } = self.context;
        let is_due = |entry: &Entry| entry.suspect.closed && entry.saved.is_none();
        let mut news = Vec::new();
        while let Some((&number, entry)) =
            self.ledger.entries.iter().find(|(_, entry)| is_due(entry))
        {
            let finding = self.ledger.finding(entry, &campaign.profile, &self.robot);
            campaign.folder.save_finding(&finding, entry, campaign, &self.robot, registry)?;
            news.push((finding.clone(), entry.suspect.standing == Standing::Confirmed));
            self.ledger
                .entries
                .entry(number)
                .and_modify(|entry| (entry.saved, entry.evidence) = (Some(finding), None));
        }
        self.ledger.list(summary);
        if !news.is_empty() {
            campaign.folder.save_summary(summary)?;
        }
        news.into_iter()
            .try_for_each(|(finding, is_confirmed)| self.announce(finding, is_confirmed))
    }

    fn announce(&self, finding: Finding, is_confirmed: bool) -> Result<()> {
        let verb = match &finding.accepted {
            _ if !is_confirmed => "unconfirmed",
            Some(_) => "accepted",
            None => "found",
        };
        let Finding { id, rule, message, first_case, path, .. } = finding.clone();
        let mut lines = vec![
            format!("{verb} {id} in case {first_case}: {message}"),
            format!("cause: {}", finding.cause),
        ];
        lines.extend(finding.threshold.as_ref().map(ToString::to_string));
        lines.push(finding.brief());
        lines.extend(finding.caveat);
        self.tell(lines.join("\n  "));
        if is_confirmed {
            self.outlet.send(msg::Finding {
                campaign: self.context.id(),
                id,
                rule,
                message,
                first_case,
                path,
            })?;
        }
        Ok(())
    }
}
