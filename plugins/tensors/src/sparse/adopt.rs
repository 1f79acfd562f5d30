//! Brings the lowered kernels back to the program's module.

use skewer_framework::{Attr, Block, Builder, Op, Type, Value};
use skewer_upstream::{bufferization, func, memref};

use super::kernels::{Kernels, PROBE, functions_in};
use crate::Result;
use crate::bufferize::{Layouts, TAKES, VIEWS};
use crate::support::is_memref;

fn parameters<'ir>(function: &func::Func<'ir>) -> Vec<Type<'ir>> {
    function.function_type.as_function().unwrap_or_default().0
}

/// Moves the lowered kernels to the program's module. Calls of them are valid again once it is bufferised.
pub fn adopt<'ir>(root: Op<'ir>, b: &mut Builder<'ir>) -> Result<Layouts<'ir>> {
    let Some(kernels) = Kernels::find(root) else { return Ok(Layouts::default()) };
    let (outer, inner, mut layouts) =
        (functions_in(kernels.outer()), functions_in(kernels.inner()), Layouts::default());
    for probe in outer.values().filter(|function| function.op.attr(PROBE).is_some()) {
        layouts.0.insert(parameters(probe)[0], parameters(&inner[probe.sym_name]));
        b.erase(probe.op);
    }
    for op in kernels.inner().ops() {
        let lowered = op.cast::<func::Func>();
        if let Some((lowered, declared)) = lowered.and_then(|it| Some((it, outer.get(it.sym_name)?))) {
            let Some(entry) = lowered.body.entry() else { continue };
            if declared.op.attr(TAKES).is_none() {
                return Err(declared.op.error("has the name of a function that sparse tensors need"));
            }
            let taken = taken_parts(declared, &layouts);
            b.set_attr(op, TAKES, Some(b.context().i64_array_attr(&taken)));
            b.set_attr(op, VIEWS, declared.op.attr(VIEWS));
            keep_contract(b, op, entry, &taken);
            b.erase(declared.op);
        }
        b.before(kernels.nest).move_here(op);
    }
    b.erase(kernels.nest);
    Ok(layouts)
}

/// The places, among the parts of all parameters, of those that the declared kernel takes.
fn taken_parts<'ir>(declared: &func::Func<'ir>, layouts: &Layouts<'ir>) -> Vec<i64> {
    let taken = declared.op.attr(TAKES).and_then(Attr::as_ints).unwrap_or_default();
    let owners = parameters(declared).into_iter().zip(0..).flat_map(|(ty, owner)| vec![owner; layouts.parts(ty).len()]);
    owners.zip(0..).filter(|(owner, _)| taken.contains(owner)).map(|(_, place)| place).collect()
}

/// Keeps a kernel from freeing what it was lent, and from giving that back as its own.
fn keep_contract<'ir>(b: &mut Builder<'ir>, kernel: Op<'ir>, entry: Block<'ir>, taken: &[i64]) {
    let is_lent = |mut buffer: Value<'ir>| {
        while let Some(cast) = buffer.producer::<memref::Cast>() {
            buffer = cast.source;
        }
        is_memref(buffer) && buffer.argument_of() == Some(entry) && !taken.contains(&(buffer.index() as i64))
    };
    kernel.find_all::<memref::Dealloc>().into_iter().filter(|it| is_lent(it.memref)).for_each(|it| b.erase(it.op));
    for end in kernel.find_all::<func::Return>().into_iter().filter(|_| kernel.attr(VIEWS).is_none()) {
        for (index, &buffer) in end.values.iter().enumerate().filter(|(_, buffer)| is_lent(**buffer)) {
            let copy = bufferization::clone_buffer(b.before(end.op), buffer, buffer.ty());
            b.set_operand(end.op, index, copy);
        }
    }
}
