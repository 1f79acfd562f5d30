//! Small helpers for reading declarations.

use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Ident, Lifetime, Lit, LitStr, Meta, Token, Type};

/// Removes and returns the attribute called `name`.
pub fn take_attribute(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    Some(attributes.remove(attributes.iter().position(|attribute| attribute.path().is_ident(name))?))
}

/// Calls `visit` on each entry of `#[name(a, b = c)]`; a bare `#[name]` has none.
pub fn each_entry(
    attribute: &Attribute,
    visit: impl FnMut(syn::meta::ParseNestedMeta) -> syn::Result<()>,
) -> syn::Result<()> {
    if matches!(attribute.meta, Meta::Path(_)) { Ok(()) } else { attribute.parse_nested_meta(visit) }
}

/// The strings of an entry such as `uses("a", "b")`.
pub fn strings_in(entry: &syn::meta::ParseNestedMeta) -> syn::Result<Punctuated<LitStr, Token![,]>> {
    let list;
    syn::parenthesized!(list in entry.input);
    Punctuated::parse_terminated(&list)
}

/// The paths of an entry such as `implements(A, b::C)`.
pub fn paths_in(entry: &syn::meta::ParseNestedMeta) -> syn::Result<Punctuated<syn::Path, Token![,]>> {
    let list;
    syn::parenthesized!(list in entry.input);
    Punctuated::parse_terminated(&list)
}

/// The text of `#[name = "text"]`.
pub fn text_of(attribute: &Attribute) -> syn::Result<String> {
    match &attribute.meta.require_name_value()?.value {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Ok(text.value()),
        other => Err(syn::Error::new_spanned(other, "expected a string")),
    }
}

/// The doc comment.
pub fn doc_of(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).flat_map(text_of);
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect::<Vec<String>>().join("\n")
}

/// `CondBr` as `cond_br`.
pub fn snake_case(name: &Ident) -> String {
    let mut snake = String::new();
    for letter in name.to_string().chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}

/// `name` as an identifier, with a trailing underscore if it is a keyword.
pub fn function_name(name: &str, span: proc_macro2::Span) -> Ident {
    let is_keyword = syn::parse_str::<Ident>(name).is_err();
    Ident::new(&if is_keyword { format!("{name}_") } else { name.to_owned() }, span)
}

/// `ty` with every lifetime left to inference.
pub fn without_lifetimes(ty: &Type) -> Type {
    struct Elide;
    impl VisitMut for Elide {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            *lifetime = Lifetime::new("'_", lifetime.span());
        }
    }
    let mut ty = ty.clone();
    Elide.visit_type_mut(&mut ty);
    ty
}

/// Whether MLIR takes `letter` as part of a bare word.
pub fn is_word_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
