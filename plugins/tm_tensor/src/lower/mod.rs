//! Lowers the dialect to `linalg`, and to loops over single elements where order matters.

mod attention;
mod scan;
mod scatter;
mod sort;

use rustc_hash::FxHashMap;
use skewer_framework::{Builder, Region, Registry, Type, Value, Values};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::{scf, tensor};

pub fn register(registry: &mut Registry) {
    registry.lowering(attention::lower_attention).lowering(scan::lower_scan).lowering(scatter::lower_scatter);
    registry.lowering(sort::lower_sort).lowering(sort::lower_topk);
}

/// The values that a loop's counter takes.
#[derive(Clone, Copy)]
struct Span<'ir> {
    start: Value<'ir>,
    end: Value<'ir>,
    step: Value<'ir>,
}

fn one(value: Value<'_>) -> Values<'_> {
    Values::from_slice(&[value])
}

fn shape(tensor: Value<'_>) -> Vec<Option<i64>> {
    tensor.ty().shape().expect("the verifier asks for a rank").to_vec()
}

fn extent<'ir>(b: &mut Builder<'ir>, tensor: Value<'ir>, dimension: usize) -> Value<'ir> {
    match shape(tensor)[dimension] {
        Some(known) => arith::index(b, known),
        None => {
            let dimension = arith::index(b, dimension as i64);
            tensor::dim(b, tensor, dimension)
        }
    }
}

/// All subscripts of each dimension of `tensor`.
fn spans<'ir>(b: &mut Builder<'ir>, tensor: Value<'ir>) -> Vec<Span<'ir>> {
    let (start, step) = (arith::index(b, 0), arith::index(b, 1));
    (0..shape(tensor).len()).map(|dimension| Span { start, end: extent(b, tensor, dimension), step }).collect()
}

/// A tensor of undefined elements. Each of its extents is that of a dimension of another tensor.
fn empty<'ir>(
    b: &mut Builder<'ir>,
    element: Type<'ir>,
    extents: impl IntoIterator<Item = (Value<'ir>, usize)>,
) -> Value<'ir> {
    let (mut stated, mut open) = (Vec::new(), Values::new());
    for (tensor, dimension) in extents {
        stated.push(shape(tensor)[dimension]);
        if shape(tensor)[dimension].is_none() {
            open.push(extent(b, tensor, dimension));
        }
    }
    tensor::empty(b, &open, element.tensor(&stated))
}

fn empty_like<'ir>(b: &mut Builder<'ir>, element: Type<'ir>, tensor: Value<'ir>) -> Value<'ir> {
    empty(b, element, (0..shape(tensor).len()).map(|dimension| (tensor, dimension)))
}

fn add<'ir>(b: &mut Builder<'ir>, lhs: Value<'ir>, rhs: Value<'ir>) -> Value<'ir> {
    arith::int_binary(b, IntOp::AddI, lhs, rhs)
}

/// `subscripts`, with another one for `dimension`.
fn moved<'ir>(subscripts: &[Value<'ir>], dimension: usize, to: Value<'ir>) -> Values<'ir> {
    let mut subscripts = Values::from_slice(subscripts);
    subscripts[dimension] = to;
    subscripts
}

/// Gets the counters and the carried values, and gives the next of those.
type Body<'body, 'ir> = &'body mut dyn FnMut(&mut Builder<'ir>, &[Value<'ir>], &[Value<'ir>]) -> Values<'ir>;

/// Builds a loop for each span.
fn loops<'ir>(b: &mut Builder<'ir>, spans: &[Span<'ir>], initial: &[Value<'ir>], body: Body<'_, 'ir>) -> Values<'ir> {
    let Some((outer, inner)) = spans.split_first() else { return body(b, &[], initial) };
    let types: Vec<Type<'ir>> = [outer.start].iter().chain(initial).map(|value| value.ty()).collect();
    let counted = scf::for_(b, outer.start, outer.end, outer.step, initial, false, &types[1..]);
    b.build_block(counted.body, &types, |b, arguments| {
        let (counter, carried) = arguments.split_at(1);
        let next = loops(b, inner, carried, &mut |b, counters, it| body(b, &[counter, counters].concat(), it));
        scf::yield_(b, &next);
    });
    counted.results
}

/// Builds a copy of an op's body on `arguments`, and gives its answer.
fn apply<'ir>(b: &mut Builder<'ir>, body: Region<'ir>, arguments: &[Value<'ir>]) -> Value<'ir> {
    let block = body.block();
    let end = block.last().expect("the verifier asks for a yield");
    let mut copies: FxHashMap<Value<'ir>, Value<'ir>> = block.arguments().zip(arguments.iter().copied()).collect();
    for op in block.ops().filter(|&op| op != end) {
        b.clone_op(op, &mut copies);
    }
    copies.get(&end.operand(0)).copied().unwrap_or(end.operand(0))
}
