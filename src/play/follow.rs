//! The time of a simulator that runs by itself, as the stamps of one of its topics tell it.

use std::time::Instant;

use crate::message::Stamp;

pub struct Followed {
    pub topic: String,
    pub stamp: Stamp,
    /// The newest stamp, which may jump back when the simulator is reset.
    pub reading_ns: Option<i64>,
    /// When time last went on.
    pub moved: Instant,
    /// When each of the latest stamps arrived, and the time from then on. It is never empty, and
    /// its time never runs backwards.
    marks: Vec<(i64, i64)>,
}

impl Followed {
    pub fn new(topic: String, stamp: Stamp, now_ns: i64) -> Self {
        Self {
            topic,
            stamp,
            reading_ns: None,
            moved: Instant::now(),
            marks: vec![(i64::MIN, now_ns)],
        }
    }

    pub fn now_ns(&self) -> i64 {
        self.time_ns(i64::MAX)
    }

    /// The time when a message arrived, so that those taken late keep their distances.
    pub fn time_ns(&self, received_ns: i64) -> i64 {
        let passed = self.marks.partition_point(|&(mark_ns, _)| mark_ns <= received_ns);
        self.marks[passed.saturating_sub(1)].1
    }

    pub fn hear(&mut self, received_ns: i64, reading_ns: i64) {
        let last_ns = self.reading_ns.replace(reading_ns).unwrap_or(reading_ns);
        if reading_ns > last_ns {
            self.marks.push((received_ns, self.now_ns().saturating_add(reading_ns - last_ns)));
            self.moved = Instant::now();
        }
    }

    /// All that arrived before now has been dated.
    pub fn forget(&mut self) {
        self.marks.drain(..self.marks.len() - 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_follows_the_stamps_and_stands_still_when_they_jump_back() {
        let mut clock = Followed::new("/clock".into(), Stamp(Vec::new()), 1_000);
        for (received_ns, reading_ns) in [(1, 500), (2, 520), (4, 0), (6, 30)] {
            clock.hear(received_ns, reading_ns);
        }
        assert_eq!([1, 3, 5, 6].map(|ns| clock.time_ns(ns)), [1_000, 1_020, 1_020, 1_050]);
        clock.forget();
        assert_eq!([clock.time_ns(0), clock.now_ns()], [1_050; 2]);
    }
}
