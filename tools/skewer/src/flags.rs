//! The flags that say how to compile, which several commands share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use skewer::{Backend, Compiler, Level, Module, Report, Severity, Target};

use crate::Failure;
use crate::files::tell;

#[derive(Clone, clap::Args)]
pub struct CompileFlags {
    /// MLIR or LLVM IR, as text or binary, or - for standard input.
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// 0 only lowers, 1 adds scalar passes, 2 and 3 add the loop optimiser.
    #[arg(short = 'O', default_value = "2", value_name = "LEVEL")]
    level: Level,
    /// cranelift, llvm, or auto, which runs on Cranelift and has LLVM compile what proves hot.
    #[arg(long, default_value_t)]
    backend: Backend,
    /// The processor; by default this one, or the oldest of another target.
    #[arg(long)]
    cpu: Option<String>,
    /// Treat every float op as if it had all fast-math flags.
    #[arg(long)]
    fast_math: bool,
    /// Let float ops be fused, regrouped and approximated, but keep infinities and NaNs.
    #[arg(long)]
    relaxed_math: bool,
    /// Apply every legal transformation, however small the loop.
    #[arg(long)]
    ignore_cost: bool,
    /// Keep the loop optimiser from using threads.
    #[arg(long)]
    serial: bool,
    /// Stop with an error on a memref access that is out of range.
    #[arg(long)]
    check_bounds: bool,
    /// Put source lines into the objects of the LLVM back end.
    #[arg(short = 'g')]
    source_lines: bool,
    /// Compile a function for one value of an argument.
    #[arg(long, value_name = "FUNC:ARG=VALUE", value_parser = specialization)]
    specialize: Vec<[String; 3]>,
    /// Load a plugin, for its dialects and their lowerings, beside those installed or in SKEWER_PLUGIN_PATH.
    #[arg(long, value_name = "SO")]
    load_plugin: Vec<PathBuf>,
    /// Say what was done to each loop nest, or why nothing was.
    #[arg(long)]
    remarks: bool,
    /// Show the time spent in each phase.
    #[arg(long)]
    time: bool,
}

fn specialization(text: &str) -> Result<[String; 3], &'static str> {
    let parts = text.split_once('=').and_then(|(place, value)| Some((place.rsplit_once(':')?, value)));
    let ((function, argument), value) = parts.ok_or("expected FUNC:ARG=VALUE")?;
    Ok([function, argument, value].map(String::from))
}

impl CompileFlags {
    pub fn compiler(&self, triple: &str) -> Result<Compiler, Failure> {
        let target = Target::new(triple, self.cpu.as_deref()).map_err(|error| Failure::General(error.to_string()))?;
        let mut compiler = Compiler::new()
            .target(target.with_backend(self.backend))
            .level(self.level)
            .fast_math(self.fast_math)
            .relaxed_math(self.relaxed_math)
            .ignore_cost(self.ignore_cost)
            .serial(self.serial)
            .source_lines(self.source_lines)
            .check_bounds(self.check_bounds);
        for [function, argument, value] in &self.specialize {
            compiler = compiler.specialize(function, argument, value);
        }
        let found = skewer_framework::plugin::third_party().map_err(|error| Failure::General(error.to_string()))?;
        for plugin in found.iter().chain(&self.load_plugin) {
            // SAFETY: the user named or installed it, for it to be loaded.
            compiler = unsafe { compiler.plugin(plugin) };
        }
        Ok(compiler)
    }

    pub fn show(&self, report: &Report) {
        report.diagnostics.iter().filter(|message| self.remarks || message.severity != Severity::Remark).for_each(tell);
        report.phases.iter().for_each(|&(phase, time)| self.show_time(phase, time));
        self.show_time("compile, in all", report.phases.iter().map(|(_, time)| time).sum());
    }

    /// Says which functions have moved up to LLVM.
    pub fn show_promotions(&self, module: &Module) {
        for promotion in module.promotions() {
            if self.remarks {
                tell(&promotion.remark);
            }
            if let Some(time) = promotion.compile_time {
                self.show_time(&format!("LLVM, for '{}'", promotion.function.escape_debug()), time);
            }
        }
    }

    pub fn show_time(&self, phase: &str, time: Duration) {
        if self.time {
            tell(format_args!("{:10.3} ms  {phase}", time.as_secs_f64() * 1e3));
        }
    }
}

/// Respells the arguments that LLVM's tools take with either one dash or two, such as `-shared-libs` and `--O3`.
pub fn with_two_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut past_flags = false;
    let respell = |argument: OsString| {
        past_flags |= argument == "--";
        let Some(text) = argument.to_str().filter(|text| text.starts_with('-') && !past_flags) else { return argument };
        let bare = text.strip_prefix("--").unwrap_or(&text[1..]);
        match bare.split('=').next().unwrap_or_default() {
            "e" | "O0" | "O1" | "O2" | "O3" => format!("-{bare}").into(),
            name if name.len() > 2 && !name.starts_with('o') || name == "object-filename" => format!("--{bare}").into(),
            _ => argument,
        }
    };
    arguments.map(respell).collect()
}
