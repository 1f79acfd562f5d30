//! The bytes that an access touches in a whole loop, and whether two iterations can meet in them.

use crate::interpret::Access;
use crate::memory::Outcome;
use crate::plan::{Code, MOST_DEPTH, Verdict};
use crate::value::gcd;

/// How many choices the search for a common byte may try before it assumes that there is one.
const MOST_CHOICES: u32 = 300;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Axis {
    pub stride: i64,
    pub last: i64,
}

/// Iteration `i` touches `bytes` from `start + i * stride + Σ axis.stride * x`, for each `x` from 0 to `axis.last`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub start: i64,
    pub bytes: i64,
    pub stride: i64,
    /// In a pipeline, the inner loop is no axis: its iteration `j` is `j * column.stride` further on.
    pub column: Axis,
    /// Their strides are positive and fall. The unused ones are zeros.
    pub axes: [Axis; MOST_DEPTH],
    /// The first byte of all iterations, and the one after the last.
    pub span: [i64; 2],
    pub array: u16,
    pub is_write: bool,
    /// Whether every one of those bytes is touched.
    pub is_sure: bool,
}

pub fn intersect([a, b]: [i64; 2], [c, d]: [i64; 2]) -> bool {
    a.max(c) < b.min(d)
}

/// Widens `span` to hold `other`.
pub fn widen(span: &mut [i64; 2], other: [i64; 2]) {
    *span = if span[0] == span[1] { other } else { [span[0].min(other[0]), span[1].max(other[1])] };
}

impl Footprint {
    pub fn of(access: &Access<'_>, is_pipeline: bool) -> Outcome<Self> {
        let (span, form) = (access.span()?, access.address.form().ok_or(Verdict::Unbounded)?);
        let mut footprint = Self {
            start: form.base + access.step.number,
            bytes: access.bytes,
            stride: form.slopes[0],
            column: if is_pipeline { Axis { stride: form.slopes[1], last: access.lasts[1] } } else { Axis::default() },
            span,
            array: access.step.tag,
            is_write: access.step.code == Code::Write,
            is_sure: access.is_sure && form.width == 0,
            ..Self::default()
        };
        for (&stride, &last) in form.slopes.iter().zip(access.lasts).skip(1 + usize::from(is_pipeline)) {
            footprint.add_axis(stride, last);
        }
        footprint.add_axis(form.step, form.width);
        Ok(footprint)
    }

    /// The same bytes in each iteration.
    pub fn read_of(span: [i64; 2]) -> Self {
        Self { start: span[0], bytes: span[1] - span[0], span, array: u16::MAX, ..Self::default() }
    }

    fn add_axis(&mut self, stride: i64, last: i64) {
        if stride == 0 || last == 0 {
            return;
        }
        self.start += stride.min(0) * last;
        let mut new = Axis { stride: stride.abs(), last };
        for axis in &mut self.axes {
            if axis.stride == new.stride {
                axis.last += new.last;
                return;
            } else if axis.stride < new.stride {
                core::mem::swap(axis, &mut new);
            }
        }
    }

    /// Takes in `other`, if the result stands for just the bytes of both.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let ends = [self.start + self.bytes, other.start + other.bytes];
        let touches = self.start <= ends[1] && other.start <= ends[0];
        if !touches
            || (self.stride, self.array, self.is_write) != (other.stride, other.array, other.is_write)
            || (self.column, self.axes) != (other.column, other.axes)
        {
            return false;
        }
        let holds = |outer: &Self, inner: &Self| {
            outer.start <= inner.start && inner.start + inner.bytes <= outer.start + outer.bytes
        };
        let is_covered = if self.is_sure { holds(self, other) } else { holds(other, self) };
        if self.is_sure != other.is_sure && !is_covered {
            return false;
        }
        self.start = self.start.min(other.start);
        self.bytes = ends[0].max(ends[1]) - self.start;
        self.is_sure |= other.is_sure;
        widen(&mut self.span, other.span);
        true
    }

    /// Turns the axes that leave no gap into bytes.
    pub fn compact(&mut self) {
        for axis in self.axes.iter_mut().rev() {
            if axis.stride <= self.bytes {
                self.bytes += axis.stride * axis.last;
                *axis = Axis::default();
            }
        }
    }

    /// Whether two different iterations, of `count`, may have a byte in common, one through each footprint. In a
    /// pipeline that counts only if the later one touches it in an earlier column.
    pub fn meets(&self, other: &Self, count: i64) -> bool {
        if !intersect(self.span, other.span) {
            return false;
        }
        let mut sum = Sum::default();
        for (own, others) in self.axes.iter().zip(&other.axes) {
            sum.add(own.stride, 0, own.last);
            sum.add(-others.stride, 0, others.last);
        }
        let wanted = [other.start - self.start - self.bytes + 1, other.start - self.start + other.bytes - 1];
        // A read that is outside a pipeline's inner loop is repeated, so it must not meet even its own row's writes.
        if (self.stride, self.column) != (other.stride, other.column) {
            sum.add(self.column.stride, 0, self.column.last);
            sum.add(-other.column.stride, 0, other.column.last);
            sum.add(self.stride, 0, count - 1);
            sum.add(-other.stride, 0, count - 1);
            return sum.may_be(wanted);
        }
        [1, -1].into_iter().any(|sign| {
            let mut sum = sum;
            sum.add(sign * self.stride, 1, count - 1);
            if self.column.last > 0 {
                sum.add(-sign * self.column.stride, 1, self.column.last);
            }
            sum.may_be(wanted)
        })
    }
}

/// `base + Σ stride * x`, for each `x` from 0 to its `last`.
#[derive(Clone, Copy, Default)]
struct Sum {
    base: i64,
    terms: [Axis; 2 * MOST_DEPTH + 4],
}

impl Sum {
    fn add(&mut self, factor: i64, low: i64, high: i64) {
        self.base += (factor * low).min(factor * high);
        let mut new = Axis { stride: factor.abs(), last: high - low };
        for term in &mut self.terms {
            if term.stride == new.stride {
                term.last += new.last;
                return;
            } else if term.stride < new.stride {
                core::mem::swap(term, &mut new);
            }
        }
    }

    fn may_be(&self, [low, high]: [i64; 2]) -> bool {
        let used = self.terms.iter().take_while(|term| term.stride > 0).count();
        search(&self.terms[..used], low - self.base, high - self.base, &mut { MOST_CHOICES })
    }
}

/// Tries each multiple of the largest stride from which the other terms could reach `low..=high`. Where strides nest,
/// as those of one array do, that is one or two.
fn search(terms: &[Axis], low: i64, high: i64, choices: &mut u32) -> bool {
    let Some((first, rest)) = terms.split_first() else { return low <= 0 && 0 <= high };
    let divisor = terms.iter().fold(0, |divisor, term| gcd(divisor, term.stride));
    if high.div_euclid(divisor) * divisor < low {
        return false;
    }
    let reach: i64 = rest.iter().map(|term| term.stride * term.last).sum();
    let least = (low - reach + first.stride - 1).div_euclid(first.stride).max(0);
    (least..high.div_euclid(first.stride).min(first.last) + 1).any(|times| {
        *choices = choices.saturating_sub(1);
        *choices == 0 || search(rest, low - times * first.stride, high - times * first.stride, choices)
    })
}

#[cfg(test)]
mod tests;
