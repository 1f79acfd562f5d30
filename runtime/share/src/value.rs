//! Sets of integers, as linear functions of the counters of the open loops.
//!
//! Each operation gives a set that holds all that the machine's could give, wrapping included. So no promise of the
//! source language about overflow is relied on.

use crate::plan::{Code, MOST_DEPTH, Step, Test};

/// The greatest value of each open loop's counter. They count from zero.
pub type Lasts = [i64; MOST_DEPTH];

/// `base + Σ slopes[d] * counter[d] + step * y`, for any `y` from 0 to `width`. `step` is not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form {
    pub base: i64,
    pub slopes: [i64; MOST_DEPTH],
    pub step: i64,
    pub width: i64,
}

/// Zeros are a valid value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum Value {
    Known(i64),
    Linear(Form),
    Unknown,
}

use Value::{Known, Linear, Unknown};

pub fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a.wrapping_rem(b));
    }
    a.wrapping_abs()
}

fn wrapped(number: i64, bits: u8) -> i64 {
    if bits == 1 { number & 1 } else { number << (64 - bits) >> (64 - bits) }
}

fn limits(bits: u8) -> [i64; 2] {
    if bits == 1 { [0, 1] } else { [i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)] }
}

fn between(low: i64, high: i64) -> Option<Form> {
    Some(Form { base: low, step: 1, width: high.checked_sub(low)?, ..Form::default() })
}

impl Form {
    pub fn bounds(&self, lasts: &Lasts) -> Option<[i64; 2]> {
        let mut ends = [self.base, self.base.checked_add(self.step.checked_mul(self.width)?)?];
        for (slope, &last) in self.slopes.iter().zip(lasts) {
            let end = &mut ends[usize::from(*slope > 0)];
            *end = end.checked_add(slope.checked_mul(last)?)?;
        }
        Some(ends)
    }

    fn plus(mut self, other: &Self) -> Option<Self> {
        self.base = self.base.checked_add(other.base)?;
        for (own, &added) in self.slopes.iter_mut().zip(&other.slopes) {
            *own = own.checked_add(added)?;
        }
        let reach = self.step.checked_mul(self.width)?.checked_add(other.step.checked_mul(other.width)?)?;
        self.step = gcd(self.step, other.step);
        self.width = reach.checked_div(self.step).unwrap_or(0);
        Some(self)
    }

    fn times(mut self, factor: i64) -> Option<Self> {
        if factor < 0 {
            self.base = self.base.checked_add(self.step.checked_mul(self.width)?)?;
        }
        self.base = self.base.checked_mul(factor)?;
        self.step = self.step.checked_mul(factor.checked_abs()?)?;
        for slope in &mut self.slopes {
            *slope = slope.checked_mul(factor)?;
        }
        Some(self)
    }

    /// Rounded down. `divisor` is positive.
    fn over(mut self, divisor: i64, lasts: &Lasts) -> Option<Self> {
        if self.step % divisor != 0 || self.slopes.iter().any(|slope| slope % divisor != 0) {
            let [low, high] = self.bounds(lasts)?;
            return between(low.div_euclid(divisor), high.div_euclid(divisor));
        }
        self.slopes.iter_mut().for_each(|slope| *slope /= divisor);
        Some(Self { base: self.base.div_euclid(divisor), step: self.step / divisor, ..self })
    }

    /// Holds the values of both.
    fn or(self, other: &Self, lasts: &Lasts) -> Option<Self> {
        let is_parallel = self.slopes == other.slopes;
        let lasts = if is_parallel { &[0; MOST_DEPTH] } else { lasts };
        let ([a, b], [c, d]) = (self.bounds(lasts)?, other.bounds(lasts)?);
        let hull = between(a.min(c), b.max(d))?;
        if !is_parallel {
            return Some(hull);
        }
        let step = gcd(gcd(self.step, other.step), a - c);
        Some(Self { base: hull.base, step, width: hull.width.checked_div(step).unwrap_or(0), ..self })
    }
}

impl Value {
    pub fn form(&self) -> Option<Form> {
        match *self {
            Known(base) => Some(Form { base, ..Form::default() }),
            Linear(form) => Some(form),
            Unknown => None,
        }
    }

    pub fn known(&self) -> Option<i64> {
        if let Known(number) = *self { Some(number) } else { None }
    }

    pub fn bounds(&self, lasts: &Lasts) -> Option<[i64; 2]> {
        self.form()?.bounds(lasts)
    }

    /// `form` as an integer of `bits` bits, which is any if it might wrap around.
    pub fn fitted(form: Option<Form>, bits: u8, lasts: &Lasts) -> Self {
        let [least, greatest] = limits(bits);
        match form.and_then(|form| Some((form, form.bounds(lasts)?))) {
            Some((_, [low, high])) if low == high => Known(wrapped(low, bits)),
            Some((form, [low, high])) if least <= low && high <= greatest => {
                Linear(if form.width == 0 || form.step == 0 { Form { step: 0, width: 0, ..form } } else { form })
            }
            _ => between(least, greatest).map_or(Unknown, Linear),
        }
    }
}

/// The value of an arithmetic step whose operands are single numbers.
#[inline(always)]
pub fn compute(step: &Step, a: i64, b: i64) -> Option<i64> {
    let shift = || u32::try_from(b).ok().filter(|&shift| shift < step.bits.into());
    let number = match step.code {
        Code::Add => a.wrapping_add(b),
        Code::Multiply => a.wrapping_mul(b),
        Code::Subtract => a.wrapping_sub(b),
        Code::ShiftLeft => a << shift()?,
        Code::ShiftRight => a >> shift()?,
        Code::Divide => a.checked_div(b)?,
        Code::Remainder => a.checked_rem(b)?,
        Code::And => a & b,
        Code::Or => a | b,
        Code::Xor => a ^ b,
        Code::Truncate => a,
        Code::WholePart => {
            // On the bits, since converting would raise flags.
            let exponent = (a >> 52 & 0x7FF) - 1023;
            let magnitude = if exponent < 0 {
                0
            } else {
                (a & ((1 << 52) - 1) | 1 << 52).checked_shr(u32::try_from(52 - exponent).ok()?)?
            };
            Some(if a < 0 { -magnitude } else { magnitude }).filter(|&whole| wrapped(whole, step.bits) == whole)?
        }
        Code::Equal => (a == b).into(),
        Code::Less => (a < b).into(),
        Code::Runs => (a > 0).into(),
        _ => return None,
    };
    Some(wrapped(number, step.bits))
}

/// The values that any arithmetic step may have.
#[inline(never)]
pub fn bound(step: &Step, [a, b, c]: [&Value; 3], lasts: &Lasts) -> Value {
    Value::fitted(form(step, a, b, c, lasts), step.bits, lasts)
}

fn form(step: &Step, a: &Value, b: &Value, c: &Value, lasts: &Lasts) -> Option<Form> {
    let power = || b.known().filter(|shift| (0..i64::from(step.bits).min(63)).contains(shift)).map(|shift| 1 << shift);
    let divisor = || b.known().filter(|&divisor| divisor > 0);
    let natural = |value: &Value| value.bounds(lasts).filter(|&[low, _]| low >= 0).map(|[_, high]| high);
    let truth = |is_sure: bool, is_ruled_out: bool| between(is_sure.into(), (!is_ruled_out).into());
    match step.code {
        Code::Add => a.form()?.plus(&b.form()?),
        Code::Subtract => difference(a, b),
        Code::Multiply => match (a.known(), b.known()) {
            (Some(factor), _) => b.form()?.times(factor),
            (_, Some(factor)) => a.form()?.times(factor),
            _ => between(0, natural(a)?.checked_mul(natural(b)?)?),
        },
        // A shift that is out of range has no meaning in C, and Fortran's power of two is then zero.
        Code::ShiftLeft if b.known().is_none() => {
            let most = Some(b.bounds(lasts)?[1].max(0)).filter(|&most| most < 63)?;
            between(0, natural(a)?.checked_mul(1 << most)?)
        }
        Code::ShiftLeft => a.form()?.times(power()?),
        Code::ShiftRight => a.form()?.over(power()?, lasts),
        Code::Divide => natural(a).and(a.form()?.over(divisor()?, lasts)),
        Code::Remainder => match (natural(a), divisor()?) {
            (Some(high), divisor) if high < divisor => a.form(),
            (Some(_), divisor) => between(0, divisor - 1),
            (None, divisor) => between(1 - divisor, divisor - 1),
        },
        Code::And => between(0, natural(a).into_iter().chain(natural(b)).min()?),
        Code::Or if step.bits == 1 => truth(*a == Known(1) || *b == Known(1), false),
        Code::Truncate => a.form(),
        Code::Unsigned if natural(a).is_some() => a.form(),
        Code::Unsigned if step.number < 63 => {
            let mask = (1 << step.number) - 1;
            a.known().map_or(between(0, mask), |number| Known(number & mask).form())
        }
        Code::Equal => {
            difference(a, b)?.bounds(lasts).and_then(|[low, high]| truth(low == 0 && high == 0, low > 0 || high < 0))
        }
        Code::Less => difference(a, b)?.bounds(lasts).and_then(|[low, high]| truth(high < 0, low >= 0)),
        Code::Select => match a.known() {
            Some(0) => c.form(),
            Some(_) => b.form(),
            None => b.form()?.or(&c.form()?, lasts),
        },
        Code::Runs => truth(false, a.bounds(lasts)?[1] <= 0),
        _ => None,
    }
}

fn difference(a: &Value, b: &Value) -> Option<Form> {
    a.form()?.plus(&b.form()?.times(-1)?)
}

/// The value of a [`Code::Count`]. It is unknown if the variable might wrap around before it fails the test.
#[inline(never)]
pub fn count(step: &Step, [start, limit, growth]: [&Value; 3], lasts: &Lasts) -> Value {
    let passes = || {
        let growth = growth.known().filter(|&growth| growth != 0)?;
        let stride = growth.checked_abs()?;
        let is = |test: Test| step.tag == test as u16;
        let fits_direction =
            if growth > 0 { is(Test::Less) || is(Test::AtMost) } else { is(Test::Greater) || is(Test::AtLeast) };
        let distance = if growth > 0 { difference(limit, start) } else { difference(start, limit) }?;
        let [near, far] = distance.bounds(lasts)?;
        let is_met = near >= 0
            && (distance.slopes.iter().chain([&distance.base, &distance.step])).all(|part| part % stride == 0);
        let overshoot = match is(Test::Differs) {
            true => is_met.then_some(0)?,
            false => fits_direction.then_some(stride - i64::from(is(Test::Less) || is(Test::Greater)))?,
        };
        let [mut least, greatest] = limits(step.bits);
        let [low, high] = limit.bounds(lasts)?;
        if step.number == 1 {
            least = (low >= 0 && start.bounds(lasts)?[0] >= 0).then_some(0)?;
        }
        let stays =
            if growth > 0 { high.checked_add(overshoot)? <= greatest } else { low.checked_sub(overshoot)? >= least };
        let times = |distance: i64| Some(distance.checked_add(overshoot)?.max(0) / stride);
        between(times(near)?, times(far)?).filter(|_| stays)
    };
    Value::fitted(passes(), 64, lasts)
}

#[cfg(test)]
mod tests;
