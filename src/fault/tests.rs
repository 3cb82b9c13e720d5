//! Each effect on a few messages, and a line with no fault on any bytes.

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::message::{MessageType, decode, encode};

const READING: &str = "uint8 level\nfloat64 x\nfloat64 covariance";

fn line() -> Line {
    Line::new(MessageType::parse("lab/msg/Reading", READING).unwrap())
}

/// The three numbers of what comes out when 1 to 6 go in, 10 ms apart, and the fault meets 2 to 5.
fn through(effect: Effect, field: &str, amount: f64) -> Vec<[f64; 3]> {
    let ty = MessageType::parse("lab/msg/Reading", READING).unwrap();
    let (mut line, mut out, start) = (line(), Vec::new(), Instant::now());
    for n in 1..=6 {
        match n {
            2 => line.begin(0, Fault { effect, field: field.into(), amount }, 1.0),
            6 => line.end(0),
            _ => {}
        }
        let message = Value::Message(vec![Value::Uint(n), Value::F64(n as f64), Value::F64(0.5)]);
        let now = start + Duration::from_millis(10 * n);
        line.pass(Some(&encode(&ty, &message).unwrap()), now, |cdr| {
            let got = decode(&ty, cdr).unwrap();
            out.push([0, 1, 2].map(|index| got.members()[index].as_f64().unwrap()));
        });
    }
    out
}

fn xs(effect: Effect, amount: f64) -> Vec<f64> {
    through(effect, "", amount).iter().map(|numbers| numbers[1]).collect()
}

#[test]
fn each_effect_lasts_as_long_as_its_fault() {
    assert_eq!(xs(Effect::Bias, 10.0), [1.0, 12.0, 13.0, 14.0, 15.0, 6.0]);
    assert_eq!(xs(Effect::Scale, -1.0), [1.0, -2.0, -3.0, -4.0, -5.0, 6.0]);
    assert_eq!(xs(Effect::Spike, 10.0), [1.0, 12.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(xs(Effect::Corrupt, 9.0), [1.0, 9.0, 9.0, 9.0, 9.0, 6.0]);
    assert_eq!(xs(Effect::Freeze, 0.0), [1.0, 1.0, 1.0, 1.0, 1.0, 6.0]);
    assert_eq!(xs(Effect::Drop, 0.0), [1.0, 6.0]);
    assert_eq!(xs(Effect::Repeat, 0.0), [1.0, 2.0, 2.0, 3.0, 3.0, 4.0, 4.0, 5.0, 5.0, 6.0]);
    assert_eq!(xs(Effect::Reorder, 0.0), [1.0, 3.0, 2.0, 5.0, 4.0, 6.0]);
}

#[test]
fn noise_is_the_same_in_every_replay() {
    let noisy = xs(Effect::Noise, 0.1);
    assert_eq!(noisy, xs(Effect::Noise, 0.1));
    assert!((2..=5).all(|n| (1e-9..0.5).contains(&(noisy[n - 1] - n as f64).abs())), "{noisy:?}");
}

#[test]
fn a_delay_is_on_the_robots_clock_and_loses_nothing_unless_the_case_ends() {
    let (mut line, start, mut sent) = (line(), Instant::now(), Vec::new());
    line.begin(0, Fault { effect: Effect::Delay, field: String::new(), amount: 1.0 }, 10.0);
    for (ms, cdr) in [(0, Some(&[7][..])), (99, Some(&[8])), (100, None)] {
        line.pass(cdr, start + Duration::from_millis(ms), |cdr| sent.push((ms, cdr[0])));
    }
    line.clear();
    line.pass(None, start + Duration::from_secs(9), |cdr| sent.push((0, cdr[0])));
    assert_eq!(sent, [(100, 7)]);
    assert_eq!(xs(Effect::Delay, f64::NAN), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
fn only_measurements_change_unless_a_field_is_named_and_whole_numbers_keep_to_their_type() {
    assert_eq!(through(Effect::Bias, "", 1e3)[1], [2.0, 1002.0, 0.5]);
    assert_eq!(through(Effect::Bias, "level", 1e3)[1], [255.0, 2.0, 0.5]);
    assert_eq!(through(Effect::Corrupt, "covariance", -1.0)[1], [2.0, 2.0, -1.0]);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn with_no_fault_no_byte_changes(messages: Vec<Vec<u8>>) {
        let (mut line, mut out) = (line(), Vec::new());
        for cdr in &messages {
            line.pass(Some(cdr), Instant::now(), |cdr| out.push(cdr.to_vec()));
        }
        prop_assert_eq!(out, messages);
    }
}
