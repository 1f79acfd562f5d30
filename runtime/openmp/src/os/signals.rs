//! Signal masks.

use super::kernel::{self, Call};

const SIGNAL_ACTION: Call = Call(13, 134);
const SIGNAL_MASK: Call = Call(14, 135);
const PENDING_SIGNALS: Call = Call(127, 136);

/// Signal `n` is bit `n - 1`.
pub type Signals = u64;

const fn bit(signal: u32) -> Signals {
    1 << (signal - 1)
}

/// SIGILL, SIGTRAP, SIGBUS, SIGFPE, SIGSEGV and SIGSYS. An instruction causes them, and if they are blocked it kills.
const FAULTS: Signals = bit(4) | bit(5) | bit(7) | bit(8) | bit(11) | bit(31);
/// With this one, the C library has every thread follow a `setuid`.
const SET_IDS: Signals = bit(33);
const HELD: Signals = !(FAULTS | SET_IDS);
/// SIGCHLD, SIGCONT, SIGURG and SIGWINCH.
const IGNORED_BY_DEFAULT: Signals = bit(17) | bit(18) | bit(23) | bit(28);

const BLOCK: usize = 0;
const UNBLOCK: usize = 1;

/// Returns the mask from before.
#[inline]
fn change_mask(how: usize, signals: Signals) -> Signals {
    let mut old = 0;
    // SAFETY: both sets have the stated size.
    unsafe {
        kernel::call(SIGNAL_MASK, [how, &raw const signals as usize, &raw mut old as usize, size_of::<Signals>()])
    };
    old
}

/// Keeps every signal but a fault from the calling thread, and from those that it creates, until it is dropped.
pub struct Hold {
    /// The held signals that the thread would otherwise take.
    pub accepted: Signals,
}

impl Hold {
    #[inline]
    pub fn begin() -> Self {
        Self { accepted: HELD & !change_mask(BLOCK, HELD) }
    }
}

impl Drop for Hold {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the set has the stated size.
        unsafe { kernel::call(SIGNAL_MASK, [UNBLOCK, &raw const self.accepted as usize, 0, size_of::<Signals>()]) };
    }
}

fn has_default_action(signal: u32) -> bool {
    const DEFAULT_ACTION: usize = 0;
    let mut action = [usize::MAX; 4];
    // SAFETY: the array has room for the kernel's `struct sigaction`, which starts with the handler.
    unsafe { kernel::call(SIGNAL_ACTION, [signal as usize, 0, &raw mut action as usize, size_of::<Signals>()]) };
    action[0] == DEFAULT_ACTION
}

/// For a thread that holds signals: lets those of `accepted` that wait, and have no handler, end or stop the process.
pub fn take_default_actions(accepted: Signals) {
    let mut pending: Signals = 0;
    // SAFETY: the set has the stated size.
    unsafe { kernel::call(PENDING_SIGNALS, [&raw mut pending as usize, size_of::<Signals>()]) };
    for signal in 1..=Signals::BITS {
        if pending & accepted & !IGNORED_BY_DEFAULT & bit(signal) != 0 && has_default_action(signal) {
            change_mask(UNBLOCK, bit(signal));
            change_mask(BLOCK, bit(signal));
        }
    }
}
