//! Makes functions out of blocks, and reshapes them.

use std::ffi::{CStr, CString};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::LLVMConsumeError;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMLinkage, analysis};

use super::cursor::Type;
use super::{Block, Function, Value, llvm, text};

unsafe extern "C" {
    fn skewerDescribeLike(to: LLVMValueRef, from: LLVMValueRef, line: u32);
    fn skewerCopyBlocks(
        to: LLVMValueRef,
        blocks: *mut LLVMBasicBlockRef,
        count: usize,
        pairs: *const LLVMValueRef,
        length: usize,
    );
    fn skewerDropUnwinding(function: LLVMValueRef);
    fn skewerInlineAnyway(call: LLVMValueRef) -> bool;
    fn skewerRedirect(from: LLVMBasicBlockRef, index: u32, to: LLVMBasicBlockRef);
    fn skewerCloseLoop(header: LLVMBasicBlockRef);
}

/// Of LLVM's own attributes, those that say how to compile a function rather than what it does.
#[rustfmt::skip]
const INHERITED: &[&CStr] = &[
    c"uwtable", c"optsize", c"ssp", c"sspstrong", c"sspreq", c"shadowcallstack", c"safestack", c"null_pointer_is_valid",
    c"vscale_range", c"noredzone", c"speculative_load_hardening", c"fn_ret_thunk_extern", c"mustprogress",
];
/// How the names of the string attributes start that are not inherited.
const NOT_INHERITED: [&str; 5] = ["instrument-function", "alloc-family", "patchable-function", "xray-", "fentry-call"];

fn attribute_kind(name: &CStr) -> u32 {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr(), name.count_bytes()))
}

pub(super) fn c_name(name: &str) -> CString {
    CString::new(name.replace(['\0', '\x01'], "")).expect("it has no NUL")
}

/// A new internal function that returns nothing. It leaves the module when it is dropped, unless it is kept.
pub struct Provisional(Function);

impl Provisional {
    /// It is compiled as `like` is.
    pub fn new(name: &str, parameters: &[Type], like: Function) -> Self {
        let mut types: Vec<LLVMTypeRef> = parameters.iter().map(|ty| ty.0).collect();
        let void = llvm!(LLVMVoidTypeInContext(LLVMGetValueContext(like.0)));
        let ty = llvm!(LLVMFunctionType(void, types.as_mut_ptr(), types.len() as u32, 0));
        let function = Function(llvm!(LLVMAddFunction(LLVMGetGlobalParent(like.0), c_name(name).as_ptr(), ty)));
        llvm!(LLVMSetLinkage(function.0, LLVMLinkage::LLVMInternalLinkage));
        let mut attributes = vec![
            std::ptr::null_mut();
            llvm!(LLVMGetAttributeCountAtIndex(like.0, LLVMAttributeFunctionIndex)) as usize
        ];
        llvm!(LLVMGetAttributesAtIndex(like.0, LLVMAttributeFunctionIndex, attributes.as_mut_ptr()));
        for attribute in attributes {
            let is_inherited = if llvm!(LLVMIsStringAttribute(attribute)) != 0 {
                let mut length = 0;
                let key = text(llvm!(LLVMGetStringAttributeKind(attribute, &mut length)), length as usize);
                !NOT_INHERITED.iter().any(|prefix| key.starts_with(prefix))
            } else {
                INHERITED.iter().any(|name| attribute_kind(name) == llvm!(LLVMGetEnumAttributeKind(attribute)))
            };
            if is_inherited {
                llvm!(LLVMAddAttributeAtIndex(function.0, LLVMAttributeFunctionIndex, attribute));
            }
        }
        Self(function)
    }

    pub fn function(&self) -> Function {
        self.0
    }

    pub fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Provisional {
    fn drop(&mut self) {
        let declarations: rustc_hash::FxHashSet<Function> = self
            .0
            .instructions()
            .filter_map(Value::callee)
            .filter(|callee| callee.name().starts_with("skewer."))
            .collect();
        llvm!(LLVMReplaceAllUsesWith(self.0.0, LLVMGetPoison(LLVMTypeOf(self.0.0))));
        llvm!(LLVMDeleteFunction(self.0.0));
        declarations.into_iter().for_each(Function::delete_if_unused);
    }
}

impl Function {
    pub fn add_block(self) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(LLVMGetValueContext(self.0), self.0, c"".as_ptr())))
    }

    /// Gives the function, or its argument `index`, one of LLVM's own attributes.
    pub fn add_mark(self, index: Option<usize>, name: &CStr, number: u64) {
        let attribute = llvm!(LLVMCreateEnumAttribute(LLVMGetValueContext(self.0), attribute_kind(name), number));
        llvm!(LLVMAddAttributeAtIndex(
            self.0,
            index.map_or(LLVMAttributeFunctionIndex, |index| index as u32 + 1),
            attribute
        ));
    }

    pub fn describe_like(self, other: Function, line: u32) {
        llvm!(skewerDescribeLike(self.0, other.0, line));
    }

    /// Appends copies of `blocks`, in which `values` and `outside` blocks are replaced by their partners.
    pub fn copy_in(self, blocks: &[Block], values: &[[Value; 2]], outside: &[[Block; 2]]) -> Vec<Block> {
        let outside = outside.iter().flatten().map(|block| llvm!(LLVMBasicBlockAsValue(block.0)));
        let pairs: Vec<LLVMValueRef> = values.iter().flatten().map(|value| value.0).chain(outside).collect();
        let mut blocks: Vec<LLVMBasicBlockRef> = blocks.iter().map(|block| block.0).collect();
        llvm!(skewerCopyBlocks(self.0, blocks.as_mut_ptr(), blocks.len(), pairs.as_ptr(), pairs.len()));
        blocks.into_iter().map(Block).collect()
    }

    /// Turns each `invoke` into a call, and removes the blocks that cannot be reached.
    pub fn drop_unwinding(self) {
        llvm!(skewerDropUnwinding(self.0));
    }

    pub fn simplify(self, passes: &CStr) {
        let options = llvm!(LLVMCreatePassBuilderOptions());
        let error = llvm!(LLVMRunPassesOnFunction(self.0, passes.as_ptr(), std::ptr::null_mut(), options));
        llvm!(LLVMDisposePassBuilderOptions(options));
        if !error.is_null() {
            llvm!(LLVMConsumeError(error));
            panic!("LLVM does not know the passes {passes:?}");
        }
    }

    pub fn is_valid(self) -> bool {
        llvm!(analysis::LLVMVerifyFunction(self.0, analysis::LLVMVerifierFailureAction::LLVMReturnStatusAction)) == 0
    }

    pub fn delete_if_unused(self) {
        if self.address().users().next().is_none() {
            llvm!(LLVMDeleteFunction(self.0));
        }
    }

    /// Adds a global of this file: a constant with `bytes`, or a variable that starts so.
    pub fn add_global(self, name: &str, bytes: &[u8], is_constant: bool) -> Value {
        let context = llvm!(LLVMGetValueContext(self.0));
        let contents = llvm!(LLVMConstStringInContext2(context, bytes.as_ptr().cast(), bytes.len(), 1));
        let global = llvm!(LLVMAddGlobal(LLVMGetGlobalParent(self.0), LLVMTypeOf(contents), c_name(name).as_ptr()));
        llvm!(LLVMSetInitializer(global, contents));
        llvm!(LLVMSetLinkage(global, LLVMLinkage::LLVMPrivateLinkage));
        llvm!(LLVMSetGlobalConstant(global, is_constant.into()));
        llvm!(LLVMSetAlignment(global, 8));
        Value(global)
    }
}

impl Block {
    /// Sends the edges that go to `old` to `new`, which has no phis.
    pub fn redirect(self, old: Block, new: Block) {
        for (index, _) in self.successors().into_iter().enumerate().filter(|&(_, next)| next == old) {
            llvm!(skewerRedirect(self.0, index as u32, new.0));
        }
    }

    /// For a loop's header: has each value that leaves the loop go through a phi in an exit.
    pub fn close_loop(self) {
        llvm!(skewerCloseLoop(self.0));
    }
}

impl Value {
    /// Inlines a call, even one that is marked not to be.
    pub fn inline_anyway(self) -> bool {
        llvm!(skewerInlineAnyway(self.0))
    }

    pub fn set_operand(self, index: usize, new: Value) {
        assert!(index < self.operand_count());
        llvm!(LLVMSetOperand(self.0, index as u32, new.0));
    }

    /// Has a phi take `new` from `block`.
    pub fn set_incoming(self, block: Block, new: Value) {
        let index = self.edges().position(|(_, from)| from == block).expect("the block is a predecessor");
        self.set_operand(index, new);
    }

    pub fn add_incoming(self, mut value: Value, mut block: Block) {
        llvm!(LLVMAddIncoming(self.0, &mut value.0, &mut block.0, 1));
    }

    /// For an integer addition or subtraction.
    pub fn allow_wrapping(self) {
        llvm!(LLVMSetNSW(self.0, 0));
        llvm!(LLVMSetNUW(self.0, 0));
    }

    /// For an instruction that nothing uses.
    pub fn remove(self) {
        assert!(self.users().next().is_none());
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }
}
