//! Stack memory whose size is known only at run time.
//!
//! Cranelift's code finds its spilled values at fixed offsets from the stack pointer, and has no way to lower that. So
//! a stub lowers it, and copies the frame along:
//!
//! ```text
//! frame pointer -> | the frame as the prologue left it, with the caller's registers | <- home
//!                  | the allocas of fixed size                                      | <- base
//!                  | each further alloca                                            |
//!                  | the working copy of the frame                                  | <- stack pointer
//! ```
//!
//! Nothing whose address outlives one op may be in the frame itself. Unwinding goes by the frame pointer and `longjmp`
//! sets the stack pointer, so both free the memory as they do in C. A return first moves the frame home.
//!
//! Where nothing can be unwound, an alloca too large for most stacks is mapped, and only a record of that is on the
//! stack.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, StackSlot};
use skewer_ssa as ssa;

use super::memory::plain;
use super::{Emitter, FRAME_LIMIT, STACK_ALIGNMENT, Site};
use crate::stubs::Stub;
use crate::symbols::Reach;

// The words of `MovingFrame::state`.
const HOME: i32 = 0;
const FRAME_BYTES: i32 = 8;
const BASE: i32 = 16;
/// The record of the newest mapping, or all ones.
const NEWEST: i32 = 24;
const STATE_BYTES: u32 = 32;

// The words of the record of a mapping.
const OLDER: i32 = 0;
const START: i32 = 8;
const LENGTH: i32 = 16;
const RECORD_BYTES: u64 = 32;

const READ_AND_WRITE: u64 = 0x3;
const PRIVATE_AND_ANONYMOUS: u64 = 0x22;

#[derive(Clone, Copy)]
pub struct MovingFrame {
    state: StackSlot,
    /// Whether a `longjmp` may come back to an earlier copy of the frame, which must then stay as it was.
    keeps_copies: bool,
    may_map: bool,
}

impl Emitter<'_> {
    /// Whether the handler of traps is the JIT's, which must know of a mapping to undo it.
    fn catches_traps(&self) -> bool {
        self.symbols.find(ssa::TRAP_HANDLER).is_some_and(|handler| self.symbols.reach(handler) == Reach::Linked)
    }
}

impl MovingFrame {
    /// Makes room for `fixed_bytes` below the frame, at the start of a function.
    pub(super) fn start(emit: &mut Emitter<'_>, fixed_bytes: u64, keeps_copies: bool, may_map: bool) -> Self {
        let frame = Self { state: emit.slot(STATE_BYTES), keeps_copies, may_map: may_map && !keeps_copies };
        let (home, end) = (emit.ins().get_stack_pointer(I64), emit.ins().get_frame_pointer(I64));
        let frame_bytes = emit.ins().isub(end, home);
        let base = emit.ins().iadd_imm_s(home, -(fixed_bytes as i64));
        let none = emit.int(I64, u64::MAX);
        for (word, value) in [(HOME, home), (FRAME_BYTES, frame_bytes), (BASE, base), (NEWEST, none)] {
            emit.ins().stack_store(I64, value, frame.state, word);
        }
        frame.move_below(emit, base);
        frame
    }

    fn read(self, emit: &mut Emitter<'_>, word: i32) -> ir::Value {
        emit.ins().stack_load(I64, I64, self.state, word)
    }

    /// The address of the allocas of fixed size.
    pub(super) fn base(self, emit: &mut Emitter<'_>) -> ir::Value {
        self.read(emit, BASE)
    }

    fn move_to(self, emit: &mut Emitter<'_>, stack_pointer: ir::Value) {
        let (stub, frame_bytes) = (emit.symbols.stub(Stub::MoveFrame), self.read(emit, FRAME_BYTES));
        emit.call_plain(stub, &[stack_pointer, frame_bytes], &[]);
    }

    fn move_below(self, emit: &mut Emitter<'_>, address: ir::Value) {
        let frame_bytes = self.read(emit, FRAME_BYTES);
        let stack_pointer = emit.ins().isub(address, frame_bytes);
        self.move_to(emit, stack_pointer);
    }

    /// Where free memory ends while the frame is at `stack_pointer`.
    fn free_end(self, emit: &mut Emitter<'_>, stack_pointer: ir::Value) -> ir::Value {
        if self.keeps_copies {
            return stack_pointer;
        }
        let frame_bytes = self.read(emit, FRAME_BYTES);
        emit.ins().iadd(stack_pointer, frame_bytes)
    }

    fn push(self, emit: &mut Emitter<'_>, size: ir::Value, alignment: u64, site: Site<'_>) -> ir::Value {
        let stack_pointer = emit.ins().get_stack_pointer(I64);
        let end = self.free_end(emit, stack_pointer);
        // A larger size could wrap around, and move the frame up.
        let most = emit.ins().ushr_imm_u(end, 1);
        let is_too_large = emit.ins().icmp(IntCC::UnsignedGreaterThan, size, most);
        emit.refuse_alloca_if(is_too_large, site);
        let unaligned = emit.ins().isub(end, size);
        let start = emit.ins().band_imm_s(unaligned, (alignment.max(STACK_ALIGNMENT) as i64).wrapping_neg());
        self.move_below(emit, start);
        start
    }

    pub(super) fn allocate(self, emit: &mut Emitter<'_>, size: ir::Value, alignment: u64, site: Site<'_>) -> ir::Value {
        if !self.may_map {
            return self.push(emit, size, alignment, site);
        }
        let (small, large, (done, address)) =
            (emit.builder.create_block(), emit.builder.create_block(), emit.block_with(&[I64]));
        let is_large = emit.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, size, FRAME_LIMIT as i64);
        emit.ins().brif(is_large, large, &[], small, &[]);
        emit.builder.switch_to_block(small);
        let pushed = self.push(emit, size, alignment, site);
        emit.jump(done, &[pushed]);
        emit.builder.switch_to_block(large);
        let mapped = self.map(emit, size, alignment, site);
        emit.jump(done, &[mapped]);
        emit.builder.switch_to_block(done);
        address[0]
    }

    fn map(self, emit: &mut Emitter<'_>, size: ir::Value, alignment: u64, site: Site<'_>) -> ir::Value {
        let padded = emit.ins().iadd_imm_u(size, alignment as i64);
        let length = emit.ins().umax(padded, size);
        let (zero, no_file) = (emit.int(I64, 0), emit.int(I32, u64::MAX));
        let arguments =
            [zero, length, emit.int(I32, READ_AND_WRITE), emit.int(I32, PRIVATE_AND_ANONYMOUS), no_file, zero];
        let start = emit.call_library("mmap", &arguments, &[I64])[0];
        let failed = emit.ins().icmp_imm_s(IntCC::Equal, start, -1);
        emit.refuse_alloca_if(failed, site);
        if emit.catches_traps() {
            let unmap = emit.symbols.library("munmap");
            let arguments = [start, emit.address_of(unmap), length];
            emit.call_library(ssa::HOLD_TEMPORARY, &arguments, &[]);
        }
        let record_bytes = emit.int(I64, RECORD_BYTES);
        let record = self.push(emit, record_bytes, STACK_ALIGNMENT, site);
        for (word, value) in [(OLDER, self.read(emit, NEWEST)), (START, start), (LENGTH, length)] {
            emit.ins().store(plain(), value, record, word);
        }
        emit.ins().stack_store(I64, record, self.state, NEWEST);
        emit.align_up(start, alignment)
    }

    /// Unmaps what was mapped since the frame was at `mark`.
    fn unmap_since(self, emit: &mut Emitter<'_>, mark: ir::Value) {
        let [test, release, done] = [(); 3].map(|()| emit.builder.create_block());
        let end = self.free_end(emit, mark);
        emit.jump(test, &[]);
        emit.builder.switch_to_block(test);
        let record = self.read(emit, NEWEST);
        let is_newer = emit.ins().icmp(IntCC::UnsignedLessThan, record, end);
        emit.ins().brif(is_newer, release, &[], done, &[]);
        emit.builder.switch_to_block(release);
        let [older, start, length] = [OLDER, START, LENGTH].map(|word| emit.ins().load(I64, plain(), record, word));
        emit.ins().stack_store(I64, older, self.state, NEWEST);
        if emit.catches_traps() {
            emit.call_library(ssa::FORGET_TEMPORARY, &[start], &[]);
        }
        emit.call_library("munmap", &[start, length], &[]);
        emit.jump(test, &[]);
        emit.builder.switch_to_block(done);
    }

    /// Frees what was allocated since the stack pointer was `mark`.
    pub(super) fn restore(self, emit: &mut Emitter<'_>, mark: ir::Value) {
        if self.may_map {
            self.unmap_since(emit, mark);
        }
        self.move_to(emit, mark);
    }

    pub(super) fn finish(self, emit: &mut Emitter<'_>) {
        let home = self.read(emit, HOME);
        self.restore(emit, home);
    }
}
