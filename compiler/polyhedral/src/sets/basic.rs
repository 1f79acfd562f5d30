//! One conjunction of constraints in a space.

use super::{Parametric, aligned};
use crate::solver::Columns;
use crate::{Aff, Budget, Divs, Int, Matrix, Optimum, Params, Result, Simplex, Space, System, row};

/// The integer points, or pairs of them, that meet some affine constraints.
///
/// The columns are the constant, the variables of the [`Space`], and the [`Divs`]. There are no other
/// existentials: projection removes them at once. The inequalities that define the divisions are implicit.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BasicMap {
    pub(crate) space: Space,
    pub(crate) divs: Divs,
    pub(crate) constraints: System,
}

/// A [`BasicMap`] whose space has no domain.
pub type BasicSet = BasicMap;

impl Parametric for BasicMap {
    fn param_names(&self) -> &Params {
        &self.space.params
    }

    fn realigned(&self, params: &Params) -> BasicMap {
        let (space, vars) = self.space.realign(params);
        self.remap(space, &vars)
    }
}

impl BasicMap {
    /// Every point of `space`.
    pub fn universe(space: Space) -> BasicMap {
        BasicMap { divs: Divs::new(space.n_vars()), constraints: System::new(space.n_vars()), space }
    }

    /// No point of `space`.
    pub fn empty(space: Space) -> BasicMap {
        let mut empty = BasicMap::universe(space);
        empty.constraints.make_contradiction();
        empty
    }

    /// The points where the rows of `equalities` are zero and those of `inequalities` are not negative.
    pub fn from_rows(space: Space, equalities: &[Vec<i64>], inequalities: &[Vec<i64>]) -> BasicMap {
        let mut map = BasicMap::universe(space);
        equalities.iter().for_each(|equality| map.add_equality(&row::from_i64(equality)));
        inequalities.iter().for_each(|inequality| map.add_inequality(&row::from_i64(inequality)));
        map.simplified()
    }

    /// What the variables are.
    #[inline]
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.divs.width()
    }

    /// The number of divisions.
    #[inline]
    pub fn n_divs(&self) -> usize {
        self.divs.len()
    }

    /// What the last columns stand for.
    #[inline]
    pub fn divs(&self) -> &Divs {
        &self.divs
    }

    /// The rows that are zero.
    #[inline]
    pub fn equalities(&self) -> &Matrix {
        &self.constraints.equalities
    }

    /// The rows that are not negative.
    #[inline]
    pub fn inequalities(&self) -> &Matrix {
        &self.constraints.inequalities
    }

    /// Adds `row = 0`. Like the other `add_` and `import_` methods, it moves no column.
    #[inline]
    pub fn add_equality(&mut self, row: &[Int]) {
        self.constraints.add_equality(row);
    }

    /// Adds `row >= 0`.
    #[inline]
    pub fn add_inequality(&mut self, row: &[Int]) {
        self.constraints.add_inequality(row);
    }

    /// The column of `floor(numerator / denominator)`, which is appended if it is new.
    pub fn add_div(&mut self, numerator: &[Int], denominator: &Int) -> usize {
        assert!(denominator.is_positive(), "a division needs a positive denominator");
        let column = self.divs.intern(numerator, denominator);
        self.widen_to_divs();
        column
    }

    fn widen_to_divs(&mut self) {
        let width = self.constraints.width();
        self.constraints.insert_columns(width, self.divs.width() - width);
    }

    /// The columns here of divisions over the same variables.
    pub(crate) fn import_divs(&mut self, divs: &Divs) -> Vec<usize> {
        self.import_columns(divs, 0..divs.column(0) - 1)[divs.column(0)..].to_vec()
    }

    pub(crate) fn import_columns(&mut self, divs: &Divs, vars: impl Iterator<Item = usize>) -> Columns {
        let columns = self.divs.import(divs, vars);
        self.widen_to_divs();
        columns
    }

    /// The numerator of `aff` as a row here. Its variables must be the first of this space.
    pub(crate) fn import_aff(&mut self, aff: &Aff) -> Vec<Int> {
        let aff = aff.over(&self.space.params);
        assert!(aff.space().n_params() == self.space.n_params(), "the expression has other parameters");
        let columns = self.import_columns(aff.divs(), 0..aff.space().n_vars());
        row::scattered(aff.numerator(), &columns, self.width())
    }

    /// The expression that `row` stands for, on the wrapped space if this is a map.
    pub fn aff(&self, row: &[Int]) -> Aff {
        Aff::new(self.space.wrapped(), self.divs.clone(), row::resized(row, self.width()), Int::ONE)
    }

    /// Adds the constraints of `other`, whose variable `v` is variable `vars[v]` here.
    pub(crate) fn add_constraints(&mut self, other: &BasicMap, vars: impl Iterator<Item = usize>) {
        let columns = self.import_columns(&other.divs, vars);
        self.constraints.equalities.append_scattered(other.equalities(), &columns);
        self.constraints.inequalities.append_scattered(other.inequalities(), &columns);
    }

    /// Adds the constraints of `other`, whose variables are the first of this space.
    pub(crate) fn add_leading(&mut self, other: &BasicMap) {
        if other.divs.is_empty() {
            self.constraints.equalities.append(other.equalities());
            self.constraints.inequalities.append(other.inequalities());
        } else {
            self.add_constraints(other, 0..other.space.n_vars());
        }
    }

    /// Adds that two columns are equal.
    pub(crate) fn equate(&mut self, first: usize, second: usize) {
        let equality = self.constraints.equalities.push_zero();
        equality[first] += 1;
        equality[second] -= 1;
    }

    /// A copy with room for `rows` more inequalities.
    pub(crate) fn with_room(&self, rows: usize) -> BasicMap {
        let constraints =
            System { equalities: self.equalities().clone(), inequalities: self.inequalities().with_room(rows) };
        BasicMap { space: self.space.clone(), divs: self.divs.clone(), constraints }
    }

    /// Whether simplification has found a contradiction.
    #[inline]
    pub fn is_plainly_empty(&self) -> bool {
        self.equalities().rows().next().is_some_and(|row| !row[0].is_zero() && row::is_zero(&row[1..]))
    }

    /// Whether there are no constraints.
    pub fn is_plainly_universe(&self) -> bool {
        self.constraints.len() == 0
    }

    /// The constraints over the same columns. The definitions of the divisions are the first inequalities.
    pub(crate) fn to_system(&self) -> System {
        let mut inequalities = Matrix::with_capacity(self.width(), 2 * self.n_divs() + self.inequalities().len() + 4);
        (0..self.n_divs()).for_each(|div| self.divs.push_definition(div, &mut inequalities));
        inequalities.append(self.inequalities());
        System { equalities: self.equalities().clone(), inequalities }
    }

    pub(crate) fn to_simplex(&self, budget: &Budget) -> Result<Simplex> {
        if self.divs.is_empty() {
            Simplex::from_system(&self.constraints, budget)
        } else {
            Simplex::from_system(&self.to_system(), budget)
        }
    }

    /// Whether some constraint depends on `column`, perhaps through a division.
    pub fn involves(&self, column: usize) -> bool {
        let mut columns = Columns::from_slice(&[column]);
        self.divs.add_dependents(&mut columns);
        columns.iter().any(|&column| self.constraints.uses(column))
    }

    /// Whether `point`, which has a value for each variable, meets the constraints.
    pub fn contains(&self, point: &[Int]) -> bool {
        let point = self.divs.extend_point(point);
        self.equalities().rows().all(|row| row::evaluate(row, &point).is_zero())
            && self.inequalities().rows().all(|row| !row::evaluate(row, &point).is_negative())
    }

    /// The common points. The two must have equally many dimensions, unless one has only parameters.
    pub fn intersect(&self, other: &BasicMap) -> BasicMap {
        let (left, right) = aligned(self, other);
        let (left, right) = if left.space.is_params() { (right, left) } else { (left, right) };
        assert!(right.space.is_params() || left.space.n_vars() == right.space.n_vars(), "the dimensions differ");
        let mut both = left.with_room(right.inequalities().len());
        both.add_leading(&right);
        both.simplified()
    }

    /// The same points over `params`, followed by any parameters that those lack.
    pub fn align_params(&self, params: &Params) -> BasicMap {
        self.over(params).into_owned()
    }

    /// The same constraints in another space with equally many variables.
    pub fn with_space(&self, space: Space) -> BasicMap {
        self.clone().into_space(space)
    }

    pub(crate) fn into_space(self, space: Space) -> BasicMap {
        assert_eq!(space.n_vars(), self.space.n_vars(), "the number of variables must not change");
        BasicMap { space, ..self }
    }

    /// Moves variable `v` to variable `vars[v]` of `space`. The entry of an unused variable is ignored.
    pub(crate) fn remap(&self, space: Space, vars: &[usize]) -> BasicMap {
        let mut moved = BasicMap::universe(space);
        moved.add_constraints(self, vars.iter().copied());
        moved.simplified()
    }

    /// The inverse relation.
    pub fn reverse(&self) -> BasicMap {
        self.remap(self.space.reversed(), &self.space.placed_at([self.space.n_out(), 0]))
    }

    /// The set of this map's pairs.
    pub fn wrap(&self) -> BasicSet {
        self.with_space(self.space.wrapped())
    }

    /// Whether there is no integer point, for any value of the parameters.
    pub fn is_empty(&self, budget: &Budget) -> Result<bool> {
        Ok(self.is_plainly_empty() || self.to_system().into_is_empty(budget)?)
    }

    /// A value for each variable at some point.
    pub fn sample(&self, budget: &Budget) -> Result<Option<Vec<Int>>> {
        let point = self.to_system().sample(budget)?;
        Ok(point.map(|point| row::resized(&point, self.space.n_vars())))
    }

    /// The least value of `row`, over all values of the parameters.
    pub fn minimize(&self, row: &[Int], budget: &Budget) -> Result<Optimum<Int>> {
        self.to_system().minimize(row, budget)
    }

    /// The greatest value of `row`, over all values of the parameters.
    pub fn maximize(&self, row: &[Int], budget: &Budget) -> Result<Optimum<Int>> {
        self.to_system().maximize(row, budget)
    }

    /// Whether `row >= 0` at every point.
    pub fn implies(&self, row: &[Int], budget: &Budget) -> Result<bool> {
        if row.len() == self.width() && self.constraints.plainly_implies(row) {
            return Ok(true);
        }
        let mut system = self.to_system();
        let violated = system.inequalities.push_zero();
        row::add_multiple(violated, &Int::new(-1), row);
        violated[0] -= 1;
        system.into_is_empty(budget)
    }
}
