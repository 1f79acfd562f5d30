//! Reductions over tasks. The runtime keeps a zeroed block for each thread, with a cell for each variable: the
//! partial result, and a flag that says whether a task has given it its first value.

use skewer_framework::{Type, Value};
use skewer_upstream::arith::{IntOp, IntPredicate};

use super::Lowering;
use super::reductions::Reduction;
use crate::Result;

/// Blocks start on cache lines of their own.
const BLOCK_ALIGNMENT: i64 = 64;
/// The word of the descriptor in which the runtime replaces the alignment by the address of the blocks.
const BLOCKS_WORD: usize = 2;

impl<'ir> Lowering<'_, '_, 'ir> {
    fn cell_type(&self, reduction: &Reduction<'ir>) -> Result<Type<'ir>> {
        self.e.record_type(&[reduction.recipe.ty, self.e.context.int(8)])
    }

    /// Emits `body` in a taskgroup that has these reductions.
    pub(super) fn in_taskgroup(&self, reductions: &[Reduction<'ir>], body: impl FnOnce() -> Result) -> Result {
        let e = self.e;
        e.runtime("GOMP_taskgroup_start", &[])?;
        if reductions.is_empty() {
            body()?;
            return e.runtime("GOMP_taskgroup_end", &[]);
        }
        let cells = reductions.iter().map(|reduction| self.cell_type(reduction)).collect::<Result<Vec<Type<'ir>>>>()?;
        let (block, word) = (e.record_type(&cells)?, |value: i64| e.int(e.i64, value));
        let alignment = e.binary(IntOp::MaxUI, e.alignment_of(block)?, word(BLOCK_ALIGNMENT));
        let size = e.mul(e.div_ceil(e.size_of(block), alignment), alignment);
        // After the alignment come the default allocator, no further descriptor, and two words for the runtime.
        let mut words = vec![word(reductions.len() as i64), size, alignment, word(-1), word(0), word(0), word(0)];
        for (field, reduction) in reductions.iter().enumerate() {
            words.extend([e.address_bits(reduction.original), e.offset_of(block, field), word(0)]);
        }
        let descriptor = e.pack_words(&words)?;
        e.runtime("GOMP_taskgroup_reduction_register", &[descriptor])?;
        body()?;
        e.runtime("GOMP_taskgroup_end", &[])?;

        let blocks = e.load(e.member(descriptor, e.array_type(words.len(), e.i64)?, BLOCKS_WORD), e.ptr)?;
        e.count([e.index(0), e.query("omp_get_num_threads")?, e.index(1)], |thread| {
            let own = e.advance(blocks, e.context.int(8), e.mul(e.sign_extend(thread, e.i64), size));
            reductions.iter().zip(&cells).enumerate().try_for_each(|(field, (reduction, &cell))| {
                let partial = e.member(own, block, field);
                let is_set = e.is_nonzero(e.load(e.member(partial, cell, 1), e.context.int(8))?);
                e.when(is_set, || self.finish_reduction(reduction, partial, false)).map(drop)
            })
        })?;
        e.runtime("GOMP_taskgroup_reduction_unregister", &[descriptor])
    }

    /// At the start of a task, has its region use the partial results of the thread that runs it.
    pub(super) fn join_reductions(&self, reductions: &[Reduction<'ir>]) -> Result {
        if reductions.is_empty() {
            return Ok(());
        }
        let (e, count, byte) = (self.e, reductions.len(), self.e.context.int(8));
        let table_type = e.array_type(2 * count, e.ptr)?;
        let named: Vec<Value<'ir>> = reductions.iter().map(|reduction| reduction.original).collect();
        let table = e.pack(table_type, 0, &named)?;
        // What the task names may be another thread's copy. The runtime gives ours, and after those the originals.
        e.runtime("GOMP_task_reduction_remap", &[e.index(count as i64), e.index(count as i64), table])?;
        for (place, reduction) in reductions.iter().enumerate() {
            let partial = e.load(e.member(table, table_type, place), e.ptr)?;
            let flag = e.member(partial, self.cell_type(reduction)?, 1);
            e.when(e.compare(IntPredicate::Eq, e.load(flag, byte)?, e.int(byte, 0)), || {
                self.store_identity(
                    reduction.recipe,
                    e.load(e.member(table, table_type, count + place), e.ptr)?,
                    partial,
                )?;
                e.store(e.int(byte, 1), flag)
            })?;
            e.replace_uses(reduction.stand_in, partial);
        }
        Ok(())
    }
}
