//! Whole campaigns against robots that are plain functions, on a clock that is only counted.

use std::time::Duration;

use rand::{RngExt, SeedableRng};

use super::*;
use crate::case::Case;
use crate::finding::Hostility;
use crate::mutate::tests::lab::{Fields, Lab};
use crate::mutate::{Composer, Random};

const FIRST_TRIAL: u64 = 1 << 40;
const TRIAL_TIME: Duration = Duration::from_millis(200);

/// Says whether a case fails. The number outlasts a reset, but not a restart.
type Robot<'a> = &'a mut dyn FnMut(&Case, &mut f64) -> bool;

fn numbers<'a>(case: &'a Case, path: &'a str) -> impl Iterator<Item = f64> {
    let twists = case.steps.iter().filter(|step| step.port.name == "/cmd_vel");
    twists.map(|step| Fields(&step.port.ty, &step.value).number(path))
}

/// The suspects that stand at the end, how many cases failed, and how long settling took.
fn campaign(seed: u64, rule: &str, robot: Robot) -> (Vec<Suspect>, u64, Duration) {
    campaign_with(seed, rule, &mut |case, state| robot(case, state).then(String::new))
}

/// `robot` gives the subject of a failure.
fn campaign_with(
    seed: u64,
    rule: &str,
    robot: &mut dyn FnMut(&Case, &mut f64) -> Option<String>,
) -> (Vec<Suspect>, u64, Duration) {
    let lab = Lab::default()
        .topic("/cmd_vel", "geometry_msgs/msg/Twist")
        .service("/boost", "std_srvs/srv/Empty");
    let inputs = Vec::from_iter(lab.inputs("").into_iter().map(Arc::new));
    let timing = Timing::SHORT;
    let mut triage =
        Triage::new(TriageOptions { timing, first_trial: FIRST_TRIAL, can_replay: true });
    triage.add_inputs(&inputs);
    let (composer, random) = (
        Composer { inputs, timing, ill_typed: false, routine: None },
        &mut Random::seed_from_u64(seed),
    );
    let score = |case_id, chain: Chain, played, failed: Option<String>| {
        let outcome = if failed.is_some() { Outcome::Fail } else { Outcome::Pass };
        let rulings =
            vec![Ruling { subject: failed.unwrap_or_default(), ..Ruling::new(rule, outcome, "") }];
        Score {
            case_id,
            cases: case_id,
            chain: Arc::new(chain),
            rulings,
            played,
            ..Score::default()
        }
    };
    let (mut now, mut suspects) = (Instant::now(), BTreeMap::new());
    let (mut explorer, mut bench, mut failures, mut explored) = (0.0, 0.0, 0, now);
    for case_id in 1.. {
        if case_id <= 1_500 {
            let case = composer.fresh(random);
            let failed = robot(&case, &mut explorer);
            (failures, explored) = (failures + u64::from(failed.is_some()), now);
            triage.hear(score(case_id, case.into(), case_id - 1, failed), now);
        } else {
            triage.settle(now);
        }
        triage.review(now);
        let trial = triage.next_trial(1, now);
        now += TRIAL_TIME;
        if let Some((id, Order { chain, after, fresh, .. })) = trial {
            bench = if fresh { 0.0 } else { bench };
            let failed = chain.cases().chain(&after).fold(None, |_, case| robot(case, &mut bench));
            triage.hear(score(id, chain, u64::from(!fresh), failed), now);
        }
        suspects
            .extend(triage.take_news(true).into_iter().map(|suspect| (suspect.number, suspect)));
        if triage.is_done() {
            break;
        }
    }
    let standing = suspects.into_values().filter(|suspect| suspect.standing != Standing::Withdrawn);
    (standing.collect(), failures, now - explored)
}

fn causes(suspects: &[Suspect]) -> Vec<String> {
    assert!(
        suspects.iter().all(|suspect| suspect.closed && suspect.standing == Standing::Confirmed)
    );
    let mut causes = Vec::from_iter(suspects.iter().map(|suspect| suspect.chain.sentence()));
    causes.sort();
    causes
}

#[test]
fn nan_in_any_field_is_one_finding_with_one_identity_and_every_repeat_is_counted() {
    for seed in 0..5 {
        let mut passes_nan =
            |case: &Case, _: &mut f64| case.steps.iter().any(|step| !step.value.is_finite());
        let (suspects, failures, _) = campaign(seed, "finite", &mut passes_nan);
        let [one] = &suspects[..] else { panic!("{:?}", causes(&suspects)) };
        assert_eq!(
            (&*one.identity, one.input, one.count),
            ("/cmd_vel(wild)", Hostility::NonFinite, failures)
        );
        assert_eq!((one.reproduced, one.replays, one.recovers), (5, 5, Some(true)));
    }
}

#[test]
fn three_causes_of_one_symptom_are_three_findings() {
    for seed in 0..5 {
        let mut robot = |case: &Case, _: &mut f64| {
            numbers(case, "linear.x").any(|x| x > 0.5)
                || numbers(case, "angular.z").any(|x| x < -0.5)
                || case.steps.iter().any(|step| step.port.name == "/boost")
        };
        let (suspects, failures, _) = campaign(seed, "top_speed", &mut robot);
        assert_eq!(
            causes(&suspects),
            [
                "call /boost",
                "publish /cmd_vel with angular.z = -1",
                "publish /cmd_vel with linear.x = 1"
            ]
        );
        assert!(suspects.iter().map(|suspect| suspect.count).sum::<u64>().abs_diff(failures) <= 2);
    }
}

#[test]
fn state_that_outlasts_a_reset_is_recovered_as_history() {
    // A reverse command jams it, which shows only from the next case on.
    let mut robot = |case: &Case, jammed: &mut f64| {
        let fails = *jammed > 0.0 && numbers(case, "angular.z").any(|x| x > 5.0);
        *jammed += numbers(case, "linear.x").filter(|x| *x < -5.0).count() as f64;
        fails
    };
    let (suspects, ..) = campaign(1, "obeys", &mut robot);
    let [one] = &suspects[..] else { panic!("{:?}", causes(&suspects)) };
    assert_eq!((one.chain.history.len(), one.chain.steps().count(), one.reproduced), (1, 2, 5));
}

#[test]
fn a_robot_that_fails_one_time_in_two_is_shrunk_all_the_same() {
    let smallest = (0..20).filter(|&seed| {
        let mut luck = Random::seed_from_u64(seed);
        let mut robot = |case: &Case, _: &mut f64| {
            numbers(case, "linear.x").any(|x| x > 0.5) && luck.random_bool(0.5)
        };
        causes(&campaign(seed, "top_speed", &mut robot).0) == ["publish /cmd_vel with linear.x = 1"]
    });
    let smallest = smallest.count();
    assert!(smallest >= 18, "{smallest} of 20");
}

#[test]
fn what_never_comes_again_is_unconfirmed_unless_it_is_a_crash() {
    for (rule, standing) in [("top_speed", Standing::Unconfirmed), ("crash", Standing::Confirmed)] {
        let mut plays = 0;
        let (suspects, ..) = campaign(1, rule, &mut |_, _| {
            plays += 1;
            plays == 30
        });
        let [one] = &suspects[..] else { panic!("{suspects:?}") };
        assert!(one.standing == standing && one.reproduced == 0 && one.replays >= 5, "{one:?}");
    }
}

#[test]
fn settling_keeps_to_its_time_when_nothing_can_be_simplified_with_certainty() {
    let (mut luck, mut plays) = (Random::seed_from_u64(1), 0);
    let (suspects, _, settling) = campaign(1, "top_speed", &mut |case, _| {
        plays += 1;
        plays >= 1_480
            && case.steps.iter().filter(|step| step.port.name == "/cmd_vel").count() > 2
            && luck.random_bool(0.4)
    });
    assert!(!suspects.is_empty() && settling <= Duration::from_secs(31), "{settling:?}");
}

#[test]
fn faults_in_two_functions_are_two_findings_and_one_that_wanders_is_one() {
    let fault = |function: &str| format!("base was killed by SIGSEGV: in {function}");
    let (suspects, ..) = campaign_with(1, "crash", &mut |case, _| {
        let speed = numbers(case, "linear.x").find(|x| x.abs() > 0.5)?;
        Some(fault(if speed > 0.0 { "drive" } else { "reverse" }))
    });
    assert_eq!(causes(&suspects).len(), 2);
    let mut plays = 0;
    let (suspects, ..) = campaign_with(1, "crash", &mut |case, _| {
        plays += 1;
        numbers(case, "linear.x").any(|x| x > 0.5).then(|| fault(&format!("f{}", plays % 1009 % 7)))
    });
    assert_eq!(causes(&suspects), ["publish /cmd_vel with linear.x = 1"]);
}
