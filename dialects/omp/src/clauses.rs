//! The attributes that carry the clauses of upstream's `omp` ops.

use skewer_framework::{Attr, AttrValue, Context};

skewer_upstream::enum_attributes! {
    /// How the iterations of a worksharing loop are dealt out.
    ScheduleKind = "omp.schedulekind" {
        Static = "static", Dynamic = "dynamic", Guided = "guided", Auto = "auto", Runtime = "runtime",
        Distribute = "distribute",
    }
    /// Whether a thread must get its chunks in increasing order.
    ScheduleModifier = "omp.sched_mod" {
        None = "none", Monotonic = "monotonic", Nonmonotonic = "nonmonotonic", Simd = "simd",
    }
    /// Where the threads of a team are placed.
    ProcBind = "omp.procbindkind" { Primary = "primary", Master = "master", Close = "close", Spread = "spread" }
    /// What an atomic construct orders.
    MemoryOrder = "omp.memoryorderkind" {
        SeqCst = "seq_cst", AcqRel = "acq_rel", Acquire = "acquire", Release = "release", Relaxed = "relaxed",
    }
    /// The kind of region that is cancelled.
    Cancelled = "omp.cancellationconstructtype" {
        Parallel = "parallel", Loop = "loop", Sections = "sections", Taskgroup = "taskgroup",
    }
    /// Which end of a dependence between iterations an `ordered` is.
    Doacross = "omp.clause_depend" { Source = "dependsource", Sink = "dependsink" }
    /// How a task uses the address in a `depend` clause.
    Dependence = "omp.clause_task_depend" {
        In = "taskdependin", Out = "taskdependout", InOut = "taskdependinout",
        MutexInOutSet = "taskdependmutexinoutset", InOutSet = "taskdependinoutset",
    }
    /// Whether a private copy starts with the original's value.
    Privacy = "omp.data_sharing_type" { Private = "private", Firstprivate = "firstprivate" }
    /// The kind of a reduction.
    ReductionModifier = "omp.reduction_modifier" { Default = "defaultmod", InScan = "inscan", Task = "task" }
    /// The threads that an `omp.loop` is dealt out to.
    Binding = "omp.bindkind" { Parallel = "parallel", Teams = "teams", Thread = "thread" }
}

/// An `array<i1: ...>`; absent when it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags<'ir>(Option<Attr<'ir>>);

impl Flags<'_> {
    /// Whether the flag at `index` is there and set.
    pub fn get(self, index: usize) -> bool {
        self.0.and_then(Attr::as_bools).is_some_and(|flags| flags.get(index) == Some(&true))
    }
}

impl<'ir> AttrValue<'ir> for Flags<'ir> {
    const DESCRIPTION: &'static str = "an array of flags";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        Some(Self(Some(attr)))
    }

    fn to_attr(&self, _: Context<'ir>) -> Option<Attr<'ir>> {
        self.0
    }

    fn absent() -> Option<Self> {
        Some(Self(None))
    }
}

/// An array with one entry for each variable of a clause; absent when it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct List<'ir>(Option<Attr<'ir>>);

impl<'ir> List<'ir> {
    /// The entries.
    pub fn items(self) -> Vec<Attr<'ir>> {
        self.0.and_then(Attr::as_array).unwrap_or_default()
    }
}

impl<'ir> AttrValue<'ir> for List<'ir> {
    const DESCRIPTION: &'static str = "an array";

    fn from_attr(attr: Attr<'ir>) -> Option<Self> {
        Some(Self(Some(attr)))
    }

    fn to_attr(&self, _: Context<'ir>) -> Option<Attr<'ir>> {
        self.0
    }

    fn absent() -> Option<Self> {
        Some(Self(None))
    }
}
