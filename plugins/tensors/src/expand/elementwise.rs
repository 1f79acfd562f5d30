//! Ops of `arith` and `math`, and the elementwise ops of plugins, on whole tensors.

use skewer_framework::{Builder, NewOp, Op, Type, Value, Values};
use skewer_upstream::{arith, builtin, linalg, tensor};

use super::{empty, rank, whole};
use crate::Result;
use crate::size;
use crate::support::is_tensor;

pub fn is_elementwise(op: Op<'_>) -> bool {
    let keeps_shape = || {
        let is_alike =
            |operand: Value<'_>| is_tensor(operand) && size::shape(operand.ty()) == size::shape(op.result(0).ty());
        op.operand_count() == 1 && op.result_count() == 1 && is_alike(op.operand(0))
    };
    let picks_whole = || op.is::<arith::Select>() && !is_tensor(op.operand(0));
    let maps = matches!(op.dialect(), "arith" | "math")
        || op.is::<tensor::Bitcast>()
        || op.is::<builtin::UnrealizedConversionCast>() && keeps_shape()
        || op.elementwise_cost().is_some();
    maps && op.results().any(is_tensor) && op.operands().any(is_tensor) && !picks_whole()
}

/// Builds a `linalg.generic` whose body is `op` on scalars.
pub fn rewrite<'ir>(b: &mut Builder<'ir>, op: Op<'ir>) -> Result<Values<'ir>> {
    let shaped: Vec<Value<'ir>> = op.operands().filter(|&operand| is_tensor(operand)).collect();
    if shaped.iter().copied().chain(op.results()).any(|value| value.ty().shape().is_none()) {
        return Err(op.error("needs tensors of known rank"));
    }
    let sizes = size::measure(b, shaped[0]);
    let outputs: Vec<_> = op.results().map(|result| whole(empty(b, result.ty(), &sizes))).collect();
    let scalar = b.context().projection_map(rank(shaped[0]), []);
    let inputs: Vec<_> = op.operands().map(|it| if is_tensor(it) { whole(it) } else { (it, scalar) }).collect();
    let results: Vec<Type<'ir>> = op.results().map(|result| result.ty().element()).collect();
    Ok(linalg::nest(b, &inputs, &outputs, |b, elements| {
        let operands = &elements[..inputs.len()];
        if op.is::<tensor::Bitcast>() {
            return Values::from_slice(&[bitcast(b, operands[0], results[0])]);
        }
        let (attributes, results) = (&op.attrs(), &results);
        b.create(NewOp { name: op.name(), operands, results, attributes, ..NewOp::default() }).results().collect()
    }))
}

/// `arith.bitcast` takes no integer that has a sign.
fn bitcast<'ir>(b: &mut Builder<'ir>, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
    let signless = |ty: Type<'ir>| ty.bits().filter(|_| ty.is_int()).map_or(ty, |bits| ty.context().int(bits));
    let resign = |b: &mut Builder<'ir>, value: Value<'ir>, ty| {
        if value.ty() == ty { value } else { builtin::unrealized_conversion_cast(b, value, ty) }
    };
    let bits = resign(b, value, signless(value.ty()));
    let cast = arith::cast(b, arith::CastOp::Bitcast, bits, signless(ty));
    resign(b, cast, ty)
}
