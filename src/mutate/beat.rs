//! Steps in relative time, so that one can be moved, dropped or lengthened and the rest follow.

use super::{Composer, Input};
use crate::case::{Case, Step, StepKind, lifecycle};
use crate::message::Value;

/// How many steps a managed node may get while it is not active, before it is activated again.
const MOST_STEPS_ASLEEP: usize = 4;
/// A lag that brings any step forward to the start of the one before it.
const NO_GAP_NS: i64 = i64::MIN / 2;

#[derive(Debug, Clone)]
pub struct Beat {
    /// Its `at_ns` is ignored.
    pub step: Step,
    /// After the usual gap from the step before: positive is a silence, negative an overlap.
    pub(super) lag_ns: i64,
    /// How far its stamps are behind those of the last step on its input, if they are tied to them.
    pub(super) behind_ns: Option<i64>,
}

impl From<Step> for Beat {
    fn from(step: Step) -> Self {
        Self { step, lag_ns: 0, behind_ns: None }
    }
}

impl Beat {
    pub fn new(input: &Input, value: Value) -> Self {
        Step::once(input.port.clone(), value).into()
    }

    /// Starts together with the step before it.
    pub fn at_once(self) -> Self {
        self.after(NO_GAP_NS)
    }

    pub fn after(self, lag_ns: i64) -> Self {
        Self { lag_ns, ..self }
    }

    pub(super) fn stamped_behind(self, behind_ns: i64) -> Self {
        Self { behind_ns: Some(behind_ns), ..self }
    }
}

impl Composer {
    /// When a step that follows `step` starts, if it has no lag.
    fn usual_start_ns(&self, step: &Step) -> i64 {
        // A fault matters for what happens during it.
        let length_ns = if step.port.kind.disturbs() { 0 } else { step.length_ns };
        step.at_ns + length_ns.max(self.timing.every.0)
    }

    /// Holds a message, or ends a goal or a fault, after about that long. Other steps have no length.
    pub fn lasting(&self, mut beat: Beat, length_ns: i64) -> Beat {
        let (step, every_ns) = (&mut beat.step, self.timing.every.0);
        let length_ns = length_ns.min(self.timing.hold.0);
        (step.length_ns, step.period_ns) = match step.port.kind {
            StepKind::Publish if length_ns >= every_ns => {
                (length_ns / every_ns * every_ns, every_ns)
            }
            kind if kind.is_ended() => (length_ns, 0),
            _ => (0, 0),
        };
        beat
    }

    /// `steps` are in order of their start.
    pub fn beats(&self, steps: &[Step]) -> Vec<Beat> {
        let mut usual_ns = 0;
        let beat = |step: &Step| {
            let lag_ns = step.at_ns - std::mem::replace(&mut usual_ns, self.usual_start_ns(step));
            Beat::from(step.clone()).after(lag_ns)
        };
        steps.iter().map(beat).collect()
    }

    /// When each beat starts. All silences together last no longer than `timing.pause`, beyond
    /// those no longer than a hold.
    fn starts_ns(&self, beats: &[Beat]) -> Vec<i64> {
        let (mut starts, mut spare_ns) = (Vec::new(), self.timing.pause.0);
        let (mut at_ns, mut usual_ns, mut end_ns) = (0, 0, 0);
        for Beat { step, lag_ns, .. } in beats {
            if !starts.is_empty() {
                let brief_ns = self.timing.hold.min(self.timing.pause).0;
                at_ns =
                    (usual_ns + lag_ns).clamp(at_ns, usual_ns.max(end_ns + spare_ns.max(brief_ns)));
                if at_ns > usual_ns.max(end_ns + brief_ns) {
                    spare_ns -= at_ns - end_ns;
                }
            }
            starts.push(at_ns);
            usual_ns = at_ns + self.usual_start_ns(step) - step.at_ns;
            end_ns = end_ns.max(at_ns + step.length_ns);
        }
        starts
    }

    /// Whether a case of these beats has no room for `more` of them.
    pub fn is_full(&self, beats: &[Beat], more: usize) -> bool {
        let last_ns = self.starts_ns(beats).last().copied().unwrap_or(0);
        beats.len() + more > self.room() || (self.packs() && last_ns >= self.span_ns())
    }

    /// Gives each step its time. Steps beyond `timing.steps` are dropped.
    pub fn lay_out(&self, beats: Vec<Beat>) -> Case {
        let mut beats = self.awake(beats);
        beats.truncate(self.timing.steps);
        let starts_ns = self.starts_ns(&beats);
        // Each step, with the time that its stamps show if nothing else has moved them.
        let mut laid: Vec<(Step, i64)> = Vec::new();
        for (Beat { mut step, behind_ns, .. }, at_ns) in beats.into_iter().zip(starts_ns) {
            step.at_ns = at_ns;
            let last = laid.iter().rfind(|(last, _)| last.port == step.port);
            let mut shown_ns = at_ns;
            if let (Some(behind_ns), Some((_, last_ns)), Some(input)) =
                (behind_ns, last, self.input(&step.port))
            {
                shown_ns = last_ns - behind_ns;
                step.value = input.restamped(&step.value, shown_ns - at_ns);
            }
            laid.push((step, shown_ns));
        }
        Case { steps: laid.into_iter().map(|(step, _)| step).collect() }
    }

    /// Adds the steps that keep managed nodes active for most of a case.
    fn awake(&self, beats: Vec<Beat>) -> Vec<Beat> {
        let managed = self.inputs.iter().filter(|input| input.port.kind == StepKind::Transition);
        // For each, how many steps it has had since it was last active.
        let mut nodes: Vec<_> =
            managed.map(|node| (node, node.dormant.then_some(MOST_STEPS_ASLEEP))).collect();
        let mut all = Vec::new();
        for beat in beats {
            let input = self.input(&beat.step.port);
            for (node, asleep) in &mut nodes {
                if beat.step.port == node.port {
                    *asleep = (lifecycle::id(&beat.step.value) != lifecycle::ACTIVE).then_some(0);
                } else if let Some(count) = asleep
                    && input.is_some_and(|input| {
                        input.port.kind != StepKind::Transition && input.is_beside(node)
                    })
                {
                    *count += 1;
                    if *count > MOST_STEPS_ASLEEP && all.len() + 1 < self.timing.steps {
                        all.extend(self.transition(node, lifecycle::ACTIVE));
                        *asleep = None;
                    }
                }
            }
            all.push(beat);
        }
        all
    }
}
