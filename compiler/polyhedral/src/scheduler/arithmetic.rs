//! Checked arithmetic on vectors of machine integers. No result is ever `i64::MIN`, so each can be negated.

use crate::Error;
use crate::arith::gcd;

/// A value left the range of `i64`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overflow;

impl From<Overflow> for Error {
    fn from(_: Overflow) -> Error {
        Error::invalid("the coefficients are too large to schedule")
    }
}

pub(super) fn narrow(value: i128) -> Result<i64, Overflow> {
    i64::try_from(value).ok().filter(|&value| value != i64::MIN).ok_or(Overflow)
}

pub(super) fn dot(a: &[i64], b: &[i64]) -> Result<i64, Overflow> {
    let mut sum = 0_i64;
    for (a, b) in a.iter().zip(b) {
        sum = a.checked_mul(*b).and_then(|term| sum.checked_add(term)).ok_or(Overflow)?;
    }
    narrow(sum.into())
}

/// `target = scale · target + factor · source`.
pub(super) fn combine(target: &mut [i64], scale: i64, factor: i64, source: &[i64]) -> Result<(), Overflow> {
    // Entries are nearly always small, and then this loop needs no checks and is vectorised.
    let bits = |vector: &[i64]| vector.iter().fold(0, |bits, entry| bits | (entry ^ (entry >> 63)));
    if (bits(target) | bits(source) | bits(&[scale, factor])) >> 30 == 0 {
        target.iter_mut().zip(source).for_each(|(target, source)| *target = scale * *target + factor * source);
        return Ok(());
    }
    for (target, &source) in target.iter_mut().zip(source) {
        *target = narrow(i128::from(scale) * i128::from(*target) + i128::from(factor) * i128::from(source))?;
    }
    Ok(())
}

/// Divides out the entries' common factor.
pub(super) fn make_primitive(vector: &mut [i64]) {
    let mut common = 0;
    for &entry in vector.iter().filter(|&&entry| entry != 0) {
        common = gcd(entry, common);
        if common == 1 {
            return;
        }
    }
    if common > 1 {
        vector.iter_mut().for_each(|entry| *entry /= common);
    }
}

/// Shrinks the span of `basis` to its part on which `form` vanishes. Returns the vector that this removes, turned
/// so that `form` is positive on it, with that value.
pub(super) fn restrict_span(basis: &mut Vec<Vec<i64>>, form: &[i64]) -> Result<Option<(Vec<i64>, i64)>, Overflow> {
    let mut pivot: Option<(usize, i64)> = None;
    for (index, vector) in basis.iter().enumerate() {
        let value = dot(vector, form)?;
        if value != 0 && pivot.is_none_or(|(_, least)| value.abs() < least.abs()) {
            pivot = Some((index, value));
        }
    }
    let Some((index, value)) = pivot else { return Ok(None) };
    let mut removed = basis.remove(index);
    if value < 0 {
        removed.iter_mut().for_each(|entry| *entry = -*entry);
    }
    for vector in basis {
        cancel(vector, form, &removed, value.abs())?;
    }
    Ok(Some((removed, value.abs())))
}

/// Moves `vector` along `along`, on which `form` has the positive value `slope`, until `form` vanishes on it.
pub(super) fn cancel(vector: &mut [i64], form: &[i64], along: &[i64], slope: i64) -> Result<(), Overflow> {
    let value = dot(vector, form)?;
    if value != 0 {
        combine(vector, slope, -value, along)?;
        make_primitive(vector);
    }
    Ok(())
}

/// The unit vectors of a space.
pub(super) fn unit_basis(size: usize) -> Vec<Vec<i64>> {
    (0..size).map(|index| (0..size).map(|column| i64::from(column == index)).collect()).collect()
}
