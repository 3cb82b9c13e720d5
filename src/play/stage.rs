//! What all of a bridge's workers share: the profile, and what other nodes have said so far.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::PlayError;
use super::lull::Lull;
use super::pace::Pace;
use super::rest::Rest;
use super::script::{Script, judge};
use crate::inspect::Report;
use crate::message::Registry;
use crate::profile::{Profile, Twin};
use crate::ros::transport::Settings;
use crate::rule::{Judge, RuleBook};
use crate::target::room_for_copies;
use crate::trace::split_twin;

/// The oracles that will judge a case, and what they need.
#[derive(Default)]
pub struct Audience {
    pub oracles: Vec<String>,
    pub topics: Vec<String>,
    pub watch_ns: i64,
}

#[derive(Default)]
pub struct Briefing {
    pub(super) script: Option<Arc<Script>>,
    /// For a robot that is not ready yet, with the start that it is about.
    pub(super) draft: Option<(u32, Arc<Script>)>,
    pub(super) audience: Option<Arc<Audience>>,
    /// The start at which the robot was seen outside its prefix.
    pub(super) escaped: Option<u32>,
    /// What the first worker saw of the robot at rest, which spares the others the wait.
    pub(super) rest: Option<Rest>,
    pub(super) lull: Lull,
    pub(super) veto_judge: Option<Arc<Judge>>,
    /// The bridge has its end in an attached robot's network, and all that it makes now stays on loopback.
    pub(super) is_withdrawn: bool,
    /// Lifecycle nodes that nobody else activates.
    unmanaged: BTreeSet<String>,
}

pub struct Stage<'a> {
    pub profile: &'a Profile,
    pub registry: &'a Registry,
    pub transport: &'a Settings,
    pub working_folder: PathBuf,
    pub run_folder: &'a Path,
    /// The target's stage has one for each twin, which says whose it is.
    pub twins: Vec<Self>,
    pub twin: Option<&'a Twin>,
    pub(super) veto_book: Option<RuleBook>,
    pub users_domain: u32,
    /// How many copies of the robot share the machine's memory, and the size of one.
    pub copies: AtomicUsize,
    pub resident_bytes: AtomicU64,
    closed: AtomicBool,
    briefing: Mutex<Briefing>,
    pace: Mutex<Pace>,
}

impl<'a> Stage<'a> {
    pub fn new(
        target: &'a Profile,
        registry: &'a Registry,
        transport: &'a Settings,
        [working_folder, run_folder]: [&'a Path; 2],
        users_domain: u32,
    ) -> Result<Self, PlayError> {
        let side = |twin: Option<&'a Twin>, twins| {
            let profile = twin.map_or(target, |twin| &twin.profile);
            let (resident_bytes, closed, briefing) = Default::default();
            Ok(Self {
                profile,
                registry,
                transport,
                working_folder: twin.and_then(Twin::folder).unwrap_or(working_folder.to_owned()),
                run_folder,
                twins,
                twin,
                veto_book: twin.map(Twin::veto_book).transpose()?.flatten(),
                users_domain,
                copies: 1.into(),
                resident_bytes,
                closed,
                briefing,
                pace: Pace::new(profile.target.top_speed()).into(),
            })
        };
        let twins = target.twins.iter().map(|twin| side(Some(twin), Vec::new()));
        side(None, twins.collect::<Result<_, PlayError>>()?)
    }

    /// Itself, and its twins'.
    pub fn sides(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.twins)
    }

    /// No twin starts while the bridge's new endpoints would still face an attached robot's network.
    pub(super) fn await_own_network(&self) -> Result<(), PlayError> {
        while self.profile.target.attach && !self.briefing().is_withdrawn {
            self.pause()?;
        }
        Ok(())
    }

    pub fn has_room_for_a_copy(&self) -> bool {
        let room = room_for_copies(
            self.resident_bytes.load(Ordering::Relaxed),
            self.profile.target.memory,
        );
        self.copies.load(Ordering::Relaxed) < room
    }

    pub fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn briefing(&self) -> MutexGuard<'_, Briefing> {
        self.briefing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes every worker stop its robot and return.
    pub fn close(&self) {
        self.sides().for_each(|side| side.closed.store(true, Ordering::Relaxed));
    }

    pub(super) fn stopped(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    /// Waits a moment, for a worker that has no robot to watch.
    pub fn pause(&self) -> Result<(), PlayError> {
        std::thread::sleep(super::player::TURN / 2);
        if self.stopped() { Err(PlayError::Stopped) } else { Ok(()) }
    }

    pub fn hear(&self, report: Report) -> Result<(), PlayError> {
        let mut briefing = self.briefing();
        if !report.escaped.is_empty() {
            briefing.escaped = Some(report.start);
        } else if report.complete {
            let veto = judge(self.veto_book.clone(), self.profile, &report.robot, self.registry)?;
            briefing.veto_judge = veto.map(Arc::new);
            let earlier = briefing.script.as_deref();
            let script = Script::complete(
                self.profile,
                report.robot,
                earlier,
                &briefing.unmanaged,
                self.registry,
            )?;
            briefing.script = Some(Arc::new(script));
        } else {
            let draft = Script::draft(self.profile, report.robot, self.registry)?;
            briefing.unmanaged.extend(draft.wake.steps.iter().map(|step| step.port.name.clone()));
            briefing.draft = Some((report.start, Arc::new(draft)));
        }
        Ok(())
    }

    pub fn seat(&self, audience: Audience) {
        for stage in &self.twins {
            let own = audience.topics.iter().filter_map(|topic| match split_twin(topic) {
                (Some(twin), own) => stage.twin.is_some_and(|it| it.name == twin).then_some(own),
                (None, own) => (own == "*").then_some(own),
            });
            let veto = stage.veto_book.as_ref();
            stage.seat(Audience {
                oracles: Vec::new(),
                topics: own
                    .map(str::to_owned)
                    .chain(veto.into_iter().flat_map(RuleBook::topics))
                    .collect(),
                watch_ns: audience.watch_ns.max(veto.map_or(0, RuleBook::watch_ns)),
            });
        }
        self.briefing().audience = Some(Arc::new(audience));
    }
}
