//! The functions of the language, and the arguments that each takes.

use super::{KEYWORDS, Parser};
use crate::rule::error::{Located, Problem, suggest};
use crate::rule::formula::{
    Arithmetic, Comparison, Condition, ConditionId, Extreme, Geometry, Number, NumberId, Term,
};
use crate::rule::operator::Level;
use crate::rule::token::Token;

/// An argument may be any expression.
const ANY: Level = Level::Implies;

enum Call {
    /// Evidence gives the values of its operands, from which its own is plain to see.
    Plain(Number),
    /// Evidence gives its value.
    Measure(Number),
    Condition(Condition),
}

type Arguments = fn(&mut Parser) -> Result<Call, Located>;

const FUNCTIONS: [(&str, Arguments); 23] = [
    ("abs", |p| Ok(Call::Plain(Number::Abs(p.number(ANY)?)))),
    ("sqrt", |p| Ok(Call::Plain(Number::Sqrt(p.number(ANY)?)))),
    ("min", |p| p.extreme(Extreme::Min)),
    ("max", |p| p.extreme(Extreme::Max)),
    ("norm", |p| Ok(Call::Measure(Number::Norm(p.numbers()?)))),
    ("finite", |p| Ok(Call::Plain(Number::Finite(p.number(ANY)?)))),
    ("rate", |p| p.rate()),
    ("smooth", |p| p.smooth()),
    ("age", |p| Ok(Call::Measure(Number::Age(p.signal()?)))),
    ("count", |p| Ok(Call::Measure(Number::Count(p.signal()?)))),
    ("command", |p| p.command()),
    ("angle_diff", |p| p.angle_diff()),
    ("unwrap", |p| Ok(Call::Measure(Number::Unwrap(p.number(ANY)?)))),
    ("yaw", |p| p.attitude(Geometry::Yaw)),
    ("tilt", |p| p.attitude(Geometry::Tilt)),
    ("distance", |p| p.distance()),
    ("is_finite", |p| Ok(Call::Condition(Condition::IsFinite(p.number(ANY)?)))),
    ("near", |p| p.near()),
    ("steady", |p| p.steady()),
    ("held", |p| p.held()),
    ("tolerate", |p| p.tolerate()),
    ("all", |p| Ok(Call::Condition(Condition::All(p.elementwise()?)))),
    ("any", |p| Ok(Call::Condition(Condition::Any(p.elementwise()?)))),
];

impl Parser<'_> {
    /// The rest of a call whose `(` has been taken.
    pub(super) fn call(&mut self, function: Token) -> Result<Term, Located> {
        let Some((_, arguments)) = FUNCTIONS.iter().find(|(name, _)| *name == function.text) else {
            let names = FUNCTIONS.iter().map(|&(name, _)| name);
            let nearest = suggest(function.text, names.chain(KEYWORDS));
            let name = function.text.to_owned();
            return Err(Problem::UnknownFunction { name, nearest }.at(function.offset));
        };
        let call = arguments(self)?;
        self.expect(")", "`)`")?;
        Ok(match call {
            Call::Plain(number) => self.add_number(number),
            Call::Measure(number) => {
                let quote = self.quote(function.offset);
                self.formulas.add_measure(number, quote).into()
            }
            Call::Condition(condition) => self.add_condition(condition, function.offset),
        })
    }

    fn extreme(&mut self, extreme: Extreme) -> Result<Call, Located> {
        Ok(Call::Plain(Number::Extreme(extreme, self.numbers()?)))
    }

    fn rate(&mut self) -> Result<Call, Located> {
        let mut of = self.number(ANY)?;
        // A robot that turns through south has not spun round.
        if matches!(self.formulas[of], Number::Geometry(Geometry::Yaw, _)) {
            of = self.formulas.add_number(Number::Unwrap(of));
        }
        let over_ns = self.optional(Self::duration_ns)?.unwrap_or(0);
        Ok(Call::Measure(Number::Rate { of, over_ns }))
    }

    fn smooth(&mut self) -> Result<Call, Located> {
        let (of, over_ns) = (self.number(ANY)?, self.second_length_ns()?);
        Ok(Call::Measure(Number::Smooth { of, over_ns }))
    }

    fn command(&mut self) -> Result<Call, Located> {
        let (signal, timeout_ns) = (self.signal()?, self.optional(Self::length_ns)?);
        Ok(Call::Measure(Number::Command { signal, timeout_ns }))
    }

    fn angle_diff(&mut self) -> Result<Call, Located> {
        let (a, b) = (self.number(ANY)?, self.next_number("`,` and a second angle")?);
        Ok(Call::Measure(Number::Arithmetic(Arithmetic::AngleDiff, a, b)))
    }

    fn attitude(&mut self, angle: Geometry) -> Result<Call, Located> {
        let (start, operands) = (self.peek().offset, self.numbers()?);
        if !matches!(operands.len(), 1 | 4) {
            return Err(Problem::Arguments("a quaternion, or its w, x, y and z").at(start));
        }
        Ok(Call::Measure(Number::Geometry(angle, operands)))
    }

    fn distance(&mut self) -> Result<Call, Located> {
        let (start, operands) = (self.peek().offset, self.numbers()?);
        let is_signal = |&id: &NumberId| self.formulas.signal(id).is_some();
        // Each fix stands for two of the four numbers.
        if !(2..=4).contains(&operands.len())
            || !operands[..4 - operands.len()].iter().all(is_signal)
        {
            let forms = "(fix, fix), (fix, latitude, longitude), or two latitudes each with its \
                         longitude; for two points, write norm(a - b)";
            return Err(Problem::Arguments(forms).at(start));
        }
        Ok(Call::Measure(Number::Geometry(Geometry::Distance, operands)))
    }

    fn near(&mut self) -> Result<Call, Located> {
        let (a, b) = (self.number(ANY)?, self.next_number("`,` and a second number")?);
        let tolerance = self.next_number("`,` and a tolerance")?;
        let difference = self.formulas.add_number(Number::Arithmetic(Arithmetic::Subtract, a, b));
        let gap = self.formulas.add_number(Number::Abs(difference));
        Ok(Call::Condition(Condition::Compare(Comparison::AtMost, gap, tolerance)))
    }

    fn steady(&mut self) -> Result<Call, Located> {
        Ok(Call::Condition(Condition::Steady {
            of: self.number(ANY)?,
            for_ns: self.second_duration_ns()?,
            tolerance: self.optional(|parser| parser.number(ANY))?,
        }))
    }

    fn held(&mut self) -> Result<Call, Located> {
        let (of, for_ns) = (self.condition(ANY)?, self.second_duration_ns()?);
        Ok(Call::Condition(Condition::Held { of, for_ns }))
    }

    fn tolerate(&mut self) -> Result<Call, Located> {
        let (of, for_ns) = (self.condition(ANY)?, self.second_length_ns()?);
        Ok(Call::Condition(Condition::Tolerate { of, for_ns }))
    }

    fn elementwise(&mut self) -> Result<ConditionId, Located> {
        let (start, condition) = (self.peek().offset, self.condition(ANY)?);
        if !self.formulas.facts(condition).elementwise {
            let forms =
                "comparisons joined by `and`, `or`, `not` and `implies`; move the rest outside";
            return Err(Problem::Arguments(forms).at(start));
        }
        Ok(condition)
    }

    fn signal(&mut self) -> Result<usize, Located> {
        let (start, number) = (self.peek().offset, self.number(ANY)?);
        let refusal = || Problem::Arguments("the name of a signal").at(start);
        self.formulas.signal(number).ok_or_else(refusal)
    }

    fn numbers(&mut self) -> Result<Vec<NumberId>, Located> {
        let mut numbers = vec![self.number(ANY)?];
        while self.accept(",") {
            numbers.push(self.number(ANY)?);
        }
        Ok(numbers)
    }

    fn next_number(&mut self, wanted: &'static str) -> Result<NumberId, Located> {
        self.expect(",", wanted)?;
        self.number(ANY)
    }

    fn second_length_ns(&mut self) -> Result<i64, Located> {
        self.expect(",", super::SECOND_DURATION)?;
        self.length_ns()
    }

    /// A duration that is not zero.
    fn length_ns(&mut self) -> Result<i64, Located> {
        let token = self.peek();
        match self.duration_ns()? {
            0 => Err(token.is_not("a duration longer than zero")),
            length_ns => Ok(length_ns),
        }
    }

    fn optional<T>(
        &mut self,
        argument: impl FnOnce(&mut Self) -> Result<T, Located>,
    ) -> Result<Option<T>, Located> {
        self.accept(",").then(|| argument(self)).transpose()
    }
}
