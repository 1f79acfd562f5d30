//! Judges what MLIR's importer would drop without a word. `skewer-to-ssa` judges all that it keeps.

use std::ffi::c_void;

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core as c_api;
use inkwell::llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};
use inkwell::module::Module;
use mlir_sys::MlirStringRef;
use skewer_framework::SourcePosition;
use skewer_lower::Fate;

/// What the bridge has found.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[allow(dead_code, reason = "the bridge makes them")]
enum Kind {
    CallAttribute,
    ValueAttribute,
    /// Its name is LLVM's number for it.
    Convention,
    Bundle,
    /// Metadata on a function or a global.
    Attachment,
    Property,
    ModuleFlag,
}

type Visitor = unsafe extern "C" fn(*mut c_void, Kind, MlirStringRef, MlirStringRef, LLVMValueRef, LLVMValueRef);

unsafe extern "C" {
    fn skewerListLlvm(module: LLVMModuleRef, visitor: Visitor, data: *mut c_void);
}

/// C, fast, cold, preserve_most, preserve_all, System V, Win64 and regcall. MLIR cannot even hold some of the others.
const CONVENTIONS: [&str; 8] = ["0", "8", "9", "14", "15", "78", "79", "92"];
/// Debugging information, profiles and promises.
const HARMLESS_ATTACHMENTS: [&str; 8] =
    ["annotation", "callback", "dbg", "guid", "prof", "section_prefix", "type", "vcall_visibility"];

/// Something that the module cannot be compiled with.
pub(super) struct Refusal {
    pub message: String,
    /// The function or the global that has it.
    pub owner: Option<String>,
    /// Where a call has it, if debugging information says so.
    pub position: Option<SourcePosition>,
}

#[derive(Default)]
struct Audit {
    refusal: Option<Refusal>,
    /// The functions with a call that only its own attribute says to return twice.
    reentered: Vec<String>,
}

fn is_acceptable(kind: Kind, name: &str, value: &str) -> bool {
    match kind {
        // What shapes a function's code asks nothing of a call.
        Kind::CallAttribute => Fate::of_function_attribute(name, value) != Fate::Refused,
        Kind::ValueAttribute => Fate::of_value_attribute(name) != Fate::Refused,
        Kind::Convention => CONVENTIONS.contains(&name),
        Kind::Attachment => HARMLESS_ATTACHMENTS.contains(&name),
        Kind::ModuleFlag => value == "0" || Fate::of_module_flag(name) != Fate::Refused,
        Kind::Bundle | Kind::Property => false,
    }
}

fn describe(kind: Kind, name: &str) -> String {
    match kind {
        Kind::CallAttribute | Kind::Property => format!("the attribute '{name}'"),
        Kind::ValueAttribute => format!("the argument or result attribute '{name}'"),
        Kind::Convention => format!("the calling convention 'cc {name}'"),
        Kind::Bundle => format!("the operand bundle '{name}'"),
        Kind::Attachment => format!("the metadata '!{name}'"),
        Kind::ModuleFlag => format!("the flag '{name}'"),
    }
}

/// # Safety
/// `start` points to `length` bytes, unless that is zero.
unsafe fn text(start: *const std::ffi::c_char, length: usize) -> String {
    // SAFETY: the caller's promise.
    let bytes = if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), length) } };
    String::from_utf8_lossy(bytes).into_owned()
}

/// # Safety
/// `value` is a live value.
unsafe fn name_of(value: LLVMValueRef) -> String {
    let mut length = 0;
    // SAFETY: the caller's promise.
    unsafe { text(c_api::LLVMGetValueName2(value, &mut length), length) }
}

/// # Safety
/// `call` is a live instruction.
unsafe fn position_of(call: LLVMValueRef) -> Option<SourcePosition> {
    let mut length = 0;
    // SAFETY: the caller's promise.
    unsafe {
        let (line, column) = (c_api::LLVMGetDebugLocLine(call), c_api::LLVMGetDebugLocColumn(call));
        (line > 0).then(|| SourcePosition {
            file: text(c_api::LLVMGetDebugLocFilename(call, &mut length), length as usize),
            line,
            column,
        })
    }
}

/// # Safety
/// `call` is a live call.
unsafe fn has_callee_that_returns_twice(call: LLVMValueRef) -> bool {
    let kind = inkwell::attributes::Attribute::get_named_enum_kind_id("returns_twice");
    // SAFETY: the caller's promise.
    unsafe {
        let callee = c_api::LLVMIsAFunction(c_api::LLVMGetCalledValue(call));
        !callee.is_null()
            && !c_api::LLVMGetEnumAttributeAtIndex(callee, inkwell::llvm_sys::LLVMAttributeFunctionIndex, kind)
                .is_null()
    }
}

unsafe extern "C" fn visit(
    data: *mut c_void,
    kind: Kind,
    name: MlirStringRef,
    value: MlirStringRef,
    owner: LLVMValueRef,
    call: LLVMValueRef,
) {
    // SAFETY: `data` is the audit that `check` lent to the bridge, and the rest is alive during this call.
    unsafe {
        let (audit, name) = (&mut *data.cast::<Audit>(), text(name.data, name.length));
        if kind == Kind::CallAttribute && name == "returns_twice" && !has_callee_that_returns_twice(call) {
            audit.reentered.push(name_of(owner));
        }
        if audit.refusal.is_some() || is_acceptable(kind, &name, &text(value.data, value.length)) {
            return;
        }
        let owner = (!owner.is_null()).then(|| name_of(owner));
        let subject = match &owner {
            None => "the module".into(),
            Some(owner) if call.is_null() => format!("'{owner}'"),
            Some(owner) => format!("a call in '{owner}'"),
        };
        let message = format!("{subject} has {}, which is not supported", describe(kind, &name));
        audit.refusal =
            Some(Refusal { message, owner, position: if call.is_null() { None } else { position_of(call) } });
    }
}

/// Refuses `module` if it would lose a meaning, and restates what can be kept in a form that the importer keeps.
pub(super) fn check(module: &Module<'_>, target: &str) -> Result<(), Refusal> {
    let (triple, layout) = (module.get_triple(), module.get_data_layout().as_str().to_string_lossy().into_owned());
    let unplaced = |message| Refusal { message, owner: None, position: None };
    skewer_lower::check_target(&triple.as_str().to_string_lossy(), &layout, target).map_err(unplaced)?;
    let mut audit = Audit::default();
    // SAFETY: the module has been verified, and `visit` takes `data` for what it is.
    unsafe { skewerListLlvm(module.as_mut_ptr(), visit, (&raw mut audit).cast()) };
    if let Some(refusal) = audit.refusal {
        return Err(refusal);
    }
    let mark = module.get_context().create_string_attribute(skewer_lower::CALLS_RETURN_TWICE, "");
    for function in audit.reentered.iter().filter_map(|name| module.get_function(name)) {
        function.add_attribute(AttributeLoc::Function, mark);
    }
    spell_out_labels(module)
}

/// A leading byte 1 tells LLVM to write the rest of a name as it is, which for ELF it does anyway.
fn spell_out_labels(module: &Module<'_>) -> Result<(), Refusal> {
    for symbol in module.get_functions().map(|function| function.as_global_value()).chain(module.get_globals()) {
        let name = symbol.get_name().to_string_lossy().into_owned();
        let Some(label) = name.strip_prefix('\u{1}').filter(|label| !label.starts_with("llvm.")) else { continue };
        symbol.set_name(label);
        if symbol.get_name().to_bytes() != label.as_bytes() {
            return Err(Refusal {
                message: format!("two symbols are both called '{label}'"),
                owner: Some(name),
                position: None,
            });
        }
    }
    Ok(())
}
