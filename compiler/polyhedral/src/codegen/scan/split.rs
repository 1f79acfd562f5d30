//! Cuts a group of items into groups that get a loop each.
//!
//! A cut along a bound on the counter has a side that comes first, whatever the outer counters are. So a tree of such
//! cuts is in order by construction, and nothing has to be sorted.

use super::{Guarded, Item, Items, Scanner, Scope};
use crate::codegen::algebra::{Kind, Linear, Row, Var};
use crate::codegen::prepare::{Clause, Dimension, Region};
use crate::{Int, Result};

/// Each guard that is taken out of an innermost loop may double it.
const MAX_UNSWITCHED_GUARDS: usize = 3;

type Group<'a, 's> = (Items<'s>, Scope<'a, 's>);

impl<'s> Scanner<'s> {
    /// The instances that satisfy all of `rows`, and those that satisfy `otherwise`, which is their negation.
    fn cut(&self, items: Items<'s>, rows: &[Row], otherwise: &Row) -> (Items<'s>, Items<'s>) {
        let (mut inside, mut outside) = (Vec::new(), Vec::new());
        for item in items {
            if rows.iter().all(|row| item.facts.implies(row)) {
                inside.push(item);
                continue;
            }
            match (item.restricted(rows), item.restricted(std::slice::from_ref(otherwise))) {
                (None, _) => outside.push(item),
                (_, None) => inside.push(item),
                (Some(within), Some(without)) => {
                    inside.push(within);
                    outside.push(without);
                }
            }
        }
        (inside, outside)
    }

    /// As [`Self::cut`], for an inequality or a congruence.
    fn cut_along(&self, items: Items<'s>, row: &Row) -> (Items<'s>, Items<'s>) {
        self.cut(items, std::slice::from_ref(row), &self.symbols.negate(row)[0])
    }

    /// Emits loops whose bodies need not test the counter against any bound.
    pub(super) fn separate(
        &mut self,
        dimension: &Dimension,
        mut items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        self.symbols.pay()?;
        if items.len() > 1 {
            items.iter_mut().for_each(|item| self.drop_slack_bounds(item, scope));
        }
        // A bound that the inner loops ensure anyway needs no guard, and so no cut.
        let required = || items.iter().flat_map(|item| &item.pending).filter(|clause| clause.is_required());
        let needs_guard = |bound: &Row| required().any(|clause| clause.row.plainly_implies(bound));
        let Some(sides) = self.halve(&items, scope.depth, needs_guard)? else {
            return self.unswitch(dimension, items, MAX_UNSWITCHED_GUARDS, scope, out);
        };
        for side in sides {
            // Ties between shifted items are not the schedule's ties.
            let is_shifted = side.iter().any(|item| !item.shift.is_zero());
            for group in if is_shifted { vec![side] } else { self.components(&dimension.child, side, scope)? } {
                self.separate(dimension, group, scope, out)?;
            }
        }
        Ok(())
    }

    /// Drops the required bounds that the item's other clauses imply, so that nothing is cut along them.
    fn drop_slack_bounds(&self, item: &mut Item<'s>, scope: Scope<'_, 's>) {
        let (symbols, depth) = (self.symbols, scope.depth);
        let bounds = item.bounds(depth, symbols);
        let n_lower = bounds.iter().filter(|bound| symbols.is_lower_bound(bound, depth)).count();
        let has_rival = |bound: &Row| {
            bounds.contains(bound)
                && 1 < if symbols.is_lower_bound(bound, depth) { n_lower } else { bounds.len() - n_lower }
        };
        let rivals = item.pending.extract_if(.., |clause| clause.is_required() && has_rival(&clause.row));
        let rivals: Vec<Row> = rivals.map(|clause| clause.row).collect();
        if !rivals.is_empty() {
            let (independent, count) = (item.pending.iter().filter(|it| it.implied_at != depth + 1), rivals.len());
            let needed = scope.facts.with(independent.map(|clause| &clause.row)).gist(rivals);
            if needed.len() < count {
                // What a dropped bound implied must not be used to drop the guard that made the bound slack.
                item.pending.retain(|clause| clause.implied_at != depth + 1 || clause.row.level > depth);
            }
            item.pending.extend(needed.into_iter().map(Clause::required));
        }
    }

    /// Cuts along the bound that duplicates the fewest items, unless they all have the same bounds.
    pub(super) fn halve(
        &self,
        items: &[Item<'s>],
        depth: usize,
        worth_cutting: impl Fn(&Row) -> bool,
    ) -> Result<Option<[Items<'s>; 2]>> {
        if items.len() < 2 {
            return Ok(None);
        }
        let mut best: Option<(usize, Row)> = None;
        for bound in self.distinct_bounds(items, depth).into_iter().filter(worth_cutting) {
            self.symbols.pay()?;
            let (limit, mut outside) = (best.as_ref().map_or(usize::MAX, |best| best.0), false);
            let beyond = items.iter().filter(|item| !item.facts.implies(&bound)).inspect(|_| outside = true);
            let straddling = beyond.filter(|item| !item.facts.contradicts(&bound)).take(limit).count();
            if outside && straddling < limit {
                best = Some((straddling, bound));
            }
        }
        let Some((_, bound)) = best else { return Ok(None) };
        let (inside, outside) = self.cut_along(items.to_vec(), &bound);
        if inside.is_empty() || outside.is_empty() {
            // Only now did the bound turn out to decide every item. Saying so ensures progress.
            let side = if inside.is_empty() { self.symbols.negate(&bound).remove(0) } else { bound };
            let side = std::slice::from_ref(&side);
            return Ok(Some([items.iter().filter_map(|item| item.restricted(side)).collect(), Vec::new()]));
        }
        Ok(Some(if self.symbols.is_lower_bound(&bound, depth) { [outside, inside] } else { [inside, outside] }))
    }

    /// Takes guards that do not depend on the counter out of an innermost loop.
    fn unswitch(
        &mut self,
        dimension: &Dimension,
        items: Items<'s>,
        allowance: usize,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        let depth = scope.depth;
        let has_no_inner_loop = |item: &Item| {
            item.piece.levels[depth + 2..].iter().all(|level| level.first().is_some_and(|it| it.row.kind == Kind::Zero))
        };
        let is_innermost_loop = items.len() > 1
            && items.iter().all(|item| has_no_inner_loop(item) && item.equality(depth, self.symbols).is_none());
        let guards = items.iter().flat_map(|item| item.guard(depth)).flat_map(|row| self.symbols.halves(&row));
        let mut undecided = guards.filter(|row| !items.iter().all(|item| item.facts.implies(row)));
        let is_loop = |_: &Row| self.iterates(&items, scope);
        let Some(row) = (allowance > 0 && is_innermost_loop).then(|| undecided.next()).flatten().filter(is_loop) else {
            return self.one_loop(dimension, items, scope, out);
        };
        let (inside, outside) = self.cut_along(items, &row);
        self.unswitch(dimension, inside, allowance - 1, scope, out)?;
        self.unswitch(dimension, outside, allowance - 1, scope, out)
    }

    /// Applies the dimension's isolated set or regions. Each group's scope says how to split it further.
    pub(super) fn carve<'a>(
        &self,
        dimension: &Dimension,
        items: Items<'s>,
        scope: Scope<'a, 's>,
    ) -> Vec<Group<'a, 's>> {
        let mut groups = Vec::new();
        match dimension.isolated.as_ref().filter(|isolated| isolated.starts_band || scope.isolated) {
            None => self.carve_regions(&dimension.regions, items, Scope { isolated: false, ..scope }, &mut groups),
            Some(isolated) => {
                for (inside, group) in self.carve_out(&isolated.rows, items, scope.depth) {
                    let loop_type = if inside { isolated.loop_type } else { scope.loop_type };
                    groups.push((group, Scope { isolated: inside, loop_type, ..scope }));
                }
            }
        }
        groups
    }

    fn carve_regions<'a>(
        &self,
        regions: &[Region],
        items: Items<'s>,
        scope: Scope<'a, 's>,
        groups: &mut Vec<Group<'a, 's>>,
    ) {
        let Some((region, others)) = regions.split_first() else { return groups.push((items, scope)) };
        for (inside, group) in self.carve_out(&region.rows, items, scope.depth) {
            match region.loop_type.filter(|_| inside) {
                Some(loop_type) => groups.push((group, Scope { loop_type, ..scope })),
                None => self.carve_regions(others, group, scope, groups),
            }
        }
    }

    /// The groups before, inside and after the region of `rows`, in order, each with whether it is inside.
    /// Holes in the counter's range count as inside, as they cannot be put in order.
    fn carve_out(&self, rows: &[Row], items: Items<'s>, depth: usize) -> Vec<(bool, Items<'s>)> {
        let symbols = self.symbols;
        let mut rows: Vec<Row> = rows.iter().flat_map(|row| symbols.halves(&self.resolve(row))).collect();
        rows.retain(|row| row.level <= depth || symbols.is_bound(row, depth));
        if items.iter().all(|item| item.facts.with(&rows).is_empty()) {
            return vec![(false, items)];
        }
        let (bounds, outer): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row.level > depth);
        let (mut rest, mut groups) = (items, Vec::new());
        for row in &outer {
            let (inside, outside) = self.cut_along(rest, row);
            groups.push((false, outside));
            rest = inside;
        }
        let (lower, upper) = bounds.into_iter().partition(|bound| symbols.is_lower_bound(bound, depth));
        let (rest, before) = self.cut_at_extreme(rest, lower, depth);
        let (inside, after) = self.cut_at_extreme(rest, upper, depth);
        groups.extend([(false, before), (true, inside), (false, after)]);
        groups.retain(|(_, group)| !group.is_empty());
        groups
    }

    /// Cuts along bounds that are all on one side. What violates any of them stays in one group.
    fn cut_at_extreme(&self, items: Items<'s>, mut bounds: Vec<Row>, depth: usize) -> (Items<'s>, Items<'s>) {
        let symbols = self.symbols;
        bounds.retain(|bound| !items.iter().all(|item| item.facts.implies(bound)));
        let Some(first) = bounds.first() else { return (items, Vec::new()) };
        let (counter, limits) = (Linear::from(Var::counter(depth)), bounds.iter().map(|it| symbols.limit(it, depth)));
        let beyond = if symbols.is_lower_bound(first, depth) {
            symbols.max(limits).minus(&counter)
        } else {
            counter.minus(&symbols.min(limits))
        };
        self.cut(items, &bounds, &symbols.non_negative(beyond.plus(&Int::new(-1))))
    }
}
