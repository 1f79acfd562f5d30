//! Statement instances in the lanes of a vector, and the elements that they touch.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use skewer_framework::{Op, Value};

use super::{BufferId, Call, Held, Kernel};
use crate::linear::{Linear, Var};
use crate::model::{Access, ArrayId, Model, StatementId, Stride};

/// Loads and stores of a reduction, each with the element for partial results that it goes to instead.
pub type Redirects<'ir> = Rc<[(Op<'ir>, Place)]>;

/// The instances of one statement in the lanes of a vector; or with one lane, a single instance.
#[derive(Clone)]
pub struct Instance<'ir> {
    pub statement: StatementId,
    /// For each lane.
    pub coordinates: Vec<Vec<Linear>>,
    /// The ops that run, if not all do.
    pub ops: Option<Rc<[Op<'ir>]>>,
    /// Values that are loaded and not computed.
    pub given: Vec<(Value<'ir>, Place)>,
    /// A value that is stored afterwards.
    pub saved: Option<(Value<'ir>, Place)>,
    pub redirected: Redirects<'ir>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Storage {
    Array(ArrayId),
    Buffer(BufferId),
}

/// The elements that an access touches in the lanes of a vector.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub storage: Storage,
    pub stride: Stride,
    /// For each lane; just one if they are the same.
    pub subscripts: Vec<Vec<Linear>>,
}

impl<'ir> Instance<'ir> {
    /// `call`, with each of `counters` at its value, and the last one going up by one from lane to lane.
    pub fn of(call: &Call, counters: &[(Var, Linear)], lanes: i64) -> Self {
        let lane = |lane: i64| {
            let value_of = |var: Var| {
                let at = counters.iter().position(|(own, _)| *own == var)?;
                Some(&counters[at].1 + if at + 1 == counters.len() { lane } else { 0 })
            };
            call.coordinates.iter().map(|coordinate| coordinate.substitute(&value_of)).collect()
        };
        let coordinates = (0..lanes).map(lane).collect();
        let (ops, given, saved, redirected) = Default::default();
        Self { statement: call.statement, coordinates, ops, given, saved, redirected }
    }

    pub fn scalar(call: &Call) -> Self {
        Self::of(call, &[], 1)
    }

    /// The iterations of the loop over `var` from `offset` after its counter.
    pub fn along(call: &Call, var: Var, offset: i64, lanes: i64) -> Self {
        Self::of(call, &[(var, Linear::from(var) + offset)], lanes)
    }

    pub fn with_redirects(self, redirected: &Redirects<'ir>) -> Self {
        Self { redirected: redirected.clone(), ..self }
    }

    pub fn lanes(&self) -> i64 {
        self.coordinates.len() as i64
    }

    /// The values of `functions` in each lane.
    pub fn each(&self, functions: &[Linear]) -> Vec<Vec<Linear>> {
        self.coordinates.iter().map(|lane| functions.iter().map(|function| function.at(lane)).collect()).collect()
    }

    /// `None` if the subscripts depend on data.
    pub fn place(&self, access: &Access<'ir>, model: &Model<'ir>) -> Option<Place> {
        if let Some((_, partial)) = self.redirected.iter().find(|(op, _)| *op == access.op) {
            return Some(partial.clone());
        }
        let mut subscripts = self.each(access.subscripts.affine()?);
        let stride_of = |pair: &[Vec<Linear>]| {
            let changes = pair[1].iter().zip(&pair[0]).map(|(next, last)| (next - last).as_constant());
            changes.collect::<Option<Vec<i64>>>().map_or(Stride::Far, |it| model.arrays[access.array].stride(&it))
        };
        let mut strides = subscripts.windows(2).map(stride_of);
        let first = strides.next().unwrap_or(Stride::Still);
        let stride = if strides.all(|stride| stride == first) { first } else { Stride::Far };
        if stride == Stride::Still {
            subscripts.truncate(1);
        }
        Some(Place { storage: Storage::Array(access.array), stride, subscripts })
    }
}

/// The places that `instances` touch and that `vars` do not move.
pub fn touched_places<'ir>(instances: &[Instance<'ir>], vars: &[Var], model: &Model<'ir>) -> Vec<Held> {
    let mut places: IndexMap<Place, bool, FxBuildHasher> = IndexMap::default();
    for instance in instances {
        for access in &model.statements[instance.statement].accesses {
            let is_moved =
                |subscript: &Linear| subscript.at(&instance.coordinates[0]).mentions(&|var| vars.contains(&var));
            // Most places move, and this finds that out without working on every lane.
            if instance.redirected.is_empty() && access.subscripts.each().flatten().any(is_moved) {
                continue;
            }
            if let Some(place) = instance.place(access, model).filter(|place| !place.mentions(vars)) {
                *places.entry(place).or_default() |= access.writes;
            }
        }
    }
    places.into_iter().map(|(place, is_written)| Held { place, is_written, first_lane: None }).collect()
}

impl Place {
    /// `lanes` neighbouring elements of `buffer`.
    pub fn in_buffer(buffer: BufferId, first: &Linear, lanes: i64) -> Self {
        let stride = if lanes > 1 { Stride::Forward } else { Stride::Still };
        Self { storage: Storage::Buffer(buffer), stride, subscripts: (0..lanes).map(|at| vec![first + at]).collect() }
    }

    pub fn lanes(&self) -> i64 {
        self.subscripts.len() as i64
    }

    pub fn mentions(&self, vars: &[Var]) -> bool {
        self.subscripts.iter().flatten().any(|subscript| subscript.mentions(&|var| vars.contains(&var)))
    }

    /// Whether `var` moves it in another dimension than the last.
    pub fn changes_row(&self, var: Var) -> bool {
        self.subscripts[0].iter().rev().skip(1).any(|subscript| subscript.uses(var))
    }

    /// The same place once `var` has grown by `step`.
    pub fn later(&self, var: Var, step: i64) -> Place {
        let grown = Linear::from(var) + step;
        let moved = |lane: &Vec<Linear>| lane.iter().map(|subscript| subscript.with(var, &grown)).collect();
        Place { subscripts: self.subscripts.iter().map(moved).collect(), ..*self }
    }

    pub fn lane(&self, lane: usize) -> Place {
        Place { storage: self.storage, stride: Stride::Still, subscripts: vec![self.subscripts[lane].clone()] }
    }

    pub fn may_overlap(&self, other: &Place) -> bool {
        let differ = |(one, other): (&Linear, &Linear)| one.terms() == other.terms() && one.constant != other.constant;
        let may_meet = |own: &Vec<Linear>| other.subscripts.iter().any(|theirs| !own.iter().zip(theirs).any(differ));
        self.storage == other.storage && self.subscripts.iter().any(may_meet)
    }
}

impl Kernel {
    pub fn loop_vars(&self) -> Vec<Var> {
        std::iter::once(self.depth).chain(self.inner.iter().map(|inner| inner.var)).collect()
    }

    /// Every instance in the box, in order, as the place of its call and its offset along each strip.
    pub fn points(&self) -> Vec<(usize, Vec<i64>)> {
        let mut corners: Vec<Vec<i64>> = vec![Vec::new()];
        for strip in &self.strips {
            let offsets = (0..strip.size).step_by(strip.lanes as usize);
            let extended =
                |outer: &Vec<i64>| offsets.clone().map(|offset| [&outer[..], &[offset]].concat()).collect::<Vec<_>>();
            corners = corners.iter().flat_map(extended).collect();
        }
        let each_call = |offsets: Vec<i64>| (0..self.calls.len()).map(move |call| (call, offsets.clone()));
        corners.into_iter().flat_map(each_call).collect()
    }

    /// One call at `offsets` into the box, with this many lanes along the last strip.
    pub fn instance<'ir>(&self, call: usize, offsets: &[i64], lanes: i64) -> Instance<'ir> {
        let counters: Vec<(Var, Linear)> =
            self.strips.iter().zip(offsets).map(|(strip, &offset)| (strip.var, &strip.first + offset)).collect();
        Instance::of(&self.calls[call], &counters, lanes)
    }

    pub fn lanes(&self) -> i64 {
        self.strips.last().map_or(1, |strip| strip.lanes)
    }
}
