//! Vectorises a serial loop that only folds values into elements, where the order of folding cannot matter.

use rustc_hash::FxHashMap;
use skewer_framework::Values;
use skewer_upstream::vector;

use super::code::{Call, Loop};
use super::emitter::Emitter;
use super::instance::{Lanes, Place, Registers};
use crate::linear::{Linear, Test};
use crate::model::{Fold, Reduction};
use crate::plan::Stride;

/// Separate vectors of partial results, so that one need not wait for the other.
const CHAINS: usize = 4;

impl<'ir> Emitter<'_, 'ir> {
    /// Runs in vectors as many iterations of `the_loop` as fill them, and returns the first one that is left.
    /// `targets` are all that the statement writes, and no other access of the loop touches them.
    pub fn reduce(&mut self, the_loop: &Loop, call: &Call, targets: &[&Place]) -> Option<Linear> {
        let (statement, var) = (&self.model.statements[call.statement], the_loop.var);
        let lanes = statement.lanes(self.settings.vector_bytes);
        let Reduction { folds, ops } =
            Reduction::of(statement, self.settings.fast_math).filter(|_| lanes > 1 && !self.is_cold)?;
        let chain = |chain: usize| Lanes::of(call, &[(var, Linear::from(var) + chain as i64 * lanes)], lanes);
        // The terms must not see a running value, under whichever subscripts.
        let mut reads = ops.iter().filter_map(|&op| self.place(statement.access(op)?, &Lanes::of(call, &[], 1)));
        let gathers = |access| self.place(access, &chain(0)).is_none_or(|place| place.stride == Stride::Far);
        if reads.any(|place| targets.contains(&&place)) || statement.accesses.iter().any(gathers) {
            return None;
        }
        let places = folds.iter().map(|fold| self.fold_places(fold, call)).collect::<Option<Vec<Vec<Place>>>>()?;
        let chains = (CHAINS / folds.len()).max(1);
        let ((low, high), width) = (the_loop.range(), lanes * chains as i64);
        let low = self.settle(low);
        let end = self.settle(Linear::greatest([high + 1 - &low, 0.into()]).floor_div(width) * width + &low);
        self.when(&Test::all([&end - &low - 1]), |this| {
            let before: Values = places.iter().map(|places| this.load(&places[0])).collect();
            let start = |(fold, &before): (&Fold<'ir>, _)| {
                let start = fold.identity.map_or(before, |identity| this.constant(identity));
                this.widen(start, lanes, &mut Registers::default())
            };
            let starts = folds.iter().zip(&before).map(start).collect::<Values>().repeat(chains);
            let partials = this.carry(var, (&low, &(&end - 1)), width, &starts, |this, partials| {
                let (mut registers, mut next) = (Registers::default(), Values::new());
                for (index, partials) in partials.chunks(folds.len()).enumerate() {
                    let mut values = FxHashMap::default();
                    this.run(&ops, &chain(index), &mut values, &mut registers);
                    for (fold, &partial) in folds.iter().zip(partials) {
                        let term = values.get(&fold.term).copied().unwrap_or(fold.term);
                        let term = this.widen(term, lanes, &mut registers);
                        next.push(fold.combine(partial, term, this.b));
                    }
                }
                next
            });
            for (at, fold) in folds.iter().enumerate() {
                let others = partials.iter().skip(at).step_by(folds.len()).skip(1);
                let all = others.fold(partials[at], |all, &partial| fold.combine(all, partial, this.b));
                let total = (0..lanes).fold(before[at], |total, lane| {
                    let part = vector::extract(this.b, all, &[], vec![lane], total.ty());
                    fold.combine(total, part, this.b)
                });
                places[at].iter().for_each(|place| this.store(total, place));
            }
        });
        Some(end)
    }

    /// The elements that `fold` writes in `call`, starting with the one that it reads.
    pub fn fold_places(&self, fold: &Fold<'ir>, call: &Call) -> Option<Vec<Place>> {
        let statement = &self.model.statements[call.statement];
        fold.stores.iter().map(|&store| self.place(statement.access(store)?, &Lanes::of(call, &[], 1))).collect()
    }
}
