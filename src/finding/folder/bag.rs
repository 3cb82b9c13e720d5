//! A finding's bag, with the silences that `robofuzz check` needs to judge it as the campaign did.

use std::path::Path;

use super::Cause;
use crate::bag::write_bag;
use crate::finding::reproducer::Scene;
use crate::message::encode;
use crate::trace::{Channel, Recording};

/// A bag lasts from its first message to its last, so this has one at each end of the recording.
const SPAN: (&str, &str) = ("/robofuzz/span", "std_msgs/msg/Empty");

pub(super) fn write(folder: &Path, recording: &Recording, scene: &Scene) -> Result<(), Cause> {
    let types = scene.robot.channel_types(scene.registry);
    let book = scene.profile.rule_book()?.on_topics(&Vec::from_iter(types.keys().cloned()));
    let read = book.map(|book| book.topics()).unwrap_or_default().into_iter();
    let silent = read.filter(|name| recording.channels.iter().all(|channel| channel.name != *name));
    let mut more = Vec::from_iter(silent.filter_map(|name| {
        Some(Channel { type_name: types.get(&name)?.name.clone(), name, ..Channel::default() })
    }));
    let empty = scene.registry.get(SPAN.1)?;
    let mut span = Channel { name: SPAN.0.into(), type_name: SPAN.1.into(), ..Channel::default() };
    for time_ns in [0, recording.length_ns] {
        span.push(time_ns, &encode(&empty, &empty.default_value())?);
    }
    more.push(span);
    Ok(write_bag(
        folder,
        recording.start_ns,
        recording.channels.iter().chain(&more),
        scene.registry,
    )?)
}
