//! Calls, and the C calling convention.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::LLVMTailCallKind;
use inkwell::types::{AnyType, BasicMetadataTypeEnum};
use inkwell::values::InstructionOpcode::BitCast;
use inkwell::values::{BasicMetadataValueEnum, BasicValue, CallSiteValue, FunctionValue, PointerValue};
use skewer_framework::{Block, Failed, Op, Type, TypeKind, Value, match_op};
use skewer_ssa::{self as ssa, Abi, Marks};

use super::Translator;
use super::symbols::Convention;
use crate::emit::{Emitter, Ty, Val, built};

/// The C library's functions that LLVM may fold or replace. It would also turn `pow(x, 2.0)` into a product, or
/// compute `exp(1.0)` with another library than the one that runs, and so change results.
const MEMORY_FUNCTIONS: [&str; 7] = ["malloc", "calloc", "aligned_alloc", "free", "memcpy", "memmove", "memset"];

/// LLVM's number for a calling convention.
fn convention_number(abi: &Abi) -> u32 {
    match abi.convention {
        None => 0,
        Some(ssa::Convention::Cold) => 9,
        Some(ssa::Convention::PreserveMost) => 14,
        Some(ssa::Convention::PreserveAll) => 15,
        Some(ssa::Convention::Win64) => 79,
        Some(ssa::Convention::RegCall) => 92,
        Some(other) => unreachable!("{other:?} has no number"),
    }
}

impl<'llvm> Emitter<'_, 'llvm> {
    /// How a narrow integer is widened by the side that gives it. The side that takes it assumes nothing, since a
    /// signless type does not say what C code would do.
    fn extension(&self, ty: Ty<'llvm>, marks: Marks) -> Option<Attribute> {
        let is_narrow = ty.is_int_type() && ty.into_int_type().get_bit_width() < 32;
        is_narrow.then(|| self.flag(if marks.signext { "signext" } else { "zeroext" }))
    }

    /// The attributes on which a call and its callee must agree.
    fn passing(&self, abi: &Abi) -> Vec<(AttributeLoc, Attribute)> {
        let bytes = |name: &str, count: u64| {
            let ty = self.zero_bytes(count).get_type().as_any_type_enum();
            self.context.create_type_attribute(Attribute::get_named_enum_kind_id(name), ty)
        };
        let mut attributes = Vec::new();
        for (index, marks) in (0..).zip(&abi.arguments) {
            let mut add = |attribute| attributes.push((AttributeLoc::Param(index), attribute));
            for (name, _) in [("inreg", marks.inreg), ("nest", marks.nest)].into_iter().filter(|(_, is_set)| *is_set) {
                add(self.flag(name));
            }
            if marks.sret {
                add(bytes("sret", 0));
            }
            if let Some(copy) = marks.byval {
                add(bytes("byval", copy.size));
                add(self.numbered("align", copy.alignment));
            }
        }
        if abi.result(0).inreg {
            attributes.push((AttributeLoc::Return, self.flag("inreg")));
        }
        if abi.returns_twice {
            attributes.push((AttributeLoc::Function, self.flag("returns_twice")));
        }
        attributes
    }

    pub(super) fn mark_signature(&self, function: FunctionValue<'llvm>, abi: &Abi, is_defined: bool) {
        function.set_call_conventions(convention_number(abi));
        for (place, attribute) in self.passing(abi) {
            function.add_attribute(place, attribute);
        }
        if !is_defined {
            return;
        }
        for (index, (ty, marks)) in (0..).zip(function.get_type().get_param_types().into_iter().zip(&abi.arguments)) {
            if marks.noalias && matches!(ty, BasicMetadataTypeEnum::PointerType(_)) {
                function.add_attribute(AttributeLoc::Param(index), self.flag("noalias"));
            }
        }
        if let Some(extension) = function.get_type().get_return_type().and_then(|ty| self.extension(ty, abi.result(0)))
        {
            function.add_attribute(AttributeLoc::Return, extension);
        }
    }

    /// Calls a function of the C library, or the module's own symbol of that name, and drops its result.
    pub(super) fn call_library(&self, name: &str, arguments: &[Val<'llvm>]) -> inkwell::values::CallSiteValue<'llvm> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.get_type().into()).collect();
        let ty = self.context.void_type().fn_type(&types, false);
        let function =
            self.find_symbol(name).unwrap_or_else(|| self.module.add_function(name, ty, None).as_global_value());
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.into()).collect();
        built(self.builder.build_indirect_call(ty, function.as_pointer_value(), &arguments, ""))
    }
}

impl<'llvm, 'ir> Translator<'_, 'llvm, 'ir> {
    fn pass(&self, value: Value<'ir>) -> Val<'llvm> {
        let is_bfloat = value.ty().kind() == TypeKind::BF16;
        if is_bfloat { self.emit.cast(BitCast, self.get(value), self.emit.context.f16_type()) } else { self.get(value) }
    }

    fn receive(&mut self, value: Value<'ir>, passed: Val<'llvm>) {
        let is_bfloat = value.ty().kind() == TypeKind::BF16;
        let held = if is_bfloat { self.emit.cast(BitCast, passed, self.emit.context.i16_type()) } else { passed };
        self.values.insert(value, held);
    }

    /// Starts the entry block, and takes the arguments.
    pub(super) fn enter(&mut self, entry: Block<'ir>) {
        let block = self.emit.context.append_basic_block(self.target, "");
        self.blocks.insert(entry, (block, Vec::new()));
        self.emit.builder.position_at_end(block);
        entry.arguments().zip(self.target.get_params()).for_each(|(argument, passed)| self.receive(argument, passed));
    }

    pub(super) fn leave(&self, results: &[Value<'ir>]) {
        let builder = &self.emit.builder;
        built(match &results.iter().map(|&result| self.pass(result)).collect::<Vec<_>>()[..] {
            [] => builder.build_return(None),
            [result] => builder.build_return(Some(result)),
            several => builder.build_aggregate_return(several),
        });
    }

    /// Translates `op` if it calls, or starts on a variadic function's arguments.
    pub(super) fn call_op(&mut self, op: Op<'ir>) -> Result<bool, Failed> {
        match_op!(op {
            ssa::Call as it => {
                let (name, symbols) = (it.callee.0, self.symbols);
                let callee = symbols.constant_address(name, op)?;
                let convention = symbols.conventions.get(name).ok_or_else(|| op.error("calls what is not a function"))?;
                let is_builtin = !convention.is_defined && MEMORY_FUNCTIONS.contains(&name);
                self.call(op, callee, convention, &it.arguments, is_builtin)?;
            },
            ssa::CallIndirect as it => {
                let convention = Convention { fixed: it.fixed.map(|count| count as usize), ..Convention::default() };
                self.call(op, self.pointer(it.callee), &convention, &it.arguments, false)?;
            },
            ssa::VaStart as it => {
                self.emit.intrinsic("llvm.va_start", &[self.emit.pointer_type()], &[self.get(it.list)]);
            },
            else => return Ok(false),
        });
        Ok(true)
    }

    /// Makes `call` a tail call, and ends the block.
    fn leave_through(&self, op: Op<'ir>, call: CallSiteValue<'llvm>) -> Result<(), Failed> {
        let mut later = std::iter::successors(op.next(), |op| op.next());
        if !later.find(|op| !op.is_effectless() || op.is_terminator()).is_some_and(|op| op.is::<ssa::Return<'ir>>()) {
            return Err(op.error("must be a tail call, so a return has to follow it"));
        }
        call.set_tail_call_kind(LLVMTailCallKind::LLVMTailCallKindMustTail);
        let result = call.try_as_basic_value().basic();
        let marks = Abi::of(self.source.op).result(0);
        if let Some(extension) = result.and_then(|result| self.emit.extension(result.get_type(), marks)) {
            call.add_attribute(AttributeLoc::Return, extension);
        }
        built(self.emit.builder.build_return(result.as_ref().map(|result| result as &dyn BasicValue<'llvm>)));
        Ok(())
    }

    fn call(
        &mut self,
        op: Op<'ir>,
        callee: PointerValue<'llvm>,
        convention: &Convention,
        arguments: &[Value<'ir>],
        is_builtin: bool,
    ) -> Result<(), Failed> {
        let emit = self.emit;
        let inputs: Vec<Type<'ir>> =
            arguments.iter().take(convention.fixed.unwrap_or(usize::MAX)).map(|it| it.ty()).collect();
        let results: Vec<Type<'ir>> = op.results().map(Value::ty).collect();
        let ty = emit.function_type(&inputs, &results, convention.fixed.is_some(), op)?;
        let passed: Vec<Val<'llvm>> = arguments.iter().map(|&argument| self.pass(argument)).collect();
        let listed: Vec<BasicMetadataValueEnum<'llvm>> = passed.iter().map(|&argument| argument.into()).collect();
        let call = built(emit.builder.build_indirect_call(ty, callee, &listed, ""));
        if !is_builtin {
            call.add_attribute(AttributeLoc::Function, emit.flag("nobuiltin"));
        }
        let abi = convention.abi.at_call(op);
        call.set_call_convention(convention_number(&abi));
        for (place, attribute) in emit.passing(&abi) {
            call.add_attribute(place, attribute);
        }
        for (index, argument) in passed.iter().enumerate() {
            if let Some(extension) = emit.extension(argument.get_type(), abi.argument(index)) {
                call.add_attribute(AttributeLoc::Param(index as u32), extension);
            }
        }
        if abi.must_tail {
            return self.leave_through(op, call);
        }
        match call.try_as_basic_value().basic() {
            None => {}
            Some(Val::StructValue(several)) => {
                for (index, result) in (0..).zip(op.results()) {
                    self.receive(result, built(emit.builder.build_extract_value(several, index, "")));
                }
            }
            Some(result) => self.receive(op.result(0), result),
        }
        Ok(())
    }
}
