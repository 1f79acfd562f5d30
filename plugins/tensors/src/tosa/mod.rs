//! Lowers `tosa` to `linalg`, `tensor` and `scf`.

use skewer_framework::Ir;

use crate::Result;

const TOSA: &str = "func.func(tosa-optional-decompositions,tosa-infer-shapes,tosa-make-broadcastable,\
    tosa-to-linalg-named,tosa-to-linalg),tosa-to-scf,tosa-to-arith{include-apply-rescale=true},tosa-to-tensor,cse";

pub fn lower(ir: &mut Ir<'_>) -> Result {
    ir.run_pipeline(TOSA)
}
