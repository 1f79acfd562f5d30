//! Links with the system's C compiler.
//!
//! No shell is involved, no symbol's name is an argument, and each path is absolute or ours, so none can be taken for
//! a flag.

use std::ffi::OsString;
use std::fs;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use object::read::elf::{FileHeader, Sym};
use object::{LittleEndian as LE, elf};
use skewer_framework::{Failed, Op};
use skewer_pipelines::Target;

use super::{nests, program};
use crate::OpenMp;
use crate::resolve::{Imports, report_unresolved};
use crate::signature::Signatures;

const PRINT_HELPERS: &str = "libskewer_print.a";
const RUNTIME: &str = "libskewer_gomp.a";
/// Names the C compiler, in place of `cc` or the target's `gcc`.
const COMPILER_VARIABLE: &str = "SKEWER_CC";
/// Names the `lib/skewer` of an installation, for a program that is not in its `bin`.
const FOLDER_VARIABLE: &str = "SKEWER_LIBRARY_DIR";

/// An object, on its way to being something more.
pub(crate) struct Linker<'build, 'ir> {
    pub module: Op<'ir>,
    pub object: Vec<u8>,
    pub target: &'build Target,
    pub imports: &'build Imports,
}

fn undefined_symbols(object: &[u8]) -> Result<Vec<&[u8]>, object::read::Error> {
    let symbols = elf::FileHeader64::<LE>::parse(object)?.sections(LE, object)?.symbols(LE, object, elf::SHT_SYMTAB)?;
    symbols.iter().filter(|symbol| symbol.is_undefined(LE)).map(|symbol| symbols.symbol_name(LE, symbol)).collect()
}

/// The symbol in a linker's complaint that it is missing, as GNU ld, gold, LLD and mold word it.
fn missing_symbol(line: &str) -> Option<&str> {
    let quoted = line.split_once("undefined reference to ").and_then(|(_, name)| name.get(1..)?.strip_suffix('\''));
    quoted.or_else(|| line.split_once("undefined symbol: ").map(|(_, name)| name))
}

impl Linker<'_, '_> {
    /// The object, with the print helpers and the nests' runtime in it if it calls them. OpenMP is left to the program
    /// that links it.
    pub(super) fn object(self) -> Result<Vec<u8>, Failed> {
        let helpers = self.calls(skewer_support::symbol).then(|| self.archive(PRINT_HELPERS));
        if let Some(Err(problem)) = &helpers {
            self.module.location().warning(format!("the object lacks the print helpers that it calls: {problem}"));
        }
        let (helpers, nests) = (helpers.and_then(Result::ok), self.nests_runtime(false));
        if helpers.is_none() && nests.is_none() {
            return Ok(self.object);
        }
        let arguments = ["-r".into(), "-nostdlib".into()].into_iter().chain(helpers.map(OsString::from));
        self.run(None, nests, arguments.collect())
    }

    fn nests_runtime(&self, is_hidden: bool) -> Option<String> {
        nests::assembly_file(self.target, is_hidden).filter(|_| self.calls(skewer_runtime::nests::symbol))
    }

    /// A shared library that exports the module's public symbols and no others.
    pub(super) fn shared_library(self) -> Result<Vec<u8>, Failed> {
        let mut arguments = vec!["-shared".into(), format!("-Wl,--exclude-libs,{PRINT_HELPERS}:{RUNTIME}").into()];
        if self.calls(skewer_runtime::symbol) {
            // Worker threads outlive `dlclose`.
            arguments.push("-Wl,-z,nodelete".into());
        }
        arguments.extend(self.libraries()?);
        self.run(None, self.nests_runtime(true), arguments)
    }

    pub(super) fn executable(self, signatures: &Signatures, entry: &str) -> Result<Vec<u8>, Failed> {
        let start = program::start(self.module, signatures, entry)?;
        self.run(Some(&start), self.nests_runtime(true), [vec!["-Wl,--wrap=main".into()], self.libraries()?].concat())
    }

    fn error(&self, message: String) -> Failed {
        self.module.location().error(message)
    }

    /// Whether the object leaves undefined a symbol that `library` has.
    fn calls(&self, library: fn(&str) -> Option<*const ()>) -> bool {
        let names = undefined_symbols(&self.object).unwrap_or_default();
        names.into_iter().any(|name| str::from_utf8(name).ok().and_then(library).is_some())
    }

    /// One of Skewer's static libraries for the target.
    fn archive(&self, name: &str) -> Result<PathBuf, String> {
        let folders = match std::env::var_os(FOLDER_VARIABLE) {
            Some(folder) => vec![path::absolute(folder).unwrap_or_default()],
            None => {
                let program = std::env::current_exe().unwrap_or_default();
                let prefix = program.ancestors().nth(2).unwrap_or(&program);
                // The second is where `make` stages them, beside Cargo's own folders.
                vec![prefix.join("lib/skewer"), prefix.join("stage/lib/skewer")]
            }
        };
        let paths: Vec<_> = folders.iter().map(|folder| folder.join(self.target.triple()).join(name)).collect();
        paths.iter().find(|path| path.is_file()).cloned().ok_or_else(|| {
            format!(
                "{} is missing; `make install` builds it, and {FOLDER_VARIABLE} can name its lib/skewer",
                paths[0].display()
            )
        })
    }

    /// What follows the object on the command line, in the order in which the JIT looks for a symbol.
    fn libraries(&self) -> Result<Vec<OsString>, Failed> {
        let mut arguments: Vec<OsString> = Vec::new();
        for library in &self.imports.libraries {
            let path = fs::metadata(library).and_then(|_| path::absolute(library));
            let path = path.map_err(|error| self.error(format!("cannot link {}: {error}", library.display())))?;
            if path.extension().is_none_or(|extension| extension != "a" && extension != "o") {
                // `-Wl,` would split the folder's name at a comma.
                arguments.extend(["-Xlinker", "-rpath", "-Xlinker"].map(OsString::from));
                arguments.push(path.parent().unwrap_or(&path).into());
            }
            arguments.push(path.into());
        }
        let archive = |name| self.archive(name).map(OsString::from).map_err(|problem| self.error(problem));
        if self.calls(skewer_support::symbol) {
            arguments.push(archive(PRINT_HELPERS)?);
        }
        if self.calls(skewer_runtime::symbol) {
            arguments.push(if self.imports.openmp == OpenMp::Builtin { archive(RUNTIME)? } else { "-lgomp".into() });
        }
        arguments.extend(["-pthread", "-Wl,--gc-sections,--as-needed", "-lm"].map(OsString::from));
        Ok(arguments)
    }

    fn compiler(&self) -> OsString {
        std::env::var_os(COMPILER_VARIABLE).unwrap_or_else(|| match self.target.is_host() {
            true => "cc".into(),
            false => format!("{}-linux-gnu-gcc", crate::backend::triple(self.target).architecture).into(),
        })
    }

    /// Links the object, with the C source `start` and the assembly `nests` if there are any, in a temporary folder.
    fn run(&self, start: Option<&str>, nests: Option<String>, arguments: Vec<OsString>) -> Result<Vec<u8>, Failed> {
        let no_room = |error: std::io::Error| self.error(format!("cannot link in a temporary folder: {error}"));
        let folder = path::absolute(std::env::temp_dir()).and_then(tempfile::tempdir_in).map_err(no_room)?;
        let (compiler, output) = (self.compiler(), folder.path().join("linked"));
        let mut command = Command::new(&compiler);
        command.env("LC_ALL", "C").stdin(Stdio::null()).arg("-o").arg(&output);
        let inputs = [
            ("start.c", start.map(str::as_bytes)),
            ("module.o", Some(&self.object[..])),
            ("nests.s", nests.as_deref().map(str::as_bytes)),
        ];
        for (name, contents) in inputs.into_iter().filter_map(|(name, contents)| Some((name, contents?))) {
            fs::write(folder.path().join(name), contents).map_err(no_room)?;
            command.arg(folder.path().join(name));
        }
        let outcome = command.args(arguments).output().map_err(|error| {
            let advice = format!("install it, or name another in {COMPILER_VARIABLE}");
            self.error(format!("cannot run the C compiler '{}': {error}; {advice}", compiler.display()))
        })?;
        if !outcome.status.success() {
            return Err(self.explain(&compiler, &String::from_utf8_lossy(&outcome.stderr)));
        }
        fs::read(output).map_err(no_room)
    }

    /// Reports each missing symbol at its declaration, or else all that the compiler said.
    fn explain(&self, compiler: &OsString, complaints: &str) -> Failed {
        let mut missing: Vec<_> = complaints.lines().filter_map(missing_symbol).collect();
        missing.sort_unstable();
        missing.dedup();
        report_unresolved(self.module, missing).unwrap_or_else(|| {
            self.error(format!("'{}' could not link:\n{}", compiler.display(), complaints.trim_end()))
        })
    }
}
