//! The rewrites of one tensor op at a time. `skewer-prepare` applies them from its own walk, which folds nothing.

use skewer_framework::{Pattern, Rewrite, Values, pattern};
use skewer_upstream::{arith, bufferization, linalg, tensor, ub};

use super::{assembly, composite};
use crate::size::{self, Size};
use crate::support::{choose, is_tensor};

pub const ALL: &[Pattern] = &[
    expand_generate,
    expand_pad,
    expand_concat,
    expand_gather,
    expand_scatter,
    expand_pack,
    expand_unpack,
    select_by_branch,
    drop_tensor_dealloc,
    read_listed_element,
    poison_to_empty,
];

/// Those that leave simpler IR, and so suit `canonicalize` too.
pub const SIMPLIFYING: &[Pattern] = &[read_listed_element];

/// Writes a `tensor.generate` as a structured op.
#[pattern]
fn expand_generate(op: tensor::Generate<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| assembly::generate(b, &op)))
}

/// Writes a `tensor.pad` as structured ops and slices.
#[pattern]
fn expand_pad(op: tensor::Pad<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| assembly::pad(b, &op)))
}

/// Writes a `tensor.concat` as structured ops and slices.
#[pattern]
fn expand_concat(op: tensor::Concat<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| assembly::concat(b, &op)))
}

/// Writes a `tensor.gather` in terms of single elements.
#[pattern]
fn expand_gather(op: tensor::Gather<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| assembly::gather(b, &op)))
}

/// Writes a `tensor.scatter` in terms of single elements.
#[pattern]
fn expand_scatter(op: tensor::Scatter<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| assembly::scatter(b, &op)))
}

/// Writes a `linalg.pack` in simpler ops.
#[pattern]
fn expand_pack(op: linalg::Pack<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| composite::pack(b, &op)))
}

/// Writes a `linalg.unpack` in simpler ops.
#[pattern]
fn expand_unpack(op: linalg::Unpack<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::replace(move |b| composite::unpack(b, &op)))
}

/// Chooses between two whole tensors with a branch.
#[pattern]
fn select_by_branch(select: arith::Select<'_>) -> Option<Rewrite<'_>> {
    let arith::Select { condition, if_true, if_false, out, .. } = select;
    if !is_tensor(out) || is_tensor(condition) {
        return None;
    }
    Some(Rewrite::replace(move |b| {
        choose(b, condition, &[out.ty()], |_, holds| Values::from_slice(&[if holds { if_true } else { if_false }]))
    }))
}

/// Drops a `bufferization.dealloc_tensor`, since the bufferiser places all frees.
#[pattern]
fn drop_tensor_dealloc(_: bufferization::DeallocTensor<'_>) -> Option<Rewrite<'_>> {
    Some(Rewrite::erase())
}

/// Replaces a read from a `tensor.from_elements` at a constant place by that element.
#[pattern]
fn read_listed_element(extract: tensor::Extract<'_>) -> Option<Rewrite<'_>> {
    let list = extract.tensor.defining_op().filter(|op| op.is::<tensor::FromElements>())?;
    let mut place = 0;
    for (&index, extent) in extract.indices.iter().zip(size::shape(extract.tensor.ty())) {
        place = place * extent? + Size::of(index).known().filter(|index| (0..extent.unwrap_or(0)).contains(index))?;
    }
    Some(Rewrite::with(list.operand(place as usize)))
}

/// Replaces a poison tensor by one whose elements are undefined.
#[pattern]
fn poison_to_empty(poison: ub::Poison<'_>) -> Option<Rewrite<'_>> {
    let ty = poison.out.ty();
    let is_dense_and_static = is_tensor(poison.out) && !ty.is_sparse() && !ty.shape()?.contains(&None);
    is_dense_and_static.then(|| Rewrite::replace(move |b| tensor::empty(b, &[], ty)))
}
