//! Handing out the chunks of a loop, and its `ordered` regions.

use core::ffi::c_void;
use core::ops::Range;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::Share;
use super::doacross::Doacross;
use super::space::{Space, even_share};
use crate::memory::{Buffer, Link};
use crate::sync::padded::Padded;
use crate::sync::ranges::StealableRange;
use crate::task::Reductions;
use crate::team::Member;

/// With fewer chunks than this for each member, batches save less than they cost.
const CHUNKS_WORTH_BATCHING: u64 = 16;

#[derive(Clone, Copy, PartialEq, Default)]
pub enum Policy {
    #[default]
    Static,
    /// Dynamic, with each member's chunks in increasing order.
    Monotonic,
    /// Dynamic, in any order.
    Nonmonotonic,
    Guided,
}

#[derive(Clone, Copy, PartialEq, Default)]
pub struct Loop {
    pub space: Space,
    pub policy: Policy,
    /// Zero for the policy's default.
    pub chunk: u64,
    pub ordered: bool,
}

impl Loop {
    pub fn new(space: Space, policy: Policy, chunk: u64) -> Self {
        Self { space, policy, chunk, ordered: false }
    }

    pub fn ordered(self) -> Self {
        Self { ordered: true, ..self }
    }
}

/// The rarer clauses of a work-sharing construct.
#[derive(Default)]
pub struct Clauses<'a> {
    /// The iteration counts of a doacross nest, outermost first.
    pub doacross: &'a [u64],
    pub reductions: Option<Reductions>,
    /// Holds a size, and gets the address of as many zero bytes, the same in every member.
    pub scratch: Option<&'a mut *mut c_void>,
}

/// One member's progress through its current loop.
#[derive(Default)]
pub(super) struct Cursor {
    pub shape: Loop,
    pub share: Option<Link<Share>>,
    /// Zero for a static loop without a chunk size.
    pub chunks: u64,
    /// Static: the number of the next chunk. Nonmonotonic: the size of the next batch.
    next: u64,
    batch: Option<Link<StealableRange>>,
    finished: bool,
    /// The iterations whose turn at `ordered` this member has yet to pass on.
    held: Range<u64>,
    ordered_regions_run: u64,
}

impl Cursor {
    #[inline]
    fn iterations(&self, chunks: Range<u64>) -> Range<u64> {
        let Loop { chunk, space, .. } = self.shape;
        chunks.start * chunk..if chunks.end == self.chunks { space.count } else { chunks.end * chunk }
    }
}

impl Member {
    #[inline]
    pub(super) fn with_cursor<R>(&self, action: impl FnOnce(&mut Cursor) -> R) -> R {
        // SAFETY: one thread at a time uses a member's cells, and no action runs user code or comes back here.
        action(unsafe { &mut *self.shares.cursor.get() })
    }

    pub fn begin_loop(&self, shape: &Loop, clauses: Clauses) {
        let (mut shape, members) = (*shape, u64::from(self.team.size()));
        if shape.policy != Policy::Static {
            shape.chunk = shape.chunk.max(1);
        }
        let chunks = if shape.chunk == 0 { 0 } else { shape.space.count.div_ceil(shape.chunk) };
        let in_order = shape.ordered || !clauses.doacross.is_empty();
        let worth_batching = members > 1 && (members * CHUNKS_WORTH_BATCHING..StealableRange::LIMIT).contains(&chunks);
        if shape.policy == Policy::Nonmonotonic && (in_order || !worth_batching) {
            shape.policy = Policy::Monotonic;
        }
        let batched = shape.policy == Policy::Nonmonotonic;
        // Cancellation can leave chunks in a batch, and its memory will be reused.
        if let Some(batch) = self.with_cursor(|cursor| cursor.batch.take()) {
            batch.set(0..0);
        }
        let is_shared =
            shape.policy != Policy::Static || in_order || clauses.reductions.is_some() || clauses.scratch.is_some();
        let share = is_shared.then(|| {
            self.enter_share(|share| {
                if batched {
                    share.batches.resize_with(members as usize, Padded::default);
                }
                share.doacross = Doacross::new(clauses.doacross, &shape, chunks, members);
                share.scratch = clauses.scratch.as_deref().map(|size| Buffer::zeroed(size.addr(), 64));
                share.reduction_copies = clauses.reductions.map(|it| it.allocate(self.team.size()).into());
            })
        });
        if let Some(share) = share {
            if let (Some(address), Some(scratch)) = (clauses.scratch, &share.scratch) {
                *address = scratch.start().cast();
            }
            if let (Some(reductions), Some(copies)) = (clauses.reductions, &share.reduction_copies) {
                reductions.attach(copies, self.team.size());
                self.begin_group(Some(copies.clone())).reductions.set(Some(reductions));
            }
        }
        // SAFETY: the link is dropped above, before this member leaves the share.
        let batch = share.filter(|_| batched).map(|share| unsafe { Link::to(&*share.batches[self.number as usize]) });
        let next = if batched { 1 } else { self.number.into() };
        self.with_cursor(|cursor| *cursor = Cursor { shape, share, chunks, next, batch, ..Cursor::default() });
    }

    /// The bounds of this member's next chunk.
    #[inline]
    pub fn next_chunk(&self) -> Option<[u64; 2]> {
        self.with_cursor(|cursor| match cursor.batch.and_then(|batch| batch.take()) {
            Some(chunk) => Some(cursor.shape.space.bounds(cursor.iterations(chunk..chunk + 1))),
            None => self.next_unbatched(cursor).map(|iterations| cursor.shape.space.bounds(iterations)),
        })
    }

    #[inline(never)]
    fn next_unbatched(&self, cursor: &mut Cursor) -> Option<Range<u64>> {
        self.pass_turn(cursor);
        if cursor.finished {
            return None;
        }
        let (members, total) = (u64::from(self.team.size()), cursor.chunks);
        let one = |chunk: u64| (chunk < total).then(|| chunk..chunk + 1);
        let chunks = match cursor.shape.policy {
            Policy::Static if cursor.shape.chunk == 0 => {
                cursor.finished = true;
                let block = even_share(cursor.shape.space.count, members, self.number.into());
                return (!block.is_empty()).then(|| hold(cursor, block));
            }
            Policy::Static => {
                let chunk = cursor.next;
                cursor.next = chunk.saturating_add(members);
                one(chunk)
            }
            Policy::Monotonic => one(cursor.share?.issued.fetch_add(1, Relaxed)),
            Policy::Nonmonotonic => self.refill_batch(cursor).and_then(one),
            Policy::Guided => issue(&*cursor.share?, total, |left| left.div_ceil(members)),
        };
        cursor.finished |= chunks.is_none();
        chunks.map(|chunks| hold(cursor, cursor.iterations(chunks)))
    }

    /// Takes a batch from the shared counter, or else half of another member's, and returns its first chunk.
    ///
    /// Batches start at one chunk and double, so the loop starts in order, and the counter is touched a logarithmic
    /// number of times. Since they can be stolen, no chunk waits while a member is idle. The loop's last chunk stays
    /// out of them: compiled code sets `lastprivate` variables in the thread whose *final* chunk ends the loop.
    fn refill_batch(&self, cursor: &mut Cursor) -> Option<u64> {
        let (share, last, members) = (cursor.share?, cursor.chunks - 1, u64::from(self.team.size()));
        let size = cursor.next;
        cursor.next = (2 * size).min(StealableRange::LIMIT);
        let (before, after) = share.batches.split_at(self.number as usize);
        let batch = issue(&share, last, |left| size.min(left.div_ceil(members)))
            .or_else(|| after.iter().chain(before).find_map(|batch| batch.steal()));
        match batch {
            Some(batch) => {
                cursor.batch?.set(batch.start + 1..batch.end);
                Some(batch.start)
            }
            None => {
                cursor.finished = true;
                (!share.last_chunk_taken.swap(true, Relaxed)).then_some(last)
            }
        }
    }

    pub fn end_loop(&self) {
        self.with_cursor(|cursor| self.pass_turn(cursor));
    }

    pub fn begin_ordered(&self) {
        self.with_cursor(|cursor| self.await_turn(cursor));
    }

    /// An iteration has at most one `ordered` region, so after as many as the chunk has iterations the turn can go.
    pub fn end_ordered(&self) {
        self.with_cursor(|cursor| {
            cursor.ordered_regions_run += 1;
            if cursor.ordered_regions_run == cursor.held.end - cursor.held.start {
                self.pass_turn(cursor);
            }
        });
    }

    fn await_turn(&self, cursor: &Cursor) {
        if let Some(share) = cursor.share.filter(|_| !cursor.held.is_empty()) {
            self.team.wait_until(|| share.turn.load(Acquire) == cursor.held.start || self.team.is_cancelled());
        }
    }

    #[inline]
    fn pass_turn(&self, cursor: &mut Cursor) {
        if let Some(share) = cursor.share.filter(|_| !cursor.held.is_empty()) {
            self.await_turn(cursor);
            share.turn.store(core::mem::take(&mut cursor.held).end, Release);
            self.team.event.notify();
        }
    }
}

fn hold(cursor: &mut Cursor, iterations: Range<u64>) -> Range<u64> {
    if cursor.shape.ordered {
        (cursor.held, cursor.ordered_regions_run) = (iterations.clone(), 0);
    }
    iterations
}

/// Takes the next `size(left)` of the first `total` chunks.
fn issue(share: &Share, total: u64, size: impl Fn(u64) -> u64) -> Option<Range<u64>> {
    let end = |start: u64| start + size(total - start);
    let start = share.issued.fetch_update(Relaxed, Relaxed, |start| (start < total).then(|| end(start))).ok()?;
    Some(start..end(start))
}
