//! Passes that take away whole cases and steps.

use std::cmp::Reverse;

use super::search::fewest;
use super::times::GAP_NS;
use super::{Late, Shrinker, Test};
use crate::case::{Case, Chain, MILLISECOND_NS, Step, StepKind};
use crate::mutate::Strain;

const MOST_LONE: usize = 6;
/// About when a reset comes: at once, after the usual watch, or after a long one.
const CANCEL_TIMES_NS: [i64; 3] =
    [10 * MILLISECOND_NS, 100 * MILLISECOND_NS, 1_000 * MILLISECOND_NS];

impl<T: Test> Shrinker<'_, T> {
    pub(super) fn drop_history(&mut self) -> Result<(), Late> {
        let history = self.best.history.clone();
        fewest(history.len(), |kept| {
            let cases = history.iter().zip(kept.iter().rev()).filter(|(_, kept)| **kept);
            self.offer_edit(|chain| chain.history = cases.map(|(case, _)| case.clone()).collect())
        })
    }

    /// A goal pre-empts the one before it, so in a run of goals a cancellation takes effect only by
    /// luck, and dropping steps changes the luck. Alone it needs none.
    fn try_lone_cancellations(&mut self) -> Result<(), Late> {
        let goals = Vec::from_iter(
            self.best.steps().filter(|step| step.port.kind == StepKind::Goal).cloned(),
        );
        let cancelled = goals.iter().rev().filter(|goal| goals.len() > 1 && goal.length_ns > 0);
        for goal in cancelled.take(MOST_LONE) {
            let value =
                self.input(goal).map_or(goal.value.clone(), |input| input.blank(&goal.value));
            if self.offer(Case { steps: vec![Step { value, ..goal.clone() }] }.into())? {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn drop_steps(&mut self) -> Result<(), Late> {
        self.try_lone_cancellations()?;
        let whole = self.best.clone();
        let count = whole.steps().count();
        let mut wild = vec![false; count];
        for (place, _, strain) in self.differences(&whole) {
            wild[place] |= strain >= Strain::Wild;
        }
        // A case ends where the robot died, so its last step is the likeliest of all.
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|&place| Reverse((place + 1 == count, wild[place], place)));
        fewest(count, |kept| {
            let mut keep = vec![false; count];
            order.iter().zip(kept).for_each(|(&place, &kept)| keep[place] = kept);
            Ok(keep.contains(&true) && self.offer(keeping(&whole, |place| keep[place]))?)
        })?;
        // One step may undo another, which the search above takes no account of.
        for place in (0..self.best.steps().count()).rev() {
            if self.best.steps().count() > 1 {
                self.offer(keeping(&self.best, |other| other != place))?;
            }
        }
        while !self.best.history.is_empty() && self.drop_last_reset()? {}
        while !self.best.case.steps.is_empty() && self.offer_edit(waiting_for_last_step)? {}
        Ok(())
    }

    /// A reset may be there only because it cancels a goal, which the goal's own step can do.
    fn drop_last_reset(&mut self) -> Result<bool, Late> {
        if self.offer_edit(without_last_reset)? {
            return Ok(true);
        }
        let last = self.best.history.last();
        if !last.is_some_and(|case| case.steps.iter().any(is_left_running)) {
            return Ok(false);
        }
        for after_ns in CANCEL_TIMES_NS {
            let dropped = self.offer_edit(|chain| {
                let steps = chain.history.last_mut().into_iter().flat_map(|case| &mut case.steps);
                steps
                    .filter(|step| is_left_running(step))
                    .for_each(|goal| goal.length_ns = after_ns);
                without_last_reset(chain);
            })?;
            if dropped {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_left_running(step: &Step) -> bool {
    step.port.kind == StepKind::Goal && step.length_ns == 0
}

fn keeping(chain: &Chain, keeps: impl Fn(usize) -> bool) -> Chain {
    let (mut chain, mut places) = (chain.clone(), 0..);
    for case in chain.cases_mut() {
        case.steps.retain(|_| places.next().is_some_and(&keeps));
    }
    chain
}

fn without_last_reset(chain: &mut Chain) {
    if let Some(mut joined) = chain.history.pop() {
        let start_ns = joined.end_ns() + GAP_NS;
        let later = chain.case.steps.drain(..);
        joined.steps.extend(later.map(|step| Step { at_ns: step.at_ns + start_ns, ..step }));
        chain.case = joined;
    }
}

/// A step may be there only to make the case last longer.
fn waiting_for_last_step(chain: &mut Chain) {
    let end_ns = chain.case.end_ns();
    chain.case.steps.pop();
    let freed_ns = end_ns - chain.case.end_ns();
    if freed_ns > 0 {
        chain.watch_ns = chain.watch_ns.max(2 * GAP_NS) + freed_ns;
    }
}
