//! Evaluates one rule's numeric expressions over a recording, each at most once.

use std::cell::OnceCell;

use super::book::RuleBook;
use super::formula::{Arithmetic, Extreme, Formulas, Geometry, Number, NumberId, Term};
use super::geometry::whole_turns;
use super::history;
use super::series::{Series, merge, seconds};
use super::timeline::Timeline;

/// The series of every numeric expression, worked out on first use and dropped with the rule.
pub struct Numbers<'a> {
    pub book: &'a RuleBook,
    pub formulas: &'a Formulas,
    /// In the order of the book's signals.
    pub signals: &'a [Series],
    pub timeline: Timeline,
    computed: Vec<OnceCell<Series>>,
}

impl<'a> Numbers<'a> {
    pub fn new(
        book: &'a RuleBook,
        whole: impl Into<Term>,
        signals: &'a [Series],
        length_ns: i64,
    ) -> Self {
        let formulas = &book.formulas;
        Self {
            book,
            formulas,
            signals,
            timeline: Timeline::new(formulas.facts(whole), signals, length_ns),
            computed: vec![OnceCell::new(); formulas.number_count()],
        }
    }

    pub fn series(&self, id: NumberId) -> &Series {
        match self.formulas.signal(id) {
            Some(signal) => &self.signals[signal],
            None => self.computed[id.0].get_or_init(|| self.compute(id)),
        }
    }

    fn compute(&self, id: NumberId) -> Series {
        match self.formulas[id] {
            Number::Signal(signal) => self.signals[signal].clone(),
            Number::Constant(value) => Series::constant(value),
            Number::Duration { ns } => Series::constant(seconds(ns)),
            Number::Negate(a) => self.series(a).map(|value| -value),
            Number::Abs(a) => self.series(a).map(f64::abs),
            Number::Sqrt(a) => self.series(a).map(f64::sqrt),
            Number::Finite(a) => finite(self.series(a)),
            Number::Arithmetic(operator, a, b) => {
                self.series(a).combine(self.series(b), |a, b| operator.apply(a, b))
            }
            Number::Extreme(extreme, ref operands) => {
                let pick = |best, value| {
                    if extreme.prefers(value, best) { value } else { best }
                };
                self.reduce(operands, |value| value, pick)
            }
            Number::Norm(ref operands) => {
                let squares = self.reduce(operands, |value| value * value, |a, b| a + b);
                squares.map(f64::sqrt)
            }
            Number::Geometry(geometry, ref operands) => self.geometry(geometry, operands),
            Number::Unwrap(a) => history::unwrap(self.series(a)),
            Number::Rate { of, over_ns } => {
                history::rate(self.series(of), &self.stamps_ns(of), over_ns)
            }
            Number::Smooth { of, over_ns } => history::smooth(self.series(of), over_ns),
            Number::Age(signal) => self.timeline.age(&self.signals[signal]),
            Number::Count(signal) => history::count(&self.signals[signal]),
            Number::Command { signal, timeout_ns } => {
                self.timeline.command(&self.signals[signal], timeout_ns)
            }
        }
    }

    /// Joins `each` of all the operands' elements into one number; NaN where there are none.
    fn reduce(
        &self,
        operands: &[NumberId],
        each: impl Fn(f64) -> f64,
        join: impl Fn(f64, f64) -> f64,
    ) -> Series {
        // While the operands are gathered, an empty sample means that no element has been seen.
        let apart = operands.iter().map(|&operand| {
            let mut series = Series::new(false);
            for (moment, row) in self.series(operand).rows() {
                series.push(moment, row.iter().copied().map(&each).reduce(&join));
            }
            series
        });
        let all = apart.reduce(|a, b| {
            let mut series = Series::new(false);
            for (moment, a, b) in a.rows_beside(&b) {
                series.push(moment, a.iter().chain(b).copied().reduce(&join));
            }
            series
        });
        let mut series = Series::new(true);
        for (moment, row) in all.iter().flat_map(Series::rows) {
            series.push(moment, [row.first().copied().unwrap_or(f64::NAN)]);
        }
        series
    }

    fn geometry(&self, geometry: Geometry, operands: &[NumberId]) -> Series {
        let mut inputs = self.series(operands[0]).clone();
        for &operand in &operands[1..] {
            let mut longer = Series::new(false);
            for (moment, a, b) in inputs.rows_beside(self.series(operand)) {
                longer.push(moment, a.iter().chain(b).copied());
            }
            inputs = longer;
        }
        let mut series = Series::new(true);
        for (moment, row) in inputs.rows() {
            series.push(moment, [geometry.apply(row)]);
        }
        series
    }

    /// The stamp of the message behind each sample of `id`, or zero. There are none for an
    /// expression that mixes topics, whose clocks need not agree.
    fn stamps_ns(&self, id: NumberId) -> Vec<i64> {
        let sources = self.formulas.facts(id).signals.iter();
        let mut sources = sources
            .map(|&index| (&self.book.signals[index], &self.signals[index]))
            .filter(|(signal, _)| signal.parameter().is_none());
        let Some((first, source)) = sources.next() else {
            return Vec::new();
        };
        if sources.any(|(signal, _)| signal.topic != first.topic) {
            return Vec::new();
        }
        let moments = &self.series(id).moments;
        let mut stamps_ns = vec![0; moments.len()];
        for (_, own, sampled) in merge(moments, &source.moments) {
            if let (Some(own), Some(sampled)) = (own.checked_sub(1), sampled.checked_sub(1))
                && moments[own] == source.moments[sampled]
            {
                stamps_ns[own] = source.stamps_ns.get(sampled).copied().unwrap_or(0);
            }
        }
        stamps_ns
    }
}

impl Arithmetic {
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            // Undefined, where an infinity would pass or fail on the sign of a zero.
            Self::Divide if b == 0.0 => f64::NAN,
            Self::Divide => a / b,
            Self::AngleDiff => (a - b) - whole_turns(a - b),
        }
    }
}

impl Extreme {
    /// Whether `a` is taken over `b`. NaN always is, where `f64::min` would hide it.
    pub fn prefers(self, a: f64, b: f64) -> bool {
        a.is_nan()
            || match self {
                Self::Min => a < b,
                Self::Max => a > b,
            }
    }
}

fn finite(all: &Series) -> Series {
    let mut series = Series::new(false);
    for (moment, row) in all.rows() {
        series.push(moment, row.iter().copied().filter(|value| value.is_finite()));
    }
    series
}
