//! `llvm.func` and `llvm.call`.

use skewer_framework::dialect::Symbol;
use skewer_framework::{Attr, Builder, LlvmType, Op, Type, Value, Values};
use skewer_ssa as ssa;
use smallvec::smallvec;

use super::convention::{Convention, entry};
use crate::Result;
use crate::translate::{Translator, attribute, func, operand_groups, write_body};
use crate::unit::Unit;

struct Signature<'ir> {
    inputs: Vec<Type<'ir>>,
    /// One type, or none for `void`.
    results: Vec<Type<'ir>>,
    variadic: bool,
}

impl<'ir> Signature<'ir> {
    fn of(op: Op<'ir>, name: &str) -> Result<Self> {
        let Some(LlvmType::Function { inputs, result, variadic }) = attribute::<Type<'ir>>(op, name)?.as_llvm() else {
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

pub fn is_variadic(function: Op<'_>) -> Result<bool> {
    Signature::of(function, "function_type").map(|signature| signature.variadic)
}

pub fn machine_type<'ir>(unit: &Unit<'ir>, function: Op<'ir>) -> Result<Type<'ir>> {
    let Signature { inputs, results, .. } = Signature::of(function, "function_type")?;
    let inputs = match Convention::of(unit, function, &inputs, function.attr("arg_attrs"))? {
        Some(convention) => convention.machine_inputs(unit),
        None => unit.flatten(inputs, function.location())?,
    };
    Ok(unit.context.function(&inputs, &unit.flatten(results, function.location())?))
}

pub(super) fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: Op<'ir>) -> Result {
    let Signature { inputs, results, variadic } = Signature::of(source, "function_type")?;
    let convention = Convention::of(unit, source, &inputs, source.attr("arg_attrs"))?;
    let has_body = source.region(0).entry().is_some();
    let (name, linkage) = (attribute(source, "sym_name")?, super::linkage(unit, source, has_body));
    if !has_body && is_intrinsic(name) {
        return Ok(());
    }
    let function = ssa::func(builder, name, linkage, machine_type(unit, source)?, variadic);
    if convention.is_none() {
        builder.set_attr(function.op, "skewer.signature", Some(unit.context.function(&inputs, &results).to_attr()));
    }
    func::copy_attributes(
        unit,
        builder,
        source,
        function.op,
        if convention.is_none() { &inputs } else { &[] },
        &results,
    )?;
    if !has_body {
        return Ok(());
    }
    if variadic && convention.is_some() {
        return Err(source.error("cannot be defined with both a byval argument and variadic ones"));
    }
    write_body(unit, builder, function, |translator, arguments| {
        let parts = convention.map(|convention| translator.recover(&convention, arguments));
        translator.region(source.region(0), parts.as_deref().unwrap_or(arguments), None)
    })
}

impl<'ir> Translator<'_, 'ir> {
    pub(super) fn llvm_call(&self, op: Op<'ir>) -> Result {
        let mut given = operand_groups(op)?.swap_remove(0);
        let name = attribute::<Option<Symbol<'ir>>>(op, "callee")?.map(|symbol| symbol.0);
        if let Some(intrinsic) = name.filter(|name| is_intrinsic(name)) {
            return self.named_intrinsic(op, intrinsic);
        }
        let pointer = name.is_none().then(|| self.one(given.remove(0)));
        let inputs: Vec<Type<'ir>> = given.iter().map(|argument| argument.ty()).collect();
        // Either the call or its callee may say that an argument is `byval`.
        let declared = name.and_then(|name| self.unit.symbol(name)).and_then(|symbol| symbol.argument_attributes);
        let convention = match Convention::of(self.unit, op, &inputs, op.attr("arg_attrs"))? {
            None => Convention::of(self.unit, op, &inputs, declared)?,
            own => own,
        };
        let results = self.types_of(op.results())?;
        let mut arguments = match name.is_some() && convention.is_none() {
            true => self.all(given),
            false => self.extend_signs(&given, op.attr("arg_attrs").or(declared)),
        };
        if let Some(convention) = &convention {
            arguments = self.arrange(convention, &arguments);
        }
        let fixed = match op.attr("var_callee_type") {
            Some(_) => {
                Some(self.flatten(Signature::of(op, "var_callee_type")?.inputs)?.len().min(arguments.len()) as u32)
            }
            None => None,
        };
        let returned = match name {
            Some(name) if convention.is_none() => self.call(name, &arguments, &results),
            Some(name) if fixed.is_none() => self.call_library(name, &arguments, &results),
            _ => self.call_indirect(
                pointer.unwrap_or_else(|| self.address_of(name.unwrap_or_default())),
                &arguments,
                fixed,
                &results,
            ),
        };
        self.define_all(op, &returned)
    }

    /// The parts of `given`, with each that is `signext` as an `i32`. Back ends read that mark only from a callee.
    fn extend_signs(&self, given: &[Value<'ir>], attributes: Option<Attr<'ir>>) -> Values<'ir> {
        let attributes = attributes.and_then(Attr::as_array).unwrap_or_default();
        let parts = |(index, &argument): (usize, &Value<'ir>)| {
            let is_narrow = argument.ty().is_int() && argument.ty().bits() < Some(32);
            match is_narrow && entry(attributes.get(index), "llvm.signext").is_some() {
                true => smallvec![self.resize(self.one(argument), self.types.i32, true)],
                false => self.parts(argument),
            }
        };
        given.iter().enumerate().flat_map(parts).collect()
    }
}
