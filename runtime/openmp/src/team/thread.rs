//! Each thread's own state, from its first call until it exits or the process forks.

use core::cell::{Cell, RefCell};
use core::ffi::c_void;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use alloc::vec::Vec;

use super::{Member, Team, region};
use crate::memory::Link;
use crate::os::tls;
use crate::settings::icvs::Icvs;
use crate::settings::settings;
use crate::sync::padded::Padded;
use crate::sync::platform::AWAKE_WORKERS;

/// The locks of unnamed `critical` constructs, and of atomics that the hardware lacks.
pub static CRITICAL_LOCK: Padded<AtomicU32> = Padded(AtomicU32::new(0));
pub static ATOMIC_LOCK: Padded<AtomicU32> = Padded(AtomicU32::new(0));

#[derive(Default)]
pub struct Thread {
    /// Idle teams that this thread leads: those without workers, then those with. Each list is a stack, so a region
    /// gets the threads, and with them the `threadprivate` data, of the last one at its depth.
    spare_teams: [RefCell<Vec<Link<Team>>>; 2],
    pub(super) bound_place: Cell<Option<u32>>,
}

impl Thread {
    pub(super) fn take_team(thread: Link<Self>, with_workers: bool) -> Link<Team> {
        let spare = thread.spare_teams[usize::from(with_workers)].borrow_mut().pop();
        spare.unwrap_or_else(|| Team::new(thread))
    }

    pub(super) fn keep_team(&self, team: Link<Team>) {
        if team.is_stranded.load(Relaxed) {
            return;
        }
        self.spare_teams[usize::from(team.setup().members.len() > 1)].borrow_mut().push(team);
    }

    /// Frees the idle teams that the calling thread leads, and ends their workers.
    pub fn release_teams(&self) {
        for team in self.spare_teams.iter().flat_map(RefCell::take) {
            // SAFETY: a spare team is between regions, and this was the last link to it.
            unsafe { Team::disband(team) };
        }
    }
}

/// The calling thread, as a member of its innermost team.
#[inline]
pub fn current() -> Link<Member> {
    existing().unwrap_or_else(adopt)
}

/// Like [`current`], but `None` in a thread that has not needed any state yet.
#[inline]
pub fn existing() -> Option<Link<Member>> {
    // SAFETY: the slot holds only a member of a running region.
    unsafe { Link::from_raw(tls::get().cast()) }
}

/// The calling task's ICVs. Unlike [`current`], it allocates nothing.
#[inline]
pub fn existing_icvs() -> Icvs {
    existing().map_or_else(|| settings().icvs, |member| member.icvs())
}

#[inline]
pub(super) fn set_current(member: Option<Link<Member>>) {
    tls::set(member.map_or(core::ptr::null_mut(), Link::as_ptr).cast());
}

static EXIT_KEY: AtomicU32 = AtomicU32::new(u32::MAX);

/// Has the runtime hear of each thread's exit, and of each fork.
pub fn install_hooks() {
    static mut HOOKS: libc::pthread_once_t = libc::PTHREAD_ONCE_INIT;
    extern "C" fn install() {
        let mut key = 0;
        // SAFETY: both handlers stay loaded. Without a key, an exiting thread only leaks its teams.
        unsafe {
            if libc::pthread_key_create(&mut key, Some(on_exit)) == 0 {
                EXIT_KEY.store(key, Relaxed);
            }
            libc::pthread_atfork(None, None, Some(in_forked_child));
        }
    }
    // SAFETY: only `pthread_once` touches `HOOKS`.
    unsafe { libc::pthread_once(&raw mut HOOKS, install) };
}

/// Makes a thread that we did not create an initial thread.
#[cold]
fn adopt() -> Link<Member> {
    let member = region::begin_initial(Link::leak(Thread::default()));
    install_hooks();
    // SAFETY: an invalid key is refused.
    unsafe {
        libc::pthread_setspecific(EXIT_KEY.load(Relaxed), member.as_ptr().cast());
    }
    member
}

extern "C" fn on_exit(initial: *mut c_void) {
    // A thread that exits inside a region leaves others using its state.
    let Some(member) = existing().filter(|member| member.as_ptr() == initial.cast()) else { return };
    let thread = member.thread;
    region::end_initial(member, None);
    thread.release_teams();
    // SAFETY: `adopt` leaked it, and the teams that linked to it are gone.
    unsafe { thread.destroy() };
}

static HAS_TASKS_AT_EXIT: AtomicBool = AtomicBool::new(false);

/// A task outside any region may wait for an event, and has no barrier ahead of it but the end of the program.
#[cold]
pub fn finish_tasks_at_exit() {
    extern "C" fn at_exit() {
        if HAS_TASKS_AT_EXIT.load(Relaxed) {
            finish_tasks();
        }
    }
    if !HAS_TASKS_AT_EXIT.swap(true, Relaxed) {
        // SAFETY: the handler stays loaded.
        unsafe { libc::atexit(at_exit) };
    }
}

/// For an exit that must not wait: after an error, or in a child, where nobody would fulfil an event.
pub fn forget_tasks_at_exit() {
    HAS_TASKS_AT_EXIT.store(false, Relaxed);
}

/// Completes the calling thread's tasks, if it is outside every region and task.
pub fn finish_tasks() {
    if let Some(member) = existing().filter(|member| member.team.region().level == 0 && !member.task().is_explicit()) {
        member.finish_descendants();
    }
}

/// Only the forking thread exists in the child. Its workers are forgotten, and the next region makes new ones.
extern "C" fn in_forked_child() {
    AWAKE_WORKERS.store(0, Relaxed);
    CRITICAL_LOCK.store(0, Relaxed);
    ATOMIC_LOCK.store(0, Relaxed);
    forget_tasks_at_exit();
    for member in core::iter::successors(existing(), |member| member.team.region().parent) {
        member.team.is_stranded.store(member.team.size() > 1, Relaxed);
    }
    if let Some(member) = existing()
        && let Ok(mut teams) = member.thread.spare_teams[1].try_borrow_mut()
    {
        teams.clear();
    }
}
