//! Where control can go, given the interval of each input. Both analyses decide it here.

use crate::interval::Interval;
use crate::program::{Counting, Instruction, Kind};

pub fn is_feasible(instruction: &Instruction<'_>, successor: usize, input: impl Fn(usize) -> Interval) -> bool {
    let width = instruction.width;
    match &instruction.kind {
        Kind::Branch => input(0).contains(if successor == 0 { -1 } else { 0 }),
        Kind::Switch(cases) if successor == 0 => input(0).as_point().is_none_or(|number| !cases.contains(&number)),
        Kind::Switch(cases) => {
            // Of two cases with one number, the first is taken.
            let (selector, case) = (input(0), cases[successor - 1]);
            selector.contains(case) && (selector.as_point().is_none() || !cases[..successor - 1].contains(&case))
        }
        &Kind::Enter(counting) => bounds(counting, width, input).is_none_or(|[lower, upper, _]| match successor {
            0 => lower.min < upper.max,
            _ => lower.max >= upper.min,
        }),
        &Kind::Repeat(counting) if successor == 0 => {
            bounds(counting, width, input).is_none_or(|[lower, upper, step]| {
                step.min <= 0 || i128::from(lower.min) + i128::from(step.min) < upper.max.into()
            })
        }
        _ => true,
    }
}

/// The values of a loop's counter; `None` if the loop never runs.
pub fn counter(counting: Counting, width: u8, input: impl Fn(usize) -> Interval) -> Option<Interval> {
    let Some([lower, upper, step]) = bounds(counting, width, input).filter(|[_, _, step]| step.min > 0) else {
        return Some(Interval::all(width));
    };
    let (first, mut last) = (i128::from(lower.min), i128::from(upper.max) - i128::from(counting != Counting::UpTo));
    if let (Some(_), Some(step)) = (lower.as_point(), step.as_point()) {
        last -= (last - first).rem_euclid(step.into());
    }
    Interval::new(first, last)
}

/// A loop's bounds and step, if they can be compared as signed numbers of at most 64 bits.
fn bounds(counting: Counting, width: u8, input: impl Fn(usize) -> Interval) -> Option<[Interval; 3]> {
    let bounds = [0, 1, 2].map(|index| input(index).within(width));
    let is_signed = counting != Counting::BelowUnsigned || bounds[0].min >= 0 && bounds[1].min >= 0;
    (width > 0 && is_signed).then_some(bounds)
}
