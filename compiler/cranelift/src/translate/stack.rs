//! `alloca`, and all else that a function keeps on the stack until it returns.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, StackSlot, StackSlotData, StackSlotKind};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Block, Op, Value, match_op};
use skewer_ssa as ssa;

use super::memory::plain;
use super::moving::MovingFrame;
use super::variadic::Spare;
use super::{Emitter, FRAME_LIMIT, STACK_ALIGNMENT, Translator};
use crate::protection;
use crate::stubs::Stub;

/// Memory that lasts for one call of the function.
#[derive(Clone, Copy)]
pub enum Room {
    Slot(StackSlot),
    /// This many bytes above the base of a frame that moves.
    Offset(u64),
}

#[derive(Default)]
pub struct Frame<'ir> {
    rooms: FxHashMap<Op<'ir>, Room>,
    /// Absent if every alloca has a room.
    moving: Option<MovingFrame>,
    canary: Option<Room>,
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

    pub(super) fn align_up(&mut self, address: ir::Value, alignment: u64) -> ir::Value {
        if alignment <= STACK_ALIGNMENT {
            return address;
        }
        let past = self.ins().iadd_imm_u(address, alignment as i64 - 1);
        self.ins().band_imm_s(past, -(alignment as i64))
    }

    /// The secret that the C library has chosen for stack canaries.
    fn canary(&mut self) -> ir::Value {
        if self.machine.is_x86 {
            let stub = self.symbols.stub(Stub::Canary);
            return self.call_plain(stub, &[], &[I64])[0];
        }
        let variable = self.symbols.library("__stack_chk_guard");
        let address = self.address_of(variable);
        self.ins().load(I64, plain(), address, 0)
    }
}

/// The allocas of which at most one instance is in use at a time, with their sizes, and whether there are others.
fn fixed_allocas<'ir>(blocks: &[Block<'ir>]) -> (Vec<(Op<'ir>, u64)>, bool) {
    let (mut fixed, mut left, mut has_others) = (Vec::new(), FRAME_LIMIT, false);
    for &block in blocks {
        let mut repeats = None;
        for alloca in block.ops().filter_map(Op::cast::<ssa::Alloca>) {
            let padding = if alloca.alignment > STACK_ALIGNMENT { alloca.alignment } else { 0 };
            let size = alloca.size.constant().and_then(Attr::as_unsigned);
            let size = size.map(|size| size.max(alloca.alignment).max(1).saturating_add(padding));
            let single = !*repeats.get_or_insert_with(|| block != blocks[0] && is_in_cycle(block))
                || stays_private(alloca.address)
                || is_freed_in_its_block(alloca.op);
            match size.filter(|&size| single && size <= left) {
                Some(size) => {
                    left -= size;
                    fixed.push((alloca.op, size));
                }
                None => has_others = true,
            }
        }
    }
    (fixed, has_others)
}

impl<'ir> Translator<'_, 'ir> {
    /// Lays out the frame, and fills in what it holds from the start.
    pub(super) fn plan_frame(
        &mut self,
        function: Op<'ir>,
        blocks: &[Block<'ir>],
        spare: Option<Spare>,
        may_map: &dyn Fn() -> bool,
    ) {
        let (fixed, moves) = fixed_allocas(blocks);
        let wants_canary = protection::wants_canary(function, moves || !fixed.is_empty());
        let register_bytes = self.emit.saved_register_bytes();
        let mut fixed_bytes = 0;
        let mut reserve = |bytes: u64| {
            let offset = fixed_bytes;
            fixed_bytes += bytes.next_multiple_of(STACK_ALIGNMENT);
            if moves { Room::Offset(offset) } else { Room::Slot(self.emit.slot(bytes as u32)) }
        };
        self.variadic = spare.as_ref().map(|spare| (spare.named, reserve(register_bytes.into())));
        self.frame.rooms = fixed.into_iter().map(|(alloca, bytes)| (alloca, reserve(bytes))).collect();
        // Rooms rise in this order, so an overflow meets the canary before it meets anything of ours.
        self.frame.canary = wants_canary.then(|| reserve(8));
        if moves {
            self.frame.moving =
                Some(MovingFrame::start(&mut self.emit, fixed_bytes, self.reentry.is_some(), may_map()));
        }
        if let Some((spare, (_, room))) = spare.zip(self.variadic) {
            let saved = self.address_in_frame(room);
            self.emit.save_spare_registers(&spare, saved);
        }
        if let Some(room) = self.frame.canary {
            let (canary, address) = (self.emit.canary(), self.address_in_frame(room));
            self.emit.ins().store(plain(), canary, address, 0);
        }
    }

    pub(super) fn address_in_frame(&mut self, room: Room) -> ir::Value {
        match room {
            Room::Slot(slot) => self.emit.ins().stack_addr(I64, slot, 0),
            Room::Offset(offset) => {
                let base = self.frame.moving.expect("only a frame that moves has offsets").base(&mut self.emit);
                self.emit.ins().iadd_imm_u(base, offset as i64)
            }
        }
    }

    pub(super) fn release_frame(&mut self) {
        if let Some(room) = self.frame.canary {
            let (expected, address) = (self.emit.canary(), self.address_in_frame(room));
            let found = self.emit.ins().load(I64, plain(), address, 0);
            let is_smashed = self.emit.ins().icmp(IntCC::NotEqual, found, expected);
            self.emit.stop_if(is_smashed, |emit| drop(emit.call_library("__stack_chk_fail", &[], &[])));
        }
        if let Some(moving) = self.frame.moving {
            moving.finish(&mut self.emit);
        }
    }

    /// Translates `op` if it changes or marks the stack.
    pub(super) fn stack_op(&mut self, op: Op<'ir>) -> bool {
        match_op!(op {
            ssa::Alloca as it => {
                let address = if let Some(&room) = self.frame.rooms.get(&op) {
                    let start = self.address_in_frame(room);
                    self.emit.align_up(start, it.alignment)
                } else {
                    let (size, site) = (self.word(it.size), self.site(op));
                    let moving = self.frame.moving.expect("the frame was planned to move");
                    moving.allocate(&mut self.emit, size, it.alignment, site)
                };
                self.set_pointer(it.address, address);
            },
            ssa::StackSave as it => {
                let mark = self.emit.ins().get_stack_pointer(I64);
                self.set_pointer(it.mark, mark);
            },
            ssa::StackRestore as it => if let Some(moving) = self.frame.moving {
                let mark = self.word(it.mark);
                moving.restore(&mut self.emit, mark);
            },
            else => return false,
        });
        true
    }
}
