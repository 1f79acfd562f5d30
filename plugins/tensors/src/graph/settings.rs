//! What kernels are compiled for.

use skewer_framework::{Ir, Options, Pass};

use crate::Result;

pub struct Settings {
    pub vector_bytes: i64,
    pub registers: i64,
    pub has_fma: bool,
    /// 1 if kernels are to use no threads.
    pub cores: i64,
    pub l1_bytes: f64,
    pub l2_bytes: f64,
    /// Whether every float op may be fused, regrouped and approximated.
    pub relaxed: bool,
    pub ignore_cost: bool,
    pub remarks: bool,
    /// Whether the code is for the JIT, which packs large constants itself, and survives a trap.
    pub is_for_jit: bool,
}

impl Settings {
    pub fn declare(pass: Pass) -> Pass {
        pass.option("kernels", "false", "Fuse the structured ops of each function into kernels")
            .option("vector-bits", "128", "The width of a vector register")
            .option("vector-registers", "16", "How many vector registers there are")
            .option("fma", "false", "Whether the processor fuses a multiplication and an addition")
            .option("threads", "true", "Let kernels use threads")
            .option("cores", "8", "How many threads are likely")
            .option("l1-bytes", "32768", "The size of the first data cache")
            .option("l2-bytes", "262144", "The size of the second cache")
            .option("relaxed-math", "false", "Let every float op be fused, regrouped and approximated")
            .option("ignore-cost", "false", "Make kernels, and use threads, however small the tensors")
            .option("remarks", "false", "Say what each kernel does")
            .option("jit", "false", "Leave large packed constants to the JIT, and have it release arenas after a trap")
    }

    /// `None` if no kernels are wanted.
    pub fn read(options: &Options<'_>, ir: &Ir<'_>) -> Result<Option<Self>> {
        let number = |name| options.get::<u32>(name, ir).map(i64::from);
        let settings = Self {
            vector_bytes: 1 << (number("vector-bits")? / 8).clamp(8, 64).ilog2(),
            registers: number("vector-registers")?.clamp(8, 32),
            has_fma: options.flag("fma", ir)?,
            // A machine with one core may compile for others.
            cores: if options.flag("threads", ir)? { number("cores")?.max(2) } else { 1 },
            l1_bytes: number("l1-bytes")?.max(1) as f64,
            l2_bytes: number("l2-bytes")?.max(1) as f64,
            relaxed: options.flag("relaxed-math", ir)?,
            ignore_cost: options.flag("ignore-cost", ir)?,
            remarks: options.flag("remarks", ir)?,
            is_for_jit: options.flag("jit", ir)?,
        };
        Ok(options.flag("kernels", ir)?.then_some(settings))
    }
}
