//! Spaces: the parameters and tuples that say what the columns of a set mean.

use std::borrow::Cow;
use std::sync::Arc;

use crate::solver::Columns;
use crate::{Error, Result};

/// The name of a parameter or a tuple.
pub type Name = Arc<str>;

/// The names of the parameters, in column order.
pub type Params = Arc<[Name]>;

/// Parameters with these names.
pub fn params(names: &[&str]) -> Params {
    names.iter().map(|&name| Name::from(name)).collect()
}

/// The parameters of `first`, then those that only `second` has.
pub(crate) fn merge_params(first: &Params, second: &Params) -> Params {
    if same_params(first, second) || second.iter().all(|name| first.contains(name)) {
        return first.clone();
    }
    first.iter().chain(second.iter().filter(|name| !first.contains(name))).cloned().collect()
}

#[inline]
pub(crate) fn same_params(first: &Params, second: &Params) -> bool {
    Arc::ptr_eq(first, second) || first == second
}

/// Whatever has parameters that can be put in another order.
pub(crate) trait Parametric: Clone {
    fn param_names(&self) -> &Params;
    fn realigned(&self, params: &Params) -> Self;

    /// The same object over exactly `params`, which must include its own.
    #[inline]
    fn over(&self, params: &Params) -> Cow<'_, Self> {
        if same_params(self.param_names(), params) { Cow::Borrowed(self) } else { Cow::Owned(self.realigned(params)) }
    }
}

/// Both operands over the same parameters.
#[inline]
pub(crate) fn aligned<'a, L: Parametric, R: Parametric>(left: &'a L, right: &'a R) -> (Cow<'a, L>, Cow<'a, R>) {
    if same_params(left.param_names(), right.param_names()) {
        return (Cow::Borrowed(left), Cow::Borrowed(right));
    }
    let params = merge_params(left.param_names(), right.param_names());
    (left.over(&params), right.over(&params))
}

/// A list of dimensions, such as `S[i, j]` or `[A[i] -> B[j]]`. Dimensions have no names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Tuple {
    len: usize,
    name: Option<Name>,
    pair: Option<Arc<(Tuple, Tuple)>>,
}

impl Tuple {
    /// `name[...]`.
    pub fn named(name: &str, len: usize) -> Tuple {
        Tuple { len, name: Some(name.into()), pair: None }
    }

    /// `[...]`.
    pub fn anonymous(len: usize) -> Tuple {
        Tuple { len, name: None, pair: None }
    }

    /// `[first -> second]`.
    pub fn pair(first: Tuple, second: Tuple) -> Tuple {
        Tuple { len: first.len + second.len, name: None, pair: Some(Arc::new((first, second))) }
    }

    /// The same dimensions under another name.
    pub fn with_name(&self, name: Option<&str>) -> Tuple {
        Tuple { len: self.len, name: name.map(Name::from), pair: self.pair.clone() }
    }

    /// The name before the bracket.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The number of dimensions, nested ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no dimensions.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The two halves of a nested tuple.
    pub fn as_pair(&self) -> Option<(&Tuple, &Tuple)> {
        self.pair.as_deref().map(|(first, second)| (first, second))
    }
}

/// Where a set or a map lives. Its variables are the parameters, then the domain's dimensions, then the range's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Space {
    /// The symbolic constants.
    pub params: Params,
    /// Only a map has one.
    pub domain: Option<Tuple>,
    /// A set's own tuple. A set of parameter values has none.
    pub range: Option<Tuple>,
}

impl Space {
    /// The space of parameter values.
    pub fn parameters(params: Params) -> Space {
        Space { params, domain: None, range: None }
    }

    /// The space of a set.
    pub fn set(params: Params, tuple: Tuple) -> Space {
        Space { params, domain: None, range: Some(tuple) }
    }

    /// The space of a map.
    pub fn map(params: Params, domain: Tuple, range: Tuple) -> Space {
        Space { params, domain: Some(domain), range: Some(range) }
    }

    /// The number of parameters.
    #[inline]
    pub fn n_params(&self) -> usize {
        self.params.len()
    }

    /// The number of dimensions of the domain.
    #[inline]
    pub fn n_in(&self) -> usize {
        self.domain.as_ref().map_or(0, Tuple::len)
    }

    /// The number of dimensions of the range, or of a set.
    #[inline]
    pub fn n_out(&self) -> usize {
        self.range.as_ref().map_or(0, Tuple::len)
    }

    /// The number of parameters and dimensions.
    #[inline]
    pub fn n_vars(&self) -> usize {
        self.n_params() + self.n_in() + self.n_out()
    }

    /// The column of a dimension of the domain.
    #[inline]
    pub fn in_column(&self, dimension: usize) -> usize {
        1 + self.n_params() + dimension
    }

    /// The column of a dimension of the range, or of a set.
    #[inline]
    pub fn out_column(&self, dimension: usize) -> usize {
        self.in_column(self.n_in() + dimension)
    }

    /// Whether there is one tuple.
    pub fn is_set(&self) -> bool {
        self.domain.is_none() && self.range.is_some()
    }

    /// Whether there are two tuples.
    pub fn is_map(&self) -> bool {
        self.domain.is_some()
    }

    /// Whether there is no tuple.
    pub fn is_params(&self) -> bool {
        self.range.is_none()
    }

    /// The space of the domain; for a set, that of its parameters.
    pub fn domain_space(&self) -> Space {
        Space { params: self.params.clone(), domain: None, range: self.domain.clone() }
    }

    /// The space of the range.
    pub fn range_space(&self) -> Space {
        Space { params: self.params.clone(), domain: None, range: self.range.clone() }
    }

    /// A map's space with the tuples exchanged; any other space as it is.
    pub fn reversed(&self) -> Space {
        match (&self.domain, &self.range) {
            (Some(domain), Some(range)) => Space::map(self.params.clone(), range.clone(), domain.clone()),
            _ => self.clone(),
        }
    }

    /// For a map's space, that of the set of its pairs; any other space as it is.
    pub fn wrapped(&self) -> Space {
        match (&self.domain, &self.range) {
            (Some(domain), Some(range)) => Space::set(self.params.clone(), Tuple::pair(domain.clone(), range.clone())),
            _ => self.clone(),
        }
    }

    /// Whether the tuples agree, whatever the parameters.
    pub(crate) fn has_same_tuples(&self, other: &Space) -> bool {
        self.domain == other.domain && self.range == other.range
    }

    pub(crate) fn require_same_tuples(&self, other: &Space) -> Result<()> {
        self.require(self.has_same_tuples(other), other)
    }

    pub(crate) fn require(&self, fits: bool, other: &Space) -> Result<()> {
        if fits { Ok(()) } else { Err(Error::Invalid(format!("the spaces {self} and {other} do not match"))) }
    }

    pub(crate) fn with_tuples(&self, domain: Option<Tuple>, range: Option<Tuple>) -> Space {
        Space { params: self.params.clone(), domain, range }
    }

    /// This space over `params` and then its other parameters, and where each variable goes.
    pub(crate) fn realign(&self, params: &Params) -> (Space, Columns) {
        let params = merge_params(params, &self.params);
        let position = |name: &Name| params.iter().position(|other| other == name).expect("merged in just above");
        let dimensions = params.len()..params.len() + self.n_in() + self.n_out();
        let vars = self.params.iter().map(position).chain(dimensions).collect();
        (Space { params, domain: self.domain.clone(), range: self.range.clone() }, vars)
    }

    /// Where each variable goes when the domain and the range start at these dimensions of another space.
    pub(crate) fn placed_at(&self, [domain, range]: [usize; 2]) -> Columns {
        let block = |start: usize, len: usize| self.n_params() + start..self.n_params() + start + len;
        (0..self.n_params()).chain(block(domain, self.n_in())).chain(block(range, self.n_out())).collect()
    }
}
