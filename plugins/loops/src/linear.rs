//! Integer expressions that are sums of multiples, as bounds and subscripts are.

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

/// An integer unknown. The order is that in which they become known, so a sum's invariant terms come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// An operand of the nest.
    Parameter(u32),
    /// A value that generated code computes, such as the edge of a tile.
    Local(u32),
    /// A statement's coordinate, or in generated code the counter of the loop at this depth.
    Dim(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    Var(Var),
    /// A quotient by a positive constant, rounded down.
    Floor(Rc<Linear>, i64),
    Min(Rc<[Linear]>),
    Max(Rc<[Linear]>),
    Select(Rc<(Test, Linear, Linear)>),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Test {
    NonNegative(Linear),
    All(Vec<Test>),
    Any(Vec<Test>),
}

/// Arithmetic panics on overflow. Whoever makes one from outside input bounds its [`magnitude`](Self::magnitude).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Linear {
    /// Sorted, with no zero coefficient.
    terms: SmallVec<[(Atom, i64); 3]>,
    pub constant: i64,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Self {
        Self { terms: smallvec![(atom, 1)], constant: 0 }
    }
}

impl From<Var> for Linear {
    fn from(var: Var) -> Self {
        Atom::Var(var).into()
    }
}

impl Linear {
    pub fn dim(index: usize) -> Self {
        Var::Dim(index as u32).into()
    }

    pub fn terms(&self) -> &[(Atom, i64)] {
        &self.terms
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The coefficient of `var`, leaving out where it stands inside an atom.
    pub fn coefficient(&self, var: Var) -> i64 {
        self.terms.iter().find(|(atom, _)| *atom == Atom::Var(var)).map_or(0, |(_, factor)| *factor)
    }

    /// The coefficient of `var`, if the expression is affine in it.
    pub fn slope(&self, var: Var) -> Option<i64> {
        let hidden =
            self.terms.iter().any(|(atom, _)| !matches!(atom, Atom::Var(_)) && atom.mentions(&|other| other == var));
        (!hidden).then(|| self.coefficient(var))
    }

    pub fn mentions(&self, wanted: &impl Fn(Var) -> bool) -> bool {
        self.terms.iter().any(|(atom, _)| atom.mentions(wanted))
    }

    pub fn uses(&self, var: Var) -> bool {
        self.mentions(&|other| other == var)
    }

    /// The expression without its last term and its constant, and that term.
    pub fn split_last(&self) -> Option<(Linear, &(Atom, i64))> {
        let (last, rest) = self.terms.split_last()?;
        Some((Self { terms: rest.into(), constant: 0 }, last))
    }

    fn add_multiple(&mut self, other: &Linear, factor: i64) {
        let grown = |old: i64, new: i64| {
            new.checked_mul(factor).and_then(|new| new.checked_add(old)).expect("a loop bound overflows")
        };
        self.constant = grown(self.constant, other.constant);
        for (atom, coefficient) in other.terms.iter().filter(|_| factor != 0) {
            match self.terms.binary_search_by(|(own, _)| own.cmp(atom)) {
                Ok(at) if grown(self.terms[at].1, *coefficient) == 0 => _ = self.terms.remove(at),
                Ok(at) => self.terms[at].1 = grown(self.terms[at].1, *coefficient),
                Err(at) => self.terms.insert(at, (atom.clone(), grown(0, *coefficient))),
            }
        }
    }

    /// How many terms the expression has when it is written out, those inside its atoms included.
    pub fn length(&self) -> usize {
        let inner = |atom: &Atom| match atom {
            Atom::Var(_) => 0,
            Atom::Floor(dividend, _) => dividend.length(),
            Atom::Min(parts) | Atom::Max(parts) => parts.iter().map(Self::length).sum(),
            Atom::Select(parts) => [&parts.1, &parts.2].into_iter().chain(parts.0.leaves()).map(Self::length).sum(),
        };
        self.terms.iter().map(|(atom, _)| 1 + inner(atom)).sum()
    }

    /// The greatest common divisor of the coefficients; 0 for a constant.
    pub fn content(&self) -> i64 {
        self.terms.iter().fold(0, |common, (_, factor)| num_integer::gcd(common, *factor))
    }

    pub fn floor_div(&self, divisor: i64) -> Linear {
        if self.content() % divisor != 0 {
            return Atom::Floor(Rc::new(self.clone()), divisor).into();
        }
        let terms = self.terms.iter().map(|(atom, factor)| (atom.clone(), factor / divisor)).collect();
        Self { terms, constant: self.constant.div_euclid(divisor) }
    }

    pub fn ceil_div(&self, divisor: i64) -> Linear {
        (self + (divisor - 1)).floor_div(divisor)
    }

    pub fn modulo(&self, divisor: i64) -> Linear {
        self - &(self.floor_div(divisor) * divisor)
    }

    pub fn select(test: Test, then: Linear, otherwise: Linear) -> Linear {
        match test.decided() {
            Some(true) => then,
            Some(false) => otherwise,
            None => Atom::Select(Rc::new((test, then, otherwise))).into(),
        }
    }

    /// The least of one or more expressions.
    pub fn least(choices: impl IntoIterator<Item = Linear>) -> Linear {
        Self::extreme(choices, i64::min, Atom::Min)
    }

    /// The greatest of one or more expressions.
    pub fn greatest(choices: impl IntoIterator<Item = Linear>) -> Linear {
        Self::extreme(choices, i64::max, Atom::Max)
    }

    fn extreme(
        choices: impl IntoIterator<Item = Linear>,
        pick: fn(i64, i64) -> i64,
        wrap: fn(Rc<[Linear]>) -> Atom,
    ) -> Linear {
        // A choice that is itself an extreme of the same kind stands for its parts.
        let parts = |choice: Linear| match &choice.terms[..] {
            [(atom @ (Atom::Min(parts) | Atom::Max(parts)), 1)] if *atom == wrap(parts.clone()) => {
                parts.iter().map(|part| part + choice.constant).collect()
            }
            _ => vec![choice],
        };
        let mut kept = Self::merge_parallel(choices.into_iter().flat_map(parts), pick);
        kept.sort();
        if kept.len() == 1 { kept.remove(0) } else { wrap(kept.into()).into() }
    }

    /// Of the expressions that differ only in their constants, keeps the one that `pick` prefers.
    pub fn merge_parallel(all: impl IntoIterator<Item = Linear>, pick: fn(i64, i64) -> i64) -> Vec<Linear> {
        let mut kept: Vec<Linear> = Vec::new();
        for new in all {
            match kept.iter_mut().find(|old| old.terms == new.terms) {
                Some(old) => old.constant = pick(old.constant, new.constant),
                None => kept.push(new),
            }
        }
        kept
    }

    /// Replaces, all at once, the variables for which `value_of` has an answer.
    pub fn substitute(&self, value_of: &impl Fn(Var) -> Option<Linear>) -> Linear {
        let mut sum = Linear::from(self.constant);
        for (atom, factor) in &self.terms {
            let all = |parts: &[Linear]| parts.iter().map(|part| part.substitute(value_of)).collect::<Vec<Linear>>();
            let value = match atom {
                Atom::Var(var) => value_of(*var).unwrap_or_else(|| (*var).into()),
                Atom::Floor(dividend, divisor) => dividend.substitute(value_of).floor_div(*divisor),
                Atom::Min(parts) => Self::least(all(parts)),
                Atom::Max(parts) => Self::greatest(all(parts)),
                Atom::Select(parts) => {
                    let parts =
                        (parts.0.substitute(value_of), parts.1.substitute(value_of), parts.2.substitute(value_of));
                    Atom::Select(Rc::new(parts)).into()
                }
            };
            sum.add_multiple(&value, *factor);
        }
        sum
    }

    pub fn with(&self, var: Var, value: &Linear) -> Linear {
        self.substitute(&|other| (other == var).then(|| value.clone()))
    }

    /// The value at a statement instance with these coordinates.
    pub fn at(&self, coordinates: &[Linear]) -> Linear {
        self.substitute(&|var| if let Var::Dim(index) = var { Some(coordinates[index as usize].clone()) } else { None })
    }

    /// An upper bound, or with `sign` -1 a lower one, on the value while `var` stays within `range`.
    pub fn extreme_over(&self, var: Var, range: &(Linear, Linear), sign: i64) -> Linear {
        let term = |(atom, factor): &(Atom, i64)| {
            let sign = sign * factor.signum();
            let each = |part: &Linear| part.extreme_over(var, range, sign);
            let extreme = match atom {
                _ if !atom.mentions(&|other| other == var) => atom.clone().into(),
                Atom::Var(_) => {
                    if sign > 0 {
                        range.1.clone()
                    } else {
                        range.0.clone()
                    }
                }
                Atom::Floor(dividend, divisor) => each(dividend).floor_div(*divisor),
                Atom::Min(parts) => Self::least(parts.iter().map(each)),
                Atom::Max(parts) => Self::greatest(parts.iter().map(each)),
                Atom::Select(parts) if sign > 0 => Self::greatest([each(&parts.1), each(&parts.2)]),
                Atom::Select(parts) => Self::least([each(&parts.1), each(&parts.2)]),
            };
            extreme * *factor
        };
        self.terms.iter().map(term).sum::<Linear>() + self.constant
    }

    /// A bound on the size of the value and of every partial result, given one for each variable.
    pub fn magnitude(&self, of: &impl Fn(Var) -> f64) -> f64 {
        let largest =
            |parts: &mut dyn Iterator<Item = &Linear>| parts.map(|part| part.magnitude(of)).fold(0.0, f64::max);
        let term = |(atom, factor): &(Atom, i64)| {
            let size = match atom {
                Atom::Var(var) => of(*var),
                Atom::Floor(dividend, divisor) => {
                    let size = dividend.magnitude(of);
                    (size / *divisor as f64 + 1.0).max(size / (*factor as f64).abs())
                }
                Atom::Min(parts) | Atom::Max(parts) => largest(&mut parts.iter()),
                Atom::Select(parts) => largest(&mut [&parts.1, &parts.2].into_iter().chain(parts.0.leaves())),
            };
            size.max(1.0) * (*factor as f64).abs()
        };
        self.terms.iter().map(term).sum::<f64>() + (self.constant as f64).abs()
    }
}

impl Atom {
    fn mentions(&self, wanted: &impl Fn(Var) -> bool) -> bool {
        match self {
            Atom::Var(var) => wanted(*var),
            Atom::Floor(dividend, _) => dividend.mentions(wanted),
            Atom::Min(parts) | Atom::Max(parts) => parts.iter().any(|part| part.mentions(wanted)),
            Atom::Select(parts) => {
                [&parts.1, &parts.2].into_iter().chain(parts.0.leaves()).any(|part| part.mentions(wanted))
            }
        }
    }
}

impl Test {
    /// The test that every one of `constraints` is non-negative.
    pub fn all(constraints: impl IntoIterator<Item = Linear>) -> Test {
        let open = Linear::merge_parallel(constraints, i64::min)
            .into_iter()
            .filter(|part| part.as_constant().is_none_or(|value| value < 0));
        Test::All(open.map(Test::NonNegative).collect())
    }

    pub fn leaves(&self) -> Vec<&Linear> {
        match self {
            Test::NonNegative(value) => vec![value],
            Test::All(parts) | Test::Any(parts) => parts.iter().flat_map(Test::leaves).collect(),
        }
    }

    pub fn negated(&self) -> Test {
        match self {
            Test::NonNegative(value) => Test::NonNegative(-value - 1),
            Test::All(parts) => Test::Any(parts.iter().map(Test::negated).collect()),
            Test::Any(parts) => Test::All(parts.iter().map(Test::negated).collect()),
        }
    }

    /// The answer, if it does not depend on any variable.
    pub fn decided(&self) -> Option<bool> {
        let (parts, decisive) = match self {
            Test::NonNegative(value) => return value.as_constant().map(|value| value >= 0),
            Test::All(parts) => (parts, false),
            Test::Any(parts) => (parts, true),
        };
        let answers: Vec<Option<bool>> = parts.iter().map(Test::decided).collect();
        if answers.contains(&Some(decisive)) { Some(decisive) } else { (!answers.contains(&None)).then_some(!decisive) }
    }

    /// Adds to `constraints` what the test implies, and says whether that is all of it.
    pub fn implies(&self, constraints: &mut Vec<Linear>) -> bool {
        match self {
            Test::NonNegative(value) => {
                constraints.push(value.clone());
                true
            }
            Test::All(parts) => parts.iter().filter(|part| !part.implies(constraints)).count() == 0,
            Test::Any(parts) => parts.len() == 1 && parts[0].implies(constraints),
        }
    }

    fn substitute(&self, value_of: &impl Fn(Var) -> Option<Linear>) -> Test {
        match self {
            Test::NonNegative(value) => Test::NonNegative(value.substitute(value_of)),
            Test::All(parts) => Test::All(parts.iter().map(|part| part.substitute(value_of)).collect()),
            Test::Any(parts) => Test::Any(parts.iter().map(|part| part.substitute(value_of)).collect()),
        }
    }
}

macro_rules! arithmetic {
    ($($left:ty),*) => {$(
        arithmetic!(@sum $left, Add, add, 1);
        arithmetic!(@sum $left, Sub, sub, -1);

        impl Mul<i64> for $left {
            type Output = Linear;

            fn mul(self, factor: i64) -> Linear {
                let mut product = Linear::default();
                product.add_multiple(&self, factor);
                product
            }
        }

        impl Neg for $left {
            type Output = Linear;

            fn neg(self) -> Linear {
                self * -1
            }
        }
    )*};
    (@sum $left:ty, $trait:ident, $method:ident, $sign:literal) => {
        impl $trait<&Linear> for $left {
            type Output = Linear;

            fn $method(self, other: &Linear) -> Linear {
                let mut sum: Linear = self.into();
                sum.add_multiple(other, $sign);
                sum
            }
        }

        impl $trait<i64> for $left {
            type Output = Linear;

            fn $method(self, other: i64) -> Linear {
                self.$method(&Linear::from(other))
            }
        }
    };
}

arithmetic!(Linear, &Linear);

impl From<&Linear> for Linear {
    fn from(value: &Linear) -> Self {
        value.clone()
    }
}

impl std::iter::Sum for Linear {
    fn sum<I: Iterator<Item = Linear>>(parts: I) -> Self {
        parts.fold(Linear::default(), |sum, part| sum + &part)
    }
}
