//! Holds a twin's signal to the target's, within a tolerance that is stated or learnt.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::gap::{Gap, gaps, is_stream, wider, window_ns};
use super::series::{Moment, Series};
use super::signal::Signal;
use super::{Curve, Detail, Outcome, Ruling, prose};
use crate::case::Span;

/// A few repeats show less than a whole campaign will.
const NOISE_FACTOR: f64 = 3.0;
/// Of a signal's size: what a float32 loses.
const ROUNDING: f64 = 1e-6;

#[derive(Debug, Clone)]
pub struct Comparison {
    pub signal: String,
    /// The twin's signal, under the name that the book has for it.
    pub other: String,
    pub twin: String,
    /// `None` if it is to be learnt.
    pub within: Option<f64>,
    pub delay_ns: i64,
}

impl Comparison {
    pub fn rule(&self) -> String {
        format!("{}_matches_{}", self.signal, self.twin)
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let within =
            self.within.map_or("a learnt tolerance".to_owned(), |within| within.to_string());
        write!(
            f,
            "{} follows {} within {within} and {}",
            self.other,
            self.signal,
            Span(self.delay_ns)
        )
    }
}

/// How much a signal differs when one robot plays one case twice.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Noise {
    gap: f64,
    /// The size of the signal in those cases.
    peak: f64,
}

/// By rule.
pub type Noises = BTreeMap<String, Noise>;

/// A comparison in a book.
#[derive(Debug, Clone)]
pub(super) struct Pair {
    comparison: Comparison,
    pub rule: String,
    /// Among the book's signals.
    pub sides: [usize; 2],
    pub noise: Option<Noise>,
}

fn peak(series: &Series) -> f64 {
    let values = series.rows().flat_map(|(_, row)| row).filter(|x| x.is_finite());
    values.fold(0.0, |peak, x| peak.max(x.abs()))
}

impl Pair {
    pub fn new(comparison: Comparison, sides: [usize; 2]) -> Self {
        Self { rule: comparison.rule(), comparison, sides, noise: None }
    }

    /// For a whole window to follow the last step's effect.
    pub fn watch_ns(&self) -> i64 {
        2 * self.comparison.delay_ns
    }

    /// From the book's series in two plays of one case.
    pub fn learn(&self, plays: [&[Series]; 2], length_ns: i64, noises: &mut Noises) {
        for side in self.sides.into_iter().filter(|_| self.comparison.within.is_none()) {
            let both = plays.map(|series| &series[side]);
            let all = gaps(both, window_ns(both, self.comparison.delay_ns), length_ns, true);
            if let Some(gap) =
                all.iter().map(|gap| gap.width).filter(|width| width.is_finite()).reduce(f64::max)
            {
                let noise = noises.entry(self.rule.clone()).or_default();
                *noise = Noise { gap: noise.gap.max(gap), peak: noise.peak.max(peak(both[0])) };
            }
        }
    }

    /// Noise grows with the signal, but not because one side alone runs wild.
    fn tolerance(&self, sides: [&Series; 2]) -> Option<f64> {
        let learnt = self.noise.map(|noise| {
            let size = peak(sides[0]).min(peak(sides[1]));
            let growth = if noise.peak > 0.0 { (size / noise.peak).max(1.0) } else { 1.0 };
            NOISE_FACTOR * noise.gap * growth + ROUNDING * size.max(noise.peak)
        });
        self.comparison.within.or(learnt)
    }

    fn measure<'a>(
        &self,
        series: &'a [Series],
        length_ns: i64,
    ) -> ([&'a Series; 2], i64, Vec<Gap>) {
        let sides = self.sides.map(|side| &series[side]);
        let window_ns = window_ns(sides, self.comparison.delay_ns);
        (sides, window_ns, gaps(sides, window_ns, length_ns, false))
    }

    /// The widest gap that is a number, and its name as feedback.
    pub fn feedback(&self, series: &[Series], length_ns: i64) -> Option<(String, f64)> {
        let widths = self.measure(series, length_ns).2.into_iter().map(|gap| gap.width);
        Some((
            format!("{}_gap", self.comparison.other),
            widths.filter(|width| width.is_finite()).reduce(f64::max)?,
        ))
    }

    pub fn decide(&self, signals: &[Signal], series: &[Series], length_ns: i64) -> Ruling {
        let unknown = |reason: String| Ruling::new(&self.rule, Outcome::Unknown, reason);
        let (sides, window_ns, gaps) = self.measure(series, length_ns);
        let signals = self.sides.map(|side| &signals[side]);
        let failure = |evidence: String, element: usize, span_ns| {
            let curves = (0..2).map(|side| {
                let (name, rows) = (&signals[side].name, sides[side].rows());
                let name =
                    if sides[side].single { name.clone() } else { format!("{name}[{element}]") };
                let points = rows.map(|(moment, row)| {
                    (moment.time_ns, row.get(element).copied().unwrap_or(f64::NAN))
                });
                Curve::new(name, false, points.collect())
            });
            let (signals, curves) = (Vec::from_iter(signals[0].path()), curves.collect());
            let detail =
                Detail { kind: "discrepancy".to_owned(), span_ns: Some(span_ns), signals, curves };
            Ruling { detail, ..Ruling::new(&self.rule, Outcome::Fail, evidence) }
        };
        if let Some(silent) = (0..2).find(|&side| sides[side].moments.is_empty()) {
            let (reason, heard) = (signals[silent].silence(), sides[1 - silent]);
            return match is_stream(heard) && heard.moments[0].time_ns + window_ns < length_ns {
                true => failure(
                    format!("{reason}, unlike {}", signals[1 - silent].topic),
                    0,
                    [0, length_ns],
                ),
                false => unknown(reason),
            };
        }
        let Some(tolerance) = self.tolerance(sides) else {
            return unknown(
                "its tolerance has not been learnt; state `within`, or run more cases".to_owned(),
            );
        };
        let Some((at, worst)) = gaps.iter().copied().reduce(wider).and_then(|worst| {
            Some((gaps.iter().position(|gap| gap.end_ns == worst.end_ns)?, worst))
        }) else {
            return unknown(format!(
                "the trace ended at {}, before it could be decided",
                prose::time(length_ns)
            ));
        };
        let margin = tolerance - worst.width;
        if margin >= 0.0 {
            return Ruling { margin, ..Ruling::new(&self.rule, Outcome::Pass, "") };
        }
        let is_wide = |gap: &&Gap| gap.width > tolerance;
        let from_ns =
            gaps[..at].iter().rev().take_while(is_wide).last().unwrap_or(&worst).end_ns - window_ns;
        let to_ns = gaps[at..].iter().take_while(is_wide).last().unwrap_or(&worst).end_ns;
        let [own, other] = [0, 1].map(|side| {
            let (name, row) = (&signals[side].name, sides[side].at(Moment::at(worst.end_ns)));
            match row.get(worst.element).map(|&value| prose::number(value, margin)) {
                Some(value) if sides[side].single => format!("{name} was {value}"),
                Some(value) => format!("{name}[{}] was {value}", worst.element),
                None => format!("{name} had {} elements", row.len()),
            }
        });
        let (limit, span) = (prose::number(tolerance, f64::NAN), prose::span(from_ns, to_ns));
        let evidence = format!(
            "the twin {} was more than {limit} off {span}: {own} and {other}",
            self.comparison.twin
        );
        Ruling { margin, ..failure(evidence, worst.element, [from_ns, to_ns]) }
    }
}
