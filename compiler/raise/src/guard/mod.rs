//! Puts before a nest the test of its assumptions, and the call that takes the nest's place if they hold.
//!
//! An instruction that could trap is run early only if the nest would run it. That follows from its witnesses provided
//! that nothing has wrapped around or been overwritten, so every test that can be made without it comes before it.
//! `overwrites` has made sure that those are enough.

mod inspect;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::arrays::Array;
use crate::ir::edit::Builder;
use crate::ir::{Block, Function, IntPredicate, Opcode, Scalar, Value};
use crate::nest::Nest;
use crate::polynomial::{Atom, Monomial, PARAMETER_LIMIT, Polynomial};
use crate::search::{FEWEST_ITERATIONS, Found};
use crate::symbolic::Parameter;
use crate::write::slot;

/// Linux's `errno` for an argument outside a function's domain.
const EDOM: i128 = 33;

struct Guard<'a> {
    nest: &'a Nest,
    b: Builder,
    /// Where the original loops start.
    original: Block,
    /// Whether all that has been tested since the last branch holds.
    holds: Value,
    hoisted: FxHashMap<Value, Value>,
    monomials: FxHashMap<Monomial, Value>,
    /// The instructions that could trap and are still to be hoisted.
    risks: &'a [Value],
    /// The assumptions that are still to be tested.
    violations: Vec<&'a Vec<Polynomial>>,
    small: Vec<&'a Monomial>,
    /// The words that describe each array, once they are computed.
    descriptors: Vec<Option<Vec<Value>>>,
    /// The loads that were hoisted.
    loaded: Vec<Span>,
    /// The arrays that are written and have a descriptor.
    written: Vec<Span>,
    /// The same for those that are only read, by their numbers.
    read: BTreeMap<usize, Span>,
}

/// The address of a first byte, and of the one after the last.
type Span = [Value; 2];

pub fn insert(function: Function, found: &Found, ignore_cost: bool) {
    let Found { nest, name, signature, risks, .. } = found;
    let (b, original) = Builder::on_edge(function, nest.ends[0].preheader, nest.places[0]);
    let mut guard = Guard {
        nest,
        holds: b.truth(true),
        b,
        original,
        hoisted: FxHashMap::default(),
        monomials: FxHashMap::default(),
        risks,
        violations: nest.assumptions.violations.iter().collect(),
        small: nest.assumptions.small.iter().collect(),
        descriptors: vec![None; nest.arrays.arrays.len()],
        loaded: Vec::new(),
        written: Vec::new(),
        read: BTreeMap::new(),
    };
    if !ignore_cost {
        guard.require_work();
    }
    risks
        .iter()
        .chain(&nest.merged_loads)
        .chain(&nest.liveness.fixed_outputs)
        .for_each(|&value| _ = guard.hoist(value));
    guard.require_what_is_known();
    assert!(guard.violations.is_empty() && guard.small.is_empty(), "an assumption is not tested");

    let mut arguments: Vec<Value> = (0..nest.arrays.arrays.len()).flat_map(|index| guard.descriptor(index)).collect();
    let slots: Vec<Value> = nest.liveness.outputs.iter().map(|&output| guard.b.stack_slot(slot(output))).collect();
    let handed_back = signature.can_hand_back.then(|| guard.b.stack_slot(Scalar::Int(8)));
    let domain_error = (!nest.liveness.checked_roots.is_empty()).then(|| guard.b.stack_slot(Scalar::Int(32)));
    let all_slots = slots.iter().chain(&domain_error).chain(&handed_back);
    arguments.extend(all_slots.flat_map(|&slot| [slot, slot, guard.b.integer(0)]));
    for &input in &nest.liveness.inputs {
        let value = guard.frozen(input);
        arguments.push(if matches!(input.scalar(), Some(Scalar::Int(_))) { guard.b.convert(value, 64) } else { value });
    }
    arguments.extend(signature.parameters.iter().map(|&index| guard.monomial(&[Atom::Parameter(index)])));
    // Starting threads and waiting for them may change `errno`, so it is restored. Loops that write it run as they are.
    let errno = guard.b.call("__errno_location", &[], Some(Scalar::Pointer));
    guard.require_apart(guard.span(errno, Scalar::Int(32)), guard.written.clone());
    if let Some(flag) = domain_error {
        let read = guard.read.values().chain(&guard.loaded).copied().collect();
        guard.require_apart(guard.span(errno, Scalar::Int(32)), read);
        guard.b.store(guard.b.convert(guard.b.integer(0), 32), flag);
    }
    guard.branch();
    guard.inspect(&nest.inspections);
    let saved = guard.b.load(Scalar::Int(32), errno, 4);
    let no = guard.b.convert(guard.b.integer(0), 8);
    if let Some(flag) = handed_back {
        guard.b.store(no, flag);
    }
    guard.b.call(name, &arguments, None);
    guard.b.store(domain_error.map_or(saved, |flag| guard.errno_after_roots(flag, saved)), errno);
    if let Some(flag) = handed_back {
        let flag = guard.b.load(Scalar::Int(8), flag, 1);
        guard.require(guard.b.compare(IntPredicate::LLVMIntEQ, flag, no));
        guard.branch();
    }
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

    fn errno_after_roots(&self, domain_error: Value, before: Value) -> Value {
        let (b, word) = (&self.b, |value| self.b.convert(self.b.integer(value), 32));
        let has_failed = b.compare(IntPredicate::LLVMIntNE, b.load(Scalar::Int(32), domain_error, 4), word(0));
        b.select(has_failed, word(EDOM), before)
    }

    fn least(&self, left: Value, right: Value) -> Value {
        self.b.select(self.b.compare(IntPredicate::LLVMIntSLT, left, right), left, right)
    }

    fn span(&self, address: Value, scalar: Scalar) -> Span {
        let start = self.b.convert(self.b.freeze(address), 64);
        [start, self.b.binary(Opcode::LLVMAdd, start, self.b.integer(scalar.bytes()))]
    }

    fn require_apart(&mut self, [start, end]: Span, others: Vec<Span>) {
        for [low, high] in others {
            let gaps = [(end, low), (high, start)].map(|(a, b)| self.b.compare(IntPredicate::LLVMIntULE, a, b));
            self.require(self.b.binary(Opcode::LLVMOr, gaps[0], gaps[1]));
        }
    }

    /// Makes the tests that need no further instruction that could trap.
    fn require_what_is_known(&mut self) {
        let nest = self.nest;
        let values = |atom: Atom| nest.parameters.values(atom);
        for violation in std::mem::take(&mut self.violations) {
            if self.are_at_hand(violation.iter().flat_map(Polynomial::atoms).flat_map(values)) {
                let is_violated = self.all(violation);
                self.require(self.b.binary(Opcode::LLVMXor, is_violated, self.b.truth(true)));
            } else {
                self.violations.push(violation);
            }
        }
        for monomial in std::mem::take(&mut self.small) {
            if self.are_at_hand(monomial.iter().copied().flat_map(values)) {
                self.monomial(monomial);
            } else {
                self.small.push(monomial);
            }
        }
        for (index, array) in nest.arrays.arrays.iter().enumerate().filter(|(_, array)| array.is_written) {
            let parts = array.layout().flat_map(Polynomial::atoms).flat_map(values).chain([array.base]);
            if self.descriptors[index].is_none() && self.are_at_hand(parts) {
                self.descriptor(index);
            }
        }
    }

    /// Whether `values` can be hoisted with no further instruction that could trap.
    fn are_at_hand(&self, values: impl Iterator<Item = Value>) -> bool {
        let (mut pending, mut seen): (Vec<Value>, FxHashSet<Value>) = (values.collect(), FxHashSet::default());
        while let Some(value) = pending.pop() {
            if self.nest.defines(value) && !self.hoisted.contains_key(&value) && seen.insert(value) {
                if self.nest.witnesses.contains_key(&value) {
                    return false;
                }
                pending.extend(value.operands());
            }
        }
        true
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
        // The nest's own order gives the earlier stores their descriptors first.
        if let Some(at) = self.risks.iter().position(|&risk| risk == value) {
            let earlier = &self.risks[..at];
            self.risks = &self.risks[at + 1..];
            earlier.iter().for_each(|&risk| _ = self.hoist(risk));
        }
        if !self.nest.defines(value) {
            return value;
        } else if let Some(&copy) = self.hoisted.get(&value) {
            return copy;
        }
        let mut operands: Vec<Value> = value.operands().map(|operand| self.hoist(operand)).collect();
        if let Some(witnesses) = self.nest.witnesses.get(&value) {
            let runs: Vec<Value> = witnesses.iter().map(|witness| self.all(&witness.constraints)).collect();
            let mut is_settled =
                runs.into_iter().fold(self.b.truth(false), |any, one| self.b.binary(Opcode::LLVMOr, any, one));
            if let Some(preconditions) = self.nest.preconditions.get(&value).filter(|all| !all.is_empty()) {
                // The nest has no use for a load that it surely skips, so a zero will do.
                let (may_run, zero) = (self.all(preconditions), self.b.stack_slot(Scalar::Int(64)));
                self.b.store(self.b.integer(0), zero);
                operands[0] = self.b.select(may_run, operands[0], zero);
                is_settled = self.b.select(may_run, is_settled, self.b.truth(true));
            }
            self.require(is_settled);
            self.require_what_is_known();
            self.branch();
        }
        let copy = match value.access() {
            Some((_, Some(scalar))) => {
                let span = self.span(operands[0], scalar);
                self.require_apart(span, self.written.clone());
                self.loaded.push(span);
                self.b.load(scalar, operands[0], value.alignment().min(scalar.bytes() as u32))
            }
            _ => self.b.copy(value, &operands),
        };
        self.hoisted.insert(value, copy);
        copy
    }

    /// The words that describe an array. If it is written, no hoisted load may be within it.
    fn descriptor(&mut self, index: usize) -> Vec<Value> {
        if let Some(words) = &self.descriptors[index] {
            return words.clone();
        }
        let Array { base, element, is_written, dimensions } = &self.nest.arrays.arrays[index];
        let (zero, one) = (self.b.integer(0), self.b.integer(1));
        let (mut offset, mut length, mut sizes, mut strides) = (zero, one, Vec::new(), Vec::new());
        for dimension in dimensions {
            let [first, size, stride] =
                [&dimension.first, &dimension.size, &dimension.stride].map(|each| self.evaluate(each));
            let b = &self.b;
            offset = b.binary(Opcode::LLVMAdd, offset, b.binary(Opcode::LLVMMul, first, stride));
            let reach = b.binary(Opcode::LLVMMul, b.binary(Opcode::LLVMSub, size, one), stride);
            length = b.binary(Opcode::LLVMAdd, length, reach);
            sizes.push(size);
            strides.push(stride);
        }
        let base = self.frozen(*base);
        let bytes = |count: Value| self.b.binary(Opcode::LLVMMul, count, self.b.integer(element.bytes()));
        let start = self.b.displace(base, bytes(offset));
        let low = self.b.convert(start, 64);
        let span = [low, self.b.binary(Opcode::LLVMAdd, low, bytes(length))];
        if *is_written {
            self.require_apart(span, self.loaded.clone());
            self.written.push(span);
        } else {
            self.read.insert(index, span);
        }
        let words = [start, start, zero].into_iter().chain(sizes).chain(strides).collect();
        self.descriptors[index].insert(words).clone()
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
