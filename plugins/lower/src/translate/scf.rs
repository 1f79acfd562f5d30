//! Structured control flow.

use skewer_framework::dialect::Successor;
use skewer_framework::{Block, Op, Region, Value, Values};
use skewer_ssa as ssa;
use skewer_upstream::scf;

use super::Translator;
use super::rules::rules;
use crate::Result;
use crate::emit::Range;

rules!(|t, op| {
    scf::For as it => t.define_all(op, &t.for_loop(it)?),
    scf::If as it => t.define_all(op, &t.conditional(op, t.one(it.condition))?),
    scf::While as it => t.define_all(op, &t.while_loop(it)?),
    scf::Parallel as it => t.define_all(op, &t.parallel_loop(it)?),
    scf::Forall as it => t.define_all(op, &t.forall(it)?),
    scf::IndexSwitch as it => t.define_all(op, &t.index_switch(it)?),
    scf::ExecuteRegion as it => t.define_all(op, &t.execute_region(it)?),
});

impl<'ir> Translator<'_, 'ir> {
    fn for_loop(&self, the_loop: scf::For<'ir>) -> Result<Values<'ir>> {
        let scf::For { lower, upper, step, initial, unsigned, body, .. } = the_loop;
        let range = Range { lower: self.one(lower), upper: self.one(upper), step: self.one(step), unsigned };
        self.counted_loop(range, initial, body)
    }

    fn execute_region(&self, scf::ExecuteRegion { results, body, .. }: scf::ExecuteRegion<'ir>) -> Result<Values<'ir>> {
        let exit = self.new_block(&self.types_of(results)?);
        self.region(body, &[], Some(exit))?;
        Ok(self.enter(exit))
    }

    pub(super) fn counted_loop(
        &self,
        range: Range<'ir>,
        initial: Values<'ir>,
        body: Region<'ir>,
    ) -> Result<Values<'ir>> {
        self.count(range, &self.all(initial), |counter, carried| {
            self.inline(body.block(), &[&[counter], carried].concat())
        })
    }

    /// Runs the first region of `op` if `condition` holds, and else the second, which may be empty.
    pub(super) fn conditional(&self, op: Op<'ir>, condition: Value<'ir>) -> Result<Values<'ir>> {
        let then = || self.inline(op.region(0).block(), &[]);
        match op.region(1).entry() {
            None => self.when(condition, &[], then),
            Some(otherwise) => {
                self.either(condition, &self.types_of(op.results())?, then, || self.inline(otherwise, &[]))
            }
        }
    }

    fn while_loop(&self, the_loop: scf::While<'ir>) -> Result<Values<'ir>> {
        let top = self.new_block(&self.types_of(the_loop.initial.clone())?);
        self.jump(top, &self.all(the_loop.initial));
        let tested = self.inline(the_loop.before.block(), &self.enter(top))?;
        let (body, exit) = (self.new_block(&[]), self.new_block(&[]));
        self.branch(tested[0], Successor::new(body, &[]), Successor::new(exit, &[]));
        self.enter(body);
        self.jump(top, &self.inline(the_loop.after.block(), &tested[1..])?);
        self.enter(exit);
        Ok(Values::from_slice(&tested[1..]))
    }

    fn parallel_loop(&self, parallel: scf::Parallel<'ir>) -> Result<Values<'ir>> {
        let range = |depth: usize| Range {
            lower: self.one(parallel.lower[depth]),
            upper: self.one(parallel.upper[depth]),
            step: self.one(parallel.step[depth]),
            unsigned: false,
        };
        let ranges: Vec<Range<'ir>> = (0..parallel.lower.len()).map(range).collect();
        self.nest(&ranges, &self.all(parallel.initial.clone()), &|counters, mut carried| {
            let reduce = self.all_but_last(parallel.body.block(), counters)?;
            let mut next = Values::new();
            for (value, combiner) in reduce.operands().zip(reduce.regions()) {
                let parts = self.parts(value);
                let (so_far, rest) = carried.split_at(parts.len());
                next.extend(self.inline(combiner.block(), &[so_far, &parts].concat())?);
                carried = rest;
            }
            Ok(next)
        })
    }

    fn forall(&self, forall: scf::Forall<'ir>) -> Result<Values<'ir>> {
        if !forall.results.is_empty() {
            return Err(forall.op.error("still has tensors, which skewer-prepare lowers"));
        }
        let lower = self.mixed(&forall.static_lower, &forall.lower);
        let upper = self.mixed(&forall.static_upper, &forall.upper);
        let step = self.mixed(&forall.static_step, &forall.step);
        let range =
            |depth: usize| Range { lower: lower[depth], upper: upper[depth], step: step[depth], unsigned: false };
        let ranges: Vec<Range<'ir>> = (0..lower.len()).map(range).collect();
        self.nest(&ranges, &[], &|counters, _| self.inline(forall.body.block(), counters))
    }

    fn index_switch(&self, switch: scf::IndexSwitch<'ir>) -> Result<Values<'ir>> {
        let regions: Vec<Region<'ir>> = switch.op.regions().collect();
        let arms: Vec<Block<'ir>> = regions.iter().map(|_| self.new_block(&[])).collect();
        let targets: Vec<Successor<'ir>> = arms.iter().map(|&arm| Successor::new(arm, &[])).collect();
        let values = switch.values.iter().map(|&value| self.types.i64.int_attr(value)).collect();
        let (selector, join) = (self.one(switch.selector), self.new_block(&self.types_of(switch.results)?));
        self.build(|builder| ssa::switch(builder, selector, values, targets[0].clone(), &targets[1..]));
        for (region, arm) in regions.into_iter().zip(arms) {
            self.enter(arm);
            self.jump(join, &self.inline(region.block(), &[])?);
        }
        Ok(self.enter(join))
    }
}
