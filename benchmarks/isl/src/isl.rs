//! libisl, loaded at run time.

use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use libloading::Library;

use crate::Failure;
use crate::problems::{Job, Problem};

type Object = *mut c_void;

/// libisl's scheduler can run for minutes on a nest of constant size.
pub const TIME_LIMIT: Duration = Duration::from_secs(2);

pub struct Isl {
    library: Library,
    context: Object,
}

impl Isl {
    pub fn load() -> Result<Isl, Failure> {
        // SAFETY: libisl runs no code on loading but that of the C runtime and GMP.
        let library = unsafe { Library::new("libisl.so.23") }.map_err(|error| format!("libisl.so.23: {error}"))?;
        // SAFETY: this is the function's signature in isl/ctx.h.
        let context = unsafe { library.get::<unsafe extern "C" fn() -> Object>("isl_ctx_alloc")?() };
        const ON_ERROR_CONTINUE: c_int = 1;
        // SAFETY: this is the function's signature in isl/options.h.
        unsafe {
            library.get::<unsafe extern "C" fn(Object, c_int) -> c_int>("isl_options_set_on_error")?(
                context,
                ON_ERROR_CONTINUE,
            )
        };
        Ok(Isl { library, context })
    }

    /// Calls a function of one or two pointers, which returns a pointer or nothing.
    ///
    /// # Safety
    /// The arguments must be live objects of the types that the function takes.
    unsafe fn call(&self, name: &str, arguments: &[Object]) -> Result<Object, Failure> {
        // SAFETY: the caller vouches for the signature.
        let result = unsafe {
            match *arguments {
                [only] => self.library.get::<unsafe extern "C" fn(Object) -> Object>(name)?(only),
                [first, second] => {
                    self.library.get::<unsafe extern "C" fn(Object, Object) -> Object>(name)?(first, second)
                }
                _ => return Err("a call takes one or two arguments".into()),
            }
        };
        if result.is_null() { Err(format!("{name} failed").into()) } else { Ok(result) }
    }

    /// # Safety
    /// `object` must be a live object of the type that the function frees.
    unsafe fn free(&self, name: &str, object: Object) -> Result<(), Failure> {
        // SAFETY: the caller vouches for the argument; a result, if there is one, is null.
        unsafe { self.library.get::<unsafe extern "C" fn(Object)>(name)?(object) };
        Ok(())
    }

    /// The time of the job alone: reading the problem and freeing the result are left out.
    /// `None` if the job fails, or is stopped at the time limit.
    pub fn time(&self, problem: &Problem) -> Result<Option<Duration>, Failure> {
        type Control = unsafe extern "C" fn(Object);
        // SAFETY: these are the functions' signatures in isl/ctx.h.
        let (abort, resume) = unsafe {
            (*self.library.get::<Control>("isl_ctx_abort")?, *self.library.get::<Control>("isl_ctx_resume")?)
        };
        let (running, finished) = channel::<()>();
        let context = self.context.expose_provenance();
        let time = std::thread::scope(|scope| {
            scope.spawn(move || {
                if finished.recv_timeout(TIME_LIMIT) == Err(RecvTimeoutError::Timeout) {
                    // SAFETY: the context outlives this thread, and the call only sets a flag that the job polls.
                    unsafe { abort(std::ptr::with_exposed_provenance_mut(context)) };
                }
            });
            let time = self.time_without_limit(problem);
            drop(running);
            time
        });
        // SAFETY: the context is live, and no other thread uses it.
        unsafe { resume(self.context) };
        time
    }

    fn time_without_limit(&self, problem: &Problem) -> Result<Option<Duration>, Failure> {
        let owned = CString::new(problem.text.as_str())?;
        let (context, text): (Object, Object) = (self.context, owned.as_ptr().cast_mut().cast());
        // SAFETY: each call follows its declaration in isl's headers, and no object is used after a call that takes it.
        unsafe {
            let mut build = None;
            let (compute, input, free) = match problem.job {
                Job::Flow => {
                    type Open = unsafe extern "C" fn(Object, usize, *const c_char) -> Object;
                    let file = self.library.get::<Open>("fmemopen")?(text, problem.text.len(), c"r".as_ptr());
                    let accesses = self.call("isl_union_access_info_read_from_file", &[context, file]);
                    self.library.get::<unsafe extern "C" fn(Object) -> c_int>("fclose")?(file);
                    ("isl_union_access_info_compute_flow", accesses?, "isl_union_flow_free")
                }
                Job::Schedule => {
                    let constraints = self.call("isl_schedule_constraints_read_from_str", &[context, text])?;
                    ("isl_schedule_constraints_compute_schedule", constraints, "isl_schedule_free")
                }
                Job::Codegen if problem.text.contains("domain:") => {
                    build = Some(self.call("isl_ast_build_alloc", &[context])?);
                    let tree = self.call("isl_schedule_read_from_str", &[context, text])?;
                    ("isl_ast_build_node_from_schedule", tree, "isl_ast_node_free")
                }
                Job::Codegen => {
                    let stream = self.call("isl_stream_new_str", &[context, text])?;
                    let schedule = self.call("isl_stream_read_union_map", &[stream])?;
                    let bare =
                        self.call("isl_ast_build_from_context", &[self.call("isl_stream_read_set", &[stream])?])?;
                    let options = self.call("isl_stream_read_union_map", &[stream])?;
                    build = Some(self.call("isl_ast_build_set_options", &[bare, options])?);
                    self.free("isl_stream_free", stream)?;
                    ("isl_ast_build_node_from_schedule_map", schedule, "isl_ast_node_free")
                }
            };
            // The symbol is looked up before the clock starts.
            let (result, elapsed) = if let Some(build) = build {
                let compute = self.library.get::<unsafe extern "C" fn(Object, Object) -> Object>(compute)?;
                let start = Instant::now();
                let timed = (compute(build, input), start.elapsed());
                self.free("isl_ast_build_free", build)?;
                timed
            } else {
                let compute = self.library.get::<unsafe extern "C" fn(Object) -> Object>(compute)?;
                let start = Instant::now();
                (compute(input), start.elapsed())
            };
            if result.is_null() {
                return Ok(None);
            }
            self.free(free, result)?;
            Ok(Some(elapsed))
        }
    }
}
