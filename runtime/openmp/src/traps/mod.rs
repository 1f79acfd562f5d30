//! Turns a trap in compiled code into the error of the call that ran it.
//!
//! Wherever compiled code is entered on behalf of a [`Call`], on any thread, there is a *landing*: at the call itself,
//! and at the body of each region, task and nest with a team. A trap records its message in the call, and *leaves*: it jumps to the
//! thread's innermost landing, past frames of compiled code only. The runtime then goes on as if that body had returned.
//!
//! No compiled code may run on what the trapped thread left undone. So whatever waits for another thread gives up once
//! the call has trapped, and the runtime leaves in place of returning to compiled code. The call ends when all its
//! threads have, and then frees what its ledger holds.

mod frames;
mod jump;
mod ledger;

use core::cell::{Cell, RefCell};
use core::ffi::c_void;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::OnceLock;

pub use self::jump::Registers;
use self::jump::Target;
use self::ledger::{Ledger, Release};
use crate::memory::Link;
use crate::sync::padded::Padded;
use crate::task::Group;
use crate::team::Body;
use crate::team::thread::existing;

/// The message that compiled code gave to `skewer_trap`. It lies in that code's constants.
#[derive(Clone, Copy)]
pub struct Message {
    /// Its first byte.
    pub text: *const u8,
    /// Its length in bytes.
    pub length: usize,
}

// SAFETY: the text is constant.
unsafe impl Send for Message {}
// SAFETY: likewise.
unsafe impl Sync for Message {}

/// What the threads that work for one call of compiled code share.
#[derive(Default)]
pub struct Call {
    /// The first one. Every thread polls it, so it has its cache lines to itself.
    trap: Padded<OnceLock<Message>>,
    is_irrevocable: AtomicBool,
    ledger: Ledger,
}

/// A lock that compiled code has taken, and how to release it.
type Lock = (*const (), unsafe fn(*const ()));

struct Landing<'a> {
    target: Target,
    call: &'a Call,
    /// The next landing of this thread, if it belongs to the same call.
    outer: Option<&'a Landing<'a>>,
    is_on_callers_thread: bool,
    /// Whether the body is a member's part of an OpenMP region.
    is_region: bool,
    /// The task group that was open when the body began.
    group: Option<Link<Group>>,
    locks: RefCell<Vec<Lock>>,
}

std::thread_local!(static INNERMOST: Cell<*const Landing<'static>> = const { Cell::new(core::ptr::null()) });

#[inline]
fn innermost<'a>() -> Option<&'a Landing<'a>> {
    // SAFETY: a landing is in the slot only while its frame is on this thread's stack, below the caller's.
    unsafe { INNERMOST.get().cast::<Landing<'a>>().as_ref() }
}

#[derive(PartialEq, Clone, Copy)]
enum Entry {
    Call,
    Body,
    Region,
}

impl Call {
    /// Calls compiled code. Gives its first integer and first float result register, or the message of its trap.
    ///
    /// # Safety
    /// The function is sound to call with these arguments.
    #[inline]
    pub unsafe fn run(&self, registers: &Registers<'_>) -> Result<[u64; 2], Message> {
        // SAFETY: the caller's promise.
        let results = unsafe { self.land(registers, Entry::Call) };
        let Some(&message) = self.trap.get() else { return Ok(results) };
        // SAFETY: every thread has left the call's code, so nothing uses its temporaries.
        unsafe { self.ledger.release_all() };
        Err(message)
    }

    /// Whether the call allocated `block` and returned it, and kept no other hold on it.
    pub fn has_given(&self, block: *mut c_void) -> bool {
        self.ledger.is_given(block as usize)
    }

    #[inline]
    unsafe fn land(&self, registers: &Registers<'_>, entry: Entry) -> [u64; 2] {
        let previous = INNERMOST.get();
        let outer = innermost().filter(|outer| core::ptr::eq(outer.call, self));
        let landing = Landing {
            target: Target::default(),
            call: self,
            outer,
            is_on_callers_thread: outer.map_or(entry == Entry::Call, |outer| outer.is_on_callers_thread),
            is_region: entry == Entry::Region,
            group: existing().and_then(|member| member.task().groups().next()),
            locks: RefCell::default(),
        };
        INNERMOST.set((&raw const landing).cast());
        // SAFETY: the caller's promise.
        let results = unsafe { jump::enter(registers, &landing.target) };
        INNERMOST.set(previous);
        if let Some(outer) = outer {
            outer.locks.borrow_mut().append(&mut landing.locks.borrow_mut());
        }
        results
    }

    /// Runs `function(first, second)` for this call, unless it has trapped.
    ///
    /// # Safety
    /// That is sound, and the call outlasts it.
    #[inline]
    pub(crate) unsafe fn run_body(&self, function: usize, arguments: [*mut c_void; 2]) {
        if !self.has_trapped() {
            // SAFETY: the caller's promise.
            unsafe { self.land(&Registers::of_pointers(function, arguments), Entry::Body) };
        }
    }

    /// As [`Self::run_body`], for a member of an OpenMP team. It always runs, since the others may wait for it.
    #[inline]
    pub(crate) unsafe fn run_region(&self, body: Body, data: *mut c_void) {
        // SAFETY: the caller's promise.
        unsafe { self.land(&Registers::of_pointers(body as usize, [data; 2]), Entry::Region) };
    }

    #[inline]
    pub(crate) fn has_trapped(&self) -> bool {
        self.trap.get().is_some()
    }
}

/// Calls compiled code outside any [`Call`], so that a trap in it ends the process.
///
/// # Safety
/// The function is sound to call with these arguments.
pub unsafe fn run_uncaught(registers: &Registers<'_>) -> [u64; 2] {
    let previous = INNERMOST.replace(core::ptr::null());
    // SAFETY: the caller's promise.
    let results = unsafe { jump::enter(registers, &Target::default()) };
    INNERMOST.set(previous);
    results
}

/// The call that this thread is working for.
#[inline]
pub(crate) fn current_call() -> Option<Link<Call>> {
    // SAFETY: a call outlasts the work that is started for it.
    innermost().map(|landing| unsafe { Link::to(landing.call) })
}

#[inline]
pub(crate) fn has_trapped() -> bool {
    innermost().is_some_and(|landing| landing.call.has_trapped())
}

/// For the runtime, where it would return to compiled code. No frame up to there may have anything to drop.
#[inline]
pub(crate) fn leave_if_trapped() {
    if let Some(landing) = innermost()
        && let Some(&message) = landing.call.trap.get()
    {
        leave(landing, message);
    }
}

/// Notes that the call has begun something that cannot be called off, so that a trap must end the process.
pub(crate) fn forbid_leaving() {
    if let Some(landing) = innermost() {
        landing.call.is_irrevocable.store(true, Relaxed);
    }
}

fn landings<'a>(innermost: Option<&'a Landing<'a>>) -> impl Iterator<Item = &'a Landing<'a>> {
    core::iter::successors(innermost, |landing| landing.outer)
}

/// Notes that this thread has taken `lock`, and must `release` it if it leaves.
#[inline]
pub(crate) fn note_locked(lock: *const (), release: unsafe fn(*const ())) {
    if let Some(landing) = innermost() {
        landing.locks.borrow_mut().push((lock, release));
    }
}

#[inline]
pub(crate) fn note_unlocked(lock: *const ()) {
    for landing in landings(innermost()) {
        landing.locks.borrow_mut().retain(|&(held, _)| held != lock);
    }
}

#[cold]
fn leave(landing: &Landing<'_>, message: Message) -> ! {
    if landing.call.is_irrevocable.load(Relaxed) || !frames::are_compiled_up_to(landing.target.address()) {
        end_process(message);
    }
    for (lock, release) in landings(Some(landing)).flat_map(|landing| landing.locks.take()) {
        // SAFETY: this thread holds the lock, and a lock that is held may not be destroyed.
        unsafe { release(lock) };
    }
    if let Some(member) = existing() {
        member.abandon(landing.is_region, landing.group);
    }
    // SAFETY: the landing is this thread's, and the frames in between have nothing to drop.
    unsafe { jump::resume(&landing.target) }
}

/// Prints the message after the program's own output.
fn end_process(message: Message) -> ! {
    // SAFETY: the text has this length.
    unsafe {
        libc::fflush(core::ptr::null_mut());
        libc::write(libc::STDERR_FILENO, message.text.cast(), message.length);
        libc::abort()
    }
}

unsafe extern "C" fn skewer_trap(text: *const u8, length: usize) -> ! {
    let message = Message { text, length };
    let Some(landing) = innermost() else { end_process(message) };
    landing.call.trap.get_or_init(|| message);
    leave(landing, message)
}

/// Has `release(block, extra)` called if the call traps before [`skewer_forget`].
pub(crate) unsafe extern "C" fn skewer_hold(block: *mut c_void, release: Release, extra: usize) {
    if let Some(landing) = innermost().filter(|_| !block.is_null()) {
        landing.call.ledger.hold(landing.is_on_callers_thread, block as usize, release, extra);
    }
}

/// Precedes the freeing of any block.
pub(crate) extern "C" fn skewer_forget(block: *mut c_void) {
    if let Some(landing) = innermost() {
        landing.call.ledger.forget(landing.is_on_callers_thread, block as usize);
    }
}

/// Precedes a return of `count` buffers, perhaps to code that will free them unseen.
unsafe extern "C" fn skewer_give(blocks: *const usize, count: usize) {
    if let Some(landing) = innermost() {
        // SAFETY: compiled code passes so many.
        landing.call.ledger.give(landing.is_on_callers_thread, unsafe { core::slice::from_raw_parts(blocks, count) });
    }
}

/// Follows the return of a buffer to compiled code.
extern "C" fn skewer_take(block: *mut c_void) {
    if let Some(landing) = innermost() {
        landing.call.ledger.take(landing.is_on_callers_thread, block as usize);
    }
}

/// Tells the call that this thread works for from all others that have not ended; zero outside any.
extern "C" fn skewer_current_call() -> usize {
    innermost().map_or(0, |landing| core::ptr::from_ref(landing.call) as usize)
}

/// The address of the entry point called `name`.
pub fn symbol(name: &str) -> Option<*const ()> {
    Some(match name {
        "skewer_trap" => skewer_trap as *const (),
        "skewer_hold" => skewer_hold as *const (),
        "skewer_forget" => skewer_forget as *const (),
        "skewer_give" => skewer_give as *const (),
        "skewer_take" => skewer_take as *const (),
        "skewer_current_call" => skewer_current_call as *const (),
        _ => return None,
    })
}
