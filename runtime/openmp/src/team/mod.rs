//! Teams of threads, and each thread's state as a member of one.
//!
//! A team belongs to the thread that leads it, and keeps its workers from one region to the next. It lives until that
//! thread exits or pauses the runtime, and its members live as long as it does.

mod abandon;
pub mod placement;
pub mod region;
mod synchronize;
pub mod thread;
mod worker;

use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Relaxed};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

use self::placement::Placement;
use self::region::Region;
use self::thread::Thread;
use self::worker::Mailbox;
use crate::memory::Link;
use crate::settings::icvs::Icvs;
use crate::sync::event::Event;
use crate::sync::padded::Padded;
use crate::sync::platform::Patience;
use crate::task::{MemberTasks, SharedQueue};
use crate::workshare::{MemberShares, SpareShare};

/// An outlined region or task.
pub type Body = unsafe extern "C" fn(*mut c_void);

type Barrier = crate::sync::barrier::Barrier<Vec<Padded<AtomicU64>>>;

fn barrier_of(members: u32) -> Barrier {
    Barrier::new(members as usize, |count| (0..count).map(|_| Padded::default()).collect())
}

/// What the leader may change between regions, and members only read.
struct Setup {
    region: Region,
    /// The leader, then every worker, including those that the current region leaves idle.
    members: Vec<Link<Member>>,
    barrier: Barrier,
    /// Ends a region that had tasks. Cancellation can leave `barrier` half entered.
    last_barrier: Barrier,
}

pub struct Team {
    setup: UnsafeCell<Setup>,
    /// Members sleep on it, whatever they wait for inside a region.
    pub event: Padded<Event>,
    /// Whether a task of this region may outlive the call that created it.
    has_tasks: AtomicBool,
    cancelled: AtomicBool,
    /// Set in a child that was forked inside this team's region, where the other members do not exist.
    is_stranded: AtomicBool,
    /// The barrier round that ends the latest cancelled loop or `sections`.
    cancelled_round: AtomicU64,
    /// How many `single` constructs have been claimed.
    singles: Padded<AtomicU64>,
    copy_private: AtomicPtr<c_void>,
    pub queue: Padded<SharedQueue>,
    pub spare_share: Padded<SpareShare>,
    /// Threads that are inside `omp_fulfill_event` for one of our tasks.
    pub visitors: AtomicU32,
    /// Used in an initial team only.
    pub contention_group: Padded<ContentionGroup>,
}

/// What an initial thread shares with all the threads that descend from it.
#[derive(Default)]
pub struct ContentionGroup {
    /// Counted only under a thread limit.
    workers: AtomicU32,
    pub team_number: Cell<u32>,
    /// The number of teams in the league, less one.
    pub last_team: Cell<u32>,
}

/// Only the member's own thread touches its cells during a region, and only the leader between regions.
pub struct Member {
    pub team: Link<Team>,
    pub number: u32,
    pub thread: Link<Thread>,
    pub placement: Cell<Placement>,
    /// Counts the team's regions.
    epoch: Cell<u64>,
    rounds: Cell<u64>,
    last_rounds: Cell<u64>,
    singles: Cell<u64>,
    /// The level, team size and place that `OMP_DISPLAY_AFFINITY` last showed.
    displayed: Cell<Option<(u32, u32, Option<u32>)>>,
    pub tasks: MemberTasks,
    pub shares: MemberShares,
    mailbox: Mailbox,
}

impl Team {
    /// A team of `thread` alone.
    fn new(thread: Link<Thread>) -> Link<Self> {
        let setup = Setup {
            region: Region::initial(),
            members: Vec::new(),
            barrier: barrier_of(1),
            last_barrier: barrier_of(1),
        };
        let team = Link::leak(Self {
            setup: UnsafeCell::new(setup),
            event: Padded::default(),
            has_tasks: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            is_stranded: AtomicBool::new(false),
            cancelled_round: AtomicU64::new(0),
            singles: Padded::default(),
            copy_private: AtomicPtr::default(),
            queue: Padded::default(),
            spare_share: Padded::default(),
            visitors: AtomicU32::new(0),
            contention_group: Padded::default(),
        });
        let leader = Member::new(team, 0, thread);
        // SAFETY: nobody else knows the team yet.
        unsafe { team.change_setup(|setup| setup.members.push(leader)) };
        team
    }

    #[inline]
    fn setup(&self) -> &Setup {
        // SAFETY: it changes only between regions, when nothing that this returns is in use.
        unsafe { &*self.setup.get() }
    }

    /// # Safety
    /// Only for the leader, between regions.
    unsafe fn change_setup(&self, change: impl FnOnce(&mut Setup)) {
        // SAFETY: idle workers read only their own mailboxes.
        change(unsafe { &mut *self.setup.get() });
    }

    #[inline]
    pub fn region(&self) -> &Region {
        &self.setup().region
    }

    #[inline]
    pub fn size(&self) -> u32 {
        self.region().size
    }

    /// The members of the current region.
    #[inline]
    pub fn members(&self) -> &[Link<Member>] {
        &self.setup().members[..self.size() as usize]
    }

    /// Waits, without running tasks, until `done`. Whoever makes it true must notify `event`.
    #[inline]
    pub fn wait_until(&self, mut done: impl FnMut() -> bool) {
        self.event.wait_for(Patience::in_team(self.size()), || {
            let is_done = done();
            if !is_done {
                self.expect_members();
            }
            is_done.then_some(())
        });
    }

    /// For a member that is about to wait for the others.
    #[inline]
    pub fn expect_members(&self) {
        if self.is_stranded.load(Relaxed) {
            crate::os::abandon(format_args!("a child forked inside a parallel region has no team to wait for"));
        }
    }

    /// Makes every counter start afresh, for a region of `size` members. Regions of one size that run to their end
    /// leave all members in step, and need none of this.
    ///
    /// # Safety
    /// Only for the leader, between regions.
    unsafe fn restart(&self, size: u32) {
        // SAFETY: the caller's promise.
        unsafe {
            crate::workshare::discard_shares(self);
            self.change_setup(|setup| {
                setup.region.size = size;
                setup.barrier = barrier_of(size);
                setup.last_barrier = barrier_of(size);
            });
        }
        self.cancelled.store(false, Relaxed);
        self.cancelled_round.store(0, Relaxed);
        self.singles.store(0, Relaxed);
        for member in self.members() {
            [&member.rounds, &member.last_rounds, &member.singles].iter().for_each(|count| count.set(0));
        }
    }

    /// Ends the workers and frees the team.
    ///
    /// # Safety
    /// Only for the leader, between regions. No link to the team or its members may be used again.
    unsafe fn disband(team: Link<Self>) {
        while team.visitors.load(Acquire) > 0 {
            crate::os::kernel::yield_cpu();
        }
        // SAFETY: the workers have exited before anything that they use is freed.
        unsafe {
            worker::dismiss(&team.setup().members[1..]);
            crate::workshare::discard_shares(&team);
            team.setup().members.iter().for_each(|member| member.destroy());
            team.destroy();
        }
    }
}

impl Member {
    fn new(team: Link<Team>, number: u32, thread: Link<Thread>) -> Link<Self> {
        Link::leak(Self {
            team,
            number,
            thread,
            placement: Cell::default(),
            epoch: Cell::new(0),
            rounds: Cell::new(0),
            last_rounds: Cell::new(0),
            singles: Cell::new(0),
            displayed: Cell::new(None),
            tasks: MemberTasks::new(team),
            shares: MemberShares::default(),
            mailbox: Mailbox::default(),
        })
    }

    /// The current task's ICVs.
    #[inline]
    pub fn icvs(&self) -> Icvs {
        self.task().icvs.get()
    }

    pub fn change_icvs(&self, change: impl FnOnce(&mut Icvs)) {
        let mut icvs = self.icvs();
        change(&mut icvs);
        self.task().icvs.set(icvs);
    }

    pub fn contention_group(&self) -> Link<ContentionGroup> {
        // SAFETY: the initial team outlives the regions inside it.
        self.team.region().contention_group.unwrap_or(unsafe { Link::to(&self.team.contention_group) })
    }
}

/// `member`, or the member that it descends from at nesting `level`.
pub fn ancestor(member: Link<Member>, level: i64) -> Option<Link<Member>> {
    core::iter::successors(Some(member), |member| member.team.region().parent)
        .find(|member| i64::from(member.team.region().level) == level)
}
