//! Calls, and the functions of the C library.

use skewer_framework::{Type, TypeKind, Value, Values};
use skewer_ssa::{self as ssa, IntOp, IntPredicate};

use super::Emitter;
use crate::Result;
use crate::unit::Architecture;

impl<'ir> Emitter<'_, 'ir> {
    pub fn call(&self, callee: &str, arguments: &[Value<'ir>], results: &[Type<'ir>]) -> Values<'ir> {
        self.build(|builder| ssa::call(builder, callee, arguments, results)).results
    }

    pub fn call_indirect(
        &self,
        callee: Value<'ir>,
        arguments: &[Value<'ir>],
        fixed: Option<u32>,
        results: &[Type<'ir>],
    ) -> Values<'ir> {
        self.build(|builder| ssa::call_indirect(builder, callee, arguments, fixed, results)).results
    }

    /// Calls a function that the module need not declare, or may declare with another type.
    pub fn call_library(&self, callee: &str, arguments: &[Value<'ir>], results: &[Type<'ir>]) -> Values<'ir> {
        let inputs: Vec<Type<'ir>> = arguments.iter().map(|argument| argument.ty()).collect();
        if self.unit.need_function(callee, self.unit.context.function(&inputs, results)) {
            return self.call(callee, arguments, results);
        }
        let arity = |ty: Type<'ir>| ty.as_function().map(|(inputs, _)| inputs.len());
        let definition = self.unit.symbol(callee).filter(|symbol| symbol.defined && symbol.alias_of.is_none());
        if definition.is_some_and(|symbol| symbol.function_type.and_then(arity) != Some(inputs.len())) {
            self.unit.library_calls.set(Err(self.location().error(format!(
                "this needs the library function '{callee}', but the module defines that name as something else"
            ))));
        }
        self.call_indirect(self.address_of(callee), arguments, None, results)
    }

    /// The name in libm of `function` for floats of type `ty`.
    pub fn math_name(&self, function: &str, ty: Type<'ir>) -> Result<String> {
        let (usual, alias) = match (ty.kind(), self.unit.settings.architecture) {
            (TypeKind::F32, _) => ("f", "f32"),
            (TypeKind::F64, _) => ("", "f64"),
            (TypeKind::OtherFloat(80), Architecture::X86_64) => ("l", "f64x"),
            (TypeKind::OtherFloat(128), _) => ("f128", "f128"),
            _ => return Err(self.location().error(format!("the C library has no '{function}' for '{ty}'"))),
        };
        // A program's own `exp` is not what `math.exp` means. C23 has a second name for each function.
        let name = format!("{function}{usual}");
        Ok(if self.unit.symbol(&name).is_some_and(|symbol| symbol.defined) {
            format!("{function}{alias}")
        } else {
            name
        })
    }

    /// `value`, or as an `f32` if it is a narrower float.
    pub fn promoted(&self, value: Value<'ir>) -> Value<'ir> {
        if value.ty().is_float() && self.width(value) < 32 {
            self.convert_float(value, self.unit.context.f32())
        } else {
            value
        }
    }

    /// Applies libm's `function`, whose result is like its first argument, lane by lane.
    pub fn call_math(&self, function: &str, arguments: &[Value<'ir>]) -> Result<Value<'ir>> {
        self.map_lanes(arguments, arguments[0].ty(), |scalars| {
            let wide: Values<'ir> = scalars.iter().map(|&scalar| self.promoted(scalar)).collect();
            let result = self.call_library(&self.math_name(function, wide[0].ty())?, &wide, &[wide[0].ty()])[0];
            Ok(self.convert_float(result, scalars[0].ty()))
        })
    }

    /// Heap memory: the pointer to free, and the first aligned byte.
    pub fn allocate(&self, size: Value<'ir>, alignment: u64) -> (Value<'ir>, Value<'ir>) {
        let (allocated, aligned) = self.try_allocate(size, alignment);
        self.require(
            self.icmp_zero(IntPredicate::Ne, self.as_integer(allocated)),
            ssa::TrapCode::OutOfMemory,
            "out of memory",
        );
        (allocated, aligned)
    }

    /// As [`allocate`](Self::allocate), but with no memory both pointers are null.
    pub fn try_allocate(&self, size: Value<'ir>, alignment: u64) -> (Value<'ir>, Value<'ir>) {
        let allocated = self.call_library("malloc", &[self.padded(size, alignment)], &[self.types.ptr])[0];
        (allocated, self.aligned(allocated, alignment))
    }

    /// How much to ask for, so that `size` bytes fit after aligning.
    pub fn padded(&self, size: Value<'ir>, alignment: u64) -> Value<'ir> {
        // A negative size stays huge with the padding added, so that malloc refuses it.
        let size = if self.known(size).is_some_and(|size| size >= 0) {
            size
        } else {
            self.int_op_by(IntOp::UMin, size, i64::MAX)
        };
        self.add(size, self.index(alignment as i64))
    }

    pub fn aligned(&self, allocated: Value<'ir>, alignment: u64) -> Value<'ir> {
        let address = self.as_integer(allocated);
        let padding = self.int_op_by(IntOp::And, self.sub(self.index(0), address), alignment as i64 - 1);
        self.ptr_add(allocated, padding)
    }

    pub fn free(&self, allocated: Value<'ir>) {
        self.forget(allocated);
        self.call_library("free", &[allocated], &[]);
    }

    /// Copies between ranges that may overlap.
    pub fn copy_bytes(&self, target: Value<'ir>, source: Value<'ir>, size: Value<'ir>) {
        let Some(size @ 0..=64) = self.known(size) else {
            self.call_library("memmove", &[target, source, size], &[self.types.ptr]);
            return;
        };
        let (mut pieces, mut offset) = (Vec::new(), 0);
        while offset < size {
            let bytes = 1 << (size - offset).min(8).ilog2();
            pieces.push((offset, self.load(self.unit.context.int(bytes * 8), self.offset(source, offset))));
            offset += i64::from(bytes);
        }
        for (offset, piece) in pieces {
            self.store(piece, self.offset(target, offset));
        }
    }
}
