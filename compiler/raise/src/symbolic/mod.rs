//! Reads integers and pointers as polynomials.
//!
//! Sums, products and truncations agree with their polynomial modulo the size of their type, whatever wraps around.
//! Only an extension or a comparison needs the number itself, and there a value that may have wrapped gains the need
//! that its polynomial be in range. A counter here is the number of iterations that its loop has finished.

mod conditions;
mod descriptors;
mod invariants;

pub use conditions::{Count, Limit};
pub use invariants::{Parameter, Parameters};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Flow;
use crate::ir::{Block, Displacement, Function, Opcode, Scalar, Value};
use crate::polynomial::{Atom, Polynomial, is_counter};

/// How far to look through instructions, so that a long chain cannot exhaust the stack.
const DEEPEST: usize = 64;
/// How many values one nest may read, counting those that are read again for each induction.
const MOST_READS: usize = 50_000;
const MOST_TERMS: usize = 32;
const LARGEST_COEFFICIENT: i128 = 1 << 30;
const LARGEST_CONSTANT: i128 = 1 << 48;
/// The range within which 64-bit values are required to stay.
const WIDEST_RANGE: u32 = 61;

#[derive(Clone)]
pub struct Symbolic {
    pub polynomial: Polynomial,
    /// Whether the polynomial is the signed value itself, where that is not poison.
    is_exact: bool,
    /// What must not be negative wherever the value is used.
    pub needs: Vec<Polynomial>,
}

impl Symbolic {
    fn exact(polynomial: impl Into<Polynomial>) -> Self {
        Self { polynomial: polynomial.into(), is_exact: true, needs: Vec::new() }
    }

    fn combine(self, other: Self, cannot_wrap: bool, how: impl FnOnce(Polynomial, &Polynomial) -> Polynomial) -> Self {
        let mut needs = [self.needs, other.needs].concat();
        needs.sort();
        needs.dedup();
        let is_exact = self.is_exact && other.is_exact && cannot_wrap;
        Self { polynomial: how(self.polynomial, &other.polynomial), is_exact, needs }
    }

    /// The number that `bits` bits of it stand for.
    fn extended(mut self, bits: u32, is_signed: bool) -> Self {
        let low = if is_signed { -(1 << (bits - 1).min(WIDEST_RANGE)) } else { 0 };
        if let Some(constant) = self.polynomial.as_constant().filter(|_| bits < 64) {
            self.polynomial = ((constant - low).rem_euclid(1 << bits) + low).into();
        } else if !self.is_exact {
            let high: i128 = 1 << (bits - u32::from(is_signed)).min(WIDEST_RANGE);
            self.needs.extend([self.polynomial.clone() + -low, -&self.polynomial + (high - 1)]);
        } else if !is_signed {
            self.needs.push(self.polynomial.clone());
        }
        Self { is_exact: true, ..self }
    }

    fn polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        self.needs.iter().chain([&self.polynomial])
    }

    fn is_small(&self) -> bool {
        let polynomial = &self.polynomial;
        self.needs.len().max(polynomial.terms().count()) <= MOST_TERMS
            && polynomial.constant().abs() <= LARGEST_CONSTANT
            && polynomial.variable_terms().all(|(monomial, c)| monomial.len() <= 6 && c.abs() <= LARGEST_COEFFICIENT)
    }
}

/// The analysis of one nest.
pub struct Reader<'a> {
    pub flow: &'a Flow,
    pub region: &'a FxHashSet<Block>,
    pub parameters: Parameters,
    /// Loads that others were taken to equal. The guard must check them even if they cancel out.
    pub merged_loads: Vec<Value>,
    function: Function,
    /// The blocks of nests that have been raised. Their values exist afterwards only if something used them.
    raised: &'a FxHashSet<Block>,
    known: FxHashMap<Value, Option<Symbolic>>,
    /// The keys of `known`, oldest first.
    history: Vec<Value>,
    invariant: FxHashMap<Value, bool>,
    /// The first invariant load that was read of each address and type.
    loads: FxHashMap<(Polynomial, Scalar), Value>,
    depth: usize,
    reads: usize,
}

impl<'a> Reader<'a> {
    pub fn new(function: Function, flow: &'a Flow, region: &'a FxHashSet<Block>, raised: &'a FxHashSet<Block>) -> Self {
        let (parameters, merged_loads, known, history, invariant, loads) = Default::default();
        Self {
            flow,
            region,
            parameters,
            merged_loads,
            function,
            raised,
            known,
            history,
            invariant,
            loads,
            depth: 0,
            reads: 0,
        }
    }

    pub fn defines(&self, value: Value) -> bool {
        value.block().is_some_and(|block| self.region.contains(&block))
    }

    /// `value` as `user` sees it: a loop that has ended in between has its counter at its last value.
    pub fn read(&mut self, value: Value, user: Block) -> Option<Symbolic> {
        let mut symbolic = self.at_definition(value)?;
        let flow = self.flow;
        for id in value.block().into_iter().flat_map(|block| flow.loops_left(block, user)) {
            let counter = Atom::Counter(id);
            if symbolic.polynomials().flat_map(Polynomial::atoms).any(|atom| atom == counter) {
                let last = self.last_iteration(id)?;
                symbolic.needs.iter_mut().for_each(|need| *need = need.substitute(counter, &last));
                symbolic.polynomial = symbolic.polynomial.substitute(counter, &last);
                symbolic.needs.push(last);
            }
        }
        symbolic.is_small().then_some(symbolic)
    }

    fn at_definition(&mut self, value: Value) -> Option<Symbolic> {
        if let Some(constant) = value.integer() {
            return Some(Symbolic::exact(constant));
        } else if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        self.reads += 1;
        if !matches!(value.scalar()?, Scalar::Int(_) | Scalar::Pointer) || self.reads > MOST_READS {
            return None;
        }
        self.depth += 1;
        let is_open = self.depth < DEEPEST && value.block().is_none_or(|block| !self.raised.contains(&block));
        let derived = is_open.then(|| self.derive(value)).flatten().filter(Symbolic::is_small);
        let symbolic = derived.or_else(|| self.opaque(value));
        self.depth -= 1;
        self.remember(value, symbolic.clone());
        symbolic
    }

    fn remember(&mut self, value: Value, symbolic: Option<Symbolic>) {
        self.known.insert(value, symbolic);
        self.history.push(value);
    }

    fn operand(&mut self, user: Value, index: usize) -> Option<Symbolic> {
        match user.block() {
            Some(block) => self.read(user.operand(index), block),
            None => self.at_definition(user.operand(index)),
        }
    }

    fn derive(&mut self, value: Value) -> Option<Symbolic> {
        let opcode = value.opcode()?;
        let bits = |value: Value| value.scalar().map(Scalar::bits);
        Some(match opcode {
            Opcode::LLVMAdd | Opcode::LLVMSub | Opcode::LLVMMul => {
                let (left, right) = (self.operand(value, 0)?, self.operand(value, 1)?);
                match opcode {
                    Opcode::LLVMAdd => left.combine(right, value.has_no_signed_wrap(), |a, b| a + b),
                    Opcode::LLVMSub => left.combine(right, value.has_no_signed_wrap(), |a, b| a - b),
                    _ => self.product(left, right, value.has_no_signed_wrap())?,
                }
            }
            Opcode::LLVMOr if value.is_disjoint_or() => {
                self.operand(value, 0)?.combine(self.operand(value, 1)?, true, |a, b| a + b)
            }
            Opcode::LLVMXor if value.operand(1).integer() == Some(-1) => {
                Symbolic::exact(-1).combine(self.operand(value, 0)?, true, |a, b| a - b)
            }
            Opcode::LLVMShl => {
                let places = value.operand(1).integer().filter(|places| (0..30).contains(places))?;
                self.operand(value, 0)?.combine(Symbolic::exact(1 << places), value.has_no_signed_wrap(), |a, b| a * b)
            }
            Opcode::LLVMAShr if !self.is_invariant(value) => {
                let places = value.operand(1).integer().filter(|places| (1..8).contains(places))?;
                let bytes = self.operand(value, 0).filter(|_| bits(value) == Some(64))?;
                self.in_elements(bytes, 1 << places)?
            }
            // A small unsigned parameter may well have its top bit set.
            Opcode::LLVMZExt if bits(value.operand(0))? < 32 && self.is_invariant(value) => return None,
            Opcode::LLVMSExt | Opcode::LLVMZExt => {
                let is_signed = opcode == Opcode::LLVMSExt || value.is_nonnegative_zext();
                self.operand(value, 0)?.extended(bits(value.operand(0))?, is_signed)
            }
            Opcode::LLVMTrunc if !self.is_invariant(value) => Symbolic { is_exact: false, ..self.operand(value, 0)? },
            Opcode::LLVMGetElementPtr => self.address(value)?,
            Opcode::LLVMPHI if self.defines(value) => self.induction(value)?,
            _ => return None,
        })
    }

    /// A factor that is a sum of parameters becomes a parameter, so that `i * (n + 1)` has one stride.
    fn product(&mut self, left: Symbolic, right: Symbolic, cannot_wrap: bool) -> Option<Symbolic> {
        let (index, mut stride) = if right.polynomial.has_only_parameters() { (left, right) } else { (right, left) };
        let is_monomial = |factor: &Symbolic| factor.polynomial.terms().count() <= 1;
        let is_scaling = index.polynomial.as_constant().is_some();
        if stride.polynomial.has_only_parameters() && !is_monomial(&stride) && !is_scaling {
            stride.polynomial = self.parameters.name_of(stride.polynomial)?;
        }
        Some(index.combine(stride, cannot_wrap, |a, b| a * b))
    }

    fn address(&mut self, gep: Value) -> Option<Symbolic> {
        let mut address = self.operand(gep, 0)?;
        for (position, displacement) in gep.displacements(self.function)?.into_iter().enumerate() {
            let bytes = match displacement {
                Displacement::Bytes(bytes) => Symbolic::exact(i128::from(bytes)),
                Displacement::Scaled(index, size) => {
                    let (bits, index) = (index.scalar()?.bits(), self.operand(gep, position + 1)?);
                    let index = if bits < 64 { index.extended(bits, true) } else { index };
                    index.combine(Symbolic::exact(i128::from(size)), true, |a, b| a * b)
                }
            };
            address = address.combine(bytes, gep.is_inbounds_gep(), |a, b| a + b);
        }
        Some(address)
    }

    /// The closed form of a phi that grows by the same amount in every iteration.
    ///
    /// The next value is read with the phi as an exact unknown. If the next value is not exact, nor is the phi; but
    /// extending the phi keeps its low bits either way, so the step is still right.
    fn induction(&mut self, phi: Value) -> Option<Symbolic> {
        let id = self.flow.loop_headed_by(phi.block()?)?;
        let shape = self.flow[id].shape?;
        let start = self.read(phi.incoming(shape.preheader), shape.preheader)?;
        let (unknown, mark) = (Atom::Unknown(self.history.len()), self.history.len());
        self.remember(phi, Some(Symbolic::exact(unknown)));
        let next = self.read(phi.incoming(shape.latch), shape.latch);
        self.history.drain(mark..).for_each(|value| _ = self.known.remove(&value));

        let step = next?.combine(Symbolic::exact(unknown), true, |a, b| a - b);
        let varies = |atom: Atom| atom == unknown || is_counter(atom) || matches!(atom, Atom::Base(_));
        if step.polynomials().flat_map(Polynomial::atoms).any(varies) {
            return None;
        }
        let travelled = self.product(Symbolic::exact(Atom::Counter(id)), step, true)?;
        Some(start.combine(travelled, true, |a, b| a + b))
    }
}
