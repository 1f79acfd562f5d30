//! The pass `skewer-prepare`: upstream's passes, chosen by what the module holds.
//!
//! None of them is `canonicalize`, whose patterns for loops are not all right.

use skewer_framework::{Ir, Op, Options, Type, TypeKind};
use skewer_upstream::func;

use crate::{Result, ownership, tosa};

const SPARSE: &str = "convert-elementwise-to-linalg,func.func(linalg-generalize-named-ops,linalg-fuse-elementwise-ops),\
    sparsification-and-bufferization,sparse-storage-specifier-to-llvm";

const BUFFERIZE: &str = "convert-elementwise-to-linalg,one-shot-bufferize{bufferize-function-boundaries=true \
    function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops=true}";

/// What a module holds that is above buffers and loops.
#[derive(Default, PartialEq)]
struct Contents {
    tosa: bool,
    sparse: bool,
    tensors: bool,
    bufferization: bool,
    linalg: bool,
    forall: bool,
}

pub fn is_tensor(ty: Type<'_>) -> bool {
    ty.kind() == TypeKind::Tensor
}

impl Contents {
    fn of(module: Op<'_>) -> Self {
        let mut contents = Self::default();
        module.walk(&mut |op| {
            match op.dialect() {
                "tosa" | "quant" => contents.tosa = true,
                "sparse_tensor" => contents.sparse = true,
                "linalg" => contents.linalg = true,
                "bufferization" => contents.bufferization = true,
                "scf" => contents.forall |= op.name() == "scf.forall",
                "llvm" | "ssa" | "affine" | "memref" => return,
                _ => {}
            }
            let (inputs, results) = op
                .cast::<func::Func<'_>>()
                .and_then(|function| function.function_type.as_function())
                .unwrap_or_default();
            for tensor in
                op.results().map(|result| result.ty()).chain(inputs).chain(results).filter(|&ty| is_tensor(ty))
            {
                contents.tensors = true;
                contents.sparse |= tensor.to_string().contains("#sparse_tensor.encoding");
            }
        });
        contents
    }
}

pub fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    match ir.read(Contents::of) {
        contents if contents == Contents::default() => Ok(()),
        // The sparsifier must understand each op of a kernel.
        contents if contents.sparse => lower(ir, contents),
        contents => skewer_shield::around(ir, |ir| lower(ir, contents)),
    }
}

fn lower(ir: &mut Ir<'_>, mut contents: Contents) -> Result {
    if contents.tosa {
        tosa::lower(ir)?;
    }
    if contents.tensors {
        ir.edit(|module, builder| {
            ownership::protect_arguments(module, builder);
            Ok(())
        })?;
        if contents.sparse { ir.run_pipeline(SPARSE) } else { ownership::with_freeing(ir, BUFFERIZE) }?;
        contents = ir.read(Contents::of);
    }
    let passes = [
        (contents.bufferization, "convert-bufferization-to-memref"),
        (contents.linalg, "convert-linalg-to-loops"),
        (contents.forall, "scf-forall-to-parallel"),
    ];
    passes.into_iter().filter(|(needed, _)| *needed).try_for_each(|(_, pass)| ir.run_pipeline(pass))
}
