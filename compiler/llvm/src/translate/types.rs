//! Types and constants.
//!
//! A float that LLVM cannot compute with exactly is held as an integer of its width: `bf16`, and the 8-bit formats.

use inkwell::types::{BasicMetadataTypeEnum, BasicType, FunctionType, VectorType};
use inkwell::values::InstructionOpcode;
use skewer_framework::{Attr, Failed, Op, Type, TypeKind};

use crate::emit::{Emitter, Ty, Val, element, filled, lanes, shaped};

/// LLVM's limit is 2^23 bits, and some operations need twice their operands' width.
const WIDEST_VALUE: u64 = 1 << 22;
/// The code generator numbers a vector's lanes in 16 bits.
const MOST_LANES: u32 = 1 << 15;

/// The width of a value of an `ssa` type.
pub fn total_bits(ty: Type<'_>) -> u64 {
    u64::from(ty.element().bits().unwrap_or(64)) * u64::from(ty.lanes().unwrap_or(1))
}

impl<'llvm> Emitter<'_, 'llvm> {
    /// The type in which values of `ty` are held. An error is reported at `user`.
    pub(super) fn held_type(&self, ty: Type<'_>, user: Op<'_>) -> Result<Ty<'llvm>, Failed> {
        if total_bits(ty) > WIDEST_VALUE || ty.lanes().is_some_and(|lanes| lanes > MOST_LANES) {
            return Err(user.error(format!("uses {ty}, which is past LLVM's limit of 2^22 bits or 2^15 lanes")));
        }
        let context = self.context;
        let scalar: Ty<'llvm> = match ty.element().kind() {
            TypeKind::F16 => context.f16_type().into(),
            TypeKind::F32 => context.f32_type().into(),
            TypeKind::F64 => context.f64_type().into(),
            TypeKind::OtherFloat(128) => context.f128_type().into(),
            TypeKind::OtherFloat(80) if self.is_x86() => context.x86_f80_type().into(),
            TypeKind::BF16 => context.i16_type().into(),
            TypeKind::Int(bits) | TypeKind::OtherFloat(bits) => self.int_type(bits).into(),
            _ => self.pointer_type(),
        };
        Ok(shaped(scalar, ty.lanes()))
    }

    fn is_x86(&self) -> bool {
        self.module.get_triple().as_str().to_bytes().starts_with(b"x86_64")
    }

    /// The type as which C passes `ty`. It has the bits of the held type.
    pub(super) fn passed_type(&self, ty: Type<'_>, user: Op<'_>) -> Result<Ty<'llvm>, Failed> {
        if ty.kind() == TypeKind::BF16 { Ok(self.context.f16_type().into()) } else { self.held_type(ty, user) }
    }

    /// Several results are returned as one struct.
    pub(super) fn function_type(
        &self,
        inputs: &[Type<'_>],
        results: &[Type<'_>],
        variadic: bool,
        user: Op<'_>,
    ) -> Result<FunctionType<'llvm>, Failed> {
        let passed =
            |types: &[Type<'_>]| types.iter().map(|&ty| self.passed_type(ty, user)).collect::<Result<Vec<_>, _>>();
        let inputs: Vec<BasicMetadataTypeEnum<'llvm>> = passed(inputs)?.into_iter().map(Into::into).collect();
        Ok(match &passed(results)?[..] {
            [] => self.context.void_type().fn_type(&inputs, variadic),
            [result] => result.fn_type(&inputs, variadic),
            several => self.context.struct_type(several, false).fn_type(&inputs, variadic),
        })
    }

    pub(super) fn constant(&self, value: Attr<'_>, user: Op<'_>) -> Result<Val<'llvm>, Failed> {
        let ty = self.held_type(value.ty(), user)?;
        let scalar = |lane: Attr<'_>| {
            let bits = self.int_type(lane.ty().bits()?).const_int_arbitrary_precision(&lane.words()?);
            Some(self.cast(InstructionOpcode::BitCast, bits.into(), element(ty)))
        };
        let constant = || match (lanes(ty), value.as_splat()) {
            (None, _) => scalar(value),
            (_, Some(lane)) => Some(filled(ty, scalar(lane)?)),
            _ => {
                let lanes: Vec<_> = value.elements()?.into_iter().map(scalar).collect::<Option<_>>()?;
                Some(VectorType::const_vector(&lanes).into())
            }
        };
        constant().ok_or_else(|| user.error("has a value that cannot be read"))
    }
}
