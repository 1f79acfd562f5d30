//! The declarations of `bridge/attributes.cpp`.

use super::{MlirAttribute, MlirContext, MlirStringRef, MlirType, Sink, Slice};

unsafe extern "C" {
    pub(crate) fn skewerAttrKindName(attr: MlirAttribute) -> MlirStringRef;
    pub(crate) fn skewerEnumKeyword(attr: MlirAttribute) -> MlirStringRef;
    pub(crate) fn skewerEnumAttr(context: MlirContext, name: MlirStringRef, keyword: MlirStringRef) -> MlirAttribute;
    pub(crate) fn skewerInnerAttrs(attr: MlirAttribute, found: Sink<MlirAttribute>);
    pub(crate) fn skewerInnerTypes(ty: MlirType, found: Sink<MlirType>);
    pub(crate) fn skewerDataLayoutEntry(attr: MlirAttribute, key: MlirStringRef) -> MlirAttribute;
    pub(crate) fn skewerLlvmFastMathBits(attr: MlirAttribute) -> i64;
    pub(crate) fn skewerLlvmBlockTag(attr: MlirAttribute) -> i64;
    pub(crate) fn skewerLlvmAddressSpace(ty: MlirType) -> i64;
    pub(crate) fn skewerLlvmArrayCount(ty: MlirType) -> u64;
    pub(crate) fn skewerLlvmIsVariadic(ty: MlirType) -> bool;
    pub(crate) fn skewerHasLlvmDialect(context: MlirContext) -> bool;
    pub(crate) fn skewerLlvmZeroAttr(context: MlirContext) -> MlirAttribute;
    pub(crate) fn skewerLlvmArrayType(element: MlirType, count: u64) -> MlirType;
    pub(crate) fn skewerLlvmStructType(context: MlirContext, fields: Slice<MlirType>, is_packed: bool) -> MlirType;
    pub(crate) fn skewerLlvmFunctionType(result: MlirType, inputs: Slice<MlirType>, is_variadic: bool) -> MlirType;
}
