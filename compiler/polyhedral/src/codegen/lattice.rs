//! Strides: the values that congruences leave to a counter.

use super::algebra::{Kind, Linear, Row, Symbols, Var};
use crate::Int;

/// The values `offset + stride * n`, where `offset` depends on outer counters only.
#[derive(Clone)]
pub(super) struct Lattice {
    pub stride: Int,
    pub offset: Linear,
}

impl Lattice {
    pub(super) fn all() -> Lattice {
        Lattice { stride: Int::ONE, offset: Linear::default() }
    }

    /// Solves the congruences among `rows` for the counter at `depth`. Together they are equivalent to the counter
    /// lying on the lattice and the outer counters satisfying the returned conditions.
    pub(super) fn of<'r>(rows: impl Iterator<Item = &'r Row>, depth: usize, symbols: &Symbols) -> (Lattice, Vec<Row>) {
        let (mut lattice, mut conditions) = (Lattice::all(), Vec::new());
        for row in rows {
            let Kind::MultipleOf(modulus) = &row.kind else { continue };
            let Some(slope) = symbols.slope(row, depth) else { continue };
            // On the lattice so far, the row says that `factor * n + rest` is a multiple.
            let mut rest = row.expr.clone();
            rest.take(Var::counter(depth));
            rest.add_multiple(slope, &lattice.offset);
            let factor = slope * &lattice.stride;
            let common = factor.gcd(modulus);
            if !common.is_one() {
                conditions.push(symbols.multiple_of(rest.clone(), &common));
            }
            let period = modulus.div_exact(&common);
            let weight = -factor.div_exact(&common).inverse_modulo(&period) * &lattice.stride;
            lattice.offset.add_multiple(&weight, &symbols.floor(rest, &common));
            lattice.stride *= &period;
            lattice.offset = lattice.offset.reduced(&lattice.stride);
        }
        (lattice, conditions)
    }

    /// Says that the counter at `depth` lies on the lattice.
    pub(super) fn row(&self, depth: usize, symbols: &Symbols) -> Row {
        symbols.multiple_of(Linear::from(Var::counter(depth)).minus(&self.offset), &self.stride)
    }
}
