//! Writes innermost loops that keep elements in registers from one iteration to the next.

use skewer_framework::{Value, Values};
use skewer_upstream::arith::{self, CastOp, IntPredicate};

use super::Emitter;
use super::memory::Registers;
use crate::linear::{Linear, Test};
use crate::loop_ir::{Counted, Held, Steps};

impl<'ir> Emitter<'_, 'ir> {
    pub fn steps(&mut self, steps: &Steps<'ir>) {
        let first = &steps.loops[0];
        steps.fetched_before.iter().for_each(|place| self.prefetch(place));
        let (written, read): (Vec<&Held>, Vec<&Held>) = steps.held.iter().partition(|held| held.is_written);
        let constants: Values = read.iter().map(|held| self.load(&held.place)).collect();
        let mut initial: Values = written.iter().map(|held| self.load(&held.place)).collect();
        if !steps.rolled.is_empty() {
            self.at_step(first, 0, |this| initial.extend(steps.rolled.iter().map(|place| this.load(place))));
        }
        let mut finals = self.nest(&steps.loops, &initial, &mut |this, carried| {
            let (sums, rolled) = carried.split_at(written.len());
            let held = read.iter().chain(&written).map(|held| held.place.clone());
            let mut registers = Registers::holding(held.zip(constants.iter().chain(sums).copied()).collect());
            steps.rolled.iter().zip(rolled).for_each(|(place, &value)| registers.remember(place.clone(), value));
            steps.fetched.iter().for_each(|place| this.prefetch(place));
            this.one_step(steps, &mut registers);
            // A copy that a later store may have outdated is gone, and is read again.
            let mut next: Values = written.iter().map(|held| registers.held[&held.place]).collect();
            next.extend(steps.rolled.iter().map(|place| this.read(place.later(first.var, first.step), &mut registers)));
            next
        });
        finals.truncate(written.len());
        if let Some(overlaps) = &steps.overlaps {
            let each = written.iter().zip(&finals);
            finals =
                self.changed_if(overlaps, &finals, |this| each.map(|(held, &sum)| this.new_lanes(held, sum)).collect());
        }
        for (held, value) in written.iter().zip(finals) {
            self.store(value, &held.place);
        }
    }

    fn one_step(&mut self, steps: &Steps<'ir>, registers: &mut Registers<'ir>) {
        let Some(unrolled) = &steps.unrolled else { return self.instances(&steps.instances, steps.unfused, registers) };
        for step in 0..unrolled.length().unwrap_or(0) {
            *registers = Registers::holding(std::mem::take(&mut registers.held));
            self.at_step(unrolled, step, |this| this.instances(&steps.instances, steps.unfused, registers));
        }
    }

    fn nest(
        &mut self,
        loops: &[Counted],
        initial: &[Value<'ir>],
        body: &mut dyn FnMut(&mut Self, &[Value<'ir>]) -> Values<'ir>,
    ) -> Values<'ir> {
        let Some((outer, inner)) = loops.split_first() else { return body(self, initial) };
        self.carry(outer, initial, &mut |this, carried| this.nest(inner, carried, body))
    }

    /// `sum` in the lanes that were computed for the first time, and what memory has in the others.
    fn new_lanes(&mut self, held: &Held, sum: Value<'ir>) -> Value<'ir> {
        let Some(first_lane) = &held.first_lane else { return sum };
        let (stored, lanes) = (self.load(&held.place), held.place.lanes());
        if lanes == 1 {
            let is_new = self.ix.test(&Test::NonNegative(-first_lane));
            return arith::select(self.ix.b, is_new, sum, stored);
        }
        let ty = self.ix.b.context().int(sum.ty().element().bits().unwrap_or(64));
        let first_lane =
            self.ix.index(&Linear::least([Linear::greatest([first_lane.clone(), 0.into()]), lanes.into()]));
        let first_lane = arith::cast(self.ix.b, CastOp::IndexCast, first_lane, ty);
        let first_lane = self.widen(first_lane, lanes, &mut Registers::default());
        let numbers: Vec<_> = (0..lanes).map(|lane| ty.int_attr(lane)).collect();
        let numbers = self.ix.constant(first_lane.ty().dense_attr(&numbers));
        let is_new = arith::cmpi(self.ix.b, IntPredicate::Sge, numbers, first_lane);
        arith::select(self.ix.b, is_new, sum, stored)
    }
}
