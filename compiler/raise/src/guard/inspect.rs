//! The loops with which a guard reads the elements that `dense` has taken not to be zero.

use super::Guard;
use crate::dense::Inspection;
use crate::ir::{IntPredicate, Opcode, Scalar, Value};
use crate::polynomial::{Atom, Polynomial};

impl Guard<'_> {
    /// Every other test has been made, and every parameter of the nest computed.
    pub(super) fn inspect(&mut self, inspections: &[Inspection]) {
        for inspection in inspections {
            match inspection {
                Inspection::NotZero(load) => self.require_not_zero(*load),
                Inspection::If { constraints, inner } => {
                    let after = self.b.block();
                    self.b.leave_unless(self.none_negative(constraints), after);
                    self.inspect(inner);
                    self.b.jump(after);
                    self.b.move_to(after);
                }
                Inspection::Loop { id, first, limits, inner } => {
                    let (slot, header, after) = (self.b.stack_slot(Scalar::Int(64)), self.b.block(), self.b.block());
                    self.b.store(self.value_of(first), slot);
                    self.b.jump(header);
                    self.b.move_to(header);
                    let counter = self.b.load(Scalar::Int(64), slot, 8);
                    self.monomials.insert(vec![Atom::Counter(*id)], counter);
                    let done = Polynomial::from(Atom::Counter(*id)) - first;
                    let left: Vec<Polynomial> =
                        limits.iter().map(|limit| limit.excess.clone() - &(&done * limit.step) + -1).collect();
                    self.b.leave_unless(self.none_negative(&left), after);
                    self.inspect(inner);
                    self.b.store(self.b.binary(Opcode::LLVMAdd, counter, self.b.integer(1)), slot);
                    self.b.jump(header);
                    self.b.move_to(after);
                }
            }
        }
    }

    fn require_not_zero(&mut self, load: Value) {
        let element = &self.nest.arrays.elements[&load];
        self.require_apart(self.read[&element.array], self.written.clone());
        let (array, words) = (&self.nest.arrays.arrays[element.array], self.descriptor(element.array));
        let (b, strides) = (&self.b, &words[words.len() - element.subscripts.len()..]);
        let offset = element.subscripts.iter().zip(strides).fold(b.integer(0), |sum, (subscript, &stride)| {
            b.binary(Opcode::LLVMAdd, sum, b.binary(Opcode::LLVMMul, self.value_of(subscript), stride))
        });
        let address = b.displace(words[0], b.binary(Opcode::LLVMMul, offset, b.integer(array.element.bytes())));
        self.branch();
        self.require(self.b.is_not_zero(self.b.freeze(self.b.load(array.element, address, load.alignment()))));
        self.branch();
    }

    fn value_of(&self, polynomial: &Polynomial) -> Value {
        polynomial.terms().fold(self.b.integer(0), |sum, (monomial, coefficient)| {
            let factors = monomial.iter().map(|&atom| self.monomials[&vec![atom]]);
            let term = factors.fold(self.b.integer(coefficient), |term, it| self.b.binary(Opcode::LLVMMul, term, it));
            self.b.binary(Opcode::LLVMAdd, sum, term)
        })
    }

    fn none_negative(&self, constraints: &[Polynomial]) -> Value {
        constraints.iter().fold(self.b.truth(true), |all, constraint| {
            let holds = self.b.compare(IntPredicate::LLVMIntSGE, self.value_of(constraint), self.b.integer(0));
            self.b.binary(Opcode::LLVMAnd, all, holds)
        })
    }
}
