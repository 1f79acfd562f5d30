//! Measures how deeply the regions in bytecode nest, before MLIR recurses through them.

use super::MAX_NESTING;

const IR_SECTION: u8 = 4;
const SECTION_IS_ALIGNED: u8 = 0x80;

/// The versions of the format that changed how ops and blocks are laid out.
const REGIONS_IN_SECTIONS: u64 = 2;
const ORDERS_OF_USES: u64 = 3;
const OPTIONAL_LOCATIONS: u64 = 4;

/// The bits that say which parts an op has.
const ATTRIBUTES: u8 = 0x01;
const RESULTS: u8 = 0x02;
const OPERANDS: u8 = 0x04;
const SUCCESSORS: u8 = 0x08;
const REGIONS: u8 = 0x10;
const USES: u8 = 0x20;
const PROPERTIES: u8 = 0x40;

/// `contents` follows the magic number. What cannot be read here is left for MLIR to report.
pub(super) fn nests_too_deeply(contents: &[u8]) -> bool {
    let mut reader = Reader { rest: contents, version: 0, is_too_deep: false };
    reader.file();
    reader.is_too_deep
}

/// Each method gives `None` where it cannot go on. Every step of a loop takes a byte, so the time is linear.
struct Reader<'file> {
    rest: &'file [u8],
    version: u64,
    is_too_deep: bool,
}

impl Reader<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    /// The trailing zeros of the first byte count the bytes that follow it.
    fn number(&mut self) -> Option<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.rest.split_off(..more as usize)?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Some(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    fn number_and_flag(&mut self) -> Option<(u64, bool)> {
        self.number().map(|both| (both >> 1, both & 1 == 1))
    }

    fn skip_numbers(&mut self, count: u64) -> Option<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    /// Gives the section's kind and length.
    fn section_header(&mut self) -> Option<(u8, usize)> {
        const PADDING: u8 = 0xcb;
        let (kind, length) = (self.byte()?, self.number()?);
        if kind & SECTION_IS_ALIGNED != 0 {
            self.number()?;
            while self.rest.first() == Some(&PADDING) {
                self.byte();
            }
        }
        Some((kind & !SECTION_IS_ALIGNED, length.try_into().ok()?))
    }

    fn file(&mut self) -> Option<()> {
        self.version = self.number()?;
        while self.byte()? != 0 {}
        loop {
            match self.section_header()? {
                (IR_SECTION, _) => return self.block(0),
                (_, length) => self.rest.split_off(..length)?,
            };
        }
    }

    fn block(&mut self, depth: usize) -> Option<()> {
        let (ops, has_arguments) = self.number_and_flag()?;
        if has_arguments {
            let count = self.number()?;
            for _ in 0..count {
                let (_, has_location) = self.number_and_flag()?;
                self.skip_numbers((has_location || self.version < OPTIONAL_LOCATIONS).into())?;
            }
            if self.version >= ORDERS_OF_USES && self.byte()? != 0 {
                self.orders_of_uses(count)?;
            }
        }
        (0..ops).try_for_each(|_| self.op(depth))
    }

    fn orders_of_uses(&mut self, values: u64) -> Option<()> {
        let is_list = values > 1;
        for _ in 0..if is_list { self.number()? } else { 1 } {
            self.skip_numbers(is_list.into())?;
            let (uses, _) = self.number_and_flag()?;
            self.skip_numbers(uses)?;
        }
        Some(())
    }

    /// Gives the length of the list, which is 0 unless it `is_there`.
    fn list(&mut self, is_there: bool) -> Option<u64> {
        let count = if is_there { self.number()? } else { 0 };
        self.skip_numbers(count).map(|()| count)
    }

    fn op(&mut self, depth: usize) -> Option<()> {
        let (_name, parts, _location) = (self.number()?, self.byte()?, self.number()?);
        self.skip_numbers((parts & (ATTRIBUTES | PROPERTIES)).count_ones().into())?;
        let results = self.list(parts & RESULTS != 0)?;
        self.list(parts & OPERANDS != 0)?;
        self.list(parts & SUCCESSORS != 0)?;
        if parts & USES != 0 {
            self.orders_of_uses(results)?;
        }
        if parts & REGIONS == 0 {
            return Some(());
        }
        // Text may leave out the braces of the module.
        if depth > MAX_NESTING {
            self.is_too_deep = true;
            return None;
        }
        let (regions, is_isolated) = self.number_and_flag()?;
        if is_isolated && self.version >= REGIONS_IN_SECTIONS {
            self.section_header()?;
        }
        for _ in 0..regions {
            let blocks = self.number()?;
            self.skip_numbers((blocks > 0).into())?;
            (0..blocks).try_for_each(|_| self.block(depth + 1))?;
        }
        Some(())
    }
}
