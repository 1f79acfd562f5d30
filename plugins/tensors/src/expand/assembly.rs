//! The ops of `tensor` that put a tensor together from pieces.

use skewer_framework::{Block, Builder, Value, Values};
use skewer_upstream::arith::{self, IntOp, IntPredicate};
use skewer_upstream::tensor;

use super::{empty, place, rank, splat, tabulate};
use crate::size::{self, Size, Sizes};
use crate::support::{boolean, choose, loop_nest, terminator};

/// Moves the ops of a region that ends in `tensor.yield` to the builder's position, and gives the element.
fn inline<'ir>(b: &mut Builder<'ir>, body: Block<'ir>, subscripts: &[Value<'ir>]) -> Value<'ir> {
    let end = terminator(body);
    b.inline_block(body, subscripts);
    let element = end.operand(0);
    b.erase(end);
    element
}

pub fn generate<'ir>(b: &mut Builder<'ir>, generate: &tensor::Generate<'ir>) -> Value<'ir> {
    let into = tensor::empty(b, &generate.sizes, generate.out.ty());
    tabulate(b, into, |b, subscripts| inline(b, generate.body.block(), subscripts))
}

pub fn pad<'ir>(b: &mut Builder<'ir>, pad: &tensor::Pad<'ir>) -> Value<'ir> {
    let (low, high) = (size::mixed(&pad.static_low, &pad.low), size::mixed(&pad.static_high, &pad.high));
    let (inner, ty, body) = (size::measure(b, pad.source), pad.out.ty(), pad.body.block());
    let sizes: Sizes<'ir> =
        (0..inner.len()).map(|place| inner[place].plus(b, low[place]).plus(b, high[place])).collect();
    let is_uniform =
        !body.arguments().any(Value::is_used) && body.ops().all(|op| op.is_terminator() || op.is::<arith::Constant>());
    if is_uniform {
        let value = inline(b, body, &body.arguments().collect::<Values<'ir>>());
        let border = splat(b, ty, &sizes, value);
        return place(b, pad.source, border, &low);
    }
    // The region runs only in the border, since it may read what is there only for those subscripts.
    let into = empty(b, ty, &sizes);
    tabulate(b, into, |b, subscripts| {
        let (mut is_inside, mut within) = (boolean(b, true), Values::new());
        for ((&subscript, &low), extent) in subscripts.iter().zip(&low).zip(&inner) {
            let (place, extent) = (Size::At(subscript).minus(b, low).value(b), extent.value(b));
            let fits = arith::cmpi(b, IntPredicate::Ult, place, extent);
            is_inside = arith::int_binary(b, IntOp::AndI, is_inside, fits);
            within.push(place);
        }
        choose(b, is_inside, &[ty.element()], |b, is_inside| {
            Values::from_slice(&[if is_inside {
                tensor::extract(b, pad.source, &within)
            } else {
                inline(b, body, subscripts)
            }])
        })[0]
    })
}

pub fn concat<'ir>(b: &mut Builder<'ir>, concat: &tensor::Concat<'ir>) -> Value<'ir> {
    let (axis, mut sizes) = (concat.dim as usize, size::measure(b, concat.inputs[0]));
    let mut starts = Vec::new();
    sizes[axis] = Size::Known(0);
    for &input in &concat.inputs {
        starts.push(sizes[axis]);
        let length = size::measure(b, input)[axis];
        sizes[axis] = sizes[axis].plus(b, length);
    }
    let (mut joined, mut offsets) = (empty(b, concat.out.ty(), &sizes), Sizes::from_elem(Size::Known(0), sizes.len()));
    for (&input, start) in concat.inputs.iter().zip(starts) {
        offsets[axis] = start;
        joined = place(b, input, joined, &offsets);
    }
    joined
}

/// How the slices of a gather or a scatter are numbered: by the rows of `indices`, and then by the dimensions of the
/// whole tensor. Those that a row picks have size 1, or are dropped.
struct Slices<'ir> {
    indices: Value<'ir>,
    picked: Vec<i64>,
    whole: Value<'ir>,
    keeps_picked: bool,
}

impl<'ir> Slices<'ir> {
    fn new(slices: Value<'ir>, indices: Value<'ir>, picked: &[i64], whole: Value<'ir>) -> Self {
        Self { indices, picked: picked.to_vec(), whole, keeps_picked: rank(slices) + 1 == rank(indices) + rank(whole) }
    }

    fn sizes(&self, b: &mut Builder<'ir>) -> Sizes<'ir> {
        let mut sizes = size::measure(b, self.indices);
        sizes.pop();
        for (size, place) in size::measure(b, self.whole).into_iter().zip(0..) {
            sizes.extend(if self.picked.contains(&place) {
                self.keeps_picked.then_some(Size::Known(1))
            } else {
                Some(size)
            });
        }
        sizes
    }

    /// The subscripts in the whole tensor of the element that has `subscripts` among the slices.
    fn locate(&self, b: &mut Builder<'ir>, subscripts: &[Value<'ir>]) -> Values<'ir> {
        let (row, rest) = subscripts.split_at(rank(self.indices) - 1);
        let (mut rest, mut located) = (rest.iter().copied(), Values::new());
        for place in 0..rank(self.whole) as i64 {
            let Some(column) = self.picked.iter().position(|&picked| picked == place) else {
                located.extend(rest.next());
                continue;
            };
            if self.keeps_picked {
                rest.next();
            }
            let column = arith::index(b, column as i64);
            let subscript = tensor::extract(b, self.indices, &[row, &[column]].concat());
            located.push(size::as_index(b, subscript));
        }
        located
    }
}

pub fn gather<'ir>(b: &mut Builder<'ir>, gather: &tensor::Gather<'ir>) -> Value<'ir> {
    let slices = Slices::new(gather.out, gather.indices, &gather.gather_dims, gather.source);
    let sizes = slices.sizes(b);
    let into = empty(b, gather.out.ty(), &sizes);
    tabulate(b, into, |b, subscripts| {
        let located = slices.locate(b, subscripts);
        tensor::extract(b, gather.source, &located)
    })
}

pub fn scatter<'ir>(b: &mut Builder<'ir>, scatter: &tensor::Scatter<'ir>) -> Value<'ir> {
    let slices = Slices::new(scatter.source, scatter.indices, &scatter.scatter_dims, scatter.into);
    let sizes = size::measure(b, scatter.source);
    let scattered = loop_nest(b, &sizes, &[scatter.into], |b, subscripts, into| {
        let (element, located) = (tensor::extract(b, scatter.source, subscripts), slices.locate(b, subscripts));
        Values::from_slice(&[tensor::insert(b, element, into[0], &located)])
    });
    super::cast(b, scattered[0], scatter.out.ty())
}
