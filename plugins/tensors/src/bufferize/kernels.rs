//! Calls of the kernels that `graph` made, which take each tensor as a flat buffer.

use skewer_framework::{Attr, Op, Values};
use skewer_upstream::func;

use super::{Walk, buffers};
use crate::graph::{CALLEE, WRITTEN};
use crate::size::Size;
use crate::support::is_tensor;

impl<'ir> Walk<'_, 'ir> {
    /// `None` if `op` is not such a call.
    pub(super) fn call_kernel(&mut self, op: Op<'ir>) -> Option<()> {
        let (callee, written) = (op.attr(CALLEE)?.as_symbol()?, op.attr(WRITTEN).and_then(Attr::as_ints)?);
        let (mut arguments, mut results) = (Values::new(), Vec::new());
        for (operand, place) in op.operands().zip(0..) {
            if !is_tensor(operand) {
                arguments.push(operand);
                continue;
            }
            let mut tensor = self.whole(self.tensor(operand));
            if written.contains(&place) {
                tensor = self.updatable(tensor);
                results.push(tensor.clone());
            }
            let count = tensor.sizes.iter().fold(Size::Known(1), |count, &size| count.times(self.b, size));
            let flat = tensor.ty.element().memref(&[None]);
            arguments.push(buffers::reinterpret(
                self.b,
                tensor.memref(),
                flat,
                Size::Known(0),
                &[count],
                &[Size::Known(1)],
            ));
        }
        func::call(self.b, callee, &arguments, &[]);
        op.results().zip(results).for_each(|(value, result)| self.define(value, result));
        self.b.erase(op);
        Some(())
    }
}
