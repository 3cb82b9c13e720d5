//! The shape of cases, their order, and those that users offer.

use super::*;
use crate::case::{SECOND_NS, Span, Step, lifecycle};
use crate::mutate::tests::lab::{Fields, Lab, message};

const TWIST: &str = "geometry_msgs/msg/Twist";
const BOUNDED: &str = "inputs: [{topic: /cmd, fields: {linear.x: {min: -1, max: 1}}}]";

fn base() -> Lab {
    Lab::default().topic("/cmd", TWIST)
}

fn every_kind() -> Lab {
    let lab = base().topic("/imu", "sensor_msgs/msg/Imu").service("/arm", "std_srvs/srv/SetBool");
    let lab =
        lab.service("/home", "std_srvs/srv/Empty").action("/count", "test_msgs/action/Fibonacci");
    lab.gains(2)
        .parameter("joints", "{type: 9, string_array_value: [a, b]}")
        .managed(lifecycle::INACTIVE)
}

fn steps(cases: &[Case]) -> impl Iterator<Item = &Step> {
    cases.iter().flat_map(|case| &case.steps)
}

#[test]
fn every_case_keeps_to_the_timing_and_could_have_been_offered() {
    let few = |steps| Timing { steps, ..Timing::SHORT };
    for timing in [few(1), few(2), few(3), few(9), Timing::LONG] {
        let options = || SearchOptions { ill_typed: true, ..options(timing, 5) };
        let new = || Search::new(every_kind().inputs(""), Lore::default(), options());
        let (mut search, judge) = (new(), new());
        for count in 0..300 {
            let case = search.next_case();
            // Ever smaller margins, so that variations pile up.
            let ruling = Ruling {
                detail: Default::default(),
                rule: "any".into(),
                outcome: Outcome::Pass,
                margin: 1.0 / f64::from(count + 1),
                subject: String::new(),
                evidence: String::new(),
            };
            let behaviours = vec![Behaviour((count as u64 / 3) << 32)];
            search.learn(&case, &Clues { rulings: vec![ruling], behaviours, ..Clues::default() });
            assert_eq!(Offers::default().push(case.clone(), &judge.composer), Ok(()));
            assert!(case.steps.len() <= timing.steps && case.steps[0].at_ns == 0);
            let mut end_ns = 0;
            for step in &case.steps {
                assert!(step.length_ns <= timing.hold.0 && step.at_ns - end_ns <= timing.pause.0);
                end_ns = end_ns.max(step.end_ns());
            }
        }
    }
}

#[test]
fn one_step_and_no_hold_give_one_plain_message_a_case() {
    let timing = Timing { steps: 1, hold: Span(0), ..Timing::SHORT };
    for case in first_cases(every_kind().inputs(""), options(timing, 0), 200) {
        let [step] = &case.steps[..] else { panic!("{case:?}") };
        assert_eq!(*step, Step::once(step.port.clone(), step.value.clone()));
    }
}

#[test]
fn short_cases_begin_with_the_seeds_and_then_one_special_each() {
    let first = |profile, wanted: &[&str]| {
        let inputs = base().gains(1).inputs(profile);
        let single = |yaml: &&str| Case {
            steps: vec![Step::once(inputs[0].port.clone(), message(TWIST, yaml))],
        };
        let wanted: Vec<_> = wanted.iter().map(single).collect();
        assert_eq!(first_cases(inputs, options(Timing::SHORT, 0), wanted.len()), wanted);
    };
    first("", &["{linear: {x: .nan}}"]);
    first(
        "inputs: [{topic: /cmd, fields: {linear.x: {limits: [0.22, -0.22]}}, seeds: [{}, {angular: {z: 2}}]}]",
        &["{}", "{angular: {z: 2}}", "{linear: {x: 0.22}}"],
    );
}

#[test]
fn many_parameters_do_not_crowd_out_one_topic_and_stay_near_their_scale() {
    let cases = first_cases(base().gains(60).inputs(""), options(Timing::LONG, 0), 60);
    let (settings, commands): (Vec<_>, Vec<_>) =
        steps(&cases).partition(|step| step.port.kind == StepKind::Set);
    assert!(commands.len() * 2 > settings.len());
    let values =
        settings.iter().map(|step| Fields(&step.port.ty, &step.value).number("double_value"));
    assert!(values.filter(|x| *x != 500.0 && (50.0..5_000.0).contains(x)).count() > 20);
}

#[test]
fn each_flaw_is_tried_early_but_only_when_asked_and_only_on_a_listed_field() {
    let flaws = |profile, ill_typed| {
        let inputs = every_kind().topic("/flag", "std_msgs/msg/Bool").inputs(profile);
        let cases =
            first_cases(inputs, SearchOptions { ill_typed, ..options(Timing::LONG, 0) }, 10);
        let all = steps(&cases)
            .filter_map(|step| Some(format!("{} {}", step.port.name, step.ill_typed.as_ref()?)));
        Vec::from_iter(all.collect::<std::collections::BTreeSet<_>>())
    };
    assert_eq!(flaws("", true), ["/flag data", "/imu header.frame_id"]);
    assert!(flaws("", false).is_empty());
    let profile =
        "inputs: [{topic: /flag, fields: {data: }}, {topic: /imu, fields: {orientation: }}]";
    assert_eq!(flaws(profile, true), ["/flag data"]);
}

#[test]
fn fields_that_have_only_choices_are_swept_in_every_combination() {
    let ten = "{choices: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}";
    let inputs = base().inputs(&format!(
        "inputs: [{{topic: /cmd, fields: {{linear.x: {ten}, linear.y: {ten}}}}}]"
    ));
    let cases = first_cases(inputs, options(Timing { steps: 1, ..Timing::SHORT }, 0), 250);
    let pair = |step: &Step| {
        ["linear.x", "linear.y"].map(|path| Fields(&step.port.ty, &step.value).number(path) as u8)
    };
    assert_eq!(std::collections::BTreeSet::from_iter(steps(&cases).map(pair)).len(), 100);
}

#[test]
fn a_new_input_gets_its_sweep_and_one_that_has_gone_gets_nothing() {
    let mut search = Search::new(base().inputs(""), Lore::default(), options(Timing::SHORT, 0));
    search.next_case();
    search.add_inputs(Lab::default().topic("/gain", "std_msgs/msg/Float64").inputs(""));
    let cases: Vec<_> = (0..10).map(|_| search.next_case()).collect();
    assert!(steps(&cases).all(|step| step.port.name == "/gain"));
    assert!(steps(&cases).any(|step| step.value == Value::Message(vec![Value::F64(f64::NAN)])));
}

#[test]
fn offers_take_half_of_the_turns_and_are_held_to_the_profile() {
    let inputs = base().inputs(BOUNDED);
    let good = Step::once(inputs[0].port.clone(), message(TWIST, "{linear: {x: 0.123456}}"));
    let mut search = Search::new(inputs, Lore::default(), options(Timing::SHORT, 0));
    let sending = |yaml| Step { value: message(TWIST, yaml), ..good.clone() };
    let timed = |at_ns, length_ns, period_ns| Step { at_ns, length_ns, period_ns, ..good.clone() };
    let elsewhere = Lab::default().topic("/other", TWIST).inputs("").remove(0).port;
    for (steps, cause) in [
        (vec![], "from 1 to"),
        (vec![Step { port: elsewhere, ..good.clone() }], "/other is not among"),
        (vec![sending("{linear: {x: 2}}")], "outside"),
        (vec![sending("{linear: {y: 0.1}}")], "outside"),
        (vec![Step { ill_typed: Some("linear".into()), ..good.clone() }], "ill_typed: true"),
        (vec![timed(-1, 0, 0)], "negative"),
        (vec![timed(5, 0, 0), timed(4, 0, 0)], "step 2: it starts before"),
        (vec![timed(i64::MAX, i64::MAX, 0)], "later than 60s"),
        (vec![timed(0, SECOND_NS, 1)], "period"),
        (vec![timed(0, 50 * SECOND_NS, 100_000)], "repeats"),
    ] {
        let error = search.offer(Case { steps }).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let case = Case { steps: vec![good] };
    assert_eq!((0..1_000).find_map(|_| search.offer(case.clone()).err()), Some(OfferError::Full));
    assert_eq!((0..20).filter(|_| search.next_case() == case).count(), 10);
}
