//! The nesting of a file's regions.

use super::{File, IR_SECTION, Reader};
use crate::input::MAX_NESTING;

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

pub(super) fn nest_too_deeply(file: &File<'_>) -> bool {
    let mut walk = Walk { reader: file.section(IR_SECTION), version: file.version, is_too_deep: false };
    walk.block(0);
    walk.is_too_deep
}

struct Walk<'file> {
    reader: Reader<'file>,
    version: u64,
    is_too_deep: bool,
}

impl Walk<'_> {
    fn block(&mut self, depth: usize) -> Option<()> {
        let (ops, has_arguments) = self.reader.number_and_flag()?;
        if has_arguments {
            let count = self.reader.number()?;
            for _ in 0..count {
                let (_, has_location) = self.reader.number_and_flag()?;
                self.reader.skip_numbers((has_location || self.version < OPTIONAL_LOCATIONS).into())?;
            }
            if self.version >= ORDERS_OF_USES && self.reader.byte()? != 0 {
                self.orders_of_uses(count)?;
            }
        }
        (0..ops).try_for_each(|_| self.op(depth))
    }

    fn orders_of_uses(&mut self, values: u64) -> Option<()> {
        let is_list = values > 1;
        for _ in 0..if is_list { self.reader.number()? } else { 1 } {
            self.reader.skip_numbers(is_list.into())?;
            let (uses, _) = self.reader.number_and_flag()?;
            self.reader.skip_numbers(uses)?;
        }
        Some(())
    }

    /// Gives the length of the list, which is 0 unless it `is_there`.
    fn list(&mut self, is_there: bool) -> Option<u64> {
        let count = if is_there { self.reader.number()? } else { 0 };
        self.reader.skip_numbers(count).map(|()| count)
    }

    fn op(&mut self, depth: usize) -> Option<()> {
        let (_name, parts, _location) = (self.reader.number()?, self.reader.byte()?, self.reader.number()?);
        self.reader.skip_numbers((parts & (ATTRIBUTES | PROPERTIES)).count_ones().into())?;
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
        let (regions, is_isolated) = self.reader.number_and_flag()?;
        if is_isolated && self.version >= REGIONS_IN_SECTIONS {
            self.reader.section_header()?;
        }
        for _ in 0..regions {
            let blocks = self.reader.number()?;
            self.reader.skip_numbers((blocks > 0).into())?;
            (0..blocks).try_for_each(|_| self.block(depth + 1))?;
        }
        Some(())
    }
}
