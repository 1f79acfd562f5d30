//! A conjunction of affine constraints, and the rewriting that needs no solver.

use smallvec::SmallVec;

use crate::{Int, Matrix, row};

/// A short list of column numbers.
pub(crate) type Columns = SmallVec<[usize; 24]>;

/// Affine constraints on unnamed variables of either sign. Column 0 is the constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct System {
    /// Rows that are zero.
    pub equalities: Matrix,
    /// Rows that are not negative.
    pub inequalities: Matrix,
}

/// What tidying the inequalities found.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tidied {
    Empty,
    NewEqualities,
    Done,
}

/// A linear hash of the coefficients, so that opposite rows get opposite values; and whether one is a unit.
#[inline]
fn direction(row: &[Int]) -> (u64, bool) {
    let (mut hash, mut has_unit) = (0_u64, false);
    for entry in &row[1..] {
        hash = hash.wrapping_add(entry.low_word()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        has_unit |= entry.is_unit();
    }
    (hash, has_unit)
}

impl System {
    /// No constraints on `n_vars` variables.
    pub fn new(n_vars: usize) -> System {
        System { equalities: Matrix::new(n_vars + 1), inequalities: Matrix::new(n_vars + 1) }
    }

    /// The number of variables.
    #[inline]
    pub fn n_vars(&self) -> usize {
        self.width() - 1
    }

    #[inline]
    pub(crate) fn width(&self) -> usize {
        self.equalities.width()
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.equalities.len() + self.inequalities.len()
    }

    /// Adds `row = 0`.
    pub fn add_equality(&mut self, row: &[Int]) {
        self.equalities.push(row);
    }

    /// Adds `row >= 0`.
    pub fn add_inequality(&mut self, row: &[Int]) {
        self.inequalities.push(row);
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[Int]> + Clone {
        self.equalities.rows().chain(self.inequalities.rows())
    }

    /// All the constraints as inequalities, two for each equality.
    pub(crate) fn halves(&self) -> Matrix {
        let mut halves = Matrix::with_capacity(self.width(), self.len() + self.equalities.len());
        for equality in self.equalities.rows() {
            halves.push(equality);
            row::add_multiple(halves.push_zero(), &Int::new(-1), equality);
        }
        halves.append(&self.inequalities);
        halves
    }

    /// Becomes the single constraint `1 = 0`.
    pub(crate) fn make_contradiction(&mut self) {
        self.equalities.truncate(0);
        self.inequalities.truncate(0);
        self.equalities.push(&[Int::ONE]);
    }

    pub(crate) fn uses(&self, column: usize) -> bool {
        self.equalities.uses(column) || self.inequalities.uses(column)
    }

    pub(crate) fn substitute(&mut self, column: usize, value: &[Int]) {
        self.equalities.substitute(column, value);
        self.inequalities.substitute(column, value);
    }

    pub(crate) fn insert_columns(&mut self, at: usize, count: usize) {
        self.equalities.insert_columns(at, count);
        self.inequalities.insert_columns(at, count);
    }

    pub(crate) fn remove_columns(&mut self, at: usize, count: usize) {
        self.equalities.remove_columns(at, count);
        self.inequalities.remove_columns(at, count);
    }

    /// Clears `column` from every row but equality `index`, with that equality.
    pub(crate) fn eliminate_with(&mut self, index: usize, column: usize) {
        for other in 0..self.equalities.len() {
            if other != index && !self.equalities[other][column].is_zero() {
                let (target, pivot) = self.equalities.pair_mut(other, index);
                row::eliminate(target, pivot, column);
            }
        }
        self.inequalities.eliminate(&self.equalities[index], column);
    }

    /// Changes the variables of `columns`, one to one over the integers, until equality `index` has just one of
    /// them, and returns that one. The rows of `tracked` follow the change.
    pub(crate) fn isolate(&mut self, index: usize, columns: &[usize], tracked: &mut Matrix) -> Option<usize> {
        loop {
            let equality = &self.equalities[index];
            let present = || columns.iter().copied().filter(|&column| !equality[column].is_zero());
            let least = present().min_by_key(|&column| equality[column].abs())?;
            if present().count() == 1 {
                return Some(least);
            }
            let mut value = row::unit(self.width(), least);
            for column in present().filter(|&column| column != least) {
                value[column] = -equality[column].div_floor(&equality[least]);
            }
            self.substitute(least, &value);
            tracked.substitute(least, &value);
        }
    }

    /// Divides equality `index` by the common divisor of its coefficients. False if it has no integer solution.
    #[inline]
    pub(crate) fn reduce_equality(&mut self, index: usize) -> bool {
        let equality = &mut self.equalities[index];
        let common = row::gcd(&equality[1..]);
        let solvable = equality[0].is_multiple_of(&common);
        if solvable && common > 1 {
            row::divide(equality, &common);
        }
        solvable
    }

    /// Tightens each inequality to the integers, keeps the strongest of parallel ones, and turns opposite
    /// ones that meet into an equality.
    pub(crate) fn tidy_inequalities(&mut self) -> Tidied {
        let rows = &mut self.inequalities;
        // An open hash table of the rows before `index`, in which opposite rows start at the same slot.
        let bits = (2 * rows.len() + 2).next_power_of_two().ilog2();
        let mut table: SmallVec<[(u32, u32); 64]> = SmallVec::from_elem((0, u32::MAX), 1 << bits);
        let mut opposites: SmallVec<[(usize, usize); 12]> = SmallVec::new();
        let table = table.as_mut_slice();
        let mut index = 0;
        'rows: while index < rows.len() {
            let (mut hash, has_unit) = direction(&rows[index]);
            if !has_unit {
                let common = row::gcd(&rows[index][1..]);
                if common.is_zero() {
                    if rows[index][0].is_negative() {
                        return Tidied::Empty;
                    }
                    rows.swap_remove(index);
                    continue;
                }
                if !common.is_one() {
                    row::divide(&mut rows[index], &common);
                    hash = direction(&rows[index]).0;
                }
            }
            let key = hash.min(hash.wrapping_neg()) << 1;
            let (mut slot, mut opposite) = ((key >> (64 - bits)) as usize, None);
            while table[slot].1 != u32::MAX {
                let (tag, earlier) = (table[slot].0, table[slot].1 as usize);
                if tag == hash as u32 && rows[earlier][1..] == rows[index][1..] {
                    if rows[index][0] < rows[earlier][0] {
                        rows[earlier][0] = rows[index][0].clone();
                    }
                    rows.swap_remove(index);
                    continue 'rows;
                }
                if tag == hash.wrapping_neg() as u32 && row::are_opposite(&rows[earlier][1..], &rows[index][1..]) {
                    opposite = Some(earlier);
                }
                slot = (slot + 1) & (table.len() - 1);
            }
            table[slot] = (hash as u32, index as u32);
            if let Some(earlier) = opposite {
                opposites.push((earlier, index));
            }
            index += 1;
        }
        self.join_opposites(&opposites)
    }

    fn join_opposites(&mut self, opposites: &[(usize, usize)]) -> Tidied {
        let rows = &mut self.inequalities;
        let mut joined = Columns::new();
        for &(first, second) in opposites {
            let gap = &rows[first][0] + &rows[second][0];
            if gap.is_negative() {
                return Tidied::Empty;
            }
            if gap.is_zero() {
                self.equalities.push(&rows[second]);
                joined.extend([first, second]);
            }
        }
        if joined.is_empty() {
            return Tidied::Done;
        }
        rows.retain_indexed(|index, _| !joined.contains(&index));
        Tidied::NewEqualities
    }

    /// The cost of arithmetic on the largest entry, relative to a machine word.
    pub(crate) fn weight(&self) -> usize {
        self.equalities.weight().max(self.inequalities.weight())
    }

    /// Whether one constraint alone implies `row >= 0`, by being parallel to it.
    pub(crate) fn plainly_implies(&self, row: &[Int]) -> bool {
        let by_parallel = |own: &[Int]| own[1..] == row[1..] && own[0] <= row[0];
        let by_opposite = |own: &[Int]| row::are_opposite(&own[1..], &row[1..]) && !(&own[0] + &row[0]).is_negative();
        self.inequalities.rows().any(by_parallel)
            || self.equalities.rows().any(|own| by_parallel(own) || by_opposite(own))
            || (row::is_zero(&row[1..]) && !row[0].is_negative())
    }
}
