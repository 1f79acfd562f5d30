//! The pass that gives each innermost loop its steps: vectors while they fit, then narrower ones, then single iterations.
//!
//! ```text
//! for i = 0 to 13, 8 lanes    =>    S(0) x 8;  S(8) x 4;  S(12) x 2
//!   S(i)
//! ```
//!
//! Together the steps run each iteration once. The lanes of a vector are iterations that the checked schedule shows to
//! be independent, or terms of a reduction whose order cannot matter.

use skewer_framework::Op;
use skewer_polyhedral::Result;
use skewer_upstream::arith::{self, FloatOp};

use super::Transformer;
use crate::constraints;
use crate::linear::{Linear, Test, Var};
use crate::loop_ir::{Block, Call, Counted, Held, Instance, Loop, Node, Place, Scope, Steps, VectorFold};
use crate::loop_ir::{For, branch, lift, touched_places};
use crate::model::{Reduction, Statement, Stride};

/// Vector loops are unrolled until their body costs about this much, to pay for the counter and the branch.
const UNROLLED_COST: u64 = 32;
/// In iterations of the loop around a narrow strip.
pub const PREFETCH_DISTANCE: i64 = 12;
/// Separate vectors of partial results, so that one need not wait for the other.
pub const FOLD_CHAINS: i64 = 4;

impl<'ir> Transformer<'_, 'ir> {
    pub fn vectorize(&mut self, node: &mut Node<'ir>, scope: &Scope<'ir>) -> Result<Option<Block<'ir>>> {
        if let Node::Run(instances) = node {
            instances.iter_mut().for_each(|instance| instance.redirected = scope.redirected.clone());
        }
        let Node::Innermost(the_loop) = node else { return Ok(None) };
        let calls = the_loop.calls().expect("an innermost loop holds only statements");
        let statements = || calls.iter().map(|call| &self.model.statements[call.statement]);
        self.budget.spend(statements().map(|statement| 10 * statement.cost).sum())?;
        let has_lanes = the_loop.lanes > 1 && statements().all(|statement| statement.has_lanes);
        Ok(Some(if has_lanes && self.writes_move(&calls, the_loop.var) {
            self.vector_loop(the_loop, &calls, scope)
        } else if statements().all(|statement| statement.is_plain) {
            self.scalar_loop(the_loop, &calls, scope)?
        } else {
            vec![Node::For(For { counted: the_loop.counted(), source: None, body: lift(&the_loop.body) })]
        }))
    }

    /// Whether `var` moves every store of `calls`, and forward if it has a condition.
    ///
    /// If a store stays still, an independent loop over `var` has at most one iteration.
    pub fn writes_move(&self, calls: &[&Call], var: Var) -> bool {
        calls.iter().all(|call| {
            let pair = Instance::along(call, var, 0, 2);
            let mut writes = self.model.statements[call.statement].accesses.iter().filter(|access| access.writes);
            writes.all(|write| {
                pair.place(write, self.model).is_some_and(|place| {
                    if write.certain { place.stride != Stride::Still } else { place.stride == Stride::Forward }
                })
            })
        })
    }

    fn vector_loop(&mut self, the_loop: &Loop, calls: &[&Call], scope: &Scope<'ir>) -> Block<'ir> {
        let (var, (low, high), mut out) = (the_loop.var, the_loop.range(), Vec::new());
        let low = self.symbols.settle(low, &mut out);
        let count = self.symbols.settle(Linear::greatest([high + 1 - &low, 0.into()]), &mut out);
        let cost: u64 = calls.iter().map(|call| self.model.statements[call.statement].cost).sum();
        let copies = if scope.is_compact { 1 } else { 1 << (UNROLLED_COST / cost.max(1)).clamp(1, 4).ilog2() };
        let mut start = low.clone();
        for width in widths(the_loop.lanes, copies, count.as_constant().is_some(), scope.is_compact) {
            let end = self.symbols.settle(&low + &(count.floor_div(width) * width), &mut out);
            let counted = Counted { var, low: std::mem::replace(&mut start, end.clone()), high: end - 1, step: width };
            if counted.length() == Some(0) {
                continue;
            }
            let lanes = the_loop.lanes.min(width);
            let copy = |first: i64| calls.iter().map(move |call| Instance::along(call, var, first * lanes, lanes));
            let instances: Vec<Instance> =
                (0..width / lanes).flat_map(copy).map(|it| it.with_redirects(&scope.redirected)).collect();
            // With two or more independent iterations, none can write what all of them read.
            let mut held = if width > 1 { touched_places(&instances, &[var], self.model) } else { Vec::new() };
            held.retain(|held| held.place.stride == Stride::Still && !held.is_written);
            out.extend(self.innermost(Steps { loops: vec![counted], held, instances, ..Steps::default() }, scope));
        }
        out
    }

    fn scalar_loop(&mut self, the_loop: &Loop, calls: &[&Call], scope: &Scope<'ir>) -> Result<Block<'ir>> {
        let instances: Vec<Instance> =
            calls.iter().map(|call| Instance::scalar(call).with_redirects(&scope.redirected)).collect();
        let touched = touched_places(&instances, &[], self.model);
        let mut held = Vec::new();
        for own in touched.iter().filter(|own| !own.place.mentions(&[the_loop.var])) {
            if self.is_alone(own, &touched, the_loop, scope)? {
                held.push(Held { place: own.place.clone(), first_lane: None, ..*own });
            }
        }
        let targets: Vec<&Place> = touched.iter().filter(|it| it.is_written).map(|it| &it.place).collect();
        let is_sum = calls.len() == 1 && targets.iter().all(|&target| held.iter().any(|held| held.place == *target));
        let (mut counted, mut out, mut unfused) = (the_loop.counted(), Vec::new(), None);
        if is_sum && self.vector_fold(&mut counted, calls[0], &targets, scope, &mut out).is_none() {
            // A lone sum waits for each of its additions, and a multiply-add takes longer than one. In a team, the
            // shares decide which sums run here, so they must round as in a kernel.
            unfused = last_addition(&self.model.statements[calls[0].statement]).filter(|_| !scope.is_in_team);
        }
        let rolled = self.rolled_places(&instances, &counted);
        let steps = Steps { loops: vec![counted], held, rolled, instances, unfused, ..Steps::default() };
        out.extend(self.innermost(steps, scope));
        Ok(out)
    }

    /// Whether no other of `touched` meets `own` in the loop, unless both only read.
    fn is_alone(&self, own: &Held, touched: &[Held], the_loop: &Loop, scope: &Scope<'ir>) -> Result<bool> {
        for other in touched.iter().filter(|other| other.is_written || own.is_written) {
            if other.place != own.place && other.place.may_overlap(&own.place) {
                let meet = constraints::equal(&own.place.subscripts[0], &other.place.subscripts[0]);
                if !scope.rules_out(the_loop.constraints().into_iter().chain(meet), self.budget)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// If the order of folding cannot matter, adds to `out` what runs the iterations that fill vectors, and leaves the
    /// rest in `counted`. `targets` are all that the statement writes, and no other access of the loop touches them.
    fn vector_fold(
        &mut self,
        counted: &mut Counted,
        call: &Call,
        targets: &[&Place],
        scope: &Scope<'ir>,
        out: &mut Block<'ir>,
    ) -> Option<()> {
        let (statement, var) = (&self.model.statements[call.statement], counted.var);
        let lanes =
            Some(statement.lanes(self.settings.vector_bytes)).filter(|&lanes| lanes > 1 && !scope.is_compact)?;
        let Reduction { folds, ops } = Reduction::of(statement, self.settings.fast_math)?;
        let chain = |chain: i64| Instance {
            ops: Some(ops[..].into()),
            ..Instance::along(call, var, chain * lanes, lanes).with_redirects(&scope.redirected)
        };
        // The terms must not see a running value, under whichever subscripts.
        let (scalar, vector) = (Instance::scalar(call).with_redirects(&scope.redirected), chain(0));
        let mut reads = ops.iter().filter_map(|&op| scalar.place(statement.access(op)?, self.model));
        let jumps = |access| vector.place(access, self.model).is_some_and(|place| place.stride == Stride::Far);
        if reads.any(|place| targets.contains(&&place)) || statement.accesses.iter().any(jumps) {
            return None;
        }
        let targets = folds.iter().map(|fold| self.fold_places(fold, call, scope)).collect::<Option<Vec<_>>>()?;
        let most = counted.length().map_or(FOLD_CHAINS, |length| length / lanes);
        let chains = (FOLD_CHAINS / folds.len() as i64).min(most).max(1);
        let (low, width) = (self.symbols.settle(counted.low.clone(), out), lanes * chains);
        let covered = Linear::greatest([&counted.high + 1 - &low, 0.into()]).floor_div(width) * width;
        counted.low = self.symbols.settle(covered + &low, out);
        let runs = Test::all([&counted.low - &low - 1]);
        let counted = Counted { var, low, high: &counted.low - 1, step: width };
        let fold = VectorFold { counted, folds, targets, chains: (0..chains).map(chain).collect() };
        out.extend(branch(runs, vec![Node::VectorFold(Box::new(fold))], Vec::new()));
        Some(())
    }

    /// The places that `instances` read just one iteration of `the_loop` after they wrote them.
    pub fn rolled_places(&self, instances: &[Instance<'ir>], the_loop: &Counted) -> Vec<Place> {
        let accesses = |instance: &Instance<'ir>| &self.model.statements[instance.statement].accesses;
        if !instances.iter().flat_map(accesses).all(|access| access.certain) {
            return Vec::new();
        }
        let (written, read): (Vec<Held>, Vec<Held>) =
            touched_places(instances, &[], self.model).into_iter().partition(|it| it.is_written);
        let was_written = |place: &Place| {
            let mut same_array = written.iter().filter(|it| it.place.storage == place.storage).peekable();
            let next = same_array.peek().map(|_| place.later(the_loop.var, the_loop.step));
            same_array.any(|it| Some(&it.place) == next.as_ref())
        };
        read.into_iter().map(|it| it.place).filter(was_written).collect()
    }

    /// A narrow strip that crosses rows follows more streams than the hardware's prefetcher can. So for each array, these
    /// are the elements of a step of such a loop, some iterations of the loop around it ahead.
    fn to_prefetch(&self, steps: &Steps<'ir>, scope: &Scope<'ir>) -> Vec<Place> {
        let cut_sides = scope.sides.iter().filter(|side| side.most.is_some()).count();
        let (Some(outer), 1, false) = (scope.enclosing, cut_sides, scope.is_compact) else { return Vec::new() };
        let var = steps.loops[0].var;
        let mut places: Vec<Place> =
            touched_places(&steps.instances, &[], self.model).into_iter().map(|it| it.place).collect();
        places.retain(|place| place.mentions(&[outer]) && place.mentions(&[var]));
        if !places.iter().any(|place| place.changes_row(var)) {
            return Vec::new();
        }
        let lanes = |place: Place| match place.stride {
            Stride::Far => (0..place.subscripts.len()).map(|lane| place.lane(lane)).collect(),
            _ => vec![place],
        };
        furthest(places).into_iter().flat_map(lanes).map(|place| place.later(outer, PREFETCH_DISTANCE)).collect()
    }

    fn innermost(&self, mut steps: Steps<'ir>, scope: &Scope<'ir>) -> Block<'ir> {
        steps.fetched = self.to_prefetch(&steps, scope);
        let counted = &steps.loops[0];
        let must_run = !steps.held.is_empty() || !steps.rolled.is_empty() || counted.length().is_some();
        let runs = Test::all(must_run.then(|| &counted.high - &counted.low));
        branch(runs, vec![Node::Steps(Box::new(steps))], Vec::new())
    }
}

/// How many iterations each of the loops takes at a time that together make up a vector loop.
///
/// With a known length, only the widths in its binary form cost code, so all are offered.
fn widths(lanes: i64, copies: i64, is_length_known: bool, is_compact: bool) -> Vec<i64> {
    let mut widths = vec![lanes * copies];
    if is_length_known {
        widths.extend((0..=lanes.ilog2()).rev().map(|power| 1 << power));
    } else {
        widths.extend((lanes * copies > 4).then_some(lanes));
        widths.extend((lanes >= 16 && !is_compact).then_some(lanes / 4));
        widths.push(1);
    }
    widths.dedup();
    widths
}

/// Of each array the furthest place, since the strip before this one has brought in the nearer cache lines.
pub fn furthest(mut places: Vec<Place>) -> Vec<Place> {
    places.sort_by(|one, other| (one.storage, &other.subscripts[0]).cmp(&(other.storage, &one.subscripts[0])));
    places.dedup_by_key(|place| place.storage);
    places
}

/// The addition or subtraction whose result `statement` stores, if it updates the element in place.
fn last_addition<'ir>(statement: &Statement<'ir>) -> Option<Op<'ir>> {
    let store = statement.accesses.iter().find(|access| access.writes)?;
    let sum = store.op.operand(0).producer::<arith::FloatBinary>()?;
    let mut loads = [sum.lhs, sum.rhs].into_iter().filter_map(|operand| statement.access(operand.defining_op()?));
    let is_update = loads.any(|load| load.is_same_element(store));
    (is_update && matches!(sum.kind, FloatOp::AddF | FloatOp::SubF)).then_some(sum.op)
}
