//! Signals that name a joint, a parameter or a fix, in ROS's own messages. ROS must be sourced.

use super::Outcome::{Fail, Pass, Unknown};
use super::{Trace, book, x};
use crate::message::{Registry, Value, from_plain, read_yaml};

/// Adds a topic of an installed type. Samples are a time in ms and a message in YAML.
fn ros(trace: Trace, topic: &str, type_name: &str, samples: &[(i64, &str)]) -> Trace {
    let ty = Registry::from_env().get(type_name).expect("ROS should be sourced");
    let message = |yaml| from_plain(&ty, &read_yaml(yaml).unwrap()).unwrap();
    let samples: Vec<_> = samples.iter().map(|&(time_ms, yaml)| (time_ms, message(yaml))).collect();
    trace.typed(topic, ty, samples)
}

fn joints(samples: &[(i64, &str)]) -> Trace {
    ros(Trace::default(), "/joint_states", "sensor_msgs/msg/JointState", samples)
        .signal("elbow", "/joint_states.position[arm/elbow.1]")
}

/// Each event is a time in ms, a node, a list, and the value of its parameter `limits.speed`.
fn parameter(source: &str, events: &[(i64, &str, &str, &str)]) -> Trace {
    let yaml = |&(_, node, list, value): &_| {
        format!(
            "{{node: {node}, {list}_parameters: [{{name: other}}, {{name: limits.speed, value: {{{value}}}}}]}}"
        )
    };
    let texts: Vec<String> = events.iter().map(yaml).collect();
    let samples: Vec<_> =
        events.iter().zip(&texts).map(|(event, text)| (event.0, text.as_str())).collect();
    let trace = x(&[1.0, 1.0, 1.0]);
    ros(trace, "/parameter_events", "rcl_interfaces/msg/ParameterEvent", &samples)
        .signal("limit", source)
}

#[test]
fn a_joint_is_found_by_name_whatever_the_order() {
    let trace = joints(&[
        (0, "{name: [arm/elbow.1, wrist], position: [1, 9]}"),
        (100, "{name: [gripper], position: [9]}"),
        (200, "{name: [wrist, arm/elbow.1], position: [9, 2]}"),
    ]);
    assert_eq!(trace.expect(Pass, "always elbow <= 3").margin, 1.0);
    assert_eq!(trace.evidence("always elbow < 2"), "elbow < 2 did not hold at 0.20 s: elbow was 2");
}

#[test]
fn a_joint_without_one_value_proves_nothing() {
    let evidence = joints(&[(0, "{name: [wrist], position: [0]}")])
        .expect(Unknown, "always elbow < 1")
        .evidence;
    assert_eq!(evidence, "elbow has no samples: /joint_states never named `arm/elbow.1`");
    for message in ["{name: [arm/elbow.1]}", "{name: [arm/elbow.1, arm/elbow.1], position: [0, 9]}"]
    {
        joints(&[(0, message)]).expect(Unknown, "always elbow < 1");
    }
}

#[test]
fn a_trajectory_names_its_joints_further_up() {
    let message = "{joint_names: [a, '7'], points: [{positions: [1, 2]}, {positions: [3, 4]}]}";
    let goal = |source| {
        ros(Trace::default(), "/goal", "trajectory_msgs/msg/JointTrajectory", &[(0, message)])
            .signal("p", source)
    };
    goal("/goal.points[1].positions['7']").expect(Pass, "always p == 4");
    let refusal = goal("/goal.points.positions[a]").bind(&[], &[]).unwrap_err();
    assert!(refusal.to_string().contains("give each array on the way an index"));
}

#[test]
fn a_parameter_has_its_current_value() {
    let trace = parameter(
        "smoother:limits.speed",
        &[
            (0, "/smoother", "new", "type: 3, double_value: 1.5"),
            (50, "/other", "changed", "type: 3, double_value: 0"),
            (150, "/smoother", "changed", "type: 2, integer_value: 1"),
        ],
    );
    trace.expect(Pass, "always x <= limit");
    assert_eq!(
        trace.evidence("always x < limit"),
        "x < limit did not hold from 0.15 s to 0.20 s: x was 1 and limit was 1"
    );
}

#[test]
fn a_parameter_may_be_a_bool_an_array_or_one_element() {
    let once = |source, value| parameter(source, &[(0, "/n", "new", value)]);
    let array = "type: 8, double_array_value: [2, 0.5]";
    once("/n:limits.speed", "type: 1, bool_value: true").expect(Pass, "always limit == 1");
    once("/n:limits.speed[0]", array).expect(Pass, "always x < limit");
    assert!(
        once("/n:limits.speed", array).evidence("always x < limit").ends_with("limit[1] was 0.5")
    );
    once("/n:limits.speed[2]", array).expect(Unknown, "always x < limit");
}

#[test]
fn a_parameter_that_is_absent_deleted_or_text_proves_nothing() {
    let set = (0, "/n", "new", "type: 3, double_value: 2");
    let rule = "always x < limit";
    let evidence = parameter("/m:limits.speed", &[set]).expect(Unknown, rule).evidence;
    assert_eq!(evidence, "limit has no samples: /parameter_events never gave `limits.speed` of /m");
    for later in [(50, "/n", "deleted", ""), (50, "/n", "changed", "type: 4, string_value: fast")] {
        parameter("/n:limits.speed", &[set, later]).expect(Unknown, rule);
    }
}

#[test]
fn the_book_lists_its_parameters_and_rules() {
    let signals = [("a", "/n:top[0]"), ("b", "n:top[1]"), ("c", "/ns/m:a.b")];
    let listed = book(&signals, &[], &[("z", "always a < b"), ("y", "always c > 0")]).unwrap();
    let parameters = listed.own_parameters().into_iter().map(|(_, name)| name);
    assert_eq!(
        std::collections::BTreeSet::from_iter(parameters),
        ["/n:top".into(), "/ns/m:a.b".into()].into()
    );
    assert_eq!(listed.topics(), ["*", "/parameter_events"]);
    for source in ["/n:", ":top", "/n:top[first]", "/n:top[0"] {
        assert!(book(&[("a", source)], &[], &[]).is_err(), "{source}");
    }
}

#[test]
fn a_receiver_without_a_fix_is_nowhere() {
    let gps = |status| {
        let message = format!("{{status: {{status: {status}}}, latitude: 48, longitude: 11}}");
        ros(Trace::default(), "/fix", "sensor_msgs/msg/NavSatFix", &[(0, &message)])
            .signal("fix", "/fix")
    };
    gps(0).expect(Pass, "always distance(fix, 48, 11) == 0");
    gps(-1).expect(Unknown, "always distance(fix, 48, 11) == 0");
}

#[test]
fn a_vector_and_a_quaternion_are_found_inside_a_message() {
    let message = "{orientation: {x: 1, w: 1}, angular_velocity: {x: 3, z: 4}}";
    let trace = ros(Trace::default(), "/imu", "sensor_msgs/msg/Imu", &[(0, message)])
        .signal("q", "/imu.orientation")
        .signal("spin", "/imu.angular_velocity");
    trace.expect(Pass, "always near(tilt(q), 90deg, 1e-9) and yaw(q) == 0 and norm(spin) == 5");
    trace.expect(Fail, "always norm(spin) < 5");
}

#[test]
fn messages_are_counted_from_none_and_a_duration_is_its_seconds() {
    let span = |sec, nanosec| vec![Value::Int(sec), Value::Uint(nanosec)];
    let ty = ("builtin_interfaces/msg/Duration", "int32 sec\nuint32 nanosec");
    let trace =
        |samples: Vec<_>| x(&[1.0, 2.0, 3.0]).topic("/span", ty, samples).signal("span", "/span");
    trace(vec![]).expect(Pass, "always count(span) == 0 and x > 0");
    let heard = || trace(vec![(50, span(1, 500_000_000)), (150, span(2, 0))]);
    heard().expect(Fail, "always count(span) == 0 and x > 0");
    heard().expect(Pass, "always count(span) <= 2 and eventually count(span) == 2");
    assert_eq!(heard().expect(Pass, "always span >= 1").margin, 0.5);
}

#[test]
fn a_text_is_one_where_it_is_as_the_signal_says() {
    let frames = [(0, "{frame_id: odom}"), (100, "{frame_id: map}")];
    let trace = ros(Trace::default(), "/h", "std_msgs/msg/Header", &frames)
        .signal("in_odom", "/h.frame_id == 'odom'");
    assert_eq!(
        trace.evidence("always in_odom == 1"),
        "in_odom == 1 did not hold at 0.10 s: in_odom was 0"
    );
    let events = [(0, "/base", "new", "type: 4, string_value: slow")];
    parameter("/base:limits.speed == slow", &events).expect(Pass, "always limit == 1");
    parameter("/base:limits.speed == fast", &events).expect(Fail, "always limit == 1");
}
