//! Finds the fastest that a robot's time can run while the robot, and the bridge, keep up.

use std::time::{Duration, Instant};

use crate::case::MILLISECOND_NS;

/// How late, in the robot's time, a step may go out, and a question be answered.
pub const LATEST_STEP_NS: i64 = 25 * MILLISECOND_NS;
pub const LATEST_ANSWER_NS: i64 = 60 * MILLISECOND_NS;
/// A stream keeps up if it brings this share of the messages that it does at normal speed, and a
/// simulator's clock if it goes this share of the way.
pub const LEAST_SHARE: f64 = 0.85;
/// A stream is judged each time that this many were due.
const DUE_TO_JUDGE: f64 = 10.0;

/// The rate changes after this many cases, or fewer if they are slow.
const ROUND_CASES: u32 = 12;
const ROUND_TIME: Duration = Duration::from_millis(100);
/// Above this share of cases that were not played faithfully, the rate falls.
const MOST_LATE: f64 = 0.2;
/// Below this share of time spent waiting for the robot's clock, more speed would only cost.
const LEAST_WAITING: f64 = 0.4;
/// Each round with no case late makes the next rise steeper.
const STEEPEST_RISE: f64 = 2.0;
const RISE: f64 = 1.05;
const FALL: f64 = 0.85;

/// How one case went.
#[derive(Debug, Clone, Copy)]
pub struct Lap {
    pub rate: f64,
    pub kept_up: bool,
    pub waited: Duration,
    pub took: Duration,
}

pub struct Pace {
    rate: f64,
    top: f64,
    rise: f64,
    cases: u32,
    late: u32,
    waited: Duration,
    took: Duration,
    since: Option<Instant>,
}

impl Pace {
    pub fn new(top: f64) -> Self {
        let (cases, late, waited, took, since) = Default::default();
        Self { rate: 1.0, top, rise: STEEPEST_RISE, cases, late, waited, took, since }
    }

    pub fn rate(&self) -> f64 {
        self.rate.min(self.top)
    }

    pub fn top(&self) -> f64 {
        self.top
    }

    pub fn limit(&mut self, top: f64) {
        self.top = self.top.min(top.max(1.0));
    }

    pub fn note(&mut self, lap: Lap, now: Instant) {
        // Another worker's, from before the last change.
        if (lap.rate - self.rate()).abs() > 1e-6 {
            return;
        }
        (self.cases, self.late) = (self.cases + 1, self.late + u32::from(!lap.kept_up));
        (self.waited, self.took) = (self.waited + lap.waited, self.took + lap.took);
        let elapsed = now - *self.since.get_or_insert(now - lap.took);
        let is_slow = elapsed > 3 * ROUND_TIME;
        let enough = match self.late {
            0 if self.rise == STEEPEST_RISE => elapsed >= ROUND_TIME / 4,
            0 if is_slow => true,
            _ => {
                self.cases >= if is_slow { ROUND_CASES / 3 } else { ROUND_CASES }
                    && elapsed >= ROUND_TIME
            }
        };
        if !enough {
            return;
        }
        let late = f64::from(self.late) / f64::from(self.cases);
        let waiting = self.waited.as_secs_f64() / self.took.as_secs_f64();
        let (factor, rise) = match () {
            _ if late > MOST_LATE || waiting < LEAST_WAITING / 2.0 => (FALL, RISE),
            _ if late > MOST_LATE / 2.0 || waiting < LEAST_WAITING => (1.0, RISE),
            _ => (self.rise, (self.rise * self.rise).min(STEEPEST_RISE)),
        };
        *self =
            Self { rate: (self.rate() * factor).clamp(1.0, self.top), rise, ..Self::new(self.top) };
    }
}

/// Whether one stream brings its messages as often, in the robot's time, as it did at rest.
#[derive(Debug, Clone, Copy, Default)]
pub struct Beat {
    due: f64,
    heard: usize,
    behind: bool,
}

impl Beat {
    pub fn keeps_up(&mut self, due: f64, heard: usize) -> bool {
        (self.due, self.heard) = (self.due + due, self.heard + heard);
        if self.due >= DUE_TO_JUDGE {
            *self =
                Self { behind: (self.heard as f64) < LEAST_SHARE * self.due, ..Self::default() };
        }
        !self.behind
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rates of the last 100 of 2,000 cases of 100 ms, each with 1 ms of other work.
    fn settles(pace: &mut Pace, limit: f64, length: Duration) -> (f64, f64) {
        let mut now = pace.since.unwrap_or_else(Instant::now);
        let rates = Vec::from_iter((0..2_000).map(|_| {
            let (rate, waited) = (pace.rate(), length.div_f64(pace.rate()));
            let took = waited + Duration::from_millis(1);
            now += took;
            pace.note(Lap { rate, kept_up: rate <= limit, waited, took }, now);
            rate
        }));
        rates[1_900..]
            .iter()
            .fold((f64::MAX, 0.0), |(low, high), &rate| (low.min(rate), high.max(rate)))
    }

    #[test]
    fn it_stays_near_what_the_robot_can_do_and_backs_off_when_that_falls() {
        let mut pace = Pace::new(50.0);
        for limit in [20.0, 5.0, 1.0, 12.0] {
            let (low, high) = settles(&mut pace, limit, Duration::from_millis(100));
            assert!(low >= 0.8 * limit && high <= 1.25 * limit, "{low} to {high} for {limit}");
        }
        pace.limit(3.0);
        assert_eq!(settles(&mut pace, 20.0, Duration::from_millis(100)), (3.0, 3.0));
    }

    #[test]
    fn a_robot_that_is_never_waited_for_is_not_sped_up() {
        assert_eq!(settles(&mut Pace::new(50.0), 100.0, Duration::ZERO), (1.0, 1.0));
    }
}
