//! Measures how deeply bytecode nests, before MLIR recurses through it. What cannot be read here is left for MLIR to
//! report.

mod attributes;
mod regions;

use super::MAX_NESTING;

const STRING_SECTION: u8 = 0;
const DIALECT_SECTION: u8 = 1;
const ATTRIBUTE_SECTION: u8 = 2;
const ATTRIBUTE_SIZES_SECTION: u8 = 3;
const IR_SECTION: u8 = 4;
const SECTION_IS_ALIGNED: u8 = 0x80;

/// `contents` follows the magic number.
pub(super) fn check(contents: &[u8]) -> Result<(), String> {
    let Some(file) = File::read(contents) else { return Ok(()) };
    if regions::nest_too_deeply(&file) {
        return Err(format!("the nesting is deeper than the limit of {MAX_NESTING}"));
    }
    attributes::check(&file)
}

struct File<'file> {
    version: u64,
    /// By their kind. One that is missing is empty.
    sections: [Reader<'file>; IR_SECTION as usize + 1],
}

impl<'file> File<'file> {
    fn read(contents: &'file [u8]) -> Option<Self> {
        let mut reader = Reader { rest: contents };
        let mut file = File { version: reader.number()?, sections: Default::default() };
        // The name of the program that wrote it.
        while reader.byte()? != 0 {}
        while let Some((kind, length)) = reader.section_header()
            && let Some(rest) = reader.bytes(length)
        {
            if let Some(section) = file.sections.get_mut(usize::from(kind)) {
                *section = Reader { rest };
            }
        }
        Some(file)
    }

    fn section(&self, kind: u8) -> Reader<'file> {
        self.sections[usize::from(kind)]
    }
}

/// Each method gives `None` where it cannot go on. Every step of a loop takes a byte, so the time is linear.
#[derive(Clone, Copy, Default)]
struct Reader<'file> {
    rest: &'file [u8],
}

impl<'file> Reader<'file> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn bytes(&mut self, count: u64) -> Option<&'file [u8]> {
        self.rest.split_off(..count.try_into().ok()?)
    }

    /// The trailing zeros of the first byte count the bytes that follow it.
    fn number(&mut self) -> Option<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.bytes(more.into())?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Some(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    fn number_and_flag(&mut self) -> Option<(u64, bool)> {
        self.number().map(|both| (both >> 1, both & 1 == 1))
    }

    fn skip_numbers(&mut self, count: u64) -> Option<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    /// Gives the section's kind and length.
    fn section_header(&mut self) -> Option<(u8, u64)> {
        const PADDING: u8 = 0xcb;
        let (kind, length) = (self.byte()?, self.number()?);
        if kind & SECTION_IS_ALIGNED != 0 {
            self.number()?;
            while self.rest.first() == Some(&PADDING) {
                self.byte();
            }
        }
        Some((kind & !SECTION_IS_ALIGNED, length))
    }
}
