//! Which multiplications are fused with the additions that use them.
//!
//! It is decided for a statement, not for each copy of it. Threads move the edges between kernels, vectors and scalar
//! loops, so all of those must round alike.

use skewer_framework::{FastMath, Op, TypeKind};

use skewer_upstream::arith::{FloatBinary, FloatOp};

use super::Settings;

/// `op`, if it is an addition or a subtraction.
pub fn as_sum(op: Op<'_>) -> Option<FloatBinary<'_>> {
    op.cast::<FloatBinary>().filter(|sum| matches!(sum.kind, FloatOp::AddF | FloatOp::SubF))
}

impl Settings {
    /// The multiplication that `op` absorbs, and which of its operands that is.
    pub fn fused_product<'ir>(self, op: Op<'ir>) -> Option<(usize, FloatBinary<'ir>)> {
        let contracts = |op: &FloatBinary<'_>| self.fast_math || op.fastmath.contains(FastMath::CONTRACT);
        let sum = as_sum(op).filter(|sum| self.has_fma && contracts(sum))?;
        let is_fusable = |product: &FloatBinary<'ir>| {
            product.kind == FloatOp::MulF
                && contracts(product)
                && product.op.block() == op.block()
                && matches!(product.out.ty().kind(), TypeKind::F32 | TypeKind::F64)
                && product.out.uses().iter().all(|used| as_sum(used.op).is_some_and(|sum| contracts(&sum)))
        };
        let sides = [(1, sum.rhs), (0, sum.lhs)].into_iter();
        sides.filter_map(|(side, value)| Some((side, value.producer()?))).find(|(_, product)| is_fusable(product))
    }

    /// The additions that absorb `product`.
    pub fn absorbers<'ir>(self, product: Op<'ir>) -> Vec<Op<'ir>> {
        let users = product.results().flat_map(|result| result.uses()).map(|used| used.op);
        users.filter(|&user| self.fused_product(user).is_some_and(|(_, fused)| fused.op == product)).collect()
    }
}
