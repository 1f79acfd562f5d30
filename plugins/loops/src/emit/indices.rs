//! Writes index arithmetic, each expression once.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Builder, Op, Position, Value, Values};
use skewer_upstream::arith::{self, IntOp, IntPredicate};

use crate::linear::{Atom, Linear, Test, Var};

pub struct Indices<'a, 'ir> {
    pub b: &'a mut Builder<'ir>,
    values: FxHashMap<Linear, Value<'ir>>,
    /// The keys of `values`, oldest first, so that leaving a region can forget its own.
    history: Vec<Linear>,
    constants: FxHashMap<Attr<'ir>, Value<'ir>>,
    /// The op before which constants go.
    start: Op<'ir>,
}

/// Where to go on after a region, and how much was known there.
pub struct Outside<'ir> {
    position: Position<'ir>,
    history: usize,
}

impl<'a, 'ir> Indices<'a, 'ir> {
    pub fn new(b: &'a mut Builder<'ir>, parameters: &[Value<'ir>]) -> Self {
        let zero = arith::index(b, 0);
        Self {
            constants: [(zero.ty().int_attr(0), zero)].into_iter().collect(),
            start: zero.defining_op().expect("a constant is an op"),
            b,
            values: (0..).map(|index| Var::Parameter(index).into()).zip(parameters.iter().copied()).collect(),
            history: Vec::new(),
        }
    }

    pub fn constant(&mut self, value: Attr<'ir>) -> Value<'ir> {
        *self
            .constants
            .entry(value)
            .or_insert_with(|| self.b.at(Position::Before(self.start), |b| arith::constant(b, value)))
    }

    pub fn bind(&mut self, name: Linear, value: Value<'ir>) {
        self.history.push(name.clone());
        self.values.insert(name, value);
    }

    pub fn index(&mut self, value: &Linear) -> Value<'ir> {
        if let Some(&known) = self.values.get(value) {
            return known;
        }
        let computed = match value.split_last() {
            None => return self.constant(self.b.context().index().int_attr(value.constant)),
            Some(_) if value.constant != 0 => {
                self.combine(IntOp::AddI, &(value - value.constant), &value.constant.into())
            }
            Some((rest, (atom, factor))) => match (rest.as_constant().is_some(), *factor) {
                (true, 1) => self.atom(atom),
                (true, _) => self.combine(IntOp::MulI, &atom.clone().into(), &(*factor).into()),
                (false, ..0) => self.combine(IntOp::SubI, &rest, &(Linear::from(atom.clone()) * -factor)),
                (false, _) => self.combine(IntOp::AddI, &rest, &(Linear::from(atom.clone()) * *factor)),
            },
        };
        self.bind(value.clone(), computed);
        computed
    }

    pub fn indices(&mut self, values: &[Linear]) -> Values<'ir> {
        values.iter().map(|value| self.index(value)).collect()
    }

    pub fn combine(&mut self, kind: IntOp, left: &Linear, right: &Linear) -> Value<'ir> {
        let (left, right) = (self.index(left), self.index(right));
        arith::int_binary(self.b, kind, left, right)
    }

    fn atom(&mut self, atom: &Atom) -> Value<'ir> {
        match atom {
            Atom::Var(var) => panic!("{var:?} is not in scope"),
            Atom::Floor(dividend, divisor) if (*divisor as u64).is_power_of_two() => {
                self.combine(IntOp::ShRSI, dividend, &i64::from(divisor.ilog2()).into())
            }
            Atom::Floor(dividend, divisor) => self.combine(IntOp::FloorDivSI, dividend, &(*divisor).into()),
            Atom::Min(parts) => self.combine(
                IntOp::MinSI,
                &Linear::least(parts[..parts.len() - 1].iter().cloned()),
                &parts[parts.len() - 1],
            ),
            Atom::Max(parts) => self.combine(
                IntOp::MaxSI,
                &Linear::greatest(parts[..parts.len() - 1].iter().cloned()),
                &parts[parts.len() - 1],
            ),
            Atom::Select(parts) => {
                let (test, then, otherwise) = (self.test(&parts.0), self.index(&parts.1), self.index(&parts.2));
                arith::select(self.b, test, then, otherwise)
            }
        }
    }

    pub fn test(&mut self, test: &Test) -> Value<'ir> {
        if let Some(answer) = test.decided() {
            return self.constant(self.b.context().int(1).int_attr(answer.into()));
        }
        let (kind, parts) = match test {
            Test::All(parts) => (IntOp::AndI, parts),
            Test::Any(parts) => (IntOp::OrI, parts),
            Test::NonNegative(value) => {
                let negative = value
                    .terms()
                    .iter()
                    .filter(|(_, factor)| *factor < 0)
                    .map(|(atom, factor)| Linear::from(atom.clone()) * -factor);
                let right = negative.sum::<Linear>() - value.constant;
                let (left, right) = (self.index(&(value + &right)), self.index(&right));
                return arith::cmpi(self.b, IntPredicate::Sge, left, right);
            }
        };
        let parts: Values = parts.iter().filter(|part| part.decided().is_none()).map(|part| self.test(part)).collect();
        parts
            .into_iter()
            .reduce(|left, right| arith::int_binary(self.b, kind, left, right))
            .expect("an open test has an open part")
    }

    pub fn enter(&mut self, position: Position<'ir>) -> Outside<'ir> {
        let outside = Outside { position: self.b.position(), history: self.history.len() };
        self.b.set_position(position);
        outside
    }

    /// Forgets what was computed since `outside` was left.
    pub fn leave(&mut self, outside: Outside<'ir>) {
        for name in self.history.drain(outside.history..) {
            self.values.remove(&name);
        }
        self.b.set_position(outside.position);
    }
}
