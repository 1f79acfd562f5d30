//! Calls a C function whose arguments are known only at run time.

use skewer_runtime::traps::{self, Call, Registers};
use skewer_ssa::TrapReport;
use smallvec::SmallVec;

use crate::{Error, Result};

const INTEGER_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };

/// Arguments of at most 64 bits, where both targets pass them: in the next register of their kind, or else in the
/// next word of the stack.
#[derive(Default)]
pub struct Frame {
    integers: SmallVec<[u64; 8]>,
    floats: SmallVec<[u64; 8]>,
    stack: SmallVec<[u64; 32]>,
    /// The descriptors that are passed by address, if they are.
    descriptors: Option<Vec<Vec<u64>>>,
}

impl Frame {
    pub(super) fn new(descriptors_by_address: bool) -> Self {
        Self { descriptors: descriptors_by_address.then(Vec::new), ..Self::default() }
    }

    pub(super) fn push_integer(&mut self, bits: u64) {
        if self.integers.len() < INTEGER_REGISTERS { self.integers.push(bits) } else { self.stack.push(bits) }
    }

    pub(super) fn push_float(&mut self, bits: u64) {
        if self.floats.len() < 8 { self.floats.push(bits) } else { self.stack.push(bits) }
    }

    pub(super) fn push_descriptor(&mut self, words: impl Iterator<Item = u64>) {
        let Some(descriptors) = &mut self.descriptors else { return words.for_each(|word| self.push_integer(word)) };
        descriptors.push(words.collect());
        let address = descriptors[descriptors.len() - 1].as_ptr() as u64;
        self.push_integer(address);
    }

    /// Gives the first integer and the first float result register, or the trap that ended `call`.
    ///
    /// # Safety
    /// `function` is a C function that is sound to call with these arguments.
    pub(super) unsafe fn call(&mut self, function: usize, call: &Call) -> Result<[u64; 2]> {
        // SAFETY: the caller's promise.
        unsafe { call.run(&self.registers(function)) }.map_err(|message| {
            // SAFETY: a back end put the trailer after the text, in code that has just run.
            let bytes = unsafe { std::slice::from_raw_parts(message.text, message.length + TrapReport::TRAILER_BYTES) };
            Error::Trap(Box::new(TrapReport::decode(bytes).expect("a back end encoded the report")))
        })
    }

    fn registers(&mut self, function: usize) -> Registers<'_> {
        self.stack.resize(self.stack.len().next_multiple_of(2), 0);
        let [integers, floats] =
            [&self.integers, &self.floats].map(|all| std::array::from_fn(|at| all.get(at).copied().unwrap_or(0)));
        Registers { function, integers, floats, stack: &self.stack }
    }
}

/// Calls `function` with integers and pointers, as the start of a program does: nothing unwinds past this call, and
/// a trap ends the process. Gives the first integer and the first float result register.
///
/// # Safety
/// `function` is a C function that is sound to call with these arguments.
#[doc(hidden)]
pub unsafe fn call_outermost(function: usize, words: &[usize]) -> [u64; 2] {
    let mut frame = Frame::default();
    for &word in words {
        frame.push_integer(word as u64);
    }
    // SAFETY: the caller's promise.
    unsafe { traps::run_uncaught(&frame.registers(function)) }
}
