//! Finds a stride for a group, shifts statements so that they share one, and scales it away where that helps.

use super::{Item, Scanner, Scope};
use crate::codegen::algebra::{Linear, Quotient, Row, Var};
use crate::codegen::lattice::Lattice;
use crate::codegen::prepare::Clause;
use crate::{Int, LoopType};

impl<'s> Scanner<'s> {
    /// An item's lattice, with stride zero if it has one value. Its congruences are restated as that lattice, so that
    /// a loop with this stride plainly ensures them.
    fn own_lattice(&self, item: &mut Item, depth: usize) -> Lattice {
        let symbols = self.symbols;
        if let Some(equality) = item.equality(depth, symbols) {
            return Lattice { stride: Int::ZERO, offset: symbols.limit(equality, depth) };
        }
        let is_stride = |row: &Row| row.is_congruence() && symbols.slope(row, depth).is_some();
        if !item.rows().any(is_stride) {
            return Lattice::all();
        }
        let (lattice, conditions) = Lattice::of(item.rows(), depth, symbols);
        item.pending.retain(|clause| !is_stride(&clause.row));
        for row in conditions.into_iter().chain([lattice.row(depth, symbols)]) {
            item.add(Clause::required(row));
        }
        lattice
    }

    /// The largest stride modulo which the items' offsets differ by constants, and those offsets.
    fn offsets(&self, items: &mut [Item], depth: usize) -> (Int, Vec<Linear>) {
        let own: Vec<Lattice> = items.iter_mut().map(|item| self.own_lattice(item, depth)).collect();
        let mut stride = own.iter().fold(Int::ZERO, |stride, lattice| stride.gcd(&lattice.stride));
        if stride.is_one() {
            return (stride, Vec::new());
        }
        let base = &own.iter().find(|lattice| !lattice.stride.is_zero()).unwrap_or(&own[0]).offset;
        let mut offsets = Vec::with_capacity(items.len());
        for (item, lattice) in items.iter().zip(&own) {
            let distance = lattice.offset.clone().minus(base);
            let known = stride.is_positive().then(|| item.facts.residue(&distance, &stride)).flatten();
            if known.is_none() {
                stride = stride.gcd(&distance.content());
            }
            offsets.push(base.clone().plus(&known.unwrap_or(distance.constant)));
        }
        (stride, offsets)
    }

    pub(super) fn common_lattice(&self, items: &mut [Item], depth: usize) -> Lattice {
        let (stride, offsets) = self.offsets(items, depth);
        let stride = offsets.iter().fold(stride, |stride, own| stride.gcd(&(&own.constant - &offsets[0].constant)));
        if stride <= 1 { Lattice::all() } else { Lattice { offset: offsets[0].clone().reduced(&stride), stride } }
    }

    /// Moves items that take turns within a common stride to the same counter value, where they run in order of shift.
    pub(super) fn shift_together(&self, items: &mut [Item<'s>], scope: Scope<'_, 's>) {
        let depth = scope.depth;
        if items.len() < 2 {
            return;
        }
        let (stride, offsets) = self.offsets(items, depth);
        if stride <= 1 {
            return;
        }
        // Counting from the item that starts first lines up the lower bounds.
        let start = |index: &usize| {
            let bounds = items[*index].bounds(depth, self.symbols);
            let lower = bounds.iter().filter(|bound| self.symbols.is_lower_bound(bound, depth));
            lower.map(|bound| self.symbols.limit(bound, depth).constant).max()
        };
        let base = &offsets[(0..items.len()).min_by_key(start).unwrap_or(0)].constant;
        let shifts: Vec<Int> = offsets.iter().map(|offset| (&offset.constant - base).mod_floor(&stride)).collect();
        let shifted = || items.iter().map(|item| &item.piece.statement).zip(&shifts);
        let splits_statement = || shifted().any(|own| shifted().any(|other| own.0 == other.0 && own.1 != other.1));
        if scope.loop_type == LoopType::Atomic && splits_statement() {
            return;
        }
        for (item, shift) in items.iter_mut().zip(shifts) {
            item.shift = shift;
            if !item.shift.is_zero() {
                let value = Linear::from(Var::counter(depth)).plus(&item.shift);
                self.change_counter(item, &value.into(), scope);
            }
        }
    }

    fn change_counter(&self, item: &mut Item<'s>, value: &Quotient, scope: Scope<'_, 's>) {
        item.replace_counter(scope.depth, value, self.symbols);
        item.facts = scope.facts.clone();
        item.refresh();
    }

    /// Counts steps in place of values if the statements would divide by the stride. Returns the old counter's value.
    pub(super) fn scale_down(
        &self,
        items: &mut [Item<'s>],
        bounds: &mut [Row],
        lattice: &mut Lattice,
        scope: Scope<'_, 's>,
    ) -> Quotient {
        let counter = Var::counter(scope.depth);
        let divides = |argument: &Quotient| {
            argument.denominator.is_multiple_of(&lattice.stride)
                && argument.numerator.coefficient(counter).is_some()
                && argument.numerator.vars().all(|var| var == counter || self.value(var).is_some())
        };
        let helps = || items.iter().any(|item| item.piece.arguments.iter().any(divides));
        if lattice.stride.is_one() || !lattice.offset.is_constant() || !helps() {
            return Linear::from(counter).into();
        }
        let Lattice { stride, offset } = std::mem::replace(lattice, Lattice::all());
        let value = Linear::from(counter).times(&stride).plus(&offset.constant).into();
        items.iter_mut().for_each(|item| self.change_counter(item, &value, scope));
        bounds.iter_mut().for_each(|bound| *bound = self.symbols.replace(bound, counter, &value));
        value
    }
}
