//! Beginning and ending parallel regions.

use core::ffi::c_void;
use core::sync::atomic::Ordering::Relaxed;

use super::placement::Placement;
use super::thread::{Thread, current, set_current};
use super::worker::{self, Job};
use super::{Body, ContentionGroup, Member, Team};
use crate::memory::Link;
use crate::os::float::FloatState;
use crate::settings::icvs::{Binding, Icvs, UNLIMITED};
use crate::settings::settings;
use crate::task::Group;
use crate::traps::{self, Call};
use crate::workshare::Loop;
use crate::{affinity_format, os};

/// Everything that a region's members share, but its code and data.
#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub size: u32,
    pub level: u32,
    pub active_level: u32,
    /// The member that met the construct. `None` for an initial team.
    pub parent: Option<Link<Member>>,
    /// `None` for an initial team, which holds the group itself.
    pub(super) contention_group: Option<Link<ContentionGroup>>,
    /// The call that catches its traps. It is not read between regions.
    pub(super) call: Option<Link<Call>>,
    icvs: Icvs,
    binding: Binding,
    parent_placement: Placement,
    extras: Extras,
}

/// What a combined construct adds to a region.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Extras {
    /// A loop that every member is inside from the start.
    pub first_loop: Option<Loop>,
    /// Holds the region's task reductions.
    pub group: Option<Link<Group>>,
}

impl Region {
    pub(super) fn initial() -> Self {
        Self {
            size: 1,
            level: 0,
            active_level: 0,
            parent: None,
            contention_group: None,
            call: None,
            icvs: settings().icvs,
            binding: Binding::False,
            parent_placement: Placement::initial(),
            extras: Extras::default(),
        }
    }

    pub(super) fn placement_of(&self, number: u32) -> Placement {
        self.parent_placement.of_member(self.binding, number, self.size)
    }
}

/// A team with its threads ready, whose region has not begun.
pub struct Recruited {
    parent: Link<Member>,
    team: Link<Team>,
    pub size: u32,
}

/// Finds the threads for a region. `requested` is its `num_threads` clause, or zero.
#[inline]
pub fn recruit(requested: u32) -> Recruited {
    let parent = current();
    let icvs = parent.icvs();
    let mut wanted = if requested == 0 { icvs.team_size } else { requested };
    if parent.team.region().active_level >= icvs.max_active_levels.into() {
        wanted = 1;
    }
    if icvs.dynamic {
        wanted = wanted.min(settings().usable_cpus);
    }
    let limited = icvs.thread_limit != UNLIMITED;
    if limited {
        let granted = |busy: u32| (wanted - 1).min((icvs.thread_limit - 1).saturating_sub(busy));
        let busy = parent.contention_group().workers.fetch_update(Relaxed, Relaxed, |busy| Some(busy + granted(busy)));
        wanted = 1 + busy.map_or(0, granted);
    }
    let team = Thread::take_team(parent.thread, wanted > 1);
    // SAFETY: we lead the team, and it is between regions.
    let size = unsafe { worker::hire(team, wanted) };
    if limited {
        parent.contention_group().workers.fetch_sub(wanted - size, Relaxed);
    }
    Recruited { parent, team, size }
}

impl Recruited {
    /// Starts `body` on the workers and makes the caller member 0, which must run it too and then call [`end`].
    ///
    /// # Safety
    /// `body(data)` must be safe to call from every member until [`end`] returns.
    #[inline]
    pub unsafe fn begin(self, body: Body, data: *mut c_void, clause: Option<Binding>, extras: Extras) {
        let Self { parent, team, size } = self;
        let (outer, inherited) = (parent.team.region(), parent.icvs());
        let level = outer.level + 1;
        let region = Region {
            size,
            level,
            active_level: outer.active_level + u32::from(size > 1),
            parent: Some(parent),
            contention_group: Some(parent.contention_group()),
            call: traps::current_call(),
            icvs: Icvs {
                team_size: settings().team_sizes.get(level as usize).copied().unwrap_or(inherited.team_size),
                binding: settings().bindings.get(level as usize).copied().unwrap_or(inherited.binding),
                ..inherited
            },
            binding: clause.filter(|_| inherited.binding != Binding::False).unwrap_or(inherited.binding),
            parent_placement: parent.placement.get(),
            extras,
        };
        let leader = install(team, region);
        leader.thread.bind(os::this_thread, region.parent_placement);
        let job = Job { body, data, epoch: leader.epoch.get() + 1, float_mode: FloatState::current().mode() };
        worker::start_children(&leader, job);
        enter(leader, job.epoch);
    }
}

/// Gives an idle team its next region, and returns its leader.
#[inline]
fn install(team: Link<Team>, region: Region) -> Link<Member> {
    // SAFETY: only the leader has an idle team in hand.
    unsafe {
        if team.size() != region.size || team.saw_cancellation() {
            team.restart(region.size);
        }
        // A write would take these lines out of every worker's cache.
        if *team.region() != region {
            team.change_setup(|setup| setup.region = region);
        }
    }
    team.members()[0]
}

/// Makes the calling thread `member` of the region that its team has begun.
#[inline]
pub(super) fn enter(member: Link<Member>, epoch: u64) {
    let region = member.team.region();
    set_current(Some(member));
    member.epoch.set(epoch);
    member.placement.set(region.placement_of(member.number));
    member.begin_implicit_task(region.icvs, region.extras.group);
    if let Some(first_loop) = &region.extras.first_loop {
        member.begin_loop(first_loop, Default::default());
    }
    if settings().display_affinity && region.level > 0 {
        let state = Some((region.level, region.size, member.placement.get().place));
        if member.displayed.replace(state) != state {
            affinity_format::display(b"");
        }
    }
}

/// For the leader: waits for the other members and for all tasks, and returns to the enclosing region.
#[inline]
pub fn end() {
    let leader = current();
    let Region { size, parent, icvs, .. } = *leader.team.region();
    worker::join(&leader);
    if icvs.thread_limit != UNLIMITED {
        leader.contention_group().workers.fetch_sub(size - 1, Relaxed);
    }
    set_current(parent);
    leader.thread.keep_team(leader.team);
}

/// Makes the caller, whose state is `thread`, the initial thread of a new contention group.
pub fn begin_initial(thread: Link<Thread>) -> Link<Member> {
    let mut region = Region::initial();
    region.parent_placement.place = thread.bound_place.get().or(region.parent_placement.place);
    let member = install(Thread::take_team(thread, false), region);
    member.team.contention_group.team_number.set(0);
    member.team.contention_group.last_team.set(0);
    enter(member, member.epoch.get() + 1);
    member
}

/// Undoes [`begin_initial`] once its tasks are done, and goes on as `outer`.
pub fn end_initial(member: Link<Member>, outer: Option<Link<Member>>) {
    worker::join(&member);
    set_current(outer);
    member.thread.keep_team(member.team);
}
