//! How values pass through ops.

use rustc_hash::FxHashMap;
use skewer_framework::smallvec::smallvec;
use skewer_framework::{Op, Use, Value, Values, match_op};
use skewer_upstream::{affine, bufferization, func, linalg, memref, scf, tensor, vector};

use crate::support::is_tensor;

/// The functions of a module, by name.
pub type Functions<'ir> = FxHashMap<&'ir str, func::Func<'ir>>;

/// Whether the op's last operands and its body's last arguments go with its results.
pub fn is_counted_loop(op: Op<'_>) -> bool {
    op.is::<scf::For>() || op.is::<affine::For>() || op.is::<scf::Forall>()
}

/// Whether exactly one of the op's regions runs, once.
pub fn runs_one_region(op: Op<'_>) -> bool {
    let chooses = op.is::<scf::If>() || op.is::<affine::If>() || op.is::<scf::IndexSwitch>();
    let wraps = op.is::<scf::ExecuteRegion>() || op.is::<memref::AllocaScope>() || op.name() == crate::expand::TASK;
    (chooses || wraps) && op.regions().all(|region| region.entry().is_some())
}

/// Whether the op's region only holds its parts, and is no code that runs.
pub fn is_wrapper(op: Op<'_>) -> bool {
    op.is::<scf::InParallel>() || op.is::<vector::Mask>()
}

/// The first value of the carried value that becomes result `index` of a counted loop.
pub fn initial(counted: Op<'_>, index: usize) -> Value<'_> {
    counted.operand(counted.operand_count() - counted.result_count() + index)
}

/// The body's argument for the carried value that becomes result `index` of a counted loop.
pub fn carried(counted: Op<'_>, index: usize) -> Value<'_> {
    let body = counted.region(0).block();
    let counters = if counted.is::<scf::Forall>() { body.argument_count() - counted.result_count() } else { 1 };
    body.argument(counters + index)
}

/// The block arguments and results that control flow may make of an operand.
pub fn receivers(Use { op, index }: Use<'_>) -> Values<'_> {
    if is_counted_loop(op) {
        let Some(index) = (index + op.result_count()).checked_sub(op.operand_count()) else { return Values::new() };
        return smallvec![carried(op, index), op.result(index)];
    }
    if op.is::<scf::While>() {
        return smallvec![op.region(0).block().argument(index)];
    }
    if op.successors().len() > 0 {
        let forwards = |(edge, block): (usize, skewer_framework::Block<'_>)| {
            let range = op.forwarded_operands(edge).filter(|range| range.contains(&index))?;
            (index - range.start < block.argument_count()).then_some((edge, index - range.start))
        };
        let edges = op.successors().enumerate().filter_map(forwards);
        return edges.filter_map(|(edge, place)| Some(op.successors().nth(edge)?.argument(place))).collect();
    }
    let Some(parent) = op.parent().filter(|_| op.is_terminator()) else { return Values::new() };
    if op.is::<scf::Condition>() {
        let Some(index) = index.checked_sub(1) else { return Values::new() };
        smallvec![parent.region(1).block().argument(index), parent.result(index)]
    } else if parent.is::<scf::While>() {
        smallvec![parent.region(0).block().argument(index)]
    } else if is_counted_loop(parent) {
        smallvec![carried(parent, index), parent.result(index)]
    } else {
        parent.results().nth(index).into_iter().collect()
    }
}

/// The parameter that an operand of a call becomes, if the callee has a body.
pub fn parameter<'ir>(used: Use<'ir>, functions: &Functions<'ir>) -> Option<Value<'ir>> {
    let entry = functions.get(used.op.cast::<func::Call>()?.callee.0)?.body.entry()?;
    (entry.argument_count() == used.op.operand_count()).then(|| entry.argument(used.index))
}

/// The tensors whose elements `op` needs. It takes no more than their sizes from any others.
pub fn tensor_operands(op: Op<'_>) -> Values<'_> {
    if is_wrapper(op) {
        let operands = op.region(0).block().ops().flat_map(Op::operands);
        return operands.filter(|&operand| is_tensor(operand) && !operand.is_defined_inside(op)).collect();
    }
    if only_measures(op) { Values::new() } else { op.operands().filter(|&operand| is_tensor(operand)).collect() }
}

pub fn only_measures(op: Op<'_>) -> bool {
    (op.is::<tensor::Dim>() || op.is::<tensor::Rank>()) && op.operand(0).ty().shape().is_some()
}

/// The operand that `result` is an updated form of.
pub fn destination(result: Value<'_>) -> Option<Value<'_>> {
    let op = result.defining_op()?;
    match_op!(op {
        linalg::Structured as it => it.outputs.into_iter().filter(|&output| is_tensor(output)).nth(result.index()),
        tensor::Insert as it => Some(it.into),
        tensor::InsertSlice as it => Some(it.into),
        bufferization::MaterializeInDestination as it => Some(it.into),
        scf::Forall as _ => Some(initial(op, result.index())),
        vector::Mask as it => destination(it.body.block().last()?.operand(result.index())),
        else => super::elements::written_operand(op).map(|index| op.operand(index)),
    })
}

/// Whether the op gives its first operand another shape.
pub fn reshapes(op: Op<'_>) -> bool {
    op.is::<tensor::Cast>()
        || op.is::<tensor::ExpandShape>()
        || op.is::<tensor::CollapseShape>()
        || op.is::<tensor::Reshape>()
}
