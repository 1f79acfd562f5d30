//! Reads and writes the attributes that an op may have beside its fields.

use skewer_framework::{AttrValue, Builder, Op};

/// The attribute `name`, or a complaint for the verifier.
pub(crate) fn read<'ir, T: AttrValue<'ir>>(op: Op<'ir>, name: &str) -> Result<T, String> {
    op.attr(name).map_or_else(T::absent, T::from_attr).ok_or_else(|| format!("needs '{name}' to be {}", T::DESCRIPTION))
}

pub(crate) fn write<'ir>(builder: &mut Builder<'ir>, op: Op<'ir>, name: &str, value: impl AttrValue<'ir>) {
    if let Some(attr) = value.to_attr(op.context()) {
        builder.set_attr(op, name, Some(attr));
    }
}

/// The choice whose word the attribute `name` holds.
pub(crate) fn read_word<T: Copy>(op: Op<'_>, name: &str, words: &[(&str, T)]) -> Result<Option<T>, String> {
    let Some(given) = read::<Option<&str>>(op, name)? else { return Ok(None) };
    match words.iter().find(|(word, _)| *word == given) {
        Some(&(_, choice)) => Ok(Some(choice)),
        None => Err(format!("has the unknown {name} {given:?}")),
    }
}

pub(crate) fn word<T: PartialEq>(words: &[(&'static str, T)], choice: Option<T>) -> Option<&'static str> {
    words.iter().find(|(_, known)| Some(known) == choice.as_ref()).map(|(word, _)| *word)
}
