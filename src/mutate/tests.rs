pub mod lab;
mod meaning;
mod shapes;

use std::sync::Arc;

use rand::SeedableRng;

use super::*;
use crate::case::{Port, StepKind};
use crate::message::{FieldPath, MessageType, Registry, Value, decode, encode, read_yaml};
use crate::profile::{InputSpec, Timing};
use lab::Lab;

const EVERY_KIND: &str = "
uint8 MODE_FAST=77
uint8 mode
bool flag
int8 small
int64 large
uint64 count
float32 gain
float64 speed
string<=5 name
wstring<=3 wide
uint8[] blob
int16[<=3] few
float64[2] pair
float32[] ranges
";

fn try_input(spec: &str) -> Result<Input, InputError> {
    let ty = MessageType::parse("lab/msg/Command", EVERY_KIND).unwrap();
    let port = Arc::new(Port { kind: StepKind::Publish, name: "/command".into(), ty });
    let spec: InputSpec = read_yaml(&format!("{{topic: /command, {spec}}}")).unwrap();
    Input::new(port, &spec, false)
}

fn composer(input: &Input, timing: Timing) -> Composer {
    Composer { inputs: vec![Arc::new(input.clone())], timing, ill_typed: false, routine: None }
}

/// At most about `most` of the input's specials, each in a plain message.
fn swept(input: &Input, most: usize) -> Vec<Value> {
    let random = &mut Random::seed_from_u64(0);
    let specials = input.specials(false);
    let some = specials.iter().step_by(specials.len() / most + 1);
    some.map(|special| input.special_step(special, &input.plain(random), random).value).collect()
}

/// The messages of the sweep, of the drills and of a chain of that many variations.
fn messages(input: &Input, variations: usize) -> Vec<Value> {
    let random = &mut Random::seed_from_u64(1);
    let composer = composer(input, Timing::SHORT);
    let drills = composer.drills(&composer.inputs, random).into_iter();
    let mut cases: Vec<_> = drills.map(|drill| composer.lay_out(drill)).collect();
    let mut case = composer.fresh(random);
    for (how, _) in Variation::ALL.into_iter().cycle().take(variations) {
        case = composer.vary(&case, &composer.fresh(random), how, input, random).unwrap_or(case);
        assert!((1..=composer.timing.steps).contains(&case.steps.len()));
        cases.push(case.clone());
    }
    let steps = cases.into_iter().flat_map(|case| case.steps);
    steps.map(|step| step.value).chain(swept(input, variations * 4)).collect()
}

fn numbers(input: &Input, values: &[Value], path: &str) -> Vec<f64> {
    let path = FieldPath::parse(&input.port.ty, path).unwrap();
    let mut numbers = Vec::new();
    values.iter().for_each(|value| path.numbers(value, &mut numbers));
    numbers
}

#[test]
fn every_message_is_well_formed() {
    let input = try_input("").unwrap();
    for value in messages(&input, 2_000) {
        let cdr = encode(&input.port.ty, &value).unwrap();
        assert_eq!(decode(&input.port.ty, &cdr).unwrap(), value);
    }
}

#[test]
fn only_listed_fields_vary_and_only_within_their_bounds() {
    let input = try_input(
        "fields: {gain: {min: 0.1, max: 0.3}, small: {min: 2.5}, 'ranges[1]': {min: 1, max: 2}}, \
         seeds: [{speed: 4, gain: 0.3}]",
    )
    .unwrap();
    let values = messages(&input, 2_000);
    let within =
        |path, low, high| numbers(&input, &values, path).iter().all(|x| (low..=high).contains(x));
    assert!(
        within("gain", 0.1, 0.3) && within("small", 3.0, 127.0) && within("ranges[1]", 1.0, 2.0)
    );
    assert!(within("speed", 4.0, 4.0) && within("ranges[0]", 0.0, 0.0) && within("mode", 0.0, 0.0));
    assert!(values.iter().all(|value| input.permits(value)));
    assert!(!input.permits(&input.port.ty.default_value()));
}

#[test]
fn a_bounded_field_is_not_finite_only_when_asked() {
    let input = try_input("fields: {speed: {min: -1, max: 1, non_finite: true}}").unwrap();
    let speeds = numbers(&input, &messages(&input, 2_000), "speed");
    assert!(speeds.iter().any(|x| x.is_nan()) && speeds.contains(&f64::INFINITY));
    assert!(speeds.iter().all(|x| !x.is_finite() || x.abs() <= 1.0));
}

#[test]
fn limits_their_neighbours_and_constants_are_tried() {
    let input = try_input("fields: {speed: {limits: [0.22]}, mode: }").unwrap();
    let values = swept(&input, usize::MAX);
    let speeds = numbers(&input, &values, "speed");
    for wanted in [0.22, 0.22f64.next_up(), 0.22f64.next_down(), f64::MAX, f64::NEG_INFINITY] {
        assert!(speeds.contains(&wanted), "{wanted}");
    }
    assert!(numbers(&input, &values, "mode").contains(&77.0));
}

#[test]
fn most_new_values_are_ones_that_a_robot_could_meet() {
    let input = try_input("fields: {speed: }").unwrap();
    let composer = composer(&input, Timing::SHORT);
    let mut random = Random::seed_from_u64(2);
    let steps = (0..1_000).flat_map(|_| composer.fresh(&mut random).steps);
    let speeds = numbers(&input, &steps.map(|step| step.value).collect::<Vec<_>>(), "speed");
    let ordinary = speeds.iter().filter(|x| x.abs() <= 10.0).count();
    assert!(ordinary * 10 > speeds.len() * 8 && ordinary < speeds.len());
}

#[test]
fn impossible_bounds_and_seeds_outside_them_are_refused() {
    let error = |spec| try_input(spec).unwrap_err().to_string();
    assert!(error("fields: {mode: {min: 300}}").contains("mode has no value"));
    assert!(error("fields: {name: {max: 1}}").contains("is text"));
    assert!(error("fields: {speed: {max: 1}}, seeds: [{speed: 2}]").contains("outside the bounds"));
    assert!(error("fields: {mode: {choices: [300]}}").contains("`choices` does not fit: mode"));
    assert!(
        error("fields: {mode: {choices: [1, 2]}}, seeds: [{mode: 3}]")
            .contains("outside the bounds")
    );
    assert!(error("fields: {sped: }").contains("speed"));
}

#[test]
fn every_message_of_the_installed_types_is_well_formed_and_permitted() {
    let registry = Registry::from_env();
    let mut tried = 0;
    for package in
        ["test_msgs", "std_msgs", "geometry_msgs", "sensor_msgs", "nav_msgs", "trajectory_msgs"]
    {
        let folder =
            registry.prefix_of(package).expect(package).join("share").join(package).join("msg");
        let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
        for file in files.filter(|file| file.extension().is_some_and(|end| end == "msg")) {
            let name = format!("{package}/msg/{}", file.file_stem().unwrap().display());
            let input = Lab::default().topic("/in", &name).inputs("").remove(0);
            for value in messages(&input, 25) {
                assert!(input.permits(&value), "{name}: {value:?}");
            }
            tried += 1;
        }
    }
    assert!(tried > 100);
}

#[test]
fn an_unlisted_field_is_permitted_only_as_a_seed_has_it() {
    let input = try_input("fields: {gain: }, seeds: [{speed: 4, name: a}, {speed: 5}]").unwrap();
    let permits = |text| input.permits(&input.port.read(&read_yaml(text).unwrap()).unwrap());
    assert!(permits("{speed: 4, name: a, gain: 9}") && permits("{speed: 5}"));
    assert!(
        !permits("{speed: 6}")
            && !permits("{speed: 5, flag: true}")
            && !permits("{speed: 5, blob: [1]}")
    );
    assert!(!input.permits(&Value::Bool(true)));
    assert!(messages(&input, 500).iter().all(|value| input.permits(value)));
}

#[test]
fn a_field_with_choices_takes_each_of_them_and_nothing_else() {
    for (ty, path, choices, count) in [
        ("geometry_msgs/msg/Twist", "linear.x", "[0.1, -3]", 2),
        ("geometry_msgs/msg/Twist", "linear", "[{x: 1}, {y: 2, z: 3}]", 2),
        ("geometry_msgs/msg/PoseStamped", "header.frame_id", "[dock, shelf, door]", 3),
        ("geometry_msgs/msg/PoseStamped", "pose.orientation", "[{w: 2}]", 1),
        ("std_msgs/msg/Bool", "data", "[true]", 1),
        ("sensor_msgs/msg/JointState", "position", "[[1, 2], [3]]", 2),
    ] {
        let profile =
            format!("inputs: [{{topic: /in, fields: {{{path}: {{choices: {choices}}}}}}}]");
        let input = Lab::default().topic("/in", ty).inputs(&profile).remove(0);
        let field = FieldPath::parse(&input.port.ty, path).unwrap();
        let mut seen = Vec::new();
        for value in messages(&input, 200) {
            let chosen = field.get(&value).unwrap().clone();
            seen.extend((!seen.contains(&chosen)).then_some(chosen));
        }
        assert_eq!(seen.len(), count, "{path}: {seen:?}");
    }
}

#[test]
fn ordinary_values_lie_mostly_between_the_limits() {
    let input = try_input("fields: {speed: {limits: [100, 120]}}").unwrap();
    let random = &mut Random::seed_from_u64(3);
    let values: Vec<_> = (0..1_000).map(|_| input.ordinary(1.0, random)).collect();
    let between =
        numbers(&input, &values, "speed").into_iter().filter(|x| (100.0..=120.0).contains(x));
    assert!((800..1_000).contains(&between.count()));
}
