//! A simplex tableau in machine words, with a few Gomory cuts. It gives up on overflow.

use smallvec::SmallVec;

use crate::arith::gcd;

/// A constant followed by one coefficient for each variable, by number. Missing coefficients are zero.
pub(super) type Dense = SmallVec<[i64; 24]>;

/// Variables are numbered from 1, and are integers of either sign. Slacks are non-negative integers.
type Owner = u16;
pub(super) const FIRST_SLACK: Owner = 1 << 12;
const OBJECTIVE: Owner = 0;

/// Each row starts with its denominator and its constant.
const HEADER: usize = 2;
/// A row with a smaller denominator is not worth the divisions that would bring it into lowest terms.
const LAZY_DENOMINATOR: i64 = 1 << 8;
const MAX_CUTS: usize = 3;
const MAX_PIVOTS: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Feasible,
    Empty,
    GaveUp,
}

enum Raised {
    /// The row reached zero, and now owns this column.
    ToZero(usize),
    ToMaximum,
    Unknown,
}

/// Expresses the owners of the rows in the owners of the columns. Setting the latter to zero satisfies every
/// constraint, and no slack's row depends on a variable's column.
#[derive(Debug, Default)]
pub(super) struct Tableau {
    cells: Vec<i64>,
    /// The distance between rows. Cells past the last column are zero.
    width: usize,
    rows: SmallVec<[Owner; 40]>,
    columns: SmallVec<[Owner; 24]>,
    slacks: Owner,
    state: State,
}

impl Clone for Tableau {
    /// A copy is made to be extended, so it gets room for a few more rows.
    fn clone(&self) -> Self {
        let mut cells = Vec::with_capacity(self.cells.len() + 4 * self.width);
        cells.extend_from_slice(&self.cells);
        Tableau { cells, rows: SmallVec::from_slice(&self.rows), columns: SmallVec::from_slice(&self.columns), ..*self }
    }
}

/// `target = scale * target + factor * source` past the denominator, and cancels. False on overflow.
fn combine(target: &mut [i64], scale: i64, factor: i64, source: &[i64]) -> bool {
    let (denominator, mut overflow) = target[0].overflowing_mul(scale);
    let mut bits = denominator;
    target[0] = denominator;
    for (cell, &other) in target[1..].iter_mut().zip(&source[1..]) {
        let exact = *cell as i128 * scale as i128 + other as i128 * factor as i128;
        *cell = exact as i64;
        overflow |= exact.wrapping_add(i64::MAX as i128) as u128 >= u64::MAX as u128;
        bits |= *cell;
    }
    if overflow || denominator == 1 {
        return !overflow;
    }
    // Tile sizes make most denominators powers of two, which need no division.
    if bits & 1 == 0 {
        target.iter_mut().for_each(|cell| *cell >>= bits.trailing_zeros());
    }
    let mut common = target[0] >> target[0].trailing_zeros();
    if target[0] < LAZY_DENOMINATOR {
        return true;
    }
    for &cell in &target[1..] {
        if common == 1 {
            return true;
        }
        common = gcd(cell, common);
    }
    if common > 1 {
        target.iter_mut().filter(|cell| **cell != 0).for_each(|cell| *cell /= common);
    }
    true
}

impl Tableau {
    pub(super) fn is_plainly_empty(&self) -> bool {
        self.state == State::Empty
    }

    pub(super) fn make_empty(&mut self) {
        self.state = State::Empty;
    }

    pub(super) fn n_rows(&self) -> usize {
        self.rows.len()
    }

    fn row(&self, index: usize) -> &[i64] {
        &self.cells[index * self.width..][..HEADER + self.columns.len()]
    }

    pub(super) fn add_variable(&mut self, variable: usize) {
        if HEADER + self.columns.len() >= self.width {
            let width = self.width + 8;
            let mut cells = vec![0; self.rows.len() * width];
            for index in 0..self.rows.len() {
                cells[index * width..][..self.width].copy_from_slice(&self.cells[index * self.width..][..self.width]);
            }
            (self.cells, self.width) = (cells, width);
        }
        self.columns.push(variable as Owner);
    }

    /// Adds a variable that equals `value`.
    pub(super) fn define_variable(&mut self, variable: usize, value: &[i64]) {
        if let Some(row) = self.express(value) {
            self.push(variable as Owner, &row);
        } else if self.state == State::Feasible {
            self.state = State::GaveUp;
        }
    }

    /// `expr` as a row of this tableau.
    fn express(&self, expr: &[i64]) -> Option<Dense> {
        if self.state != State::Feasible {
            return None;
        }
        let coefficient = |owner: Owner| expr.get(owner as usize).copied().unwrap_or(0);
        let mut result = Dense::from_slice(&[1, expr[0]]);
        result.extend(self.columns.iter().map(|&owner| coefficient(owner)));
        for (index, &owner) in self.rows.iter().enumerate() {
            if coefficient(owner) != 0 {
                let source = self.row(index);
                let common = gcd(source[0], result[0]);
                let factor = coefficient(owner).checked_mul(result[0] / common)?;
                combine(&mut result, source[0] / common, factor, source).then_some(())?;
            }
        }
        Some(result)
    }

    fn push(&mut self, owner: Owner, row: &[i64]) -> usize {
        self.width = self.width.max(HEADER);
        self.cells.extend_from_slice(row);
        self.rows.push(owner);
        self.cells.resize(self.rows.len() * self.width, 0);
        self.rows.len() - 1
    }

    fn push_slack(&mut self, row: &[i64]) -> usize {
        self.slacks += 1;
        if self.slacks >= Owner::MAX - FIRST_SLACK {
            self.state = State::GaveUp;
        }
        self.push(FIRST_SLACK + self.slacks, row)
    }

    /// The variable's column in which `row` has its smallest coefficient that is not zero.
    fn free_column(&self, row: &[i64]) -> Option<usize> {
        let free = (0..self.columns.len()).filter(|&at| self.columns[at] < FIRST_SLACK && row[HEADER + at] != 0);
        free.min_by_key(|&at| row[HEADER + at].unsigned_abs())
    }

    pub(super) fn add_inequality(&mut self, expr: &[i64]) {
        if let Some(row) = self.express(expr) {
            self.constrain(&row);
        }
    }

    fn constrain(&mut self, row: &[i64]) {
        let free = self.free_column(row);
        if free.is_none() && row[1..].iter().all(|&cell| cell >= 0) {
            return;
        }
        let index = self.push_slack(row);
        if let Some(column) = free {
            self.pivot(index, column);
        } else if row[1] < 0 && matches!(self.raise(index, true), Raised::ToMaximum) && self.row(index)[1] < 0 {
            self.state = State::Empty;
        }
    }

    pub(super) fn add_equality(&mut self, expr: &[i64]) {
        let Some(mut row) = self.express(expr) else { return };
        if row[1] > 0 {
            row[1..].iter_mut().for_each(|cell| *cell = -*cell);
        }
        let index = self.push_slack(&row);
        let mut column = self.free_column(&row);
        if column.is_none() {
            match self.raise(index, true) {
                Raised::ToZero(column) => return self.remove_column(column),
                Raised::ToMaximum if self.row(index)[1] < 0 => return self.make_empty(),
                Raised::ToMaximum => column = self.row(index)[HEADER..].iter().position(|&cell| cell != 0),
                Raised::Unknown => return,
            }
        }
        if let Some(column) = column {
            self.pivot(index, column);
            self.remove_column(column);
        }
    }

    fn remove_column(&mut self, column: usize) {
        self.columns.swap_remove(column);
        let last = HEADER + self.columns.len();
        for row in self.cells.chunks_exact_mut(self.width) {
            row[HEADER + column] = row[last];
            row[last] = 0;
        }
    }

    fn pivot(&mut self, index: usize, column: usize) {
        let (at, used) = (HEADER + column, HEADER + self.columns.len());
        let mut solved = Dense::from_slice(self.row(index));
        solved.swap(0, at);
        if solved[0] < 0 {
            (solved[0], solved[at]) = (-solved[0], -solved[at]);
        } else {
            solved[1..].iter_mut().for_each(|cell| *cell = -*cell);
            solved[at] = -solved[at];
        }
        for (other, row) in self.cells.chunks_exact_mut(self.width).enumerate() {
            if other == index {
                row[..used].copy_from_slice(&solved);
            } else if row[at] != 0 {
                let factor = std::mem::take(&mut row[at]);
                if !combine(&mut row[..used], solved[0], factor, &solved) {
                    self.state = State::GaveUp;
                }
            }
        }
        std::mem::swap(&mut self.rows[index], &mut self.columns[column]);
    }

    /// Increases a row that depends on slacks only, keeping the other rows feasible. Bland's rule prevents cycles.
    fn raise(&mut self, index: usize, stop_at_zero: bool) -> Raised {
        for _ in 0..MAX_PIVOTS {
            if self.state != State::Feasible {
                return Raised::Unknown;
            }
            let row = self.row(index);
            let rising = (0..self.columns.len()).filter(|&column| row[HEADER + column] > 0);
            let Some(column) = rising.min_by_key(|&column| self.columns[column]) else { return Raised::ToMaximum };
            // The row that reaches zero first, and the step that takes it there as a fraction.
            let mut first = stop_at_zero.then(|| (index, -row[1] as i128, row[HEADER + column] as i128));
            for (other, (row, &owner)) in self.cells.chunks_exact(self.width).zip(&self.rows).enumerate() {
                let (room, rate) = (row[1] as i128, -row[HEADER + column] as i128);
                if rate > 0
                    && owner >= FIRST_SLACK
                    && first.is_none_or(|(best, best_room, best_rate)| {
                        let (own, theirs) = (room * best_rate, best_room * rate);
                        own < theirs || (own == theirs && best != index && owner < self.rows[best])
                    })
                {
                    first = Some((other, room, rate));
                }
            }
            let Some((blocking, ..)) = first else { return Raised::Unknown };
            self.pivot(blocking, column);
            if blocking == index {
                return Raised::ToZero(column);
            }
        }
        self.state = State::GaveUp;
        Raised::Unknown
    }

    fn fractional_rows(&self) -> impl Iterator<Item = &[i64]> {
        let variables = (0..self.rows.len()).filter(|&index| self.rows[index] < FIRST_SLACK);
        variables.map(|index| self.row(index)).filter(|row| row[0] != 1 && row[1] % row[0] != 0)
    }

    /// If `d x = c + sum(a s)` with integer `x` and slacks `s`, then `sum((a mod d) s) >= -c mod d`.
    fn cut(&self) -> Option<Dense> {
        let usable = |row: &&[i64]| {
            self.columns.iter().zip(&row[HEADER..]).all(|(&owner, cell)| owner >= FIRST_SLACK || cell % row[0] == 0)
        };
        let row = self.fractional_rows().find(usable)?;
        let oriented = |sign: i64| {
            let mut cut = Dense::from_slice(&[row[0], -(-sign * row[1]).rem_euclid(row[0])]);
            cut.extend(row[HEADER..].iter().map(|cell| (sign * cell).rem_euclid(row[0])));
            cut
        };
        let weight = |cut: &Dense| cut[HEADER..].iter().map(|&cell| cell as u128).sum::<u128>();
        let (up, down) = (oriented(1), oriented(-1));
        let up_is_deeper = weight(&up).saturating_mul(-down[1] as u128) <= weight(&down).saturating_mul(-up[1] as u128);
        Some(if up_is_deeper { up } else { down })
    }

    fn cut_to_empty(mut self) -> bool {
        for _ in 0..MAX_CUTS {
            match (self.state == State::Feasible).then(|| self.cut()).flatten() {
                Some(cut) => self.constrain(&cut),
                None => break,
            }
        }
        self.is_plainly_empty()
    }

    /// True only if there is no integer point.
    pub(super) fn is_empty(&self) -> bool {
        match self.state {
            State::Feasible => self.fractional_rows().next().is_some() && self.clone().cut_to_empty(),
            state => state == State::Empty,
        }
    }

    /// True only if `expr` is negative at every integer point.
    pub(super) fn excludes(&self, expr: &[i64]) -> bool {
        let Some(row) = self.express(expr) else { return self.is_plainly_empty() };
        if row[1] >= 0 && self.fractional_rows().next().is_none() {
            return false;
        }
        if self.free_column(&row).is_some() {
            return false;
        }
        if row[1] < 0 && row[HEADER..].iter().all(|&cell| cell <= 0) {
            return true;
        }
        let mut copy = self.clone();
        copy.constrain(&row);
        copy.cut_to_empty()
    }

    /// A value that `expr` does not exceed: its rational maximum, rounded down.
    pub(super) fn upper_bound(&self, expr: &[i64]) -> Option<i64> {
        let row = self.express(expr).filter(|row| self.free_column(row).is_none())?;
        let mut copy = self.clone();
        let index = copy.push(OBJECTIVE, &row);
        let bounded = matches!(copy.raise(index, false), Raised::ToMaximum);
        bounded.then(|| copy.row(index)[1].div_euclid(copy.row(index)[0]))
    }
}
