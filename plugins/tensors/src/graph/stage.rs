//! One loop nest that computes elements of one tensor, with at most one reduction for each.

use skewer_framework::Type;

use super::body::{Access, Body, Kind, Node, NodeId};
use super::polynomial::{Polynomial, Var};

/// A set of a stage's loops, one bit for each.
pub type LoopSet = u64;

/// No loop is split, and no reduction is fused, in a stage that has so many.
pub const MOST_LOOPS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// Each iteration has its own elements.
    Parallel,
    /// Runs for each element, inside the reduction's loops that come before it.
    Reduction,
    /// A parallel loop that runs around all the stages of a group.
    Shared,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Loop {
    pub extent: Polynomial,
    pub role: Role,
}

/// It never reads what it writes, so an element may be computed twice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stage<'ir> {
    pub loops: Vec<Loop>,
    pub body: Body<'ir>,
    pub value: NodeId,
    pub target: Access,
}

/// Why a subscript has no quotient and remainder that are polynomials.
pub enum Indivisible {
    /// It may have, once this loop is cut into runs of so many iterations.
    UntilSplit(usize, Polynomial),
    Never,
}

pub fn counter(place: usize) -> Polynomial {
    Var::Loop(place).into()
}

impl<'ir> Stage<'ir> {
    pub fn element(&self) -> Type<'ir> {
        self.body.nodes[self.value].ty
    }

    pub fn loops_with(&self, role: Role) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.loops.len()).filter(move |&place| self.loops[place].role == role)
    }

    pub fn set_of(&self, role: Role) -> LoopSet {
        self.loops_with(role).map(|place| 1 << place).sum()
    }

    /// How many iterations these loops have together.
    pub fn volume(&self, set: LoopSet) -> Polynomial {
        self.loops.iter().enumerate().filter(|(place, _)| set >> place & 1 == 1).map(|(_, it)| &it.extent).product()
    }

    pub fn loads(&self) -> impl Iterator<Item = (NodeId, &Access)> {
        self.body.nodes.iter().enumerate().filter_map(|(id, node)| Some((id, node.as_load()?)))
    }

    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.loads().map(|(_, access)| access).chain([&self.target])
    }

    /// The extents, subscripts and indices.
    pub fn polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        let extents = self.loops.iter().map(|it| &it.extent);
        self.body.nodes.iter().flat_map(Node::polynomials).chain(&self.target.subscripts).chain(extents)
    }

    /// The reduction's node, its start and its step.
    pub fn reduction(&self) -> Option<[NodeId; 3]> {
        self.body.nodes.iter().enumerate().find_map(|(id, node)| match node.kind {
            Kind::Reduce { start, step } => Some([id, start, step]),
            _ => None,
        })
    }

    /// For each node, whether each step of the reduction needs it.
    pub fn in_steps(&self) -> Vec<bool> {
        let none = || vec![false; self.body.nodes.len()];
        self.reduction().map_or_else(none, |[.., step]| self.body.needed_by(step, true))
    }

    /// For each node, the loops that it varies with.
    pub fn dependences(&self) -> Vec<LoopSet> {
        let (mut sets, reduced) = (Vec::<LoopSet>::new(), self.set_of(Role::Reduction));
        let all = (1 << self.loops.len()) - 1;
        for node in &self.body.nodes {
            let counters = node.polynomials().iter().flat_map(Polynomial::vars);
            let own = counters.fold(0, |set, var| if let Var::Loop(place) = var { set | 1 << place } else { set });
            sets.push(match node.kind {
                Kind::Accumulator => all,
                Kind::Reduce { .. } => all & !reduced,
                _ => node.operands().into_iter().fold(own, |set, operand| set | sets[operand]),
            });
        }
        sets
    }

    /// Builds the body again, as [`Body::copy`] does.
    pub fn edit(&mut self, add: impl FnMut(&mut Body<'ir>, Node<'ir>) -> NodeId) {
        let old = std::mem::take(&mut self.body);
        self.value = self.body.copy(&old, self.value, |_| None, add);
    }

    /// Changes each load, and the store.
    pub fn edit_accesses(&mut self, mut change: impl FnMut(Access) -> Access) {
        self.edit(|body, node| match node.kind {
            Kind::Load(access) => body.add(Node { kind: Kind::Load(change(access)), ..node }),
            _ => body.add(node),
        });
        self.target = change(self.target.clone());
    }

    /// Also drops the nodes that nothing needs.
    pub fn substitute(&mut self, value: impl Fn(Var) -> Option<Polynomial>) {
        let old = std::mem::take(&mut self.body);
        self.value = self.body.copy(&old, self.value, &value, Body::add);
        self.target = self.target.substitute(&value);
        self.loops.iter_mut().for_each(|it| it.extent = it.extent.substitute(&value));
    }

    /// Keeps the loops in `order`, and puts 0 for the counters of the others.
    pub fn arrange(&mut self, order: &[usize]) {
        self.substitute(|var| match var {
            Var::Loop(old) => Some(order.iter().position(|&it| it == old).map_or(0.into(), counter)),
            _ => None,
        });
        self.loops = order.iter().map(|&place| self.loops[place].clone()).collect();
    }

    /// Drops the loops of one iteration. A reduction with no other is its one step.
    pub fn drop_single_loops(&mut self) {
        let kept: Vec<usize> = (0..self.loops.len()).filter(|&place| !self.loops[place].extent.is(1)).collect();
        self.arrange(&kept);
        if let Some([_, start, _]) = self.reduction().filter(|_| self.set_of(Role::Reduction) == 0) {
            let old = self.body.clone();
            self.edit(|body, node| match node.kind {
                Kind::Accumulator => body.copy(&old, start, |_| None, Body::add),
                Kind::Reduce { step, .. } => step,
                _ => body.add(node),
            });
            self.substitute(|_| None);
        }
    }

    /// Cuts a loop into runs of `factor` iterations, which divides its extent. The loop within a run comes next.
    pub fn split(&mut self, place: usize, factor: &Polynomial) {
        self.substitute(|var| match var {
            Var::Loop(it) if it == place => Some(&(&counter(place) * factor) + &counter(place + 1)),
            Var::Loop(it) if it > place => Some(counter(it + 1)),
            _ => None,
        });
        let whole = &mut self.loops[place];
        whole.extent = whole.extent.divide(factor).0;
        let run = Loop { extent: factor.clone(), role: whole.role };
        self.loops.insert(place + 1, run);
    }

    /// Makes one loop of each two that only step through memory as one would. A reduction keeps its order.
    pub fn join_loops(&mut self) {
        loop {
            let places = || 0..self.loops.len();
            let mut pairs = places().flat_map(|outer| places().map(move |inner| (outer, inner)));
            let Some((outer, inner)) = pairs.find(|&(outer, inner)| self.continues(outer, inner)) else { return };
            let kept: Vec<usize> = places().filter(|&place| place != outer).collect();
            self.loops[inner].extent = &self.loops[inner].extent * &self.loops[outer].extent;
            self.arrange(&kept);
        }
    }

    fn continues(&self, outer: usize, inner: usize) -> bool {
        let Loop { extent, role } = &self.loops[inner];
        let is_next = match role {
            Role::Reduction => self.loops_with(*role).find(|&place| place > outer) == Some(inner),
            _ => outer != inner,
        };
        is_next
            && self.loops[outer].role == *role
            && self.polynomials().all(|it| it.slope(Var::Loop(outer)) == &it.slope(Var::Loop(inner)) * extent)
    }

    /// Whether `0 <= index < limit` in every iteration. Each term only grows or only shrinks with the counters.
    pub fn lies_below(&self, index: &Polynomial, limit: &Polynomial) -> bool {
        let first = |var| matches!(var, Var::Loop(_)).then(|| 0.into());
        let last = |var| if let Var::Loop(place) = var { Some(&self.loops[place].extent + -1) } else { None };
        let (added, subtracted) = index.by_sign();
        let least = &added.substitute(first) + &subtracted.substitute(last);
        let greatest = &added.substitute(last) + &subtracted.substitute(first);
        !index.vars().any(|var| matches!(var, Var::Node(_)))
            && least.is_natural()
            && (&(limit + -1) - &greatest).is_natural()
    }

    /// The quotient and the remainder of `index` by `divisor`, in every iteration.
    pub fn divide(&self, index: &Polynomial, divisor: &Polynomial) -> Result<(Polynomial, Polynomial), Indivisible> {
        let (mut quotient, mut rest) = index.divide(divisor);
        if let Some(number @ 1..) = divisor.known() {
            let carry = rest.constant_term().div_euclid(number);
            (quotient, rest) = (&quotient + carry, &rest + -carry * number);
        }
        if self.lies_below(&rest, divisor) {
            return Ok((quotient, rest));
        }
        let split = |place: usize| {
            let factor = divisor.divide_exactly(&rest.slope(Var::Loop(place)))?;
            let runs = self.loops[place].extent.divide_exactly(&factor)?;
            (!factor.is(1) && !runs.is(1) && !runs.is(0)).then_some(Indivisible::UntilSplit(place, factor))
        };
        let split = (0..self.loops.len()).find_map(split).filter(|_| self.loops.len() < MOST_LOOPS);
        Err(split.unwrap_or(Indivisible::Never))
    }
}
