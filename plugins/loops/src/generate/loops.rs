//! Writes loops, and the vector and scalar forms of the innermost ones.

use skewer_framework::Op;
use skewer_poly::Tiling;
use skewer_upstream::arith::{self, FloatOp};

use super::code::{Call, Code, Loop};
use super::emitter::Emitter;
use super::holding::Counted;
use super::instance::{Lanes, Place, Registers};
use crate::constraints;
use crate::linear::{Linear, Test, Var};
use crate::model::Statement;
use crate::plan::Stride;

/// Vector loops are unrolled until their body costs about this much, to pay for the counter and the branch.
const UNROLLED_COST: u64 = 32;

/// In iterations of the loop around a narrow strip.
pub const PREFETCH_DISTANCE: i64 = 12;

impl<'ir> Emitter<'_, 'ir> {
    pub fn block(&mut self, block: &[Code]) {
        let mut registers = Registers::default();
        for code in block {
            match code {
                Code::Call(call) => {
                    self.instance(&Lanes::of(call, &[], 1), &mut registers);
                    continue;
                }
                Code::Loop(the_loop) => self.emit_loop(the_loop),
                Code::If { test, then, otherwise } => {
                    self.branch(
                        test,
                        |this| this.block(then),
                        (!otherwise.is_empty()).then_some(|this: &mut Self| this.block(otherwise)),
                    );
                }
                Code::Tile(tile, body) if self.is_cold && tile.tiling == Tiling::Registers => {
                    self.rows_of_sums(tile, body)
                }
                Code::Tile(_, body) if self.is_cold => self.block(body),
                Code::Tile(tile, body) if tile.tiling == Tiling::Registers => self.register_tiles(tile, body),
                Code::Tile(tile, body) => self.tiles(tile, body),
            }
            registers = Registers::default();
        }
    }

    fn emit_loop(&mut self, the_loop: &Loop) {
        let (low, high) = the_loop.range();
        let all = |calls: &[&Call], holds: fn(&Statement<'ir>) -> bool| {
            calls.iter().all(|call| holds(&self.model.statements[call.statement]))
        };
        match the_loop.calls() {
            Some(calls)
                if the_loop.lanes > 1
                    && all(&calls, Statement::has_lanes)
                    && self.writes_move(&calls, the_loop.var) =>
            {
                self.vector_loop(the_loop, &calls)
            }
            Some(calls) if all(&calls, Statement::is_plain) => self.scalar_loop(the_loop, &calls),
            _ => self.repeat(the_loop.var, (&low, &high), 1, |this| {
                this.facts.extend(the_loop.constraints());
                let outer = this.enclosing.replace(the_loop.var);
                this.block(&the_loop.body);
                this.enclosing = outer;
            }),
        }
    }

    /// Whether `var` moves every store of `calls`, and forward if it has a condition.
    ///
    /// If a store stays still, an independent loop over `var` has at most one iteration.
    pub fn writes_move(&self, calls: &[&Call], var: Var) -> bool {
        calls.iter().all(|call| {
            let pair = Lanes::of(call, &[(var, var.into())], 2);
            let mut writes = self.model.statements[call.statement].accesses.iter().filter(|access| access.writes);
            writes.all(|write| {
                self.place(write, &pair).is_some_and(|place| {
                    if write.certain { place.stride != Stride::Still } else { place.stride == Stride::Forward }
                })
            })
        })
    }

    /// Wide steps while they fit, then narrower ones, then single iterations.
    fn vector_loop(&mut self, the_loop: &Loop, calls: &[&Call]) {
        let (var, lanes, (low, high)) = (the_loop.var, the_loop.lanes, the_loop.range());
        let cost: u64 = calls.iter().map(|call| self.model.statements[call.statement].cost).sum();
        let copies = if self.is_cold { 1 } else { 1 << (UNROLLED_COST / cost.max(1)).clamp(1, 4).ilog2() };
        let low = self.settle(low);
        let count = self.settle(Linear::greatest([high + 1 - &low, 0.into()]));
        let mut widths = vec![lanes * copies, lanes, 1];
        widths.retain(|&width| width != lanes || copies == 1 || lanes * copies > 4);
        widths.dedup();
        let mut start = low.clone();
        for width in widths {
            let end = self.settle(&low + &(count.floor_div(width) * width));
            let lanes = lanes.min(width);
            let copy = |first: i64| {
                calls.iter().map(move |call| Lanes::of(call, &[(var, Linear::from(var) + first * lanes)], lanes))
            };
            let instances: Vec<Lanes> = (0..width / lanes).flat_map(copy).collect();
            // With two or more independent iterations, none can write what all of them read.
            let mut held = if width > 1 { self.fixed_places(&instances, &[var]) } else { Vec::new() };
            held.retain(|(place, is_written)| place.stride == Stride::Still && !is_written);
            self.innermost(Counted { var, low: start, high: &end - 1, step: width }, &held, &instances);
            start = end;
        }
    }

    fn scalar_loop(&mut self, the_loop: &Loop, calls: &[&Call]) {
        let (var, (low, high)) = (the_loop.var, the_loop.range());
        let instances: Vec<Lanes> = calls.iter().map(|call| Lanes::of(call, &[], 1)).collect();
        let touched = self.fixed_places(&instances, &[]);
        let is_alone = |(place, is_written): &(Place, bool)| {
            let mut rivals = touched
                .iter()
                .filter(|(other, writes)| other != place && other.array == place.array && (*writes || *is_written));
            rivals.all(|(other, _)| {
                self.rules_out(
                    the_loop
                        .constraints()
                        .into_iter()
                        .chain(constraints::equal(&place.subscripts[0], &other.subscripts[0])),
                )
            })
        };
        let held: Vec<(Place, bool)> =
            touched.iter().filter(|entry| !entry.0.mentions(&[var]) && is_alone(entry)).cloned().collect();
        let targets: Vec<&Place> =
            touched.iter().filter(|(_, is_written)| *is_written).map(|(place, _)| place).collect();
        let is_held = |target: &&Place| held.iter().any(|(place, _)| place == *target);
        let rest = (calls.len() == 1 && targets.iter().all(is_held))
            .then(|| self.reduce(the_loop, calls[0], &targets))
            .flatten();
        // A lone sum waits for each of its additions, and a multiply-add takes longer than one.
        let is_lone_sum = calls.len() == 1 && rest.is_none() && targets.iter().all(is_held);
        self.unfused = is_lone_sum.then(|| last_addition(&self.model.statements[calls[0].statement])).flatten();
        self.innermost(Counted { var, low: rest.unwrap_or(low), high, step: 1 }, &held, &instances);
        self.unfused = None;
    }

    /// A narrow strip that crosses rows follows more streams than the hardware's prefetcher can. So for each array, these
    /// are the elements of a step of such a loop, to be fetched some iterations of the loop around it ahead.
    fn to_prefetch(&self, counted: &Counted, instances: &[Lanes]) -> Vec<(Place, Var)> {
        let (Some(outer), [_], false) = (self.enclosing, &self.cuts[..], self.is_cold) else { return Vec::new() };
        let places: Vec<Place> = self
            .fixed_places(instances, &[])
            .into_iter()
            .map(|(place, _)| place)
            .filter(|place| place.mentions(&[outer]) && place.mentions(&[counted.var]))
            .collect();
        if !places.iter().any(|place| place.changes_row(counted.var)) {
            return Vec::new();
        }

        let lanes = |place: Place| match place.stride {
            Stride::Far => {
                place.subscripts.iter().map(|lane| Place { subscripts: vec![lane.clone()], ..place }).collect()
            }
            _ => vec![place],
        };
        furthest(places).into_iter().flat_map(lanes).map(|place| (place, outer)).collect()
    }

    fn innermost(&mut self, counted: Counted, held: &[(Place, bool)], instances: &[Lanes]) {
        let ahead = self.to_prefetch(&counted, instances);
        let rolled = self.rolled_places(instances, &counted);
        let runs = Test::all((!held.is_empty() || !rolled.is_empty()).then(|| &counted.high - &counted.low));
        self.when(&runs, |this| {
            this.rolling(&[counted], (held, &rolled), &mut |this, registers| {
                ahead.iter().for_each(|(place, outer)| this.prefetch(place, *outer, PREFETCH_DISTANCE));
                instances.iter().for_each(|lanes| this.instance(lanes, registers));
            });
        });
    }
}

/// Of each array the furthest place, since the strip before this one has brought in the nearer cache lines.
pub fn furthest(mut places: Vec<Place>) -> Vec<Place> {
    places.sort_by(|one, other| (one.array, &other.subscripts[0]).cmp(&(other.array, &one.subscripts[0])));
    places.dedup_by_key(|place| place.array);
    places
}

/// The addition or subtraction whose result `statement` stores, if it updates the element in place.
fn last_addition<'ir>(statement: &Statement<'ir>) -> Option<Op<'ir>> {
    let store = statement.accesses.iter().find(|access| access.writes)?;
    let sum = store.op.operand(0).producer::<arith::FloatBinary>()?;
    let mut loads = [sum.lhs, sum.rhs].into_iter().filter_map(|operand| statement.access(operand.defining_op()?));
    let is_update = loads.any(|load| load.array == store.array && load.subscripts == store.subscripts);
    (is_update && matches!(sum.kind, FloatOp::AddF | FloatOp::SubF)).then_some(sum.op)
}
