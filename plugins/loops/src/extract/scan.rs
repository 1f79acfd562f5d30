//! Walks the loops of a nest, and cuts the ops between them into statements.
//!
//! An op is *anchored* if it must run where it stands: it touches memory that the nest writes, or needs such an op of
//! its own stretch of straight-line code. Every other op is computed again in each statement that needs it. A
//! statement ends at a write after which no anchored value is needed in the same stretch; one that is needed elsewhere
//! goes through a cell.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Op, TypeKind, Value, Values, match_op};
use skewer_upstream::{affine, arith, math, scf};

use super::draft::{Action, Cell, Draft, Scope, Statement};
use super::values::Functions;
use super::{Refusal, is_loop};
use crate::affine_map::{MOST_TERMS, VALUE_LIMIT};
use crate::constraints;
use crate::linear::{Linear, Var};
use crate::memory;

const DEEPEST_NEST: usize = 12;
const MOST_PARTS: usize = 8;
const MOST_OPS: usize = 4000;
/// The most ops that a nest's statements may have together, once each holds its own copy of what it needs.
const MOST_COPIES: usize = 4 * MOST_OPS;
/// The most terms in a bound of a counter's range. The map of a temporary has two for each loop.
const LONGEST_BOUND: usize = MOST_TERMS / (2 * DEEPEST_NEST);
/// Beyond this many statements, scheduling several loops as one nest only uses up the budget.
const MOST_SCHEDULED: usize = 48;

type Scanned<'ir, T = ()> = Result<T, Refusal<'ir>>;

fn refuse<'ir, T>(culprit: Op<'ir>, reason: &'static str) -> Scanned<'ir, T> {
    Err(Refusal { culprit, reason })
}

/// The model of `ops`, which follow each other in one block.
pub fn scan<'ir>(ops: &[Op<'ir>]) -> Scanned<'ir, Draft<'ir>> {
    let mut scanner = Scanner::default();
    let mut all = FxHashSet::default();
    for op in ops {
        op.walk(&mut |op| {
            all.insert(op);
            let arguments = op.regions().flat_map(|region| region.blocks()).flat_map(Block::arguments);
            scanner.functions.inside.extend(op.results().chain(arguments));
            scanner.written.extend(memory::touch(op).filter(|touch| touch.stored.is_some()).map(|touch| touch.array));
        });
    }
    if all.len() > MOST_OPS {
        return refuse(ops[0], "holds too many ops");
    }
    let scope = Scope { domain: vec![Vec::new()], ..Scope::default() };
    let mut ending = Vec::new();
    for result in
        ops.iter().flat_map(|op| op.results()).filter(|result| result.uses().iter().any(|used| !all.contains(&used.op)))
    {
        let cell = scanner.new_cell(result, &scope)?;
        scanner.draft.results.push((result, cell));
        ending.push(Action::Set(cell, result));
    }
    scanner.block(ops, ending, &scope, &mut 0)?;
    let Scanner { mut draft, functions, .. } = scanner;
    (draft.parameters, draft.functions) = (functions.parameters, functions.known);
    if draft.copies_exceed(MOST_COPIES, &functions.inside) {
        return refuse(ops[0], "holds too many statements that share one computation");
    }
    let bodies: FxHashSet<&[i64]> = draft.statements.iter().map(|statement| &statement.scope.position[..]).collect();
    if draft.statements.len() > MOST_SCHEDULED && bodies.len() > 1 && draft.steered.is_empty() {
        return refuse(ops[0], "holds too many statements");
    }
    if draft.statements.is_empty() { refuse(ops[0], "has no effect") } else { Ok(draft) }
}

#[derive(Default)]
struct Scanner<'ir> {
    draft: Draft<'ir>,
    functions: Functions<'ir>,
    written: FxHashSet<Value<'ir>>,
}

/// An `affine.for` or an `scf.for`.
struct Loop<'ir> {
    lower: Vec<Linear>,
    /// Exclusive.
    upper: Vec<Linear>,
    step: i64,
    initial: Values<'ir>,
}

impl<'ir> Scanner<'ir> {
    fn new_cell(&mut self, value: Value<'ir>, scope: &Scope) -> Scanned<'ir, usize> {
        let ty = value.ty();
        if ty.bits().is_none() && !matches!(ty.kind(), TypeKind::Vector | TypeKind::Complex) {
            let owner = value.defining_op().or_else(|| value.block()?.parent()).expect("a value has an owner");
            return refuse(owner, "carries a value that is no number");
        }
        self.draft.cells.push(Cell { ty, scope: scope.clone(), result: None });
        Ok(self.draft.cells.len() - 1)
    }

    /// Scans `ops`, and then does `ending`. `place` counts the statements and loops of the innermost loop.
    fn block(&mut self, ops: &[Op<'ir>], ending: Vec<Action<'ir>>, scope: &Scope, place: &mut i64) -> Scanned<'ir> {
        let mut stretch = Vec::new();
        for &op in ops {
            if let Some(the_loop) = self.as_loop(op) {
                let starts = self.carry(op, &the_loop, scope)?;
                self.stretch(&std::mem::take(&mut stretch), starts, scope, place)?;
                self.enter_loop(op, the_loop, scope, place)?;
            } else if let Some(condition) = self.as_condition(op) {
                self.stretch(&std::mem::take(&mut stretch), Vec::new(), scope, place)?;
                self.enter_condition(op, &condition, scope, place)?;
            } else if is_loop(op) && scope.ranges.is_empty() {
                return refuse(op, "has bounds or a step that are not affine, or are too large");
            } else {
                stretch.push(op);
            }
        }
        self.stretch(&stretch, ending, scope, place)
    }

    fn as_loop(&mut self, op: Op<'ir>) -> Option<Loop<'ir>> {
        let functions = &mut self.functions;
        let found = match_op!(op {
            affine::For as op => Loop {
                lower: functions.map(op.lower, &op.lower_operands)?,
                upper: functions.map(op.upper, &op.upper_operands)?,
                step: op.step.as_int()?,
                initial: op.initial,
            },
            scf::For as op => Loop {
                step: op.step.constant().filter(|_| !op.unsigned)?.as_int()?,
                lower: functions.choices(op.lower, false)?,
                upper: functions.choices(op.upper, true)?,
                initial: op.initial,
            },
            else => return None,
        });
        let has_bounds = !found.lower.is_empty() && !found.upper.is_empty();
        (has_bounds && (found.step == 1 || ((2..=1 << 12).contains(&found.step) && found.lower.len() == 1)))
            .then_some(found)
    }

    fn as_condition(&mut self, op: Op<'ir>) -> Option<Vec<Linear>> {
        if op.result_count() > 0 {
            return None;
        }
        match_op!(op {
            affine::If as op => self.functions.set(op.condition, &op.operands),
            scf::If as op => self.functions.condition(op.condition).or_else(|| {
                // Around plain ops, a select does as well, and keeps their statement whole.
                let mut holds_loop = false;
                op.op.walk(&mut |inner| holds_loop |= is_loop(inner));
                holds_loop.then(|| self.functions.flag(op.condition))?.map(|flag| vec![flag])
            }),
            else => None,
        })
    }

    /// Gives each value that `op` carries a cell, and returns what starts them off.
    fn carry(&mut self, op: Op<'ir>, the_loop: &Loop<'ir>, scope: &Scope) -> Scanned<'ir, Vec<Action<'ir>>> {
        let mut starts = Vec::new();
        for (index, &initial) in the_loop.initial.iter().enumerate() {
            let result = op.result(index);
            let cell = match self.handed_through(op, initial, result) {
                Some(cell) => cell,
                None => {
                    let cell = self.new_cell(result, scope)?;
                    self.draft.cells[cell].result = Some(result);
                    starts.push(Action::Set(cell, initial));
                    cell
                }
            };
            self.draft.cell_of.extend([(result, cell), (op.region(0).block().argument(index + 1), cell)]);
        }
        Ok(starts)
    }

    /// The cell of a value that the enclosing loop carries only to hand it to `op` and take it back.
    fn handed_through(&self, op: Op<'ir>, initial: Value<'ir>, result: Value<'ir>) -> Option<usize> {
        let block = initial.argument_of().filter(|&block| Some(block) == op.block())?;
        let ([_], [used]) = (&initial.uses()[..], &result.uses()[..]) else { return None };
        (Some(used.op) == block.last() && used.index + 1 == initial.index())
            .then(|| self.draft.cell_of.get(&initial).copied())?
    }

    fn enter_loop(&mut self, op: Op<'ir>, the_loop: Loop<'ir>, outer: &Scope, place: &mut i64) -> Scanned<'ir> {
        let Loop { lower, upper, step, .. } = the_loop;
        let (depth, body) = (outer.ranges.len(), op.region(0).block());
        let size = lower.iter().chain(&upper).map(|bound| self.functions.magnitude(bound)).fold(0.0, f64::max);
        // With a step, the counter of a narrow loop could wrap around past its bound.
        let could_wrap =
            step > 1 && size + step as f64 >= 2f64.powi(body.argument(0).ty().bits().unwrap_or(64) as i32 - 1);
        if depth >= DEEPEST_NEST || could_wrap || size * 4.0 > VALUE_LIMIT {
            return refuse(op, "is nested too deep, or has bounds that are too large");
        }
        // A loop with a step counts its iterations instead, so that domains have no holes.
        let (counter, starts) = match step {
            1 => (Linear::dim(depth), lower),
            _ => (Linear::dim(depth) * step + &lower[0], vec![0.into()]),
        };
        let limits: Vec<Linear> = starts
            .iter()
            .map(|start| Linear::dim(depth) - start)
            .chain(upper.iter().map(|end| end - &counter - 1))
            .collect();
        let mut scope = outer.clone();
        scope.ranges.push(range_of(&limits, outer));
        scope.domain.iter_mut().for_each(|part| part.extend_from_slice(&limits));
        scope.position.push(*place);
        self.draft.steered.extend(op.attr(super::directives::ATTRIBUTE).map(|_| (op, scope.position.clone())));
        *place += 1;

        self.functions.known.insert(body.argument(0), counter);
        self.functions.counter_sizes.push(if step == 1 { size } else { 2.0 * size / step as f64 });
        let mut ops: Vec<Op> = body.ops().collect();
        let yielded = ops.pop().into_iter().flat_map(Op::operands).zip(op.results());
        let changes: Vec<(usize, Value)> =
            yielded.map(|(value, result)| (self.draft.cell_of[&result], value)).collect();
        let computes = changes.iter().map(|&(_, value)| Action::Compute(value));
        let ending = computes.chain(changes.iter().map(|&(cell, value)| Action::Set(cell, value))).collect();
        self.block(&ops, ending, &scope, &mut 0)?;
        self.functions.counter_sizes.pop();
        Ok(())
    }

    fn enter_condition(&mut self, op: Op<'ir>, condition: &[Linear], outer: &Scope, place: &mut i64) -> Scanned<'ir> {
        let holds = vec![condition.to_vec()];
        let fails =
            (0..condition.len()).map(|first| [&condition[..first], &[-&condition[first] - 1]].concat()).collect();
        for (region, cases) in op.regions().zip([holds, fails]) {
            let Some(block) = region.entry() else { continue };
            let mut scope = outer.clone();
            scope.domain =
                outer.domain.iter().flat_map(|part| cases.iter().map(move |case| [&part[..], case].concat())).collect();
            scope.domain.retain(|part| !constraints::is_infeasible(part));
            if scope.domain.len() > MOST_PARTS {
                return refuse(op, "cuts the iterations into too many pieces");
            }
            let ops: Vec<Op> = block.ops().filter(|op| !op.is_terminator()).collect();
            self.block(&ops, Vec::new(), &scope, place)?;
        }
        Ok(())
    }

    /// Cuts straight-line `ops`, followed by `ending`, into statements.
    fn stretch(
        &mut self,
        ops: &[Op<'ir>],
        mut ending: Vec<Action<'ir>>,
        scope: &Scope,
        place: &mut i64,
    ) -> Scanned<'ir> {
        let mut actions: Vec<Action> = Vec::new();
        // For each anchored value, the actions that define it and that last need it.
        let mut lives: FxHashMap<Value<'ir>, (usize, usize)> = FxHashMap::default();
        let mut writes = Vec::new();
        let in_stretch = |user: Op<'ir>| std::iter::once(user).chain(user.ancestors()).any(|op| ops.contains(&op));
        for &op in ops {
            let (mut anchored, written) = self.inspect(op)?;
            op.walk(&mut |op| {
                for operand in op.operands() {
                    lives.entry(operand).and_modify(|life| (life.1, anchored) = (actions.len(), true));
                }
            });
            // `ending` stands for the op right after the stretch. Any later user needs the value kept.
            let handed_on = |result: Value<'ir>, user: Op<'ir>| {
                let is_set = ending.iter().any(|action| matches!(action, Action::Set(_, value) if *value == result));
                is_set && Some(user) == ops[ops.len() - 1].next()
            };
            let is_needed_later = |result: &Value<'ir>| {
                result.uses().iter().any(|used| !in_stretch(used.op) && !handed_on(*result, used.op))
            };
            anchored |= is_costly(op) && op.results().any(|result| is_needed_later(&result));
            if !anchored {
                continue;
            }
            lives.extend(op.results().map(|result| (result, (actions.len(), actions.len()))));
            writes.extend(written.then_some(actions.len()));
            actions.push(Action::Run(op));
            for result in op.results().filter(is_needed_later) {
                let cell = self.new_cell(result, scope)?;
                self.draft.cell_of.insert(result, cell);
                lives.entry(result).and_modify(|life| life.1 = actions.len());
                writes.push(actions.len());
                actions.push(Action::Set(cell, result));
            }
        }
        let is_in_place = |&(cell, value): &(usize, Value<'ir>)| self.draft.cell_of.get(&value) == Some(&cell);
        ending.retain(|action| !matches!(*action, Action::Set(cell, value) if is_in_place(&(cell, value))));
        if ending.iter().any(|action| matches!(action, Action::Set(..))) {
            actions.extend(ending);
            writes.push(actions.len() - 1);
            for (index, action) in actions.iter().enumerate() {
                if let Action::Set(_, value) = action {
                    lives.entry(*value).and_modify(|life| life.1 = index);
                }
            }
        }

        let mut start = 0;
        for &end in &writes {
            let is_last = Some(&end) == writes.last();
            if is_last || !lives.values().any(|&(defined, needed)| defined <= end && end < needed) {
                let statement =
                    Statement { scope: scope.clone(), place: *place, actions: actions[start..=end].to_vec() };
                self.draft.statements.extend((!scope.domain.is_empty()).then_some(statement));
                (start, *place) = (end + 1, *place + 1);
            }
        }
        Ok(())
    }

    /// Checks that a statement can hold `op`. Says whether it must stay in place, and whether it writes.
    fn inspect(&mut self, op: Op<'ir>) -> Scanned<'ir, (bool, bool)> {
        let mut nested = Vec::new();
        op.walk(&mut |op| nested.push(op));
        let (mut anchored, mut writes) = (nested.len() > 1, false);
        for inner in nested {
            if let Some(touch) = memory::touch(inner) {
                if self.functions.inside.contains(&touch.array) || touch.array.ty().as_memref().is_none() {
                    return refuse(inner, "uses a view that the nest makes, or a layout that is not strided");
                }
                let subscripts = match touch.map {
                    Some(map) => self.functions.map(map, &touch.operands),
                    None => {
                        // Each is read, so that those which are affine stay so beside one that is not.
                        let each: Vec<_> = touch.operands.iter().map(|&operand| self.functions.of(operand)).collect();
                        each.into_iter().collect()
                    }
                };
                let is_short = |all: &Vec<Linear>| all.iter().map(Linear::length).sum::<usize>() <= MOST_TERMS / 2;
                match subscripts.filter(is_short) {
                    Some(subscripts) => _ = self.draft.subscripts.insert(inner, subscripts),
                    None if touch.map.is_some() => {
                        return refuse(inner, "has subscripts that are not affine, or are too large");
                    }
                    None => {}
                }
                anchored |= self.written.contains(&touch.array);
                writes |= touch.stored.is_some();
            } else if is_loop(inner) && (inner != op || inner.is::<affine::For>()) {
                return refuse(op, "holds a loop, but its own bounds or condition are not affine");
            } else if inner.regions().len() > 0 {
                if !(inner.is::<scf::If>() || inner.is::<scf::For>() || inner.is::<scf::While>()) {
                    return refuse(inner, "has control flow that the model lacks");
                }
            } else if !inner.is_effectless() {
                return refuse(inner, "may have side effects");
            } else if inner.is::<affine::Evaluate>()
                && self.functions.of(inner.result(0)).is_none()
                && inner.result(0).uses().iter().any(|used| !is_loop(used.op) || op != inner)
            {
                return refuse(inner, "is not an affine function of the loop counters");
            }
        }
        Ok((anchored, writes))
    }
}

/// Whether computing `op` once for each iteration of an inner loop would be worse than keeping its result in a cell.
pub fn is_costly(op: Op<'_>) -> bool {
    op.is::<math::Unary>()
        || op.is::<math::Binary>()
        || op
            .cast::<arith::FloatBinary>()
            .is_some_and(|op| matches!(op.kind, arith::FloatOp::DivF | arith::FloatOp::RemF))
}

/// Bounds in terms of the parameters alone on the counter that `limits` constrain, inside `outer`.
fn range_of(limits: &[Linear], outer: &Scope) -> Option<(Linear, Linear)> {
    let mut known = limits.to_vec();
    for (depth, range) in outer.ranges.iter().enumerate() {
        known.extend(range.iter().flat_map(|(low, high)| [Linear::dim(depth) - low, high - &Linear::dim(depth)]));
    }
    let outer_counters: Vec<Var> = (0..outer.ranges.len() as u32).map(Var::Dim).collect();
    let (lower, upper) =
        constraints::bounds(&constraints::eliminate(known, &outer_counters), Var::Dim(outer.ranges.len() as u32));
    let simplest = |bounds: Vec<Linear>| {
        bounds.into_iter().filter(|bound| bound.length() <= LONGEST_BOUND).min_by_key(|bound| bound.terms().len())
    };
    simplest(lower).zip(simplest(upper))
}
