//! How far apart two series are, when either may lag the other.

use std::ops::Range;

use super::series::{Moment, Series};
use crate::case::{MILLISECOND_NS, SECOND_NS};

/// So many windows overlap, which keeps the work linear in the samples.
const OVERLAP: i64 = 4;
const STREAM_SAMPLES: usize = 3;

/// The widest gap in one window.
#[derive(Debug, Clone, Copy)]
pub struct Gap {
    pub end_ns: i64,
    pub width: f64,
    pub element: usize,
}

/// All that one element was during a window.
struct Band {
    least: f64,
    most: f64,
    has_nan: bool,
    /// Its array was too short to have it.
    has_absence: bool,
}

impl Band {
    fn of(series: &Series, rows: Range<usize>, element: usize) -> Self {
        let values = || rows.clone().map(|row| series.row(row).get(element).copied());
        Self {
            least: values().flatten().fold(f64::INFINITY, f64::min),
            most: values().flatten().fold(f64::NEG_INFINITY, f64::max),
            has_nan: values().flatten().any(f64::is_nan),
            has_absence: values().any(|value| value.is_none()),
        }
    }

    fn distance(&self, other: &Self) -> f64 {
        if self.has_nan && other.has_nan || self.has_absence && other.has_absence {
            0.0
        } else if self.least > self.most || other.least > other.most {
            f64::INFINITY
        } else {
            // Equal infinities give NaN, which `max` passes over.
            (self.least - other.most).max(other.least - self.most).max(0.0)
        }
    }
}

/// Whether it has samples enough to have a period.
pub fn is_stream(series: &Series) -> bool {
    series.moments.len() >= STREAM_SAMPLES
}

/// Two sides sample at different moments, so a period of the slower comes on top of the delay.
pub fn window_ns(sides: [&Series; 2], delay_ns: i64) -> i64 {
    let period_ns = |series: &Series| match &series.moments[..] {
        [first, .., last] if is_stream(series) => {
            (last.time_ns - first.time_ns) / (series.moments.len() as i64 - 1)
        }
        _ => 0,
    };
    (delay_ns + sides.map(period_ns).into_iter().fold(0, i64::max).min(SECOND_NS))
        .max(OVERLAP * MILLISECOND_NS)
}

/// In each window from when both have begun, between the values that `a` and `b` took. With `is_strict`,
/// only the value of `a` at the window's middle counts.
pub fn gaps([a, b]: [&Series; 2], window_ns: i64, length_ns: i64, is_strict: bool) -> Vec<Gap> {
    let Some((first, other)) = a.moments.first().zip(b.moments.first()) else { return Vec::new() };
    let ends_ns = (first.time_ns.max(other.time_ns) + window_ns..=length_ns)
        .step_by((window_ns / OVERLAP) as usize);
    let in_force = |series: &Series, from_ns: i64, to_ns: i64| {
        let count = |time_ns: i64| {
            series.moments.partition_point(|&moment| moment < Moment::at(time_ns + 1))
        };
        count(from_ns) - 1..count(to_ns)
    };
    let gap = |end_ns: i64| {
        let inset_ns = if is_strict { window_ns / 2 } else { 0 };
        let own = in_force(a, end_ns - window_ns + inset_ns, end_ns - inset_ns);
        let others = in_force(b, end_ns - window_ns, end_ns);
        let elements = 0..a.row(own.end - 1).len().max(b.row(others.end - 1).len());
        let each = elements.map(|element| {
            let width =
                Band::of(a, own.clone(), element).distance(&Band::of(b, others.clone(), element));
            Gap { end_ns, width, element }
        });
        each.fold(Gap { end_ns, width: 0.0, element: 0 }, wider)
    };
    ends_ns.map(gap).collect()
}

/// The first, of two that are equal.
pub fn wider(a: Gap, b: Gap) -> Gap {
    if b.width > a.width { b } else { a }
}
