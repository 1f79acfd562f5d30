//! Where the C calling convention puts each argument.
//!
//! Cranelift knows nothing of `byval`, `f80` or variadic arguments, so it is left to assign only the registers. What
//! goes on the stack is laid out here. A caller passes that as words, after padding that uses up the integer
//! registers, and a callee reads it from above its frame.

use cranelift_codegen::ir::types::{F16, F128, I64};
use cranelift_codegen::ir::{AbiParam, ArgumentExtension, ArgumentPurpose, Type};
use skewer_ssa::Marks;
use smallvec::{SmallVec, smallvec};

use crate::machine::Machine;
use crate::shape::{Scalar, Shape};

pub const VECTOR_REGISTERS: u32 = 8;

impl Machine {
    pub fn integer_registers(&self) -> u32 {
        if self.is_x86 { 6 } else { 8 }
    }
}

/// The types of the pieces in which a value is passed.
pub fn pieces(shape: Shape) -> SmallVec<[Type; 2]> {
    match (shape.element, shape.lanes) {
        (Scalar::Half(_), 1) => smallvec![F16],
        (Scalar::Quad, 1) => smallvec![F128],
        _ => shape.part_types(),
    }
}

pub fn parameter(ty: Type, marks: Marks) -> AbiParam {
    let mut parameter = AbiParam::new(ty);
    if ty.is_int() && ty.bits() < 32 {
        parameter.extension = if marks.signext { ArgumentExtension::Sext } else { ArgumentExtension::Uext };
    }
    if marks.sret {
        parameter.purpose = ArgumentPurpose::StructReturn;
    }
    parameter
}

/// Where one piece goes.
#[derive(Clone, Copy)]
pub enum Place {
    /// In the register of this parameter of Cranelift's signature.
    Register(usize),
    Stack {
        offset: u32,
        bytes: u32,
    },
}

/// The places of a list of arguments.
#[derive(Default)]
pub struct Arguments {
    pub registers: Vec<AbiParam>,
    /// Those of each argument's pieces. A `byval` argument has one, for the whole copy.
    pub places: Vec<SmallVec<[Place; 2]>>,
    pub used: Usage,
}

/// What a list of arguments takes up.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub integers: u32,
    pub vectors: u32,
    pub stack_bytes: u32,
}

impl Arguments {
    pub fn add(&mut self, machine: &Machine, shape: Shape, marks: Marks) {
        let is_extended = machine.is_x86 && shape == Shape::scalar(Scalar::OtherFloat(80));
        let places = match marks.byval {
            Some(copy) => smallvec![self.on_stack(copy.size as u32, copy.alignment as u32)],
            None if is_extended => smallvec![self.on_stack(8, 16), self.on_stack(8, 8)],
            None if shape.lanes == 1 && matches!(shape.element, Scalar::Int(65..=128)) => self.add_pair(machine),
            None => pieces(shape).into_iter().map(|ty| self.add_piece(machine, shape, parameter(ty, marks))).collect(),
        };
        self.places.push(places);
    }

    /// An `__int128` is never split between a register and the stack. On aarch64 it starts at an even register.
    fn add_pair(&mut self, machine: &Machine) -> SmallVec<[Place; 2]> {
        if !machine.is_x86 && self.used.integers % 2 == 1 {
            self.in_integer_register(AbiParam::new(I64));
        }
        if self.used.integers + 2 <= machine.integer_registers() {
            smallvec![self.in_integer_register(AbiParam::new(I64)), self.in_integer_register(AbiParam::new(I64))]
        } else {
            smallvec![self.on_stack(8, 16), self.on_stack(8, 8)]
        }
    }

    fn add_piece(&mut self, machine: &Machine, whole: Shape, parameter: AbiParam) -> Place {
        let ty = parameter.value_type;
        if parameter.purpose == ArgumentPurpose::StructReturn && !machine.is_x86 {
            // It has x8 to itself.
            self.in_register(parameter)
        } else if ty.is_int() && self.used.integers < machine.integer_registers() {
            self.in_integer_register(parameter)
        } else if !ty.is_int() && self.used.vectors < VECTOR_REGISTERS {
            self.used.vectors += 1;
            self.in_register(parameter)
        } else {
            let bytes = if !machine.is_x86 && whole.bits() <= 64 && whole.element != Scalar::Int(1) {
                8
            } else {
                ty.bytes().max(8)
            };
            self.on_stack(bytes, bytes)
        }
    }

    fn in_integer_register(&mut self, parameter: AbiParam) -> Place {
        self.used.integers += 1;
        self.in_register(parameter)
    }

    fn in_register(&mut self, parameter: AbiParam) -> Place {
        self.registers.push(parameter);
        Place::Register(self.registers.len() - 1)
    }

    fn on_stack(&mut self, bytes: u32, alignment: u32) -> Place {
        let offset = self.used.stack_bytes.next_multiple_of(alignment);
        self.used.stack_bytes = offset.saturating_add(bytes.next_multiple_of(8)).min(i32::MAX as u32 / 2);
        Place::Stack { offset, bytes }
    }
}

/// Results that do not fit the registers, as a C struct whose address is a hidden first argument.
pub struct ResultRecord {
    pub offsets: Vec<u32>,
    pub bytes: u32,
}

impl ResultRecord {
    /// `None` if `results` come back in registers.
    pub fn of(machine: &Machine, results: &[Shape]) -> Option<Self> {
        let (integers, vectors): (Vec<Type>, Vec<Type>) =
            results.iter().flat_map(|&shape| pieces(shape)).partition(|ty| ty.is_int());
        let (most_integers, most_vectors) = if machine.is_x86 { (3, 2) } else { (8, 8) };
        if integers.len() <= most_integers && vectors.len() <= most_vectors {
            return None;
        }
        let mut record = Self { offsets: Vec::new(), bytes: 0 };
        for shape in results {
            let bytes = shape.bits().div_ceil(8);
            let alignment = bytes.next_power_of_two().min(16);
            let offset = record.bytes.next_multiple_of(alignment);
            record.offsets.push(offset);
            record.bytes = offset + bytes.next_multiple_of(alignment);
        }
        Some(record)
    }

    /// The marks of the hidden argument.
    pub fn marks() -> Marks {
        let mut marks = Marks::default();
        marks.sret = true;
        marks
    }
}
