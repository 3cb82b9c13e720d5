//! The time that a message gives for itself.

use super::{FieldPath, MessageType, Value};

/// The fields that add up to the stamp, each with its unit in ns.
#[derive(Debug, Clone)]
pub struct Stamp(pub Vec<(FieldPath, i64)>);

impl Stamp {
    pub fn find(ty: &MessageType) -> Option<Self> {
        let of = |parts: &[(&str, i64)]| {
            let part = |&(path, unit_ns)| Some((FieldPath::parse(ty, path).ok()?, unit_ns));
            parts.iter().map(part).collect::<Option<_>>().map(Self)
        };
        // Elsewhere the unit of a bare `timestamp` is anyone's guess.
        if ty.name.starts_with("px4_msgs/") {
            return of(&[("timestamp_sample", 1000)]).or_else(|| of(&[("timestamp", 1000)]));
        }
        of(&[("header.stamp.sec", 1_000_000_000), ("header.stamp.nanosec", 1)])
            .or_else(|| of(&[("stamp.sec", 1_000_000_000), ("stamp.nanosec", 1)]))
            .or_else(|| of(&[("clock.sec", 1_000_000_000), ("clock.nanosec", 1)]))
    }

    pub fn read_ns(&self, message: &Value) -> Option<i64> {
        self.0.iter().try_fold(0i64, |sum_ns, (path, unit_ns)| {
            let count = match *path.get(message)? {
                Value::Int(count) => count,
                Value::Uint(count) => count.try_into().ok()?,
                _ => return None,
            };
            sum_ns.checked_add(count.checked_mul(*unit_ns)?)
        })
    }
}
