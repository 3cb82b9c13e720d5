//! An input that is no message of the robot's, restated as the fields of the message that stands for it.

use indexmap::IndexMap;

use super::{Fault, FieldSpec, InputSpec, require};
use crate::case::{Port, StepError, StepKind, lifecycle, parameter};
use crate::fault::{self, Effect};
use crate::interface::{Description, Interface, InterfaceKind};
use crate::message::{Element, FieldPath, Plain, Registry, Value, to_plain};

fn texts(names: impl IntoIterator<Item = impl ToString>) -> Vec<Plain> {
    names.into_iter().map(|name| Plain::Text(name.to_string())).collect()
}

impl InputSpec {
    /// What `fields` leaves out takes any value. Without seeds, each effect is one.
    pub(super) fn of_faults(
        &self,
        end: &Interface,
        key: &str,
        registry: &Registry,
    ) -> Result<Self, Fault> {
        let is_topic = end.kind == InterfaceKind::Relay;
        let kind = if is_topic { StepKind::Fault } else { StepKind::Outage };
        let mut given = self.fields.clone().unwrap_or_default();
        let [mut effect, mut field, mut amount] = ["effect", "field", "amount"]
            .map(|name| given.shift_remove(name).flatten().unwrap_or_default());
        if let Some((name, _)) = given.first() {
            return Err(Fault::at(
                format!("{key}.fields.{name}"),
                "the fields here are `effect`, `field` and `amount`",
            ));
        }
        let effects = texts(Effect::names(kind));
        require(
            effect.choices.iter().all(|choice| effects.contains(choice)),
            &format!("{key}.fields.effect"),
            format!("the effects here are {}", Vec::from_iter(Effect::names(kind)).join(", ")),
        )?;
        if effect.choices.is_empty() {
            effect.choices = effects;
        }
        if is_topic {
            let ty = registry.get(&end.type_name).map_err(|error| Fault::at(key, error))?;
            let key = format!("{key}.fields.field");
            for name in field.choices.iter().map(super::text_of).filter(|name| !name.is_empty()) {
                let path = FieldPath::parse(&ty, &ty.spell_out(&name))
                    .map_err(|error| Fault::at(&key, error))?;
                require(
                    matches!(path.element(), Element::Primitive(_)),
                    &key,
                    format!("`{name}` holds no numbers of its own"),
                )?;
            }
            if field.choices.is_empty() {
                field.choices = texts([String::new()].into_iter().chain(fault::fields(&ty)));
            }
        } else {
            field.choices = texts([""]);
            amount = FieldSpec { choices: vec![Plain::Float(0.0)], ..FieldSpec::default() };
        }
        let usual = Plain::Float(
            2f64.min(amount.max.unwrap_or(f64::MAX)).max(amount.min.unwrap_or(f64::MIN)),
        );
        // The last effect first: the sweep tries its special amounts with the first seed.
        let each = effect.choices.iter().rev().map(|effect| {
            let amount = amount.choices.first().unwrap_or(&usual);
            Plain::map(
                [("effect", effect), ("field", &field.choices[0]), ("amount", amount)]
                    .map(|(name, value)| (name, value.clone())),
            )
        });
        let seeds = if self.seeds.is_empty() { each.collect() } else { self.seeds.clone() };
        let fields = [("effect", effect), ("field", field), ("amount", amount)];
        let fields =
            Some(fields.into_iter().map(|(name, spec)| (name.to_owned(), Some(spec))).collect());
        Ok(Self { fields, seeds, ..Self::default() })
    }
}

/// Restates a parameter's `value` or a node's `state` as the one field that varies in its message.
pub(super) fn expand(
    spec: &InputSpec,
    port: &Port,
    robot: &Description,
) -> Result<InputSpec, StepError> {
    let mut seeds =
        spec.seeds.iter().map(|seed| port.expand(seed, robot)).collect::<Result<Vec<_>, _>>()?;
    let given = spec.fields.iter().flatten().next().and_then(|(_, field)| field.clone());
    let mut field: FieldSpec = given.unwrap_or_default();
    let name = match (port.kind, robot.parameters.get(&port.name)) {
        (StepKind::Set, Some(known)) => {
            let ends = known.range.into_iter().flatten().zip([-1.0, 1.0]);
            for (limit, outward) in ends.filter(|(limit, _)| limit.is_finite()) {
                field.limits.push(limit);
                field.beyond.insert(0, limit + outward * (limit.abs() / 10.0).max(1.0));
            }
            // Every message starts from a seed, and takes the parameter's type from it.
            let free = field.min.or(field.max).is_none() && field.choices.is_empty();
            let blank = Value::Message(known.value.members()[..1].to_vec());
            seeds.push(to_plain(&port.ty, if free { &known.value } else { &blank }));
            parameter::field(&known.value).unwrap_or_default()
        }
        (StepKind::Transition, _) => {
            let mut ids = Vec::new();
            for choice in &field.choices {
                ids.push(lifecycle::id(&port.read(&port.expand(choice, robot)?)?));
            }
            if ids.is_empty() {
                ids.extend(lifecycle::STATES.map(|(id, _)| id));
            }
            field = FieldSpec {
                choices: ids.into_iter().map(|id| Plain::Int(id.into())).collect(),
                ..FieldSpec::default()
            };
            "id"
        }
        _ => return Ok(spec.clone()),
    };
    let fields = Some(IndexMap::from([(name.to_owned(), Some(field))]));
    Ok(InputSpec { fields, seeds, ..InputSpec::default() })
}
