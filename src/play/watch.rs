//! The watch after a case's last step, and the checks that the robot is still there.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::PlayError;
use super::doubt::{Doubt, Usage};
use super::lull::Silences;
use super::pace::LATEST_ANSWER_NS;
use super::player::Player;
use crate::interface::Standard;
use crate::message::Plain;
use crate::target::Process;
use crate::trace::EventKind;

/// A robot that shows signs of life is still asked this often.
const PROBE_PERIOD: Duration = Duration::from_millis(100);

impl Player<'_> {
    /// Watches for at least `least_ns`, and on to `most_ns` unless the robot has settled by `patience_ns`.
    pub fn watch(
        &mut self,
        least_ns: i64,
        most_ns: i64,
        patience_ns: Option<Silences>,
    ) -> Result<(), PlayError> {
        let start_ns = self.now_ns();
        let Some(patience_ns) = patience_ns else { return self.run_until(start_ns + most_ns) };
        loop {
            let settled_ns = self.link.news.settled_ns(patience_ns);
            let left_ns = settled_ns.clamp(start_ns + least_ns, start_ns + most_ns) - self.now_ns();
            if left_ns <= 0 {
                return Ok(());
            }
            // Time in which an answer is on its way would pass no sooner on a faster clock.
            let (began, is_awaited) = (Instant::now(), !self.link.news.answered);
            self.run_some(left_ns)?;
            if !(is_awaited && self.link.news.answered) {
                self.waited += began.elapsed();
            }
        }
    }

    /// Whether the robot answers. Asking is spared if `may_trust` and every node has just spoken.
    pub fn is_alive(&mut self, may_trust: bool) -> Result<bool, PlayError> {
        let (script, since_ns) = (Arc::clone(&self.script), self.link.sent_ns - self.link.start_ns);
        let has_spoken = |topics: &Vec<String>| {
            let outputs = topics.iter().filter_map(|topic| self.link.outputs.get(topic));
            outputs
                .filter_map(|output| output.track.channel.times_ns.last())
                .any(|&ns| ns > since_ns.max(0))
        };
        if may_trust
            && self.probed.elapsed() < PROBE_PERIOD
            && script.voices.values().all(has_spoken)
        {
            return Ok(true);
        }
        Ok(self.probe()? && self.is_whole()?)
    }

    /// Asks each node a harmless question. Its answer also means that it has worked through the
    /// case. A node that is quiet because a step deactivated it still answers.
    pub fn probe(&mut self) -> Result<bool, PlayError> {
        let script = Arc::clone(&self.script);
        let probes =
            script.responsive_nodes().map(|node| (node, Standard::GET_PARAMETERS.of(node)));
        let probes: Vec<_> = probes.filter(|(_, service)| self.link.can_call(service)).collect();
        let half = self.hang_time() / 2;
        let (mut heard, asked_ns) = (Vec::new(), self.now_ns());
        self.probed = Instant::now();
        let mut doubt = Doubt::default();
        while !doubt.is_settled() {
            heard = probes.iter().map(|(node, _)| self.heard_from(node)).collect();
            probes.iter().try_for_each(|(_, service)| self.send_plain(service, &Plain::Null))?;
            if self.wait_until(half, |player| {
                probes.iter().all(|(_, service)| player.is_answered(service))
            })? {
                self.kept_up &= self.now_ns() - asked_ns <= LATEST_ANSWER_NS;
                return Ok(true);
            }
            doubt.unanswered(self.usage(), half);
        }
        for ((node, service), before) in probes.iter().zip(heard) {
            if !self.is_answered(service) && self.heard_from(node) == before {
                let detail = format!(
                    "{node} went silent, and for {:?} did not answer a request for its parameters",
                    2 * half
                );
                self.note(EventKind::Hang, (*node).clone(), detail);
            }
        }
        Ok(false)
    }

    /// A node that is dying leaves the graph first, and its process may take much longer to end.
    fn is_whole(&mut self) -> Result<bool, PlayError> {
        let script = Arc::clone(&self.script);
        let is_gone = |node: &&String| {
            let ends = script.core.interfaces.iter().filter(|end| end.node == **node);
            let mut reached =
                ends.filter_map(|end| self.link.reaches(end.kind, &end.name)).peekable();
            reached.peek().is_some()
                && !reached.any(|is| is)
                && !self.link.can_call(&Standard::GET_PARAMETERS.of(node))
        };
        if self.process.is_none() || !script.core.nodes.keys().any(|node| is_gone(&node)) {
            return Ok(true);
        }
        let (mut doubt, half) = (Doubt::default(), self.hang_time() / 2);
        while !doubt.is_settled() {
            self.wait_until(half, |_| false)?;
            doubt.unanswered(self.usage(), half);
        }
        Ok(false)
    }

    fn usage(&self) -> Usage {
        let usage = |process: &Process| Usage {
            resident_bytes: process.resident_bytes(),
            queued: process.queued_time(),
        };
        self.process.as_ref().map(usage).unwrap_or_default()
    }

    /// How many messages have come on the topics that only this node publishes.
    fn heard_from(&self, node: &str) -> usize {
        let topics = self.script.voices.get(node).into_iter().flatten();
        topics.filter_map(|name| self.link.outputs.get(name)).map(|output| output.fresh).sum()
    }
}
