//! The interface of an op that does the same to each element, and so is vectorised and fused as `arith` is.

use crate::{Builder, NewOp, Op, Type, TypeKind, Value, Values};

/// A `pure` op on numbers, with one result, that also takes vectors and tensors and does the same to each element.
///
/// Declare it for numbers: its constraints are then applied to the elements. It stays whole while Skewer fuses, tiles
/// and vectorises, and its lowering runs last, on numbers and on vectors of one dimension. If the lowering does not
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

/// Replaces an elementwise op on vectors of `lanes` with one op for each lane.
pub(crate) fn unroll<'ir>(op: Op<'ir>, lanes: u32, builder: &mut Builder<'ir>) {
    let (ty, mut elements) = (op.result(0).ty(), Values::new());
    builder.before(op);
    for lane in 0..i64::from(lanes) {
        let attributes = &[("static_position", op.context().i64_array_attr(&[lane]))];
        let pick = |operand: Value<'ir>| {
            if operand.ty().lanes().is_none() {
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
