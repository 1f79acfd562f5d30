//! One `#[op]` struct: its view, its builder and its description.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Fields, Ident, ItemStruct, parse_quote};

use crate::field::{Arity, Field, Role};
use crate::keywords::Keywords;
use crate::settings::Settings;
use crate::support::{doc_of, function_name, snake_case};

pub struct Op {
    ident: Ident,
    doc: String,
    settings: Settings,
    fields: Vec<Field>,
}

/// One of the names that an op struct stands for.
struct Spelling<'module> {
    name: String,
    doc: &'module str,
    variant: Option<(&'module Ident, &'module Settings)>,
}

impl Op {
    /// Reads a struct, and adds the field `op` to it.
    pub fn take(item: &mut ItemStruct, attribute: &Attribute) -> syn::Result<Self> {
        if !item.generics.lifetimes().map(|parameter| parameter.lifetime.ident.to_string()).eq(["ir"]) {
            return Err(syn::Error::new_spanned(&item.ident, "an op takes one lifetime, `'ir`"));
        }
        let Fields::Named(named) = &mut item.fields else {
            return Err(syn::Error::new_spanned(&item.ident, "an op has named fields, in braces"));
        };
        let settings = Settings::parse(attribute)?;
        let mut fields = named.named.iter_mut().map(Field::take).collect::<syn::Result<Vec<Field>>>()?;
        if settings.same_type {
            let mut values = fields.iter_mut().filter(|field| matches!(field.role, Role::Operand | Role::Output));
            let first = values.next().map(|field| field.ident.clone());
            values.for_each(|field| field.like = first.clone().map(|first| (first, None)));
        }
        named.named.push(parse_quote!(#[doc = "The op itself."] pub op: ::skewer_framework::Op<'ir>));
        let copy = (!fields.iter().any(Field::is_list)).then(|| quote!(Copy));
        item.attrs.push(parse_quote!(#[derive(Clone, #copy)]));
        let op = Self { ident: item.ident.clone(), doc: doc_of(&item.attrs), settings, fields };
        op.check().map(|()| op)
    }

    fn check(&self) -> syn::Result<()> {
        if let Some(field) = self.fields.iter().find(|field| field.ident == "op") {
            return Err(syn::Error::new_spanned(&field.ident, "the field `op` is added for you: choose another name"));
        }
        for (index, field) in self.fields.iter().enumerate().filter(|(_, field)| field.role == Role::Attribute) {
            if self.fields[..index].iter().any(|other| other.role == Role::Attribute && other.name == field.name) {
                return Err(syn::Error::new_spanned(&field.ident, "another attribute is stored under this name"));
            }
        }
        for roles in [&[Role::Output][..], &[Role::Region], &[Role::Block, Role::Successor]] {
            if let Some(second) =
                self.fields.iter().filter(|field| roles.contains(&field.role) && field.arity != Arity::One).nth(1)
            {
                return Err(syn::Error::new_spanned(&second.ident, "only one field of this kind may vary in length"));
            }
        }
        self.settings.traits.iter().try_for_each(|word| self.check_trait(word))
    }

    /// MLIR reads these fields of an op with the trait `word` without looking.
    fn check_trait(&self, word: &str) -> syn::Result<()> {
        let count = |role: Role| self.fields.iter().filter(|field| field.role == role).count();
        let single = |role: Role| {
            count(role) == 1 && self.fields.iter().any(|field| field.role == role && field.arity == Arity::One)
        };
        let has = |name: &str, ty: &str| {
            let is_of_type =
                |Field { ty: given, .. }: &Field| quote!(#given).to_string().replace(' ', "").starts_with(ty);
            self.fields.iter().any(|field| field.name == name && is_of_type(field))
        };
        let needs = match word {
            "symbol" if !has("sym_name", "&") => "a field `sym_name: &'ir str`",
            "function" if !has("function_type", "Type") || !single(Role::Region) => {
                "a field `function_type: Type<'ir>` and one `Region`"
            }
            "call" if !has("callee", "Symbol") => "a field `callee: Symbol<'ir>`",
            "constant" if !(single(Role::Attribute) && single(Role::Output) && self.fields.len() == 2) => {
                "one attribute, one `Output` and no other field"
            }
            "symbol_table" if !single(Role::Region) => "one `Region`",
            "loop_like" | "affine_scope" if count(Role::Region) == 0 => "a `Region`",
            "branch" if count(Role::Successor) + count(Role::Block) == 0 => "a `Successor`",
            _ => return Ok(()),
        };
        Err(syn::Error::new_spanned(&self.ident, format!("a `{word}` op needs {needs}")))
    }

    fn mnemonic(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.role == Role::Mnemonic)
    }

    fn parts(&self) -> Vec<&Field> {
        self.fields.iter().filter(|field| field.role != Role::Mnemonic).collect()
    }

    fn spellings<'module>(
        &'module self,
        dialect: &str,
        enums: &'module [Keywords],
    ) -> syn::Result<Vec<Spelling<'module>>> {
        let Some(field) = self.mnemonic() else {
            let name = self.settings.name.clone().unwrap_or_else(|| snake_case(&self.ident));
            return Ok(vec![Spelling { name: format!("{dialect}.{name}"), doc: "", variant: None }]);
        };
        let family =
            enums.iter().find(|family| matches!(&field.ty, syn::Type::Path(path) if path.path.is_ident(&family.ident)));
        let family = family
            .ok_or_else(|| syn::Error::new_spanned(&field.ty, "a mnemonic is a #[keywords] enum of this module"))?;
        let spell = |variant: &'module crate::keywords::Variant| Spelling {
            name: format!("{dialect}.{}", variant.keyword),
            doc: &variant.doc,
            variant: Some((&variant.ident, &variant.settings)),
        };
        Ok(family.variants.iter().map(spell).collect())
    }

    pub fn names(&self, dialect: &str, enums: &[Keywords]) -> syn::Result<Vec<(String, &Ident)>> {
        Ok(self.spellings(dialect, enums)?.into_iter().map(|spelling| (spelling.name, &self.ident)).collect())
    }

    /// The `TypedOp` implementation and the builder function.
    pub fn items(&self, dialect: &str, enums: &[Keywords]) -> syn::Result<TokenStream> {
        let (ident, parts) = (&self.ident, self.parts());
        let spellings = self.spellings(dialect, enums)?;
        let names: Vec<&String> = spellings.iter().map(|spelling| &spelling.name).collect();
        let variants: Vec<&Ident> = spellings.iter().filter_map(|spelling| Some(spelling.variant?.0)).collect();
        let table = self.table_name();
        let definitions = parts.iter().map(|field| field.definition(&parts, quote!(__definition::read_attr(attr))));
        let definitions = definitions.collect::<syn::Result<Vec<TokenStream>>>()?;
        let reads = self.fields.iter().map(|field| {
            let (member, name, ty, arity) = (&field.ident, &field.name, &field.ty, field.arity);
            let list = match field.role {
                Role::Mnemonic => {
                    return quote!(#member: match op.name() { #(#names => #ty::#variants,)* _ => return None });
                }
                Role::Attribute => return quote!(#member: __definition::read_attr(op.attr(#name))?),
                Role::Operand => quote!(reader.operands(#arity)?),
                Role::Output => quote!(reader.outputs(#arity)?),
                Role::Region => quote!(reader.regions(#arity)?),
                Role::Block => quote!(reader.blocks(#arity)?),
                Role::Successor => quote!(reader.successors(#arity)?),
            };
            match (arity, field.role) {
                (Arity::One, _) => quote!(#member: #list.pop()?),
                (Arity::Optional, _) => quote!(#member: #list.pop()),
                (Arity::Many, Role::Operand | Role::Output) => quote!(#member: #list),
                (Arity::Many, _) => quote!(#member: #list.into_vec()),
            }
        });
        let name = match self.mnemonic() {
            Some(Field { ident: member, ty, .. }) => quote!(match #member { #(#ty::#variants => #names,)* }),
            None => quote!(#(#names)*),
        };
        let builder = self.builder(name);
        Ok(quote! {
            static #table: &[__definition::Field] = &[#(#definitions),*];

            impl<'ir> ::skewer_framework::TypedOp<'ir> for #ident<'ir> {
                const NAMES: &'static [&'static str] = &[#(#names),*];

                #[inline]
                fn has_name(name: &str) -> bool {
                    matches!(name, #(#names)|*)
                }

                #[allow(unused_mut, unused_variables)]
                fn read(op: ::skewer_framework::Op<'ir>) -> ::core::option::Option<Self> {
                    let mut reader = __fields::Reader::new(op, #table)?;
                    Some(Self { #(#reads,)* op })
                }
            }

            #builder
        })
    }

    fn table_name(&self) -> Ident {
        format_ident!("__{}_FIELDS", snake_case(&self.ident).to_uppercase())
    }

    fn builder(&self, name: TokenStream) -> TokenStream {
        let (parameters, writes): (Vec<TokenStream>, Vec<TokenStream>) =
            self.fields.iter().map(|field| self.build(field)).unzip();
        let (ident, table, doc) = (&self.ident, self.table_name(), format!("Builds a [`{}`].", self.ident));
        let function = function_name(&snake_case(ident), ident.span());
        let outputs: Vec<Arity> =
            self.fields.iter().filter(|field| field.role == Role::Output).map(|field| field.arity).collect();
        let (returned, result) = match (&outputs[..], self.fields.iter().any(|field| field.role == Role::Region)) {
            ([], false) => (quote!(::skewer_framework::Op<'ir>), quote!(__op)),
            ([Arity::One], false) => (quote!(::skewer_framework::Value<'ir>), quote!(__op.result(0))),
            _ => (
                quote!(#ident<'ir>),
                quote!(::skewer_framework::TypedOp::read(__op).expect("the op was built from its own fields")),
            ),
        };
        quote! {
            #[doc = #doc]
            #[track_caller]
            #[allow(clippy::too_many_arguments, unused_mut)]
            pub fn #function<'ir>(builder: &mut ::skewer_framework::Builder<'ir>, #(#parameters)*) -> #returned {
                let mut __writer = __fields::Writer::default();
                #(#writes)*
                let __op = __writer.create(builder, #name, #table);
                #result
            }
        }
    }

    /// The builder's parameter for a field, if it needs one, and the statement that records it.
    fn build(&self, field: &Field) -> (TokenStream, TokenStream) {
        let Field { ident, name, ty, constraint, .. } = field;
        let (item, method) = match field.role {
            Role::Mnemonic => return (quote!(#ident: #ty,), quote!()),
            Role::Attribute => return build_attribute(ident, name, ty),
            Role::Region if field.arity == Arity::One => return (quote!(), quote!(__writer.regions(1);)),
            Role::Region => return (quote!(#ident: usize,), quote!(__writer.regions(#ident);)),
            Role::Output if field.implied => {
                let only = quote!(<#constraint as ::skewer_framework::dialect::constraints::Constraint>::only(builder.context()));
                return (
                    quote!(),
                    quote!(__writer.outputs(&[#only.expect("an #[implied] result has only one type")]);),
                );
            }
            Role::Output => match &field.like {
                Some((source, derive)) if field.arity == Arity::One && self.is_single_input(source) => {
                    return (quote!(), quote!(__writer.outputs(&[#derive(#source.ty())]);));
                }
                _ => (quote!(::skewer_framework::Type<'ir>), quote!(outputs)),
            },
            Role::Operand => (quote!(::skewer_framework::Value<'ir>), quote!(operands)),
            Role::Block => (quote!(::skewer_framework::Block<'ir>), quote!(blocks)),
            Role::Successor => (quote!(::skewer_framework::dialect::Successor<'ir>), quote!(successors)),
        };
        match field.arity {
            Arity::One => (quote!(#ident: #item,), quote!(__writer.#method(::core::slice::from_ref(&#ident));)),
            Arity::Optional => {
                (quote!(#ident: ::core::option::Option<#item>,), quote!(__writer.#method(#ident.as_slice());))
            }
            Arity::Many => (quote!(#ident: &[#item],), quote!(__writer.#method(#ident);)),
        }
    }

    fn is_single_input(&self, name: &Ident) -> bool {
        self.fields.iter().any(|field| field.ident == *name && field.role != Role::Output && field.arity == Arity::One)
    }

    pub fn implementations(&self) -> impl Iterator<Item = TokenStream> {
        let ident = &self.ident;
        self.settings
            .interfaces
            .iter()
            .map(move |path| quote!(::skewer_framework::implementation!(#path for #ident<'_>)))
    }

    /// One `OpDefinition` for each name.
    pub fn definitions(&self, dialect: &str, enums: &[Keywords]) -> syn::Result<Vec<TokenStream>> {
        let (ident, table) = (&self.ident, self.table_name());
        let syntax = crate::syntax::compile(self.settings.syntax.as_ref(), &self.parts(), ident.span())?;
        let define = |Spelling { name, doc, variant }: Spelling| {
            let own = variant.iter().flat_map(|(_, settings)| &settings.traits);
            let effects = self.fields.iter().any(|field| !field.effects.is_empty()).then_some(&"value_effects");
            let traits = self
                .settings
                .traits
                .iter()
                .chain(own)
                .chain(effects)
                .map(|word| format_ident!("{}", word.to_uppercase()));
            let shared = &self.doc;
            let probe = quote!(__probe::Probe::<#ident<'_>>(::core::marker::PhantomData));
            quote!(__definition::OpDefinition {
                name: #name,
                doc: #shared,
                detail: #doc,
                traits: __definition::Traits::empty()#(.union(__definition::Traits::#traits))*,
                fields: #table,
                syntax: #syntax,
                verify: |op| #probe.verify(::skewer_framework::TypedOp::read(op)),
                fold: |op, known| #probe.fold(op, known),
                may_inline: |op| #probe.may_inline(op),
                implemented: || {
                    let probe = #probe;
                    probe.if_region_branch() | probe.if_cast() | probe.if_inferring() | probe.if_using_symbols()
                        | probe.if_bufferizing() | probe.if_elementwise()
                },
                edges: |op, from, known| #probe.edges(op, from, known),
                converts: |from, to| #probe.converts(from, to),
                infer_types: |operands, attributes| #probe.infer_types(operands, attributes),
                verify_symbols: |op, symbols| #probe.verify_symbols(op, symbols),
            })
        };
        Ok(self.spellings(dialect, enums)?.into_iter().map(define).collect())
    }
}

/// Text is copied into the context, so a builder takes it with any lifetime.
fn build_attribute(ident: &Ident, name: &str, ty: &syn::Type) -> (TokenStream, TokenStream) {
    let elided = crate::support::without_lifetimes(ty);
    let made = match quote!(#elided).to_string().replace(' ', "").as_str() {
        "&'_str" | "&'_[u8]" => quote!(Some(builder.context().string_attr(#ident))),
        "Option<&'_str>" | "Option<&'_[u8]>" => quote!(#ident.map(|text| builder.context().string_attr(text))),
        "Symbol<'_>" => {
            return (quote!(#ident: &str,), quote!(__writer.text(#name, Some(builder.context().symbol_attr(#ident)));));
        }
        _ => return (quote!(#ident: #ty,), quote!(__writer.attribute(builder.context(), #name, &#ident);)),
    };
    (quote!(#ident: #elided,), quote!(__writer.text(#name, #made);))
}
