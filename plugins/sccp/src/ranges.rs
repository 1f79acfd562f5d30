//! Integer ranges, as a client of the solver.

use skewer_dataflow::{self as flow, Analysis};
use skewer_framework::{Attr, Builder, Op, Type, Value};
use skewer_ssa::IntOp;
use skewer_upstream::arith;

use crate::control;
use crate::interval::Interval;
use crate::program::{Arithmetic, Kind, Program};
use crate::rewrite::Findings;

/// A value that is no integer of at most 64 bits has [`Interval::ANY`], and no instruction reads that as a number.
pub struct Ranges<'program, 'ir>(pub &'program Program<'ir>);

impl Analysis for Ranges<'_, '_> {
    type Fact = Interval;

    fn visit(&mut self, at: flow::Instruction, inputs: &[Interval], outputs: &mut Vec<Interval>) {
        let instruction = &self.0.instructions[at.index()];
        let width = instruction.width;
        let input = |index: usize| inputs[index].within(width);
        let output = match instruction.kind {
            Kind::Int(number) => Interval::point(number),
            Kind::Copy | Kind::Same(_) => return outputs.extend_from_slice(inputs),
            Kind::Binary(kind) => input(0).combine(kind, width, input(1)),
            Kind::Compare(predicate) => Interval::of_truth(input(0).compare(predicate, width, input(1))),
            Kind::Select => match inputs[0].within(1).as_point() {
                Some(condition) => input(if condition != 0 { 1 } else { 2 }),
                None => input(1).hull(input(2)),
            },
            Kind::Resize { from, signed } => inputs[0].within(from).resize(from, width, signed),
            Kind::Affine(kind, map) => Interval::of_map(kind, map, &|index| inputs[index]),
            Kind::InSet(set) => Interval::of_set(set, &|index| inputs[index]),
            Kind::Assume(predicate) => return outputs.extend(input(0).assume(predicate, input(1))),
            Kind::Counter(counting) => return outputs.extend(control::counter(counting, width, input)),
            _ => return outputs.resize(self.0.graph.outputs(at).len(), Interval::ANY),
        };
        outputs.push(output);
    }

    fn merge(&self, one: &Interval, other: &Interval) -> Interval {
        one.hull(*other)
    }

    fn is_feasible(&mut self, at: flow::Instruction, successor: usize, inputs: &[Interval]) -> bool {
        control::is_feasible(&self.0.instructions[at.index()], successor, |index| inputs[index])
    }

    /// A falling bound stops once at zero, because the sign is what most rewrites ask for.
    fn widen(&self, before: &Interval, merged: Interval) -> Interval {
        let floor = if merged.min >= 0 { 0 } else { i64::MIN };
        Interval {
            min: if merged.min < before.min { floor } else { merged.min },
            max: if merged.max > before.max { i64::MAX } else { merged.max },
        }
    }
}

impl<'ir> Findings<'ir> for Ranges<'_, 'ir> {
    fn is_constant(fact: &Interval) -> bool {
        fact.as_point().is_some()
    }

    fn constant(&self, fact: &Interval, ty: Type<'ir>) -> Option<(Attr<'ir>, Option<Op<'ir>>)> {
        Some((ty.int_attr(fact.as_point()?), None))
    }

    fn simplify(
        &self,
        at: flow::Instruction,
        op: Op<'ir>,
        inputs: &[Interval],
        builder: &mut Builder<'ir>,
    ) -> Option<Value<'ir>> {
        let instruction = &self.0.instructions[at.index()];
        match instruction.kind {
            Kind::Select => Some(op.operand(if inputs[0].within(1).as_point()? != 0 { 1 } else { 2 })),
            Kind::Binary(kind) => {
                let [lhs, rhs] = [0, 1].map(|index| inputs[index].within(instruction.width));
                match operand_given(kind, lhs, rhs) {
                    Some(operand) => Some(op.operand(operand)),
                    None if lhs.min >= 0 => divide_natural(builder, op.cast()?, rhs.as_point().filter(|&it| it > 0)?),
                    None => None,
                }
            }
            _ => None,
        }
    }
}

/// The operand that is the result for all of these values.
fn operand_given(kind: Arithmetic, lhs: Interval, rhs: Interval) -> Option<usize> {
    let Arithmetic::Machine(kind) = kind else { return None };
    let are_natural = lhs.min >= 0 && rhs.min >= 0;
    let lesser = if lhs.max <= rhs.min { Some(0) } else { (rhs.max <= lhs.min).then_some(1) };
    match kind {
        IntOp::SMin => lesser,
        IntOp::SMax => lesser.map(|operand| 1 - operand),
        IntOp::UMin if are_natural => lesser,
        IntOp::UMax if are_natural => lesser.map(|operand| 1 - operand),
        IntOp::SRem | IntOp::URem => (are_natural && lhs.max < rhs.min).then_some(0),
        IntOp::And if rhs.as_point() == Some(-1) => Some(0),
        IntOp::And if lhs.as_point() == Some(-1) => Some(1),
        _ => None,
    }
}

/// The unsigned form of a signed division or remainder, whose dividend is not negative.
fn divide_natural<'ir>(builder: &mut Builder<'ir>, op: arith::IntBinary<'ir>, divisor: i64) -> Option<Value<'ir>> {
    use arith::IntOp::{AddI, AndI, CeilDivSI, DivSI, DivUI, FloorDivSI, RemSI, RemUI, ShRUI};
    let is_power = divisor.count_ones() == 1;
    let mut by = |kind, lhs: Value<'ir>, number: i64| {
        let rhs = arith::int(builder.before(op.op), lhs.ty(), number);
        arith::int_binary(builder, kind, lhs, rhs)
    };
    let dividend = match op.kind {
        RemSI if is_power => return Some(by(AndI, op.lhs, divisor - 1)),
        RemSI => return Some(by(RemUI, op.lhs, divisor)),
        DivSI | FloorDivSI => op.lhs,
        // Both are below the sign bit, so their unsigned sum does not wrap.
        CeilDivSI => by(AddI, op.lhs, divisor - 1),
        _ => return None,
    };
    Some(if is_power { by(ShRUI, dividend, divisor.trailing_zeros().into()) } else { by(DivUI, dividend, divisor) })
}
