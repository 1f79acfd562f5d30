//! Works out the type of each value, once every call has been inlined.

use skewer_framework::prelude::*;
use skewer_framework::{Setting, interface};

use crate::dialect::ops::*;

/// Ops that can work out the type of their one result.
#[interface(name = "slab.infer_shape")]
pub trait InferShape<'ir> {
    /// The type, given those of the operands; or what is wrong with them.
    fn infer(&self) -> Result<Type<'ir>, String>;
}

const LARGEST: Setting<u64> = Setting::new("largest", 1 << 28, "The most elements that an array may have");

pub(crate) fn pass() -> Pass {
    Pass::new("slab-infer", "Work out the type of each value", run).setting(&LARGEST)
}

fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result<(), Failed> {
    let largest = LARGEST.get(options, ir)?;
    ir.edit(|root, b| {
        for op in root.find_all::<Op>() {
            let Some(rule) = op.interface::<dyn InferShape>() else { continue };
            let (old, new) = (op.result(0).ty(), rule.infer().map_err(|problem| op.location().error(problem))?);
            if old != new && !Unknown::allows(old) {
                return Err(op.location().error(format!("this is {new}, not {old}")));
            }
            if shape(new).is_ok_and(|[rows, columns]| rows.saturating_mul(columns) as u64 > largest) {
                return Err(op.location().error(format!("this array has more than {largest} elements")));
            }
            let carried = op.regions().flat_map(|region| region.block().arguments());
            op.results().chain(carried).for_each(|value| b.set_type(value, new));
        }
        Ok(())
    })
}

/// The rows and columns of an array.
pub(crate) fn shape(ty: Type<'_>) -> Result<[i64; 2], String> {
    match ty.shape().as_deref() {
        Some(&[Some(rows), Some(columns)]) if ty == array(ty.context(), [rows, columns]) => Ok([rows, columns]),
        _ => Err(format!("expected an array, not {ty}")),
    }
}

pub(crate) fn array(context: Context<'_>, sizes: [i64; 2]) -> Type<'_> {
    context.f64().tensor(&sizes.map(Some))
}

/// Implements [`InferShape`] for each op, as the expression beside it.
macro_rules! rules {
    ($($op:ident: |$this:ident| $rule:expr;)*) => {$(
        impl<'ir> InferShape<'ir> for $op<'ir> {
            fn infer(&self) -> Result<Type<'ir>, String> {
                let $this = self;
                $rule
            }
        }
    )*};
}

rules! {
    Ramp: |op| shape(op.out.ty()).map(|_| op.out.ty());
    Scan: |op| shape(op.input.ty()).map(|_| op.input.ty());
    Sum: |op| shape(op.input.ty()).map(|_| op.input.ty().element());
    Cast: |op| Ok(op.input.ty());
    Repeat: |op| Ok(op.initial.ty());
    Field: |op| Ok(op.find()?.1);
}

impl<'ir> InferShape<'ir> for Transpose<'ir> {
    fn infer(&self) -> Result<Type<'ir>, String> {
        let [rows, columns] = shape(self.input.ty())?;
        Ok(array(self.op.context(), [columns, rows]))
    }
}

impl<'ir> InferShape<'ir> for Matmul<'ir> {
    fn infer(&self) -> Result<Type<'ir>, String> {
        match (shape(self.lhs.ty())?, shape(self.rhs.ty())?) {
            ([rows, inner], [other, columns]) if inner == other => Ok(array(self.op.context(), [rows, columns])),
            ([_, inner], [other, _]) => Err(format!("cannot multiply {inner} columns with {other} rows")),
        }
    }
}

impl<'ir> InferShape<'ir> for Binary<'ir> {
    fn infer(&self) -> Result<Type<'ir>, String> {
        let (number, lhs, rhs) = (self.op.context().f64(), self.lhs.ty(), self.rhs.ty());
        let wider = if lhs == number { rhs } else { lhs };
        let fits = (wider == number || shape(wider).is_ok()) && (rhs == wider || rhs == number);
        if fits { Ok(wider) } else { Err(format!("cannot combine {lhs} with {rhs}")) }
    }
}

impl<'ir> InferShape<'ir> for Pack<'ir> {
    fn infer(&self) -> Result<Type<'ir>, String> {
        let is_named = !self.names.is_empty() && self.names.len() == self.values.len();
        require!(is_named, "a record needs values, each with a name");
        let types = self.values.iter().map(|value| value.ty()).collect();
        Ok(Record { names: self.names.clone(), types }.get(self.op.context()))
    }
}

impl<'ir> Field<'ir> {
    /// The field's place in its record, and its type.
    pub(crate) fn find(&self) -> Result<(usize, Type<'ir>), String> {
        let missing = || format!("{} has no field '{}'", self.record.ty(), self.name);
        let record = Record::of(self.record.ty()).ok_or_else(missing)?;
        let place = record.names.iter().position(|name| *name == self.name).ok_or_else(missing)?;
        Ok((place, record.types[place]))
    }
}
