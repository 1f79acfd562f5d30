//! Writes a draft as a `poly.nest`.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AffineMap, Block, Builder, Failed, Op, Position, Type, TypeKind, Value, Values};
use skewer_poly as poly;
use skewer_polyhedral::{Set, Space, Tuple};
use skewer_upstream::{arith, memref};

use super::cells::{self, Home};
use super::draft::{Action, Draft};
use super::{directives, folds, narrow, privatize, selects, split};
use crate::linear::Linear;
use crate::model::{Model, Schedule, original_order};
use crate::{affine_map, constraints, memory};

/// Puts a nest in the place of `ops`, which become its original.
pub fn write<'ir>(ops: &[Op<'ir>], draft: Draft<'ir>, b: &mut Builder<'ir>) -> Result<(), Failed> {
    let index = b.before(ops[0]).context().index();
    let as_index = |&value: &Value<'ir>| {
        if value.ty() == index { value } else { arith::cast(b, arith::CastOp::IndexCast, value, index) }
    };
    let parameters: Values = draft.parameters.iter().map(as_index).collect();
    let types: Vec<Type> = draft.results.iter().map(|(value, _)| value.ty()).collect();
    let mut safe_lengths = Vec::new();
    ops.iter().for_each(|op| {
        op.walk(&mut |op| {
            safe_lengths.extend(op.attr("skewer.safelen").and_then(|length| u32::try_from(length.as_int()?).ok()))
        })
    });
    let nest = poly::nest(b, &parameters, draft.steered.is_empty(), safe_lengths.into_iter().min(), &types);

    let mut inside = FxHashSet::default();
    ops.iter().for_each(|op| op.walk(&mut |op| _ = inside.insert(op)));
    let mut writer = Writer {
        draft: &draft,
        inside,
        homes: Vec::new(),
        depth: 0,
        copies: FxHashMap::default(),
        block: None,
        ranges: privatize::Ranges::new(),
    };
    let order = b.build_block(nest.statements, &[], |b, _| writer.statements(b));
    Schedule::plain(original_order(&order)).write(nest.schedule, b);

    b.build_block(nest.original, &[], |b, _| {
        ops.iter().for_each(|&op| b.move_here(op));
        for (&(value, _), &result) in draft.results.iter().zip(&nest.results) {
            value
                .uses()
                .iter()
                .filter(|used| !nest.op.contains(used.op))
                .for_each(|used| b.set_operand(used.op, used.index, result));
        }
        poly::yield_(b, &draft.results.iter().map(|(value, _)| *value).collect::<Values>());
    });
    privatize::privatize(&nest, &writer.ranges, b);
    if !draft.steered.is_empty() {
        directives::schedule(&Model::read(nest.clone())?, &draft.steered)?.write(nest.schedule, b);
    }
    Ok(())
}

struct Writer<'draft, 'ir> {
    draft: &'draft Draft<'ir>,
    inside: FxHashSet<Op<'ir>>,
    /// The array and subscripts of each cell.
    homes: Vec<(Value<'ir>, Vec<Linear>)>,
    ranges: privatize::Ranges,
    /// Of the statement being written: its number of loops, its copies of values, and its block.
    depth: usize,
    copies: FxHashMap<Value<'ir>, Value<'ir>>,
    block: Option<Block<'ir>>,
}

impl<'ir> Writer<'_, 'ir> {
    fn map(&self, results: &[Linear], b: &Builder<'ir>) -> AffineMap<'ir> {
        affine_map::write(b.context(), self.depth, self.draft.parameters.len(), results)
    }

    /// Writes the temporaries and statements, and returns the space and position of each statement.
    fn statements(&mut self, b: &mut Builder<'ir>) -> Vec<(Space, Vec<i64>)> {
        let draft = self.draft;
        for cell in &draft.cells {
            self.homes.push(match cells::home(draft, cell) {
                Home::Element { array, subscripts } => (array, subscripts),
                Home::Temporary { extents, subscripts } => {
                    let sizes: Vec<Option<i64>> = extents.iter().map(Linear::as_constant).collect();
                    (poly::temporary(b, self.map(&extents, b), cell.ty.memref(&sizes)), subscripts)
                }
            });
        }
        let parameters = constraints::parameter_names(draft.parameters.len());
        let mut order = Vec::new();
        for statement in &draft.statements {
            self.depth = statement.scope.ranges.len();
            let position = [&statement.scope.position[..], &[statement.place]].concat();
            for piece in split::pieces(draft, statement) {
                let name = format!("S{}", order.len());
                let space = Space::set(parameters.clone(), Tuple::named(&name, self.depth));
                let parts =
                    piece.iter().map(|part| constraints::instances(&parameters, &name, self.depth, part)).collect();
                let op = poly::statement(b, &Set::from_parts(space.clone(), parts).to_string(), position.clone());
                self.copies.clear();
                self.block = Some(b.append_block(op.body, &[]));
                b.at(Position::End(op.body.block()), |b| {
                    statement.actions.iter().for_each(|&action| self.act(action, b))
                });
                if changes_nothing(op.body.block()) {
                    b.erase(op.op);
                } else {
                    let nest = op.op.parent().expect("a statement is in a nest");
                    b.at(b.position(), |b| {
                        selects::flatten(op.body.block(), &piece, b);
                        folds::reveal(op.body.block(), b);
                        narrow::narrow(op.body.block(), nest, b);
                    });
                    order.push((space, position.clone()));
                    self.ranges.push(statement.scope.ranges.clone());
                }
            }
        }
        poly::yield_(b, &draft.results.iter().map(|&(_, cell)| self.homes[cell].0).collect::<Values>());
        order
    }

    fn act(&mut self, action: Action<'ir>, b: &mut Builder<'ir>) {
        match action {
            Action::Run(op) => self.copy(op, b),
            Action::Compute(value) => _ = self.value(value, b),
            Action::Set(cell, value) => {
                b.set_location(value.location());
                let value = self.value(value, b);
                let (array, subscripts) = &self.homes[cell];
                poly::store(b, value, *array, self.map(subscripts, b));
            }
        }
    }

    /// The statement's own copy of `value`, made now if it has none.
    fn value(&mut self, value: Value<'ir>, b: &mut Builder<'ir>) -> Value<'ir> {
        if let Some(&copy) = self.copies.get(&value) {
            return copy;
        }
        let Some(owner) =
            value.defining_op().or_else(|| value.block()?.parent()).filter(|owner| self.inside.contains(owner))
        else {
            return value;
        };
        // What is made for an op inside a condition must also serve the ops after that condition.
        let block = self.block.expect("a statement is being written");
        let outermost =
            std::iter::successors(b.position().block().parent(), |op| op.parent()).find(|op| op.block() == Some(block));
        b.at(outermost.map_or(b.position(), Position::Before), |b| {
            let copy = if let Some(function) = self.draft.functions.get(&value) {
                let index = poly::apply(b, self.map(std::slice::from_ref(function), b));
                if value.ty().kind() == TypeKind::Index {
                    index
                } else {
                    arith::cast(b, arith::CastOp::IndexCast, index, value.ty())
                }
            } else if let Some(&cell) = self.draft.cell_of.get(&value) {
                let (array, subscripts) = &self.homes[cell];
                poly::load(b, *array, self.map(subscripts, b))
            } else {
                return self.copy(owner, b);
            };
            self.copies.insert(value, copy);
        });
        self.copies[&value]
    }

    fn copy(&mut self, op: Op<'ir>, b: &mut Builder<'ir>) {
        if op.result_count() == 1 && self.draft.functions.contains_key(&op.result(0)) {
            return;
        }
        b.set_location(op.location());
        if let Some(touch) = memory::touch(op) {
            let stored = touch.stored.map(|value| self.value(value, b));
            let loaded = if let Some(subscripts) = self.draft.subscripts.get(&op) {
                let map = self.map(subscripts, b);
                stored
                    .map(|value| poly::store(b, value, touch.array, map))
                    .is_none()
                    .then(|| poly::load(b, touch.array, map))
            } else {
                let indices: Values = touch.operands.iter().map(|&index| self.value(index, b)).collect();
                stored
                    .map(|value| memref::store(b, value, touch.array, &indices))
                    .is_none()
                    .then(|| memref::load(b, touch.array, &indices))
            };
            return self.copies.extend(op.results().zip(loaded));
        }
        let operands: Values = op.operands().map(|operand| self.value(operand, b)).collect();
        let copy = crate::copy_shell(b, op, &operands, &op.results().map(Value::ty).collect::<Vec<Type>>());
        for (region, new) in op.regions().zip(copy.regions()) {
            let Some(block) = region.entry() else { continue };
            b.build_block(new, &block.arguments().map(Value::ty).collect::<Vec<Type>>(), |b, arguments| {
                self.copies.extend(block.arguments().zip(arguments.iter().copied()));
                block.ops().for_each(|inner| self.copy(inner, b));
            });
        }
        self.copies.extend(op.results().zip(copy.results()));
    }
}

/// Whether a statement only stores back what it loaded, as happens once a cell has moved into an element.
fn changes_nothing(body: Block<'_>) -> bool {
    let ops: Vec<Op> = body.ops().take(3).collect();
    let [load, store] = ops[..] else { return false };
    let pair = load.cast::<poly::Load>().zip(store.cast::<poly::Store>());
    pair.is_some_and(|(load, store)| {
        store.value == load.value && store.array == load.array && store.subscripts == load.subscripts
    })
}
