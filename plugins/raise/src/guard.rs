//! Puts before a nest the test of its assumptions, and the call that takes the nest's place if they hold.

use rustc_hash::FxHashMap;

use crate::ir::edit::Builder;
use crate::ir::{Block, Function, IntPredicate, Opcode, Scalar, Value};
use crate::nest::Nest;
use crate::polynomial::{Atom, Monomial, PARAMETER_LIMIT, Polynomial};
use crate::symbolic::Parameter;
use crate::write::{Signature, slot};

/// A nest of fewer iterations runs sooner as it is than through its guard and a call.
pub const FEWEST_ITERATIONS: i128 = 4096;

struct Guard<'a> {
    nest: &'a Nest,
    b: Builder,
    /// Where the original loops start.
    original: Block,
    /// Whether all that has been tested since the last branch holds.
    holds: Value,
    hoisted: FxHashMap<Value, Value>,
    monomials: FxHashMap<Monomial, Value>,
    /// The first byte of each load that was hoisted, and the one after its last.
    loaded: Vec<[Value; 2]>,
}

pub fn insert(function: Function, nest: &Nest, name: &str, signature: &Signature, ignore_cost: bool) {
    let (b, original) = Builder::on_edge(function, nest.ends[0].preheader, nest.places[0]);
    let (holds, (hoisted, monomials, loaded)) = (b.truth(true), Default::default());
    let mut guard = Guard { nest, b, original, holds, hoisted, monomials, loaded };
    if !ignore_cost {
        guard.require_work();
    }
    for violation in &nest.assumptions.violations {
        let is_violated = guard.all(violation);
        guard.require(guard.b.binary(Opcode::LLVMXor, is_violated, guard.b.truth(true)));
    }
    nest.assumptions.small.iter().for_each(|monomial| _ = guard.monomial(monomial));
    nest.merged_loads.iter().chain(&nest.liveness.fixed_outputs).for_each(|&value| _ = guard.hoist(value));

    let (mut arguments, written) = guard.arrays();
    let slots: Vec<Value> = nest.liveness.outputs.iter().map(|&output| guard.b.stack_slot(slot(output))).collect();
    arguments.extend(slots.iter().flat_map(|&slot| [slot, slot, guard.b.integer(0)]));
    for &input in &nest.liveness.inputs {
        let value = guard.frozen(input);
        arguments.push(if matches!(input.scalar(), Some(Scalar::Int(_))) { guard.b.convert(value, 64) } else { value });
    }
    arguments.extend(signature.parameters.iter().map(|&index| guard.monomial(&[Atom::Parameter(index)])));
    for [start, end] in guard.loaded.clone() {
        for &[low, high] in &written {
            let gaps = [(end, low), (high, start)].map(|(a, b)| guard.b.compare(IntPredicate::LLVMIntULE, a, b));
            guard.require(guard.b.binary(Opcode::LLVMOr, gaps[0], gaps[1]));
        }
    }
    guard.branch();
    guard.b.call(name, &arguments);
    guard.rejoin(&slots);
}

impl Guard<'_> {
    fn require(&mut self, condition: Value) {
        self.holds = self.b.binary(Opcode::LLVMAnd, self.holds, condition);
    }

    fn branch(&mut self) {
        self.b.leave_unless(self.holds, self.original);
        self.holds = self.b.truth(true);
    }

    fn least(&self, left: Value, right: Value) -> Value {
        self.b.select(self.b.compare(IntPredicate::LLVMIntSLT, left, right), left, right)
    }

    fn require_work(&mut self) {
        let enough = self.b.integer(FEWEST_ITERATIONS);
        let mut total = self.b.integer(0);
        for extents in &self.nest.extents {
            let mut product = self.b.integer(1);
            for extent in extents {
                let extent = self.evaluate(extent);
                product = self.least(self.b.binary(Opcode::LLVMMul, product, self.least(extent, enough)), enough);
            }
            total = self.b.binary(Opcode::LLVMAdd, total, product);
        }
        self.require(self.b.compare(IntPredicate::LLVMIntSGE, total, enough));
        self.branch();
    }

    /// Whether none of `constraints` is negative.
    fn all(&mut self, constraints: &[Polynomial]) -> Value {
        constraints.iter().fold(self.b.truth(true), |all, constraint| {
            let value = self.evaluate(constraint);
            self.b.binary(Opcode::LLVMAnd, all, self.b.compare(IntPredicate::LLVMIntSGE, value, self.b.integer(0)))
        })
    }

    fn evaluate(&mut self, polynomial: &Polynomial) -> Value {
        polynomial.variable_terms().fold(self.b.integer(polynomial.constant()), |sum, (monomial, coefficient)| {
            let value = self.monomial(monomial);
            self.b.binary(Opcode::LLVMAdd, sum, self.b.binary(Opcode::LLVMMul, value, self.b.integer(coefficient)))
        })
    }

    /// A product of parameters. Each partial product is required to be small, so none overflows unnoticed.
    fn monomial(&mut self, monomial: &[Atom]) -> Value {
        if let Some(&value) = self.monomials.get(monomial) {
            return value;
        }
        let value = match monomial {
            [Atom::Parameter(index)] => self.parameter(&self.nest.parameters.0[*index]),
            [_, _, ..] => {
                let (first, rest) = (self.monomial(&monomial[..1]), self.monomial(&monomial[1..]));
                self.b.binary(Opcode::LLVMMul, first, rest)
            }
            _ => unreachable!("the guard knows only parameters"),
        };
        let shifted = self.b.binary(Opcode::LLVMAdd, value, self.b.integer(PARAMETER_LIMIT));
        self.require(self.b.compare(IntPredicate::LLVMIntULE, shifted, self.b.integer(2 * PARAMETER_LIMIT)));
        self.monomials.insert(monomial.to_vec(), value);
        value
    }

    fn parameter(&mut self, parameter: &Parameter) -> Value {
        match parameter {
            Parameter::Value(value) => self.number(*value),
            Parameter::Distance(to, from) => {
                let (to, from) = (self.number(*to), self.number(*from));
                self.b.binary(Opcode::LLVMSub, to, from)
            }
            Parameter::Quotient(numerator, divisor) => {
                let (numerator, divisor) = (self.evaluate(numerator), self.b.integer(*divisor));
                let remainder = self.b.binary(Opcode::LLVMSRem, numerator, divisor);
                let correction = self.b.binary(Opcode::LLVMAShr, remainder, self.b.integer(63));
                self.b.binary(Opcode::LLVMAdd, self.b.binary(Opcode::LLVMSDiv, numerator, divisor), correction)
            }
            Parameter::Least(choices) => {
                let values: Vec<Value> = choices.iter().map(|choice| self.evaluate(choice)).collect();
                values.into_iter().reduce(|least, value| self.least(least, value)).expect("there is a choice")
            }
        }
    }

    fn number(&mut self, value: Value) -> Value {
        let value = self.frozen(value);
        self.b.convert(value, 64)
    }

    /// The nest may never use a value that is poison, but the guard branches on it.
    fn frozen(&mut self, value: Value) -> Value {
        let value = self.hoist(value);
        self.b.freeze(value)
    }

    /// Computes an invariant value ahead of the nest.
    fn hoist(&mut self, value: Value) -> Value {
        if !self.nest.defines(value) {
            return value;
        } else if let Some(&copy) = self.hoisted.get(&value) {
            return copy;
        }
        if let Some(witnesses) = self.nest.witnesses.get(&value) {
            let runs: Vec<Value> = witnesses.iter().map(|witness| self.all(witness)).collect();
            self.require(
                runs.into_iter().fold(self.b.truth(false), |any, one| self.b.binary(Opcode::LLVMOr, any, one)),
            );
            self.branch();
        }
        let operands: Vec<Value> = value.operands().map(|operand| self.hoist(operand)).collect();
        let copy = match value.access() {
            Some((_, Some(scalar))) => {
                let start = self.b.convert(self.b.freeze(operands[0]), 64);
                self.loaded.push([start, self.b.binary(Opcode::LLVMAdd, start, self.b.integer(scalar.bytes()))]);
                self.b.load(scalar, operands[0], value.alignment())
            }
            _ => self.b.copy(value, &operands),
        };
        self.hoisted.insert(value, copy);
        copy
    }

    /// The descriptors of the arrays, and the span of addresses of each that is written.
    fn arrays(&mut self) -> (Vec<Value>, Vec<[Value; 2]>) {
        let (mut words, mut written) = (Vec::new(), Vec::new());
        for array in &self.nest.arrays.arrays {
            let (zero, one) = (self.b.integer(0), self.b.integer(1));
            let (mut offset, mut length, mut sizes, mut strides) = (zero, one, Vec::new(), Vec::new());
            for dimension in &array.dimensions {
                let [first, size, stride] =
                    [&dimension.first, &dimension.size, &dimension.stride].map(|each| self.evaluate(each));
                let b = &self.b;
                offset = b.binary(Opcode::LLVMAdd, offset, b.binary(Opcode::LLVMMul, first, stride));
                let reach = b.binary(Opcode::LLVMMul, b.binary(Opcode::LLVMSub, size, one), stride);
                length = b.binary(Opcode::LLVMAdd, length, reach);
                sizes.push(size);
                strides.push(stride);
            }
            let base = self.frozen(array.base);
            let bytes = |count: Value| self.b.binary(Opcode::LLVMMul, count, self.b.integer(array.element.bytes()));
            let start = self.b.displace(base, bytes(offset));
            words.extend([start, start, zero].into_iter().chain(sizes).chain(strides));
            if array.is_written {
                let low = self.b.convert(start, 64);
                written.push([low, self.b.binary(Opcode::LLVMAdd, low, bytes(length))]);
            }
        }
        (words, written)
    }

    /// Goes on to the nest's exit, where each output is taken from whichever way was run.
    fn rejoin(&self, slots: &[Value]) {
        let outputs = &self.nest.liveness.outputs;
        let fetch = |(&output, &address): (&Value, &Value)| {
            let stored = self.b.load(slot(output), address, slot(output).bytes() as u32);
            if output.scalar() == Some(Scalar::Int(1)) { self.b.convert(stored, 1) } else { stored }
        };
        let results: Vec<Value> = outputs.iter().zip(slots).map(fetch).collect();
        let (exiting, exit) = (self.nest.ends[1].exiting, self.nest.ends[1].exit);
        let from = self.b.jump(exit);
        let fixed = self.nest.liveness.fixed_outputs.iter().map(|output| (output, self.hoisted[output]));
        for (&output, result) in outputs.iter().zip(results).chain(fixed) {
            let users: Vec<Value> = output.users().filter(|&user| !self.nest.defines(user)).collect();
            let merged = self.b.phi(exit, &[(output, exiting), (result, from)]);
            users.into_iter().for_each(|user| user.replace_operand(output, merged));
        }
    }
}
