//! `SKEWER_REPORT=1`: how often each nest ran, in which version, and for how long.

use core::cell::UnsafeCell;
use core::ffi::{CStr, c_char};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use crate::kernel::{self, Call, Time};
use crate::plan::Site;

const CLOCK: Call = Call(228, 113);
const MONOTONIC: usize = 1;
const MOST_NESTS: usize = 1024;
const LONGEST_NAME: usize = 160;

/// In the order of [`crate::plan::Verdict`], each ending a line.
const VERDICTS: &str = "shared among threads
optimised
serial: too little work
serial: no thread was free
serial: one iteration may touch what another writes
serial: a subscript or a count could not be bounded
serial: it may leave early, or make a call with unknown effects
serial: a work array may carry values from one iteration to the next
serial: a subscript from memory led into an array that it writes, or beyond its bins
serial: testing it costs too much beside its work
serial: it needs too much memory
serial: it calls a function that has unknown effects, or was compiled without the plugin
serial: arrays overlap, a size is out of range, or a condition is not as assumed
serial: arrays or rows overlap, or no gain is expected at these sizes
";
const VERDICT_COUNT: usize = crate::plan::Verdict::HandedBack as usize + 1;

/// It has a copy of the name, since a library may be unloaded before the report.
struct Row {
    name: UnsafeCell<[u8; LONGEST_NAME]>,
    is_named: AtomicBool,
    calls: [AtomicU64; VERDICT_COUNT],
    nanoseconds: [AtomicU64; VERDICT_COUNT],
}

// SAFETY: the name is written by the one thread that takes the row, and is read only once `is_named` is set.
unsafe impl Sync for Row {}

static ROWS: [Row; MOST_NESTS] = [const {
    Row {
        name: UnsafeCell::new([0; LONGEST_NAME]),
        is_named: AtomicBool::new(false),
        calls: [const { AtomicU64::new(0) }; VERDICT_COUNT],
        nanoseconds: [const { AtomicU64::new(0) }; VERDICT_COUNT],
    }
}; MOST_NESTS];
static ROWS_TAKEN: AtomicU32 = AtomicU32::new(0);

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const u8;
}

fn now() -> u64 {
    let mut time = Time::default();
    // SAFETY: the kernel fills in the time.
    unsafe { kernel::call(CLOCK, [MONOTONIC, &raw mut time as usize]) };
    (time.seconds * 1_000_000_000 + time.nanoseconds) as u64
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn skewer_report1_enter(site: &Site) -> u64 {
    // SAFETY: `getenv` takes a C string, and returns one or null.
    let is_asked =
        || unsafe { getenv(c"SKEWER_REPORT".as_ptr()).as_ref().is_some_and(|first| !b"0\0".contains(first)) };
    if site.report_row.load(Relaxed) != 0 || is_asked() {
        return now();
    }
    site.is_quiet.store(1, Relaxed);
    0
}

#[cfg_attr(embedded, unsafe(no_mangle))]
unsafe extern "C" fn skewer_report1_leave(site: &Site, name: *const c_char, start: u64, verdict: u32) {
    let elapsed = now() - start;
    if site.report_row.load(Acquire) == 0 {
        let index = ROWS_TAKEN.fetch_add(1, Relaxed);
        let is_first = site.report_row.compare_exchange(0, index + 1, AcqRel, Acquire).is_ok();
        if let Some(row) = ROWS.get(index as usize).filter(|_| is_first) {
            // SAFETY: compiled code passes a C string, and the row is ours alone.
            let (own, name) = unsafe { (&mut *row.name.get(), CStr::from_ptr(name).to_bytes()) };
            own.iter_mut().zip(name).for_each(|(to, from)| *to = *from);
            row.is_named.store(true, Release);
        }
    }
    if let Some(row) = ROWS.get(site.report_row.load(Acquire) as usize - 1) {
        row.calls[verdict as usize].fetch_add(1, Relaxed);
        row.nanoseconds[verdict as usize].fetch_add(elapsed, Relaxed);
    }
}

struct Line {
    bytes: [u8; 400],
    length: usize,
}

impl Line {
    #[inline(never)]
    fn text(&mut self, text: &[u8]) -> &mut Self {
        for (to, from) in self.bytes.iter_mut().skip(self.length).zip(text).take_while(|(_, from)| **from != 0) {
            *to = *from;
            self.length += 1;
        }
        self
    }

    /// With at least `digits` digits. Rust's formatting would double the size of this runtime.
    fn number(&mut self, number: u64, digits: u32) -> &mut Self {
        if number >= 10 || digits > 1 {
            self.number(number / 10, digits.saturating_sub(1));
        }
        self.text(&[b'0' + (number % 10) as u8])
    }
}

pub extern "C" fn print() {
    for row in ROWS.iter().take(ROWS_TAKEN.load(Relaxed) as usize).filter(|row| row.is_named.load(Acquire)) {
        let verdicts = VERDICTS.as_bytes().split_inclusive(|&byte| byte == b'\n');
        for ((verdict, calls), time) in verdicts.zip(&row.calls).zip(&row.nanoseconds) {
            let (calls, microseconds) = (calls.load(Relaxed), time.load(Relaxed) / 1000);
            if calls == 0 {
                continue;
            }
            let mut line = Line { bytes: [0; 400], length: 0 };
            // SAFETY: the name is set, and never changes.
            line.text(b"skewer: ").text(unsafe { &*row.name.get() }).text(b": ");
            line.number(calls, 1).text(if calls == 1 { b" call, " } else { b" calls, " });
            line.number(microseconds / 1000, 1).text(b".").number(microseconds % 1000, 3).text(b" ms, ").text(verdict);
            // SAFETY: the line has so many bytes.
            unsafe { kernel::call(kernel::WRITE, [2, line.bytes.as_ptr() as usize, line.length]) };
        }
    }
}
