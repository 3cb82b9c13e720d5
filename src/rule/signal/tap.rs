//! Binds a signal to the type of its topic, and takes its samples from messages.

use super::field::FieldTap;
use super::parameter::ParameterTap;
use super::{Need, Signal, Source};
use crate::message::{MessageType, Stamp, Value};
use crate::rule::error::Problem;
use crate::rule::series::{Moment, Series};

/// A signal's place in the messages of its topic.
#[derive(Debug, Clone)]
pub struct Tap {
    place: Place,
    stamp: Option<Stamp>,
}

#[derive(Debug, Clone)]
enum Place {
    Field(Box<FieldTap>),
    Parameter(Box<ParameterTap>),
}

impl Tap {
    pub fn new(signal: &Signal, ty: &MessageType) -> Result<Self, Problem> {
        let place = match &signal.source {
            Source::Field { path, joint } => {
                Place::Field(Box::new(FieldTap::new(signal, ty, path, joint.as_deref())?))
            }
            Source::Parameter(_) if signal.needs.contains(&Need::Fix) => {
                return Err(Problem::NotAFix);
            }
            Source::Parameter(parameter) => {
                let tap =
                    ParameterTap::new(parameter, signal.text.clone(), ty).ok_or_else(|| {
                        Problem::BadField {
                            topic: signal.topic.clone(),
                            reason: format!("{} is not rcl_interfaces/msg/ParameterEvent", ty.name),
                        }
                    })?;
                Place::Parameter(Box::new(tap))
            }
        };
        let stamp = Stamp::find(ty).filter(|_| signal.needs.contains(&Need::Stamp));
        Ok(Self { place, stamp })
    }

    pub fn empty_series(&self) -> Series {
        Series::new(match &self.place {
            Place::Field(field) => field.is_single(),
            // Only its values tell whether a parameter is an array.
            Place::Parameter(_) => true,
        })
    }

    /// Adds the signal's value in `message` to `series`, unless the message is about other joints
    /// or parameters. `scratch` only saves an allocation.
    pub fn sample(
        &self,
        time_ns: i64,
        message: &Value,
        series: &mut Series,
        scratch: &mut Vec<f64>,
    ) {
        scratch.clear();
        let concerned = match &self.place {
            Place::Field(field) => field.read(message, scratch),
            Place::Parameter(parameter) => parameter.read(message, scratch, &mut series.single),
        };
        if !concerned {
            return;
        }
        if series.single && scratch.is_empty() {
            // The value is missing, and the last one must not stand in.
            scratch.push(f64::NAN);
        }
        let moment = Moment::after(series.moments.last().copied(), time_ns);
        series.push(moment, scratch.iter().copied());
        if let Some(stamp) = &self.stamp {
            series.stamps_ns.push(stamp.read_ns(message).unwrap_or(0));
        }
    }
}

/// Narrows `values` to the one at `index`, or to none.
pub(super) fn keep_only(values: &mut Vec<f64>, index: Option<usize>) {
    let kept = index.and_then(|index| values.get(index).copied());
    values.clear();
    values.extend(kept);
}
