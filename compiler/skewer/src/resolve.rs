//! Where the symbols that a module does not define come from.

use std::ffi::CString;
use std::path::PathBuf;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
use rustc_hash::FxHashMap;
use skewer_framework::{Failed, Op};
use skewer_runtime::nests::{self, OtherRuntime};

use crate::signature::{symbol_name, top_level};
use crate::{Error, Result};

/// Which OpenMP runtime parallel code calls. A process should use only one, or their threads compete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OpenMp {
    /// Skewer's own.
    #[default]
    Builtin,
    /// The one that the process has loaded, which must have GCC's ABI, as `libgomp` and `libomp` do.
    Process,
}

/// The symbols and libraries that were asked for.
#[derive(Clone, Default)]
pub(crate) struct Imports {
    pub symbols: FxHashMap<String, usize>,
    pub libraries: Vec<PathBuf>,
    pub openmp: OpenMp,
}

/// Keeps the libraries open.
pub(crate) struct Resolver {
    imports: Imports,
    libraries: Vec<Library>,
}

impl Resolver {
    pub(crate) fn open(imports: &Imports) -> Result<Self> {
        let open = |path: &PathBuf| {
            // A library may have started threads, as an OpenMP runtime does, so its code has to stay.
            let flags = RTLD_NOW | RTLD_LOCAL | libc::RTLD_NODELETE;
            // SAFETY: whoever named the library promised that it may be loaded.
            unsafe { Library::open(Some(path), flags) }.map_err(|error| {
                let reason = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
                Error::Load(format!("cannot load the library {}: {reason}", path.display()))
            })
        };
        Ok(Self { imports: imports.clone(), libraries: imports.libraries.iter().map(open).collect::<Result<_>>()? })
    }

    /// Looks among the given symbols, in the given libraries, among Skewer's own functions, and in the process.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let builtin = || {
            let runtime = || {
                let address = skewer_runtime::symbol(name).filter(|_| self.imports.openmp == OpenMp::Builtin);
                address.inspect(|_| skewer_runtime::read_environment())
            };
            skewer_support::symbol(name)
                .or_else(|| skewer_runtime::traps::symbol(name))
                .or_else(runtime)
                .map(|address| address as usize)
        };
        self.given(name).or_else(|| self.for_nests(name)).or_else(builtin).or_else(|| in_process(name))
    }

    fn given(&self, name: &str) -> Option<usize> {
        let in_library = |library: &Library| {
            // SAFETY: the symbol is only used as an address.
            unsafe { library.get::<*const ()>(name.as_bytes()) }.ok().map(|symbol| *symbol as usize)
        };
        self.imports.symbols.get(name).copied().or_else(|| self.libraries.iter().find_map(in_library))
    }

    /// Nests have threads of their own, unless an OpenMP runtime was asked for in place of Skewer's.
    fn for_nests(&self, name: &str) -> Option<usize> {
        let own = nests::symbol(name)?;
        skewer_runtime::read_environment();
        // SAFETY: these names are OpenMP's, and a runtime with threads stays loaded.
        let (given, loaded) = unsafe { (OtherRuntime::find(|name| self.given(name)), OtherRuntime::find(in_process)) };
        if let Some(runtime) = loaded {
            runtime.respect();
        }
        let chosen = given.or(loaded.filter(|_| self.imports.openmp == OpenMp::Process));
        Some(chosen.and_then(|runtime| runtime.symbol(name)).unwrap_or(own) as usize)
    }
}

fn in_process(name: &str) -> Option<usize> {
    // SAFETY: the name is a C string.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, CString::new(name).ok()?.as_ptr()) };
    (!address.is_null()).then_some(address as usize)
}

/// Reports each of `names` at its declaration in `module`; `None` if there is no name.
pub(crate) fn report_unresolved<'name>(module: Op<'_>, names: impl IntoIterator<Item = &'name str>) -> Option<Failed> {
    let report = |name: &str| {
        let declaration = top_level(module).find(|&op| symbol_name(op) == Some(name));
        declaration.unwrap_or(module).location().error(format!("unresolved symbol '{name}'"))
    };
    names.into_iter().map(report).fold(None, |_, failed| Some(failed))
}
