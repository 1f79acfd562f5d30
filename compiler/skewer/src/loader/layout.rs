//! Where each section of an object goes in its mapping.

use std::ops::Range;

use object::read::elf::{SectionHeader, SectionTable, Sym, SymbolTable};
use object::{LittleEndian as LE, SymbolIndex, elf};
use rustc_hash::FxHashMap;

use super::relocate::Entry;
use super::{Elf, LoadError, Section, mapping};

pub(super) const FRAMES: &[u8] = b".eh_frame";
/// The unwinder reads its table up to a length of zero, which a linker would add.
const FRAMES_END_BYTES: usize = 4;

/// The parts of the mapping, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Segment {
    Code,
    /// These refer to the code by 32-bit offsets, so no large constant may come between.
    Frames,
    Constants,
    Variables,
    ThreadLocal,
    Zeroes,
    /// Code reads the addresses of these from memory.
    Large,
}

pub(super) fn is_loaded(section: &Section) -> bool {
    section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0
}

/// The sections of one name, which lie together as a linker would put them.
struct Run<'object> {
    name: &'object [u8],
    members: Vec<(usize, &'object Section)>,
}

impl Run<'_> {
    fn segment(&self) -> Segment {
        let has = |flag: u32| self.members.iter().any(|(_, section)| section.sh_flags(LE) & u64::from(flag) != 0);
        match () {
            () if has(elf::SHF_TLS) => Segment::ThreadLocal,
            () if has(elf::SHF_EXECINSTR) => Segment::Code,
            () if self.name == FRAMES => Segment::Frames,
            () if self.name == b".ldata" => Segment::Large,
            () if self.members.iter().all(|(_, section)| section.sh_type(LE) == elf::SHT_NOBITS) => Segment::Zeroes,
            () if has(elf::SHF_WRITE) => Segment::Variables,
            () => Segment::Constants,
        }
    }
}

fn alignment(section: &Section) -> usize {
    section.sh_addralign(LE).max(1) as usize
}

/// Offsets into the mapping.
#[derive(Default)]
pub(super) struct Layout<'object> {
    pub sections: Vec<usize>,
    /// All the sections of each name.
    pub named: FxHashMap<&'object [u8], Range<usize>>,
    pub commons: FxHashMap<SymbolIndex, usize>,
    pub alignment: usize,
    pub table: usize,
    pub constants: Range<usize>,
    pub thread_local: Range<usize>,
    pub size: usize,
}

impl<'object> Layout<'object> {
    pub(super) fn new(
        sections: &SectionTable<'object, Elf>,
        symbols: &SymbolTable<'object, Elf>,
    ) -> Result<Self, LoadError> {
        let (mut runs, mut numbers) = (Vec::new(), FxHashMap::default());
        for (index, section) in sections.iter().enumerate().filter(|(_, section)| is_loaded(section)) {
            let name = sections.section_name(LE, section)?;
            let number = *numbers.entry(name).or_insert_with(|| {
                runs.push(Run { name, members: Vec::new() });
                runs.len() - 1
            });
            runs[number].members.push((index, section));
        }

        let page = mapping::page_size();
        let mut layout = Self { sections: vec![0; sections.len()], alignment: page, ..Self::default() };
        layout.place(&runs, Segment::Code);
        layout.table = layout.reserve(symbols.len() * size_of::<Entry>(), align_of::<Entry>());
        let constants = layout.reserve(0, page);
        layout.place(&runs, Segment::Frames);
        layout.reserve(FRAMES_END_BYTES, 1);
        layout.place(&runs, Segment::Constants);
        layout.constants = constants..layout.reserve(0, page);
        layout.place(&runs, Segment::Variables);
        layout.thread_local = layout.place(&runs, Segment::ThreadLocal);
        for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| symbol.is_common(LE)) {
            let offset = layout.reserve(symbol.st_size(LE) as usize, symbol.st_value(LE).max(1) as usize);
            layout.commons.insert(index, offset);
        }
        layout.place(&runs, Segment::Zeroes);
        layout.place(&runs, Segment::Large);
        Ok(layout)
    }

    fn reserve(&mut self, size: usize, alignment: usize) -> usize {
        // A size past any address space stays one, so that mapping it fails.
        const LIMIT: usize = isize::MAX as usize / 2;
        let start = self.size.next_multiple_of(alignment);
        (self.size, self.alignment) = (start.saturating_add(size).min(LIMIT), self.alignment.max(alignment));
        start
    }

    fn place(&mut self, runs: &[Run<'object>], wanted: Segment) -> Range<usize> {
        let chosen: Vec<&Run<'object>> = runs.iter().filter(|run| run.segment() == wanted).collect();
        let strictest = |run: &Run<'_>| run.members.iter().map(|(_, section)| alignment(section)).max().unwrap_or(1);
        let start = self.reserve(0, chosen.iter().copied().map(strictest).max().unwrap_or(1));
        for run in chosen {
            let first = self.reserve(0, strictest(run));
            for &(index, section) in &run.members {
                self.sections[index] = self.reserve(section.sh_size(LE) as usize, alignment(section));
            }
            self.named.insert(run.name, first..self.size);
        }
        start..self.size
    }
}
