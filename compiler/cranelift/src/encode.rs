//! Takes functions from Cranelift's IR to machine code, on several threads if there is enough of it.

use std::cmp::Reverse;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::unwind::{UnwindInfo, systemv};
use cranelift_codegen::{CompiledCode, Context};
use cranelift_module::{FuncId, ModuleReloc};

use crate::improve::{self, StandIns};
use crate::machine::Machine;

/// The instructions that repay starting a thread, whose heap and caches are cold. One kernel has fewer.
const SHARE: usize = 3000;
const MOST_THREADS: usize = 8;
/// As much as a program's first thread usually has.
const STACK_BYTES: usize = 8 << 20;

static PROCESSORS: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

pub struct Code {
    pub bytes: Vec<u8>,
    pub relocations: Vec<ModuleReloc>,
    pub frame: systemv::UnwindInfo,
}

/// A function that waits to be compiled.
pub struct Job {
    pub function: Function,
    /// Whether `improve` is to work on it.
    pub optimize: bool,
}

impl Job {
    pub fn size(&self) -> usize {
        self.function.dfg.num_insts()
    }
}

/// The code of each function, in their order. It does not depend on the number of threads.
pub fn all(functions: Vec<Job>, machine: &Machine) -> Vec<Result<Code, String>> {
    let mut queue: Vec<_> = functions.into_iter().enumerate().collect();
    queue.sort_by_key(|(_, job)| Reverse(job.size()));
    let beside_largest: usize = queue.iter().skip(1).map(|(_, job)| job.size()).sum();
    let wanted = (1 + beside_largest / SHARE).min(queue.len()).min(MOST_THREADS);
    let threads = if wanted > 1 { wanted.min(*PROCESSORS) } else { 1 };

    let queue = Mutex::new(queue.into_iter());
    let work = || {
        let mut encoder = Encoder { machine, context: Context::new() };
        std::iter::from_fn(|| queue.lock().unwrap_or_else(PoisonError::into_inner).next())
            .map(|(place, job)| (place, encoder.encode(job)))
            .collect::<Vec<_>>()
    };
    let mut done = thread::scope(|scope| {
        // The work of a thread that cannot be started stays in the queue.
        let start = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let mut done = work();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|&(place, _)| place);
    done.into_iter().map(|(_, code)| code).collect()
}

struct Encoder<'machine> {
    machine: &'machine Machine,
    context: Context,
}

impl Encoder<'_> {
    fn encode(&mut self, Job { mut function, optimize }: Job) -> Result<Code, String> {
        if optimize {
            improve::improve(&mut function, self.machine.is_x86);
        }
        let (compiled, bytes) = self.machine_code(function, optimize)?;
        let frame = compiled.create_unwind_info(&*self.machine.isa).map_err(|error| error.to_string())?;
        let Some(UnwindInfo::SystemV(frame)) = frame else { return Err("it has no unwind table".into()) };
        // The number only matters for a reference into the function itself, which we never make.
        let id = FuncId::from_u32(0);
        let relocation = |relocation| ModuleReloc::from_mach_reloc(relocation, &self.context.func, id);
        Ok(Code { bytes, relocations: compiled.buffer.relocs().iter().map(relocation).collect(), frame })
    }

    fn machine_code(&mut self, plain: Function, optimize: bool) -> Result<(CompiledCode, Vec<u8>), String> {
        if optimize && self.machine.has_avx2_and_fma {
            let mut function = plain.clone();
            let stand_ins = StandIns::insert(&mut function);
            improve::sink_loads(&mut function);
            let compiled = self.compile(function)?;
            if let Some(code) = stand_ins.replace(&compiled) {
                return Ok((compiled, code));
            }
        }
        let compiled = self.compile(plain)?;
        let code = compiled.code_buffer().to_vec();
        Ok((compiled, code))
    }

    fn compile(&mut self, function: Function) -> Result<CompiledCode, String> {
        self.context.clear();
        self.context.func = function;
        let outcome = self.context.compile(&*self.machine.isa, &mut ControlPlane::default());
        outcome.map_err(|error| format!("{:?}", error.inner))?;
        Ok(self.context.take_compiled_code().expect("it has just been compiled"))
    }
}
