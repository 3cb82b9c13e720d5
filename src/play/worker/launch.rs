//! Where a worker's robot runs, and how it gets there.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::{LIFE_IN_STARTS, Worker};
use crate::case::StepKind;
use crate::inspect::Place;
use crate::interface::ROBOT_NAMESPACE;
use crate::play::mirror::Mirror;
use crate::play::player::Player;
use crate::play::reset::Trust;
use crate::play::script::Script;
use crate::play::{Announce, Duty, PlayError, Stage};
use crate::profile::Reset;
use crate::ros::peers;
use crate::target::{Launch, Process, Remap, Warp, claim_robot_namespace, reserve_domain};
use crate::terminal::complain;

/// A robot that started once gets this many tries to start again.
const START_TRIES: usize = 3;
/// A spare is kept from this start on.
const STARTS_BEFORE_SPARE: u32 = 3;

impl<'a> Worker<'a> {
    pub fn new(
        stage: &'a Stage,
        index: u32,
        duty: Duty,
        announce: Announce<'a>,
    ) -> Result<Self, PlayError> {
        let target = &stage.profile.target;
        let domain = (!target.attach).then(|| reserve_domain(stage.users_domain)).transpose()?;
        Ok(Self {
            stage,
            index,
            duty,
            announce,
            player: None,
            spare: None,
            may_have_spare: duty != Duty::Bench && !target.is_alone(),
            warped: duty != Duty::Bench && stage.pace().top() > 1.0,
            rest: None,
            starts: 0,
            start_time: Default::default(),
            life_end: Instant::now(),
            mirror: None,
            domains: domain.into_iter().collect(),
            robot_namespace: None,
        })
    }

    /// Starts the robot out of sight, and ends it once the inspector has described it. Says
    /// whether it kept within `prefix`.
    pub fn try_out(&mut self, prefix: &str) -> Result<bool, PlayError> {
        let mut trial = self.launch(self.own_domain(), prefix)?;
        trial.await_output()?;
        (self.announce)(None, &trial.place);
        let script = trial.await_script(true, None);
        trial.discard();
        Ok(script?.is_some())
    }

    /// Starts the robot, and returns when it is ready for a case.
    pub fn start(&mut self) -> Result<(), PlayError> {
        let target = &self.stage.profile.target;
        if self.duty == Duty::First && !target.attach && self.stage.twin.is_none() {
            self.robot_namespace = claim_robot_namespace(self.stage.users_domain);
        }
        match self.first_start() {
            Err(PlayError::Ended(_)) if self.warped && self.duty == Duty::First => {
                (self.player, self.warped) = (None, false);
                self.first_start()?;
                self.stage.pace().limit(1.0);
                complain(
                    "the robot does not start with RoboFuzz's clocks, so it runs at normal speed",
                );
                Ok(())
            }
            started => started,
        }
    }

    fn first_start(&mut self) -> Result<(), PlayError> {
        // Tried in the reserved domain first, where a name that escapes can reach nobody.
        let shared = self.stage.profile.target.share_graph
            && self.robot_namespace.is_some()
            && !self.stage.profile.has_faults()
            && self.try_out(ROBOT_NAMESPACE)?;
        self.bring_up(shared)?;
        if let Some(process) = self.player.as_ref().and_then(|player| player.process.as_ref()) {
            self.stage.resident_bytes.fetch_max(process.resident_bytes(), Ordering::Relaxed);
        }
        Ok(())
    }

    fn own_domain(&self) -> u32 {
        self.domains.first().map_or(self.stage.users_domain, |claim| claim.domain)
    }

    fn launch(&mut self, domain: u32, prefix: &str) -> Result<Player<'a>, PlayError> {
        let Stage { profile, transport, working_folder: folder, copies, .. } = self.stage;
        let (target, copies) = (&profile.target, copies.load(Ordering::Relaxed));
        let warp = self
            .warped
            .then(Warp::new)
            .and_then(Result::ok)
            .filter(|warp| warp.environment().is_some());
        let remap = profile
            .has_faults()
            .then(|| Remap::new(profile.disturbed(StepKind::Fault)))
            .transpose()?;
        let process = target.command.as_ref().map(|command| {
            Process::start(&Launch {
                command,
                target,
                folder,
                transport,
                domain,
                prefix,
                copies,
                warp: warp.as_ref(),
                remap: remap.as_ref(),
            })
        });
        self.starts += 1;
        let place = Place { start: self.starts, domain, prefix: prefix.to_owned() };
        Player::new(self.stage, place, process.transpose()?, warp, remap)
    }

    /// A robot that is started again leaves the user's graph: a killed node stays in the graph as
    /// a ghost for many seconds, and a new one could not be told from it.
    fn bring_up(&mut self, shared: bool) -> Result<(), PlayError> {
        if !shared && self.robot_namespace.is_some() && self.mirror.is_none() {
            self.mirror = Some(Mirror::new(self.stage.users_domain)?);
        }
        let (began, is_cold) = (Instant::now(), self.spare.is_none());
        let player = match self.spare.take() {
            Some(spare) => {
                self.domains.reverse();
                spare
            }
            None if shared => self.launch(self.stage.users_domain, ROBOT_NAMESPACE)?,
            None => self.launch(self.own_domain(), "")?,
        };
        let (player, mirror) = (self.player.insert(player), self.mirror.as_ref());
        if self.stage.profile.target.attach && !self.stage.twins.is_empty() {
            peers::withdraw()?;
            self.stage.briefing().is_withdrawn = true;
        }
        player.await_output()?;
        if self.duty == Duty::First {
            (self.announce)(self.stage.twin.map(|twin| &*twin.name), &player.place);
        }
        let script =
            player.await_script(self.duty == Duty::First, mirror)?.ok_or(PlayError::Stopped)?;
        player.follow(Arc::clone(&script), mirror)?;
        player.await_ready()?;
        player.post_stopper()?;
        player.raise_fence()?;
        let (rest, _) = match &mut self.rest {
            Some(known) => known,
            unknown => {
                let shared = self.stage.briefing().rest.clone();
                let rest = shared.map_or_else(|| player.study(), Ok)?;
                self.stage.briefing().rest.get_or_insert_with(|| rest.clone());
                unknown.insert((rest, trust(self.stage, &script)))
            }
        };
        player.settle(rest)?;
        self.start_time = if is_cold { began.elapsed() } else { self.start_time };
        player.end_start(self.start_time);
        self.life_end = Instant::now() + LIFE_IN_STARTS * self.start_time;
        Ok(())
    }

    pub(super) fn restart(&mut self) -> Result<(), PlayError> {
        let mut result = Ok(());
        for _ in 0..START_TRIES {
            self.player.take().into_iter().for_each(Player::discard);
            let had_spare = self.spare.is_some();
            result = self.bring_up(false);
            if !matches!(result, Err(PlayError::Ended(_) | PlayError::Late(_))) {
                break;
            }
            // It may not bear waiting, or company.
            self.may_have_spare &= !had_spare;
        }
        if result.is_ok() && self.may_have_spare && self.starts >= STARTS_BEFORE_SPARE {
            self.warm_spare()?;
        }
        result
    }

    /// It starts up, and its endpoints meet ours, while the robot in use plays.
    fn warm_spare(&mut self) -> Result<(), PlayError> {
        if self.domains.len() == 1 && self.stage.has_room_for_a_copy() {
            self.domains.extend(reserve_domain(self.stage.users_domain));
            self.stage.copies.fetch_add(self.domains.len() - 1, Ordering::Relaxed);
        }
        let script = self.stage.briefing().script.clone();
        if let Some((domain, script)) = self.domains.get(1).map(|claim| claim.domain).zip(script) {
            let mut spare = self.launch(domain, "")?;
            spare.follow(script, self.mirror.as_ref())?;
            self.spare = Some(spare);
        }
        Ok(())
    }
}

fn trust(stage: &Stage, script: &Script) -> Trust {
    let target = &stage.profile.target;
    match (script.reset.steps.is_empty(), &target.reset) {
        _ if target.attach => Trust::Works,
        (_, Some(Reset::Restart)) => Trust::Never,
        _ if target.rests_when.is_some() => Trust::Works,
        (true, _) => Trust::Useless,
        (false, Some(_)) => Trust::Works,
        (false, None) => Trust::GUESS,
    }
}
