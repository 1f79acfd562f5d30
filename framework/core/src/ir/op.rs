//! Operations.

use std::iter::successors;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{AffineMap, Attr, Block, Context, Location, Region, Value, checked, speculation};
use crate::ffi::{self, Property, Slice, mlir};
use crate::{Failed, Folded, TypedOp, scope, unverified};

handle!(
    /// An operation of any dialect.
    Op(MlirOperation)
);

impl<'ir> Op<'ir> {
    /// The full name, such as `arith.addi`.
    pub fn name(self) -> &'ir str {
        std::str::from_utf8(ffi::borrow(mlir!(skewerOpName(self.raw)))).unwrap_or("<not UTF-8>")
    }

    /// The name of the op's dialect.
    pub fn dialect(self) -> &'ir str {
        self.name().split('.').next().unwrap_or_default()
    }

    /// The op's typed view, if it is a `T`.
    pub fn cast<T: TypedOp<'ir>>(self) -> Option<T> {
        T::from_named(self, self.name())
    }

    /// Whether the op is a `T`.
    pub fn is<T: TypedOp<'ir>>(self) -> bool {
        T::has_name(self.name())
    }

    /// The context that the op lives in.
    pub fn context(self) -> Context<'ir> {
        Context::wrap(mlir!(mlirOperationGetContext(self.raw)))
    }

    /// Where the op came from.
    pub fn location(self) -> Location<'ir> {
        Location::wrap(mlir!(mlirOperationGetLocation(self.raw)))
    }

    /// Reports an error at the op, worded as MLIR does: `'name' op message`.
    pub fn error(self, message: impl AsRef<str>) -> Failed {
        self.location().error(format!("'{}' op {}", self.name(), message.as_ref()))
    }

    /// The op's operands.
    pub fn operands(self) -> impl ExactSizeIterator<Item = Value<'ir>> + DoubleEndedIterator + Clone {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// How many operands the op has.
    pub fn operand_count(self) -> usize {
        mlir!(mlirOperationGetNumOperands(self.raw)) as usize
    }

    /// The operand at `index`; panics if there is none, or the op was erased.
    #[track_caller]
    pub fn operand(self, index: usize) -> Value<'ir> {
        let index = checked(index, self.operand_count(), "operand");
        Value::maybe(mlir!(mlirOperationGetOperand(self.raw, index))).expect("the op was erased")
    }

    /// The op's results.
    pub fn results(self) -> impl ExactSizeIterator<Item = Value<'ir>> + DoubleEndedIterator + Clone {
        (0..self.result_count()).map(move |index| self.result(index))
    }

    /// How many results the op has.
    pub fn result_count(self) -> usize {
        mlir!(mlirOperationGetNumResults(self.raw)) as usize
    }

    /// The result at `index`; panics if there is none.
    #[track_caller]
    pub fn result(self, index: usize) -> Value<'ir> {
        let index = checked(index, self.result_count(), "result");
        Value::wrap(mlir!(mlirOperationGetResult(self.raw, index)))
    }

    /// The op's regions.
    pub fn regions(self) -> impl ExactSizeIterator<Item = Region<'ir>> + DoubleEndedIterator + Clone {
        let count = mlir!(mlirOperationGetNumRegions(self.raw));
        (0..count).map(move |index| Region::wrap(mlir!(mlirOperationGetRegion(self.raw, index))))
    }

    /// The region at `index`; panics if there is none.
    #[track_caller]
    pub fn region(self, index: usize) -> Region<'ir> {
        let index = checked(index, self.regions().len(), "region");
        Region::wrap(mlir!(mlirOperationGetRegion(self.raw, index)))
    }

    /// The blocks that the op may branch to.
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'ir>> + DoubleEndedIterator + Clone {
        let count = mlir!(mlirOperationGetNumSuccessors(self.raw));
        (0..count).map(move |index| Block::wrap(mlir!(mlirOperationGetSuccessor(self.raw, index))))
    }

    /// Which operands become the arguments of successor `index`, for a branch of any dialect that says so.
    #[track_caller]
    pub fn forwarded_operands(self, index: usize) -> Option<Range<usize>> {
        checked(index, self.successors().len(), "successor");
        let (mut start, mut count) = (0, 0);
        mlir!(skewerForwardedOperands(self.raw, index, &mut start, &mut count)).then_some(start..start + count)
    }

    /// For a structured op of `linalg`, named or generic, the map from its loops to the subscripts of each operand.
    pub fn indexing_maps(self) -> Option<Vec<AffineMap<'ir>>> {
        if self.dialect() != "linalg" {
            return None;
        }
        self.assert_live();
        unverified::check(self);
        let maps = Attr::maybe(mlir!(mlirLinalgGetIndexingMapsAttribute(self.raw)))?;
        maps.as_array()?.into_iter().map(Attr::as_affine_map).collect()
    }

    /// The attribute called `name`, inherent or not.
    pub fn attr(self, name: &str) -> Option<Attr<'ir>> {
        Attr::maybe(mlir!(mlirOperationGetAttributeByName(self.raw, ffi::text(name))))
    }

    /// Every attribute with its name, the inherent ones too.
    pub fn attrs(self) -> Vec<(&'ir str, Attr<'ir>)> {
        (0..mlir!(mlirOperationGetNumAttributes(self.raw)))
            .map(|index| Attr::named(mlir!(mlirOperationGetAttribute(self.raw, index))))
            .collect()
    }

    /// The block that holds the op. `None` once it is erased, and for the op that the current pass runs on: other
    /// threads may be changing what lies outside that.
    pub fn block(self) -> Option<Block<'ir>> {
        if scope::is_outermost(self) {
            return None;
        }
        Block::maybe(mlir!(mlirOperationGetBlock(self.raw)))
    }

    /// The op that holds this one.
    pub fn parent(self) -> Option<Op<'ir>> {
        self.block()?.parent()
    }

    /// The ops that hold this one, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Op<'ir>> {
        successors(self.parent(), |op| op.parent())
    }

    /// Whether `other` is this op or is nested in it.
    pub fn contains(self, other: Op<'ir>) -> bool {
        self == other || other.ancestors().any(|op| op == self)
    }

    /// The next op of the block.
    pub fn next(self) -> Option<Op<'ir>> {
        self.block()?;
        Op::maybe(mlir!(mlirOperationGetNextInBlock(self.raw)))
    }

    /// The op before this one in the block.
    pub fn previous(self) -> Option<Op<'ir>> {
        self.block()?;
        Op::maybe(mlir!(skewerOpPrevious(self.raw)))
    }

    /// Calls `visit` on this op and then on every op nested in it.
    pub fn walk(self, visit: &mut impl FnMut(Op<'ir>)) {
        visit(self);
        for region in self.regions() {
            region.blocks().for_each(|block| block.walk(visit));
        }
    }

    /// Every `T` in or under this op, outermost first.
    pub fn find_all<T: TypedOp<'ir>>(self) -> Vec<T> {
        let mut found = Vec::new();
        self.walk(&mut |op| found.extend(op.cast::<T>()));
        found
    }

    /// Whether the op ends a block.
    pub fn is_terminator(self) -> bool {
        mlir!(skewerOpHas(self.raw, Property::Terminator))
    }

    /// Whether the op's regions can use no value from outside.
    pub fn is_isolated(self) -> bool {
        mlir!(skewerOpHas(self.raw, Property::Isolated))
    }

    /// Whether the order of the operands makes no difference.
    pub fn is_commutative(self) -> bool {
        mlir!(skewerOpHas(self.raw, Property::Commutative))
    }

    /// Whether the op, with all nested in it, touches no memory. It may still trap, as a division does.
    pub fn is_effectless(self) -> bool {
        self.ask(Property::Effectless)
    }

    /// Whether the op may run where the program would not have run it.
    pub fn is_pure(self) -> bool {
        let mut may_trap = false;
        self.walk(&mut |op| may_trap |= speculation::may_divide_by_zero(op) || speculation::relies_on_its_place(op));
        !may_trap && self.is_effectless() && self.ask(Property::Speculatable)
    }

    /// Whether the op is known to do no more to memory than read it.
    pub fn is_read_only(self) -> bool {
        self.ask(Property::ReadOnly)
    }

    /// Whether the op can go once its results are unused.
    pub fn is_removable(self) -> bool {
        self.ask(Property::Removable)
    }

    fn ask(self, property: Property) -> bool {
        self.assert_readable();
        mlir!(skewerOpHas(self.raw, property))
    }

    /// Panics unless C++ code can read the op, and those in it.
    pub(crate) fn assert_readable(self) {
        self.assert_live();
        if unverified::any() {
            self.walk(&mut unverified::check);
        }
    }

    /// C++ code reads operands without looking, and an erased op has none.
    pub(crate) fn assert_live(self) {
        self.walk(&mut |op| op.operands().for_each(drop));
    }

    /// Whether neither the op nor anything that holds it has been erased.
    pub(crate) fn is_live(self) -> bool {
        let outermost = self.ancestors().last().unwrap_or(self);
        scope::is_outermost(outermost)
    }

    /// What each result would be if the operands had these constants. The IR is left exactly as it was.
    #[track_caller]
    pub fn fold(self, constants: &[Option<Attr<'ir>>]) -> Option<SmallVec<[Folded<'ir>; 2]>> {
        assert_eq!(constants.len(), self.operand_count(), "a fold needs one entry for each operand");
        if self.regions().len() > 0 || self.result_count() == 0 || self.block().is_none() {
            return None;
        }
        self.assert_live();
        unverified::check_before_folding(self);
        for (operand, known) in self.operands().zip(constants) {
            // Upstream's folders combine integers and floats without comparing their types.
            let is_number = |ty: super::Type| ty.element().bits().is_some();
            if known.is_some_and(|known| known.ty() != operand.ty() && is_number(known.ty()) && is_number(operand.ty()))
            {
                return None;
            }
        }
        let constants: SmallVec<[ffi::MlirAttribute; 4]> =
            constants.iter().map(|known| Attr::raw_or_null(*known)).collect();
        let blank = ffi::FoldResult { value: self.result(0).raw, constant: Attr::raw_or_null(None) };
        let mut results: SmallVec<[ffi::FoldResult; 2]> = smallvec![blank; self.result_count()];
        if !mlir!(skewerFold(self.raw, Slice::new(&constants), results.as_mut_ptr())) {
            return None;
        }
        results.into_iter().map(Folded::from_raw).collect()
    }
}

impl std::fmt::Display for Op<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // In local scope the printer does not read the ops around this one.
        let flags = mlir!(mlirOpPrintingFlagsCreate());
        mlir!(mlirOpPrintingFlagsUseLocalScope(flags));
        // For any other form MLIR first runs verifiers, which may be our caller or may meet erased ops.
        if !scope::is_at_rest() {
            mlir!(mlirOpPrintingFlagsPrintGenericOpForm(flags));
        }
        let text = ffi::printed(|write, data| mlir!(mlirOperationPrintWithFlags(self.raw, flags, write, data)));
        mlir!(mlirOpPrintingFlagsDestroy(flags));
        f.write_str(&text)
    }
}

/// Picks the arm for an op's kind, and binds its typed view.
///
/// ```
/// use skewer_framework::{Op, match_op};
///
/// #[skewer_framework::views(name = "cf")]
/// mod cf {
///     #[op]
///     pub struct Br<'ir> { pub to: Successor<'ir> }
///     #[op]
///     pub struct Assert<'ir> { pub condition: Operand<'ir>, pub msg: &'ir str }
/// }
///
/// fn describe(op: Op<'_>) -> String {
///     match_op!(op {
///         cf::Assert as check => format!("stops with '{}'", check.msg),
///         cf::Br as _ => "jumps".into(),
///         else => op.name().into(),
///     })
/// }
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! match_op {
    ($op:ident { $($arms:tt)* }) => {{
        let name = $op.name();
        $crate::match_op!(@arms $op name $($arms)*)
    }};
    // One arm at a time: in a repetition, `else` could also be the start of a path.
    (@arms $op:ident $name:ident else => $otherwise:expr $(,)?) => { $otherwise };
    (@arms $op:ident $name:ident $kind:path as $view:pat => $arm:expr, $($rest:tt)*) => {
        match <$kind as $crate::TypedOp>::from_named($op, $name) {
            Some($view) => $arm,
            None => $crate::match_op!(@arms $op $name $($rest)*),
        }
    };
}
