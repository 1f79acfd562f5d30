//! `#[derive(Portable)]`: the number of the variant, and then each field in order.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields};

pub fn expand(item: TokenStream) -> syn::Result<TokenStream> {
    let DeriveInput { ident, generics, data, .. } = syn::parse2(item)?;
    if generics.params.len() != generics.lifetimes().filter(|it| it.lifetime.ident == "ir").count() {
        return Err(syn::Error::new_spanned(&generics, "a portable type has no parameter but `'ir`"));
    }
    let variants: Vec<(TokenStream, &Fields)> = match &data {
        Data::Struct(data) => vec![(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            data.variants.iter().map(|syn::Variant { ident, fields, .. }| (quote!(Self::#ident), fields)).collect()
        }
        Data::Union(_) => return Err(syn::Error::new_spanned(&ident, "a union is not portable")),
    };
    let interface = quote!(::skewer_framework::interface);
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    for (number, (path, fields)) in variants.into_iter().enumerate() {
        let members: Vec<syn::Member> = fields.members().collect();
        let names: Vec<syn::Ident> = (0..members.len()).map(|index| format_ident!("field{index}")).collect();
        writes.push(quote!(#path { #(#members: #names),* } => {
            #interface::Portable::write(&#number, message);
            #(#interface::Portable::write(#names, message);)*
        }));
        reads.push(quote!(#number => Some(#path { #(#members: #interface::Portable::read(message)?),* }),));
    }
    Ok(quote! {
        impl<'ir> #interface::Portable<'ir> for #ident #generics {
            fn write(&self, message: &mut #interface::Message<'ir>) {
                match self { #(#writes)* }
            }

            fn read(message: &mut #interface::Message<'ir>) -> ::core::option::Option<Self> {
                match <usize as #interface::Portable>::read(message)? {
                    #(#reads)*
                    _ => None,
                }
            }
        }
    })
}
