//! Functions' declarations, globals and constructors.

use std::ffi::CString;

use inkwell::ThreadLocalMode;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::{FlagBehavior, Linkage};
use inkwell::values::{BasicValue, FunctionValue, GlobalValue, PointerValue};
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Failed, Op, match_op};
use skewer_ssa::{self as ssa, Abi, Placement};

use super::Translation;
use super::data::{contents, move_out_of_the_way};
use super::placement::Kept;
use crate::emit::{Emitter, Val, built};

/// Functions start on a cache line, so that a loop's speed does not depend on the functions before it.
const FUNCTION_ALIGNMENT: u32 = 64;
/// Code reaches data by 32-bit offsets. In a module with more data than this, it reads each address from memory.
const NEAR_BYTES: u64 = 1 << 30;
/// Unless this flag is zero, LLVM takes the C library's stack canary to be near the code.
const DIRECT_ACCESS: &str = "direct-access-external-data";
const ASYNCHRONOUS_UNWIND_TABLES: u64 = 2;
/// Those of LLVM's own attributes with no value that a function may ask for.
const FLAGS: [&str; 8] = [
    "nobuiltin",
    "nocf_check",
    "noimplicitfloat",
    "noredzone",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
];

/// What a caller must know of a function.
#[derive(Default)]
pub struct Convention {
    /// For a variadic function, how many arguments come before the `...`.
    pub fixed: Option<usize>,
    pub abi: Abi,
    pub is_defined: bool,
}

pub struct Symbols<'llvm, 'ir> {
    symbols: FxHashMap<&'ir str, GlobalValue<'llvm>>,
    thread_locals: FxHashSet<&'ir str>,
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

impl<'ir> Translation<'_, 'ir> {
    fn includes(&self, item: Op<'ir>) -> bool {
        self.part.is_none_or(|part| part.contains(&item))
    }

    /// The linkage and the placement of `item` in this object. Parts reach each other's internal symbols as hidden ones.
    fn binding(&self, item: Op<'ir>, own: ssa::Linkage, is_definition: bool) -> (Linkage, Placement<'ir>) {
        let mut placement = Placement::of(item);
        if is_definition && !self.includes(item) {
            (Linkage::External, Placement::default())
        } else if own == ssa::Linkage::Internal && self.part.is_some() {
            placement.visibility = Some(ssa::Visibility::Hidden);
            (Linkage::External, placement)
        } else {
            (linkage(own, is_definition), placement)
        }
    }
}

impl<'llvm> Emitter<'_, 'llvm> {
    pub(super) fn find_symbol(&self, name: &str) -> Option<GlobalValue<'llvm>> {
        let function = self.module.get_function(name).map(FunctionValue::as_global_value);
        function.or_else(|| self.module.get_global(name)).or_else(|| self.find_alias(name))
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
        add(self.numbered("uwtable", ASYNCHRONOUS_UNWIND_TABLES));
        for (key, value) in [("probe-stack", "inline-asm")].iter().chain(attributes) {
            add(self.context.create_string_attribute(key, value));
        }
    }

    /// Adds the attributes that `source` asks for by name.
    fn forward_attributes(&self, function: FunctionValue<'llvm>, source: Op<'_>) -> Result<(), Failed> {
        let add = |attribute| function.add_attribute(AttributeLoc::Function, attribute);
        for (name, value) in ssa::llvm_attributes(source) {
            if name.starts_with("ssp") && self.module.get_flag(DIRECT_ACCESS).is_none() {
                self.module.add_basic_value_flag(
                    DIRECT_ACCESS,
                    FlagBehavior::Override,
                    self.context.i32_type().const_zero(),
                );
            }
            let value = value.as_str().unwrap_or_default();
            add(match (name, value.parse::<u64>()) {
                _ if Attribute::get_named_enum_kind_id(name) == 0 => self.context.create_string_attribute(name, value),
                ("alignstack", Ok(bytes @ ..=256)) if bytes.is_power_of_two() => self.numbered(name, bytes),
                _ if FLAGS.contains(&name) => self.flag(name),
                _ => return Err(source.error(format!("cannot have the attribute '{name}' with the value {value:?}"))),
            });
        }
        Ok(())
    }
}

impl<'llvm, 'ir> Symbols<'llvm, 'ir> {
    /// Adds all of `module` but the functions' bodies.
    pub fn declare(
        emit: &Emitter<'_, 'llvm>,
        module: Op<'ir>,
        translation: &Translation<'_, 'ir>,
    ) -> Result<Self, Failed> {
        let mut symbols = Self {
            symbols: FxHashMap::default(),
            thread_locals: FxHashSet::default(),
            far: FxHashMap::default(),
            conventions: FxHashMap::default(),
            bodies: Vec::new(),
        };
        let (mut globals, mut aliases, mut constructors) = (Vec::new(), Vec::new(), Vec::new());
        let mut kept = Kept::default();
        for op in module.region(0).blocks().flat_map(|block| block.ops()) {
            match_op!(op {
                ssa::Func as function => symbols.declare_function(emit, function, translation, &mut kept)?,
                ssa::Global as global => globals.push((symbols.declare_global(emit, &global, translation, &mut kept)?, global)),
                ssa::Alias as alias => aliases.push(alias),
                ssa::Constructor as constructor => constructors.extend(translation.includes(op).then_some(constructor)),
                else => return Err(op.error("was not lowered to the ssa dialect")),
            });
        }
        if globals.iter().fold(0, |sum, (_, global)| global.size.saturating_add(sum)) > NEAR_BYTES {
            for (target, global) in globals.iter().filter(|(_, global)| !global.thread_local) {
                if translation.includes(global.op) {
                    move_out_of_the_way(*target, global);
                }
                symbols.reach_from_afar(emit, global.sym_name);
            }
        }
        for alias in &aliases {
            if translation.includes(alias.op) {
                symbols.declare_alias(emit, alias, &mut kept)?;
            } else {
                symbols.import_alias(emit, alias)?;
            }
        }
        for (target, global) in
            globals.iter().filter(|(_, global)| global.data.is_some() && translation.includes(global.op))
        {
            target.set_initializer(&contents(emit, global, |name| symbols.constant_address(name, global.op))?);
        }
        for constructor in &constructors {
            emit.list_constructor(constructor, symbols.symbol(constructor.function.0, constructor.op)?, &mut kept);
        }
        emit.list_kept(&kept);
        emit.add_flags(module)?;
        Ok(symbols)
    }

    fn declare_function(
        &mut self,
        emit: &Emitter<'_, 'llvm>,
        function: ssa::Func<'ir>,
        translation: &Translation<'_, 'ir>,
        kept: &mut Kept<'llvm>,
    ) -> Result<(), Failed> {
        let (op, is_defined) = (function.op, function.body.entry().is_some());
        let (inputs, results) = function.function_type.as_function().unwrap_or_default();
        let fixed = function.variadic.then_some(inputs.len());
        let (abi, (linkage, placement)) = (Abi::of(op), translation.binding(op, function.linkage, is_defined));
        let name = llvm_name(function.sym_name, op)?;
        let sym_name = function.sym_name;
        let symbol = if let Some(earlier) = emit.earlier_symbol(&name, function.linkage, is_defined, op)? {
            earlier
        } else {
            let ty = emit.function_type(&inputs, &results, function.variadic, op)?;
            let target = emit.module.add_function(&name, ty, Some(linkage));
            emit.mark_signature(target, &abi, is_defined);
            emit.forward_attributes(target, op)?;
            emit.place(target.as_global_value(), &placement, kept);
            if is_defined && !translation.includes(op) {
                // Whatever its name, it is not the C library's function.
                target.add_attribute(AttributeLoc::Function, emit.flag("nobuiltin"));
            } else if is_defined {
                emit.mark_definition(target, translation.attributes);
                emit.place_contents(target.as_global_value(), &placement);
                let alignment = u32::try_from(placement.alignment.unwrap_or(1))
                    .map_err(|_| op.error("has too great an alignment"))?;
                target.as_global_value().set_alignment(alignment.max(FUNCTION_ALIGNMENT));
                self.bodies.push((function, target));
            }
            target.as_global_value()
        };
        self.symbols.insert(sym_name, symbol);
        self.conventions.insert(sym_name, Convention { fixed, abi, is_defined });
        Ok(())
    }

    fn declare_global(
        &mut self,
        emit: &Emitter<'_, 'llvm>,
        global: &ssa::Global<'ir>,
        translation: &Translation<'_, 'ir>,
        kept: &mut Kept<'llvm>,
    ) -> Result<GlobalValue<'llvm>, Failed> {
        let (op, is_defined) = (global.op, global.data.is_some());
        let name = llvm_name(global.sym_name, op)?;
        let target = if let Some(earlier) = emit.earlier_symbol(&name, global.linkage, is_defined, op)? {
            earlier
        } else {
            let null = emit.pointer_type().const_zero().into_pointer_value();
            let target = emit.module.add_global(contents(emit, global, |_| Ok(null))?.get_type(), None, &name);
            let (linkage, placement) = translation.binding(op, global.linkage, is_defined);
            target.set_linkage(linkage);
            emit.place(target, &placement, kept);
            if is_defined {
                emit.place_contents(target, &placement);
            }
            if placement.is_common && is_defined && !global.thread_local {
                target.set_linkage(Linkage::Common);
            }
            // Constants precede the variables in memory, so a huge one would put those out of reach.
            target.set_constant(global.constant && global.size <= NEAR_BYTES);
            target.set_alignment(global.alignment.try_into().map_err(|_| op.error("has too great an alignment"))?);
            target.set_thread_local_mode(global.thread_local.then_some(ThreadLocalMode::GeneralDynamicTLSModel));
            target
        };
        self.symbols.insert(global.sym_name, target);
        if global.thread_local {
            self.thread_locals.insert(global.sym_name);
        }
        Ok(target)
    }

    fn declare_alias(
        &mut self,
        emit: &Emitter<'_, 'llvm>,
        alias: &ssa::Alias<'ir>,
        kept: &mut Kept<'llvm>,
    ) -> Result<(), Failed> {
        let (op, target) = (alias.op, self.symbol(alias.target.0, alias.op)?);
        let address = emit.constant_offset(target.as_pointer_value(), alias.offset);
        let name = CString::new(llvm_name(alias.sym_name, op)?).expect("the name holds no zero byte");
        let symbol = match self.conventions.contains_key(alias.target.0) {
            true => emit.alias(&name, emit.context.void_type().fn_type(&[], false), address),
            false => emit.alias(&name, emit.zero_bytes(alias.size).get_type(), address),
        };
        symbol.set_linkage(linkage(alias.linkage, true));
        emit.place(symbol, &Placement::of(op), kept);
        self.symbols.insert(alias.sym_name, symbol);
        if self.thread_locals.contains(alias.target.0) {
            symbol.set_thread_local_mode(Some(ThreadLocalMode::GeneralDynamicTLSModel));
            self.thread_locals.insert(alias.sym_name);
        } else if self.far.contains_key(alias.target.0) {
            self.reach_from_afar(emit, alias.sym_name);
        }
        Ok(())
    }

    fn import_alias(&mut self, emit: &Emitter<'_, 'llvm>, alias: &ssa::Alias<'ir>) -> Result<(), Failed> {
        // An array of no bytes says nothing of the size.
        let symbol = emit.module.add_global(emit.zero_bytes(0).get_type(), None, &llvm_name(alias.sym_name, alias.op)?);
        self.symbols.insert(alias.sym_name, symbol);
        if self.thread_locals.contains(alias.target.0) {
            symbol.set_thread_local_mode(Some(ThreadLocalMode::GeneralDynamicTLSModel));
            self.thread_locals.insert(alias.sym_name);
        }
        Ok(())
    }

    fn reach_from_afar(&mut self, emit: &Emitter<'_, 'llvm>, name: &'ir str) {
        let slot = emit.private_global(self.symbols[name].as_pointer_value(), "address");
        slot.set_externally_initialized(true);
        self.far.insert(name, slot);
    }

    fn symbol(&self, name: &str, user: Op<'_>) -> Result<GlobalValue<'llvm>, Failed> {
        self.symbols.get(name).copied().ok_or_else(|| user.error(format!("names '{name}', which is not declared")))
    }

    pub fn constant_address(&self, name: &str, user: Op<'_>) -> Result<PointerValue<'llvm>, Failed> {
        self.symbol(name, user).map(GlobalValue::as_pointer_value)
    }

    /// The address of a symbol, as the current thread sees it.
    pub fn address(&self, emit: &Emitter<'_, 'llvm>, name: &str, user: Op<'_>) -> Result<Val<'llvm>, Failed> {
        Ok(if self.thread_locals.contains(name) {
            emit.lanewise("llvm.threadlocal.address", &[self.constant_address(name, user)?.into()])
        } else if let Some(slot) = self.far.get(name) {
            built(emit.builder.build_load(emit.pointer_type(), slot.as_pointer_value(), ""))
        } else {
            self.constant_address(name, user)?.into()
        })
    }
}
