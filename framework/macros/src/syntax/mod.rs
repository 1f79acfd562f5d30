//! An op's `syntax` string, checked and turned into the elements that the framework prints and parses.

mod check;
mod default;
mod read;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::LitStr;

use crate::field::{Field, Role};

/// The twin of the framework's `Element`. Numbers are indices of fields.
#[derive(Clone, Debug, PartialEq)]
enum Element {
    Literal(String),
    Field(usize),
    TypeOf(usize),
    FunctionalType(usize, usize),
    Symbol(usize),
    Signature(usize, usize),
    Body(usize),
    Group(usize, Vec<Element>),
    Attributes,
}

impl Element {
    fn is_literal(&self, text: &str) -> bool {
        matches!(self, Self::Literal(literal) if literal == text)
    }

    /// A group's elements, or else this one.
    fn parts(&self) -> &[Element] {
        match self {
            Self::Group(_, elements) => elements,
            _ => std::slice::from_ref(self),
        }
    }
}

impl ToTokens for Element {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let variant = match self {
            Self::Literal(text) => quote!(Literal(#text)),
            Self::Field(field) => quote!(Field(#field)),
            Self::TypeOf(field) => quote!(TypeOf(#field)),
            Self::FunctionalType(inputs, results) => quote!(FunctionalType(#inputs, #results)),
            Self::Symbol(field) => quote!(Symbol(#field)),
            Self::Signature(ty, body) => quote!(Signature(#ty, #body)),
            Self::Body(field) => quote!(Body(#field)),
            Self::Group(anchor, elements) => quote!(Group(#anchor, &[#(#elements),*])),
            Self::Attributes => quote!(Attributes),
        };
        tokens.extend(quote!(__definition::Element::#variant));
    }
}

/// An expression for the op's `Syntax`; `span` is where to report mistakes if there is no string.
pub fn compile(given: Option<&LitStr>, fields: &[&Field], span: Span) -> syn::Result<TokenStream> {
    let (text, span) = given.map_or_else(|| (default::syntax(fields), span), |text| (text.value(), text.span()));
    let fail = |message: String| syn::Error::new(span, format!("in the op's syntax: {message}"));
    let mut elements = read::elements(&text, fields).map_err(fail)?;
    let assertions = check::check(&elements, fields, span).map_err(fail)?;
    place_attributes(&mut elements, fields);
    Ok(quote!({
        #assertions
        __definition::Syntax { text: #text, elements: &[#(#elements),*] }
    }))
}

/// Puts the dictionary before the types, or else before the regions, or else last.
fn place_attributes(elements: &mut Vec<Element>, fields: &[&Field]) {
    if elements.contains(&Element::Attributes) {
        return;
    }
    let is_region = |element: &Element| match element {
        Element::Field(index) => fields[*index].role == Role::Region,
        other => matches!(other, Element::Body(_)),
    };
    let mut depth = 0;
    let place = elements.iter().position(|element| {
        depth += ["(", "[", "<"].iter().filter(|mark| element.is_literal(mark)).count() as isize;
        depth -= [")", "]", ">"].iter().filter(|mark| element.is_literal(mark)).count() as isize;
        depth == 0 && element.is_literal(":") || element.parts().iter().any(is_region)
    });
    elements.insert(place.unwrap_or(elements.len()), Element::Attributes);
}
