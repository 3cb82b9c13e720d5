//! A profile's `inputs`: what may vary, and how far.

use indexmap::IndexMap;
use serde::Deserialize;

use super::{Fault, Profile, or_empty, require};
use crate::case::{Port, StepError, StepKind, destination};
use crate::grammar::Language;
use crate::interface::{is_pattern, is_version_of, matches};
use crate::message::{Plain, Value};

/// Each name may be a pattern.
#[serde_with::apply(Vec => #[serde(deserialize_with = "or_empty")])]
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct InputSpec {
    pub topic: Option<String>,
    pub service: Option<String>,
    pub action: Option<String>,
    pub parameter: Option<String>,
    pub lifecycle: Option<String>,
    /// A topic whose messages are disturbed on their way to the robot's nodes.
    pub fault: Option<String>,
    /// A node that is paused or killed.
    pub node: Option<String>,
    /// Alone, it picks every topic of that type.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// When given, only these vary.
    pub fields: Option<IndexMap<String, Option<FieldSpec>>>,
    pub seeds: Vec<Plain>,
    /// The message that asks for nothing, if that is not the one with all fields at their defaults.
    pub neutral: Option<Plain>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FieldSpec {
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// When given, the field takes only these values.
    pub choices: Vec<Plain>,
    /// Values at which the robot should change its behaviour. They bound nothing.
    pub limits: Vec<f64>,
    /// Sends NaN and the infinities in spite of `min` and `max`.
    pub non_finite: bool,
    /// The rule of the profile's grammar that this text mostly follows.
    pub grammar: Option<String>,
    /// Just outside a parameter's declared range.
    #[serde(skip)]
    pub beyond: Vec<f64>,
    #[serde(skip)]
    pub language: Option<Language>,
}

impl Profile {
    pub fn has_faults(&self) -> bool {
        [StepKind::Fault, StepKind::Outage].into_iter().any(|kind| !self.disturbed(kind).is_empty())
    }

    /// The topics or the nodes that steps of that kind disturb.
    pub fn disturbed(&self, kind: StepKind) -> Vec<String> {
        let all = self.inputs.iter().flatten().filter_map(|spec| spec.destination().ok());
        all.filter(|(own, _)| *own == kind).map(|(_, name)| name).collect()
    }

    pub fn neutral(&self, port: &Port) -> Option<Value> {
        let is_it = |(kind, name): (StepKind, String)| {
            kind == port.kind && (matches(&name, &port.name) || is_version_of(&name, &port.name))
        };
        let mut specs =
            self.inputs.iter().flatten().filter(|spec| spec.destination().is_ok_and(is_it));
        specs.find_map(|spec| port.read(spec.neutral.as_ref()?).ok())
    }
}

impl InputSpec {
    /// The kind of step, and the name or pattern.
    pub fn destination(&self) -> Result<(StepKind, String), StepError> {
        let names = [
            &self.topic,
            &self.service,
            &self.action,
            &self.parameter,
            &self.lifecycle,
            &self.fault,
            &self.node,
        ];
        if self.type_name.is_some() && names.iter().all(|name| name.is_none()) {
            return Ok((StepKind::Publish, "*".to_owned()));
        }
        destination(names)
    }

    /// Whatever is sent there.
    pub(super) fn free(kind: StepKind, name: String) -> Self {
        let is = |own| (kind == own).then(|| name.clone());
        Self {
            topic: is(StepKind::Publish),
            service: is(StepKind::Call),
            action: is(StepKind::Goal),
            parameter: is(StepKind::Set),
            lifecycle: is(StepKind::Transition),
            ..Self::default()
        }
    }

    pub(super) fn check(&self, key: &str, real: bool) -> Result<(), Fault> {
        let (kind, name) = self.destination().map_err(|error| Fault::at(key, error))?;
        require(!(real && is_pattern(&name)), key, "a real robot needs each input named in full")?;
        require(!(real && kind.disturbs()), key, "faults are only for simulated robots")?;
        require(!(kind.disturbs() && is_pattern(&name)), key, "a fault needs a name in full")?;
        let is_message = matches!(kind, StepKind::Publish | StepKind::Call | StepKind::Goal);
        require(is_message || self.neutral.is_none(), key, "only a message has a `neutral`")?;
        let has_fields = self.fields.is_some() || kind == StepKind::Transition;
        require(!real || has_fields, key, "a real robot needs `fields`, with bounds")?;
        for (path, spec) in self.fields.iter().flatten() {
            let key = format!("{key}.fields.{path}");
            let own = match kind {
                StepKind::Set => Some("value"),
                StepKind::Transition => Some("state"),
                _ => None,
            };
            let only = own.unwrap_or(path);
            require(only == path, &key, format!("the only field here is `{only}`"))?;
            let FieldSpec { min, max, limits, choices, .. } = spec.clone().unwrap_or_default();
            let bounded = [min, max].iter().all(|bound| bound.is_some_and(f64::is_finite));
            let limited = bounded || !choices.is_empty();
            require(
                !real || limited,
                &key,
                "a real robot needs a finite `min` and `max`, or `choices`",
            )?;
            let one_way = choices.is_empty() || min.or(max).is_none();
            require(one_way, &key, "takes either `choices`, or `min` and `max`")?;
            let ordered = min.unwrap_or(f64::MIN) <= max.unwrap_or(f64::MAX);
            require(ordered, &key, "`min` and `max` must be numbers, with `min` not above `max`")?;
            require(limits.iter().all(|limit| limit.is_finite()), &key, "`limits` must be finite")?;
        }
        Ok(())
    }
}
