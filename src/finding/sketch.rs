//! Picks from a failing trace what its plots show.

use super::{Curve, Figure, Mark};
use crate::case::{Case, StepKind, differences};
use crate::message::{FieldPath, Registry, decode};
use crate::rule::{self, Ruling};
use crate::trace::{Channel, EventKind, Recording};

const MOST_CURVES: usize = 8;
/// A quaternion is drawn whole.
const MOST_ELEMENTS: usize = 4;
const MOST_PATH_POINTS: usize = 400;
/// Where a message keeps the robot's place, by the end of its type's name, the best first.
const PLACES: [(&str, &str); 5] = [
    ("/Odometry", "pose.pose.position."),
    ("/PoseWithCovarianceStamped", "pose.pose.position."),
    ("/PoseStamped", "pose.position."),
    ("/Pose", "position."),
    ("/Pose", ""),
];

fn seconds(time_ns: i64) -> f64 {
    time_ns as f64 / 1e9
}

impl From<rule::Curve> for Curve {
    fn from(curve: rule::Curve) -> Self {
        let points = rule::Curve::new("", false, curve.points).points.into_iter();
        let points = points.map(|(time_ns, x)| (seconds(time_ns), x.is_finite().then_some(x)));
        Self { name: curve.name, points: points.collect() }
    }
}

/// Each message's time, and its numbers at `path`.
fn numbers(channel: &Channel, path: &str, registry: &Registry) -> Option<Vec<(i64, Vec<f64>)>> {
    let ty = registry.get(&channel.type_name).ok()?;
    let path = FieldPath::parse(&ty, path).ok()?;
    let rows = channel.samples().filter_map(|(time_ns, cdr)| {
        let mut row = Vec::new();
        path.numbers(&decode(&ty, cdr).ok()?, &mut row);
        Some((time_ns, row))
    });
    Some(rows.collect())
}

/// For `/topic.field`. Of a long array, the elements that are not finite go first.
fn curves(signal: &str, input: bool, recording: &Recording, registry: &Registry) -> Vec<Curve> {
    let (topic, path) = signal.split_once('.').unwrap_or((signal, ""));
    let channel =
        recording.channels.iter().find(|channel| channel.name == topic && channel.input == input);
    let rows = channel.and_then(|channel| numbers(channel, path, registry)).unwrap_or_default();
    let width = rows.iter().map(|(_, row)| row.len()).max().unwrap_or(0);
    let mut elements = Vec::from_iter(0..width.min(10_000));
    elements.sort_by_cached_key(|&index| {
        rows.iter().all(|(_, row)| row.get(index).is_none_or(|x| x.is_finite()))
    });
    let curve = |index: usize| {
        let name = if width > 1 { format!("{signal}[{index}]") } else { signal.to_owned() };
        let points = rows.iter().filter_map(|(time_ns, row)| Some((*time_ns, *row.get(index)?)));
        rule::Curve { name, limit: false, points: points.collect() }.into()
    };
    elements.into_iter().take(MOST_ELEMENTS).map(curve).collect()
}

fn path(recording: &Recording, registry: &Registry) -> Option<Vec<[f64; 3]>> {
    let (xs, ys) = PLACES.iter().find_map(|(type_end, field)| {
        let mut channels = recording.channels.iter();
        let channel = channels.find(|one| !one.input && one.type_name.ends_with(type_end))?;
        let [xs, ys] = ["x", "y"].map(|axis| numbers(channel, &format!("{field}{axis}"), registry));
        xs.zip(ys)
    })?;
    let points = xs.iter().zip(&ys).step_by(xs.len().div_ceil(MOST_PATH_POINTS).max(1));
    let points = points
        .filter_map(|((time_ns, x), (_, y))| Some([seconds(*time_ns), *x.first()?, *y.first()?]));
    Some(points.filter(|point| point.iter().all(|x| x.is_finite())).collect())
}

pub fn sketch(case: &Case, recording: &Recording, ruling: &Ruling, registry: &Registry) -> Figure {
    let mut fields = Vec::new();
    for step in case.steps.iter().filter(|step| step.port.kind == StepKind::Publish) {
        let set = differences(&step.port.ty, &step.value, &step.port.ty.default_value());
        for one in set.iter().filter(|one| one.value.as_f64().is_some()) {
            let field = format!("{}.{}", step.port.name, one.path);
            if fields.len() < MOST_CURVES && !fields.contains(&field) {
                fields.push(field);
            }
        }
    }
    let all = |names: &[String], input| {
        let curves = names.iter().flat_map(|name| curves(name, input, recording, registry));
        Vec::from_iter(curves.take(MOST_CURVES))
    };
    let detail = &ruling.detail;
    let sides = |limit| {
        let sides = detail.curves.iter().filter(|curve| curve.limit == limit).take(MOST_CURVES);
        Vec::from_iter(sides.cloned().map(Curve::from))
    };
    let mut signals = sides(false);
    // The side of a comparison that has one signal in it shows that signal well enough.
    if signals.is_empty() || detail.signals.len() > 1 {
        signals.extend(all(&detail.signals, false));
        signals.truncate(MOST_CURVES);
    }
    let steps = case.steps.iter().map(|step| Mark {
        time: seconds(step.at_ns),
        label: step.words(None),
        is_event: false,
    });
    let events = recording.events.iter().filter(|event| event.kind != EventKind::Undelivered);
    let events = events.map(|event| Mark {
        time: seconds(event.time_ns),
        label: event.subject.clone(),
        is_event: true,
    });
    let mut violation = detail.span_ns.map(|span_ns| span_ns.map(seconds));
    // A check tells only when its first offence was, but a number that is not finite shows how long it lasted.
    if let Some([from, to]) = violation.as_mut().filter(|_| ruling.rule == "finite") {
        let points = signals.iter().flat_map(|curve| &curve.points).filter(|(_, x)| x.is_none());
        *to = points.fold(*from, |last, (time, _)| last.max(*time));
    }
    Figure {
        seconds: seconds(recording.length_ns),
        violation,
        inputs: all(&fields, true),
        signals,
        limits: sides(true),
        marks: steps.chain(events).collect(),
        path: path(recording, registry).unwrap_or_default(),
    }
}
