//! Keeps large constants out of the back ends.
//!
//! Once the passes that read constants have run, each large private one is taken out of the module, which from then on
//! only names it. The loader gives the code its address. A constant that `text` has lifted is never copied at all.
//! One that kernels read in another order is packed here, and its original is freed before the next is packed.

mod blob;
mod originals;
mod text;

use std::io;
use std::sync::Arc;

use mlir_sys::*;
use rustc_hash::FxHashSet;
use skewer_framework::{Attr, AttrValue, Builder, Failed, Host, Op, melior};
use skewer_ssa::{self as ssa, Linkage};
use skewer_tensors::Gather;
use skewer_upstream::{llvm, memref};

pub(crate) use self::blob::Blob;
use self::originals::Originals;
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

/// Where MLIR keeps the elements of the attribute `name` of each op at the top of `module`. Empty where there are none.
///
/// # Safety
/// The module is alive.
unsafe fn elements_at_top(module: MlirOperation, name: &str) -> Vec<*const [u8]> {
    let (mut values, name) = (Vec::new(), melior::StringRef::new(name).to_raw());
    // SAFETY: a module has one block, and the caller promises the rest.
    unsafe {
        let mut op = mlirBlockGetFirstOperation(mlirRegionGetFirstBlock(mlirOperationGetRegion(module, 0)));
        while !op.ptr.is_null() {
            let MlirStringRef { data, length } = skewerElementBytes(mlirOperationGetAttributeByName(op, name));
            values.push(if length == 0 { &[] } else { std::ptr::slice_from_raw_parts(data.cast::<u8>(), length) });
            op = mlirOperationGetNextInBlock(op);
        }
    }
    values
}

/// Whether `op` is a private constant buffer that takes so many bytes.
fn is_buffer_of(op: Op<'_>, bytes: usize) -> bool {
    let size = |global: memref::Global<'_>| {
        let element = global.ty.element();
        let bits = element.bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64) && element.shape().is_none())?;
        let mut extents = global.ty.shape()?.into_iter();
        extents.try_fold(bits as usize / 8, |size, extent| size.checked_mul(extent? as usize))
    };
    let is_ours = |global: &memref::Global<'_>| global.constant && global.sym_visibility == Some("private");
    op.cast().filter(is_ours).and_then(size) == Some(bytes)
}

/// The bytes of `op`, if it is a private constant string with no place of its own. Packed weights are such.
fn string_of(op: Op<'_>) -> Option<&[u8]> {
    let bytes = op.attr("value").filter(|_| op.name() == "llvm.mlir.global")?.as_bytes()?;
    let is_placed =
        ["section", "comdat", "thread_local_", "externally_initialized"].iter().any(|it| op.attr(it).is_some());
    let linkage = op.attr("linkage").and_then(llvm::Linkage::from_attr);
    let is_private = matches!(linkage, Some(llvm::Linkage::Internal | llvm::Linkage::Private));
    (op.attr("constant").is_some() && !is_placed && is_private).then_some(bytes)
}

/// Makes the packed constant that `skewer-prepare` has only described.
fn pack(global: Op<'_>, source: &[u8]) -> io::Result<Blob> {
    let order = global.attr(Gather::ORDER_ATTRIBUTE).and_then(Attr::as_ints);
    let misfit = || io::Error::other("its packed order does not fit its elements");
    let gather = order.and_then(|numbers| Gather::from_numbers(&numbers)).ok_or_else(misfit)?;
    Blob::new(gather.bytes(), |room| gather.fill(source, room).ok_or_else(misfit))
}

/// Takes the weights out of the module. They stay definitions, so that passes still know that no two overlap.
pub(crate) fn detach(session: &mut Session<'_>) -> Result<Vec<Weight>, Failed> {
    // SAFETY: the module is alive, and no pass runs before this function returns.
    let (mut originals, values, sources) = unsafe {
        let root = session.root;
        let originals = Originals::of(root, session.resources, session.owns_context);
        (originals, elements_at_top(root, "initial_value"), elements_at_top(root, Gather::SOURCE_ATTRIBUTE))
    };
    session.ir.edit(|module, builder| {
        let (mut weights, context) = (Vec::new(), module.context());
        let refuse = |op: Op<'_>, error: io::Error| op.error(format!("cannot be stored: {error}"));
        for (op, source) in top_level(module).zip(sources).filter(|(_, source)| !source.is_empty()) {
            let Some(name) = symbol_name(op).filter(|_| op.name() == "llvm.mlir.global") else { continue };
            // SAFETY: this op still holds the elements.
            let blob = pack(op, unsafe { &*source }).map_err(|error| refuse(op, error))?;
            builder.set_attr(op, Gather::SOURCE_ATTRIBUTE, None);
            builder.set_attr(op, Gather::ORDER_ATTRIBUTE, None);
            builder.set_attr(op, "linkage", llvm::Linkage::Internal.to_attr(context));
            builder.set_attr(op, "value", context.llvm_zero_attr());
            // SAFETY: it no longer does.
            unsafe { originals.release(source) };
            weights.push(Weight { name: name.into(), blob: blob.into() });
        }
        // An alias needs its target in the same object.
        if top_level(module).any(|op| matches!(op.name(), "llvm.mlir.alias" | "ssa.alias")) {
            return Ok(weights);
        }
        for (op, elements) in top_level(module).zip(values) {
            let is_aligned = op.attr("alignment").and_then(Attr::as_unsigned) <= Some(Blob::ALIGNMENT as u64);
            let Some(name) = symbol_name(op).filter(|_| is_aligned) else { continue };
            let blob = match string_of(op) {
                Some(bytes) if bytes.len() >= LEAST_BYTES => {
                    builder.set_attr(op, "value", context.llvm_zero_attr());
                    let copy = |offset, room: &mut [u8]| room.copy_from_slice(&bytes[offset..][..room.len()]);
                    Blob::in_pieces(bytes.len(), copy).map(Arc::new)
                }
                None if elements.len() >= LEAST_BYTES && is_buffer_of(op, elements.len()) => {
                    builder.set_attr(op, "initial_value", Some(context.unit_attr()));
                    // SAFETY: this op held the elements until just now.
                    unsafe { originals.take(elements) }
                }
                _ => continue,
            };
            weights.push(Weight { name: name.into(), blob: blob.map_err(|error| refuse(op, error))? });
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
