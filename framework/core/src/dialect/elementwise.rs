//! The interface of an op that does the same to each element, and so is vectorised and fused as `arith` is.

use crate::ffi::mlir;
use crate::{Builder, NewOp, Op, Type, TypeKind, Value, Values};

/// A `pure` op on numbers, with one result, that also takes vectors and tensors and does the same to each element.
///
/// Declare it for numbers: its constraints are then applied to the elements. It stays whole while Skewer fuses, tiles
/// and vectorises, and its lowering runs last, on numbers and on vectors. If the lowering does not
/// match a vector, each lane is lowered by itself.
#[crate::interface(name = "skewer.elementwise")]
pub trait Elementwise {
    /// About how many machine instructions it is lowered to. It steers the optimiser, and changes no result.
    fn cost(&self) -> u32 {
        1
    }
}

/// The element of a vector or a tensor; any other type is its own.
pub(super) fn element(ty: Type<'_>) -> Type<'_> {
    if matches!(ty.kind(), TypeKind::Vector | TypeKind::Tensor) { ty.element() } else { ty }
}

/// Checks that the vectors or tensors of `op` all have the shape of its result.
pub(super) fn verify_shapes(op: Op<'_>) -> Result<(), String> {
    let is_plain = op.operand_count() > 0 && op.result_count() == 1 && op.regions().len() == 0;
    crate::require!(is_plain, "is elementwise, so it needs operands, one result and no region");
    let result = op.result(0).ty();
    let is_shaped = |ty: &Type<'_>| element(*ty) != *ty;
    let shaped: Vec<Type> = op.operands().map(Value::ty).filter(is_shaped).collect();
    crate::require!(!is_shaped(&result) || !shaped.is_empty(), "needs an operand of the shape of {result}");
    for ty in shaped {
        crate::require!(ty.kind() == result.kind() && ty.shape() == result.shape(), "cannot map {ty} to {result}");
    }
    Ok(())
}

impl Op<'_> {
    /// The op's [`Elementwise::cost`], if it has that interface, is pure, and works on numbers of up to 64 bits.
    pub fn elementwise_cost(self) -> Option<u32> {
        let rule = self.interface::<dyn Elementwise>()?;
        let is_number = |value: Value<'_>| element(value.ty()).bits().is_some_and(|bits| bits <= 64);
        let fits = verify_shapes(self).is_ok() && self.operands().chain(self.results()).all(is_number);
        (fits && self.is_pure()).then(|| rule.cost())
    }
}

/// The shape of a vector that may be unrolled: one of a fixed size, and of at most 4,096 lanes.
pub(crate) fn unrollable_shape(ty: Type<'_>) -> Option<Vec<i64>> {
    if ty.kind() != TypeKind::Vector || mlir!(mlirVectorTypeIsScalable(ty.raw)) {
        return None;
    }
    let shape: Vec<i64> = ty.shape()?.into_iter().flatten().collect();
    (shape.iter().try_fold(1i64, |lanes, &size| lanes.checked_mul(size))? <= 4096).then_some(shape)
}

/// Replaces an elementwise op on vectors of this `shape` with one op for each lane.
pub(crate) fn unroll<'ir>(op: Op<'ir>, shape: &[i64], builder: &mut Builder<'ir>) {
    let (ty, mut elements) = (op.result(0).ty(), Values::new());
    builder.before(op);
    for mut lane in 0..shape.iter().product() {
        let mut position = shape.to_vec();
        for place in position.iter_mut().rev() {
            (*place, lane) = (lane % *place, lane / *place);
        }
        let attributes = &[("static_position", op.context().i64_array_attr(&position))];
        let pick = |operand: Value<'ir>| {
            if operand.ty().kind() != TypeKind::Vector {
                return operand;
            }
            let (operands, results) = (&[operand], &[operand.ty().element()]);
            builder
                .create(NewOp { name: "vector.extract", operands, results, attributes, ..NewOp::default() })
                .result(0)
        };
        let operands = &op.operands().map(pick).collect::<Values>();
        let (results, attributes) = (&[ty.element()], &op.attrs());
        elements.push(
            builder.create(NewOp { name: op.name(), operands, results, attributes, ..NewOp::default() }).result(0),
        );
    }
    let whole = NewOp { name: "vector.from_elements", operands: &elements, results: &[ty], ..NewOp::default() };
    let whole = builder.create(whole).result(0);
    builder.replace(op, &[whole]);
}
