//! The fields where NaN or infinity has a meaning of its own, and so is no fault.

/// What a field, and all that is nested in it, may hold besides finite numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Legal {
    Nothing,
    /// NaN stands for "not measured" or "not controlled".
    Nan,
    /// Infinities also stand for "too near" and "too far" (REP 117).
    NanOrInfinity,
}

const ANY_FIELD: &[&str] = &[];

/// Message type, fields, and what they may hold. A `*` in a type stands for any text.
const TABLE: &[(&str, &[&str], Legal)] = &[
    ("sensor_msgs/msg/LaserScan", &["ranges", "intensities"], Legal::NanOrInfinity),
    ("sensor_msgs/msg/MultiEchoLaserScan", &["ranges", "intensities"], Legal::NanOrInfinity),
    ("sensor_msgs/msg/Range", &["range"], Legal::NanOrInfinity),
    // The message asks for an empty array, but ros2_control fills in NaN.
    ("sensor_msgs/msg/JointState", &["effort"], Legal::Nan),
    ("control_msgs/msg/DynamicJointState", &["interface_values"], Legal::Nan),
    (
        "sensor_msgs/msg/BatteryState",
        &[
            "temperature",
            "current",
            "charge",
            "capacity",
            "design_capacity",
            "percentage",
            "cell_voltage",
            "cell_temperature",
        ],
        Legal::Nan,
    ),
    // The message names only altitude, but a receiver without a fix has no position either.
    ("sensor_msgs/msg/NavSatFix", &["latitude", "longitude", "altitude"], Legal::Nan),
    ("sensor_msgs/msg/MagneticField", &["magnetic_field"], Legal::Nan),
    ("geographic_msgs/msg/GeoPoint", &["altitude"], Legal::Nan),
    ("geographic_msgs/msg/BoundingBox", ANY_FIELD, Legal::Nan),
    ("statistics_msgs/msg/StatisticDataPoint", &["data"], Legal::Nan),
    // MAVLink fills a field that is not in use with NaN.
    ("robofuzz/msg/Telemetry", &["values"], Legal::Nan),
    ("px4_msgs/msg/*Setpoint", ANY_FIELD, Legal::Nan),
    ("px4_msgs/msg/VehicleCommand", ANY_FIELD, Legal::Nan),
    ("px4_msgs/msg/VehicleOdometry", ANY_FIELD, Legal::Nan),
    ("px4_msgs/msg/BatteryStatus", ANY_FIELD, Legal::Nan),
    ("px4_msgs/msg/CollisionConstraints", ANY_FIELD, Legal::Nan),
    ("px4_msgs/msg/SensorGps", &["heading", "heading_offset"], Legal::Nan),
    ("px4_msgs/msg/ActuatorMotors", &["control"], Legal::Nan),
    ("px4_msgs/msg/ActuatorServos", &["control"], Legal::Nan),
    // Infinity is how the estimator says that it imposes no limit.
    (
        "px4_msgs/msg/VehicleLocalPosition",
        &["vxy_max", "vz_max", "hagl_min", "hagl_max", "hagl_max_z", "hagl_max_xy"],
        Legal::NanOrInfinity,
    ),
    // These have no value until there is a global reference.
    ("px4_msgs/msg/VehicleLocalPosition", &["ref_lat", "ref_lon", "ref_alt"], Legal::Nan),
];

impl Legal {
    pub fn in_field(type_name: &str, field: &str) -> Self {
        let is_type = |pattern: &str| match pattern.split_once('*') {
            Some((start, end)) => type_name.starts_with(start) && type_name.ends_with(end),
            None => pattern == type_name,
        };
        let row = TABLE.iter().find(|(pattern, fields, _)| {
            is_type(pattern) && (fields.is_empty() || fields.contains(&field))
        });
        row.map_or(Self::Nothing, |&(.., legal)| legal)
    }

    pub fn allows(self, value: f64) -> bool {
        match self {
            Self::Nothing => value.is_finite(),
            Self::Nan => !value.is_infinite(),
            Self::NanOrInfinity => true,
        }
    }
}
