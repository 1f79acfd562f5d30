//! The late pass: adds the code of the nests that are still called.
//!
//! That code is optimised already, so it waits in a global as text while the host's passes run.

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::module::{Linkage, Module};
use inkwell::values::{BasicValueEnum, FunctionValue, GlobalValue};
use skewer_raise::RAISED;

use crate::target::Inheritance;
use crate::{lines, report, runtimes};

const PENDING: &str = "skewer.pending";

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

/// Says whether the module has changed. `lto_phase` is LLVM's number for it, and zero without link-time optimisation.
pub fn link(module: &Module<'_>, lto_phase: u32) -> bool {
    let is_pending = |global: &GlobalValue<'_>| global.get_name().to_bytes().starts_with(PENDING.as_bytes());
    let pending: Vec<GlobalValue> = module.get_globals().filter(is_pending).collect();
    for &global in &pending {
        let Some(BasicValueEnum::ArrayValue(text)) = global.get_initializer() else { continue };
        let code = runtimes::admit(&String::from_utf8_lossy(text.as_const_string().unwrap_or_default()), lto_phase);
        let outcome = parse(module, code.as_bytes()).and_then(|code| add(module, code));
        outcome.unwrap_or_else(|cause| report::error(module, &format!("cannot add the optimised loops: {cause}")));
        // SAFETY: nothing refers to it.
        unsafe { global.delete() };
    }
    skewer_raise::resolve_addresses(module) | runtimes::add(module, lto_phase) || !pending.is_empty()
}

fn add<'ctx>(module: &Module<'ctx>, code: Module<'ctx>) -> Result<(), String> {
    let defined: Vec<FunctionValue> = code.get_functions().filter(|each| each.count_basic_blocks() > 0).collect();
    let nests = defined.iter().filter(|function| function.get_linkage() == Linkage::External);
    let nests: Vec<String> = nests.map(|nest| nest.get_name().to_string_lossy().into_owned()).collect();
    let Some(inheritance) = nests.iter().find_map(|nest| module.get_function(nest)).map(Inheritance::of) else {
        return Ok(());
    };
    for function in defined {
        function.add_attribute(AttributeLoc::Function, module.get_context().create_string_attribute(RAISED, ""));
        inheritance.give_to(function);
        // The linker leaves out such a function if nothing calls it.
        if function.get_linkage() == Linkage::External {
            function.set_linkage(Linkage::LinkOnceODR);
        }
    }
    code.set_triple(&module.get_triple());
    code.set_data_layout(&module.get_data_layout());
    lines::keeping(module, code, |code| module.link_in_module(code).map_err(|error| error.to_string()))?;
    let linked = nests.iter().filter_map(|nest| module.get_function(nest));
    linked.for_each(|nest| nest.set_linkage(Linkage::Internal));
    Ok(())
}
