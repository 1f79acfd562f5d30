//! The pass `skewer-prepare`: upstream's passes, chosen by what the module holds.

use skewer_framework::{Ir, Op, Options, TypeKind};

use crate::Result;

/// What a module holds that is above buffers and loops.
#[derive(Default)]
struct Contents {
    tosa: bool,
    sparse: bool,
    tensors: bool,
    linalg: bool,
}

impl Contents {
    fn of(module: Op<'_>) -> Self {
        let mut contents = Self::default();
        module.walk(&mut |op| match op.dialect() {
            "tosa" => contents.tosa = true,
            "sparse_tensor" => contents.sparse = true,
            "linalg" => contents.linalg = true,
            "tensor" | "bufferization" => contents.tensors = true,
            _ => contents.tensors |= op.results().any(|result| result.ty().kind() == TypeKind::Tensor),
        });
        contents
    }
}

pub fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    let contents = ir.read(Contents::of);
    if contents.tensors || contents.tosa || contents.sparse {
        ir.run_pipeline("convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries},convert-bufferization-to-memref")?;
    }
    if contents.linalg || contents.tensors {
        ir.run_pipeline("convert-linalg-to-loops")?;
    }
    Ok(())
}
