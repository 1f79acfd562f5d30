//! Chooses the section of each definition.

use object::write::{Comdat, Object, SectionId, SymbolId};
use object::{ComdatKind, SectionFlags, SectionKind, elf};
use rustc_hash::FxHashMap;
use skewer_ssa::{Keep, Placement};

/// What a definition holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Code,
    Constants,
    /// Constants that the loader fills with addresses.
    Addresses,
    Variables,
    Zeros,
    /// Linkers put this and the next last, where they keep no small variable out of the reach of its code.
    LargeZeros,
    LargeVariables,
    ThreadLocals,
    ThreadLocalZeros,
}

impl Contents {
    fn usual_section(self) -> &'static str {
        match self {
            Self::Code => ".text",
            Self::Constants => ".rodata",
            Self::Addresses => ".data.rel.ro",
            Self::Variables => ".data",
            Self::Zeros => ".bss",
            Self::LargeZeros => ".lbss",
            Self::LargeVariables => ".ldata",
            Self::ThreadLocals => ".tdata",
            Self::ThreadLocalZeros => ".tbss",
        }
    }

    fn flags(self, is_x86: bool) -> u32 {
        elf::SHF_ALLOC
            | match self {
                Self::Code => elf::SHF_EXECINSTR,
                Self::Constants => 0,
                Self::LargeZeros | Self::LargeVariables if is_x86 => elf::SHF_WRITE | X86_64_LARGE,
                Self::Addresses | Self::Variables | Self::Zeros | Self::LargeZeros | Self::LargeVariables => {
                    elf::SHF_WRITE
                }
                Self::ThreadLocals | Self::ThreadLocalZeros => elf::SHF_WRITE | elf::SHF_TLS,
            }
    }
}

/// `SHF_X86_64_LARGE`.
const X86_64_LARGE: u32 = 0x1000_0000;

/// The type that a section has by its name.
fn kind(name: &str, contents: Contents) -> SectionKind {
    let is = |stem: &str| name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let is_zero = matches!(contents, Contents::Zeros | Contents::LargeZeros | Contents::ThreadLocalZeros);
    match () {
        () if is(".init_array") => SectionKind::Elf(elf::SHT_INIT_ARRAY),
        () if is(".fini_array") => SectionKind::Elf(elf::SHT_FINI_ARRAY),
        () if is(".preinit_array") => SectionKind::Elf(elf::SHT_PREINIT_ARRAY),
        () if is(".note") => SectionKind::Note,
        () if is_zero && [".bss", ".sbss", ".lbss", ".tbss"].into_iter().any(is) => SectionKind::UninitializedData,
        () => SectionKind::Data,
    }
}

/// Definitions share a section if they agree on all of this.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    kind: SectionKind,
    is_thread_local: bool,
    group: Option<String>,
    is_retained: bool,
}

#[derive(Default)]
pub struct Sections {
    known: FxHashMap<Key, SectionId>,
    groups: std::collections::BTreeMap<String, Vec<SectionId>>,
    pub has_retained: bool,
}

impl Sections {
    pub fn choose(&mut self, object: &mut Object<'_>, contents: Contents, placement: &Placement<'_>) -> SectionId {
        let name = placement.section.unwrap_or(contents.usual_section());
        let mut flags = contents.flags(object.architecture() == object::Architecture::X86_64);
        let key = Key {
            name: name.into(),
            kind: kind(name, contents),
            is_thread_local: flags & elf::SHF_TLS != 0,
            group: placement.comdat.map(String::from),
            is_retained: placement.keep == Some(Keep::Program),
        };
        if key.is_retained {
            flags |= elf::SHF_GNU_RETAIN;
            self.has_retained = true;
        }
        if key.group.is_some() {
            flags |= elf::SHF_GROUP;
        }
        let section = *self.known.entry(key).or_insert_with_key(|key| {
            let section = object.add_section(Vec::new(), name.into(), key.kind);
            object.section_mut(section).flags = SectionFlags::Elf { sh_flags: 0 };
            if let Some(group) = &key.group {
                self.groups.entry(group.clone()).or_default().push(section);
            }
            section
        });
        if let SectionFlags::Elf { sh_flags } = &mut object.section_mut(section).flags {
            *sh_flags |= u64::from(flags);
        }
        section
    }

    /// Adds the groups. `signature` gives the symbol that has a group's name, or makes one in the section.
    pub fn finish(self, object: &mut Object<'_>, signature: impl Fn(&mut Object<'_>, &str, SectionId) -> SymbolId) {
        for (name, sections) in self.groups {
            let symbol = signature(object, &name, sections[0]);
            object.add_comdat(Comdat { kind: ComdatKind::Any, symbol, sections });
        }
    }
}
