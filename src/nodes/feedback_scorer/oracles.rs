//! Who judges: seats and unseats oracles, and tells the bridge.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use robofuzz_msgs::msg;

use crate::campaign::Campaign;
use crate::nodes::{Context, oracle};
use crate::ros::Outlet;
use crate::score::Panel;
use crate::target::Companion;
use crate::terminal::{complain, say};

const CAMPAIGN_VARIABLE: &str = "ROBOFUZZ_CAMPAIGN";
const JOIN_TIME: Duration = Duration::from_secs(60);

pub struct Oracles<'a> {
    context: &'a Context,
    pub panel: Panel<msg::Trace>,
    seated: BTreeMap<String, msg::Announcement>,
    roster: Outlet<msg::Roster>,
    /// The id of the campaign's own oracle.
    own: String,
    /// The profile's oracles. No case is played until as many have named this campaign.
    started: Vec<Companion>,
    /// Until they have, when they must.
    deadline: Option<Instant>,
}

impl<'a> Oracles<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let (panel, own) = (Panel::new(Instant::now()), oracle::id(&context.id()));
        let Campaign { profile, settings, .. } = &*context.campaign;
        let start = |command| {
            Companion::start(command, &settings.working_folder, (CAMPAIGN_VARIABLE, &settings.id))
        };
        let started: Vec<_> = profile.oracles.iter().map(start).collect::<Result<_, _>>()?;
        let patience = JOIN_TIME.max(profile.target.startup.unwrap_or_default().duration());
        let deadline = (!started.is_empty()).then(|| Instant::now() + patience);
        Ok(Self {
            context,
            panel,
            seated: BTreeMap::new(),
            roster: context.outlet()?,
            own,
            started,
            deadline,
        })
    }

    pub fn seat(&mut self, oracle: msg::Announcement, now: Instant) -> Result<()> {
        if !self.panel.announce(&oracle.id, &oracle.name, oracle.leaving, now) {
            return Ok(());
        }
        if oracle.id != self.own {
            let change = if oracle.leaving { "left" } else { "joined" };
            say(format_args!("the oracle {} {change}", oracle.name));
        }
        self.seated.insert(oracle.id.clone(), oracle);
        self.publish_roster()
    }

    pub fn review(&mut self) -> Result<()> {
        for oracle in &mut self.started {
            ensure!(
                !oracle.has_ended(),
                "the oracle `{}` has ended, or could not be started",
                oracle.command
            );
        }
        ensure!(
            self.deadline.is_none_or(|deadline| Instant::now() < deadline),
            "not all of the profile's `oracles` announced themselves in time; raise target.startup, \
             or make each name the campaign that {CAMPAIGN_VARIABLE} gives"
        );
        for (id, cause) in self.panel.review(Instant::now()) {
            if id == self.own {
                bail!(cause);
            }
            complain(format_args!("{cause}; the campaign goes on without it"));
            self.publish_roster()?;
        }
        Ok(())
    }

    fn publish_roster(&mut self) -> Result<()> {
        self.seated.retain(|id, _| self.panel.is_seated(id));
        let named =
            self.seated.values().filter(|one| one.id != self.own && !one.campaign.is_empty());
        self.deadline = self.deadline.filter(|_| named.count() < self.started.len());
        if self.seated.contains_key(&self.own) && self.deadline.is_none() {
            let oracles = self.seated.values().cloned().collect();
            self.roster.send(msg::Roster { campaign: self.context.id(), oracles })?;
        }
        Ok(())
    }
}
