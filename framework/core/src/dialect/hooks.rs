//! What an op may implement beyond its declaration.

use super::Symbols;
use crate::{Attr, Op, Region, Type, Value, ffi};

/// Checks that the declaration of an op, a type or an attribute cannot express. They run after those that it can.
pub trait Verify {
    /// An error finishes the sentence "'dialect.name' op ...".
    fn verify(&self) -> Result<(), String>;
}

/// Computes an op's one result at compile time. One folder serves canonicalisation and constant propagation.
pub trait Fold<'ir> {
    /// The result, if `known` is enough to tell it. Constant propagation also asks about guesses.
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>>;
}

/// Keeps stock `inline` away from an op. Without it, every op and every function may be inlined.
pub trait Inline {
    /// For a function, whether its body may replace a call; for any other op, whether it may move into a caller.
    fn may_inline(&self) -> bool;
}

/// Says how control and values pass through an op's regions, so that analyses see through it.
///
/// Each way out of a region ends in a `returns` op. This is upstream's `RegionBranchOpInterface`.
pub trait RegionBranch<'ir> {
    /// Where control may go when the op starts. The more is `known`, the fewer of these there may be.
    fn entries(&self, known: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>>;

    /// Where control may go when `region` ends.
    fn exits(&self, region: Region<'ir>) -> Vec<RegionEdge<'ir>>;
}

/// A way to one of an op's regions, or to the code after it.
///
/// The last `carried` operands of the op, or of the terminator that the edge leaves, become the last arguments of the
/// region, or the last results of the op. Nothing is known of the others, such as a loop's counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionEdge<'ir> {
    pub(crate) to: Option<Region<'ir>>,
    pub(crate) carried: usize,
}

impl<'ir> RegionEdge<'ir> {
    /// To the start of `region`.
    pub fn enter(region: Region<'ir>, carried: usize) -> Self {
        Self { to: Some(region), carried }
    }

    /// To the code after the op.
    pub fn leave(carried: usize) -> Self {
        Self { to: None, carried }
    }
}

/// Makes an op of one operand and one result a cast: upstream's `CastOpInterface`.
///
/// A cast to the same type folds away. Stock `inline` puts one in where a `call` of its dialect and the callee differ.
pub trait Converts {
    /// Whether the op can make a `to` of a `from`.
    fn converts<'ir>(from: Type<'ir>, to: Type<'ir>) -> bool;
}

/// Works out the types of an op's results, which the verifier then insists on: upstream's `InferTypeOpInterface`.
pub trait InferTypes {
    /// The op need not exist yet, so this gets the types of its operands, and the dictionary of its attributes.
    fn infer_types<'ir>(operands: &[Type<'ir>], attributes: Attr<'ir>) -> Result<Vec<Type<'ir>>, String>;
}

/// Checks an op against the symbols that it names: upstream's `SymbolUserOpInterface`.
///
/// For a `call` op, it replaces the check that the callee is a function that fits.
pub trait VerifySymbols<'ir> {
    /// An error finishes the sentence "'dialect.name' op ...".
    fn verify_symbols(&self, symbols: &Symbols<'ir>) -> Result<(), String>;
}

/// What a result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Folded<'ir> {
    /// A value that exists already.
    Value(Value<'ir>),
    /// A constant.
    Constant(Attr<'ir>),
}

impl Folded<'_> {
    pub(crate) fn from_raw(raw: ffi::FoldResult) -> Option<Self> {
        Value::maybe(raw.value).map(Self::Value).or_else(|| Attr::maybe(raw.constant).map(Self::Constant))
    }
}

impl<'ir> From<Value<'ir>> for Folded<'ir> {
    fn from(value: Value<'ir>) -> Self {
        Self::Value(value)
    }
}

impl<'ir> From<Attr<'ir>> for Folded<'ir> {
    fn from(constant: Attr<'ir>) -> Self {
        Self::Constant(constant)
    }
}

/// The operands of an op that are known to be constants.
pub struct Constants<'known, 'ir> {
    pub(crate) op: Op<'ir>,
    pub(crate) known: &'known [ffi::MlirAttribute],
}

impl<'ir> Constants<'_, 'ir> {
    /// The constant of `operand`, if it is known.
    pub fn get(&self, operand: Value<'ir>) -> Option<Attr<'ir>> {
        Attr::maybe(*self.known.get(self.op.operands().position(|value| value == operand)?)?)
    }
}

/// Returns an `Err` with a formatted message unless the condition holds, as a verifier does.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(::std::format!($($message)+).into());
        }
    };
}
