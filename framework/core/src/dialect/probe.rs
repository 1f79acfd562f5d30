//! Finds out which hooks a declared struct has: an inherent method wins where its bound holds, and else that of
//! [`Lacks`] does.

#![allow(missing_docs, reason = "only the macros name these")]

use std::marker::PhantomData;

use super::definition::Traits;
use super::{Converts, InferTypes, Parser, Printer, RegionBranch, RegionEdge, Symbols, Syntax, VerifySymbols};
use crate::{Attr, Bufferize, Constants, Elementwise, Failed, Fold, Folded, Inline, Op, Region, Type, TypedOp, Verify};

pub struct Probe<T>(pub PhantomData<T>);

impl<T: Verify> Probe<T> {
    pub fn verify(&self, subject: Option<T>) -> Result<(), String> {
        subject.ok_or("is malformed")?.verify()
    }
}

impl<'ir, T: Fold<'ir> + TypedOp<'ir>> Probe<T> {
    pub fn fold(&self, op: Op<'ir>, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        T::read(op)?.fold(known)
    }
}

impl<'ir, T: Inline + TypedOp<'ir>> Probe<T> {
    pub fn may_inline(&self, op: Op<'ir>) -> bool {
        T::read(op).is_some_and(|op| op.may_inline())
    }
}

impl<'ir, T: RegionBranch<'ir> + TypedOp<'ir>> Probe<T> {
    pub fn if_region_branch(&self) -> Traits {
        Traits::REGION_BRANCH
    }

    pub fn edges(&self, op: Op<'ir>, from: Option<Region<'ir>>, known: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        let op = T::read(op).expect("the op is malformed");
        from.map_or_else(|| op.entries(known), |region| op.exits(region))
    }
}

impl<T: Converts> Probe<T> {
    pub fn if_cast(&self) -> Traits {
        Traits::CAST
    }

    pub fn converts<'ir>(&self, from: Type<'ir>, to: Type<'ir>) -> bool {
        T::converts(from, to)
    }
}

impl<T: InferTypes> Probe<T> {
    pub fn if_inferring(&self) -> Traits {
        Traits::INFERS_TYPES
    }

    pub fn infer_types<'ir>(&self, operands: &[Type<'ir>], attributes: Attr<'ir>) -> Result<Vec<Type<'ir>>, String> {
        T::infer_types(operands, attributes)
    }
}

impl<'ir, T: VerifySymbols<'ir> + TypedOp<'ir>> Probe<T> {
    pub fn if_using_symbols(&self) -> Traits {
        Traits::USES_SYMBOLS
    }

    pub fn verify_symbols(&self, op: Op<'ir>, symbols: &Symbols<'ir>) -> Result<(), String> {
        T::read(op).ok_or("is malformed")?.verify_symbols(symbols)
    }
}

impl<'ir, T: Bufferize<'ir>> Probe<T> {
    pub fn if_bufferizing(&self) -> Traits {
        Traits::BUFFERIZES
    }
}

impl<T: Elementwise> Probe<T> {
    pub fn if_elementwise(&self) -> Traits {
        Traits::ELEMENTWISE
    }
}

impl<'ir, T: Syntax<'ir>> Probe<T> {
    pub fn has_syntax(&self) -> bool {
        true
    }

    pub fn parse(&self, parser: &mut Parser<'ir>) -> Result<T, Failed> {
        T::parse(parser)
    }

    pub fn print(&self, subject: Option<T>, printer: &mut Printer<'ir>) {
        subject.expect("its parameters are malformed").print(printer);
    }
}

pub trait Lacks<T> {
    fn may_inline(&self, _: Op<'_>) -> bool {
        true
    }

    fn verify(&self, _: Option<T>) -> Result<(), String> {
        Ok(())
    }

    fn fold<'ir>(&self, _: Op<'ir>, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        None
    }

    fn if_region_branch(&self) -> Traits {
        Traits::empty()
    }

    fn edges<'ir>(&self, _: Op<'ir>, _: Option<Region<'ir>>, _: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        Vec::new()
    }

    fn if_cast(&self) -> Traits {
        Traits::empty()
    }

    fn converts(&self, _: Type<'_>, _: Type<'_>) -> bool {
        false
    }

    fn if_inferring(&self) -> Traits {
        Traits::empty()
    }

    fn infer_types<'ir>(&self, _: &[Type<'ir>], _: Attr<'ir>) -> Result<Vec<Type<'ir>>, String> {
        Err("does not infer its types".into())
    }

    fn if_using_symbols(&self) -> Traits {
        Traits::empty()
    }

    fn verify_symbols(&self, _: Op<'_>, _: &Symbols<'_>) -> Result<(), String> {
        Ok(())
    }

    fn if_bufferizing(&self) -> Traits {
        Traits::empty()
    }

    fn if_elementwise(&self) -> Traits {
        Traits::empty()
    }

    fn has_syntax(&self) -> bool {
        false
    }

    fn parse(&self, parser: &mut Parser<'_>) -> Result<T, Failed> {
        Err(parser.error("has no syntax of its own"))
    }

    fn print(&self, _: Option<T>, _: &mut Printer<'_>) {}
}

impl<T> Lacks<T> for Probe<T> {}
