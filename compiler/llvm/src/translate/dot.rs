//! `ssa.dot`, as the processor's own instruction where it has one for the type.

use inkwell::attributes::AttributeLoc;
use inkwell::values::InstructionOpcode as Opcode;
use skewer_ssa::{self as ssa, Packing};

use super::Translator;
use crate::emit::{Val, lanes, shaped};

/// What the processors that can be named have, of the features that matter here. `native` lists its own.
const NAMED_FEATURES: &[(&str, &str)] = &[
    ("x86-64", "+sse2"),
    ("x86-64-v2", "+sse2"),
    ("x86-64-v3", "+sse2,+avx2"),
    ("x86-64-v4", "+sse2,+avx2,+avx512bw"),
    ("cascadelake", "+sse2,+avx2,+avx512bw,+avx512vl,+avx512vnni"),
    ("neoverse-n1", "+dotprod"),
];

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    pub(super) fn dot(&self, op: &ssa::Dot<'ir>) -> Val<'llvm> {
        let zero = self.get(op.lhs).get_type().const_zero();
        self.native_dot(op, zero).unwrap_or_else(|| self.dot_by_parts(op.packing, self.get(op.lhs), self.get(op.rhs)))
    }

    /// `sum` as one instruction, if it adds a dot product to something. LLVM would keep `vpdpbusd` and the addition apart.
    pub(super) fn accumulated_dot(&self, sum: &ssa::IntBinary<'ir>) -> Option<Val<'llvm>> {
        if sum.kind != ssa::IntOp::Add {
            return None;
        }
        let mut orders = [(sum.lhs, sum.rhs), (sum.rhs, sum.lhs)].into_iter();
        orders.find_map(|(products, start)| self.native_dot(&products.producer()?, self.get(start)))
    }

    /// `start` plus the dot product, if the processor has that.
    fn native_dot(&self, op: &ssa::Dot<'ir>, start: Val<'llvm>) -> Option<Val<'llvm>> {
        let (emit, ty) = (self.emit, start.get_type());
        let name = self.dot_intrinsic(op.packing, lanes(ty)?)?;
        let narrow = shaped(emit.int_type(op.packing.bits()), Some(lanes(ty)? * 32 / op.packing.bits()));
        let [lhs, rhs] = [op.lhs, op.rhs].map(|words| emit.cast(Opcode::BitCast, self.get(words), narrow));
        match op.packing {
            Packing::Halfwords => Some(emit.binary(Opcode::Add, emit.intrinsic(name, &[], &[lhs, rhs])?, start)),
            Packing::MixedBytes => emit.intrinsic(name, &[], &[start, lhs, rhs]),
            Packing::Bytes => emit.intrinsic(name, &[ty, narrow], &[start, lhs, rhs]),
        }
    }

    fn dot_intrinsic(&self, packing: Packing, lanes: u32) -> Option<&'static str> {
        let attribute = |name| {
            let value = self.target.get_string_attribute(AttributeLoc::Function, name);
            value.map(|value| value.get_string_value().to_string_lossy().into_owned()).unwrap_or_default()
        };
        let (cpu, listed) = (attribute("target-cpu"), attribute("target-features"));
        let named = NAMED_FEATURES.iter().find(|(name, _)| *name == cpu).map(|(_, features)| *features);
        let features = if listed.is_empty() { named? } else { &listed };
        let has = |feature: &str| features.split(',').any(|own| own.strip_prefix('+') == Some(feature));
        let has_short_vnni = has("avxvnni") || has("avx512vnni") && has("avx512vl");
        Some(match (packing, lanes) {
            (Packing::Halfwords, 4) if has("sse2") => "llvm.x86.sse2.pmadd.wd",
            (Packing::Halfwords, 8) if has("avx2") => "llvm.x86.avx2.pmadd.wd",
            (Packing::Halfwords, 16) if has("avx512bw") => "llvm.x86.avx512.pmaddw.d.512",
            (Packing::MixedBytes, 4) if has_short_vnni => "llvm.x86.avx512.vpdpbusd.128",
            (Packing::MixedBytes, 8) if has_short_vnni => "llvm.x86.avx512.vpdpbusd.256",
            (Packing::MixedBytes, 16) if has("avx512vnni") => "llvm.x86.avx512.vpdpbusd.512",
            (Packing::Bytes, 2 | 4) if has("dotprod") => "llvm.aarch64.neon.sdot",
            _ => return None,
        })
    }

    fn dot_by_parts(&self, packing: Packing, lhs: Val<'llvm>, rhs: Val<'llvm>) -> Val<'llvm> {
        let (emit, spare) = (self.emit, i64::from(32 - packing.bits()));
        let lower_lhs = if packing == Packing::MixedBytes { Opcode::LShr } else { Opcode::AShr };
        (0..32).step_by(packing.bits() as usize).fold(lhs.get_type().const_zero(), |sum, above| {
            let part = |words, lower| emit.with_int(lower, emit.with_int(Opcode::Shl, words, above), spare);
            emit.binary(Opcode::Add, sum, emit.binary(Opcode::Mul, part(lhs, lower_lhs), part(rhs, Opcode::AShr)))
        })
    }
}
