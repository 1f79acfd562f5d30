//! Implements an author's interfaces for ops, types and dialects, ours and upstream's.

use skewer_framework::implementation;
use skewer_framework::interface::TypeView;
use skewer_framework::prelude::*;
use skewer_upstream::arith::{self, IntBinary, IntOp};
use skewer_upstream::linalg::Structured;

use crate::declarations::{Expand, Price, Priced};

/// Ops and a type that say in their declarations what they implement.
#[dialect(name = "shop")]
pub mod ops {
    use crate::declarations::{Expand, Priced};

    /// Costs nothing.
    #[type_def(implements(Priced))]
    pub struct Token {}

    /// Multiplies by adding, or makes the mistake that `kind` names.
    #[op(same_type, implements(Priced, Expand), syntax = "$kind $input `:` type($out)")]
    pub struct Scale<'ir> {
        pub kind: &'ir str,
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }
}

impl<'ir> Priced<'ir> for ops::Token {
    fn price(&self, _: &str, _: &[u32]) -> Price<'ir> {
        Price::Free
    }
}

impl<'ir> Priced<'ir> for ops::Scale<'ir> {
    fn price(&self, target: &str, _: &[u32]) -> Price<'ir> {
        assert!(self.kind != "panic", "no price");
        Price::Depends { on: vec![self.input.ty()], why: format!("on {target} by") }
    }
}

impl<'ir> Expand<'ir> for ops::Scale<'ir> {
    fn expand(&self, b: &mut Builder<'ir>, times: u32) -> Value<'ir> {
        let mut sum = if self.kind == "cycle" { self.out } else { self.input };
        for _ in 1..times {
            sum = arith::int_binary(b, IntOp::AddI, sum, self.input);
        }
        if self.kind == "malformed" {
            b.create(NewOp { name: "arith.addi", results: &[sum.ty()], ..NewOp::default() });
        }
        b.replace(self.op, &[sum]);
        assert!(self.kind != "panic", "after erasing");
        sum
    }
}

impl<'ir> Priced<'ir> for IntBinary<'ir> {
    fn price(&self, _: &str, lanes: &[u32]) -> Price<'ir> {
        Price::Cycles(lanes.iter().sum::<u32>() * if self.kind == IntOp::MulI { 3 } else { 1 })
    }
}

impl<'ir> Priced<'ir> for Structured<'ir> {
    fn price(&self, _: &str, _: &[u32]) -> Price<'ir> {
        Price::Cycles(100 * self.maps.len() as u32)
    }
}

/// A type or a dialect with one price.
struct Flat(u32);

impl<'ir> TypeView<'ir> for Flat {
    fn view(ty: Type<'ir>) -> Option<Self> {
        ty.bits().filter(|_| ty.is_float()).map(Self)
    }
}

impl<'ir> Priced<'ir> for Flat {
    fn price(&self, _: &str, _: &[u32]) -> Price<'ir> {
        Price::Cycles(self.0)
    }
}

pub fn register(registry: &mut Registry) {
    registry.dialect(ops::DIALECT);
    registry.implement(implementation!(Priced for IntBinary)).implement(implementation!(Priced for Structured));
    registry.implement(implementation!(Priced for type Flat));
    registry.implement(implementation!(Priced for dialect "math" as Flat(20)));
}
