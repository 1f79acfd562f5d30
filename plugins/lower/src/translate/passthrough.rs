//! `ssa` ops that the input has already, and the casts that join them to the rest.

use skewer_framework::{Attr, Block, Builder, NewOp, Op, Region, Type, TypeKind, Values};
use skewer_ssa as ssa;
use skewer_upstream::{builtin, ub};

use super::rules::rules;
use super::{Translator, view, write_body};
use crate::Result;
use crate::unit::{Symbol, Unit};

pub fn has_foreign_ops(function: Op<'_>) -> bool {
    function.region(0).blocks().flat_map(Block::ops).any(|op| op.dialect() != "ssa")
}

/// Checks that the symbols which `op` names exist and fit. Its verifier cannot, as it sees only one function.
pub fn check_symbols<'ir>(unit: &Unit<'ir>, op: Op<'ir>) -> Result {
    let find = |name: &str| unit.symbol(name).ok_or_else(|| op.error(format!("names '{name}', which is not declared")));
    if let Some(call) = op.cast::<ssa::Call<'ir>>() {
        check_call(op, call.callee.0, find(call.callee.0)?)
    } else if let Some(address) = op.cast::<ssa::AddressOf<'ir>>() {
        find(address.symbol.0).map(drop)
    } else if let Some(alias) = op.cast::<ssa::Alias<'ir>>() {
        find(alias.target.0).map(drop)
    } else if let Some(constructor) = op.cast::<ssa::Constructor<'ir>>() {
        check_call(op, constructor.function.0, find(constructor.function.0)?)
    } else if let Some(global) = op.cast::<ssa::Global<'ir>>() {
        let entries = global.pointers.into_iter().flatten().filter_map(Attr::as_array).flatten();
        entries.filter_map(Attr::as_symbol).try_for_each(|name| find(name).map(drop))
    } else {
        op.regions().flat_map(Region::blocks).flat_map(Block::ops).try_for_each(|inner| check_symbols(unit, inner))
    }
}

fn check_call<'ir>(op: Op<'ir>, callee: &str, symbol: Symbol<'ir>) -> Result {
    let ty = symbol.function_type.ok_or_else(|| op.error(format!("names '{callee}', which is no function")))?;
    let (inputs, outputs) = ty.as_function().unwrap_or_default();
    let named = op.operands().take(if symbol.variadic { inputs.len() } else { usize::MAX });
    if named.map(|value| value.ty()).ne(inputs) || op.results().map(|value| value.ty()).ne(outputs) {
        return Err(op.error(format!("does not fit '{callee}', whose type is {ty}")));
    }
    Ok(())
}

/// Translates an `ssa.func` that holds ops of other dialects.
pub fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: Op<'ir>) -> Result {
    let twin =
        builder.create(NewOp { name: source.name(), attributes: &source.attrs(), regions: 1, ..NewOp::default() });
    let function: ssa::Func<'ir> = view(twin)?;
    write_body(unit, builder, function, |translator, arguments| translator.region(source.region(0), arguments, None))
}

rules!(|t, op| {
    builtin::ConversionOfMany as _ => t.conversion_cast(op),
    ub::Poison as _ => t.fill(op, |ty| t.undefined(ty)),
});

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn copy_ssa(&self, op: Op<'ir>) -> Result {
        if let Some(constant) = op.cast::<ssa::Constant<'ir>>() {
            return self.define(op, self.constant(constant.value));
        }
        if op.regions().len() > 0 {
            return Err(op.error("cannot be inside a function"));
        }
        let new = NewOp {
            name: op.name(),
            operands: &self.all(op.operands()),
            results: &self.types_of(op.results())?,
            attributes: &op.attrs(),
            successors: &op.successors().map(|block| self.twin(block)).collect::<Vec<_>>(),
            regions: 0,
        };
        let copy = self.build(|builder| builder.create(new));
        check_symbols(self.unit, copy)?;
        self.define_all(op, &copy.results().collect::<Values<'ir>>())
    }

    /// A cast between types with the same parts, such as a memref and its descriptor, changes nothing.
    ///
    /// A float that the `llvm` dialect lacks, such as `tf32`, counts as its bits.
    fn conversion_cast(&self, op: Op<'ir>) -> Result {
        let stored = |ty: Type<'ir>| match ty.element().kind() {
            TypeKind::OtherFloat(bits @ ..32) => ty.with_element(self.unit.context.int(bits)),
            _ => ty,
        };
        let (parts, types) = (self.all(op.operands()), self.types_of(op.results())?);
        if parts.iter().map(|part| stored(part.ty())).ne(types.iter().copied().map(stored)) {
            return Err(op.error("joins types that do not lower to the same machine values"));
        }
        let converted = parts.into_iter().zip(types).map(|(part, ty)| self.cast(ssa::CastOp::Bitcast, part, ty));
        self.define_all(op, &converted.collect::<Values<'ir>>())
    }
}
