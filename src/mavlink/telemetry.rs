//! MAVLink messages as topics of named numbers.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use builtin_interfaces::msg::rmw::Time;
use mavlink::Message;
use mavlink::dialects::common::MavMessage;
use robofuzz::ros::{Node, Publisher};
use robofuzz_msgs::msg::rmw;
use serde_json::Value;

const DEPTH: usize = 100;

/// By message id, its topic and whether it has come yet.
pub struct Telemetry(BTreeMap<u32, (Publisher<rmw::Telemetry>, bool)>);

impl Telemetry {
    /// `names` are separated by commas.
    pub fn new(node: &Node, names: &str) -> Result<Self> {
        let names = names.split([',', ' ']).filter(|name| !name.is_empty());
        let topics = names.map(|name| {
            let id = MavMessage::message_id_from_name(&name.to_uppercase())
                .with_context(|| format!("`{name}` is no message of MAVLink's common set"))?;
            let topic = node.publisher_of(&format!("mavlink/{}", name.to_lowercase()), DEPTH)?;
            Ok((id, (topic, false)))
        });
        topics.collect::<Result<_>>().map(Self)
    }

    pub fn unheard(&self) -> Vec<u32> {
        self.0.iter().filter(|(_, (_, heard))| !heard).map(|(id, _)| *id).collect()
    }

    pub fn publish(&mut self, message: &MavMessage) -> Result<()> {
        let Some((topic, heard)) = self.0.get_mut(&message.message_id()) else { return Ok(()) };
        *heard = true;
        let (fields, mut numbers) = (serde_json::to_value(message)?, Vec::new());
        for (name, value) in fields.as_object().into_iter().flatten() {
            gather(name.clone(), value, &mut numbers);
        }
        let boot_us = || Some(fields["time_boot_ms"].as_u64()? * 1_000);
        let time_us = fields["time_usec"].as_u64().or_else(boot_us).unwrap_or(0);
        Ok(topic.publish(&rmw::Telemetry {
            stamp: Time {
                sec: (time_us / 1_000_000) as i32,
                nanosec: (time_us % 1_000_000) as u32 * 1_000,
            },
            names: numbers.iter().map(|(name, _)| name.as_str().into()).collect(),
            values: numbers.iter().map(|(_, number)| *number).collect(),
        })?)
    }
}

/// Enumerations, flags and text are left out.
fn gather(name: String, value: &Value, numbers: &mut Vec<(String, f64)>) {
    match value {
        // JSON has null for what is not finite.
        Value::Null | Value::Number(_) => numbers.push((name, value.as_f64().unwrap_or(f64::NAN))),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                gather(format!("{name}_{index}"), item, numbers);
            }
        }
        _ => {}
    }
}
