//! Functions' declarations, globals and constructors.

use inkwell::ThreadLocalMode;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Linkage;
use inkwell::values::{BasicValue, FunctionValue, GlobalValue, PointerValue};
use rustc_hash::FxHashMap;
use skewer_framework::{Attr, Failed, Op, match_op};
use skewer_ssa as ssa;

use super::call::{Marks, marks};
use crate::emit::{Emitter, Val, built};

/// Functions start on a cache line, so that a loop's speed does not depend on the functions before it.
const FUNCTION_ALIGNMENT: u32 = 64;
/// Code reaches data by 32-bit offsets. In a module with more data than this, it reads each address from memory.
const NEAR_BYTES: u64 = 1 << 30;
const KEPT_GLOBALS: &str = "llvm.compiler.used";
const ASYNCHRONOUS_UNWIND_TABLES: u64 = 2;

/// What a caller must know of a function.
#[derive(Default)]
pub struct Convention {
    /// For a variadic function, how many arguments come before the `...`.
    pub fixed: Option<usize>,
    pub arguments: Vec<Marks>,
    pub is_defined: bool,
}

pub struct Symbols<'llvm, 'ir> {
    addresses: FxHashMap<&'ir str, PointerValue<'llvm>>,
    thread_locals: FxHashMap<&'ir str, GlobalValue<'llvm>>,
    /// For data that may be far from the code, a variable nearby that holds its address.
    far: FxHashMap<&'ir str, GlobalValue<'llvm>>,
    pub conventions: FxHashMap<&'ir str, Convention>,
    pub bodies: Vec<(ssa::Func<'ir>, FunctionValue<'llvm>)>,
}

/// LLVM keeps names that start with `llvm.` for itself. It drops a leading byte 1 when it writes a name.
fn llvm_name(name: &str, op: Op<'_>) -> Result<String, Failed> {
    if name.is_empty() || name.contains('\0') || name.starts_with(".L") {
        return Err(op.error("has a name that a symbol in an object file cannot have"));
    }
    Ok(if name.starts_with("llvm.") || name.starts_with('\u{1}') { format!("\u{1}{name}") } else { name.into() })
}

fn linkage(linkage: ssa::Linkage, is_defined: bool) -> Linkage {
    match linkage {
        ssa::Linkage::Internal => Linkage::Internal,
        ssa::Linkage::External => Linkage::External,
        ssa::Linkage::Weak if is_defined => Linkage::WeakAny,
        ssa::Linkage::Weak => Linkage::ExternalWeak,
    }
}

impl<'llvm> Emitter<'_, 'llvm> {
    pub(super) fn find_symbol(&self, name: &str) -> Option<GlobalValue<'llvm>> {
        self.module.get_function(name).map(FunctionValue::as_global_value).or_else(|| self.module.get_global(name))
    }

    /// The symbol that a declaration refers to, if the LLVM module had it before.
    fn earlier_symbol(
        &self,
        name: &str,
        linkage: ssa::Linkage,
        is_defined: bool,
        op: Op<'_>,
    ) -> Result<Option<GlobalValue<'llvm>>, Failed> {
        match self.find_symbol(name) {
            Some(_) if is_defined && linkage != ssa::Linkage::Internal => {
                Err(op.error("defines a symbol that the LLVM module has already"))
            }
            earlier => Ok(earlier.filter(|_| !is_defined)),
        }
    }

    pub(super) fn private_global(&self, value: impl BasicValue<'llvm>, name: &str) -> GlobalValue<'llvm> {
        let global = self.module.add_global(value.as_basic_value_enum().get_type(), None, name);
        global.set_linkage(Linkage::Private);
        global.set_initializer(&value);
        global
    }

    fn mark_definition(&self, function: FunctionValue<'llvm>, attributes: &[(&str, &str)]) {
        let add = |attribute| function.add_attribute(AttributeLoc::Function, attribute);
        // An access to address zero then faults, where otherwise the code around it might vanish.
        add(self.flag("null_pointer_is_valid"));
        add(self
            .context
            .create_enum_attribute(Attribute::get_named_enum_kind_id("uwtable"), ASYNCHRONOUS_UNWIND_TABLES));
        for (key, value) in [("probe-stack", "inline-asm")].iter().chain(attributes) {
            add(self.context.create_string_attribute(key, value));
        }
        function.as_global_value().set_alignment(FUNCTION_ALIGNMENT);
    }
}

/// The pointers in a global's data, as offsets, symbols and addends, in order.
fn pointers<'ir>(global: &ssa::Global<'ir>) -> Result<Vec<(u64, &'ir str, i64)>, Failed> {
    let read = |pointer: &Attr<'ir>| {
        let [offset, symbol, addend] = pointer.as_array()?[..] else { return None };
        Some((offset.as_unsigned()?, symbol.as_symbol()?, addend.as_int()?))
    };
    let mut pointers: Vec<_> = global.pointers.iter().flatten().map_while(read).collect();
    pointers.sort_unstable();
    let is_whole = pointers.len() == global.pointers.as_ref().map_or(0, Vec::len);
    if is_whole && pointers.windows(2).all(|pair| pair[0].0 + 8 <= pair[1].0) {
        Ok(pointers)
    } else {
        Err(global.op.error("has pointers that overlap or cannot be read"))
    }
}

impl<'llvm, 'ir> Symbols<'llvm, 'ir> {
    /// Adds all of `module` but the functions' bodies.
    pub fn declare(emit: &Emitter<'_, 'llvm>, module: Op<'ir>, attributes: &[(&str, &str)]) -> Result<Self, Failed> {
        let mut symbols = Self {
            addresses: FxHashMap::default(),
            thread_locals: FxHashMap::default(),
            far: FxHashMap::default(),
            conventions: FxHashMap::default(),
            bodies: Vec::new(),
        };
        let (mut globals, mut constructors) = (Vec::new(), Vec::new());
        for op in module.region(0).blocks().flat_map(|block| block.ops()) {
            match_op!(op {
                ssa::Func as function => symbols.declare_function(emit, function, attributes)?,
                ssa::Global as global => globals.push((symbols.declare_global(emit, &global)?, global)),
                ssa::Constructor as constructor => constructors.push(constructor),
                else => return Err(op.error("was not lowered to the ssa dialect")),
            });
        }
        globals.retain(|(_, global)| global.data.is_some());
        let is_far = globals.iter().fold(0, |sum, (_, global)| global.size.saturating_add(sum)) > NEAR_BYTES;
        for (target, global) in &globals {
            target.set_initializer(&contents(emit, global, |name| symbols.constant_address(name, global.op))?);
            if is_far && !global.thread_local {
                let slot = emit.private_global(target.as_pointer_value(), "address");
                slot.set_externally_initialized(true);
                symbols.far.insert(global.sym_name, slot);
            }
        }
        symbols.list_constructors(emit, &constructors)?;
        Ok(symbols)
    }

    fn declare_function(
        &mut self,
        emit: &Emitter<'_, 'llvm>,
        function: ssa::Func<'ir>,
        attributes: &[(&str, &str)],
    ) -> Result<(), Failed> {
        let (op, is_defined) = (function.op, function.body.entry().is_some());
        let (inputs, results) = function.function_type.as_function().unwrap_or_default();
        let fixed = function.variadic.then_some(inputs.len());
        let arguments = marks(op, "arg_attrs");
        let name = llvm_name(function.sym_name, op)?;
        let sym_name = function.sym_name;
        let symbol = if let Some(earlier) = emit.earlier_symbol(&name, function.linkage, is_defined, op)? {
            earlier
        } else {
            let ty = emit.function_type(&inputs, &results, function.variadic, op)?;
            let target = emit.module.add_function(&name, ty, Some(linkage(function.linkage, is_defined)));
            if is_defined {
                emit.mark_definition(target, attributes);
                emit.mark_signature(target, &arguments, marks(op, "res_attrs").first());
                self.bodies.push((function, target));
            }
            target.as_global_value()
        };
        self.addresses.insert(sym_name, symbol.as_pointer_value());
        self.conventions.insert(sym_name, Convention { fixed, arguments, is_defined });
        Ok(())
    }

    fn declare_global(
        &mut self,
        emit: &Emitter<'_, 'llvm>,
        global: &ssa::Global<'ir>,
    ) -> Result<GlobalValue<'llvm>, Failed> {
        let (op, is_defined) = (global.op, global.data.is_some());
        let name = llvm_name(global.sym_name, op)?;
        let target = if let Some(earlier) = emit.earlier_symbol(&name, global.linkage, is_defined, op)? {
            earlier
        } else {
            let null = emit.pointer_type().const_zero().into_pointer_value();
            let target = emit.module.add_global(contents(emit, global, |_| Ok(null))?.get_type(), None, &name);
            target.set_linkage(linkage(global.linkage, is_defined));
            // Constants precede the variables in memory, so a huge one of zeros would put those out of reach.
            target.set_constant(global.constant && global.size <= NEAR_BYTES);
            target.set_alignment(global.alignment.try_into().map_err(|_| op.error("has too great an alignment"))?);
            target.set_thread_local_mode(global.thread_local.then_some(ThreadLocalMode::GeneralDynamicTLSModel));
            target
        };
        self.addresses.insert(global.sym_name, target.as_pointer_value());
        if global.thread_local {
            self.thread_locals.insert(global.sym_name, target);
        }
        Ok(target)
    }

    /// A code generator made through LLVM's C API would put `llvm.global_ctors` in the obsolete `.ctors`.
    fn list_constructors(
        &self,
        emit: &Emitter<'_, 'llvm>,
        constructors: &[ssa::Constructor<'ir>],
    ) -> Result<(), Failed> {
        let mut entries = Vec::new();
        for constructor in constructors {
            if emit.module.get_global(KEPT_GLOBALS).is_some() {
                return Err(constructor.op.error(format!("cannot join an LLVM module that has {KEPT_GLOBALS}")));
            }
            let entry = emit.private_global(self.constant_address(constructor.function.0, constructor.op)?, "entry");
            let list = if constructor.at_exit { "fini" } else { "init" };
            entry.set_section(Some(&format!(".{list}_array.{:05}", constructor.priority)));
            entry.set_alignment(8);
            entries.push(entry.as_pointer_value());
        }
        if let Some(first) = entries.first() {
            let kept = emit.private_global(first.get_type().const_array(&entries), KEPT_GLOBALS);
            kept.set_linkage(Linkage::Appending);
            kept.set_section(Some("llvm.metadata"));
        }
        Ok(())
    }

    pub fn constant_address(&self, name: &str, user: Op<'_>) -> Result<PointerValue<'llvm>, Failed> {
        self.addresses.get(name).copied().ok_or_else(|| user.error(format!("names '{name}', which is not declared")))
    }

    /// The address of a symbol, as the current thread sees it.
    pub fn address(&self, emit: &Emitter<'_, 'llvm>, name: &str, user: Op<'_>) -> Result<Val<'llvm>, Failed> {
        Ok(if let Some(variable) = self.thread_locals.get(name) {
            emit.lanewise("llvm.threadlocal.address", &[variable.as_pointer_value().into()])
        } else if let Some(slot) = self.far.get(name) {
            built(emit.builder.build_load(emit.pointer_type(), slot.as_pointer_value(), ""))
        } else {
            self.constant_address(name, user)?.into()
        })
    }
}

/// A packed struct of the runs of bytes, the pointers and the zeros that make up a global.
fn contents<'llvm>(
    emit: &Emitter<'_, 'llvm>,
    global: &ssa::Global<'_>,
    address: impl Fn(&str) -> Result<PointerValue<'llvm>, Failed>,
) -> Result<Val<'llvm>, Failed> {
    let data = global.data.unwrap_or_default();
    let bytes = |start: u64, end: u64| {
        let given = &data[data.len().min(start as usize)..data.len().min(end as usize)];
        let zeros = end - start - given.len() as u64;
        let given = (!given.is_empty()).then(|| emit.context.const_string(given, false).into());
        given.into_iter().chain((zeros > 0).then(|| emit.zero_bytes(zeros)))
    };
    let (mut fields, mut done) = (Vec::new(), 0);
    for (offset, symbol, addend) in pointers(global)? {
        fields.extend(bytes(done, offset));
        fields.push(emit.constant_offset(address(symbol)?, addend).into());
        done = offset + 8;
    }
    fields.extend(bytes(done, global.size.max(1)));
    Ok(emit.context.const_struct(&fields, true).into())
}
