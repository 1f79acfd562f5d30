//! The values that a nest does not change, and that its guard can therefore compute.

use super::{DEEPEST, Reader, Symbolic};
use crate::ir::{Opcode, Scalar, Value};
use crate::polynomial::{Atom, Polynomial};

/// What an `Atom::Parameter` or an `Atom::Base` stands for.
#[derive(Clone, PartialEq, Eq)]
pub enum Parameter {
    /// A pointer, or the signed value of an integer.
    Value(Value),
    /// The bytes from the second pointer to the first.
    Distance(Value, Value),
    /// Rounded down.
    Quotient(Polynomial, i128),
    Least(Vec<Polynomial>),
}

#[derive(Default)]
pub struct Parameters(pub Vec<Parameter>);

impl Parameters {
    fn index(&mut self, parameter: Parameter) -> usize {
        self.0.iter().position(|known| *known == parameter).unwrap_or_else(|| {
            self.0.push(parameter);
            self.0.len() - 1
        })
    }

    pub fn pointer(&self, base: usize) -> Value {
        let Parameter::Value(pointer) = self.0[base] else { unreachable!("a base is a value") };
        pointer
    }

    /// The values from which `atom` is computed.
    pub fn values(&self, atom: Atom) -> Vec<Value> {
        let Atom::Parameter(index) = atom else { return Vec::new() };
        let parts = match &self.0[index] {
            Parameter::Value(value) => return vec![*value],
            Parameter::Distance(to, from) => return vec![*to, *from],
            Parameter::Quotient(numerator, _) => std::slice::from_ref(numerator),
            Parameter::Least(choices) => choices,
        };
        parts.iter().flat_map(Polynomial::atoms).flat_map(|atom| self.values(atom)).collect()
    }

    /// A parameter that equals `polynomial`.
    pub fn name_of(&mut self, polynomial: Polynomial) -> Option<Polynomial> {
        polynomial.is_computable().then(|| Atom::Parameter(self.index(Parameter::Quotient(polynomial, 1))).into())
    }

    pub fn quotient(&mut self, numerator: &Polynomial, divisor: i128) -> Option<Polynomial> {
        let constant = numerator.constant();
        if let Some(whole) = (numerator.clone() + -constant).exactly_divided(divisor) {
            return Some(whole + constant.div_euclid(divisor));
        }
        let is_fit = numerator.has_only_parameters() && numerator.is_computable();
        is_fit.then(|| Atom::Parameter(self.index(Parameter::Quotient(numerator.clone(), divisor))).into())
    }

    pub fn least(&mut self, mut choices: Vec<Polynomial>) -> Option<Polynomial> {
        choices.sort_by_key(|choice| (choice.clone() + -choice.constant(), choice.constant()));
        choices.dedup_by(|later, earlier| (later.clone() - earlier).as_constant().is_some());
        if choices.len() < 2 {
            choices.pop()
        } else {
            Some(Atom::Parameter(self.index(Parameter::Least(choices))).into())
        }
    }

    pub fn greatest(&mut self, choices: &[Polynomial]) -> Option<Polynomial> {
        self.least(choices.iter().map(|choice| -choice).collect()).map(|least| -&least)
    }

    /// Replaces the difference of two bases with a parameter.
    pub fn without_bases(&mut self, polynomial: Polynomial) -> Option<Polynomial> {
        let base = |(monomial, coefficient): (&Vec<Atom>, i128)| match monomial[..] {
            [Atom::Base(base)] => Some((coefficient, base)),
            _ => None,
        };
        match polynomial.terms().filter_map(base).collect::<Vec<_>>()[..] {
            [] => Some(polynomial),
            [(1, to), (-1, from)] | [(-1, from), (1, to)] => {
                let distance = Atom::Parameter(self.index(Parameter::Distance(self.pointer(to), self.pointer(from))));
                Some(polynomial.substitute(Atom::Base(to), &(Polynomial::from(distance) + &Atom::Base(from).into())))
            }
            _ => None,
        }
    }

    /// How many sizes are multiplied together in `atom`.
    pub fn degree(&self, atom: Atom) -> usize {
        let Atom::Parameter(index) = atom else { return 0 };
        let Parameter::Quotient(polynomial, _) = &self.0[index] else { return 1 };
        polynomial.terms().map(|(monomial, _)| monomial.iter().map(|&atom| self.degree(atom)).sum()).max().unwrap_or(0)
    }
}

impl Reader<'_> {
    /// Whether `value` is the same throughout the nest, provided that the nest writes nothing that it loads.
    pub fn is_invariant(&mut self, value: Value) -> bool {
        if !self.defines(value) {
            return true;
        } else if let Some(&known) = self.invariant.get(&value) {
            return known;
        }
        let can_repeat = match value.opcode() {
            Some(Opcode::LLVMLoad) => {
                let address = value.operand(0);
                let overwrites = |user: Value| self.defines(user) && user.has(Opcode::LLVMStore);
                value.scalar().is_some() && !value.is_ordered() && !address.users().any(overwrites)
            }
            Some(Opcode::LLVMPHI | Opcode::LLVMAlloca | Opcode::LLVMFreeze) => false,
            // A call's operands leave out what it calls, which may vary.
            Some(Opcode::LLVMCall) if value.callee().is_none() => false,
            _ => value.is_pure(),
        };
        self.depth += 1;
        let is_invariant = can_repeat && self.depth < DEEPEST && value.operands().all(|each| self.is_invariant(each));
        self.depth -= 1;
        self.invariant.insert(value, is_invariant);
        is_invariant
    }

    /// An invariant value as an atom.
    pub(super) fn opaque(&mut self, mut value: Value) -> Option<Symbolic> {
        let scalar = value.scalar().filter(|_| self.is_invariant(value))?;
        if self.defines(value)
            && value.has(Opcode::LLVMLoad)
            && let Some(address) = self.operand(value, 0).filter(|address| address.needs.is_empty())
        {
            let first = *self.loads.entry((address.polynomial, scalar)).or_insert(value);
            self.merged_loads.extend((first != value).then_some(first));
            value = first;
        }
        let index = self.parameters.index(Parameter::Value(value));
        Some(Symbolic::exact(if scalar == Scalar::Pointer { Atom::Base(index) } else { Atom::Parameter(index) }))
    }
}
