//! One order from start to end: for each of its cases the steps, the watch after them, the stop
//! command, and the check that the robot is still alive.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::PlayError;
use super::deliver::Patience;
use super::lull::FULL_WATCH_NS;
use super::player::Player;
use super::rest::Rest;
use super::stage::Audience;
use crate::case::{Case, MILLISECOND_NS, Order};
use crate::trace::{EventKind, PARAMETER_EVENTS};

/// The longest look at a robot at rest: enough to hear a topic of 1 Hz.
const REST_WATCH_NS: i64 = 1_100 * MILLISECOND_NS;

/// How a case is watched.
#[derive(Clone, Copy)]
struct Manner {
    least_ns: i64,
    most_ns: i64,
    /// It may end as soon as the robot has settled.
    hasty: bool,
}

impl Player<'_> {
    /// Says whether the robot answers afterwards. `hasty` is for exploration on a robot that is kept alive.
    pub fn play_all(
        &mut self,
        order: &Order,
        hasty: bool,
        rest: &Rest,
        audience: &Audience,
    ) -> Result<bool, PlayError> {
        let (chain, own) = (&order.chain, self.stage.profile.timing().watch);
        let least_ns = audience.watch_ns.max(own.unwrap_or_default().0);
        let usual = Manner {
            least_ns,
            most_ns: least_ns.max(if own.is_none() { FULL_WATCH_NS } else { 0 }),
            hasty,
        };
        for (index, case) in chain.cases().chain(&order.after).enumerate() {
            if (1..=chain.history.len()).contains(&index) {
                self.reset(rest)?;
            }
            self.touched.list = index;
            let manner = if order.at_rest {
                let quiet = self.link.outputs.values().any(|output| output.latest().is_none());
                Manner {
                    most_ns: if quiet { REST_WATCH_NS } else { usual.most_ns.min(REST_WATCH_NS) },
                    ..usual
                }
            } else if index < chain.history.len() {
                // As it was played the first time.
                Manner { hasty: true, ..usual }
            } else {
                Manner {
                    most_ns: usual.most_ns.max(if index == chain.history.len() {
                        chain.watch_ns
                    } else {
                        0
                    }),
                    ..usual
                }
            };
            self.played += u64::from(!case.steps.is_empty());
            if !self.play(case, manner, rest, audience)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn play(
        &mut self,
        case: &Case,
        manner: Manner,
        rest: &Rest,
        audience: &Audience,
    ) -> Result<bool, PlayError> {
        let Manner { least_ns, most_ns, hasty } = manner;
        let (began, learns) = (Instant::now(), hasty && least_ns < most_ns);
        let patience_ns = learns.then(|| self.stage.briefing().lull.patience_ns()).flatten();
        self.touched.steps = 0;
        let alive = self.turn(Duration::ZERO);
        self.begin(rest);
        self.process.iter().for_each(|process| drop(process.take_coverage()));
        alive?;
        if audience.topics.iter().any(|topic| topic == PARAMETER_EVENTS.name) {
            self.record_parameters()?;
        }
        let script = Arc::clone(&self.script);
        for (node, facts) in script.robot.nodes.iter().filter(|(_, facts)| facts.state != 0) {
            let state = self.touched.nodes.get(node).unwrap_or(&facts.state);
            self.record_state(node, *state, self.link.start_ns)?;
        }
        let played = self
            .perform(case, Patience::Fuzzing)
            .and_then(|()| self.watch(least_ns, most_ns, patience_ns));
        if learns {
            self.stage.briefing().lull.note(
                self.link.news.silences_ns,
                patience_ns.is_none(),
                began.elapsed(),
            );
        }
        let was_killed = self.end_faults();
        let stopped = self.stop();
        match played {
            Err(PlayError::Hung) => Ok(false),
            Ok(()) if was_killed => Ok(false),
            // Only a simulator with a clock of its own can be late during a case.
            Err(late @ PlayError::Late(_)) => {
                self.note(EventKind::Hang, "the simulator".to_owned(), late.to_string());
                Ok(false)
            }
            played => played.and(stopped).and_then(|()| self.is_alive(hasty)),
        }
    }
}
