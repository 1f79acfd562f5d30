//! The pass `skewer-prepare`.

use skewer_framework::{Ir, Op, Options, Pass, Type, TypeKind};
use skewer_upstream::{func, scf};

use crate::support::blocks_of;
use crate::{Result, bufferize, dot, expand, graph, sparse, tosa};

const LOAD_DIALECTS: &str = "skewer-load-tensor-dialects";

/// A pass that only loads what the lowering creates. Named in `skewer-prepare`, those would load for every module.
pub fn loader() -> Pass {
    const DIALECTS: &[&str] = &[
        "affine",
        "arith",
        "bufferization",
        "cf",
        "complex",
        "linalg",
        "llvm",
        "math",
        "memref",
        "ml_program",
        "omp",
        "scf",
        "tensor",
        "vector",
    ];
    Pass::new(LOAD_DIALECTS, "Load the dialects that tensors are lowered to", |_, _| Ok(())).uses(DIALECTS)
}

/// Only `tosa` and `sparse` need the module to themselves.
pub fn run(ir: &mut Ir<'_>, options: &Options<'_>) -> Result {
    let kernels = graph::Settings::read(options, ir)?;
    let mut contents = ir.read(Contents::of);
    if !contents.has_work {
        return Ok(());
    }
    ir.read(|root| match root.name() {
        "builtin.module" => Ok(()),
        _ => Err(root.error("is not a module, which skewer-prepare must run on")),
    })?;
    ir.run_pipeline(LOAD_DIALECTS)?;
    if contents.has_plugin_ops {
        bufferize::plugins::run(ir)?;
        contents = ir.read(Contents::of);
    }
    if contents.has_tosa || contents.has_quantized {
        tosa::lower(ir, contents.has_quantized)?;
    }
    if contents.has_sparse {
        sparse::lower(ir)?;
    }
    dot::run(ir, options)?;
    ir.edit(|root, b| {
        let layouts = sparse::adopt(root, b)?;
        expand::globals(root, b)?;
        let bodies = bodies(root);
        bodies.iter().try_for_each(|&body| expand::run(body, b))?;
        if let Some(settings) = &kernels {
            graph::run(root, b, &bodies, settings);
        }
        bufferize::run(root, b, &bodies, layouts)
    })
}

/// What an op holds that is above buffers and loops.
#[derive(Default)]
struct Contents {
    has_work: bool,
    has_tosa: bool,
    has_quantized: bool,
    has_sparse: bool,
    has_plugin_ops: bool,
}

impl Contents {
    fn of(root: Op<'_>) -> Self {
        let mut contents = Self::default();
        root.walk(&mut |op| contents.add(op));
        contents
    }

    fn add(&mut self, op: Op<'_>) {
        match op.dialect() {
            "llvm" | "ssa" | "affine" | "memref" => return,
            "sparse_tensor" => (self.has_work, self.has_sparse) = (true, true),
            "tosa" | "quant" => (self.has_work, self.has_tosa) = (true, true),
            "linalg" | "bufferization" | "ml_program" => self.has_work = true,
            "scf" => self.has_work |= op.is::<scf::Forall>(),
            "arith" | "func" | "tensor" => {}
            _ if op.can_bufferize() => (self.has_work, self.has_plugin_ops) = (true, true),
            _ => {}
        }
        let signature = op.cast::<func::Func>().map(|function| function.function_type);
        op.results().map(|result| result.ty()).chain(signature).for_each(|ty| self.add_type(ty));
    }

    fn add_type(&mut self, ty: Type<'_>) {
        if ty.element().as_quantized().is_some() {
            (self.has_work, self.has_quantized) = (true, true);
        }
        if let Some((inputs, results)) = ty.as_function() {
            inputs.into_iter().chain(results).for_each(|ty| self.add_type(ty));
        } else if ty.kind() == TypeKind::Tensor {
            self.has_work = true;
            self.has_sparse |= ty.is_sparse();
        }
    }
}

/// The functions, and other isolated ops, that have work. Nested modules hold no code that is run.
pub fn bodies(root: Op<'_>) -> Vec<Op<'_>> {
    fn collect<'ir>(op: Op<'ir>, found: &mut Vec<Op<'ir>>) {
        if op.name() == "builtin.module" || op.dialect() == "transform" {
            return;
        }
        if op.is_isolated() && Contents::of(op).has_work {
            found.push(op);
        }
        blocks_of(op)
            .flat_map(|block| block.ops())
            .filter(|op| op.regions().len() > 0)
            .for_each(|op| collect(op, found));
    }
    let mut found = Vec::new();
    root.region(0).block().ops().for_each(|op| collect(op, &mut found));
    found
}
