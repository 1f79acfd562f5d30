//! Recovers arrays from addresses.
//!
//! The addresses that share a base are written as a sum of subscripts times strides, and each dimension is cut to the
//! range that the nest touches. Any such sum names the right elements. A poor one only overlaps itself, which the loop
//! optimiser tests for at run time, so the choices below are matters of speed alone.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::assumptions::Domain;
use crate::ir::{Opcode, Scalar, Value};
use crate::polynomial::{Atom, Monomial, Polynomial, divide, is_counter, is_parameter};
use crate::projection::bounds;
use crate::refusal::{Outcome, Refusal};
use crate::structure::Scanner;

/// A constant stride is taken for the length of a row of unknown extent only from this size.
const SHORTEST_ROW: i128 = 8;

pub struct Dimension {
    /// In elements.
    pub stride: Polynomial,
    /// The subscript of the first element, as the base counts.
    pub first: Polynomial,
    pub size: Polynomial,
}

pub struct Array {
    pub base: Value,
    pub element: Scalar,
    pub is_written: bool,
    /// Outermost first.
    pub dimensions: Vec<Dimension>,
}

impl Array {
    /// The strides, first subscripts and sizes.
    pub fn layout(&self) -> impl Iterator<Item = &Polynomial> {
        self.dimensions.iter().flat_map(|dimension| [&dimension.stride, &dimension.first, &dimension.size])
    }
}

#[derive(Default)]
pub struct Arrays {
    pub arrays: Vec<Array>,
    /// What each load and store touches.
    pub elements: FxHashMap<Value, Element>,
}

pub struct Element {
    /// A place in [`Arrays::arrays`].
    pub array: usize,
    pub subscripts: Vec<Polynomial>,
}

/// A stride, and its subscript in each access.
struct Axis {
    stride: Polynomial,
    subscripts: Vec<Polynomial>,
}

/// The accesses to one array.
struct Family {
    base: usize,
    element: Scalar,
    accesses: Vec<Value>,
    /// In bytes from the base.
    offsets: Vec<Polynomial>,
    domains: Vec<Vec<Domain>>,
}

const NOT_AFFINE: &str = "has an address that is not affine in the loop counters";

impl Arrays {
    pub fn of(accesses: impl Iterator<Item = Value>, scanner: &mut Scanner<'_>) -> Outcome<Self> {
        let mut families: Vec<Family> = Vec::new();
        for access in accesses {
            let (base, element, offset, domains) = locate(access, scanner)?;
            let at = families.iter().position(|family| (family.base, family.element) == (base, element));
            let at = at.unwrap_or_else(|| {
                families.push(Family { base, element, accesses: Vec::new(), offsets: Vec::new(), domains: Vec::new() });
                families.len() - 1
            });
            families[at].accesses.push(access);
            families[at].offsets.push(offset);
            families[at].domains.push(domains);
        }
        let mut arrays = Self::default();
        for family in families {
            let culprit = family.accesses[0];
            arrays
                .add(family, scanner)
                .ok_or_else(|| Refusal::new(culprit, "is to memory that has no array's shape"))?;
        }
        Ok(arrays)
    }

    fn add(&mut self, mut family: Family, scanner: &mut Scanner<'_>) -> Option<()> {
        let mut axes = Vec::new();
        for axis in family.parametric_axes(scanner)? {
            family.split(axis, &mut axes);
        }
        let (mut dimensions, mut subscripts) = (Vec::new(), vec![Vec::new(); family.accesses.len()]);
        for axis in axes.into_iter().rev() {
            let (first, size) = family.extent(&axis, scanner)?;
            scanner.assumptions.require(&axis.stride, &[])?;
            if first.as_constant() != Some(0) || size.as_constant() != Some(1) {
                subscripts.iter_mut().zip(axis.subscripts).for_each(|(all, subscript)| all.push(subscript - &first));
                dimensions.push(Dimension { stride: axis.stride, first, size });
            }
        }
        let is_written = family.accesses.iter().any(|access| access.has(Opcode::LLVMStore));
        let index = self.arrays.len();
        let elements = subscripts.into_iter().map(|subscripts| Element { array: index, subscripts });
        self.elements.extend(family.accesses.into_iter().zip(elements));
        let base = scanner.reader.parameters.pointer(family.base);
        self.arrays.push(Array { base, element: family.element, is_written, dimensions });
        Some(())
    }
}

fn locate(access: Value, scanner: &mut Scanner<'_>) -> Outcome<(usize, Scalar, Polynomial, Vec<Domain>)> {
    let (pointer, element) = access.access().expect("it is a load or a store");
    let element = element.filter(|element| element.bits() >= 8 && i128::from(access.alignment()) >= element.bytes());
    let element = element.ok_or_else(|| Refusal::new(access, "is not of a whole, aligned number"))?;
    let block = access.block().expect("it is an instruction");
    let address = scanner.reader.read(pointer, block).ok_or_else(|| Refusal::new(access, NOT_AFFINE))?;
    let domains = scanner.domains[&block].clone();
    domains.iter().try_for_each(|domain| scanner.require(&address.needs, domain, access))?;
    let base = address.polynomial.atoms().find_map(|atom| if let Atom::Base(base) = atom { Some(base) } else { None });
    let base = base.ok_or_else(|| Refusal::new(access, NOT_AFFINE))?;
    let offset = scanner.shifted(&(address.polynomial - &Atom::Base(base).into()));
    let is_linear = |(monomial, _): (&Monomial, i128)| {
        monomial.split_last().is_none_or(|(&last, rest)| {
            rest.iter().copied().all(is_parameter) && (is_parameter(last) || is_counter(last))
        })
    };
    if !offset.terms().all(is_linear) {
        return Err(Refusal::new(access, NOT_AFFINE));
    }
    Ok((base, element, offset, domains))
}

/// Rounds to the nearest, and halves towards zero.
fn nearest(numerator: i128, denominator: i128) -> i128 {
    numerator.signum() * ((2 * numerator.abs() + denominator - 1) / (2 * denominator))
}

impl Family {
    /// The products of parameters that multiply counters, smallest first, starting with the empty one.
    fn strides(&self, scanner: &Scanner<'_>) -> Vec<Monomial> {
        let terms = self.offsets.iter().flat_map(Polynomial::terms).filter_map(|(monomial, _)| monomial.split_last());
        let factors = terms.filter(|(last, _)| is_counter(**last)).map(|(_, factors)| factors.to_vec());
        let mut strides = Vec::from_iter(factors.collect::<BTreeSet<Monomial>>());
        strides.sort_by_key(|stride| stride.iter().map(|&atom| scanner.reader.parameters.degree(atom)).sum::<usize>());
        strides
    }

    /// One axis for each product of parameters that is a stride, innermost first.
    fn parametric_axes(&mut self, scanner: &mut Scanner<'_>) -> Option<Vec<Axis>> {
        let size = self.element.bytes();
        let mut strides = self.strides(scanner);
        // A descriptor gives every stride in bytes. Its first is nearly always that of a contiguous array.
        if let Some(&[first]) = strides.first().map(Vec::as_slice)
            && self.offsets.iter().any(|offset| offset.exactly_divided(size).is_none())
        {
            let excess = Polynomial::from(first) + -size;
            [-&excess, excess].iter().try_for_each(|need| scanner.assumptions.require(need, &[]))?;
            self.offsets.iter_mut().for_each(|offset| *offset = offset.substitute(first, &size.into()));
            strides = self.strides(scanner);
        }
        if strides.first().is_none_or(|first| !first.is_empty()) {
            strides.insert(0, Vec::new());
        }

        let mut groups = vec![vec![Polynomial::default(); self.offsets.len()]; strides.len()];
        for (access, offset) in self.offsets.iter().enumerate() {
            for (monomial, coefficient) in offset.terms() {
                let share = |(group, stride): (usize, &Monomial)| Some((group, divide(monomial, stride)?));
                let mut shares = strides.iter().enumerate().rev().filter_map(share);
                let (group, rest) = shares.find(|(_, rest)| Polynomial::term(rest, 1).is_affine())?;
                groups[group][access] = groups[group][access].clone() + &Polynomial::term(&rest, coefficient);
            }
        }
        let mut axes: Vec<Axis> = Vec::new();
        for (stride, bytes) in strides.iter().zip(groups) {
            let mut stride = Polynomial::term(stride, 1);
            let subscripts = match bytes.iter().map(|each| each.exactly_divided(size)).collect() {
                Some(elements) => elements,
                None => {
                    let elements = scanner.reader.parameters.quotient(&stride, size)?;
                    scanner.assumptions.require(&(&elements * size - &stride), &[])?;
                    stride = elements;
                    bytes
                }
            };
            axes.push(Axis { stride, subscripts });
        }
        (1..axes.len()).for_each(|outer| self.borrow(&mut axes[outer - 1..=outer]));
        Some(axes)
    }

    /// `a[i][n - 1]` reads as `a[i + 1][-1]`. This moves a subscript that is always negative back into its row.
    fn borrow(&self, pair: &mut [Axis]) {
        let [inner, outer] = pair else { return };
        let monomial = |axis: &Axis| axis.stride.terms().next().map(|(monomial, _)| monomial.clone());
        let Some(row) = monomial(outer).zip(monomial(inner)).and_then(|(outer, inner)| divide(&outer, &inner)) else {
            return;
        };
        for access in 0..self.accesses.len() {
            if self.constant_range(access, &inner.subscripts[access])[1].is_some_and(|last| last < 0) {
                inner.subscripts[access] = inner.subscripts[access].clone() + &Polynomial::term(&row, 1);
                outer.subscripts[access] = outer.subscripts[access].clone() + -1;
            }
        }
    }

    fn constant_range(&self, access: usize, subscript: &Polynomial) -> [Option<i128>; 2] {
        let range = bounds(subscript, &self.domains[access][0].constraints).unwrap_or_default();
        range.map(|ends| ends.iter().find_map(|(end, scale)| Some(end.as_constant()? / scale)))
    }

    /// Adds `axis` to `axes`, cut in two at each coefficient that the smaller terms stay below.
    fn split(&self, axis: Axis, axes: &mut Vec<Axis>) {
        let terms = axis.subscripts.iter().flat_map(Polynomial::terms);
        let counted = terms.filter(|(monomial, _)| monomial.iter().copied().any(is_counter));
        let lengths: BTreeSet<i128> = counted.map(|(_, c)| c.abs()).filter(|&length| length > 1).collect();
        let Some((length, rows)) = lengths.into_iter().find_map(|length| Some((length, self.rows(&axis, length)?)))
        else {
            return axes.push(axis);
        };
        let columns = axis.subscripts.into_iter().zip(&rows).map(|(whole, row)| whole - &(row * length)).collect();
        let stride = &axis.stride * length;
        axes.push(Axis { stride: axis.stride, subscripts: columns });
        self.split(Axis { stride, subscripts: rows }, axes);
    }

    /// The row of each access, if all stay within rows of `length` as far as can be told now.
    fn rows(&self, axis: &Axis, length: i128) -> Option<Vec<Polynomial>> {
        let row_of = |whole: &Polynomial| whole.map_coefficients(|coefficient| nearest(coefficient, length));
        let rows: Vec<Polynomial> = axis.subscripts.iter().map(row_of).collect();
        let range =
            |access: usize| self.constant_range(access, &(axis.subscripts[access].clone() - &(&rows[access] * length)));
        let ranges: Vec<[Option<i128>; 2]> = (0..rows.len()).map(range).collect();
        // The base need not be at the start of a row.
        let mut starts = [0].into_iter().chain(ranges.iter().filter_map(|range| range[0]));
        starts.find_map(|start| {
            let row = |column: i128| (column - start).div_euclid(length);
            let carry = |range: &[Option<i128>; 2]| match *range {
                [Some(low), Some(high)] => (row(low) == row(high)).then(|| row(low)),
                _ if length < SHORTEST_ROW => None,
                [Some(low), None] => Some(row(low + length / 4)),
                [None, Some(high)] => Some(row(high)),
                [None, None] => Some(0),
            };
            rows.iter().zip(&ranges).map(|(row, range)| Some(row.clone() + carry(range)?)).collect()
        })
    }

    /// The first subscript that the nest may use, and how many there are from there to the last.
    fn extent(&self, axis: &Axis, scanner: &mut Scanner<'_>) -> Option<(Polynomial, Polynomial)> {
        let uses =
            || axis.subscripts.iter().zip(&self.domains).flat_map(|(each, all)| all.iter().map(move |d| (each, d)));
        let parameters = &mut scanner.reader.parameters;
        let (mut firsts, mut lasts) = (Vec::new(), Vec::new());
        for [lower, upper] in uses().filter_map(|(subscript, domain)| bounds(subscript, &domain.constraints)) {
            let [lower, upper] = [lower, upper].map(|ends| {
                ends.iter().filter_map(|(end, scale)| parameters.quotient(end, *scale)).collect::<Vec<Polynomial>>()
            });
            let constant = lower.iter().find(|end| end.as_constant().is_some()).cloned();
            firsts.push(constant.or_else(|| parameters.greatest(&lower))?);
            lasts.push(parameters.least(upper)?);
        }
        if firsts.is_empty() {
            return Some((0.into(), 1.into()));
        }
        // Few subscripts are negative, and a constant keeps a parameter out of all of them.
        let first = match firsts.iter().filter_map(Polynomial::as_constant).min().filter(|&first| first <= 0) {
            Some(first) => {
                for (subscript, domain) in uses() {
                    scanner.assumptions.require(&(subscript.clone() + -first), &domain.constraints)?;
                }
                first.into()
            }
            None => parameters.least(firsts)?,
        };
        let size = scanner.reader.parameters.greatest(&lasts)? - &first + 1;
        let size = scanner.reader.parameters.greatest(&[size, 1.into()])?;
        (size.is_computable() && first.is_computable()).then_some((first, size))
    }
}
