//! What a stretch of code between two barriers does to memory.

use rustc_hash::FxHashSet;
use skewer_framework::{Op, TypeKind, Value, match_op};
use skewer_omp::omp;
use skewer_upstream::{affine, memref, scf, vector};

use crate::clauses::DataClauses;

/// The memory that a memref is a view of. Two that differ and are not `Unknown` do not overlap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Buffer<'ir> {
    Allocated(Value<'ir>),
    Global(&'ir str),
    Unknown,
}

impl<'ir> Buffer<'ir> {
    fn of(view: Value<'ir>) -> Self {
        let Some(op) = view.defining_op() else { return Self::Unknown };
        match_op!(op {
            memref::Allocate as _ => Self::Allocated(view),
            memref::GetGlobal as global => Self::Global(global.name.0),
            memref::Subview as part => Self::of(part.source),
            memref::Cast as cast => Self::of(cast.source),
            else => Self::Unknown,
        })
    }
}

#[derive(Default)]
pub struct Effects<'ir> {
    read: FxHashSet<Buffer<'ir>>,
    written: FxHashSet<Buffer<'ir>>,
    /// Whether it may do anything else, such as print, call or make a task.
    opaque: bool,
}

fn overlap<'ir>(first: &FxHashSet<Buffer<'ir>>, second: &FxHashSet<Buffer<'ir>>) -> bool {
    let unknown = first.contains(&Buffer::Unknown) || second.contains(&Buffer::Unknown);
    !first.is_empty() && !second.is_empty() && (unknown || !first.is_disjoint(second))
}

impl<'ir> Effects<'ir> {
    pub fn opaque() -> Self {
        Self { opaque: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        !self.opaque && self.read.is_empty() && self.written.is_empty()
    }

    /// Whether one thread may run either stretch while another runs the other.
    pub fn is_independent_of(&self, other: &Self) -> bool {
        let conflicts = overlap(&self.written, &other.written)
            || overlap(&self.written, &other.read)
            || overlap(&self.read, &other.written);
        self.is_empty() || other.is_empty() || !(self.opaque || other.opaque || conflicts)
    }

    pub fn absorb(&mut self, other: Self) {
        self.read.extend(other.read);
        self.written.extend(other.written);
        self.opaque |= other.opaque;
    }

    /// Adds what `op` does, apart from any barrier at its end, and from the barriers in it that are `dropped`.
    pub fn add(&mut self, op: Op<'ir>, dropped: &FxHashSet<Op<'ir>>) {
        if op.is::<omp::Barrier>() && dropped.contains(&op) {
            return;
        }
        if only_runs_its_regions(op) {
            let inner = op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
            return inner.for_each(|op| self.add(op, dropped));
        }
        let buffers = op.operands().filter(|operand| operand.ty().kind() == TypeKind::MemRef).map(Buffer::of);
        let reads = op.is::<memref::Load>() || op.is::<affine::Load>() || op.is::<vector::Load>();
        let writes = op.is::<memref::Store>() || op.is::<affine::Store>() || op.is::<vector::Store>();
        if reads {
            self.read.extend(buffers);
        } else if writes {
            self.written.extend(buffers);
        } else {
            let does_nothing = op.is::<omp::Yield>() || op.is::<omp::Terminator>() || op.is_effectless();
            self.opaque |= op.regions().len() > 0 || !does_nothing;
        }
    }
}

fn only_runs_its_regions(op: Op<'_>) -> bool {
    match_op!(op {
        scf::For as _ => true,
        scf::If as _ => true,
        affine::For as _ => true,
        affine::If as _ => true,
        omp::LoopNest as _ => true,
        omp::Master as _ => true,
        omp::Wsloop as shared => shared.ordered.is_none() && !DataClauses::of(op).makes_copies(),
        omp::Single as single => single.copyprivate_vars.is_empty() && !DataClauses::of(op).makes_copies(),
        else => false,
    })
}
