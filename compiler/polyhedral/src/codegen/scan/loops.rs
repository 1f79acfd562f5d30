//! One loop, or one value, for a group of items.

use std::rc::Rc;

use super::assemble::take_shared;
use super::guards::under;
use super::{Guarded, Item, Items, Scanner, Scope};
use crate::codegen::algebra::{Facts, Kind, Linear, Quotient, Row, Var};
use crate::codegen::ast::{For, Node};
use crate::codegen::express::word;
use crate::codegen::lattice::Lattice;
use crate::codegen::prepare::{Dimension, is_exactly_empty};
use crate::{Error, Int, Result};

/// A shared loop may run this far past an item's bound before a tighter, dearer bound is worth having.
const TOLERATED_SLACK: i64 = 3;

impl<'s> Scanner<'s> {
    pub(super) fn one_loop(
        &mut self,
        dimension: &Dimension,
        mut items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        self.symbols.pay()?;
        if items.is_empty() {
            return Ok(());
        }
        let lattice = self.common_lattice(&mut items, scope.depth);
        let bounds = self.common_bounds(&items, scope.depth);
        if let Some(value) = self.single_value(&items, &bounds, &lattice, scope) {
            return self.bind(dimension, items, value, scope, out);
        }
        self.guarded(items, scope, out, |scanner, mut items, scope| {
            let condition = scanner.merge_twins(&mut items, scope)?;
            let Guarded { guard, body } = scanner.for_loop(dimension, items, bounds, lattice, scope)?;
            Ok(Guarded { guard, body: under(condition, body) })
        })
    }

    /// Whether [`Self::one_loop`] would make a loop.
    pub(super) fn iterates(&self, items: &[Item], scope: Scope) -> bool {
        let lattice = self.common_lattice(&mut items.to_vec(), scope.depth);
        self.single_value(items, &self.common_bounds(items, scope.depth), &lattice, scope).is_none()
    }

    /// The items' bounds that hold for all of them.
    pub(super) fn common_bounds(&self, items: &[Item], depth: usize) -> Vec<Row> {
        let mut bounds = self.distinct_bounds(items, depth);
        if items.len() > 1 {
            bounds.retain(|bound| items.iter().all(|item| item.facts.implies(bound)));
        }
        bounds
    }

    pub(super) fn distinct_bounds(&self, items: &[Item], depth: usize) -> Vec<Row> {
        let mut bounds: Vec<Row> = Vec::new();
        for bound in items.iter().flat_map(|item| item.bounds(depth, self.symbols)) {
            if !bounds.contains(&bound) {
                bounds.push(bound);
            }
        }
        bounds
    }

    /// `bound`, moved up by `steps` strides.
    pub(super) fn past(&self, bound: &Row, steps: &Int, lattice: &Lattice, depth: usize) -> Linear {
        let slope = bound.expr.coefficient(Var::counter(depth)).cloned().unwrap_or_default();
        bound.expr.clone().plus(&-(slope * &lattice.stride * steps))
    }

    fn single_value(&self, items: &[Item], bounds: &[Row], lattice: &Lattice, scope: Scope) -> Option<Quotient> {
        let depth = scope.depth;
        let lower = || bounds.iter().filter(|bound| self.symbols.is_lower_bound(bound, depth));
        if let Some(bound) = lower().find(|bound| bounds.iter().any(|other| bound.room(other) == Some(Int::ZERO))) {
            return Some(Quotient::root(&bound.expr, Var::counter(depth)));
        }
        let only = lower().find(|bound| {
            let second = self.past(bound, &Int::ONE, lattice, depth);
            items.iter().all(|item| item.facts.excludes(&second))
        })?;
        Some(self.first_value(only, lattice, scope.facts, depth).into())
    }

    /// The least value on `lattice` that the lower `bound` allows.
    pub(super) fn first_value(&self, bound: &Row, lattice: &Lattice, facts: &Facts, depth: usize) -> Linear {
        let least = self.symbols.limit(bound, depth);
        if lattice.stride.is_one() {
            return least;
        }
        if let Some(gap) = facts.residue(&lattice.offset.clone().minus(&least), &lattice.stride) {
            return least.plus(&gap);
        }
        let Quotient { mut numerator, denominator } = Quotient::root(&bound.expr, Var::counter(depth));
        numerator.add_multiple(&-&denominator, &lattice.offset);
        let mut first = lattice.offset.clone();
        first.add_multiple(&lattice.stride, &self.symbols.ceil(numerator, &(denominator * &lattice.stride)));
        first
    }

    /// Goes on with the instances at which the counter is `value`.
    pub(super) fn bind(
        &mut self,
        dimension: &Dimension,
        mut items: Items<'s>,
        value: Quotient,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        // Everything below is multiplied through by the denominator, so this test cannot be left to inner loops.
        let mut guard = vec![self.symbols.multiple_of(value.numerator.clone(), &value.denominator)];
        guard.retain(|row| !scope.facts.implies(row));
        let facts = if guard.is_empty() { scope.facts.clone() } else { Rc::new(scope.facts.with(&guard)) };
        items.retain_mut(|item| {
            item.facts = facts.clone();
            item.replace_counter(scope.depth, &value, self.symbols)
        });
        let start = out.len();
        self.descend(&dimension.child, items, value, Scope { facts: &facts, ..scope }, out)?;
        for entry in out[start..].iter_mut().filter(|_| !guard.is_empty()) {
            entry.guard = scope.facts.gist([&entry.guard[..], &guard].concat());
        }
        Ok(())
    }

    fn for_loop(
        &mut self,
        dimension: &Dimension,
        mut items: Items<'s>,
        mut bounds: Vec<Row>,
        mut lattice: Lattice,
        scope: Scope<'_, 's>,
    ) -> Result<Guarded> {
        let (symbols, depth) = (self.symbols, scope.depth);
        let value = self.scale_down(&mut items, &mut bounds, &mut lattice, scope);
        let mut inner = scope.facts.with([&lattice.row(depth, symbols)]);
        let mut needed = self.needed_bounds(bounds.clone(), &items, &inner, depth);
        needed.iter().for_each(|bound| inner.assume(bound));
        for is_lower in [true, false] {
            needed.extend(self.enclosing_bound(&mut items, &needed, is_lower, &inner, depth)?);
        }
        items.iter_mut().for_each(|item| item.pending.retain(|clause| !bounds.contains(&clause.row)));
        let (mut inner, mut entries) = (Rc::new(inner), Vec::new());
        // The items' own facts have gathered redundant rows, which make every query slower.
        items.iter_mut().for_each(|item| item.facts = inner.clone());
        self.descend(&dimension.child, items, value, Scope { facts: &inner, ..scope }, &mut entries)?;
        // Inner dimensions with a single value can leave guards that belong to this loop, or outside it.
        let guard = take_shared(&mut entries, |row| row.level <= depth);
        let tighter = take_shared(&mut entries, |row| row.kind == Kind::NonNegative && symbols.is_bound(row, depth));
        if !guard.is_empty() || !tighter.is_empty() {
            inner = Rc::new(inner.with(guard.iter().chain(&tighter)));
            for is_lower in [true, false] {
                let on_side = |bound: &Row| symbols.is_lower_bound(bound, depth) == is_lower;
                let mut side: Vec<Row> = needed.extract_if(.., |bound| on_side(bound)).collect();
                side.extend(tighter.iter().filter(|bound| on_side(bound)).cloned());
                let pruned = scope.facts.gist(side.clone());
                needed.extend(if pruned.is_empty() { side } else { pruned });
            }
        }
        let body = self.assemble(entries, &inner)?;
        if body.is_empty() || inner.is_empty() {
            return Ok(Vec::new().into());
        }
        let (builder, mut lower, mut upper) = (self.builder(scope.facts), Vec::new(), Vec::new());
        for bound in needed.iter().rev() {
            if symbols.is_lower_bound(bound, depth) {
                lower.push(builder.linear(&self.first_value(bound, &lattice, scope.facts, depth))?);
            } else {
                upper.push(builder.linear(&symbols.limit(bound, depth))?);
            }
        }
        let (coincident, stride) = (dimension.coincident, word(&lattice.stride)?);
        Ok(Guarded { guard, body: vec![Node::For(For { depth, coincident, lower, upper, stride, body })] })
    }

    /// Bounds that imply all of `bounds`, at least wherever the loops inside have anything to run.
    fn needed_bounds(&self, mut bounds: Vec<Row>, items: &[Item], facts: &Facts, depth: usize) -> Vec<Row> {
        let n_lower = bounds.iter().filter(|bound| self.symbols.is_lower_bound(bound, depth)).count();
        if n_lower < 2 && bounds.len() - n_lower < 2 {
            return bounds;
        }
        bounds.sort_by_key(|bound| std::cmp::Reverse(bound.expr.terms.len()));
        let ensured_inside = items[0].pending.iter().filter(|clause| {
            clause.implied_at > depth + 1
                && clause.row.level <= depth
                && items[1..].iter().all(|item| item.pending.contains(clause))
        });
        facts.with(ensured_inside.map(|clause| &clause.row)).gist(bounds)
    }

    /// The outermost of the items' own bounds on one side, if each has one that is tighter than the `common` ones.
    fn enclosing_bound(
        &self,
        items: &mut Items<'s>,
        common: &[Row],
        is_lower: bool,
        facts: &Facts,
        depth: usize,
    ) -> Result<Option<Row>> {
        let symbols = self.symbols;
        let on_side = |bound: &Row| symbols.is_lower_bound(bound, depth) == is_lower;
        let is_bounded = common.iter().any(on_side);
        let is_short = || common.iter().any(|bound| common.iter().any(|other| bound.room(other).is_some()));
        if is_bounded && (items.len() == 1 || is_short()) {
            return Ok(None);
        }
        let (mut limits, mut index) = (Vec::new(), 0);
        while let Some(item) = items.get(index) {
            let mut own = item.bounds(depth, symbols);
            own.retain(on_side);
            if is_bounded {
                let facts = facts.with(item.rows().filter(|row| row.level <= depth));
                let outwards = Int::new(if is_lower { -TOLERATED_SLACK } else { TOLERATED_SLACK });
                own.retain(|bound| !facts.excludes(&self.past(bound, &outwards, &Lattice::all(), depth).negated()));
            }
            let own_limits = own.iter().map(|bound| symbols.limit(bound, depth));
            if !own.is_empty() {
                limits.push(if is_lower { symbols.max(own_limits) } else { symbols.min(own_limits) });
                index += 1;
            } else if is_bounded {
                return Ok(None);
            } else if self.has_no_instances(item, depth)? {
                items.remove(index);
            } else if !is_lower && self.allow_endless {
                return Ok(None);
            } else {
                let (name, side) = (item.name(), if is_lower { "lower" } else { "upper" });
                return Err(Error::Unbounded(format!("the loop at depth {depth} around {name} has no {side} bound")));
            }
        }
        let counter = Linear::from(Var::counter(depth));
        Ok((!limits.is_empty()).then(|| {
            symbols.non_negative(if is_lower {
                counter.minus(&symbols.min(limits))
            } else {
                symbols.max(limits).minus(&counter)
            })
        }))
    }

    /// The exact answer, which is worth its price before an error.
    pub(super) fn has_no_instances(&self, item: &Item, depth: usize) -> Result<bool> {
        let levels = item.piece.levels.iter().flatten().map(|clause| &clause.row);
        let whole_piece: Vec<Row> = levels.map(|row| self.resolve(row)).collect();
        let outer = item.facts.known().iter().filter(|row| row.level <= depth).cloned();
        Ok(is_exactly_empty(&whole_piece.into_iter().chain(outer).collect::<Vec<_>>(), self.symbols)?
            || is_exactly_empty(item.facts.known(), self.symbols)?)
    }
}
