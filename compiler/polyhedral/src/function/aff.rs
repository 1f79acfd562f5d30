//! Quasi-affine expressions.

use crate::sets::{DivUser, Parametric, aligned};
use crate::solver::Columns;
use crate::{BasicMap, BasicSet, Divs, Int, Params, Rational, Space, row};

/// A row over a set's variables and some floor divisions, divided by a positive constant.
///
/// It is kept in a normal form, so `==` recognises most equal expressions.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Aff {
    space: Space,
    divs: Divs,
    numerator: Vec<Int>,
    denominator: Int,
}

impl Parametric for Aff {
    fn param_names(&self) -> &Params {
        &self.space.params
    }

    fn realigned(&self, params: &Params) -> Aff {
        let (space, vars) = self.space.realign(params);
        self.remap(space, &vars)
    }
}

impl Aff {
    /// `numerator / denominator`, for a non-zero denominator. A short row is padded with zeros.
    pub fn new(space: Space, mut divs: Divs, mut numerator: Vec<Int>, mut denominator: Int) -> Aff {
        assert!(!denominator.is_zero(), "an expression needs a non-zero denominator");
        assert!(divs.column(0) == 1 + space.n_vars() && numerator.len() <= divs.width(), "the columns do not fit");
        numerator.resize_with(divs.width(), Int::default);
        if !divs.is_empty() {
            divs.remove_unused(&mut numerator);
            divs.normalize(&[], &mut numerator);
            divs.remove_unused(&mut numerator);
        }
        if !denominator.is_one() {
            let common = row::gcd(&numerator).gcd(&denominator) * i64::from(denominator.signum());
            row::divide(&mut numerator, &common);
            denominator = denominator.div_exact(&common);
        }
        Aff { space, divs, numerator, denominator }
    }

    /// The affine expression `row`.
    pub fn from_row(space: Space, row: &[Int]) -> Aff {
        let divs = Divs::new(space.n_vars());
        Aff::new(space, divs, row.to_vec(), Int::ONE)
    }

    /// The constant `value`.
    pub fn constant(space: Space, value: Int) -> Aff {
        let mut numerator = row::zero(1 + space.n_vars());
        numerator[0] = value;
        Aff { divs: Divs::new(space.n_vars()), space, numerator, denominator: Int::ONE }
    }

    /// Variable `var`, counting the parameters first.
    pub fn variable(space: Space, var: usize) -> Aff {
        let mut aff = Aff::constant(space, Int::ZERO);
        aff.numerator[var + 1] = Int::ONE;
        aff
    }

    /// The space of the argument.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// What the last columns stand for.
    pub fn divs(&self) -> &Divs {
        &self.divs
    }

    /// The row above the line.
    pub fn numerator(&self) -> &[Int] {
        &self.numerator
    }

    /// The positive constant below the line.
    pub fn denominator(&self) -> &Int {
        &self.denominator
    }

    /// The value, if it is the same integer everywhere.
    pub fn as_constant(&self) -> Option<Int> {
        (self.denominator.is_one() && row::is_zero(&self.numerator[1..])).then(|| self.numerator[0].clone())
    }

    /// Whether the value depends on `column`, perhaps through a division.
    pub fn involves(&self, column: usize) -> bool {
        self.divs.row_involves(&self.numerator, column)
    }

    /// The value at `point`, which has an entry for each variable.
    pub fn evaluate(&self, point: &[Int]) -> Rational {
        Rational::new(row::evaluate(&self.numerator, &self.divs.extend_point(point)), self.denominator.clone())
    }

    fn with_fraction(&self, numerator: Vec<Int>, denominator: Int) -> Aff {
        Aff::new(self.space.clone(), self.divs.clone(), numerator, denominator)
    }

    fn add_multiple(&self, factor: i64, other: &Aff) -> Aff {
        let (left, right) = aligned(self, other);
        let space = if left.space.is_params() { &right.space } else { &left.space };
        assert!(right.space.is_params() || space.n_vars() == right.space.n_vars(), "the dimensions differ");
        let mut divs = Divs::new(space.n_vars());
        let left_columns = divs.import(&left.divs, 0..left.space.n_vars());
        let right_columns = divs.import(&right.divs, 0..right.space.n_vars());
        let mut sum = row::scattered(&left.numerator, &left_columns, divs.width());
        row::scale(&mut sum, &right.denominator);
        let factor = &left.denominator * factor;
        right.numerator.iter().zip(right_columns).for_each(|(entry, column)| sum[column].add_mul(&factor, entry));
        Aff::new(space.clone(), divs, sum, &left.denominator * &right.denominator)
    }

    /// The sum. The two must have equally many dimensions, unless one has only parameters.
    pub fn add(&self, other: &Aff) -> Aff {
        self.add_multiple(1, other)
    }

    /// The difference.
    pub fn sub(&self, other: &Aff) -> Aff {
        self.add_multiple(-1, other)
    }

    /// The negation.
    pub fn neg(&self) -> Aff {
        self.clone().into_negation()
    }

    pub(crate) fn into_negation(mut self) -> Aff {
        row::negate(&mut self.numerator);
        self
    }

    /// The product with a constant.
    pub fn scale(&self, factor: &Int) -> Aff {
        self.with_fraction(self.numerator.iter().map(|entry| entry * factor).collect(), self.denominator.clone())
    }

    /// The exact, rational quotient by a non-zero constant.
    pub fn divide(&self, divisor: &Int) -> Aff {
        self.with_fraction(self.numerator.clone(), &self.denominator * divisor)
    }

    /// The value rounded down.
    pub fn floor(&self) -> Aff {
        if self.denominator.is_one() {
            return self.clone();
        }
        let mut divs = self.divs.clone();
        let column = divs.intern(&self.numerator, &self.denominator);
        Aff::new(self.space.clone(), divs, row::unit(column + 1, column), Int::ONE)
    }

    /// The value rounded up.
    pub fn ceil(&self) -> Aff {
        self.neg().floor().into_negation()
    }

    /// The remainder of the flooring division by `modulus`.
    pub fn modulo(&self, modulus: &Int) -> Aff {
        self.sub(&self.divide(modulus).floor().scale(modulus))
    }

    /// The same function over `params`, followed by any parameters that those lack.
    pub fn align_params(&self, params: &Params) -> Aff {
        self.over(params).into_owned()
    }

    /// Moves variable `v` to variable `vars[v]` of `space`. The entry of an unused variable is ignored.
    pub(crate) fn remap(&self, space: Space, vars: &[usize]) -> Aff {
        let mut divs = Divs::new(space.n_vars());
        let columns = divs.import(&self.divs, vars.iter().copied());
        let numerator = row::scattered(&self.numerator, &columns, divs.width());
        Aff::new(space, divs, numerator, self.denominator.clone())
    }

    fn unconstrained(&self) -> BasicSet {
        let constraints = crate::System::new(self.divs.width() - 1);
        BasicSet { space: self.space.clone(), divs: self.divs.clone(), constraints }
    }

    /// The points where the value is not negative.
    pub fn nonnegative_set(&self) -> BasicSet {
        let mut set = self.unconstrained();
        set.add_inequality(&self.numerator);
        set.simplified()
    }

    /// The points where the value is above zero.
    pub fn positive_set(&self) -> BasicSet {
        let mut set = self.unconstrained();
        set.add_inequality(&self.numerator);
        set.constraints.inequalities[0][0] -= 1;
        set.simplified()
    }

    /// The points where the value is zero.
    pub fn zero_set(&self) -> BasicSet {
        let mut set = self.unconstrained();
        set.add_equality(&self.numerator);
        set.simplified()
    }

    /// Whether this is just variable `var`.
    pub(crate) fn is_variable(&self, var: usize) -> bool {
        self.denominator.is_one()
            && self.numerator[var + 1].is_one()
            && (0..self.numerator.len()).all(|column| column == var + 1 || !self.numerator.uses_column(column))
    }
}

/// A tuple of expressions over one domain.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct MultiAff {
    /// A map's space; or a set's, if the expressions use only parameters.
    pub space: Space,
    /// One expression over the domain for each dimension of the range.
    pub outputs: Vec<Aff>,
}

impl Parametric for MultiAff {
    fn param_names(&self) -> &Params {
        &self.space.params
    }

    fn realigned(&self, params: &Params) -> MultiAff {
        let space = self.space.realign(params).0;
        MultiAff { outputs: self.outputs.iter().map(|output| output.align_params(&space.params)).collect(), space }
    }
}

impl MultiAff {
    /// The graph, where all the values are integers.
    pub fn to_map(&self) -> BasicMap {
        let mut graph = BasicMap::universe(self.space.clone());
        graph.define_outputs(&self.outputs);
        graph.simplified()
    }
}

impl BasicMap {
    /// Adds that each dimension of the range is its value, an expression over the domain.
    pub(crate) fn define_outputs(&mut self, values: &[Aff]) {
        let vars: Columns = (0..self.space.out_column(0) - 1).collect();
        for (index, value) in values.iter().enumerate() {
            let value = value.over(&self.space.params);
            self.define(self.space.out_column(index), &value, &vars[..value.space.n_vars()]);
        }
    }

    /// Adds that `column` equals `value`, whose variable `v` is variable `vars[v]` here.
    pub(crate) fn define(&mut self, column: usize, value: &Aff, vars: &[usize]) {
        let columns = self.import_columns(&value.divs, vars.iter().copied());
        let equality = self.constraints.equalities.push_zero();
        row::scatter(equality, &value.numerator, &columns);
        equality[column] -= &value.denominator;
    }
}
