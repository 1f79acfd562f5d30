//! The variables and buffers of a program, and arithmetic that names its results.

use index_vec::{IndexVec, define_index_type};
use skewer_framework::{Type, Value};

use super::{Block, Definition, Node};
use crate::linear::{Atom, Linear, Test, Var};

define_index_type! { pub struct BufferId = u32; }

#[derive(Default)]
pub struct Symbols<'ir> {
    pub selectors: Vec<Selector<'ir>>,
    pub buffers: IndexVec<BufferId, Buffer<'ir>>,
    locals: u32,
}

/// `var` is the number of the version that runs: the lesser of `value` and `last`.
pub struct Selector<'ir> {
    pub var: Var,
    pub value: Value<'ir>,
    pub last: usize,
}

pub struct Buffer<'ir> {
    pub element: Type<'ir>,
    pub count: i64,
    /// 0 if there was no memory for it.
    pub address: Var,
}

impl<'ir> Symbols<'ir> {
    pub fn fresh(&mut self) -> Var {
        self.locals += 1;
        Var::Local(self.locals)
    }

    pub fn buffer(&mut self, element: Type<'ir>, count: i64) -> BufferId {
        let address = self.fresh();
        self.buffers.push(Buffer { element, count, address })
    }

    /// Whether there was memory for all of `buffers`.
    pub fn have_room(&self, buffers: &[BufferId]) -> Test {
        Test::all(buffers.iter().map(|&buffer| Linear::from(self.buffers[buffer].address) - 1))
    }

    pub fn define(&mut self, definition: Definition, out: &mut Block<'ir>) -> Linear {
        let var = self.fresh();
        out.push(Node::Let(var, definition));
        var.into()
    }

    /// Computes `value` at the end of `out`, and gives it a name unless it is a plain sum.
    pub fn settle(&mut self, value: Linear, out: &mut Block<'ir>) -> Linear {
        let is_plain = value.terms().iter().all(|(atom, _)| matches!(atom, Atom::Var(_)));
        if is_plain { value } else { self.define(Definition::Sum(value), out) }
    }

    /// As with any [`Linear`], constants must not overflow.
    pub fn product(&mut self, left: &Linear, right: &Linear, out: &mut Block<'ir>) -> Linear {
        match (left.as_constant(), right.as_constant()) {
            (Some(factor), _) => right * factor,
            (_, Some(factor)) => left * factor,
            _ => self.define(Definition::Product(left.clone(), right.clone()), out),
        }
    }

    /// The product of `counts`, or if that passes `limit`, a number from there to its square.
    pub fn clamped_product(&mut self, counts: Vec<Linear>, limit: i64, out: &mut Block<'ir>) -> Linear {
        let clamped = |count: Linear| Linear::least([Linear::greatest([count, 0.into()]), limit.into()]);
        counts.into_iter().fold(1.into(), |product, count| self.product(&clamped(product), &clamped(count), out))
    }

    /// A non-negative number over a positive one, rounded down.
    pub fn quotient(&mut self, dividend: &Linear, divisor: &Linear, out: &mut Block<'ir>) -> Linear {
        match divisor.as_constant() {
            Some(divisor @ 1..) => dividend.floor_div(divisor),
            _ => self.define(Definition::Quotient(dividend.clone(), divisor.clone()), out),
        }
    }
}
