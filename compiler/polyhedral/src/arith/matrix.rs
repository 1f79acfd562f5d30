//! Rows of one width in one allocation.

use std::fmt;
use std::ops::{Index, IndexMut};

use crate::{Int, row};

/// A matrix of integers, indexed by row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Matrix {
    width: usize,
    len: usize,
    entries: Vec<Int>,
}

impl Matrix {
    /// A matrix with no rows yet.
    #[inline]
    pub fn new(width: usize) -> Matrix {
        Matrix { width, len: 0, entries: Vec::new() }
    }

    /// A matrix with no rows yet, and room for `rows`.
    #[inline]
    pub(crate) fn with_capacity(width: usize, rows: usize) -> Matrix {
        Matrix { width, len: 0, entries: Vec::with_capacity(width * rows) }
    }

    /// The square matrix with ones on its diagonal.
    pub fn identity(size: usize) -> Matrix {
        let mut matrix = Matrix::with_capacity(size, size);
        (0..size).for_each(|index| matrix.push_zero()[index] = Int::ONE);
        matrix
    }

    /// A copy with room for `rows` more.
    #[inline]
    pub(crate) fn with_room(&self, rows: usize) -> Matrix {
        let mut copy = Matrix::with_capacity(self.width, self.len + rows);
        copy.append(self);
        copy
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The rows in order.
    #[inline]
    pub fn rows(&self) -> impl DoubleEndedIterator<Item = &[Int]> + ExactSizeIterator + Clone {
        (0..self.len).map(|index| &self[index])
    }

    /// The rows in order, to change.
    #[inline]
    pub fn rows_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut [Int]> + ExactSizeIterator {
        self.entries.chunks_mut(self.width.max(1))
    }

    /// Appends `row`, padded with zeros.
    #[inline]
    pub fn push(&mut self, row: &[Int]) {
        assert!(row.len() <= self.width, "the row is wider than the matrix");
        self.make_room();
        self.entries.extend_from_slice(row);
        self.len += 1;
        self.entries.resize_with(self.len * self.width, Int::default);
    }

    /// Appends a row of zeros, and lends it.
    #[inline]
    pub fn push_zero(&mut self) -> &mut [Int] {
        let start = self.entries.len();
        self.make_room();
        self.len += 1;
        self.entries.resize_with(start + self.width, Int::default);
        &mut self.entries[start..]
    }

    #[inline]
    fn make_room(&mut self) {
        if self.entries.capacity() - self.entries.len() < self.width {
            self.entries.reserve(4 * self.width);
        }
    }

    /// Appends the rows of `other`, padded with zeros.
    #[inline]
    pub(crate) fn append(&mut self, other: &Matrix) {
        if other.width == self.width {
            self.entries.extend_from_slice(&other.entries);
            self.len += other.len;
        } else {
            other.rows().for_each(|row| self.push(row));
        }
    }

    /// Appends the rows of `other`, whose column `c` is added to column `columns[c]`.
    pub(crate) fn append_scattered(&mut self, other: &Matrix, columns: &[usize]) {
        let start = self.len;
        self.len += other.len;
        self.entries.resize_with(self.len * self.width, Int::default);
        for (index, source) in other.rows().enumerate() {
            row::scatter(&mut self[start + index], source, columns);
        }
    }

    /// Removes a row, keeping the order of the others.
    pub fn remove(&mut self, index: usize) {
        self.entries.drain(index * self.width..(index + 1) * self.width);
        self.len -= 1;
    }

    /// Removes a row, putting the last in its place.
    #[inline]
    pub(crate) fn swap_remove(&mut self, index: usize) {
        self.swap(index, self.len - 1);
        self.truncate(self.len - 1);
    }

    /// Exchanges two rows.
    #[inline]
    pub fn swap(&mut self, first: usize, second: usize) {
        if first != second {
            let (first, second) = self.pair_mut(first, second);
            first.swap_with_slice(second);
        }
    }

    /// Two different rows at once.
    #[inline]
    pub(crate) fn pair_mut(&mut self, first: usize, second: usize) -> (&mut [Int], &mut [Int]) {
        let width = self.width;
        let (low, high) = self.entries.split_at_mut(first.max(second) * width);
        let (low, high) = (&mut low[first.min(second) * width..][..width], &mut high[..width]);
        if first < second { (low, high) } else { (high, low) }
    }

    /// Keeps the rows that `keep` accepts, in order.
    #[inline]
    pub fn retain(&mut self, mut keep: impl FnMut(&[Int]) -> bool) {
        self.retain_indexed(|_, row| keep(row));
    }

    /// As [`Matrix::retain`]; `keep` also gets the row's index and may change the row.
    #[inline]
    pub(crate) fn retain_indexed(&mut self, mut keep: impl FnMut(usize, &mut [Int]) -> bool) {
        let mut kept = 0;
        for index in 0..self.len {
            if keep(index, &mut self[index]) {
                self.swap(kept, index);
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    /// Keeps the first `len` rows.
    #[inline]
    pub fn truncate(&mut self, len: usize) {
        if len < self.len {
            self.len = len;
            self.entries.truncate(len * self.width);
        }
    }

    /// Inserts `count` columns of zeros before column `at`.
    pub fn insert_columns(&mut self, at: usize, count: usize) {
        let width = self.width + count;
        if count > 0 && self.len > 0 {
            self.entries.resize_with(self.len * width, Int::default);
            for index in (0..self.len).rev() {
                for column in (0..self.width).rev() {
                    let target = if column < at { column } else { column + count };
                    self.entries.swap(index * self.width + column, index * width + target);
                }
            }
        }
        self.width = width;
    }

    /// Removes `count` columns, from column `at` on.
    pub(crate) fn remove_columns(&mut self, at: usize, count: usize) {
        if count == 0 {
            return;
        }
        let mut kept = 0;
        for index in 0..self.len {
            for column in (0..at).chain(at + count..self.width) {
                self.entries.swap(kept, index * self.width + column);
                kept += 1;
            }
        }
        self.entries.truncate(kept);
        self.width -= count;
    }

    /// Whether some row has a non-zero entry in `column`.
    #[inline]
    pub(crate) fn uses(&self, column: usize) -> bool {
        self.rows().any(|row| !row[column].is_zero())
    }

    /// Applies [`row::eliminate`] to every row.
    #[inline]
    pub(crate) fn eliminate(&mut self, pivot: &[Int], column: usize) {
        (0..self.len).for_each(|index| row::eliminate(&mut self[index], pivot, column));
    }

    /// Applies [`row::substitute`] to every row.
    #[inline]
    pub(crate) fn substitute(&mut self, column: usize, value: &[Int]) {
        (0..self.len).for_each(|index| row::substitute(&mut self[index], column, value));
    }

    /// The cost of arithmetic on the largest entry, relative to a machine word.
    pub(crate) fn weight(&self) -> usize {
        self.entries.iter().map(Int::weight).max().unwrap_or(1)
    }

    /// The number of linearly independent rows.
    pub fn rank(&self) -> usize {
        self.width - self.null_space().len()
    }

    /// Rows that generate, over the integers, all `x` with `self * x = 0`.
    pub fn null_space(&self) -> Matrix {
        let (mut basis, rank) = self.split_lattice();
        basis.retain_indexed(|index, _| index >= rank);
        basis
    }

    /// A basis of the integer lattice, and the rank: the basis vectors from that index on span the null space.
    pub(crate) fn split_lattice(&self) -> (Matrix, usize) {
        let mut basis = Matrix::identity(self.width);
        let mut rank = 0;
        for constraint in self.rows() {
            let mut images: Vec<Int> = basis.rows().map(|vector| row::dot(constraint, vector)).collect();
            // Euclid's algorithm, until just one of the remaining vectors has an image.
            while let Some(least) =
                (rank..self.width).filter(|&i| !images[i].is_zero()).min_by_key(|&i| images[i].abs())
            {
                basis.swap(rank, least);
                images.swap(rank, least);
                for other in rank + 1..self.width {
                    let factor = -images[other].div_floor(&images[rank]);
                    images[other] = images[other].mod_floor(&images[rank]);
                    let (target, source) = basis.pair_mut(other, rank);
                    row::add_multiple(target, &factor, source);
                }
                if row::is_zero(&images[rank + 1..]) {
                    rank += 1;
                    break;
                }
            }
        }
        (basis, rank)
    }
}

impl Index<usize> for Matrix {
    type Output = [Int];
    #[inline]
    fn index(&self, index: usize) -> &[Int] {
        &self.entries[index * self.width..(index + 1) * self.width]
    }
}

impl IndexMut<usize> for Matrix {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut [Int] {
        &mut self.entries[index * self.width..(index + 1) * self.width]
    }
}

impl fmt::Debug for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.rows()).finish()
    }
}
