//! Keeps one copy of the robot ready for the next case: resets it, and starts it again when a
//! reset will not do.

mod launch;

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::mirror::Mirror;
use super::pace::{LEAST_SHARE, Lap};
use super::player::{Player, TURN};
use super::reset::Trust;
use super::rest::Rest;
use super::script::Script;
use super::stage::{Audience, Stage};
use super::{Announce, Duty, PlayError, Twins};
use crate::case::{MILLISECOND_NS, Order};
use crate::target::Claim;
use crate::trace::{Event, EventKind, Recording};

/// A robot with no reset may hide state that makes it deaf, so it lives this many times as long
/// as it took to start.
const LIFE_IN_STARTS: u32 = 20;
/// Fresh robots would otherwise all meet a trial at the same point of their timers.
const MOST_PHASE_NS: i64 = 100 * MILLISECOND_NS;

/// A case as it went.
pub struct Played {
    pub audience: Arc<Audience>,
    /// Which of its lists of steps was recorded, counting from the first of its history.
    pub list: usize,
    /// How many of those steps were reached.
    pub steps: usize,
    pub recording: Recording,
    /// By name.
    pub twins: Vec<(String, Recording)>,
}

pub struct Worker<'a> {
    stage: &'a Stage<'a>,
    index: u32,
    duty: Duty,
    /// Tells the inspector where the robot is.
    announce: Announce<'a>,
    player: Option<Player<'a>>,
    /// Started ahead of need, for a robot that is restarted often.
    spare: Option<Player<'a>>,
    may_have_spare: bool,
    /// The robot is started with our clocks.
    warped: bool,
    /// `None` until the robot has first been watched at rest.
    rest: Option<(Rest, Trust)>,
    starts: u32,
    /// How long the last start took that had no spare.
    start_time: Duration,
    /// When a robot that cannot be reset is restarted anyway.
    life_end: Instant,
    mirror: Option<Mirror>,
    /// The robot's and the spare's. Declared after them, so that they are held until both have ended.
    domains: Vec<Claim>,
    robot_namespace: Option<Claim>,
}

impl Worker<'_> {
    /// Keeps watch while there is no case to play. A death now is reported with the next case.
    pub fn idle(&mut self) -> Result<(), PlayError> {
        let Some(player) = &mut self.player else { return Ok(()) };
        player.set_rate(1.0);
        match player.turn(Duration::ZERO) {
            Err(PlayError::Ended(_)) => {
                std::thread::sleep(TURN);
                Ok(())
            }
            other => other,
        }
    }

    fn await_briefing(&mut self) -> Result<(Arc<Script>, Arc<Audience>), PlayError> {
        loop {
            let briefing = self.stage.briefing();
            if let Some(both) = briefing.script.clone().zip(briefing.audience.clone()) {
                return Ok(both);
            }
            drop(briefing);
            std::thread::sleep(TURN / 10);
            self.idle()?;
        }
    }

    /// Restarts the robot if the trial needs that.
    fn prepare(&mut self, order: &Order) -> Result<(), PlayError> {
        let was_warped = self.warped;
        if self.duty == Duty::Bench {
            self.warped = order.rate > 1.0;
        }
        let is_used =
            self.player.as_ref().is_some_and(|player| player.played > 0 || player.has_ended());
        let can_reset = matches!(self.rest, Some((_, Trust::Works)));
        if !self.stage.profile.target.attach
            && (is_used && (order.fresh || !can_reset) || was_warped != self.warped)
        {
            self.restart()?;
        }
        let Some(player) = &mut self.player else { return Ok(()) };
        match player
            .stepped_ns
            .is_none()
            .then(|| player.run_for(rand::random_range(0..MOST_PHASE_NS)))
        {
            Some(Err(error)) if !matches!(error, PlayError::Ended(_)) => Err(error),
            _ => Ok(()),
        }
    }

    fn vetoed(&self, audience: Arc<Audience>, detail: String) -> Played {
        let recording = Recording {
            target: self.stage.profile.target.label(),
            worker: self.index,
            played: self.player.as_ref().map_or(0, |player| player.played),
            rate: 1.0,
            events: vec![Event {
                kind: EventKind::Vetoed,
                time_ns: 0,
                subject: String::new(),
                detail,
            }],
            ..Recording::default()
        };
        Played { audience, list: 0, steps: 0, recording, twins: Vec::new() }
    }

    /// Plays an order and readies the robot for the next. A case is delivered after the reset, to
    /// take in a death that comes late, but before a restart, which may be slow. What happens to
    /// the robot after a trial is no part of it.
    pub fn play(
        &mut self,
        order: &Order,
        is_trial: bool,
        twins: &mut Twins,
        deliver: impl FnOnce(Played) -> Result<(), PlayError>,
    ) -> Result<(), PlayError> {
        let (script, audience) = self.await_briefing()?;
        let (stage, target) = (self.stage, &self.stage.profile.target);
        if stage.twin.is_none() {
            script.admit(stage.profile, order)?;
        }
        if is_trial {
            self.prepare(order)?;
        }
        if let Some(detail) = twins.begin(order, is_trial, &mut || self.idle())? {
            return deliver(self.vetoed(audience, detail));
        }
        let (Some(player), Some((rest, trust))) = (&mut self.player, &mut self.rest) else {
            return Err(PlayError::Stopped);
        };
        player.follow(script, self.mirror.as_ref())?;
        let explores = !is_trial && !order.at_rest;
        let (began, rate, played) = (Instant::now(), stage.pace().rate(), player.played);
        if explores {
            player.set_rate(rate);
        } else if is_trial {
            player.set_rate(order.rate.clamp(1.0, target.top_speed()));
        }
        // Sides that ended a case when they chose could not be compared.
        let is_single = stage.twin.is_none() && stage.twins.is_empty();
        (player.kept_up, player.waited) = (true, Duration::ZERO);
        let answers = player.play_all(
            order,
            explores && *trust != Trust::Never && !target.is_real() && is_single,
            rest,
            &audience,
        );
        let mut recording = player.recording(&audience);
        let lags = player.link.followed.is_some()
            && (recording.length_ns as f64)
                < LEAST_SHARE * rate * began.elapsed().as_nanos() as f64;
        let kept_up = player.streams_keep_up(rest) && player.kept_up && !lags;
        (recording.worker, recording.played) = (self.index, played);
        let (list, steps) = (player.touched.list, player.touched.steps);
        if explores && !order.chain.has_faults() && answers.as_ref().is_ok_and(|answers| *answers) {
            stage.pace().note(
                Lap { rate, kept_up, waited: player.waited, took: began.elapsed() },
                Instant::now(),
            );
        }
        if is_trial {
            player.add_events(&mut recording);
        }
        let can_reset = *trust == Trust::Works;
        // One fresh trial is mostly followed by another.
        let is_spent = match is_trial {
            true => {
                order.fresh && self.duty == Duty::Bench
                    || !matches!(trust, Trust::Works | Trust::Untried(_))
            }
            false => !can_reset && Instant::now() > self.life_end,
        };
        // Watching it at rest is not worth a restart.
        let untouched = order.at_rest && !can_reset;
        let ready = match answers.and_then(|answers| {
            Ok(answers && (untouched || !is_spent && trust.reset(player, rest)?))
        }) {
            Ok(took) => took || target.attach,
            Err(PlayError::Ended(_) | PlayError::Late(_)) if !target.attach => false,
            Err(error) => return Err(error),
        };
        let mut aftermath = Recording::default();
        player.add_events(if is_trial { &mut aftermath } else { &mut recording });
        let is_sound = !is_trial || *trust == Trust::Works || untouched;
        let escaped =
            self.duty == Duty::First && stage.briefing().escaped == Some(player.place.start);
        let twins = twins.finish(&mut || self.idle())?;
        deliver(Played { audience, list, steps, recording, twins })?;
        if ready && is_sound && !escaped { Ok(()) } else { self.restart() }
    }
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.spare.take().into_iter().for_each(Player::discard);
        let Some(mut player) = self.player.take() else { return };
        player.set_rate(1.0);
        player.stop_for_good();
        if self.duty != Duty::First {
            player.discard();
        }
    }
}
