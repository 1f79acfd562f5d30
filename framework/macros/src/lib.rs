//! The macros behind `skewer-framework`'s dialects and patterns.
//!
//! Use them through that crate: this one is internal to Skewer.

#![forbid(unsafe_code)]

mod field;
mod interface;
mod keywords;
mod module;
mod op;
mod parametric;
mod pattern;
mod portable;
mod settings;
mod support;
mod syntax;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// Declares a dialect from the items of a module, and adds a `DIALECT` to register.
///
/// `#[dialect(name = "bits", uses("arith"))]` may name it, and the dialects that its patterns create ops of.
/// A struct marked `#[op]` is an op, `#[type_def]` a type and `#[attr_def]` an attribute; an enum marked
/// `#[keywords]` is an attribute with a fixed set of values.
#[proc_macro_attribute]
pub fn dialect(arguments: TokenStream, item: TokenStream) -> TokenStream {
    module::expand(arguments.into(), item.into(), true).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares typed views and builders for ops that another library defines, in the notation of [`macro@dialect`].
#[proc_macro_attribute]
pub fn views(arguments: TokenStream, item: TokenStream) -> TokenStream {
    module::expand(arguments.into(), item.into(), false).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a rewrite pattern of `fn name(op: MyOp<'_>) -> Option<Rewrite<'_>>`. The parameter's type picks the ops that
/// it is tried on; `Op` picks all.
///
/// `#[pattern(benefit = 2, uses("scf"))]` may rank it above others (the default is 1), and name the dialects that it
/// creates ops of. A second parameter, `state: &S`, gets what `Ir::with_state` was given.
///
/// A pattern that always applies, as most lowerings do, can take the builder at once:
/// `fn name<'ir>(op: MyOp<'ir>, b: &mut Builder<'ir>) -> Result<Value<'ir>, String>`. What it gives replaces the op, and
/// may be any `Replacement`. An `Err` is an error at the op.
#[proc_macro_attribute]
pub fn pattern(arguments: TokenStream, item: TokenStream) -> TokenStream {
    pattern::expand(arguments.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes an interface of a trait, so that `op.interface::<dyn Trait>()` finds it on the ops of any plugin.
///
/// Each method takes `&self`, values that are `Portable` or references to them, and at most one `&mut Builder<'ir>`; and
/// gives a `Portable` value. Plugins know the interface by its path, or by `#[interface(name = "...")]`.
#[proc_macro_attribute]
pub fn interface(arguments: TokenStream, item: TokenStream) -> TokenStream {
    interface::expand(arguments.into(), item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Lets a struct or an enum be an argument or the result of a method of an interface.
#[proc_macro_derive(Portable)]
pub fn portable(item: TokenStream) -> TokenStream {
    portable::expand(item.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
