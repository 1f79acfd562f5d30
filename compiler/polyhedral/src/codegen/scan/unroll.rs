//! Replaces a loop by one copy of its body for each iteration.

use super::{Guarded, Item, Items, Scanner, Scope};
use crate::codegen::algebra::{Linear, Quotient, Row, Var};
use crate::codegen::lattice::Lattice;
use crate::codegen::prepare::Dimension;
use crate::{Error, Int, Result};

const MAX_COPIES: i64 = 1 << 16;
/// Makes the budget bound the memory of nested unrolling too.
const PRICE_OF_A_COPY: u64 = 100;

impl<'s> Scanner<'s> {
    pub(super) fn unroll(
        &mut self,
        dimension: &Dimension,
        items: Items<'s>,
        scope: Scope<'_, 's>,
        out: &mut Vec<Guarded>,
    ) -> Result<()> {
        for component in self.components(&dimension.child, items, scope)? {
            self.unroll_component(dimension, component, scope, out)?;
        }
        Ok(())
    }

    fn unroll_component(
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
        let depth = scope.depth;
        let lattice = self.common_lattice(&mut items, depth);
        let mut starts = self.common_bounds(&items, depth);
        starts.retain(|bound| self.symbols.is_lower_bound(bound, depth));
        let counted = starts.iter().filter_map(|start| Some((self.copies(&items, start, &lattice, depth)?, start)));
        let fewest = counted.min_by(|left, right| left.0.cmp(&right.0));
        let Some((copies, start)) = fewest.clone().filter(|(copies, _)| *copies <= MAX_COPIES) else {
            return match self.halve(&items, depth, |_| true)? {
                Some(sides) => sides.into_iter().try_for_each(|side| self.unroll(dimension, side, scope, out)),
                None => self.refuse_to_unroll(&items, fewest.map(|(copies, _)| copies), depth),
            };
        };
        let mut value = Quotient::from(self.first_value(start, &lattice, scope.facts, depth));
        for _ in 0..copies.to_i64().unwrap_or(0) {
            let here = self.symbols.zero(Linear::from(Var::counter(depth)).minus(&value.numerator));
            let present = items.iter().filter(|item| !item.facts.contradicts(&here)).cloned().collect();
            self.bind(dimension, present, value.clone(), scope, out)?;
            self.symbols.budget.spend(PRICE_OF_A_COPY)?;
            value = value.plus(&lattice.stride);
        }
        Ok(())
    }

    /// A number of strides from the lower bound `start` that covers every instance.
    fn copies(&self, items: &[Item], start: &Row, lattice: &Lattice, depth: usize) -> Option<Int> {
        let step = start.expr.coefficient(Var::counter(depth))? * &lattice.stride;
        let mut most = Int::ZERO;
        for facts in items.iter().flat_map(|item| self.cases.iter().map(|case| item.facts.with(case))) {
            if facts.is_empty() {
                continue;
            }
            let copies = facts.upper_bound(&start.expr)?.div_floor(&step) + 1;
            let last_is_void = facts.excludes(&self.past(start, &(&copies - 1), lattice, depth));
            most = most.max(copies - i64::from(last_is_void));
        }
        Some(most)
    }

    fn refuse_to_unroll(&self, items: &[Item], copies: Option<Int>, depth: usize) -> Result<()> {
        for item in items {
            if !self.has_no_instances(item, depth)? {
                let start = format!("cannot unroll the loop at depth {depth} around {}", item.name());
                return Err(match copies {
                    Some(copies) => Error::invalid(format!("{start}: {copies} copies are more than {MAX_COPIES}")),
                    None => Error::Unbounded(format!("{start}: no constant bounds its number of iterations")),
                });
            }
        }
        Ok(())
    }
}
