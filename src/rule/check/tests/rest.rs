//! What is wrong at rest is reported once, and hides nothing else.

use super::*;
use crate::trace::{Event, EventKind};

/// The examiner after it has seen `run` at rest, and what failed there.
fn after_rest(run: &Run, events: &[Event]) -> (Examiner, Vec<Ruling>) {
    let mut examiner = examiner();
    let mut rulings = examiner.rulings_at_rest(run.examine(&examiner), events);
    rulings.retain(|ruling| ruling.outcome == Fail);
    (examiner, rulings)
}

#[test]
fn a_quaternion_that_is_never_filled_is_reported_once() {
    let zero = "orientation: {w: 0}";
    let (examiner, rulings) = after_rest(&Run::one(IMU, zero), &[]);
    let [ruling] = rulings.try_into().unwrap();
    assert_eq!(ruling.subject, "at rest");
    assert_eq!(ruling.evidence, "at rest, /t.orientation had length 0, not 1, at 0.01 s");
    assert_eq!(Run::one(IMU, zero).rulings(&examiner, "quaternion"), []);
    let with = |other| Run::one(IMU, zero).topic("/other", IMU, at(10, other));
    assert!(with("").expect_of(&examiner, "quaternion", Pass).margin > 0.0);
    assert!(with(zero).expect_of(&examiner, "quaternion", Fail).subject.is_empty());
}

#[test]
fn nan_at_rest_hides_neither_another_field_nor_another_check() {
    let imu = |more: &str| Run::one(IMU, &format!("angular_velocity: {{x: .nan}}, {more}"));
    let (examiner, _) = after_rest(&imu(""), &[]);
    imu("").expect_of(&examiner, "finite", Pass);
    imu("orientation: {w: 2}").expect_of(&examiner, "quaternion", Fail);
    let ruling = imu("linear_acceleration: {z: .inf}").expect_of(&examiner, "finite", Fail);
    assert_eq!(ruling.evidence, "/t.linear_acceleration.z became infinity at 0.01 s");
}

#[test]
fn an_event_at_rest_is_reported_once_and_never_passes() {
    let events = ["a", "b", "c"].map(|subject| Event {
        kind: EventKind::Sanitizer,
        time_ns: 0,
        subject: subject.into(),
        detail: format!("a race in {subject}"),
    });
    let (examiner, rulings) = after_rest(&Run::default(), &events[..2]);
    let [ruling] = rulings.try_into().unwrap();
    assert_eq!(ruling.evidence, "at rest, a race in a; a race in b");
    let last = |events| examiner.rulings(examiner.start(0), events).pop().unwrap();
    assert_eq!(last(&events[..1]).outcome, Unknown);
    assert_eq!(last(&events).subject, "c");
}
