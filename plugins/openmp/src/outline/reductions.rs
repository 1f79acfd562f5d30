//! Reductions. Each thread combines its partial result into the original by itself, so none waits for another,
//! unless the partial results start from the original.

use skewer_framework::{Op, Region, Value};
use skewer_omp::omp;

use super::Lowering;
use super::atomic::{Atomic, locked, simple_update};
use crate::Result;
use crate::clauses::{DataClauses, Item};

#[derive(Clone, Copy)]
pub struct Reduction<'ir> {
    pub original: Value<'ir>,
    pub stand_in: Value<'ir>,
    pub recipe: omp::DeclareReduction<'ir>,
    by_reference: bool,
}

impl<'ir> Reduction<'ir> {
    /// The same reduction, into another variable.
    pub fn with_original(&self, original: Value<'ir>) -> Self {
        Self { original, ..*self }
    }

    /// Whether a thread may read the original to begin its part.
    pub fn starts_from_original(&self) -> bool {
        let reads = |recipe: Region<'_>| {
            recipe.entry().is_some_and(|entry| entry.arguments().next().is_some_and(|mold| mold.is_used()))
        };
        reads(self.recipe.init) || reads(self.recipe.alloc)
    }
}

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Whether every thread must have made its copies for the construct `number` before any goes on, and may change
    /// an original. It must be asked before the copies are made.
    pub(super) fn waits_for_copies(&self, number: usize) -> Result<bool> {
        let (op, clauses) = (self.op(number), DataClauses::of(self.op(number)));
        let reductions = self.reductions_of(op, &clauses.reductions)?;
        Ok(clauses.needs_barrier || reductions.iter().any(Reduction::starts_from_original))
    }

    pub(super) fn reductions_of(&self, op: Op<'ir>, items: &[Item<'ir>]) -> Result<Vec<Reduction<'ir>>> {
        let read = |&Item { original, stand_in, recipe: name, by_reference }: &Item<'ir>| {
            let recipe = self.e.symbol(name).and_then(Op::cast::<omp::DeclareReduction>);
            let recipe = recipe
                .ok_or_else(|| op.error(format!("needs '@{name}' to be an omp.declare_reduction of the module")))?;
            if by_reference && recipe.ty != original.ty() {
                return Err(op.error(format!(
                    "reduces a '{}' by reference, but '@{name}' is for '{}'",
                    original.ty(),
                    recipe.ty
                )));
            }
            if !by_reference && recipe.alloc.entry().is_some() {
                return Err(op.error(format!("must say 'byref', as '@{name}' allocates")));
            }
            Ok(Reduction { original, stand_in, recipe, by_reference })
        };
        items.iter().map(read).collect()
    }

    /// Makes the variable for this thread's partial result.
    pub(super) fn start_reduction(&self, reduction: &Reduction<'ir>) -> Result<Value<'ir>> {
        let (e, Reduction { original, recipe, .. }) = (self.e, *reduction);
        if reduction.by_reference {
            let allocated = recipe.alloc.entry().map(|_| e.expand_value(recipe.alloc, &[original])).transpose()?;
            return e.expand_value(recipe.init, &[&[original], allocated.as_slice()].concat());
        }
        let partial = self.single_value_like(original, recipe.ty)?;
        self.store_identity(recipe, original, partial)?;
        Ok(partial)
    }

    pub(super) fn store_identity(
        &self,
        recipe: omp::DeclareReduction<'ir>,
        original: Value<'ir>,
        partial: Value<'ir>,
    ) -> Result {
        let e = self.e;
        let mold = recipe.init.block().argument(0).is_used().then(|| e.load(original, recipe.ty)).transpose()?;
        e.store(e.expand_value(recipe.init, mold.as_slice())?, partial)
    }

    pub(super) fn finish_reduction(
        &self,
        reduction: &Reduction<'ir>,
        partial: Value<'ir>,
        concurrently: bool,
    ) -> Result {
        let (e, Reduction { original, recipe, .. }) = (self.e, *reduction);
        let own = if reduction.by_reference { partial } else { e.load(partial, recipe.ty)? };
        let combine = |total: Value<'ir>| e.expand_value(recipe.combiner, &[total, own]);
        let in_place = || match reduction.by_reference {
            true => combine(original).map(drop),
            false => e.store(combine(e.load(original, recipe.ty)?)?, original),
        };
        // A combiner may be tried many times only if it changes nothing.
        let repeatable =
            || recipe.combiner.blocks().all(|block| block.ops().all(|op| op.is_terminator() || op.is_effectless()));
        if !concurrently {
            in_place()?;
        } else if reduction.by_reference || !repeatable() {
            locked(e, in_place)?;
        } else {
            let simple = simple_update(recipe.combiner).map(|(update, _)| (update, own));
            Atomic::new(e, original, recipe.ty, None)?.update(simple, combine)?;
        }
        if recipe.cleanup.entry().is_some() {
            e.expand(recipe.cleanup, &[own]);
        }
        Ok(())
    }
}
