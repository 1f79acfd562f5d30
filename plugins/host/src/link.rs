//! The late pass: adds the code of the nests that are still called.
//!
//! That code is optimised already, so it waits in a global as text while the host's passes run.

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::module::{Linkage, Module};
use inkwell::values::{AsValueRef, BasicValueEnum, FunctionValue, GlobalValue};
use skewer_raise::RAISED;

use crate::report;

const PENDING: &str = "skewer.pending";
/// What code takes over from the function that calls it.
const INHERITED: [&str; 4] = ["target-cpu", "target-features", "tune-cpu", "frame-pointer"];

/// Reads and verifies LLVM IR in the context of `module`.
pub fn parse<'ctx>(module: &Module<'ctx>, text: &[u8]) -> Result<Module<'ctx>, String> {
    let context = module.get_context().raw();
    // SAFETY: each pointer is valid; the buffer is a copy; and what LLVM allocates is owned or freed here.
    let code = unsafe {
        let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text.as_ptr().cast(), text.len(), c"nests".as_ptr());
        let (mut code, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        // Text cannot be read without names, which clang discards.
        let discards = LLVMContextShouldDiscardValueNames(context);
        LLVMContextSetDiscardValueNames(context, 0);
        let has_failed = LLVMParseIRInContext2(context, buffer, &mut code, &mut message) != 0;
        LLVMContextSetDiscardValueNames(context, discards);
        LLVMDisposeMemoryBuffer(buffer);
        LLVMDisposeMessage(message);
        (!has_failed).then(|| Module::new(code))
    };
    code.filter(|code| code.verify().is_ok()).ok_or_else(|| "the compiled code is not valid LLVM IR".into())
}

pub fn postpone(module: &Module<'_>, code: &[u8]) {
    let text = module.get_context().const_string(code, false);
    module.add_global(text.get_type(), None, PENDING).set_initializer(&text);
}

/// Says whether the module has changed.
pub fn link(module: &Module<'_>) -> bool {
    let is_pending = |global: &GlobalValue<'_>| global.get_name().to_bytes().starts_with(PENDING.as_bytes());
    let pending: Vec<GlobalValue> = module.get_globals().filter(is_pending).collect();
    for &global in &pending {
        let Some(BasicValueEnum::ArrayValue(text)) = global.get_initializer() else { continue };
        let outcome = parse(module, text.as_const_string().unwrap_or_default()).and_then(|code| add(module, code));
        outcome.unwrap_or_else(|cause| report::error(module, &format!("cannot add the optimised loops: {cause}")));
        // SAFETY: nothing refers to it.
        unsafe { global.delete() };
    }
    !pending.is_empty()
}

fn caller(function: FunctionValue<'_>) -> Option<FunctionValue<'_>> {
    // SAFETY: the function is alive, and each step is checked before the next.
    unsafe {
        let used = Some(LLVMGetFirstUse(function.as_value_ref())).filter(|used| !used.is_null())?;
        let call = Some(LLVMIsAInstruction(LLVMGetUser(used))).filter(|call| !call.is_null())?;
        FunctionValue::new(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)))
    }
}

fn add<'ctx>(module: &Module<'ctx>, code: Module<'ctx>) -> Result<(), String> {
    let defined: Vec<FunctionValue> = code.get_functions().filter(|each| each.count_basic_blocks() > 0).collect();
    let nests = defined.iter().filter(|function| function.get_linkage() == Linkage::External);
    let nests: Vec<String> = nests.map(|nest| nest.get_name().to_string_lossy().into_owned()).collect();
    let callers: Vec<FunctionValue> = nests.iter().filter_map(|nest| caller(module.get_function(nest)?)).collect();
    for function in defined {
        function.add_attribute(AttributeLoc::Function, module.get_context().create_string_attribute(RAISED, ""));
        // Callers may differ in features beyond those of the target that the code was made for, so all must agree.
        for key in INHERITED {
            let mut settings = callers.iter().map(|caller| caller.get_string_attribute(AttributeLoc::Function, key));
            let first = settings.next().flatten();
            if let Some(attribute) = first.filter(|_| settings.all(|setting| setting == first)) {
                function.add_attribute(AttributeLoc::Function, attribute);
            }
        }
        // The linker leaves out such a function if nothing calls it.
        if function.get_linkage() == Linkage::External {
            function.set_linkage(Linkage::LinkOnceODR);
        }
    }
    code.set_triple(&module.get_triple());
    code.set_data_layout(&module.get_data_layout());
    module.link_in_module(code).map_err(|error| error.to_string())?;
    let linked = nests.iter().filter_map(|nest| module.get_function(nest));
    linked.for_each(|nest| nest.set_linkage(Linkage::Internal));
    Ok(())
}
