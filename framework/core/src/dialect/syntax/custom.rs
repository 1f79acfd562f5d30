//! Syntax that an author writes by hand.

use std::marker::PhantomData;

use super::bridge::{Reading, Writing, step};
use crate::dialect::definition::ParametricDefinition;
use crate::{Attr, Context, Failed, Location, Type, ffi, scope};

/// How a value is written, where the declared forms will not do.
///
/// For a `#[type_def]` or an `#[attr_def]`, this is the text between `<` and `>`. It is also that of an op's field which
/// is marked `#[custom]`. Brackets in it must pair up.
pub trait Syntax<'ir>: Sized {
    /// Reads what [`print`](Self::print) writes.
    fn parse(parser: &mut Parser<'ir>) -> Result<Self, Failed>;

    /// Writes the value.
    fn print(&self, printer: &mut Printer<'ir>);
}

/// Reads MLIR's tokens. Each method reports its own errors.
pub struct Parser<'ir> {
    pub(super) raw: Reading,
    pub(super) context: Context<'ir>,
}

impl<'ir> Parser<'ir> {
    /// The context, which makes types and attributes.
    pub fn context(&self) -> Context<'ir> {
        self.context
    }

    /// Reports an error at the next token.
    pub fn error(&mut self, message: impl AsRef<str>) -> Failed {
        step!(self.skewerReadError(ffi::text(message.as_ref())));
        Failed::REPORTED
    }

    /// Takes a keyword or a punctuation mark if it comes next, and says whether it did.
    pub fn take(&mut self, literal: &str) -> bool {
        step!(self.skewerReadLiteral(ffi::text(literal)))
    }

    /// Takes a keyword or a punctuation mark that must come next.
    pub fn expect(&mut self, literal: &str) -> Result<(), Failed> {
        if self.take(literal) { Ok(()) } else { Err(self.error(format!("expected '{literal}'"))) }
    }

    /// An integer.
    pub fn integer(&mut self) -> Result<i64, Failed> {
        let mut number = 0;
        if step!(self.skewerReadInteger(&mut number)) { Ok(number) } else { Err(Failed::REPORTED) }
    }

    /// A bare word, or a string.
    pub fn name(&mut self) -> Result<&'ir str, Failed> {
        let name = Attr::maybe(step!(self.skewerReadName())).ok_or(Failed::REPORTED)?;
        name.as_str().ok_or_else(|| self.error("the name before this is not UTF-8"))
    }

    /// A type.
    pub fn ty(&mut self) -> Result<Type<'ir>, Failed> {
        Type::maybe(step!(self.skewerReadType())).ok_or(Failed::REPORTED)
    }

    /// An attribute.
    pub fn attr(&mut self) -> Result<Attr<'ir>, Failed> {
        Attr::maybe(step!(self.skewerReadAttribute())).ok_or(Failed::REPORTED)
    }

    /// One item or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Failed>) -> Result<Vec<T>, Failed> {
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// Writes what a [`Parser`] reads. It adds no spaces of its own.
pub struct Printer<'ir> {
    raw: Writing,
    scope: PhantomData<Context<'ir>>,
}

impl<'ir> Printer<'ir> {
    pub(super) fn new(raw: Writing) -> Self {
        Self { raw, scope: PhantomData }
    }

    /// Keywords, punctuation and spaces, as they are.
    pub fn literal(&mut self, text: &str) -> &mut Self {
        step!(self.skewerWriteText(ffi::text(text)));
        self
    }

    /// An integer.
    pub fn integer(&mut self, number: i64) -> &mut Self {
        self.literal(&number.to_string())
    }

    /// Any text: as a bare word if it is one, and else as a string.
    pub fn name(&mut self, name: &str) -> &mut Self {
        step!(self.skewerWriteName(ffi::text(name)));
        self
    }

    /// A type.
    pub fn ty(&mut self, ty: Type<'ir>) -> &mut Self {
        step!(self.skewerWriteType(ty.raw));
        self
    }

    /// An attribute.
    pub fn attr(&mut self, attr: Attr<'ir>) -> &mut Self {
        step!(self.skewerWriteAttribute(attr.raw));
        self
    }

    /// Items, with commas between them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, next) in items.into_iter().enumerate() {
            item(self.literal(if index == 0 { "" } else { ", " }), next);
        }
        self
    }
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustParseParameters(
    definition: &ParametricDefinition,
    raw: Reading,
    location: ffi::MlirLocation,
    is_own: &mut bool,
) -> ffi::MlirAttribute {
    *is_own = (definition.has_syntax)();
    if !*is_own {
        return Attr::raw_or_null(None);
    }
    let location = Location::wrap(location);
    let mut parser = Parser { raw, context: location.context() };
    let parse = || {
        parser.expect("<")?;
        let parameters = (definition.parse)(&mut parser)?;
        parser.expect(">").map(|()| parser.context.array_attr(&parameters))
    };
    Attr::raw_or_null(scope::guard(location, || format!("the parser of '{}'", definition.name), parse).flatten().ok())
}

#[unsafe(no_mangle)]
extern "C" fn skewerRustPrintParameters(
    definition: &ParametricDefinition,
    raw: Writing,
    parameters: ffi::MlirAttribute,
) -> bool {
    if !(definition.has_syntax)() {
        return false;
    }
    let (parameters, mut printer) = (Attr::wrap(parameters), Printer::new(raw));
    let print = || (definition.print)(&parameters.as_array().unwrap_or_default(), printer.literal("<"));
    // A panic has been reported, and a printer has no way to fail.
    let _ = scope::guard(parameters.context().nowhere(), || format!("the printer of '{}'", definition.name), print);
    printer.literal(">");
    true
}
