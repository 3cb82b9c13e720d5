//! The profile, resolved against the robot's description: all that the bridge may send.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::PlayError;
use crate::case::{Case, MILLISECOND_NS, Order, Port, SECOND_NS, StepKind, lifecycle};
use crate::interface::{Description, Interface, InterfaceKind, Standard};
use crate::message::{Registry, Stamp};
use crate::mutate::Input;
use crate::profile::{Fixed, Profile};
use crate::rule::{Judge, RuleBook};

const LONGEST_CASE_NS: i64 = 24 * 3600 * SECOND_NS;

#[derive(Default)]
pub struct Script {
    /// Without the topics that the profile excludes.
    pub robot: Description,
    /// What the robot had when it was first ready, and so must have after each start.
    pub core: Description,
    pub inputs: Vec<Input>,
    /// Takes the lifecycle nodes that have no manager to their working state.
    pub wake: Case,
    pub prelude: Case,
    pub background: Case,
    pub reset: Case,
    pub stop: Case,
    /// For each node, the topics that only it publishes.
    pub voices: BTreeMap<String, Vec<String>>,
    /// The clock that its nodes follow, if none of them publishes it.
    pub clock: Option<Interface>,
    /// The service that steps a paused simulator.
    pub advance: Option<Arc<Port>>,
    /// The topic that tells the time of one that runs by itself.
    pub followed: Option<(String, Stamp)>,
    /// Says whether the robot is at rest, if the profile knows how to tell.
    pub rest_judge: Option<Judge>,
    pub fence_judge: Option<Judge>,
}

impl Script {
    /// For a robot that may show the rest of itself once it has been woken.
    pub fn draft(
        profile: &Profile,
        robot: Description,
        registry: &Registry,
    ) -> Result<Self, PlayError> {
        let so_far =
            |list| profile.steps(list, &robot, registry).map_while(Result::ok).collect::<Case>();
        let (prelude, background) = (so_far(Fixed::Prelude), so_far(Fixed::Background));
        let in_prelude = |node: &&str| prelude.steps.iter().any(|step| step.port.name == *node);
        let sleepers =
            robot.sleepers().filter(|node| !profile.target.is_real() && !in_prelude(node));
        let wake = sleepers.map(|node| lifecycle::step(node, lifecycle::ACTIVE, &robot, registry));
        let wake = Case { steps: wake.collect::<Result<_, _>>()? };
        Ok(Self { robot: recorded(profile, robot), wake, prelude, background, ..Self::default() })
    }

    pub fn complete(
        profile: &Profile,
        robot: Description,
        earlier: Option<&Self>,
        unmanaged: &BTreeSet<String>,
        registry: &Registry,
    ) -> Result<Self, PlayError> {
        let resolve = |list| profile.steps(list, &robot, registry).collect::<Result<Case, _>>();
        let advance = (profile.target.stepping())
            .map(|(service, _)| Port::find(StepKind::Call, &service, &robot, registry));
        let (rest_judge, fence_judge) = (
            judge(profile.rest_book()?, profile, &robot, registry)?,
            judge(profile.fence_book()?, profile, &robot, registry)?,
        );
        let woken = robot.nodes.iter().filter(|(node, _)| unmanaged.contains(*node));
        let wake = woken.map(|(node, facts)| lifecycle::step(node, facts.state, &robot, registry));
        let shown = recorded(profile, robot.clone());
        let core = earlier.map_or(&shown, |script| &script.core).clone();
        Ok(Self {
            voices: core.nodes.keys().map(|node| (node.clone(), voice(node, &shown))).collect(),
            core,
            clock: robot.orphan_clock().filter(|_| !profile.target.is_real()),
            inputs: Input::all(profile, &robot, registry)?,
            wake: Case { steps: wake.collect::<Result<_, _>>()? },
            prelude: resolve(Fixed::Prelude)?,
            background: resolve(Fixed::Background)?,
            reset: earlier.map_or_else(
                || profile.reset(&robot, registry),
                |script| Ok(script.reset.clone()),
            )?,
            stop: resolve(Fixed::Stop)?,
            advance: advance.transpose()?,
            followed: profile
                .followed_clock(&shown, registry)?
                .map(|(topic, stamp)| (topic.name, stamp)),
            rest_judge,
            fence_judge,
            robot: shown,
        })
    }

    /// Only the stop command, and the actions whose goals are to be cancelled.
    pub fn to_stop(
        profile: &Profile,
        robot: Description,
        registry: &Registry,
    ) -> Result<Self, PlayError> {
        let Self { mut robot, mut inputs, stop, .. } =
            Self::complete(profile, robot, None, &BTreeSet::new(), registry)?;
        robot.interfaces.retain(|one| one.kind != InterfaceKind::Publication);
        inputs.retain(|input| input.port.kind == StepKind::Goal);
        Ok(Self { robot, inputs, stop, ..Self::default() })
    }

    pub fn ports(&self) -> impl Iterator<Item = &Arc<Port>> {
        let fixed = [&self.wake, &self.prelude, &self.background, &self.reset, &self.stop];
        let steps = fixed.into_iter().flat_map(|case| &case.steps);
        let inputs = self.inputs.iter().map(|input| &input.port);
        inputs.chain(steps.map(|step| &step.port)).chain(&self.advance)
    }

    /// The nodes that can be asked whether they are alive.
    pub fn responsive_nodes(&self) -> impl Iterator<Item = &String> {
        self.core.nodes.iter().filter(|(_, facts)| facts.responsive).map(|(node, _)| node)
    }

    /// Cases arrive over a topic, so the bridge holds them to the profile itself.
    pub fn admit(&self, profile: &Profile, order: &Order) -> Result<(), PlayError> {
        if !(0..LONGEST_CASE_NS).contains(&order.chain.watch_ns) {
            return Err(PlayError::Forbidden("a watch of more than a day".to_owned()));
        }
        for step in order.chain.steps().chain(order.after.iter().flat_map(|case| &case.steps)) {
            let timely =
                [step.at_ns, step.length_ns].iter().all(|ns| (0..LONGEST_CASE_NS).contains(ns))
                    && (step.period_ns == 0 || step.period_ns >= MILLISECOND_NS / 10);
            let allowed = match self.inputs.iter().find(|input| input.port == step.port) {
                Some(input) => input.permits(&step.value),
                // The mutator may have heard of it first. The link has no end for it, so it is not sent.
                None => !self
                    .ports()
                    .any(|port| port.name == step.port.name && port.kind == step.port.kind),
            };
            if !(timely && allowed && (profile.ill_typed || step.ill_typed.is_none())) {
                return Err(PlayError::Forbidden(format!("a step on {}", step.port.name)));
            }
        }
        Ok(())
    }
}

pub fn judge(
    book: Option<RuleBook>,
    profile: &Profile,
    robot: &Description,
    registry: &Registry,
) -> Result<Option<Judge>, PlayError> {
    let judge = book.map(|book| Judge::new(book, &robot.channel_types(registry)));
    Ok(judge.transpose().map_err(|error| profile.blame_rule(error))?)
}

fn voice(node: &str, robot: &Description) -> Vec<String> {
    let topics = || robot.of_kind(InterfaceKind::Publication);
    let own = topics()
        .filter(|topic| !topics().any(|other| other.name == topic.name && other.node != node));
    let actions = robot.of_kind(InterfaceKind::Action).filter(|action| action.node == node);
    own.map(|topic| topic.name.clone())
        .chain(actions.map(|action| Standard::FEEDBACK.of(&action.name)))
        .collect()
}

fn recorded(profile: &Profile, mut robot: Description) -> Description {
    robot.interfaces.retain(|one| one.kind != InterfaceKind::Publication || !profile.excludes(one));
    robot
}
