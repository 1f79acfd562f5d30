//! The declarations of the C++ bridge, and the one place that says why calling it, or MLIR's C API, is sound.

mod attributes;

use std::ffi::c_void;

pub(crate) use attributes::*;
pub(crate) use mlir_sys::*;

use crate::shared::Offer;

/// Calls a function of MLIR's C API or of the bridge.
macro_rules! mlir {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: handles are never null and outlive their `'ir` scope, since erased IR is freed only when the scope
        // ends. Each caller first checks what the function asks for beyond that: a kind, or an index in range.
        unsafe { $crate::ffi::$function($($argument),*) }
    };
}
pub(crate) use mlir;

/// A slice as C sees it.
#[repr(C)]
pub(crate) struct Slice<T> {
    data: *const T,
    size: usize,
}

impl<T> Slice<T> {
    pub(crate) fn new(items: &[T]) -> Self {
        Self { data: items.as_ptr(), size: items.len() }
    }

    /// Views handles as the raw handles that they wrap.
    pub(crate) fn of<Handle: Wraps<T>>(items: &[Handle]) -> Self {
        Self { data: items.as_ptr().cast(), size: items.len() }
    }

    /// Keeps `items` for the rest of the process, as MLIR's registries need.
    pub(crate) fn leak(items: impl Iterator<Item = T>) -> Self {
        Self::new(items.collect::<Vec<T>>().leak())
    }

    pub(crate) fn data(&self) -> *const T {
        self.data
    }

    pub(crate) fn items(&self) -> &[T] {
        if self.size == 0 {
            return &[];
        }
        // SAFETY: the bridge passes slices that stay valid for the whole call, and ours are used at once.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

/// How the items of a list are handed from one side to the other.
#[repr(C)]
pub(crate) struct Sink<T> {
    push: extern "C" fn(*mut c_void, T),
    list: *mut c_void,
}

impl<T> Sink<T> {
    pub(crate) fn push(&self, item: T) {
        (self.push)(self.list, item);
    }

    /// Gives the items that `fill` has had pushed, with its result.
    pub(crate) fn collect<R>(fill: impl FnOnce(Self) -> R) -> (Vec<T>, R) {
        extern "C" fn push<T>(list: *mut c_void, item: T) {
            // SAFETY: `list` is the vector below, which outlives the call.
            unsafe { &mut *list.cast::<Vec<T>>() }.push(item);
        }
        let mut items = Vec::<T>::new();
        let result = fill(Self { push, list: (&raw mut items).cast() });
        (items, result)
    }
}

/// Marks a `repr(transparent)` wrapper of `Raw`.
pub(crate) trait Wraps<Raw> {}

pub(crate) fn text(string: &str) -> MlirStringRef {
    bytes(string.as_bytes())
}

pub(crate) fn bytes(data: &[u8]) -> MlirStringRef {
    MlirStringRef { data: data.as_ptr().cast(), length: data.len() }
}

/// Borrows bytes that MLIR owns; the caller picks a lifetime within their owner's.
pub(crate) fn borrow<'owner>(string: MlirStringRef) -> &'owner [u8] {
    if string.length == 0 {
        return &[];
    }
    // SAFETY: MLIR returns a valid range, which the context owns or which lasts for the current callback.
    unsafe { std::slice::from_raw_parts(string.data.cast(), string.length) }
}

pub(crate) fn owned(string: MlirStringRef) -> String {
    String::from_utf8_lossy(borrow(string)).into_owned()
}

pub(crate) fn dialect_names(registry: MlirDialectRegistry) -> Vec<String> {
    unsafe extern "C" fn push(name: MlirStringRef, names: *mut c_void) {
        // SAFETY: `names` is the vector below, which outlives the call.
        unsafe { &mut *names.cast::<Vec<String>>() }.push(owned(name));
    }
    let mut names = Vec::<String>::new();
    // SAFETY: the registry is its caller's.
    unsafe { skewerDialectNames(registry, Some(push), (&raw mut names).cast()) };
    names
}

/// Collects what one of MLIR's printing functions writes.
pub(crate) fn printed(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    String::from_utf8_lossy(&written(print)).into_owned()
}

pub(crate) fn written(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> Vec<u8> {
    unsafe extern "C" fn append(part: MlirStringRef, output: *mut c_void) {
        // SAFETY: `output` is the vector below, which outlives the call.
        unsafe { &mut *output.cast::<Vec<u8>>() }.extend_from_slice(borrow(part));
    }
    let mut output = Vec::<u8>::new();
    print(Some(append), (&raw mut output).cast());
    output
}

/// An `mlir::RewriterBase *`.
pub(crate) type Rewriter = *mut c_void;

#[repr(u32)]
#[derive(Clone, Copy)]
pub(crate) enum Property {
    Terminator,
    Isolated,
    Commutative,
    Effectless,
    Speculatable,
    Removable,
    ReadOnly,
}

/// One of upstream's interfaces or traits.
#[repr(u32)]
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Call,
    Callable,
    RegionBranch,
    RegionTerminator,
    Loop,
    Cast,
    SymbolTable,
}

/// `count` operands of `from` become as many arguments of `to`, or results if that is null.
#[repr(C)]
pub(crate) struct Flow {
    pub from: MlirOperation,
    pub to: MlirRegion,
    pub first_operand: usize,
    pub first_input: usize,
    pub count: usize,
}

#[repr(C)]
pub(crate) struct Effect {
    pub kind: crate::EffectKind,
    pub value: MlirValue,
}

#[repr(C)]
pub(crate) struct Use {
    pub value: MlirValue,
    pub user: MlirOperation,
}

#[repr(C)]
pub(crate) struct NewOp {
    pub name: MlirStringRef,
    pub location: MlirLocation,
    pub operands: Slice<MlirValue>,
    pub results: Slice<MlirType>,
    pub attributes: Slice<MlirNamedAttribute>,
    pub successors: Slice<MlirBlock>,
    pub regions: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct FoldResult {
    pub value: MlirValue,
    pub constant: MlirAttribute,
}

#[repr(C)]
pub(crate) struct Note {
    pub location: MlirLocation,
    pub message: MlirStringRef,
}

unsafe extern "C" {
    pub(crate) fn skewerParse(context: MlirContext, source: MlirStringRef, name: MlirStringRef) -> MlirModule;
    pub(crate) fn skewerIsThreaded(context: MlirContext) -> bool;
    pub(crate) fn skewerIsYetToLoad(context: MlirContext, dialect: MlirStringRef) -> bool;
    pub(crate) fn skewerEmit(location: MlirLocation, severity: u32, message: MlirStringRef, notes: Slice<Note>);
    pub(crate) fn skewerFileLocation(location: MlirLocation) -> MlirLocation;
    pub(crate) fn skewerOpName(op: MlirOperation) -> MlirStringRef;
    pub(crate) fn skewerOpPrevious(op: MlirOperation) -> MlirOperation;
    pub(crate) fn skewerBlockLast(block: MlirBlock) -> MlirOperation;
    pub(crate) fn skewerRegionOwner(region: MlirRegion) -> MlirOperation;
    pub(crate) fn skewerDefiningOp(value: MlirValue) -> MlirOperation;
    pub(crate) fn skewerVerifyOp(op: MlirOperation, deep: bool) -> bool;
    pub(crate) fn skewerMarkFailed(block: MlirBlock, location: MlirLocation);
    pub(crate) fn skewerRemoveAttr(op: MlirOperation, name: MlirStringRef);
    pub(crate) fn skewerOpHas(op: MlirOperation, property: Property) -> bool;
    pub(crate) fn skewerConstantOf(value: MlirValue) -> MlirAttribute;
    pub(crate) fn skewerForwardedOperands(
        op: MlirOperation,
        successor: usize,
        start: *mut usize,
        count: *mut usize,
    ) -> bool;
    pub(crate) fn skewerFold(op: MlirOperation, constants: Slice<MlirAttribute>, results: *mut FoldResult) -> bool;
    pub(crate) fn skewerAttrWords(attribute: MlirAttribute, words: *mut u64, room: usize) -> usize;
    pub(crate) fn skewerAttrFromWords(ty: MlirType, width: u32, words: Slice<u64>) -> MlirAttribute;
    pub(crate) fn skewerAttrElement(attribute: MlirAttribute, index: usize) -> MlirAttribute;
    pub(crate) fn skewerAttrBytes(attribute: MlirAttribute) -> MlirStringRef;
    pub(crate) fn skewerFastMathBits(attribute: MlirAttribute) -> i64;
    pub(crate) fn skewerIteratorTypeAttr(context: MlirContext, is_reduction: bool) -> MlirAttribute;
    pub(crate) fn skewerFastMathAttr(context: MlirContext, bits: u32) -> MlirAttribute;

    pub(crate) fn skewerOpPlays(op: MlirOperation, role: Role) -> bool;
    pub(crate) fn skewerFirstHiddenUse(uses: Slice<Use>) -> usize;
    pub(crate) fn skewerRegionFlows(op: MlirOperation, flows: Sink<Flow>) -> bool;
    pub(crate) fn skewerEntryRegions(op: MlirOperation, constants: Slice<MlirAttribute>, regions: Sink<MlirRegion>);
    pub(crate) fn skewerEffects(op: MlirOperation, effects: Sink<Effect>) -> bool;
    pub(crate) fn skewerInferTypes(op: MlirOperation, types: Sink<MlirType>) -> bool;
    pub(crate) fn skewerViewSource(value: MlirValue) -> MlirValue;
    pub(crate) fn skewerMayInline(op: MlirOperation) -> bool;
    pub(crate) fn skewerCallableType(op: MlirOperation) -> MlirType;
    pub(crate) fn skewerLookupSymbol(tables: *mut c_void, table: MlirOperation, name: MlirStringRef) -> MlirOperation;

    pub(crate) fn skewerIntern(text: MlirStringRef) -> MlirStringRef;
    pub(crate) fn skewerOffer(registry: MlirDialectRegistry, plugin: MlirStringRef, offers: Slice<Offer>);
    pub(crate) fn skewerOffers(context: MlirContext, key: MlirStringRef) -> Slice<Offer>;
    pub(crate) fn skewerTypeName(ty: MlirType) -> MlirStringRef;

    pub(crate) fn skewerRewriterCreate(context: MlirContext) -> Rewriter;
    pub(crate) fn skewerRewriterDestroy(rewriter: Rewriter);
    pub(crate) fn skewerCreate(
        rewriter: Rewriter,
        block: MlirBlock,
        before: MlirOperation,
        parts: *const NewOp,
    ) -> MlirOperation;
    pub(crate) fn skewerClone(
        rewriter: Rewriter,
        block: MlirBlock,
        before: MlirOperation,
        op: MlirOperation,
    ) -> MlirOperation;
    pub(crate) fn skewerMaterialize(
        rewriter: Rewriter,
        block: MlirBlock,
        before: MlirOperation,
        folded: MlirOperation,
        value: MlirAttribute,
        ty: MlirType,
    ) -> MlirOperation;
    pub(crate) fn skewerMove(rewriter: Rewriter, block: MlirBlock, before: MlirOperation, op: MlirOperation);
    pub(crate) fn skewerMoveBlock(rewriter: Rewriter, region: MlirRegion, before: MlirBlock, block: MlirBlock);
    pub(crate) fn skewerReplaceUses(rewriter: Rewriter, from: MlirValue, to: MlirValue);
    pub(crate) fn skewerReplaceBlockUses(rewriter: Rewriter, from: MlirBlock, to: MlirBlock);
    pub(crate) fn skewerModified(rewriter: Rewriter, op: MlirOperation);
    pub(crate) fn skewerUnlink(rewriter: Rewriter, op: MlirOperation);
    pub(crate) fn skewerFree(ops: Slice<MlirOperation>, blocks: Slice<MlirBlock>) -> bool;

    pub(crate) fn skewerRegisterDialect(registry: MlirDialectRegistry, table: *const c_void);
    fn skewerDialectNames(registry: MlirDialectRegistry, visit: MlirStringCallback, data: *mut c_void);
    pub(crate) fn skewerTypeGet(name: MlirStringRef, parameters: MlirAttribute) -> MlirType;
    pub(crate) fn skewerTypeParameters(name: MlirStringRef, ty: MlirType) -> MlirAttribute;
    pub(crate) fn skewerAttributeGet(name: MlirStringRef, parameters: MlirAttribute) -> MlirAttribute;
    pub(crate) fn skewerAttributeParameters(name: MlirStringRef, value: MlirAttribute) -> MlirAttribute;

    pub(crate) fn skewerIsPassRegistered(name: MlirStringRef) -> bool;
    pub(crate) fn skewerRegisterPass(table: *const c_void);
    pub(crate) fn skewerRegisterPipeline(table: *const c_void);
    pub(crate) fn skewerRunPipeline(op: MlirOperation, pipeline: MlirStringRef, verify: bool) -> bool;

    pub(crate) fn skewerOptMain(
        count: i32,
        arguments: *mut *mut std::ffi::c_char,
        overview: MlirStringRef,
        registry: MlirDialectRegistry,
        read: extern "C" fn(MlirStringRef, *mut c_void) -> MlirStringRef,
        data: *mut c_void,
    ) -> bool;
}
