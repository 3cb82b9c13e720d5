//! Parsed expressions. They refer to each other by index, so a definition is stored once, and
//! evaluated once, however often it is used.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::facts::Facts;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NumberId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConditionId(pub usize);

/// An expression of either type.
#[derive(Debug, Clone, Copy)]
pub enum Term {
    Number(NumberId),
    Condition(ConditionId),
}

/// An expression whose value at each moment is a number or an array of numbers.
#[derive(Debug, Clone)]
pub enum Number {
    Constant(f64),
    /// As a number, it counts seconds.
    Duration {
        ns: i64,
    },
    /// An index into the book's signals.
    Signal(usize),
    Negate(NumberId),
    Abs(NumberId),
    Arithmetic(Arithmetic, NumberId, NumberId),
    Extreme(Extreme, Vec<NumberId>),
    Finite(NumberId),
    Sqrt(NumberId),
    Norm(Vec<NumberId>),
    /// Its operands have four elements between them.
    Geometry(Geometry, Vec<NumberId>),
    Unwrap(NumberId),
    Rate {
        of: NumberId,
        over_ns: i64,
    },
    Smooth {
        of: NumberId,
        over_ns: i64,
    },
    Age(usize),
    /// How many samples the signal has had.
    Count(usize),
    Command {
        signal: usize,
        timeout_ns: Option<i64>,
    },
}

/// An expression that holds, or does not, at each moment.
#[derive(Debug, Clone, Copy)]
pub enum Condition {
    Compare(Comparison, NumberId, NumberId),
    IsFinite(NumberId),
    All(ConditionId),
    Any(ConditionId),
    Steady { of: NumberId, for_ns: i64, tolerance: Option<NumberId> },
    Tolerate { of: ConditionId, for_ns: i64 },
    Held { of: ConditionId, for_ns: i64 },
    Not(ConditionId),
    And(ConditionId, ConditionId),
    Or(ConditionId, ConditionId),
    Implies(ConditionId, ConditionId),
    Always(Option<Window>, ConditionId),
    Eventually(Option<Window>, ConditionId),
    Until(Option<Window>, ConditionId, ConditionId),
}

#[derive(Debug, Clone, Copy)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    AngleDiff,
}

#[derive(Debug, Clone, Copy)]
pub enum Geometry {
    Yaw,
    Tilt,
    Distance,
}

#[derive(Debug, Clone, Copy)]
pub enum Extreme {
    Min,
    Max,
}

#[derive(Debug, Clone, Copy)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

/// A closed span of time, counted from the moment that is being judged.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub from_ns: i64,
    pub to_ns: i64,
}

impl Window {
    pub fn past(for_ns: i64) -> Self {
        Self { from_ns: -for_ns, to_ns: 0 }
    }

    /// From now up to, but without, the time `length_ns` from now.
    pub fn shorter_than(length_ns: i64) -> Self {
        Self { from_ns: 0, to_ns: length_ns - 1 }
    }
}

/// Where in the profile's text an expression is.
#[derive(Debug, Clone)]
pub struct Quote {
    pub source: Arc<str>,
    pub span: Range<usize>,
}

/// Every expression of a rule book.
#[derive(Debug, Clone, Default)]
pub struct Formulas {
    numbers: Vec<(Number, Facts, Option<Quote>)>,
    conditions: Vec<(Condition, Facts, Quote)>,
}

impl Formulas {
    pub fn add_number(&mut self, number: Number) -> NumberId {
        let facts = Facts::of_number(&number, self);
        self.numbers.push((number, facts, None));
        NumberId(self.numbers.len() - 1)
    }

    /// Adds a number whose value evidence gives, under the text that it was written as.
    pub fn add_measure(&mut self, number: Number, quote: Quote) -> NumberId {
        let id = self.add_number(number);
        self.numbers[id.0].2 = Some(quote);
        id
    }

    pub fn add_condition(&mut self, condition: Condition, quote: Quote) -> ConditionId {
        let facts = Facts::of_condition(condition, self);
        self.conditions.push((condition, facts, quote));
        ConditionId(self.conditions.len() - 1)
    }

    /// The index of the signal, if the number is nothing more than one.
    pub fn signal(&self, id: NumberId) -> Option<usize> {
        match self[id] {
            Number::Signal(signal) => Some(signal),
            _ => None,
        }
    }

    pub fn facts(&self, term: impl Into<Term>) -> &Facts {
        match term.into() {
            Term::Number(id) => &self.numbers[id.0].1,
            Term::Condition(id) => &self.conditions[id.0].1,
        }
    }

    pub fn text(&self, id: ConditionId) -> String {
        self.conditions[id.0].2.text()
    }

    pub fn measure_text(&self, id: NumberId) -> Option<String> {
        self.numbers[id.0].2.as_ref().map(Quote::text)
    }

    pub fn number_count(&self) -> usize {
        self.numbers.len()
    }

    pub fn condition_count(&self) -> usize {
        self.conditions.len()
    }
}

impl Quote {
    /// As the user wrote it, on one line.
    fn text(&self) -> String {
        let words: Vec<&str> = self.source[self.span.clone()].split_whitespace().collect();
        words.join(" ")
    }
}

impl Number {
    pub fn operands(&self) -> Vec<NumberId> {
        match *self {
            Self::Constant(_) | Self::Duration { .. } => Vec::new(),
            Self::Signal(_) | Self::Age(_) | Self::Count(_) | Self::Command { .. } => Vec::new(),
            Self::Negate(a) | Self::Abs(a) | Self::Finite(a) | Self::Sqrt(a) => vec![a],
            Self::Unwrap(of) | Self::Rate { of, .. } | Self::Smooth { of, .. } => vec![of],
            Self::Arithmetic(_, a, b) => vec![a, b],
            Self::Extreme(_, ref all) | Self::Norm(ref all) | Self::Geometry(_, ref all) => {
                all.clone()
            }
        }
    }
}

impl Condition {
    pub fn operands(self) -> Vec<Term> {
        match self {
            Self::Compare(_, a, b) => vec![a.into(), b.into()],
            Self::IsFinite(a) => vec![a.into()],
            Self::Steady { of, tolerance, .. } => {
                [of].into_iter().chain(tolerance).map(Term::Number).collect()
            }
            Self::All(a) | Self::Any(a) | Self::Not(a) => vec![a.into()],
            Self::Held { of, .. } | Self::Tolerate { of, .. } => vec![of.into()],
            Self::Until(_, a, b) => vec![a.into(), b.into()],
            Self::Always(_, a) | Self::Eventually(_, a) => vec![a.into()],
            Self::And(a, b) | Self::Or(a, b) | Self::Implies(a, b) => vec![a.into(), b.into()],
        }
    }
}

impl From<NumberId> for Term {
    fn from(id: NumberId) -> Self {
        Self::Number(id)
    }
}

impl From<ConditionId> for Term {
    fn from(id: ConditionId) -> Self {
        Self::Condition(id)
    }
}

impl Index<NumberId> for Formulas {
    type Output = Number;

    fn index(&self, id: NumberId) -> &Number {
        &self.numbers[id.0].0
    }
}

impl Index<ConditionId> for Formulas {
    type Output = Condition;

    fn index(&self, id: ConditionId) -> &Condition {
        &self.conditions[id.0].0
    }
}
