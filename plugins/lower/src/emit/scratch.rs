//! The buffers that the loop optimiser adds to a nest. A signal handler may jump out of the nest at any point, and must
//! then find the C library's heap sound and not growing.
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
//!
//! Signals are blocked around `malloc` and `free`, which for a small buffer would cost as much as its nest. So the table
//! ends in a few *spares*: entries with a small static buffer each, which belong to no call and need no freeing.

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

const SPARE_BUCKET_BITS: i64 = 1;
const SPARE_BYTES: i64 = 64 << 10;
const BUCKET_BYTES: i64 = ENTRIES_IN_BUCKET * ENTRY_BYTES;
// The offsets in the table of the spares' entries and of their buffers, and its size.
const SPARE_ENTRIES: i64 = BUCKET_BYTES << BUCKET_BITS;
const SPARE_BUFFERS: i64 = SPARE_ENTRIES + (BUCKET_BYTES << SPARE_BUCKET_BITS);
const TABLE_BYTES: i64 = SPARE_BUFFERS + ((ENTRIES_IN_BUCKET * SPARE_BYTES) << SPARE_BUCKET_BITS);

const SIGSET_BYTES: u64 = 128;
const SIG_SETMASK: i64 = 2;

/// The names of a module's table and of the functions that use it.
pub struct ScratchSymbols {
    table: String,
    claim: String,
    acquire: String,
    release: String,
}

/// A buffer that has an entry in the table, unless both pointers are null.
#[derive(Clone, Copy)]
pub struct Scratch<'ir> {
    pub allocated: Value<'ir>,
    entry: Value<'ir>,
}

impl ScratchSymbols {
    fn new(unit: &Unit<'_>) -> Self {
        let [table, claim, acquire, release] = ["scratch_table", "claim_scratch", "acquire_scratch", "release_scratch"]
            .map(|stem| unit.fresh_name(stem, None));
        Self { table, claim, acquire, release }
    }

    pub fn define<'ir>(&self, unit: &Unit<'ir>, builder: &mut Builder<'ir>) -> Result {
        let (ptr, word, flag) = (unit.types.ptr, unit.types.i64, unit.context.int(1));
        ssa::global(builder, &self.table, Linkage::Internal, TABLE_BYTES as u64, 64, Some(&[]), None, false, false);
        let mut function = |name, parameters: &[_], results: &[_]| {
            ssa::func(builder, name, Linkage::Internal, unit.context.function(parameters, results), false)
        };
        let claim = function(&self.claim, &[ptr, word, word], &[ptr]);
        let acquire = function(&self.acquire, &[word, word, flag], &[ptr]);
        let release = function(&self.release, &[ptr, ptr], &[]);
        Emitter::new(unit, builder, claim).write_claim()?;
        Emitter::new(unit, builder, acquire).write_acquire()?;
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
        let ptr = self.types.ptr;
        let key = self.as_integer(self.slot(8, 8));
        let is_temporary = self.int(self.unit.context.int(1), op.attr(TEMPORARY).is_some().into());
        let entry = self.call(&self.scratch_symbols().acquire, &[key, size, is_temporary], &[ptr])[0];
        let buffer = || Ok(Values::from_slice(&[self.load(ptr, self.offset(entry, BUFFER_FIELD))]));
        Ok(Scratch { allocated: self.when(self.is_present(entry), &[entry], buffer)?[0], entry })
    }

    pub fn release_scratch(&self, Scratch { allocated, entry }: Scratch<'ir>) {
        self.call(&self.scratch_symbols().release, &[allocated, entry], &[]);
    }

    fn without_signals<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        let (all, saved, int) = (self.slot(SIGSET_BYTES, 8), self.slot(SIGSET_BYTES, 8), self.types.i32);
        let set_mask = |new, old| self.call_library("sigprocmask", &[self.int(int, SIG_SETMASK), new, old], &[int]);
        self.call_library("sigfillset", &[all], &[int]);
        set_mask(all, saved);
        let outcome = work()?;
        set_mask(saved, self.zero(self.types.ptr));
        Ok(outcome)
    }

    fn in_table(&self, offset: i64) -> Value<'ir> {
        self.offset(self.address_of(&self.scratch_symbols().table), offset)
    }

    /// Claims an entry for `key`, among the `1 << bits` buckets that start at `offset` in the table.
    fn claim(&self, offset: i64, bits: i64, key: Value<'ir>, call: Value<'ir>) -> Value<'ir> {
        let number = self.int_op_by(IntOp::LShr, self.int_op_by(IntOp::Mul, key, HASH_FACTOR), 64 - bits);
        let bucket = self.ptr_add(self.in_table(offset), self.mul(number, self.index(BUCKET_BYTES)));
        self.call(&self.scratch_symbols().claim, &[bucket, key, call], &[self.types.ptr])[0]
    }

    /// `acquire(key, size, is_temporary)` gives an entry, or null. Its buffer is null if memory is short.
    fn write_acquire(&self) -> Result {
        let [key, size, is_temporary] = [0, 1, 2].map(|position| self.entry.argument(position));
        let null = self.zero(self.types.ptr);
        let is_small = self.icmp(IntPredicate::Ule, size, self.index(SPARE_BYTES));
        let spare = self.when(is_small, &[null], || Ok(Values::from_slice(&[self.acquire_spare(key)?])))?[0];
        let is_missing = self.icmp_zero(IntPredicate::Eq, self.as_integer(spare));
        let entry = self.when(is_missing, &[spare], || {
            Ok(Values::from_slice(&[self.without_signals(|| self.acquire_from_heap(key, size, is_temporary))?]))
        })?;
        self.return_values(&entry);
        self.finish();
        Ok(())
    }

    fn acquire_spare(&self, key: Value<'ir>) -> Result<Value<'ir>> {
        let entry = self.claim(SPARE_ENTRIES, SPARE_BUCKET_BITS, key, self.index(0));
        self.when(self.is_present(entry), &[], || {
            let place = self.sub(self.as_integer(entry), self.as_integer(self.in_table(SPARE_ENTRIES)));
            let offset = self.mul(place, self.index(SPARE_BYTES / ENTRY_BYTES));
            self.store(self.ptr_add(self.in_table(SPARE_BUFFERS), offset), self.offset(entry, BUFFER_FIELD));
            Ok(Values::new())
        })?;
        Ok(entry)
    }

    fn acquire_from_heap(&self, key: Value<'ir>, size: Value<'ir>, is_temporary: Value<'ir>) -> Result<Value<'ir>> {
        let catches_traps = self.unit.settings.catch_traps;
        let call = match catches_traps {
            true => self.call_library("skewer_current_call", &[], &[self.types.i64])[0],
            false => self.index(0),
        };
        let entry = self.claim(0, BUCKET_BITS, key, call);
        self.when(self.is_present(entry), &[], || {
            self.free_buffer(entry)?;
            let allocated = self.call_library("malloc", &[size], &[self.types.ptr])[0];
            self.store(allocated, self.offset(entry, BUFFER_FIELD));
            if catches_traps {
                let release = self.address_of(&self.scratch_symbols().release);
                self.when(is_temporary, &[], || {
                    Ok(self.call_library(HOLD_TEMPORARY, &[allocated, release, self.as_integer(entry)], &[]))
                })?;
            }
            Ok(Values::new())
        })?;
        Ok(entry)
    }

    /// `claim(bucket, key, call)` gives an entry with that key, or null. An abandoned one still has its buffer.
    fn write_claim(&self) -> Result {
        let [bucket, key, call] = [0, 1, 2].map(|position| self.entry.argument(position));
        let read = |address| self.build(|builder| ssa::atomic_load(builder, Ordering::Acquire, address, key.ty()));
        self.return_first_in(bucket, |entry| {
            // The call is read first: if the key is still ours after that, the entry has not changed hands.
            let is_same_call = self.icmp(IntPredicate::Eq, read(self.offset(entry, CALL_FIELD)), call);
            Ok(self.and(is_same_call, self.icmp(IntPredicate::Eq, read(entry), key)))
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

    /// Frees the buffer of an entry that is not a spare, if it has one.
    fn free_buffer(&self, entry: Value<'ir>) -> Result<Values<'ir>> {
        let field = self.offset(entry, BUFFER_FIELD);
        let buffer = self.load(self.types.ptr, field);
        self.when(self.is_present(buffer), &[], || {
            self.store(self.zero(self.types.ptr), field);
            self.free(buffer);
            Ok(Values::new())
        })
    }

    /// `release(buffer, entry)` frees both. The entry may be null.
    fn write_release(&self) -> Result {
        let (entry, nothing) = (self.entry.argument(1), self.index(0));
        self.when(self.is_present(entry), &[], || {
            let spares = self.as_integer(self.in_table(SPARE_ENTRIES));
            self.when(self.icmp(IntPredicate::Ult, self.as_integer(entry), spares), &[], || {
                self.without_signals(|| self.free_buffer(entry))
            })?;
            self.build(|builder| ssa::atomic_store(builder, Ordering::Release, nothing, entry));
            Ok(Values::new())
        })?;
        self.return_values(&[]);
        self.finish();
        Ok(())
    }
}
