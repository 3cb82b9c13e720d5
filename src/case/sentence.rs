//! A case in plain words.

use super::{Chain, Port, Span, Step, StepKind, lifecycle, parameter};
use crate::fault::Fault;
use crate::message::{Plain, Value, changes, to_plain};

const MOST_STEPS: usize = 6;
const MOST_CHARS: usize = 160;
/// A shorter gap only keeps two steps in order.
const TOLD_GAP_NS: i64 = 100_000_000;

/// `a: {b: 1}` as `a.b = 1`.
fn assignments(path: &str, plain: &Plain, out: &mut Vec<String>) {
    match plain {
        Plain::Map(entries) => entries.iter().for_each(|(key, value)| {
            assignments(format!("{path}.{key}").trim_start_matches('.'), value, out);
        }),
        // A matrix with one cell set is told by that cell.
        Plain::List(items)
            if items.len() > 8 && items.iter().all(|item| matches!(item, Plain::Float(_))) =>
        {
            let set = items.iter().enumerate().filter(|(_, item)| **item != Plain::Float(0.0));
            let before = out.len();
            out.extend(set.map(|(index, item)| format!("{path}[{index}] = {}", brief(item))));
            out.extend((out.len() == before).then(|| format!("{path} = {} zeros", items.len())));
        }
        value => out.push(format!("{path} = {}", brief(value))),
    }
}

fn brief(value: &Plain) -> String {
    match value {
        Plain::Float(x) if x.is_nan() => "NaN".to_owned(),
        Plain::Float(x) if x.is_infinite() => {
            if *x > 0.0 { "infinity" } else { "-infinity" }.to_owned()
        }
        Plain::Float(x) if (1e-4..1e7).contains(&x.abs()) || *x == 0.0 => x.to_string(),
        Plain::Float(x) => format!("{x:e}"),
        Plain::Text(text) if text.len() > 40 => {
            format!("a text of {} characters", text.chars().count())
        }
        Plain::Text(text) => format!("{text:?}"),
        other => other.to_string(),
    }
}

impl Step {
    /// As "publish /cmd_vel with linear.x = 1 for 200ms". What is as in `neutral` goes unsaid.
    pub fn words(&self, neutral: Option<Value>) -> String {
        let name = &self.port.name;
        let mut fields = Vec::new();
        let said = match &neutral {
            Some(neutral) => changes(&self.port.ty, &self.value, neutral),
            None => to_plain(&self.port.ty, &self.value),
        };
        assignments("", &said, &mut fields);
        fields.extend(self.ill_typed.iter().map(|field| format!("{field} ill-typed")));
        let mut with = fields.join(", ");
        if let Some((end, _)) = with.char_indices().nth(MOST_CHARS) {
            with.replace_range(end.., "...");
        }
        let with = if with.is_empty() { with } else { format!(" with {with}") };
        let lasting = |words| match self.length_ns {
            0 => String::new(),
            length_ns => format!("{words} {}", Span(length_ns)),
        };
        match self.port.kind {
            StepKind::Publish if with.is_empty() => {
                let which = if neutral.is_some() { "neutral" } else { "default" };
                format!("publish the {which} message on {name}{}", lasting(" for"))
            }
            StepKind::Publish => format!("publish {name}{with}{}", lasting(" for")),
            StepKind::Call => format!("call {name}{with}"),
            StepKind::Goal => {
                format!("send a goal to {name}{with}{}", lasting(" and cancel it after"))
            }
            StepKind::Set => format!("set {name} to {}", brief(&parameter::unwrap(&self.value))),
            StepKind::Fault | StepKind::Outage => {
                let fault = Fault::of(&self.value);
                fault.words(name, &brief(&Plain::Float(fault.amount))) + &lasting(" for")
            }
            StepKind::Transition => {
                format!(
                    "make {name} {}",
                    lifecycle::label(lifecycle::id(&self.value)).unwrap_or_default()
                )
            }
        }
    }
}

impl Chain {
    pub fn sentence(&self) -> String {
        self.sentence_from(|_| None)
    }

    /// `neutral` gives an input's neutral message, if it has one.
    pub fn sentence_from(&self, neutral: impl Fn(&Port) -> Option<Value>) -> String {
        let count = self.steps().count();
        if count > MOST_STEPS {
            return format!("play the {count} steps of its case");
        }
        let mut parts = Vec::new();
        for (index, case) in self.cases().enumerate() {
            parts.extend((index > 0).then(|| "reset the robot".to_owned()));
            let mut end_ns = 0;
            for step in &case.steps {
                let gap_ns = step.at_ns - end_ns;
                parts.extend((gap_ns >= TOLD_GAP_NS).then(|| format!("wait {}", Span(gap_ns))));
                parts.push(step.words(neutral(&step.port)));
                end_ns = end_ns.max(step.end_ns());
            }
        }
        parts.extend((self.watch_ns > 0).then(|| format!("wait {}", Span(self.watch_ns))));
        if count == 0 { "send nothing".to_owned() } else { parts.join(", then ") }
    }
}
