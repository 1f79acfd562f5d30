//! One field of an op, a type or an attribute.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{GenericArgument, Ident, Path, PathArguments, Token, Type, parse_quote};

use crate::support::{doc_of, take_attribute, text_of, without_lifetimes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Operand,
    Output,
    Attribute,
    Region,
    Block,
    Successor,
    /// The enum whose value is the op's name.
    Mnemonic,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Many,
}

impl ToTokens for Arity {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(match self {
            Self::One => quote!(__definition::Arity::One),
            Self::Optional => quote!(__definition::Arity::Optional),
            Self::Many => quote!(__definition::Arity::Many),
        });
    }
}

pub struct Field {
    pub ident: Ident,
    pub ty: Type,
    /// The name in the IR.
    pub name: String,
    pub doc: String,
    pub role: Role,
    pub arity: Arity,
    pub constraint: Type,
    /// From `#[like(field)]` or `#[like(field, function)]`.
    pub like: Option<(Ident, Option<Path>)>,
    /// From `#[implied]`: the builder takes the constraint's only type.
    pub implied: bool,
    /// From `#[custom]`: its type's `Syntax` writes it.
    pub custom: bool,
    /// From `#[reads]` and its kin: variants of `EffectKind`.
    pub effects: Vec<Ident>,
}

/// The last name in a type's path, and its first type argument.
fn split(ty: &Type) -> (String, Option<&Type>) {
    let Type::Path(path) = ty else { return (String::new(), None) };
    let Some(last) = path.path.segments.last() else { return (String::new(), None) };
    let argument = match &last.arguments {
        PathArguments::AngleBracketed(list) => list.args.iter().find_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        }),
        _ => None,
    };
    (last.ident.to_string(), argument)
}

fn classify(ty: &Type) -> (Role, Arity, Option<&Type>) {
    let (name, argument) = split(ty);
    match (name.as_str(), argument.map(classify)) {
        ("Operand", _) => (Role::Operand, Arity::One, argument),
        ("Operands", _) => (Role::Operand, Arity::Many, argument),
        ("Output", _) => (Role::Output, Arity::One, argument),
        ("Outputs", _) => (Role::Output, Arity::Many, argument),
        ("Region", _) => (Role::Region, Arity::One, None),
        ("Block", _) => (Role::Block, Arity::One, None),
        ("Successor", _) => (Role::Successor, Arity::One, None),
        ("Option", Some((role @ (Role::Operand | Role::Output), Arity::One, constraint))) => {
            (role, Arity::Optional, constraint)
        }
        ("Vec", Some((role @ (Role::Region | Role::Block | Role::Successor), Arity::One, _))) => {
            (role, Arity::Many, None)
        }
        _ => (Role::Attribute, Arity::One, None),
    }
}

impl Field {
    /// Reads a field, and strips our attributes from it.
    pub fn take(field: &mut syn::Field) -> syn::Result<Self> {
        let ident = field.ident.clone().ok_or_else(|| syn::Error::new_spanned(&field.ty, "fields need names"))?;
        let (role, arity, constraint) = classify(&field.ty);
        let like = take_attribute(&mut field.attrs, "like").map(|attribute| {
            let mut parts =
                attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_separated_nonempty)?.into_iter();
            let source = parts.next().and_then(|path| path.get_ident().cloned());
            let source = source.ok_or_else(|| {
                syn::Error::new_spanned(&attribute, "expected #[like(field)] or #[like(field, function)]")
            })?;
            syn::Result::Ok((source, parts.next()))
        });
        let name = take_attribute(&mut field.attrs, "name").map(|attribute| text_of(&attribute)).transpose()?;
        let kinds = [("reads", "Read"), ("writes", "Write"), ("allocates", "Allocate"), ("frees", "Free")];
        let marked = kinds.into_iter().filter(|(word, _)| take_attribute(&mut field.attrs, word).is_some());
        let effects: Vec<Ident> = marked.map(|(_, kind)| Ident::new(kind, ident.span())).collect();
        if !effects.is_empty() && !matches!(role, Role::Operand | Role::Output) {
            return Err(syn::Error::new_spanned(&ident, "only an operand or a result has memory effects"));
        }
        let doc = doc_of(&field.attrs);
        if doc.is_empty() {
            field.attrs.push(parse_quote!(#[allow(missing_docs)]));
        }
        Ok(Self {
            name: name.unwrap_or_else(|| ident.to_string()),
            ident,
            ty: field.ty.clone(),
            doc,
            role: if take_attribute(&mut field.attrs, "mnemonic").is_some() { Role::Mnemonic } else { role },
            arity,
            constraint: constraint
                .cloned()
                .unwrap_or_else(|| parse_quote!(::skewer_framework::dialect::constraints::Any)),
            like: like.transpose()?,
            implied: take_attribute(&mut field.attrs, "implied").is_some(),
            custom: take_attribute(&mut field.attrs, "custom").is_some(),
            effects,
        })
    }

    /// Whether the field holds a list, which keeps its struct from being `Copy`.
    pub fn is_list(&self) -> bool {
        self.arity == Arity::Many
            || self.role == Role::Successor
            || self.ty.to_token_stream().to_string().contains("Vec")
    }

    /// The field's entry in the static description; `read` is the function that decodes an attribute.
    pub fn definition(&self, siblings: &[&Field], read: TokenStream) -> syn::Result<TokenStream> {
        let Self { name, doc, arity, effects, .. } = self;
        let kind = match self.role {
            Role::Operand => self.typing(siblings).map(|typing| quote!(Operand(#typing)))?,
            Role::Output => self.typing(siblings).map(|typing| quote!(Output(#typing)))?,
            Role::Region => quote!(Region),
            Role::Block => quote!(Block),
            Role::Successor => quote!(Successor),
            Role::Attribute | Role::Mnemonic => {
                let ty = without_lifetimes(&self.ty);
                let notation = self.notation();
                quote!(Attribute(__definition::AttrKind {
                    accepts: |attr| { let value: ::core::option::Option<#ty> = #read; value.is_some() },
                    describe: || <#ty as ::skewer_framework::AttrValue>::DESCRIPTION,
                    normal: |attr| __definition::normal::<#ty>(attr),
                    notation: #notation,
                }))
            }
        };
        Ok(quote!(__definition::Field {
            name: #name,
            doc: #doc,
            arity: #arity,
            kind: __definition::FieldKind::#kind,
            effects: &[#(::skewer_framework::EffectKind::#effects),*],
        }))
    }

    /// How an attribute is written.
    pub fn notation(&self) -> TokenStream {
        let (ty, framework) = (without_lifetimes(&self.ty), quote!(::skewer_framework));
        if !self.custom {
            return quote!(<#ty as #framework::AttrValue>::NOTATION);
        }
        quote!(__definition::Notation::Custom {
            parse: |parser| {
                let value = <#ty as #framework::Syntax>::parse(parser)?;
                Ok(#framework::AttrValue::to_attr(&value, parser.context()))
            },
            print: |attr, printer| {
                if let Some(value) = <#ty as #framework::AttrValue>::from_attr(attr) {
                    #framework::Syntax::print(&value, printer);
                }
            },
        })
    }

    fn typing(&self, siblings: &[&Field]) -> syn::Result<TokenStream> {
        let constraint = without_lifetimes(&self.constraint);
        let Some((source, derive)) = &self.like else {
            return Ok(quote!(__definition::Typing::of::<#constraint>(None)));
        };
        let index = siblings.iter().position(|field| field.ident == *source && field.ident != self.ident);
        let index =
            index.ok_or_else(|| syn::Error::new_spanned(source, format!("the op has no other field `{source}`")))?;
        let derive = derive.as_ref().map_or(quote!(None), |path| quote!(Some(|ty| #path(ty))));
        Ok(quote!(__definition::Typing::of::<#constraint>(Some((#index, #derive)))))
    }
}
