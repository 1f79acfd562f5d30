//! A combining tree of counters that only grow, so that nothing is reset between rounds.
//!
//! The last of a group to arrive carries the arrival one level up, and round `r` is open once the root has counted
//! `r` arrivals from each of its children. Nobody arrives for `r + 1` before `r` is open, so rounds never mix below
//! that threshold. Every arrival is an acquire-release addition, which chains each member's earlier writes to the
//! root, where `is_open` acquires them. Up to `FAN_IN` members share the root alone: one addition each.

use core::sync::atomic::Ordering::{AcqRel, Acquire};

use super::padded::Padded;
use super::platform::AtomicU64;

pub struct Barrier<Groups, const FAN_IN: usize = 8> {
    members: usize,
    root_children: u64,
    /// Level by level, from the leaves.
    groups: Groups,
    root: Padded<AtomicU64>,
}

impl<Groups: AsRef<[Padded<AtomicU64>]>, const FAN_IN: usize> Barrier<Groups, FAN_IN> {
    /// `zeros` must supply as many counters as it is asked for, which are fewer than `members`.
    #[inline]
    pub fn new(members: usize, zeros: impl FnOnce(usize) -> Groups) -> Self {
        let (mut width, mut groups) = (members, 0);
        while width > FAN_IN {
            width = width.div_ceil(FAN_IN);
            groups += width;
        }
        Self { members, root_children: width as u64, groups: zeros(groups), root: Padded::default() }
    }

    /// Records that `member` has reached `round`, counted from 1. True for the arrival that opens it.
    #[inline]
    pub fn arrive(&self, member: usize, round: u64) -> bool {
        let (mut index, mut width, mut level_start) = (member, self.members, 0);
        while width > FAN_IN {
            index /= FAN_IN;
            let peers = FAN_IN.min(width - index * FAN_IN) as u64;
            if self.groups.as_ref()[level_start + index].fetch_add(1, AcqRel) + 1 != round * peers {
                return false;
            }
            width = width.div_ceil(FAN_IN);
            level_start += width;
        }
        self.root.fetch_add(1, AcqRel) + 1 == round * self.root_children
    }

    #[inline]
    pub fn is_open(&self, round: u64) -> bool {
        self.root.load(Acquire) >= round * self.root_children
    }
}
