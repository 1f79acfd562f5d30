//! Compile time in a warm process, from text to callable code, beside upstream's lowering and `ExecutionEngine`.
//!
//! The arguments are MLIR files, each with a function `kernel`.

use std::error::Error;
use std::time::Instant;

use skewer::melior::pass::PassManager;
use skewer::melior::{Context, ExecutionEngine, dialect, ir, utility};
use skewer::{Backend, Compiler, Level};

#[link(name = "MLIRExecutionEngineShared")]
unsafe extern "C" {}

type Outcome<T> = Result<T, Box<dyn Error>>;

const ROUNDS: usize = 3;
const UPSTREAM_LOWERING: &str =
    "builtin.module(lower-affine,convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts)";

/// Upstream keeps one context throughout, so its dialects are loaded only once.
fn upstream(context: &Context, source: &str) -> Outcome<()> {
    let mut module = ir::Module::parse(context, source).ok_or("upstream cannot parse the kernel")?;
    let passes = PassManager::new(context);
    passes.enable_verifier(false);
    utility::parse_pass_pipeline(passes.as_operation_pass_manager(), UPSTREAM_LOWERING)?;
    passes.run(&mut module)?;
    let address = ExecutionEngine::new(&module, 2, &[], false, false).lookup("kernel");
    if address.is_null() { Err("upstream did not compile the kernel".into()) } else { Ok(()) }
}

fn skewer(level: Level, source: &str) -> Outcome<()> {
    Compiler::new().backend(Backend::Cranelift).level(level).compile(source)?.signature("kernel")?;
    Ok(())
}

/// Each row holds the milliseconds of upstream, `-O1` and `-O2` for one kernel.
fn print_table(rows: &[[f64; 3]]) {
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    println!("| Compiler | Geometric mean of {} kernels | Speed-up | Least speed-up |", rows.len());
    println!("|---|--:|--:|--:|\n| Upstream's `ExecutionEngine` at `-O2` | {:.1} ms | | |", mean(0));
    for level in [1, 2] {
        let least = rows.iter().map(|row| row[0] / row[level]).fold(f64::INFINITY, f64::min);
        let (time, gain) = (mean(level), mean(0) / mean(level));
        println!("| Skewer at `-O{level}`, on Cranelift | {time:.1} ms | {gain:.1}x | {least:.1}x |");
    }
}

fn main() -> Outcome<()> {
    let dialects = dialect::DialectRegistry::new();
    utility::register_all_dialects(&dialects);
    let context = Context::new_with_registry(&dialects, false);
    utility::register_all_llvm_translations(&context);
    skewer(Level::O0, "func.func @kernel() { return }")?;

    let mut rows = Vec::new();
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        let source = std::fs::read_to_string(&path)?;
        let contenders: [&dyn Fn() -> Outcome<()>; 3] =
            [&|| upstream(&context, &source), &|| skewer(Level::O1, &source), &|| skewer(Level::O2, &source)];
        let mut best = [f64::INFINITY; 3];
        for _ in 0..ROUNDS {
            for (best, compile) in best.iter_mut().zip(contenders) {
                let start = Instant::now();
                compile()?;
                *best = best.min(start.elapsed().as_secs_f64() * 1e3);
            }
        }
        rows.push(best);
    }
    print_table(&rows);
    Ok(())
}
