//! How a value of each `ssa` type is spread over Cranelift's values, its *parts*.

use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32, I64};
use cranelift_codegen::ir::{self, Type};
use skewer_framework::TypeKind;
use smallvec::{SmallVec, smallvec};

/// The width of Cranelift's vectors.
pub const VECTOR_BITS: u32 = 128;

pub type Parts = SmallVec<[ir::Value; 2]>;

/// A 16-bit float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    Ieee,
    Brain,
}

/// The type of one lane. All but `F32` and `F64` are held as an integer of their width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// Up to 64 bits, the smallest register type that fits; beyond, 64-bit limbs, lowest first. Spare bits are zero.
    Int(u32),
    Half(Half),
    F32,
    F64,
    Quad,
    /// A float that can be moved, but not computed with.
    OtherFloat(u32),
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::OtherFloat(bits) => bits,
            Self::Half(_) => 16,
            Self::F32 => 32,
            Self::F64 => 64,
            Self::Quad => 128,
        }
    }

    pub fn part_type(self) -> Type {
        match self {
            Self::F32 => F32,
            Self::F64 => F64,
            _ => container(self.bits()),
        }
    }

    pub fn part_count(self) -> usize {
        self.bits().div_ceil(64) as usize
    }

    /// The type, if Cranelift has it.
    pub fn native(self) -> Option<Type> {
        matches!(self, Self::Int(8 | 16 | 32 | 64) | Self::F32 | Self::F64).then(|| self.part_type())
    }
}

/// The type of each part of an integer of `bits`.
pub fn container(bits: u32) -> Type {
    match bits {
        0..=8 => I8,
        9..=16 => I16,
        17..=32 => I32,
        _ => I64,
    }
}

/// The vector register type with lanes of `lane`.
pub fn vector_of(lane: Type) -> Type {
    lane.by(VECTOR_BITS / lane.bits()).expect("every native scalar has a vector type")
}

/// How many registers hold `lanes` lanes of `lane`.
pub fn register_count(lane: Type, lanes: u32) -> usize {
    lanes.div_ceil(VECTOR_BITS / lane.bits()) as usize
}

/// How the lanes of a value are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One after the other, each in parts of its own. A scalar is one such lane.
    Spread,
    /// In vector registers with lanes of this type. Spare lanes of the last register hold anything.
    Packed(Type),
    /// In vector registers, each lane all ones or all zeros. The lanes keep the width of the comparison that made
    /// them, and change to [`Shape::mask_lane`] only to cross a branch or a call.
    Mask,
}

/// An `ssa` type. A pointer is a 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub element: Scalar,
    pub lanes: u32,
}

impl Shape {
    pub fn of(ty: skewer_framework::Type<'_>) -> Self {
        let (kind, lanes) = match ty.kind() {
            TypeKind::Vector => (ty.element().kind(), ty.lanes().unwrap_or(1)),
            kind => (kind, 1),
        };
        let element = match kind {
            TypeKind::Int(bits) => Scalar::Int(bits),
            TypeKind::F16 => Scalar::Half(Half::Ieee),
            TypeKind::BF16 => Scalar::Half(Half::Brain),
            TypeKind::F32 => Scalar::F32,
            TypeKind::F64 => Scalar::F64,
            TypeKind::OtherFloat(128) => Scalar::Quad,
            TypeKind::OtherFloat(bits) => Scalar::OtherFloat(bits),
            _ => Scalar::Int(64),
        };
        Self { element, lanes }
    }

    pub fn scalar(element: Scalar) -> Self {
        Self { element, lanes: 1 }
    }

    pub fn with_element(self, element: Scalar) -> Self {
        Self { element, ..self }
    }

    pub fn bits(self) -> u32 {
        self.element.bits() * self.lanes
    }

    pub fn form(self) -> Form {
        match (self.lanes, self.element) {
            (1, _) => Form::Spread,
            (_, Scalar::Int(1)) => Form::Mask,
            (_, Scalar::Half(_)) => Form::Packed(I16),
            (_, element) => element.native().map_or(Form::Spread, Form::Packed),
        }
    }

    /// The widest lane at which a mask still fits one register, or else a byte.
    pub fn mask_lane(self) -> Type {
        container((VECTOR_BITS / self.lanes.next_power_of_two()).min(64))
    }

    /// The types of the parts, as they cross a branch.
    pub fn part_types(self) -> SmallVec<[Type; 2]> {
        let registers = |lane: Type| smallvec![vector_of(lane); register_count(lane, self.lanes)];
        match self.form() {
            Form::Spread => smallvec![self.element.part_type(); self.element.part_count() * self.lanes as usize],
            Form::Packed(lane) => registers(lane),
            Form::Mask => registers(self.mask_lane()),
        }
    }
}

/// An `ssa` value in types that Cranelift has.
#[derive(Clone, Debug)]
pub struct Legal {
    pub shape: Shape,
    pub parts: Parts,
}

impl Legal {
    pub fn scalar(element: Scalar, parts: Parts) -> Self {
        Self { shape: Shape::scalar(element), parts }
    }
}
