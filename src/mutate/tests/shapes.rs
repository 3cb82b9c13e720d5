//! Inputs whose messages differ from what the profile's paths or the type's defaults suggest.

use rand::SeedableRng;

use super::lab::{Fields, Lab, message};
use crate::case::Step;
use crate::mutate::{Change, Random};

#[test]
fn a_path_and_a_seed_serve_a_type_and_its_stamped_form() {
    let profile =
        "inputs: [{topic: /in, fields: {linear.x: {min: 1, max: 2}}, seeds: [{linear: {x: 1.5}}]}]";
    for (ty, path) in [("Twist", "linear.x"), ("TwistStamped", "twist.linear.x")] {
        let input = Lab::default()
            .topic("/in", &format!("geometry_msgs/msg/{ty}"))
            .inputs(profile)
            .remove(0);
        let value = input.ordinary(1.0, &mut Random::seed_from_u64(1));
        assert_eq!(Fields(&input.port.ty, &input.seeds[0]).number(path), 1.5);
        assert!((1.0..=2.0).contains(&Fields(&input.port.ty, &value).number(path)));
    }
}

#[test]
fn an_element_varies_only_in_the_seeds_that_have_it() {
    let profile = "inputs: [{topic: /in, fields: {'position[1]': {}, 'effort[0]': {}}, seeds: [{position: [1, 2]}, {effort: [3]}]}]";
    let input = Lab::default().topic("/in", "sensor_msgs/msg/JointState").inputs(profile).remove(0);
    let random = &mut Random::seed_from_u64(1);
    let values =
        (0..100).map(|_| input.mutated(&input.ordinary(1.0, random), Change::Hostile, random));
    let mut shapes = Vec::from_iter(values.map(|value| {
        assert!(input.permits(&value));
        ["position", "effort"].map(|path| Fields(&input.port.ty, &value).length(path))
    }));
    shapes.sort_unstable();
    shapes.dedup();
    assert_eq!(shapes, [[0, 1], [2, 0]]);
}

#[test]
fn differences_count_from_the_neutral_message() {
    let ty = "geometry_msgs/msg/Vector3";
    let input = Lab::default()
        .topic("/in", ty)
        .inputs("inputs: [{topic: /in, neutral: {x: .nan, y: .nan}}]")
        .remove(0);
    let value = message(ty, "{x: .nan, y: 0}");
    assert_eq!(Vec::from_iter(input.differences(&value).iter().map(|(one, _)| one.field())), ["y"]);
    let words = Step::once(input.port.clone(), value.clone()).words(Some(input.blank(&value)));
    assert_eq!(words, "publish /in with y = 0");

    let ty = "trajectory_msgs/msg/JointTrajectory";
    let port = Lab::default().topic("/in", ty).inputs("").remove(0).port;
    let [neutral, value] =
        [2, 3].map(|x| message(ty, &format!("points: [{{positions: [1, {x}]}}]")));
    assert_eq!(
        Step::once(port, value).words(Some(neutral)),
        "publish /in with points[0].positions[1] = 3"
    );
}

#[test]
fn an_input_that_is_listed_twice_is_refused() {
    let lab = Lab::default().topic("/in", "std_msgs/msg/Bool");
    let error = lab.try_inputs("inputs: [{topic: /in}, {topic: in}]").unwrap_err().to_string();
    assert!(error.contains("inputs.1: /in is listed twice"), "{error}");
    assert!(lab.try_inputs("inputs: [{topic: /in}, {topic: '*'}]").is_ok());
}
