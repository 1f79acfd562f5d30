//! Prints and parses ops in their declared syntax.

mod bridge;
mod custom;
mod parse;
mod print;

pub use custom::{Parser, Printer, Syntax};

use super::definition::{Element, Field, FieldKind, OpDefinition, Traits};

/// With regions about, a bare `{` could start either them or the dictionary. An `ods` op does without the keyword where
/// a literal must follow the dictionary.
fn dictionary_needs_keyword(op: &OpDefinition) -> bool {
    let is_literal_next = || {
        let mut rest = op.syntax.elements.iter().skip_while(|element| !matches!(element, Element::Attributes)).skip(1);
        let next = rest.find(|element| !matches!(element, Element::Group(_, [Element::Literal(_), ..])));
        matches!(next, Some(Element::Literal(_)))
    };
    op.fields.iter().any(|field| matches!(field.kind, FieldKind::Region))
        && !(op.traits.contains(Traits::ODS) && is_literal_next())
}

/// A flag is written as its name, unless a literal before it in its group says as much.
fn is_silent_flag(fields: &[Field], anchor: usize, group: &[Element], element: &Element) -> bool {
    matches!(element, Element::Field(field) if *field == anchor)
        && matches!(group[0], Element::Literal(_))
        && matches!(&fields[anchor].kind, FieldKind::Attribute(kind) if kind.notation.is_flag())
}
