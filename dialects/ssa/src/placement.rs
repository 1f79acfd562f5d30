//! Where a symbol goes in an object file.

use skewer_framework::{Builder, Op};

use crate::marking::{read, read_word, word, write};

/// A limit on what other libraries can do with a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    /// They cannot see it.
    Hidden,
    /// They cannot replace it.
    Protected,
}

/// How far a symbol is kept, though nothing names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    /// The compiler keeps it.
    Object,
    /// The linker does too.
    Program,
}

const VISIBILITIES: [(&str, Visibility); 2] = [("hidden", Visibility::Hidden), ("protected", Visibility::Protected)];
const KEEPS: [(&str, Keep); 2] = [("object", Keep::Object), ("program", Keep::Program)];

/// What the attributes of a function, a global or an alias say of its place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement<'ir> {
    /// `None` for ELF's default.
    pub visibility: Option<Visibility>,
    /// The name of its section.
    pub section: Option<&'ir str>,
    /// The name of its group.
    pub comdat: Option<&'ir str>,
    /// `None` if it may go when nothing names it.
    pub keep: Option<Keep>,
    /// Whether it is a tentative definition, which a linker merges with the others of its name.
    pub is_common: bool,
    /// The alignment in bytes.
    pub alignment: Option<u64>,
}

impl<'ir> Placement<'ir> {
    /// That of `op`, which has been verified.
    pub fn of(op: Op<'ir>) -> Self {
        Self::read(op).unwrap_or_default()
    }

    pub(crate) fn read(op: Op<'ir>) -> Result<Self, String> {
        Ok(Self {
            visibility: read_word(op, "visibility", &VISIBILITIES)?,
            section: read(op, "section")?,
            comdat: read(op, "comdat")?,
            keep: read_word(op, "keep", &KEEPS)?,
            is_common: read(op, "common")?,
            alignment: read(op, "alignment")?,
        })
    }

    /// Adds these attributes to `op`.
    pub fn write(&self, builder: &mut Builder<'ir>, op: Op<'ir>) {
        write(builder, op, "visibility", word(&VISIBILITIES, self.visibility));
        write(builder, op, "section", self.section);
        write(builder, op, "comdat", self.comdat);
        write(builder, op, "keep", word(&KEEPS, self.keep));
        write(builder, op, "common", self.is_common);
        write(builder, op, "alignment", self.alignment);
    }
}
