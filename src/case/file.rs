//! Steps as people read and write them: in `case.yaml`, in the corpus and in a profile.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Case, Chain, MILLISECOND_NS, Port, Span, Step, StepKind, lifecycle, parameter};
use crate::fault::Fault;
use crate::interface::{Description, FAULT_TYPE, Missing, absolute};
use crate::message::{
    Plain, PlainError, Registry, TypeError, Value, YamlError, from_plain, to_plain, write_yaml,
};

const DEFAULT_PERIOD_NS: i64 = 50 * MILLISECOND_NS;

#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct WrittenStep {
    topic: Option<String>,
    service: Option<String>,
    action: Option<String>,
    parameter: Option<String>,
    lifecycle: Option<String>,
    fault: Option<String>,
    node: Option<String>,
    /// Only a reminder for the reader: the type comes from the graph.
    #[serde(rename = "type")]
    type_name: Option<String>,
    at: Option<Span>,
    hold: Option<Span>,
    pub every: Option<Span>,
    cancel_after: Option<Span>,
    ill_typed: Option<String>,
    message: Option<Plain>,
    request: Option<Plain>,
    goal: Option<Plain>,
    value: Option<Plain>,
    state: Option<Plain>,
    effect: Option<String>,
    field: Option<String>,
    amount: Option<f64>,
}

#[derive(Debug, thiserror::Error)]
pub enum StepError {
    #[error(
        "name exactly one `topic`, `service`, `action`, `parameter`, `lifecycle`, `fault` or `node`"
    )]
    Destination,
    #[error(
        "the step for {0} has more than one of `message`, `request`, `goal`, `value`, `state` and `effect`"
    )]
    Contents(String),
    #[error("the state for {0} must be unconfigured, inactive or active")]
    State(String),
    #[error(transparent)]
    Missing(#[from] Missing),
    #[error(transparent)]
    Type(#[from] TypeError),
    #[error("what is sent to {name} is wrong: {cause}")]
    Message { name: String, cause: PlainError },
}

/// The one of `names` that is given. They are in the order of [`StepKind::ALL`].
pub fn destination(names: [&Option<String>; 7]) -> Result<(StepKind, String), StepError> {
    let mut given = StepKind::ALL
        .into_iter()
        .zip(names)
        .filter_map(|(kind, name)| Some((kind, name.as_ref()?)));
    match (given.next(), given.next()) {
        (Some((kind, name)), None) => Ok((kind, absolute(name))),
        _ => Err(StepError::Destination),
    }
}

impl Port {
    /// The robot's interface of that name, with its type.
    pub fn find(
        kind: StepKind,
        name: &str,
        robot: &Description,
        registry: &Registry,
    ) -> Result<Arc<Self>, StepError> {
        let interface = robot.find(kind.interface(), name)?;
        let type_name = if kind.disturbs() { FAULT_TYPE } else { &interface.type_name };
        let ty = registry.get(&format!("{type_name}{}", kind.type_suffix()))?;
        Ok(Arc::new(Self { kind, name: interface.name.clone(), ty }))
    }

    /// A parameter's value or a state's label as a whole message; anything else as it is.
    pub fn expand(&self, written: &Plain, robot: &Description) -> Result<Plain, StepError> {
        match (self.kind, robot.parameters.get(&self.name)) {
            (StepKind::Set, Some(known)) => Ok(parameter::wrap(&known.value, written.clone())),
            (StepKind::Transition, _) => {
                lifecycle::state(written).ok_or_else(|| StepError::State(self.name.clone()))
            }
            _ => Ok(written.clone()),
        }
    }

    pub fn read(&self, plain: &Plain) -> Result<Value, StepError> {
        let first_key = match plain {
            Plain::Map(entries) => entries.keys().next(),
            _ => None,
        };
        let wrapper = first_key.and_then(|key| self.ty.wrapper_of(key));
        let whole = wrapper.map(|wrapper| Plain::map([(wrapper, plain.clone())]));
        from_plain(&self.ty, whole.as_ref().unwrap_or(plain))
            .map_err(|cause| StepError::Message { name: self.name.clone(), cause })
    }
}

impl WrittenStep {
    pub fn destination(&self) -> Result<(StepKind, String), StepError> {
        destination([
            &self.topic,
            &self.service,
            &self.action,
            &self.parameter,
            &self.lifecycle,
            &self.fault,
            &self.node,
        ])
    }

    pub fn resolve(&self, robot: &Description, registry: &Registry) -> Result<Step, StepError> {
        let (kind, name) = self.destination()?;
        let port = Port::find(kind, &name, robot, registry)?;
        let fault = self.effect.as_deref().map(|effect| {
            Fault::plain(
                effect,
                self.field.as_deref().unwrap_or_default(),
                self.amount.unwrap_or(0.0),
            )
        });
        let mut contents =
            [&self.message, &self.request, &self.goal, &self.value, &self.state, &fault]
                .into_iter()
                .flatten();
        let (written, None) = (contents.next().unwrap_or(&Plain::Null), contents.next()) else {
            return Err(StepError::Contents(name));
        };
        let length_ns = self.hold.or(self.cancel_after).unwrap_or_default().0;
        let usual_period_ns =
            if self.hold.is_some() && !kind.disturbs() { DEFAULT_PERIOD_NS } else { 0 };
        Ok(Step {
            value: port.read(&port.expand(written, robot)?)?,
            port,
            at_ns: self.at.unwrap_or_default().0,
            length_ns,
            period_ns: self.every.map_or(usual_period_ns, |every| every.0),
            ill_typed: self.ill_typed.clone(),
        })
    }
}

impl From<&Step> for WrittenStep {
    fn from(step: &Step) -> Self {
        let span = |length_ns| (length_ns > 0).then_some(Span(length_ns));
        let (name, whole) =
            (Some(step.port.name.clone()), Some(to_plain(&step.port.ty, &step.value)));
        let timed = Self { at: span(step.at_ns), ..Self::default() };
        let typed =
            Self { type_name: Some(step.port.interface_type().to_owned()), ..timed.clone() };
        let length = span(step.length_ns);
        match step.port.kind {
            StepKind::Publish => Self {
                topic: name,
                hold: length,
                every: length.map(|_| Span(step.period_ns)),
                ill_typed: step.ill_typed.clone(),
                message: whole,
                ..typed
            },
            StepKind::Call => Self { service: name, request: whole, ..typed },
            StepKind::Goal => Self { action: name, cancel_after: length, goal: whole, ..typed },
            StepKind::Set => {
                Self { parameter: name, value: Some(parameter::unwrap(&step.value)), ..timed }
            }
            kind @ (StepKind::Fault | StepKind::Outage) => {
                let Fault { effect, field, amount } = Fault::of(&step.value);
                Self {
                    fault: name.clone().filter(|_| kind == StepKind::Fault),
                    node: name.filter(|_| kind == StepKind::Outage),
                    hold: length,
                    effect: Some(effect.name().to_owned()),
                    field: Some(field).filter(|field| !field.is_empty()),
                    amount: Some(amount).filter(|amount| amount.to_bits() != 0),
                    ..timed
                }
            }
            StepKind::Transition => {
                let label = lifecycle::label(lifecycle::id(&step.value));
                Self {
                    lifecycle: name,
                    state: label.map(|label| Plain::Text(label.to_owned())),
                    ..timed
                }
            }
        }
    }
}

/// `case.yaml`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseFile {
    format: u32,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    history: Vec<Vec<WrittenStep>>,
    steps: Vec<WrittenStep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    watch: Option<Span>,
}

impl CaseFile {
    pub fn destinations(&self) -> Result<Vec<(StepKind, String)>, StepError> {
        self.history.iter().flatten().chain(&self.steps).map(WrittenStep::destination).collect()
    }

    pub fn resolve(&self, robot: &Description, registry: &Registry) -> Result<Chain, StepError> {
        let case = |steps: &Vec<WrittenStep>| {
            steps.iter().map(|step| step.resolve(robot, registry)).collect::<Result<Case, _>>()
        };
        Ok(Chain {
            history: self.history.iter().map(case).collect::<Result<_, _>>()?,
            case: case(&self.steps)?,
            watch_ns: self.watch.unwrap_or_default().0,
        })
    }
}

pub fn to_yaml(chain: &Chain) -> Result<String, YamlError> {
    let written = |case: &Case| case.steps.iter().map(WrittenStep::from).collect();
    write_yaml(&CaseFile {
        format: 1,
        history: chain.history.iter().map(written).collect(),
        steps: written(&chain.case),
        watch: (chain.watch_ns > 0).then_some(Span(chain.watch_ns)),
    })
}
