//! Sets parameters, and records their values, each attempt to change one, and lifecycle states.

use std::collections::BTreeMap;

use super::PlayError;
use super::deliver::Patience;
use super::player::Player;
use crate::case::{lifecycle, parameter};
use crate::interface::{PARAMETER_TYPE, Standard, split_parameter};
use crate::message::{Plain, Value, to_plain};
use crate::mutate::size;
use crate::trace::{Annotation, PARAMETER_EVENTS, SETTINGS, TRANSITIONS};

/// In numbers and characters. It keeps a robot's description out of every recording.
const LONGEST_VALUE: usize = 1_000;

fn text(text: impl ToString) -> Plain {
    Plain::Text(text.to_string())
}

impl Player<'_> {
    /// Says whether the node accepted the value.
    pub fn set(
        &mut self,
        name: &str,
        value: &Value,
        patience: Patience,
    ) -> Result<bool, PlayError> {
        self.touched.parameters.insert(name.to_owned());
        let before = self.get(name)?;
        let (node, own_name) = split_parameter(name);
        let named = Value::Message(vec![Value::Text(own_name.to_owned()), value.clone()]);
        let request = Value::Message(vec![Value::List(vec![named])]);
        let Some(results) = self.call(&Standard::SET_PARAMETERS.of(node), &request, patience)?
        else {
            return Ok(false);
        };
        let accepted =
            results.member(0).and_then(|result| result.member(0)) == Some(&Value::Bool(true));
        let Some((before, after)) = before.zip(self.get(name)?) else {
            return Ok(accepted);
        };

        let written = parameter::unwrap(&after);
        let numbers = match &written {
            Plain::List(items) => items.clone(),
            single => vec![single.clone()],
        };
        let numbers =
            numbers.into_iter().filter(|item| matches!(item, Plain::Int(_) | Plain::Float(_)));
        let range = self.script.robot.parameters.get(name).and_then(|known| known.range);
        let setting = Plain::map([
            ("name", text(name)),
            ("accepted", Plain::Bool(accepted)),
            ("asked", text(parameter::unwrap(value))),
            ("before", text(parameter::unwrap(&before))),
            ("after", text(written)),
            ("numbers", Plain::List(numbers.collect())),
            ("range", Plain::List(range.into_iter().flatten().map(Plain::Float).collect())),
        ]);
        self.link.annotate(SETTINGS, &setting, self.now_ns())?;
        self.record_values("changed_parameters", [(name, &after)], self.now_ns())?;
        self.parameters.insert(name.to_owned(), after);
        Ok(accepted)
    }

    fn get(&mut self, name: &str) -> Result<Option<Value>, PlayError> {
        let (node, own_name) = split_parameter(name);
        let service = Standard::GET_PARAMETERS.of(node);
        if !self.link.can_call(&service) {
            return Ok(None);
        }
        let request = Value::Message(vec![Value::List(vec![Value::Text(own_name.to_owned())])]);
        let values = self.call(&service, &request, Patience::Fuzzing)?;
        Ok(values.and_then(|values| values.member(0).cloned()))
    }

    /// Opens the recording with every parameter that a rule could read.
    pub fn record_parameters(&mut self) -> Result<(), PlayError> {
        let (script, changed) = (self.script.clone(), self.parameters.clone());
        let all = script
            .robot
            .parameters
            .iter()
            .map(|(name, known)| (name.as_str(), changed.get(name).unwrap_or(&known.value)));
        let brief = all.filter(|(_, value)| size(value) <= LONGEST_VALUE);
        self.record_values("new_parameters", brief, self.link.start_ns)
    }

    /// As the event that a managed node publishes.
    pub fn record_state(&mut self, node: &str, state: u8, now_ns: i64) -> Result<(), PlayError> {
        let label = text(lifecycle::label(state).unwrap_or_default());
        let state = Plain::map([("id", Plain::Int(state.into())), ("label", label)]);
        let name = format!("{node}{}", TRANSITIONS.name);
        let channel = Annotation { name: &name, ..TRANSITIONS };
        self.link.annotate(channel, &Plain::map([("goal_state", state)]), now_ns)
    }

    /// As the events that ROS itself would publish, so that a rule reads a case and a bag alike.
    fn record_values<'v>(
        &mut self,
        field: &str,
        values: impl IntoIterator<Item = (&'v str, &'v Value)>,
        now_ns: i64,
    ) -> Result<(), PlayError> {
        let ty = self.stage.registry.get(PARAMETER_TYPE)?;
        let mut by_node: BTreeMap<&str, Vec<Plain>> = BTreeMap::new();
        for (name, value) in values {
            let (node, name) = split_parameter(name);
            by_node
                .entry(node)
                .or_default()
                .push(Plain::map([("name", text(name)), ("value", to_plain(&ty, value))]));
        }
        by_node.into_iter().try_for_each(|(node, parameters)| {
            let event = Plain::map([("node", text(node)), (field, Plain::List(parameters))]);
            self.link.annotate(PARAMETER_EVENTS, &event, now_ns)
        })
    }
}
