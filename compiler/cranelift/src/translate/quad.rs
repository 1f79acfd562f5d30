//! `f128`, computed by the C compiler's support library and the C library.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self, InstBuilder};
use skewer_ssa::{FloatOp, FloatUnaryOp};

use super::Emitter;
use super::call::Callee;
use crate::shape::{Legal, Parts, Scalar, Shape};
use crate::symbols::Convention;

impl Emitter<'_> {
    pub(super) fn call_scalars(&mut self, name: &str, arguments: &[Legal], result: Scalar) -> Parts {
        let callee = Callee::Symbol(self.symbols.library(name));
        self.call(callee, &Convention::default(), arguments, &[Shape::scalar(result)]).remove(0).parts
    }

    pub(super) fn call_quad(&mut self, name: &str, arguments: &[&[ir::Value]], result: Scalar) -> Parts {
        let arguments: Vec<Legal> = arguments.iter().map(|&parts| Legal::scalar(Scalar::Quad, parts.into())).collect();
        self.call_scalars(name, &arguments, result)
    }

    pub(super) fn quad_binary(&mut self, kind: FloatOp, lhs: &[ir::Value], rhs: &[ir::Value]) -> Parts {
        let name = match kind {
            FloatOp::FAdd => "__addtf3",
            FloatOp::FSub => "__subtf3",
            FloatOp::FMul => "__multf3",
            FloatOp::FDiv => "__divtf3",
            FloatOp::Minimum => "fminimumf128",
            FloatOp::Maximum => "fmaximumf128",
            FloatOp::MinNum => "fminimum_numf128",
            FloatOp::MaxNum => "fmaximum_numf128",
            FloatOp::CopySign => "copysignf128",
        };
        self.call_quad(name, &[lhs, rhs], Scalar::Quad)
    }

    pub(super) fn quad_unary(&mut self, kind: FloatUnaryOp, input: &[ir::Value]) -> Parts {
        let name = match kind {
            FloatUnaryOp::FNeg => "__negtf2",
            FloatUnaryOp::FAbs => "fabsf128",
            FloatUnaryOp::Sqrt => "sqrtf128",
            FloatUnaryOp::Floor => "floorf128",
            FloatUnaryOp::Ceil => "ceilf128",
            FloatUnaryOp::FTrunc => "truncf128",
            FloatUnaryOp::RoundEven => "roundevenf128",
        };
        self.call_quad(name, &[input], Scalar::Quad)
    }

    /// One of C's comparisons, or else whether either operand is NaN.
    pub(super) fn quad_compare(&mut self, condition: FloatCC, lhs: &[ir::Value], rhs: &[ir::Value]) -> ir::Value {
        let (name, against_zero) = match condition {
            FloatCC::Equal => ("__eqtf2", IntCC::Equal),
            FloatCC::NotEqual => ("__netf2", IntCC::NotEqual),
            FloatCC::LessThan => ("__lttf2", IntCC::SignedLessThan),
            FloatCC::LessThanOrEqual => ("__letf2", IntCC::SignedLessThanOrEqual),
            FloatCC::GreaterThan => ("__gttf2", IntCC::SignedGreaterThan),
            FloatCC::GreaterThanOrEqual => ("__getf2", IntCC::SignedGreaterThanOrEqual),
            _ => ("__unordtf2", IntCC::NotEqual),
        };
        let order = self.call_quad(name, &[lhs, rhs], Scalar::Int(32))[0];
        self.ins().icmp_imm_u(against_zero, order, 0)
    }

    /// A quad as a narrower float.
    pub(super) fn narrow_quad(&mut self, quad: &[ir::Value], to: Scalar) -> Parts {
        let name = if to == Scalar::F32 { "__trunctfsf2" } else { "__trunctfdf2" };
        let Scalar::Half(format) = to else { return self.call_quad(name, &[quad], to) };
        let rounded = self.call_quad(name, &[quad], Scalar::F64);
        let back = self.call_scalars("__extenddftf2", &[Legal::scalar(Scalar::F64, rounded.clone())], Scalar::Quad);
        let error = self.quad_binary(FloatOp::FSub, quad, &back);
        let error = self.call_quad(name, &[&error], Scalar::F64);
        let odd = self.round_to_odd(rounded[0], error[0]);
        smallvec::smallvec![self.double_to_half(format, odd)]
    }
}
