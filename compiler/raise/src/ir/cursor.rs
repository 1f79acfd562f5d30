//! Writes instructions of any type at any place. Arithmetic wraps around.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMRealPredicate};

use super::outline::c_name;
use super::{Block, Function, IntPredicate, Opcode, Place, Scalar, Value, llvm};

unsafe extern "C" {
    fn skewerLeaveIf(condition: LLVMValueRef, before: LLVMValueRef, target: LLVMBasicBlockRef, is_rare: bool);
    fn skewerRarely(condition: LLVMValueRef, before: LLVMValueRef) -> LLVMValueRef;
}

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

#[derive(Clone, Copy, PartialEq)]
pub struct Type(pub(super) LLVMTypeRef);

impl Value {
    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }
}

impl Function {
    pub fn integer_type(self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(LLVMGetValueContext(self.0), bits)))
    }

    pub fn pointer_type(self) -> Type {
        self.address().ty()
    }
}

impl Type {
    pub fn integer(self, number: i64) -> Value {
        Value(llvm!(LLVMConstInt(self.0, number as u64, 1)))
    }

    pub fn float(self, number: f64) -> Value {
        Value(llvm!(LLVMConstReal(self.0, number)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }
}

pub struct Cursor {
    raw: LLVMBuilderRef,
    pub function: Function,
}

impl Cursor {
    pub fn at_end(block: Block) -> Self {
        let function = Function(llvm!(LLVMGetBasicBlockParent(block.0)));
        let raw = llvm!(LLVMCreateBuilderInContext(LLVMGetValueContext(function.0)));
        llvm!(LLVMPositionBuilderAtEnd(raw, block.0));
        Self { raw, function }
    }

    /// What it writes has the place of `instruction`.
    pub fn before(instruction: Value) -> Self {
        let cursor = Self::at_end(instruction.block().expect("it is an instruction"));
        match instruction.has(Opcode::LLVMPHI) {
            true => llvm!(LLVMPositionBuilderBeforeInstrAndDbgRecords(cursor.raw, instruction.0)),
            false => llvm!(LLVMPositionBuilderBefore(cursor.raw, instruction.0)),
        }
        cursor.placed(instruction.place())
    }

    pub fn placed(self, place: Place) -> Self {
        llvm!(LLVMSetCurrentDebugLocation2(self.raw, place.location));
        self
    }

    /// Branches before `instruction` to a new block if `condition` holds, which is unlikely. Returns the jump that ends
    /// that block and goes back.
    pub fn rarely(condition: Value, instruction: Value) -> Value {
        Value(llvm!(skewerRarely(condition.0, instruction.0)))
    }

    /// Branches before `instruction` to `target`, which has no phis, if `condition` holds.
    pub fn leave_if(condition: Value, instruction: Value, target: Block, is_rare: bool) {
        llvm!(skewerLeaveIf(condition.0, instruction.0, target.0, is_rare));
    }

    pub fn word(&self, number: i64) -> Value {
        self.function.integer_type(64).integer(number)
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildBinOp(self.raw, opcode, left.0, right.0, UNNAMED)))
    }

    pub fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildICmp(self.raw, predicate, left.0, right.0, UNNAMED)))
    }

    pub fn is_nan(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFCmp(self.raw, LLVMRealPredicate::LLVMRealUNO, value.0, value.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(llvm!(LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, ty: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.raw, opcode, value.0, ty.0, UNNAMED)))
    }

    /// Converts between integers, as signed unless it is one bit, or from a pointer to an integer.
    pub fn convert(&self, value: Value, ty: Type) -> Value {
        match value.scalar() {
            Some(Scalar::Pointer) => self.cast(Opcode::LLVMPtrToInt, value, ty),
            scalar => Value(llvm!(LLVMBuildIntCast2(
                self.raw,
                value.0,
                ty.0,
                (scalar != Some(Scalar::Int(1))).into(),
                UNNAMED
            ))),
        }
    }

    pub fn to_word(&self, value: Value) -> Value {
        self.convert(value, self.function.integer_type(64))
    }

    pub fn displace(&self, pointer: Value, mut bytes: Value) -> Value {
        Value(llvm!(LLVMBuildGEP2(self.raw, self.function.integer_type(8).0, pointer.0, &mut bytes.0, 1, UNNAMED)))
    }

    /// Loads from `offset` bytes after `base`, which is aligned to eight.
    pub fn load(&self, ty: Type, base: Value, offset: usize) -> Value {
        let load = llvm!(LLVMBuildLoad2(self.raw, ty.0, self.displace(base, self.word(offset as i64)).0, UNNAMED));
        llvm!(LLVMSetAlignment(load, LLVMGetAlignment(load).min(1 << (offset | 8).trailing_zeros())));
        Value(load)
    }

    /// Loads as `like` does, but with nothing assumed of the value.
    pub fn plain_load(&self, like: Value, address: Value) -> Value {
        let load = llvm!(LLVMBuildLoad2(self.raw, like.ty().0, address.0, UNNAMED));
        llvm!(LLVMSetAlignment(load, 1));
        Value(load)
    }

    /// A load that other threads may race with.
    pub fn load_relaxed(&self, ty: Type, address: Value) -> Value {
        let load = self.load(ty, address, 0);
        llvm!(LLVMSetOrdering(load.0, LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic));
        load
    }

    pub fn store(&self, value: Value, base: Value, offset: usize) -> Value {
        let store = llvm!(LLVMBuildStore(self.raw, value.0, self.displace(base, self.word(offset as i64)).0));
        llvm!(LLVMSetAlignment(store, LLVMGetAlignment(store).min(1 << (offset | 8).trailing_zeros())));
        Value(store)
    }

    /// A local variable of so many eight-byte words, in the function's entry.
    pub fn variable(&self, words: usize) -> Value {
        let entry = Self::before(self.function.entry().start());
        let ty = llvm!(LLVMArrayType2(self.function.integer_type(64).0, words as u64));
        Value(llvm!(LLVMBuildAlloca(entry.raw, ty, UNNAMED)))
    }

    pub fn phi(&self, ty: Type) -> Value {
        Value(llvm!(LLVMBuildPhi(self.raw, ty.0, UNNAMED)))
    }

    /// Repeats an instruction, with what `operand` gives for each of its operands. Only in its own function does it keep
    /// its place.
    pub fn copy(&self, instruction: Value, mut operand: impl FnMut(Value) -> Value) -> Value {
        let operands: Vec<Value> = instruction.operands().map(&mut operand).collect();
        let copy = Value(llvm!(LLVMInstructionClone(instruction.0)));
        operands.into_iter().enumerate().for_each(|(index, new)| copy.set_operand(index, new));
        copy.remove_metadata("DIAssignID");
        if llvm!(LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction.0))) != self.function.0 {
            llvm!(LLVMInstructionSetDebugLoc(copy.0, std::ptr::null_mut()));
        }
        llvm!(LLVMInsertIntoBuilder(self.raw, copy.0));
        copy
    }

    pub fn call(&self, callee: Function, arguments: &[Value]) -> Value {
        let mut arguments: Vec<LLVMValueRef> = arguments.iter().map(|argument| argument.0).collect();
        let (ty, count) = (llvm!(LLVMGlobalGetValueType(callee.0)), arguments.len() as u32);
        Value(llvm!(LLVMBuildCall2(self.raw, ty, callee.0, arguments.as_mut_ptr(), count, UNNAMED)))
    }

    /// Declares a function that does not throw, unless the module has it. Without `parameters` it takes any.
    pub fn declare(&self, name: &str, parameters: Option<&[Type]>, result: Option<Type>) -> Function {
        let (module, name) = (llvm!(LLVMGetGlobalParent(self.function.0)), c_name(name));
        let known = llvm!(LLVMGetNamedFunction(module, name.as_ptr()));
        if !known.is_null() {
            return Function(known);
        }
        let mut types: Vec<LLVMTypeRef> = parameters.unwrap_or_default().iter().map(|ty| ty.0).collect();
        let result = result.map_or_else(|| llvm!(LLVMVoidTypeInContext(LLVMGetModuleContext(module))), |ty| ty.0);
        let ty = llvm!(LLVMFunctionType(result, types.as_mut_ptr(), types.len() as u32, parameters.is_none().into()));
        let function = Function(llvm!(LLVMAddFunction(module, name.as_ptr(), ty)));
        function.add_mark(None, c"nounwind", 0);
        function
    }

    pub fn jump(&self, target: Block) {
        llvm!(LLVMBuildBr(self.raw, target.0));
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        llvm!(LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0));
    }

    pub fn finish(&self) {
        llvm!(LLVMBuildRetVoid(self.raw));
    }

    pub fn finish_with(&self, result: Value) {
        llvm!(LLVMBuildRet(self.raw, result.0));
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.raw));
    }
}

impl Drop for Cursor {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}
