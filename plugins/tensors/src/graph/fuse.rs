//! Decides which tensors are stored, and puts the computation of each other one in the place of its loads.
//!
//! The tensors are visited last to first, so all that reads one is already in stages. A tensor is not stored if that
//! repeats no work: if it only rearranges another, or if one load reads each of its elements at most once. So a chain of
//! elementwise ops is one stage, a reduction gets the ops that follow it as its epilogue, and what is padded is written
//! straight into the padded tensor.
//!
//! ```text
//! t[i][j] = w[j][i]
//! p[i][j] = sum over k of x[i][k] * t[k][j]   ->   y[i][j] = max(0, sum over k of x[i][k] * w[j][k])
//! y[i][j] = max(0, p[i][j])
//! ```
//!
//! This is the inlining of pure functions in Halide (Ragan-Kelley and others, 2013). Tensors are values, so putting a
//! definition in the place of a load cannot change a result. A stage keeps at most one reduction, and never reads an element
//! that it writes.

use skewer_framework::Op;

use super::body::{Access, Body, Kind, Node};
use super::polynomial::{Polynomial, Var, linearize};
use super::stage::{Indivisible, MOST_LOOPS, Role, Stage, counter};
use super::{Graph, Origin, Step};

/// A stage takes no more computation beyond so many nodes.
const MOST_NODES: usize = 160;

struct Fuser<'a, 'ir> {
    graph: &'a mut Graph<'ir>,
    steps: Vec<Step<'ir>>,
    /// For each tensor, the steps that may load it.
    readers: Vec<Vec<usize>>,
}

/// Gives the stages in the order in which they run.
pub fn fuse<'ir>(graph: &mut Graph<'ir>) -> Vec<Step<'ir>> {
    let count = graph.tensors.len();
    let mut fuser = Fuser { graph, steps: Vec::new(), readers: vec![Vec::new(); count] };
    (0..count).rev().for_each(|tensor| fuser.visit(tensor));
    let mut steps = fuser.steps;
    steps.sort_by_key(|step| step.time);
    steps
}

/// Whether the stage computes nothing, and so may stand in any number of loads.
fn is_view(stage: &Stage<'_>) -> bool {
    let widens = |node: &Node<'_>| {
        node.as_operation().is_some_and(|it| matches!(it.name, "arith.extf" | "arith.extsi" | "arith.extui"))
    };
    match &stage.body.nodes[..] {
        [only] => !matches!(only.kind, Kind::Index(_)),
        [first, second] => first.as_load().is_some() && widens(second),
        _ => false,
    }
}

fn is_uniform(stage: &Stage<'_>) -> bool {
    stage.reduction().is_none() && stage.dependences()[stage.value] == 0
}

/// For each loop of `stage`, its counter in the iteration that reads or writes the element at `subscripts` by `access`.
fn counters_at(access: &Access, subscripts: &[Polynomial], place: usize) -> Option<Polynomial> {
    let dimension = access.subscripts.iter().position(|it| it.as_var() == Some(Var::Loop(place)))?;
    Some(subscripts[dimension].clone())
}

impl<'ir> Fuser<'_, 'ir> {
    fn visit(&mut self, id: usize) {
        let mut readers = std::mem::take(&mut self.readers[id]);
        readers.sort_unstable();
        readers.dedup();
        readers.retain(|&step| self.steps[step].stage.loads().any(|(_, load)| load.tensor == id));
        let tensor = &self.graph.tensors[id];
        let op = tensor.time.map(|time| self.graph.ops[time]).filter(|op| self.graph.taken.contains(op));
        // A result of an op that was given up after all comes from outside.
        if op.is_none() && tensor.constant.is_none() {
            self.graph.tensors[id].origin = Origin::Outside;
            return;
        }
        let is_outside =
            |user: Op<'ir>| ![Some(user), user.parent()].iter().flatten().any(|it| self.graph.taken.contains(it));
        let is_exported = op.is_some() && tensor.value.uses().iter().any(|used| is_outside(used.op));
        let (time, is_flat) = (tensor.time.unwrap_or(0), tensor.is_flat);
        let (ty, sizes) = (tensor.value.ty().element(), tensor.sizes.clone());
        let origin = std::mem::replace(&mut self.graph.tensors[id].origin, Origin::Outside);
        let is_uniform = match &origin {
            Origin::Computed(stage) => is_view(stage) && is_uniform(stage),
            origin => matches!(origin, Origin::Undefined),
        };
        // Buffers give views and splats for nothing.
        let is_free = |op: &Op<'ir>| match &origin {
            Origin::Computed(stage) if op.dialect() == "linalg" => {
                is_uniform && stage.loads().count() == 0 && op.result_count() == 1
            }
            origin => !matches!(origin, Origin::Assembled(_)),
        };
        let stays = op.filter(is_free).filter(|_| is_exported || is_flat && !is_uniform);
        if let Some(op) = stays {
            self.graph.taken.remove(&op);
        }
        let is_stored = is_exported && stays.is_none();
        let pieces = match origin {
            Origin::Outside | Origin::Stored { .. } => return,
            Origin::Reshaped(source) => return readers.iter().for_each(|&step| self.read_through(step, id, source)),
            Origin::Undefined => {
                let zero =
                    Node { kind: Kind::Constant(ty.bits().map_or_else(|| ty.int_attr(0), |_| ty.bits_attr(&[0]))), ty };
                let is_load = |node: &Node<'ir>| node.as_load().is_some_and(|load| load.tensor == id);
                for step in readers {
                    self.steps[step]
                        .stage
                        .edit(|body, node| body.add(if is_load(&node) { zero.clone() } else { node }));
                    self.finish_edit(step);
                }
                return;
            }
            Origin::Assembled(assembly) => assembly.pieces,
            Origin::Computed(_) if stays.is_some() && is_flat && !is_uniform => return,
            Origin::Computed(stage)
                if !is_stored && (is_uniform || !is_flat && self.is_fusable(&stage, id, &readers)) =>
            {
                return readers.iter().for_each(|&step| self.inline(step, id, &stage));
            }
            Origin::Computed(stage) => {
                let holder = readers.iter().find(|&&step| self.copies_whole(step, id, &sizes));
                if let Some(&holder) = holder.filter(|_| !is_stored && !is_flat) {
                    return self.store_within(holder, id, &stage, time, &readers);
                }
                vec![stage]
            }
        };
        if !is_stored && readers.is_empty() {
            return;
        }
        self.graph.tensors[id].origin = Origin::Stored { is_exported: is_stored };
        for mut stage in pieces {
            stage.target.tensor = id;
            self.steps.push(Step { stage, time });
            self.finish_edit(self.steps.len() - 1);
        }
    }

    fn finish_edit(&mut self, index: usize) {
        let Step { stage, time } = &mut self.steps[index];
        stage.substitute(|var| self.graph.sizes.resolve(var, *time));
        if stage.loops.iter().any(|it| it.extent.is(1)) {
            stage.drop_single_loops();
        }
        for (_, load) in stage.loads() {
            self.readers[load.tensor].push(index);
        }
    }

    fn is_fusable(&self, producer: &Stage<'ir>, tensor: usize, readers: &[usize]) -> bool {
        if is_view(producer) {
            return true;
        }
        let &[reader] = readers else { return readers.is_empty() };
        let Step { stage, time } = &self.steps[reader];
        let loads: Vec<_> = stage.loads().filter(|(_, load)| load.tensor == tensor).collect();
        let &[(node, load)] = &loads[..] else { return false };
        let reads = stage.volume(if stage.in_steps()[node] { !0 } else { stage.set_of(Role::Parallel) });
        let elements: Polynomial = self.graph.sizes_at(tensor, *time).iter().product();
        let has_room_for_reduction = stage.reduction().is_none()
            && stage.loops.len() + producer.loops.len() <= MOST_LOOPS
            && !stage.accesses().any(Access::depends_on_data);
        reads.guess() <= elements.guess()
            && !load.depends_on_data()
            && stage.body.nodes.len() + producer.body.nodes.len() <= MOST_NODES
            && (producer.reduction().is_none() || has_room_for_reduction)
    }

    /// Puts `producer`, which computes `tensor`, in the place of each load of that in a step.
    fn inline(&mut self, step: usize, tensor: usize, producer: &Stage<'ir>) {
        let stage = &mut self.steps[step].stage;
        let (first_new, reduced) = (stage.loops.len(), Vec::from_iter(producer.loops_with(Role::Reduction)));
        stage.loops.extend(reduced.iter().map(|&place| producer.loops[place].clone()));
        stage.edit(|body, node| {
            let Some(load) = node.as_load().filter(|load| load.tensor == tensor) else { return body.add(node) };
            let value = |var| {
                let Var::Loop(place) = var else { return None };
                let new = reduced.iter().position(|&it| it == place).map(|index| counter(first_new + index));
                new.or_else(|| counters_at(&producer.target, &load.subscripts, place))
            };
            body.copy(&producer.body, producer.value, value, Body::add)
        });
        self.finish_edit(step);
    }

    /// Whether a step only copies all of `tensor` into a part of a tensor whose extents are known.
    fn copies_whole(&self, step: usize, tensor: usize, sizes: &[Polynomial]) -> bool {
        let stage = &self.steps[step].stage;
        let [Node { kind: Kind::Load(load), .. }] = &stage.body.nodes[..] else { return false };
        let spans = |place: usize| {
            let dimension = load.subscripts.iter().position(|it| it.as_var() == Some(Var::Loop(place)));
            dimension.is_some_and(|dimension| sizes[dimension] == stage.loops[place].extent)
        };
        let is_known = |it: &Polynomial| it.vars().all(|var| matches!(var, Var::Loop(_)));
        load.tensor == tensor
            && (0..stage.loops.len()).all(spans)
            && sizes.iter().filter(|size| !size.is(1)).count() == stage.loops.len()
            && stage.polynomials().chain(sizes).chain(&self.graph.tensors[stage.target.tensor].sizes).all(is_known)
    }

    /// Has `producer` write where the step `holder` would copy its tensor to, and the other readers look there.
    fn store_within(&mut self, holder: usize, tensor: usize, producer: &Stage<'ir>, time: usize, readers: &[usize]) {
        let copy = self.steps[holder].stage.clone();
        let source = copy.body.nodes[copy.value].as_load().expect("a copy loads");
        let moved = |access: &Access| {
            copy.target.substitute(|var| match var {
                Var::Loop(place) => counters_at(source, &access.subscripts, place),
                _ => None,
            })
        };
        for &step in readers.iter().filter(|&&step| step != holder) {
            self.steps[step]
                .stage
                .edit_accesses(|access| if access.tensor == tensor { moved(&access) } else { access });
        }
        self.steps[holder] = Step { stage: Stage { target: moved(&producer.target), ..producer.clone() }, time };
        self.finish_edit(holder);
    }

    /// Makes the loads of `reshaped` in a step read `source`. Loops are split until its subscripts are polynomials.
    /// Where none are, it must be stored in row-major order, and its last subscript runs through all of it.
    fn read_through(&mut self, step: usize, reshaped: usize, source: usize) {
        let Step { stage, time } = &mut self.steps[step];
        let (from, to) = (self.graph.sizes_at(reshaped, *time), self.graph.sizes_at(source, *time));
        let source_tensor = &mut self.graph.tensors[source];
        let is_outside = matches!(source_tensor.origin, Origin::Outside);
        loop {
            let splits = stage.loads().filter(|(_, load)| load.tensor == reshaped && !is_outside);
            let Some((place, factor)) =
                splits.into_iter().find_map(|(_, load)| match locate(stage, load, &from, &to) {
                    Err(Indivisible::UntilSplit(place, factor)) => Some((place, factor)),
                    _ => None,
                })
            else {
                break;
            };
            stage.split(place, &factor);
        }
        let ranges = Stage { body: Body::default(), ..stage.clone() };
        stage.edit_accesses(|access| {
            if access.tensor != reshaped {
                return access;
            }
            let subscripts = locate(&ranges, &access, &from, &to).unwrap_or_else(|_| {
                source_tensor.is_flat = true;
                let mut subscripts = vec![Polynomial::default(); to.len() - 1];
                subscripts.push(linearize(access.subscripts.iter().zip(&from)));
                subscripts
            });
            Access { tensor: source, subscripts }
        });
        self.finish_edit(step);
    }
}

/// The subscripts in a tensor of sizes `to` of the element that `access` reads in its reshape to `from`.
fn locate(
    stage: &Stage<'_>,
    access: &Access,
    from: &[Polynomial],
    to: &[Polynomial],
) -> Result<Vec<Polynomial>, Indivisible> {
    let long = |sizes: &[Polynomial]| Vec::from_iter((0..sizes.len()).filter(|&place| !sizes[place].is(1)));
    let (given, wanted) = (long(from), long(to));
    let (mut given, mut wanted) = (&given[..], &wanted[..]);
    let mut subscripts = vec![Polynomial::default(); to.len()];
    // Dimensions that are the same at either end need no division.
    while let ([first, rest @ ..], [place, others @ ..]) = (given, wanted)
        && from[*first] == to[*place]
    {
        subscripts[*place] = access.subscripts[*first].clone();
        (given, wanted) = (rest, others);
    }
    while let ([rest @ .., last], [others @ .., place]) = (given, wanted)
        && from[*last] == to[*place]
    {
        subscripts[*place] = access.subscripts[*last].clone();
        (given, wanted) = (rest, others);
    }
    let mut index = linearize(given.iter().map(|&place| (&access.subscripts[place], &from[place])));
    if let Some((&outermost, inner)) = wanted.split_first() {
        for &place in inner.iter().rev() {
            (index, subscripts[place]) = stage.divide(&index, &to[place])?;
        }
        subscripts[outermost] = index;
    }
    Ok(subscripts)
}
