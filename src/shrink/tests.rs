//! Shrinking against robots that are plain functions, from cases as the mutator makes them.

use std::sync::Arc;

use rand::SeedableRng;

use super::search::fewest;
use super::*;
use crate::case::{Case, MILLISECOND_NS, StepKind};
use crate::mutate::tests::lab::{Fields, Lab};
use crate::mutate::{Composer, Random};
use crate::profile::Timing;

struct Robot<F>(F, usize);

impl<F: Fn(&Case) -> bool> Test for Robot<F> {
    fn fails(&mut self, chain: &Chain) -> Result<bool, Late> {
        self.1 += 1;
        Ok(self.0(&chain.case))
    }
}

fn sent<'a>(case: &'a Case, topic: &'a str) -> impl Iterator<Item = (&'a Step, Fields<'a>)> {
    let steps = case.steps.iter().filter(move |step| step.port.name == topic);
    steps.map(|step| (step, Fields(&step.port.ty, &step.value)))
}

/// What 20 failing cases shrink to, each with its threshold. None may take more than 100 trials.
fn shrunk(profile: &str, fails: impl Fn(&Case) -> bool + Copy) -> Vec<String> {
    let lab = Lab::default()
        .topic("/cmd_vel", "geometry_msgs/msg/Twist")
        .topic("/joints", "sensor_msgs/msg/JointState")
        .topic("/name", "std_msgs/msg/String")
        .service("/arm", "std_srvs/srv/SetBool");
    let inputs = Vec::from_iter(lab.inputs(profile).into_iter().map(Arc::new));
    let composer =
        Composer { inputs: inputs.clone(), timing: Timing::LONG, ill_typed: false, routine: None };
    let random = &mut Random::seed_from_u64(1);
    let failing = std::iter::repeat_with(|| composer.fresh(random)).take(100_000).filter(fails);
    let results = failing.take(20).map(|case| {
        let mut robot = Robot(fails, 0);
        let mut shrinker = Shrinker::new(&mut robot, &inputs, Manner::default(), case.into());
        shrinker.shrink().unwrap();
        let threshold = shrinker.threshold().unwrap();
        let best = shrinker.best;
        assert!(robot.1 <= 100, "{} trials to {}", robot.1, best.sentence());
        assert!(best.steps().all(|step| composer.input(&step.port).unwrap().permits(&step.value)));
        threshold.iter().fold(best.sentence(), |sentence, edge| format!("{sentence}; {edge}"))
    });
    let mut results = Vec::from_iter(results);
    assert_eq!(results.len(), 20);
    results.sort();
    results.dedup();
    results
}

#[test]
fn a_limit_gives_one_round_step_and_its_threshold() {
    let too_fast =
        |case: &Case| sent(case, "/cmd_vel").any(|(_, twist)| twist.number("linear.x") > 0.735);
    assert_eq!(
        shrunk("", too_fast),
        [
            "publish /cmd_vel with linear.x = 1; /cmd_vel.linear.x fails from 0.74, and passes at 0.73"
        ]
    );
}

#[test]
fn it_stays_within_the_profiles_bounds() {
    let profile = "inputs: [{topic: /cmd_vel, fields: {linear.x: {min: 0.2, max: 0.65}}}]";
    let too_fast =
        |case: &Case| sent(case, "/cmd_vel").any(|(_, twist)| twist.number("linear.x") > 0.555);
    let all = shrunk(profile, too_fast);
    assert!(
        all.len() == 1 && all[0].contains("= 0.6;") && all[0].contains("from 0.56,"),
        "{all:?}"
    );
}

#[test]
fn a_mode_and_a_command_keep_their_order() {
    let moves_armed = |case: &Case| {
        let mut armed = false;
        case.steps.iter().any(|step| {
            let fields = Fields(&step.port.ty, &step.value);
            armed =
                if step.port.kind == StepKind::Call { fields.number("data") == 1.0 } else { armed };
            armed && step.port.name == "/cmd_vel" && fields.number("angular.z") != 0.0
        })
    };
    assert_eq!(
        shrunk("", moves_armed),
        ["call /arm with data = true, then publish /cmd_vel with angular.z = 1"]
    );
}

#[test]
fn sequences_and_texts_get_short() {
    let unequal = |case: &Case| {
        sent(case, "/joints").any(|(_, joints)| joints.length("name") > joints.length("position"))
    };
    assert_eq!(shrunk("", unequal), [r#"publish /joints with name = [""]"#]);
    let long = |case: &Case| sent(case, "/name").any(|(_, name)| name.text("data").len() > 150);
    assert_eq!(shrunk("", long), ["publish /name with data = a text of 200 characters"]);
}

#[test]
fn a_hold_that_matters_becomes_the_shortest_round_time() {
    let held =
        |case: &Case| sent(case, "/cmd_vel").any(|(step, _)| step.length_ns > 25 * MILLISECOND_NS);
    let all = shrunk("", held);
    assert!(
        all.iter().all(|one| ["30ms", "40ms", "50ms"]
            .iter()
            .any(|time| *one == format!("publish the default message on /cmd_vel for {time}"))),
        "{all:?}"
    );
}

#[test]
fn a_reset_that_only_cancels_a_goal_becomes_the_goals_own_cancellation() {
    struct Server;
    impl Test for Server {
        fn fails(&mut self, chain: &Chain) -> Result<bool, Late> {
            let by_reset = chain.history.iter().any(|case| !case.steps.is_empty());
            Ok(by_reset || chain.case.steps.iter().any(|goal| goal.length_ns > 0))
        }
    }
    let lab = Lab::default().action("/count", "test_msgs/action/Fibonacci");
    let inputs = Vec::from_iter(lab.inputs("").into_iter().map(Arc::new));
    let goal = Step::once(inputs[0].port.clone(), inputs[0].port.ty.default_value());
    let chain = Chain { history: vec![Case { steps: vec![goal] }], ..Chain::default() };
    let mut server = Server;
    let mut shrinker = Shrinker::new(&mut server, &inputs, Manner::default(), chain);
    shrinker.shrink().unwrap();
    assert_eq!(shrinker.best.sentence(), "send a goal to /count and cancel it after 10ms");
}

#[test]
fn a_cancellation_among_many_goals_is_tried_alone_first() {
    let lab = Lab::default().action("/count", "test_msgs/action/Fibonacci");
    let inputs = Vec::from_iter(lab.inputs("").into_iter().map(Arc::new));
    let goal = Step::once(inputs[0].port.clone(), inputs[0].port.ty.default_value());
    let step = |index| Step {
        at_ns: index * MILLISECOND_NS,
        length_ns: i64::from(index == 3) * MILLISECOND_NS,
        ..goal.clone()
    };
    let mut robot = Robot(|case: &Case| case.steps.iter().any(|goal| goal.length_ns > 0), 0);
    let mut shrinker = Shrinker::new(
        &mut robot,
        &inputs,
        Manner::default(),
        Case::from_iter((0..30).map(step)).into(),
    );
    shrinker.drop_steps().unwrap();
    assert_eq!(shrinker.best.steps().count(), 1);
    assert!(robot.1 <= 2, "{} trials", robot.1);
}

#[test]
fn the_fewest_are_found_in_few_questions() {
    for needed in [&[0][..], &[999], &[3, 500, 501]] {
        let (mut best, mut questions) = (Vec::new(), 0);
        fewest(1_000, |kept| {
            questions += 1;
            let holds = needed.iter().all(|&index| kept[index]);
            if holds {
                best = Vec::from_iter((0..1_000).filter(|&index| kept[index]));
            }
            Ok(holds)
        })
        .unwrap();
        assert!(best == needed && questions <= 16 * needed.len() + 1, "{best:?} in {questions}");
    }
}
