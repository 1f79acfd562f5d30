//! Reasoning about lists of expressions that are all non-negative. Every answer errs toward "more points".

use skewer_polyhedral::{BasicMap, Budget, Int, Params, Space, System, Tuple, row};

use crate::linear::{Atom, Linear, Var};

/// Past these, a derived constraint is dropped, so that no elimination can overflow or explode.
const LARGEST_COEFFICIENT: i64 = 1 << 12;
const LARGEST_CONSTANT: i64 = 1 << 48;
const MOST_CONSTRAINTS: usize = 64;
const EMPTINESS_BUDGET: u64 = 200_000;

/// Divides out the coefficients' common factor, rounding as integers allow.
fn tightened(constraint: Linear) -> Linear {
    let content = constraint.content();
    if content > 1 { constraint.floor_div(content) } else { constraint }
}

fn is_modest(constraint: &Linear) -> bool {
    constraint.constant.abs() <= LARGEST_CONSTANT
        && constraint.terms().iter().all(|(_, factor)| factor.abs() <= LARGEST_COEFFICIENT)
}

/// Drops the constraints that always hold, and the weaker of two parallel ones.
pub fn simplified(constraints: impl IntoIterator<Item = Linear>) -> Vec<Linear> {
    let open = constraints.into_iter().filter(|constraint| constraint.as_constant().is_none_or(|value| value < 0));
    Linear::merge_parallel(open.map(tightened), i64::min)
}

/// What follows, without `var`, from one of `some` and one of `others` that bound it from opposite sides.
pub fn combined(some: &[Linear], others: &[Linear], var: Var) -> Vec<Linear> {
    let slopes = |constraints: &[Linear]| -> Vec<(i64, Linear)> {
        let usable = constraints.iter().filter(|constraint| is_modest(constraint));
        usable.filter_map(|constraint| Some((constraint.slope(var)?, constraint.clone()))).collect()
    };
    let (some, others) = (slopes(some), slopes(others));
    let pairs = some
        .iter()
        .flat_map(|one| others.iter().map(move |other| (one, other)))
        .filter(|(one, other)| one.0 * other.0 < 0);
    let mut derived = simplified(pairs.map(|((a, one), (b, other))| one * b.abs() + &(other * a.abs())));
    derived.retain(is_modest);
    derived
}

/// Fourier-Motzkin elimination of `vars`, last first.
pub fn eliminate(mut constraints: Vec<Linear>, vars: &[Var]) -> Vec<Linear> {
    for &var in vars.iter().rev() {
        let (involved, mut kept): (Vec<Linear>, Vec<Linear>) =
            constraints.into_iter().partition(|constraint| constraint.uses(var));
        // An equality says all that the other pairs would.
        let equality = involved.iter().find(|one| one.slope(var) == Some(1) && involved.contains(&-*one));
        kept.extend(match equality {
            Some(equality) => combined(&[equality.clone(), -equality], &involved, var),
            None => combined(
                &involved.iter().filter(|one| one.coefficient(var) > 0).cloned().collect::<Vec<Linear>>(),
                &involved,
                var,
            ),
        });
        constraints = simplified(kept);
        constraints.truncate(MOST_CONSTRAINTS);
    }
    constraints
}

/// The lower and the upper bounds that `constraints` put on `var`.
pub fn bounds(constraints: &[Linear], var: Var) -> (Vec<Linear>, Vec<Linear>) {
    let (mut lower, mut upper) = (Vec::new(), Vec::new());
    for constraint in constraints {
        let rest = || constraint.with(var, &0.into());
        match constraint.slope(var) {
            Some(slope @ 1..) => lower.push((-rest()).ceil_div(slope)),
            Some(slope @ ..=-1) => upper.push(rest().floor_div(-slope)),
            _ => {}
        }
    }
    (lower, upper)
}

/// Whether no integers satisfy `constraints`. "Could not decide" is `false`.
pub fn is_infeasible(constraints: &[Linear]) -> bool {
    let mut all = simplified(constraints.iter().cloned());
    if all.iter().any(|constraint| constraint.as_constant().is_some()) {
        return true;
    }
    // Each atom is an unknown of its own, tied to its parts as far as inequalities can.
    let mut atoms: Vec<Atom> = Vec::new();
    let mut next = 0;
    while next < all.len() {
        for (atom, _) in all[next].clone().terms() {
            if atoms.contains(atom) {
                continue;
            }
            atoms.push(atom.clone());
            let whole = Linear::from(atom.clone());
            match atom {
                Atom::Floor(dividend, divisor) => {
                    let remainder = &**dividend - &(whole * *divisor);
                    all.extend([-&remainder + (divisor - 1), remainder]);
                }
                Atom::Min(parts) => all.extend(parts.iter().map(|part| part - &whole)),
                Atom::Max(parts) => all.extend(parts.iter().map(|part| &whole - part)),
                Atom::Var(_) | Atom::Select(_) => {}
            }
        }
        next += 1;
    }
    let mut system = System::new(atoms.len());
    for constraint in &all {
        let factor =
            |atom: &Atom| constraint.terms().iter().find(|(own, _)| own == atom).map_or(0, |(_, factor)| *factor);
        system.add_inequality(
            &std::iter::once(constraint.constant).chain(atoms.iter().map(factor)).map(Int::new).collect::<Vec<Int>>(),
        );
    }
    system.is_empty(&Budget::new(EMPTINESS_BUDGET)).unwrap_or(false)
}

/// The constraints that say `left == right`, place by place.
pub fn equal<'a>(left: &'a [Linear], right: &'a [Linear]) -> impl Iterator<Item = Linear> + 'a {
    left.iter().zip(right).flat_map(|(left, right)| [left - right, right - left])
}

/// The parameters of a nest with `count` operands.
pub fn parameter_names(count: usize) -> Params {
    (0..count).map(|index| format!("p{index}").into()).collect()
}

/// `value` as a row of `map`, whose first dimensions are the statement's. Its quotients become divisions of `map`.
pub fn row_of(value: &Linear, map: &mut BasicMap) -> Vec<Int> {
    let mut entries = vec![(0, value.constant)];
    for (atom, factor) in value.terms() {
        let column = match atom {
            Atom::Var(Var::Parameter(index)) => 1 + *index as usize,
            Atom::Var(Var::Dim(index)) => 1 + map.space().n_params() + *index as usize,
            Atom::Floor(dividend, divisor) => {
                let numerator = row_of(dividend, map);
                map.add_div(&numerator, &Int::new(*divisor))
            }
            _ => unreachable!("domains and subscripts are quasi-affine"),
        };
        entries.push((column, *factor));
    }
    let mut row = row::zero(map.width());
    for (column, factor) in entries {
        row[column] += Int::new(factor);
    }
    row
}

/// The instances of statement `name` that satisfy `constraints`.
pub fn instances(parameters: &Params, name: &str, depth: usize, constraints: &[Linear]) -> BasicMap {
    let mut set = BasicMap::universe(Space::set(parameters.clone(), Tuple::named(name, depth)));
    for constraint in constraints {
        let row = row_of(constraint, &mut set);
        set.add_inequality(&row);
    }
    set.simplified()
}
