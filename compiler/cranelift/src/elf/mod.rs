//! Writes the ELF object.

mod sections;
mod unwind;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::isa::unwind::systemv::UnwindInfo;
use object::write::{self, Object, SectionId, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionKind, SymbolFlags, SymbolKind,
    SymbolScope, elf,
};
use skewer_ssa::{Linkage, Placement, Visibility};

pub use self::sections::Contents;
use self::sections::Sections;
use self::unwind::Frames;
use crate::machine::Machine;

/// A name that the object defines or uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

/// What a symbol names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Data,
    ThreadLocal,
}

/// A place in a definition that the linker fills in.
pub struct Reference {
    pub offset: u64,
    pub kind: Reloc,
    pub target: Symbol,
    pub addend: i64,
}

/// Where a definition lies.
#[derive(Clone, Copy)]
struct Extent {
    section: SymbolSection,
    /// For a common symbol, its alignment.
    offset: u64,
    size: u64,
}

struct Entry {
    name: String,
    kind: Kind,
    linkage: Linkage,
    visibility: Option<Visibility>,
    extent: Option<Extent>,
}

pub struct Elf {
    object: Object<'static>,
    symbols: Vec<Entry>,
    sections: Sections,
    references: Vec<(SectionId, Reference)>,
    frames: Frames,
}

impl Elf {
    pub fn new(machine: &Machine) -> Self {
        let architecture = if machine.is_x86 { Architecture::X86_64 } else { Architecture::Aarch64 };
        let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
        object.add_file_symbol(b"skewer".into());
        let frames = Frames::new(&*machine.isa);
        Self { object, symbols: Vec::new(), sections: Sections::default(), references: Vec::new(), frames }
    }

    pub fn declare(&mut self, name: &str, kind: Kind, linkage: Linkage, visibility: Option<Visibility>) -> Symbol {
        self.symbols.push(Entry { name: name.into(), kind, linkage, visibility, extent: None });
        Symbol(self.symbols.len() as u32 - 1)
    }

    pub fn kind(&self, symbol: Symbol) -> Kind {
        self.symbols[symbol.0 as usize].kind
    }

    /// Defines `symbol` as `size` bytes that begin with `start` and go on with zeros. `None` if memory runs out.
    pub fn define(
        &mut self,
        symbol: Symbol,
        contents: Contents,
        placement: &Placement<'_>,
        start: &[u8],
        size: u64,
        references: Vec<Reference>,
    ) -> Option<()> {
        let (section, alignment) =
            (self.sections.choose(&mut self.object, contents, placement), placement.alignment.unwrap_or(1));
        let offset = if self.object.section(section).is_bss() {
            self.object.append_section_bss(section, size, alignment)
        } else {
            let mut zeros = Vec::new();
            zeros.try_reserve_exact(size as usize - start.len()).ok()?;
            zeros.resize(size as usize - start.len(), 0);
            let offset = self.object.append_section_data(section, start, alignment);
            self.object.append_section_data(section, &zeros, 1);
            offset
        };
        self.symbols[symbol.0 as usize].extent =
            Some(Extent { section: SymbolSection::Section(section), offset, size });
        let placed = |reference: Reference| (section, Reference { offset: offset + reference.offset, ..reference });
        self.references.extend(references.into_iter().map(placed));
        Some(())
    }

    pub fn define_common(&mut self, symbol: Symbol, size: u64, alignment: u64) {
        let entry = &mut self.symbols[symbol.0 as usize];
        (entry.linkage, entry.extent) =
            (Linkage::External, Some(Extent { section: SymbolSection::Common, offset: alignment, size }));
    }

    /// `None` unless `target` has been given a place in a section.
    pub fn define_alias(&mut self, alias: Symbol, target: Symbol, offset: i64, size: u64) -> Option<()> {
        let whole = self.symbols[target.0 as usize].extent.filter(|extent| extent.section.id().is_some())?;
        let size = if self.kind(target) == Kind::Function { whole.size.saturating_sub(offset as u64) } else { size };
        self.symbols[alias.0 as usize].extent =
            Some(Extent { offset: whole.offset.wrapping_add_signed(offset), size, ..whole });
        Some(())
    }

    /// Says how to unwind through `function`, which has been defined.
    pub fn describe_frame(&mut self, function: Symbol, frame: Option<&UnwindInfo>) {
        let extent = self.symbols[function.0 as usize].extent.expect("the function has been defined");
        let section = self.object.section_symbol(extent.section.id().expect("code lies in a section"));
        self.frames.add(section, extent.offset, extent.size as usize, frame);
    }

    pub fn finish(self) -> Result<Vec<u8>, String> {
        let Self { mut object, symbols, sections, references, frames } = self;
        // A declaration that nothing uses is left out, or a linker might insist on its definition.
        let mut ids: Vec<_> = symbols.iter().map(|entry| entry.extent.map(|_| entry.add_to(&mut object))).collect();
        let is_x86 = object.architecture() == Architecture::X86_64;
        for (section, Reference { offset, kind, target: Symbol(target), addend }) in references {
            let symbol = *ids[target as usize].get_or_insert_with(|| symbols[target as usize].add_to(&mut object));
            let r_type = relocation_type(kind, is_x86).ok_or_else(|| format!("the relocation {kind} is unknown"))?;
            let relocation = write::Relocation { offset, symbol, addend, flags: RelocationFlags::Elf { r_type } };
            object.add_relocation(section, relocation).map_err(|error| error.to_string())?;
        }
        if sections.has_retained {
            object.flags = FileFlags::Elf { os_abi: elf::ELFOSABI_GNU, abi_version: 0, e_flags: 0 };
        }
        sections.finish(&mut object, |object, name, section| {
            object.symbol_id(name.as_bytes()).unwrap_or_else(|| {
                let extent = Some(Extent { section: SymbolSection::Section(section), offset: 0, size: 0 });
                Entry { name: name.into(), kind: Kind::Data, linkage: Linkage::Internal, visibility: None, extent }
                    .add_to(object)
            })
        });
        frames.finish(&mut object)?;
        // Without this section, linkers make the stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Linker);
        object.write().map_err(|error| error.to_string())
    }
}

impl Entry {
    fn add_to(&self, object: &mut Object<'_>) -> SymbolId {
        let (kind, st_type) = match self.kind {
            Kind::ThreadLocal => (SymbolKind::Tls, elf::STT_TLS),
            _ if self.extent.is_none() => (SymbolKind::Data, elf::STT_NOTYPE),
            Kind::Function => (SymbolKind::Text, elf::STT_FUNC),
            Kind::Data => (SymbolKind::Data, elf::STT_OBJECT),
        };
        let (scope, binding) = match self.linkage {
            Linkage::Internal => (SymbolScope::Compilation, elf::STB_LOCAL),
            Linkage::External => (SymbolScope::Dynamic, elf::STB_GLOBAL),
            Linkage::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
        };
        let st_other = match self.visibility {
            None => elf::STV_DEFAULT,
            Some(Visibility::Hidden) => elf::STV_HIDDEN,
            Some(Visibility::Protected) => elf::STV_PROTECTED,
        };
        let Extent { section, offset: value, size } =
            self.extent.unwrap_or(Extent { section: SymbolSection::Undefined, offset: 0, size: 0 });
        let (name, weak) = (self.name.clone().into_bytes(), self.linkage == Linkage::Weak);
        let flags = SymbolFlags::Elf { st_info: binding << 4 | st_type, st_other };
        object.add_symbol(write::Symbol { name, value, size, kind, scope, weak, section, flags })
    }
}

fn relocation_type(kind: Reloc, is_x86: bool) -> Option<u32> {
    Some(match kind {
        Reloc::Abs8 if is_x86 => elf::R_X86_64_64,
        Reloc::X86PCRel4 => elf::R_X86_64_PC32,
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => elf::R_X86_64_PLT32,
        Reloc::X86GOTPCRel4 => elf::R_X86_64_GOTPCREL,
        Reloc::ElfX86_64TlsGd => elf::R_X86_64_TLSGD,
        Reloc::Abs8 => elf::R_AARCH64_ABS64,
        Reloc::Arm64Call => elf::R_AARCH64_CALL26,
        Reloc::Aarch64AdrGotPage21 => elf::R_AARCH64_ADR_GOT_PAGE,
        Reloc::Aarch64Ld64GotLo12Nc => elf::R_AARCH64_LD64_GOT_LO12_NC,
        Reloc::Aarch64AdrPrelPgHi21 => elf::R_AARCH64_ADR_PREL_PG_HI21,
        Reloc::Aarch64AddAbsLo12Nc => elf::R_AARCH64_ADD_ABS_LO12_NC,
        Reloc::Aarch64TlsDescAdrPage21 => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
        Reloc::Aarch64TlsDescLd64Lo12 => elf::R_AARCH64_TLSDESC_LD64_LO12,
        Reloc::Aarch64TlsDescAddLo12 => elf::R_AARCH64_TLSDESC_ADD_LO12,
        Reloc::Aarch64TlsDescCall => elf::R_AARCH64_TLSDESC_CALL,
        _ => return None,
    })
}
