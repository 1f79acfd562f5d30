//! Links a back end's object into this process.
//!
//! One mapping holds the code, a table with an entry for each symbol, the constants and the variables, in that order.
//! Whatever lies outside is reached through the table, so it may be any distance away.

mod exit;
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

/// Where a section goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Code,
    Constants,
    Variables,
    Zeroes,
    ThreadLocal,
}

fn segment(section: &Section) -> Option<Segment> {
    let has = |flag: u32| section.sh_flags(LE) & u64::from(flag) != 0;
    has(elf::SHF_ALLOC).then(|| match () {
        () if has(elf::SHF_TLS) => Segment::ThreadLocal,
        () if has(elf::SHF_EXECINSTR) => Segment::Code,
        () if section.sh_type(LE) == elf::SHT_NOBITS => Segment::Zeroes,
        () if has(elf::SHF_WRITE) => Segment::Variables,
        () => Segment::Constants,
    })
}

/// Offsets into the mapping.
#[derive(Default)]
struct Layout {
    sections: Vec<usize>,
    alignment: usize,
    table: usize,
    constants: Range<usize>,
    thread_local: Range<usize>,
    size: usize,
}

impl Layout {
    fn new(sections: &SectionTable<'_, Elf>, symbol_count: usize) -> Self {
        let page = mapping::page_size();
        let mut layout = Self { sections: vec![0; sections.len()], alignment: page, ..Self::default() };
        layout.place(sections, Segment::Code);
        layout.table = layout.size.next_multiple_of(align_of::<Entry>());
        let constants = (layout.table + symbol_count * size_of::<Entry>()).next_multiple_of(page);
        layout.size = constants;
        layout.place(sections, Segment::Constants);
        layout.size = layout.size.next_multiple_of(page);
        layout.constants = constants..layout.size;
        layout.place(sections, Segment::Variables);
        layout.thread_local = layout.place(sections, Segment::ThreadLocal);
        layout.place(sections, Segment::Zeroes);
        layout
    }

    fn place(&mut self, sections: &SectionTable<'_, Elf>, wanted: Segment) -> Range<usize> {
        let chosen = || sections.iter().enumerate().filter(|(_, section)| segment(section) == Some(wanted));
        let alignment = |section: &Section| section.sh_addralign(LE).max(1) as usize;
        let strictest = chosen().map(|(_, section)| alignment(section)).max().unwrap_or(1);
        self.alignment = self.alignment.max(strictest);
        // A size past any address space stays one, so that mapping it fails.
        let limit = isize::MAX as usize / 2;
        let start = self.size.next_multiple_of(strictest);
        self.size = start;
        for (index, section) in chosen() {
            self.sections[index] = self.size.next_multiple_of(alignment(section));
            self.size = self.sections[index].saturating_add(section.sh_size(LE) as usize).min(limit);
        }
        start..self.size
    }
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
    // The code holds the addresses of both.
    _thread_local: Option<Box<Template>>,
    _mapping: Mapping,
}

/// An object while it is being loaded.
struct Linker<'object> {
    object: &'object [u8],
    sections: SectionTable<'object, Elf>,
    symbols: SymbolTable<'object, Elf>,
    layout: Layout,
    mapping: Mapping,
    template: Option<Box<Template>>,
}

impl Image {
    /// Loads `object`, and asks `find` for each symbol that it uses but does not define.
    pub(crate) fn load(object: &[u8], find: impl Fn(&str) -> Option<usize>) -> Result<Self, LoadError> {
        let sections = Elf::parse(object)?.sections(LE, object)?;
        let symbols = sections.symbols(LE, object, elf::SHT_SYMTAB)?;
        let layout = Layout::new(&sections, symbols.len());
        let mut mapping = Mapping::new(layout.size, layout.alignment)?;
        for (section, &offset) in
            sections.iter().zip(&layout.sections).filter(|(section, _)| segment(section).is_some())
        {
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
/// `function` is the address of a C function that takes nothing, and is sound to run.
unsafe fn run(function: usize) {
    // SAFETY: the caller's promise.
    unsafe { std::mem::transmute::<usize, extern "C" fn()>(function)() }
}

impl Linker<'_> {
    fn name(&self, symbol: &elf::Sym64<LE>) -> Result<String, LoadError> {
        Ok(String::from_utf8_lossy(self.symbols.symbol_name(LE, symbol)?).into_owned())
    }

    /// The address of a symbol that the object defines. For a thread-local one, that of its initial value.
    fn defined(&self, index: SymbolIndex) -> Result<Option<usize>, LoadError> {
        let symbol = self.symbols.symbol(index)?;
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
            if segment(self.sections.section(patched)?).is_none() {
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
            _ => find(&name).or(symbol.is_weak().then_some(0)),
        };
        if address.is_none() {
            missing.push(name);
        }
        Ok(address.unwrap_or(0))
    }

    /// The functions in the sections of type `kind`, by the priority that ends each section's name.
    fn listed_functions(&mut self, kind: u32) -> Result<Vec<usize>, LoadError> {
        let mut listed: Vec<(u64, usize)> = Vec::new();
        for (section, &offset) in self.sections.iter().zip(&self.layout.sections) {
            if section.sh_type(LE) == kind {
                let name = String::from_utf8_lossy(self.sections.section_name(LE, section)?);
                let priority = name.rsplit('.').next().and_then(|last| last.parse().ok()).unwrap_or(u64::MAX);
                let (words, _) = self.mapping.bytes()[offset..][..section.sh_size(LE) as usize].as_chunks();
                listed.extend(words.iter().map(|&word| (priority, usize::from_le_bytes(word))));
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
        let constructors = self.listed_functions(elf::SHT_INIT_ARRAY)?;
        let destructors = self.listed_functions(elf::SHT_FINI_ARRAY)?;
        let (start, code_bytes) = (self.mapping.address(), self.layout.constants.start);
        self.mapping.seal(0..code_bytes, self.layout.constants)?;
        Ok(Image {
            exports,
            functions,
            constructors,
            destructors,
            exit_handlers: ExitHandlers::new(start..start + code_bytes),
            started: Once::new(),
            is_finished: AtomicBool::new(false),
            _thread_local: self.template,
            _mapping: self.mapping,
        })
    }
}
