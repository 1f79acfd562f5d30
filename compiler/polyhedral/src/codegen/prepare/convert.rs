//! Converts between the general sets and the generator's rows.

use crate::codegen::algebra::{Kind, Linear, Row, Symbols, Var};
use crate::{Aff, BasicMap, BasicSet, Divs, Int, Map, Params, Result, Set, Space, Tuple};

pub(crate) struct Converter<'s> {
    pub symbols: &'s Symbols<'s>,
    pub parameters: Params,
}

pub(super) fn hidden(count: usize) -> impl Iterator<Item = Linear> + Clone {
    (0..count).map(|index| Var::Hidden(index as u32).into())
}

pub(super) fn counters(count: usize) -> impl Iterator<Item = Linear> + Clone {
    (0..count).map(|depth| Var::counter(depth).into())
}

fn combine(row: &[Int], columns: &[Linear]) -> Linear {
    let mut sum = Linear::from(row[0].clone());
    for (coefficient, column) in row[1..].iter().zip(columns).filter(|(coefficient, _)| !coefficient.is_zero()) {
        sum.add_multiple(coefficient, column);
    }
    sum
}

impl Converter<'_> {
    fn columns(&self, space: &Space, dimensions: impl Iterator<Item = Linear>, divs: &Divs) -> Vec<Linear> {
        let parameters = space.params.iter().map(|name| {
            let position = self.parameters.iter().position(|own| own == name);
            Var::Parameter(position.expect("the parameters were gathered from every set") as u32).into()
        });
        let mut columns: Vec<Linear> = parameters.chain(dimensions).collect();
        debug_assert_eq!(columns.len(), space.n_vars());
        for div in 0..divs.len() {
            columns.push(self.symbols.floor(combine(divs.numerator(div), &columns), divs.denominator(div)));
        }
        columns
    }

    /// The constraints of `part`, with `dimensions` in place of its inputs and outputs.
    pub(crate) fn rows(&self, part: &BasicMap, dimensions: impl Iterator<Item = Linear>) -> Vec<Row> {
        if part.equalities().is_empty() && part.inequalities().is_empty() {
            return Vec::new();
        }
        let columns = self.columns(part.space(), dimensions, part.divs());
        let equalities = part.equalities().rows().map(|row| self.symbols.zero(combine(row, &columns)));
        let inequalities = part.inequalities().rows().map(|row| self.symbols.non_negative(combine(row, &columns)));
        equalities.chain(inequalities).filter(|row| !row.is_true()).collect()
    }

    pub(crate) fn parts(&self, map: &Map, dimensions: impl Iterator<Item = Linear> + Clone) -> Vec<Vec<Row>> {
        map.parts().iter().map(|part| self.rows(part, dimensions.clone())).collect()
    }

    pub(crate) fn disjoint_parts(
        &self,
        map: &Map,
        dimensions: impl Iterator<Item = Linear> + Clone,
    ) -> Result<Vec<Vec<Row>>> {
        if map.parts().len() < 2 {
            return Ok(self.parts(map, dimensions));
        }
        let budget = self.symbols.budget;
        Ok(self.parts(&map.coalesce(budget)?.make_disjoint(budget)?, dimensions))
    }

    /// The parameter values for which `set` has points.
    pub(crate) fn parameter_cases(&self, set: &Set) -> Result<Vec<Vec<Row>>> {
        if set.space().n_vars() == set.space().n_params() {
            return Ok(self.parts(set, hidden(0)));
        }
        Ok(self.parts(&set.params(self.symbols.budget)?, hidden(0)))
    }

    /// `function` of a statement's dimensions, rounded down.
    pub(crate) fn function(&self, function: &Aff) -> Linear {
        let columns = self.columns(function.space(), hidden(function.space().n_out()), function.divs());
        self.symbols.floor(combine(function.numerator(), &columns), function.denominator())
    }

    /// The exact projection of `rows` onto the first `depth` counters.
    pub(super) fn outer_values(&self, rows: &[Row], depth: usize) -> Result<Set> {
        let parameters = (0..self.parameters.len()).map(|index| Var::Parameter(index as u32));
        let kept: Vec<Var> = parameters.chain((0..depth).map(Var::counter)).collect();
        let positions: Vec<usize> = (0..kept.len()).collect();
        let space = Space::set(self.parameters.clone(), Tuple::anonymous(depth));
        export(rows, kept, self.symbols).project_onto(space, &positions, self.symbols.budget)
    }
}

/// Settles what [`crate::codegen::algebra::Facts`] could not, where "don't know" will not do.
pub(crate) fn is_exactly_empty(rows: &[Row], symbols: &Symbols) -> Result<bool> {
    export(rows, Vec::new(), symbols).is_empty(symbols.budget)
}

/// `rows` as a set with one dimension for each variable, starting with `variables`. A maximum is only bounded below.
fn export(rows: &[Row], mut variables: Vec<Var>, symbols: &Symbols) -> BasicSet {
    let mut constraints: Vec<(Kind, Linear)> = rows.iter().map(|row| (row.kind.clone(), row.expr.clone())).collect();
    let mut done = 0;
    while done < constraints.len() {
        if let Kind::MultipleOf(modulus) = constraints[done].0.clone() {
            let quotient = symbols.floor(constraints[done].1.clone(), &modulus);
            constraints[done].1.add_multiple(&-modulus, &quotient);
        }
        for var in constraints[done].1.vars().collect::<Vec<_>>() {
            if !variables.contains(&var) {
                variables.push(var);
                constraints.extend(symbols.defining_bounds(var).into_iter().map(|bound| (Kind::NonNegative, bound)));
            }
        }
        done += 1;
    }
    let mut set = BasicSet::universe(Space::set(Params::default(), Tuple::anonymous(variables.len())));
    for (kind, expr) in constraints {
        let coefficients = variables.iter().map(|var| expr.coefficient(*var).cloned().unwrap_or_default());
        let row: Vec<Int> = [expr.constant.clone()].into_iter().chain(coefficients).collect();
        if kind == Kind::NonNegative { set.add_inequality(&row) } else { set.add_equality(&row) }
    }
    set
}
