//! What an op may implement beyond its declaration.

use crate::{Attr, Op, Value, ffi};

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
