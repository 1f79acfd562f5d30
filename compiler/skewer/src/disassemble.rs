//! Lists the machine code of an object, with the disassembler of the LLVM that MLIR brings.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt::Write;
use std::sync::Once;

use object::read::elf::{FileHeader, Rela, SectionHeader, Sym};
use object::{LittleEndian as LE, SymbolIndex, elf};
use rustc_hash::FxHashMap;
use target_lexicon::{Architecture, Triple};

unsafe extern "C" {
    fn LLVMInitializeX86TargetInfo();
    fn LLVMInitializeX86TargetMC();
    fn LLVMInitializeX86Disassembler();
    fn LLVMInitializeAArch64TargetInfo();
    fn LLVMInitializeAArch64TargetMC();
    fn LLVMInitializeAArch64Disassembler();
    fn LLVMCreateDisasmCPUFeatures(
        triple: *const c_char,
        cpu: *const c_char,
        features: *const c_char,
        data: *mut c_void,
        tag: c_int,
        operand_info: Option<extern "C" fn()>,
        symbol_lookup: Option<extern "C" fn()>,
    ) -> *mut c_void;
    fn LLVMDisasmInstruction(
        context: *mut c_void,
        bytes: *mut u8,
        count: u64,
        at: u64,
        text: *mut c_char,
        size: usize,
    ) -> usize;
    fn LLVMDisasmDispose(context: *mut c_void);
}

struct Disassembler(*mut c_void);

impl Disassembler {
    fn new(triple: &Triple) -> Option<Self> {
        static TARGETS: Once = Once::new();
        let features = if triple.architecture == Architecture::X86_64 { c"" } else { c"+all" };
        let triple = CString::new(triple.to_string()).ok()?;
        // SAFETY: the targets are registered once, and the strings outlive the call.
        let context = unsafe {
            TARGETS.call_once(|| {
                LLVMInitializeX86TargetInfo();
                LLVMInitializeX86TargetMC();
                LLVMInitializeX86Disassembler();
                LLVMInitializeAArch64TargetInfo();
                LLVMInitializeAArch64TargetMC();
                LLVMInitializeAArch64Disassembler();
            });
            let (cpu, no_data) = (c"".as_ptr(), std::ptr::null_mut());
            LLVMCreateDisasmCPUFeatures(triple.as_ptr(), cpu, features.as_ptr(), no_data, 0, None, None)
        };
        (!context.is_null()).then(|| Self(context))
    }

    /// The length and the text of the instruction that starts `code`.
    fn instruction(&self, code: &[u8]) -> Option<(usize, String)> {
        let mut text = [0u8; 256];
        // SAFETY: both buffers come with their lengths, and LLVM only reads the first.
        let length = unsafe {
            LLVMDisasmInstruction(
                self.0,
                code.as_ptr().cast_mut(),
                code.len() as u64,
                0,
                text.as_mut_ptr().cast(),
                text.len(),
            )
        };
        let text = CStr::from_bytes_until_nul(&text).ok().filter(|_| length > 0)?;
        Some((length, text.to_string_lossy().trim().replace('\t', " ")))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context is ours.
        unsafe { LLVMDisasmDispose(self.0) };
    }
}

/// Each function's instructions, with their offsets and the symbols that they name. The constants that Cranelift
/// keeps after a function's code are shown as instructions too.
pub(crate) fn listing(object: &[u8], triple: &Triple) -> Option<String> {
    let disassembler = Disassembler::new(triple)?;
    let sections = elf::FileHeader64::<LE>::parse(object).ok()?.sections(LE, object).ok()?;
    let symbols = sections.symbols(LE, object, elf::SHT_SYMTAB).ok()?;
    let name = |index: SymbolIndex| Some(symbols.symbol_name(LE, symbols.symbol(index).ok()?).ok()?.escape_ascii());
    let mut named = FxHashMap::default();
    for section in sections.iter() {
        for relocation in section.rela(LE, object).ok()?.map_or(&[][..], |(relocations, _)| relocations) {
            let place = (section.info_link(LE), relocation.r_offset(LE) as usize);
            named.insert(place, SymbolIndex(relocation.r_sym(LE, false) as usize));
        }
    }
    let mut text = String::new();
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| symbol.st_type() == elf::STT_FUNC) {
        let Some(section) = symbols.symbol_section(LE, symbol, index).ok()? else { continue };
        let start = symbol.st_value(LE) as usize;
        let code = &sections.section(section).ok()?.data(LE, object).ok()?[start..][..symbol.st_size(LE) as usize];
        writeln!(text, "{}:", name(index)?).ok()?;
        let mut offset = 0;
        while let Some((length, instruction)) = disassembler.instruction(&code[offset..]) {
            write!(text, "{offset:6}  {instruction}").ok()?;
            if let Some(&target) = (offset..offset + length).find_map(|at| named.get(&(section, start + at))) {
                write!(text, "  // {}", name(target)?).ok()?;
            }
            text.push('\n');
            offset += length;
        }
        text.push('\n');
    }
    Some(text)
}
