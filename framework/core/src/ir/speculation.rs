//! The ops that MLIR 22 may call speculatable though they can trap. Other dialects are taken at their word.

use super::{AffineExpr, Attr, Op, Value};
use crate::ffi::mlir;

/// Whether `op` reads the descriptor of an unranked memref through its pointer, or promises an alignment.
pub(super) fn relies_on_its_place(op: Op<'_>) -> bool {
    let is_unranked = |operand: Value<'_>| mlir!(mlirTypeIsAUnrankedMemRef(operand.ty().raw));
    op.dialect() == "memref" && (op.name() == "memref.assume_alignment" || op.operands().any(is_unranked))
}

/// Whether `op` divides, and its divisor is not known to be harmless.
pub(super) fn may_divide_by_zero(op: Op<'_>) -> bool {
    match op.name().split_once('.') {
        Some(("affine", "delinearize_index")) => true,
        Some(("affine", _)) => op.attrs().into_iter().any(|(_, attr)| is_semi_affine(attr)),
        Some(
            ("arith", "divsi" | "divui" | "remsi" | "remui" | "ceildivsi" | "ceildivui" | "floordivsi")
            | ("index", "divs" | "divu" | "rems" | "remu" | "ceildivs" | "ceildivu" | "floordivs")
            | ("llvm", "sdiv" | "udiv" | "srem" | "urem")
            | ("llvm", "intr.vp.sdiv" | "intr.vp.udiv" | "intr.vp.srem" | "intr.vp.urem")
            | ("shape", "div")
            | ("tosa", "intdiv")
            // A negative power divides by the base.
            | ("math", "ipowi"),
        ) => {
            let second = op.operands().nth(1).and_then(|operand| operand.constant()?.as_int());
            second.is_none_or(|second| second <= 0)
        }
        _ => false,
    }
}

/// Whether `attr` is a map or a set that multiplies or divides by more than constants.
fn is_semi_affine(attr: Attr<'_>) -> bool {
    let is_semi_affine = |expr: AffineExpr<'_>| !mlir!(mlirAffineExprIsPureAffine(expr.raw));
    attr.as_affine_map().is_some_and(|map| map.results().any(is_semi_affine))
        || attr.as_integer_set().is_some_and(|set| set.constraints().any(|(expr, _)| is_semi_affine(expr)))
}
