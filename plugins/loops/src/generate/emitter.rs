//! Writes index arithmetic and structured control flow, and remembers what is known at each place.

use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Builder, Op, Position, Type, Value, Values};
use skewer_polyhedral::Budget;
use skewer_upstream::arith::{self, IntOp, IntPredicate};
use skewer_upstream::{memref, scf};

use super::instance::Place;
use super::window::Window;
use crate::constraints;
use crate::linear::{Atom, Linear, Test, Var};
use crate::model::Model;

pub struct Emitter<'a, 'ir> {
    pub b: &'a mut Builder<'ir>,
    pub model: &'a Model<'ir>,
    pub settings: super::Settings,
    pub budget: &'a Budget,
    /// What stands for each of the model's arrays.
    pub arrays: Vec<Value<'ir>>,
    /// Expressions that are non-negative here.
    pub facts: Vec<Linear>,
    /// The sides of the tiles around here, each with a bound on its length.
    pub cuts: Vec<(Window, i64)>,
    /// Whether this code rarely runs, so that it had better be short than fast.
    pub is_cold: bool,
    /// The counter of the innermost generated loop around here.
    pub enclosing: Option<Var>,
    /// For the loads and stores of a shared reduction, the elements of this thread that they go to instead.
    pub partials: Vec<(Op<'ir>, Place)>,
    /// An addition that is not to be fused with a multiplication.
    pub unfused: Option<Op<'ir>>,
    values: FxHashMap<Linear, Value<'ir>>,
    /// The keys of `values`, oldest first, so that leaving a region can forget its own.
    history: Vec<Linear>,
    constants: FxHashMap<Attr<'ir>, Value<'ir>>,
    /// The op before which constants go.
    start: Op<'ir>,
    /// The op before which this thread's buffers are made, and those made so far.
    scratch: Option<(Op<'ir>, Values<'ir>)>,
    locals: u32,
}

impl<'a, 'ir> Emitter<'a, 'ir> {
    pub fn new(b: &'a mut Builder<'ir>, model: &'a Model<'ir>, settings: super::Settings, budget: &'a Budget) -> Self {
        let parameters = model
            .nest
            .parameters
            .iter()
            .enumerate()
            .map(|(index, &value)| (Var::Parameter(index as u32).into(), value));
        let zero = arith::index(b, 0);
        Self {
            constants: [(zero.ty().int_attr(0), zero)].into_iter().collect(),
            start: zero.defining_op().expect("a constant is an op"),
            b,
            model,
            settings,
            budget,
            arrays: model.arrays.clone(),
            facts: Vec::new(),
            cuts: Vec::new(),
            is_cold: false,
            enclosing: None,
            partials: Vec::new(),
            unfused: None,
            values: parameters.collect(),
            history: Vec::new(),
            scratch: None,
            locals: 0,
        }
    }

    pub fn constant(&mut self, value: Attr<'ir>) -> Value<'ir> {
        *self
            .constants
            .entry(value)
            .or_insert_with(|| self.b.at(Position::Before(self.start), |b| arith::constant(b, value)))
    }

    pub fn fresh(&mut self) -> Var {
        self.locals += 1;
        Var::Local(self.locals)
    }

    fn bind(&mut self, name: Linear, value: Value<'ir>) {
        self.history.push(name.clone());
        self.values.insert(name, value);
    }

    /// A new variable for `value`.
    pub fn name(&mut self, value: Value<'ir>) -> Linear {
        let name = Linear::from(self.fresh());
        self.bind(name.clone(), value);
        name
    }

    /// Computes `value` here, and gives it a name unless it is a plain sum.
    pub fn settle(&mut self, value: Linear) -> Linear {
        if value.terms().iter().all(|(atom, _)| matches!(atom, Atom::Var(_))) {
            return value;
        }
        let computed = self.index(&value);
        self.name(computed)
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

    fn combine(&mut self, kind: IntOp, left: &Linear, right: &Linear) -> Value<'ir> {
        let (left, right) = (self.index(left), self.index(right));
        arith::int_binary(self.b, kind, left, right)
    }

    /// `left` and `right` combined in a way that need not be affine. Like any [`Linear`], constants must not overflow.
    pub fn compute(&mut self, kind: IntOp, left: &Linear, right: &Linear) -> Linear {
        match (kind, left.as_constant(), right.as_constant()) {
            (IntOp::MulI, Some(factor), _) => right * factor,
            (IntOp::MulI, _, Some(factor)) => left * factor,
            (IntOp::DivUI, _, Some(divisor @ 1..)) => left.floor_div(divisor),
            _ => {
                let value = self.combine(kind, left, right);
                self.name(value)
            }
        }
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

    /// Runs `build` at `position`, and then forgets what it computed and learnt.
    pub fn inside<R>(&mut self, position: Position<'ir>, build: impl FnOnce(&mut Self) -> R) -> R {
        let (outside, history, facts) = (self.b.position(), self.history.len(), self.facts.len());
        self.b.set_position(position);
        let built = build(self);
        self.history.drain(history..).for_each(|name| _ = self.values.remove(&name));
        self.facts.truncate(facts);
        self.b.set_position(outside);
        built
    }

    /// Whether `constraints` cannot all hold here.
    pub fn rules_out(&self, constraints: impl IntoIterator<Item = Linear>) -> bool {
        constraints::is_infeasible(&self.facts.iter().cloned().chain(constraints).collect::<Vec<Linear>>())
    }

    pub fn when(&mut self, test: &Test, then: impl FnOnce(&mut Self)) {
        self.branch(test, then, None::<fn(&mut Self)>);
    }

    pub fn branch(&mut self, test: &Test, then: impl FnOnce(&mut Self), otherwise: Option<impl FnOnce(&mut Self)>) {
        match test.decided() {
            Some(true) => return then(self),
            Some(false) => return otherwise.map_or((), |otherwise| otherwise(self)),
            None => {}
        }
        let condition = self.test(test);
        let op = scf::if_(self.b, condition, &[]);
        self.arm(op.then, test, then);
        if let Some(otherwise) = otherwise {
            self.arm(op.otherwise, &test.negated(), otherwise);
        }
    }

    fn arm(&mut self, region: skewer_framework::Region<'ir>, known: &Test, build: impl FnOnce(&mut Self)) {
        let block = self.b.append_block(region, &[]);
        self.inside(Position::End(block), |this| {
            known.implies(&mut this.facts);
            build(this);
            scf::yield_(this.b, &[]);
        });
    }

    /// A loop of `var` from `low` to `high`, inclusive.
    pub fn repeat(&mut self, var: Var, (low, high): (&Linear, &Linear), step: i64, body: impl FnOnce(&mut Self)) {
        self.carry(var, (low, high), step, &[], |this, _| {
            body(this);
            Values::new()
        });
    }

    /// A loop whose body hands values from one iteration to the next.
    pub fn carry(
        &mut self,
        var: Var,
        (low, high): (&Linear, &Linear),
        step: i64,
        initial: &[Value<'ir>],
        body: impl FnOnce(&mut Self, &[Value<'ir>]) -> Values<'ir>,
    ) -> Values<'ir> {
        let span = (high - low).as_constant();
        if span.is_some_and(|span| span < 0) {
            return initial.into();
        }
        let (first, end, stride) = (self.index(low), self.index(&(high + 1)), self.index(&step.into()));
        let enter = |this: &mut Self, counter: Value<'ir>| {
            this.bind(var.into(), counter);
            this.facts.extend([Linear::from(var) - low, high - &var.into()]);
        };
        if span.is_some_and(|span| span < step) {
            return self.inside(self.b.position(), |this| {
                enter(this, first);
                body(this, initial)
            });
        }
        let types: Vec<Type> = std::iter::once(first).chain(initial.iter().copied()).map(Value::ty).collect();
        let op = scf::for_(self.b, first, end, stride, initial, false, &types[1..]);
        let block = self.b.append_block(op.body, &types);
        self.inside(Position::End(block), |this| {
            enter(this, block.argument(0));
            let next = body(this, &block.arguments().skip(1).collect::<Values>());
            scf::yield_(this.b, &next);
        });
        op.results
    }

    /// Runs `build` as one thread's work, which gets [`buffer`](Self::buffer)s of its own.
    pub fn with_buffers(&mut self, build: impl FnOnce(&mut Self)) {
        let marker = arith::index(self.b, 0).defining_op().expect("a constant is an op");
        let outer = self.scratch.replace((marker, Values::new()));
        build(self);
        let buffers = std::mem::replace(&mut self.scratch, outer).into_iter().flat_map(|(_, buffers)| buffers);
        buffers.for_each(|buffer| _ = memref::dealloc(self.b, buffer));
        self.b.erase(marker);
    }

    /// Room for `count` elements, made once for each thread.
    pub fn buffer(&mut self, element: Type<'ir>, count: i64) -> Value<'ir> {
        let (marker, buffers) = self.scratch.as_mut().expect("generated code runs within `with_buffers`");
        let ty = element.memref(&[Some(count)]);
        let buffer = self
            .b
            .at(Position::Before(*marker), |b| memref::allocate(b, memref::AllocOp::Alloc, &[], &[], Some(64), ty));
        buffers.push(buffer);
        buffer
    }
}
