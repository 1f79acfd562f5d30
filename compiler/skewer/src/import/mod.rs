//! Reads LLVM IR. Its loop nests are raised, and all else becomes the `llvm` dialect through upstream's importer.

mod audit;
mod places;

use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::llvm_sys::core::LLVMDisposeMessage;
use inkwell::llvm_sys::ir_reader::LLVMParseIRInContext2;
use inkwell::llvm_sys::prelude::LLVMModuleRef;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use mlir_sys::*;
use skewer_framework::{Diagnostic, Host, Severity, SourcePosition, melior};
use skewer_pipelines::{Level, Settings};
use skewer_raise::{Miss, Options, Raised};

use self::audit::Refusal;
use self::places::Lines;
use crate::Source;

unsafe extern "C" {
    fn skewerImportLlvm(context: MlirContext, module: LLVMModuleRef) -> MlirModule;
}

/// What LLVM IR can start with, and MLIR cannot.
const OPENINGS: [&[u8]; 7] = [b"BC\xC0\xDE", b";", b"@", b"source_filename", b"target ", b"define ", b"declare "];

fn contents(source: Source<'_>) -> &[u8] {
    source.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source.bytes)
}

pub(crate) fn is_llvm_ir(source: Source<'_>) -> bool {
    let start = contents(source).trim_ascii_start();
    !start.is_empty() && (source.name.ends_with(".ll") || OPENINGS.iter().any(|opening| start.starts_with(opening)))
}

fn diagnostic(severity: Severity, file: &str, [line, column]: [u32; 2], message: &str) -> Diagnostic {
    let position = Some(SourcePosition { file: file.into(), line, column });
    Diagnostic { severity, position, message: message.into(), notes: Vec::new() }
}

fn parse<'ctx>(context: &'ctx Context, source: Source<'_>) -> Result<Module<'ctx>, Diagnostic> {
    let error = |report: &str| {
        let first = report.lines().next().unwrap_or_default();
        let (place, message) = first.split_once("error: ").unwrap_or(("", first));
        let mut numbers = place.split(':').filter_map(|number| number.parse().ok());
        diagnostic(Severity::Error, source.name, [(); 2].map(|()| numbers.next().unwrap_or(1)), message)
    };
    let buffer = MemoryBuffer::create_from_memory_range_copy(contents(source), "input");
    let (mut module, mut report) = (null_mut(), null_mut());
    // inkwell's function for this never frees the buffer.
    // SAFETY: LLVM only borrows the buffer, and gives either a module or a message, which is then ours.
    let module = unsafe {
        if LLVMParseIRInContext2(context.raw(), buffer.as_mut_ptr(), &mut module, &mut report) != 0 {
            let failure = error(&CStr::from_ptr(report).to_string_lossy());
            LLVMDisposeMessage(report);
            return Err(failure);
        }
        Module::new(module)
    };
    module.verify().map_err(|report| error(&format!("invalid LLVM IR: {}", report.to_string_lossy())))?;
    Ok(module)
}

/// Has `module` call its nests, and returns their names and their MLIR.
fn raise(module: &Module<'_>, settings: &Settings, remarks: &mut Vec<Diagnostic>) -> (Vec<String>, String) {
    let options =
        Options { ignore_cost: settings.ignore_cost, has_fma: settings.target.has_fma(), ..Options::default() };
    let file = module.get_source_file_name().to_string_lossy().into_owned();
    skewer_raise::stand_in_for_runtimes(module);
    let functions: Vec<_> = module.get_functions().collect();
    // clang marks every function so at -O0, but here the level is ours to choose.
    let [unoptimised, out_of_line] = ["optnone", "noinline"].map(Attribute::get_named_enum_kind_id);
    for function in &functions {
        if function.get_enum_attribute(AttributeLoc::Function, unoptimised).is_some() {
            [unoptimised, out_of_line]
                .into_iter()
                .for_each(|kind| function.remove_enum_attribute(AttributeLoc::Function, kind));
        }
    }
    let (first_number, mut names, mut text) = (skewer_raise::first_free_number(module), Vec::new(), String::new());
    for function in functions {
        // SAFETY: the module has been verified, and outlives the result.
        let raised = unsafe { Raised::find(function, first_number + names.len(), options) };
        let remark =
            |Miss { place, message }: &Miss| diagnostic(Severity::Remark, &file, [place.line, place.column], message);
        remarks.extend(raised.misses().iter().map(remark));
        names.extend(raised.nests().map(|nest| nest.name().to_owned()));
        text.extend(raised.nests().map(|nest| nest.llvm_function(&file)));
        raised.commit(|_| true);
    }
    (names, text)
}

/// `None` after an error, which is in `diagnostics` or has been reported to `host`.
pub(crate) fn import<'host>(
    host: &'host Host,
    source: Source<'_>,
    settings: &Settings,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<melior::ir::Module<'host>> {
    let context = Context::create();
    let module = parse(&context, source).map_err(|error| diagnostics.push(error)).ok()?;
    let lines = Lines::of(contents(source));
    if let Err(Refusal { message, owner, position }) = audit::check(&module, settings.target.triple()) {
        let line = owner.map_or(1, |owner| lines.find(owner.as_bytes()));
        let error = diagnostic(Severity::Error, source.name, [line, 1], &message);
        diagnostics.push(Diagnostic { position: position.or(error.position), ..error });
        return None;
    }
    let (names, text) =
        if settings.level >= Level::O2 { raise(&module, settings, diagnostics) } else { Default::default() };
    // SAFETY: the importer takes over the LLVM module, and returns a new one that nothing else owns.
    let imported = unsafe {
        let module = ManuallyDrop::new(module).as_mut_ptr();
        melior::ir::Module::from_option_raw(skewerImportLlvm(host.context().to_raw(), module))?
    };
    // SAFETY: the module is ours alone.
    unsafe { lines.locate(imported.to_raw(), source.name) };
    if !names.is_empty() {
        let nests = host.parse(text.as_bytes(), source.name).ok()?;
        // SAFETY: both modules are ours alone, and in one context. Each name is declared in the first.
        unsafe { define(imported.to_raw(), &names, nests.to_raw()) };
    }
    Some(imported)
}

/// Replaces the declarations of `names` in `module` with all that `definitions` holds.
unsafe fn define(module: MlirModule, names: &[String], definitions: MlirModule) {
    // SAFETY: the caller's promise.
    unsafe {
        let symbols = mlirSymbolTableCreate(mlirModuleGetOperation(module));
        for name in names {
            mlirSymbolTableErase(symbols, mlirSymbolTableLookup(symbols, melior::StringRef::new(name).to_raw()));
        }
        mlirSymbolTableDestroy(symbols);
        let first = || Some(mlirBlockGetFirstOperation(mlirModuleGetBody(definitions))).filter(|op| !op.ptr.is_null());
        while let Some(op) = first() {
            mlirOperationRemoveFromParent(op);
            mlirBlockAppendOwnedOperation(mlirModuleGetBody(module), op);
        }
    }
}
