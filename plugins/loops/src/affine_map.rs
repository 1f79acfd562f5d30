//! Between MLIR's affine maps and [`Linear`].

use skewer_framework::{AffineExpr, AffineMap, AffineTerm, Context};

use crate::linear::{Atom, Linear, Var};

/// How far from zero a nest's parameters may lie.
pub const PARAMETER_LIMIT: i64 = 1 << 31;
/// How large any bound or subscript may get. It leaves room to skew and tile without overflow.
pub const VALUE_LIMIT: f64 = (1u64 << 46) as f64;

/// The most terms in a map. Printed, each takes up to three of the 1,024 operators that the parser allows.
pub const MOST_TERMS: usize = 320;

/// Whether `value` is short, and all that it is made of is small enough to compute with.
///
/// Each modulo doubles the length of what it divides.
pub fn is_small(value: &Linear) -> bool {
    value.length() <= MOST_TERMS && value.magnitude(&|_| 1.0) <= VALUE_LIMIT
}

/// `value * factor`, unless that is too large.
pub fn scaled(value: &Linear, factor: i64) -> Option<Linear> {
    (value.magnitude(&|_| 1.0) * (factor as f64).abs() <= VALUE_LIMIT).then(|| value * factor)
}

/// `expression`, if it is quasi-affine. `input` gives the value of each dimension and then of each symbol.
pub fn read(
    expression: AffineExpr<'_>,
    dimensions: usize,
    input: &mut impl FnMut(usize) -> Option<Linear>,
) -> Option<Linear> {
    let mut both = |left, right| Some((read(left, dimensions, input)?, read(right, dimensions, input)?));
    let divisor = |value: Linear| value.as_constant().filter(|&divisor| divisor > 0);
    let value = match expression.term() {
        AffineTerm::Constant(constant) => constant.into(),
        AffineTerm::Add(left, right) => both(left, right).map(|(left, right)| left + &right)?,
        AffineTerm::Mul(left, right) => both(left, right).and_then(|(left, right)| product(&left, &right))?,
        AffineTerm::Mod(left, right) => {
            both(left, right).and_then(|(left, right)| Some(left.modulo(divisor(right)?)))?
        }
        AffineTerm::FloorDiv(left, right) => {
            both(left, right).and_then(|(left, right)| Some(left.floor_div(divisor(right)?)))?
        }
        AffineTerm::CeilDiv(left, right) => {
            both(left, right).and_then(|(left, right)| Some(left.ceil_div(divisor(right)?)))?
        }
        AffineTerm::Dimension(index) => input(index)?,
        AffineTerm::Symbol(index) => input(dimensions + index)?,
    };
    is_small(&value).then_some(value)
}

/// The product, if one side is a constant.
pub fn product(left: &Linear, right: &Linear) -> Option<Linear> {
    right.as_constant().map_or_else(|| scaled(right, left.as_constant()?), |factor| scaled(left, factor))
}

/// The results of a map of the `poly` dialect.
pub fn read_all(map: AffineMap<'_>) -> Option<Vec<Linear>> {
    let dimensions = map.dimension_count();
    let mut input = |index: usize| {
        Some(
            index.checked_sub(dimensions).map_or(Var::Dim(index as u32), |symbol| Var::Parameter(symbol as u32)).into(),
        )
    };
    map.results().map(|result| read(result, dimensions, &mut input)).collect()
}

/// A map of the `poly` dialect.
pub fn write<'ir>(context: Context<'ir>, dimensions: usize, parameters: usize, results: &[Linear]) -> AffineMap<'ir> {
    let results: Vec<AffineExpr> = results.iter().map(|result| expression(context, result)).collect();
    context.affine_map(dimensions, parameters, &results)
}

fn expression<'ir>(context: Context<'ir>, value: &Linear) -> AffineExpr<'ir> {
    let leaf = |term: AffineTerm<'ir>| context.affine_expr(term);
    let term = |(atom, factor): &(Atom, i64)| {
        let atom = match atom {
            Atom::Var(Var::Dim(index)) => leaf(AffineTerm::Dimension(*index as usize)),
            Atom::Var(Var::Parameter(index)) => leaf(AffineTerm::Symbol(*index as usize)),
            Atom::Floor(dividend, divisor) => {
                expression(context, dividend).floor_div(leaf(AffineTerm::Constant(*divisor)))
            }
            _ => unreachable!("domains and subscripts are quasi-affine"),
        };
        atom * *factor
    };
    value.terms().iter().map(term).fold(leaf(AffineTerm::Constant(0)), |sum, term| sum + term) + value.constant
}
