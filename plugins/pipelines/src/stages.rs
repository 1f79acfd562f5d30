//! The pipeline.

use std::fmt;
use std::str::FromStr;

use crate::Target;

/// From any input to optimised loops in `scf`, `omp` and `vector`.
#[rustfmt::skip]
pub fn optimize(settings: &Settings) -> Vec<Stage> {
    let Settings { target, ignore_cost, check_bounds, remarks, .. } = settings;
    // These passes make no use of the promise that there are no infinities, NaNs or signed zeros.
    let fast_math = settings.may_regroup();
    let vectors = |name| Stage::new(name).with("vector-bits", target.vector_bits()).with("fast-math", fast_math);
    let schedule = vectors("poly-schedule")
        .with("ignore-cost", ignore_cost)
        .with("remarks", remarks)
        .with("vector-registers", target.vector_registers())
        .with("threads", !settings.serial)
        .with("estimates", settings.estimates)
        .with("fma", target.has_fma())
        .with("cores", target.cores())
        .with("l1-bytes", target.l1_bytes())
        .with("l2-bytes", target.l2_bytes());
    // Checked accesses must fail in the program's own order, and the model takes them all to be in range.
    let extract = Stage::new("poly-extract")
        .with("disable", *check_bounds || settings.level < Level::O2)
        .with("ignore-cost", ignore_cost)
        .with("remarks", remarks);
    let generate = vectors("poly-generate")
        .with("fma", target.has_fma())
        .with("remarks", remarks)
        .with("fall-back", settings.level >= Level::O2);
    let prepare = Stage::new("skewer-prepare")
        .with("dot-products", target.dot_products())
        .with("kernels", !check_bounds && settings.level >= Level::O2)
        .with("vector-bits", target.vector_bits())
        .with("vector-registers", target.vector_registers())
        .with("fma", target.has_fma())
        .with("threads", !settings.serial)
        .with("cores", target.cores())
        .with("l1-bytes", target.l1_bytes())
        .with("l2-bytes", target.l2_bytes())
        .with("relaxed-math", fast_math)
        .with("ignore-cost", ignore_cost)
        .with("remarks", remarks);
    let to_omp = Stage::new("skewer-parallel-to-omp").with("ignore-cost", ignore_cost).with("remarks", remarks);
    let specialize = Stage::new("skewer-specialize").with("arguments", settings.specialize.join(","));
    let mut stages = at_level(settings, [
        (Level::O0, Stage::new("skewer-extend").with("point", "source")),
        (Level::O0, Stage::new("skewer-convert").with("simplify", settings.level > Level::O0).with("early", true)),
        (Level::O0, prepare),
        (Level::O0, Stage::new("skewer-check-omp")),
        (Level::O0, specialize),
        (Level::O1, Stage::new("skewer-inline")),
        (Level::O1, Stage::new("skewer-sccp").with("libm", target.is_host()).with("fast-math", fast_math)),
        (Level::O0, Stage::new("skewer-extend").with("point", "buffers")),
        (Level::O2, Stage::new("skewer-expand-simd")),
        (if *remarks { Level::O0 } else { Level::O2 }, extract),
        (Level::O2, schedule),
        (Level::O0, generate),
        (Level::O2, Stage::new("skewer-ranges")),
        (Level::O2, to_omp),
        (Level::O1, Stage::new("skewer-simplify-omp")),
        (Level::O0, Stage::new("skewer-extend").with("point", "optimized")),
    ]);
    stages.retain(|stage| stage.name != "skewer-specialize" || !settings.specialize.is_empty());
    stages
}

/// From buffers and loops to `ssa`.
#[rustfmt::skip]
pub fn lower(settings: &Settings) -> Vec<Stage> {
    let Settings { level, target, fast_math, relaxed_math, check_bounds, .. } = settings;
    let to_ssa = Stage::new("skewer-to-ssa")
        .with("target", target.triple())
        .with("fma", *level > Level::O0 && target.has_fma())
        .with("fast-math", fast_math)
        .with("relaxed-math", relaxed_math)
        .with("check-bounds", check_bounds)
        .with("catch-traps", settings.catch_traps);
    let mut stages = at_level(settings, [
        (Level::O0, Stage::new("skewer-convert")),
        (Level::O0, Stage::new("skewer-mark-temporaries")),
        (Level::O0, Stage::new("skewer-lower-omp")),
        (Level::O0, to_ssa),
        (Level::O0, Stage::new("skewer-lower-traps").with("catch-traps", settings.catch_traps)),
    ]);
    stages.retain(|stage| stage.name != "skewer-mark-temporaries" || settings.catch_traps);
    stages
}

/// Keeps the stages whose least level has been asked for.
fn at_level(settings: &Settings, stages: impl IntoIterator<Item = (Level, Stage)>) -> Vec<Stage> {
    stages.into_iter().filter(|(least, _)| *least <= settings.level).map(|(_, stage)| stage).collect()
}

/// How much to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Only lower.
    O0,
    /// Also inline, propagate constants and clean up.
    O1,
    /// Also tile, vectorise and parallelise loop nests.
    #[default]
    O2,
}

impl FromStr for Level {
    type Err = String;

    fn from_str(digit: &str) -> Result<Self, String> {
        match digit {
            "0" => Ok(Self::O0),
            "1" => Ok(Self::O1),
            "2" | "3" => Ok(Self::O2),
            _ => Err(format!("the level is 0, 1, 2 or 3, not '{digit}'")),
        }
    }
}

/// All that decides which passes run, and with which options.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// How much to optimise.
    pub level: Level,
    /// What to compile for.
    pub target: Target,
    /// Whether to treat every float op as if it had all fast-math flags.
    pub fast_math: bool,
    /// Whether float ops may be fused, regrouped and approximated. Infinities and NaNs are kept.
    pub relaxed_math: bool,
    /// Whether to apply every legal transformation, however small the loop.
    pub ignore_cost: bool,
    /// Whether passes say what they did to each loop nest, or why they did nothing.
    pub remarks: bool,
    /// Whether each nest keeps the estimates of its candidates, to be explained.
    pub estimates: bool,
    /// Whether the loop optimiser does without threads.
    pub serial: bool,
    /// Whether a memref access that is out of range traps.
    pub check_bounds: bool,
    /// Whether the code is for the JIT, whose calls turn a trap into an error.
    pub catch_traps: bool,
    /// Whether the LLVM back end records the source line of each instruction.
    pub source_lines: bool,
    /// Arguments to make constant, each as `FUNC:ARG=VALUE`.
    pub specialize: Vec<String>,
}

impl Settings {
    /// Whether every float op may be fused, regrouped and approximated.
    pub fn may_regroup(&self) -> bool {
        self.fast_math || self.relaxed_math
    }

    /// Refuses a request to specialise that would be read as a part of the pipeline around it.
    pub fn check(&self) -> Result<(), String> {
        let is_syntax = |letter: &char| letter.is_whitespace() || letter.is_control() || "(){}[]'\"".contains(*letter);
        self.specialize.iter().try_for_each(|request| match request.chars().find(is_syntax) {
            Some(letter) => Err(format!("cannot specialise {request:?}: a request cannot hold {letter:?}")),
            None => Ok(()),
        })
    }
}

/// One pass with its options. It prints as in `--pass-pipeline`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stage {
    /// The pass's name.
    pub name: &'static str,
    options: Vec<String>,
}

impl Stage {
    fn new(name: &'static str) -> Self {
        Self { name, options: Vec::new() }
    }

    /// Adds an option.
    pub fn with(mut self, option: &str, value: impl fmt::Display) -> Self {
        self.options.push(format!("{option}={value}"));
        self
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        if self.options.is_empty() { Ok(()) } else { write!(f, "{{{}}}", self.options.join(" ")) }
    }
}
