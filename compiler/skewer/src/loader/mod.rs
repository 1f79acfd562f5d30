//! Links a back end's objects into this process.
//!
//! For each object, one mapping holds the code, a table with an entry for each symbol, the constants and the variables, in that order.
//! Whatever lies outside is reached through the table, so it may be any distance away.

mod exit;
mod frames;
mod layout;
mod linker;
mod mapping;
mod relocate;
mod thread_local;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use object::{LittleEndian as LE, elf};
use rustc_hash::FxHashMap;

use self::exit::ExitHandlers;
use self::frames::Frames;
use self::linker::Linker;
pub(crate) use self::mapping::{Mapping, page_size};
use self::thread_local::Template;

type Elf = elf::FileHeader64<LE>;
type Section = elf::SectionHeader64<LE>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum LoadError {
    #[error("unresolved symbols: {}", .0.join(", "))]
    Unresolved(Vec<String>),
    #[error("cannot place the program in memory: {0}")]
    Memory(#[from] io::Error),
    #[error("the back end's object is malformed: {0}")]
    Malformed(#[from] object::read::Error),
    #[error("the JIT cannot apply relocation {0}: its kind is unknown, or its target too far")]
    Relocation(u32),
}

/// Where a symbol is.
#[derive(Clone, Copy)]
pub(crate) struct Definition {
    pub address: usize,
    /// For a thread-local, the address of its object's `Template`, and its offset in each copy of that.
    template: usize,
    offset: usize,
}

impl Definition {
    fn at(address: usize) -> Self {
        Self { address, template: 0, offset: 0 }
    }
}

/// All that an image defines or imports, internal symbols too.
pub(crate) type Symbols = FxHashMap<String, Definition>;

/// Objects that have been loaded together.
pub(crate) struct Image {
    symbols: Symbols,
    exports: FxHashMap<String, usize>,
    functions: Vec<(Range<usize>, String)>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    started: Once,
    is_finished: AtomicBool,
    parts: Vec<Part>,
}

/// What one object holds on to.
struct Part {
    exit_handlers: ExitHandlers,
    // Before the mapping, which holds the table.
    _frames: Option<Frames>,
    // The code holds the addresses of both.
    _thread_local: Option<Box<Template>>,
    _mapping: Mapping,
}

impl Image {
    /// Loads `objects`. A symbol that none of them defines is that of `parent`, or else `find` is asked for it.
    pub(crate) fn load(
        objects: &[Box<[u8]>],
        parent: Option<&Symbols>,
        find: impl Fn(&str) -> Option<usize>,
    ) -> Result<Self, LoadError> {
        let (symbols, exports, functions, constructors, destructors, is_finished, parts) = Default::default();
        let mut image =
            Self { symbols, exports, functions, constructors, destructors, started: Once::new(), is_finished, parts };
        let mut linkers = objects.iter().map(|object| Linker::place(object)).collect::<Result<Vec<_>, _>>()?;
        linkers.iter().try_for_each(|linker| linker.publish(&mut image))?;
        let mut missing = Vec::new();
        linkers.iter_mut().try_for_each(|linker| linker.relocate(&mut image.symbols, parent, &find, &mut missing))?;
        if !missing.is_empty() {
            return Err(LoadError::Unresolved(missing));
        }
        linkers.into_iter().try_for_each(|linker| linker.seal(&mut image))?;
        Ok(image)
    }

    /// Adds symbols that belong to the module, though no object defines them.
    pub(crate) fn add_symbols<'name>(&mut self, symbols: impl Iterator<Item = (&'name str, usize)>) {
        self.symbols.extend(symbols.map(|(name, address)| (name.into(), Definition::at(address))));
    }

    /// Adds a function that belongs to the module, though no object defines it.
    pub(crate) fn add_function(&mut self, name: &str, code: Range<usize>, is_exported: bool) {
        if is_exported {
            self.exports.insert(name.into(), code.start);
        }
        self.functions.push((code, name.into()));
    }

    pub(crate) fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    pub(crate) fn take_symbols(&mut self) -> Symbols {
        std::mem::take(&mut self.symbols)
    }

    pub(crate) fn export(&self, name: &str) -> Option<usize> {
        self.exports.get(name).copied()
    }

    pub(crate) fn function_at(&self, address: usize) -> Option<&str> {
        self.functions.iter().find(|(code, _)| code.contains(&address)).map(|(_, name)| name.as_str())
    }

    pub(crate) fn add_to_perf_map(&self) -> io::Result<()> {
        let line = |(code, name): &(Range<usize>, String)| {
            format!("{:x} {:x} {}\n", code.start, code.len(), name.escape_debug())
        };
        let path = format!("/tmp/perf-{}.map", std::process::id());
        let mut options = std::fs::OpenOptions::new();
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
        options
            .create(true)
            .append(true)
            .open(path)?
            .write_all(self.functions.iter().map(line).collect::<String>().as_bytes())
    }

    /// Runs the constructors, if they have not run.
    ///
    /// # Safety
    /// They, and the destructors that then run on drop, are sound to run.
    pub(crate) unsafe fn start(&self) {
        // SAFETY: the caller's promise.
        self.started.call_once(|| self.constructors.iter().for_each(|&function| unsafe { run(function) }));
    }

    /// Runs waiting tasks, the exit handlers and then the destructors, once, if the constructors have run.
    pub(crate) fn finish(&self) {
        if !self.started.is_completed() {
            return;
        }
        skewer_runtime::finish_tasks();
        // SAFETY: promised to `start`.
        unsafe {
            self.parts.iter().for_each(|part| part.exit_handlers.run());
            if !self.is_finished.swap(true, Ordering::AcqRel) {
                self.destructors.iter().rev().for_each(|&function| run(function));
                // A destructor may have added one.
                self.parts.iter().for_each(|part| part.exit_handlers.run());
            }
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.finish();
    }
}

/// # Safety
/// `function` is the address of a C function that takes nothing or the arguments of `main`, and is sound to run.
unsafe fn run(function: usize) {
    unsafe extern "C" {
        static environ: usize;
    }
    /// The null pointer that ends a list of no arguments.
    static NO_ARGUMENTS: usize = 0;
    // SAFETY: the caller's promise.
    unsafe { crate::call_outermost(function, &[0, &raw const NO_ARGUMENTS as usize, environ]) };
}
