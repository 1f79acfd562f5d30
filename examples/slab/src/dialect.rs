//! The types and ops of Slab.

use skewer_framework::prelude::*;
use skewer_framework::{Aggregate, Converts, Parser, Printer, RegionBranch, RegionEdge, Syntax};

use ops::{Arithmetic, Binary, Cast, Field, Pack, Record, Repeat, Transpose, Unknown, Yield};

/// Numbers, which are `f64`; arrays, which are tensors of two dimensions; and records of those.
#[dialect(name = "slab", uses("linalg", "memref", "scf", "tensor", "vector"))]
pub mod ops {
    use crate::infer::InferShape;
    use skewer_framework::{Aggregate, Bufferize};

    /// The type of a value until `slab-infer` has run.
    #[type_def]
    pub struct Unknown {}

    /// Values with names, written as `!slab.record<x: f64, y: f64>`.
    #[type_def(implements(Aggregate))]
    pub struct Record<'ir> {
        pub names: Vec<&'ir str>,
        pub types: Vec<Type<'ir>>,
    }

    /// The array whose elements count from 0, row by row.
    #[op(pure, implements(InferShape), syntax = "`:` type($out)")]
    pub struct Ramp<'ir> {
        pub out: Output<'ir>,
    }

    /// What a [`Binary`] does.
    #[keywords]
    pub enum Arithmetic {
        Add,
        Sub,
        Mul,
        Div,
    }

    /// Works element by element. A number stands for an array that has it in every place.
    #[op(pure, implements(InferShape))]
    pub struct Binary<'ir> {
        #[mnemonic]
        pub kind: Arithmetic,
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The product of two matrices.
    #[op(pure, implements(InferShape))]
    pub struct Matmul<'ir> {
        pub lhs: Operand<'ir>,
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Swaps rows and columns.
    #[op(pure, implements(InferShape))]
    pub struct Transpose<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The running sums along each row.
    #[op(pure, same_type, implements(InferShape, Bufferize))]
    pub struct Scan<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// The sum of all elements.
    #[op(pure, implements(InferShape))]
    pub struct Sum<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Makes a record.
    #[op(pure, implements(InferShape), syntax = "$names `(` $values `)` `:` functional_type($values, $out)")]
    pub struct Pack<'ir> {
        pub names: Vec<&'ir str>,
        pub values: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// Reads one value of a record.
    #[op(pure, implements(InferShape), syntax = "$record `[` $name `]` `:` type($record) `->` type($out)")]
    pub struct Field<'ir> {
        pub record: Operand<'ir>,
        pub name: &'ir str,
        pub out: Output<'ir>,
    }

    /// Forgets a type, or recalls one.
    #[op(pure, implements(InferShape))]
    pub struct Cast<'ir> {
        pub input: Operand<'ir>,
        pub out: Output<'ir>,
    }

    /// Calls a `func.func`, whose types may be unknown.
    #[op(call, syntax = "$callee `(` $arguments `)` `:` functional_type($arguments, $out)")]
    pub struct Call<'ir> {
        pub callee: Symbol<'ir>,
        pub arguments: Operands<'ir>,
        pub out: Output<'ir>,
    }

    /// Runs `body` on `initial`, then on what that gave, and so on, `count` times in all.
    #[op(recursive_effects, same_type, implements(InferShape), syntax = "$count `from` $initial `:` type($out) $body")]
    pub struct Repeat<'ir> {
        pub count: u32,
        pub initial: Operand<'ir>,
        pub out: Output<'ir>,
        pub body: Region<'ir>,
    }

    /// Ends the body of a `repeat`.
    #[op(returns)]
    pub struct Yield<'ir> {
        pub value: Operand<'ir>,
    }

    /// Prints a number.
    #[op(writes)]
    pub struct Print<'ir> {
        pub value: Operand<'ir, Either<Float, Unknown>>,
    }
}

impl<'ir> Syntax<'ir> for Record<'ir> {
    fn parse(parser: &mut Parser<'ir>) -> Result<Self, Failed> {
        let fields = parser.list(|parser| Ok((parser.name()?, parser.expect(":").and_then(|()| parser.ty())?)))?;
        let (names, types) = fields.into_iter().unzip();
        Ok(Self { names, types })
    }

    fn print(&self, printer: &mut Printer<'ir>) {
        let fields = self.names.iter().zip(&self.types);
        printer.list(fields, |printer, (name, &ty)| printer.name(name).literal(": ").ty(ty));
    }
}

impl<'ir> Aggregate<'ir> for Record<'ir> {
    fn parts(&self) -> Vec<Type<'ir>> {
        self.types.clone()
    }
}

impl Converts for Cast<'_> {
    fn converts<'ir>(from: Type<'ir>, to: Type<'ir>) -> bool {
        Unknown::allows(from) || Unknown::allows(to)
    }
}

impl<'ir> RegionBranch<'ir> for Repeat<'ir> {
    fn entries(&self, _: &Constants<'_, 'ir>) -> Vec<RegionEdge<'ir>> {
        vec![if self.count == 0 { RegionEdge::leave(1) } else { RegionEdge::enter(self.body, 1) }]
    }

    fn exits(&self, _: Region<'ir>) -> Vec<RegionEdge<'ir>> {
        vec![RegionEdge::enter(self.body, 1), RegionEdge::leave(1)]
    }
}

impl Verify for Repeat<'_> {
    fn verify(&self) -> Result<(), String> {
        let end: Option<Yield> = self.body.terminator().filter(|_| self.body.block().argument_count() == 1);
        let next = end.ok_or("needs one block, which takes a value and yields one")?.value.ty();
        require!(next == self.out.ty(), "starts with {}, but goes on with {next}", self.out.ty());
        Ok(())
    }
}

impl<'ir> Fold<'ir> for Binary<'ir> {
    fn fold(&self, known: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let (lhs, rhs) = (known.get(self.lhs)?.as_float()?, known.get(self.rhs)?.as_float()?);
        let number = match self.kind {
            Arithmetic::Add => lhs + rhs,
            Arithmetic::Sub => lhs - rhs,
            Arithmetic::Mul => lhs * rhs,
            Arithmetic::Div => lhs / rhs,
        };
        self.out.ty().is_float().then(|| self.out.ty().float_attr(number).into())
    }
}

impl<'ir> Fold<'ir> for Transpose<'ir> {
    fn fold(&self, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let Transpose { input, .. } = self.input.producer()?;
        (input.ty() == self.out.ty()).then(|| input.into())
    }
}

impl<'ir> Fold<'ir> for Field<'ir> {
    fn fold(&self, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
        let pack: Pack = self.record.producer()?;
        let value = *pack.values.get(pack.names.iter().position(|name| *name == self.name)?)?;
        (value.ty() == self.out.ty()).then(|| value.into())
    }
}
