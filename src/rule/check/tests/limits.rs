//! The checks that hold a robot to limits that it states itself.

use super::*;

const URDF: &str = r#"<robot name="lab">
  <joint name="elbow" type="revolute"><limit lower="-1" upper="2" velocity="3" effort="10"/></joint>
  <joint name="wheel" type="continuous"><limit lower="-1" upper="1" velocity="0"/></joint>
  <joint name="slide" type="prismatic"><limit effort="0" velocity="0"/></joint>
  <ros2_control><joint name="elbow"><limit effort="1"/></joint></ros2_control>
</robot>"#;

#[track_caller]
fn arm(urdf: &str, state: &str, outcome: Outcome) -> Ruling {
    let mut examiner = examiner();
    examiner.set_urdf(urdf);
    let run = Run::one(JOINTS, &format!("name: [wheel, slide, stranger, elbow], {state}"));
    run.expect_of(&examiner, "joint_limits", outcome)
}

#[test]
fn a_joint_past_any_of_its_limits_fails() {
    assert_eq!(
        arm(URDF, "position: [0, 0, 0, 2.1]", Fail).evidence,
        "/t.position[elbow] was 2.1, outside the URDF's -1 to 2, at 0.01 s"
    );
    assert!(arm(URDF, "velocity: [0, 0, 0, -3.2]", Fail).margin < 0.0);
    arm(URDF, "effort: [0, 0, 0, 11]", Fail);
}

#[test]
fn a_joint_against_its_stop_or_without_a_limit_passes() {
    let state = "position: [9, 9, 9, 2.005], velocity: [9, 9, 9, 3.1], effort: [9, 9, 9, .nan]";
    assert!(arm(URDF, state, Pass).margin > 0.0);
}

#[test]
fn joints_are_not_judged_without_a_urdf_and_unknown_with_a_broken_one() {
    Run::one(JOINTS, "name: [elbow], position: [9]").expect_no("joint_limits");
    for urdf in ["<robot>", "<sdf/>", &URDF.replace("\"3\"", "\"${v}\"")] {
        assert!(arm(urdf, "", Unknown).evidence.starts_with("the URDF could not be read: "));
    }
}

fn scan(ranges: &str) -> Run {
    let scan = format!("range_min: 0.12, range_max: 3.5, ranges: [{ranges}]");
    Run::one("sensor_msgs/LaserScan", &scan)
}

#[test]
fn readings_that_a_driver_means_to_be_discarded_pass() {
    scan("1, 0, 0.05, -1, .nan, .inf, -.inf, 4.2, 4.5, 65.535, 65.535, 65.533")
        .expect("scan", Pass);
    Run::one("sensor_msgs/Range", "min_range: 1, max_range: 1, range: -.inf").expect("scan", Pass);
}

#[test]
fn readings_that_are_neither_measurements_nor_codes_fail() {
    let ruling = scan("120, 350, 121, 800, 910").expect("scan", Fail);
    assert_eq!(
        ruling.evidence,
        "/t.ranges read 910 m, though its range is 0.12 to 3.5 m, at 0.01 s"
    );
    assert_eq!(ruling.subject, "/t");
    scan("1, -0.3").expect("scan", Fail);
}

#[test]
fn a_range_that_ends_before_it_begins_fails() {
    Run::one("sensor_msgs/Range", "min_range: 2, max_range: 1").expect("scan", Fail);
}

fn settings(settings: &[&str]) -> Run {
    let definition = include_str!("../../../../msg/Setting.msg");
    let ty = MessageType::parse("robofuzz/msg/Setting", definition).unwrap();
    let samples = settings.iter().flat_map(|setting| at(10, setting));
    Run::one(IMU, "").typed("/robofuzz/settings", ty, samples.collect())
}

#[test]
fn a_parameter_that_is_refused_but_applied_fails_by_name_and_one_out_of_range_by_node() {
    let run = settings(&[
        "name: '/n:a', accepted: false, asked: '9', before: '1', after: '9'",
        "name: '/n:b', accepted: true, after: '9', numbers: [9], range: [0, 5]",
        "name: '/n:c', accepted: true, after: '.nan', numbers: [.nan], range: [0, 5]",
    ]);
    let rulings = run.rulings(&examiner(), "parameters");
    assert_eq!(
        Vec::from_iter(rulings.iter().map(|ruling| (&*ruling.subject, &*ruling.evidence))),
        [
            ("/n:a", "/n:a refused 9, yet changed to it from 1 at 0.01 s"),
            (
                "/n ignores ranges",
                "/n:b accepted 9, outside its range of 0 to 5, at 0.01 s (also /n:c)"
            ),
        ]
    );
    run.expect("finite", Pass);
}

#[test]
fn a_parameter_that_keeps_its_word_passes() {
    let run = settings(&[
        "accepted: false, asked: '9', before: '1', after: '1'",
        "accepted: false, asked: '1', before: '1', after: '1'",
        "accepted: false, asked: '9', before: '1', after: '2'",
        "accepted: true, asked: '9', after: '5', numbers: [5], range: [0, 5]",
        "accepted: true, numbers: [5.0000000001], range: [0, 5]",
        "accepted: true, numbers: [.nan]",
    ]);
    run.expect("parameters", Pass);
}
