//! Orders the pieces of a pipeline.
//!
//! A piece is a band of rows, which its thread runs strip by strip from left to right. A strip waits for the same strip
//! of the band above, and so comes after all that is above it and not to its right:
//!
//! ```text
//! band 0:  1 2 3 4
//! band 1:  2 3 4 5        when each strip runs
//! band 2:  3 4 5 6
//! ```
//!
//! Threads take the bands in order, so the one that a thread waits for is already running, in a team of any size.

use core::sync::atomic::AtomicU64;
use core::sync::atomic::Ordering::{Acquire, Release};

use crate::kernel;

/// With this many strips for each band that runs at once, threads idle for at most a fifth of the time.
const STRIPS_FOR_A_BAND: u64 = 4;
const FEWEST_STRIPS: u64 = 12;
/// After this many looks, the thread above may be waiting for our processor.
const SPINS: u32 = 2000;

/// How many strips of a band are done. `Release` and `Acquire` hand their writes to the band below.
#[repr(align(128))]
pub struct Progress(AtomicU64);

pub fn strips(bands: u64, columns: u64) -> u64 {
    (bands * STRIPS_FOR_A_BAND).max(FEWEST_STRIPS).min(columns)
}

/// Does the `work` of one strip. Without `progress`, the loop is no pipeline.
pub fn in_turn(progress: &[Progress], band: usize, strip: u64, work: impl FnOnce()) {
    if let Some(Progress(above)) = progress.get(band.wrapping_sub(1)) {
        let mut looks = 0;
        while above.load(Acquire) <= strip {
            if looks < SPINS {
                looks += 1;
                core::hint::spin_loop();
            } else {
                // SAFETY: the call takes nothing, and changes no memory.
                unsafe { kernel::call(kernel::YIELD, []) };
            }
        }
    }
    work();
    if let Some(Progress(own)) = progress.get(band) {
        own.store(strip + 1, Release);
    }
}
