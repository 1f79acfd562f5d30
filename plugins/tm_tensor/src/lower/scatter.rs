//! Slices that are combined into a tensor at offsets that are data.

use skewer_framework::{Builder, Rewrite, Value, Values, pattern};
use skewer_upstream::arith::{self, CastOp, IntOp, IntPredicate};
use skewer_upstream::{cf, tensor};

use super::{add, apply, extent, loops, one, shape, spans};
use crate::ops::Scatter;

/// A loop over the slices, which checks each one's place, around a nest over its elements.
#[pattern]
pub fn lower_scatter<'ir>(scatter: Scatter<'ir>) -> Option<Rewrite<'ir>> {
    Some(Rewrite::replace(move |b| build(b, &scatter)))
}

fn build<'ir>(b: &mut Builder<'ir>, scatter: &Scatter<'ir>) -> Values<'ir> {
    let slices = scatter.inputs[0];
    let spans = spans(b, slices);
    let (stack, slice) = spans.split_at(1);
    let lacking = shape(scatter.outputs[0]).len() - slice.len();
    let unit = stack[0].step;
    let extents: Values<'ir> = std::iter::repeat_n(unit, lacking).chain(slice.iter().map(|span| span.end)).collect();
    let sizes: Values<'ir> = (0..extents.len()).map(|dimension| extent(b, scatter.outputs[0], dimension)).collect();
    loops(b, stack, &scatter.outputs, &mut |b, number, output| {
        let mut corner = Values::new();
        for (dimension, (&extent, &size)) in extents.iter().zip(&sizes).enumerate() {
            let offset = offset(b, scatter, number[0], dimension, size);
            assert_fits(b, offset, extent, size);
            corner.push(offset);
        }
        loops(b, slice, output, &mut |b, within, output| {
            let mut at = corner.clone();
            for (subscript, &further) in at[lacking..].iter_mut().zip(within) {
                *subscript = add(b, *subscript, further);
            }
            let (new, old) =
                (tensor::extract(b, slices, &[number, within].concat()), tensor::extract(b, output[0], &at));
            let combined = apply(b, scatter.body, &[new, old]);
            one(tensor::insert(b, combined, output[0], &at))
        })
    })
}

/// Where slice `number` starts along a dimension of `size`.
fn offset<'ir>(
    b: &mut Builder<'ir>,
    scatter: &Scatter<'ir>,
    number: Value<'ir>,
    dimension: usize,
    size: Value<'ir>,
) -> Value<'ir> {
    let zero = arith::index(b, 0);
    let Some(column) = scatter.dimension_map.0.iter().position(|&it| it == dimension as i64) else { return zero };
    let column = arith::index(b, column as i64);
    let mut given = tensor::extract(b, scatter.inputs[1], &[number, column]);
    if given.ty() != zero.ty() {
        given = arith::cast(b, CastOp::IndexCast, given, zero.ty());
    }
    let (is_negative, from_end) = (arith::cmpi(b, IntPredicate::Slt, given, zero), add(b, given, size));
    arith::select(b, is_negative, from_end, given)
}

fn assert_fits<'ir>(b: &mut Builder<'ir>, offset: Value<'ir>, extent: Value<'ir>, size: Value<'ir>) {
    let room = arith::int_binary(b, IntOp::SubI, size, offset);
    let (starts, ends) =
        (arith::cmpi(b, IntPredicate::Ule, offset, size), arith::cmpi(b, IntPredicate::Ule, extent, room));
    let fits = arith::int_binary(b, IntOp::AndI, starts, ends);
    cf::assert(b, fits, "an index of tm_tensor.scatter is out of range");
}
