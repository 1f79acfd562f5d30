//! The `memref` dialect: buffers, and accesses to them.

mod descriptor;
mod views;

use skewer_framework::{Attr, Builder, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{self as ssa, FloatOp, IntOp, Linkage, Ordering, Update};
use skewer_upstream::memref;

use descriptor::Descriptor;
pub(super) use descriptor::{FEWEST_PARTS, Subscripts};

use super::{Translator, attribute, view};
use crate::emit::{Combiner, Range};
use crate::unit::Unit;
use crate::{Result, data};

/// A cache line, which also suits the widest vectors.
const BUFFER_ALIGNMENT: u64 = 64;
const STACK_ALIGNMENT: u64 = 16;

pub fn define_global<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    let global: memref::Global<'ir> = view(op)?;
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

/// The operation that an `arith::AtomicRMWKind` stands for; `None` for plain assignment.
pub(super) fn atomic_kind(kind: Attr<'_>) -> Option<Combiner> {
    use Combiner::{Float, Int};
    const KINDS: [Option<Combiner>; 16] = [
        Some(Float(FloatOp::FAdd)),
        Some(Int(IntOp::Add)),
        Some(Int(IntOp::And)),
        None,
        Some(Float(FloatOp::Maximum)),
        Some(Float(FloatOp::MaxNum)),
        Some(Int(IntOp::SMax)),
        Some(Int(IntOp::UMax)),
        Some(Float(FloatOp::Minimum)),
        Some(Float(FloatOp::MinNum)),
        Some(Int(IntOp::SMin)),
        Some(Int(IntOp::UMin)),
        Some(Float(FloatOp::FMul)),
        Some(Int(IntOp::Mul)),
        Some(Int(IntOp::Or)),
        Some(Int(IntOp::Xor)),
    ];
    *KINDS.get(kind.as_unsigned()? as usize)?
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn memref(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        let subscripts = |first: usize| self.subscripts(op.operands().skip(first));
        match mnemonic {
            "load" => return self.load_element(op, &subscripts(1)),
            "store" => return self.store_element(op, &subscripts(2)),
            "alloc" | "alloca" => return self.allocate_buffer(view(op)?),
            "realloc" => return self.reallocate(op),
            "copy" => return self.copy(view(op)?),
            "dealloc" => self.free(self.pointers(op.operand(0)).0),
            "get_global" => {
                let address = self.address_of(view::<memref::GetGlobal<'ir>>(op)?.name.0);
                let sizes = self.sizes_of(op.result(0).ty(), &[]);
                self.define_memref(op, self.row_major(address, address, sizes))?;
            }
            "alloca_scope" => {
                let mark = self.has_moving_allocas(op).then(|| self.build(ssa::stack_save));
                let results = self.inline(op.region(0).block(), &[])?;
                if let Some(mark) = mark {
                    self.build(|builder| ssa::stack_restore(builder, mark));
                }
                self.define_all(op, &results)?;
            }
            "prefetch" => {
                let address = self.unchecked_element(op.operand(0), &subscripts(1))?;
                self.build(|builder| ssa::prefetch(builder, address));
            }
            "atomic_rmw" => {
                let address = self.element(op, op.operand(1), &subscripts(2))?.address;
                let combiner = atomic_kind(attribute(op, "kind")?);
                self.define(op, self.combine_atomically(combiner, Ordering::AcqRel, address, self.operand(op, 0))?)?;
            }
            "generic_atomic_rmw" => {
                let (address, ty) =
                    (self.element(op, op.operand(0), &subscripts(1))?.address, self.machine_type(op.result(0).ty())?);
                let update = |old| Ok(self.inline(op.region(0).block(), &[old])?[0]);
                self.define(op, self.update_atomically(Ordering::AcqRel, address, ty, update)?)?;
            }
            _ => return self.memref_view(op, mnemonic),
        }
        Ok(())
    }

    /// Translates a load whose first operand is the memref.
    pub(super) fn load_element(&self, op: Op<'ir>, subscripts: &Subscripts) -> Result {
        let place = self.element(op, op.operand(0), subscripts)?;
        self.bind(op.result(0), self.load_parts(&*self.layout(op.result(0).ty())?, place)?)
    }

    /// Translates a store whose first operands are the value and the memref.
    pub(super) fn store_element(&self, op: Op<'ir>, subscripts: &Subscripts) -> Result {
        let place = self.element(op, op.operand(1), subscripts)?;
        self.store_parts(&*self.layout(op.operand(0).ty())?, &self.parts(op.operand(0)), place)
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
        let (allocated, aligned) = match allocate.kind {
            memref::AllocOp::Alloc if op.attr("skewer.may_fail").is_some() => {
                self.try_allocate(bytes, wanted.max(BUFFER_ALIGNMENT))
            }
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
    fn reallocate(&self, op: Op<'ir>) -> Result {
        let (old, ty) = (self.descriptor(op.operand(0)), op.result(0).ty());
        let element = self.layout(ty.element())?;
        let sizes = self.sizes_of(ty, &op.operands().skip(1).collect::<Values<'ir>>());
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
            found |= match op.name() {
                "memref.alloca" | "llvm.alloca" => {
                    !is_alive_once(op) || op.operands().any(|size| size.constant().is_none())
                }
                "ssa.alloca" => true,
                _ => op.results().any(|result| result.ty().kind() == TypeKind::UnrankedMemRef),
            }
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
        match outer.name() {
            "scf.if" | "affine.if" | "scf.execute_region" | "scf.index_switch" => inner = outer,
            "scf.for" | "affine.for" | "scf.parallel" | "scf.forall" | "affine.parallel" | "memref.alloca_scope" => {
                return outer.results().all(is_plain);
            }
            _ => return outer.is_isolated(),
        }
    }
    false
}
