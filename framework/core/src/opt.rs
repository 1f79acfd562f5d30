//! Upstream's `mlir-opt` driver, with our dialects and our checks of the input.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ffi::{OsStr, OsString, c_char, c_void};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::ExitCode;

use crate::ffi::{self, mlir};
use crate::input::{self, Refusal};
use crate::{Context, Registry, upstream};

/// Does what `mlir-opt` would with these arguments, the first of which names the program. `--help` shows `overview`.
///
/// MLIR's options are global, so a process can do this once; and a bad option ends the process.
pub fn opt_main(registry: &Registry, overview: &str, arguments: Vec<OsString>) -> ExitCode {
    static STARTED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
    assert!(!STARTED.swap(true, std::sync::atomic::Ordering::Relaxed), "opt_main can run only once");
    assert!(!arguments.is_empty(), "the first argument names the program");
    let mut arguments: Vec<Vec<u8>> = arguments.into_iter().map(|text| [text.into_vec(), vec![0]].concat()).collect();
    let mut pointers: Vec<*mut c_char> = arguments.iter_mut().map(|text| text.as_mut_ptr().cast()).collect();
    let count = pointers.len() as i32;
    pointers.push(std::ptr::null_mut());
    let dialects = upstream::together_with(registry);
    let mut source = Vec::<u8>::new();
    let (overview, source) = (ffi::text(overview), (&raw mut source).cast());
    match mlir!(skewerOptMain(count, pointers.as_mut_ptr(), overview, dialects.to_raw(), read, source)) {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    }
}

extern "C" fn read(path: ffi::MlirStringRef, source: *mut c_void) -> ffi::MlirStringRef {
    // SAFETY: `source` is the vector in `opt_main`, which outlives the driver.
    let source = unsafe { &mut *source.cast::<Vec<u8>>() };
    match read_checked(Path::new(OsStr::from_bytes(ffi::borrow(path)))) {
        Ok(contents) => {
            *source = contents;
            source.push(0);
            ffi::bytes(&source[..source.len() - 1])
        }
        Err(message) => {
            eprintln!("{message}");
            ffi::MlirStringRef { data: std::ptr::null(), length: 0 }
        }
    }
}

fn read_checked(path: &Path) -> Result<Vec<u8>, String> {
    let name = if path == "-" { "<stdin>".into() } else { path.to_string_lossy() };
    let mut contents = input::read(path).map_err(|error| format!("error: cannot read '{name}': {error}"))?;
    let located = |Refusal { line, column, message }| format!("{name}:{line}:{column}: error: {message}");
    let scratch = LazyCell::new(|| melior::Context::new_with_threading(false));
    match input::check(&contents, || Context::wrap(scratch.to_raw())).map_err(located)? {
        Cow::Owned(mended) => contents = mended,
        Cow::Borrowed(rest) => drop(contents.drain(..contents.len() - rest.len())),
    }
    Ok(contents)
}
