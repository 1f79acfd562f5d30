//! Puts the neighbouring elements of a factor side by side in 32-bit words.

use skewer_framework::{Builder, Value, Values};
use skewer_ssa::Packing;
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{linalg, tensor};

use super::contraction::{Factor, counters};
use super::{blank, word};
use crate::graph::Words;
use crate::size::{self, Size};

/// A factor, as the dot product takes it.
pub struct Side<'ir> {
    /// Its narrow term has the signedness that the dot product wants, and its offset makes up for that.
    pub factor: Factor<'ir>,
    /// What each element is XORed with: its top bit if its signedness was changed, or else 0.
    flip: i64,
    /// The width of its place in a word.
    bits: u32,
}

impl<'ir> Side<'ir> {
    /// The two sides of a product, in the order of the operands of `ssa.dot`.
    pub fn both(packing: Packing, mut factors: [Factor<'ir>; 2]) -> [Self; 2] {
        let takes_unsigned = packing == Packing::MixedBytes;
        if takes_unsigned && !factors[1].narrow.is_signed {
            factors.reverse();
        }
        let [first, second] = factors;
        [Self::new(first, packing.bits(), !takes_unsigned), Self::new(second, packing.bits(), true)]
    }

    /// A factor that is not packed.
    pub fn plain(factor: Factor<'ir>) -> Self {
        Self { factor, flip: 0, bits: 32 }
    }

    fn new(mut factor: Factor<'ir>, bits: u32, is_signed: bool) -> Self {
        if factor.narrow.bits() < bits || factor.narrow.is_signed == is_signed {
            return Self { factor, flip: 0, bits };
        }
        let half = 1 << (bits - 1);
        factor.narrow.is_signed = is_signed;
        factor.offset.constant = factor.offset.constant.wrapping_add(if is_signed { half } else { -half });
        Self { factor, flip: -half, bits }
    }

    /// The `i32` that an element of the narrow tensor stands for, without the offset.
    pub fn read(&self, b: &mut Builder<'ir>, mut element: Value<'ir>) -> Value<'ir> {
        if self.flip != 0 {
            let flip = arith::int(b, element.ty(), self.flip);
            element = arith::int_binary(b, IntOp::XOrI, element, flip);
        }
        self.factor.narrow.widen(b, element)
    }

    /// What [`Self::read`] gives for the one or two bytes of a constant's element.
    pub fn value_of(&self, element: &[u8]) -> i32 {
        let spare_bits = 32 - 8 * element.len();
        let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let raised = (bits ^ self.flip as u32) << spare_bits;
        if self.factor.narrow.is_signed { raised as i32 >> spare_bits } else { (raised >> spare_bits) as i32 }
    }

    /// The narrow tensor, with its dimension for loop `place` in words. The last word is filled up with zeros.
    pub fn pack(&self, b: &mut Builder<'ir>, place: usize) -> Value<'ir> {
        let dimension = self.factor.dimension_of(place).expect("the loop was chosen so");
        let group = i64::from(32 / self.bits);
        let padded = self.pad(b, dimension, group);
        let mut sizes = size::measure(b, padded);
        sizes[dimension] = with_number(b, sizes[dimension], IntOp::DivUI, group, |length| length / group);
        let (context, rank) = (b.context(), sizes.len());
        let member = |member: i64| {
            let mut subscripts = counters(context, 0..rank);
            subscripts[dimension] = subscripts[dimension] * group + member;
            (padded, context.affine_map(rank, 0, &subscripts))
        };
        let members: Vec<_> = (0..group).map(member).collect();
        let words = (blank(b, context.int(32), &sizes), context.identity_map(rank));
        let words = linalg::nest(b, &members, &[words], |b, elements| {
            let (mut packed, mask) = (word(b, 0), word(b, (1 << self.bits) - 1));
            for (member, &element) in (0..).zip(&elements[..members.len()]) {
                let (value, shift) = (self.read(b, element), word(b, member * i64::from(self.bits)));
                let low = arith::int_binary(b, IntOp::AndI, value, mask);
                let placed = arith::int_binary(b, IntOp::ShLI, low, shift);
                packed = arith::int_binary(b, IntOp::OrI, packed, placed);
            }
            Values::from_slice(&[packed])
        })[0];
        if let Some((op, recipe)) = words.defining_op().zip(self.recipe(&sizes[dimension + 1..])) {
            b.set_attr(op, Words::ATTRIBUTE, Some(context.i64_array_attr(&recipe.to_numbers())));
        }
        words
    }

    /// What lets kernels make the words of a constant while compiling. `inner` are the sizes after the packed dimension.
    fn recipe(&self, inner: &[Size<'ir>]) -> Option<Words> {
        Some(Words {
            stride: inner.iter().try_fold(1usize, |stride, size| stride.checked_mul(size.known()? as usize))?,
            element_bytes: self.factor.narrow.bits() as usize / 8,
            slot_bytes: self.bits as usize / 8,
            is_flipped: self.flip != 0,
            is_signed: self.factor.narrow.is_signed,
        })
    }

    fn pad(&self, b: &mut Builder<'ir>, dimension: usize, group: i64) -> Value<'ir> {
        let source = self.factor.narrow.source;
        let mut shape = size::shape(source.ty());
        if shape[dimension].is_some_and(|length| length % group == 0) {
            return source;
        }
        let length = size::measure(b, source)[dimension];
        let negated = Size::Known(0).minus(b, length);
        let mut high = vec![Size::Known(0); shape.len()];
        high[dimension] = with_number(b, negated, IntOp::AndI, group - 1, |negated| negated & (group - 1));
        shape[dimension] = shape[dimension].zip(high[dimension].known()).map(|(length, high)| length + high);
        let ((numbers, operands), element) = (size::split(&high), source.ty().element());
        let zero = arith::int(b, element, self.flip);
        let pad = tensor::pad(b, source, &[], &operands, vec![0; shape.len()], numbers, element.tensor(&shape));
        b.build_block(pad.body, &vec![b.context().index(); shape.len()], |b, _| {
            tensor::yield_(b, zero);
        });
        pad.out
    }
}

/// `size`, combined with `number`. `fold` does the same to a size that is known.
fn with_number<'ir>(
    b: &mut Builder<'ir>,
    size: Size<'ir>,
    kind: IntOp,
    number: i64,
    fold: impl FnOnce(i64) -> i64,
) -> Size<'ir> {
    match size {
        Size::Known(known) => Size::Known(fold(known)),
        Size::At(value) => {
            let number = arith::index(b, number);
            Size::At(arith::int_binary(b, kind, value, number))
        }
    }
}
