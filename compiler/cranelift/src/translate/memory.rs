//! Loads, stores and atomics. No access touches a byte outside its value.

use cranelift_codegen::ir::types::{F32, F64, I64, I64X2};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData, Type};
use skewer_framework::{Failed, Op, Value, match_op};
use skewer_ssa::{self as ssa, Ordering, Update};
use smallvec::smallvec;

use super::{Emitter, Translator};
use crate::improve;
use crate::shape::{Form, Legal, Parts, Scalar, Shape, container, vector_of};

/// The flags of an access at any alignment.
pub fn plain() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}

/// Cuts `bytes` into integers of falling size, each with its offset.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, Type)> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let size = 1 << (bytes - offset).min(8).checked_ilog2()?;
        offset += size;
        Some((offset - size, container(size * 8)))
    })
}

/// The offset and the number of bytes in use of each `size`-byte part of a value.
fn spans(shape: Shape, size: u32) -> impl Iterator<Item = (u32, u32)> {
    let bytes = shape.bits().div_ceil(8);
    (0..bytes).step_by(size as usize).map(move |start| (start, size.min(bytes - start)))
}

impl Emitter<'_> {
    pub(super) fn load(&mut self, shape: Shape, address: ir::Value, offset: u32) -> Legal {
        let element = shape.element;
        let parts = match shape.form() {
            Form::Packed(lane) => spans(shape, 16)
                .map(|(start, bytes)| self.load_register(vector_of(lane), address, offset + start, bytes))
                .collect(),
            _ if shape.lanes == 1 && element.native().is_some() => {
                smallvec![self.ins().load(element.part_type(), plain(), address, offset as i32)]
            }
            _ if shape.lanes == 1 => {
                let ty = element.part_type();
                let limbs = spans(shape, 8).map(|(start, bytes)| self.load_limb(ty, address, offset + start, bytes));
                let limbs = limbs.collect();
                self.wrap(limbs, element.bits())
            }
            _ if element.bits().is_multiple_of(8) => spans(shape, element.bits() / 8)
                .flat_map(|(start, _)| self.load(Shape::scalar(element), address, offset + start).parts)
                .collect(),
            _ => {
                let whole = self.load(Shape::scalar(Scalar::Int(shape.bits())), address, offset);
                return self.reinterpret(&whole, shape);
            }
        };
        Legal { shape, parts }
    }

    pub(super) fn load_limb(&mut self, ty: Type, address: ir::Value, offset: u32, bytes: u32) -> ir::Value {
        let mut limb = None;
        for (start, piece) in pieces(bytes) {
            let piece = self.ins().load(piece, plain(), address, (offset + start) as i32);
            let piece = self.fit(ty, piece, false);
            limb = Some(limb.map_or(piece, |lower| {
                let moved = self.ins().ishl_imm_u(piece, i64::from(start * 8));
                self.ins().bor(lower, moved)
            }));
        }
        limb.expect("a limb has a byte")
    }

    fn load_register(&mut self, ty: Type, address: ir::Value, offset: u32, bytes: u32) -> ir::Value {
        if bytes == ty.bytes() {
            return self.ins().load(ty, plain(), address, offset as i32);
        }
        let mut register = None;
        for (start, lane) in pieces(bytes) {
            // As a float, the piece goes straight to a vector register.
            let lane = [F32, F64].into_iter().find(|float| float.bits() == lane.bits()).unwrap_or(lane);
            let piece = self.ins().load(lane, plain(), address, (offset + start) as i32);
            register = Some(match register {
                None => self.ins().splat(vector_of(lane), piece),
                Some(lower) => {
                    let lower = self.bitcast(vector_of(lane), lower);
                    self.ins().insertlane(lower, piece, (start / lane.bytes()) as u8)
                }
            });
        }
        self.bitcast(ty, register.expect("a register has a byte"))
    }

    pub(super) fn store(&mut self, value: &Legal, address: ir::Value, offset: u32) {
        let Shape { element, lanes } = value.shape;
        match value.shape.form() {
            Form::Packed(_) => {
                for ((start, bytes), &part) in spans(value.shape, 16).zip(&value.parts) {
                    self.store_part(part, address, offset + start, bytes);
                }
            }
            _ if lanes == 1 => {
                for ((start, bytes), &part) in spans(value.shape, 8).zip(&value.parts) {
                    self.store_part(part, address, offset + start, bytes);
                }
            }
            _ if element.bits().is_multiple_of(8) => {
                for ((start, _), lane) in spans(value.shape, element.bits() / 8).zip(self.lanes(value)) {
                    self.store(&Legal::scalar(element, lane), address, offset + start);
                }
            }
            _ => {
                let whole = self.reinterpret(value, Shape::scalar(Scalar::Int(value.shape.bits())));
                self.store(&whole, address, offset);
            }
        }
    }

    /// Stores the first `bytes` of an integer or a vector register.
    fn store_part(&mut self, part: ir::Value, address: ir::Value, offset: u32, bytes: u32) {
        let ty = self.type_of(part);
        if bytes == ty.bytes() {
            self.ins().store(plain(), part, address, offset as i32);
            return;
        }
        for (start, lane) in pieces(bytes) {
            let piece = if ty.bytes() == I64X2.bytes() {
                let register = self.bitcast(vector_of(lane), part);
                self.ins().extractlane(register, (start / lane.bytes()) as u8)
            } else {
                let moved = self.ins().ushr_imm_u(part, i64::from(start * 8));
                self.fit(lane, moved, false)
            };
            self.ins().store(plain(), piece, address, (offset + start) as i32);
        }
    }
}

fn atomic_operation(update: Update) -> AtomicRmwOp {
    match update {
        Update::Exchange => AtomicRmwOp::Xchg,
        Update::Add => AtomicRmwOp::Add,
        Update::Sub => AtomicRmwOp::Sub,
        Update::And => AtomicRmwOp::And,
        Update::Nand => AtomicRmwOp::Nand,
        Update::Or => AtomicRmwOp::Or,
        Update::Xor => AtomicRmwOp::Xor,
        Update::SMin => AtomicRmwOp::Smin,
        Update::SMax => AtomicRmwOp::Smax,
        Update::UMin => AtomicRmwOp::Umin,
        Update::UMax => AtomicRmwOp::Umax,
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Translates `op` if it reads or writes memory. Cranelift's atomics are all sequentially consistent.
    pub(super) fn memory_op(&mut self, op: Op<'ir>) -> Result<bool, Failed> {
        match_op!(op {
            ssa::Load as it => {
                let (shape, address) = (self.shape(it.value), self.word(it.address));
                let value = self.emit.load(shape, address, 0);
                self.values.insert(it.value, value);
            },
            ssa::Store as it => {
                let address = self.word(it.address);
                self.emit.store(&self.values[&it.value], address, 0);
            },
            ssa::Prefetch as it => {
                let address = self.word(it.address);
                let unused = self.emit.ins().bnot(address);
                improve::mark_prefetch(self.emit.builder.func, unused);
            },
            ssa::AtomicLoad as it => {
                let (ty, address) = (self.atomic_type(op, it.value)?, self.word(it.address));
                let loaded = self.emit.ins().atomic_load(ty, plain(), address);
                self.set_atomic(it.value, loaded);
            },
            ssa::AtomicStore as it => {
                let (value, address) = (self.atomic_operand(op, it.value)?, self.word(it.address));
                // Any x86-64 store releases, and Cranelift's atomic one adds a costly fence.
                if self.emit.machine.is_x86 && it.ordering != Ordering::SeqCst {
                    self.emit.ins().store(plain(), value, address, 0);
                } else {
                    self.emit.ins().atomic_store(plain(), value, address);
                }
            },
            ssa::AtomicRmw as it => {
                let (value, address) = (self.atomic_operand(op, it.value)?, self.word(it.address));
                let ty = self.emit.type_of(value);
                let old = self.emit.ins().atomic_rmw(ty, plain(), atomic_operation(it.update), address, value);
                self.set_atomic(it.old, old);
            },
            ssa::CompareExchange as it => {
                let (expected, desired) = (self.atomic_operand(op, it.expected)?, self.atomic_operand(op, it.desired)?);
                let address = self.word(it.address);
                let old = self.emit.ins().atomic_cas(plain(), address, expected, desired);
                self.set_atomic(it.old, old);
            },
            ssa::Fence as _ => {
                self.emit.ins().fence();
            },
            else => return Ok(false),
        });
        Ok(true)
    }

    fn atomic_type(&mut self, op: Op<'ir>, value: Value<'ir>) -> Result<Type, Failed> {
        let shape = self.shape(value);
        let ty = container(shape.bits());
        let whole = shape.bits() <= I64.bits() && shape.bits().div_ceil(8) == ty.bytes();
        whole.then_some(ty).ok_or_else(|| op.error(format!("on {} is not supported by Cranelift", value.ty())))
    }

    fn atomic_operand(&mut self, op: Op<'ir>, value: Value<'ir>) -> Result<ir::Value, Failed> {
        self.atomic_type(op, value)?;
        let value = self.get(value);
        Ok(self.emit.reinterpret(&value, Shape::scalar(Scalar::Int(value.shape.bits()))).parts[0])
    }

    fn set_atomic(&mut self, result: Value<'ir>, bits: ir::Value) {
        let shape = self.shape(result);
        let parts: Parts = self.emit.wrap(smallvec![bits], shape.bits());
        let value = self.emit.reinterpret(&Legal::scalar(Scalar::Int(shape.bits()), parts), shape);
        self.values.insert(result, value);
    }
}
