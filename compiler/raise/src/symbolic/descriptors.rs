//! The two versions that flang makes of an inner loop over assumed-shape arrays.
//!
//! ```text
//! if (a.stride[0] == 8)  for (i...) a.base[(a.stride[1] * j >> 3) + i] ...
//! else                   for (i...) *(double *)((char *)a.base + a.stride[0] * i + a.stride[1] * j) ...
//! ```
//!
//! A nest holds only the first, and its guard tests that this is the one that would run.

use super::{Parameter, Reader, Symbolic};
use crate::ir::{IntPredicate, Opcode, Value};
use crate::polynomial::{Atom, Polynomial};

/// No array has more dimensions, so no loop has more strides to test for each array.
const DEEPEST_TEST: usize = 64;

fn tests_strides(test: Value, depth: usize) -> bool {
    if test.has(Opcode::LLVMAnd) {
        return depth < DEEPEST_TEST && test.operands().all(|part| tests_strides(part, depth + 1));
    }
    test.int_predicate() == Some(IntPredicate::LLVMIntEQ)
        && test.operand(0).is_descriptor_stride()
        && test.operand(1).integer().is_some()
}

impl Reader<'_> {
    /// If `test` asks whether arrays are contiguous, what is not negative when they are.
    pub fn contiguity(&mut self, test: Value) -> Option<Polynomial> {
        if !tests_strides(test, 0) {
            return None;
        }
        Some(-&self.opaque(test)?.polynomial + -1)
    }

    /// `bytes / size`, given that the descriptors' strides in it are multiples of `size`.
    pub(super) fn in_elements(&mut self, bytes: Symbolic, size: i128) -> Option<Symbolic> {
        let Symbolic { mut polynomial, mut needs, .. } = bytes.extended(64, true);
        let is_stride = |atom: &Atom| match *atom {
            Atom::Parameter(index) => {
                matches!(self.parameters.0[index], Parameter::Value(value) if value.is_descriptor_stride())
            }
            _ => false,
        };
        let mut strides: Vec<Atom> = polynomial.atoms().filter(is_stride).collect();
        strides.sort_unstable();
        strides.dedup();
        if strides.is_empty() {
            return None;
        }
        for stride in strides {
            let whole = &self.parameters.quotient(&stride.into(), size)? * size;
            needs.push(whole.clone() - &stride.into());
            polynomial = polynomial.substitute(stride, &whole);
        }
        Some(Symbolic { polynomial: polynomial.exactly_divided(size)?, is_exact: true, needs })
    }
}
