//! Functions and calls, in MLIR's calling convention.

use skewer_framework::{Builder, Op, Type, TypeKind, Value, Values};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::func;

use super::llvm::{self, Passing};
use super::rules::rules;
use super::{Translator, attribute, write_body};
use crate::Result;
use crate::layout::{Layout, Shape};
use crate::unit::{Symbol, Unit};

pub const C_PREFIX: &str = "_mlir_ciface_";

/// The argument and result types of a source function.
struct Signature<'ir> {
    inputs: Vec<Type<'ir>>,
    results: Vec<Type<'ir>>,
}

impl<'ir> Signature<'ir> {
    fn of(function: Op<'ir>) -> Result<Self> {
        let parts = attribute::<Type<'ir>>(function, "function_type")?.as_function();
        parts.map(|(inputs, results)| Self { inputs, results }).ok_or_else(|| function.error("has no function type"))
    }

    /// The struct in which the C interface returns the results, unless there is just one plain value.
    fn result_record(&self, unit: &Unit<'ir>) -> Option<Layout<'ir>> {
        let is_plain = |ty| unit.types.layout(ty).is_some_and(|layout| matches!(layout.shape, Shape::Machine(_)));
        match self.results[..] {
            [] => None,
            [only] if is_plain(only) => None,
            _ => unit.types.record(&self.results, false),
        }
    }

    fn c_type(&self, unit: &Unit<'ir>, function: Op<'ir>) -> Result<Type<'ir>> {
        let by_address = self.result_record(unit).map(|_| unit.types.ptr);
        let inputs = self.inputs.iter().map(|&ty| if is_memref(ty) { unit.types.ptr } else { ty });
        let results = self.results.iter().copied().filter(|_| by_address.is_none());
        let inputs = unit.flatten(by_address.into_iter().chain(inputs), function.location())?;
        Ok(unit.context.function(&inputs, &unit.flatten(results, function.location())?))
    }
}

fn is_memref(ty: Type<'_>) -> bool {
    matches!(ty.kind(), TypeKind::MemRef | TypeKind::UnrankedMemRef)
}

pub fn machine_type<'ir>(unit: &Unit<'ir>, function: Op<'ir>) -> Result<Type<'ir>> {
    let Signature { inputs, results } = Signature::of(function)?;
    Ok(unit.context.function(&unit.flatten(inputs, function.location())?, &unit.flatten(results, function.location())?))
}

pub fn define<'ir>(unit: &Unit<'ir>, builder: &mut Builder<'ir>, source: Op<'ir>) -> Result {
    let (name, signature) = (attribute::<&str>(source, "sym_name")?, Signature::of(source)?);
    let has_body = source.region(0).entry().is_some() && !llvm::is_copy(source);
    let has_c_interface = source.attr("llvm.emit_c_interface").is_some();
    let is_private =
        attribute::<Option<&str>>(source, "sym_visibility")?.is_some_and(|visibility| visibility != "public");
    let is_defined = has_body || has_c_interface;
    let usual = if is_private && is_defined { Linkage::Internal } else { Linkage::External };
    let linkage = llvm::linkage(source, is_defined)?.unwrap_or(usual);
    let function = ssa::func(builder, name, linkage, machine_type(unit, source)?, attribute(source, "func.varargs")?);
    builder.set_attr(function.op, "skewer.signature", source.attr("function_type"));
    let passing = Passing::of(unit, source, None, &signature.inputs, &signature.results)?;
    if passing.spills() {
        return Err(source.error("passes an array on the stack, which only an 'llvm.func' can"));
    }
    let mut abi = passing.abi;
    llvm::carry_over(unit, builder, source, function, &mut abi)?;
    abi.write(builder, function.op);
    llvm::place(unit, builder, source, function.op, is_defined)?;

    let c_name = || format!("{C_PREFIX}{name}");
    if has_body {
        write_body(unit, builder, function, |translator, arguments| {
            translator.region(source.region(0), arguments, None)
        })?;
    } else if has_c_interface {
        write_body(unit, builder, function, |translator, arguments| {
            translator.call_c(&c_name(), &signature, arguments)
        })?;
    }
    if has_body && has_c_interface {
        builder.set_location(source.location());
        if unit.symbol(&c_name()).is_some() {
            return Err(source.error(format!("needs the name '{}', which the module has already", c_name())));
        }
        let ty = signature.c_type(unit, source)?;
        unit.add_symbol(&c_name(), Symbol { function_type: Some(ty), defined: true, ..Symbol::default() });
        let wrapper = ssa::func(
            builder,
            &c_name(),
            if linkage == Linkage::Weak { linkage } else { Linkage::External },
            ty,
            false,
        );
        write_body(unit, builder, wrapper, |translator, arguments| translator.serve_c(name, &signature, arguments))?;
    }
    Ok(())
}

rules!(|t, op| {
    func::Call as it => t.call_named(op, it.callee.0),
    func::CallIndirect as it => t.call_value(it),
    func::Constant as it => t.define(op, t.address_of(it.value.0)),
    func::Return as _ => t.give_back(op),
});

impl<'ir> Translator<'_, 'ir> {
    fn call_value(&self, func::CallIndirect { op, callee, arguments, results }: func::CallIndirect<'ir>) -> Result {
        let (callee, passed, types) = (self.one(callee), self.all(arguments.clone()), self.types_of(results)?);
        let call = self.build(|builder| ssa::call_indirect(builder, callee, &passed, None, &types));
        self.mark_call(op, &arguments, call.op)?;
        self.receive(op, &call.results)
    }

    pub(super) fn call_named(&self, op: Op<'ir>, callee: &str) -> Result {
        let (passed, types) = (self.all(op.operands()), self.types_of(op.results())?);
        let call = self.build(|builder| ssa::call(builder, callee, &passed, &types));
        self.mark_call(op, &op.operands().collect::<Values<'ir>>(), call.op)?;
        self.receive(op, &call.results)?;
        if op.attr(crate::temporaries::TEMPORARY).is_some() && self.unit.symbol(callee).is_some_and(|it| it.defined) {
            self.take(&self.allocations(op.results()));
        }
        Ok(())
    }

    /// The allocated pointers of the ranked memrefs among `values`.
    fn allocations(&self, values: impl Iterator<Item = Value<'ir>>) -> Values<'ir> {
        values.filter(|value| value.ty().kind() == TypeKind::MemRef).map(|memref| self.parts(memref)[0]).collect()
    }

    /// Gives `call` what the attributes of `source` say of how its `arguments` are passed.
    fn mark_call(&self, source: Op<'ir>, arguments: &[Value<'ir>], call: Op<'ir>) -> Result {
        let callee = source.attr("callee").and_then(|name| self.unit.symbol(name.as_symbol()?)?.source);
        let inputs: Vec<Type<'ir>> = arguments.iter().map(|argument| argument.ty()).collect();
        let results: Vec<Type<'ir>> = source.results().map(Value::ty).collect();
        let mut passing = Passing::of(self.unit, source, callee, &inputs, &results)?;
        if passing.spills() {
            return Err(source.error("passes an array on the stack, which only an 'llvm.call' can"));
        }
        // A call with no marks of its own follows its callee's.
        if source.attr("arg_attrs").is_none() {
            passing.abi.arguments.clear();
        }
        if source.attr("res_attrs").is_none() {
            passing.abi.results.clear();
        }
        self.build(|builder| passing.abi.write(builder, call));
        Ok(())
    }

    /// The descriptor of an unranked memref is on the stack, so it is returned in a copy on the heap.
    pub(super) fn give_back(&self, op: Op<'ir>) -> Result {
        let mut returned = Values::new();
        for value in op.operands() {
            let mut parts = self.parts(value);
            if value.ty().kind() == TypeKind::UnrankedMemRef {
                let size = self.descriptor_size(parts[0]);
                let copy = self.call_library("malloc", &[size], &[self.types.ptr])[0];
                self.copy_bytes(copy, parts[1], size);
                parts[1] = copy;
            }
            returned.extend(parts);
        }
        self.give(&self.allocations(op.operands()));
        self.return_values(&returned);
        Ok(())
    }

    fn receive(&self, call: Op<'ir>, returned: &[Value<'ir>]) -> Result {
        self.define_all(call, returned)?;
        for result in call.results().filter(|result| result.ty().kind() == TypeKind::UnrankedMemRef) {
            let mut parts = self.parts(result);
            let size = self.descriptor_size(parts[0]);
            let copy = self.alloca(size, 8);
            self.copy_bytes(copy, parts[1], size);
            self.free(std::mem::replace(&mut parts[1], copy));
            self.bind(result, parts)?;
        }
        Ok(())
    }

    /// The body of a declared function that C code defines.
    fn call_c(&self, callee: &str, signature: &Signature<'ir>, mut arguments: &[Value<'ir>]) -> Result {
        let record = signature.result_record(self.unit);
        let mut passed: Values<'ir> = record.iter().map(|record| self.slot(record.size, record.alignment)).collect();
        for &ty in &signature.inputs {
            let layout = self.layout(ty)?;
            let (parts, rest) = arguments.split_at(layout.part_count as usize);
            if is_memref(ty) {
                passed.push(self.spill(&layout, parts)?)
            } else {
                passed.extend_from_slice(parts)
            }
            arguments = rest;
        }
        let results = match record {
            None => self.call_library(callee, &passed, &self.flatten(signature.results.iter().copied())?),
            Some(record) => {
                self.call_library(callee, &passed, &[]);
                self.load_parts(&record, passed[0])?
            }
        };
        self.return_values(&results);
        Ok(())
    }

    /// The body of the wrapper through which C code calls `callee`.
    fn serve_c(&self, callee: &str, signature: &Signature<'ir>, arguments: &[Value<'ir>]) -> Result {
        let record = signature.result_record(self.unit);
        let mut given = arguments.iter().copied().skip(record.iter().len());
        let mut passed = Values::new();
        for &ty in &signature.inputs {
            let layout = self.layout(ty)?;
            match is_memref(ty).then(|| given.next()).flatten() {
                Some(descriptor) => passed.extend(self.load_parts(&layout, descriptor)?),
                None => passed.extend(given.by_ref().take(layout.part_count as usize)),
            }
        }
        let mut results = self.call(callee, &passed, &self.flatten(signature.results.iter().copied())?);
        if let Some(record) = record {
            self.store_parts(&record, &std::mem::take(&mut results), arguments[0])?;
        }
        self.return_values(&results);
        Ok(())
    }
}
