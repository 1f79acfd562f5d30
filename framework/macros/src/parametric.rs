//! A `#[type_def]` or `#[attr_def]` struct, whose fields are its parameters.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Ident, ItemStruct, LitStr, parse_quote};

use crate::field::{Field, Role};
use crate::support::{doc_of, each_entry, paths_in, snake_case};

pub struct Parametric {
    ident: Ident,
    name: String,
    doc: String,
    borrows: bool,
    fields: Vec<Field>,
    interfaces: Vec<syn::Path>,
}

impl Parametric {
    pub fn take(item: &mut ItemStruct, attribute: &Attribute, dialect: &str) -> syn::Result<Self> {
        let (mut name, mut interfaces) = (snake_case(&item.ident), Vec::new());
        each_entry(attribute, |entry| {
            if entry.path.is_ident("name") {
                name = entry.value()?.parse::<LitStr>()?.value();
            } else if entry.path.is_ident("implements") {
                interfaces.extend(paths_in(&entry)?);
            } else {
                return Err(entry.error("expected `name` or `implements`"));
            }
            Ok(())
        })?;
        let fields = item.fields.iter_mut().map(Field::take).collect::<syn::Result<Vec<Field>>>()?;
        if let Some(field) = fields.iter().find(|field| field.role != Role::Attribute) {
            return Err(syn::Error::new_spanned(
                &field.ty,
                "a parameter is a compile-time value, such as `u32` or `Type<'ir>`",
            ));
        }
        let copy = (!fields.iter().any(Field::is_list)).then(|| quote!(Copy));
        item.attrs.push(parse_quote!(#[derive(Clone, Debug, PartialEq, #copy)]));
        let borrows = item.generics.lifetimes().next().is_some();
        Ok(Self {
            ident: item.ident.clone(),
            name: format!("{dialect}.{name}"),
            doc: doc_of(&item.attrs),
            borrows,
            fields,
            interfaces,
        })
    }

    pub fn name(&self) -> (String, &Ident) {
        (self.name.clone(), &self.ident)
    }

    pub fn implementations(&self) -> impl Iterator<Item = TokenStream> {
        let any = self.with_lifetime(quote!('_));
        self.interfaces.iter().map(move |path| quote!(::skewer_framework::implementation!(#path for type #any)))
    }

    fn with_lifetime(&self, lifetime: TokenStream) -> TokenStream {
        let ident = &self.ident;
        if self.borrows { quote!(#ident<#lifetime>) } else { quote!(#ident) }
    }

    /// An expression that makes the struct from the slice `parameters`, returning `None` if it cannot.
    fn read(&self) -> TokenStream {
        let (ident, members, indices) =
            (&self.ident, self.fields.iter().map(|field| &field.ident), 0..self.fields.len());
        quote!({ let _ = &parameters; Some(#ident { #(#members: __definition::read_parameter(*parameters.get(#indices)?)?),* }) })
    }

    fn stored(&self) -> TokenStream {
        let members = self.fields.iter().map(|field| &field.ident);
        quote!(&[#(__definition::store_parameter(context, &self.#members)),*])
    }

    pub fn type_items(&self) -> TokenStream {
        let (name, read, stored, ident) = (&self.name, self.read(), self.stored(), &self.ident);
        let (this, any) = (self.with_lifetime(quote!('ir)), self.with_lifetime(quote!('_)));
        let (outer, inner) = if self.borrows { (quote!(<'ir>), quote!()) } else { (quote!(), quote!(<'ir>)) };
        let is_single = self.fields.is_empty();
        let only = if is_single {
            quote!(Some(#ident {}.get(context)))
        } else {
            quote!({
                let _ = context;
                None
            })
        };
        quote! {
            impl #outer #this {
                /// The type with these parameters.
                pub fn get #inner(&self, context: ::skewer_framework::Context<'ir>) -> ::skewer_framework::Type<'ir> {
                    __definition::make_type(context, #name, #stored)
                }

                /// The parameters of `ty`, if it is one of these.
                pub fn of #inner(ty: ::skewer_framework::Type<'ir>) -> ::core::option::Option<Self> {
                    let parameters = __definition::type_parameters(ty, #name)?;
                    #read
                }
            }

            impl<'ir> ::skewer_framework::interface::TypeView<'ir> for #this {
                const NAME: &'static str = #name;

                fn view(ty: ::skewer_framework::Type<'ir>) -> ::core::option::Option<Self> {
                    Self::of(ty)
                }
            }

            impl ::skewer_framework::dialect::constraints::Constraint for #any {
                const IS_SINGLE: bool = #is_single;

                fn allows(ty: ::skewer_framework::Type<'_>) -> bool {
                    __definition::type_parameters(ty, #name).is_some()
                }

                fn describe() -> ::std::string::String {
                    concat!("!", #name).into()
                }

                fn only(context: ::skewer_framework::Context<'_>) -> ::core::option::Option<::skewer_framework::Type<'_>> {
                    #only
                }
            }
        }
    }

    pub fn attribute_items(&self) -> TokenStream {
        let (name, read, stored, this) = (&self.name, self.read(), self.stored(), self.with_lifetime(quote!('ir)));
        quote! {
            impl<'ir> ::skewer_framework::AttrValue<'ir> for #this {
                const DESCRIPTION: &'static str = concat!("#", #name);

                fn from_attr(attr: ::skewer_framework::Attr<'ir>) -> ::core::option::Option<Self> {
                    let parameters = __definition::attribute_parameters(attr, #name)?;
                    #read
                }

                fn to_attr(&self, context: ::skewer_framework::Context<'ir>) -> ::core::option::Option<::skewer_framework::Attr<'ir>> {
                    Some(__definition::make_attribute(context, #name, #stored))
                }
            }
        }
    }

    pub fn definition(&self) -> syn::Result<TokenStream> {
        let (name, doc, read, any) = (&self.name, &self.doc, self.read(), self.with_lifetime(quote!('_)));
        let parameters =
            self.fields.iter().map(|field| field.definition(&[], quote!(attr.and_then(__definition::read_parameter))));
        let parameters = parameters.collect::<syn::Result<Vec<TokenStream>>>()?;
        let probe = quote!(__probe::Probe::<#any>(::core::marker::PhantomData));
        let members = self.fields.iter().map(|field| &field.ident);
        Ok(quote!(__definition::ParametricDefinition {
            name: #name,
            doc: #doc,
            parameters: &[#(#parameters),*],
            verify: |parameters| #probe.verify((|| #read)()),
            has_syntax: || #probe.has_syntax(),
            parse: |parser| {
                let _parsed = #probe.parse(parser)?;
                Ok(::std::vec![#(__definition::store_parameter(parser.context(), &_parsed.#members)),*])
            },
            print: |parameters, printer| #probe.print((|| #read)(), printer),
        }))
    }
}
