//! Holds a real robot to `target.fence`, whether or not a case is being played.

use std::collections::VecDeque;

use super::link::Link;
use super::player::Player;
use super::{PlayError, wall_ns};
use crate::interface::{Description, InterfaceKind};
use crate::ros::Subscription;
use crate::rule::Judge;
use crate::trace::{Channel, Recording};

/// From before the condition's longest window: the one in force, and one for a rate.
const OLD_SAMPLES: usize = 2;

pub struct Fence {
    judge: Judge,
    topics: Vec<Topic>,
    /// The robot has been seen inside.
    is_up: bool,
    /// Why it was not, when it was last judged.
    breach: Option<String>,
}

struct Topic {
    /// Without samples.
    channel: Channel,
    subscription: Subscription,
    latest: VecDeque<(i64, Vec<u8>)>,
}

impl Fence {
    fn new(judge: &Judge, robot: &Description, link: &Link) -> Result<Self, PlayError> {
        let mut published = robot.merged(InterfaceKind::Publication);
        published.retain(|topic| judge.book().topics().contains(&topic.name));
        let topics = published.iter().map(|topic| {
            Ok::<_, PlayError>(Topic {
                channel: topic.channel(),
                subscription: link.subscribe(topic)?,
                latest: VecDeque::new(),
            })
        });
        let breach = Some("it has not been heard".to_owned());
        Ok(Self {
            judge: judge.clone(),
            topics: topics.collect::<Result<_, _>>()?,
            is_up: false,
            breach,
        })
    }

    /// Judges each new sample, and then the present, since a signal may have grown too old.
    pub fn look(&mut self) -> Result<(), PlayError> {
        let watch_ns = self.judge.book().watch_ns();
        let mut news = Vec::new();
        for (index, topic) in self.topics.iter_mut().enumerate() {
            while let Some(sample) = topic.subscription.take()? {
                news.push((sample.received_ns, index, sample.cdr.to_vec()));
            }
        }
        news.sort_by_key(|(time_ns, ..)| *time_ns);
        for (time_ns, index, cdr) in news {
            let latest = &mut self.topics[index].latest;
            latest.push_back((time_ns, cdr));
            while latest.get(OLD_SAMPLES).is_some_and(|(old_ns, _)| *old_ns < time_ns - watch_ns) {
                latest.pop_front();
            }
            self.judge_at(time_ns)?;
        }
        self.judge_at(wall_ns())
    }

    /// A condition that cannot be judged is not met.
    fn judge_at(&mut self, now_ns: i64) -> Result<(), PlayError> {
        let oldest = self.topics.iter().filter_map(|topic| topic.latest.front());
        let start_ns = oldest.fold(now_ns, |start_ns, (time_ns, _)| start_ns.min(*time_ns));
        let channels = self.topics.iter().map(|topic| {
            let mut channel = topic.channel.clone();
            topic.latest.iter().for_each(|(time_ns, cdr)| channel.push(time_ns - start_ns, cdr));
            channel
        });
        let recording = Recording {
            length_ns: now_ns - start_ns,
            channels: channels.collect(),
            ..Recording::default()
        };
        self.breach = self.judge.unmet(&recording);
        match self.breach.as_ref().filter(|_| self.is_up) {
            Some(why) => Err(PlayError::Halted(format!("the robot left its fence ({why})"))),
            None => Ok(()),
        }
    }
}

impl Player<'_> {
    pub fn raise_fence(&mut self) -> Result<(), PlayError> {
        let Some(judge) = &self.script.fence_judge else { return Ok(()) };
        self.fence = Some(Fence::new(judge, &self.script.robot, &self.link)?);
        self.require(self.hang_time(), |player| {
            Some(format!("meet target.fence ({})", player.fence.as_ref()?.breach.as_ref()?))
        })?;
        self.fence.iter_mut().for_each(|fence| fence.is_up = true);
        Ok(())
    }
}
