//! Structured ops. Each result becomes a stage of its own.

use rustc_hash::FxHashMap;
use skewer_framework::{Op, Value, match_op};
use skewer_upstream::arith::{self, IntOp};
use skewer_upstream::linalg::{self, Structured};
use skewer_upstream::{affine, tensor};

use super::{HIGHEST_RANK, Reader, fits, is_number, sizes};
use crate::graph::Origin;
use crate::graph::body::{Access, Body, Kind, Node, NodeId, Operation};
use crate::graph::polynomial::{Polynomial, Var};
use crate::graph::stage::{Loop, Role, Stage, counter};
use crate::size::Size;
use crate::support::{is_memref, is_tensor, terminator};

/// A longer body is left to the loop optimiser, as is a long reduction into so few elements that threads must share it.
const MOST_OPS: usize = 300;
const FEWEST_SUMS: i64 = 8;
const LONGEST_LONE_SUM: i64 = 1 << 15;

/// A body that is being read.
#[derive(Default)]
struct Draft<'ir> {
    body: Body<'ir>,
    nodes: FxHashMap<Value<'ir>, NodeId>,
}

impl<'ir> Reader<'_, 'ir> {
    pub(super) fn structured(&mut self, nest: &Structured<'ir>) -> Option<()> {
        let loop_count = nest.maps.first()?.dimension_count();
        if nest.op.operands().any(is_memref) || loop_count > HIGHEST_RANK || nest.body.ops().count() > MOST_OPS {
            return None;
        }
        // The program has said where such a result is to go.
        for &output in &nest.outputs {
            let id = self.tensor(output);
            if self.graph.tensors[id].is_destination {
                return None;
            }
        }
        let used: Vec<usize> = (0..nest.outputs.len()).filter(|&index| nest.op.result(index).is_used()).collect();
        let stages: Vec<Stage<'ir>> = used.iter().map(|&index| self.stage(nest, index)).collect::<Option<_>>()?;
        for (index, stage) in used.into_iter().zip(stages) {
            let output = self.tensor(nest.outputs[index]);
            self.define(nest.op.result(index), self.sizes_of(output), Origin::Computed(stage))?;
        }
        Some(())
    }

    fn stage(&mut self, nest: &Structured<'ir>, output: usize) -> Option<Stage<'ir>> {
        let own = nest.inputs.len() + output;
        let loops = self.loops(nest, own)?;
        let counters: Vec<Polynomial> = (0..loops.len()).map(counter).collect();
        let (mut draft, mut start, mut target) = (Draft::default(), 0, None);
        for (place, (operand, map)) in nest.op.operands().zip(&nest.maps).enumerate() {
            let Some(argument) = nest.body.arguments().nth(place).filter(|it| it.is_used() || place == own) else {
                continue;
            };
            let (ty, subscripts) =
                (argument.ty(), map.results().map(|it| sizes::of_affine(it, &counters, loops.len())));
            let mut kind = match is_tensor(operand) {
                true => {
                    Kind::Load(Access { tensor: self.tensor(operand), subscripts: subscripts.collect::<Option<_>>()? })
                }
                false if is_number(ty) => self.scalar(operand),
                false => return None,
            };
            if place == own {
                start = draft.body.add(Node { kind: std::mem::replace(&mut kind, Kind::Accumulator), ty });
                target = draft.body.nodes[start].as_load().cloned();
            }
            // Another output's element has no node, so a result that needs it is refused.
            if place == own || place < nest.inputs.len() {
                draft.nodes.insert(argument, draft.body.add(Node { kind, ty }));
            }
        }
        for op in nest.body.ops().filter(|op| !op.is_terminator()) {
            let is_plain = is_lanewise(op) && op.result_count() == 1;
            if !(is_plain || op.is_pure() || op.is::<tensor::Extract>()) {
                return None;
            }
            if let Some(node) = self.node(op, &mut draft) {
                draft.nodes.insert(op.result(0), node);
            }
        }
        let step = self.operand(terminator(nest.body).operand(output), nest.op, &mut draft)?;
        let value = draft.body.add(Node { kind: Kind::Reduce { start, step }, ty: draft.body.nodes[start].ty });
        let mut stage = Stage { loops, body: draft.body, value, target: target? };
        stage.drop_single_loops();
        let is_few = stage.volume(stage.set_of(Role::Parallel)).known().is_some_and(|count| count < FEWEST_SUMS);
        let is_long = stage.volume(stage.set_of(Role::Reduction)).known().is_none_or(|count| count > LONGEST_LONE_SUM);
        (!(is_few && is_long) || self.settings.ignore_cost).then_some(stage)
    }

    /// The loops as operand `own` sees them, if each of its elements belongs to one iteration of the parallel ones.
    fn loops(&mut self, nest: &Structured<'ir>, own: usize) -> Option<Vec<Loop>> {
        let mut loops: Vec<Option<Loop>> = vec![None; nest.maps[own].dimension_count()];
        let output = self.tensor(nest.op.operand(own));
        for (result, extent) in nest.maps[own].results().zip(self.sizes_of(output)) {
            match result.as_dimension() {
                Some(place) if loops[place].is_none() => loops[place] = Some(Loop { extent, role: Role::Parallel }),
                None if extent.is(1)
                    && sizes::of_affine(result, &vec![counter(0); loops.len()], loops.len())?.is(0) => {}
                _ => return None,
            }
        }
        for (operand, map) in nest.op.operands().zip(&nest.maps).filter(|(operand, _)| is_tensor(*operand)) {
            let tensor = self.tensor(operand);
            for (result, extent) in map.results().zip(self.sizes_of(tensor)) {
                let Some(slot) = result.as_dimension().map(|place| &mut loops[place]) else { continue };
                let is_better =
                    |it: &Loop| it.role == Role::Reduction && it.extent.known().is_none() && extent.known().is_some();
                if slot.as_ref().is_none_or(is_better) {
                    *slot = Some(Loop { extent, role: Role::Reduction });
                }
            }
        }
        loops.into_iter().collect()
    }

    fn operand(&mut self, value: Value<'ir>, nest: Op<'ir>, draft: &mut Draft<'ir>) -> Option<NodeId> {
        if value.is_defined_inside(nest) && value.producer::<arith::Constant>().is_none() {
            return draft.nodes.get(&value).copied();
        }
        is_number(value.ty()).then(|| draft.body.add(Node { kind: self.scalar(value), ty: value.ty() }))
    }

    fn node(&mut self, op: Op<'ir>, draft: &mut Draft<'ir>) -> Option<NodeId> {
        let ty = op.results().next().filter(|_| op.result_count() == 1).map(Value::ty).filter(|&ty| is_number(ty))?;
        let (nest, scalars) = (op.parent()?, op.operands().filter(|&operand| !is_tensor(operand)));
        let operands: Vec<NodeId> = scalars.map(|operand| self.operand(operand, nest, draft)).collect::<Option<_>>()?;
        let as_index =
            |&id: &NodeId| if let Kind::Index(index) = &draft.body.nodes[id].kind { Some(index.clone()) } else { None };
        let indices: Option<Vec<Polynomial>> = operands.iter().map(as_index).collect();
        if let Some(index) = indices.and_then(|indices| index_of(op, &indices)) {
            return Some(draft.body.add(Node { kind: Kind::Index(index), ty }));
        }
        let mut captured =
            |value: Value<'ir>| (fits(value.ty()) && !value.is_defined_inside(nest)).then(|| self.tensor(value));
        let kind = match_op!(op {
            tensor::Extract as it => {
                let subscripts = operands.iter().map(|id| as_index(id).unwrap_or_else(|| Var::Node(*id).into())).collect();
                Kind::Load(Access { tensor: captured(it.tensor)?, subscripts })
            },
            tensor::Dim as it => {
                let (tensor, place) = (captured(it.tensor)?, usize::try_from(Size::of(it.dimension).known()?).ok()?);
                Kind::Index(self.sizes_of(tensor).into_iter().nth(place)?)
            },
            else => {
                if !is_lanewise(op) || op.operands().any(is_tensor) || operands.is_empty() {
                    return None;
                }
                // Partial sums may overflow where the whole does not.
                let attributes = op.attrs().into_iter().filter(|(name, _)| *name != "overflowFlags").collect();
                Kind::Operation(Operation { name: op.name(), attributes, operands: operands.into(), cost: op.elementwise_cost() })
            },
        });
        Some(draft.body.add(Node { kind, ty }))
    }
}

/// Whether the op also takes vectors, and does the same in each lane.
fn is_lanewise(op: Op<'_>) -> bool {
    matches!(op.dialect(), "arith" | "math") || op.is::<skewer_ssa::Dot>() || op.elementwise_cost().is_some()
}

/// The result of `op` on `indices`, if it is linear in the counters.
fn index_of(op: Op<'_>, indices: &[Polynomial]) -> Option<Polynomial> {
    let index = match_op!(op {
        linalg::Counter as it => counter(it.dim as usize),
        arith::IntBinary as it => match it.kind {
            IntOp::AddI => &indices[0] + &indices[1],
            IntOp::SubI => &indices[0] - &indices[1],
            IntOp::MulI => sizes::times(&indices[0], &indices[1])?,
            _ => return None,
        },
        affine::Evaluate as it => {
            let expr = it.map.results().next().filter(|_| it.map.results().len() == 1)?;
            sizes::of_affine(expr, indices, it.map.dimension_count())?
        },
        else => return None,
    });
    let is_linear = |(factors, _): (&[Var], i64)| factors.iter().filter(|var| matches!(var, Var::Loop(_))).count() <= 1;
    (sizes::is_modest(&index) && index.terms().len() <= HIGHEST_RANK && index.terms().all(is_linear)).then_some(index)
}
