//! The two steps in which LLVM may meet an error of its own, through the bridge that survives one.
//!
//! After an error the bridge has freed the module, its context and the machine, so the caller must forget all three.
//! It cannot leave that to the caller: after a fatal error they must be freed before it jumps out of LLVM's frames.

#![allow(unsafe_code, reason = "it calls the bridge")]

use std::ffi::{CStr, CString, c_char};

use inkwell::llvm_sys::core::{LLVMDisposeMemoryBuffer, LLVMDisposeMessage, LLVMGetBufferSize, LLVMGetBufferStart};
use inkwell::llvm_sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};
use inkwell::llvm_sys::target_machine::LLVMTargetMachineRef;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

unsafe extern "C" {
    fn skewerLlvmOptimize(module: LLVMModuleRef, machine: LLVMTargetMachineRef, pipeline: *const c_char)
    -> *mut c_char;
    fn skewerLlvmGenerate(
        module: LLVMModuleRef,
        machine: LLVMTargetMachineRef,
        is_assembly: bool,
        output: &mut LLVMMemoryBufferRef,
    ) -> *mut c_char;
}

/// # Safety
/// `message` is null, or one of LLVM's that nothing else owns.
unsafe fn outcome(message: *mut c_char) -> Result<(), String> {
    if message.is_null() {
        return Ok(());
    }
    // SAFETY: the caller's promise.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        Err(text)
    }
}

pub fn optimize(module: &Module<'_>, machine: &TargetMachine, pipeline: &str) -> Result<(), String> {
    let pipeline = CString::new(pipeline).expect("neither our pipeline nor a variable holds a zero byte");
    // SAFETY: all three are alive, and the message is ours.
    unsafe { outcome(skewerLlvmOptimize(module.as_mut_ptr(), machine.as_mut_ptr(), pipeline.as_ptr())) }
}

pub fn generate(module: &Module<'_>, machine: &TargetMachine, is_assembly: bool) -> Result<Vec<u8>, String> {
    let mut buffer = std::ptr::null_mut();
    // SAFETY: both are alive, and the message is ours. Without a message there is a buffer, which is ours too.
    unsafe {
        outcome(skewerLlvmGenerate(module.as_mut_ptr(), machine.as_mut_ptr(), is_assembly, &mut buffer))?;
        let bytes = std::slice::from_raw_parts(LLVMGetBufferStart(buffer).cast(), LLVMGetBufferSize(buffer)).to_vec();
        LLVMDisposeMemoryBuffer(buffer);
        Ok(bytes)
    }
}
