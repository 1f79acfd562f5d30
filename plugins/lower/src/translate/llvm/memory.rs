//! Memory in the `llvm` dialect.

use skewer_framework::{Op, Type, Value, Values};
use skewer_ssa::{self as ssa, FloatOp, IntOp, IntPredicate, Ordering, Update};
use skewer_upstream::llvm::{self, Modification};

use crate::Result;
use crate::emit::{Combiner, Place};
use crate::layout::{Layout, Shape};
use crate::polynomial::Polynomial;
use crate::translate::{Translator, attribute};
use crate::unit::{Unit, parts_of};

/// Stands for "the next operand" among the indices of `llvm.getelementptr`.
const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// What `llvm.getelementptr` adds: a number of bytes, and one more for each unit of each dynamic index.
pub(super) fn displacement<'ir>(unit: &Unit<'ir>, address: &llvm::ElementAddress<'ir>) -> Result<(i64, Vec<i64>)> {
    let op = address.op;
    let mut layout = unit.layout(address.elem_type, op.location())?;
    let (mut bytes, mut scales) = (0i64, Vec::new());
    for (depth, index) in address.path.as_ints().into_iter().flatten().enumerate() {
        layout = match &layout.shape {
            _ if depth == 0 => layout,
            Shape::Array(_, element) => element.clone(),
            Shape::Machine(vector) => unit.layout(vector.element(), op.location())?,
            Shape::Record(fields) => {
                let (offset, field) = fields.get(index as usize).ok_or_else(|| op.error("names no field"))?.clone();
                (bytes, layout) = (bytes.wrapping_add(offset as i64), field);
                continue;
            }
        };
        match index {
            DYNAMIC_INDEX => scales.push(layout.size as i64),
            _ => bytes = bytes.wrapping_add(index.wrapping_mul(layout.size as i64)),
        }
    }
    Ok((bytes, scales))
}

/// The memory order that has this number in LLVM; `None` for an access that is not atomic.
fn ordering(number: i64) -> Option<Ordering> {
    match number {
        0 => None,
        1 | 2 => Some(Ordering::Relaxed),
        4 => Some(Ordering::Acquire),
        5 => Some(Ordering::Release),
        6 => Some(Ordering::AcqRel),
        _ => Some(Ordering::SeqCst),
    }
}

/// What a load or a store says of how it reaches memory.
struct Manner {
    ordering: Option<i64>,
    alignment: Option<i64>,
    is_volatile: bool,
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn llvm_alloca(&self, llvm::Alloca { op, count, elem_type, .. }: llvm::Alloca<'ir>) -> Result {
        let element = self.layout(elem_type)?;
        let bytes = self.mul(self.unsigned(count), self.index(element.size as i64));
        let alignment = attribute::<Option<u64>>(op, "alignment")?.unwrap_or(0).max(element.alignment);
        self.define(op, self.stack_memory(op, bytes, alignment.next_power_of_two()))
    }

    pub(super) fn llvm_compare_exchange(&self, exchange: llvm::CompareExchange<'ir>) -> Result {
        let order = match (ordering(exchange.success_ordering), ordering(exchange.failure_ordering)) {
            (Some(success), Some(failure)) if failure == Ordering::Relaxed || failure == success => success,
            _ => Ordering::SeqCst,
        };
        let [address, expected, desired] =
            [exchange.address, exchange.expected, exchange.desired].map(|it| self.one(it));
        self.check_atomic(expected.ty())?;
        let (old, stored) = self.compare_exchange(order, address, expected, desired);
        self.define_all(exchange.op, &[old, stored])
    }

    pub(super) fn llvm_fence(&self, fence: llvm::Fence<'ir>) -> Result {
        self.build(|builder| ssa::fence(builder, ordering(fence.ordering).unwrap_or(Ordering::SeqCst)));
        Ok(())
    }

    pub(super) fn element_pointer(&self, element: llvm::ElementAddress<'ir>) -> Result {
        let (op, base) = (element.op, self.one(element.base));
        let ((bytes, scales), ty) = (displacement(self.unit, &element)?, self.machine_type(element.address.ty())?);
        let indices =
            self.all(element.indices).into_iter().map(|index| self.resize(index, self.ints_like(index, 64), true));
        if ty == self.types.ptr {
            let sum = indices.zip(scales).fold(Polynomial::constant(bytes), |sum, (index, scale)| {
                sum.plus(&self.polynomial(index).scaled(scale))
            });
            return self.define(op, self.address(base, &sum));
        }
        let spread = |value: Value<'ir>| if value.ty() == ty { value } else { self.splat(value, ty) };
        let start = self.int_op_by(IntOp::Add, spread(base), bytes);
        self.define(
            op,
            indices
                .zip(scales)
                .fold(start, |sum, (index, scale)| self.add(sum, self.int_op_by(IntOp::Mul, spread(index), scale))),
        )
    }

    /// The order of an access that must happen in one piece. A volatile scalar is one.
    fn indivisible(&self, manner: &Manner, ty: Type<'ir>) -> Result<Option<(Ordering, Type<'ir>)>> {
        let atomic = manner.ordering.and_then(ordering);
        if atomic.is_none() && !manner.is_volatile {
            return Ok(None);
        }
        let layout = self.layout(ty)?;
        let bits = self.unit.context.int(layout.size.min(16) as u32 * 8);
        if let Some(order) = atomic {
            return self.check_atomic(self.machine_type(ty)?).map(|()| Some((order, bits)));
        }
        let is_aligned = manner.alignment.is_none_or(|alignment| alignment as u64 >= layout.size);
        let fills_a_word = |ty: Type<'ir>| ty == self.types.ptr || (layout.size <= 8 && ty.bits() == bits.bits());
        let is_word = matches!(layout.shape, Shape::Machine(ty) if fills_a_word(ty));
        Ok((is_aligned && is_word).then_some((Ordering::Relaxed, bits)))
    }

    pub(super) fn llvm_load(&self, load: llvm::Load<'ir>) -> Result {
        let (op, address, ty) = (load.op, self.one(load.address), load.value.ty());
        let manner = Manner { ordering: load.ordering, alignment: load.alignment, is_volatile: load.volatile };
        let Some((order, bits)) = self.indivisible(&manner, ty)? else {
            let place = Place { address, scope: attribute(op, "skewer.scope")? };
            if manner.is_volatile {
                return self.bind(op.result(0), self.load_volatile(&*self.layout(ty)?, address)?);
            }
            return self.bind(op.result(0), self.load_parts(&*self.layout(ty)?, place)?);
        };
        self.define(
            op,
            self.reinterpret(
                self.build(|builder| ssa::atomic_load(builder, order, address, bits)),
                self.machine_type(ty)?,
            ),
        )
    }

    pub(super) fn llvm_store(&self, store: llvm::Store<'ir>) -> Result {
        let (op, value, address) = (store.op, store.value, self.one(store.address));
        let is_volatile = attribute(op, "volatile_")?;
        let manner = Manner { ordering: store.ordering, alignment: store.alignment, is_volatile };
        let Some((order, _)) = self.indivisible(&manner, value.ty())? else {
            let place = Place { address, scope: attribute(op, "skewer.scope")? };
            if manner.is_volatile {
                return self.store_volatile(&*self.layout(value.ty())?, &self.parts(value), address);
            }
            return self.store_parts(&*self.layout(value.ty())?, &self.parts(value), place);
        };
        let bits = self.as_integer(self.one(value));
        self.build(|builder| ssa::atomic_store(builder, order, bits, address));
        Ok(())
    }

    fn mark_volatile(&self, access: Op<'ir>) {
        self.build(|builder| builder.set_attr(access, "volatile", Some(self.unit.context.unit_attr())));
    }

    fn load_volatile(&self, layout: &Layout<'ir>, address: Value<'ir>) -> Result<Values<'ir>> {
        let mut values = Values::new();
        for part in parts_of(layout, self.location())? {
            let value = self.load(part.ty, self.offset(address, part.offset as i64));
            self.mark_volatile(value.defining_op().expect("it is the result of a load"));
            values.push(value);
        }
        Ok(values)
    }

    fn store_volatile(&self, layout: &Layout<'ir>, values: &[Value<'ir>], address: Value<'ir>) -> Result {
        for (part, &value) in parts_of(layout, self.location())?.iter().zip(values) {
            let address = self.offset(address, part.offset as i64);
            self.mark_volatile(self.build(|builder| ssa::store(builder, value, address, None)));
        }
        Ok(())
    }

    pub(super) fn read_modify_write(&self, modify: llvm::AtomicModify<'ir>) -> Result<Value<'ir>> {
        let (address, value) = (self.one(modify.address), self.one(modify.value));
        let order = ordering(modify.ordering).unwrap_or(Ordering::SeqCst);
        let int = |kind| self.combine_atomically(Some(Combiner::Int(kind)), order, address, value);
        let float = |kind| self.combine_atomically(Some(Combiner::Float(kind)), order, address, value);
        let by = |update: &dyn Fn(Value<'ir>) -> Value<'ir>| {
            self.update_atomically(order, address, value.ty(), |old| Ok(update(old)))
        };
        let is_below = |old| self.icmp(IntPredicate::Ult, old, value);
        match modify.bin_op {
            Modification::Exchange => self.combine_atomically(None, order, address, value),
            Modification::Add => int(IntOp::Add),
            Modification::Sub => int(IntOp::Sub),
            Modification::And => int(IntOp::And),
            Modification::Nand => self
                .check_atomic(value.ty())
                .map(|()| self.build(|builder| ssa::atomic_rmw(builder, Update::Nand, order, address, value))),
            Modification::Or => int(IntOp::Or),
            Modification::Xor => int(IntOp::Xor),
            Modification::Max => int(IntOp::SMax),
            Modification::Min => int(IntOp::SMin),
            Modification::UMax => int(IntOp::UMax),
            Modification::UMin => int(IntOp::UMin),
            Modification::FAdd => float(FloatOp::FAdd),
            Modification::FSub => float(FloatOp::FSub),
            Modification::FMax => float(FloatOp::MaxNum),
            Modification::FMin => float(FloatOp::MinNum),
            Modification::UIncWrap => {
                by(&|old| self.select(is_below(old), self.int_op_by(IntOp::Add, old, 1), self.zero(old.ty())))
            }
            Modification::UDecWrap => by(&|old| self.int_op(IntOp::UMin, self.int_op_by(IntOp::Sub, old, 1), value)),
            Modification::USubCond => by(&|old| self.select(is_below(old), old, self.sub(old, value))),
            Modification::USubSat => by(&|old| self.sub(self.int_op(IntOp::UMax, old, value), value)),
            Modification::FMaximum => float(FloatOp::Maximum),
            Modification::FMinimum => float(FloatOp::Minimum),
        }
    }
}
