//! Takes what the robot has sent into the recording.

use std::time::Duration;

use super::{DEPTH, Link};
use crate::message::decode;
use crate::play::PlayError;
use crate::play::follow::Followed;
use crate::play::track::leading_stamp_ns;
use crate::trace::Channel;

/// CDR's own header, and a stamp.
const STAMP_END: usize = 12;

/// How a sample gets its time.
#[derive(Clone, Copy)]
pub enum Dating {
    /// The robot's clock was `lead_ns` ahead at `wall_ns`.
    OnArrival { wall_ns: i64, lead_ns: i64, rate: f64 },
    /// By its stamp, or without one at this reading of the robot's clock.
    Stepped(i64),
}

impl Dating {
    /// `None` for a message that has only just been taken.
    fn time_ns(self, received_ns: Option<i64>, stamp_ns: Option<i64>) -> i64 {
        match self {
            Self::OnArrival { wall_ns, lead_ns, rate } => {
                wall_ns
                    + lead_ns
                    + received_ns.map_or(0, |ns| ((ns - wall_ns) as f64 * rate) as i64)
            }
            Self::Stepped(now_ns) => stamp_ns.map_or(now_ns, |stamp_ns| stamp_ns.min(now_ns)),
        }
    }
}

impl Link<'_> {
    /// Until anything arrives, but at most for `timeout`.
    pub fn wait(&self, timeout: Duration) -> Result<(), PlayError> {
        if !timeout.is_zero() {
            self.node.wait(timeout)?;
        }
        Ok(())
    }

    /// Takes all that has arrived.
    pub fn receive(&mut self, dating: Dating) -> Result<(), PlayError> {
        // Answers first: what the robot published before it answered is then in as well.
        for (service, caller) in &mut self.callers {
            while caller.has_open_requests()
                && let Some(response) = caller.take()?
            {
                if let Some(track) = self.extras.get_mut(service) {
                    let time_ns =
                        self.followed.as_ref().map_or(dating.time_ns(None, None), Followed::now_ns);
                    self.news.heard(time_ns);
                    track.record(time_ns - self.start_ns, &response)?;
                }
            }
        }
        if let Some(followed) = &mut self.followed {
            followed.forget();
            self.take(dating, true)?;
        }
        self.take(dating, false)
    }

    /// From the topic whose clock is followed, which dates the others, or from those.
    fn take(&mut self, dating: Dating, clock: bool) -> Result<(), PlayError> {
        for (name, output) in &mut self.outputs {
            if self.followed.as_ref().is_some_and(|followed| followed.topic == *name) != clock {
                continue;
            }
            let inlet = self.inlets.get(name);
            // Bounded, so that a flood on one topic cannot starve the loop.
            for _ in 0..DEPTH {
                let Some(sample) = output.subscription.take()? else {
                    break;
                };
                if inlet.is_some_and(|(publisher, _)| publisher.sent(&sample)) {
                    continue;
                }
                let stamp_ns = leading_stamp_ns(sample.cdr).filter(|_| output.stamped);
                if let Some(followed) = self.followed.as_mut().filter(|_| clock)
                    && let Some(reading_ns) =
                        followed.stamp.read_ns(&decode(&output.ty, sample.cdr)?)
                {
                    followed.hear(sample.received_ns, reading_ns);
                }
                let time_ns = match &self.followed {
                    Some(followed) => followed.time_ns(sample.received_ns),
                    None => dating.time_ns(Some(sample.received_ns), stamp_ns),
                };
                let content = if output.stamped { STAMP_END.. } else { 0.. };
                if output
                    .track
                    .channel
                    .last()
                    .is_none_or(|last| last.get(content.clone()) != sample.cdr.get(content))
                {
                    self.news.heard(time_ns);
                }
                output.track.record(time_ns - self.start_ns, sample.cdr)?;
                output.fresh += 1;
            }
        }
        Ok(())
    }

    /// Starts a new recording. The last sample of each topic in `lasting` is the state it starts in.
    pub fn begin(&mut self, start_ns: i64, lasting: impl Fn(&Channel) -> bool) {
        (self.start_ns, self.sent_ns) = (start_ns, start_ns);
        self.news.sent(start_ns);
        let sent = self.inlets.values_mut().map(|(_, track)| track);
        sent.chain(self.requests.values_mut())
            .chain(self.extras.values_mut())
            .for_each(|track| track.channel.clear());
        for output in self.outputs.values_mut() {
            let channel = &mut output.track.channel;
            let carried = channel.last().filter(|_| lasting(channel)).map(<[u8]>::to_vec);
            channel.clear();
            carried.iter().for_each(|cdr| channel.push(0, cdr));
            output.fresh = 0;
        }
    }

    /// Those that have a sample.
    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        let inputs = self.inlets.values().map(|(_, track)| track);
        let tracks = inputs
            .chain(self.requests.values())
            .chain(self.outputs.values().map(|output| &output.track))
            .chain(self.extras.values());
        tracks.map(|track| &track.channel).filter(|channel| !channel.ends.is_empty())
    }
}
