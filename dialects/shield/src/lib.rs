//! Keeps upstream's passes from folding the ops whose folders change results.
//!
//! Those passes fold what they meet. They would take `(a - b) + b` and `log(exp(a))` for `a`, and `atan2(0, 0)` for a
//! NaN. A folder learns nothing of an operand that comes from a cast with two inputs, and no pass removes that cast.
//!
//! This crate is internal to Skewer, and may change in any release.

#![forbid(unsafe_code)]

use skewer_framework::{Builder, Failed, Ir, NewOp, Op, TypeKind};

const MARK: &str = "skewer.shield";

/// Runs `passes` with the operands of those ops hidden.
pub fn around(ir: &mut Ir<'_>, passes: impl FnOnce(&mut Ir<'_>) -> Result<(), Failed>) -> Result<(), Failed> {
    let is_needed = ir.edit(|module, builder| {
        let fragile = find(module, is_fragile);
        fragile.iter().for_each(|&op| hide_operands(op, builder));
        find(module, reduces_nothing).into_iter().for_each(|op| reduce_one_row(op, builder));
        Ok(!fragile.is_empty())
    })?;
    passes(ir)?;
    if !is_needed {
        return Ok(());
    }
    ir.edit(|module, builder| {
        for shield in find(module, |op| op.attr(MARK).is_some()) {
            builder.replace(shield, &[shield.operand(0)]);
        }
        Ok(())
    })
}

fn find<'ir>(module: Op<'ir>, test: impl Fn(Op<'ir>) -> bool) -> Vec<Op<'ir>> {
    let mut found = Vec::new();
    module.walk(&mut |op| found.extend(test(op).then_some(op)));
    found
}

fn is_fragile(op: Op<'_>) -> bool {
    // The body of a named op, such as `linalg.matmul`, must stay as it is.
    let is_fixed = |owner: Op<'_>| {
        owner.dialect() == "linalg" && !matches!(owner.name(), "linalg.generic" | "linalg.map" | "linalg.reduce")
    };
    matches!(
        op.name(),
        "complex.add" | "complex.sub" | "complex.mul" | "complex.div" | "complex.exp" | "complex.log" | "math.atan2"
    ) && op.result(0).ty().kind() != TypeKind::Tensor
        && !op.parent().is_some_and(is_fixed)
}

/// The folder takes such a reduction for its source, and so drops the accumulator.
fn reduces_nothing(op: Op<'_>) -> bool {
    op.name() == "vector.multi_reduction"
        && op.attr("reduction_dims").and_then(|dimensions| dimensions.as_ints()).is_some_and(|all| all.is_empty())
        && op.operand(0).ty().lanes().is_some()
}

/// Gives the reduction a new leading dimension of 1 to reduce, which means the same.
fn reduce_one_row<'ir>(op: Op<'ir>, builder: &mut Builder<'ir>) {
    let masking = op.parent().filter(|parent| parent.name() == "vector.mask");
    builder.before(masking.unwrap_or(op));
    for user in masking.into_iter().chain([op]) {
        let row = user.operand(0);
        let shape: Vec<i64> = [1].into_iter().chain(row.ty().shape().into_iter().flatten().flatten()).collect();
        let (operands, results) = (&[row], &[row.ty().element().vector(&shape)]);
        let rows = builder.create(NewOp { name: "vector.shape_cast", operands, results, ..NewOp::default() });
        builder.set_operand(user, 0, rows.result(0));
    }
    builder.set_attr(op, "reduction_dims", Some(op.context().i64_array_attr(&[0])));
}

fn hide_operands<'ir>(op: Op<'ir>, builder: &mut Builder<'ir>) {
    let attributes = &[(MARK, op.context().unit_attr())];
    for index in 0..op.operand_count() {
        let operand = op.operand(index);
        let shield = builder.before(op).create(NewOp {
            name: "builtin.unrealized_conversion_cast",
            operands: &[operand; 2],
            results: &[operand.ty()],
            attributes,
            ..NewOp::default()
        });
        builder.set_operand(op, index, shield.result(0));
    }
}
