//! Prints an op in its declared syntax.

use super::bridge::{Printing, step};
use super::{dictionary_needs_keyword, is_silent_flag};
use crate::dialect::Successor;
use crate::dialect::definition::{Element, Field, FieldKind, Like, Notation, OpDefinition, Traits};
use crate::dialect::fields::{Part, SEGMENT_SIZES, is_segmented, read_parts};
use crate::dialect::verify::check_signature_attributes;
use crate::ffi::{self, Slice};
use crate::{Attr, Op, Region, Type, Value, scope};

#[unsafe(no_mangle)]
extern "C" fn skewerRustPrint(definition: &'static OpDefinition, op: ffi::MlirOperation, raw: Printing) {
    let op = Op::wrap(op);
    let mut printer = Printer {
        raw,
        op,
        definition,
        fields: definition.fields,
        parts: Vec::new(),
        named: Vec::new(),
        last: Last::Word,
    };
    // A panic has been reported, and a printer has no way to fail.
    let _ = scope::guard_hook(op, "printer", || {
        if printer.prepare(definition.syntax.elements).is_none() {
            return step!(printer.skewerPrintGeneric(op.raw));
        }
        printer.text(definition.name);
        definition.syntax.elements.iter().for_each(|element| printer.element(element));
    });
}

/// What was printed last, which decides whether a space follows.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Opening,
    /// Something that a bracket clings to, as in `@f(` and `%v[`.
    Word,
    Other,
}

struct Printer<'ir> {
    raw: Printing,
    op: Op<'ir>,
    definition: &'static OpDefinition,
    fields: &'static [Field],
    parts: Vec<Part<'ir>>,
    /// The attributes that stay out of the dictionary.
    named: Vec<ffi::MlirStringRef>,
    last: Last,
}

impl<'ir> Printer<'ir> {
    /// Reads the op; `None` if the syntax cannot say all of it.
    fn prepare(&mut self, elements: &[Element]) -> Option<()> {
        self.parts = read_parts(self.op, self.fields).ok()?;
        if (self.definition.implemented)().contains(Traits::ELEMENTWISE) && !self.has_declared_types() {
            return None;
        }
        self.named.extend(is_segmented(self.fields).then(|| ffi::text(SEGMENT_SIZES)));
        elements.iter().try_for_each(|element| self.plan(element))
    }

    /// Whether each type that the syntax may leave out is the one that the parser would infer.
    fn has_declared_types(&self) -> bool {
        self.fields.iter().zip(&self.parts).all(|(field, part)| {
            let Some(typing) = field.kind.typing() else { return true };
            let follows = |(source, derive): Like| {
                let ty = self.attribute(source).map(Attr::ty).or_else(|| self.types(source).first().copied())?;
                let is_number = ty.element() == ty;
                Some(derive.map_or(Some(ty), |derive| is_number.then(|| derive(ty))))
            };
            let fits = |value: &Value<'ir>| {
                (typing.only)(self.op.context()).is_none_or(|only| only == value.ty())
                    && typing.like.and_then(follows).is_none_or(|ty| ty == Some(value.ty()))
            };
            part.values().iter().all(fits)
        })
    }

    fn plan(&mut self, element: &Element) -> Option<()> {
        match *element {
            Element::Group(anchor, elements) if self.is_present(anchor) => {
                return elements.iter().try_for_each(|element| self.plan(element));
            }
            Element::Group(_, elements) => {
                // An attribute that the group leaves out can stand in the dictionary, but nothing else can.
                let is_lost = |index: usize| !matches!(self.parts[index], Part::Attribute(_)) && self.is_present(index);
                let loses = |element: &Element| match *element {
                    Element::Field(field) | Element::TypeOf(field) => is_lost(field),
                    Element::FunctionalType(inputs, results) => is_lost(inputs) || is_lost(results),
                    _ => false,
                };
                return (!elements.iter().any(loses)).then_some(());
            }
            Element::Signature(ty, body) => {
                let (inputs, _) = self.attribute(ty)?.as_type()?.as_function()?;
                let entry = self.parts[body].regions().first()?.entry();
                let fits =
                    entry.is_none_or(|block| block.first().is_some() && block.arguments().map(Value::ty).eq(inputs));
                (fits && check_signature_attributes(self.op, self.attribute(ty)).is_ok()).then_some(())?;
                self.named.extend(["arg_attrs", "res_attrs", self.fields[ty].name].map(ffi::text));
            }
            Element::Symbol(field) => {
                self.attribute(field).map_or(Some(()), |name| name.as_bytes().map(drop))?;
                self.named.push(ffi::text(self.fields[field].name));
            }
            Element::Field(field) if matches!(self.parts[field], Part::Attribute(_)) => {
                self.named.push(ffi::text(self.fields[field].name));
            }
            _ => {}
        }
        Some(())
    }

    /// The field's attribute as its builder would store it.
    fn attribute(&self, field: usize) -> Option<Attr<'ir>> {
        match (&self.parts[field], &self.fields[field].kind) {
            (Part::Attribute(stored), FieldKind::Attribute(kind)) => (kind.normal)((*stored)?),
            _ => None,
        }
    }

    fn is_present(&self, field: usize) -> bool {
        match &self.parts[field] {
            Part::Attribute(_) => self.attribute(field).is_some(),
            Part::Values(values) => !values.is_empty(),
            Part::Regions(regions) => regions.len() > 1 || regions.iter().any(|region| region.entry().is_some()),
            Part::Successors(successors) => !successors.is_empty(),
        }
    }

    fn text(&self, text: &str) {
        step!(self.skewerPrintText(ffi::text(text)));
    }

    /// Makes room for something that will then be the last thing printed.
    fn start(&mut self, next: Last) {
        if std::mem::replace(&mut self.last, next) != Last::Opening {
            self.text(" ");
        }
    }

    fn literal(&mut self, text: &str) {
        match text {
            "(" | "[" | "<" if self.last == Last::Word => self.last = Last::Opening,
            "(" | "[" | "<" => self.start(Last::Opening),
            "," | ")" | "]" | ">" => self.last = Last::Other,
            _ if text.starts_with(|first: char| first.is_alphabetic()) => self.start(Last::Word),
            _ => self.start(Last::Other),
        }
        self.text(text);
    }

    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.literal(",");
            }
            print(self, item);
        }
    }

    fn operand(&mut self, value: Value<'ir>) {
        self.start(Last::Word);
        step!(self.skewerPrintOperand(value.raw));
    }

    fn ty(&mut self, ty: Type<'ir>) {
        self.start(Last::Other);
        step!(self.skewerPrintType(ty.raw));
    }

    fn types(&self, field: usize) -> Vec<Type<'ir>> {
        self.parts[field].values().iter().map(|value| value.ty()).collect()
    }

    fn element(&mut self, element: &Element) {
        match *element {
            Element::Literal(text) => self.literal(text),
            Element::Field(field) => self.field(field),
            Element::TypeOf(field) => self.list(self.types(field), Self::ty),
            Element::FunctionalType(inputs, results) => {
                self.ty(self.op.context().function(&self.types(inputs), &self.types(results)));
            }
            Element::Symbol(field) => {
                if let Some(name) = self.attribute(field).and_then(Attr::as_bytes) {
                    self.start(Last::Word);
                    step!(self.skewerPrintSymbolName(ffi::bytes(name)));
                }
            }
            Element::Signature(ty, body) => {
                let ty = self.attribute(ty).and_then(Attr::as_type).expect("the plan saw a function type");
                self.last = Last::Other;
                step!(self.skewerPrintSignature(self.op.raw, ty.raw, self.parts[body].regions()[0].raw));
            }
            Element::Body(field) if self.is_present(field) => self.blocks(self.parts[field].regions()[0], false),
            Element::Group(anchor, elements) if self.is_present(anchor) => {
                let fields = self.fields;
                let written = elements.iter().filter(|element| !is_silent_flag(fields, anchor, elements, element));
                written.for_each(|element| self.element(element));
            }
            Element::Body(_) | Element::Group(..) => {}
            Element::Attributes => {
                let keyword = dictionary_needs_keyword(self.definition);
                self.last = Last::Other;
                step!(self.skewerPrintDictionary(self.op.raw, Slice::new(&self.named), keyword));
            }
        }
    }

    fn field(&mut self, field: usize) {
        match self.parts[field].clone() {
            Part::Values(values) => self.list(values, Self::operand),
            Part::Regions(regions) => self.list(regions, Self::region),
            Part::Successors(successors) => self.list(successors, Self::successor),
            Part::Attribute(_) => {
                if let (Some(attr), FieldKind::Attribute(kind)) = (self.attribute(field), &self.fields[field].kind) {
                    self.written_attribute(self.fields[field].name, kind.notation, attr);
                }
            }
        }
    }

    fn written_attribute(&mut self, name: &str, notation: Notation, attr: Attr<'ir>) {
        let context = attr.context();
        let (attr, typed) = match notation {
            Notation::Flag => return self.literal(name),
            Notation::Keyword { words, numbers } => {
                let numbered = || Some(words[numbers.iter().position(|&number| Some(number) == attr.as_int())?]);
                return self.literal(attr.as_str().or_else(numbered).expect("a keyword is a string or a number"));
            }
            Notation::Custom { print, .. } => {
                self.start(Last::Other);
                return print(attr, &mut super::Printer::new(step!(self.skewerPrinterOf())));
            }
            Notation::Integers => {
                let items = attr.as_ints().unwrap_or_default().into_iter().map(|item| context.int(64).int_attr(item));
                (context.array_attr(&items.collect::<Vec<Attr>>()), true)
            }
            Notation::Integer | Notation::Float | Notation::Text => (attr, false),
            Notation::Closed | Notation::Open => (attr, true),
        };
        self.start(if attr.as_symbol().is_some() { Last::Word } else { Last::Other });
        step!(self.skewerPrintAttribute(attr.raw, typed));
    }

    fn successor(&mut self, Successor { block, arguments }: Successor<'ir>) {
        self.start(Last::Word);
        step!(self.skewerPrintBlock(block.raw));
        if !arguments.is_empty() {
            self.literal("(");
            self.list(arguments.iter().copied(), Self::operand);
            self.literal(":");
            self.list(arguments.iter().map(|value| value.ty()), Self::ty);
            self.literal(")");
        }
    }

    fn region(&mut self, region: Region<'ir>) {
        let has_label = self.definition.traits.contains(Traits::ODS);
        if let Some(entry) = region.entry().filter(|entry| entry.argument_count() > 0 && !has_label) {
            self.last = Last::Other;
            self.literal("(");
            self.list(entry.arguments(), |printer, argument| {
                printer.start(Last::Other);
                step!(printer.skewerPrintArgument(argument.raw));
            });
            self.literal(")");
        }
        self.blocks(region, has_label);
    }

    fn blocks(&mut self, region: Region<'ir>, with_arguments: bool) {
        self.start(Last::Other);
        step!(self.skewerPrintRegion(region.raw, with_arguments));
    }
}
