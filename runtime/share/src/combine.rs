//! Puts together what the pieces of a loop have each computed.

use crate::plan::{Carried, Fold, Piece, takes};

/// The value of carried variable `index` after all `pieces`. All but sums and choices that take NaNs start each piece
/// from `initial`, which does no harm however often it is folded in.
pub fn fold(carried: Carried, index: usize, initial: u64, pieces: &[Piece]) -> u64 {
    pieces.iter().fold(initial, |old, piece| {
        let new = piece.values[index];
        match carried.fold {
            Fold::Last => new,
            Fold::Ordered => old,
            Fold::Add => old.wrapping_add(new),
            Fold::Xor => old ^ new,
            Fold::And => old & new,
            Fold::Or => old | new,
            Fold::Least => (old as i64).min(new as i64) as u64,
            Fold::Greatest => (old as i64).max(new as i64) as u64,
            Fold::LeastUnsigned => old.min(new),
            Fold::GreatestUnsigned => old.max(new),
            Fold::Changed if new == initial => old,
            Fold::Changed => new,
            Fold::Choice32 | Fold::Choice64 => {
                let bits = if carried.fold == Fold::Choice32 { 32 } else { 64 };
                let is_taken = match piece.seen[index] {
                    0 if carried.takes & takes::NEW_NAN != 0 => false,
                    3 => true,
                    _ => carried.takes & compare(new, old, bits) != 0,
                };
                if is_taken { new } else { old }
            }
        }
    })
}

/// Compares floats by their bits, which raises no flag.
fn compare(new: u64, old: u64, bits: u32) -> u8 {
    let infinity = if bits == 32 { f32::INFINITY.to_bits().into() } else { f64::INFINITY.to_bits() };
    let rank = |float: u64| {
        let magnitude = float & ((1 << (bits - 1)) - 1);
        (magnitude <= infinity).then_some(if float >> (bits - 1) & 1 == 1 {
            -(magnitude as i64)
        } else {
            magnitude as i64
        })
    };
    match (rank(new), rank(old)) {
        (None, _) => takes::NEW_NAN,
        (_, None) => takes::OLD_NAN,
        (new, old) if new > old => takes::GREATER,
        (new, old) if new < old => takes::LESS,
        _ => takes::EQUAL,
    }
}

/// Clears a thread's `own` bins, and adds them to those at `target` if there is one.
///
/// # Safety
/// `target` has each bin that is not zero in `own`.
pub unsafe fn drain_bins(own: &mut [u8], width: usize, target: Option<*mut u8>) {
    for (index, word) in own.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let counts = u64::from_le_bytes(core::mem::take(word));
        let Some(target) = target.filter(|_| counts != 0) else { continue };
        let mut offset = 0;
        while offset < 8 {
            let count = counts >> (8 * offset) & u64::MAX >> (64 - 8 * width);
            let bin = target.wrapping_add(8 * index + offset);
            // SAFETY: the caller's promise.
            unsafe {
                match width {
                    _ if count == 0 => {}
                    1 => *bin = (*bin).wrapping_add(count as u8),
                    2 => *bin.cast::<u16>() = (*bin.cast::<u16>()).wrapping_add(count as u16),
                    4 => *bin.cast::<u32>() = (*bin.cast::<u32>()).wrapping_add(count as u32),
                    _ => *bin.cast::<u64>() = (*bin.cast::<u64>()).wrapping_add(count),
                }
            }
            offset += width;
        }
    }
}
