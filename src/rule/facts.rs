//! What is known of an expression without a trace. It is gathered as the expression is built,
//! because walking shared definitions afterwards could take exponential time.

use std::collections::BTreeSet;

use super::formula::{Condition, Formulas, Geometry, Number, Term};
use super::signal::Need;

/// Signals are indices into the book's.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    pub depth: usize,
    /// The longest chain of its windows, past and future.
    pub watch_ns: i64,
    pub signals: BTreeSet<usize>,
    /// The signals without which it has no value: all but those under `age`, `count` and `command`.
    pub awaited: BTreeSet<usize>,
    /// The signals whose values it reads other than through `finite` or `is_finite`.
    pub unguarded: BTreeSet<usize>,
    pub needs: BTreeSet<(usize, Need)>,
    /// A signal, and a length of silence on it, in ns, at which the expression changes.
    pub timeouts: BTreeSet<(usize, i64)>,
    /// It speaks of a stretch of the trace, so it can be a rule.
    pub temporal: bool,
    /// It is comparisons and logic alone, so it has an answer for each element of an array.
    pub elementwise: bool,
}

impl Facts {
    pub fn of_number(number: &Number, formulas: &Formulas) -> Self {
        let mut facts = Self::over(number.operands().into_iter().map(Term::Number), formulas);
        match *number {
            Number::Signal(signal) => {
                facts.read(signal);
                facts.awaited.insert(signal);
            }
            Number::Command { signal, timeout_ns } => {
                facts.read(signal);
                facts.timeouts.extend(timeout_ns.map(|ns| (signal, ns)));
                facts.watch_ns = timeout_ns.unwrap_or(0);
            }
            Number::Age(signal) => {
                facts.signals.insert(signal);
                facts.needs.insert((signal, Need::Arrival));
            }
            Number::Count(signal) => {
                facts.signals.insert(signal);
                facts.needs.insert((signal, Need::Count));
            }
            Number::Finite(_) => facts.unguarded.clear(),
            Number::Rate { over_ns, .. } => {
                facts.watch_ns += over_ns;
                let stamps = facts.signals.iter().map(|&signal| (signal, Need::Stamp));
                facts.needs.extend(stamps);
            }
            Number::Smooth { over_ns, .. } => facts.watch_ns += over_ns,
            Number::Geometry(geometry, ref operands) => {
                let (need, count) = match (geometry, operands.len()) {
                    (Geometry::Distance, given) => (Need::Fix, 4 - given),
                    (_, given) => (Need::Quaternion, usize::from(given == 1)),
                };
                let signals = operands[..count].iter().filter_map(|&id| formulas.signal(id));
                facts.needs.extend(signals.map(|signal| (signal, need)));
            }
            _ => {}
        }
        facts
    }

    pub fn of_condition(condition: Condition, formulas: &Formulas) -> Self {
        let operands = condition.operands();
        let all = |test: fn(&Self) -> bool| operands.iter().all(|&term| test(formulas.facts(term)));
        let mut facts = Self::over(operands.iter().copied(), formulas);
        facts.temporal = all(|facts| facts.temporal);
        match condition {
            Condition::Compare(_, a, b) => {
                facts.elementwise = true;
                facts.limit_age(&formulas[a], &formulas[b]);
                facts.limit_age(&formulas[b], &formulas[a]);
            }
            Condition::IsFinite(_) => {
                facts.elementwise = true;
                facts.unguarded.clear();
            }
            Condition::Not(_) | Condition::And(..) | Condition::Or(..) => {
                facts.elementwise = all(|facts| facts.elementwise);
            }
            Condition::Implies(premise, conclusion) => {
                facts.elementwise = all(|facts| facts.elementwise);
                // What a timeout calls for only begins once it has run out.
                let timeouts_ns = formulas.facts(premise).timeouts.iter().map(|&(_, ns)| ns);
                let chain_ns = timeouts_ns.max().unwrap_or(0) + formulas.facts(conclusion).watch_ns;
                facts.watch_ns = facts.watch_ns.max(chain_ns);
            }
            Condition::Steady { for_ns, .. }
            | Condition::Held { for_ns, .. }
            | Condition::Tolerate { for_ns, .. } => facts.watch_ns += for_ns,
            Condition::Always(window, _)
            | Condition::Eventually(window, _)
            | Condition::Until(window, ..) => {
                facts.watch_ns += window.map_or(0, |window| window.to_ns);
                facts.temporal = true;
            }
            Condition::All(_) | Condition::Any(_) => {}
        }
        facts
    }

    /// The signals of which it has this need.
    pub fn needing(&self, need: Need) -> impl Iterator<Item = usize> {
        let needs = self.needs.iter().filter(move |entry| entry.1 == need);
        needs.map(|&(signal, _)| signal)
    }

    fn over(operands: impl Iterator<Item = Term>, formulas: &Formulas) -> Self {
        let mut facts = Self::default();
        for operand in operands.map(|operand| formulas.facts(operand)) {
            facts.depth = facts.depth.max(operand.depth + 1);
            facts.watch_ns = facts.watch_ns.max(operand.watch_ns);
            facts.signals.extend(&operand.signals);
            facts.awaited.extend(&operand.awaited);
            facts.unguarded.extend(&operand.unguarded);
            facts.needs.extend(&operand.needs);
            facts.timeouts.extend(&operand.timeouts);
        }
        facts
    }

    fn read(&mut self, signal: usize) {
        self.signals.insert(signal);
        self.unguarded.insert(signal);
        self.needs.insert((signal, Need::Value));
    }

    /// Notes when a comparison of an age with a fixed limit turns.
    fn limit_age(&mut self, age: &Number, limit: &Number) {
        let Number::Age(signal) = *age else { return };
        let limit_ns = match *limit {
            Number::Duration { ns } => ns,
            Number::Constant(seconds) if (0.0..=86_400.0).contains(&seconds) => {
                (seconds * 1e9).round() as i64
            }
            _ => return,
        };
        // `<` turns at the limit, and `<=` just after it.
        self.timeouts.extend([(signal, limit_ns), (signal, limit_ns + 1)]);
        self.watch_ns = self.watch_ns.max(limit_ns + 1);
    }
}
