//! Between the library's plain data and the messages in `msg/`.

mod report;
mod suspect;

use std::sync::Arc;

use anyhow::{Context, Result};
use robofuzz_msgs::msg;

use crate::case::{Case, Port, Step, StepKind};
use crate::message::{Registry, decode, encode};
use crate::rule::{Curve, Detail, Feedback, Outcome, Ruling};
use crate::trace::{Channel, Coverage, Event, EventKind, Qos, Recording};

pub use report::{from_report, to_report};
pub use suspect::{from_order, from_suspect, to_order, to_suspect};

/// An enum whose variants are constants of a message.
trait Coded: Copy + PartialEq + 'static {
    const CODES: &[(Self, u8)];

    fn code(self) -> u8 {
        Self::CODES.iter().find(|(variant, _)| *variant == self).map_or(u8::MAX, |(_, code)| *code)
    }

    fn from_code(code: u8) -> Result<Self> {
        let found = Self::CODES.iter().find(|(_, known)| *known == code);
        found.map(|(variant, _)| *variant).with_context(|| format!("{code} is no known constant"))
    }
}

impl Coded for StepKind {
    const CODES: &[(Self, u8)] = &[
        (Self::Publish, msg::Step::PUBLISH),
        (Self::Call, msg::Step::CALL),
        (Self::Goal, msg::Step::GOAL),
        (Self::Set, msg::Step::SET),
        (Self::Transition, msg::Step::TRANSITION),
        (Self::Fault, msg::Step::FAULT),
        (Self::Outage, msg::Step::OUTAGE),
    ];
}

impl Coded for EventKind {
    const CODES: &[(Self, u8)] = &[
        (Self::Crash, msg::Event::CRASH),
        (Self::Undelivered, msg::Event::UNDELIVERED),
        (Self::Hang, msg::Event::HANG),
        (Self::Memory, msg::Event::MEMORY),
        (Self::Sanitizer, msg::Event::SANITIZER),
        (Self::Vetoed, msg::Event::VETOED),
    ];
}

impl Coded for Outcome {
    const CODES: &[(Self, u8)] = &[
        (Self::Unknown, msg::Ruling::UNKNOWN),
        (Self::Pass, msg::Ruling::PASS),
        (Self::Fail, msg::Ruling::FAIL),
    ];
}

/// The key of each step's kind, and its destination.
pub fn destinations(steps: &[msg::Step]) -> Result<Vec<(&'static str, &str)>> {
    steps.iter().map(|step| Ok((StepKind::from_code(step.kind)?.key(), &*step.name))).collect()
}

pub fn from_case(case: &Case) -> Result<Vec<msg::Step>> {
    let steps = case.steps.iter().map(|step| {
        Ok(msg::Step {
            kind: step.port.kind.code(),
            name: step.port.name.clone(),
            type_name: step.port.ty.name.clone(),
            at_ns: step.at_ns,
            length_ns: step.length_ns,
            period_ns: step.period_ns,
            data: encode(&step.port.ty, &step.value)?,
            ill_typed: step.ill_typed.clone().unwrap_or_default(),
        })
    });
    steps.collect()
}

pub fn to_case(steps: &[msg::Step], registry: &Registry) -> Result<Case> {
    let steps = steps.iter().map(|step| {
        let ty = registry.get(&step.type_name)?;
        Ok(Step {
            value: decode(&ty, &step.data)?,
            port: Arc::new(Port {
                kind: Coded::from_code(step.kind)?,
                name: step.name.clone(),
                ty,
            }),
            at_ns: step.at_ns,
            length_ns: step.length_ns,
            period_ns: step.period_ns,
            ill_typed: Some(step.ill_typed.clone()).filter(|field| !field.is_empty()),
        })
    });
    Ok(Case { steps: steps.collect::<Result<_>>()? })
}

fn from_channel(channel: Channel) -> msg::Channel {
    let Channel { name, type_name, input, qos, times_ns, ends, data } = channel;
    let Qos { reliable, transient_local } = qos;
    msg::Channel { name, type_name, input, reliable, transient_local, times_ns, ends, data }
}

fn to_channel(channel: msg::Channel) -> Channel {
    let qos = Qos { reliable: channel.reliable, transient_local: channel.transient_local };
    let msg::Channel { name, type_name, input, times_ns, ends, data, .. } = channel;
    Channel { name, type_name, input, qos, times_ns, ends, data }
}

pub fn from_coverage(Coverage { edges, comparisons }: Coverage) -> msg::Coverage {
    msg::Coverage { edges, comparisons: comparisons.into_flattened() }
}

pub fn to_coverage(msg::Coverage { edges, comparisons }: msg::Coverage) -> Coverage {
    Coverage { edges, comparisons: comparisons.as_chunks().0.to_vec() }
}

pub fn from_feedback(feedback: Feedback) -> Vec<msg::Feedback> {
    feedback.into_iter().map(|(name, value)| msg::Feedback { name, value }).collect()
}

pub fn to_feedback(feedback: Vec<msg::Feedback>) -> Feedback {
    feedback.into_iter().map(|msg::Feedback { name, value }| (name, value)).collect()
}

pub fn from_recording(twin: String, recording: Recording) -> msg::Recording {
    let Recording { target, worker, played, lockstep, rate, start_ns, length_ns, output, .. } =
        recording;
    let channels = recording.channels.into_iter().map(from_channel).collect();
    let events = recording.events.into_iter().map(|event| {
        let Event { kind, time_ns, subject, detail } = event;
        msg::Event { kind: kind.code(), time_ns, subject, detail }
    });
    let events = events.collect();
    msg::Recording {
        coverage: from_coverage(recording.coverage),
        target,
        twin,
        worker,
        played,
        lockstep,
        rate,
        start_ns,
        length_ns,
        channels,
        events,
        output,
    }
}

/// The target's recording, with those of its twins in it.
pub fn to_recording(recordings: Vec<msg::Recording>) -> Result<Recording> {
    let mut all = recordings.into_iter();
    let mut whole = to_one_recording(all.next().context("a trace has no recording")?)?;
    for twin in all {
        whole.add_twin(&twin.twin.clone(), to_one_recording(twin)?);
    }
    Ok(whole)
}

fn to_one_recording(one: msg::Recording) -> Result<Recording> {
    let msg::Recording {
        target, worker, played, lockstep, rate, start_ns, length_ns, output, ..
    } = one;
    let channels = one.channels.into_iter().map(to_channel).collect();
    let events = one.events.into_iter().map(|event| {
        let msg::Event { kind, time_ns, subject, detail } = event;
        Ok(Event { kind: Coded::from_code(kind)?, time_ns, subject, detail })
    });
    let events = events.collect::<Result<_>>()?;
    Ok(Recording {
        coverage: to_coverage(one.coverage),
        target,
        worker,
        played,
        lockstep,
        rate,
        start_ns,
        length_ns,
        channels,
        events,
        output,
    })
}

pub fn from_rulings(rulings: Vec<Ruling>) -> Vec<msg::Ruling> {
    let rulings = rulings.into_iter().map(|ruling| {
        let Ruling { rule, outcome, margin, subject, evidence, detail } = ruling;
        let Detail { kind, span_ns, signals, curves } = detail;
        let curves = curves.into_iter().map(|Curve { name, limit, points }| {
            let (times_ns, values) = points.into_iter().unzip();
            msg::Curve { name, limit, times_ns, values }
        });
        let (span_ns, curves) = (span_ns.into_iter().flatten().collect(), curves.collect());
        msg::Ruling {
            rule,
            outcome: outcome.code(),
            margin,
            subject,
            evidence,
            kind,
            span_ns,
            signals,
            curves,
        }
    });
    rulings.collect()
}

pub fn to_rulings(rulings: Vec<msg::Ruling>) -> Result<Vec<Ruling>> {
    let rulings = rulings.into_iter().map(|ruling| {
        let msg::Ruling {
            rule,
            outcome,
            margin,
            subject,
            evidence,
            kind,
            span_ns,
            signals,
            curves,
        } = ruling;
        let curves = curves.into_iter().map(|msg::Curve { name, limit, times_ns, values }| Curve {
            name,
            limit,
            points: times_ns.into_iter().zip(values).collect(),
        });
        let detail = Detail {
            kind,
            span_ns: span_ns.first_chunk().copied(),
            signals,
            curves: curves.collect(),
        };
        Ok(Ruling { rule, outcome: Coded::from_code(outcome)?, margin, subject, evidence, detail })
    });
    rulings.collect()
}
