//! Runs one pattern on one op, for a C++ driver.

use std::cell::RefCell;
use std::ffi::c_void;

use super::PatternDefinition;
use super::bridge::Caller;
use super::budget::{Budget, size, trace};
use crate::{Builder, Op, ffi, scope};

/// Says whether the IR changed.
pub(super) extern "C" fn rewrite(
    definition: *const c_void,
    op: ffi::MlirOperation,
    rewriter: ffi::Rewriter,
    caller: Caller<'_>,
) -> bool {
    // SAFETY: a rule pairs this function with a static definition.
    let pattern = unsafe { &*definition.cast::<PatternDefinition>() };
    let op = Op::wrap(op);
    // Stock `canonicalize` does not say what it holds, so there a pattern reaches only to the function around its op.
    let held = caller.driver.and_then(|_| Op::maybe(ffi::MlirOperation { ptr: caller.serial as *mut c_void }));
    let matches = || (pattern.matches)(op);
    let matched = scope::catch(|| held.map_or_else(|| scope::around(op, matches), |root| scope::within(root, matches)));
    let Some(matched) = matched.transpose() else { return false };
    let root = held.unwrap_or_else(|| scope::isolated_parent(op));
    let permitted = match caller.driver {
        _ if matched.is_err() => true,
        Some(driver) => (driver.permit)(driver.state, ffi::text(pattern.name), op.raw),
        None => permit_in_canonicalize(caller.serial, pattern.name, op, root),
    };
    if !permitted {
        // Dropping a rewrite drops what it captured, which is the plugin's code too.
        drop(scope::catch(|| drop(matched)));
        return false;
    }
    scope::within(root, || {
        let (location, name) = (op.location(), op.name());
        let mut builder = Builder::for_pattern(rewriter, root, op, caller.driver.copied());
        let origin = matched.as_ref().ok().map(|rewrite| rewrite.origin);
        let rewritten = matched.and_then(|rewrite| scope::catch(|| rewrite.run(op, &mut builder)));
        let blame = |problem: String| {
            let culprit = scope::in_plugin(&format!("pattern '{}'", pattern.name));
            match origin.filter(|_| !problem.contains(" (at ")) {
                Some(origin) => format!("{culprit} {problem} (in the rewrite at {origin})"),
                None => format!("{culprit} {problem}"),
            }
        };
        let outcome = match rewritten {
            Ok(Ok(())) => builder.finish_rewrite().map_err(blame),
            Ok(Err(reason)) => Err(format!("'{name}' op cannot be rewritten: {reason}")),
            Err(message) => Err(blame(format!("panicked: {message}"))),
        };
        if let Err(message) = outcome {
            let _ = location.error(message);
            caller.driver.inspect(|driver| (driver.fail)(driver.state));
            builder.abandon();
        }
    });
    true
}

/// What is known here of the `canonicalize` pass that runs on this thread.
#[derive(Default)]
struct Canonicalizing {
    /// The pass, and the op that it works on.
    run: (u64, usize),
    budget: Budget,
    refusals: usize,
}

/// Stock `canonicalize` has no limit, and does not say when it starts or ends. So patterns that go on too long get a
/// warning, and then rest for long enough that it finishes.
fn permit_in_canonicalize(serial: u64, pattern: &str, op: Op<'_>, root: Op<'_>) -> bool {
    thread_local!(static CURRENT: RefCell<Canonicalizing> = RefCell::default());
    CURRENT.with_borrow_mut(|current| {
        let run = (serial, root.raw.ptr.addr());
        if current.run != run {
            *current = Canonicalizing { run, ..Canonicalizing::default() };
        }
        if current.refusals > 0 {
            current.refusals -= 1;
            return false;
        }
        match current.budget.spend(pattern, root) {
            Ok(()) => trace(false, pattern, op),
            Err(message) => {
                op.location().warning(message);
                *current = Canonicalizing { run, budget: Budget::default(), refusals: 16 * size(root) };
            }
        }
        current.refusals == 0
    })
}
