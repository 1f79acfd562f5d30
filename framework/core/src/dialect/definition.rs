//! The static description of a dialect, which the `dialect` macro writes.

#![allow(missing_docs, reason = "only the macros name these")]

use super::constraints::Constraint;
use super::{Parser, Printer, RegionEdge, Symbols};
use crate::ffi::{self, mlir};
use crate::interface::Implementation;
use crate::{Attr, AttrValue, Constants, Context, EffectKind, Failed, Folded, Op, Region, Type};

/// A dialect declared in Rust, as [`Registry::dialect`](crate::Registry::dialect) takes it.
pub struct Dialect {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub uses: &'static [&'static str],
    #[doc(hidden)]
    pub ops: &'static [OpDefinition],
    #[doc(hidden)]
    pub types: &'static [ParametricDefinition],
    #[doc(hidden)]
    pub attributes: &'static [ParametricDefinition],
    #[doc(hidden)]
    pub implementations: &'static [&'static Implementation],
}

bitflags::bitflags! {
    /// The bridge's `Traits` has the same bits.
    #[derive(Clone, Copy)]
    pub struct Traits: u32 {
        const EFFECTLESS = 1 << 0;
        const SPECULATABLE = 1 << 1;
        const READS = 1 << 2;
        const WRITES = 1 << 3;
        const ALLOCATES = 1 << 4;
        const RECURSIVE_EFFECTS = 1 << 5;
        const TERMINATOR = 1 << 6;
        const BRANCH = 1 << 7;
        const COMMUTATIVE = 1 << 8;
        const ISOLATED = 1 << 9;
        const CONSTANT = 1 << 10;
        const SYMBOL = 1 << 11;
        const FUNCTION = 1 << 12;
        const CALL = 1 << 13;
        const RETURNS = 1 << 14;
        const NO_TERMINATOR = 1 << 15;
        const LOOP_LIKE = 1 << 16;
        const SYMBOL_TABLE = 1 << 17;
        const AFFINE_SCOPE = 1 << 18;
        const REGION_BRANCH = 1 << 19;
        const CAST = 1 << 20;
        const INFERS_TYPES = 1 << 21;
        const USES_SYMBOLS = 1 << 22;
        const VALUE_EFFECTS = 1 << 23;
        const BUFFERIZES = 1 << 24;
        const ELEMENTWISE = 1 << 25;
        const ODS = 1 << 26;
        const PURE = Self::EFFECTLESS.bits() | Self::SPECULATABLE.bits();
    }
}

pub struct OpDefinition {
    pub name: &'static str,
    pub doc: &'static str,
    /// For one of a family of ops, what sets it apart.
    pub detail: &'static str,
    pub traits: Traits,
    pub fields: &'static [Field],
    pub syntax: Syntax,
    pub verify: fn(Op<'_>) -> Result<(), String>,
    pub fold: for<'ir> fn(Op<'ir>, &Constants<'_, 'ir>) -> Option<Folded<'ir>>,
    pub may_inline: fn(Op<'_>) -> bool,
    /// The traits that follow from the hooks below.
    pub implemented: fn() -> Traits,
    pub edges: for<'ir> fn(Op<'ir>, Option<Region<'ir>>, &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>>,
    pub converts: for<'ir> fn(Type<'ir>, Type<'ir>) -> bool,
    pub infer_types: for<'ir> fn(&[Type<'ir>], Attr<'ir>) -> Result<Vec<Type<'ir>>, String>,
    pub verify_symbols: for<'ir> fn(Op<'ir>, &Symbols<'ir>) -> Result<(), String>,
}

pub struct Syntax {
    pub text: &'static str,
    pub elements: &'static [Element],
}

/// One piece of an op's syntax. Numbers are indices of fields.
pub enum Element {
    Literal(&'static str),
    Field(usize),
    TypeOf(usize),
    FunctionalType(usize, usize),
    Symbol(usize),
    /// A function type, with the names of a region's arguments.
    Signature(usize, usize),
    /// The region that a signature has named the arguments of.
    Body(usize),
    /// Elements that are written only if this field is present.
    Group(usize, &'static [Element]),
    /// The attributes that no other element writes.
    Attributes,
}

/// How an attribute is written where the syntax names it.
#[derive(Clone, Copy)]
pub enum Notation {
    /// As MLIR writes it, which may end in `: type`.
    Open,
    /// As MLIR writes it, which never ends in `: type`.
    Closed,
    Integer,
    Integers,
    Float,
    Text,
    Flag,
    /// A bare word. It is stored as the number in its place, or as a string if there are no numbers.
    Keyword {
        words: &'static [&'static str],
        numbers: &'static [i64],
    },
    /// As its type's own [`Syntax`](super::Syntax) says.
    Custom {
        parse: for<'ir> fn(&mut Parser<'ir>) -> Result<Option<Attr<'ir>>, Failed>,
        print: for<'ir> fn(Attr<'ir>, &mut Printer<'ir>),
    },
}

impl Notation {
    pub(crate) fn is_flag(self) -> bool {
        matches!(self, Self::Flag)
    }
}

pub struct ParametricDefinition {
    pub name: &'static str,
    pub doc: &'static str,
    pub parameters: &'static [Field],
    pub verify: fn(&[Attr<'_>]) -> Result<(), String>,
    /// Whether it has a [`Syntax`](super::Syntax) of its own, which the next two follow.
    pub has_syntax: fn() -> bool,
    pub parse: for<'ir> fn(&mut Parser<'ir>) -> Result<Vec<Attr<'ir>>, Failed>,
    pub print: for<'ir> fn(&[Attr<'ir>], &mut Printer<'ir>),
}

pub struct Field {
    /// For an attribute, the name that it is stored under.
    pub name: &'static str,
    pub doc: &'static str,
    pub arity: Arity,
    pub kind: FieldKind,
    /// What the op does to the memory of this operand or result.
    pub effects: &'static [EffectKind],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Many,
}

pub enum FieldKind {
    Operand(Typing),
    Output(Typing),
    Attribute(AttrKind),
    Region,
    /// A successor that is passed no operands.
    Block,
    /// A successor with its operands, which form one operand segment.
    Successor,
}

impl FieldKind {
    pub(crate) fn typing(&self) -> Option<&Typing> {
        match self {
            Self::Operand(typing) | Self::Output(typing) => Some(typing),
            _ => None,
        }
    }
}

/// The index of the field whose type decides another's, and how it does if the two are not the same.
pub type Like = (usize, Option<fn(Type<'_>) -> Type<'_>>);

pub struct Typing {
    pub allows: fn(Type<'_>) -> bool,
    pub describe: fn() -> String,
    pub only: fn(Context<'_>) -> Option<Type<'_>>,
    pub like: Option<Like>,
}

impl Typing {
    pub const fn of<C: Constraint>(like: Option<Like>) -> Self {
        Self { allows: C::allows, describe: C::describe, only: C::only, like }
    }
}

pub struct AttrKind {
    /// Whether the attribute, or its absence, can be read as the field's type.
    pub accepts: fn(Option<Attr<'_>>) -> bool,
    pub describe: fn() -> &'static str,
    /// The attribute as a builder would store it.
    pub normal: fn(Attr<'_>) -> Option<Attr<'_>>,
    pub notation: Notation,
}

pub fn read_attr<'ir, T: AttrValue<'ir>>(attr: Option<Attr<'ir>>) -> Option<T> {
    attr.map_or_else(T::absent, T::from_attr)
}

pub fn normal<'ir, T: AttrValue<'ir>>(attr: Attr<'ir>) -> Option<Attr<'ir>> {
    T::from_attr(attr)?.to_attr(attr.context())
}

/// A parameter that is left out is stored as `false`.
pub fn store_parameter<'ir>(context: Context<'ir>, value: &impl AttrValue<'ir>) -> Attr<'ir> {
    value.to_attr(context).unwrap_or_else(|| context.int(1).int_attr(0))
}

pub fn read_parameter<'ir, T: AttrValue<'ir>>(stored: Attr<'ir>) -> Option<T> {
    let left_out = stored == stored.context().int(1).int_attr(0);
    left_out.then(T::absent).flatten().or_else(|| T::from_attr(stored))
}

pub fn make_type<'ir>(context: Context<'ir>, name: &str, parameters: &[Attr<'ir>]) -> Type<'ir> {
    let parameters = context.array_attr(parameters).raw;
    loading(context, name, || Type::maybe(mlir!(skewerTypeGet(ffi::text(name), parameters))))
}

pub fn make_attribute<'ir>(context: Context<'ir>, name: &str, parameters: &[Attr<'ir>]) -> Attr<'ir> {
    let parameters = context.array_attr(parameters).raw;
    loading(context, name, || Attr::maybe(mlir!(skewerAttributeGet(ffi::text(name), parameters))))
}

fn loading<T>(context: Context<'_>, name: &str, make: impl Fn() -> Option<T>) -> T {
    let made = make().or_else(|| {
        context.load_dialect_of(name);
        make()
    });
    made.unwrap_or_else(|| panic!("no loaded dialect has '{name}': name it in `uses`"))
}

pub fn type_parameters<'ir>(ty: Type<'ir>, name: &str) -> Option<Vec<Attr<'ir>>> {
    Attr::maybe(mlir!(skewerTypeParameters(ffi::text(name), ty.raw)))?.as_array()
}

pub fn attribute_parameters<'ir>(attr: Attr<'ir>, name: &str) -> Option<Vec<Attr<'ir>>> {
    Attr::maybe(mlir!(skewerAttributeParameters(ffi::text(name), attr.raw)))?.as_array()
}
