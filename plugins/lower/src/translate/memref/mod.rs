//! The `memref` dialect: buffers, and accesses to them.

mod descriptor;
pub(super) mod views;

use skewer_framework::{Builder, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{self as ssa, FloatOp, IntOp, Linkage, Ordering, Update};
use skewer_upstream::arith::AtomicKind;
use skewer_upstream::{affine, llvm, memref, scf};

use descriptor::Descriptor;
pub(super) use descriptor::{FEWEST_PARTS, Subscripts};

use super::rules::rules;
use super::{Translator, attribute};
use crate::emit::{Combiner, Range, Scratch};
use crate::temporaries::is_freed_in_its_block;
use crate::unit::Unit;
use crate::{Result, data};

/// A cache line, which also suits the widest vectors.
const BUFFER_ALIGNMENT: u64 = 64;
const STACK_ALIGNMENT: u64 = 16;
/// Marks a buffer that the loop optimiser has added to a nest, and that the nest can do without.
const MAY_FAIL: &str = "skewer.may_fail";

pub fn define_global<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, global: memref::Global<'ir>) -> Result {
    let op = global.op;
    let element = unit.layout(global.ty.element(), op.location())?;
    let size = global
        .ty
        .shape()
        .and_then(|shape| shape.into_iter().try_fold(element.size as i64, |size, extent| size.checked_mul(extent?)));
    let size = size.ok_or_else(|| op.error("is too large"))? as u64;
    let bytes = global.initial_value.map(|value| match value.is_unit() {
        true => Ok(Vec::new()),
        false => data::encode_elements(value, &element).ok_or_else(|| op.error(data::UNREADABLE)),
    });
    let bytes = bytes.transpose()?;
    let is_private = global.sym_visibility.is_some_and(|visibility| visibility != "public");
    let linkage = if is_private && bytes.is_some() { Linkage::Internal } else { Linkage::External };
    let least = if bytes.is_some() { element.alignment.max(BUFFER_ALIGNMENT) } else { element.alignment };
    let alignment = least.max(global.alignment.unwrap_or(1) as u64);
    ssa::global(builder, global.sym_name, linkage, size, alignment, bytes.as_deref(), None, global.constant, false);
    Ok(())
}

/// The operation that `kind` stands for; `None` for plain assignment.
pub(super) fn atomic_kind(kind: AtomicKind) -> Option<Combiner> {
    use Combiner::{Float, Int};
    Some(match kind {
        AtomicKind::Assign => return None,
        AtomicKind::AddF => Float(FloatOp::FAdd),
        AtomicKind::MulF => Float(FloatOp::FMul),
        AtomicKind::MaximumF => Float(FloatOp::Maximum),
        AtomicKind::MinimumF => Float(FloatOp::Minimum),
        AtomicKind::MaxNumF => Float(FloatOp::MaxNum),
        AtomicKind::MinNumF => Float(FloatOp::MinNum),
        AtomicKind::AddI => Int(IntOp::Add),
        AtomicKind::MulI => Int(IntOp::Mul),
        AtomicKind::AndI => Int(IntOp::And),
        AtomicKind::OrI => Int(IntOp::Or),
        AtomicKind::XOrI => Int(IntOp::Xor),
        AtomicKind::MaxS => Int(IntOp::SMax),
        AtomicKind::MinS => Int(IntOp::SMin),
        AtomicKind::MaxU => Int(IntOp::UMax),
        AtomicKind::MinU => Int(IntOp::UMin),
    })
}

rules!(|t, op| {
    memref::Load as it => t.load_element(op, it.memref, &t.subscripts(it.indices)),
    memref::Store as it => t.store_element(op, it.value, it.memref, &t.subscripts(it.indices)),
    memref::Prefetch as it => t.prefetch(it.memref, &t.subscripts(it.indices)),
    memref::Allocate as it => t.allocate_buffer(it),
    memref::Realloc as it => t.reallocate(it),
    memref::Dealloc as it => t.deallocate(it.memref),
    memref::CopyAll as it => t.copy(it),
    memref::GetGlobal as it => t.get_global(it),
    memref::AllocaScope as it => t.alloca_scope(it),
    memref::AtomicRmw as it => t.define(op, t.atomic_update(it)?),
    memref::GenericAtomicRmw as it => t.define(op, t.generic_atomic_update(it)?),
});

impl<'ir> Translator<'_, 'ir> {
    fn deallocate(&self, memref: Value<'ir>) -> Result {
        match self.scratch.borrow().get(&memref) {
            Some(&scratch) => self.release_scratch(scratch),
            None => self.free(self.pointers(memref).0),
        }
        Ok(())
    }

    fn get_global(&self, memref::GetGlobal { op, name, memref }: memref::GetGlobal<'ir>) -> Result {
        let address = self.address_of(name.0);
        self.define_memref(op, self.row_major(address, address, self.sizes_of(memref.ty(), &[])))
    }

    fn alloca_scope(&self, scope: memref::AllocaScope<'ir>) -> Result {
        let mark = self.has_moving_allocas(scope.op).then(|| self.build(ssa::stack_save));
        let results = self.inline(scope.body.block(), &[])?;
        if let Some(mark) = mark {
            self.build(|builder| ssa::stack_restore(builder, mark));
        }
        self.define_all(scope.op, &results)
    }

    pub(super) fn prefetch(&self, memref: Value<'ir>, subscripts: &Subscripts) -> Result {
        let address = self.unchecked_element(memref, subscripts)?;
        self.build(|builder| ssa::prefetch(builder, address));
        Ok(())
    }

    fn atomic_update(&self, update: memref::AtomicRmw<'ir>) -> Result<Value<'ir>> {
        let address = self.element(update.op, update.memref, &self.subscripts(update.indices))?.address;
        self.combine_atomically(atomic_kind(update.kind), Ordering::AcqRel, address, self.one(update.value))
    }

    fn generic_atomic_update(&self, update: memref::GenericAtomicRmw<'ir>) -> Result<Value<'ir>> {
        let address = self.element(update.op, update.memref, &self.subscripts(update.indices))?.address;
        let compute = |old| Ok(self.inline(update.body.block(), &[old])?[0]);
        self.update_atomically(Ordering::AcqRel, address, self.machine_type(update.old.ty())?, compute)
    }

    /// Gives the result of `op` one element of `memref`.
    pub(super) fn load_element(&self, op: Op<'ir>, memref: Value<'ir>, subscripts: &Subscripts) -> Result {
        let place = self.element(op, memref, subscripts)?;
        self.bind(op.result(0), self.load_parts(&*self.layout(op.result(0).ty())?, place)?)
    }

    pub(super) fn store_element(&self, op: Op<'ir>, value: Value<'ir>, memref: Value<'ir>, at: &Subscripts) -> Result {
        let place = self.element(op, memref, at)?;
        self.store_parts(&*self.layout(value.ty())?, &self.parts(value), place)
    }

    /// Combines what `address` holds with `value`, or with no `combiner` replaces it, and gives the old value.
    pub(super) fn combine_atomically(
        &self,
        combiner: Option<Combiner>,
        ordering: Ordering,
        address: Value<'ir>,
        value: Value<'ir>,
    ) -> Result<Value<'ir>> {
        let update =
            match combiner {
                None => Update::Exchange,
                Some(Combiner::Int(kind)) if kind != IntOp::Mul && value.ty().lanes().is_none() => {
                    Update::from_keyword(kind.keyword()).expect("the two lists name their operations alike")
                }
                Some(other) => {
                    return self
                        .update_atomically(ordering, address, value.ty(), |old| Ok(self.combine(other, old, value)));
                }
            };
        self.check_atomic(value.ty())?;
        let bits = self.as_integer(value);
        Ok(self
            .reinterpret(self.build(|builder| ssa::atomic_rmw(builder, update, ordering, address, bits)), value.ty()))
    }

    /// The extents of a memref type, with `dynamic` for those that it leaves open.
    fn sizes_of(&self, ty: Type<'ir>, dynamic: &[Value<'ir>]) -> Values<'ir> {
        let sizes: Vec<i64> =
            ty.shape().into_iter().flatten().map(|size| size.unwrap_or(descriptor::DYNAMIC)).collect();
        self.mixed(&sizes, dynamic)
    }

    fn allocate_buffer(&self, allocate: memref::Allocate<'ir>) -> Result {
        let (op, ty) = (allocate.op, allocate.memref.ty());
        let (element, layout) = (self.layout(ty.element())?, self.layout(ty)?);
        let null = self.zero(self.types.ptr);
        let dense = self.row_major(null, null, self.sizes_of(ty, &allocate.sizes));
        let mut parts = dense.to_parts();
        let shape = layout.memref.as_ref().ok_or_else(|| op.error("does not make a ranked memref"))?;
        if !allocate.symbols.is_empty() {
            return Err(op.error("cannot allocate a buffer whose layout depends on symbols"));
        }
        self.fix_static_parts(shape, &mut parts);
        let buffer = Descriptor::from_parts(&parts);
        let bytes = self.extent_in_bytes(&buffer, buffer.strides == dense.strides, element.size);
        let wanted = element.alignment.max(allocate.alignment.unwrap_or(1) as u64);
        let may_fail = op.attr(MAY_FAIL).is_some();
        let (allocated, aligned) = match allocate.kind {
            memref::AllocOp::Alloc if may_fail && is_freed_in_its_block(op) => {
                let alignment = wanted.max(BUFFER_ALIGNMENT);
                let scratch @ Scratch { allocated, .. } = self.allocate_scratch(op, self.padded(bytes, alignment))?;
                self.scratch.borrow_mut().insert(allocate.memref, scratch);
                let aligned = self.aligned(allocated, alignment);
                return self.define_memref(op, Descriptor { allocated, aligned, ..buffer });
            }
            memref::AllocOp::Alloc if may_fail => self.try_allocate(bytes, wanted.max(BUFFER_ALIGNMENT)),
            memref::AllocOp::Alloc => self.allocate(bytes, wanted.max(BUFFER_ALIGNMENT)),
            memref::AllocOp::Alloca => {
                let address = self.stack_memory(op, bytes, wanted.max(STACK_ALIGNMENT));
                (address, address)
            }
        };
        self.hold_if_temporary(op, allocated);
        self.define_memref(op, Descriptor { allocated, aligned, ..buffer })
    }

    /// A buffer that grows moves; one that shrinks stays where it is.
    fn reallocate(&self, memref::Realloc { op, source, size, out }: memref::Realloc<'ir>) -> Result {
        let (old, ty) = (self.descriptor(source), out.ty());
        let element = self.layout(ty.element())?;
        let sizes = self.sizes_of(ty, size.as_slice());
        let new = self.row_major(old.allocated, old.aligned, sizes);
        let wanted = element.alignment.max(attribute::<Option<u64>>(op, "alignment")?.unwrap_or(1));
        let grows = self.icmp(ssa::IntPredicate::Ult, old.sizes[0], new.sizes[0]);
        let pointers = self.when(grows, &[old.allocated, old.aligned], || {
            let bytes = |buffer| self.extent_in_bytes(buffer, true, element.size);
            let (allocated, aligned) = self.allocate(bytes(&new), wanted.max(BUFFER_ALIGNMENT));
            self.hold_if_temporary(op, allocated);
            self.copy_bytes(aligned, old.aligned, bytes(&old));
            self.free(old.allocated);
            Ok(Values::from_slice(&[allocated, aligned]))
        })?;
        self.define_memref(op, Descriptor { allocated: pointers[0], aligned: pointers[1], ..new })
    }

    /// How much memory `buffer` spans. A size that overflows becomes one that no allocator grants.
    fn extent_in_bytes(&self, buffer: &Descriptor<'ir>, is_dense: bool, element_size: u64) -> Value<'ir> {
        let saturating_product = |lhs, rhs| match (self.known(lhs), self.known(rhs)) {
            (Some(lhs), Some(rhs)) => self.index((lhs as u64).saturating_mul(rhs as u64) as i64),
            (Some(1), _) => rhs,
            _ => {
                let fits = self.icmp_zero(ssa::IntPredicate::Eq, self.int_op(IntOp::UMulHi, lhs, rhs));
                self.select(fits, self.mul(lhs, rhs), self.index(-1))
            }
        };
        let count = if is_dense {
            buffer.sizes.iter().copied().fold(self.index(1), saturating_product)
        } else {
            let reach =
                |(&size, &stride)| self.int_op_by(IntOp::SMax, self.mul(self.sub(size, self.index(1)), stride), 0);
            buffer
                .sizes
                .iter()
                .zip(&buffer.strides)
                .map(reach)
                .fold(self.index(1), |count, reach| self.add(count, reach))
        };
        saturating_product(self.add(buffer.offset, count), self.index(element_size as i64))
    }

    /// The memory of an `alloca` of either dialect: a fixed slot where no two runs of `op` can be alive together.
    pub(super) fn stack_memory(&self, op: Op<'ir>, bytes: Value<'ir>, alignment: u64) -> Value<'ir> {
        match self.known(bytes) {
            Some(bytes @ 0..) if is_alive_once(op) => self.slot(bytes as u64, alignment),
            _ => self.alloca(bytes, alignment),
        }
    }

    /// Whether anything in `scope` may move the stack pointer.
    fn has_moving_allocas(&self, scope: Op<'ir>) -> bool {
        let mut found = false;
        scope.walk(&mut |op| {
            let is_on_stack = |allocate: memref::Allocate<'ir>| allocate.kind == memref::AllocOp::Alloca;
            found |= if op.is::<llvm::Alloca>() || op.cast().is_some_and(is_on_stack) {
                !is_alive_once(op) || op.operands().any(|size| size.constant().is_none())
            } else {
                op.is::<ssa::Alloca>() || op.results().any(|result| result.ty().kind() == TypeKind::UnrankedMemRef)
            };
        });
        found
    }

    fn copy(&self, copy: memref::CopyAll<'ir>) -> Result {
        let element = self.layout(copy.source.ty().element())?;
        let element_size = self.index(element.size as i64);
        let (Some(from), Some(to)) = (copy.source.ty().as_memref(), copy.target.ty().as_memref()) else {
            let argument = |memref: Value<'ir>| {
                let unranked =
                    self.types.record(&[self.types.i64, self.types.ptr], false).expect("two words have a layout");
                self.spill(&unranked, &self.unranked(memref, true)?)
            };
            self.call_library("memrefCopy", &[element_size, argument(copy.source)?, argument(copy.target)?], &[]);
            return Ok(());
        };
        // Trailing dimensions that are contiguous on both sides are copied in one piece.
        let (source, target) = (self.descriptor(copy.source), self.descriptor(copy.target));
        let contiguous = descriptor::contiguous_dimensions(copy.source.ty(), &from)
            .min(descriptor::contiguous_dimensions(copy.target.ty(), &to));
        let (outer, inner) = source.sizes.split_at(source.sizes.len() - contiguous);
        let piece = inner.iter().fold(element_size, |bytes, &size| self.mul(bytes, size));
        let ranges: Vec<Range<'ir>> = outer.iter().map(|&size| self.up_to(size)).collect();
        let copied = self.nest(&ranges, &[], &|counters, _| {
            let subscripts: Subscripts = counters.iter().map(|&counter| self.polynomial(counter)).collect();
            let address = |buffer| self.locate(buffer, &subscripts, element.size);
            self.copy_bytes(address(&target), address(&source), piece);
            Ok(Values::new())
        });
        copied.map(drop)
    }
}

/// Whether the memory from one run of the `alloca` `op` is dead before the next, in one call of its function.
///
/// MLIR ends such memory with the enclosing loop body or scope. Where that hands a buffer on, it is kept all the same.
fn is_alive_once(op: Op<'_>) -> bool {
    let mut inner = op;
    for outer in op.ancestors() {
        if inner.block().and_then(|block| block.region()?.entry()) != inner.block() {
            return false;
        }
        let is_plain = |result: Value<'_>| result.ty().kind() == TypeKind::Vector || result.ty().bits().is_some();
        if ends_allocas(outer) {
            return outer.results().all(is_plain);
        }
        if !runs_one_region_once(outer) {
            return outer.is_isolated();
        }
        inner = outer;
    }
    false
}

fn runs_one_region_once(op: Op<'_>) -> bool {
    op.is::<scf::If>() || op.is::<affine::If>() || op.is::<scf::ExecuteRegion>() || op.is::<scf::IndexSwitch>()
}

fn ends_allocas(op: Op<'_>) -> bool {
    let is_serial_loop = op.is::<scf::For>() || op.is::<affine::For>();
    let is_parallel_loop = op.is::<scf::Parallel>() || op.is::<scf::Forall>() || op.is::<affine::Parallel>();
    is_serial_loop || is_parallel_loop || op.is::<memref::AllocaScope>()
}
