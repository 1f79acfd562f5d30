//! The lattice on which one variable lies.

use crate::solver::Columns;
use crate::{Aff, BasicMap, Budget, Int, Matrix, Result, System, row};

impl BasicMap {
    /// A stride above 1 and an offset such that the equalities force `var = offset (mod stride)`.
    ///
    /// The offset uses only earlier variables. It may have a denominator, but is an integer at every point.
    pub fn stride(&self, var: usize, budget: &Budget) -> Result<Option<(Int, Aff)>> {
        let column = var + 1;
        let mut hidden: Columns = (column..self.divs.column(0)).collect();
        self.divs.add_dependents(&mut hidden);
        hidden.remove(0);
        if !hidden.iter().any(|&column| self.equalities().uses(column)) {
            return Ok(None);
        }
        let mut system = System { equalities: self.equalities().clone(), inequalities: Matrix::new(self.width()) };
        let mut found: Option<(Int, Aff)> = None;
        while let Some(last) = system.equalities.len().checked_sub(1) {
            budget.spend_rows(system.len() * hidden.len(), self.width())?;
            if let Some(quotient) = system.isolate(last, &hidden, &mut Matrix::new(0)) {
                system.eliminate_with(last, quotient);
                let mut rest = system.equalities[last].to_vec();
                let modulus = std::mem::take(&mut rest[quotient]).abs();
                let coefficient = std::mem::take(&mut rest[column]);
                let common = coefficient.gcd(&modulus);
                let stride = modulus.div_exact(&common);
                if stride > 1 {
                    let inverse =
                        super::divs::nearest_residue(&coefficient.div_exact(&common).inverse_modulo(&stride), &stride);
                    row::scale(&mut rest, &-inverse);
                    rest[0] = rest[0].mod_floor(&modulus);
                    let own = (stride, self.aff(&rest).divide(&common));
                    found = Some(match found {
                        Some(earlier) => combine(earlier, own),
                        None => own,
                    });
                }
            }
            system.equalities.truncate(last);
        }
        Ok(found)
    }
}

/// The Chinese remainder theorem, for two congruences that are known to have a common solution.
fn combine((first_stride, first): (Int, Aff), (second_stride, second): (Int, Aff)) -> (Int, Aff) {
    if first_stride.is_multiple_of(&second_stride) {
        return (first_stride, first);
    }
    if second_stride.is_multiple_of(&first_stride) {
        return (second_stride, second);
    }
    let common = first_stride.gcd(&second_stride);
    let steps = first_stride.div_exact(&common);
    let weight = steps.inverse_modulo(&second_stride.div_exact(&common)) * &steps;
    (steps * second_stride, first.add(&second.sub(&first).scale(&weight)))
}
