//! What a step can do to a topic's messages, or to a node. `docs/faults.md` is the manual.

mod line;
mod numbers;
#[cfg(test)]
mod tests;

use crate::case::StepKind;
use crate::message::{Plain, Value};

pub use line::Line;
pub use numbers::fields;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Drop,
    Delay,
    Repeat,
    Reorder,
    Freeze,
    Bias,
    Scale,
    Noise,
    Spike,
    Corrupt,
    Pause,
    Kill,
}

/// Of each kind, the first is the one that shrinking tries.
const EFFECTS: [(Effect, &str); 12] = [
    (Effect::Drop, "drop"),
    (Effect::Delay, "delay"),
    (Effect::Repeat, "repeat"),
    (Effect::Reorder, "reorder"),
    (Effect::Freeze, "freeze"),
    (Effect::Bias, "bias"),
    (Effect::Scale, "scale"),
    (Effect::Noise, "noise"),
    (Effect::Spike, "spike"),
    (Effect::Corrupt, "corrupt"),
    (Effect::Pause, "pause"),
    (Effect::Kill, "kill"),
];

impl Effect {
    /// The names of those that a step of that kind may have.
    pub fn names(kind: StepKind) -> impl Iterator<Item = &'static str> {
        let is_own = move |effect: Self| {
            matches!(effect, Self::Pause | Self::Kill) == (kind == StepKind::Outage)
        };
        EFFECTS.into_iter().filter(move |(effect, _)| is_own(*effect)).map(|(_, name)| name)
    }

    pub fn name(self) -> &'static str {
        EFFECTS[self as usize].1
    }

    /// Effects of one family find the same bugs.
    pub fn family(self) -> &'static str {
        match self {
            Self::Drop | Self::Delay | Self::Pause | Self::Kill => "silence",
            Self::Repeat | Self::Reorder => "order",
            _ => "values",
        }
    }
}

/// A `robofuzz/msg/Fault`.
#[derive(Debug, Clone)]
pub struct Fault {
    pub effect: Effect,
    pub field: String,
    pub amount: f64,
}

impl Fault {
    /// An effect that has no name here drops messages. No input permits one.
    pub fn of(message: &Value) -> Self {
        let text = |index| message.member(index).and_then(Value::as_text).unwrap_or_default();
        let (effect, _) =
            EFFECTS.into_iter().find(|(_, name)| *name == text(0)).unwrap_or(EFFECTS[0]);
        let amount = message.member(2).and_then(Value::as_f64).unwrap_or(0.0);
        Self { effect, field: text(1).to_owned(), amount }
    }

    pub fn plain(effect: &str, field: &str, amount: f64) -> Plain {
        let text = |text: &str| Plain::Text(text.to_owned());
        Plain::map([
            ("effect", text(effect)),
            ("field", text(field)),
            ("amount", Plain::Float(amount)),
        ])
    }

    /// `name` is the topic's or the node's, and `amount` is spelt out.
    pub fn words(&self, name: &str, amount: &str) -> String {
        let numbers = match &*self.field {
            "" => format!("every measurement on {name}"),
            field => format!("{name}.{field}"),
        };
        let verb = self.effect.name();
        match self.effect {
            Effect::Drop | Effect::Repeat | Effect::Reorder => {
                format!("{verb} the messages on {name}")
            }
            Effect::Pause | Effect::Kill => format!("{verb} {name}"),
            Effect::Delay => format!("delay {name} by {} s", amount.trim_start_matches('-')),
            Effect::Freeze => format!("freeze {numbers}"),
            Effect::Bias | Effect::Scale | Effect::Spike => format!("{verb} {numbers} by {amount}"),
            Effect::Noise => format!("add noise of {amount} to {numbers}"),
            Effect::Corrupt => format!("corrupt {numbers} to {amount}"),
        }
    }
}
