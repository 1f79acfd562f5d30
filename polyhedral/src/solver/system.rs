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

/// A linear hash of the coefficients: opposite rows get opposite values.
#[inline]
fn direction(row: &[Int]) -> u64 {
    row[1..].iter().fold(0, |hash: u64, entry| hash.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(entry.low_word()))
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
        let mut directions: SmallVec<[u64; 32]> = SmallVec::new();
        let mut index = 0;
        let mut has_opposites = false;
        while index < rows.len() {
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
            }
            let hash = direction(&rows[index]);
            let mut twin = None;
            for (earlier, &other) in directions.iter().enumerate() {
                if other == hash && rows[earlier][1..] == rows[index][1..] {
                    twin = Some(earlier);
                } else if other == hash.wrapping_neg() && !(&rows[earlier][0] + &rows[index][0]).is_positive() {
                    has_opposites = true;
                }
            }
            if let Some(earlier) = twin {
                if rows[index][0] < rows[earlier][0] {
                    rows[earlier][0] = rows[index][0].clone();
                }
                rows.swap_remove(index);
            } else {
                directions.push(hash);
                index += 1;
            }
        }
        if has_opposites { self.join_opposites(&directions) } else { Tidied::Done }
    }

    fn join_opposites(&mut self, directions: &[u64]) -> Tidied {
        let rows = &mut self.inequalities;
        let mut joined = Columns::new();
        for (index, hash) in directions.iter().enumerate() {
            for earlier in (0..index).filter(|&earlier| directions[earlier] == hash.wrapping_neg()) {
                let gap = &rows[earlier][0] + &rows[index][0];
                if gap.is_positive() || !row::are_opposite(&rows[earlier][1..], &rows[index][1..]) {
                    continue;
                }
                if gap.is_negative() {
                    return Tidied::Empty;
                }
                self.equalities.push(&rows[index]);
                joined.extend([earlier, index]);
            }
        }
        rows.retain_indexed(|index, _| !joined.contains(&index));
        if joined.is_empty() { Tidied::Done } else { Tidied::NewEqualities }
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
