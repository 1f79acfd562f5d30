//! Follows a call into another file, by running the callee's [`Summary`] on the caller's values.
//!
//! The linker, not the compiler, brings the two together, so this needs no link-time optimisation. Each access of the
//! callee counts as one of the array that its parameter points into.

use super::{Run, Times, Unroll, bit};
use crate::memory::Outcome;
use crate::plan::{Code, LOCAL, MOST_ARGUMENTS, Step, Summary, Verdict};
use crate::value::Value::{self, Known};

/// How many summaries may be open at once. Each callee may take [`crate::plan::MOST_STACK`] of a worker's stack.
const DEEPEST_CALL: usize = 4;
/// The array of a variable that is passed by reference, and that the caller takes to be unchanged afterwards.
const VARIABLE: u16 = LOCAL - 1;
/// Such variables get addresses from here on, where no memory is.
const FIRST_VARIABLE: i64 = i64::MIN / 2;

/// The steps of a plan, or of one call.
pub struct Frame<'a> {
    pub steps: &'a [Step],
    /// Where their values start among the machine's.
    pub base: usize,
    /// Of the loop that they are in.
    pub depth: usize,
    /// Whether the call is made for each value of the counters.
    pub is_sure: bool,
    call: Option<Call<'a>>,
}

struct Call<'a> {
    summary: *const Summary,
    /// Where the values of the arguments start.
    first_argument: usize,
    /// For each parameter.
    arrays: &'a [u16],
    level: usize,
}

/// An address that leads a load of `bits` bits to the machine's value `index`.
pub fn address_of_variable(index: usize, bits: i64) -> Value {
    Known(FIRST_VARIABLE + ((index as i64) << 16 | bits << 8))
}

pub fn variable_at(address: i64, bits: u8, values: &[Value]) -> Option<Value> {
    let offset = address.wrapping_sub(FIRST_VARIABLE) as usize;
    values.get(offset >> 16).filter(|_| offset & 0xFFFF == usize::from(bits) << 8).copied()
}

impl<'a> Frame<'a> {
    pub fn outermost(steps: &'a [Step]) -> Self {
        Self { steps, base: 0, depth: 0, is_sure: true, call: None }
    }

    /// Where the values that `step` uses are.
    pub fn operands(&self, step: &Step) -> [usize; 3] {
        step.operands.map(|operand| self.base + operand as usize)
    }

    pub fn key(&self, number: usize, values: &[Value], keys: &[i64]) -> Value {
        match (&self.call, number.checked_sub(MOST_ARGUMENTS)) {
            (None, _) => Known(keys[number]),
            (Some(call), None) => values[call.first_argument + number],
            // SAFETY: a summary is followed by the addresses that its steps name.
            (Some(call), Some(index)) => Known(unsafe { *call.summary.add(1).cast::<i64>().add(index) }),
        }
    }

    fn array(&self, tag: u16) -> u16 {
        self.call.as_ref().and_then(|call| call.arrays.get(usize::from(tag))).map_or(tag, |&array| array)
    }

    /// The array that an access is for. `None` if only its own thread can reach that memory.
    pub fn array_of(&self, access: &Step) -> Outcome<Option<u16>> {
        match self.array(access.tag) {
            VARIABLE if access.code == Code::Write => Err(Verdict::Unbounded),
            VARIABLE | LOCAL => Ok(None),
            array => Ok(Some(array)),
        }
    }
}

impl Run<'_, '_> {
    #[inline(never)]
    pub(super) fn call(&mut self, caller: &Frame<'_>, at: usize, times: Times) -> Outcome {
        let step = &caller.steps[at];
        let [summary, callee, reach] = caller.operands(step).map(|operand| self.machine.values[operand].known());
        if reach == Some(0) {
            return Ok(());
        }
        let summary = summary.unwrap_or(0) as *const Summary;
        let level = caller.call.as_ref().map_or(1, |call| call.level + 1);
        // SAFETY: the linker gives the address of a summary, or null.
        let fitting = unsafe { summary.as_ref() }.filter(|it| Some(it.function) == callee && level <= DEEPEST_CALL);
        let &Summary { steps, length, pinned, .. } = fitting.ok_or(Verdict::NoSummary)?;

        let first = at - step.number as usize;
        let (mut arrays, mut passes_a_copy) = ([0; MOST_ARGUMENTS], false);
        for (index, (array, argument)) in arrays.iter_mut().zip(&caller.steps[first..at]).enumerate() {
            *array = if argument.number == 0 { caller.array(argument.tag) } else { VARIABLE };
            let is_copy = self.machine.private & bit(*array) != 0;
            if pinned >> index & 1 == 1 && (is_copy || *array == VARIABLE) {
                return Err(Verdict::Unbounded);
            }
            passes_a_copy |= is_copy;
        }
        if self.unroll == Unroll::Private && !passes_a_copy {
            return Ok(());
        }
        let frame = Frame {
            // SAFETY: a summary points to so many steps.
            steps: unsafe { core::slice::from_raw_parts(steps, length as usize) },
            base: caller.base + caller.steps.len(),
            depth: caller.depth + usize::from(step.tag),
            is_sure: caller.is_sure && reach.is_some(),
            call: Some(Call { summary, first_argument: caller.base + first, arrays: &arrays, level }),
        };
        // SAFETY: zeros are a value.
        unsafe { self.machine.values.set_length(frame.base + frame.steps.len())? };
        self.steps(&frame, 0, frame.steps.len(), times)
    }
}
