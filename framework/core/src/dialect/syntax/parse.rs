//! Parses an op in its declared syntax. Every method gives `None` once it has reported an error.

use std::ptr::null;

use super::bridge::{Parsing, step};
use super::{dictionary_needs_keyword, is_silent_flag};
use crate::dialect::Successor;
use crate::dialect::definition::{Arity, AttrKind, Element, Field, FieldKind, Notation, OpDefinition};
use crate::dialect::fields::Writer;
use crate::ffi::{self, Slice};
use crate::{Attr, Block, Context, Location, Type, Value, Values, scope};

#[unsafe(no_mangle)]
extern "C" fn skewerRustParse(definition: &OpDefinition, raw: Parsing, location: ffi::MlirLocation) -> bool {
    let (location, fields) = (Location::wrap(location), definition.fields);
    let parse = || {
        let read = fields.iter().map(|_| Read::default()).collect();
        let context = location.context();
        let has_keyword = dictionary_needs_keyword(definition);
        let mut parser = Parser { raw, context, fields, has_keyword, read, operands: 0, regions: 0, may_end: false };
        parser.elements(definition.syntax.elements)?;
        parser.finish(definition.name, location)
    };
    scope::guard(location, || format!("the parser of '{}'", definition.name), parse).is_ok_and(|done| done.is_some())
}

/// What has been read of one field. Operands and regions are numbered as the bridge met them.
#[derive(Default)]
struct Read<'ir> {
    numbers: Vec<usize>,
    types: Option<Vec<Type<'ir>>>,
    attribute: Option<Attr<'ir>>,
    successors: Vec<Successor<'ir>>,
}

struct Parser<'ir> {
    raw: Parsing,
    context: Context<'ir>,
    fields: &'static [Field],
    /// Whether `attributes` stands before the dictionary.
    has_keyword: bool,
    read: Vec<Read<'ir>>,
    operands: usize,
    regions: usize,
    /// Whether all that remains is optional, so that the next line may be another op.
    may_end: bool,
}

impl<'ir> Parser<'ir> {
    fn fail<T>(&self, message: impl AsRef<str>) -> Option<T> {
        step!(self.skewerParseError(ffi::text(message.as_ref())));
        None
    }

    /// The first byte of the next token, if that belongs to this op.
    fn peek(&self) -> Option<u8> {
        let mut starts_line = false;
        let first = step!(self.skewerParsePeek(&mut starts_line));
        (first == b'{' || !(starts_line && self.may_end)).then_some(first)
    }

    fn take(&self, literal: &str) -> bool {
        step!(self.skewerParseLiteral(ffi::text(literal)))
    }

    fn expect(&self, literal: &str) -> Option<()> {
        if self.take(literal) { Some(()) } else { self.fail(format!("expected '{literal}'")) }
    }

    fn is_optional(&self, element: &Element) -> bool {
        match *element {
            Element::Field(field) | Element::TypeOf(field) | Element::Symbol(field) => match &self.fields[field].kind {
                FieldKind::Attribute(kind) => (kind.accepts)(None),
                _ => self.fields[field].arity != Arity::One,
            },
            Element::Group(..) | Element::Attributes | Element::Body(_) => true,
            Element::Literal(_) | Element::FunctionalType(..) | Element::Signature(..) => false,
        }
    }

    fn elements(&mut self, elements: &[Element]) -> Option<()> {
        let required = elements.iter().rposition(|element| !self.is_optional(element));
        for (index, element) in elements.iter().enumerate() {
            self.may_end = Some(index) > required;
            self.element(element, !self.is_optional(element))?;
        }
        Some(())
    }

    /// Says whether the element was there.
    fn element(&mut self, element: &Element, required: bool) -> Option<bool> {
        match *element {
            Element::Literal(text) if required => self.expect(text)?,
            Element::Literal(text) => return Some(self.take(text)),
            Element::Field(field) => return self.field(field, required),
            Element::TypeOf(field) => self.read[field].types = Some(self.types(self.fields[field].arity, required)?),
            Element::FunctionalType(inputs, results) => {
                let function = self.types(Arity::One, true)?[0].as_function();
                let (ins, outs) = function.or_else(|| self.fail("expected a function type"))?;
                (self.read[inputs].types, self.read[results].types) = (Some(ins), Some(outs));
            }
            Element::Symbol(_) if !required && self.peek() != Some(b'@') => return Some(false),
            Element::Symbol(field) => {
                self.read[field].attribute = Some(Attr::maybe(step!(self.skewerParseSymbolName()))?)
            }
            Element::Signature(ty, _) => {
                self.read[ty].attribute = Some(Type::maybe(step!(self.skewerParseSignature()))?.to_attr());
            }
            Element::Body(field) if self.peek() == Some(b'{') => self.read[field].numbers = vec![self.region(true)?],
            Element::Body(_) => return Some(false),
            Element::Group(anchor, elements) => return self.group(anchor, elements),
            Element::Attributes => step!(self.skewerParseDictionary(self.has_keyword)).then_some(())?,
        }
        Some(true)
    }

    fn group(&mut self, anchor: usize, elements: &[Element]) -> Option<bool> {
        if !self.element(&elements[0], false)? {
            return Some(false);
        }
        for (index, element) in elements.iter().enumerate().skip(1) {
            if is_silent_flag(self.fields, anchor, elements, element) {
                self.read[anchor].attribute = Some(self.context.unit_attr());
                continue;
            }
            let is_anchor = matches!(element, Element::Field(field) | Element::TypeOf(field) if *field == anchor);
            let may_end = self.may_end;
            self.may_end &= !is_anchor && elements[index..].iter().all(|element| self.is_optional(element));
            self.element(element, is_anchor || !self.is_optional(element))?;
            self.may_end = may_end;
        }
        Some(true)
    }

    /// Parses items with commas between them; none unless `present`.
    fn list<T>(&mut self, arity: Arity, present: bool, item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while present && (items.is_empty() || arity == Arity::Many && self.take(",")) {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn types(&mut self, arity: Arity, required: bool) -> Option<Vec<Type<'ir>>> {
        let mut types = Vec::new();
        while types.is_empty() || arity == Arity::Many && self.take(",") {
            let required = required || !types.is_empty();
            let mut raw = ffi::MlirType { ptr: null() };
            if required || self.peek().is_some() {
                step!(self.skewerParseType(&mut raw)).then_some(())?;
            }
            match Type::maybe(raw) {
                Some(ty) => types.push(ty),
                None if required => return self.fail("expected a type"),
                None => break,
            }
        }
        Some(types)
    }

    fn field(&mut self, index: usize, required: bool) -> Option<bool> {
        let Field { name, arity, ref kind, .. } = self.fields[index];
        let starts = |marks: &[u8]| required || self.peek().is_some_and(|first| marks.contains(&first));
        match kind {
            FieldKind::Attribute(kind) => self.read[index].attribute = self.attribute(name, kind, required)?,
            FieldKind::Operand(_) | FieldKind::Output(_) => {
                self.read[index].numbers = self.list(arity, starts(b"%"), Self::operand)?;
            }
            FieldKind::Region => {
                self.read[index].numbers = self.list(arity, starts(b"({"), |parser| {
                    (parser.peek() != Some(b'(') || step!(parser.skewerParseArguments())).then_some(())?;
                    parser.region(true)
                })?;
            }
            FieldKind::Block | FieldKind::Successor => {
                let passes = matches!(kind, FieldKind::Successor);
                self.read[index].successors = self.list(arity, starts(b"^"), |parser| parser.successor(passes))?;
            }
        }
        let read = &self.read[index];
        Some(read.attribute.is_some() || !read.numbers.is_empty() || !read.successors.is_empty())
    }

    fn operand(&mut self) -> Option<usize> {
        self.operands += 1;
        step!(self.skewerParseOperand()).then_some(self.operands - 1)
    }

    fn region(&mut self, written: bool) -> Option<usize> {
        self.regions += 1;
        step!(self.skewerParseRegion(written)).then_some(self.regions - 1)
    }

    fn successor(&mut self, passes_values: bool) -> Option<Successor<'ir>> {
        let block = Block::maybe(step!(self.skewerParseBlock()))?;
        if !passes_values || !self.take("(") {
            return Some(Successor::new(block, &[]));
        }
        let operands = self.list(Arity::Many, true, Self::operand)?;
        self.expect(":")?;
        let types = self.types(Arity::Many, true)?;
        self.expect(")")?;
        Some(Successor { block, arguments: self.resolve("a successor", &operands, &types)? })
    }

    fn attribute(&mut self, name: &str, kind: &AttrKind, required: bool) -> Option<Option<Attr<'ir>>> {
        let context = self.context;
        if !required && self.peek().is_none() {
            return Some(None);
        }
        // Given a type, MLIR does not look for one after a `:`.
        let (ty, starts): (Option<Type>, &[u8]) = match kind.notation {
            Notation::Flag => return Some(self.take(name).then(|| context.unit_attr())),
            Notation::Keyword { words, numbers } => {
                let store = |index: usize| match numbers.get(index) {
                    Some(&number) => context.int(64).int_attr(number),
                    None => context.string_attr(words[index]),
                };
                return match words.iter().position(|word| self.take(word)) {
                    None if required => self.fail(format!("expected {}", (kind.describe)())),
                    found => Some(found.map(store)),
                };
            }
            Notation::Custom { parse, .. } => {
                return parse(&mut super::Parser { raw: step!(self.skewerParserOf()), context }).ok();
            }
            Notation::Integer => (Some(context.int(64)), b"-0123456789"),
            Notation::Float => (Some(context.f64()), b"-0123456789"),
            Notation::Text => (Some(context.unit_attr().ty()), b"\""),
            Notation::Integers => (None, b"["),
            Notation::Closed | Notation::Open => (None, b""),
        };
        let next = self.peek().unwrap_or_default();
        if !required && (next == b'{' || !starts.is_empty() && !starts.contains(&next)) {
            return Some(None);
        }
        let (ty, mut raw) = (ty.map_or(ffi::MlirType { ptr: null() }, |ty| ty.raw), Attr::raw_or_null(None));
        step!(self.skewerParseAttribute(ty, required, &mut raw)).then_some(())?;
        // The verifier reports an attribute of the wrong kind.
        Some(
            Attr::maybe(raw).and_then(|attr| if (kind.accepts)(Some(attr)) { (kind.normal)(attr) } else { Some(attr) }),
        )
    }

    fn resolve(&self, what: &str, operands: &[usize], types: &[Type<'ir>]) -> Option<Values<'ir>> {
        if operands.len() != types.len() {
            return self.fail(format!("has {} operands but {} types for {what}", operands.len(), types.len()));
        }
        let resolve = |(&operand, ty): (&usize, &Type)| Value::maybe(step!(self.skewerParseResolve(operand, ty.raw)));
        operands.iter().zip(types).map(resolve).collect()
    }

    /// For each field, the type that was written, or that follows from its constraint or from `#[like]`.
    fn infer_types(&self) -> Vec<Option<Type<'ir>>> {
        let given = |(field, read): (&Field, &Read<'ir>)| match field.kind.typing() {
            Some(typing) => read.types.iter().flatten().next().copied().or_else(|| (typing.only)(self.context)),
            None => read.attribute.map(Attr::ty),
        };
        let mut types: Vec<Option<Type>> = self.fields.iter().zip(&self.read).map(given).collect();
        let links =
            self.fields.iter().enumerate().filter_map(|(index, field)| Some((index, field.kind.typing()?.like?)));
        for (index, (source, derive)) in links.cycle().take(self.fields.len().pow(2)) {
            match (types[index], types[source], derive) {
                (None, Some(known), _) => types[index] = Some(derive.map_or(known, |derive| derive(known))),
                (Some(known), None, None) => types[source] = Some(known),
                _ => {}
            }
        }
        types
    }

    fn finish(mut self, name: &str, location: Location<'ir>) -> Option<()> {
        let inferred = self.infer_types();
        let (mut writer, mut regions) = (Writer::default(), Vec::new());
        for ((field, read), inferred) in self.fields.iter().zip(std::mem::take(&mut self.read)).zip(inferred) {
            let types = |count: usize| match (&read.types, inferred) {
                (Some(types), _) => Some(types.clone()),
                (None, None) if count > 0 => self.fail(format!("cannot tell the type of '{}'", field.name)),
                (None, inferred) => Some(inferred.into_iter().cycle().take(count).collect()),
            };
            match field.kind {
                FieldKind::Operand(_) => {
                    let types = types(read.numbers.len())?;
                    writer.operands(&self.resolve(&format!("'{}'", field.name), &read.numbers, &types)?);
                }
                FieldKind::Output(_) => writer.outputs(&types(usize::from(field.arity == Arity::One))?),
                FieldKind::Attribute(_) => writer.text(field.name, read.attribute),
                FieldKind::Region if field.arity == Arity::One && read.numbers.is_empty() => {
                    regions.push(self.region(false)?)
                }
                FieldKind::Region => regions.extend(read.numbers),
                FieldKind::Block => read.successors.iter().for_each(|successor| writer.blocks(&[successor.block])),
                FieldKind::Successor => writer.successors(&read.successors),
            }
        }
        let new = writer.finish(self.context, name, self.fields);
        new.with_raw(location, |parts| step!(self.skewerParseFinish(parts, Slice::new(&regions))));
        Some(())
    }
}
