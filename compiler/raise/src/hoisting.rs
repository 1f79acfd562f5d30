//! Decides whether a guard can compute ahead of its nest all that it needs.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::Value;
use crate::nest::Nest;
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Outcome, Refusal};

/// The instructions of `nest` that its guard and `arguments` need, if they can run without a trap that the nest lacks.
pub fn check(nest: &Nest, arguments: impl Iterator<Item = Atom>) -> Outcome<FxHashSet<Value>> {
    let mut walk = Hoisting { nest, done: FxHashMap::default() };
    let bases = nest.arrays.arrays.iter().map(|array| array.base);
    let values = nest.liveness.inputs.iter().chain(&nest.liveness.fixed_outputs).chain(&nest.merged_loads);
    values.copied().chain(bases).try_for_each(|value| walk.value(value))?;
    let layouts = nest.arrays.arrays.iter().flat_map(|array| array.layout());
    let tests = nest.assumptions.violations.iter().chain(&nest.extents).flatten();
    let atoms = layouts.chain(tests).flat_map(Polynomial::atoms).chain(arguments);
    atoms.chain(nest.assumptions.small.iter().flatten().copied()).try_for_each(|atom| walk.atom(atom))?;
    Ok(walk.done.into_keys().collect())
}

struct Hoisting<'a> {
    nest: &'a Nest,
    /// False while a value's own needs are being followed.
    done: FxHashMap<Value, bool>,
}

impl Hoisting<'_> {
    fn atom(&mut self, atom: Atom) -> Outcome<()> {
        self.nest.parameters.values(atom).into_iter().try_for_each(|value| self.value(value))
    }

    fn value(&mut self, value: Value) -> Outcome<()> {
        if !self.nest.defines(value) || self.done.get(&value) == Some(&true) {
            return Ok(());
        }
        let witnesses = self.nest.witnesses.get(&value);
        if self.done.insert(value, false).is_some() || witnesses.is_some_and(Vec::is_empty) {
            return Err(Refusal::new(value, "decides an address or a bound, but runs only under a condition"));
        }
        value.operands().try_for_each(|operand| self.value(operand))?;
        let constraints = witnesses.into_iter().flatten().flat_map(|witness| &witness.constraints);
        constraints.flat_map(Polynomial::atoms).try_for_each(|atom| self.atom(atom))?;
        self.done.insert(value, true);
        Ok(())
    }
}
