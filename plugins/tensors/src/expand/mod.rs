//! Writes the ops on tensors in terms of a few: structured ops, slices, reshapes, and single elements.

mod assembly;
mod composite;
mod elementwise;
mod globals;
mod patterns;

use rustc_hash::FxHashSet;
use skewer_framework::{AffineMap, Block, Builder, Op, Type, TypeKind, Value, Values};
use skewer_upstream::{bufferization, linalg, tensor};

pub use self::elementwise::{is_elementwise, rewrite as elementwise};
pub use self::globals::{initial_value, rewrite as globals};
pub use self::patterns::SIMPLIFYING;
use crate::Result;
use crate::size::{self, Size};
use crate::support::{blocks_of, captures, is_tensor, replace_inside};

pub const TASK: &str = "omp.task";

/// Whether the region of `op` may still run when the op has ended.
pub fn outlives_itself(op: Op<'_>) -> bool {
    op.name() == TASK || op.name() == "omp.taskloop" && op.attr("nogroup").is_some()
}

/// Rewrites the ops in an isolated op.
pub fn run<'ir>(body: Op<'ir>, b: &mut Builder<'ir>) -> Result {
    check_types(body)?;
    regions(body, b)
}

fn regions<'ir>(parent: Op<'ir>, b: &mut Builder<'ir>) -> Result {
    for region in parent.regions() {
        let order = region.reverse_postorder();
        let reached: FxHashSet<Block<'ir>> = order.iter().copied().collect();
        region.blocks().filter(|block| !reached.contains(block)).for_each(|block| b.erase_block(block));
        for op in order.into_iter().flat_map(Block::ops).collect::<Vec<_>>() {
            if !op.is_isolated() {
                regions(op, b)?;
                rewrite(op, b.before(op))?;
            }
        }
    }
    Ok(())
}

fn check_types(body: Op<'_>) -> Result {
    let mut outcome = Ok(());
    body.walk(&mut |op| {
        let (inputs, results) = op.attr("function_type").and_then(|it| it.as_type()?.as_function()).unwrap_or_default();
        let values = op.results().chain(blocks_of(op).flat_map(Block::arguments));
        let mut types = values.map(Value::ty).chain(inputs).chain(results);
        let is_bad = |ty: &Type<'_>| ty.kind() == TypeKind::Tensor && !ty.element().is_memref_element();
        if let Some(ty) = types.find(is_bad).filter(|_| outcome.is_ok()) {
            outcome = Err(op.error(format!("has the type '{ty}', whose elements no buffer can hold")));
        }
    });
    outcome
}

fn rewrite<'ir>(op: Op<'ir>, b: &mut Builder<'ir>) -> Result {
    if b.apply_first(patterns::ALL, op)? {
        return Ok(());
    }
    // These may refuse their op, with an error of their own.
    let results = match op.cast::<linalg::Softmax>() {
        Some(softmax) => composite::softmax(b, &softmax)?,
        None if is_elementwise(op) => elementwise(b, op)?,
        None if outlives_itself(op) => return privatize(b, op),
        None => return Ok(()),
    };
    b.replace(op, &results);
    Ok(())
}

/// Gives a task its own copy of each tensor that it uses, which it then frees.
fn privatize<'ir>(b: &mut Builder<'ir>, task: Op<'ir>) -> Result {
    for shared in captures(task).into_iter().filter(|&value| is_tensor(value)) {
        if task.name() != TASK {
            return Err(task.error("must wait for its tasks, since they use a tensor from outside"));
        }
        let own = bufferization::alloc_tensor(b, &[], Some(shared), None, shared.ty());
        replace_inside(b, task, shared, own);
    }
    Ok(())
}

/// A tensor of type `ty` and `sizes`, with undefined elements.
pub fn empty<'ir>(b: &mut Builder<'ir>, ty: Type<'ir>, sizes: &[Size<'ir>]) -> Value<'ir> {
    let sizes = size::open(b, ty, sizes);
    tensor::empty(b, &sizes, ty)
}

fn splat<'ir>(b: &mut Builder<'ir>, ty: Type<'ir>, sizes: &[Size<'ir>], value: Value<'ir>) -> Value<'ir> {
    let sizes = size::open(b, ty, sizes);
    tensor::splat(b, value, &sizes, ty)
}

/// The tensor type that states what is known of `sizes`.
fn tensor_of<'ir>(element: Type<'ir>, sizes: &[Size<'ir>]) -> Type<'ir> {
    element.tensor(&sizes.iter().map(|size| size.known()).collect::<Vec<_>>())
}

fn cast<'ir>(b: &mut Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if value.ty() == ty { value } else { tensor::cast(b, value, ty) }
}

fn rank(value: Value<'_>) -> usize {
    size::shape(value.ty()).len()
}

/// `value`, with the map that gives each of its dimensions a loop.
fn whole(value: Value<'_>) -> (Value<'_>, AffineMap<'_>) {
    (value, value.ty().context().identity_map(rank(value)))
}

/// `into`, with each element computed from its subscripts.
fn tabulate<'ir>(
    b: &mut Builder<'ir>,
    into: Value<'ir>,
    element: impl FnOnce(&mut Builder<'ir>, &[Value<'ir>]) -> Value<'ir>,
) -> Value<'ir> {
    linalg::nest(b, &[], &[whole(into)], |b, _| {
        let subscripts: Values<'ir> = (0..rank(into) as i64).map(|place| linalg::counter(b, place)).collect();
        Values::from_slice(&[element(b, &subscripts)])
    })[0]
}

/// `into`, with all of `source` put at `offsets`.
fn place<'ir>(b: &mut Builder<'ir>, source: Value<'ir>, into: Value<'ir>, offsets: &[Size<'ir>]) -> Value<'ir> {
    let ((static_offsets, offsets), (static_sizes, sizes)) =
        (size::split(offsets), size::split(&size::measure(b, source)));
    tensor::insert_slice(b, source, into, &offsets, &sizes, &[], static_offsets, static_sizes, vec![1; rank(into)])
}
