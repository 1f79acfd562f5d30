//! A `#[keywords]` enum: an attribute with a fixed set of values, or the names of a family of ops.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Ident, ItemEnum, parse_quote};

use crate::settings::Settings;
use crate::support::{doc_of, each_entry, snake_case, take_attribute};

pub struct Keywords {
    pub ident: Ident,
    pub variants: Vec<Variant>,
    /// Stored as the variant's number, as some upstream ops do, and not as its keyword.
    numbered: bool,
}

pub struct Variant {
    pub ident: Ident,
    pub keyword: String,
    pub doc: String,
    pub settings: Settings,
}

impl Keywords {
    /// Reads an enum. A keyword is the variant's name in snake case, or with `joined` in plain lower case.
    pub fn take(item: &mut ItemEnum, attribute: &Attribute) -> syn::Result<Self> {
        let (mut numbered, mut joined) = (false, false);
        each_entry(attribute, |entry| {
            match entry.path.require_ident()?.to_string().as_str() {
                "numbered" => numbered = true,
                "joined" => joined = true,
                _ => return Err(entry.error("expected `numbered` or `joined`")),
            }
            Ok(())
        })?;
        let mut variants = Vec::new();
        for variant in &mut item.variants {
            if !variant.fields.is_empty() {
                return Err(syn::Error::new_spanned(&variant.fields, "a keyword has no fields"));
            }
            let settings = take_attribute(&mut variant.attrs, "op")
                .map(|op| Settings::parse(&op))
                .transpose()?
                .unwrap_or_default();
            let spelled = if joined { variant.ident.to_string().to_lowercase() } else { snake_case(&variant.ident) };
            let keyword = settings.name.clone().unwrap_or(spelled);
            let doc = doc_of(&variant.attrs);
            if doc.is_empty() {
                let line = format!("`{keyword}`");
                variant.attrs.push(parse_quote!(#[doc = #line]));
            }
            variants.push(Variant { ident: variant.ident.clone(), keyword, doc, settings });
        }
        item.attrs.push(parse_quote!(#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]));
        Ok(Self { ident: item.ident.clone(), variants, numbered })
    }

    pub fn items(&self) -> TokenStream {
        let ident = &self.ident;
        let variants: Vec<&Ident> = self.variants.iter().map(|variant| &variant.ident).collect();
        let keywords: Vec<&str> = self.variants.iter().map(|variant| variant.keyword.as_str()).collect();
        let description = format!("one of {}", keywords.join(", "));
        let numbers = variants.iter().filter(|_| self.numbered);
        let (read, store) = if self.numbered {
            (
                quote!({ let number = attr.as_int()?; [#(Self::#variants),*].into_iter().find(|value| *value as i64 == number) }),
                quote!(context.int(64).int_attr(*self as i64)),
            )
        } else {
            (quote!(Self::from_keyword(attr.as_str()?)), quote!(context.string_attr(self.keyword())))
        };
        quote! {
            impl #ident {
                /// How this value is written.
                pub fn keyword(self) -> &'static str {
                    match self { #(Self::#variants => #keywords,)* }
                }

                /// The value that is written as `keyword`.
                pub fn from_keyword(keyword: &str) -> ::core::option::Option<Self> {
                    match keyword { #(#keywords => Some(Self::#variants),)* _ => None }
                }
            }

            impl<'ir> ::skewer_framework::AttrValue<'ir> for #ident {
                const DESCRIPTION: &'static str = #description;
                const NOTATION: __definition::Notation =
                    __definition::Notation::Keyword { words: &[#(#keywords),*], numbers: &[#(Self::#numbers as i64),*] };

                fn from_attr(attr: ::skewer_framework::Attr<'ir>) -> ::core::option::Option<Self> {
                    #read
                }

                fn to_attr(&self, context: ::skewer_framework::Context<'ir>) -> ::core::option::Option<::skewer_framework::Attr<'ir>> {
                    Some(#store)
                }
            }
        }
    }
}
