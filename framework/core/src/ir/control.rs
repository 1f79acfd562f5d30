//! How control and values pass through the regions of an op of any dialect.

use std::ops::Range;

use super::{Attr, Op, Region, Type, Value};
use crate::ffi::{self, Role, Sink, Slice, mlir};
use crate::unverified;

/// One way that control can take into a region of an op, or out of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegionFlow<'ir> {
    /// The op itself, or a terminator in one of its regions.
    pub from: Op<'ir>,
    /// The region that runs next; `None` for the code after the op.
    pub to: Option<Region<'ir>>,
    owner: Op<'ir>,
    first_operand: usize,
    inputs: Range<usize>,
}

impl<'ir> RegionFlow<'ir> {
    /// Each argument of the region, or result of the op, with the operand of `from` that it gets, if any.
    pub fn values(&self) -> Vec<(Value<'ir>, Option<usize>)> {
        let targets: Vec<Value<'ir>> = match self.to {
            Some(region) => region.entry().into_iter().flat_map(|entry| entry.arguments()).collect(),
            None => self.owner.results().collect(),
        };
        let operand = |index| self.inputs.contains(&index).then(|| self.first_operand + index - self.inputs.start);
        targets.into_iter().enumerate().map(|(index, target)| (target, operand(index))).collect()
    }
}

impl<'ir> Op<'ir> {
    pub(crate) fn plays(self, role: Role) -> bool {
        mlir!(skewerOpPlays(self.raw, role))
    }

    /// Whether the op says that it is a loop.
    pub fn is_loop(self) -> bool {
        self.plays(Role::Loop)
    }

    /// Whether the op says that it is a cast.
    pub fn is_cast(self) -> bool {
        self.plays(Role::Cast)
    }

    /// Whether the op says that it calls a function.
    pub fn is_call(self) -> bool {
        self.plays(Role::Call)
    }

    /// Whether the op's dialect says that it may move into the caller of its function.
    pub fn may_inline(self) -> bool {
        self.assert_readable();
        self.block().is_some() && mlir!(skewerMayInline(self.raw))
    }

    /// Whether each block that does not branch on either says where control goes, or never ends.
    pub(crate) fn has_known_exits(self) -> bool {
        let is_known = |last: Op<'ir>| {
            last.successors().len() > 0 || last.plays(Role::RegionTerminator) || last.name() == "ub.unreachable"
        };
        self.regions().flat_map(Region::blocks).all(|block| block.last().is_some_and(is_known))
    }

    /// All the ways through the op's regions; `None` unless it tells of them, and values keep their types along them.
    #[track_caller]
    pub fn region_flows(self) -> Option<Vec<RegionFlow<'ir>>> {
        if !self.plays(Role::RegionBranch) || !self.has_known_exits() {
            return None;
        }
        unverified::check_whole(self);
        let (flows, is_whole) = Sink::collect(|flows| mlir!(skewerRegionFlows(self.raw, flows)));
        let read = |flow: ffi::Flow| RegionFlow {
            from: Op::wrap(flow.from),
            to: Region::maybe(flow.to),
            owner: self,
            first_operand: flow.first_operand,
            inputs: flow.first_input..flow.first_input + flow.count,
        };
        let flows: Vec<RegionFlow<'ir>> = flows.into_iter().map(read).collect();
        let is_plain = |flow: &RegionFlow<'ir>| {
            let keeps_type = |(target, operand): (Value<'ir>, Option<usize>)| {
                operand.is_none_or(|index| flow.from.operand(index).ty() == target.ty())
            };
            flow.to.is_none_or(|region| region.entry().is_some()) && flow.values().into_iter().all(keeps_type)
        };
        (is_whole && flows.iter().all(is_plain)).then_some(flows)
    }

    /// Where an op that has [`region_flows`](Self::region_flows) may start, if its operands had these constants. `None`
    /// stands for the code after it.
    #[track_caller]
    pub fn entry_regions(self, constants: &[Option<Attr<'ir>>]) -> Vec<Option<Region<'ir>>> {
        assert!(self.plays(Role::RegionBranch), "'{}' does not say how its regions run", self.name());
        assert_eq!(constants.len(), self.operand_count(), "one entry is needed for each operand");
        unverified::check_whole(self);
        let fitting = |(known, operand): (&Option<Attr<'ir>>, Value<'ir>)| known.filter(|it| it.ty() == operand.ty());
        let constants: Vec<_> = constants.iter().zip(self.operands()).map(fitting).map(Attr::raw_or_null).collect();
        let (regions, ()) = Sink::collect(|found| mlir!(skewerEntryRegions(self.raw, Slice::new(&constants), found)));
        regions.into_iter().map(Region::maybe).collect()
    }

    /// The types that the op's results would have by its own rule, if it has one.
    #[track_caller]
    pub fn inferred_types(self) -> Option<Vec<Type<'ir>>> {
        unverified::check_whole(self);
        let (types, is_known) = Sink::collect(|types| mlir!(skewerInferTypes(self.raw, types)));
        is_known.then(|| types.into_iter().map(Type::wrap).collect())
    }
}
