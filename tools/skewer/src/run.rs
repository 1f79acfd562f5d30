//! `skewer run`.

use std::ffi::{CString, OsString, c_char, c_int};
use std::num::NonZeroU16;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use skewer::{Diagnostic, Emit, Module, Severity, Signature, ValueType};

use crate::files::{self, Input};
use crate::flags::CompileFlags;
use crate::{Failure, fault};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum ResultType {
    Void,
    I32,
    I64,
    F32,
    F64,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    compile: CompileFlags,
    /// The function to run.
    #[arg(short, default_value = "main", value_name = "FUNCTION")]
    entry: String,
    /// The type that it returns, which is printed; by default, the type that it has.
    #[arg(long, value_enum, value_name = "TYPE")]
    entry_point_result: Option<ResultType>,
    /// Libraries in which to look for what the program declares.
    #[arg(long, value_delimiter = ',', value_name = "SO,...")]
    shared_libs: Vec<OsString>,
    /// How many threads parallel code uses; by default OMP_NUM_THREADS, or one for each processor.
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Name compiled functions in /tmp/perf-PID.map, for profilers.
    #[arg(long)]
    perf_map: bool,
    /// Neither read nor write the cache of compiled programs.
    #[arg(long)]
    no_cache: bool,
    /// For tests: move functions up to LLVM at random calls, however cold they are.
    #[arg(long, value_name = "SEED")]
    swap_at_random: Option<u64>,
    /// Also write the compiled code as an object file.
    #[arg(long)]
    dump_object_file: bool,
    /// The name of that file; by default, the input's with .o added.
    #[arg(long, value_name = "FILE")]
    object_filename: Option<PathBuf>,
    /// The arguments of an entry point that takes those of C's main.
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

/// How to call the entry point.
enum Entry {
    /// With no arguments. The result is printed.
    Plain(ResultType),
    /// As C's `main`. The result is the exit status.
    Main,
}

impl Entry {
    fn of(signature: &Signature, stated: Option<ResultType>) -> Result<Self, &'static str> {
        use ValueType::{F32, F64, Int, Pointer};
        let result = match (&signature.parameters[..], &signature.results[..]) {
            ([Int(32), Pointer] | [Int(32), Pointer, Pointer], [Int(32)]) => return Ok(Self::Main),
            ([_, ..], _) => return Err("it must take nothing, or the arguments of C's main"),
            (_, []) => ResultType::Void,
            (_, [Int(32)]) => ResultType::I32,
            (_, [Int(64)]) => ResultType::I64,
            (_, [F32]) => ResultType::F32,
            (_, [F64]) => ResultType::F64,
            _ => return Err("it must return nothing, or one i32, i64, f32 or f64"),
        };
        match stated {
            Some(stated) if stated != result && stated != ResultType::Void => {
                Err("--entry-point-result says otherwise")
            }
            _ => Ok(Self::Plain(stated.unwrap_or(result))),
        }
    }
}

/// The program is never freed: its threads, and the buffers that it gave the C library, last as long as the process.
static PROGRAM: OnceLock<(Module, CompileFlags)> = OnceLock::new();

/// Runs the program's exit handlers and destructors and says what moved up, unless that has been done.
extern "C" fn finish() {
    static IS_SHOWN: AtomicBool = AtomicBool::new(false);
    let Some((module, flags)) = PROGRAM.get() else { return };
    module.finish();
    if !IS_SHOWN.swap(true, Ordering::Relaxed) {
        flags.show_promotions(module);
    }
}

pub fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    if let Some(threads) = arguments.threads {
        // SAFETY: no other thread exists yet. Any OpenMP runtime reads this, also one from --shared-libs.
        unsafe { std::env::set_var("OMP_NUM_THREADS", threads.to_string()) };
    }
    let mut compiler = arguments.compile.compiler("host")?.entry_point(&arguments.entry).perf_map(arguments.perf_map);
    compiler = compiler.cache(!arguments.no_cache);
    if let Some(seed) = arguments.swap_at_random {
        compiler = compiler.swap_at_random(seed);
    }
    for library in arguments.shared_libs.iter().filter(|library| !library.is_empty()) {
        // A bare name means the file here, if there is one, as it does to mlir-runner.
        let library = std::fs::canonicalize(library).unwrap_or_else(|_| library.into());
        // SAFETY: the user asked for it to be loaded.
        compiler = unsafe { compiler.shared_library(library) };
    }
    let input = Input::read(&arguments.compile.file)?;
    let module = compiler.compile(input.source())?;
    let (module, _) = PROGRAM.get_or_init(|| (module, arguments.compile.clone()));
    arguments.compile.show(module.report());
    if arguments.dump_object_file {
        let path = arguments.object_filename.clone().unwrap_or_else(|| format!("{}.o", input.name).into());
        files::write(&path, &compiler.emit(input.source(), Emit::Object)?.0)?;
    }

    let signature = module.signature(&arguments.entry)?;
    let entry = Entry::of(signature, arguments.entry_point_result).map_err(|problem| {
        let message = format!("the entry point '{}' has the type {signature}, but {problem}", arguments.entry);
        let position = signature.position.clone();
        skewer::Error::Program(vec![Diagnostic { severity: Severity::Error, position, message, notes: Vec::new() }])
    })?;
    fault::explain(module, &input.name);
    drop(input);
    // SAFETY: `finish` may run at any exit, such as one that the program asks for.
    unsafe { libc::atexit(finish) };
    let start = Instant::now();
    // SAFETY: the user asked for the program to be run, and `entry` agrees with the function's type.
    let status = unsafe { module.address(&arguments.entry).map(|function| call(function.as_ptr(), &entry, arguments)) };
    let elapsed = start.elapsed();
    finish();
    flush_program_output()?;
    arguments.compile.show_time("run", elapsed);
    if module.is_promoting() && arguments.shared_libs.is_empty() {
        // SAFETY: all that an exit does for the program has been done, but for flushing its files. The rest would only
        // wait for code that nothing will run.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(status.unwrap_or(1));
        }
    }
    Ok(ExitCode::from(status.unwrap_or(1) as u8))
}

/// Gives the exit status.
///
/// # Safety
/// `function` is sound to call as `entry` says.
unsafe fn call(function: *mut (), entry: &Entry, arguments: &Arguments) -> c_int {
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    // SAFETY: the caller's promise; and each format has an argument of its type.
    unsafe {
        match entry {
            Entry::Plain(result) => {
                let [integer, float] = skewer::call_outermost(function as usize, &[]);
                match result {
                    ResultType::Void => 0,
                    ResultType::I32 => libc::printf(c"%d\n".as_ptr(), integer as i32),
                    ResultType::I64 => libc::printf(c"%ld\n".as_ptr(), integer as i64),
                    ResultType::F32 => libc::printf(c"%e\n".as_ptr(), f64::from(f32::from_bits(float as u32))),
                    ResultType::F64 => libc::printf(c"%e\n".as_ptr(), f64::from_bits(float)),
                };
                0
            }
            Entry::Main => {
                let words = [arguments.compile.file.as_os_str()]
                    .into_iter()
                    .chain(arguments.arguments.iter().map(AsRef::as_ref));
                // They are never freed, as a program may keep them until it exits.
                let word =
                    |word: &std::ffi::OsStr| CString::new(word.as_bytes()).unwrap_or_default().into_raw().cast_const();
                let list = words.map(word).chain([std::ptr::null()]).collect::<Vec<_>>().leak();
                let words = [list.len() - 1, list.as_ptr() as usize, environ as usize];
                skewer::call_outermost(function as usize, &words)[0] as c_int
            }
        }
    }
}

fn flush_program_output() -> Result<(), Failure> {
    unsafe extern "C" {
        static stdout: *mut libc::FILE;
    }
    // SAFETY: `stdout` is the C library's own stream.
    if unsafe { libc::fflush(stdout) != 0 || libc::ferror(stdout) != 0 } {
        let error = std::io::Error::last_os_error();
        return Err(Failure::General(format!("cannot write the program's output: {error}")));
    }
    Ok(())
}
