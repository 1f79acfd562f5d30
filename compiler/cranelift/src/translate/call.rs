//! Symbols, calls, and the C calling convention.

use cranelift_codegen::ir::types::{F16, F128, I16, I64, I128};
use cranelift_codegen::ir::{self, AbiParam, ArgumentExtension, InstBuilder, Signature, Type};
use cranelift_module::{FuncOrDataId, Module};
use skewer_framework::{Block, Failed, Op, Value, match_op};
use skewer_ssa as ssa;
use smallvec::{SmallVec, smallvec};

use super::{Emitter, Translator};
use crate::shape::{Legal, Parts, Scalar, Shape};
use crate::symbols::Convention;

#[derive(Clone, Copy)]
pub enum Callee {
    Symbol(FuncOrDataId),
    Address(ir::Value),
}

/// The type that C passes a scalar as, where that is not how it is held.
fn passed_as(shape: Shape) -> Option<Type> {
    match shape.element {
        _ if shape.lanes > 1 => None,
        Scalar::Int(65..=128) => Some(I128),
        Scalar::Half(_) => Some(F16),
        Scalar::Quad => Some(F128),
        _ => None,
    }
}

fn passed_types(shape: Shape) -> SmallVec<[Type; 2]> {
    passed_as(shape).map_or_else(|| shape.part_types(), |ty| smallvec![ty])
}

fn parameters(shapes: impl IntoIterator<Item = Shape>, extensions: &[ArgumentExtension]) -> Vec<AbiParam> {
    let mut parameters = Vec::new();
    for (index, shape) in shapes.into_iter().enumerate() {
        for ty in passed_types(shape) {
            let mut parameter = AbiParam::new(ty);
            if ty.is_int() && ty.bits() < 32 {
                parameter.extension = extensions.get(index).copied().unwrap_or(ArgumentExtension::Uext);
            }
            parameters.push(parameter);
        }
    }
    parameters
}

impl Emitter<'_> {
    pub(super) fn signature(&self, params: Vec<AbiParam>, returns: Vec<AbiParam>) -> Signature {
        Signature { params, returns, call_conv: self.machine.isa.default_call_conv() }
    }

    fn pass(&mut self, value: &Legal) -> Parts {
        let whole = match passed_as(value.shape) {
            None => return self.canonical(value),
            Some(F16) => value.parts[0],
            Some(_) => self.ins().iconcat(value.parts[0], value.parts[1]),
        };
        smallvec![self.bitcast(passed_types(value.shape)[0], whole)]
    }

    fn receive(&mut self, shape: Shape, passed: &mut impl Iterator<Item = ir::Value>) -> Legal {
        let mut parts: Parts = passed.take(passed_types(shape).len()).collect();
        match passed_as(shape) {
            None => {}
            Some(F16) => parts[0] = self.bitcast(I16, parts[0]),
            Some(_) => {
                let whole = self.bitcast(I128, parts[0]);
                parts = <[ir::Value; 2]>::from(self.ins().isplit(whole)).into();
            }
        }
        if let (Scalar::Int(bits), 1) = (shape.element, shape.lanes) {
            parts = self.wrap(parts, bits);
        }
        Legal { shape, parts }
    }

    /// Every address is read from the global offset table, so data may be any distance from code.
    pub(super) fn address_of(&mut self, symbol: FuncOrDataId) -> ir::Value {
        let module = &mut self.symbols.module;
        match symbol {
            FuncOrDataId::Func(id) => {
                let function = module.declare_func_in_func(id, self.builder.func);
                self.ins().func_addr(I64, function)
            }
            FuncOrDataId::Data(id) => {
                let thread_local = module.declarations().get_data_decl(id).tls;
                let global = module.declare_data_in_func(id, self.builder.func);
                if thread_local { self.ins().tls_value(I64, global) } else { self.ins().symbol_value(I64, global) }
            }
        }
    }

    pub(super) fn call_with(&mut self, callee: Callee, signature: Signature, arguments: &[ir::Value]) -> Parts {
        let signature = self.builder.import_signature(signature);
        let call = match callee {
            Callee::Symbol(FuncOrDataId::Func(id)) => {
                let function = self.symbols.module.declare_func_in_func(id, self.builder.func);
                self.builder.func.dfg.ext_funcs[function].signature = signature;
                self.ins().call(function, arguments)
            }
            Callee::Symbol(data) => {
                let address = self.address_of(data);
                self.ins().call_indirect(signature, address, arguments)
            }
            Callee::Address(address) => self.ins().call_indirect(signature, address, arguments),
        };
        self.builder.inst_results(call).into()
    }

    pub(super) fn call_plain(&mut self, callee: FuncOrDataId, arguments: &[ir::Value], results: &[Type]) -> Parts {
        let params = arguments.iter().map(|&argument| AbiParam::new(self.type_of(argument))).collect();
        let signature = self.signature(params, results.iter().copied().map(AbiParam::new).collect());
        self.call_with(Callee::Symbol(callee), signature, arguments)
    }

    pub(super) fn call_library(&mut self, name: &str, arguments: &[ir::Value], results: &[Type]) -> Parts {
        let callee = self.symbols.library(name);
        self.call_plain(callee, arguments, results)
    }

    pub(super) fn call(
        &mut self,
        callee: Callee,
        convention: &Convention,
        arguments: &[Legal],
        results: &[Shape],
    ) -> Vec<Legal> {
        let signature = self.signature(
            parameters(arguments.iter().map(|argument| argument.shape), &convention.arguments),
            parameters(results.iter().copied(), &convention.results),
        );
        let passed: Vec<ir::Value> = arguments.iter().flat_map(|argument| self.pass(argument)).collect();
        let returned = if convention.fixed.is_some() && self.machine.is_x86 {
            self.call_variadic(callee, signature, passed)
        } else {
            self.call_with(callee, signature, &passed)
        };
        let mut returned = returned.into_iter();
        results.iter().map(|&shape| self.receive(shape, &mut returned)).collect()
    }
}

impl<'ir> Translator<'_, 'ir> {
    /// Starts the entry block, and takes the arguments.
    pub(super) fn enter(&mut self, function: &ssa::Func<'ir>, entry: Block<'ir>) {
        let (inputs, results) = function.function_type.as_function().unwrap_or_default();
        let mut params = parameters(inputs.into_iter().map(Shape::of), &self.convention.arguments);
        let named = params.len();
        if function.variadic {
            self.emit.add_spare_registers(&mut params);
        }
        let types: Vec<Type> = params.iter().map(|parameter| parameter.value_type).collect();
        let returns = parameters(results.into_iter().map(Shape::of), &self.convention.results);
        self.emit.builder.func.signature = self.emit.signature(params, returns);

        let (block, passed) = self.emit.block_with(&types);
        self.emit.builder.switch_to_block(block);
        let mut passed = passed.into_iter();
        for argument in entry.arguments() {
            let shape = self.shape(argument);
            let value = self.emit.receive(shape, &mut passed);
            self.values.insert(argument, value);
        }
        self.variadic = function.variadic.then(|| self.emit.save_spare_registers(&types[..named], passed));
    }

    pub(super) fn leave(&mut self, results: &[Value<'ir>]) {
        self.release_frame();
        let passed: Vec<ir::Value> = results.iter().flat_map(|result| self.emit.pass(&self.values[result])).collect();
        self.emit.ins().return_(&passed);
    }

    fn symbol(&self, op: Op<'ir>, name: &str) -> Result<FuncOrDataId, Failed> {
        self.emit
            .symbols
            .module
            .get_name(name)
            .ok_or_else(|| op.error(format!("names '{name}', which is not declared")))
    }

    /// Translates `op` if it calls or names a symbol.
    pub(super) fn call_op(&mut self, op: Op<'ir>) -> Result<bool, Failed> {
        match_op!(op {
            ssa::Call as it => {
                let callee = self.symbol(op, it.callee.0)?;
                let FuncOrDataId::Func(id) = callee else { return Err(op.error("calls what is not a function")) };
                let convention = self.emit.symbols.convention(id);
                self.call(Callee::Symbol(callee), &convention, &it.arguments, &it.results);
            },
            ssa::CallIndirect as it => {
                let convention = Convention { fixed: it.fixed.map(|count| count as usize), ..Convention::default() };
                self.call(Callee::Address(self.word(it.callee)), &convention, &it.arguments, &it.results);
            },
            ssa::AddressOf as it => {
                let symbol = self.symbol(op, it.symbol.0)?;
                let address = self.emit.address_of(symbol);
                self.set_pointer(it.address, address);
            },
            ssa::VaStart as it => {
                let saved = self.variadic.ok_or_else(|| op.error("is outside a variadic function"))?;
                let list = self.word(it.list);
                self.emit.start_argument_list(list, saved);
            },
            else => return Ok(false),
        });
        Ok(true)
    }

    fn call(&mut self, callee: Callee, convention: &Convention, arguments: &[Value<'ir>], results: &[Value<'ir>]) {
        let arguments: Vec<Legal> = arguments.iter().map(|&argument| self.get(argument)).collect();
        let shapes: Vec<Shape> = results.iter().map(|&result| self.shape(result)).collect();
        let returned = self.emit.call(callee, convention, &arguments, &shapes);
        self.values.extend(results.iter().copied().zip(returned));
    }
}
