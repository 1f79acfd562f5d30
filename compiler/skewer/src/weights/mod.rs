//! Keeps large constants out of the back ends.
//!
//! Once the passes that read constants have run, each large private one is taken out of the module, which from then on
//! only names it. The loader gives the code its address. A constant that `text` has lifted is never copied at all.

mod blob;
mod text;

use std::ffi::c_void;
use std::sync::Arc;

use mlir_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Attr, AttrValue, Builder, Failed, Host, Op, melior};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::memref;

pub(crate) use self::blob::Blob;
pub(crate) use self::text::{Lifted, lift};
use crate::session::Session;
use crate::signature::{symbol_name, top_level};

/// A smaller constant stays in the module, where a back end may fold it and it fills no pages of its own.
const LEAST_BYTES: usize = 16 << 10;

unsafe extern "C" {
    fn skewerElementBytes(attribute: MlirAttribute) -> MlirStringRef;
    fn skewerLendResource(context: MlirContext, name: MlirStringRef, bytes: MlirStringRef, alignment: usize);
}

/// A large constant, with the name of its symbol or its resource.
pub(crate) struct Weight {
    pub name: String,
    pub blob: Arc<Blob>,
}

/// # Safety
/// `bytes` outlive the context, or the next such call for `name`.
unsafe fn lend(context: MlirContext, name: &str, bytes: &[u8]) {
    let bytes = MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() };
    // SAFETY: the caller's promise.
    unsafe { skewerLendResource(context, melior::StringRef::new(name).to_raw(), bytes, Blob::ALIGNMENT) };
}

/// Gives the resources their contents, after the text has been parsed.
///
/// # Safety
/// `host` has parsed nothing else, and does not outlive `resources`.
pub(crate) unsafe fn lend_all(resources: &[Weight], host: &Host) {
    for Weight { name, blob } in resources {
        // SAFETY: the caller's promise.
        unsafe { lend(host.context().to_raw(), name, blob.bytes()) };
    }
}

/// Where MLIR keeps the elements of `attribute`; empty if it has none.
///
/// # Safety
/// The result is dropped before the attribute's context, and before what was lent to that.
unsafe fn element_bytes<'context>(attribute: MlirAttribute) -> &'context [u8] {
    // SAFETY: the caller's promise.
    unsafe {
        let MlirStringRef { data, length } = skewerElementBytes(attribute);
        if length == 0 { &[] } else { std::slice::from_raw_parts(data.cast(), length) }
    }
}

/// Frees the lifted constants that no op holds any more, such as those that have been packed.
fn free_unused(session: &mut Session<'_>) {
    unsafe extern "C" fn note(op: MlirOperation, used: *mut c_void) -> MlirWalkResult {
        // SAFETY: `used` is the set below, and only addresses are kept.
        unsafe {
            let attributes = (0..mlirOperationGetNumAttributes(op)).map(|at| mlirOperationGetAttribute(op, at));
            let addresses = attributes.map(|named| element_bytes(named.attribute).as_ptr());
            (*used.cast::<FxHashSet<*const u8>>()).extend(addresses);
        }
        MlirWalkResult_MlirWalkResultAdvance
    }
    let (root, mut used) = (session.root, FxHashSet::<*const u8>::default());
    // SAFETY: the module is alive. A resource is made empty before its bytes go.
    unsafe {
        mlirOperationWalk(root, Some(note), (&raw mut used).cast(), MlirWalkOrder_MlirWalkPreOrder);
        for unused in session.resources.extract_if(.., |it| !used.contains(&it.blob.bytes().as_ptr())) {
            lend(mlirOperationGetContext(root), &unused.name, &[]);
        }
    }
}

/// The initial value of each op at the top of `module`.
///
/// # Safety
/// As for [`element_bytes`].
unsafe fn initial_values<'context>(module: MlirOperation) -> Vec<&'context [u8]> {
    let (mut values, name) = (Vec::new(), melior::StringRef::new("initial_value").to_raw());
    // SAFETY: a module has one block, and the caller promises the rest.
    unsafe {
        let mut op = mlirBlockGetFirstOperation(mlirRegionGetFirstBlock(mlirOperationGetRegion(module, 0)));
        while !op.ptr.is_null() {
            values.push(element_bytes(mlirOperationGetAttributeByName(op, name)));
            op = mlirOperationGetNextInBlock(op);
        }
    }
    values
}

/// Whether `op` is a private constant buffer, and `bytes` its elements as memory holds them.
fn is_buffer_of(op: Op<'_>, bytes: &[u8]) -> bool {
    let size = |global: memref::Global<'_>| {
        let element = global.ty.element();
        let bits = element.bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64) && element.shape().is_none())?;
        let mut extents = global.ty.shape()?.into_iter();
        extents.try_fold(bits as usize / 8, |size, extent| size.checked_mul(extent? as usize))
    };
    let is_ours = |global: &memref::Global<'_>| global.constant && global.sym_visibility == Some("private");
    op.cast().filter(is_ours).and_then(size) == Some(bytes.len())
}

/// The bytes of `op`, if it is a private constant string with no place of its own. Packed weights are such.
fn string_of(op: Op<'_>) -> Option<&[u8]> {
    let bytes = op.attr("value").filter(|_| op.name() == "llvm.mlir.global")?.as_bytes()?;
    let is_placed =
        ["section", "comdat", "thread_local_", "externally_initialized"].iter().any(|it| op.attr(it).is_some());
    let is_private = || {
        matches!(
            &*op.attr("linkage").map(|it| it.to_string()).unwrap_or_default(),
            "#llvm.linkage<internal>" | "#llvm.linkage<private>"
        )
    };
    (op.attr("constant").is_some() && !is_placed && is_private()).then_some(bytes)
}

/// Takes the weights out of the module. They stay definitions, so that passes still know that no two overlap.
pub(crate) fn detach(session: &mut Session<'_>) -> Result<Vec<Weight>, Failed> {
    if !session.resources.is_empty() {
        free_unused(session);
    }
    let lifted: FxHashMap<*const u8, &Arc<Blob>> =
        session.resources.iter().map(|it| (it.blob.bytes().as_ptr(), &it.blob)).collect();
    // SAFETY: the session's context and resources outlive this function.
    let values = unsafe { initial_values(session.root) };
    session.ir.edit(|module, builder| {
        // An alias needs its target in the same object.
        let is_aliased = top_level(module).any(|op| matches!(op.name(), "llvm.mlir.alias" | "ssa.alias"));
        let (mut weights, context) = (Vec::new(), module.context());
        for (op, elements) in top_level(module).zip(values).filter(|_| !is_aliased) {
            let (bytes, attribute, blank) = match string_of(op) {
                Some(bytes) if bytes.len() >= LEAST_BYTES => (bytes, "value", context.parse_attr("#llvm.zero")),
                None if elements.len() >= LEAST_BYTES && is_buffer_of(op, elements) => {
                    (elements, "initial_value", Some(context.unit_attr()))
                }
                _ => continue,
            };
            let is_aligned = op.attr("alignment").and_then(Attr::as_unsigned) <= Some(Blob::ALIGNMENT as u64);
            let Some(name) = symbol_name(op).filter(|_| is_aligned) else { continue };
            let blob = match lifted.get(&bytes.as_ptr()) {
                Some(&blob) => blob.clone(),
                None => Arc::new(Blob::copy_of(bytes).map_err(|error| op.error(format!("has no room: {error}")))?),
            };
            builder.set_attr(op, attribute, blank);
            weights.push(Weight { name: name.into(), blob });
        }
        Ok(weights)
    })
}

/// Turns what is left of `weights` in a module of `ssa` ops into declarations.
pub(crate) fn import<'ir>(module: Op<'ir>, builder: &mut Builder<'ir>, weights: &[Weight]) {
    let names: FxHashSet<&str> = weights.iter().map(|weight| weight.name.as_str()).collect();
    for global in top_level(module).filter_map(Op::cast::<ssa::Global<'ir>>) {
        if names.contains(global.sym_name) {
            builder.set_attr(global.op, "data", None);
            builder.set_attr(global.op, "linkage", Linkage::External.to_attr(module.context()));
        }
    }
}
