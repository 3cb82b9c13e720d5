//! When unanswered questions amount to a hang.

use std::time::Duration;

/// Twice, so that neither a lost request nor a last message already under way decides.
const TRIES: u32 = 2;
/// A node that spins for ever on a busy machine is also short of processor time.
const MOST_STARVED_TRIES: u32 = 6;
const GROWTH_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub resident_bytes: u64,
    /// Spent waiting for a processor.
    pub queued: Duration,
}

#[derive(Default)]
pub struct Doubt {
    tries: u32,
    starved: u32,
    last: Option<Usage>,
}

impl Doubt {
    /// A node that is filling its memory is left to reach its cap. One that the machine hardly lets
    /// run gets longer.
    pub fn unanswered(&mut self, now: Usage, waited: Duration) {
        match self.last.replace(now) {
            Some(last) if now.resident_bytes >= last.resident_bytes + GROWTH_BYTES => {}
            Some(last)
                if now.queued > last.queued + waited / 2 && self.starved < MOST_STARVED_TRIES =>
            {
                self.starved += 1
            }
            _ => self.tries += 1,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.tries >= TRIES
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a second each, up to 100, for a robot that in each grows and queues that much.
    fn tries(growth_bytes: u64, queued_ms: u64) -> u64 {
        let mut doubt = Doubt::default();
        let settles = |&count: &u64| {
            let queued = Duration::from_millis(count * queued_ms);
            doubt.unanswered(
                Usage { resident_bytes: count * growth_bytes, queued },
                Duration::from_secs(1),
            );
            doubt.is_settled()
        };
        (1..100).find(settles).unwrap_or(100)
    }

    #[test]
    fn a_starved_node_gets_longer_and_a_growing_one_as_long_as_it_grows() {
        assert_eq!([tries(1_000, 100), tries(0, 900), tries(GROWTH_BYTES, 0)], [2, 8, 100]);
    }
}
