//! Compiles a module's functions, data and constructors into one object.

use std::cell::LazyCell;

use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::ModuleRelocTarget;
use skewer_framework::{Failed, Op, match_op};
use skewer_ssa::{self as ssa, Abi, Placement};

use crate::elf::{Contents, Kind, Reference, Symbol};
use crate::encode::{self, Code, Job};
use crate::machine::Machine;
use crate::symbols::{Reach, Symbols, aligned};
use crate::{Options, Output, data, improve, protection, translate};

/// Functions start on a cache line, so that a loop's speed does not depend on the functions before it.
const FUNCTION_ALIGNMENT: u64 = 64;
/// Enough to keep several threads busy, while little IR waits in memory.
const BATCH_INSTRUCTIONS: usize = 20_000;

fn failure(op: Op<'_>) -> impl FnOnce(String) -> Failed {
    move |error| op.location().error(format!("Cranelift cannot compile this: {error}; try --backend=llvm"))
}

/// The ops of a module, each with its symbol.
#[derive(Default)]
struct Items<'ir> {
    functions: Vec<(Symbol, ssa::Func<'ir>)>,
    globals: Vec<(Symbol, ssa::Global<'ir>)>,
    aliases: Vec<(Symbol, ssa::Alias<'ir>)>,
    constructors: Vec<ssa::Constructor<'ir>>,
}

impl<'ir> Items<'ir> {
    fn declare(module: Op<'ir>, symbols: &mut Symbols) -> Result<Self, Failed> {
        let (mut items, mut aliases) = (Self::default(), Vec::new());
        for op in module.region(0).blocks().flat_map(|block| block.ops()) {
            match_op!(op {
                ssa::Func as function => items.functions.push((symbols.declare_function(&function)?, function)),
                ssa::Global as global => {
                    let kind = if global.thread_local { Kind::ThreadLocal } else { Kind::Data };
                    let symbol = symbols.declare(op, global.sym_name, kind, global.linkage, global.data.is_some())?;
                    items.globals.push((symbol, global));
                },
                ssa::Alias as alias => aliases.push(alias),
                ssa::Constructor as constructor => items.constructors.push(constructor),
                else => return Err(op.error("was not lowered to the ssa dialect")),
            });
        }
        data::mark_far(symbols, &items.globals);
        for alias in aliases {
            let target = symbols.find(alias.target.0).ok_or_else(|| alias.op.error("names no function or global"))?;
            let symbol = symbols.declare(alias.op, alias.sym_name, symbols.elf.kind(target), alias.linkage, true)?;
            if let Reach::Far(_) = symbols.reach(target) {
                symbols.reach_from_afar(symbol);
            }
            items.aliases.push((symbol, alias));
        }
        Ok(items)
    }

    /// Whether memory that a function maps for itself is sure to be unmapped: nothing that the module can call is left
    /// by an exception or a `longjmp`.
    fn may_map_memory(&self, options: &Options<'_>) -> bool {
        self.functions.iter().all(|(_, function)| match function.body.entry() {
            None => Abi::of(function.op).always_returns || (options.always_returns)(function.sym_name),
            Some(_) => {
                let mut ops = function.body.blocks().flat_map(|block| block.ops());
                !matches!(function.sym_name, "mmap" | "munmap") && !ops.any(|op| op.is::<ssa::CallIndirect<'ir>>())
            }
        })
    }
}

pub fn compile(module: Op<'_>, machine: &Machine, options: &Options<'_>, output: Output) -> Result<Vec<u8>, Failed> {
    protection::check(module, options)?;
    let mut symbols = Symbols::new(machine);
    let items = Items::declare(module, &mut symbols)?;
    for (symbol, global) in &items.globals {
        data::define_global(&mut symbols, *symbol, global)?;
    }

    let clif = (output == Output::Clif).then(String::new);
    let mut writer = FunctionWriter { machine, clif, batch: Vec::new(), sources: Vec::new(), instructions: 0 };
    let mut scratch = FunctionBuilderContext::new();
    let may_map_memory = LazyCell::new(|| items.may_map_memory(options));
    for (symbol, function) in items.functions.iter().filter(|(_, function)| function.body.entry().is_some()) {
        protection::check(function.op, options)?;
        let job = translate::function(function, *symbol, machine, &mut symbols, &|| *may_map_memory, &mut scratch)?;
        writer.add(*symbol, job, function.sym_name, function.op);
        if writer.instructions >= BATCH_INSTRUCTIONS {
            writer.flush(&mut symbols)?;
        }
    }
    writer.flush(&mut symbols)?;
    if let Some(text) = writer.clif {
        return Ok(text.into_bytes());
    }

    for (symbol, alias) in &items.aliases {
        let defined = symbols
            .find(alias.target.0)
            .and_then(|target| symbols.elf.define_alias(*symbol, target, alias.offset, alias.size));
        defined.ok_or_else(|| alias.op.error("needs a definition in this module"))?;
    }
    for constructor in &items.constructors {
        let symbol = symbols.find(constructor.function.0);
        let place = symbol
            .and_then(|Symbol(wanted)| items.functions.binary_search_by_key(&wanted, |(symbol, _)| symbol.0).ok());
        let (symbol, function) = &items.functions[place.ok_or_else(|| constructor.op.error("names no function"))?];
        data::add_constructor(&mut symbols, constructor, *symbol, function.op);
    }
    symbols.elf.finish().map_err(failure(module))
}

/// Takes functions in Cranelift's IR the rest of the way, a batch at a time.
struct FunctionWriter<'machine, 'ir> {
    machine: &'machine Machine,
    /// The IR so far, if that is what is wanted.
    clif: Option<String>,
    batch: Vec<Job>,
    /// Where each function of the batch came from.
    sources: Vec<(Symbol, Op<'ir>)>,
    instructions: usize,
}

impl<'ir> FunctionWriter<'_, 'ir> {
    fn add(&mut self, symbol: Symbol, mut job: Job, name: &str, source: Op<'ir>) {
        job.function.name = cranelift_codegen::ir::UserFuncName::user(0, symbol.0);
        if let Some(text) = &mut self.clif {
            if job.optimize {
                improve::improve(&mut job.function, self.machine.is_x86);
            }
            text.push_str(&format!("; {}\n{}\n", name.escape_debug(), job.function));
        } else {
            self.instructions += job.size();
            self.batch.push(job);
            self.sources.push((symbol, source));
        }
    }

    fn flush(&mut self, symbols: &mut Symbols) -> Result<(), Failed> {
        self.instructions = 0;
        let codes = encode::all(std::mem::take(&mut self.batch), self.machine);
        for ((symbol, source), code) in self.sources.drain(..).zip(codes) {
            let Code { bytes, relocations, frame } = code.map_err(failure(source))?;
            let mut references = Vec::new();
            for relocation in relocations {
                let target = match relocation.name {
                    ModuleRelocTarget::User { index, .. } => Symbol(index),
                    ModuleRelocTarget::LibCall(call) => {
                        symbols.library(&cranelift_module::default_libcall_names()(call))
                    }
                    other => return Err(failure(source)(format!("it refers to {other}"))),
                };
                references.push(Reference {
                    offset: relocation.offset.into(),
                    kind: relocation.kind,
                    target,
                    addend: relocation.addend,
                });
            }
            let own = if source.is::<ssa::Func<'ir>>() { Placement::of(source) } else { Placement::default() };
            let placement = aligned(own, FUNCTION_ALIGNMENT);
            symbols
                .elf
                .define(symbol, Contents::Code, &placement, &bytes, bytes.len() as u64, references)
                .expect("no zeros are added");
            symbols.elf.describe_frame(symbol, Some(&frame));
        }
        Ok(())
    }
}
