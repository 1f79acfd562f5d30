//! Sparse conditional constant propagation (Wegman and Zadeck, 1991), as a client of the solver.
//!
//! **Model.** A value starts with no fact, which says that no run has reached it. It then becomes one constant, or for a
//! vector or an aggregate some constant parts, and last unknown. A branch on a constant makes only one edge feasible.
//! Regions and calls are edges of the same graph, which `program` builds.
//!
//! **Invariant.** Weaker inputs never give a stronger result, and the IR is not changed before the solver has finished.
//! A folder works on a copy of its op, so a guess that turns out wrong leaves no trace.
//!
//! ```text
//! %r = scf.for ... iter_args(%x = %one) {
//!   %y = arith.muli %x, %x : i32                becomes        return %one
//!   scf.yield %y : i32
//! }
//! return %r
//! ```

mod fact;
mod parts;

use rustc_hash::FxHashMap;
use skewer_dataflow::{self as flow, Analysis};
use skewer_framework::{Attr, Builder, Folded, Op, Type, Value};
use smallvec::SmallVec;

use crate::control;
use crate::interval::Interval;
use crate::program::{Arithmetic, Instruction, Kind, Program};
use crate::rewrite::Findings;
use fact::Fact;

pub struct Constants<'program, 'ir> {
    program: &'program Program<'ir>,
    /// For each instruction, the operand that its latest visit found it to give.
    passed_on: Vec<Option<u8>>,
    /// For each constant, an op whose dialect can make it.
    authors: FxHashMap<Attr<'ir>, Op<'ir>>,
}

enum Outcome<'ir> {
    Known(Fact<'ir>),
    Operand(u8),
}

impl<'program, 'ir> Constants<'program, 'ir> {
    pub fn new(program: &'program Program<'ir>) -> Self {
        Self { program, passed_on: vec![None; program.instructions.len()], authors: FxHashMap::default() }
    }

    fn fact(&mut self, attr: Attr<'ir>, op: Op<'ir>, result: usize) -> Fact<'ir> {
        let fact = Fact::of(attr, op.result(result).ty());
        if matches!(fact, Fact::Constant(_)) {
            self.authors.entry(attr).or_insert(op);
        }
        fact
    }

    fn fold(&mut self, at: flow::Instruction, op: Op<'ir>, inputs: &[Fact<'ir>], outputs: &mut Vec<Fact<'ir>>) {
        let known: SmallVec<[_; 4]> =
            inputs.iter().zip(op.operands()).map(|(fact, it)| fact.to_attr(it.ty())).collect();
        for (index, folded) in op.fold(&known).into_iter().flatten().enumerate() {
            outputs.push(match folded {
                Folded::Constant(attr) => self.fact(attr, op, index),
                Folded::Value(value) if value.ty() != op.result(index).ty() => Fact::Unknown,
                Folded::Value(value) => match op.operands().position(|operand| operand == value) {
                    Some(operand) => {
                        self.passed_on[at.index()] = operand.try_into().ok().filter(|_| op.result_count() == 1);
                        inputs[operand].clone()
                    }
                    None => value.constant().map_or(Fact::Unknown, |attr| self.fact(attr, op, index)),
                },
            });
        }
    }
}

fn binary<'ir>(kind: Arithmetic, width: u8, inputs: &[Fact<'ir>]) -> Option<Outcome<'ir>> {
    let (other, number) = match (kind, inputs) {
        (_, &[Fact::Int(lhs), Fact::Int(rhs)]) => {
            return Some(Outcome::Known(Fact::Int(kind.evaluate(width, lhs, rhs)?)));
        }
        (_, &[_, Fact::Int(rhs)]) => (0, rhs),
        (Arithmetic::Machine(kind), &[Fact::Int(lhs), _]) if kind.is_commutative() => (1, lhs),
        _ => return None,
    };
    let Arithmetic::Machine(kind) = kind else { return (number == 1).then_some(Outcome::Operand(0)) };
    if kind.is_neutral(width.into(), number.into()) {
        return Some(Outcome::Operand(other));
    }
    Some(Outcome::Known(Fact::Int(kind.absorb(width.into(), number.into())? as i64)))
}

/// The one output of an instruction that needs no folder.
fn evaluate<'ir>(instruction: &Instruction<'ir>, inputs: &[Fact<'ir>]) -> Option<Outcome<'ir>> {
    let width = instruction.width;
    let input = |index: usize| inputs[index].interval();
    Some(Outcome::Known(match &instruction.kind {
        &Kind::Int(number) => Fact::Int(number),
        Kind::Same(_) => inputs[0].clone(),
        &Kind::Binary(kind) => return binary(kind, width, inputs),
        &Kind::Compare(predicate) => {
            let truth = input(0).within(width).compare(predicate, width, input(1).within(width));
            Fact::of_interval(Interval::of_truth(truth))
        }
        Kind::Select => match inputs[0] {
            Fact::Int(condition) => return Some(Outcome::Operand(if condition != 0 { 1 } else { 2 })),
            _ if inputs[1..] == [Fact::Int(-1), Fact::Int(0)] && width == 1 => return Some(Outcome::Operand(0)),
            _ => inputs[1].merge(&inputs[2]),
        },
        &Kind::Resize { from, signed } => Fact::of_interval(input(0).within(from).resize(from, width, signed)),
        &Kind::Affine(kind, map) => Fact::of_interval(Interval::of_map(kind, map, &input)),
        &Kind::InSet(set) => Fact::of_interval(Interval::of_set(set, &input)),
        Kind::Part(part) => parts::evaluate(part, instruction.op?, inputs)?,
        _ => return None,
    }))
}

impl<'ir> Analysis for Constants<'_, 'ir> {
    type Fact = Fact<'ir>;

    fn visit(&mut self, at: flow::Instruction, inputs: &[Fact<'ir>], outputs: &mut Vec<Fact<'ir>>) {
        let instruction = &self.program.instructions[at.index()];
        self.passed_on[at.index()] = None;
        match (&instruction.kind, instruction.op) {
            (Kind::Copy, _) => outputs.extend_from_slice(inputs),
            (&Kind::Literal(attr), Some(op)) => outputs.push(self.fact(attr, op, 0)),
            (Kind::Fold, Some(op)) if inputs.iter().any(|fact| matches!(fact, Fact::Int(_) | Fact::Constant(_))) => {
                self.fold(at, op, inputs, outputs);
            }
            (&Kind::Counter(counting), _) => {
                let counter = control::counter(counting, instruction.width, |index| inputs[index].interval());
                return outputs.extend(counter.map(Fact::of_interval));
            }
            (&Kind::Assume(predicate), _) => {
                return outputs
                    .extend(inputs[0].interval().assume(predicate, inputs[1].interval()).map(Fact::of_interval));
            }
            _ => match evaluate(instruction, inputs) {
                Some(Outcome::Known(fact)) => outputs.push(fact),
                Some(Outcome::Operand(operand)) => {
                    self.passed_on[at.index()] = Some(operand);
                    outputs.push(inputs[usize::from(operand)].clone());
                }
                None => {}
            },
        }
        outputs.resize(self.program.graph.outputs(at).len(), Fact::Unknown);
    }

    fn merge(&self, one: &Fact<'ir>, other: &Fact<'ir>) -> Fact<'ir> {
        one.merge(other)
    }

    fn is_feasible(&mut self, at: flow::Instruction, successor: usize, inputs: &[Fact<'ir>]) -> bool {
        let instruction = &self.program.instructions[at.index()];
        if let Kind::Entries(op, regions) = &instruction.kind {
            let known: Vec<_> = inputs.iter().zip(op.operands()).map(|(fact, it)| fact.to_attr(it.ty())).collect();
            return op.entry_regions(&known).contains(&regions[successor]);
        }
        control::is_feasible(instruction, successor, |index| inputs[index].interval())
    }
}

impl<'ir> Findings<'ir> for Constants<'_, 'ir> {
    fn is_constant(fact: &Fact<'ir>) -> bool {
        matches!(fact, Fact::Int(_) | Fact::Constant(_))
    }

    fn constant(&self, fact: &Fact<'ir>, ty: Type<'ir>) -> Option<(Attr<'ir>, Option<Op<'ir>>)> {
        fact.to_attr(ty).map(|attr| (attr, self.authors.get(&attr).copied()))
    }

    fn simplify(
        &self,
        at: flow::Instruction,
        op: Op<'ir>,
        _: &[Fact<'ir>],
        _: &mut Builder<'ir>,
    ) -> Option<Value<'ir>> {
        Some(op.operand(self.passed_on[at.index()]?.into()))
    }
}
