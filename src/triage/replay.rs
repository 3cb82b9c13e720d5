//! Plays a saved finding again, to see whether its bug is still there.

use std::sync::Arc;

use super::bench::{Bench, Urgency};
use super::{Score, Standing, Suspect, recovery};
use crate::case::Order;
use crate::mutate::Input;
use crate::profile::Timing;
use crate::rule::Outcome;
use crate::shrink::Late;

/// The chance that a bug which is still there passes every replay.
const MISS_CHANCE: f64 = 0.002;
const MOST_REPLAYS: f64 = 40.0;

/// `suspect` comes with the `reproduced` and `replays` that it was saved with. It ends up
/// confirmed if it still fails, withdrawn if it is mended, and otherwise untried.
pub fn replay(bench: &Bench, mut suspect: Suspect, inputs: &[Arc<Input>], timing: Timing) {
    // Laplace's rule, so that 5 of 5 is not taken for certainty.
    let rate = f64::from(suspect.reproduced + 1) / f64::from(suspect.replays + 2);
    let most = (MISS_CHANCE.ln() / (1.0 - rate).ln()).ceil().min(MOST_REPLAYS) as u32;
    (suspect.reproduced, suspect.replays) = (0, 0);
    if attempt(bench, &mut suspect, most, inputs, timing).is_ok() {
        bench.note(&suspect);
    }
}

fn attempt(
    bench: &Bench,
    suspect: &mut Suspect,
    most: u32,
    inputs: &[Arc<Input>],
    timing: Timing,
) -> Result<(), Late> {
    let (symptom, chain) = (suspect.symptom.clone(), suspect.symptom.watched(&suspect.chain));
    let order = Order { chain, fresh: true, at_rest: symptom.is_at_rest(), ..Order::default() };
    // Lines move when a program is edited, and a robot that now dies instead is not mended.
    let failure = |score: &Score| {
        let mut symptoms = score.symptoms();
        // A finding may be about one parameter of those that a collective symptom stands for.
        symptoms.find(|shown| {
            *shown == symptom
                || shown.is_event()
                || shown.is_collective() && shown.rule == symptom.rule
        })
    };
    let mut passes = 0;
    while suspect.replays < most {
        let score = bench.once(order.clone(), Urgency::Confirming)?;
        suspect.replays += 1;
        if let Some(shown) = failure(&score) {
            (suspect.symptom, suspect.evidence) = (shown, score.case_id);
            (suspect.standing, suspect.reproduced, suspect.caveat) = (Standing::Confirmed, 1, None);
            return Ok(());
        } else if score.undelivered > 0 {
            suspect.caveat = Some(
                "the robot was not there to take every step, or a twin vetoed them".to_owned(),
            );
            continue;
        }
        // A mended robot may rightly say nothing to bad input, but it must still answer good input.
        let mut score = score;
        if score.outcome(&symptom.rule) != Some(Outcome::Pass) {
            let after = vec![recovery::ordinary_input(&order.chain, inputs, timing)];
            score = bench.once(Order { after, ..order.clone() }, Urgency::Confirming)?;
        }
        let ruling = score.rulings.iter().find(|ruling| ruling.rule == symptom.rule);
        match ruling {
            Some(ruling)
                if ruling.outcome == Outcome::Pass
                    || ruling.outcome == Outcome::Fail && ruling.subject != symptom.subject =>
            {
                passes += 1
            }
            Some(ruling) => {
                suspect.caveat = Some(format!("{} did not pass: {}", ruling.rule, ruling.evidence))
            }
            None => {
                suspect.caveat = Some(format!(
                    "nothing judged {}; if it is another oracle's rule, start that oracle",
                    symptom.rule
                ))
            }
        }
    }
    if passes > most / 2 {
        suspect.standing = Standing::Withdrawn;
    }
    Ok(())
}
