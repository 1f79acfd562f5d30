//! Puts the calls of a graph's kernels in the place of its ops.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Builder, NewOp, Op, Position, Value, Values};
use skewer_ssa::{FORGET_TEMPORARY, HOLD_TEMPORARY};
use skewer_upstream::{arith, func, llvm, memref, tensor};

use super::body::Kind;
use super::emit::{self, Indices};
use super::gather::Gather;
use super::group::Group;
use super::kernel::{Call, Kernel, Memory, Scalar};
use super::memory::{self, Arena, Flag, Lifetime};
use super::pack::Packing;
use super::polynomial::{Polynomial, Var};
use super::{Graph, Origin, Settings, Step, bytes_of};
use crate::size;
use crate::support::{Names, is_tensor};

/// A call that takes tensors is a `builtin.unrealized_conversion_cast` until they have buffers. These attributes name its
/// kernel, and list the operands that it updates, which have a result each.
pub const CALLEE: &str = "skewer.callee";
pub const WRITTEN: &str = "skewer.written";

/// A module keeps at most so much memory between calls. Other temporaries are allocated when they are needed.
const MOST_KEPT_BYTES: i64 = 256 << 20;
/// The JIT gives each constant that it packs pages of its own, so smaller ones are packed here.
const LEAST_DEFERRED_BYTES: usize = 16 << 10;

/// What the graphs of a module share.
pub struct Library<'a, 'ir> {
    module: Op<'ir>,
    settings: &'a Settings,
    names: Names,
    kernels: FxHashMap<Kernel<'ir>, String>,
    /// The name and the length of each packed constant.
    packed: FxHashMap<Packing<'ir>, Option<(String, i64)>>,
    kept_bytes: i64,
    /// Whether the JIT is told to release an arena if its call traps.
    reports_arenas: bool,
}

/// The first and the last of some groups or calls that touch each tensor.
fn spans_of<T: IntoIterator<Item = usize>>(touched: impl Iterator<Item = T>) -> FxHashMap<usize, (usize, usize)> {
    let mut spans = FxHashMap::default();
    for (index, tensors) in touched.enumerate() {
        for tensor in tensors {
            spans.entry(tensor).or_insert((index, index)).1 = index;
        }
    }
    spans
}

fn known_bytes(graph: &Graph<'_>, tensor: usize) -> Option<i64> {
    Some(graph.tensors[tensor].count().known()? * bytes_of(graph.tensors[tensor].element()))
}

impl<'a, 'ir> Library<'a, 'ir> {
    pub fn new(module: Op<'ir>, settings: &'a Settings) -> Self {
        let (kernels, packed) = Default::default();
        let names = Names::of(module);
        let reports_arenas = settings.is_for_jit && !names.has(HOLD_TEMPORARY) && !names.has(FORGET_TEMPORARY);
        Self { module, settings, names, kernels, packed, kept_bytes: 0, reports_arenas }
    }

    fn try_to_keep(&mut self, bytes: i64) -> bool {
        let has_room = bytes <= MOST_KEPT_BYTES - self.kept_bytes;
        self.kept_bytes += if has_room { bytes } else { 0 };
        has_room
    }

    /// The temporaries that follow from constants alone, and that there is room to keep.
    pub(super) fn keep_fixed(&mut self, graph: &Graph<'ir>, steps: &[Step<'ir>]) -> FxHashSet<usize> {
        let mut pieces_left = FxHashMap::<usize, usize>::default();
        steps.iter().for_each(|step| *pieces_left.entry(step.stage.target.tensor).or_default() += 1);
        let mut fixed = FxHashSet::default();
        for Step { stage, .. } in steps {
            let is_constant = |tensor: usize| graph.tensors[tensor].constant.is_some() || fixed.contains(&tensor);
            let is_fixed = stage.loads().all(|(_, load)| is_constant(load.tensor))
                && !stage.body.nodes.iter().any(|node| matches!(node.kind, Kind::Scalar(_)))
                && !stage.polynomials().flat_map(Polynomial::vars).any(|var| matches!(var, Var::Symbol(_)));
            let target = stage.target.tensor;
            let left = pieces_left.entry(target).or_default();
            *left -= usize::from(is_fixed);
            let bytes = known_bytes(graph, target).filter(|_| *left == 0 && graph.tensors[target].is_temporary());
            if bytes.is_some_and(|bytes| self.try_to_keep(bytes)) {
                fixed.insert(target);
            }
        }
        fixed
    }

    /// The call of each group. Words that every reader has packed from their constant are not computed.
    fn calls_of(&mut self, b: &mut Builder<'ir>, graph: &Graph<'ir>, groups: Vec<Group<'ir>>) -> Vec<Call<'ir>> {
        let accesses = groups.iter().map(|group| group.stages.iter().flat_map(|(stage, _)| stage.accesses()));
        let spans = spans_of(accesses.map(|accesses| accesses.map(|access| access.tensor)));
        let is_private = |tensor: usize| graph.tensors[tensor].is_temporary() && spans[&tensor].0 == spans[&tensor].1;
        let mut calls = Vec::new();
        for group in groups {
            b.before(graph.ops[group.time]);
            calls.push(Call::of(group, graph, self.settings, is_private, |packing| self.pack(b, packing).is_some()));
        }
        let spans = spans_of(calls.iter().map(Call::tensors));
        let is_unread = |id: &usize| {
            let tensor = &graph.tensors[*id];
            tensor.words.is_some() && tensor.is_temporary() && spans.get(id).is_some_and(|(first, last)| first == last)
        };
        calls.retain(|call| !call.written.iter().all(is_unread));
        calls
    }

    pub(super) fn launch(
        &mut self,
        b: &mut Builder<'ir>,
        graph: &Graph<'ir>,
        groups: Vec<Group<'ir>>,
        fixed: &FxHashSet<usize>,
    ) {
        let calls = self.calls_of(b, graph, groups);
        let spans = spans_of(calls.iter().map(Call::tensors));
        let unused = fixed.iter().filter(|id| !spans.contains_key(id));
        self.kept_bytes -= unused.filter_map(|&id| known_bytes(graph, id)).sum::<i64>();
        let mut seen = FxHashSet::default();
        let mut in_order: Vec<usize> = calls.iter().flat_map(Call::tensors).collect();
        in_order.retain(|&id| graph.tensors[id].is_temporary() && !fixed.contains(&id) && seen.insert(id));
        let lifetime = |tensor: usize| {
            Some((tensor, Lifetime { bytes: known_bytes(graph, tensor)?, calls: spans[&tensor].0..=spans[&tensor].1 }))
        };
        let (planned, lifetimes): (Vec<usize>, Vec<Lifetime>) =
            in_order.iter().filter_map(|&tensor| lifetime(tensor)).unzip();
        let (offsets, size) = memory::plan_offsets(&lifetimes);
        let arena_calls = lifetimes
            .first()
            .zip(lifetimes.iter().map(|it| *it.calls.end()).max())
            .map(|(it, last)| (*it.calls.start(), last));
        let arena_calls = arena_calls.filter(|_| self.try_to_keep(size));
        let offsets: FxHashMap<usize, i64> =
            planned.into_iter().zip(offsets).filter(|_| arena_calls.is_some()).collect();

        let (mut arena, mut current) = (None, FxHashMap::<usize, Value<'ir>>::default());
        for (index, call) in calls.iter().enumerate() {
            b.before(graph.ops[call.time]);
            if arena_calls.is_some_and(|(first, _)| first == index) {
                let kept = memory::zeroed(
                    b,
                    self.module,
                    &self.names.fresh("arena"),
                    b.context().int(8).memref(&[Some(size)]),
                );
                let is_busy = Flag::new(b, self.module, &self.names.fresh("arena.busy"));
                let on_trap = self.reports_arenas.then(|| self.names.fresh("arena.release"));
                arena = Some(Arena::acquire(b, kept, is_busy, on_trap.as_deref()));
            }
            for id in call.tensors() {
                let place = arena.as_ref().zip(offsets.get(&id).copied());
                current.entry(id).or_insert_with(|| self.first_value(b, graph, id, place, fixed.contains(&id)));
            }
            self.call(b, graph, call, &mut current, fixed);
            for id in call.tensors().filter(|id| graph.tensors[*id].is_temporary() && spans[id].1 == index) {
                if !fixed.contains(&id) && !offsets.contains_key(&id) {
                    memref::dealloc(b, current[&id]);
                }
            }
            if let Some(arena) = arena.take_if(|_| arena_calls.is_some_and(|(_, last)| last == index)) {
                arena.release(b);
            }
        }
        for (id, value) in current {
            if matches!(graph.tensors[id].origin, Origin::Stored { is_exported: true }) {
                b.replace_uses(graph.tensors[id].value, value);
            }
        }
    }

    /// A tensor that `bufferize` is to find a buffer for, or the memref of a temporary.
    fn first_value(
        &mut self,
        b: &mut Builder<'ir>,
        graph: &Graph<'ir>,
        id: usize,
        place: Option<(&Arena<'ir>, i64)>,
        is_fixed: bool,
    ) -> Value<'ir> {
        let tensor = &graph.tensors[id];
        let evaluate =
            |b: &mut Builder<'ir>, it: &Polynomial| Indices::evaluate_with(b, it, |symbol| graph.sizes.value(symbol));
        match tensor.origin {
            Origin::Stored { is_exported: true } => {
                let open =
                    tensor.sizes.iter().zip(size::shape(tensor.value.ty())).filter(|(_, stated)| stated.is_none());
                let sizes: Values<'ir> = open.map(|(size, _)| evaluate(b, size)).collect();
                tensor::empty(b, &sizes, tensor.value.ty())
            }
            Origin::Stored { .. } if is_fixed => {
                let ty = tensor.element().memref(&[tensor.count().known()]);
                let kept = memory::zeroed(b, self.module, &self.names.fresh("prepared"), ty);
                memref::cast(b, kept, tensor.element().memref(&[None]))
            }
            Origin::Stored { .. } => {
                let count = evaluate(b, &tensor.count());
                match place {
                    Some((arena, offset)) => arena.view(b, offset, tensor.element(), count),
                    None => memory::allocate(b, tensor.element(), count),
                }
            }
            _ => tensor.value,
        }
    }

    fn call(
        &mut self,
        b: &mut Builder<'ir>,
        graph: &Graph<'ir>,
        call: &Call<'ir>,
        current: &mut FxHashMap<usize, Value<'ir>>,
        fixed: &FxHashSet<usize>,
    ) {
        if self.settings.remarks {
            b.location().remark(emit::describe(&call.kernel));
        }
        let name = match self.kernels.get(&call.kernel) {
            Some(name) => name.clone(),
            None => {
                let name = self.names.fresh("kernel");
                b.at(Position::End(self.module.region(0).block()), |b| emit::function(b, &name, &call.kernel));
                self.kernels.entry(call.kernel.clone()).or_insert(name).clone()
            }
        };
        let (mut operands, mut updated) = (Values::new(), Vec::new());
        for (memory, buffer) in call.memories.iter().zip(&call.kernel.buffers) {
            match memory {
                Memory::Tensor(id) => {
                    if call.written.contains(id) && is_tensor(current[id]) {
                        updated.push((operands.len() as i64, *id));
                    }
                    operands.push(current[id]);
                }
                Memory::Packed(packing) => operands.extend(self.packed_buffer(b, packing, buffer.element)),
                Memory::Slab(_) => {}
            }
        }
        operands.extend(call.scalars.iter().map(|scalar| match *scalar {
            Scalar::Extent(symbol) => size::as_index(b, graph.sizes.value(symbol)),
            Scalar::Value(symbol) => graph.sizes.value(symbol),
            Scalar::Offset(offset) => arith::index(b, offset),
        }));
        let position = match call.written.iter().any(|tensor| fixed.contains(tensor)) {
            true => Flag::new(b, self.module, &self.names.fresh("prepared.done")).once(b),
            false => b.position(),
        };
        if !operands.iter().copied().any(is_tensor) {
            b.at(position, |b| func::call(b, &name, &operands, &[]));
            return;
        }
        let (places, ids): (Vec<i64>, Vec<usize>) = updated.into_iter().unzip();
        let attributes = &[(CALLEE, b.context().symbol_attr(&name)), (WRITTEN, b.context().i64_array_attr(&places))];
        let (name, operands, results) =
            ("builtin.unrealized_conversion_cast", &operands, &Vec::from_iter(ids.iter().map(|id| current[id].ty())));
        let op = b.at(position, |b| b.create(NewOp { name, operands, results, attributes, ..NewOp::default() }));
        current.extend(ids.into_iter().zip(op.results()));
    }

    /// Defines the global of a packed constant, whose bytes are a string. For the JIT a large one is only declared, with
    /// what it follows from: a string would stay in the context, and the JIT can free each original as it packs it.
    fn pack(&mut self, b: &mut Builder<'ir>, packing: &Packing<'ir>) -> Option<&(String, i64)> {
        let define = |packing: &Packing<'ir>| {
            let (source, length, context) = (packing.source()?, packing.gather.bytes(), b.context());
            let is_deferred = self.settings.is_for_jit && length >= LEAST_DEFERRED_BYTES;
            let (linkage, value) = if is_deferred {
                ("#llvm.linkage<external>", None)
            } else {
                let mut bytes = vec![0; length];
                packing.gather.fill(&source, &mut bytes)?;
                ("#llvm.linkage<internal>", Some(context.string_attr(bytes)))
            };
            let (ty, linkage) =
                (context.parse_type(&format!("!llvm.array<{length} x i8>"))?, context.parse_attr(linkage)?);
            let (name, start) = (self.names.fresh("packed"), Position::start(self.module.region(0).block()));
            let global = b.at(start, |b| llvm::global(b, &name, ty, linkage, value, true, false)).op;
            b.set_attr(global, "alignment", Some(context.int(64).int_attr(64)));
            if is_deferred {
                b.set_attr(global, Gather::SOURCE_ATTRIBUTE, Some(packing.constant));
                b.set_attr(global, Gather::ORDER_ATTRIBUTE, Some(context.i64_array_attr(&packing.gather.to_numbers())));
            }
            Some((name, length as i64))
        };
        self.packed.entry(packing.clone()).or_insert_with_key(define).as_ref()
    }

    fn packed_buffer(
        &mut self,
        b: &mut Builder<'ir>,
        packing: &Packing<'ir>,
        element: skewer_framework::Type<'ir>,
    ) -> Option<Value<'ir>> {
        let ((name, length), word) = (self.pack(b, packing)?, b.context().int(64));
        let address = llvm::address_of(b, name, b.context().parse_type("!llvm.ptr")?);
        let [offset, count, stride] = [0, length / bytes_of(element), 1].map(|number| arith::int(b, word, number));
        let (operands, results) = (&[address, address, offset, count, stride], &[element.memref(&[None])]);
        Some(
            b.create(NewOp { name: "builtin.unrealized_conversion_cast", operands, results, ..NewOp::default() })
                .result(0),
        )
    }
}

impl Call<'_> {
    /// The tensors that it is given.
    fn tensors(&self) -> impl Iterator<Item = usize> {
        self.memories.iter().filter_map(|memory| if let Memory::Tensor(id) = memory { Some(*id) } else { None })
    }
}
