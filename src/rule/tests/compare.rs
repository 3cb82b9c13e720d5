//! The comparison of a signal `a` with a twin's `b`.

use super::Outcome::{Fail, Pass, Unknown};
use super::{INF, Judge, MS, NAN, Ruling, Trace, book};
use crate::rule::{Comparison, Noises};
use crate::trace::{Event, EventKind};

fn judge(trace: &Trace, within: Option<f64>) -> Judge {
    let signals = Vec::from_iter(trace.signals.iter().map(|(name, source)| (&**name, &**source)));
    let (signal, other, twin) = ("a".into(), "b".into(), "twin".into());
    let comparison = Comparison { signal, other, twin, within, delay_ns: 200 * MS };
    Judge::new(book(&signals, &[], &[]).unwrap().with_comparisons(vec![comparison]), &trace.types)
        .unwrap()
}

fn both(a: &[f64], b: &[f64]) -> Trace {
    Trace::default().with("a", a).with("b", b)
}

fn ruling(trace: &Trace) -> Ruling {
    judge(trace, Some(0.1)).judge(&trace.recording).remove(0)
}

/// A ramp from 0 to 5 that starts at that sample.
fn ramp(start: i32) -> Vec<f64> {
    (0..20).map(|n| f64::from((n - start).clamp(0, 5))).collect()
}

#[test]
fn either_side_may_lag_by_the_delay_and_no_more() {
    for (a, b, outcome) in [(2, 4, Pass), (4, 2, Pass), (2, 7, Fail), (7, 2, Fail)] {
        assert_eq!(ruling(&both(&ramp(a), &ramp(b))).outcome, outcome, "{a} {b}");
    }
}

#[test]
fn a_failure_names_both_values_and_has_both_curves() {
    assert!((ruling(&both(&[1.0; 6], &[1.04; 6])).margin - 0.06).abs() < 1e-9);
    let Ruling { rule, evidence, detail, .. } = ruling(&both(&[1.0; 7], &[1.5; 7]));
    assert_eq!(
        evidence,
        "the twin twin was more than 0.1 off from 0.00 s to 0.60 s: a was 1 and b was 1.5"
    );
    assert_eq!((&*rule, &*detail.kind, detail.curves.len()), ("a_matches_twin", "discrepancy", 2));
}

#[test]
fn what_is_not_finite_matches_only_its_like() {
    for (a, b, outcome) in
        [(INF, INF, Pass), (NAN, NAN, Pass), (INF, 3.5, Fail), (0.0, NAN, Fail), (INF, -INF, Fail)]
    {
        assert_eq!(ruling(&both(&[a; 6], &[b; 6])).outcome, outcome, "{a} {b}");
    }
}

#[test]
fn arrays_go_element_by_element() {
    let with =
        |b: &[f32]| ruling(&Trace::default().array("a", &[&[1.0, 2.0][..]; 6]).array("b", &[b; 6]));
    assert_eq!(with(&[1.0, 2.0]).outcome, Pass);
    assert!(with(&[1.0, 9.0]).evidence.ends_with("a[1] was 2 and b[1] was 9"));
    assert!(with(&[1.0]).evidence.ends_with("b had 1 elements"));
}

#[test]
fn silence_or_a_crash_is_no_pass() {
    assert_eq!(ruling(&both(&[1.0; 6], &[])).outcome, Fail);
    assert_eq!(ruling(&both(&[], &[])).outcome, Unknown);
    assert_eq!(ruling(&both(&[1.0], &[9.0])).outcome, Unknown);
    let mut crashed = both(&[1.0; 6], &[9.0; 6]);
    let (subject, detail) = Default::default();
    crashed.recording.events.push(Event { kind: EventKind::Crash, time_ns: 0, subject, detail });
    assert_eq!(ruling(&crashed).outcome, Unknown);
}

#[test]
fn a_learnt_tolerance_is_a_few_times_what_repeats_show_and_grows_with_the_signal() {
    let (first, second) = (both(&[1.0; 6], &[1.0; 6]), both(&[1.0; 6], &[1.01; 6]));
    let (mut judge, mut noises) = (judge(&first, None), Noises::new());
    assert_eq!(judge.judge(&first.recording)[0].outcome, Unknown);
    judge.learn([&first.recording, &second.recording], &mut noises);
    judge.tolerate(&noises);
    for (a, b, outcome) in
        [(1.0, 1.02, Pass), (1.0, 1.04, Fail), (100.0, 102.0, Pass), (1.0, 1e9, Fail)]
    {
        assert_eq!(judge.judge(&both(&[a; 6], &[b; 6]).recording)[0].outcome, outcome, "{a} {b}");
    }
}
