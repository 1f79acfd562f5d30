//! Runs the pieces of a loop on a team.
//!
//! A piece is a run of consecutive iterations. There is one for each thread, so that a thread meets the same data from
//! loop to loop; a long or uneven loop has more, which go to whoever is free. The last piece uses the program's own
//! work arrays, and so leaves them as the serial loop would.
//!
//! A body that meets an address which it was not cleared for stops before it uses it. All that was written is then put
//! back, and the serial loop runs.

use core::ffi::c_void;
use core::ptr::copy_nonoverlapping;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::Relaxed;

use crate::combine;
use crate::decide::Decision;
use crate::footprint::{Axis, Footprint};
use crate::interpret::Totals;
use crate::memory::{List, Outcome, Reader};
use crate::pipeline::{self, Progress};
use crate::plan::{LEAST_WORK, MOST_ARRAYS, Piece, Plan, Role, TERM_BYTES, Verdict, Window};
use crate::private::Extent;

/// From this much work for each thread, balance matters more than which cache has the data.
const LONG_WORK: u64 = 20_000_000;
const PIECES_FOR_A_THREAD: u64 = 16;
const MOST_FIXED_PIECES: u64 = 512;
/// Copies keep their alignment up to this, and share no pair of cache lines.
const LINE: usize = 128;
/// The scratch memory that is kept from one loop to the next, and the most that one may take.
const KEPT_BYTES: usize = 64 << 20;
const MOST_BYTES: usize = 1 << 30;

/// Runs `piece`. Without `windows`, it adds up the piece's terms in the record instead.
pub type Body = unsafe extern "C" fn(record: *mut u64, piece: *mut Piece, windows: *mut Windows);
type Windows = [Window; MOST_ARRAYS];

unsafe extern "C" {
    fn skewer_nest_run(body: unsafe extern "C" fn(&[u64; 2], *mut c_void), job: *mut c_void, wants_team: u32);
    pub safe fn __errno_location() -> *mut i32;
}

pub struct Scratch {
    pieces: List<Piece>,
    windows: List<Windows>,
    progress: List<Progress>,
    bytes: List<u8>,
    /// All zeros between loops.
    bins: List<u8>,
}

pub struct Task<'a> {
    pub plan: &'a Plan,
    pub decision: &'a Decision,
    pub record: *mut u64,
    pub body: Body,
}

struct Job<'a> {
    task: &'a Task<'a>,
    threads: usize,
    piece_count: usize,
    /// If pieces go to whoever is free.
    next_piece: Option<AtomicUsize>,
    pieces: *mut Piece,
    windows: *mut Windows,
    /// For each piece of a pipeline, and otherwise empty.
    progress: &'a [Progress],
    /// How many strips of columns a piece runs in turn.
    strips: u64,
    /// Each thread has `copy_bytes` of `copies`, and `bin_bytes` of `bins`. The originals are saved after the last copy.
    copies: *mut u8,
    copy_bytes: usize,
    bins: *mut u8,
    bin_bytes: usize,
    /// Each iteration has `saved_bytes` of `saved`, and `term_bytes` of `terms`.
    saved: *mut u8,
    saved_bytes: usize,
    terms: *mut u8,
    term_bytes: usize,
}

fn padded([start, end]: [i64; 2]) -> usize {
    ((end - start) as usize).next_multiple_of(LINE) + 2 * LINE
}

/// Where run `index` starts and ends, of `parts` nearly equal ones.
fn part(count: u64, parts: u64, index: u64) -> [u64; 2] {
    [index, index + 1].map(|index| index * (count / parts) + index * (count % parts) / parts)
}

impl Scratch {
    pub const EMPTY: Self = Self {
        pieces: List::EMPTY,
        windows: List::EMPTY,
        progress: List::EMPTY,
        bytes: List::EMPTY,
        bins: List::EMPTY,
    };

    /// Runs the loop, and leaves the carried variables in the record. After an error, nothing has changed.
    ///
    /// # Safety
    /// The decision is the one for this record, and the body is the plan's.
    pub unsafe fn run(&mut self, task: &Task<'_>, threads: u32) -> Outcome {
        let job = self.prepare(task, threads.into())?;
        let errno = __errno_location();
        // SAFETY: the job's memory is reserved, and the decision shows that its pieces are independent.
        let outcome = unsafe {
            let before = *errno;
            job.exchange_work_arrays(false);
            skewer_nest_run(work, (&raw const job).cast_mut().cast(), 1);
            *errno = before;
            job.finish()
        };
        self.bytes.release_above(KEPT_BYTES);
        self.bins.release_above(KEPT_BYTES);
        outcome
    }

    fn prepare<'a>(&mut self, task: &'a Task<'a>, threads: u64) -> Outcome<Job<'a>> {
        let Decision { totals, extents, saved, .. } = task.decision;
        let threads = threads.min(totals.count).min(totals.work / (LEAST_WORK / 3));
        let is_balanced = totals.work / threads >= if totals.is_uneven { LEAST_WORK * 4 } else { LONG_WORK };
        let piece_count = match task.plan.is_relaxed {
            true if task.plan.is_pipeline => {
                2 << (totals.work / (LEAST_WORK * 4)).clamp(1, MOST_FIXED_PIECES / 8).ilog2()
            }
            true => 1 << (totals.work / (LEAST_WORK / 8)).min(MOST_FIXED_PIECES).ilog2(),
            false if is_balanced => threads * PIECES_FOR_A_THREAD,
            false => threads,
        };
        let piece_count = piece_count.min(totals.count) as usize;
        let threads = threads.min(piece_count as u64);
        let (threads, count) = (threads as usize, totals.count as usize);
        let (mut copy_bytes, mut bin_bytes, mut reader) = (0, 0, Reader::default());
        for (array, extent) in task.plan.arrays.iter().zip(extents) {
            let [start, end] = extent.inherited;
            match array.role {
                Role::Private if start < end && !reader.can_read(start, end - start) => return Err(Verdict::Unbounded),
                Role::Private => copy_bytes += padded(extent.span),
                Role::Bins if extent.span[0] % i64::from(array.width) != 0 => return Err(Verdict::Unbounded),
                Role::Bins => bin_bytes += 2 * padded(extent.span),
                Role::Shared => {}
            }
        }
        let size = |each: &Footprint| {
            each.axes.iter().fold(each.bytes as usize, |size, axis| size.saturating_mul(axis.last as usize + 1))
        };
        let saved_bytes = saved.iter().map(size).fold(0, usize::saturating_add);
        let term_bytes = (totals.terms as usize).saturating_mul(TERM_BYTES);
        let for_iterations = saved_bytes.saturating_add(term_bytes).saturating_mul(count);
        if for_iterations > MOST_BYTES || for_iterations > KEPT_BYTES && for_iterations as u64 > totals.work / 32 {
            return Err(Verdict::NoMemory);
        }
        let copies = self.bytes.reserve((threads + 1) * copy_bytes + for_iterations)?;
        let terms = copies.wrapping_add((threads + 1) * copy_bytes);
        let stages = if task.plan.is_pipeline { piece_count } else { 0 };
        let progress = self.progress.reserve(stages)?;
        // SAFETY: there is room, zeros are a value, and only this job uses them.
        let progress = unsafe {
            progress.write_bytes(0, stages);
            core::slice::from_raw_parts(progress, stages)
        };
        let width = if task.plan.is_relaxed { piece_count } else { threads };
        Ok(Job {
            task,
            threads,
            piece_count,
            next_piece: (is_balanced || task.plan.is_pipeline).then_some(AtomicUsize::new(0)),
            pieces: self.pieces.reserve(piece_count)?,
            windows: self.windows.reserve(threads)?,
            progress,
            strips: if task.plan.is_pipeline { pipeline::strips(width as u64, totals.columns) } else { 1 },
            copies,
            copy_bytes,
            bins: self.bins.reserve(threads * bin_bytes)?,
            bin_bytes,
            saved: terms.wrapping_add(term_bytes * count),
            saved_bytes,
            terms,
            term_bytes,
        })
    }

    pub fn release(&mut self) {
        self.pieces.release_above(0);
        self.windows.release_above(0);
        self.progress.release_above(0);
        self.bytes.release_above(0);
        self.bins.release_above(0);
    }
}

/// A team that is smaller than planned has its members stand in for several threads.
unsafe extern "C" fn work(&[number, size]: &[u64; 2], job: *mut c_void) {
    // SAFETY: `run` passes a job that outlives the team, and each piece and each thread's memory has one user.
    unsafe {
        let job: &Job<'_> = &*job.cast();
        let mut thread = number as usize;
        while thread < job.threads {
            let windows = &mut *job.windows.add(thread);
            job.open(thread, windows);
            let mut own = thread * job.piece_count / job.threads..(thread + 1) * job.piece_count / job.threads;
            let free = |next: &AtomicUsize| Some(next.fetch_add(1, Relaxed)).filter(|&piece| piece < job.piece_count);
            while let Some(piece) = job.next_piece.as_ref().map_or_else(|| own.next(), free) {
                job.run_piece(piece, windows);
            }
            thread += size as usize;
        }
    }
}

impl Job<'_> {
    unsafe fn open(&self, thread: usize, windows: &mut Windows) {
        let mut copy = self.copies as usize + thread * self.copy_bytes;
        let mut bins = self.bins as usize + thread * self.bin_bytes;
        for ((window, array), extent) in windows.iter_mut().zip(&self.task.plan.arrays).zip(&self.task.decision.extents)
        {
            let [start, end] = extent.span.map(|address| address as usize);
            *window = Window { start: start as u64, length: end.wrapping_sub(start) as u64, copy: 0, used: 0 };
            if array.role == Role::Bins {
                window.copy = bins as u64;
                bins += 2 * padded(extent.span);
            } else if array.role == Role::Private && start < end {
                let distance = (copy + start % LINE).wrapping_sub(start);
                let [from, to] = extent.inherited.map(|address| address as usize);
                if from < to {
                    // SAFETY: both are in place. The last piece may be writing among these bytes, but none that is used.
                    unsafe {
                        copy_nonoverlapping(from as *const u8, from.wrapping_add(distance) as *mut u8, to - from)
                    };
                }
                window.copy = distance as u64;
                copy += padded(extent.span);
            }
        }
    }

    unsafe fn run_piece(&self, index: usize, windows: &mut Windows) {
        let Totals { count, columns, .. } = self.task.decision.totals;
        let [first, end] = part(count, self.piece_count as u64, index as u64);
        let terms = self.terms as u64 + first * self.term_bytes as u64;
        let mut piece = Piece { first, end, terms, ..Piece::default() };
        let errno = __errno_location();
        // SAFETY: the promise of `run`.
        unsafe {
            self.exchange(&piece, false);
            *errno = 0;
            for strip in 0..self.strips {
                if end == count && strip + 1 == self.strips {
                    self.use_originals(windows);
                }
                piece.columns = part(columns, self.strips, strip);
                pipeline::in_turn(self.progress, index, strip, || {
                    (self.task.body)(self.task.record, &mut piece, windows)
                });
            }
            piece.errno = *errno;
            self.pieces.add(index).write(piece);
        }
    }

    fn use_originals(&self, windows: &mut Windows) {
        for (window, array) in windows.iter_mut().zip(&self.task.plan.arrays) {
            if array.role == Role::Private {
                window.copy = 0;
            }
        }
    }

    /// Saves the program's own work arrays, which the last piece writes, or puts them back.
    unsafe fn exchange_work_arrays(&self, is_back: bool) {
        let mut store = self.copies.wrapping_add(self.threads * self.copy_bytes);
        for (array, Extent { span: [start, end], .. }) in self.task.plan.arrays.iter().zip(&self.task.decision.extents)
        {
            if self.task.plan.may_stop && array.role == Role::Private && start < end {
                // SAFETY: each iteration is sure to write these bytes, and the store has room for them.
                unsafe { exchange(*start, end - start, Axis::default(), &[], &mut store, is_back) };
            }
        }
    }

    /// Saves what `piece` will write, or puts it back.
    unsafe fn exchange(&self, piece: &Piece, is_back: bool) {
        let mut store = self.saved.wrapping_add(piece.first as usize * self.saved_bytes);
        for each in self.task.decision.saved.iter().take_while(|each| each.bytes > 0) {
            let (start, last) = (each.start + each.stride * piece.first as i64, (piece.end - piece.first - 1) as i64);
            // SAFETY: the piece is sure to write these bytes, and the store has room for them.
            unsafe {
                if each.stride == each.bytes && each.axes[0].stride == 0 {
                    exchange(start, each.bytes * (last + 1), Axis::default(), &[], &mut store, is_back);
                } else {
                    exchange(start, each.bytes, Axis { stride: each.stride, last }, &each.axes, &mut store, is_back);
                }
            }
        }
    }

    unsafe fn finish(&self) -> Outcome {
        let Task { plan, record, body, .. } = *self.task;
        // SAFETY: the team has filled these in, and has stopped.
        unsafe {
            let pieces = core::slice::from_raw_parts_mut(self.pieces, self.piece_count);
            let is_done = pieces.iter().all(|piece| piece.is_done != 0);
            for windows in core::slice::from_raw_parts(self.windows, self.threads) {
                for (window, array) in windows.iter().zip(&plan.arrays).filter(|(_, array)| array.role == Role::Bins) {
                    let used = if is_done { window.used.min(window.length) } else { window.length };
                    let own = core::slice::from_raw_parts_mut(window.copy as *mut u8, used as usize + 16);
                    combine::drain_bins(own, array.width.into(), is_done.then_some(window.start as *mut u8));
                }
            }
            if !is_done {
                pieces.iter().for_each(|piece| self.exchange(piece, true));
                self.exchange_work_arrays(true);
                return Err(Verdict::Stopped);
            }
            for (index, &carried) in plan.carried.iter().enumerate().take(plan.carried_count.into()) {
                let word = record.add(plan.keys as usize + index);
                *word = combine::fold(carried, index, *word, pieces);
            }
            for piece in pieces {
                if self.term_bytes > 0 {
                    piece.first = self.terms as u64 + piece.first * self.term_bytes as u64;
                    body(record, piece, core::ptr::null_mut());
                }
                if piece.errno != 0 {
                    *__errno_location() = piece.errno;
                }
            }
        }
        Ok(())
    }
}

unsafe fn exchange(start: i64, bytes: i64, axis: Axis, inner: &[Axis], store: &mut *mut u8, is_back: bool) {
    for step in 0..axis.last + 1 {
        let address = start + step * axis.stride;
        // SAFETY: the caller's promise.
        unsafe {
            match inner.split_first() {
                Some((&next, rest)) if next.stride > 0 => exchange(address, bytes, next, rest, store, is_back),
                _ => {
                    let (from, to) = if is_back { (*store, address as *mut u8) } else { (address as *mut u8, *store) };
                    copy_nonoverlapping(from, to, bytes as usize);
                    *store = store.add(bytes as usize);
                }
            }
        }
    }
}
