//! `byval` and variadic arguments, which `ssa` leaves to its producer.
//!
//! A `byval` argument is a copy among the stack arguments. `ssa` can say that: once padding has used up the integer
//! registers, every further `i64` is the next word of the stack.

use skewer_framework::{Attr, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{IntOp, IntPredicate};
use smallvec::smallvec;

use crate::Result;
use crate::translate::Translator;
use crate::unit::{Architecture, Unit};

const FLOAT_REGISTERS: usize = 8;

fn integer_registers(architecture: Architecture) -> usize {
    match architecture {
        Architecture::X86_64 => 6,
        Architecture::Aarch64 => 8,
    }
}

/// One argument of the `ssa` function. The numbers are places among the parts of the source arguments.
#[derive(Clone, Copy)]
enum Slot {
    Register(usize),
    Padding,
    Stacked(usize),
    /// The word at `offset` of the `size` bytes that a part points to.
    Copied {
        part: usize,
        offset: u64,
        size: u64,
        alignment: u64,
    },
}

/// How the arguments of a function with a `byval` one are passed.
pub(super) struct Convention<'ir> {
    parts: Vec<Type<'ir>>,
    slots: Vec<Slot>,
}

/// The attribute `name` among those of one argument.
pub(super) fn entry<'ir>(dictionary: Option<&Attr<'ir>>, name: &str) -> Option<Attr<'ir>> {
    dictionary?.as_dictionary()?.into_iter().find(|(key, _)| *key == name).map(|(_, value)| value)
}

impl<'ir> Convention<'ir> {
    /// `None` if no argument is `byval`, so that the parts are passed as they are.
    pub fn of(
        unit: &Unit<'ir>,
        op: Op<'ir>,
        inputs: &[Type<'ir>],
        attributes: Option<Attr<'ir>>,
    ) -> Result<Option<Self>> {
        let attributes = attributes.and_then(Attr::as_array).unwrap_or_default();
        let has = |name| attributes.iter().any(|dictionary| entry(Some(dictionary), name).is_some());
        if has("llvm.sret") && matches!(unit.settings.architecture, Architecture::Aarch64) {
            return Err(op.error("has an sret argument, which is not supported on aarch64"));
        }
        if !has("llvm.byval") {
            return Ok(None);
        }
        let (mut parts, mut slots, mut stack) = (Vec::new(), Vec::new(), Vec::new());
        let (mut integers, mut floats) = (integer_registers(unit.settings.architecture), FLOAT_REGISTERS);
        for (index, &input) in inputs.iter().enumerate() {
            if let Some(copied) = entry(attributes.get(index), "llvm.byval").and_then(Attr::as_type) {
                let layout = unit.layout(copied, op.location())?;
                let alignment = entry(attributes.get(index), "llvm.align")
                    .and_then(Attr::as_unsigned)
                    .unwrap_or(layout.alignment)
                    .max(8);
                if layout.size > 1 << 16 || alignment > 1 << 12 {
                    return Err(op.error("has a byval argument of more than 64 KiB, or aligned to more than 4 KiB"));
                }
                stack.resize(stack.len().next_multiple_of(alignment as usize / 8), Slot::Padding);
                stack.extend((0..layout.size).step_by(8).map(|offset| Slot::Copied {
                    part: parts.len(),
                    offset,
                    size: layout.size,
                    alignment,
                }));
                parts.push(unit.types.ptr);
                continue;
            }
            for ty in unit.flatten([input], op.location())? {
                let size = unit.layout(ty, op.location())?.size;
                let free = if ty.is_int() || ty == unit.types.ptr { &mut integers } else { &mut floats };
                match (*free, size) {
                    (1.., ..=8) => slots.push(Slot::Register(parts.len())),
                    (1.., 16) if ty.kind() == TypeKind::Vector => slots.push(Slot::Register(parts.len())),
                    (0, ..=8) => stack.push(Slot::Stacked(parts.len())),
                    _ => return Err(op.error(format!("cannot pass a '{ty}' beside a byval argument"))),
                }
                *free = free.saturating_sub(1);
                parts.push(ty);
            }
        }
        slots.extend(std::iter::repeat_n(Slot::Padding, integers).chain(stack));
        Ok(Some(Self { parts, slots }))
    }

    pub fn machine_inputs(&self, unit: &Unit<'ir>) -> Vec<Type<'ir>> {
        self.slots
            .iter()
            .map(|slot| if let Slot::Register(part) = *slot { self.parts[part] } else { unit.types.i64 })
            .collect()
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// What a caller passes for `parts`.
    pub(super) fn arrange(&self, convention: &Convention<'ir>, parts: &[Value<'ir>]) -> Values<'ir> {
        let widen = |bits| self.resize(bits, self.types.i64, false);
        let argument = |slot: &Slot| match *slot {
            Slot::Register(part) => parts[part],
            Slot::Padding => self.index(0),
            Slot::Stacked(part) => widen(self.as_integer(parts[part])),
            Slot::Copied { part, offset, size, .. } => widen(self.load(
                self.unit.context.int((size - offset).min(8) as u32 * 8),
                self.offset(parts[part], offset as i64),
            )),
        };
        convention.slots.iter().map(argument).collect()
    }

    /// The parts that a callee makes of `arguments`.
    pub(super) fn recover(&self, convention: &Convention<'ir>, arguments: &[Value<'ir>]) -> Values<'ir> {
        let mut parts: Values<'ir> = convention.parts.iter().map(|&ty| self.undefined(ty)).collect();
        for (&slot, &argument) in convention.slots.iter().zip(arguments) {
            match slot {
                Slot::Register(part) => parts[part] = argument,
                Slot::Padding => {}
                Slot::Stacked(part) => {
                    let bits = self.unit.context.int(self.width(parts[part]) * self.lane_count(parts[part]) as u32);
                    parts[part] = self.reinterpret(self.resize(argument, bits, false), parts[part].ty());
                }
                Slot::Copied { part, offset, size, alignment } => {
                    if offset == 0 {
                        parts[part] = self.slot(size.next_multiple_of(8), alignment.next_power_of_two());
                    }
                    self.store(argument, self.offset(parts[part], offset as i64));
                }
            }
        }
        parts
    }

    pub(super) fn va_list_size(&self) -> i64 {
        match self.unit.settings.architecture {
            Architecture::X86_64 => 24,
            Architecture::Aarch64 => 32,
        }
    }

    /// `llvm.va_arg`, by the System V and AAPCS64 definitions of `va_list`.
    pub(super) fn next_argument(&self, op: Op<'ir>) -> Result {
        let (list, ty, layout) =
            (self.operand(op, 0), self.machine_type(op.result(0).ty())?, self.layout(op.result(0).ty())?);
        if layout.part_count != 1 || layout.size > 8 {
            return Err(op.error("can only fetch a scalar of up to 64 bits"));
        }
        // Where the list keeps its cursor, its register area and its stack pointer; the cursor's end, and its step.
        let (cursor, area, stack, end, step) =
            match (self.unit.settings.architecture, ty.is_int() || ty == self.types.ptr) {
                (Architecture::X86_64, true) => (0, 16, 8, 48, 8),
                (Architecture::X86_64, false) => (4, 16, 8, 176, 16),
                (Architecture::Aarch64, true) => (24, 8, 0, 0, 8),
                (Architecture::Aarch64, false) => (28, 16, 0, 0, 16),
            };
        let (cursor, stack, ptr) = (self.offset(list, cursor), self.offset(list, stack), self.types.ptr);
        let position = self.load(self.types.i32, cursor);
        let in_register = || {
            self.store(self.int_op_by(IntOp::Add, position, step), cursor);
            Ok(smallvec![
                self.ptr_add(self.load(ptr, self.offset(list, area)), self.resize(position, self.types.i64, true))
            ])
        };
        let on_stack = || {
            let address = self.load(ptr, stack);
            self.store(self.offset(address, 8), stack);
            Ok(smallvec![address])
        };
        let has_register = self.icmp(IntPredicate::Slt, position, self.int(self.types.i32, end));
        self.define(op, self.load(ty, self.either(has_register, &[ptr], in_register, on_stack)?[0]))
    }
}
