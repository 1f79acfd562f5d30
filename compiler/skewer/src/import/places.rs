//! Places in a file of LLVM IR. Its parser keeps none, so what has no debugging information is put at the line that
//! starts its function or global.

use std::ffi::c_void;

use mlir_sys::*;
use rustc_hash::FxHashMap;
use skewer_framework::melior::StringRef;

/// The line of each symbol. Bitcode has none.
pub(super) struct Lines<'source>(FxHashMap<&'source [u8], u32>);

/// The symbol that `line` defines or declares.
fn symbol(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii_start();
    if ![&b"define "[..], b"declare ", b"@"].iter().any(|opening| line.starts_with(opening)) {
        return None;
    }
    match &line[line.iter().position(|&byte| byte == b'@')? + 1..] {
        [b'"', quoted @ ..] => quoted.split(|&byte| byte == b'"').next(),
        bare => bare.split(|byte| !byte.is_ascii_alphanumeric() && !b"-$._".contains(byte)).next(),
    }
}

impl<'source> Lines<'source> {
    pub(super) fn of(text: &'source [u8]) -> Self {
        let lines = text.split(|&byte| byte == b'\n').zip(1..);
        Self(lines.filter_map(|(line, number)| Some((symbol(line)?, number))).collect())
    }

    pub(super) fn find(&self, symbol: &[u8]) -> u32 {
        self.0.get(symbol).copied().unwrap_or(1)
    }

    /// Gives a place in `file` to each op of `module` that has none.
    ///
    /// # Safety
    /// Nothing else is using `module`.
    pub(super) unsafe fn locate(&self, module: MlirModule, file: &str) {
        // SAFETY: the caller's promise.
        unsafe {
            let at =
                |line| mlirLocationFileLineColGet(mlirModuleGetContext(module), StringRef::new(file).to_raw(), line, 1);
            mlirOperationSetLocation(mlirModuleGetOperation(module), at(1));
            let mut item = mlirBlockGetFirstOperation(mlirModuleGetBody(module));
            while !item.ptr.is_null() {
                let name = mlirOperationGetAttributeByName(item, StringRef::new("sym_name").to_raw());
                let name = (!name.ptr.is_null()).then(|| mlirStringAttrGetValue(name));
                let mut place =
                    at(name.map_or(1, |name| self.find(std::slice::from_raw_parts(name.data.cast(), name.length))));
                mlirOperationWalk(item, Some(fill_in), (&raw mut place).cast(), MlirWalkOrder_MlirWalkPreOrder);
                item = mlirOperationGetNextInBlock(item);
            }
        }
    }
}

unsafe extern "C" fn fill_in(op: MlirOperation, place: *mut c_void) -> MlirWalkResult {
    // SAFETY: `op` is being walked, and `place` is the location that `locate` lent to the walk.
    unsafe {
        let own = mlirOperationGetLocation(op);
        let has_no_line = mlirLocationIsAFileLineColRange(own) && mlirLocationFileLineColRangeGetStartLine(own) == 0;
        if has_no_line || mlirLocationEqual(own, mlirLocationUnknownGet(mlirLocationGetContext(own))) {
            mlirOperationSetLocation(op, *place.cast());
        }
    }
    MlirWalkResult_MlirWalkResultAdvance
}
