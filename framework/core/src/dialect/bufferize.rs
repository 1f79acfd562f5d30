//! The interface of an op on tensors that computes in buffers, and the calls of `bridge/bufferize.cpp`.

use crate::ffi::{self, Sink, Slice};
use crate::interface::Implementor;
use crate::{Builder, NewOp, Op, Type, TypeKind, Value, Values, scope};

/// An op on tensors that says how to compute it in buffers. The bufferiser places the allocations, copies and frees.
///
/// Skewer's pipeline asks for it, and so does upstream's `one-shot-bufferize`. The op needs no lowering.
#[crate::interface(name = "skewer.bufferize")]
pub trait Bufferize<'ir> {
    /// Builds the computation, and gives the results that are no tensors, in order.
    ///
    /// `operands` has a memref in the place of each tensor, which must only be read unless a result updates it.
    /// `results` has a memref to fill for each result that is a tensor.
    fn bufferize(&self, b: &mut Builder<'ir>, operands: &[Value<'ir>], results: &[Value<'ir>]) -> Values<'ir>;

    /// The place of the operand that `result` is an update of. Its buffer is then that of the result. By default a
    /// result gets a new buffer, whose elements are undefined.
    fn updated_operand(&self, _result: usize) -> Option<usize> {
        None
    }

    /// One `index` for each `?` in the type of a result that gets a new buffer.
    fn dynamic_sizes(&self, _b: &mut Builder<'ir>, _operands: &[Value<'ir>], _result: usize) -> Values<'ir> {
        Values::new()
    }
}

fn is_tensor(value: &Value<'_>) -> bool {
    value.ty().kind() == TypeKind::Tensor
}

fn rule_of<'ir>(op: Op<'ir>) -> Result<Implementor<'ir, dyn Bufferize<'ir> + 'ir>, String> {
    op.interface().ok_or_else(|| "needs `implements(Bufferize)` in its declaration".into())
}

impl Op<'_> {
    /// Whether the op takes or gives a tensor, and implements [`Bufferize`].
    pub fn can_bufferize(self) -> bool {
        self.operands().chain(self.results()).any(|value| is_tensor(&value)) && rule_of(self).is_ok()
    }

    /// For each result, the operand that [`Bufferize`] says it updates; or what is wrong with that answer.
    pub fn updated_operands(self) -> Result<Vec<Option<usize>>, String> {
        let (rule, mut updated) = (rule_of(self)?, Vec::new());
        for result in self.results() {
            let place = if is_tensor(&result) { rule.updated_operand(result.index()) } else { None };
            if let Some(place) = place {
                let fits = self.operands().nth(place).is_some_and(|operand| operand.ty() == result.ty());
                crate::require!(
                    fits,
                    "result {} has not the type of operand {place}, which it updates",
                    result.index()
                );
                crate::require!(!updated.contains(&Some(place)), "two results update operand {place}");
            }
            updated.push(place);
        }
        Ok(updated)
    }
}

impl<'ir> Builder<'ir> {
    /// Has `op` build its computation on `operands`, by [`Bufferize`]. Gives its results, with a buffer for each tensor.
    ///
    /// This is for a bufferiser. `allocate` makes a buffer for a tensor's type and its dynamic sizes.
    pub fn bufferize(
        &mut self,
        op: Op<'ir>,
        operands: &[Value<'ir>],
        mut allocate: impl FnMut(&mut Self, Type<'ir>, &[Value<'ir>]) -> Value<'ir>,
    ) -> Result<Values<'ir>, String> {
        let (rule, mut buffers) = (rule_of(op)?, Values::new());
        for (result, updated) in op.results().zip(op.updated_operands()?).filter(|(result, _)| is_tensor(result)) {
            if let Some(place) = updated {
                buffers.push(operands[place]);
                continue;
            }
            let ty = result.ty();
            let shape = ty.shape().ok_or_else(|| format!("a new buffer needs a rank, which {ty} lacks"))?;
            let sizes = rule.dynamic_sizes(self.before(op), operands, result.index());
            let wanted = shape.iter().filter(|size| size.is_none()).count();
            crate::require!(sizes.len() == wanted, "`dynamic_sizes` gives {} sizes for {ty}", sizes.len());
            buffers.push(allocate(self.before(op), ty, &sizes));
        }
        let others = rule.bufferize(self.before(op), operands, &buffers);
        self.before(op);
        let wanted = op.results().filter(|result| !is_tensor(result)).map(Value::ty);
        let fits = others.iter().map(|value| value.ty()).eq(wanted);
        crate::require!(fits, "`bufferize` must give one value of its type for each result that is no tensor");
        let (mut buffers, mut others) = (buffers.into_iter(), others.into_iter());
        Ok(op.results().filter_map(|result| if is_tensor(&result) { buffers.next() } else { others.next() }).collect())
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustUpdatedOperand(op: ffi::MlirOperation, result: usize) -> isize {
    let op = Op::wrap(op);
    let updated = scope::guard_silent_hook(op, "bufferisation", || Ok(op.updated_operands()?[result]));
    updated.flatten().map_or(-1, usize::cast_signed)
}

fn allocate<'ir>(builder: &mut Builder<'ir>, tensor: Type<'ir>, sizes: &[Value<'ir>]) -> Value<'ir> {
    let results = &[tensor.element().memref(&tensor.shape().unwrap_or_default())];
    let attributes = &[("operandSegmentSizes", builder.context().i32_array_attr(&[sizes.len() as i32, 0]))];
    builder.create(NewOp { name: "memref.alloc", operands: sizes, results, attributes, ..NewOp::default() }).result(0)
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustBufferize(
    op: ffi::MlirOperation,
    rewriter: ffi::Rewriter,
    operands: Slice<ffi::MlirValue>,
    sink: Sink<ffi::MlirValue>,
) -> bool {
    let op = Op::wrap(op);
    let (root, location, name) = (scope::isolated_parent(op), op.location(), op.name());
    let operands: Values = operands.items().iter().map(|&operand| Value::wrap(operand)).collect();
    scope::within(root, || {
        let mut builder = Builder::for_pattern(rewriter, root, op, None);
        let build = || {
            let results = builder.bufferize(op, &operands, allocate)?;
            // A use of the results has the checks of a rewrite see whether they are in scope.
            let types: Vec<Type> = results.iter().map(|value| value.ty()).collect();
            let name = "builtin.unrealized_conversion_cast";
            let cast = (!results.is_empty())
                .then(|| builder.create(NewOp { name, operands: &results, results: &types, ..NewOp::default() }));
            builder.finish_rewrite()?;
            if let Some(cast) = cast {
                builder.erase(cast);
            }
            Ok(results)
        };
        match scope::catch(build).flatten() {
            Ok(results) => results.iter().for_each(|result| sink.push(result.raw)),
            Err(problem) => {
                let _ = location.error(format!("'{name}' op cannot be bufferised: {problem}"));
                // Upstream's driver stops, but first prints the op.
                builder.keep_erased();
                return false;
            }
        }
        true
    })
}
