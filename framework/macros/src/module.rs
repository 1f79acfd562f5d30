//! The module that `#[dialect]` or `#[views]` is put on.

use std::collections::HashSet;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Ident, Item, ItemMod, LitStr};

use crate::keywords::Keywords;
use crate::op::Op;
use crate::parametric::Parametric;
use crate::support::{doc_of, is_word_letter, strings_in, take_attribute};

/// Expands the module; `registers` says whether the dialect is defined here, or only viewed.
pub fn expand(arguments: TokenStream, item: TokenStream, registers: bool) -> syn::Result<TokenStream> {
    let mut module: ItemMod = syn::parse2(item)?;
    let mut name = module.ident.to_string();
    let mut uses = Vec::new();
    syn::meta::parser(|entry| {
        if entry.path.is_ident("name") {
            name = entry.value()?.parse::<LitStr>()?.value();
        } else if entry.path.is_ident("uses") {
            uses.extend(strings_in(&entry)?);
        } else {
            return Err(entry.error("expected `name = \"...\"` or `uses(\"...\")`"));
        }
        Ok(())
    })
    .parse2(arguments)?;
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_word_letter) {
        return Err(syn::Error::new_spanned(&module.ident, format!("a dialect's name is one word, not \"{name}\"")));
    }
    let doc = doc_of(&module.attrs);
    let Some((_, items)) = &mut module.content else {
        return Err(syn::Error::new_spanned(&module, "the module's items must stand here, in braces"));
    };

    let (mut ops, mut enums, mut types, mut attributes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for item in items.iter_mut() {
        match item {
            Item::Struct(item) => {
                if let Some(marker) = take_attribute(&mut item.attrs, "op") {
                    ops.push(Op::take(item, &marker)?);
                } else if let Some(marker) = take_attribute(&mut item.attrs, "type_def") {
                    types.push(Parametric::take(item, &marker, &name)?);
                } else if let Some(marker) = take_attribute(&mut item.attrs, "attr_def") {
                    let attribute = Parametric::take(item, &marker, &name)?;
                    if attribute.implementations().next().is_some() {
                        return Err(syn::Error::new_spanned(marker, "ops, types and dialects have interfaces"));
                    }
                    attributes.push(attribute);
                }
            }
            Item::Enum(item) => {
                if let Some(marker) = take_attribute(&mut item.attrs, "keywords") {
                    enums.push(Keywords::take(item, &marker)?);
                }
            }
            _ => {}
        }
    }

    if registers {
        let op_names = ops.iter().map(|op| op.names(&name, &enums)).collect::<syn::Result<Vec<_>>>()?;
        check_names(op_names.into_iter().flatten())?;
        check_names(types.iter().map(Parametric::name))?;
        check_names(attributes.iter().map(Parametric::name))?;
    }

    let mut generated = quote! {
        #[allow(unused_imports)]
        use ::skewer_framework::{dialect::{definition as __definition, fields as __fields, probe::{self as __probe, Lacks as _}}, prelude::*};
    };
    generated.extend(enums.iter().map(Keywords::items));
    generated.extend(types.iter().map(Parametric::type_items));
    generated.extend(attributes.iter().map(Parametric::attribute_items));
    let mut definitions = Vec::new();
    for op in &ops {
        generated.extend(op.items(&name, &enums)?);
        if registers {
            definitions.extend(op.definitions(&name, &enums)?);
        }
    }
    if registers {
        let implementations: Vec<TokenStream> = ops
            .iter()
            .flat_map(Op::implementations)
            .chain(types.iter().flat_map(Parametric::implementations))
            .collect();
        let types = types.iter().map(Parametric::definition).collect::<syn::Result<Vec<TokenStream>>>()?;
        let attributes = attributes.iter().map(Parametric::definition).collect::<syn::Result<Vec<TokenStream>>>()?;
        generated.extend(quote! {
            /// The dialect, for `Registry::dialect`.
            #[allow(clippy::redundant_closure_call, clippy::redundant_closure, clippy::assertions_on_constants)]
            pub static DIALECT: &::skewer_framework::dialect::Dialect = &::skewer_framework::dialect::Dialect {
                name: #name,
                doc: #doc,
                uses: &[#(#uses),*],
                ops: &[#(#definitions),*],
                types: &[#(#types),*],
                attributes: &[#(#attributes),*],
                implementations: &[#(#implementations),*],
            };
        });
    }
    items.push(Item::Verbatim(generated));
    Ok(module.into_token_stream())
}

/// MLIR ends the process on a name that is registered twice.
fn check_names<'module>(names: impl Iterator<Item = (String, &'module Ident)>) -> syn::Result<()> {
    let mut seen = HashSet::new();
    for (name, ident) in names {
        if name.ends_with('.') || !name.chars().all(|letter| is_word_letter(letter) || letter == '.') {
            return Err(syn::Error::new_spanned(ident, format!("\"{name}\" is not a name that MLIR can parse")));
        }
        if !seen.insert(name.clone()) {
            return Err(syn::Error::new_spanned(ident, format!("the name \"{name}\" is used twice")));
        }
    }
    Ok(())
}
