//! Fourier-Motzkin elimination, once for each piece, from the innermost counter outwards.
//!
//! Splitting a loop only adds constraints on counters that the inner projections keep, so it never has to be redone.

use crate::Result;
use crate::codegen::algebra::{Facts, Kind, Linear, Quotient, Row, Symbols, Var};
use crate::codegen::lattice::Lattice;

/// Below this many pairs of bounds, combining them is cheaper than looking for redundant ones.
const PAIRS_WORTH_PRUNING: usize = 5;

/// A constraint that holds for every instance of a piece.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Clause {
    pub row: Row,
    /// The level whose constraints, with deeper ones, imply this one, or 0. Such a clause makes a good loop bound
    /// but needs no guard: where it fails, the loops inside run nothing. Once that level is open it says nothing new,
    /// and has to go, or it could be used to prove the very constraints that it came from.
    pub implied_at: usize,
}

impl Clause {
    pub(crate) fn required(row: Row) -> Clause {
        Clause { row, implied_at: 0 }
    }

    pub(crate) fn is_required(&self) -> bool {
        self.implied_at == 0
    }
}

/// Clauses of which no two inequalities are parallel.
#[derive(Default)]
pub(super) struct Pool {
    clauses: Vec<Clause>,
    is_empty: bool,
}

impl Pool {
    /// `None` if the rows plainly contradict each other.
    pub(super) fn of(rows: Vec<Row>, symbols: &Symbols) -> Option<Pool> {
        let mut pool = Pool { clauses: Vec::with_capacity(rows.len()), is_empty: false };
        rows.into_iter().for_each(|row| pool.add(Clause::required(row), symbols));
        (!pool.is_empty).then_some(pool)
    }

    pub(super) fn into_rows(self) -> Vec<Row> {
        self.clauses.into_iter().map(|clause| clause.row).collect()
    }

    fn add(&mut self, clause: Clause, symbols: &Symbols) {
        let row = &clause.row;
        if row.expr.is_constant() {
            self.is_empty |= row.is_false();
            return;
        }
        symbols.worked(self.clauses.len() / 8);
        let mut index = 0;
        while let Some(old) = self.clauses.get_mut(index) {
            index += 1;
            let Some(same) = old.row.alignment(row) else { continue };
            if old.row == *row {
                old.implied_at = old.implied_at.max(clause.implied_at);
                return;
            } else if old.row.plainly_implies(row) {
                return;
            } else if row.plainly_implies(&old.row) {
                index -= 1;
                self.clauses.remove(index);
            } else if !old.row.is_congruence() && !row.is_congruence() {
                let room = &old.row.expr.constant + &row.expr.constant;
                self.is_empty |= same || room.is_negative();
                if room.is_zero() && !same {
                    return self.add(Clause::required(symbols.zero(row.expr.clone())), symbols);
                }
            }
        }
        self.clauses.push(clause);
    }
}

/// Sorts `rows` over `depth` counters by level, and adds what the inner levels imply for the outer ones.
/// `None` if there turns out to be no point.
pub(super) fn project(
    rows: Vec<Row>,
    depth: usize,
    context: &Facts,
    symbols: &Symbols,
) -> Result<Option<Vec<Vec<Clause>>>> {
    let Some(mut pool) = Pool::of(rows, symbols) else { return Ok(None) };
    let mut levels = vec![Vec::new(); depth + 1];
    for depth in (0..depth).rev() {
        let clauses: Vec<Clause> = pool.clauses.extract_if(.., |clause| clause.row.level > depth).collect();
        let equalities = clauses.iter().map(|clause| &clause.row).filter(|row| row.kind == Kind::Zero);
        let solvable = equalities.filter_map(|row| Some((symbols.slope(row, depth)?.abs(), row)));
        levels[depth + 1] = match solvable.min_by(|left, right| left.0.cmp(&right.0)) {
            Some((_, equality)) => substitute(equality.clone(), clauses, depth, &mut pool, symbols),
            None => combine(clauses, depth, &mut pool, context, symbols)?,
        };
        symbols.pay()?;
        if pool.is_empty {
            return Ok(None);
        }
    }
    pool.clauses.retain(|clause| !context.plainly_implies(&clause.row));
    levels[0] = pool.clauses;
    Ok(Some(levels))
}

/// Moves all that it can outwards, where one test serves many iterations.
fn substitute(equality: Row, clauses: Vec<Clause>, depth: usize, outer: &mut Pool, symbols: &Symbols) -> Vec<Clause> {
    let counter = Var::counter(depth);
    let value = Quotient::root(&equality.expr, counter);
    let mut kept = vec![Clause::required(equality.clone())];
    for clause in clauses.into_iter().filter(|clause| clause.row != equality) {
        let row = symbols.replace(&clause.row, counter, &value);
        outer.add(Clause { row, implied_at: clause.implied_at.min(depth + 1) }, symbols);
        if !clause.is_required() {
            kept.push(clause);
        }
    }
    if !value.denominator.is_one() {
        outer.add(Clause::required(symbols.multiple_of(value.numerator, &value.denominator)), symbols);
    }
    kept
}

fn combine(
    clauses: Vec<Clause>,
    depth: usize,
    outer: &mut Pool,
    context: &Facts,
    symbols: &Symbols,
) -> Result<Vec<Clause>> {
    let (level, counter) = (depth + 1, Var::counter(depth));
    let (mut bounds, mut others): (Vec<_>, Vec<_>) =
        clauses.into_iter().partition(|clause| symbols.is_bound(&clause.row, depth));
    let n_lower = bounds.iter().filter(|clause| symbols.is_lower_bound(&clause.row, depth)).count();
    if n_lower * (bounds.len() - n_lower) >= PAIRS_WORTH_PRUNING {
        bounds.sort_by_key(|clause| std::cmp::Reverse(clause.row.expr.terms.len()));
        let rows: Vec<Row> = bounds.iter().map(|clause| clause.row.clone()).collect();
        let mut keep = context.with(outer.clauses.iter().map(|clause| &clause.row)).irredundant(&rows).into_iter();
        bounds.retain(|_| keep.next() == Some(true));
    }
    for condition in Lattice::of(others.iter().map(|clause| &clause.row), depth, symbols).1 {
        outer.add(Clause::required(condition), symbols);
    }
    for row in without_floors(&others, level, symbols)? {
        if row.level < level {
            outer.add(Clause { row, implied_at: level }, symbols);
        } else if !bounds.iter().any(|bound| bound.row.plainly_implies(&row)) {
            bounds.push(Clause { row, implied_at: level });
        }
    }
    let exprs: Vec<&Linear> = bounds.iter().map(|clause| &clause.row.expr).collect();
    for expr in combine_bounds(&exprs, counter, symbols)? {
        outer.add(Clause { row: symbols.non_negative(expr), implied_at: level }, symbols);
    }
    bounds.append(&mut others);
    Ok(bounds)
}

/// Each lower bound on `var` among the non-negative `exprs`, combined with each upper bound.
fn combine_bounds(exprs: &[&Linear], var: Var, symbols: &Symbols) -> Result<Vec<Linear>> {
    let with_slopes = || exprs.iter().filter_map(|expr| Some((*expr, expr.coefficient(var)?)));
    let mut result = Vec::new();
    for (lower, rising) in with_slopes().filter(|(_, slope)| slope.is_positive()) {
        for (upper, falling) in with_slopes().filter(|(_, slope)| slope.is_negative()) {
            let common = rising.gcd(falling);
            let mut sum = lower.clone().times(&-falling.div_exact(&common));
            sum.add_multiple(&rising.div_exact(&common), upper);
            result.push(sum);
        }
        symbols.budget.spend(exprs.len() as u64)?;
    }
    Ok(result)
}

/// Inequalities that follow from `clauses`, and have no floor division of the counter that opens `level`.
fn without_floors(clauses: &[Clause], level: usize, symbols: &Symbols) -> Result<Vec<Row>> {
    let inequalities = clauses.iter().filter(|clause| !clause.row.is_congruence());
    let mut rows: Vec<Row> = inequalities.flat_map(|clause| symbols.halves(&clause.row)).collect();
    let is_inner_floor = |var: &Var| matches!(var, Var::Defined(_)) && symbols.var_level(*var) == level;
    while let Some(floor) = rows.iter().flat_map(|row| row.expr.vars()).filter(is_inner_floor).max() {
        let defining = symbols.defining_bounds(floor);
        let exprs: Vec<&Linear> = rows.iter().map(|row| &row.expr).chain(&defining).collect();
        let combined = combine_bounds(&exprs, floor, symbols)?;
        rows.retain(|row| row.expr.coefficient(floor).is_none());
        for row in combined.into_iter().map(|expr| symbols.non_negative(expr)) {
            if !row.is_true() && !row.is_congruence() && !rows.iter().any(|old| old.plainly_implies(&row)) {
                rows.push(row);
            }
        }
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Budget, Int};

    #[test]
    fn parallel_rows_merge_or_contradict() {
        let budget = Budget::default();
        let symbols = Symbols::new(&budget);
        let n =
            |sign: i64, constant: i64| Linear::from(Var::Parameter(0)).times(&sign.into()).plus(&Int::new(constant));
        let pooled = |rows: [Row; 2]| Pool::of(rows.into(), &symbols).map(Pool::into_rows);
        let (at_least_one, is_one) = (symbols.non_negative(n(1, -1)), symbols.zero(n(1, -1)));
        assert_eq!(pooled([symbols.non_negative(n(1, 0)), at_least_one.clone()]), Some(vec![at_least_one.clone()]));
        assert_eq!(pooled([at_least_one.clone(), symbols.non_negative(n(-1, 1))]), Some(vec![is_one.clone()]));
        assert_eq!(pooled([at_least_one, symbols.zero(n(1, 1))]), None);
        assert_eq!(pooled([is_one, symbols.zero(n(1, 1))]), None);
    }
}
