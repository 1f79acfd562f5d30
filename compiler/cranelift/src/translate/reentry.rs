//! Calls that return twice, such as `setjmp`.
//!
//! The register allocator sees only the first return. It reuses a value's register or spill slot after what looks like
//! its last use, and the second return would find something else there. So each value that may be needed after such a
//! call has a stack slot of its own, and is read from there at each use.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, StackSlot, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Op, Value, match_op};
use skewer_ssa::{self as ssa, Abi};
use smallvec::SmallVec;

use super::Translator;
use crate::symbols::Symbols;

pub struct Reentry<'ir> {
    kept: FxHashSet<Value<'ir>>,
    /// Where each part of each value is.
    homes: FxHashMap<Value<'ir>, SmallVec<[(Type, StackSlot); 2]>>,
}

fn returns_twice(op: Op<'_>, symbols: &Symbols) -> bool {
    match_op!(op {
        ssa::Call as call => {
            let declared = symbols.find(call.callee.0).and_then(|callee| symbols.convention(callee));
            declared.is_some_and(|declared| declared.abi.at_call(op).returns_twice)
        },
        ssa::CallIndirect as _ => Abi::of(op).returns_twice,
        else => false,
    })
}

impl<'ir> Reentry<'ir> {
    /// `None` if no call in `blocks` returns twice. Each block comes after those that dominate it.
    pub fn of(blocks: &[Block<'ir>], symbols: &Symbols) -> Option<Self> {
        let has_call: Vec<bool> = blocks.iter().map(|block| block.ops().any(|op| returns_twice(op, symbols))).collect();
        // What lives across a call is defined in a block that dominates it.
        let last = has_call.iter().rposition(|&has_call| has_call)?;
        let mut kept = FxHashSet::default();
        for (&block, &has_call) in blocks[..=last].iter().zip(&has_call) {
            let leaves = |value: Value<'ir>| value.uses().iter().any(|used| used.op.block() != Some(block));
            let values = block.arguments().chain(block.ops().flat_map(Op::results));
            kept.extend(values.filter(|&value| has_call || leaves(value)));
        }
        Some(Self { kept, homes: FxHashMap::default() })
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Stores those of `values` that are kept, which have just been defined.
    pub(super) fn keep(&mut self, values: impl Iterator<Item = Value<'ir>>) {
        let Some(Reentry { kept, homes }) = &mut self.reentry else { return };
        for value in values.filter(|value| kept.contains(value)) {
            for &part in &self.values[&value].parts {
                let ty = self.emit.type_of(part);
                let slot = self.emit.slot(ty.bytes());
                self.emit.ins().stack_store(I64, part, slot, 0);
                homes.entry(value).or_default().push((ty, slot));
            }
        }
    }

    /// Reads afresh the operands of `op` that are kept.
    pub(super) fn reload(&mut self, op: Op<'ir>) {
        let Some(Reentry { homes, .. }) = &self.reentry else { return };
        for operand in op.operands() {
            if let Some((home, value)) = homes.get(&operand).zip(self.values.get_mut(&operand)) {
                value.parts = home.iter().map(|&(ty, slot)| self.emit.ins().stack_load(I64, ty, slot, 0)).collect();
            }
        }
    }
}
