//! Numbers that depend on a series' past: its rate, its mean, its spread and its turns.
//! An array is taken element by element, and gives NaN across a change of its length.

use std::ops::Range;

use super::geometry::whole_turns;
use super::series::{Moment, Series, merge, seconds};
use super::window::folds;

/// The change per second since the last sample that came at least `over_ns` earlier.
/// `stamps_ns` has each sample's own stamp, or zero; it may be empty.
pub fn rate(of: &Series, stamps_ns: &[i64], over_ns: i64) -> Series {
    let stamped_ns = |then: usize, now: usize| {
        let (&then_ns, &now_ns) = (stamps_ns.get(then)?, stamps_ns.get(now)?);
        // A stamp that its neighbour has too was copied from somewhere, and dates neither.
        let is_own = |at: usize| {
            let neighbours = [at.wrapping_sub(1), at + 1];
            neighbours.iter().all(|&other| stamps_ns.get(other) != stamps_ns.get(at))
        };
        (0 < then_ns && then_ns < now_ns && is_own(then) && is_own(now)).then(|| now_ns - then_ns)
    };
    let mut series = Series::new(of.single);
    let mut old = 0;
    for (now, (moment, row)) in of.rows().enumerate().skip(1) {
        old = of.count_by(moment.time_ns - over_ns.max(1), old);
        // Samples that arrive together have a rate only if their stamps tell them apart.
        let then = match old.checked_sub(1) {
            _ if over_ns == 0 && stamped_ns(now - 1, now).is_some() => now - 1,
            Some(then) => then,
            None => continue,
        };
        let arrived_ns = moment.time_ns - of.moments[then].time_ns;
        let span_s = seconds(stamped_ns(then, now).unwrap_or(arrived_ns));
        let pairs = of.pair(row, of, of.row(then));
        series.push(moment, pairs.map(|now, then| (now - then) / span_s));
    }
    series
}

/// The mean of the samples of the last `over_ns`, from when the series is that old.
pub fn smooth(of: &Series, over_ns: i64) -> Series {
    let mut old = 0;
    let windows = of.moments.iter().enumerate().filter_map(|(now, &moment)| {
        old = of.count_by(moment.time_ns - over_ns, old);
        (old > 0).then_some((moment, old..now + 1))
    });
    // Rounding must not carry the mean of a signal that rests on its limit past that limit.
    summarise(of, windows.collect(), |all, count| {
        (all.sum / count as f64).max(all.least).min(all.most)
    })
}

/// How far apart the values in force during the last `for_ns` are, from when the series is that old.
pub fn spread(of: &Series, for_ns: i64) -> Series {
    let later = |moment: &Moment| Moment::at(moment.time_ns.saturating_add(for_ns));
    let mut expiries: Vec<Moment> = of.moments.iter().map(later).collect();
    expiries.dedup();
    let mut old = 0;
    let windows = merge(&of.moments, &expiries).filter_map(|(moment, count, _)| {
        old = of.count_by(moment.time_ns - for_ns, old);
        Some((moment, old.min(count).checked_sub(1)?..count))
    });
    summarise(of, windows.collect(), |all, _| all.most - all.least)
}

/// An angle with whole turns added, so that it never jumps by more than half of one.
pub fn unwrap(of: &Series) -> Series {
    let mut series = Series::new(of.single);
    let mut last = Vec::new();
    for (moment, row) in of.rows() {
        last.resize(row.len(), f64::NAN);
        for (last, &angle) in last.iter_mut().zip(row) {
            let turns = whole_turns(*last - angle);
            *last = if turns.is_finite() { angle + turns } else { angle };
        }
        series.push(moment, last.iter().copied());
    }
    series
}

/// Some values of one element. Summaries are only ever joined: subtracting from a running sum
/// would let one spike spoil every later window.
#[derive(Clone, Copy)]
struct Summary {
    sum: f64,
    least: f64,
    most: f64,
}

impl Summary {
    const EMPTY: Self = Self { sum: 0.0, least: f64::INFINITY, most: f64::NEG_INFINITY };

    fn of(value: f64) -> Self {
        Self { sum: value, least: value, most: value }
    }

    fn join(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }
}

/// A sample for each window, which is a moment and some of the rows of `of`, at least one.
fn summarise(
    of: &Series,
    windows: Vec<(Moment, Range<usize>)>,
    measure: impl Fn(Summary, usize) -> f64,
) -> Series {
    // For each row, where the unbroken run of rows of its length began.
    let mut runs = vec![0; of.moments.len()];
    for row in 1..runs.len() {
        let same = of.row(row).len() == of.row(row - 1).len();
        runs[row] = if same { runs[row - 1] } else { row };
    }
    let run = |rows: &Range<usize>| (runs[rows.end - 1] <= rows.start).then(|| runs[rows.start]);

    let mut series = Series::new(of.single);
    for alike in windows.chunk_by(|a, b| run(&a.1) == run(&b.1)) {
        let Some(first) = run(&alike[0].1) else {
            alike.iter().for_each(|&(moment, _)| series.push(moment, [f64::NAN]));
            continue;
        };
        let column = |element: usize| {
            let item = move |row: usize| Summary::of(of.row(row)[element]);
            let ranges = alike.iter().map(|(_, rows)| rows.clone());
            folds(item, ranges, Summary::EMPTY, Summary::join)
        };
        let mut columns: Vec<_> = (0..of.row(first).len()).map(column).collect();
        for (moment, rows) in alike {
            let summaries = columns.iter_mut().filter_map(Iterator::next);
            // `min` and `max` hide a NaN, but the sum keeps it.
            let measured = |all: Summary| {
                if all.sum.is_nan() { all.sum } else { measure(all, rows.len()) }
            };
            series.push(*moment, summaries.map(measured));
        }
    }
    series
}

/// How many samples have come, from 0 at the start.
pub fn count(signal: &Series) -> Series {
    let mut series = Series::new(true);
    if signal.moments.first() != Some(&Moment::START) {
        series.push(Moment::START, [0.0]);
    }
    signal.moments.iter().zip(1..).for_each(|(&moment, count)| series.push(moment, [count.into()]));
    series
}
