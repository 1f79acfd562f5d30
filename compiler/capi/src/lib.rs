//! The C API. `include/skewer.h` documents each function, and states what its caller promises.

mod boundary;
mod value;

use std::ffi::{CString, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;

use skewer::{Compiler, OpenMp, Source, ValueType};

use crate::boundary::{Outcome, bytes, c_string, guarded, slice, text};
use crate::value::{CValue, MAX_RANK};

/// `skewer_module`.
struct Module {
    module: skewer::Module,
    remarks: CString,
}

fn given<T>(handle: Option<T>) -> Outcome<T> {
    handle.ok_or_else(|| "the compiler or the module is null".into())
}

fn change(compiler: Option<&mut Compiler>, edit: impl FnOnce(Compiler) -> Outcome<Compiler>) -> bool {
    let changed = guarded(|| {
        let compiler = given(compiler)?;
        *compiler = edit(compiler.clone())?;
        Ok(())
    });
    changed.is_some()
}

fn set(compiler: Compiler, option: &str, value: &str) -> Outcome<Compiler> {
    let flag = || value.parse::<bool>().map_err(|_| format!("{option} is true or false, not '{value}'"));
    Ok(match (option, value) {
        ("backend", _) => compiler.backend(value.parse()?),
        ("level", _) => compiler.level(value.parse()?),
        ("fast-math", _) => compiler.fast_math(flag()?),
        ("relaxed-math", _) => compiler.relaxed_math(flag()?),
        ("ignore-cost", _) => compiler.ignore_cost(flag()?),
        ("check-bounds", _) => compiler.check_bounds(flag()?),
        ("perf-map", _) => compiler.perf_map(flag()?),
        ("openmp", "builtin") => compiler.openmp(OpenMp::Builtin),
        ("openmp", "process") => compiler.openmp(OpenMp::Process),
        ("openmp", _) => return Err(format!("openmp is builtin or process, not '{value}'").into()),
        _ => return Err(format!("unknown option '{option}'").into()),
    })
}

#[unsafe(no_mangle)]
extern "C" fn skewer_error() -> *const c_char {
    boundary::last_error()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_compiler_new() -> Box<Compiler> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn skewer_compiler_free(compiler: Option<Box<Compiler>>) {
    drop(compiler);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_set(
    compiler: Option<&mut Compiler>,
    option: *const c_char,
    value: *const c_char,
) -> bool {
    // SAFETY: both are C strings.
    change(compiler, |compiler| unsafe { set(compiler, text(option)?, text(value)?) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_symbol(
    compiler: Option<&mut Compiler>,
    name: *const c_char,
    address: *const (),
) -> bool {
    // SAFETY: `name` is a C string.
    change(compiler, |compiler| Ok(compiler.symbol(unsafe { text(name)? }, address)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_library(compiler: Option<&mut Compiler>, path: *const c_char) -> bool {
    // SAFETY: `path` is a C string, and the caller asks for it to be loaded.
    change(compiler, |compiler| Ok(unsafe { compiler.shared_library(OsStr::from_bytes(bytes(path)?)) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_add_plugin(compiler: Option<&mut Compiler>, path: *const c_char) -> bool {
    // SAFETY: `path` is a C string, and the caller asks for it to be loaded.
    change(compiler, |compiler| Ok(unsafe { compiler.plugin(OsStr::from_bytes(bytes(path)?)) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compiler_specialize(
    compiler: Option<&mut Compiler>,
    function: *const c_char,
    argument: usize,
    value: *const c_char,
) -> bool {
    // SAFETY: both are C strings.
    change(compiler, |compiler| Ok(unsafe { compiler.specialize(text(function)?, argument, text(value)?) }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn skewer_compile(
    compiler: Option<&Compiler>,
    name: *const c_char,
    source: *const u8,
    length: usize,
) -> Option<Box<Module>> {
    guarded(|| {
        // SAFETY: `name` is a C string, and `source` has `length` bytes.
        let source = unsafe { Source { name: text(name)?, bytes: slice(source, length)? } };
        let module = given(compiler)?.compile(source)?;
        let remarks: String = module.report().diagnostics.iter().map(|remark| format!("{remark}\n")).collect();
        Ok(Box::new(Module { module, remarks: c_string(&remarks) }))
    })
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
        let module = &given(module)?.module;
        let signature = module.signature(function)?;
        if signature.results.len() != result_count || result_count > 0 && results.is_null() {
            return Err(format!("'{function}' has the type {signature}, but there is no place for each result").into());
        }
        if signature.results.iter().any(|ty| matches!(ty, ValueType::MemRef(memref) if memref.sizes.len() > MAX_RANK)) {
            return Err(format!("'{function}' gives a memref of a rank above {MAX_RANK}").into());
        }
        let read = |(index, argument): (usize, &CValue)| {
            // SAFETY: each argument's type says which of its fields is set.
            unsafe { argument.read() }.map_err(|problem| format!("argument {index} {problem}"))
        };
        let arguments = arguments.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        // SAFETY: the caller's promise; and there is a place for each result.
        unsafe {
            for (index, result) in module.call(function, &arguments)?.iter().enumerate() {
                results.add(index).write(CValue::of(result));
            }
        }
        Ok(())
    };
    guarded(call).is_some()
}
