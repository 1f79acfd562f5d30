//! Compile time in a warm process, from text to callable code, beside upstream's lowering and `ExecutionEngine`.
//!
//! The arguments are MLIR files, each with a function `kernel`.

use std::error::Error;
use std::path::Path;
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

fn print_row(name: &str, [upstream, first, second]: [f64; 3]) {
    let ratios = (upstream / first, upstream / second);
    println!("{name:16} {upstream:9.2} {first:9.2} {:6.1}x {second:9.2} {:6.1}x", ratios.0, ratios.1);
}

fn main() -> Outcome<()> {
    let dialects = dialect::DialectRegistry::new();
    utility::register_all_dialects(&dialects);
    let context = Context::new_with_registry(&dialects, false);
    utility::register_all_llvm_translations(&context);
    skewer(Level::O0, "func.func @kernel() { return }")?;

    println!("{:16} {:>9} {:>9} {:7} {:>9}", "milliseconds", "upstream", "-O1", "", "-O2");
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
        print_row(&Path::new(&path).file_stem().unwrap_or_default().to_string_lossy(), best);
        rows.push(best);
    }
    let mean = |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("geometric mean", [0, 1, 2].map(mean));
    Ok(())
}
