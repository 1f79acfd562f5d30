//! Passes and pipelines.

use std::ffi::c_void;
use std::fmt::Display;
use std::str::FromStr;

use crate::ffi::{self, Slice, mlir};
use crate::{Failed, Ir, Op, scope, shared};

#[derive(Clone, Copy)]
struct Declared {
    name: &'static str,
    fallback: &'static str,
    help: &'static str,
}

/// MLIR ends the process on a name that its command line cannot take.
fn checked_name(name: &'static str) -> &'static str {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    assert!(name.starts_with(char::is_alphabetic) && name.bytes().all(is_allowed), "'{name}' is not a valid name");
    name
}

fn declare(options: &mut Vec<Declared>, name: &'static str, fallback: &'static str, help: &'static str) {
    assert!(options.iter().all(|option| option.name != name), "the option '{name}' is declared twice");
    options.push(Declared { name: checked_name(name), fallback, help });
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
    #[track_caller]
    pub fn text(&self, name: &str) -> &'given str {
        let entry = self.entries.iter().find(|(declared, _)| *declared == name);
        entry.unwrap_or_else(|| panic!("the option '{name}' was not declared")).1
    }

    /// Parses an option, and reports a bad value as an error in `ir`.
    #[track_caller]
    pub fn get<T: FromStr<Err: Display>>(&self, name: &str, ir: &Ir<'_>) -> Result<T, Failed> {
        let text = self.text(name);
        text.parse()
            .map_err(|error| ir.read(|root| root.location().error(format!("bad option {name}={text}: {error}"))))
    }

    /// An option that is `true` or `false`; its bare name means `true`.
    #[track_caller]
    pub fn flag(&self, name: &str, ir: &Ir<'_>) -> Result<bool, Failed> {
        match self.text(name) {
            "" | "1" => Ok(true),
            "0" => Ok(false),
            _ => self.get(name, ir),
        }
    }
}

/// An option of a pass, with its type and its default. [`Pass::setting`] declares it.
pub struct Setting<T> {
    name: &'static str,
    default: T,
    help: &'static str,
}

impl<T: FromStr<Err: Display>> Setting<T> {
    /// An option that is written as `name=value`. A bare `name` means `name=true`, where that can be parsed.
    pub const fn new(name: &'static str, default: T, help: &'static str) -> Self {
        Self { name, default, help }
    }

    /// Its value in this run of the pass. A bad one is reported as an error in `ir`.
    #[track_caller]
    pub fn get(&self, options: &Options<'_>, ir: &Ir<'_>) -> Result<T, Failed> {
        match options.text(self.name) {
            "" => "".parse().or_else(|_| "true".parse()).or_else(|_| options.get(self.name, ir)),
            _ => options.get(self.name, ir),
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
    pub(crate) is_trusted: bool,
}

impl Pass {
    /// A pass that runs on whichever op the pipeline nests it under, usually a module.
    pub fn new(
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Ir<'_>, &Options<'_>) -> Result<(), Failed>,
    ) -> Self {
        Self { name: checked_name(name), summary, options: Vec::new(), uses: &[], run, is_trusted: false }
    }

    /// Declares an option, with the value that it has when it is not given.
    pub fn option(mut self, name: &'static str, fallback: &'static str, help: &'static str) -> Self {
        declare(&mut self.options, name, fallback, help);
        self
    }

    /// Declares an option that has a type.
    pub fn setting<T: Display>(self, setting: &Setting<T>) -> Self {
        self.option(setting.name, shared::intern(&setting.default.to_string()), setting.help)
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
        Self { name: checked_name(name), summary, options: Vec::new(), expand }
    }

    /// Declares an option, with the value that it has when it is not given.
    pub fn option(mut self, name: &'static str, fallback: &'static str, help: &'static str) -> Self {
        declare(&mut self.options, name, fallback, help);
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
        help: ffi::text(match option.fallback {
            "" => option.help,
            fallback => shared::intern(&format!("{} (default: {fallback})", option.help)),
        }),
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
    let op = Op::wrap(root);
    // Its operands and results would lead the pass to ops that other threads may hold.
    if op.operand_count() + op.result_count() > 0 && mlir!(skewerIsThreaded(op.context().raw)) {
        let _ = op.error(format!("has operands or results, so '{}' needs --mlir-disable-threading", pass.name));
        return false;
    }
    let run = || (pass.run)(&mut Ir::new(root, pass.is_trusted), &Options::new(&pass.options, values.items()));
    scope::guard(op.location(), || format!("pass '{}'", pass.name), run).flatten().is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustExpandPipeline(
    pipeline: &Pipeline,
    values: Slice<ffi::MlirStringRef>,
    write: extern "C" fn(ffi::MlirStringRef, *mut c_void),
    text: *mut c_void,
) -> bool {
    let expand = || (pipeline.expand)(&Options::new(&pipeline.options, values.items()));
    // There is no context to report to yet, so the bridge passes the text on to whoever parses the pipeline.
    let culprit = || scope::in_plugin(&format!("pipeline '{}'", pipeline.name));
    let expanded = scope::catch(expand).map_err(|message| format!("{} panicked: {message}", culprit()));
    write(ffi::text(expanded.as_ref().unwrap_or_else(|message| message)), text);
    expanded.is_ok()
}
