//! The C API. `include/skewer.h` documents each function, and states what its caller promises.

mod boundary;
mod listing;
mod value;

use std::ffi::{CString, OsStr, c_char, c_void};
use std::num::NonZeroU16;
use std::os::unix::ffi::OsStrExt;
use std::ptr::NonNull;

use skewer::{Compiler, Source, ValueType};

use crate::boundary::{Outcome, bytes, c_string, guarded, slice, text};
use crate::listing::FunctionInfo;
use crate::value::{CValue, MAX_RANK};

/// `skewer_compiler`.
#[derive(Default)]
struct Options {
    compiler: Compiler,
    threads: Option<NonZeroU16>,
}

/// `skewer_module`.
struct Module {
    module: skewer::Module,
    remarks: CString,
    functions: Vec<FunctionInfo>,
    threads: Option<NonZeroU16>,
}

impl Module {
    fn new(module: skewer::Module, options: &Options) -> Box<Self> {
        let functions = module.functions().into_iter().map(FunctionInfo::of).collect();
        let remarks: String = module.report().diagnostics.iter().map(|remark| format!("{remark}\n")).collect();
        Box::new(Self { module, remarks: c_string(&remarks), functions, threads: options.threads })
    }
}

fn given<T>(handle: Option<T>) -> Outcome<T> {
    handle.ok_or_else(|| "the compiler or the module is null".into())
}

fn change(compiler: Option<&mut Options>, edit: impl FnOnce(Compiler) -> Outcome<Compiler>) -> bool {
    let changed = guarded(|| {
        let compiler = &mut given(compiler)?.compiler;
        *compiler = edit(compiler.clone())?;
        Ok(())
    });
    changed.is_some()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_error() -> *const c_char {
    boundary::last_error()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_error_trap() -> u32 {
    boundary::last_trap()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_compiler_new() -> Box<Options> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_compiler_free(compiler: Option<Box<Options>>) {
    drop(compiler);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_set(
    compiler: Option<&mut Options>,
    option: *const c_char,
    value: *const c_char,
) -> bool {
    let changed = guarded(|| {
        // SAFETY: both are C strings.
        let (options, option, value) = unsafe { (given(compiler)?, text(option)?, text(value)?) };
        if option == "threads" {
            let count = value.parse().map_err(|_| format!("threads is a number up to 65535, not '{value}'"))?;
            options.threads = NonZeroU16::new(count);
        } else {
            options.compiler = options.compiler.clone().set(option, value)?;
        }
        Ok(())
    });
    changed.is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_symbol(
    compiler: Option<&mut Options>,
    name: *const c_char,
    address: *const (),
) -> bool {
    // SAFETY: `name` is a C string.
    change(compiler, |compiler| Ok(compiler.symbol(unsafe { text(name)? }, address)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_library(compiler: Option<&mut Options>, path: *const c_char) -> bool {
    // SAFETY: `path` is a C string, and the caller asks for it to be loaded.
    change(compiler, |compiler| Ok(unsafe { compiler.shared_library(OsStr::from_bytes(bytes(path)?)) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_plugin(compiler: Option<&mut Options>, path: *const c_char) -> bool {
    // SAFETY: `path` is a C string, and the caller asks for it to be loaded.
    change(compiler, |compiler| Ok(unsafe { compiler.plugin(OsStr::from_bytes(bytes(path)?)) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_specialize(
    compiler: Option<&mut Options>,
    function: *const c_char,
    argument: usize,
    value: *const c_char,
) -> bool {
    // SAFETY: both are C strings.
    change(compiler, |compiler| Ok(unsafe { compiler.specialize(text(function)?, argument, text(value)?) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compile(
    compiler: Option<&Options>,
    name: *const c_char,
    source: *const u8,
    length: usize,
) -> Option<Box<Module>> {
    guarded(|| {
        // SAFETY: `name` is a C string, and `source` has `length` bytes.
        let source = unsafe { Source { name: text(name)?, bytes: slice(source, length)? } };
        let is_text = |before: &[u8]| !before.contains(&0) && str::from_utf8(before).is_ok();
        if source.bytes.strip_suffix(&[0]).is_some_and(is_text) {
            let problem = "counts the NUL that ends the text; pass its strlen";
            return Err(format!("{}: error: the length {length} {problem}", source.name).into());
        }
        let options = given(compiler)?;
        Ok(Module::new(options.compiler.compile(source)?, options))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_load(compiler: Option<&Options>, saved: *const u8, length: usize) -> Option<Box<Module>> {
    guarded(|| {
        // SAFETY: `saved` has `length` bytes.
        let (options, saved) = (given(compiler)?, unsafe { slice(saved, length)? });
        Ok(Module::new(options.compiler.load(saved)?, options))
    })
}

#[unsafe(no_mangle)]
extern "C" fn skewer_module_save(module: Option<&Module>, length: Option<&mut usize>) -> *mut u8 {
    let save = || {
        let (length, mut saved) = (length.ok_or("there is no place for the length")?, Vec::new());
        given(module)?.module.save(&mut saved)?;
        // SAFETY: `malloc` has no precondition.
        let copy = NonNull::new(unsafe { libc::malloc(saved.len()) }.cast::<u8>()).ok_or("out of memory")?.as_ptr();
        // SAFETY: the new block has this length.
        unsafe { copy.copy_from_nonoverlapping(saved.as_ptr(), saved.len()) };
        *length = saved.len();
        Ok(copy)
    };
    guarded(save).unwrap_or_default()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_module_free(module: Option<Box<Module>>) {
    drop(module);
}

#[unsafe(no_mangle)]
extern "C" fn skewer_module_remarks(module: Option<&Module>) -> *const c_char {
    guarded(|| Ok(given(module)?.remarks.as_ptr())).unwrap_or_default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_module_address(module: Option<&Module>, name: *const c_char) -> *mut c_void {
    let find = || {
        // SAFETY: `name` is a C string.
        let name = unsafe { text(name)? };
        // SAFETY: the caller means to run the module's code.
        let address = unsafe { given(module)?.module.address(name) };
        Ok(address.ok_or_else(|| format!("there is no public symbol '{name}'"))?.as_ptr().cast())
    };
    guarded(find).unwrap_or_default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_call(
    module: Option<&Module>,
    function: *const c_char,
    arguments: *const CValue,
    argument_count: usize,
    results: *mut CValue,
    result_count: usize,
) -> bool {
    let call = || {
        // SAFETY: `function` is a C string, and there are so many arguments.
        let (function, arguments) = unsafe { (text(function)?, slice(arguments, argument_count)?) };
        let Module { module, threads, .. } = given(module)?;
        let signature = module.signature(function)?;
        if signature.results.len() != result_count || result_count > 0 && results.is_null() {
            return Err(format!("'{function}' has the type {signature}, but there is no place for each result").into());
        }
        if !results.is_aligned() {
            return Err("an array is misaligned".into());
        }
        if signature.results.iter().any(|ty| matches!(ty, ValueType::MemRef(memref) if memref.sizes.len() > MAX_RANK)) {
            return Err(format!("'{function}' gives a memref of a rank above {MAX_RANK}").into());
        }
        let read = |(index, argument): (usize, &CValue)| {
            // SAFETY: each argument's type says which of its fields is set.
            unsafe { argument.read() }.map_err(|problem| format!("argument {index} {problem}"))
        };
        let arguments = arguments.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        // SAFETY: the caller's promise.
        let run = || unsafe { module.call(function, &arguments) };
        for (index, result) in
            threads.map_or_else(run, |threads| skewer::with_threads(threads, run))?.iter().enumerate()
        {
            // SAFETY: there is a place for each result.
            unsafe { results.add(index).write(CValue::of(result)) };
        }
        Ok(())
    };
    guarded(call).is_some()
}
