//! An `#[interface]` trait: the code that sends a call to another plugin, and that which answers one.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::parse::Parser;
use syn::{FnArg, Ident, ItemTrait, LitStr, Pat, Signature, TraitItem, Type};

pub fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let item: ItemTrait = syn::parse2(item)?;
    let ident = &item.ident;
    let mut name = quote!(concat!(module_path!(), "::", stringify!(#ident)));
    syn::meta::parser(|entry| {
        if !entry.path.is_ident("name") {
            return Err(entry.error("expected `name = \"...\"`"));
        }
        let given: LitStr = entry.value()?.parse()?;
        name = quote!(#given);
        Ok(())
    })
    .parse2(arguments)?;

    let generics = &item.generics;
    let is_ir = |parameter: &syn::LifetimeParam| parameter.lifetime.ident == "ir";
    if generics.params.len() != generics.lifetimes().filter(|it| is_ir(it)).count() || !item.supertraits.is_empty() {
        return Err(syn::Error::new_spanned(ident, "an interface has no supertrait, and no parameter but `'ir`"));
    }
    let method = |item: &TraitItem| match item {
        TraitItem::Fn(function) => Method::of(&function.sig),
        other => Err(syn::Error::new_spanned(other, "an interface has only methods")),
    };
    let methods = item.items.iter().map(method).collect::<syn::Result<Vec<Method>>>()?;
    let (senders, answers) = (methods.iter().map(Method::sender), methods.iter().map(Method::answer));
    let object = quote!(dyn #ident #generics + '__object);
    Ok(quote! {
        #item

        impl<'ir, '__object> ::skewer_framework::interface::Interface<'ir> for #object {
            const NAME: &'static str = #name;

            #[allow(clippy::let_unit_value, clippy::unit_arg)]
            fn serve(&self, __call: &mut ::skewer_framework::interface::Call<'_, 'ir>) -> ::core::option::Option<()> {
                match __call.method {
                    #(#answers)*
                    _ => None,
                }
            }
        }

        impl<'ir, '__object> #ident #generics for ::skewer_framework::interface::Implementor<'ir, #object> {
            #(#senders)*
        }
    })
}

/// How an argument travels.
enum Passing {
    Owned,
    /// As an owned copy of this type.
    Borrowed(Box<Type>),
    Builder,
}

struct Method {
    /// With plain names for the parameters.
    signature: Signature,
    parameters: Vec<(Ident, Passing)>,
}

impl Method {
    fn of(signature: &Signature) -> syn::Result<Self> {
        let by_reference = signature.receiver().is_some_and(|it| it.reference.is_some() && it.mutability.is_none());
        if !by_reference || !signature.generics.params.is_empty() {
            return Err(syn::Error::new_spanned(
                signature,
                "a method of an interface takes `&self`, and is not generic",
            ));
        }
        let (mut signature, mut parameters) = (signature.clone(), Vec::<(Ident, Passing)>::new());
        for input in &mut signature.inputs {
            let FnArg::Typed(input) = input else { continue };
            let passing = match &*input.ty {
                Type::Reference(it) if it.mutability.is_some() => Passing::Builder,
                Type::Reference(it) if it.lifetime.as_ref().is_none_or(|lifetime| lifetime.ident != "ir") => {
                    Passing::Borrowed(it.elem.clone())
                }
                _ => Passing::Owned,
            };
            if matches!(passing, Passing::Builder) && parameters.iter().any(|it| matches!(it.1, Passing::Builder)) {
                return Err(syn::Error::new_spanned(input, "the only `&mut` that a method can take is one `Builder`"));
            }
            let name = format_ident!("argument{}", parameters.len());
            *input.pat = Pat::Verbatim(quote!(#name));
            parameters.push((name, passing));
        }
        Ok(Self { signature, parameters })
    }

    fn sender(&self) -> TokenStream {
        let (signature, name) = (&self.signature, self.signature.ident.to_string());
        let portable = quote!(::skewer_framework::interface::Portable);
        let (mut builder, mut writes) = (quote!(None), TokenStream::new());
        for (argument, passing) in &self.parameters {
            match passing {
                Passing::Owned => writes.extend(quote!(#portable::write(&#argument, _message);)),
                Passing::Borrowed(_) => {
                    writes.extend(quote!(#portable::write(&::std::borrow::ToOwned::to_owned(#argument), _message);));
                }
                Passing::Builder => builder = quote!(Some(#argument)),
            }
        }
        quote! {
            #[track_caller]
            #signature {
                self.__call(#name, #builder, |_message| { #writes })
            }
        }
    }

    fn answer(&self) -> TokenStream {
        let (method, name) = (&self.signature.ident, self.signature.ident.to_string());
        let portable = quote!(::skewer_framework::interface::Portable);
        let read = quote!(#portable::read(&mut __call.arguments)?);
        let parameter = |(argument, passing): &(Ident, Passing)| match passing {
            Passing::Owned => (quote!(let #argument = #read;), quote!(#argument)),
            Passing::Borrowed(ty) => (
                quote!(let #argument: <#ty as ::std::borrow::ToOwned>::Owned = #read;),
                quote!(::std::borrow::Borrow::borrow(&#argument)),
            ),
            Passing::Builder => (quote!(), quote!(__call.builder.as_deref_mut()?)),
        };
        let (reads, arguments): (Vec<TokenStream>, Vec<TokenStream>) = self.parameters.iter().map(parameter).unzip();
        quote! {
            #name => {
                #(#reads)*
                __call.end_arguments()?;
                let result = self.#method(#(#arguments),*);
                #portable::write(&result, &mut __call.result);
                Some(())
            }
        }
    }
}
