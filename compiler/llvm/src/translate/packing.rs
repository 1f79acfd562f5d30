//! A value's bits as another type.
//!
//! LLVM 22 misplaces lanes in some bitcasts of vectors whose lanes or masks do not fill a register's fields, so those
//! go through an integer, in steps that it gets right.

use inkwell::types::VectorType;
use inkwell::values::InstructionOpcode as Opcode;

use crate::emit::{Emitter, Ty, Val, built, element, lanes, shaped};

fn lane_bits(ty: Ty<'_>) -> u32 {
    match element(ty) {
        Ty::IntType(int) => int.get_bit_width(),
        Ty::FloatType(float) => float.get_bit_width(),
        _ => 64,
    }
}

fn total_bits(ty: Ty<'_>) -> u32 {
    lane_bits(ty) * lanes(ty).unwrap_or(1)
}

/// The number of lanes, if `ty` is a vector whose lanes have no machine's width.
fn irregular_lanes(ty: Ty<'_>) -> Option<u32> {
    lanes(ty).filter(|_| lane_bits(ty) < 8 || !lane_bits(ty).is_power_of_two())
}

fn whole_mask(lanes: u32) -> u32 {
    lanes.next_power_of_two().max(8)
}

impl<'llvm> Emitter<'_, 'llvm> {
    /// `value` as `ty`, which has the same total width.
    pub(super) fn reinterpret(&self, value: Val<'llvm>, ty: Ty<'llvm>) -> Val<'llvm> {
        if value.get_type() == ty || irregular_lanes(value.get_type()).or(irregular_lanes(ty)).is_none() {
            return self.cast(Opcode::BitCast, value, ty);
        }
        self.unpack(self.pack(value), ty)
    }

    /// The first `count` lanes of `vector`, continued with zeros.
    fn resize(&self, vector: Val<'llvm>, count: u32) -> Val<'llvm> {
        let (vector, index) = (vector.into_vector_value(), self.context.i32_type());
        let ty = vector.get_type();
        let picks: Vec<_> = (0..count).map(|lane| index.const_int(lane.min(ty.get_size()).into(), false)).collect();
        built(self.builder.build_shuffle_vector(vector, ty.const_zero(), VectorType::const_vector(&picks), "")).into()
    }

    /// `value` as one integer, with lane 0 lowest.
    pub(super) fn pack(&self, value: Val<'llvm>) -> Val<'llvm> {
        let (bits, whole) = (lane_bits(value.get_type()), self.int_type(total_bits(value.get_type())));
        match irregular_lanes(value.get_type()) {
            None => self.cast(Opcode::BitCast, value, whole),
            Some(count) if bits == 1 => {
                let mask = self.resize(value, whole_mask(count));
                self.cast(Opcode::Trunc, self.cast(Opcode::BitCast, mask, self.int_type(whole_mask(count))), whole)
            }
            Some(count) => (0..count).fold(whole.const_zero().into(), |packed, index| {
                let lane =
                    built(self.builder.build_extract_element(value.into_vector_value(), self.word(index.into()), ""));
                let wide = self.cast(Opcode::ZExt, self.cast(Opcode::BitCast, lane, self.int_type(bits)), whole);
                self.binary(Opcode::Or, packed, self.with_int(Opcode::Shl, wide, (index * bits).into()))
            }),
        }
    }

    /// The inverse of [`pack`](Self::pack).
    pub(super) fn unpack(&self, packed: Val<'llvm>, ty: Ty<'llvm>) -> Val<'llvm> {
        let bits = lane_bits(ty);
        match irregular_lanes(ty) {
            None => self.cast(Opcode::BitCast, packed, ty),
            Some(count) if bits == 1 => {
                let wide = self.cast(Opcode::ZExt, packed, self.int_type(whole_mask(count)));
                self.resize(self.cast(Opcode::BitCast, wide, shaped(element(ty), Some(whole_mask(count)))), count)
            }
            Some(count) => (0..count).fold(ty.const_zero(), |vector, index| {
                let shifted = self.with_int(Opcode::LShr, packed, (index * bits).into());
                let lane =
                    self.cast(Opcode::BitCast, self.cast(Opcode::Trunc, shifted, self.int_type(bits)), element(ty));
                built(self.builder.build_insert_element(vector.into_vector_value(), lane, self.word(index.into()), ""))
                    .into()
            }),
        }
    }
}
