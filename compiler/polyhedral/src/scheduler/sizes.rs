//! Treats large constants as parameters.
//!
//! A schedule that holds for any size holds for the given one. Its integer programs have small entries, where the
//! sizes themselves would make them slow and then overflow; and a nest gets the same schedule whether or not its
//! sizes are known.

use super::generators::Conjunction;

/// Constants this near a size are that size plus an offset, as in `N - 1`.
const NEAR: i64 = 6;
/// No constant up to this makes a size.
const SMALL: i64 = 16;
/// A size is this plus a non-negative parameter.
const BASE: i64 = 4;
/// Every size widens every row, so further ones stay numbers.
const MAX_SIZES: usize = 12;

/// The large constants of a problem. Their parameters follow the problem's own.
#[derive(Default)]
pub(super) struct Sizes(Vec<i64>);

/// Whether a row's constant is large beside its coefficients, as that in the definition of a floor is not.
fn dwarfs_coefficients(row: &[i64]) -> bool {
    row[0].abs() > SMALL - NEAR && row[1..].iter().all(|entry| entry.abs() <= row[0].abs() / 4)
}

impl Sizes {
    pub(super) fn of<'a>(conjunctions: impl Iterator<Item = &'a Conjunction>) -> Sizes {
        let rows = conjunctions
            .flat_map(|all| all.equalities.chunks_exact(all.width).chain(all.inequalities.chunks_exact(all.width)));
        let large = rows.filter(|row| row[0].abs() > SMALL && dwarfs_coefficients(row));
        let mut values: Vec<i64> = large.map(|row| row[0].abs()).collect();
        values.sort_unstable();
        values.dedup_by(|next, first| *next - *first <= NEAR);
        values.truncate(MAX_SIZES);
        Sizes(values)
    }

    /// The true value of each parameter.
    pub(super) fn values(&self) -> impl ExactSizeIterator<Item = i64> + DoubleEndedIterator {
        self.0.iter().map(|size| size - BASE)
    }

    /// Inserts a column for each size, from column `at` on, and moves the sizes out of the constants.
    pub(super) fn abstract_from(&self, conjunction: &mut Conjunction, at: usize) {
        if self.0.is_empty() {
            return;
        }
        let width = conjunction.width + self.0.len();
        let mut used = [false; MAX_SIZES];
        for rows in [&mut conjunction.equalities, &mut conjunction.inequalities] {
            let mut wider = vec![0; rows.len() / conjunction.width * width];
            for (old, new) in rows.chunks_exact(conjunction.width).zip(wider.chunks_exact_mut(width)) {
                new[..at].copy_from_slice(&old[..at]);
                new[at + self.0.len()..].copy_from_slice(&old[at..]);
                let nearest = self.0.iter().position(|size| (old[0].abs() - size).abs() <= NEAR);
                if let Some(index) = nearest.filter(|_| dwarfs_coefficients(old)) {
                    new[at + index] = old[0].signum();
                    new[0] -= old[0].signum() * (self.0[index] - BASE);
                    used[index] = true;
                }
            }
            *rows = wider;
        }
        for index in (0..MAX_SIZES).filter(|&index| used[index]) {
            conjunction.inequalities.extend((0..width).map(|column| i64::from(column == at + index)));
        }
        conjunction.width = width;
    }
}
