//! Values as strings of bits: constants, changes of width, and bitcasts.

use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, Type};
use skewer_framework::Attr;
use smallvec::{SmallVec, smallvec};

use super::Emitter;
use crate::shape::{Form, Legal, Parts, Scalar, Shape, VECTOR_BITS, container, vector_of};

impl Emitter<'_> {
    /// The scalar whose bits are `words`, lowest first; missing words are zero.
    pub(super) fn scalar_constant(&mut self, element: Scalar, words: &[u64]) -> Parts {
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        match element {
            Scalar::F32 => smallvec![self.ins().f32const(Ieee32::with_bits(word(0) as u32))],
            Scalar::F64 => smallvec![self.ins().f64const(Ieee64::with_bits(word(0)))],
            _ => (0..element.part_count()).map(|index| self.int(element.part_type(), word(index))).collect(),
        }
    }

    /// A vector register whose lanes have the low bits of `lanes`, repeated to fill it.
    pub(super) fn vector_constant(&mut self, ty: Type, lanes: &[u64]) -> ir::Value {
        let lane_bytes = ty.lane_type().bytes() as usize;
        let bytes = lanes.iter().cycle().flat_map(|lane| lane.to_le_bytes().into_iter().take(lane_bytes));
        let constant = self.builder.func.dfg.constants.insert(bytes.take(ty.bytes() as usize).collect());
        self.ins().vconst(ty, constant)
    }

    fn constant_of_lanes(&mut self, shape: Shape, lanes: &[SmallVec<[u64; 2]>]) -> Legal {
        let (lane, set) = match shape.form() {
            Form::Spread => {
                let parts = lanes.iter().flat_map(|words| self.scalar_constant(shape.element, words)).collect();
                return Legal { shape, parts };
            }
            Form::Packed(lane) => (lane, 1),
            Form::Mask => (shape.mask_lane(), u64::MAX),
        };
        let lanes: Vec<u64> = lanes.iter().map(|words| words[0] * set).collect();
        let registers = lanes.chunks((VECTOR_BITS / lane.bits()) as usize);
        Legal { shape, parts: registers.map(|lanes| self.vector_constant(vector_of(lane), lanes)).collect() }
    }

    pub(super) fn constant(&mut self, shape: Shape, value: Attr<'_>) -> Option<Legal> {
        if let Some(words) = value.words() {
            return Some(Legal { shape, parts: self.scalar_constant(shape.element, &words) });
        }
        let lanes = match value.as_splat() {
            Some(lane) => vec![lane.words()?; shape.lanes as usize],
            None => value.elements()?.into_iter().map(Attr::words).collect::<Option<_>>()?,
        };
        Some(self.constant_of_lanes(shape, &lanes))
    }

    pub(super) fn zero(&mut self, shape: Shape) -> Legal {
        self.constant_of_lanes(shape, &vec![smallvec![0]; shape.lanes as usize])
    }

    /// The last part of an integer of `bits`, and how many of its bits are spare.
    fn top(&self, parts: &[ir::Value], bits: u32) -> (usize, u32) {
        (parts.len() - 1, self.type_of(parts[0]).bits() * parts.len() as u32 - bits)
    }

    /// Clears the spare bits of an integer of `bits`.
    pub(super) fn wrap(&mut self, mut parts: Parts, bits: u32) -> Parts {
        let (top, spare) = self.top(&parts, bits);
        if spare > 0 {
            let ty = self.type_of(parts[top]);
            let kept = self.int(ty, u64::MAX >> (64 - ty.bits() + spare));
            parts[top] = self.ins().band(parts[top], kept);
        }
        parts
    }

    /// Copies the sign of an integer of `bits` into its spare bits.
    pub(super) fn spread_sign(&mut self, parts: &[ir::Value], bits: u32) -> Parts {
        let (top, spare) = self.top(parts, bits);
        let mut parts = Parts::from_slice(parts);
        if spare > 0 {
            let raised = self.ins().ishl_imm_u(parts[top], i64::from(spare));
            parts[top] = self.ins().sshr_imm_u(raised, i64::from(spare));
        }
        parts
    }

    /// Truncates or extends an integer.
    pub(super) fn resize(&mut self, parts: &[ir::Value], from: u32, to: u32, signed: bool) -> Parts {
        let signed = signed && to > from;
        let parts = if signed { self.spread_sign(parts, from) } else { parts.into() };
        let count = Scalar::Int(to).part_count();
        let mut resized: Parts = parts.iter().take(count).map(|&part| self.fit(container(to), part, signed)).collect();
        if let Some(&top) = resized.last().filter(|_| resized.len() < count) {
            let fill = if signed { self.ins().sshr_imm_u(top, 63) } else { self.int(I64, 0) };
            resized.resize(count, fill);
        }
        if signed || to < from { self.wrap(resized, to) } else { resized }
    }

    /// The integer made of the `bits` bits that start `offset` bits into `source`.
    pub(super) fn field(&mut self, source: &[ir::Value], offset: u32, bits: u32) -> Parts {
        let (first, shift) = ((offset / 64) as usize, i64::from(offset % 64));
        let mut limbs = Parts::new();
        for index in first..first + Scalar::Int(bits).part_count() {
            let mut limb = source[index];
            if shift > 0 {
                limb = self.ins().ushr_imm_u(limb, shift);
                if let Some(&next) = source.get(index + 1) {
                    let carried = self.ins().ishl_imm_u(next, 64 - shift);
                    limb = self.ins().bor(limb, carried);
                }
            }
            limbs.push(self.fit(container(bits), limb, false));
        }
        self.wrap(limbs, bits)
    }

    /// The integer that has the bits of `value`, with lane 0 lowest.
    fn concatenate(&mut self, value: &Legal) -> Parts {
        let (element, total) = (value.shape.element, Scalar::Int(value.shape.bits()));
        let ty = total.part_type();
        if let (Form::Mask, &[part]) = (value.shape.form(), &value.parts[..]) {
            let signs = self.ins().vhigh_bits(ir::types::I32, part);
            let signs = self.fit(ty, signs, false);
            return self.wrap(Parts::from_slice(&[signs]), value.shape.lanes);
        }
        let mut limbs: Vec<Option<ir::Value>> = vec![None; total.part_count()];
        for (index, lane) in self.lanes(value).into_iter().enumerate() {
            for (limb, &part) in lane.iter().enumerate() {
                let offset = index * element.bits() as usize + limb * 64;
                let shift = (offset % 64) as i64;
                let part = self.bitcast(container(element.bits()), part);
                let part = self.fit(ty, part, false);
                let low = if shift > 0 { self.ins().ishl_imm_u(part, shift) } else { part };
                let crosses = shift + i64::from(element.bits().min(64)) > 64;
                let high = crosses.then(|| self.ins().ushr_imm_u(part, 64 - shift));
                for (slot, piece) in limbs[offset / 64..].iter_mut().zip([low].into_iter().chain(high)) {
                    *slot = Some(slot.map_or(piece, |earlier| self.ins().bor(earlier, piece)));
                }
            }
        }
        limbs.into_iter().map(|limb| limb.expect("the lanes cover every limb")).collect()
    }

    /// The same bits in another shape.
    pub(super) fn reinterpret(&mut self, value: &Legal, shape: Shape) -> Legal {
        let parts = match (value.shape.form(), shape.form()) {
            _ if value.shape == shape => value.parts.clone(),
            (Form::Packed(_), Form::Packed(lane)) => {
                value.parts.iter().map(|&part| self.bitcast(vector_of(lane), part)).collect()
            }
            (Form::Spread, Form::Spread) if value.shape.lanes == shape.lanes => {
                value.parts.iter().map(|&part| self.bitcast(shape.element.part_type(), part)).collect()
            }
            _ => {
                let (whole, element) = (self.concatenate(value), shape.element);
                let lane = |index: u32| {
                    let bits = self.field(&whole, index * element.bits(), element.bits());
                    bits.into_iter().map(|part| self.bitcast(element.part_type(), part)).collect()
                };
                let lanes: Vec<Parts> = (0..shape.lanes).map(lane).collect();
                return self.gather(shape, &lanes);
            }
        };
        Legal { shape, parts }
    }
}
