//! Gives a module the runtimes that its nests call, as assembly in COMDAT groups.

use inkwell::llvm_sys::core::{LLVMAppendModuleInlineAsm, LLVMGetModuleInlineAsm};
use inkwell::llvm_sys::target::{LLVMInitializeAArch64AsmParser, LLVMInitializeX86AsmParser};
use inkwell::module::Module;
use inkwell::values::BasicValue;
use skewer_share::plan;

/// The comments by which Skewer knows its runtimes when this module is its input.
const MARKS: [&str; 2] = ["/* Skewer's runtime begins */", "/* Skewer's runtime ends */"];

/// Readies the host for `code`, which has a runtime.
///
/// A linker chooses among the symbols of bitcode before it has seen their groups, so it could keep one copy's names
/// and another's code. Each kind of link-time optimisation therefore gets a group of its own.
pub fn admit(code: &str, lto_phase: u32) -> String {
    // SAFETY: these only register what flang, having no inline assembly, leaves out.
    unsafe { (LLVMInitializeX86AsmParser(), LLVMInitializeAArch64AsmParser()) };
    let renamed = |end: &str| format!("_{lto_phase},comdat{end}");
    if lto_phase == 0 {
        code.into()
    } else {
        code.replace(",comdat\"", &renamed("\"")).replace(",comdat\n", &renamed("\n"))
    }
}

/// Says whether the module has changed.
pub fn add(module: &Module<'_>, lto_phase: u32) -> bool {
    let calls = |name: &str| {
        module.get_function(name).is_some_and(|it| it.as_global_value().as_pointer_value().get_first_use().is_some())
    };
    let triple = module.get_triple().as_str().to_string_lossy().into_owned();
    let architecture = triple.split('-').next().filter(|name| !name.is_empty()).unwrap_or(std::env::consts::ARCH);
    let Some(texts) = skewer_share::assembly(architecture).filter(|_| calls(plan::RUN) || calls(plan::ENTER)) else {
        return false;
    };
    let nests = skewer_runtime::nests::assembly(architecture).unwrap_or_default();
    let mut length = 0;
    // SAFETY: the module is alive, and its text has that length.
    let present = unsafe {
        String::from_utf8_lossy(std::slice::from_raw_parts(
            LLVMGetModuleInlineAsm(module.as_mut_ptr(), &mut length).cast(),
            length,
        ))
        .into_owned()
    };
    let wanted = [(nests, plan::RUN), (texts.sharing, plan::RUN), (texts.report, plan::ENTER)];
    // Each text starts by asking whether the file has it already.
    let is_present = |text: &str| text.lines().next().is_some_and(|first| present.lines().any(|line| line == first));
    for (text, _) in wanted.into_iter().filter(|&(text, entry)| calls(entry) && !is_present(text)) {
        let text = format!("{}\n{}{}\n", MARKS[0], admit(text, lto_phase), MARKS[1]);
        // SAFETY: the module is alive, and the text has that length.
        unsafe { LLVMAppendModuleInlineAsm(module.as_mut_ptr(), text.as_ptr().cast(), text.len()) };
    }
    true
}
