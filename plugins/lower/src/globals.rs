//! What no object file can hold, refused once for both back ends.

use rustc_hash::FxHashSet;
use skewer_framework::{Attr, Block};
use skewer_ssa::{Alias, Func, Global};

use crate::Result;

/// An object is padded to the alignment of its data, in memory and on disk.
const GREATEST_ALIGNMENT: u64 = 1 << 28;

/// Checks the globals in the body of a lowered module.
pub fn check(body: Block<'_>) -> Result {
    let globals: Vec<Global<'_>> = body.ops().filter_map(|op| op.cast()).collect();
    let mut thread_locals: FxHashSet<&str> =
        globals.iter().filter(|global| global.thread_local).map(|global| global.sym_name).collect();
    for alias in body.ops().filter_map(|op| op.cast::<Alias<'_>>()) {
        if thread_locals.contains(alias.target.0) {
            thread_locals.insert(alias.sym_name);
        }
    }
    for function in body.ops().filter_map(|op| op.cast::<Func<'_>>()) {
        if function.op.attr("alignment").and_then(Attr::as_unsigned) > Some(GREATEST_ALIGNMENT) {
            let name = function.sym_name;
            return Err(function
                .op
                .location()
                .error(format!("'{name}' has an alignment above the limit of {GREATEST_ALIGNMENT}")));
        }
    }
    for global in &globals {
        let refuse = |problem: String| Err(global.op.location().error(format!("'{}' {problem}", global.sym_name)));
        if global.alignment > GREATEST_ALIGNMENT {
            return refuse(format!("has an alignment above the limit of {GREATEST_ALIGNMENT}"));
        }
        let entries = global.pointers.iter().flatten().filter_map(|pointer| pointer.as_array()).flatten();
        if let Some(name) = entries.filter_map(Attr::as_symbol).find(|name| thread_locals.contains(name)) {
            return refuse(format!("cannot start as the address of '{name}', which differs in each thread"));
        }
    }
    Ok(())
}
