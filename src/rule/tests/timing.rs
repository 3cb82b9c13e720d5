//! The operators and functions that look along a trace, where each fires and where it must not.

use super::Outcome::{Fail, Pass, Unknown};
use super::{MS, Trace, Value, book, x};

const STAMPED: (&str, &str) = (
    "lab/msg/Stamped",
    "std_msgs/Header header\nfloat64 data
================================================================================
MSG: std_msgs/Header
builtin_interfaces/Time stamp
================================================================================
MSG: builtin_interfaces/Time
int32 sec\nuint32 nanosec",
);

/// A signal `x` whose samples are an arrival and a stamp, in ms, and a value.
fn stamped(samples: &[(i64, u64, f64)]) -> Trace {
    let samples = samples.iter().map(|&(time_ms, stamp_ms, value)| {
        let stamp =
            vec![Value::Int(stamp_ms as i64 / 1000), Value::Uint(stamp_ms % 1000 * 1_000_000)];
        (time_ms, vec![Value::Message(vec![Value::Message(stamp)]), Value::F64(value)])
    });
    Trace::default().topic("/x", STAMPED, samples).signal("x", "/x.data")
}

fn lasting(mut trace: Trace, length_ms: i64) -> Trace {
    trace.recording.length_ns = length_ms * MS;
    trace
}

#[test]
fn until_needs_its_left_side_up_to_but_not_at_its_right() {
    let trace = x(&[0.0, 1.0, 5.0, 9.0]).with("y", &[0.0, 0.0, 3.0, 0.0]);
    assert_eq!(trace.expect(Pass, "x < 1.5 until y > 1").margin, 0.5);
    assert_eq!(
        trace.evidence("x < 1 until y > 1"),
        "x < 1 did not hold at 0.10 s, while waiting for y > 1: x was 1 and y was 0"
    );
    assert_eq!(
        trace.evidence("x < 10 until y > 4"),
        "y > 4 never held from 0.00 s to 0.30 s: y was 3"
    );
    trace.expect(Pass, "always x == 1 implies x > 0 and x < 2 until y > 1");
}

#[test]
fn a_bounded_until_counts_its_right_side_only_in_the_window() {
    let trace = x(&[0.0, 0.0, 5.0, 0.0]).with("y", &[0.0, 0.0, 3.0, 0.0]);
    trace.expect(Pass, "x < 1 until[0, 200ms] y > 1");
    trace.expect(Fail, "x < 1 until[0, 199ms] y > 1");
    trace.expect(Pass, "x < 1 until[200ms, 300ms] y > 1");
    // The window opens on a sample that has already broken the left side.
    trace.expect(Fail, "x < 1 until[201ms, 300ms] y > 1");
    trace.expect(Pass, "x < 9 until[201ms, 300ms] y > 1");
}

#[test]
fn an_until_past_the_end_is_undecided_unless_what_was_seen_settles_it() {
    let trace = x(&[0.0, 1.0, 2.0]);
    trace.expect(Unknown, "x < 5 until[0, 1s] x > 5");
    trace.expect(Unknown, "x < 5 until[1s, 2s] x > 1");
    trace.expect(Fail, "x < 1 until[1s, 2s] x > 1");
    trace.expect(Pass, "x < 5 until[0, 1s] x > 1");
}

#[test]
fn a_tolerated_violation_counts_only_if_it_lasts() {
    let trace = x(&[0.0, 2.0, 4.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(trace.expect(Pass, "always tolerate(x < 1, 301ms)").margin, 1.0);
    assert_eq!(trace.expect(Fail, "always tolerate(x < 1, 300ms)").margin, -1.0);
    assert_eq!(
        trace.evidence("always tolerate(x < 1, 150ms)"),
        "x < 1 did not hold for 0.3 s, from 0.10 s to 0.40 s: x was 4"
    );
    trace.expect(Unknown, "always tolerate(x > 5 implies x < 1, 100ms)");
    trace.expect(Pass, "always tolerate(x > 3 implies x < 1, 150ms)");
}

#[test]
fn rate_is_per_second_from_the_second_sample() {
    let trace = x(&[5.0, 6.0, 6.0, 9.0]);
    assert_eq!(trace.expect(Pass, "always rate(x) <= 31").margin, 1.0);
    assert_eq!(
        trace.evidence("always rate(x) <= 20"),
        "rate(x) <= 20 did not hold at 0.30 s: rate(x) was 30"
    );
    trace.expect(Pass, "always rate(x, 200ms) <= 15");
    trace.expect(Fail, "always rate(x, 200ms) < 15");
    trace.expect(Unknown, "always rate(x, 1s) < 99");
    x(&[5.0]).expect(Unknown, "always rate(x) < 99");
}

#[test]
fn rate_goes_by_stamps_when_messages_arrive_in_bursts() {
    let trace = stamped(&[(0, 900, 0.0), (190, 1000, 1.0), (190, 1100, 2.0), (201, 1200, 3.0)]);
    trace.expect(Pass, "always rate(x) == 10 and rate(2 * abs(x)) == 20");
    trace.expect(Pass, "always near(rate(x, 150ms), 10, 1e-9)");
    trace.expect(Fail, "always rate(x) < 10");
}

#[test]
fn rate_goes_by_arrival_where_stamps_are_unset_stuck_or_backward() {
    for stamps_ms in [[0, 0, 0], [7, 7, 7], [9, 8, 7], [0, 5000, 5000]] {
        let [a, b, c] = stamps_ms;
        stamped(&[(0, a, 0.0), (100, b, 1.0), (200, c, 2.0)]).expect(Pass, "always rate(x) == 10");
    }
    let together = Trace::default().timed("x", &[(0, 0.0), (100, 1.0), (100, 9.0)]);
    assert_eq!(together.expect(Fail, "always rate(x) <= 10").margin, -80.0);
}

#[test]
fn rate_reads_px4s_microseconds() {
    let samples = [(0, 1_000_000, 0.0), (1, 1_500_000, 1.0)];
    let samples = samples.map(|(ms, us, z)| (ms, vec![Value::Uint(us), Value::F32(z)]));
    let position = ("px4_msgs/msg/Position", "uint64 timestamp\nfloat32 z");
    let trace = Trace::default().topic("/p", position, samples).signal("z", "/p.z");
    trace.expect(Pass, "always rate(z) == 2");
}

#[test]
fn smoothing_flattens_a_spike_but_not_a_step() {
    let rule = "always smooth(x, 400ms) <= 3";
    assert_eq!(x(&[0.0, 0.0, 0.0, 0.0, 8.0, 0.0]).expect(Pass, rule).margin, 1.0);
    assert_eq!(
        x(&[0.0, 0.0, 0.0, 0.0, 8.0, 8.0]).evidence(rule),
        "smooth(x, 400ms) <= 3 did not hold at 0.50 s: smooth(x, 400ms) was 4"
    );
}

#[test]
fn smoothing_neither_drifts_past_a_limit_nor_remembers_a_spike() {
    x(&[0.1; 50]).expect(Pass, "always smooth(x, 300ms) == 0.1");
    x(&[1.0, 1e300, 1.0, 2.0, 3.0]).expect(Pass, "eventually smooth(x, 300ms) == 2");
}

#[test]
fn history_takes_an_array_element_by_element() {
    let trace = Trace::default().array("a", &[&[0.0, 0.0], &[0.0, 1.0], &[0.0, 3.0]]);
    assert!(trace.evidence("always rate(a) < 15").ends_with("rate(a)[1] was 20"));
    trace.expect(Pass, "always max(smooth(a, 200ms)) == 2 and min(smooth(a, 200ms)) == 0");
    let grows = Trace::default().array("a", &[&[0.0], &[0.0], &[0.0, 0.0]]);
    grows.expect(Unknown, "always rate(a) < 1");
    grows.expect(Unknown, "always smooth(a, 200ms) < 1");
}

#[test]
fn steady_with_a_tolerance_bounds_the_spread() {
    let trace = x(&[9.0, 1.0, 1.5, 1.25, 1.0]);
    assert_eq!(trace.expect(Pass, "eventually steady(x, 300ms, 0.75)").margin, 0.25);
    trace.expect(Fail, "eventually steady(x, 301ms, 0.75)");
    assert_eq!(
        trace.evidence("eventually steady(x, 300ms, 0.25)"),
        "steady(x, 300ms, 0.25) never held from 0.00 s to 0.40 s: x was 1 and the spread was 0.5"
    );
    // It settles between its own samples.
    let slow = Trace::default().timed("x", &[(0, 9.0), (100, 1.0)]).with("y", &[0.0; 5]);
    slow.expect(Pass, "eventually y == 0 and steady(x, 300ms, 0.1)");
}

#[test]
fn age_catches_a_gap_and_a_topic_that_stops() {
    let rule = "always age(x) <= 200ms";
    let gap = Trace::default().timed("x", &[(0, 0.0), (100, 0.0), (600, 0.0)]);
    assert_eq!(
        gap.evidence(rule),
        "age(x) <= 200ms did not hold from 0.30 s to 0.60 s: age(x) was 0.5 s"
    );
    gap.expect(Pass, "always age(x) < 0.5");
    assert_eq!(lasting(x(&[0.0]), 200).expect(Pass, rule).margin, 0.0);
    lasting(x(&[0.0]), 201).expect(Fail, rule);
}

#[test]
fn a_topic_that_never_came_can_be_too_old_but_never_passes() {
    let trace = lasting(x(&[]).with("y", &[0.0]), 1000);
    trace.expect(Fail, "always age(x) < 500ms");
    let evidence = trace.expect(Unknown, "always y == 0 and age(x) < 2s").evidence;
    assert_eq!(evidence, "x has no samples: /x was silent");
}

#[test]
fn any_topic_has_an_age() {
    let text = [(0, vec![Value::Text("ok".into())])];
    let trace = Trace::default().topic("/status", ("lab/msg/Text", "string data"), text);
    let trace = lasting(trace.signal("status", "/status"), 300);
    trace.expect(Pass, "always age(status) < 1s");
    trace.expect(Fail, "always age(status) < 100ms");
    assert!(trace.bind(&[], &[("rule", "always age(status) < status")]).is_err());
}

#[test]
fn a_timeout_is_judged_when_it_runs_out() {
    let stops_at = |ms| lasting(x(&[1.0]).timed("speed", &[(0, 1.0), (ms, 0.0)]), 2000);
    let rule = "always age(x) >= 500ms implies eventually[0, 100ms] speed == 0";
    stops_at(600).expect(Pass, rule);
    stops_at(601).expect(Fail, rule);
}

#[test]
fn a_command_is_zero_before_the_first_and_once_it_is_stale() {
    let drive = |speed: &[f64]| Trace::default().timed("v", &[(200, 1.0)]).with("speed", speed);
    let rule = "always speed == command(v, 200ms)";
    drive(&[0.0, 0.0, 1.0, 1.0, 0.0]).expect(Pass, rule);
    drive(&[1.0, 0.0, 1.0, 1.0, 0.0]).expect(Fail, rule);
    let runs_on = drive(&[0.0, 0.0, 1.0, 1.0, 1.0]);
    runs_on.expect(Pass, "always speed == command(v)");
    assert_eq!(
        runs_on.evidence(rule),
        "speed == command(v, 200ms) did not hold at 0.40 s: speed was 1 and command(v, 200ms) was 0"
    );
    x(&[1.0; 4]).expect(Pass, "always command(x, 100ms) == 1");
}

#[test]
fn no_command_at_all_is_zero_but_does_not_pass_a_rule_alone() {
    let trace = x(&[0.0]).with("v", &[]);
    trace.expect(Pass, "always x == command(v)");
    trace.expect(Unknown, "always command(v) == 0");
}

#[test]
fn the_robot_is_watched_until_timeouts_and_windows_have_run_out() {
    for (rule, watch_ms) in [
        ("always age(x) < 500ms", 500),
        ("always age(x) > 500ms implies eventually[0, 1s] x == 0", 1500),
        ("always tolerate(command(x, 300ms) == 0, 100ms)", 400),
        ("smooth(x, 100ms) < 1 until[0, 1s] rate(x, 200ms) < 1", 1200),
    ] {
        let book = book(&[("x", "/x.data")], &[], &[("rule", rule)]).unwrap();
        assert_eq!(book.watch_ns() / MS, watch_ms, "{rule}");
    }
}

#[test]
fn no_function_slows_down_with_its_window() {
    // A quadratic evaluator would take billions of steps here.
    let values: Vec<f64> = (0..50_000).map(f64::from).collect();
    x(&values).expect(
        Pass,
        "always tolerate(steady(x, 1000s, 1e9), 2000s) and smooth(x, 1000s) >= 0 \
         and (rate(x, 1000s) > 0 until[500s, 2000s] age(x) < 1000s)",
    );
}

#[test]
fn a_stamp_that_is_repeated_dates_no_sample() {
    let samples = [(0, 1000, 0.0), (100, 1000, 0.1), (200, 1010, 0.2), (300, 1010, 0.3)];
    stamped(&samples).expect(Pass, "always near(rate(x), 1, 1e-6)");
}
