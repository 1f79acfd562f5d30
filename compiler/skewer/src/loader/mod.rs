//! Links a back end's object into this process.
//!
//! One mapping holds the code, a table with an entry for each symbol, the constants and the variables, in that order.
//! Whatever lies outside is reached through the table, so it may be any distance away.

mod exit;
mod frames;
mod layout;
mod mapping;
mod relocate;
mod thread_local;

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};
use rustc_hash::FxHashMap;

use self::exit::ExitHandlers;
use self::frames::Frames;
use self::layout::{FRAMES, Layout, is_loaded};
use self::mapping::Mapping;
use self::relocate::{Entry, Operands};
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

/// An object that has been loaded.
pub(crate) struct Image {
    exports: FxHashMap<String, usize>,
    functions: Vec<(Range<usize>, String)>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    exit_handlers: ExitHandlers,
    started: Once,
    is_finished: AtomicBool,
    // Before the mapping, which holds the table.
    _frames: Option<Frames>,
    // The code holds the addresses of both.
    _thread_local: Option<Box<Template>>,
    _mapping: Mapping,
}

/// An object while it is being loaded.
struct Linker<'object> {
    object: &'object [u8],
    sections: SectionTable<'object, Elf>,
    symbols: SymbolTable<'object, Elf>,
    layout: Layout<'object>,
    mapping: Mapping,
    template: Option<Box<Template>>,
}

impl Image {
    /// Loads `object`, and asks `find` for each symbol that it uses but does not define.
    pub(crate) fn load(object: &[u8], find: impl Fn(&str) -> Option<usize>) -> Result<Self, LoadError> {
        let sections = Elf::parse(object)?.sections(LE, object)?;
        let symbols = sections.symbols(LE, object, elf::SHT_SYMTAB)?;
        let layout = Layout::new(&sections, &symbols)?;
        let mut mapping = Mapping::new(layout.size, layout.alignment)?;
        for (section, &offset) in sections.iter().zip(&layout.sections).filter(|(section, _)| is_loaded(section)) {
            let data = section.data(LE, object)?;
            mapping.bytes()[offset..][..data.len()].copy_from_slice(data);
        }
        let initial = mapping.address() + layout.thread_local.start..mapping.address() + layout.thread_local.end;
        let template = (!initial.is_empty()).then(|| Template::new(initial, layout.alignment)).transpose()?;
        let mut linker = Linker { object, sections, symbols, layout, mapping, template };
        linker.relocate(find)?;
        linker.finish()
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
            self.exit_handlers.run();
            if !self.is_finished.swap(true, Ordering::AcqRel) {
                self.destructors.iter().rev().for_each(|&function| run(function));
                // A destructor may have added one.
                self.exit_handlers.run();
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

impl Linker<'_> {
    fn name(&self, symbol: &elf::Sym64<LE>) -> Result<String, LoadError> {
        Ok(String::from_utf8_lossy(self.symbols.symbol_name(LE, symbol)?).into_owned())
    }

    /// The address of a symbol that the object defines. For a thread-local one, that of its initial value.
    fn defined(&self, index: SymbolIndex) -> Result<Option<usize>, LoadError> {
        let symbol = self.symbols.symbol(index)?;
        if let Some(offset) = self.layout.commons.get(&index) {
            return Ok(Some(self.mapping.address() + offset));
        }
        let section = self.symbols.symbol_section(LE, symbol, index)?;
        let start = section.map(|SectionIndex(section)| self.mapping.address() + self.layout.sections[section]);
        Ok(start.map(|start| start + symbol.st_value(LE) as usize))
    }

    fn relocate(&mut self, find: impl Fn(&str) -> Option<usize>) -> Result<(), LoadError> {
        let base = self.mapping.address();
        let template = self.template.as_deref().map_or(0, |template| std::ptr::from_ref(template) as usize);
        let mut addresses: Vec<Option<(usize, bool)>> = vec![None; self.symbols.len()];
        let mut missing = Vec::new();
        for section in self.sections.iter() {
            let Some((relocations, _)) = section.rela(LE, self.object)? else { continue };
            let patched = section.info_link(LE);
            if !is_loaded(self.sections.section(patched)?) {
                continue;
            }
            for relocation in relocations {
                let index = SymbolIndex(relocation.r_sym(LE, false) as usize);
                let entry = self.layout.table + index.0 * size_of::<Entry>();
                let thread_local_start = base + self.layout.thread_local.start;
                if addresses[index.0].is_none() {
                    let defined = self.defined(index)?;
                    let address = match defined {
                        Some(address) => address,
                        None => self.import(index, &find, &mut missing)?,
                    };
                    let contents = Entry::bytes(address, template, address.wrapping_sub(thread_local_start));
                    self.mapping.bytes()[entry..][..contents.len()].copy_from_slice(&contents);
                    addresses[index.0] = Some((address, defined.is_none()));
                }
                let (symbol, is_import) = addresses[index.0].expect("it has just been found");
                let offset = self.layout.sections[patched.0] + relocation.r_offset(LE) as usize;
                let operands = Operands {
                    symbol,
                    addend: relocation.r_addend(LE),
                    place: base + offset,
                    entry: base + entry,
                    is_import,
                    thread_local_start,
                };
                let kind = relocation.r_type(LE, false);
                if relocate::apply(kind, &operands, &mut self.mapping.bytes()[offset..]).is_none() && missing.is_empty()
                {
                    return Err(LoadError::Relocation(kind));
                }
            }
        }
        if missing.is_empty() { Ok(()) } else { Err(LoadError::Unresolved(missing)) }
    }

    /// The address of a symbol from elsewhere, or zero. Another module's thread-locals are out of reach.
    fn import(
        &self,
        index: SymbolIndex,
        find: impl Fn(&str) -> Option<usize>,
        missing: &mut Vec<String>,
    ) -> Result<usize, LoadError> {
        let symbol = self.symbols.symbol(index)?;
        let name = self.name(symbol)?;
        let address = match name.as_str() {
            _ if symbol.st_type() == elf::STT_TLS => None,
            "__tls_get_addr" => Some(thread_local::address_of as *const () as usize),
            "__dso_handle" => Some(self.mapping.address()),
            "atexit" => find(&name).or(Some(exit::at_exit as *const () as usize)),
            _ => self.section_bound(&name).or_else(|| find(&name)).or(symbol.is_weak().then_some(0)),
        };
        if address.is_none() {
            missing.push(name);
        }
        Ok(address.unwrap_or(0))
    }

    /// `__start_NAME` or `__stop_NAME`, which a linker defines for each section.
    fn section_bound(&self, name: &str) -> Option<usize> {
        let extent = |prefix| self.layout.named.get(name.strip_prefix(prefix)?.as_bytes());
        let offset = extent("__start_").map(|extent| extent.start).or_else(|| Some(extent("__stop_")?.end))?;
        Some(self.mapping.address() + offset)
    }

    /// The functions in the sections called `list`, by the priority that may end each name. Those of its `obsolete`
    /// twin count backwards.
    fn listed_functions(&mut self, list: &str, obsolete: Option<&str>) -> Result<Vec<usize>, LoadError> {
        const LAST_PRIORITY: u64 = 65535;
        let mut listed: Vec<(u64, usize)> = Vec::new();
        for (section, &offset) in
            self.sections.iter().zip(&self.layout.sections).filter(|(section, _)| is_loaded(section))
        {
            let name = String::from_utf8_lossy(self.sections.section_name(LE, section)?);
            let suffix = |list: &str| name.strip_prefix(list).filter(|rest| rest.is_empty() || rest.starts_with('.'));
            let number = |suffix: &str| suffix.get(1..)?.parse::<u64>().ok();
            let (priority, is_backward) = match (suffix(list), obsolete.and_then(suffix)) {
                (Some(suffix), _) => (number(suffix), false),
                (_, Some(suffix)) => (number(suffix).map(|number| LAST_PRIORITY.saturating_sub(number)), true),
                _ => continue,
            };
            let (words, _) = self.mapping.bytes()[offset..][..section.sh_size(LE) as usize].as_chunks();
            let first = listed.len();
            listed.extend(words.iter().map(|&word| (priority.unwrap_or(u64::MAX), usize::from_le_bytes(word))));
            if is_backward {
                listed[first..].reverse();
            }
        }
        listed.sort_by_key(|&(priority, _)| priority);
        Ok(listed.into_iter().map(|(_, function)| function).collect())
    }

    fn finish(mut self) -> Result<Image, LoadError> {
        let (mut exports, mut functions) = (FxHashMap::default(), Vec::new());
        for (index, symbol) in self.symbols.enumerate().skip(1) {
            let Some(address) = self.defined(index)? else { continue };
            if symbol.st_type() == elf::STT_FUNC {
                functions.push((address..address + symbol.st_size(LE) as usize, self.name(symbol)?));
            }
            if !symbol.is_local() && symbol.st_type() != elf::STT_TLS {
                exports.insert(self.name(symbol)?, address);
            }
        }
        let mut constructors = self.listed_functions(".preinit_array", None)?;
        constructors.extend(self.listed_functions(".init_array", Some(".ctors"))?);
        let destructors = self.listed_functions(".fini_array", Some(".dtors"))?;
        let (start, code_bytes) = (self.mapping.address(), self.layout.constants.start);
        self.mapping.seal(0..code_bytes, self.layout.constants)?;
        // SAFETY: the layout ends the table with zeros, and the image drops this before the mapping.
        let frames = self.layout.named.get(FRAMES).map(|table| unsafe { Frames::register(start + table.start) });
        Ok(Image {
            exports,
            functions,
            constructors,
            destructors,
            exit_handlers: ExitHandlers::new(start..start + code_bytes),
            started: Once::new(),
            is_finished: AtomicBool::new(false),
            _frames: frames,
            _thread_local: self.template,
            _mapping: self.mapping,
        })
    }
}
