//! What the optimiser knows of the target.

use skewer_framework::{Failed, Ir, Op, Options, Pass};
use skewer_upstream::{arith, math, scf};

#[derive(Clone, Copy)]
pub struct Machine {
    pub vector_bytes: i64,
    pub registers: i64,
    pub l1_bytes: i64,
    pub l2_bytes: i64,
}

impl Machine {
    pub fn declare_vectors(pass: Pass) -> Pass {
        pass.option("vector-bits", "128", "The width of the vectors to use").option(
            "fast-math",
            "false",
            "Treat every float op as if it had all fast-math flags",
        )
    }

    pub fn vector_bytes(options: &Options<'_>, ir: &Ir<'_>) -> Result<i64, Failed> {
        Ok(1 << (options.get::<u32>("vector-bits", ir)?.clamp(64, 512) / 8).ilog2())
    }

    pub fn declare_options(pass: Pass) -> Pass {
        Self::declare_vectors(pass)
            .option("vector-registers", "16", "How many vector registers there are")
            .option("l1-bytes", "32768", "The size of a core's first-level data cache")
            .option("l2-bytes", "524288", "The size of a core's second-level cache")
    }

    pub fn read(options: &Options<'_>, ir: &Ir<'_>) -> Result<Self, Failed> {
        let number = |name: &str, least: u32, most: u32| {
            options.get::<u32>(name, ir).map(|number| i64::from(number.clamp(least, most)))
        };
        Ok(Self {
            vector_bytes: Self::vector_bytes(options, ir)?,
            registers: number("vector-registers", 8, 32)?,
            l1_bytes: number("l1-bytes", 1 << 13, 1 << 17)?,
            l2_bytes: number("l2-bytes", 1 << 17, 1 << 21)?,
        })
    }
}

/// Roughly how many simple operations `op` is worth.
pub fn cost_of(op: Op<'_>) -> u64 {
    if let Some(unary) = op.cast::<math::Unary>() {
        return match unary.kind {
            math::UnaryOp::AbsF | math::UnaryOp::Floor | math::UnaryOp::Ceil => 1,
            math::UnaryOp::Sqrt => 12,
            _ => 60,
        };
    }
    if op.cast::<arith::FloatBinary>().is_some_and(|op| op.kind == arith::FloatOp::DivF) {
        10
    } else if op.is::<math::Binary>() || op.is::<scf::For>() || op.is::<scf::While>() {
        60
    } else {
        1
    }
}
