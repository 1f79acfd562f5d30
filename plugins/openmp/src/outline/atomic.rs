//! The atomic constructs. A machine word uses the processor's atomics, and any other value the runtime's lock.

use skewer_framework::{Op, Region, Type, Value, Values, match_op};
use skewer_omp::omp::{self, MemoryOrder};
use skewer_upstream::arith::{self, CastOp, IntPredicate};
use skewer_upstream::llvm::{self, Ordering, Update};

use crate::Result;
use crate::emit::Emitter;

/// The `atomicrmw` that can stand for `op`.
fn update_like(op: Op<'_>) -> Option<Update> {
    match_op!(op {
        arith::IntBinary as it => match it.kind {
            arith::IntOp::AddI => Some(Update::Add),
            arith::IntOp::SubI => Some(Update::Sub),
            arith::IntOp::AndI => Some(Update::And),
            arith::IntOp::OrI => Some(Update::Or),
            arith::IntOp::XOrI => Some(Update::Xor),
            arith::IntOp::MaxSI => Some(Update::Max),
            arith::IntOp::MinSI => Some(Update::Min),
            arith::IntOp::MaxUI => Some(Update::UMax),
            arith::IntOp::MinUI => Some(Update::UMin),
            _ => None,
        },
        llvm::IntBinary as it => match it.kind {
            llvm::IntOp::Add => Some(Update::Add),
            llvm::IntOp::Sub => Some(Update::Sub),
            llvm::IntOp::And => Some(Update::And),
            llvm::IntOp::Or => Some(Update::Or),
            llvm::IntOp::XOr => Some(Update::Xor),
            _ => None,
        },
        llvm::Intrinsic as it => match it.name {
            "smax" => Some(Update::Max),
            "smin" => Some(Update::Min),
            "umax" => Some(Update::UMax),
            "umin" => Some(Update::UMin),
            _ => None,
        },
        else => None,
    })
}

/// If `region` only applies one such op to its first argument: that, and the other operand.
pub fn simple_update(region: Region<'_>) -> Option<(Update, Value<'_>)> {
    let block = region.entry().filter(|entry| entry.next().is_none())?;
    let (op, end) = (block.first()?, block.last()?);
    let update = update_like(op)?;
    if op.next() != Some(end) || !end.operands().eq(op.results()) {
        return None;
    }
    match [op.operand(0), op.operand(1)].map(|operand| operand == block.argument(0)) {
        [true, false] => Some((update, op.operand(1))),
        [false, true] if update != Update::Sub => Some((update, op.operand(0))),
        _ => None,
    }
}

/// A value in memory that threads change.
pub struct Atomic<'run, 'builder, 'ir> {
    e: &'run Emitter<'builder, 'ir>,
    address: Value<'ir>,
    ty: Type<'ir>,
    /// The integer type of the same width, if the processor has atomics for it.
    word: Option<Type<'ir>>,
    ordering: Ordering,
}

impl<'run, 'builder, 'ir> Atomic<'run, 'builder, 'ir> {
    pub fn new(
        e: &'run Emitter<'builder, 'ir>,
        variable: Value<'ir>,
        ty: Type<'ir>,
        order: Option<MemoryOrder>,
    ) -> Result<Self> {
        let bits = if ty == e.ptr { Some(64) } else { ty.bits() };
        let word = bits.filter(|bits| matches!(bits, 8 | 16 | 32 | 64)).map(|bits| e.context.int(bits));
        let ordering = match order {
            None | Some(MemoryOrder::Relaxed) => Ordering::Monotonic,
            Some(MemoryOrder::Acquire) => Ordering::Acquire,
            Some(MemoryOrder::Release) => Ordering::Release,
            Some(MemoryOrder::AcqRel) => Ordering::AcqRel,
            Some(MemoryOrder::SeqCst) => Ordering::SeqCst,
        };
        Ok(Self { e, address: e.address(variable)?, ty, word, ordering })
    }

    /// Converts between the value's type and its word.
    fn convert(&self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let e = self.e;
        match () {
            () if value.ty() == e.ptr => e.address_bits(value),
            () if ty == e.ptr => e.address_from_bits(value),
            () if self.ty.is_float() => e.build(|b| arith::cast(b, CastOp::Bitcast, value, ty)),
            () => e.reinterpret(value, ty),
        }
    }

    fn load_word(&self, word: Type<'ir>, ordering: Ordering) -> Value<'ir> {
        self.e.build(|b| llvm::load(b, self.address, alignment(word), Some(ordering as i64), false, word))
    }

    pub fn read(&self) -> Result<Value<'ir>> {
        let Some(word) = self.word else { return locked(self.e, || self.e.load(self.address, self.ty)) };
        Ok(self.convert(self.load_word(word, for_load(self.ordering)), self.ty))
    }

    pub fn write(&self, value: Value<'ir>) -> Result {
        let Some(word) = self.word else { return locked(self.e, || self.e.store(value, self.address)) };
        let ordering = match self.ordering {
            Ordering::Acquire => Ordering::Monotonic,
            Ordering::AcqRel => Ordering::Release,
            other => other,
        };
        let bits = self.convert(value, word);
        self.e.build(|b| llvm::store(b, bits, self.address, alignment(word), Some(ordering as i64)));
        Ok(())
    }

    /// Replaces the value with what `change` makes of it, and gives the old value and the new. `simple` says what
    /// `change` does, if one instruction can do it.
    pub fn update(
        &self,
        simple: Option<(Update, Value<'ir>)>,
        change: impl FnOnce(Value<'ir>) -> Result<Value<'ir>>,
    ) -> Result<[Value<'ir>; 2]> {
        let e = self.e;
        let Some(word) = self.word else {
            return locked(e, || {
                let old = e.load(self.address, self.ty)?;
                let new = change(old)?;
                e.store(new, self.address).map(|()| [old, new])
            });
        };
        if let Some((update, operand)) = simple {
            let operand = self.convert(operand, word);
            let old = self.convert(
                e.build(|b| llvm::atomic_rmw(b, update, self.address, operand, self.ordering as i64)),
                self.ty,
            );
            return Ok([old, change(old)?]);
        }
        let outcome_type = e.record_type(&[word, e.context.int(1)])?;
        let attempt = |state: &[Value<'ir>]| {
            let expected = state[0];
            let desired = self.convert(change(self.convert(expected, self.ty))?, word);
            let (success, failure) = (self.ordering as i64, Ordering::Monotonic as i64);
            let seen = e.build(|b| {
                let outcome =
                    llvm::compare_exchange(b, self.address, expected, desired, success, failure, outcome_type);
                llvm::extract_value(b, outcome, vec![0], word)
            });
            Ok((e.compare(IntPredicate::Ne, seen, expected), Values::from_slice(&[seen, desired])))
        };
        let guess = self.load_word(word, Ordering::Monotonic);
        let last = e.repeat(&[guess], &[word; 2], attempt, |passed| Ok(passed[..1].into()))?;
        Ok([last[0], last[1]].map(|bits| self.convert(bits, self.ty)))
    }
}

fn alignment(word: Type<'_>) -> Option<i64> {
    word.bits().map(|bits| i64::from(bits / 8))
}

fn for_load(ordering: Ordering) -> Ordering {
    match ordering {
        Ordering::Release => Ordering::Monotonic,
        Ordering::AcqRel => Ordering::Acquire,
        other => other,
    }
}

/// Emits `body` under the runtime's one lock for atomics.
pub fn locked<R>(e: &Emitter<'_, '_>, body: impl FnOnce() -> Result<R>) -> Result<R> {
    e.runtime("GOMP_atomic_start", &[])?;
    let emitted = body()?;
    e.runtime("GOMP_atomic_end", &[]).map(|()| emitted)
}

pub fn lower<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>) -> Result {
    match_op!(op {
        omp::AtomicRead as read => {
            e.store(Atomic::new(e, read.source, read.element_type, read.memory_order)?.read()?, read.target)
        },
        omp::AtomicWrite as write => {
            Atomic::new(e, write.target, write.value.ty(), write.memory_order)?.write(write.value)
        },
        omp::AtomicUpdate as update => change(e, op, update.memory_order).map(drop),
        omp::AtomicCapture as capture => {
            let halves: Vec<Op<'ir>> = capture.body.block().ops().take(2).collect();
            let reads =
                halves.iter().enumerate().find_map(|(place, half)| Some((place, half.cast::<omp::AtomicRead>()?)));
            let (place, read) = reads.ok_or_else(|| op.error("must hold an 'omp.atomic.read'"))?;
            e.store(change(e, halves[1 - place], capture.memory_order)?[place], read.target)
        },
        else => Err(op.error("is not an atomic construct")),
    })
}

/// Does an update or a write, and gives the old value and the new.
fn change<'ir>(e: &Emitter<'_, 'ir>, op: Op<'ir>, order: Option<MemoryOrder>) -> Result<[Value<'ir>; 2]> {
    match_op!(op {
        omp::AtomicWrite as write => {
            let atomic = Atomic::new(e, write.target, write.value.ty(), order)?;
            atomic.update(Some((Update::Exchange, write.value)), |_| Ok(write.value))
        },
        omp::AtomicUpdate as update => {
            let atomic = Atomic::new(e, update.target, update.body.block().argument(0).ty(), order)?;
            let new =
                |old: Value<'ir>| e.inline(update.body, &[old]).pop().ok_or_else(|| op.error("must yield a value"));
            atomic.update(simple_update(update.body), new)
        },
        else => Err(op.error("cannot be half of a capture")),
    })
}
