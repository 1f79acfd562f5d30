//! A `#[pattern]` function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::{FnArg, ItemFn, LitInt, Type, Visibility};

use crate::support::{doc_of, strings_in, without_lifetimes};

/// Wraps the function in one of the same name that gives its definition.
pub fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (mut benefit, mut uses) = (1u16, Vec::new());
    syn::meta::parser(|entry| {
        if entry.path.is_ident("benefit") {
            benefit = entry.value()?.parse::<LitInt>()?.base10_parse()?;
            // MLIR takes the largest number to mean that a pattern never matches.
            benefit = benefit.min(u16::MAX - 1);
        } else if entry.path.is_ident("uses") {
            uses.extend(strings_in(&entry)?.iter().map(syn::LitStr::value));
        } else {
            return Err(entry.error("expected `benefit = 2` or `uses(\"...\")`"));
        }
        Ok(())
    })
    .parse2(arguments)?;

    let mut function: ItemFn = syn::parse2(item)?;
    let root = match (function.sig.inputs.first(), function.sig.inputs.len()) {
        (Some(FnArg::Typed(parameter)), 1 | 2) => without_lifetimes(&parameter.ty),
        _ => {
            let message = "a pattern takes the op that it matches: `fn name(op: MyOp<'_>) -> Option<Rewrite<'_>>`";
            return Err(syn::Error::new_spanned(&function.sig, message));
        }
    };
    let attributes = std::mem::take(&mut function.attrs);
    let visibility = std::mem::replace(&mut function.vis, Visibility::Inherited);
    let (ident, doc, uses) = (&function.sig.ident, doc_of(&attributes), uses.join(","));
    let matched = quote!(::skewer_framework::TypedOp::read_root(op)?);
    let is_builder = |ty: &Type| matches!(ty, Type::Reference(reference) if reference.mutability.is_some());
    let call = match function.sig.inputs.iter().nth(1) {
        None => quote!(#ident(#matched)),
        Some(FnArg::Typed(second)) if is_builder(&second.ty) => quote!({
            let op: #root = #matched;
            Some(::skewer_framework::Rewrite::try_replace(move |builder| #ident(op, builder)))
        }),
        Some(_) => quote!(::skewer_framework::with_pattern_state(|state| #ident(#matched, state))),
    };
    Ok(quote! {
        #(#attributes)*
        #visibility fn #ident() -> &'static ::skewer_framework::PatternDefinition {
            #function

            &::skewer_framework::PatternDefinition {
                name: stringify!(#ident),
                doc: #doc,
                benefit: #benefit,
                roots: <#root as ::skewer_framework::TypedOp>::NAMES,
                uses: #uses,
                matches: |op| #call,
            }
        }
    })
}
