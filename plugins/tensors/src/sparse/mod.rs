//! Sparse tensors, which upstream's passes lower.
//!
//! Those passes fold whatever they meet, so they see no function of the program. Each op on a sparse tensor moves to a
//! function of its own, its kernel, in a nested module, and is replaced by a call. The kernels come back with a few
//! buffers and their sizes for each sparse tensor. To `bufferize` these parts are one tensor, which it copies and frees
//! as it does any other.

mod admission;
mod adopt;
mod kernels;
mod ops;
mod term;

use rustc_hash::FxHashSet;
use skewer_framework::{Builder, Ir, Op, Pass, Type, Value, Values, match_op};
use skewer_upstream::{arith, bufferization, linalg, tensor};

pub use self::adopt::adopt;
use self::kernels::Kernels;
use crate::size::{self, Size};
use crate::support::{blocks_of, boolean, rebuild};
use crate::{Result, expand, prepare};

/// Turns each structured op that it understands into loops over the stored elements.
const SPARSIFY: &str = "pre-sparsification-rewrite,empty-tensor-to-alloc-tensor,sparse-reinterpret-map,sparsification";
const STAGES: [&str; 4] = [
    SPARSIFY,
    "func.func(stage-sparse-ops),lower-sparse-ops-to-foreach{enable-runtime-library=false},\
     sparse-reinterpret-map{scope=except-generic},func.func(lower-sparse-foreach-to-scf)",
    "sparse-tensor-codegen,sparse-buffer-rewrite",
    "sparse-storage-specifier-to-llvm",
];

const LOAD_DIALECTS: &str = "skewer-load-sparse-dialects";

/// A pass that only loads the dialects whose ops upstream's passes create without saying so.
pub fn loader() -> Pass {
    Pass::new(LOAD_DIALECTS, "Load the dialects that sparse tensors are lowered to", |_, _| Ok(()))
        .uses(&["llvm", "vector"])
}

pub fn lower(ir: &mut Ir<'_>) -> Result {
    ir.run_pipeline(LOAD_DIALECTS)?;
    ir.edit(|root, b| {
        let mut kernels = Kernels::create(root, b);
        for op in sparse_ops(root) {
            simplify(b.before(op), op)?;
        }
        kernels.protect_regions(b);
        for nest in sparse_ops(root).into_iter().filter_map(Op::cast::<linalg::Structured>) {
            match admission::admit(b.before(nest.op), &nest) {
                Ok(admitted) => kernels.try_out(b, admitted),
                Err(reason) => densify(b, nest.op, reason)?,
            }
        }
        Ok(())
    })?;
    run_on_kernels(ir, SPARSIFY)?;
    ir.edit(|root, b| {
        let mut kernels = Kernels::find(root).expect("the kernels are still there");
        for op in kernels.call_those_that_passed(b) {
            densify(b, op, "no order of its loops suits the formats")?;
        }
        for op in sparse_ops(root).into_iter().filter(|&op| !has_kernel(op) && needs_elements(op)) {
            densify(b, op, "it has no sparse form")?;
        }
        sparse_ops(root).into_iter().filter(|&op| has_kernel(op)).for_each(|op| kernels.outline(b, op));
        kernels.ask_for_layouts(b);
        Ok(())
    })?;
    STAGES.into_iter().try_for_each(|stage| run_on_kernels(ir, stage))
}

fn run_on_kernels(ir: &mut Ir<'_>, passes: &str) -> Result {
    ir.run_pipeline(&format!("builtin.module(builtin.module({passes}))"))?;
    ir.verify()
}

fn is_sparse(value: Value<'_>) -> bool {
    value.ty().is_sparse()
}

/// The ops of the program that have to do with sparse tensors, but for the scalar ones in structured ops.
fn sparse_ops(root: Op<'_>) -> Vec<Op<'_>> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for body in prepare::bodies(root) {
        body.walk(&mut |op| {
            let is_scalar = op.is_terminator() || op.regions().len() > 0 && !op.is::<ops::Foreach>();
            let is_own = op.dialect() == "sparse_tensor" && !is_scalar;
            if (is_own || op.operands().chain(op.results()).any(is_sparse)) && seen.insert(op) {
                found.push(op);
            }
        });
    }
    found
}

/// Whether upstream lowers `op`, which is not a structured op.
fn has_kernel(op: Op<'_>) -> bool {
    match_op!(op {
        bufferization::AllocTensor as it => it.copy.is_none(),
        tensor::Empty as _ => true,
        tensor::Dim as _ => true,
        tensor::Insert as _ => true,
        tensor::Cast as it => it.source.ty().encoding() == it.out.ty().encoding(),
        tensor::ExtractSlice as it => is_sparse(it.out) && it.source.ty().encoding() != it.out.ty().encoding() && is_sparse(it.source),
        tensor::Reshape as it => is_sparse(it.source) && is_sparse(it.out) && !size::shape(it.out.ty()).contains(&None),
        tensor::ExpandShape as _ => true,
        tensor::CollapseShape as _ => true,
        else => op.dialect() == "sparse_tensor" && !op.is_terminator(),
    })
}

/// Whether `op` does more with a tensor than pass it on.
fn needs_elements(op: Op<'_>) -> bool {
    matches!(op.dialect(), "tensor" | "linalg" | "vector" | "bufferization")
        && !op.is::<bufferization::AllocTensor>()
        && !op.is::<tensor::Rank>()
        && !op.is::<tensor::ParallelInsertSlice>()
}

fn dense_type(ty: Type<'_>) -> Type<'_> {
    if ty.is_sparse() { ty.element().tensor(&size::shape(ty)) } else { ty }
}

fn convert<'ir>(b: &mut Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    if value.ty() == ty { value } else { ops::convert(b, value, ty) }
}

/// Runs `op` on dense copies of its tensors.
fn densify<'ir>(b: &mut Builder<'ir>, op: Op<'ir>, reason: &str) -> Result {
    let mut is_semiring = false;
    blocks_of(op).flat_map(|block| block.ops()).for_each(|inner| is_semiring |= admission::is_semiring(inner));
    if is_semiring {
        return Err(op.error(format!("tells stored elements from others, but {reason}")));
    }
    op.location().remark(format!("'{}' runs on dense copies of its sparse tensors: {reason}", op.name()));
    b.before(op);
    let operands: Values<'ir> = op.operands().map(|operand| convert(b, operand, dense_type(operand.ty()))).collect();
    let dense = rebuild(b, op, &operands, &op.results().map(|result| dense_type(result.ty())).collect::<Vec<_>>());
    let results: Values<'ir> = dense.results().zip(op.results()).map(|(new, old)| convert(b, new, old.ty())).collect();
    b.replace(op, &results);
    Ok(())
}

/// Rewrites the ops that make no sense in a function of their own.
fn simplify<'ir>(b: &mut Builder<'ir>, op: Op<'ir>) -> Result {
    let one = |value: Value<'ir>| Values::from_slice(&[value]);
    let results = match_op!(op {
        bufferization::DeallocTensor as _ => Values::new(),
        ops::Expand as it => row_buffers(b, it),
        ops::Convert as it => match it.source.ty() == it.out.ty() {
            true => one(it.source),
            false => return Ok(()),
        },
        arith::Constant as it => {
            let elements = it.value.as_splat().map(|element| vec![element]).or_else(|| it.value.elements());
            let elements = elements.filter(|_| it.out.ty().element().bits().is_some());
            let dense = dense_type(it.out.ty()).dense_attr(&elements.ok_or_else(|| op.error("must be dense, and then converted"))?);
            let dense = arith::constant(b, dense);
            one(convert(b, dense, it.out.ty()))
        },
        linalg::Structured as it => match admission::fills_with_zero(&it) {
            true => one(all_zero(b, it.outputs[0])),
            false => return Ok(()),
        },
        else => match expand::is_elementwise(op) {
            true => expand::elementwise(b, op)?,
            false => return Ok(()),
        },
    });
    b.replace(op, &results);
    Ok(())
}

/// A sparse tensor of the type and sizes of `like` that stores nothing.
fn all_zero<'ir>(b: &mut Builder<'ir>, like: Value<'ir>) -> Value<'ir> {
    if kernels::is_new(like) {
        return like;
    }
    let sizes = size::measure(b, like);
    expand::empty(b, like.ty(), &sizes)
}

/// The results of `sparse_tensor.expand`, as buffers that are freed like those of any tensor.
fn row_buffers<'ir>(b: &mut Builder<'ir>, expand: ops::Expand<'ir>) -> Values<'ir> {
    let compress =
        expand.values.uses().into_iter().map(|used| used.op).find(|op| op.name() == "sparse_tensor.compress");
    // A `compress` has four buffers and counts, the tensor, and a coordinate for each level but the last.
    let last = compress.map_or(size::shape(expand.tensor.ty()).len().saturating_sub(1), |op| op.operand_count() - 5);
    let last = Size::Known(last as i64).value(b);
    let (length, element) = (ops::lvl(b, expand.tensor, last), expand.values.ty().element());
    let (no, count) = (boolean(b, false), arith::index(b, 0));
    let zero = admission::zero(b, element);
    let mut buffer = |value: Value<'ir>, result: Value<'ir>| {
        let row = tensor::splat(b, value, &[length], value.ty().tensor(&[None]));
        bufferization::to_buffer(b, row, false, result.ty())
    };
    Values::from_slice(&[buffer(zero, expand.values), buffer(no, expand.filled), buffer(count, expand.added), count])
}
