//! Turns `scf.forall` into `scf.parallel`.
//!
//! The iterations write their slices straight into the result. One that reads no more of a shared tensor than the slice
//! that it replaces works in place. If any reads more, all read the old tensor, and the result is a copy.

use skewer_framework::{Position, Value, Values};
use skewer_upstream::{scf, tensor};

use super::buffers::slice_of;
use super::{Walk, flow};
use crate::Result;
use crate::size::{self, Size};
use crate::support::terminator;

impl<'ir> Walk<'_, 'ir> {
    pub(super) fn forall(&mut self, forall: &scf::Forall<'ir>) -> Result {
        let (op, body) = (forall.op, forall.body.block());
        if forall.tensors.iter().any(|shared| shared.ty().is_sparse()) {
            return Err(op.error("cannot share a sparse tensor among its iterations"));
        }
        let (mut results, mut shared, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &initial) in forall.tensors.iter().enumerate() {
            let (argument, tensor) = (flow::carried(op, index), self.tensor(initial));
            if self.reads_only_what_it_replaces(argument) {
                let result = self.updatable(tensor);
                let inside = self.pin(&result);
                targets.extend(inside.storage());
                shared.push((argument, inside));
                results.push(result);
            } else {
                let old = self.in_memory(tensor);
                results.push(self.copy(&old));
                shared.push((argument, old));
            }
        }
        let exit = self.body(forall.body, |walk| shared.iter().for_each(|it| walk.define(it.0, it.1.clone())))?;
        let inserts: Vec<tensor::ParallelInsertSlice<'ir>> = exit.op.find_all();
        if inserts.len() != exit.op.region(0).block().ops().count() {
            return Err(super::unsupported(exit.op));
        }
        self.leave(&exit, |walk| {
            let mut writes = Vec::new();
            for insert in &inserts {
                let index = insert.into.index() - shared[0].0.index();
                let (source, whole) = (walk.tensor(insert.source), results[index].memref());
                let is_in_place = shared[index].1.buffer() == Some(whole)
                    && source.buffer().is_some_and(|view| walk.windows.get(&insert.op) == Some(&view));
                if !is_in_place {
                    writes.push((walk.apart_from(source, &targets), slice_of!(insert), whole));
                }
            }
            for (source, slice, whole) in writes {
                let target = slice.view(walk.b, whole, source.ty);
                walk.store(&source, target);
            }
        })?;
        self.b.erase(exit.op);
        self.b.before(op);
        let mut values = |numbers: &[i64], operands: &[Value<'ir>], only: i64| -> Values<'ir> {
            // `scf.parallel` has at least one loop.
            let sizes = if numbers.is_empty() { size::mixed(&[only], &[]) } else { size::mixed(numbers, operands) };
            sizes.into_iter().map(|size| Size::value(size, self.b)).collect()
        };
        let lower = values(&forall.static_lower, &forall.lower, 0);
        let upper = values(&forall.static_upper, &forall.upper, 1);
        let step = values(&forall.static_step, &forall.step, 1);
        let parallel = scf::parallel(self.b, &lower, &upper, &step, &[], &[]);
        let block = self.b.append_block(parallel.body, &vec![op.context().index(); lower.len()]);
        let counters = block.arguments().take(forall.static_lower.len());
        let arguments: Values<'ir> = counters.chain(shared.iter().map(|it| it.0)).collect();
        self.b.at(Position::End(block), |b| {
            b.inline_block(body, &arguments);
            scf::reduce(b, &[], 0);
        });
        forall.results.iter().zip(results).for_each(|(&result, tensor)| self.define(result, tensor));
        Ok(())
    }

    fn reads_only_what_it_replaces(&self, argument: Value<'ir>) -> bool {
        let end = argument.argument_of().map(terminator);
        argument.uses().into_iter().all(|used| {
            let replaced = used.op.cast::<tensor::ExtractSlice>().and_then(|cut| self.replacement_of(&cut));
            flow::only_measures(used.op)
                || used.op.is::<tensor::ParallelInsertSlice>() && used.index == 1
                || replaced.is_some_and(|(insert, _)| insert.parent() == end)
        })
    }
}
