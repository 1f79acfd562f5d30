//! What Cranelift makes of the attributes that harden or shape a function's code.

use skewer_framework::{Failed, Op};
use skewer_ssa as ssa;

use crate::{Options, refuse};

/// Each is true of all our code, or is seen to by `translate`.
const KEPT: [&str; 8] = [
    "frame-pointer",
    "nobuiltin",
    "nocf_check",
    "noredzone",
    "ssp",
    "sspreq",
    "sspstrong",
    "stack-protector-buffer-size",
];

/// How the names of the protections of control flow start. The loader of a program switches them on, by notes in its
/// objects, so they ask nothing of code that is compiled into a running one.
const NOTED: [&str; 5] = [
    "cf-protection-",
    "branch-target-enforcement",
    "branch-protection-",
    "guarded-control-stack",
    "sign-return-address",
];

/// Refuses what the function or module `op` asks for, unless its code will have it.
pub fn check(op: Op<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let is_kept = |name: &str| {
        KEPT.contains(&name)
            || name.starts_with("no-builtin")
            || options.is_for_jit && NOTED.iter().any(|start| name.starts_with(start))
    };
    match ssa::llvm_attributes(op).into_iter().find(|(name, value)| !is_kept(name) && value.as_str() != Some("none")) {
        Some((name, _)) => Err(refuse(op, &format!("with the attribute '{name}'"))),
        None => Ok(()),
    }
}

/// Whether `function` checks a canary before it returns.
pub fn wants_canary(function: Op<'_>, has_allocas: bool) -> bool {
    let wants = |name: &str| name == "sspreq" || has_allocas && matches!(name, "ssp" | "sspstrong");
    ssa::llvm_attributes(function).into_iter().any(|(name, _)| wants(name))
}
