//! The ops of `linalg` that are more than one loop nest.

use skewer_framework::{AffineMap, Builder, FastMath, NewOp, Value, Values};
use skewer_upstream::arith::{self, FloatOp};
use skewer_upstream::{bufferization, linalg, tensor};

use super::{cast, empty, place, rank, splat, tensor_of, whole};
use crate::Result;
use crate::size::{self, Size, Sizes};
use crate::support::is_tensor;

/// With m the greatest of a row, each x becomes exp(x - m) over the row's sum of those. No exponential overflows.
pub fn softmax<'ir>(b: &mut Builder<'ir>, softmax: &linalg::Softmax<'ir>) -> Result<Values<'ir>> {
    let (mut input, output, axis) = (softmax.input, softmax.output, softmax.dimension as usize);
    let (element, shape) = (input.ty().element(), size::shape(input.ty()));
    if !element.is_float()
        || output.ty().element() != element
        || softmax.results.len() != usize::from(is_tensor(output))
    {
        return Err(softmax.op.error("needs one float type for its input and its output, and a result for a tensor"));
    }
    if !is_tensor(input) {
        input = bufferization::to_tensor(b, input, true, false, element.tensor(&shape));
    }
    let (sizes, rows) =
        (size::measure(b, input), b.context().projection_map(shape.len(), (0..shape.len()).filter(|&it| it != axis)));
    let mut row_sizes = sizes.clone();
    row_sizes.remove(axis);
    let combine = |b: &mut Builder<'ir>, kind, lhs, rhs| {
        Values::from_slice(&[arith::float_binary(b, kind, lhs, rhs, FastMath::default())])
    };
    let reduce = |b: &mut Builder<'ir>, values, kind, start| {
        let start = arith::constant(b, element.float_attr(start));
        let start = splat(b, tensor_of(element, &row_sizes), &row_sizes, start);
        linalg::nest(b, &[whole(values)], &[(start, rows)], |b, it| combine(b, kind, it[1], it[0]))[0]
    };
    let greatest = reduce(b, input, FloatOp::MaximumF, f64::NEG_INFINITY);
    let into = if is_tensor(output) { output } else { empty(b, input.ty(), &sizes) };
    let powers = linalg::nest(b, &[whole(input), (greatest, rows)], &[whole(into)], |b, it| {
        let operands = &combine(b, FloatOp::SubF, it[0], it[1]);
        b.create(NewOp { name: "math.exp", operands, results: &[element], ..NewOp::default() }).results().collect()
    })[0];
    let sums = reduce(b, powers, FloatOp::AddF, 0.0);
    let shares = linalg::nest(b, &[(sums, rows)], &[whole(powers)], |b, it| combine(b, FloatOp::DivF, it[1], it[0]))[0];
    if !is_tensor(output) {
        bufferization::materialize_in_destination(b, shares, output, false, true, None);
    }
    Ok(softmax.results.iter().map(|result| cast(b, shares, result.ty())).collect())
}

/// A packed tensor, seen with each tile's dimension right after the one that it was cut from.
struct Tiling<'ir> {
    /// The dimensions of that view that make up each one of the plain tensor.
    groups: Vec<Vec<usize>>,
    /// From the dimensions of the packed tensor to those of the view.
    map: AffineMap<'ir>,
    sizes: Sizes<'ir>,
    /// The extents of the plain tensor, in whole tiles.
    padded: Sizes<'ir>,
}

impl<'ir> Tiling<'ir> {
    fn of(b: &mut Builder<'ir>, packed: Value<'ir>, order: Option<&[i64]>, tiled: &[i64]) -> Self {
        let (outer, extents) = (rank(packed) - tiled.len(), size::measure(b, packed));
        let (mut groups, mut places, mut padded) = (Vec::new(), Vec::new(), Sizes::new());
        for plain in 0..outer {
            let find = |list: &[i64]| list.iter().position(|&it| it == plain as i64);
            let first = places.len();
            places.push(order.and_then(find).unwrap_or(plain));
            places.extend(find(tiled).map(|tile| outer + tile));
            padded.push(places[first..].iter().fold(Size::Known(1), |all, &it| all.times(b, extents[it])));
            groups.push((first..places.len()).collect());
        }
        let sizes = places.iter().map(|&place| extents[place]).collect();
        Self { groups, map: b.context().projection_map(extents.len(), places), sizes, padded }
    }
}

fn copy<'ir>(b: &mut Builder<'ir>, from: (Value<'ir>, AffineMap<'ir>), to: (Value<'ir>, AffineMap<'ir>)) -> Value<'ir> {
    linalg::nest(b, &[from], &[to], |_, elements| Values::from_slice(&elements[..1]))[0]
}

/// Pads to whole tiles, splits each tiled dimension in two, and transposes.
pub fn pack<'ir>(b: &mut Builder<'ir>, pack: &linalg::Pack<'ir>) -> Value<'ir> {
    let tiling = Tiling::of(b, pack.into, pack.outer_dims_perm.as_deref(), &pack.inner_dims_pos);
    let element = pack.source.ty().element();
    let ty = tensor_of(element, &tiling.padded);
    let is_exact = pack.source.ty() == ty && tiling.padded.iter().all(|size| size.known().is_some());
    let padded = match pack.padding.filter(|_| !is_exact) {
        Some(padding) => {
            let border = splat(b, ty, &tiling.padded, padding);
            place(b, pack.source, border, &vec![Size::Known(0); rank(border)])
        }
        None => cast(b, pack.source, ty),
    };
    let (numbers, operands) = size::split(&tiling.sizes);
    let tiles = tensor::expand_shape(b, padded, &operands, tiling.groups, numbers, tensor_of(element, &tiling.sizes));
    copy(b, (tiles, tiling.map), whole(pack.into))
}

/// Transposes, joins each tile's dimension to its own, and cuts the padding off.
pub fn unpack<'ir>(b: &mut Builder<'ir>, unpack: &linalg::Unpack<'ir>) -> Value<'ir> {
    let tiling = Tiling::of(b, unpack.source, unpack.outer_dims_perm.as_deref(), &unpack.inner_dims_pos);
    let (element, sizes) = (unpack.source.ty().element(), size::measure(b, unpack.into));
    let into = empty(b, tensor_of(element, &tiling.sizes), &tiling.sizes);
    let tiles = copy(b, whole(unpack.source), (into, tiling.map));
    let padded = tensor::collapse_shape(b, tiles, tiling.groups, tensor_of(element, &tiling.padded));
    if sizes == tiling.padded {
        return cast(b, padded, unpack.out.ty());
    }
    let ((numbers, operands), count) = (size::split(&sizes), sizes.len());
    tensor::extract_slice(b, padded, &[], &operands, &[], vec![0; count], numbers, vec![1; count], unpack.out.ty())
}
