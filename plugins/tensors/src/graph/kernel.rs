//! A group of stages apart from its graph. Groups that differ only in their tensors and scalars give equal kernels.

use rustc_hash::FxHashMap;
use skewer_framework::Type;

use super::body::{Access, Body, Kind, Node};
use super::group::Group;
use super::pack::{self, Packing};
use super::plan::{self, Tiling};
use super::polynomial::{Polynomial, Var};
use super::stage::{Role, Stage};
use super::{Graph, Settings};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Buffer<'ir> {
    pub element: Type<'ir>,
    /// The elements of one that each thread has to itself. `None` for a parameter.
    pub private: Option<Polynomial>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Team {
    Never,
    Always,
    /// When there are at least so many iterations.
    From(Polynomial, i64),
}

/// Its stages' accesses number its buffers, and their symbols its scalars. Both are its parameters, in that order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kernel<'ir> {
    pub buffers: Vec<Buffer<'ir>>,
    pub scalars: Vec<Type<'ir>>,
    pub shared: Option<Polynomial>,
    pub stages: Vec<(Stage<'ir>, Tiling)>,
    pub team: Team,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Memory<'ir> {
    Tensor(usize),
    Slab(usize),
    Packed(Packing<'ir>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Extent(usize),
    Value(usize),
    /// Where in a buffer the kernel's part starts.
    Offset(i64),
}

/// A kernel, and what one call gives it.
pub struct Call<'ir> {
    pub kernel: Kernel<'ir>,
    pub memories: Vec<Memory<'ir>>,
    pub scalars: Vec<Scalar>,
    /// The tensors that it writes.
    pub written: Vec<usize>,
    pub time: usize,
}

fn place_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|it| *it == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

struct Binder<'a, 'ir> {
    graph: &'a Graph<'ir>,
    /// The slabs of the tensors that no other group sees.
    private: FxHashMap<usize, Polynomial>,
    memories: Vec<Memory<'ir>>,
    buffers: Vec<Buffer<'ir>>,
    scalars: Vec<Scalar>,
}

impl<'ir> Call<'ir> {
    /// `is_private` says whether only this group touches a tensor, and `can_pack` whether a packed constant can be had.
    pub fn of(
        group: Group<'ir>,
        graph: &Graph<'ir>,
        settings: &Settings,
        is_private: impl Fn(usize) -> bool,
        mut can_pack: impl FnMut(&Packing<'ir>) -> bool,
    ) -> Self {
        let private = group.slabs.into_iter().filter(|&(tensor, _)| is_private(tensor)).collect();
        let mut binder = Binder { graph, private, memories: Vec::new(), buffers: Vec::new(), scalars: Vec::new() };
        let written = group.stages.iter().map(|(stage, _)| stage.target.tensor).collect();
        let stages: Vec<_> =
            group.stages.into_iter().map(|(stage, tiling)| binder.bind(&stage, tiling, &mut can_pack)).collect();
        let shared = group.shared.map(|count| binder.polynomial(&count));
        let type_of = |scalar: &Scalar| match *scalar {
            Scalar::Value(symbol) => graph.sizes.value(symbol).ty(),
            _ => graph.ops[0].context().index(),
        };
        let team = if settings.cores == 1 || shared.as_ref().is_some_and(|count| count.is(1)) {
            Team::Never
        } else {
            team(&stages, settings)
        };
        let kernel = Kernel {
            buffers: binder.buffers,
            scalars: binder.scalars.iter().map(type_of).collect(),
            shared,
            stages,
            team,
        };
        Self { kernel, memories: binder.memories, scalars: binder.scalars, written, time: group.time }
    }
}

fn team(stages: &[(Stage<'_>, Tiling)], settings: &Settings) -> Team {
    let cycles: f64 = stages.iter().map(|(_, tiling)| tiling.cycles as f64).sum();
    let iterations: Polynomial = stages.iter().map(|(stage, _)| plan::iterations(stage)).sum();
    match iterations.known() {
        _ if settings.ignore_cost => Team::Always,
        Some(_) if cycles >= 2.0 * plan::TEAM_CYCLES => Team::Always,
        Some(_) => Team::Never,
        None => {
            let fewest = iterations.guess() * 2.0 * plan::TEAM_CYCLES / cycles.max(1.0);
            Team::From(iterations, fewest as i64)
        }
    }
}

impl<'ir> Binder<'_, 'ir> {
    fn symbol(&self, var: Var) -> Option<Polynomial> {
        let Var::Symbol(symbol) = var else { return None };
        self.scalars.iter().position(|&it| it == Scalar::Extent(symbol)).map(|place| Var::Symbol(place).into())
    }

    fn polynomial(&mut self, polynomial: &Polynomial) -> Polynomial {
        for var in polynomial.vars() {
            if let Var::Symbol(symbol) = var {
                place_in(&mut self.scalars, Scalar::Extent(symbol));
            }
        }
        polynomial.substitute(|var| self.symbol(var))
    }

    fn buffer(&mut self, memory: Memory<'ir>, element: Type<'ir>, private: Option<Polynomial>) -> usize {
        let place = place_in(&mut self.memories, memory);
        if place == self.buffers.len() {
            self.buffers.push(Buffer { element, private });
        }
        place
    }

    fn access(&mut self, access: &Access, stage: &Stage<'ir>) -> Access {
        let (address, element) = (self.polynomial(access.address()), self.graph.tensors[access.tensor].element());
        if let Some(slab) = self.private.get(&access.tensor).cloned() {
            let is_shared = |var| matches!(var, Var::Loop(place) if stage.loops[place].role == Role::Shared);
            let slab = self.polynomial(&slab);
            let buffer = self.buffer(Memory::Slab(access.tensor), element, Some(slab));
            return Access::at(buffer, address.substitute(|var| is_shared(var).then(Polynomial::default)));
        }
        let buffer = self.buffer(Memory::Tensor(access.tensor), element, None);
        // Slices of one shape then share a kernel.
        let offset = address.constant_term();
        if offset == 0 || stage.accesses().filter(|it| it.tensor == access.tensor).count() > 1 {
            return Access::at(buffer, address);
        }
        let start = Var::Symbol(place_in(&mut self.scalars, Scalar::Offset(offset)));
        Access::at(buffer, &(&address + offset.wrapping_neg()) + &start.into())
    }

    fn bind(
        &mut self,
        stage: &Stage<'ir>,
        mut tiling: Tiling,
        can_pack: &mut impl FnMut(&Packing<'ir>) -> bool,
    ) -> (Stage<'ir>, Tiling) {
        let (mut bound, mut panels) = (stage.clone(), Vec::new());
        let is_packed = stage.loads().map(|(id, _)| tiling.packed.contains(&id));
        let mut is_packed = Vec::from_iter(is_packed).into_iter();
        bound.edit(|body: &mut Body<'ir>, Node { kind, ty }| {
            let mut needs_panel = false;
            let kind = match kind {
                Kind::Load(load) => {
                    needs_panel = is_packed.next() == Some(true);
                    let is_possible = needs_panel && pack::is_possible(stage, &load, self.graph);
                    let packing = is_possible.then(|| Packing::of(stage, &load, &tiling, self.graph)).flatten();
                    needs_panel &= !is_possible;
                    Kind::Load(match packing.filter(|(packing, _)| can_pack(packing)) {
                        Some((packing, address)) => Access::at(self.buffer(Memory::Packed(packing), ty, None), address),
                        None => self.access(&load, stage),
                    })
                }
                Kind::Index(index) => Kind::Index(self.polynomial(&index)),
                Kind::Scalar(symbol) => Kind::Scalar(place_in(&mut self.scalars, Scalar::Value(symbol))),
                kind => kind,
            };
            let id = body.add(Node { kind, ty });
            panels.extend(needs_panel.then_some(id));
            id
        });
        bound.target = self.access(&stage.target, stage);
        bound.loops.iter_mut().for_each(|it| it.extent = self.polynomial(&it.extent));
        tiling.packed = panels;
        (bound, tiling)
    }
}
