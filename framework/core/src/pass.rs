//! Passes and pipelines.

use std::ffi::c_void;
use std::fmt::Display;
use std::str::FromStr;

use crate::ffi::{self, Slice, mlir};
use crate::{Failed, Ir, Op, scope};

#[derive(Clone, Copy)]
struct Declared {
    name: &'static str,
    fallback: &'static str,
    help: &'static str,
}

/// The options that a pass or a pipeline was given, as in `name{tile=32 remarks=true}`.
pub struct Options<'given> {
    entries: Vec<(&'static str, &'given str)>,
}

impl<'given> Options<'given> {
    fn new(declared: &[Declared], values: &'given [ffi::MlirStringRef]) -> Self {
        let values = values.iter().map(|&value| std::str::from_utf8(ffi::borrow(value)).unwrap_or("\u{fffd}"));
        Self { entries: declared.iter().map(|option| option.name).zip(values).collect() }
    }

    /// The option's text; panics if no such option was declared.
    pub fn text(&self, name: &str) -> &'given str {
        let entry = self.entries.iter().find(|(declared, _)| *declared == name);
        entry.unwrap_or_else(|| panic!("the option '{name}' was not declared")).1
    }

    /// Parses an option, and reports a bad value as an error in `ir`.
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str, ir: &Ir<'_>) -> Result<T, Failed> {
        let text = self.text(name);
        text.parse()
            .map_err(|error| ir.read(|root| root.location().error(format!("bad option {name}={text}: {error}"))))
    }

    /// An option that is `true` or `false`; its bare name means `true`.
    pub fn flag(&self, name: &str, ir: &Ir<'_>) -> Result<bool, Failed> {
        match self.text(name) {
            "" | "1" => Ok(true),
            "0" => Ok(false),
            _ => self.get(name, ir),
        }
    }
}

/// A named transformation that `skewer-opt` and `mlir-opt` can run.
#[derive(Clone)]
pub struct Pass {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    options: Vec<Declared>,
    uses: &'static [&'static str],
    run: fn(&mut Ir<'_>, &Options<'_>) -> Result<(), Failed>,
}

impl Pass {
    /// A pass that runs on whichever op the pipeline nests it under, usually a module.
    pub fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Ir<'_>, &Options<'_>) -> Result<(), Failed>,
    ) -> Self {
        Self { name, summary, options: Vec::new(), uses: &[], run }
    }

    /// Declares an option, with the value that it has when it is not given.
    pub fn option(mut self, name: &'static str, fallback: &'static str, help: &'static str) -> Self {
        self.options.push(Declared { name, fallback, help });
        self
    }

    /// Names the dialects whose ops, types or attributes the pass creates.
    pub fn uses(mut self, dialects: &'static [&'static str]) -> Self {
        self.uses = dialects;
        self
    }

    pub(crate) fn register(&self) {
        if !mlir!(skewerIsPassRegistered(ffi::text(self.name))) {
            mlir!(skewerRegisterPass(table(self.name, self.summary, &self.options, self.uses, self.clone())));
        }
    }
}

/// A name for a list of passes.
#[derive(Clone)]
pub struct Pipeline {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    options: Vec<Declared>,
    expand: fn(&Options<'_>) -> String,
}

impl Pipeline {
    /// A pipeline whose passes `expand` lists, as in `--pass-pipeline`.
    pub fn new(name: &'static str, summary: &'static str, expand: fn(&Options<'_>) -> String) -> Self {
        Self { name, summary, options: Vec::new(), expand }
    }

    /// Declares an option, with the value that it has when it is not given.
    pub fn option(mut self, name: &'static str, fallback: &'static str, help: &'static str) -> Self {
        self.options.push(Declared { name, fallback, help });
        self
    }

    pub(crate) fn register(&self) {
        if !mlir!(skewerIsPassRegistered(ffi::text(self.name))) {
            mlir!(skewerRegisterPipeline(table(self.name, self.summary, &self.options, &[], self.clone())));
        }
    }
}

#[repr(C)]
struct OptionTable {
    name: ffi::MlirStringRef,
    help: ffi::MlirStringRef,
    fallback: ffi::MlirStringRef,
}

#[repr(C)]
struct PassTable {
    name: ffi::MlirStringRef,
    summary: ffi::MlirStringRef,
    options: Slice<OptionTable>,
    uses: Slice<ffi::MlirStringRef>,
    definition: *const c_void,
}

/// MLIR's pass registry lasts as long as the process, so the table does too.
fn table<T>(
    name: &'static str,
    summary: &'static str,
    options: &[Declared],
    uses: &[&'static str],
    definition: T,
) -> *const c_void {
    let option = |option: &Declared| OptionTable {
        name: ffi::text(option.name),
        help: ffi::text(option.help),
        fallback: ffi::text(option.fallback),
    };
    let table = PassTable {
        name: ffi::text(name),
        summary: ffi::text(summary),
        options: Slice::leak(options.iter().map(option)),
        uses: Slice::leak(uses.iter().map(|dialect| ffi::text(dialect))),
        definition: Box::into_raw(Box::new(definition)).cast(),
    };
    Box::into_raw(Box::new(table)).cast()
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustRunPass(pass: &Pass, root: ffi::MlirOperation, values: Slice<ffi::MlirStringRef>) -> bool {
    let run = || (pass.run)(&mut Ir::new(root), &Options::new(&pass.options, values.items()));
    scope::guard(Op::wrap(root).location(), || format!("pass '{}'", pass.name), run).flatten().is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustExpandPipeline(
    pipeline: &Pipeline,
    values: Slice<ffi::MlirStringRef>,
    write: extern "C" fn(ffi::MlirStringRef, *mut c_void),
    text: *mut c_void,
) {
    let expand = || (pipeline.expand)(&Options::new(&pipeline.options, values.items()));
    // There is no context to report to yet, so a panic becomes a pass name that MLIR refuses.
    let passes = std::panic::catch_unwind(std::panic::AssertUnwindSafe(expand));
    write(ffi::text(&passes.unwrap_or_else(|_| format!("{}-panicked", pipeline.name))), text);
}
