//! The declarations of `bridge/syntax.cpp`.

use std::ffi::c_void;

use crate::ffi::{
    MlirAttribute, MlirBlock, MlirOperation, MlirRegion, MlirStringRef, MlirType, MlirValue, NewOp, Slice,
};

/// The bridge's `Parsing *`.
pub(super) type Parsing = *mut c_void;
/// An `mlir::OpAsmPrinter *`.
pub(super) type Printing = *mut c_void;
/// An `mlir::AsmParser *`.
pub(super) type Reading = *mut c_void;
/// An `mlir::AsmPrinter *`.
pub(super) type Writing = *mut c_void;

/// Calls one of the functions below on `$owner.raw`.
macro_rules! step {
    ($owner:ident.$function:ident($($argument:expr),*)) => {
        // SAFETY: the parser or printer lasts for the call from C++ that this runs in; for handles, see `mlir!`.
        unsafe { super::bridge::$function($owner.raw, $($argument),*) }
    };
}
pub(super) use step;

unsafe extern "C" {
    pub(super) fn skewerParsePeek(parsing: Parsing, starts_line: *mut bool) -> u8;
    pub(super) fn skewerParseError(parsing: Parsing, message: MlirStringRef);
    pub(super) fn skewerParseLiteral(parsing: Parsing, literal: MlirStringRef) -> bool;
    pub(super) fn skewerParseOperand(parsing: Parsing) -> bool;
    pub(super) fn skewerParseResolve(parsing: Parsing, operand: usize, ty: MlirType) -> MlirValue;
    pub(super) fn skewerParseType(parsing: Parsing, ty: *mut MlirType) -> bool;
    pub(super) fn skewerParseAttribute(
        parsing: Parsing,
        ty: MlirType,
        required: bool,
        attr: *mut MlirAttribute,
    ) -> bool;
    pub(super) fn skewerParseSymbolName(parsing: Parsing) -> MlirAttribute;
    pub(super) fn skewerParseDictionary(parsing: Parsing, keyword: bool) -> bool;
    pub(super) fn skewerParseBlock(parsing: Parsing) -> MlirBlock;
    pub(super) fn skewerParseArguments(parsing: Parsing) -> bool;
    pub(super) fn skewerParseSignature(parsing: Parsing) -> MlirType;
    pub(super) fn skewerParseRegion(parsing: Parsing, written: bool) -> bool;
    pub(super) fn skewerParseFinish(parsing: Parsing, parts: *const NewOp, regions: Slice<usize>);

    pub(super) fn skewerParserOf(parsing: Parsing) -> Reading;
    pub(super) fn skewerReadLiteral(reading: Reading, literal: MlirStringRef) -> bool;
    pub(super) fn skewerReadError(reading: Reading, message: MlirStringRef);
    pub(super) fn skewerReadInteger(reading: Reading, number: *mut i64) -> bool;
    pub(super) fn skewerReadName(reading: Reading) -> MlirAttribute;
    pub(super) fn skewerReadType(reading: Reading) -> MlirType;
    pub(super) fn skewerReadAttribute(reading: Reading) -> MlirAttribute;

    pub(super) fn skewerPrinterOf(printing: Printing) -> Writing;
    pub(super) fn skewerWriteText(writing: Writing, text: MlirStringRef);
    pub(super) fn skewerWriteName(writing: Writing, name: MlirStringRef);
    pub(super) fn skewerWriteType(writing: Writing, ty: MlirType);
    pub(super) fn skewerWriteAttribute(writing: Writing, attr: MlirAttribute);

    pub(super) fn skewerPrintText(printing: Printing, text: MlirStringRef);
    pub(super) fn skewerPrintGeneric(printing: Printing, op: MlirOperation);
    pub(super) fn skewerPrintOperand(printing: Printing, value: MlirValue);
    pub(super) fn skewerPrintType(printing: Printing, ty: MlirType);
    pub(super) fn skewerPrintAttribute(printing: Printing, attr: MlirAttribute, typed: bool);
    pub(super) fn skewerPrintSymbolName(printing: Printing, name: MlirStringRef);
    pub(super) fn skewerPrintDictionary(
        printing: Printing,
        op: MlirOperation,
        omit: Slice<MlirStringRef>,
        keyword: bool,
    );
    pub(super) fn skewerPrintBlock(printing: Printing, block: MlirBlock);
    pub(super) fn skewerPrintArgument(printing: Printing, argument: MlirValue);
    pub(super) fn skewerPrintSignature(printing: Printing, op: MlirOperation, ty: MlirType, body: MlirRegion);
    pub(super) fn skewerPrintRegion(printing: Printing, region: MlirRegion, with_arguments: bool);
}
