//! What a pattern does once it has matched.

use super::Driver;
use crate::{Builder, NewOp, Op, Type, Value, Values};

/// The op that stands for a change of type while a conversion is under way.
pub(super) const CAST: &str = "builtin.unrealized_conversion_cast";

/// The change that a pattern wants. A pattern itself only reads, so one that gives up leaves no trace.
#[must_use]
pub struct Rewrite<'ir> {
    change: Box<Change<'ir>>,
    /// The line of the pattern that asked for it.
    pub(super) origin: &'static std::panic::Location<'static>,
}

type Change<'ir> = dyn FnOnce(Op<'ir>, &mut Builder<'ir>) -> Result<(), String> + 'ir;

impl<'ir> Rewrite<'ir> {
    #[track_caller]
    fn new(change: impl FnOnce(Op<'ir>, &mut Builder<'ir>) + 'ir) -> Self {
        Self::fallible(move |op, builder| {
            change(op, builder);
            Ok(())
        })
    }

    #[track_caller]
    fn fallible(change: impl FnOnce(Op<'ir>, &mut Builder<'ir>) -> Result<(), String> + 'ir) -> Self {
        Self { change: Box::new(change), origin: std::panic::Location::caller() }
    }

    /// Replaces the op with what `build` makes just before it.
    #[track_caller]
    pub fn replace<R: Replacement<'ir>>(build: impl FnOnce(&mut Builder<'ir>) -> R + 'ir) -> Self {
        Self::try_replace(move |builder| Ok(build(builder)))
    }

    /// [`replace`](Self::replace), where an `Err` says why the op cannot be rewritten, and fails the pass.
    #[track_caller]
    pub fn try_replace<R: Replacement<'ir>>(build: impl FnOnce(&mut Builder<'ir>) -> Result<R, String> + 'ir) -> Self {
        Self::fallible(move |op, builder| {
            let mut values = build(builder)?.into_values();
            assert_eq!(values.len(), op.result_count(), "a replacement needs one value for each result");
            for (value, result) in values.iter_mut().zip(op.results()) {
                let (given, wanted) = (value.ty(), result.ty());
                if given != wanted {
                    let (lowered, expected) = (builder.lowered_type(given), builder.lowered_type(wanted));
                    assert!(lowered == expected, "it replaced a value of type {expected} with one of type {lowered}");
                    *value = builder.before(op).cast(*value, wanted);
                }
            }
            builder.replace(op, &values);
            Ok(())
        })
    }

    /// Replaces the op with values that exist already.
    #[track_caller]
    pub fn with(values: impl Replacement<'ir> + 'ir) -> Self {
        Self::replace(move |_| values)
    }

    /// Erases the op, whose results must be unused.
    #[track_caller]
    pub fn erase() -> Self {
        Self::new(|op, builder| builder.erase(op))
    }

    /// Makes any change, with a builder that starts just before the op. The op stays unless `edit` erases it.
    #[track_caller]
    pub fn edit(edit: impl FnOnce(&mut Builder<'ir>) + 'ir) -> Self {
        Self::new(move |_, builder| edit(builder))
    }

    pub(super) fn run(self, op: Op<'ir>, builder: &mut Builder<'ir>) -> Result<(), String> {
        (self.change)(op, builder)
    }
}

/// What can stand in for an op's results: a value, a list of values, or another op.
pub trait Replacement<'ir> {
    /// One value for each result.
    fn into_values(self) -> Values<'ir>;
}

impl<'ir> Replacement<'ir> for Value<'ir> {
    fn into_values(self) -> Values<'ir> {
        Values::from_slice(&[self])
    }
}

impl<'ir> Replacement<'ir> for Op<'ir> {
    fn into_values(self) -> Values<'ir> {
        self.results().collect()
    }
}

impl<'ir> Replacement<'ir> for Values<'ir> {
    fn into_values(self) -> Values<'ir> {
        self
    }
}

impl<'ir> Replacement<'ir> for Vec<Value<'ir>> {
    fn into_values(self) -> Values<'ir> {
        self.into()
    }
}

impl<'ir, const N: usize> Replacement<'ir> for [Value<'ir>; N] {
    fn into_values(self) -> Values<'ir> {
        Values::from_slice(&self)
    }
}

impl<'ir> Replacement<'ir> for () {
    fn into_values(self) -> Values<'ir> {
        Values::new()
    }
}

impl<'ir> Builder<'ir> {
    /// What the running conversion makes of `ty`; outside one, `ty` itself.
    pub fn lowered_type(&self, ty: Type<'ir>) -> Type<'ir> {
        match self.driver() {
            Some(Driver { state, lower: Some(lower), .. }) => {
                Type::maybe(lower(state, ty.raw)).unwrap_or_else(|| panic!("{ty} could not be lowered"))
            }
            _ => ty,
        }
    }

    /// `value` with its [`lowered_type`](Self::lowered_type). A lowering sees operands with their old types.
    pub fn lowered(&mut self, value: Value<'ir>) -> Value<'ir> {
        let ty = self.lowered_type(value.ty());
        if ty == value.ty() { value } else { self.cast(value, ty) }
    }

    fn cast(&mut self, value: Value<'ir>, ty: Type<'ir>) -> Value<'ir> {
        let cast =
            value.defining_op().filter(|op| op.name() == CAST && op.operand_count() == 1 && op.result_count() == 1);
        cast.map(|op| op.operand(0)).filter(|before| before.ty() == ty).unwrap_or_else(|| {
            self.create(NewOp { name: CAST, operands: &[value], results: &[ty], ..NewOp::default() }).result(0)
        })
    }
}

impl Driver {
    pub(crate) fn converts(self) -> bool {
        self.lower.is_some()
    }
}
