//! LLVM's passes and code generator, set up for one target.

use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{CodeModel, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};

use crate::{Options, guarded};

/// Loops arrive inlined, tiled, unrolled and vectorised, so these passes only tidy addresses and scalars, and keep values in
/// registers. A vectoriser or an unroller would spend its time on remainder loops, and spoil register tiles.
const PIPELINE: &str = "inferattrs,cgscc(function(\
    sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,\
    loop-mssa(loop-rotate,licm),gvn,loop(indvars,loop-deletion),\
    instcombine<no-verify-fixpoint>,loop-mssa(licm),adce,simplifycfg),function-attrs),globaldce";

/// Replaces [`PIPELINE`], for experiments.
const PIPELINE_VARIABLE: &str = "SKEWER_LLVM_PASSES";

/// The passes that LLVM runs.
pub fn pipeline() -> String {
    std::env::var(PIPELINE_VARIABLE).unwrap_or_else(|_| PIPELINE.into())
}

pub struct Machine {
    machine: TargetMachine,
    cpu: String,
    features: String,
}

impl Machine {
    pub fn new(options: &Options<'_>) -> Result<Self, String> {
        static TARGETS: Once = Once::new();
        TARGETS.call_once(|| {
            Target::initialize_x86(&InitializationConfig::default());
            Target::initialize_aarch64(&InitializationConfig::default());
        });
        let (cpu, features) = match options.cpu {
            "native" => {
                // LLVM would shuffle short vectors with SSE4a's `insertq`, which takes a hundred cycles beside AVX.
                let features = TargetMachine::get_host_cpu_features().to_string().replace("+sse4a", "-sse4a");
                (TargetMachine::get_host_cpu_name().to_string(), features)
            }
            named => (named.into(), String::new()),
        };
        let triple = TargetTriple::create(&options.triple.to_string());
        let level = if options.optimize { OptimizationLevel::Default } else { OptimizationLevel::None };
        let target = Target::from_triple(&triple).map_err(|problem| problem.to_string())?;
        let machine = target.create_target_machine(&triple, &cpu, &features, level, RelocMode::PIC, CodeModel::Small);
        Ok(Self { machine: machine.ok_or("it has no code generator for the target")?, cpu, features })
    }

    pub fn new_module<'llvm>(&self, context: &'llvm Context) -> Module<'llvm> {
        let module = context.create_module("skewer");
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
        module
    }

    /// What each function says of its processor, so that the IR means the same to other tools.
    pub fn attributes(&self) -> [(&str, &str); 3] {
        // Some processors with AVX-512 default to half its width.
        [("target-cpu", &self.cpu), ("target-features", &self.features), ("prefer-vector-width", "512")]
    }

    /// Drops the rest, after an error has freed LLVM's part.
    pub fn forget_freed(self) {
        std::mem::forget(self.machine);
    }

    pub fn optimize(&self, module: &Module<'_>) -> Result<(), String> {
        guarded::optimize(module, &self.machine, &pipeline())
    }

    pub fn generate(&self, module: &Module<'_>, is_assembly: bool) -> Result<Vec<u8>, String> {
        guarded::generate(module, &self.machine, is_assembly)
    }
}
