//! `stamps`, and what excuses a stamp that runs backwards.

use super::*;

/// A message every 100 ms, with these stamps.
fn stamped(stamps_ms: &[i64]) -> Samples {
    let headers = stamps_ms.iter().map(|&stamp_ms| header(stamp_ms, "base"));
    (100..).step_by(100).zip(headers).collect()
}

#[test]
fn a_stamp_that_runs_backwards_fails() {
    let ruling = Run::of(IMU, stamped(&[0, 900, 400])).expect("stamps", Fail);
    assert_eq!(ruling.evidence, "/t.header.stamp went back by 0.5 s for base at 0.30 s");
    Run::of("sensor_msgs/Image", stamped(&[90, 60, 30])).expect("stamps", Fail);
}

#[test]
fn repeated_overtaken_unset_and_carried_over_stamps_pass() {
    let messages = [at(0, &header(9000, "base")), stamped(&[0, 0, 100, 80]), at(900, "")];
    Run::of(IMU, messages.concat()).expect("stamps", Pass);
}

#[test]
fn each_frame_and_each_group_of_joints_has_its_own_order() {
    let frames = [at(10, &header(900, "left")), at(20, &header(0, "right"))];
    Run::of(IMU, frames.concat()).expect("stamps", Pass);
    let joint = |name, stamp_ms| at(10, &format!("{}, name: [{name}]", header(stamp_ms, "")));
    Run::of(JOINTS, [joint("arm", 900), joint("hand", 0)].concat()).expect("stamps", Pass);
}

#[test]
fn each_pair_of_frames_in_tf_has_its_own_order() {
    let transform = REGISTRY.get("geometry_msgs/TransformStamped").unwrap();
    let mut ty =
        (*MessageType::parse("tf2_msgs/msg/TFMessage", "bool[] transforms").unwrap()).clone();
    ty.fields[0].element = crate::message::Element::Message(transform);
    let tf = |topic, child: &str| {
        let one = |stamp_ms, child| {
            format!("transforms: [{{{}, child_frame_id: {child}}}]", header(stamp_ms, "base"))
        };
        let samples = vec![(10, one(900, "left")), (20, one(0, child))];
        Run::default().typed(topic, Arc::new(ty.clone()), samples)
    };
    tf("/tf", "right").expect("stamps", Pass);
    assert!(tf("/tf", "left").expect("stamps", Fail).evidence.contains("base to left"));
    tf("/tf_static", "left").expect_no("stamps");
}

#[test]
fn the_start_of_a_trajectory_is_no_date() {
    Run::of("trajectory_msgs/JointTrajectory", stamped(&[900, 0])).expect_no("stamps");
}

#[test]
fn a_node_is_not_blamed_for_the_stamps_that_it_was_sent() {
    let after = |sent: &[i64]| Run::of(IMU, stamped(&[901, 401])).input("/in", IMU, stamped(sent));
    after(&[900, 400]).expect("stamps", Pass);
    after(&[401]).expect("stamps", Pass);
    after(&[380]).expect("stamps", Pass);
    after(&[100, 200]).expect("stamps", Fail);
    Run::of(IMU, stamped(&[900, -99_800])).input("/in", IMU, at(50, "")).expect("stamps", Pass);
}

#[test]
fn a_stamp_that_ran_ahead_and_came_back_to_one_sent_on_time_fails() {
    let sent = at(200, &header(200, "base"));
    Run::of(IMU, stamped(&[700, 215])).input("/in", IMU, sent).expect("stamps", Fail);
}

#[test]
fn a_service_may_reset_the_clock() {
    Run::of(IMU, stamped(&[900, 0])).call(150).expect("stamps", Pass);
}
