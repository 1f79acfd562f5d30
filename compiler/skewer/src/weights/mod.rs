//! Keeps large constants out of the back ends.
//!
//! Once the passes that read constants have run, each large private one is taken out of the module, which from then on
//! only names it. The loader gives the code its address. A constant that `text` has lifted is never copied at all.

mod blob;
mod text;

use std::sync::Arc;

use mlir_sys::*;
use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{AttrValue, Builder, Failed, Host, Op, melior};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::memref;

pub(crate) use self::blob::Blob;
pub(crate) use self::text::{Lifted, lift};
use crate::session::Session;
use crate::signature::top_level;

/// A smaller constant stays in the module, where a back end may fold it and it fills no pages of its own.
const LEAST_BYTES: usize = 16 << 10;

unsafe extern "C" {
    fn skewerElementBytes(attribute: MlirAttribute) -> MlirStringRef;
    fn skewerLendResource(context: MlirContext, name: MlirStringRef, bytes: MlirStringRef, alignment: usize);
}

/// A constant that the code imports.
pub(crate) struct Weight {
    pub name: String,
    pub blob: Arc<Blob>,
}

impl Lifted {
    /// Gives the resources their contents, after the text has been parsed.
    ///
    /// # Safety
    /// `host` has parsed nothing else, and does not outlive `self`.
    pub(crate) unsafe fn lend_to(&self, host: &Host) {
        for (name, blob) in &self.resources {
            let bytes = MlirStringRef { data: blob.bytes().as_ptr().cast(), length: blob.bytes().len() };
            let name = melior::StringRef::new(name).to_raw();
            // SAFETY: the caller's promise.
            unsafe { skewerLendResource(host.context().to_raw(), name, bytes, Blob::ALIGNMENT) };
        }
    }
}

/// The size of `global`, if it is a large private constant whose elements MLIR stores as memory holds them.
fn weight_bytes(global: &memref::Global<'_>) -> Option<usize> {
    let element = global.ty.element();
    let bits = element.bits().filter(|bits| matches!(bits, 8 | 16 | 32 | 64) && element.shape().is_none())?;
    let mut extents = global.ty.shape()?.into_iter();
    let bytes = extents.try_fold(bits as usize / 8, |bytes, extent| bytes.checked_mul(extent? as usize))?;
    let is_ours = global.constant && global.sym_visibility == Some("private");
    let is_aligned = global.alignment.is_none_or(|alignment| alignment as usize <= Blob::ALIGNMENT);
    (is_ours && is_aligned && bytes >= LEAST_BYTES).then_some(bytes)
}

/// The initial value of each op at the top of `module`, where MLIR keeps it.
///
/// # Safety
/// The result is dropped before the module's context.
unsafe fn initial_values<'context>(module: MlirOperation) -> Vec<&'context [u8]> {
    let (mut values, name) = (Vec::new(), melior::StringRef::new("initial_value").to_raw());
    // SAFETY: a module has one block, and the context owns the bytes.
    unsafe {
        let mut op = mlirBlockGetFirstOperation(mlirRegionGetFirstBlock(mlirOperationGetRegion(module, 0)));
        while !op.ptr.is_null() {
            let MlirStringRef { data, length } = skewerElementBytes(mlirOperationGetAttributeByName(op, name));
            values.push(if length == 0 { &[][..] } else { std::slice::from_raw_parts(data.cast(), length) });
            op = mlirOperationGetNextInBlock(op);
        }
    }
    values
}

/// Takes the weights out of the module. They stay definitions, so that passes still know that no two overlap.
pub(crate) fn detach(session: &mut Session<'_>) -> Result<Vec<Weight>, Failed> {
    let lifted: FxHashMap<*const u8, &Arc<Blob>> =
        session.resources.iter().map(|(_, blob)| (blob.bytes().as_ptr(), blob)).collect();
    // SAFETY: the session's context outlives this function.
    let values = unsafe { initial_values(session.root) };
    session.ir.edit(|module, builder| {
        let mut weights = Vec::new();
        for (op, bytes) in top_level(module).zip(values) {
            let is_weight = |global: &memref::Global<'_>| weight_bytes(global) == Some(bytes.len());
            let Some(global) = op.cast().filter(is_weight) else { continue };
            let blob = match lifted.get(&bytes.as_ptr()) {
                Some(&blob) => blob.clone(),
                None => Arc::new(Blob::copy_of(bytes).map_err(|error| op.error(format!("has no room: {error}")))?),
            };
            builder.set_attr(op, "initial_value", Some(module.context().unit_attr()));
            weights.push(Weight { name: global.sym_name.into(), blob });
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
