//! Makes the copy of a function in which nests are looked for.
//!
//! The copy has small callees inlined and its variables in registers, but its loops as they were written: hoisting and
//! forwarding loads, as LLVM does next, would chain iterations together that are independent in the source.

use std::ffi::CStr;

use crate::flow::Flow;
use crate::ir::edit::Draft;
use crate::ir::{Function, Value};

/// The string attribute of a function whose nests have been raised, or that came from one. It is not searched again.
pub const RAISED: &str = "skewer-raised";
const LARGEST_CALLEE: usize = 80;
/// In bytes. A caller that recurses would have a callee's variables at every level.
const LARGEST_VARIABLE: u64 = 256;
const INLINING_ROUNDS: usize = 6;
/// How many instructions inlining may add to a function.
const MOST_INLINED: usize = 4000;
const PASSES: &CStr = c"sroa,early-cse,instsimplify,simplifycfg,sroa<modify-cfg>,instsimplify,loop-simplify";

/// Attributes that ask for the code as it is written, or for less of it.
#[rustfmt::skip]
const HANDS_OFF: &[&CStr] = &[
    c"optnone", c"minsize", c"naked", c"strictfp", c"noimplicitfloat", c"presplitcoroutine", c"sanitize_address",
    c"sanitize_hwaddress", c"sanitize_memory", c"sanitize_thread", c"sanitize_type", c"sanitize_numerical_stability",
    c"sanitize_realtime", c"sanitize_memtag",
];

/// Why no loop of `function` may be touched. It finishes "the function ...".
pub fn objection(function: Function) -> Option<String> {
    let name = HANDS_OFF.iter().find(|name| function.is_marked(name))?;
    Some(format!("is marked '{}'", name.to_string_lossy()))
}

/// `None` if `original` cannot be copied.
pub fn draft(original: Function) -> Option<Draft> {
    let draft = Draft::of(original)?;
    original.pass_constants_to(draft.function());
    let mut budget = MOST_INLINED;
    for _ in 0..INLINING_ROUNDS {
        let mut afford = |call: &Value| {
            let size =
                call.callee().filter(|&callee| callee != original).and_then(|callee| inlined_size(callee, original));
            size.and_then(|size| budget.checked_sub(size)).map(|left| budget = left).is_some()
        };
        let calls: Vec<Value> = draft.function().instructions().filter(&mut afford).collect();
        if calls.into_iter().filter(|call| call.inline()).count() == 0 {
            break;
        }
    }
    draft.function().split_records();
    draft.function().mark_constant_arguments(true);
    draft.run_passes(PASSES);
    draft.function().mark_constant_arguments(false);
    draft.function().erase_unread_copies();
    Some(draft)
}

/// The size of `callee`, if it is a small function without loops that means the same inside `caller`.
fn inlined_size(callee: Function, caller: Function) -> Option<usize> {
    let size = callee.instructions().take(LARGEST_CALLEE + 1).count();
    let is_fit = (1..=LARGEST_CALLEE).contains(&size)
        && !callee.is_marked(c"noinline")
        && callee.instructions().all(|each| each.stack_bytes() <= LARGEST_VARIABLE)
        && objection(callee).is_none()
        && callee.setting("target-features") == caller.setting("target-features")
        && callee.can_be_inlined(caller)
        && Flow::of(callee)?.loops.is_empty();
    is_fit.then_some(size)
}
