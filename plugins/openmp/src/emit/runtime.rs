//! Calls of the runtime, and of the program's own functions.

use skewer_framework::{LlvmType, Op, Type, Value, Values};
use skewer_omp::gomp::Schedule;
use skewer_upstream::{func, llvm};

use super::{Emitter, types_of};
use crate::Result;

/// Whether the entry points of `schedule` have a parameter for the chunk size.
pub fn schedule_takes_chunk(schedule: Schedule) -> bool {
    !matches!(schedule, Schedule::Runtime | Schedule::NonmonotonicRuntime | Schedule::MaybeNonmonotonicRuntime)
}

/// The function that `op` calls by name.
pub fn callee<'ir>(op: Op<'ir>) -> Option<&'ir str> {
    op.cast::<func::Call>().map(|call| call.callee.0).or_else(|| Some(op.cast::<llvm::Call>()?.callee.0))
}

impl<'ir> Emitter<'_, 'ir> {
    /// Calls an entry point that returns nothing.
    pub fn runtime(&self, name: &str, arguments: &[Value<'ir>]) -> Result {
        self.call_runtime(name, arguments, &[]).map(drop)
    }

    /// Calls an entry point that returns a `ty`.
    pub fn runtime_value(&self, name: &str, arguments: &[Value<'ir>], ty: Type<'ir>) -> Result<Value<'ir>> {
        Ok(self.call_runtime(name, arguments, &[ty])?[0])
    }

    /// Calls an entry point that returns a C `bool`.
    pub fn runtime_test(&self, name: &str, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
        Ok(self.is_nonzero(self.runtime_value(name, arguments, self.context.int(8))?))
    }

    /// What a routine such as `omp_get_thread_num` returns, as an `index`.
    pub fn query(&self, name: &str) -> Result<Value<'ir>> {
        Ok(self.zero_extend(self.runtime_value(name, &[], self.i32)?, self.index))
    }

    /// An `index` is passed as a C `long`, and an `i1` as an `int`.
    fn call_runtime(&self, name: &str, arguments: &[Value<'ir>], results: &[Type<'ir>]) -> Result<Values<'ir>> {
        let promote = |&argument: &Value<'ir>| match argument.ty() {
            ty if ty == self.index => self.sign_extend(argument, self.i64),
            ty if ty.bits() == Some(1) => self.zero_extend(argument, self.i32),
            _ => argument,
        };
        let arguments: Values = arguments.iter().map(promote).collect();
        if self.symbol(name).is_none() {
            let ty = self.context.function(&types_of(&arguments), results);
            self.define(|b| func::func(b, name, ty, Some("private")).op);
        }
        self.call(name, &arguments, results)
    }

    /// Calls a `func.func` or an `llvm.func` of the module, which must have this signature.
    pub fn call(&self, name: &str, arguments: &[Value<'ir>], results: &[Type<'ir>]) -> Result<Values<'ir>> {
        let wanted = self.context.function(&types_of(arguments), results);
        let Some(callee) = self.symbol(name) else {
            return Err(self.location().error(format!("the module has no function '@{name}'")));
        };
        if callee.cast::<func::Func>().is_some_and(|function| function.function_type == wanted) {
            return Ok(self.build(|b| func::call(b, name, arguments, results)).results);
        }
        let in_llvm = self.llvm_signature(types_of(arguments), results.first().copied(), false);
        match callee.cast::<llvm::Func>() {
            Some(function) if function.function_type.as_llvm() == Some(in_llvm) => {
                Ok(self.call_llvm(name, arguments, None, results))
            }
            _ => Err(self.mismatch(name, wanted, callee)),
        }
    }

    /// Calls an entry point that takes one or more `long`s and returns nothing.
    pub fn runtime_variadic(&self, name: &str, arguments: &[Value<'ir>]) -> Result {
        let ty = self.llvm_type(&self.llvm_signature(vec![self.i64], None, true))?;
        let callee = self.symbol(name).unwrap_or_else(|| self.define(|b| llvm::func(b, name, ty).op));
        if callee.cast::<llvm::Func>().is_none_or(|function| function.function_type != ty) {
            return Err(self.mismatch(name, ty, callee));
        }
        self.call_llvm(name, arguments, Some(ty), &[]);
        Ok(())
    }

    fn llvm_signature(&self, inputs: Vec<Type<'ir>>, result: Option<Type<'ir>>, variadic: bool) -> LlvmType<'ir> {
        let result = result.or_else(|| self.context.llvm_type(&LlvmType::Void)).expect("the llvm dialect is loaded");
        LlvmType::Function { inputs, result, variadic }
    }

    fn call_llvm(
        &self,
        name: &str,
        arguments: &[Value<'ir>],
        variadic: Option<Type<'ir>>,
        results: &[Type<'ir>],
    ) -> Values<'ir> {
        let no_bundles = self.context.i32_array_attr(&[]);
        self.build(|b| llvm::call(b, name, arguments, &[], no_bundles, variadic, results)).results
    }

    fn mismatch(&self, name: &str, wanted: Type<'ir>, found: Op<'ir>) -> skewer_framework::Failed {
        self.location().error_with_notes(
            format!("OpenMP needs '@{name}' to be a function of type '{wanted}'"),
            &[(found.location(), "it is declared here")],
        )
    }
}
