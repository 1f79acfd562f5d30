//! Who may write, and who frees, the buffers that tensors become.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, Builder, Ir, Op, Position, Type, TypeKind, Value};
use skewer_upstream::{func, memref};

use crate::Result;
use crate::prepare::is_tensor;

/// Tells upstream's passes to leave an allocation or a deallocation to the program.
const MANUAL: &str = "bufferization.manual_deallocation";
const TRACK_OWNERSHIP: &str =
    "ownership-based-buffer-deallocation,buffer-deallocation-simplification,bufferization-lower-deallocations";
const ESCAPED: &str = "this tensor's buffer is not freed: it leaves its block, and the module also has memrefs or \
    branches that hide who owns it";
/// The dialects whose ops tell upstream's analysis what they do with buffers.
const UNDERSTOOD: &[&str] = &[
    "affine",
    "arith",
    "bufferization",
    "builtin",
    "func",
    "linalg",
    "memref",
    "scf",
    "tensor",
    "transform",
    "vector",
];

fn is_buffer(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef)
}

/// A tensor is a value, so where a call crosses the module's edge the callee does not write to it, unless it says so.
pub fn protect_arguments<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) {
    let context = module.context();
    for function in module.region(0).block().ops().filter_map(Op::cast::<func::Func<'ir>>) {
        let (inputs, _) = function.function_type.as_function().unwrap_or_default();
        let mark = match (function.body.entry(), function.sym_visibility) {
            _ if !inputs.iter().any(|&ty| is_tensor(ty)) => continue,
            (None, _) => ("bufferization.access", context.string_attr("read")),
            (Some(_), None | Some("public")) => ("bufferization.writable", context.int(1).int_attr(0)),
            _ => continue,
        };
        let given = function.op.attr("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
        let marked = inputs.into_iter().enumerate().map(|(index, ty)| {
            let mut entries = given.get(index).and_then(|entries| entries.as_dictionary()).unwrap_or_default();
            if is_tensor(ty) && entries.iter().all(|(name, _)| *name != mark.0) {
                entries.push(mark);
            }
            context.dictionary_attr(&entries)
        });
        builder.set_attr(function.op, "arg_attrs", Some(context.array_attr(&marked.collect::<Vec<_>>())));
    }
}

/// How far the new buffers of a module can be followed.
#[derive(Clone, Copy)]
enum Tracking {
    /// Through loops, branches and calls.
    Everywhere,
    /// Within the block that makes each.
    WithinBlocks,
    /// Not at all: the program may be freeing them itself.
    Nowhere,
}

/// Runs the passes `bufferize`, and frees what they allocate.
pub fn with_freeing(ir: &mut Ir<'_>, bufferize: &str) -> Result {
    let tracking = ir.edit(|module, builder| Ok(take_over(module, builder)))?;
    ir.run_pipeline(bufferize)?;
    match tracking {
        Tracking::Everywhere => {
            ir.edit(|module, builder| {
                free_unshared_buffers(module, builder);
                Ok(())
            })?;
            ir.run_pipeline(TRACK_OWNERSHIP)
        }
        Tracking::WithinBlocks => ir.edit(|module, builder| {
            free_local_buffers(module, builder);
            Ok(())
        }),
        Tracking::Nowhere => Ok(()),
    }
}

/// Marks the program's own buffers, and drops its requests to free tensors, since that is now done for it.
fn take_over<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) -> Tracking {
    let (mut exposure, mut frees, mut tracking, mut requests) = (None, false, Tracking::Everywhere, Vec::new());
    module.walk(&mut |op| {
        match op.name() {
            "memref.alloc" | "memref.dealloc" => builder.set_attr(op, MANUAL, Some(module.context().unit_attr())),
            "bufferization.to_buffer" => exposure = Some(op),
            "bufferization.dealloc_tensor" => requests.push(op),
            _ => {}
        }
        frees |= op.is::<memref::Dealloc<'ir>>();
        if defeats_analysis(op) {
            tracking = Tracking::WithinBlocks;
        }
    });
    if let Some(exposure) = exposure.filter(|_| frees) {
        exposure.location().remark("buffers made for tensors are not freed: the program may free this one itself");
        return Tracking::Nowhere;
    }
    requests.into_iter().for_each(|request| builder.erase(request));
    tracking
}

/// Whether upstream's analysis would refuse `op`, or would take a buffer of the program's for its own.
fn defeats_analysis(op: Op<'_>) -> bool {
    if let Some(function) = op.cast::<func::Func<'_>>()
        && function.function_type.as_function().is_some_and(|(_, results)| results.into_iter().any(is_buffer))
    {
        return true;
    }
    let touches_buffers = op.operands().chain(op.results()).any(|value| is_buffer(value.ty()));
    let is_opaque = !UNDERSTOOD.contains(&op.dialect()) && (touches_buffers || op.regions().len() > 0);
    let allocates =
        matches!(op.name(), "memref.realloc" | "bufferization.clone" | "bufferization.dealloc" | "memref.alloca_scope");
    is_opaque
        || allocates
        || op.successors().len() > 0
        || op.operands().enumerate().any(|(index, value)| is_buffer(value.ty()) && lets_escape(op, index))
}

/// Whether the buffer that is operand `index` of `op` may be reached afterwards other than through a result.
fn lets_escape(op: Op<'_>, index: usize) -> bool {
    match op.name() {
        "memref.store" | "affine.store" => index == 0,
        "memref.extract_aligned_pointer_as_index" | "builtin.unrealized_conversion_cast" => true,
        _ => false,
    }
}

/// The allocations that bufferization made.
fn new_buffers(module: Op<'_>) -> impl Iterator<Item = memref::Allocate<'_>> {
    let all = module.find_all::<memref::Allocate<'_>>().into_iter();
    all.filter(|allocation| allocation.kind == memref::AllocOp::Alloc && allocation.op.attr(MANUAL).is_none())
}

type Order<'ir> = FxHashMap<Op<'ir>, usize>;

fn order_of(module: Op<'_>) -> Order<'_> {
    let mut order = Order::default();
    module.walk(&mut |op| _ = order.insert(op, order.len()));
    order
}

/// Frees each buffer that goes by one name right after its last use.
///
/// Upstream's passes would keep it to the end of its block, and compare it with every other buffer there.
fn free_unshared_buffers<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) {
    let (order, mark) = (order_of(module), Some(module.context().unit_attr()));
    let may_rename = |op: Op<'ir>| {
        op.is_terminator()
            || (op.regions().len() > 0 && op.dialect() != "linalg")
            || op.results().any(|it| is_buffer(it.ty()))
    };
    for allocation in new_buffers(module).filter(|it| !it.memref.uses().iter().any(|used| may_rename(used.op))) {
        if let Some(last) = last_user(allocation.memref, allocation.op, &order) {
            let release = builder.at(Position::after(last), |builder| memref::dealloc(builder, allocation.memref));
            [allocation.op, release].into_iter().for_each(|op| builder.set_attr(op, MANUAL, mark));
        }
    }
}

fn free_local_buffers<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>) {
    let order = order_of(module);
    for allocation in new_buffers(module) {
        match last_user(allocation.memref, allocation.op, &order) {
            Some(last) => {
                builder.at(Position::after(last), |builder| memref::dealloc(builder, allocation.memref));
            }
            None => allocation.op.location().remark(ESCAPED),
        }
    }
}

/// The last op in the block of `allocation` that uses `buffer` or a view of it; `None` if one may outlive the block.
fn last_user<'ir>(buffer: Value<'ir>, allocation: Op<'ir>, order: &Order<'ir>) -> Option<Op<'ir>> {
    let block = allocation.block()?;
    let (mut pending, mut seen, mut users) = (vec![buffer], FxHashSet::default(), FxHashSet::default());
    while let Some(alias) = pending.pop() {
        for user in alias.uses() {
            let outermost = std::iter::once(user.op).chain(user.op.ancestors()).find(|op| op.block() == Some(block))?;
            if outermost.is_terminator() || lets_escape(user.op, user.index) || !UNDERSTOOD.contains(&user.op.dialect())
            {
                return None;
            }
            users.insert(outermost);
            // Any buffer that the user, or the op that it yields to, defines may be a view.
            let carrier = if user.op.is_terminator() { user.op.parent()? } else { user.op };
            let arguments = carrier.regions().flat_map(|region| region.blocks()).flat_map(|block| block.arguments());
            pending.extend(
                carrier.results().chain(arguments).filter(|&value| is_buffer(value.ty()) && seen.insert(value)),
            );
        }
    }
    Some(users.into_iter().max_by_key(|user| order.get(user)).unwrap_or(allocation))
}
