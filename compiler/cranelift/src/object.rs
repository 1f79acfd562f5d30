//! Compiles a module's functions, data and constructors into one object.

use std::fmt::Display;

use cranelift_codegen::ir::{Function, UserFuncName};
use cranelift_frontend::FunctionBuilderContext;
use cranelift_module::{DataDescription, DataId, FuncId, FuncOrDataId, Module};
use cranelift_object::object::write::Relocation;
use cranelift_object::object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind, elf};
use cranelift_object::{ObjectBuilder, ObjectModule, ObjectProduct};
use skewer_framework::{Attr, Failed, Op, match_op};
use skewer_ssa as ssa;

use crate::encode::{self, Code};
use crate::machine::Machine;
use crate::symbols::Symbols;
use crate::{Output, improve, translate};

/// Functions start on a cache line, so that a loop's speed does not depend on the functions before it.
const FUNCTION_ALIGNMENT: u64 = 64;
/// Enough to keep several threads busy, while little IR waits in memory.
const BATCH_INSTRUCTIONS: usize = 20_000;

fn failure<E: Display>(op: Op<'_>) -> impl FnOnce(E) -> Failed {
    move |error| op.location().error(format!("Cranelift cannot compile this: {error}"))
}

pub fn compile(module: Op<'_>, machine: &Machine, output: Output) -> Result<Vec<u8>, Failed> {
    let builder = ObjectBuilder::new(machine.isa.clone(), "skewer", cranelift_module::default_libcall_names());
    let mut symbols = Symbols::new(ObjectModule::new(builder.map_err(failure(module))?));
    let (mut functions, mut globals, mut constructors) = (Vec::new(), Vec::new(), Vec::new());
    for op in module.region(0).blocks().flat_map(|block| block.ops()) {
        match_op!(op {
            ssa::Func as function => functions.push((symbols.declare_function(&function).map_err(failure(op))?, function)),
            ssa::Global as global => globals.push((symbols.declare_global(&global).map_err(failure(op))?, global)),
            ssa::Constructor as constructor => constructors.push(constructor),
            else => return Err(op.error("was not lowered to the ssa dialect")),
        });
    }
    for (id, global) in &globals {
        define_global(&mut symbols, *id, global)?;
    }

    let clif = (output == Output::Clif).then(String::new);
    let mut writer = FunctionWriter { machine, clif, batch: Vec::new(), sources: Vec::new(), instructions: 0 };
    let mut scratch = FunctionBuilderContext::new();
    for (id, function) in functions.iter().filter(|(_, function)| function.body.entry().is_some()) {
        let mut body = Function::new();
        translate::function(function, *id, machine, &mut symbols, &mut body, &mut scratch)?;
        writer.add(*id, body, function.sym_name, function.op);
        if writer.instructions >= BATCH_INSTRUCTIONS {
            writer.flush(&mut symbols)?;
        }
    }
    if let Some(id) = symbols.trap {
        let mut body = Function::new();
        translate::trap_function(machine, &mut symbols, &mut body, &mut scratch);
        writer.add(id, body, "trap", module);
    }
    writer.flush(&mut symbols)?;
    if let Some(text) = writer.clif {
        return Ok(text.into_bytes());
    }

    let constructors: Vec<_> =
        constructors.into_iter().map(|entry| (symbols.module.get_name(entry.function.0), entry)).collect();
    let mut product = symbols.module.finish();
    for (function, constructor) in constructors {
        add_constructor(&mut product, function, &constructor)?;
    }
    for import in symbols.weak_imports {
        let symbol = match import {
            FuncOrDataId::Func(id) => product.function_symbol(id),
            FuncOrDataId::Data(id) => product.data_symbol(id),
        };
        product.object.symbol_mut(symbol).weak = true;
    }
    product.emit().map_err(failure(module))
}

/// Takes functions in Cranelift's IR the rest of the way, a batch at a time.
struct FunctionWriter<'machine, 'ir> {
    machine: &'machine Machine,
    /// The IR so far, if that is what is wanted.
    clif: Option<String>,
    batch: Vec<(FuncId, Function)>,
    /// Where each function of the batch came from.
    sources: Vec<(FuncId, Op<'ir>)>,
    instructions: usize,
}

impl<'ir> FunctionWriter<'_, 'ir> {
    fn add(&mut self, id: FuncId, mut function: Function, name: &str, source: Op<'ir>) {
        function.name = UserFuncName::user(0, id.as_u32());
        if let Some(text) = &mut self.clif {
            if self.machine.optimize {
                improve::improve(&mut function, self.machine.is_x86);
            }
            text.push_str(&format!("; {}\n{function}\n", name.escape_debug()));
        } else {
            self.instructions += encode::size(&function);
            self.batch.push((id, function));
            self.sources.push((id, source));
        }
    }

    fn flush(&mut self, symbols: &mut Symbols) -> Result<(), Failed> {
        self.instructions = 0;
        let codes = encode::all(std::mem::take(&mut self.batch), self.machine);
        self.sources.drain(..).zip(codes).try_for_each(|((id, source), code)| {
            let Code { bytes, relocations } = code.map_err(failure(source))?;
            symbols.module.define_function_bytes(id, FUNCTION_ALIGNMENT, &bytes, &relocations).map_err(failure(source))
        })
    }
}

fn define_global(symbols: &mut Symbols, id: DataId, global: &ssa::Global<'_>) -> Result<(), Failed> {
    let Some(start) = global.data else { return Ok(()) };
    let pointers = global.pointers.as_deref().unwrap_or_default();
    let size = global.size.max(1) as usize;
    let mut data = DataDescription::new();
    data.set_align(global.alignment.max(1));
    if pointers.is_empty() && start.iter().all(|&byte| byte == 0) {
        data.define_zeroinit(size);
    } else {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size).map_err(|_| global.op.error("is too large to hold in memory"))?;
        bytes.extend_from_slice(start);
        bytes.resize(size, 0);
        data.define(bytes.into());
    }
    for &pointer in pointers {
        let (offset, symbol, addend) =
            read_pointer(symbols, pointer).ok_or_else(|| global.op.error(format!("cannot hold {pointer}")))?;
        let target = data.import_global_value(symbol.into());
        data.write_data_addr(offset, target, addend);
    }
    symbols.module.define_data(id, &data).map_err(failure(global.op))
}

fn read_pointer(symbols: &Symbols, pointer: Attr<'_>) -> Option<(u32, FuncOrDataId, i64)> {
    let [offset, symbol, addend] = pointer.as_array()?[..] else { return None };
    Some((offset.as_int()?.try_into().ok()?, symbols.module.get_name(symbol.as_symbol()?)?, addend.as_int()?))
}

fn add_constructor(
    product: &mut ObjectProduct,
    function: Option<FuncOrDataId>,
    constructor: &ssa::Constructor<'_>,
) -> Result<(), Failed> {
    let Some(FuncOrDataId::Func(function)) = function else {
        return Err(constructor.op.error("names no function"));
    };
    let (list, kind) = if constructor.at_exit { ("fini", elf::SHT_FINI_ARRAY) } else { ("init", elf::SHT_INIT_ARRAY) };
    let name = format!(".{list}_array.{:05}", constructor.priority);
    let symbol = product.function_symbol(function);
    let section = product.object.add_section(Vec::new(), name.into_bytes(), SectionKind::Elf(kind));
    product.object.section_mut(section).flags =
        cranelift_object::object::SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | elf::SHF_WRITE).into() };
    let offset = product.object.append_section_data(section, &[0; 8], 8);
    let flags =
        RelocationFlags::Generic { kind: RelocationKind::Absolute, encoding: RelocationEncoding::Generic, size: 64 };
    let relocation = Relocation { offset, symbol, addend: 0, flags };
    product.object.add_relocation(section, relocation).map_err(failure(constructor.op))
}
