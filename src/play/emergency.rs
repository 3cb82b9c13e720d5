//! Listens for `target.emergency_stop` in the user's graph, for as long as a campaign runs.

use super::player::TURN;
use super::{PlayError, Stage};
use crate::interface::{Interface, InterfaceKind, absolute};
use crate::message::{Value, decode};
use crate::ros::Node;
use crate::trace::Qos;

const TYPE: &str = "std_msgs/msg/Bool";
const DEPTH: usize = 100;

/// Calls `listening` once it does. It fails when the stop is pressed.
pub fn watch_emergency_stop(stage: &Stage, listening: impl FnOnce()) -> Result<(), PlayError> {
    let Some(name) = stage.profile.target.emergency_stop.as_deref().map(absolute) else {
        return Ok(());
    };
    let (node, ty) =
        (Node::hidden("emergency_stop", stage.users_domain)?, stage.registry.get(TYPE)?);
    // Its publisher may come at any time and with any QoS, and no one subscription gets the best of each.
    let subscriptions =
        [(false, false), (true, false), (true, true)].map(|(reliable, transient_local)| {
            let topic = Interface::new(InterfaceKind::Publication, "", &name, TYPE);
            node.subscription(
                "",
                &Interface { qos: Qos { reliable, transient_local }, ..topic },
                DEPTH,
            )
        });
    let mut subscriptions = subscriptions.into_iter().collect::<Result<Vec<_>, _>>()?;
    listening();
    while !stage.stopped() {
        node.wait(TURN)?;
        for subscription in &mut subscriptions {
            while let Some(sample) = subscription.take()? {
                if decode(&ty, sample.cdr)?.member(0) == Some(&Value::Bool(true)) {
                    return Err(PlayError::Halted(format!(
                        "the emergency stop {name} was pressed"
                    )));
                }
            }
        }
    }
    Ok(())
}
