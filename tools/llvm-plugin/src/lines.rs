//! Gives the compiled nests the line tables of the file that they were written in.
//!
//! The optimiser knows a nest's lines and columns, and has the nest's symbol for the name of its file.

use std::collections::HashSet;

use inkwell::llvm_sys::core::{LLVMGetDebugLocFilename, LLVMIsAInstruction};
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, BasicValue, FunctionValue};

unsafe extern "C" {
    fn skewerDropUnits(module: LLVMModuleRef);
    fn skewerMoveLines(function: LLVMValueRef, call: LLVMValueRef);
}

/// Has `link` add `code` to `module`, and then mends the lines of the functions that came with it.
pub fn keeping<'ctx>(
    module: &Module<'ctx>,
    code: Module<'ctx>,
    link: impl FnOnce(Module<'ctx>) -> Result<(), String>,
) -> Result<(), String> {
    let defined = || module.get_functions().filter(|function| function.count_basic_blocks() > 0);
    let own: HashSet<LLVMValueRef> = defined().map(|function| function.as_value_ref()).collect();
    // SAFETY: the module is alive.
    unsafe { skewerDropUnits(code.as_mut_ptr()) };
    link(code)?;
    for function in defined().filter(|function| !own.contains(&function.as_value_ref())) {
        // SAFETY: the function is alive, and so is the call, unless it is null.
        unsafe { skewerMoveLines(function.as_value_ref(), call_of_its_nest(module, function).unwrap_or_default()) };
    }
    Ok(())
}

fn call_of_its_nest(module: &Module<'_>, function: FunctionValue<'_>) -> Option<LLVMValueRef> {
    let mut length = 0;
    function.get_subprogram()?;
    // SAFETY: the function has a subprogram, whose file's name has that length.
    let file = unsafe {
        let start = LLVMGetDebugLocFilename(function.as_value_ref(), &mut length);
        std::slice::from_raw_parts(std::ptr::NonNull::new(start.cast_mut())?.as_ptr().cast::<u8>(), length as usize)
    };
    let nest = module.get_function(std::str::from_utf8(file).ok()?)?;
    let user = nest.as_global_value().as_pointer_value().get_first_use()?.get_user().as_value_ref();
    // SAFETY: the user is alive.
    Some(unsafe { LLVMIsAInstruction(user) }).filter(|call| !call.is_null())
}
