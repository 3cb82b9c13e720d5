//! The values that one numeric field may take, and the operators on them.

use std::f64::consts::PI;
use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::{Change, Knob, Random, rounded};
use crate::message::{Primitive, Value};
use crate::profile::FieldSpec;

/// AFL's largest step of arithmetic.
const LARGEST_STEP: i128 = 35;

const TELLING_FLOATS: [f64; 5] = [f64::NAN, 0.0, f64::INFINITY, 1e30, -1.0];
#[rustfmt::skip]
const OTHER_FLOATS: [f64; 13] = [
    f64::NEG_INFINITY, -1e30, 1.0, 1e6, 1e-9, 1e39, f32::MAX as f64, -0.0, PI, -PI,
    f32::from_bits(1) as f64, f64::from_bits(1), f64::MIN_POSITIVE,
];
/// An allocator refuses the largest 64-bit size at once, but tries to grant the largest 32-bit one.
const TELLING_INTEGERS: [i128; 4] = [i128::MAX, 0, -1, i32::MAX as i128];
const OTHER_INTEGERS: [i128; 9] = [i128::MIN, 1, 16, 32, 64, 100, 1000, 1024, 4096];

#[derive(Debug, Clone)]
pub struct Number {
    primitive: Primitive,
    min: f64,
    max: f64,
    non_finite: bool,
    /// Where ordinary values lie, if the profile gives a clue.
    usual: Option<(f64, f64)>,
    /// The least and the greatest of two or more limits, between which most ordinary values lie.
    core: Option<(f64, f64)>,
    /// The message's own constants that fit this field.
    constants: Vec<Value>,
    /// Most telling first.
    specials: Vec<Value>,
    /// How many of them find most faults.
    telling: usize,
}

impl Number {
    /// `None` if the type has no value within the bounds.
    pub fn new(primitive: Primitive, spec: &FieldSpec, constants: Vec<Value>) -> Option<Self> {
        let (mut min, mut max) =
            (spec.min.unwrap_or(f64::NEG_INFINITY), spec.max.unwrap_or(f64::INFINITY));
        let non_finite = spec.non_finite || (min.is_infinite() && max.is_infinite());
        // Bounds move inward to values that the type has, so that rounding cannot cross them.
        match primitive {
            Primitive::F64 => (min, max) = (min.max(f64::MIN), max.min(f64::MAX)),
            Primitive::F32 => {
                let (low, high) = ((min as f32).max(f32::MIN), (max as f32).min(f32::MAX));
                min = if f64::from(low) < min { low.next_up() } else { low }.into();
                max = if f64::from(high) > max { high.next_down() } else { high }.into();
            }
            _ => {
                let (low, high) = primitive.integer_range().unwrap_or((0, 1));
                (min, max) = (min.ceil().max(low as f64), max.floor().min(high as f64));
            }
        }
        if min > max {
            return None;
        }
        let reach = spec.limits.iter().fold(0.0, |reach: f64, limit| reach.max(limit.abs())) * 1.25;
        let finite = |bound: Option<f64>| bound.is_some_and(f64::is_finite);
        let usual = if finite(spec.min) && finite(spec.max) {
            Some((min, max))
        } else {
            (reach > 0.0).then(|| ((-reach).clamp(min, max), reach.clamp(min, max)))
        };
        let limits = || spec.limits.iter().map(|limit| limit.clamp(min, max));
        let core = limits().reduce(f64::min).zip(limits().reduce(f64::max));
        let mut number = Self {
            primitive,
            min,
            max,
            non_finite,
            usual,
            core: core.filter(|(low, high)| low < high),
            constants,
            specials: vec![],
            telling: 0,
        };
        number.list_specials(spec);
        Some(number)
    }

    pub fn takes_any_byte(&self) -> bool {
        self.min <= 0.0 && self.max >= 255.0
    }

    /// With how many of them are telling.
    pub fn specials(&self) -> (&[Value], usize) {
        (&self.specials, self.telling)
    }

    fn list_specials(&mut self, spec: &FieldSpec) {
        let limits = || spec.limits.iter().copied().chain(spec.max).chain(spec.min);
        let first = spec.beyond.iter().copied().chain(limits());
        let mut telling: Vec<Value> = first.map(|x| self.value(x)).collect();
        let mut others = Vec::new();
        if self.primitive.is_float() {
            telling.extend(TELLING_FLOATS.into_iter().chain([self.max]).map(|x| self.value(x)));
            others.extend(OTHER_FLOATS.into_iter().chain([self.min]).map(|x| self.value(x)));
        } else {
            let powers = [7, 8, 15, 16, 31, 32].map(|bits| 1 << bits);
            let edges = powers.into_iter().flat_map(|power| [power - 1, power, -power]);
            telling.extend(TELLING_INTEGERS.map(|x| self.integer(x)));
            others.extend(OTHER_INTEGERS.into_iter().chain(edges).map(|x| self.integer(x)));
        }
        telling.extend(self.constants.iter().cloned());
        others.extend(limits().flat_map(|limit| self.neighbours(limit)));
        self.add_specials(telling);
        self.telling = self.specials.len();
        self.add_specials(others);
    }

    fn add_specials(&mut self, values: Vec<Value>) {
        for mut value in values {
            self.conform(&mut value);
            if !self.specials.contains(&value) {
                self.specials.push(value);
            }
        }
    }

    /// One representable step to either side.
    fn neighbours(&self, x: f64) -> [Value; 2] {
        match self.primitive {
            Primitive::F64 => [x.next_up(), x.next_down()].map(Value::F64),
            Primitive::F32 => [(x as f32).next_up(), (x as f32).next_down()].map(Value::F32),
            _ => [self.value(x + 1.0), self.value(x - 1.0)],
        }
    }

    /// The nearest value of the type, bounds aside.
    fn value(&self, x: f64) -> Value {
        match self.primitive {
            Primitive::F64 => Value::F64(x),
            Primitive::F32 => Value::F32(x as f32),
            _ => self.integer(x.round() as i128),
        }
    }

    fn integer(&self, x: i128) -> Value {
        match (self.primitive, self.primitive.integer_range()) {
            (Primitive::Bool, _) | (_, None) => Value::Bool(x > 0),
            (_, Some((0, high))) => Value::Uint(x.clamp(0, high) as u64),
            (_, Some((low, high))) => Value::Int(x.clamp(low, high) as i64),
        }
    }

    /// Moves `value` to the nearest one that the profile allows.
    pub fn conform(&self, value: &mut Value) {
        let x = value.as_f64().unwrap_or(0.0);
        let allowed =
            if x.is_finite() { (self.min..=self.max).contains(&x) } else { self.non_finite };
        if !allowed {
            *value = self.value(if x.is_nan() { 0.0 } else { x }.clamp(self.min, self.max));
        }
    }

    pub fn mutate(&self, value: &mut Value, change: Change, random: &mut Random) {
        *value = match (change, &*value) {
            (Change::Ordinary, Value::Bool(_)) => Value::Bool(random.random_bool(0.6)),
            (_, Value::Bool(flag)) => Value::Bool(!flag),
            (Change::Ordinary, _) => self.ordinary(random),
            (Change::Near, _) => match self.quantity(value).filter(|&x| x != 0.0) {
                Some(x) => self.value(rounded(x * 2f64.powf(random.random_range(-2.5..2.5)), 2)),
                None => self.ordinary(random),
            },
            (Change::Nudge, _) => self.nudged(value, random),
            (Change::Hostile, _) => match random.random_range(0..10) {
                0 | 1 => self.flipped(value, 1, random),
                2 => self.flipped(value, 0xff, random),
                3 => self.stepped(value, random),
                _ => self.specials.choose(random).unwrap_or(value).clone(),
            },
        };
        self.conform(value);
    }

    /// `value`, if it is an amount of something, and not a flag or one of the constants.
    fn quantity(&self, value: &Value) -> Option<f64> {
        let measures = self.primitive != Primitive::Bool && self.constants.is_empty();
        value.as_f64().filter(|x| measures && x.is_finite())
    }

    pub fn scale(&self, value: &mut Value, factor: f64) {
        if let Some(x) = self.quantity(value) {
            // The sum turns -0.0 into 0.0.
            *value = self.value(rounded(x * factor, 4) + 0.0);
        }
    }

    /// Moves `value` to the upper or the lower end of the ordinary values.
    pub fn peak(&self, value: &mut Value, upper: bool) {
        if let Some(knob) = self.knob(value, 0) {
            *value = self.value(knob.usual[usize::from(upper)]);
        }
    }

    /// `None` if `value` is no amount. `place` tells it from the other numbers of its message.
    pub fn knob(&self, value: &Value, place: usize) -> Option<Knob> {
        let reach = 10f64.powf(self.exponents().end);
        let (low, high) = self.core.or(self.usual).unwrap_or((-reach, reach));
        Some(Knob {
            x: self.quantity(value)?,
            bounds: [self.min, self.max],
            usual: [low, high].map(|end| end.clamp(self.min, self.max)),
            grain: if self.primitive.is_float() { 0.0 } else { 1.0 },
            field: (0, place),
        })
    }

    /// Robots deal in centimetres to metres, and in small counts.
    fn exponents(&self) -> Range<f64> {
        if self.primitive.is_float() { -2.0..1.0 } else { -0.5..2.0 }
    }

    fn ordinary(&self, random: &mut Random) -> Value {
        if let Some(constant) = self.constants.choose(random).filter(|_| random.random_bool(0.8)) {
            return constant.clone();
        }
        let x = match self.core.filter(|_| random.random_bool(0.85)).or(self.usual) {
            Some((low, high)) => {
                let share: f64 = random.random();
                low * (1.0 - share) + high * share
            }
            None => {
                let size = 10f64.powf(random.random_range(self.exponents()));
                let centre = 0f64.clamp(self.min, self.max);
                let down = centre >= self.max || (centre > self.min && random.random_bool(0.4));
                if down { centre - size } else { centre + size }
            }
        };
        self.value(rounded(x, random.random_range(1..=4)))
    }

    fn nudged(&self, value: &Value, random: &mut Random) -> Value {
        let Some(x) = value.as_f64().filter(|x| x.is_finite()) else {
            return self.ordinary(random);
        };
        let scale = self.usual.map_or(x.abs().max(1.0), |(low, high)| high / 2.0 - low / 2.0);
        let size = scale * 10f64.powf(random.random_range(-3.5..0.0));
        let step = size * random.sample::<f64, _>(StandardNormal);
        if self.primitive.is_float() {
            self.value(x + step)
        } else {
            self.value(x + step.abs().max(1.0).copysign(step))
        }
    }

    /// Flips the bits of `mask`, somewhere in the value.
    fn flipped(&self, value: &Value, mask: u64, random: &mut Random) -> Value {
        let bits = match self.primitive.integer_range() {
            Some((low, high)) => (high - low).count_ones(),
            None if self.primitive == Primitive::F32 => 32,
            None => 64,
        };
        let width = mask.count_ones();
        let mask = mask << (random.random_range(0..bits / width) * width);
        match *value {
            Value::F64(x) => Value::F64(plain_nan(f64::from_bits(x.to_bits() ^ mask))),
            Value::F32(x) => {
                self.value(plain_nan(f32::from_bits(x.to_bits() ^ mask as u32).into()))
            }
            Value::Uint(x) => Value::Uint(x ^ mask),
            // The shifts spread a flipped sign bit, which keeps the value within its type.
            Value::Int(x) => Value::Int(((x ^ mask as i64) << (64 - bits)) >> (64 - bits)),
            _ => value.clone(),
        }
    }

    fn stepped(&self, value: &Value, random: &mut Random) -> Value {
        let step = random.random_range(-LARGEST_STEP..=LARGEST_STEP);
        match *value {
            Value::Int(x) => self.integer(i128::from(x) + step),
            Value::Uint(x) => self.integer(i128::from(x) + step),
            _ => self.value(value.as_f64().unwrap_or(0.0) + step as f64),
        }
    }
}

/// A case file has only one NaN, and a case must be what its file says.
fn plain_nan(x: f64) -> f64 {
    if x.is_nan() { f64::NAN } else { x }
}
