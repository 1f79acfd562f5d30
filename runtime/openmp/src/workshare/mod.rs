//! Work-sharing constructs, and the state that a team shares for each.
//!
//! The shares form a chain, in the order in which every member meets the constructs. The first to reach one adds its
//! share, and the last to move past a share retires it. So `nowait` lets a member run any distance ahead.

mod doacross;
mod loops;
pub mod space;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::{Cell, UnsafeCell};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

use self::doacross::Doacross;
use self::loops::Cursor;
pub use self::loops::{Clauses, Loop, Policy};
use crate::memory::{Buffer, Link};
use crate::sync::padded::Padded;
use crate::sync::ranges::StealableRange;
use crate::team::{Member, Team};

/// Lives until every member has entered the next one.
#[derive(Default)]
struct Share {
    next: Successor,
    /// How many members have entered the next share.
    left: AtomicU32,
    /// How many chunks have been handed out.
    issued: Padded<AtomicU64>,
    last_chunk_taken: AtomicBool,
    /// The first iteration of the chunk that may run its `ordered` regions.
    turn: Padded<AtomicU64>,
    /// Each member's batch of a nonmonotonic loop.
    batches: Vec<Padded<StealableRange>>,
    doacross: Option<Doacross>,
    /// Memory that compiled code asked for.
    scratch: Option<Buffer>,
    /// Shared with each member's task group, because a `scope` outlasts the constructs inside it.
    reduction_copies: Option<Arc<[Buffer]>>,
}

#[derive(Default)]
struct Successor {
    claimed: AtomicBool,
    share: AtomicPtr<Share>,
}

/// A team's start of the chain, and one retired share that is kept to save an allocation.
#[derive(Default)]
pub struct SpareShare {
    first: Successor,
    retired: AtomicPtr<Share>,
}

#[derive(Default)]
pub struct MemberShares {
    current: Cell<Option<Link<Share>>>,
    entered: Cell<u64>,
    cursor: UnsafeCell<Cursor>,
}

impl Member {
    /// Moves on to the next share. The first member to get there calls `prepare` on it.
    fn enter_share(&self, prepare: impl FnOnce(&mut Share)) -> Link<Share> {
        let (team, previous) = (&*self.team, self.shares.current.get());
        let successor = previous.as_deref().map_or(&team.spare_share.first, |previous| &previous.next);
        if !successor.claimed.load(Relaxed) && !successor.claimed.swap(true, Relaxed) {
            let share = team.spare_share.take();
            // SAFETY: nobody else can reach the share until it is published.
            prepare(unsafe { &mut *share });
            successor.share.store(share, Release);
            team.event.notify();
        } else {
            team.wait_until(|| !successor.share.load(Acquire).is_null());
        }
        // SAFETY: it is published, and cannot be retired before we leave it.
        let share = unsafe { Link::from_raw(successor.share.load(Acquire)).unwrap_unchecked() };
        self.shares.current.set(Some(share));
        self.shares.entered.set(self.shares.entered.get() + 1);
        if let Some(previous) = previous
            && previous.left.fetch_add(1, AcqRel) + 1 == team.size()
        {
            // SAFETY: every member has left it.
            unsafe { team.spare_share.retire(previous) };
        }
        share
    }
}

impl SpareShare {
    fn take(&self) -> *mut Share {
        let retired = self.retired.swap(null_mut(), Acquire);
        if retired.is_null() { Link::leak(Share::default()).as_ptr() } else { retired }
    }

    /// # Safety
    /// Nobody may use `share` again.
    unsafe fn retire(&self, share: Link<Share>) {
        // SAFETY: both this share and the one that it displaces are ours alone.
        unsafe {
            let blank = &mut *share.as_ptr();
            *blank = Share { batches: core::mem::take(&mut blank.batches), ..Share::default() };
            if let Some(displaced) = Link::from_raw(self.retired.swap(share.as_ptr(), AcqRel)) {
                displaced.destroy();
            }
        }
    }
}

/// Frees the team's chain of shares, wherever in it the members stopped.
///
/// # Safety
/// Only for the leader, between regions.
pub unsafe fn discard_shares(team: &Team) {
    let SpareShare { first, retired } = &*team.spare_share;
    let hindmost = team.members().iter().min_by_key(|member| member.shares.entered.get());
    let oldest =
        hindmost.and_then(|member| member.shares.current.get()).map_or(first.share.load(Relaxed), Link::as_ptr);
    for mut chain in [oldest, retired.swap(null_mut(), Relaxed)] {
        // SAFETY: no share from the hindmost member's onwards has been retired, and no member is running.
        while let Some(share) = unsafe { Link::from_raw(chain) } {
            chain = share.next.share.load(Relaxed);
            // SAFETY: as above.
            unsafe { share.destroy() };
        }
    }
    first.claimed.store(false, Relaxed);
    first.share.store(null_mut(), Relaxed);
    for member in team.members() {
        member.shares.current.set(None);
        member.shares.entered.set(0);
        member.with_cursor(|cursor| *cursor = Cursor::default());
    }
}
