//! `.eh_frame`, by which exceptions, thread cancellation and debuggers pass through our frames.

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::systemv::UnwindInfo;
use gimli::write::{
    Address, CieId, EhFrame, EndianVec, FrameDescriptionEntry, FrameTable, RelocateWriter, RelocationTarget,
};
use gimli::{DW_EH_PE_pcrel, DW_EH_PE_sdata4, LittleEndian};
use object::write::{Object, Relocation, StandardSection, SymbolId};
use object::{RelocationEncoding, RelocationFlags, RelocationKind};

pub struct Frames {
    table: FrameTable,
    common: CieId,
    /// For each function, the symbol of its section. Its own symbol could be replaced by another library's.
    sections: Vec<SymbolId>,
}

struct Bytes {
    bytes: EndianVec<LittleEndian>,
    references: Vec<gimli::write::Relocation>,
}

impl RelocateWriter for Bytes {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, reference: gimli::write::Relocation) {
        self.references.push(reference);
    }
}

impl Frames {
    pub fn new(isa: &dyn TargetIsa) -> Self {
        let mut common = isa.create_systemv_cie().expect("both targets unwind by DWARF");
        common.fde_address_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
        let mut table = FrameTable::default();
        Self { common: table.add_cie(common), table, sections: Vec::new() }
    }

    /// Describes `length` bytes of code at `offset` in `section`. With no `frame`, they leave the stack as it is.
    pub fn add(&mut self, section: SymbolId, offset: u64, length: usize, frame: Option<&UnwindInfo>) {
        let start = Address::Symbol { symbol: self.sections.len(), addend: offset as i64 };
        let entry = frame.map_or_else(|| FrameDescriptionEntry::new(start, length as u32), |frame| frame.to_fde(start));
        self.table.add_fde(self.common, entry);
        self.sections.push(section);
    }

    pub fn finish(self, object: &mut Object<'_>) -> Result<(), String> {
        if self.sections.is_empty() {
            return Ok(());
        }
        let mut written = EhFrame(Bytes { bytes: EndianVec::new(LittleEndian), references: Vec::new() });
        self.table.write_eh_frame(&mut written).map_err(|error| error.to_string())?;
        let section = object.section_id(StandardSection::EhFrame);
        object.append_section_data(section, written.bytes.slice(), 8);
        let flags = RelocationFlags::Generic {
            kind: RelocationKind::Relative,
            encoding: RelocationEncoding::Generic,
            size: 32,
        };
        for reference in &written.references {
            let RelocationTarget::Symbol(function) = reference.target else { continue };
            let (offset, addend) = (reference.offset as u64, reference.addend);
            let relocation = Relocation { offset, symbol: self.sections[function], addend, flags };
            object.add_relocation(section, relocation).map_err(|error| error.to_string())?;
        }
        Ok(())
    }
}
