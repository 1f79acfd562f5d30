//! Nests in the JIT, where the built-in OpenMP runtime supplies the settings, and the process may have another.

use core::ffi::c_void;
use core::mem::transmute;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::OnceLock;

use super::catching::{self, Catcher};
use super::team::{Body, Counter, Member, Room, Team};
use crate::os::cpus::CpuSet;
use crate::os::float::FloatState;
use crate::settings::settings;
use crate::sync::event::Event;
use crate::sync::platform::AtomicU32;
use crate::team::placement::Placement;
use crate::team::thread::{existing, existing_icvs};

type Parallel = unsafe extern "C" fn(extern "C" fn(&Visit<'_>), &Visit<'_>, u32, u32);
type Query = extern "C" fn() -> i32;

/// An OpenMP runtime with GCC's ABI that is not the built-in one.
#[derive(Clone, Copy)]
pub struct OtherRuntime {
    parallel: Parallel,
    level: Query,
    max_threads: Query,
    team_size: Query,
    number: Query,
    /// Only LLVM's runtime has it. That one starts at the first query, but not at this.
    known_threads: Option<Query>,
}

/// The first other runtime that was seen, and the first that was to run nests.
static NEIGHBOUR: OnceLock<OtherRuntime> = OnceLock::new();
static LENDER: OnceLock<OtherRuntime> = OnceLock::new();
/// In a child of `fork`, GCC's runtime waits for threads that are gone. Nests there take our own.
static IS_FORKED: AtomicBool = AtomicBool::new(false);

impl OtherRuntime {
    /// The runtime whose functions `find` finds.
    ///
    /// # Safety
    /// They must be OpenMP's, and stay loaded.
    pub unsafe fn find(find: impl Fn(&str) -> Option<usize>) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe {
            let query = |name| find(name).map(|address| transmute::<usize, Query>(address));
            Some(Self {
                parallel: transmute::<usize, Parallel>(find("GOMP_parallel")?),
                level: query("omp_get_level")?,
                max_threads: query("omp_get_max_threads")?,
                team_size: query("omp_get_num_threads")?,
                number: query("omp_get_thread_num")?,
                known_threads: query("__kmpc_global_num_threads"),
            })
        }
    }

    /// From now on, a nest inside one of its regions gets no threads.
    pub fn respect(self) {
        NEIGHBOUR.get_or_init(|| self);
    }

    /// As [`symbol`], for nests that run on this runtime's threads.
    pub fn symbol(self, name: &str) -> Option<*const ()> {
        LENDER.get_or_init(|| self);
        match name {
            "skewer_nest_threads" => Some(borrowed_threads as *const ()),
            "skewer_nest_run" => Some(run_on_borrowed_threads as *const ()),
            _ => symbol(name),
        }
    }
}

/// The address of the entry point called `name`.
pub fn symbol(name: &str) -> Option<*const ()> {
    Some(match name {
        "skewer_nest_threads" => super::skewer_nest_threads as *const (),
        "skewer_nest_run" => super::skewer_nest_run as *const (),
        "skewer_nest_barrier" => super::skewer_nest_barrier as *const (),
        "skewer_nest_next" => super::skewer_nest_next as *const (),
        "skewer_nest_pipeline" => super::skewer_nest_pipeline as *const (),
        "skewer_nest_wait" => super::skewer_nest_wait as *const (),
        "skewer_nest_post" => super::skewer_nest_post as *const (),
        _ => return None,
    })
}

pub(crate) fn handle_forks() {
    extern "C" fn in_child() {
        IS_FORKED.store(true, Relaxed);
    }
    super::pool::handle_forks();
    // SAFETY: the handler only stores a flag.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Whether the function at `address` is one that calls a nest's body directly, with nothing to drop, if it has no team.
pub(crate) fn starts_nests(address: *const ()) -> bool {
    [super::skewer_nest_run as *const (), run_on_borrowed_threads as *const ()].contains(&address)
}

pub(super) fn is_in_region() -> bool {
    existing().is_some_and(|member| member.team.region().level > 0)
        || NEIGHBOUR
            .get()
            .is_some_and(|other| other.known_threads.is_none_or(|known| known() > 0) && (other.level)() > 0)
}

pub(super) fn team_size() -> u32 {
    let icvs = existing_icvs();
    icvs.team_size.min(icvs.thread_limit).min(if icvs.dynamic { settings().usable_cpus } else { u32::MAX })
}

pub(super) fn stack_size() -> Option<usize> {
    settings().stack_size
}

pub(super) fn place_of(member: usize) -> Option<CpuSet> {
    let placement = Placement::initial().of_member(existing_icvs().binding, member as u32, team_size());
    Some(settings().places[placement.place? as usize])
}

/// A nest on another runtime's team, whose size is known only inside the region.
struct Visit<'a> {
    lender: OtherRuntime,
    catcher: Catcher,
    body: Body,
    record: *mut c_void,
    float: FloatState,
    float_flags: AtomicU32,
    event: &'a Event,
    counters: &'a [Counter],
    team: OnceLock<Team<'a>>,
}

extern "C" fn borrowed_threads() -> u32 {
    if IS_FORKED.load(Relaxed) {
        return super::skewer_nest_threads();
    }
    LENDER.get().filter(|lender| (lender.level)() == 0).map_or(1, |lender| (lender.max_threads)() as u32)
}

unsafe extern "C" fn run_on_borrowed_threads(body: Body, record: *mut c_void, wants_team: u32) {
    if IS_FORKED.load(Relaxed) {
        // SAFETY: as for a nest on our own threads.
        return unsafe { super::skewer_nest_run(body, record, wants_team) };
    }
    let (size, float, mut counters) = (borrowed_threads(), FloatState::current(), Vec::new());
    let has_team = wants_team != 0 && size > 1 && !float.traps() && counters.try_reserve(2 * size as usize).is_ok();
    let Some(&lender) = LENDER.get().filter(|_| has_team) else {
        // That call may leave, which drops nothing.
        drop(counters);
        // SAFETY: as for a nest on our own threads.
        return unsafe { super::skewer_nest_run(body, record, 0) };
    };
    counters.resize_with(2 * size as usize, Counter::default);
    let (event, float_flags, team) = (&Event::default(), AtomicU32::new(0), OnceLock::new());
    let visit = Visit {
        lender,
        catcher: Catcher::current(),
        body,
        record,
        float,
        float_flags,
        event,
        counters: &counters,
        team,
    };
    // SAFETY: the ABI. The visit outlives the region.
    unsafe { (lender.parallel)(take_part, &visit, size, 0) };
    FloatState::raise(visit.float_flags.into_inner());
    drop(counters);
    catching::leave_if_trapped();
}

extern "C" fn take_part(visit: &Visit<'_>) {
    let team = visit.team.get_or_init(|| {
        let (steps_done, barrier_groups) = visit.counters.split_at((visit.lender.team_size)() as usize - 1);
        Team::new(Room { event: visit.event, barrier_groups, steps_done, first_step: 0 })
    });
    let (number, own) = ((visit.lender.number)() as usize, FloatState::current());
    if number > 0 {
        visit.float.install();
    }
    // SAFETY: the promise made to `run_on_borrowed_threads`.
    unsafe { visit.catcher.run(visit.body, &mut Member::new(team, number), visit.record) };
    if number > 0 {
        visit.float_flags.fetch_or(FloatState::raised(), Relaxed);
        own.install();
    }
}
