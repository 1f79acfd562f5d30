//! Refuses a syntax that could not be parsed back to the op that it printed.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::Element;
use crate::field::{Arity, Field, Role};
use crate::support::without_lifetimes;

/// Gives assertions for what only the compiler can tell, since it depends on traits.
pub(super) fn check(elements: &[Element], fields: &[&Field], span: Span) -> Result<TokenStream, String> {
    let flat: Vec<&Element> = elements.iter().flat_map(Element::parts).collect();
    let typed: Vec<usize> = flat.iter().flat_map(|element| types_in(element)).collect();
    let mut assertions = TokenStream::new();
    for (index, field) in fields.iter().enumerate() {
        let name = &field.ident;
        let mentions = flat.iter().filter(|element| value_in(element) == Some(index)).count();
        if mentions > 1 || typed.iter().filter(|&&other| other == index).count() > 1 {
            return Err(format!("${name} is written twice"));
        }
        if mentions == 0 && !matches!(field.role, Role::Attribute | Role::Output) {
            return Err(format!("${name} is missing"));
        }
        if matches!(field.role, Role::Operand | Role::Output) && !typed.contains(&index) {
            assertions.extend(inference(index, &typed, fields, span)?);
        }
    }
    elements.iter().try_for_each(|element| check_group(element, fields))?;
    for (element, next) in flat.iter().zip(flat.iter().skip(1)) {
        let (Element::Field(index) | Element::TypeOf(index)) = element else { continue };
        let Field { ident, ty, arity, role, .. } = fields[*index];
        if *arity == Arity::Many && next.is_literal(",") {
            return Err(format!("the list ${ident} would swallow the `,` after it: put it in brackets"));
        }
        if *role == Role::Attribute && !fields[*index].custom && next.is_literal(":") {
            let ty = without_lifetimes(ty);
            let message = format!("in the op's syntax: ${ident} would swallow the `:` after it: put it in brackets");
            let notation = quote_spanned!(span=> <#ty as ::skewer_framework::AttrValue>::NOTATION);
            assertions
                .extend(quote_spanned!(span=> assert!(!matches!(#notation, __definition::Notation::Open), #message);));
        }
    }
    Ok(assertions)
}

fn value_in(element: &Element) -> Option<usize> {
    match element {
        Element::Field(field) | Element::Symbol(field) | Element::Signature(field, _) | Element::Body(field) => {
            Some(*field)
        }
        _ => None,
    }
}

fn types_in(element: &Element) -> Vec<usize> {
    match element {
        Element::TypeOf(field) => vec![*field],
        Element::FunctionalType(inputs, results) => vec![*inputs, *results],
        _ => Vec::new(),
    }
}

fn check_group(element: &Element, fields: &[&Field]) -> Result<(), String> {
    let Element::Group(anchor, elements) = element else { return Ok(()) };
    if !matches!(elements[0], Element::Literal(_)) && value_in(&elements[0]) != Some(*anchor) {
        return Err("an optional group starts with a literal, or with the field marked `^`".into());
    }
    let mut named = elements.iter().flat_map(|element| types_in(element).into_iter().chain(value_in(element)));
    let is_required =
        |field: &Field| field.arity == Arity::One && !matches!(field.role, Role::Attribute | Role::Region);
    match named.find(|&index| is_required(fields[index])) {
        Some(index) => Err(format!("${} is always there, so it cannot be in an optional group", fields[index].ident)),
        None => Ok(()),
    }
}

/// Checks that the type of field `wanted`, which is not written, follows from something that is.
fn inference(wanted: usize, typed: &[usize], fields: &[&Field], span: Span) -> Result<TokenStream, String> {
    let name = &fields[wanted].ident;
    let message = format!("the type of ${name} is unknown: write type(${name}), or mark the field #[like(other)]");
    if fields[wanted].role == Role::Output && fields[wanted].arity != Arity::One {
        return Err(format!("the number of results in ${name} is unknown: write type(${name})"));
    }
    let decides = |from: &Field, to: &Field| {
        to.like.as_ref().is_some_and(|(source, _)| *source == from.ident)
            || matches!(&from.like, Some((source, None)) if *source == to.ident)
    };
    let mut sources = vec![wanted];
    while let Some(source) = (0..fields.len())
        .find(|from| !sources.contains(from) && sources.iter().any(|&to| decides(fields[*from], fields[to])))
    {
        sources.push(source);
    }
    if sources.iter().any(|source| typed.contains(source) || fields[*source].role == Role::Attribute) {
        return Ok(TokenStream::new());
    }
    let constraints = sources.iter().map(|&source| without_lifetimes(&fields[source].constraint));
    let message = format!("in the op's syntax: {message}");
    Ok(quote_spanned!(span=>
        assert!(#(<#constraints as ::skewer_framework::dialect::constraints::Constraint>::IS_SINGLE)||*, #message);
    ))
}
