//! The buffers that the loop optimiser adds to a nest, which must not pile up when a signal handler jumps out of it.
//!
//! A module has one table of the buffers that are in use. An entry's key is the address of a stack slot of the function
//! that allocated its buffer. Two frames that are both alive never share an address. So an allocation that finds its
//! own key in the table knows that the frame which put it there is gone, and frees that buffer. Jumps can therefore
//! leave one buffer for each such address, however many there are. If a key finds no room, the allocation fails, and
//! the nest runs as it does when memory is short.
//!
//! Only the thread whose stack holds the address writes an entry, apart from taking a free one, which is atomic. The
//! exception is a checked call that has trapped: it frees its buffers itself, from any thread. So an entry also names
//! its call, and no other call reclaims it.

use skewer_framework::dialect::Successor;
use skewer_framework::{Builder, Op, Value, Values};
use skewer_ssa::{self as ssa, HOLD_TEMPORARY, IntOp, IntPredicate, Linkage, Ordering};

use super::Emitter;
use crate::Result;
use crate::temporaries::TEMPORARY;
use crate::unit::Unit;

/// How the name of a table starts. Each tier may have one of its own.
pub const SCRATCH_TABLE: &str = "skewer.scratch_table.";

const BUCKET_BITS: i64 = 10;
const ENTRIES_IN_BUCKET: i64 = 8;
const ENTRY_BYTES: i64 = 32;
// An entry starts with its key, which is zero if it is free.
const CALL_FIELD: i64 = 8;
const BUFFER_FIELD: i64 = 16;
/// 2^64 over the golden ratio, for Fibonacci hashing.
const HASH_FACTOR: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;

/// From this size on, `malloc` and `free` may enter the kernel, and a signal is likely to arrive inside them.
const LARGE_BYTES: i64 = 64 << 10;
const SIGSET_BYTES: u64 = 128;
const SIG_SETMASK: i64 = 2;

/// The names of a module's table and of the functions that use it.
pub struct ScratchSymbols {
    table: String,
    claim: String,
    release: String,
}

/// A buffer that has an entry in the table, unless both pointers are null.
#[derive(Clone, Copy)]
pub struct Scratch<'ir> {
    pub allocated: Value<'ir>,
    entry: Value<'ir>,
    size: Value<'ir>,
}

impl ScratchSymbols {
    fn new(unit: &Unit<'_>) -> Self {
        let [table, claim, release] =
            ["scratch_table", "claim_scratch", "release_scratch"].map(|stem| unit.fresh_name(stem, None));
        Self { table, claim, release }
    }

    pub fn define<'ir>(&self, unit: &Unit<'ir>, builder: &mut Builder<'ir>) -> Result {
        let (ptr, word) = (unit.types.ptr, unit.types.i64);
        let size = (ENTRIES_IN_BUCKET * ENTRY_BYTES) << BUCKET_BITS;
        ssa::global(builder, &self.table, Linkage::Internal, size as u64, 64, Some(&[]), None, false, false);
        let claim = ssa::func(builder, &self.claim, Linkage::Internal, unit.context.function(&[word], &[ptr]), false);
        Emitter::new(unit, builder, claim).write_claim(&self.table)?;
        let release =
            ssa::func(builder, &self.release, Linkage::Internal, unit.context.function(&[ptr; 2], &[]), false);
        Emitter::new(unit, builder, release).write_release()
    }
}

impl<'ir> Emitter<'_, 'ir> {
    fn scratch_symbols(&self) -> &ScratchSymbols {
        self.unit.scratch.get_or_init(|| ScratchSymbols::new(self.unit))
    }

    fn is_present(&self, pointer: Value<'ir>) -> Value<'ir> {
        self.icmp_zero(IntPredicate::Ne, self.as_integer(pointer))
    }

    /// Allocates `size` bytes for `op`, if they can be had. The same call of the function must release them.
    pub fn allocate_scratch(&self, op: Op<'ir>, size: Value<'ir>) -> Result<Scratch<'ir>> {
        let (symbols, ptr) = (self.scratch_symbols(), self.types.ptr);
        let key = self.as_integer(self.slot(8, 8));
        self.without_signals(size, || {
            let entry = self.call(&symbols.claim, &[key], &[ptr])[0];
            let allocated = self.when(self.is_present(entry), &[entry], || {
                let allocated = self.call_library("malloc", &[size], &[ptr]);
                self.store(allocated[0], self.offset(entry, BUFFER_FIELD));
                Ok(allocated)
            })?[0];
            if self.unit.settings.catch_traps && op.attr(TEMPORARY).is_some() {
                let release = self.address_of(&symbols.release);
                self.call_library(HOLD_TEMPORARY, &[allocated, release, self.as_integer(entry)], &[]);
            }
            Ok(Scratch { allocated, entry, size })
        })
    }

    pub fn release_scratch(&self, Scratch { allocated, entry, size }: Scratch<'ir>) -> Result {
        self.without_signals(size, || {
            self.forget(allocated);
            self.call(&self.scratch_symbols().release, &[allocated, entry], &[]);
            Ok(())
        })
    }

    /// Emits `work`, with signals blocked if `size` is large. For a small buffer that would cost as much as its nest.
    fn without_signals<R>(&self, size: Value<'ir>, work: impl FnOnce() -> Result<R>) -> Result<R> {
        if self.known(size).is_some_and(|size| size < LARGE_BYTES) {
            return work();
        }
        let is_large = self.icmp(IntPredicate::Sge, size, self.index(LARGE_BYTES));
        let (all, saved, int) = (self.slot(SIGSET_BYTES, 8), self.slot(SIGSET_BYTES, 8), self.types.i32);
        let set_mask = |new, old| self.call_library("sigprocmask", &[self.int(int, SIG_SETMASK), new, old], &[int]);
        self.when(is_large, &[], || {
            self.call_library("sigfillset", &[all], &[int]);
            set_mask(all, saved);
            Ok(Values::new())
        })?;
        let outcome = work()?;
        self.when(is_large, &[], || {
            set_mask(saved, self.zero(self.types.ptr));
            Ok(Values::new())
        })?;
        Ok(outcome)
    }

    /// `claim(key)` gives an entry with that key and no buffer, or null.
    fn write_claim(&self, table: &str) -> Result {
        let (key, word) = (self.entry.argument(0), self.types.i64);
        let call = match self.unit.settings.catch_traps {
            true => self.call_library("skewer_current_call", &[], &[word])[0],
            false => self.index(0),
        };
        let number = self.int_op_by(IntOp::LShr, self.int_op_by(IntOp::Mul, key, HASH_FACTOR), 64 - BUCKET_BITS);
        let bucket =
            self.ptr_add(self.address_of(table), self.mul(number, self.index(ENTRIES_IN_BUCKET * ENTRY_BYTES)));
        let read = |address| self.build(|builder| ssa::atomic_load(builder, Ordering::Acquire, address, word));
        self.return_first_in(bucket, |entry| {
            // The call is read first: if the key is still ours after that, the entry has not changed hands.
            let is_same_call = self.icmp(IntPredicate::Eq, read(self.offset(entry, CALL_FIELD)), call);
            let is_abandoned = self.and(is_same_call, self.icmp(IntPredicate::Eq, read(entry), key));
            self.when(is_abandoned, &[], || {
                self.free(self.take_buffer(entry));
                Ok(Values::new())
            })?;
            Ok(is_abandoned)
        })?;
        self.return_first_in(bucket, |entry| {
            let (_, is_taken) = self.compare_exchange(Ordering::Acquire, entry, self.index(0), key);
            self.when(is_taken, &[], || {
                let field = self.offset(entry, CALL_FIELD);
                self.build(|builder| ssa::atomic_store(builder, Ordering::Release, call, field));
                Ok(Values::new())
            })?;
            Ok(is_taken)
        })?;
        self.return_values(&[self.zero(self.types.ptr)]);
        self.finish();
        Ok(())
    }

    /// Returns from the function with the first entry of `bucket` that passes `test`, and goes on if none does.
    fn return_first_in(&self, bucket: Value<'ir>, test: impl FnOnce(Value<'ir>) -> Result<Value<'ir>>) -> Result {
        self.count(self.up_to(self.index(ENTRIES_IN_BUCKET)), &[], |number, _| {
            let entry = self.ptr_add(bucket, self.mul(number, self.index(ENTRY_BYTES)));
            let passes = test(entry)?;
            let (found, next) = (self.new_block(&[]), self.new_block(&[]));
            self.branch(passes, Successor::new(found, &[]), Successor::new(next, &[]));
            self.enter(found);
            self.return_values(&[entry]);
            Ok(self.enter(next))
        })?;
        Ok(())
    }

    /// The entry is emptied before its buffer is freed, so that no jump in between can have it freed twice.
    fn take_buffer(&self, entry: Value<'ir>) -> Value<'ir> {
        let (field, nothing) = (self.offset(entry, BUFFER_FIELD), self.index(0));
        let buffer = self.load(self.types.ptr, field);
        self.build(|builder| ssa::atomic_store(builder, Ordering::Release, nothing, field));
        buffer
    }

    /// `release(buffer, entry)` frees both. The entry may be null.
    fn write_release(&self) -> Result {
        let (entry, nothing) = (self.entry.argument(1), self.index(0));
        self.when(self.is_present(entry), &[], || {
            self.call_library("free", &[self.take_buffer(entry)], &[]);
            self.build(|builder| ssa::atomic_store(builder, Ordering::Release, nothing, entry));
            Ok(Values::new())
        })?;
        self.return_values(&[]);
        self.finish();
        Ok(())
    }
}
