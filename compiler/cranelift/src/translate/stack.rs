//! `alloca`. Cranelift's frames have a fixed size, so what does not fit one goes on a list of heap blocks.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, StackSlot, StackSlotData, StackSlotKind};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Op, Value, match_op};
use skewer_ssa as ssa;

use super::memory::plain;
use super::{Emitter, Translator, block_arguments};

const STACK_ALIGNMENT: u64 = 16;
/// The most that one function's allocas take from the stack.
const FRAME_LIMIT: u64 = 1 << 20;

#[derive(Default)]
pub struct Frame<'ir> {
    slots: FxHashMap<Op<'ir>, StackSlot>,
    /// Holds the newest heap block, whose first word is the one before it. Absent if every alloca has a slot.
    newest: Option<StackSlot>,
}

fn is_in_cycle(start: Block<'_>) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<_> = start.successors().collect();
    while let Some(block) = pending.pop() {
        if block == start {
            return true;
        }
        if seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    false
}

/// Whether `address` is only read and written through, so that it is forgotten when its op runs again.
fn stays_private(address: Value<'_>) -> bool {
    let mut pending = vec![address];
    while let Some(address) = pending.pop() {
        for user in address.uses().into_iter().map(|used| used.op) {
            match_op!(user {
                ssa::Load as _ => {},
                ssa::Store as store => if store.value == address { return false },
                ssa::PtrAdd as sum => pending.push(sum.address),
                else => return false,
            });
        }
    }
    true
}

/// Whether a mark made earlier in the block is restored later in it, which frees the memory on every round.
fn is_freed_in_its_block(alloca: Op<'_>) -> bool {
    let mut later_marks = FxHashSet::default();
    std::iter::successors(alloca.next(), |op| op.next()).any(|op| {
        later_marks.extend(op.cast::<ssa::StackSave>().map(|save| save.mark));
        let mark = op.cast::<ssa::StackRestore>().map(|restore| restore.mark);
        mark.is_some_and(|mark| mark.producer::<ssa::StackSave>().is_some() && !later_marks.contains(&mark))
    })
}

impl Emitter<'_> {
    pub(super) fn slot(&mut self, bytes: u32) -> StackSlot {
        let alignment = u64::from(bytes).next_power_of_two().min(STACK_ALIGNMENT).trailing_zeros() as u8;
        self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, alignment))
    }

    fn align_up(&mut self, address: ir::Value, alignment: u64) -> ir::Value {
        if alignment <= STACK_ALIGNMENT {
            return address;
        }
        let past = self.ins().iadd_imm_u(address, alignment as i64 - 1);
        self.ins().band_imm_s(past, -(alignment as i64))
    }

    /// Frees the heap blocks that are newer than `mark`.
    fn free_until(&mut self, newest: StackSlot, mark: ir::Value) {
        let ((test, current), release, done) =
            (self.block_with(&[I64]), self.builder.create_block(), self.builder.create_block());
        let first = self.ins().stack_load(I64, I64, newest, 0);
        self.jump(test, &[first]);
        self.builder.switch_to_block(test);
        let reached = self.ins().icmp(IntCC::Equal, current[0], mark);
        self.ins().brif(reached, done, &[], release, &[]);
        self.builder.switch_to_block(release);
        let older = self.ins().load(I64, plain(), current[0], 0);
        self.call_library("free", &current, &[]);
        self.ins().jump(test, &block_arguments(&[older]));
        self.builder.switch_to_block(done);
        self.ins().stack_store(I64, mark, newest, 0);
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Gives a stack slot to each alloca of which at most one instance is in use at a time.
    pub(super) fn plan_frame(&mut self, blocks: &[Block<'ir>]) {
        let (mut room, mut needs_heap) = (FRAME_LIMIT, false);
        for &block in blocks {
            let mut repeats = None;
            for alloca in block.ops().filter_map(Op::cast::<ssa::Alloca>) {
                let padding = if alloca.alignment > STACK_ALIGNMENT { alloca.alignment } else { 0 };
                let size = alloca.size.constant().and_then(Attr::as_unsigned);
                let size = size.map(|size| size.max(alloca.alignment).max(1).saturating_add(padding));
                let single = !*repeats.get_or_insert_with(|| block != blocks[0] && is_in_cycle(block))
                    || stays_private(alloca.address)
                    || is_freed_in_its_block(alloca.op);
                match size.filter(|&size| single && size <= room) {
                    Some(size) => {
                        room -= size;
                        self.frame.slots.insert(alloca.op, self.emit.slot(size as u32));
                    }
                    None => needs_heap = true,
                }
            }
        }
        if needs_heap {
            let (newest, none) = (self.emit.slot(8), self.emit.int(I64, 0));
            self.emit.ins().stack_store(I64, none, newest, 0);
            self.frame.newest = Some(newest);
        }
    }

    pub(super) fn release_frame(&mut self) {
        if let Some(newest) = self.frame.newest {
            let none = self.emit.int(I64, 0);
            self.emit.free_until(newest, none);
        }
    }

    /// Translates `op` if it changes or marks the stack.
    pub(super) fn stack_op(&mut self, op: Op<'ir>) -> bool {
        match_op!(op {
            ssa::Alloca as it => {
                let start = match self.frame.slots.get(&op) {
                    Some(&slot) => self.emit.ins().stack_addr(I64, slot, 0),
                    None => self.allocate_on_heap(&it),
                };
                let address = self.emit.align_up(start, it.alignment);
                self.set_pointer(it.address, address);
            },
            ssa::StackSave as it => {
                let mark = match self.frame.newest {
                    Some(newest) => self.emit.ins().stack_load(I64, I64, newest, 0),
                    None => self.emit.int(I64, 0),
                };
                self.set_pointer(it.mark, mark);
            },
            ssa::StackRestore as it => if let Some(newest) = self.frame.newest {
                let mark = self.word(it.mark);
                self.emit.free_until(newest, mark);
            },
            else => return false,
        });
        true
    }

    fn allocate_on_heap(&mut self, alloca: &ssa::Alloca<'ir>) -> ir::Value {
        let newest = self.frame.newest.expect("the frame was planned with a heap list");
        let (size, site) = (self.word(alloca.size), self.site(alloca.op));
        let emit = &mut self.emit;
        let padded = emit.ins().iadd_imm_u(size, alloca.alignment.max(STACK_ALIGNMENT) as i64);
        let unwrapped = emit.ins().umax(padded, size);
        let block = emit.call_library("malloc", &[unwrapped], &[I64])[0];
        let failed = emit.ins().icmp_imm_u(IntCC::Equal, block, 0);
        emit.trap_if(failed, "out of memory for a stack allocation", site);
        let older = emit.ins().stack_load(I64, I64, newest, 0);
        emit.ins().store(plain(), older, block, 0);
        emit.ins().stack_store(I64, block, newest, 0);
        emit.ins().iadd_imm_u(block, STACK_ALIGNMENT as i64)
    }
}
