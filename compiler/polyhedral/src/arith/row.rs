//! Operations on rows: slices `[constant, coefficient, ...]`. A shorter operand counts as padded with zeros.

use crate::Int;

/// The row with these entries.
pub fn from_i64(entries: &[i64]) -> Vec<Int> {
    entries.iter().map(|&entry| Int::new(entry)).collect()
}

/// A row of `width` zeros.
#[inline]
pub fn zero(width: usize) -> Vec<Int> {
    std::iter::repeat_with(|| Int::ZERO).take(width).collect()
}

/// A row of zeros with a 1 in `column`.
pub fn unit(width: usize, column: usize) -> Vec<Int> {
    let mut row = zero(width);
    row[column] = Int::ONE;
    row
}

/// Whether every entry is 0.
#[inline]
pub fn is_zero(row: &[Int]) -> bool {
    row.iter().all(Int::is_zero)
}

/// The last column whose entry is not 0.
#[inline]
pub(crate) fn last_nonzero(row: &[Int]) -> Option<usize> {
    row.iter().rposition(|entry| !entry.is_zero())
}

/// The greatest common divisor of the entries; 0 if all are 0.
#[inline]
pub fn gcd(row: &[Int]) -> Int {
    if row.iter().any(Int::is_unit) {
        return Int::ONE;
    }
    let mut common = Int::ZERO;
    for entry in row.iter().filter(|entry| !entry.is_zero()) {
        common = common.gcd(entry);
        if common.is_one() {
            break;
        }
    }
    common
}

/// Changes the sign of every entry.
#[inline]
pub fn negate(row: &mut [Int]) {
    scale(row, &Int::new(-1));
}

/// A copy with the opposite signs.
pub fn negated(row: &[Int]) -> Vec<Int> {
    row.iter().map(|entry| -entry).collect()
}

/// The inequality that holds at just those integer points where `row >= 0` fails.
pub(crate) fn violated(row: &[Int]) -> Vec<Int> {
    let mut opposite = negated(row);
    opposite[0] -= 1;
    opposite
}

/// Multiplies every entry by `factor`.
#[inline]
pub fn scale(row: &mut [Int], factor: &Int) {
    if !factor.is_one() {
        row.iter_mut().for_each(|entry| *entry *= factor);
    }
}

/// Divides every entry by `divisor`, rounding down.
pub(crate) fn divide(row: &mut [Int], divisor: &Int) {
    for entry in row.iter_mut().filter(|entry| !entry.is_zero()) {
        *entry = entry.div_floor(divisor);
    }
}

/// Divides the entries by their greatest common divisor.
#[inline]
pub fn reduce(row: &mut [Int]) {
    let common = gcd(row);
    if common > 1 {
        divide(row, &common);
    }
}

/// Adds `factor * source` to `target`.
#[inline]
pub fn add_multiple(target: &mut [Int], factor: &Int, source: &[Int]) {
    for (entry, other) in target.iter_mut().zip(source) {
        if !other.is_zero() {
            entry.add_mul(factor, other);
        }
    }
}

/// Sets `target` to `own_factor * target + factor * source`.
#[inline]
pub fn combine(target: &mut [Int], own_factor: &Int, factor: &Int, source: &[Int]) {
    if own_factor.is_one() {
        return add_multiple(target, factor, source);
    }
    let (shared, rest) = target.split_at_mut(source.len().min(target.len()));
    for (entry, other) in shared.iter_mut().zip(source) {
        entry.combine(own_factor, factor, other);
    }
    scale(rest, own_factor);
}

/// Clears `target[column]` with a multiple of `pivot`, after scaling `target` by a positive factor.
#[inline]
pub fn eliminate(target: &mut [Int], pivot: &[Int], column: usize) {
    if !target[column].is_zero() {
        let (own_factor, factor) = cancelling_factors(&target[column], &pivot[column]);
        combine(target, &own_factor, &factor, pivot);
    }
}

/// The least `a > 0`, and `c`, with `a * entry + c * pivot = 0`.
#[inline]
pub(crate) fn cancelling_factors(entry: &Int, pivot: &Int) -> (Int, Int) {
    if pivot.is_unit() {
        return (Int::ONE, -(entry * pivot));
    }
    let common = entry.gcd(pivot) * i64::from(pivot.signum());
    (pivot.div_exact(&common), -entry.div_exact(&common))
}

/// Replaces the variable of `column` by `value`, which may mention it.
#[inline]
pub(crate) fn substitute(target: &mut [Int], column: usize, value: &[Int]) {
    if !target[column].is_zero() {
        let factor = std::mem::take(&mut target[column]);
        add_multiple(target, &factor, value);
    }
}

/// The sum of the products of corresponding entries.
pub fn dot(left: &[Int], right: &[Int]) -> Int {
    let mut sum = Int::ZERO;
    left.iter().zip(right).for_each(|(left, right)| sum.add_mul(left, right));
    sum
}

/// The value of `row` at `point`, which has no entry for the constant.
pub(crate) fn evaluate(row: &[Int], point: &[Int]) -> Int {
    dot(&row[1..], point) + &row[0]
}

/// Whether `left = -right`.
#[inline]
pub(crate) fn are_opposite(left: &[Int], right: &[Int]) -> bool {
    left.iter().zip(right).all(|(left, right)| left.is_negation_of(right))
}

/// Adds each entry of `source` to the entry of `target` that `columns` names. Zero entries need no valid column.
#[inline]
pub(crate) fn scatter(target: &mut [Int], source: &[Int], columns: &[usize]) {
    for (entry, &column) in source.iter().zip(columns) {
        if !entry.is_zero() {
            target[column] += entry;
        }
    }
}

/// A copy of `source` that is `width` wide, its entries moved as by [`scatter`].
pub(crate) fn scattered(source: &[Int], columns: &[usize], width: usize) -> Vec<Int> {
    let mut target = zero(width);
    scatter(&mut target, source, columns);
    target
}

/// A copy cut or padded to `width`.
pub(crate) fn resized(source: &[Int], width: usize) -> Vec<Int> {
    let mut target = Vec::with_capacity(width);
    target.extend_from_slice(&source[..source.len().min(width)]);
    target.resize_with(width, Int::default);
    target
}
