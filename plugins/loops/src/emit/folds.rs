//! Writes reductions that go through partial results.

use rustc_hash::FxHashMap;
use skewer_framework::{Value, Values};
use skewer_upstream::vector;

use super::Emitter;
use super::memory::Registers;
use crate::loop_ir::{Combine, Place, VectorFold};
use crate::model::Fold;

impl<'ir> Emitter<'_, 'ir> {
    pub fn vector_fold(&mut self, node: &VectorFold<'ir>) {
        let VectorFold { counted, folds, targets, chains } = node;
        let lanes = chains[0].lanes();
        let before: Values = targets.iter().map(|places| self.load(&places[0])).collect();
        let start = |(fold, &before): (&Fold<'ir>, _)| {
            let start = fold.identity.map_or(before, |identity| self.ix.constant(identity));
            self.widen(start, lanes, &mut Registers::default())
        };
        let starts = folds.iter().zip(&before).map(start).collect::<Values>().repeat(chains.len());
        let partials = self.carry(counted, &starts, &mut |this, partials| {
            let (mut registers, mut next) = (Registers::default(), Values::new());
            for (chain, partials) in chains.iter().zip(partials.chunks(folds.len())) {
                let mut values = FxHashMap::default();
                this.instance(chain, None, &mut values, &mut registers);
                for (fold, &partial) in folds.iter().zip(partials) {
                    let term = values.get(&fold.term).copied().unwrap_or(fold.term);
                    let term = this.widen(term, lanes, &mut registers);
                    next.push(fold.combine(partial, term, this.ix.b));
                }
            }
            next
        });
        for (at, fold) in folds.iter().enumerate() {
            let others = partials.iter().skip(at).step_by(folds.len()).skip(1);
            let all = others.fold(partials[at], |all, &partial| fold.combine(all, partial, self.ix.b));
            let sum = self.across_lanes(fold, all, lanes);
            let total = fold.combine(before[at], sum, self.ix.b);
            self.store_in_all(total, &targets[at]);
        }
    }

    /// Folds the upper half of the lanes into the lower half, until one is left.
    fn across_lanes(&mut self, fold: &Fold<'ir>, mut all: Value<'ir>, lanes: i64) -> Value<'ir> {
        let element = all.ty().element();
        for half in (1..lanes.ilog2()).rev().map(|power| 1i64 << power) {
            let [low, high] = [0, half].map(|first| {
                vector::shuffle(self.ix.b, all, all, (first..first + half).collect(), element.vector(&[half]))
            });
            all = fold.combine(low, high, self.ix.b);
        }
        let [low, high] = [0, 1].map(|lane| vector::extract(self.ix.b, all, &[], vec![lane], element));
        fold.combine(low, high, self.ix.b)
    }

    pub fn combine(&mut self, node: &Combine<'ir>) {
        let before: Values = node.targets.iter().map(|places| self.load(&places[0])).collect();
        let totals = self.carry(&node.counted, &before, &mut |this, totals| {
            let add = |((fold, part), &total): ((&Fold<'ir>, &Place), &Value<'ir>)| {
                let part = this.load(part);
                fold.combine(total, part, this.ix.b)
            };
            node.folds.iter().zip(&node.parts).zip(totals).map(add).collect()
        });
        for (places, total) in node.targets.iter().zip(totals) {
            self.store_in_all(total, places);
        }
    }

    fn store_in_all(&mut self, value: Value<'ir>, places: &[Place]) {
        for place in places {
            self.store(value, place);
        }
    }
}
