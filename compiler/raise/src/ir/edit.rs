//! Changes to LLVM IR.

use std::ffi::{CStr, CString};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMRealPredicate};

use super::{Block, Function, IntPredicate, Opcode, Place, Scalar, Value, llvm};

unsafe extern "C" {
    fn skewerCloneFunction(function: LLVMValueRef) -> LLVMValueRef;
    fn skewerTakeBody(to: LLVMValueRef, from: LLVMValueRef);
    fn skewerCanInline(callee: LLVMValueRef, caller: LLVMValueRef) -> bool;
    fn skewerHasHiddenParts(function: LLVMValueRef) -> bool;
    fn skewerInline(call: LLVMValueRef) -> bool;
}

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

/// A copy of a function to experiment on. It leaves the module when it is dropped.
pub struct Draft(Function);

impl Draft {
    pub fn of(original: Function) -> Option<Self> {
        (!llvm!(skewerHasHiddenParts(original.0))).then(|| Self(Function(llvm!(skewerCloneFunction(original.0)))))
    }

    pub fn function(&self) -> Function {
        self.0
    }

    pub fn run_passes(&self, passes: &CStr) {
        self.0.simplify(passes);
    }

    pub fn is_valid(&self) -> bool {
        self.0.is_valid()
    }

    pub fn replace(self, original: Function) {
        llvm!(skewerTakeBody(original.0, self.0.0));
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        llvm!(LLVMDeleteFunction(self.0.0));
    }
}

impl Function {
    pub fn can_be_inlined(self, caller: Function) -> bool {
        llvm!(skewerCanInline(self.0, caller.0))
    }

    pub fn set(self, key: &str) {
        let context = llvm!(LLVMGetValueContext(self.0));
        let attribute = llvm!(LLVMCreateStringAttribute(context, key.as_ptr().cast(), key.len() as u32, UNNAMED, 0));
        llvm!(LLVMAddAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, attribute));
    }
}

impl Value {
    pub fn inline(self) -> bool {
        llvm!(skewerInline(self.0))
    }

    pub fn replace_operand(self, old: Value, new: Value) {
        for index in (0..self.operand_count()).filter(|&index| self.operand(index) == old) {
            llvm!(LLVMSetOperand(self.0, index as u32, new.0));
        }
    }
}

/// Appends instructions to a block. Integers are `i64`, and wrap around.
pub struct Builder {
    raw: LLVMBuilderRef,
    context: LLVMContextRef,
    function: Function,
}

impl Builder {
    /// Starts a block on the only edge out of `before`, and returns with it one that goes where the edge went.
    pub fn on_edge(function: Function, before: Block, place: Place) -> (Self, Block) {
        let context = llvm!(LLVMGetValueContext(function.0));
        let builder = Self { raw: llvm!(LLVMCreateBuilderInContext(context)), context, function };
        let (start, onward) = (builder.block(), builder.block());
        let (jump, target) = (before.terminator(), before.successors()[0]);
        // Replacing a block renames it in its successors' phis. `onward` has no successor yet, so replacing it again
        // gives `before` back its predecessors and leaves those phis alone.
        let [old, new] = [before, onward].map(|block| llvm!(LLVMBasicBlockAsValue(block.0)));
        llvm!(LLVMReplaceAllUsesWith(old, new));
        llvm!(LLVMReplaceAllUsesWith(new, old));
        builder.move_to(onward);
        builder.jump(target);
        llvm!(LLVMSetSuccessor(jump.0, 0, start.0));
        builder.move_to(start);
        llvm!(LLVMSetCurrentDebugLocation2(builder.raw, place.location));
        (builder, onward)
    }

    fn ty(&self, scalar: Scalar) -> LLVMTypeRef {
        match scalar {
            Scalar::Int(bits) => llvm!(LLVMIntTypeInContext(self.context, bits)),
            Scalar::F32 => llvm!(LLVMFloatTypeInContext(self.context)),
            Scalar::F64 => llvm!(LLVMDoubleTypeInContext(self.context)),
            Scalar::Pointer => llvm!(LLVMPointerTypeInContext(self.context, 0)),
        }
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(self.context, self.function.0, UNNAMED)))
    }

    pub fn move_to(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.0));
    }

    /// Builds one instruction at the start of `block`.
    fn at_start(&self, block: Block, build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef) -> Value {
        let builder = llvm!(LLVMCreateBuilderInContext(self.context));
        llvm!(LLVMPositionBuilderBeforeInstrAndDbgRecords(builder, LLVMGetFirstInstruction(block.0)));
        let value = Value(build(builder));
        llvm!(LLVMDisposeBuilder(builder));
        value
    }

    pub fn phi(&self, block: Block, edges: &[(Value, Block)]) -> Value {
        let phi = self.at_start(block, |builder| llvm!(LLVMBuildPhi(builder, LLVMTypeOf(edges[0].0.0), UNNAMED)));
        for &(mut value, mut from) in edges {
            llvm!(LLVMAddIncoming(phi.0, &mut value.0, &mut from.0, 1));
        }
        phi
    }

    pub fn stack_slot(&self, scalar: Scalar) -> Value {
        let entry = self.function.blocks().next().expect("the function has a body");
        self.at_start(entry, |builder| llvm!(LLVMBuildAlloca(builder, self.ty(scalar), UNNAMED)))
    }

    /// Ends the block, and returns it.
    pub fn jump(&self, target: Block) -> Block {
        llvm!(LLVMBuildBr(self.raw, target.0));
        Block(llvm!(LLVMGetInsertBlock(self.raw)))
    }

    /// Goes on in a new block if `condition` holds.
    pub fn leave_unless(&self, condition: Value, otherwise: Block) {
        let next = self.block();
        llvm!(LLVMBuildCondBr(self.raw, condition.0, next.0, otherwise.0));
        self.move_to(next);
    }

    pub fn integer(&self, value: i128) -> Value {
        Value(llvm!(LLVMConstInt(self.ty(Scalar::Int(64)), value as u64, 1)))
    }

    pub fn truth(&self, value: bool) -> Value {
        Value(llvm!(LLVMConstInt(self.ty(Scalar::Int(1)), value.into(), 0)))
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    /// Whether a float is other than zero, as C's `!=` has it.
    pub fn is_not_zero(&self, value: Value) -> Value {
        let (predicate, zero) = (LLVMRealPredicate::LLVMRealUNE, llvm!(LLVMConstNull(LLVMTypeOf(value.0))));
        Value(llvm!(LLVMBuildFCmp(self.raw, predicate, value.0, zero, UNNAMED)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    /// Converts between integers, as signed, or from a pointer to an integer.
    pub fn convert(&self, value: Value, bits: u32) -> Value {
        let ty = self.ty(Scalar::Int(bits));
        Value(match value.scalar() {
            Some(Scalar::Pointer) => llvm!(LLVMBuildPtrToInt(self.raw, value.0, ty, UNNAMED)),
            _ => llvm!(LLVMBuildIntCast2(self.raw, value.0, ty, 1, UNNAMED)),
        })
    }

    pub fn displace(&self, pointer: Value, mut bytes: Value) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.raw, self.ty(Scalar::Int(8)), pointer.0, &mut bytes.0, 1, UNNAMED)))
    }

    pub fn load(&self, scalar: Scalar, address: Value, alignment: u32) -> Value {
        let load = llvm!(LLVMBuildLoad2(self.raw, self.ty(scalar), address.0, UNNAMED));
        llvm!(LLVMSetAlignment(load, alignment));
        Value(load)
    }

    pub fn store(&self, value: Value, address: Value) {
        llvm!(LLVMBuildStore(self.raw, value.0, address.0));
    }

    /// Repeats an instruction with other operands.
    pub fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = llvm!(LLVMInstructionClone(instruction.0));
        for (index, operand) in operands.iter().enumerate() {
            llvm!(LLVMSetOperand(copy, index as u32, operand.0));
        }
        llvm!(LLVMInsertIntoBuilder(self.raw, copy));
        Value(copy)
    }

    /// Calls a function that does not throw, and declares it if need be.
    pub fn call(&self, name: &str, arguments: &[Value], result: Option<Scalar>) -> Value {
        let name = CString::new(name).expect("our names hold no NUL");
        let mut arguments: Vec<LLVMValueRef> = arguments.iter().map(|argument| argument.0).collect();
        let mut types: Vec<LLVMTypeRef> = arguments.iter().map(|&argument| llvm!(LLVMTypeOf(argument))).collect();
        let count = types.len() as u32;
        let result = result.map_or_else(|| llvm!(LLVMVoidTypeInContext(self.context)), |scalar| self.ty(scalar));
        let ty = llvm!(LLVMFunctionType(result, types.as_mut_ptr(), count, 0));
        let module = llvm!(LLVMGetGlobalParent(self.function.0));
        let mut callee = llvm!(LLVMGetNamedFunction(module, name.as_ptr()));
        if callee.is_null() {
            callee = llvm!(LLVMAddFunction(module, name.as_ptr(), ty));
            let kind = llvm!(LLVMGetEnumAttributeKindForName(c"nounwind".as_ptr(), 8));
            let attribute = llvm!(LLVMCreateEnumAttribute(self.context, kind, 0));
            llvm!(LLVMAddAttributeAtIndex(callee, LLVMAttributeFunctionIndex, attribute));
        }
        Value(llvm!(LLVMBuildCall2(self.raw, ty, callee, arguments.as_mut_ptr(), count, UNNAMED)))
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}
