//! Tests that work arrays carry nothing from one iteration to the next.
//!
//! One iteration is traced byte by byte, with the shared loop's counter standing for all its values. Two rules must hold:
//! a byte that may be written is sure to be, and a byte that is read before that is never written. Each iteration then
//! computes the same from any copy of the array, and the last one leaves it as the serial loop would.

use crate::footprint::widen;
use crate::interpret::{Access, Machine, Unroll};
use crate::memory::{List, Outcome};
use crate::plan::{Code, MOST_ARRAYS, Step, Verdict};

/// How far from its first access an array may reach, in bytes.
const REACH: i64 = 2 << 20;

const WRITTEN: u8 = 1;
const MAYBE_WRITTEN: u8 = 2;
const READ_FIRST: u8 = 4;

#[derive(Clone, Copy, Default)]
pub struct Extent {
    /// All that is touched.
    pub span: [i64; 2],
    /// What a copy must start with.
    pub inherited: [i64; 2],
    /// Whether some bytes of the span are not written.
    pub has_gaps: bool,
}

struct Shadow {
    /// The address that the first mark is for.
    origin: i64,
    marks: List<u8>,
}

pub fn trace(machine: &mut Machine<'_>, steps: &[Step], extents: &mut [Extent; MOST_ARRAYS]) -> Outcome {
    let mut shadows = [const { Shadow { origin: 0, marks: List::EMPTY } }; MOST_ARRAYS];
    // Marking the whole span of an access with an unknown subscript is not among the machine's steps.
    let mut bytes_left = machine.fuel;
    let mut mark = |access: &Access<'_>| {
        let (array, span) = (usize::from(access.step.tag), access.span()?);
        let (Shadow { origin, marks }, extent) = (&mut shadows[array], &mut extents[array]);
        if marks.is_empty() {
            *origin = span[0] - REACH;
            // SAFETY: any byte is a mark.
            unsafe { marks.set_length(2 * REACH as usize)? };
        }
        let marks =
            marks.get_mut((span[0] - *origin) as usize..(span[1] - *origin) as usize).ok_or(Verdict::Unbounded)?;
        bytes_left = bytes_left.checked_sub(marks.len() as u64).ok_or(Verdict::TooCostly)?;
        widen(&mut extent.span, span);
        if access.step.code == Code::Write {
            let new = if access.is_sure && access.address.known().is_some() { WRITTEN } else { MAYBE_WRITTEN };
            marks.iter_mut().for_each(|mark| *mark |= new);
        } else if marks.iter().any(|mark| mark & WRITTEN == 0) {
            marks.iter_mut().filter(|mark| **mark & WRITTEN == 0).for_each(|mark| *mark |= READ_FIRST);
            widen(&mut extent.inherited, span);
        }
        Ok(())
    };
    let mut outcome = machine.run(steps, Unroll::Private, &mut mark).map(drop);
    for (Shadow { origin, marks }, Extent { span, has_gaps, .. }) in
        shadows.iter_mut().zip(extents).filter(|(shadow, _)| !shadow.marks.is_empty())
    {
        let is_fine = |&mark: &u8| matches!(mark, 0 | READ_FIRST) || mark & (WRITTEN | READ_FIRST) == WRITTEN;
        if outcome.is_ok() {
            let touched = &marks[(span[0] - *origin) as usize..(span[1] - *origin) as usize];
            *has_gaps = touched.iter().any(|mark| mark & WRITTEN == 0);
            if !touched.iter().all(is_fine) {
                outcome = Err(Verdict::CarriedInWorkArray);
            }
        }
        marks.release_above(0);
    }
    outcome
}
