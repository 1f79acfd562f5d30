//! What the optimiser knows of the target.

use skewer_framework::{Failed, Ir, Options, Pass};

#[derive(Clone, Copy)]
pub struct Machine {
    pub vector_bytes: i64,
    pub registers: i64,
    pub has_fma: bool,
    /// How many float operations start in a cycle.
    pub fma_ports: f64,
    /// The cycles from one of them to the next that needs its result.
    pub fma_latency: f64,
    pub load_ports: f64,
    /// How many instructions start in a cycle.
    pub issue_width: f64,
    pub line_bytes: i64,
    pub l1_bytes: i64,
    pub l2_bytes: i64,
    pub cores: i64,
    pub prices: Prices,
}

/// The cycles that one unit of each of the estimator's terms takes. `benchmarks/estimator` fits them.
#[derive(Clone, Copy)]
pub struct Prices {
    pub busy_cycle: f64,
    pub instruction: f64,
    pub loop_start: f64,
    pub l2_byte: f64,
    pub memory_byte: f64,
    pub jump: f64,
    pub region: f64,
    pub handover: f64,
}

const PRICES: Prices = Prices {
    busy_cycle: 0.31,
    instruction: 0.146,
    loop_start: 2.67,
    l2_byte: 0.0121,
    memory_byte: 0.00808,
    jump: 1.1,
    region: 13200.0,
    handover: 60.6,
};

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
            .option("fma", "true", "Whether a fused multiply-add is one instruction")
            .option("l1-bytes", "32768", "The size of a core's first-level data cache")
            .option("l2-bytes", "524288", "The size of a core's second-level cache")
            .option("cores", "8", "How many cores the processor has")
    }

    pub fn read(options: &Options<'_>, ir: &Ir<'_>) -> Result<Self, Failed> {
        let number = |name: &str, least: u32, most: u32| {
            options.get::<u32>(name, ir).map(|number| i64::from(number.clamp(least, most)))
        };
        Ok(Self {
            vector_bytes: Self::vector_bytes(options, ir)?,
            registers: number("vector-registers", 8, 32)?,
            has_fma: options.flag("fma", ir)?,
            // Every x86-64 core since Haswell and Zen, and Arm's server cores, have at least these.
            fma_ports: 2.0,
            fma_latency: 4.0,
            load_ports: 2.0,
            issue_width: 4.0,
            line_bytes: 64,
            l1_bytes: number("l1-bytes", 1 << 13, 1 << 17)?,
            l2_bytes: number("l2-bytes", 1 << 17, 1 << 21)?,
            cores: number("cores", 2, 1024)?,
            prices: PRICES,
        })
    }
}
