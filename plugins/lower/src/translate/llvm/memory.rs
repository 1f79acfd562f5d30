//! Memory in the `llvm` dialect.

use skewer_framework::{Op, Type, Value, Values};
use skewer_ssa::{self as ssa, FloatOp, IntOp, IntPredicate, Ordering, Update};

use crate::Result;
use crate::emit::{Combiner, Place};
use crate::layout::{Layout, Shape};
use crate::polynomial::Polynomial;
use crate::translate::{Translator, attribute, unsupported};
use crate::unit::{Unit, parts_of};

/// Stands for "the next operand" among the indices of `llvm.getelementptr`.
const DYNAMIC_INDEX: i64 = i32::MIN as i64;

/// What `llvm.getelementptr` adds: a number of bytes, and one more for each unit of each dynamic index.
pub(super) fn displacement<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> Result<(i64, Vec<i64>)> {
    let mut layout = unit.layout(attribute(op, "elem_type")?, op.location())?;
    let (mut bytes, mut scales) = (0i64, Vec::new());
    for (depth, index) in attribute::<Vec<i64>>(op, "rawConstantIndices")?.into_iter().enumerate() {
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

/// The memory order in the attribute `name`; `None` for an access that is not atomic.
fn ordering(op: Op<'_>, name: &str) -> Result<Option<Ordering>> {
    Ok(match attribute::<Option<i64>>(op, name)? {
        None | Some(0) => None,
        Some(1 | 2) => Some(Ordering::Relaxed),
        Some(4) => Some(Ordering::Acquire),
        Some(5) => Some(Ordering::Release),
        Some(6) => Some(Ordering::AcqRel),
        Some(_) => Some(Ordering::SeqCst),
    })
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn llvm_memory(&self, op: Op<'ir>, mnemonic: &str) -> Result {
        match mnemonic {
            "getelementptr" => self.element_pointer(op),
            "load" => self.llvm_load(op),
            "store" => self.llvm_store(op),
            "atomicrmw" => self.define(op, self.read_modify_write(op)?),
            "alloca" => {
                let element = self.layout(attribute(op, "elem_type")?)?;
                let bytes = self.mul(self.unsigned_operand(op, 0), self.index(element.size as i64));
                let alignment = attribute::<Option<u64>>(op, "alignment")?.unwrap_or(0).max(element.alignment);
                self.define(op, self.stack_memory(op, bytes, alignment.next_power_of_two()))
            }
            "cmpxchg" => {
                let order = match (ordering(op, "success_ordering")?, ordering(op, "failure_ordering")?) {
                    (Some(success), Some(failure)) if failure == Ordering::Relaxed || failure == success => success,
                    _ => Ordering::SeqCst,
                };
                self.check_atomic(self.operand(op, 1).ty())?;
                let (old, stored) =
                    self.compare_exchange(order, self.operand(op, 0), self.operand(op, 1), self.operand(op, 2));
                self.define_all(op, &[old, stored])
            }
            "fence" => {
                let order = ordering(op, "ordering")?.unwrap_or(Ordering::SeqCst);
                self.build(|builder| ssa::fence(builder, order));
                Ok(())
            }
            _ => Err(unsupported(op)),
        }
    }

    fn element_pointer(&self, op: Op<'ir>) -> Result {
        let ((bytes, scales), ty) = (displacement(self.unit, op)?, self.machine_type(op.result(0).ty())?);
        let indices = self
            .all(op.operands().skip(1))
            .into_iter()
            .map(|index| self.resize(index, self.ints_like(index, 64), true));
        if ty == self.types.ptr {
            let sum = indices.zip(scales).fold(Polynomial::constant(bytes), |sum, (index, scale)| {
                sum.plus(&self.polynomial(index).scaled(scale))
            });
            return self.define(op, self.address(self.operand(op, 0), &sum));
        }
        let spread = |value: Value<'ir>| if value.ty() == ty { value } else { self.splat(value, ty) };
        let start = self.int_op_by(IntOp::Add, spread(self.operand(op, 0)), bytes);
        self.define(
            op,
            indices
                .zip(scales)
                .fold(start, |sum, (index, scale)| self.add(sum, self.int_op_by(IntOp::Mul, spread(index), scale))),
        )
    }

    /// The order of an access that must happen in one piece. A volatile scalar is one.
    fn indivisible(&self, op: Op<'ir>, ty: Type<'ir>) -> Result<Option<(Ordering, Type<'ir>)>> {
        let atomic = ordering(op, "ordering")?;
        if atomic.is_none() && op.attr("volatile_").is_none() {
            return Ok(None);
        }
        let layout = self.layout(ty)?;
        let bits = self.unit.context.int(layout.size.min(16) as u32 * 8);
        if let Some(order) = atomic {
            return self.check_atomic(self.machine_type(ty)?).map(|()| Some((order, bits)));
        }
        let is_aligned = attribute::<Option<u64>>(op, "alignment")?.is_none_or(|alignment| alignment >= layout.size);
        let fills_a_word = |ty: Type<'ir>| ty == self.types.ptr || (layout.size <= 8 && ty.bits() == bits.bits());
        let is_word = matches!(layout.shape, Shape::Machine(ty) if fills_a_word(ty));
        Ok((is_aligned && is_word).then_some((Ordering::Relaxed, bits)))
    }

    fn llvm_load(&self, op: Op<'ir>) -> Result {
        let (address, ty) = (self.operand(op, 0), op.result(0).ty());
        let Some((order, bits)) = self.indivisible(op, ty)? else {
            let place = Place { address, scope: attribute(op, "skewer.scope")? };
            if op.attr("volatile_").is_some() {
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

    fn llvm_store(&self, op: Op<'ir>) -> Result {
        let (value, address) = (op.operand(0), self.operand(op, 1));
        let Some((order, _)) = self.indivisible(op, value.ty())? else {
            let place = Place { address, scope: attribute(op, "skewer.scope")? };
            if op.attr("volatile_").is_some() {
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

    fn read_modify_write(&self, op: Op<'ir>) -> Result<Value<'ir>> {
        let (address, value) = (self.operand(op, 0), self.operand(op, 1));
        let order = ordering(op, "ordering")?.unwrap_or(Ordering::SeqCst);
        let int = |kind| self.combine_atomically(Some(Combiner::Int(kind)), order, address, value);
        let float = |kind| self.combine_atomically(Some(Combiner::Float(kind)), order, address, value);
        let by = |update: &dyn Fn(Value<'ir>) -> Value<'ir>| {
            self.update_atomically(order, address, value.ty(), |old| Ok(update(old)))
        };
        let is_below = |old| self.icmp(IntPredicate::Ult, old, value);
        // The numbers are those of `LLVM::AtomicBinOp`.
        match attribute::<i64>(op, "bin_op")? {
            0 => self.combine_atomically(None, order, address, value),
            1 => int(IntOp::Add),
            2 => int(IntOp::Sub),
            3 => int(IntOp::And),
            4 => self
                .check_atomic(value.ty())
                .map(|()| self.build(|builder| ssa::atomic_rmw(builder, Update::Nand, order, address, value))),
            5 => int(IntOp::Or),
            6 => int(IntOp::Xor),
            7 => int(IntOp::SMax),
            8 => int(IntOp::SMin),
            9 => int(IntOp::UMax),
            10 => int(IntOp::UMin),
            11 => float(FloatOp::FAdd),
            12 => float(FloatOp::FSub),
            13 => float(FloatOp::MaxNum),
            14 => float(FloatOp::MinNum),
            15 => by(&|old| self.select(is_below(old), self.int_op_by(IntOp::Add, old, 1), self.zero(old.ty()))),
            16 => by(&|old| self.int_op(IntOp::UMin, self.int_op_by(IntOp::Sub, old, 1), value)),
            17 => by(&|old| self.select(is_below(old), old, self.sub(old, value))),
            18 => by(&|old| self.sub(self.int_op(IntOp::UMax, old, value), value)),
            19 => float(FloatOp::Maximum),
            20 => float(FloatOp::Minimum),
            _ => Err(unsupported(op)),
        }
    }
}
