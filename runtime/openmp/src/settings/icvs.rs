//! OpenMP's internal control variables (ICVs) that each task has a copy of. Numbers are those of omp.h.

pub const MAX_ACTIVE_LEVELS: u8 = u8::MAX;
/// The thread limit when there is none.
pub const UNLIMITED: u32 = i32::MAX as u32;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Icvs {
    pub team_size: u32,
    pub thread_limit: u32,
    pub schedule: Schedule,
    pub default_device: i32,
    pub allocator: usize,
    pub max_active_levels: u8,
    pub dynamic: bool,
    pub binding: Binding,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Binding {
    False = 0,
    True = 1,
    Primary = 2,
    Close = 3,
    Spread = 4,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Static = 1,
    Dynamic = 2,
    Guided = 3,
    Auto = 4,
}

/// What `schedule(runtime)` means.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Schedule {
    pub kind: Kind,
    pub monotonic: bool,
    /// Zero for one block for each thread.
    pub chunk: u32,
}

impl Schedule {
    pub const DEFAULT: Self = Self { kind: Kind::Dynamic, monotonic: false, chunk: 1 };
    /// The modifier's bit in `omp_sched_t`.
    pub const MONOTONIC: u32 = 1 << 31;

    /// A chunk of zero asks for the kind's default.
    pub fn new(kind: Kind, monotonic: bool, chunk: u32) -> Self {
        Self { kind, monotonic, chunk: chunk.max(matches!(kind, Kind::Dynamic | Kind::Guided).into()) }
    }
}

impl Kind {
    /// The kind in an `omp_sched_t`.
    pub fn from_code(code: u32) -> Option<Self> {
        [Self::Static, Self::Dynamic, Self::Guided, Self::Auto]
            .into_iter()
            .find(|&kind| kind as u32 == code & !Schedule::MONOTONIC)
    }
}
