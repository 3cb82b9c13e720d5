//! The vehicle's parameters behind ROS's parameter services. Ranges are only described: whether
//! they are kept is for the vehicle to show.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use mavlink::dialects::common::{
    MavMessage, MavParamType, PARAM_REQUEST_LIST_DATA, PARAM_REQUEST_READ_DATA, PARAM_SET_DATA,
    PARAM_VALUE_DATA,
};
use rcl_interfaces::{msg, srv};
use robofuzz::ros::{Node, Service};
use serde::Deserialize;

use crate::link::Link;

const INTEGER: u8 = 2;
const DOUBLE: u8 = 3;
/// MAVLink may lose a packet, and a vehicle that refuses a value need not say so.
const PATIENCE: Duration = Duration::from_millis(250);
const TRIES: usize = 3;
const MOST_ASKED_AT_ONCE: usize = 50;

/// MAVLink's parameter metadata, which PX4 builds as `parameters.json`.
#[derive(Default, Deserialize)]
pub struct Metadata {
    parameters: Vec<Documented>,
}

#[derive(Default, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Documented {
    name: String,
    short_desc: String,
    min: Option<f64>,
    max: Option<f64>,
}

impl Metadata {
    pub fn read(path: &str) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_str(&std::fs::read_to_string(path)?)?);
        read().with_context(|| format!("cannot read the metadata in {path}"))
    }
}

pub struct Parameters {
    documented: BTreeMap<String, Documented>,
    values: BTreeMap<String, PARAM_VALUE_DATA>,
    /// The indices still to come, once the vehicle has said how many it has.
    missing: Option<BTreeSet<u16>>,
}

impl Parameters {
    pub fn new(metadata: Metadata) -> Self {
        let documented = metadata.parameters.into_iter().map(|one| (one.name.clone(), one));
        Self { documented: documented.collect(), values: BTreeMap::new(), missing: None }
    }

    pub fn hear(&mut self, value: &PARAM_VALUE_DATA) {
        let missing = self.missing.get_or_insert_with(|| (0..value.param_count).collect());
        missing.remove(&value.param_index);
        // A leading underscore marks the protocol's own, such as a hash of all the others.
        if let Some(name) = value.param_id.to_str().ok().filter(|name| !name.starts_with('_')) {
            self.values.insert(name.to_owned(), value.clone());
        }
    }

    /// Asks for what is missing, listens until the vehicle pauses, and says whether all have come.
    pub fn fetch(&mut self, link: &mut Link) -> Result<bool> {
        match self.missing.clone().filter(|missing| missing.len() <= MOST_ASKED_AT_ONCE) {
            None => link.send(|target_system, target_component| {
                MavMessage::PARAM_REQUEST_LIST(PARAM_REQUEST_LIST_DATA {
                    target_system,
                    target_component,
                })
            })?,
            Some(missing) => missing.into_iter().try_for_each(|index| {
                link.send(|target_system, target_component| {
                    MavMessage::PARAM_REQUEST_READ(PARAM_REQUEST_READ_DATA {
                        param_index: index as i16,
                        target_system,
                        target_component,
                        ..Default::default()
                    })
                })
            })?,
        }
        let mut heard = Instant::now();
        while heard.elapsed() < PATIENCE {
            for value in link.receive()? {
                self.hear(&value);
                heard = Instant::now();
            }
            if self.missing.as_ref().is_some_and(BTreeSet::is_empty) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn get(&self, name: &str) -> msg::ParameterValue {
        let Some(PARAM_VALUE_DATA { param_value, param_type, .. }) = self.values.get(name) else {
            return msg::ParameterValue::default();
        };
        if *param_type == MavParamType::MAV_PARAM_TYPE_REAL32 {
            // As it would be written, and not 0.10000000149.
            let double_value = param_value.to_string().parse().unwrap_or(f64::NAN);
            msg::ParameterValue { type_: DOUBLE, double_value, ..Default::default() }
        } else {
            // MAVLink's bytewise encoding: the float's bytes are the integer's.
            let integer_value = param_value.to_bits().cast_signed().into();
            msg::ParameterValue { type_: INTEGER, integer_value, ..Default::default() }
        }
    }

    fn describe(&self, name: &str) -> msg::ParameterDescriptor {
        let Documented { short_desc, min, max, .. } =
            self.documented.get(name).cloned().unwrap_or_default();
        let (name, type_) = (name.to_owned(), self.get(name).type_);
        let mut descriptor =
            msg::ParameterDescriptor { name, type_, description: short_desc, ..Default::default() };
        let (from_value, to_value) =
            (min.unwrap_or(f64::NEG_INFINITY), max.unwrap_or(f64::INFINITY));
        match type_ {
            _ if min.or(max).is_none() => {}
            DOUBLE => {
                descriptor.floating_point_range.push(msg::FloatingPointRange {
                    from_value,
                    to_value,
                    step: 0.0,
                });
            }
            _ => {
                let [from_value, to_value] = [from_value, to_value].map(|end| (end as i32).into());
                descriptor.integer_range.push(msg::IntegerRange { from_value, to_value, step: 0 });
            }
        }
        descriptor
    }

    /// Says why, if the vehicle did not take it.
    fn set(&mut self, wanted: &msg::Parameter, link: &mut Link) -> Result<Option<&'static str>> {
        let msg::ParameterValue { type_, integer_value, double_value, .. } = wanted.value;
        let Some(known) = self.values.get(&wanted.name).cloned() else {
            return Ok(Some("the vehicle has no such parameter"));
        };
        let narrow = double_value as f32;
        let param_value = match (type_, i32::try_from(integer_value)) {
            _ if type_ != self.get(&wanted.name).type_ => return Ok(Some("it is of another type")),
            (DOUBLE, _) if narrow.is_finite() == double_value.is_finite() => narrow,
            (INTEGER, Ok(integer)) => f32::from_bits(integer.cast_unsigned()),
            _ => return Ok(Some("it does not fit into 32 bits")),
        };
        let PARAM_VALUE_DATA { param_id, param_type, .. } = known;
        for _ in 0..TRIES {
            link.send(|target_system, target_component| {
                MavMessage::PARAM_SET(PARAM_SET_DATA {
                    param_value,
                    target_system,
                    target_component,
                    param_id,
                    param_type,
                })
            })?;
            let sent = Instant::now();
            while sent.elapsed() < PATIENCE {
                let values = link.receive()?;
                values.iter().for_each(|value| self.hear(value));
                let is_echo = |value: &PARAM_VALUE_DATA| {
                    let is_alike = type_ == DOUBLE
                        && (value.param_value == param_value
                            || value.param_value.is_nan() && param_value.is_nan());
                    value.param_id == param_id
                        && (is_alike || value.param_value.to_bits() == param_value.to_bits())
                };
                if values.iter().any(is_echo) {
                    return Ok(None);
                }
            }
        }
        Ok(Some("the vehicle did not confirm it"))
    }
}

pub struct Services {
    list: Service<srv::ListParameters>,
    describe: Service<srv::DescribeParameters>,
    set: Service<srv::SetParameters>,
    get: Service<srv::GetParameters>,
}

impl Services {
    pub fn new(node: &Node) -> Result<Self> {
        Ok(Self {
            list: node.service_of("~/list_parameters")?,
            describe: node.service_of("~/describe_parameters")?,
            set: node.service_of("~/set_parameters")?,
            get: node.service_of("~/get_parameters")?,
        })
    }

    /// Answers all that is waiting.
    pub fn serve(&self, parameters: &mut Parameters, link: &mut Link) -> Result<()> {
        self.list.serve(|_| {
            let names = parameters.values.keys().cloned().collect();
            let result = msg::ListParametersResult { names, prefixes: Vec::new() };
            anyhow::Ok(srv::ListParameters_Response { result })
        })?;
        self.describe.serve(|request| {
            let descriptors = request.names.iter().map(|name| parameters.describe(name)).collect();
            anyhow::Ok(srv::DescribeParameters_Response { descriptors })
        })?;
        self.get.serve(|request| {
            let values = request.names.iter().map(|name| parameters.get(name)).collect();
            anyhow::Ok(srv::GetParameters_Response { values })
        })?;
        self.set.serve(|request| {
            let results = request.parameters.iter().map(|wanted| {
                let refusal = parameters.set(wanted, link)?;
                let reason = refusal.unwrap_or_default().to_owned();
                Ok(msg::SetParametersResult { successful: refusal.is_none(), reason })
            });
            Ok(srv::SetParameters_Response { results: results.collect::<Result<_>>()? })
        })
    }
}
