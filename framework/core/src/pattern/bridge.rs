//! The declarations of `bridge/patterns.cpp`.
//!
//! One plugin's driver runs another's rules, so a change to these types needs a new `RulesVersion` there.

use std::ffi::c_void;

use crate::ffi::{
    MlirAttribute, MlirContext, MlirDialectRegistry, MlirOperation, MlirStringRef, MlirType, Rewriter, Slice,
};

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Canonicalizer,
    Lowering,
    TypeLowering,
    /// Says that no op of the dialect `name` may outlast the lowerings.
    LoweredDialect,
    /// A pattern that runs the folder of an op of such a dialect.
    Folder,
}

/// A pattern for one name of op, or something else that a plugin shares. Its texts last as long as the process.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub kind: Kind,
    pub benefit: u32,
    pub name: MlirStringRef,
    pub root: MlirStringRef,
    pub uses: MlirStringRef,
    pub definition: *const c_void,
    pub rewrite: Option<extern "C" fn(*const c_void, MlirOperation, Rewriter, Caller) -> bool>,
    pub lower: Option<Lower>,
}

/// Gives the type that replaces another, or null.
pub(super) type Lower = extern "C" fn(*const c_void, MlirType) -> MlirType;

#[repr(C)]
pub(super) struct Caller<'driver> {
    /// `None` under stock `canonicalize`.
    pub driver: Option<&'driver Driver>,
    /// Tells one `canonicalize` pass from the next. With a driver, it is the address of the op that this works on, or 0.
    pub serial: u64,
}

/// What a pattern may ask of the driver that runs it.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Driver {
    pub(super) state: *const c_void,
    /// Whether the named pattern, which has matched, may rewrite this op.
    pub(super) permit: extern "C" fn(*const c_void, MlirStringRef, MlirOperation) -> bool,
    /// Says that an error has been reported.
    pub(super) fail: extern "C" fn(*const c_void),
    /// In a conversion, gives what a type becomes; null after an error.
    pub(super) lower: Option<Lower>,
}

#[repr(C)]
pub(super) struct Settings {
    pub fold: bool,
    pub simplify_regions: bool,
}

/// An `mlir::AttrTypeReplacer *`.
pub(super) type Retyper = *mut c_void;

/// Calls one of the functions below.
macro_rules! bridge {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: what a pointer argument leads to outlives the call, or the retyper; for handles, see `mlir!`.
        unsafe { super::bridge::$function($($argument),*) }
    };
}
pub(super) use bridge;

unsafe extern "C" {
    pub(super) fn skewerRegisterRules(registry: MlirDialectRegistry, plugin: MlirStringRef, rules: Slice<Rule>);
    pub(super) fn skewerSharedRules(context: MlirContext, visit: extern "C" fn(&Rule, *mut c_void), data: *mut c_void);
    pub(super) fn skewerIsDialectLoaded(context: MlirContext, name: MlirStringRef) -> bool;
    pub(super) fn skewerApplyGreedily(
        root: MlirOperation,
        rules: Slice<Rule>,
        driver: *const Driver,
        settings: Settings,
        changed: *mut bool,
    ) -> bool;
    pub(super) fn skewerRetyperCreate(lower: Lower, data: *const c_void) -> Retyper;
    pub(super) fn skewerRetyperDestroy(retyper: Retyper);
    pub(super) fn skewerRetype(retyper: Retyper, ty: MlirType) -> MlirType;
    pub(super) fn skewerRetypeAttribute(retyper: Retyper, attr: MlirAttribute) -> MlirAttribute;
}
