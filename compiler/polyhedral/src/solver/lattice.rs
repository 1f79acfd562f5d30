//! The integer search that always ends, even in thin or unbounded polyhedra, after Lenstra.
//!
//! A polytope with no integer point is thin in some integer direction. Reducing the basis (Lenstra, Lenstra and Lovász,
//! 1982) finds a thin direction, and the search tries each of the few slices across it, with one variable fewer
//! (Lenstra, "Integer programming with a fixed number of variables", 1983). For example, `1 <= 1000x - 1000y + z <= 2`
//! has a long range of `x` and of `y` for a bounded `z`, but few values of `x - y`. Every change of basis is
//! unimodular, so the integer points stay the same.

use crate::{Budget, Int, Matrix, Rational, Result, Simplex, System, row};

/// Some integer point where every row is non-negative.
///
/// The rows that are constant along every ray bound a polytope in a subspace. Along the other directions the
/// rays fill a cone of full dimension, so any integer point of that polytope extends to one of the whole.
pub(super) fn search(inequalities: &Matrix, budget: &Budget) -> Result<Option<Vec<Int>>> {
    let n_vars = inequalities.width() - 1;
    let mut cone = System { equalities: Matrix::new(n_vars + 1), inequalities: inequalities.clone() };
    cone.inequalities.rows_mut().for_each(|row| row[0] = Int::ZERO);
    let mut rays = Simplex::from_system(&cone, budget)?;
    let mut bounded = Matrix::new(n_vars);
    for row in cone.inequalities.rows() {
        if rays.implies_nonpositive(row, budget)? {
            bounded.push(&row[1..]);
        }
    }
    let (basis, rank) = bounded.split_lattice();
    let rows = in_basis(inequalities, &basis, budget)?;

    let mut polytope = rows.clone();
    polytope.retain(|row| row::is_zero(&row[1 + rank..]));
    polytope.remove_columns(1 + rank, n_vars - rank);
    let Some(mut point) = search_polytope(polytope, budget)? else { return Ok(None) };

    // Shrink the rest by a unit cube, so that rounding any point up stays inside.
    let mut rest = Simplex::new(n_vars - rank);
    for row in rows.rows() {
        let mut shrunk = row[rank..].to_vec();
        shrunk[0] = row::evaluate(&row[..=rank], &point);
        row[1 + rank..].iter().filter(|entry| entry.is_negative()).for_each(|entry| shrunk[0] += entry);
        rest.add_inequality(&shrunk, budget)?;
    }
    point.extend(rest.sample().iter().map(Rational::ceil));
    Ok(Some(from_basis(&point, &basis)))
}

/// Tries each slice across the thinnest direction, from the middle outwards.
fn search_polytope(inequalities: Matrix, budget: &Budget) -> Result<Option<Vec<Int>>> {
    let n_vars = inequalities.width() - 1;
    let mut system = System { equalities: Matrix::new(n_vars + 1), inequalities };
    let mut simplex = Simplex::from_system(&system, budget)?;
    if simplex.is_empty() || n_vars == 0 {
        return Ok((!simplex.is_empty()).then(Vec::new));
    }
    let mut widths = Vec::with_capacity(system.len());
    for row in system.inequalities.rows() {
        let most = simplex.maximize(row, budget)?.finite();
        widths.push(most.map_or(f64::INFINITY, |most| most.floor().to_f64() + 0.5));
    }
    let basis = reduced_basis(&system.inequalities, &widths, budget)?;
    system.inequalities = in_basis(&system.inequalities, &basis, budget)?;

    let mut simplex = Simplex::from_system(&system, budget)?;
    let last = row::unit(n_vars + 1, n_vars);
    let range = simplex.minimize(&last, budget)?.finite().zip(simplex.maximize(&last, budget)?.finite());
    let (low, high) = range.map(|(low, high)| (low.ceil(), high.floor())).expect("a polytope is bounded");
    let middle = (&low + &high).div_floor(&Int::new(2));
    let mut offset = Int::ZERO;
    loop {
        let value = &middle + &offset;
        if value < low || value > high {
            return Ok(None);
        }
        let mut slice = system.clone();
        slice.substitute(n_vars, std::slice::from_ref(&value));
        slice.remove_columns(n_vars, 1);
        if let Some(mut point) = slice.sample(budget)? {
            point.push(value);
            return Ok(Some(from_basis(&point, &basis)));
        }
        offset = if offset.is_positive() { -offset } else { -offset + 1 };
    }
}

fn in_basis(inequalities: &Matrix, basis: &Matrix, budget: &Budget) -> Result<Matrix> {
    budget.spend_rows(inequalities.len() * basis.len() * inequalities.weight(), basis.width())?;
    let mut changed = inequalities.clone();
    for (target, source) in changed.rows_mut().zip(inequalities.rows()) {
        target[1..].iter_mut().zip(basis.rows()).for_each(|(entry, vector)| *entry = row::dot(&source[1..], vector));
    }
    Ok(changed)
}

fn from_basis(coordinates: &[Int], basis: &Matrix) -> Vec<Int> {
    let mut point = row::zero(basis.width());
    coordinates.iter().zip(basis.rows()).for_each(|(factor, vector)| row::add_multiple(&mut point, factor, vector));
    point
}

/// An LLL-reduced basis under the norm in which each row spans 1 over the polytope, so that few lattice
/// planes along the last vector meet it. Floats only steer: every step keeps the basis exactly unimodular.
fn reduced_basis(inequalities: &Matrix, widths: &[f64], budget: &Budget) -> Result<Matrix> {
    let size = inequalities.width() - 1;
    let mut basis = Matrix::identity(size);
    let image = |vector: &[Int]| -> Vec<f64> {
        inequalities.rows().zip(widths).map(|(row, width)| row::dot(&row[1..], vector).to_f64() / width).collect()
    };
    let inner = |left: &[f64], right: &[f64]| left.iter().zip(right).map(|(left, right)| left * right).sum::<f64>();
    let mut orthogonal: Vec<Vec<f64>> = Vec::new();
    for _ in 0..200 * size * size {
        let current = orthogonal.len();
        if current == size {
            break;
        }
        budget.spend_rows(inequalities.len() * (current + 1), size)?;
        let mut residue = image(&basis[current]);
        for earlier in (0..current).rev() {
            let axis = &orthogonal[earlier];
            let multiple = (inner(&residue, axis) / inner(axis, axis)).round() as i64;
            if multiple != 0 {
                let (target, source) = basis.pair_mut(current, earlier);
                row::add_multiple(target, &-Int::new(multiple), source);
                residue = image(target);
            }
        }
        let mut length_before_last = f64::INFINITY;
        for axis in &orthogonal {
            length_before_last = inner(&residue, &residue);
            let share = inner(&residue, axis) / inner(axis, axis);
            residue.iter_mut().zip(axis).for_each(|(entry, along)| *entry -= share * along);
        }
        if orthogonal.last().is_some_and(|axis| length_before_last < 0.75 * inner(axis, axis)) {
            basis.swap(current, current - 1);
            orthogonal.pop();
        } else {
            orthogonal.push(residue);
        }
    }
    Ok(basis)
}
