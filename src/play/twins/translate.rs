//! An order under a twin's own names and types.

use crate::case::{Order, Step};
use crate::message::{Plain, to_plain};
use crate::mutate::Input;
use crate::play::PlayError;
use crate::profile::Twin;

/// Without the steps that it has no input for, and so without faults: it shows what they changed.
pub fn translate(order: &Order, twin: Option<&Twin>, inputs: &[Input]) -> Result<Order, PlayError> {
    let mut order = order.clone();
    for case in order.chain.cases_mut().chain(&mut order.after) {
        let steps = std::mem::take(&mut case.steps).into_iter().filter_map(|step| {
            let name = twin?.name_for(&step.port.name)?;
            let input = inputs
                .iter()
                .find(|input| input.port.kind == step.port.kind && input.port.name == name)?;
            Some(convert(step, input))
        });
        case.steps = steps.collect::<Result<_, _>>()?;
    }
    Ok(order)
}

/// Fields go by name, into or out of the wrapper of a stamped type.
fn convert(step: Step, Input { port, .. }: &Input) -> Result<Step, PlayError> {
    if step.port.ty.name == port.ty.name {
        return Ok(Step { port: port.clone(), ..step });
    }
    let whole = to_plain(&step.port.ty, &step.value);
    let wrapper = port.ty.fields.first().and_then(|first| step.port.ty.wrapper_of(&first.name));
    let plain = match (wrapper, whole) {
        (Some(wrapper), Plain::Map(mut fields)) => fields.shift_remove(wrapper).unwrap_or_default(),
        (_, whole) => whole,
    };
    Ok(Step { value: port.read(&plain)?, port: port.clone(), ..step })
}
