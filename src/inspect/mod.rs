//! Looks at a robot and describes it. It asks only questions that change nothing.

mod inquiry;
mod sampler;
mod sight;
mod survey;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use crate::case::{Span, StepKind};
use crate::interface::{Description, Missing};
use crate::message::Registry;
use crate::profile::{Profile, ProfileError};
use crate::ros::{Node, RosError};
use inquiry::Inquiry;
use sampler::Sampler;
use sight::Sight;
use survey::{Growth, Standing, Survey, Verdict};

pub use survey::STARTUP;

/// Where a copy of the robot runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// Counts the starts of one worker's robot.
    pub start: u32,
    pub domain: u32,
    /// The namespace that it was put under, or empty.
    pub prefix: String,
}

#[derive(Debug, Default)]
pub struct Report {
    pub start: u32,
    /// False for a robot that is not ready: it may have to be woken, or moved.
    pub complete: bool,
    /// Names outside the prefix that the robot was given.
    pub escaped: BTreeSet<String>,
    pub robot: Description,
}

#[derive(Debug, thiserror::Error)]
pub enum InspectError {
    #[error(
        "no ROS node showed up within {0:?}; if the robot is slow to start, raise target.startup, \
         and if its command sets ROS_DOMAIN_ID, take that out"
    )]
    NoNodes(Duration),
    #[error("{0}")]
    NoInputs(String),
    #[error(transparent)]
    Missing(Missing),
    #[error(transparent)]
    Profile(#[from] ProfileError),
    #[error(transparent)]
    Ros(#[from] RosError),
}

struct Post {
    place: Place,
    node: Node,
    inquiry: Inquiry,
    sampler: Sampler,
    survey: Survey,
    escape_told: bool,
}

pub struct Inspector<'a> {
    profile: &'a Profile,
    registry: &'a Registry,
    users_domain: u32,
    /// Inputs that the robot must have besides the profile's: those of a finding that is replayed.
    pub awaited: Vec<(StepKind, String)>,
    post: Option<Post>,
    /// From the moment that the robot is first ready.
    growth: Option<Growth>,
}

impl<'a> Inspector<'a> {
    pub fn new(profile: &'a Profile, registry: &'a Registry, users_domain: u32) -> Self {
        Self { profile, registry, users_domain, awaited: Vec::new(), post: None, growth: None }
    }

    /// How long to leave between looks.
    pub fn pause(&self) -> Duration {
        Duration::from_millis(if self.growth.is_some() { 100 } else { 20 })
    }

    pub fn go_to(&mut self, place: Place) -> Result<(), InspectError> {
        // A node that stayed would still see the ghost of a robot that had another prefix.
        let stays =
            |old: &Post| (old.place.domain, &old.place.prefix) == (place.domain, &place.prefix);
        let node = match self.post.take().filter(stays) {
            Some(old) => old.node,
            None => Node::hidden("inspector", place.domain)?,
        };
        let target = &self.profile.target;
        let patience = target
            .startup
            .map(Span::duration)
            .or((target.ready.is_some() || !self.awaited.is_empty()).then_some(STARTUP));
        self.post = Some(Post {
            inquiry: Inquiry::new(&node, &place.prefix),
            sampler: Sampler::new(&node, &place.prefix),
            survey: Survey::new(self.profile.inputs.is_some(), patience, Instant::now()),
            escape_told: false,
            place,
            node,
        });
        Ok(())
    }

    /// Looks once, and reports if there is news.
    pub fn look(&mut self) -> Result<Option<Report>, InspectError> {
        let (profile, registry) = (self.profile, self.registry);
        let Some(post) = self.post.as_mut().filter(|post| !post.escape_told) else {
            return Ok(None);
        };
        let shared = post.place.domain == self.users_domain;
        let sight = Sight::new(post.node.interfaces()?, &post.place.prefix, shared);
        let report = Report { start: post.place.start, ..Report::default() };
        if !sight.escaped.is_empty() {
            post.escape_told = true;
            return Ok(Some(Report { escaped: sight.escaped, ..report }));
        }
        let mut robot = sight.describe();
        robot.add_faults(&profile.disturbed(StepKind::Fault), &profile.disturbed(StepKind::Outage));
        if let Some(growth) = &mut self.growth {
            post.inquiry.complete(&mut robot, &sight, |node| growth.is_new(node), registry)?;
            return Ok(growth.absorb(robot).map(|robot| Report {
                complete: true,
                robot,
                ..report
            }));
        }

        post.sampler.listen(&robot, registry)?;
        let busy = post.inquiry.complete(&mut robot, &sight, |_| true, registry)?;
        let lack = match profile.check_against(&robot) {
            Ok(()) => profile.select(&robot, registry)?.emptiness().map(InspectError::NoInputs),
            Err(missing) => Some(missing.into()),
        };
        let mut absent =
            self.awaited.iter().filter_map(|(kind, name)| robot.find(kind.interface(), name).err());
        let lack = lack.or(absent.next().map(InspectError::Missing));
        let standing = Standing {
            empty: sight.is_empty(),
            lacking: lack.is_some(),
            asleep: !profile.target.is_real() && robot.sleepers().next().is_some(),
            busy,
        };
        match post.survey.look(&robot, standing, Instant::now()) {
            Verdict::Wait => Ok(None),
            Verdict::Wake => Ok(Some(Report { robot, ..report })),
            Verdict::GiveUp(limit) => {
                Err(lack.filter(|_| !standing.empty).unwrap_or(InspectError::NoNodes(limit)))
            }
            Verdict::Ready => {
                post.sampler.finish(&mut robot, registry);
                self.growth = Some(Growth::new(robot.clone()));
                Ok(Some(Report { complete: true, robot, ..report }))
            }
        }
    }
}
