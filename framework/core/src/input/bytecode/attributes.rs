//! The attributes and types of a file. They lie in one table, and each is text, or a record that refers to others.
//!
//! Only the `builtin` and `llvm` dialects have records that can nest without end.

use super::{ATTRIBUTE_SECTION, ATTRIBUTE_SIZES_SECTION, DIALECT_SECTION, File, Reader, STRING_SECTION};
use crate::input::{MAX_BYTES, nesting};

/// It is above the limit for text, since bytecode always has locations, and each inlined call nests those deeper.
const MAX_DEPTH: usize = 2048;
/// The version of the format since which a dialect may have a version of its own.
const VERSIONS_OF_DIALECTS: u64 = 1;

/// The fields of each kind of record, up to its last reference, with a letter for each.
///
/// `n` is a number, `b` a byte, `a` an attribute, `o` an optional attribute and `t` a type. A capital is a list of
/// those. `P` is a list of pairs of attributes, and `L` an optional list of optional attributes.
const BUILTIN_ATTRIBUTES: &[&str] = &[
    "A", "P", "", "nt", "a", "aA", "t", "", "t", "t", "aa", "a", "A", "Aa", "aa", "", "t", "t", "t", "t", "taa", "a",
    "a",
];
const BUILTIN_TYPES: &[&str] =
    &["", "", "TT", "", "", "", "", "", "", "t", "Nta", "aNta", "", "Nt", "aNt", "T", "t", "at", "t", "Nt", "BNt"];
const LLVM_ATTRIBUTES: &[&str] = &[
    "",
    "anao",
    "obnoonoonnnooooL",
    "noonnnno",
    "",
    "L",
    "",
    "oooana",
    "ao",
    "naaonoL",
    "aoo",
    "ao",
    "ao",
    "aoonnno",
    "oo",
    "oboooooonnnoLL",
    "oooo",
    "nL",
    "ooooooooooooooL",
];

struct Entry<'file> {
    dialect: &'file [u8],
    is_record: bool,
    contents: &'file [u8],
}

/// The attributes, and then the types.
struct Table<'file> {
    entries: Vec<Entry<'file>>,
    first_type: u64,
}

#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    /// How many entries it has, with each reference written out.
    entries: usize,
}

pub(super) fn check(file: &File<'_>) -> Result<(), String> {
    let Some(table) = Table::read(file) else { return Ok(()) };
    let mut known = vec![None; table.entries.len()];
    (0..table.entries.len()).try_for_each(|index| table.measure(index, 0, &mut known).map(drop))
}

fn strings<'file>(file: &File<'file>) -> Option<Vec<&'file [u8]>> {
    let mut reader = file.section(STRING_SECTION);
    let lengths: Vec<u64> = (0..reader.number()?).map(|_| reader.number()).collect::<Option<_>>()?;
    lengths.into_iter().rev().map(|length| reader.bytes(length)?.strip_suffix(&[0])).collect()
}

fn dialect_names<'file>(file: &File<'file>) -> Option<Vec<&'file [u8]>> {
    let (strings, mut reader, mut names) = (strings(file)?, file.section(DIALECT_SECTION), Vec::new());
    for _ in 0..reader.number()? {
        let (name, has_version) = match file.version >= VERSIONS_OF_DIALECTS {
            true => reader.number_and_flag()?,
            false => (reader.number()?, false),
        };
        if has_version {
            let (_, length) = reader.section_header()?;
            reader.bytes(length)?;
        }
        names.push(*strings.get(name as usize)?);
    }
    Some(names)
}

impl<'file> Table<'file> {
    fn read(file: &File<'file>) -> Option<Self> {
        let dialects = dialect_names(file)?;
        let (mut sizes, mut contents) = (file.section(ATTRIBUTE_SIZES_SECTION), file.section(ATTRIBUTE_SECTION));
        let (first_type, _types, mut entries) = (sizes.number()?, sizes.number()?, Vec::new());
        while let Some(dialect) = sizes.number() {
            let dialect = *dialects.get(dialect as usize)?;
            for _ in 0..sizes.number()? {
                let (size, is_record) = sizes.number_and_flag()?;
                entries.push(Entry { dialect, is_record, contents: contents.bytes(size)? });
            }
        }
        Some(Self { entries, first_type })
    }

    /// Adds the entries that the record at `index` refers to, as far as it can be read.
    fn find_references(&self, index: usize, found: &mut Vec<u64>) -> Option<()> {
        let layouts = match (self.entries[index].dialect, index as u64 >= self.first_type) {
            (b"builtin", false) => BUILTIN_ATTRIBUTES,
            (b"builtin", true) => BUILTIN_TYPES,
            (b"llvm", false) => LLVM_ATTRIBUTES,
            _ => &[],
        };
        let mut reader = Reader { rest: self.entries[index].contents };
        for field in layouts.get(reader.number()? as usize)?.bytes() {
            let (kind, count) = match field {
                b'P' => (b'a', reader.number()?.checked_mul(2)?),
                b'L' => (b'o', if reader.byte()? == 0 { 0 } else { reader.number()? }),
                b'A'..=b'Z' => (field.to_ascii_lowercase(), reader.number()?),
                _ => (field, 1),
            };
            for _ in 0..count {
                found.extend(match kind {
                    b'a' => Some(reader.number()?),
                    b't' => Some(reader.number()?.checked_add(self.first_type)?),
                    b'o' => reader.number_and_flag().map(|(index, is_there)| is_there.then_some(index))?,
                    b'b' => reader.byte().map(|_| None)?,
                    _ => reader.number().map(|_| None)?,
                });
            }
        }
        Some(())
    }

    /// `above` counts the entries on the way here, so a cycle is too deep as well.
    fn measure(&self, index: usize, above: usize, known: &mut [Option<Extent>]) -> Result<Extent, String> {
        if above + known[index].map_or(1, |extent| extent.depth) > MAX_DEPTH {
            return Err(format!("a type, attribute or location nests deeper than the limit of {MAX_DEPTH}"));
        }
        if let Some(extent) = known[index] {
            return Ok(extent);
        }
        let (entry, mut references) = (&self.entries[index], Vec::new());
        if entry.is_record {
            self.find_references(index, &mut references);
        } else {
            nesting::check(entry.contents).map_err(|(_, message)| message)?;
        }
        let mut extent = Extent { depth: 1, entries: 1 };
        for inner in references.into_iter().filter(|&inner| inner < self.entries.len() as u64) {
            let inner = self.measure(inner as usize, above + 1, known)?;
            extent = Extent { depth: extent.depth.max(inner.depth + 1), entries: extent.entries + inner.entries };
        }
        if entry.dialect == b"llvm" {
            // Debugging information shares much, and is always printed through aliases.
            extent.entries = 1;
        }
        if extent.entries > MAX_BYTES {
            return Err(format!("a type or attribute stands for more than the limit of {} GiB", MAX_BYTES >> 30));
        }
        known[index] = Some(extent);
        Ok(extent)
    }
}
