//! One object while it is being loaded: it is placed, then relocated, and then sealed.

use object::read::elf::{FileHeader, Rela, SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};

use super::exit::{self, ExitHandlers};
use super::frames::Frames;
use super::layout::{FRAMES, Layout, is_loaded};
use super::relocate::{self, Entry, Operands};
use super::thread_local::{self, Template};
use super::{Definition, Elf, Image, LoadError, Mapping, Part, Symbols};

pub(super) struct Linker<'object> {
    object: &'object [u8],
    sections: SectionTable<'object, Elf>,
    symbols: SymbolTable<'object, Elf>,
    layout: Layout<'object>,
    mapping: Mapping,
    template: Option<Box<Template>>,
}

impl<'object> Linker<'object> {
    pub(super) fn place(object: &'object [u8]) -> Result<Self, LoadError> {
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
        Ok(Self { object, sections, symbols, layout, mapping, template })
    }

    fn definition(&self, address: usize) -> Definition {
        let template = self.template.as_deref().map_or(0, |template| std::ptr::from_ref(template) as usize);
        let offset = address.wrapping_sub(self.mapping.address() + self.layout.thread_local.start);
        Definition { address, template, offset }
    }

    /// Adds the symbols that the object defines to `image`.
    pub(super) fn publish(&self, image: &mut Image) -> Result<(), LoadError> {
        for (index, symbol) in self.symbols.enumerate().skip(1) {
            let Some(address) = self.defined(index)? else { continue };
            let name = self.name(symbol)?;
            if symbol.st_type() == elf::STT_FUNC {
                image.functions.push((address..address + symbol.st_size(LE) as usize, name.clone()));
            }
            if !symbol.is_local() && symbol.st_visibility() != elf::STV_HIDDEN && symbol.st_type() != elf::STT_TLS {
                image.exports.insert(name.clone(), address);
            }
            // A label of the back end's own making must not hide a symbol of the module.
            if !symbol.is_local() || !image.symbols.contains_key(&name) {
                image.symbols.insert(name, self.definition(address));
            }
        }
        Ok(())
    }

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

    /// Imports are looked for in `known`, in `parent` and by `find`, and are added to `known`. The names of those that are
    /// nowhere are added to `missing`.
    pub(super) fn relocate(
        &mut self,
        known: &mut Symbols,
        parent: Option<&Symbols>,
        find: impl Fn(&str) -> Option<usize>,
        missing: &mut Vec<String>,
    ) -> Result<(), LoadError> {
        let base = self.mapping.address();
        let mut addresses: Vec<Option<(usize, bool)>> = vec![None; self.symbols.len()];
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
                    let Definition { address, template, offset } = match defined {
                        Some(address) => self.definition(address),
                        None => {
                            let symbol = self.symbols.symbol(index)?;
                            let name = self.name(symbol)?;
                            let found = known.get(&name).or_else(|| parent?.get(&name)).copied();
                            let found = found.or_else(|| self.import(symbol, &name, &find).map(Definition::at));
                            if found.is_none() {
                                missing.push(name.clone());
                            }
                            *known.entry(name).or_insert(found.unwrap_or(Definition::at(0)))
                        }
                    };
                    let contents = Entry::bytes(address, template, offset);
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
        Ok(())
    }

    /// The address of a symbol from outside the module. Another module's thread-locals are out of reach.
    fn import(&self, symbol: &elf::Sym64<LE>, name: &str, find: impl Fn(&str) -> Option<usize>) -> Option<usize> {
        match name {
            _ if symbol.st_type() == elf::STT_TLS => None,
            "__tls_get_addr" => Some(thread_local::address_of as *const () as usize),
            "__dso_handle" => Some(self.mapping.address()),
            "atexit" => find(name).or(Some(exit::at_exit as *const () as usize)),
            _ => self.section_bound(name).or_else(|| find(name)).or(symbol.is_weak().then_some(0)),
        }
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

    /// Makes the code executable, and hands it to `image`.
    pub(super) fn seal(mut self, image: &mut Image) -> Result<(), LoadError> {
        image.constructors.extend(self.listed_functions(".preinit_array", None)?);
        image.constructors.extend(self.listed_functions(".init_array", Some(".ctors"))?);
        image.destructors.extend(self.listed_functions(".fini_array", Some(".dtors"))?);
        let (start, code_bytes) = (self.mapping.address(), self.layout.constants.start);
        self.mapping.seal(0..code_bytes, self.layout.constants)?;
        // SAFETY: the layout ends the table with zeros, and the part drops this before the mapping.
        let frames = self.layout.named.get(FRAMES).map(|table| unsafe { Frames::register(start + table.start) });
        image.parts.push(Part {
            exit_handlers: ExitHandlers::new(start..start + code_bytes, image.symbols.contains_key("__dso_handle")),
            _frames: frames,
            _thread_local: self.template,
            _mapping: self.mapping,
        });
        Ok(())
    }
}
