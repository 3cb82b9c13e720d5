//! The checks that look at one message at a time.

use super::*;

const ZERO: &str = "orientation: {w: 0}";

#[test]
fn a_check_that_applies_to_nothing_gives_no_ruling() {
    let (run, examiner) = (Run::one("std_msgs/String", "data: hello"), examiner());
    let rulings = examiner.rulings(run.examine(&examiner), &[]);
    let names = Vec::from_iter(rulings.iter().map(|ruling| &ruling.rule));
    assert_eq!(names, ["finite", "crash", "hang", "memory", "sanitizer"]);
    assert!(rulings.iter().all(|ruling| ruling.outcome == Pass));
}

#[test]
fn an_image_is_judged_without_its_pixels() {
    let run = Run::one("sensor_msgs/Image", "data: [1, 2, 3]");
    let (channel, ty) = &run.0[0];
    assert!(examiner().start(0).skim(channel, ty, 1, &channel.data[..20]));
}

#[test]
fn a_message_that_was_missed_keeps_a_check_from_passing() {
    let examiner = examiner();
    let mut examination = Run::one(IMU, "").examine(&examiner);
    examination.miss("it was cut short");
    let rulings = examiner.rulings(examination, &[]);
    assert_eq!((&*rulings[1].rule, rulings[1].outcome), ("quaternion", Unknown));
}

#[test]
fn nan_in_a_parameter_event_is_not_the_robots_state() {
    let event = at(10, "changed_parameters: [{value: {double_value: .nan}}]");
    let run = Run::one(IMU, "").topic("/parameter_events", "rcl_interfaces/ParameterEvent", event);
    run.expect("finite", Pass);
}

#[test]
fn a_quaternion_of_the_wrong_length_fails_at_any_depth() {
    let path = "poses: [{}, {pose: {orientation: {w: 2}}}]";
    let ruling = Run::one("nav_msgs/Path", path).expect("quaternion", Fail);
    assert_eq!(ruling.evidence, "/t.poses.pose.orientation had length 2, not 1, at 0.01 s");
    assert_eq!(ruling.margin, -0.99);
    Run::one("geometry_msgs/Quaternion", "w: 1.0e300").expect("quaternion", Fail);
}

#[test]
fn a_rounded_quaternion_passes() {
    Run::one(IMU, "orientation: {z: 0.71, w: 0.71}").expect("quaternion", Pass);
}

#[test]
fn an_orientation_that_is_not_meant_to_be_used_is_not_judged() {
    let imu = format!("{ZERO}, orientation_covariance: [-1, 0, 0, 0, 0, 0, 0, 0, 0]");
    Run::one(IMU, &imu).expect_no("quaternion");
    Run::one("visualization_msgs/Marker", &format!("pose: {{{ZERO}}}")).expect_no("quaternion");
}

#[test]
fn a_bad_quaternion_is_the_robots_fault_only_once_it_passes_it_on() {
    let sent = || Run::default().input("/in", IMU, at(5, ZERO));
    sent().expect_no("quaternion");
    sent().topic("/out", IMU, at(10, ZERO)).expect("quaternion", Fail);
}

#[test]
fn a_message_with_nan_is_left_to_finite_and_passes_nothing() {
    let bad = format!("{ZERO}, angular_velocity: {{x: .nan}}");
    let run = Run::of(IMU, [at(10, ""), at(20, &bad)].concat());
    run.expect("finite", Fail);
    run.expect("quaternion", Unknown);
    run.expect("covariance", Unknown);
}

fn covariance(cells: &str) -> Run {
    Run::one(IMU, &format!("angular_velocity_covariance: [{cells}]"))
}

#[test]
fn a_matrix_that_is_no_covariance_fails() {
    for (cells, flaw) in [
        ("1, 0, 0, 0, -2, 0, 0, 0, 1", "negative variance -2 in row 1"),
        ("1, 0.5, 0, 0, 1, 0, 0, 0, 1", "not symmetric in row 1, column 0"),
        ("1, 2, 0, 2, 1, 0, 0, 0, 1", "semi-definite"),
        ("1, -0.6, -0.6, -0.6, 1, -0.6, -0.6, -0.6, 1", "semi-definite"),
        ("0, 1.0e308, 0, 1.0e308, 0, 0, 0, 0, 0", "semi-definite"),
    ] {
        let evidence = covariance(cells).expect("covariance", Fail).evidence;
        assert!(evidence.contains(flaw), "{evidence}");
    }
    let pose = format!("pose: {{covariance: [{}-1]}}", "0, ".repeat(35));
    Run::one(ODOMETRY, &pose).expect("covariance", Fail);
}

#[test]
fn unknown_absent_singular_rounded_and_huge_covariances_pass() {
    for cells in [
        "0, 0, 0, 0, 0, 0, 0, 0, 0",
        "-1, 0, 0, 0, -1, 0, 0, 0, -1",
        "1, 1, 1, 1, 1, 1, 1, 1, 1",
        "1, 0.5000001, 1.0e-18, 0.5, 1, 0, 0, 0, -1.0e-15",
        "1.0e308, 1.0e307, 0, 1.0e307, 1.0e308, 0, 0, 0, 1.0e-9",
    ] {
        covariance(cells).expect("covariance", Pass);
    }
}
