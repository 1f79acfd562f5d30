//! `llvm.func` and `llvm.call`.

use skewer_framework::{Builder, LlvmType, Op, Type, Value, Values};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::llvm;

use super::{Passing, attributes, symbol};
use crate::translate::{Translator, write_body};
use crate::unit::{self, Unit};
use crate::{CALLS_RETURN_TWICE, Result};

struct Signature<'ir> {
    inputs: Vec<Type<'ir>>,
    /// One type, or none for `void`.
    results: Vec<Type<'ir>>,
    variadic: bool,
}

impl<'ir> Signature<'ir> {
    fn of(op: Op<'ir>, ty: Type<'ir>) -> Result<Self> {
        let Some(LlvmType::Function { inputs, result, variadic }) = ty.as_llvm() else {
            return Err(op.error("has no function type"));
        };
        Ok(Self {
            inputs,
            results: if result.as_llvm() == Some(LlvmType::Void) { Vec::new() } else { vec![result] },
            variadic,
        })
    }
}

/// flang declares and calls some intrinsics as if they were functions.
fn is_intrinsic(name: &str) -> bool {
    name.starts_with("llvm.")
}

pub fn is_variadic(function: llvm::Func<'_>) -> Result<bool> {
    Signature::of(function.op, function.function_type).map(|signature| signature.variadic)
}

pub fn machine_type<'ir>(
    unit: &Unit<'ir>,
    llvm::Func { op: function, function_type, .. }: llvm::Func<'ir>,
) -> Result<Type<'ir>> {
    let Signature { inputs, results, .. } = Signature::of(function, function_type)?;
    let passing = Passing::of(unit, function, None, &inputs, &results)?;
    Ok(unit.context.function(&passing.inputs, &unit.flatten(results, function.location())?))
}

pub(super) fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: llvm::Func<'ir>) -> Result {
    let llvm::Func { op: source, sym_name: name, function_type, body } = source;
    let Signature { inputs, results, variadic } = Signature::of(source, function_type)?;
    let has_body = body.entry().is_some() && !symbol::is_copy(source);
    if !has_body && is_intrinsic(name) {
        return Ok(());
    }
    let mut passing = Passing::of(unit, source, None, &inputs, &results)?;
    let linkage = symbol::linkage(source, has_body)?.unwrap_or(Linkage::External);
    let ty = unit.context.function(&passing.inputs, &unit.flatten(results.iter().copied(), source.location())?);
    let function = ssa::func(builder, name, linkage, ty, variadic);
    builder.set_attr(function.op, "skewer.signature", Some(unit.context.function(&inputs, &results).to_attr()));
    attributes::carry_over(unit, builder, source, function, &mut passing.abi)?;
    passing.abi.write(builder, function.op);
    symbol::place(unit, builder, source, function.op, has_body)?;
    if !has_body {
        return Ok(());
    }
    write_body(unit, builder, function, |translator, arguments| {
        translator.region(body, &translator.recover(&passing, arguments)?, None)
    })
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn llvm_call(&self, call: llvm::AnyCall<'ir>) -> Result {
        let (op, mut given, name) = (call.op, call.operands, call.callee.map(|symbol| symbol.0));
        if let Some(intrinsic) = name.filter(|name| is_intrinsic(name)) {
            return self.named_intrinsic(op, intrinsic);
        }
        if let Some(tag) = call.op_bundle_tags.unwrap_or_default().first() {
            return Err(op.error(format!("has the operand bundle {tag}, which is not supported")));
        }
        let pointer = name.is_none().then(|| given.remove(0));
        // A call whose type is not its callee's names that through its address.
        let addressed = pointer.and_then(|pointer| pointer.producer::<llvm::AddressOf<'ir>>());
        let symbol = name.or(addressed.map(|address| address.global_name.0)).and_then(|name| self.unit.symbol(name));
        let callee = symbol.and_then(|symbol| symbol.source).filter(|source| source.is::<llvm::Func<'ir>>());

        let types = |values: &[Value<'ir>]| values.iter().map(|value| value.ty()).collect::<Vec<_>>();
        let (inputs, outputs) = (types(&given), types(&op.results().collect::<Values<'ir>>()));
        let mut passing = Passing::of(self.unit, op, callee.filter(|_| name.is_some()), &inputs, &outputs)?;
        passing.abi.must_tail = call.tail == Some(llvm::TailCall::Must);
        if passing.abi.must_tail && passing.spills() {
            return Err(op.error("must be a tail call, so it cannot pass an array on the stack"));
        }
        passing.abi.returns_twice = callee.is_some_and(|callee| attributes::has(callee, "returns_twice"))
            || op
                .ancestors()
                .any(|caller| caller.is::<llvm::Func<'ir>>() && attributes::has(caller, CALLS_RETURN_TWICE));

        let (arguments, results) = (self.arrange(&passing, &given)?, self.types_of(op.results())?);
        let fixed = match call.var_callee_type {
            Some(ty) => Some(passing.machine_count(Signature::of(op, ty)?.inputs.len()) as u32),
            None => None,
        };
        let call = match (name, pointer) {
            (Some(name), _) if symbol.is_some_and(|symbol| fits(&symbol, &passing.inputs)) => {
                self.build(|builder| ssa::call(builder, name, &arguments, &results)).op
            }
            _ => {
                let address = pointer.map_or_else(|| self.address_of(name.unwrap_or_default()), |it| self.one(it));
                self.build(|builder| ssa::call_indirect(builder, address, &arguments, fixed, &results)).op
            }
        };
        self.build(|builder| passing.abi.write(builder, call));
        self.define_all(op, &call.results().collect::<Values<'ir>>())
    }
}

/// Whether `symbol` is a function that can be called by name with `inputs`. An alias is not.
fn fits<'ir>(symbol: &unit::Symbol<'ir>, inputs: &[Type<'ir>]) -> bool {
    let named = symbol.function_type.and_then(Type::as_function);
    named.is_some_and(|(named, _)| if symbol.variadic { inputs.starts_with(&named) } else { inputs == named })
}
