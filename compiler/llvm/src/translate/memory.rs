//! Loads, stores, the stack and atomics.

use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValue, FunctionValue, InstructionOpcode as Opcode, InstructionValue, MetadataValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Failed, Op, Value, match_op};
use skewer_ssa::{self as ssa, Ordering, Update};

use super::Translator;
use super::types::total_bits;
use crate::emit::{Emitter, Val, built, int};

/// For each `scope` of a function, its lists `alias.scope` and `noalias`.
///
/// Each bit of a scope's number has a domain of two LLVM scopes. An access is in the one that its bit picks, and does
/// not alias the other. Two different numbers differ in some bit, so the lists grow only with the logarithm.
pub struct Scopes<'llvm>(FxHashMap<u32, [MetadataValue<'llvm>; 2]>);

impl<'llvm> Scopes<'llvm> {
    pub fn of(emit: &Emitter<'_, 'llvm>, source: &ssa::Func<'_>, target: FunctionValue<'llvm>) -> Self {
        let ops = source.body.blocks().flat_map(|block| block.ops());
        let mut used: Vec<u64> = ops.filter_map(|op| op.attr("scope").and_then(Attr::as_unsigned)).collect();
        used.sort_unstable();
        used.dedup();
        if used.len() < 2 {
            return Self(FxHashMap::default());
        }
        // The promise holds within one call. Inlined into a loop, it would seem to hold across calls.
        target.add_attribute(AttributeLoc::Function, emit.flag("noinline"));
        let (context, function) = (emit.context, target.get_name().to_string_lossy());
        let pair = |bit: u32| {
            let name = |suffix: &str| context.metadata_string(&format!("{function} bit {bit}{suffix}")).into();
            let domain = context.metadata_node(&[name("")]);
            [" clear", " set"].map(|state| context.metadata_node(&[name(state), domain.into()]))
        };
        let pairs: Vec<_> = (0..=(used.len() - 1).ilog2()).map(pair).collect();
        let list = |number: usize| {
            let picked: Vec<_> = pairs.iter().enumerate().map(|(bit, pair)| pair[number >> bit & 1].into()).collect();
            context.metadata_node(&picked)
        };
        Self(used.iter().enumerate().map(|(number, &scope)| (scope as u32, [list(number), list(!number)])).collect())
    }
}

fn ordering(ordering: Ordering) -> AtomicOrdering {
    match ordering {
        Ordering::Relaxed => AtomicOrdering::Monotonic,
        Ordering::Acquire => AtomicOrdering::Acquire,
        Ordering::Release => AtomicOrdering::Release,
        Ordering::AcqRel => AtomicOrdering::AcquireRelease,
        Ordering::SeqCst => AtomicOrdering::SequentiallyConsistent,
    }
}

fn update(update: Update) -> AtomicRMWBinOp {
    match update {
        Update::Exchange => AtomicRMWBinOp::Xchg,
        Update::Add => AtomicRMWBinOp::Add,
        Update::Sub => AtomicRMWBinOp::Sub,
        Update::And => AtomicRMWBinOp::And,
        Update::Nand => AtomicRMWBinOp::Nand,
        Update::Or => AtomicRMWBinOp::Or,
        Update::Xor => AtomicRMWBinOp::Xor,
        Update::SMin => AtomicRMWBinOp::Min,
        Update::SMax => AtomicRMWBinOp::Max,
        Update::UMin => AtomicRMWBinOp::UMin,
        Update::UMax => AtomicRMWBinOp::UMax,
    }
}

fn instruction(value: Val<'_>) -> InstructionValue<'_> {
    value.as_instruction_value().expect("an access is never folded")
}

/// For a value whose lanes are not whole bytes, its width and that of its bytes. LLVM leaves the padding undefined.
fn padded(value: Value<'_>) -> Option<(u32, u32)> {
    let bits = total_bits(value.ty()) as u32;
    value.ty().element().bits().filter(|lane| !lane.is_multiple_of(8)).map(|_| (bits, bits.next_multiple_of(8)))
}

fn make_atomic(access: InstructionValue<'_>, value: Value<'_>, order: Ordering) {
    let marked = access.set_alignment((total_bits(value.ty()) / 8) as u32);
    let marked =
        marked.and_then(|()| access.set_volatile(true)).and_then(|()| access.set_atomic_ordering(ordering(order)));
    marked.expect("the verifier allows only words, and orders that suit the access");
}

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    fn make_plain(&self, access: InstructionValue<'llvm>, source: Op<'ir>, scope: Option<u32>) {
        access.set_volatile(source.attr("volatile").is_some()).expect("it is a load or a store");
        access.set_alignment(1).expect("it is a load or a store");
        let lists = scope.and_then(|scope| self.scopes.0.get(&scope));
        for (&list, kind) in lists.into_iter().flatten().zip(["alias.scope", "noalias"]) {
            access.set_metadata(list, self.emit.context.get_kind_id(kind)).expect("the list is a node");
        }
    }

    pub(super) fn load(&self, op: &ssa::Load<'ir>) -> Result<Val<'llvm>, Failed> {
        let (emit, ty) = (self.emit, self.emit.held_type(op.value.ty(), op.op)?);
        let stored = padded(op.value).map_or(ty, |(_, bits)| emit.int_type(bits).into());
        let loaded = built(emit.builder.build_load(stored, self.pointer(op.address), ""));
        self.make_plain(instruction(loaded), op.op, op.scope);
        let Some((bits, _)) = padded(op.value) else { return Ok(loaded) };
        Ok(emit.unpack(emit.cast(Opcode::Trunc, loaded, emit.int_type(bits)), ty))
    }

    fn store(&self, op: &ssa::Store<'ir>) {
        let (emit, value) = (self.emit, self.get(op.value));
        // On aarch64, LLVM 22 stores the wrong lanes of three bytes that were narrowed from 64-bit lanes.
        if op.value.ty().lanes() == Some(3) && op.value.ty().element().bits() == Some(8) {
            for lane in 0..3 {
                let byte = built(emit.builder.build_extract_element(value.into_vector_value(), emit.word(lane), ""));
                let address = emit.offset(self.pointer(op.address), emit.word(lane));
                self.make_plain(built(emit.builder.build_store(address, byte)), op.op, op.scope);
            }
            return;
        }
        let stored = padded(op.value)
            .map_or(value, |(_, whole)| emit.cast(Opcode::ZExt, emit.pack(value), emit.int_type(whole)));
        self.make_plain(built(emit.builder.build_store(self.pointer(op.address), stored)), op.op, op.scope);
    }

    fn alloca(&self, op: &ssa::Alloca<'ir>) -> Result<Val<'llvm>, Failed> {
        let size = self.get(op.size).into_int_value();
        let address = built(match size.get_zero_extended_constant() {
            Some(bytes) => self.emit.builder.build_alloca(self.emit.zero_bytes(bytes.max(1)).get_type(), ""),
            None => self.emit.builder.build_array_alloca(self.emit.context.i8_type(), size, ""),
        });
        let aligned =
            u32::try_from(op.alignment).ok().and_then(|bytes| instruction(address.into()).set_alignment(bytes).ok());
        aligned.map(|()| address.into()).ok_or_else(|| op.op.error("has too great an alignment"))
    }

    /// The result of `op`, if it is another op on memory that has one.
    pub(super) fn memory_result(&self, op: Op<'ir>) -> Result<Option<Val<'llvm>>, Failed> {
        let (emit, builder) = (self.emit, &self.emit.builder);
        Ok(Some(match_op!(op {
            ssa::Alloca as it => self.alloca(&it)?,
            ssa::StackSave as _ => return Ok(emit.intrinsic("llvm.stacksave", &[emit.pointer_type()], &[])),
            ssa::AtomicLoad as it => {
                let loaded = built(builder.build_load(emit.held_type(it.value.ty(), op)?, self.pointer(it.address), ""));
                make_atomic(instruction(loaded), it.value, it.ordering);
                loaded
            },
            ssa::AtomicRmw as it => {
                let (address, value) = (self.pointer(it.address), self.get(it.value).into_int_value());
                built(builder.build_atomicrmw(update(it.update), address, value, ordering(it.ordering))).into()
            },
            ssa::CompareExchange as it => {
                let (expected, desired) = (self.get(it.expected), self.get(it.desired));
                let on_failure = match it.ordering {
                    Ordering::Release => Ordering::Relaxed,
                    Ordering::AcqRel => Ordering::Acquire,
                    same => same,
                };
                let [success, failure] = [it.ordering, on_failure].map(ordering);
                let outcome = built(builder.build_cmpxchg(self.pointer(it.address), expected, desired, success, failure));
                built(builder.build_extract_value(outcome, 0, ""))
            },
            else => return Ok(None),
        })))
    }

    /// Translates `op` if it is an op on memory that has no result.
    pub(super) fn memory_effect(&self, op: Op<'ir>) -> bool {
        let (emit, pointer) = (self.emit, [self.emit.pointer_type()]);
        match_op!(op {
            ssa::Store as it => self.store(&it),
            ssa::Prefetch as it => {
                let [read, every_cache, data] = [0, 3, 1].map(|code| int(emit.context.i32_type().into(), code));
                emit.intrinsic("llvm.prefetch", &pointer, &[self.get(it.address), read, every_cache, data]);
            },
            ssa::StackRestore as it => _ = emit.intrinsic("llvm.stackrestore", &pointer, &[self.get(it.mark)]),
            ssa::AtomicStore as it => {
                let store = built(emit.builder.build_store(self.pointer(it.address), self.get(it.value)));
                make_atomic(store, it.value, it.ordering);
            },
            ssa::Fence as it => {
                if it.ordering != Ordering::Relaxed {
                    built(emit.builder.build_fence(ordering(it.ordering), false, ""));
                }
            },
            else => return false,
        });
        true
    }
}
