//! Keeps LLVM 22's code generator for x86-64 from a mistake in fixed-point arithmetic on vectors.
//!
//! It turns `trunc((sext(a) * sext(b)) >> n)` on `i16`s into `pmulhw` and a logical shift. Where the product has more
//! than 32 bits and `n` is over 16, that loses the sign. So a fence, which costs no instruction, is put between each such
//! product and its shift.

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::values::InstructionOpcode::{AShr, BitCast, Freeze, LShr, Mul, Trunc, ZExt};
use inkwell::values::{BasicValue, InstructionValue};

use crate::emit::{Emitter, Val, int_bits, lanes};

pub fn fence_all<'llvm>(context: &'llvm Context, module: &Module<'llvm>) {
    let e = Emitter { context, module, builder: context.create_builder() };
    let blocks = module.get_functions().flat_map(|function| function.get_basic_block_iter());
    for shift in blocks.flat_map(|block| block.get_instructions()) {
        let Some((product, count)) = shifted_product(shift) else { continue };
        e.builder.position_before(&shift);
        // Only floats have a fence.
        let words = int_bits(product.get_type()).div_ceil(64);
        let padded = e.cast(ZExt, product, e.ints_like(product, 64 * words));
        let floats = e.cast(BitCast, padded, context.f64_type().vec_type(count * words));
        let fenced = e.cast(BitCast, e.lanewise("llvm.arithmetic.fence", &[floats]), padded.get_type());
        shift.set_operand(0, e.cast(Trunc, fenced, product.get_type()));
    }
}

/// What `shift` shifts to the right, and its number of lanes, if that may be such a product.
fn shifted_product(shift: InstructionValue<'_>) -> Option<(Val<'_>, u32)> {
    if !matches!(shift.get_opcode(), LShr | AShr) {
        return None;
    }
    let shifted = shift.get_operand(0)?.value()?;
    let count = lanes(shifted.get_type())?;
    let is_product = matches!(shifted.as_instruction_value()?.get_opcode(), Mul | Freeze);
    (is_product && int_bits(shifted.get_type()) > 32).then_some((shifted, count))
}
