//! Prints and parses ops in their declared syntax.

mod bridge;
mod custom;
mod parse;
mod print;

pub use custom::{Parser, Printer, Syntax};

use super::definition::{Element, Field, FieldKind};

/// With regions about, a bare `{` could start either them or the dictionary.
fn dictionary_needs_keyword(fields: &[Field]) -> bool {
    fields.iter().any(|field| matches!(field.kind, FieldKind::Region))
}

/// A flag is written as its name, unless a literal before it in its group says as much.
fn is_silent_flag(fields: &[Field], anchor: usize, group: &[Element], element: &Element) -> bool {
    matches!(element, Element::Field(field) if *field == anchor)
        && matches!(group[0], Element::Literal(_))
        && matches!(&fields[anchor].kind, FieldKind::Attribute(kind) if kind.notation.is_flag())
}
