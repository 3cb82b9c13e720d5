//! An input under `fault` or `node`, restated as the fields of a `robofuzz/msg/Fault`.

use super::{Fault, FieldSpec, InputSpec, require};
use crate::case::StepKind;
use crate::fault::{self, Effect};
use crate::interface::{Interface, InterfaceKind};
use crate::message::{Element, FieldPath, Plain, Registry};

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
