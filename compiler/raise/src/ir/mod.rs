//! Handles to LLVM IR. With its submodules, this is the only code of the crate that calls LLVM.
//!
//! Handles do not leave the crate, and none is kept past the erasure of what it names. Each accessor says in its name
//! or its first line which kind of value it takes.

pub mod cursor;
pub mod edit;
mod facts;
pub mod outline;
pub mod symbols;
mod tidy;

use std::ffi::{CStr, c_char};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::*;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMAttributeFunctionIndex, LLVMTypeKind};
pub use inkwell::llvm_sys::{LLVMIntPredicate as IntPredicate, LLVMOpcode as Opcode};
use inkwell::values::{AsValueRef, FunctionValue};

pub use self::facts::demangle;

unsafe extern "C" {
    fn skewerIsSpeculatable(instruction: LLVMValueRef) -> bool;
    fn skewerMayOverwrite(store: LLVMValueRef, load: LLVMValueRef) -> bool;
    fn skewerIsPure(instruction: LLVMValueRef) -> bool;
    fn skewerStackBytes(instruction: LLVMValueRef) -> u64;
    fn skewerIsNoBuiltin(call: LLVMValueRef) -> bool;
}

macro_rules! llvm {
    ($call:expr) => {{
        // SAFETY: handles name live IR of the kind that the call expects; see the module's comment.
        unsafe { $call }
    }};
}
use llvm;

fn text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(llvm!(std::slice::from_raw_parts(start.cast(), length))).into_owned()
}

fn chain<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(llvm!(next(item))))
}

/// The types that a nest can compute with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u32),
    F32,
    F64,
    Pointer,
}

impl Scalar {
    fn of(ty: LLVMTypeRef) -> Option<Self> {
        match llvm!(LLVMGetTypeKind(ty)) {
            LLVMTypeKind::LLVMIntegerTypeKind => {
                Some(llvm!(LLVMGetIntTypeWidth(ty))).filter(|bits| [1, 8, 16, 32, 64].contains(bits)).map(Self::Int)
            }
            LLVMTypeKind::LLVMFloatTypeKind => Some(Self::F32),
            LLVMTypeKind::LLVMDoubleTypeKind => Some(Self::F64),
            LLVMTypeKind::LLVMPointerTypeKind if llvm!(LLVMGetPointerAddressSpace(ty)) == 0 => Some(Self::Pointer),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F32 => 32,
            Self::F64 | Self::Pointer => 64,
        }
    }

    pub fn bytes(self) -> i128 {
        self.bits().div_ceil(8).into()
    }
}

/// A place in the source, if the IR has debug locations.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The line from 1, or 0.
    pub line: u32,
    /// The column from 1, or 0.
    pub column: u32,
    /// The `DILocation`, or null.
    pub location: LLVMMetadataRef,
}

impl Place {
    fn of(location: LLVMMetadataRef) -> Self {
        let read = |part: unsafe extern "C" fn(LLVMMetadataRef) -> u32| match location.is_null() {
            true => 0,
            false => llvm!(part(location)),
        };
        Self { line: read(LLVMDILocationGetLine), column: read(LLVMDILocationGetColumn), location }
    }
}

/// One term of a `getelementptr`.
pub enum Displacement {
    Bytes(u64),
    Scaled(Value, u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(LLVMValueRef);

impl Value {
    fn is(self, test: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef) -> bool {
        !llvm!(test(self.0)).is_null()
    }

    pub fn scalar(self) -> Option<Scalar> {
        Scalar::of(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetValueName2(self.0, &mut length));
        text(start, length)
    }

    /// The opcode of an instruction or a constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is(LLVMIsAInstruction) {
            return Some(llvm!(LLVMGetInstructionOpcode(self.0)));
        }
        self.is(LLVMIsAConstantExpr).then(|| llvm!(LLVMGetConstOpcode(self.0)))
    }

    pub fn has(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// The block of an instruction.
    pub fn block(self) -> Option<Block> {
        self.is(LLVMIsAInstruction).then(|| Block(llvm!(LLVMGetInstructionParent(self.0))))
    }

    pub fn operand(self, index: usize) -> Self {
        assert!(index < self.operand_count());
        Self(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    fn operand_count(self) -> usize {
        if self.opcode().is_some() { llvm!(LLVMGetNumOperands(self.0)) as usize } else { 0 }
    }

    /// The operands, without the callee of a call.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count() - usize::from(self.has(Opcode::LLVMCall))).map(move |index| self.operand(index))
    }

    pub fn users(self) -> impl Iterator<Item = Self> {
        chain(llvm!(LLVMGetFirstUse(self.0)), LLVMGetNextUse).map(|used| Self(llvm!(LLVMGetUser(used))))
    }

    /// The signed value of an integer constant.
    pub fn integer(self) -> Option<i128> {
        (self.is(LLVMIsAConstantInt) && self.scalar().is_some()).then(|| llvm!(LLVMConstIntGetSExtValue(self.0)).into())
    }

    /// The bits of a float constant.
    pub fn float_bits(self) -> Option<u64> {
        let scalar = self.scalar().filter(|_| self.is(LLVMIsAConstantFP))?;
        let ty = llvm!(LLVMIntTypeInContext(LLVMGetValueContext(self.0), scalar.bits()));
        Some(llvm!(LLVMConstIntGetZExtValue(LLVMConstBitCast(self.0, ty))))
    }

    pub fn is_undefined(self) -> bool {
        llvm!(LLVMIsUndef(self.0)) != 0
    }

    /// Whether an `add`, `sub`, `mul` or `shl` gives poison where it would overflow as signed.
    pub fn has_no_signed_wrap(self) -> bool {
        self.is(LLVMIsAInstruction) && llvm!(LLVMGetNSW(self.0)) != 0
    }

    pub fn is_disjoint_or(self) -> bool {
        self.has(Opcode::LLVMOr) && self.is(LLVMIsAInstruction) && llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    pub fn is_nonnegative_zext(self) -> bool {
        self.is(LLVMIsAZExtInst) && llvm!(LLVMGetNNeg(self.0)) != 0
    }

    pub fn is_inbounds_gep(self) -> bool {
        self.has(Opcode::LLVMGetElementPtr) && llvm!(LLVMIsInBounds(self.0)) != 0
    }

    /// The names of the fast-math flags, which MLIR spells as LLVM does.
    pub fn fast_math(self) -> Vec<&'static str> {
        let can_have = llvm!(LLVMCanValueUseFastMathFlags(self.0)) != 0;
        let flags = if can_have { llvm!(LLVMGetFastMathFlags(self.0)) } else { 0 };
        let names = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"].into_iter().enumerate();
        names.filter(|(bit, _)| flags >> bit & 1 == 1).map(|(_, name)| name).collect()
    }

    pub fn int_predicate(self) -> Option<IntPredicate> {
        self.is(LLVMIsAICmpInst).then(|| llvm!(LLVMGetICmpPredicate(self.0)))
    }

    /// The predicate of an `fcmp`, in LLVM's numbering.
    pub fn float_predicate(self) -> usize {
        llvm!(LLVMGetFCmpPredicate(self.0)) as usize
    }

    /// What a phi takes on the edge from `block`.
    pub fn incoming(self, block: Block) -> Value {
        let edge = (0..llvm!(LLVMCountIncoming(self.0))).find(|&at| llvm!(LLVMGetIncomingBlock(self.0, at)) == block.0);
        Self(llvm!(LLVMGetIncomingValue(self.0, edge.expect("a phi has a value for each predecessor"))))
    }

    /// The address and the type of a load or a store.
    pub fn access(self) -> Option<(Value, Option<Scalar>)> {
        match self.opcode()? {
            Opcode::LLVMLoad => Some((self.operand(0), self.scalar())),
            Opcode::LLVMStore => Some((self.operand(1), self.operand(0).scalar())),
            _ => None,
        }
    }

    /// Whether a load or a store is volatile or atomic.
    pub fn is_ordered(self) -> bool {
        llvm!(
            LLVMGetVolatile(self.0) != 0 || LLVMGetOrdering(self.0) != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
        )
    }

    /// The alignment of a load or a store.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.0))
    }

    /// The function that a call names, if the call has that function's type.
    pub fn callee(self) -> Option<Function> {
        let is_call = self.is(LLVMIsACallInst) || self.is(LLVMIsAInvokeInst);
        let callee = is_call.then(|| Self(llvm!(LLVMGetCalledValue(self.0))))?;
        let fits = || llvm!(LLVMGetCalledFunctionType(self.0) == LLVMGlobalGetValueType(callee.0));
        (callee.is(LLVMIsAFunction) && fits()).then_some(Function(callee.0))
    }

    /// The name of the intrinsic that is called, without its types, or of the C library's function.
    pub fn builtin(self) -> Option<String> {
        let callee = self.callee().filter(|callee| callee.blocks().next().is_none())?;
        let name = callee.name();
        match name.strip_prefix("llvm.") {
            Some(intrinsic) => Some(format!("llvm.{}", intrinsic.split('.').next()?)),
            None => (!llvm!(skewerIsNoBuiltin(self.0))).then_some(name),
        }
    }

    /// Whether an instruction could run anywhere that its operands exist.
    pub fn is_speculatable(self) -> bool {
        llvm!(skewerIsSpeculatable(self.0))
    }

    /// For a store: false if the language's rules or the variables themselves keep it apart from `load`.
    pub fn may_overwrite(self, load: Self) -> bool {
        llvm!(skewerMayOverwrite(self.0, load.0))
    }

    /// Whether an instruction touches no memory, and always goes on to the next.
    pub fn is_pure(self) -> bool {
        llvm!(skewerIsPure(self.0))
    }

    /// The size of an `alloca` if that is constant, and otherwise zero.
    pub fn stack_bytes(self) -> u64 {
        llvm!(skewerStackBytes(self.0))
    }

    /// The place of an instruction.
    pub fn place(self) -> Place {
        Place::of(llvm!(LLVMInstructionGetDebugLoc(self.0)))
    }

    /// Where the front end says that the loop starts which this branch closes.
    pub fn loop_place(self) -> Option<Place> {
        let kind = llvm!(LLVMGetMDKindIDInContext(LLVMGetValueContext(self.0), c"llvm.loop".as_ptr(), 9));
        let node = Some(llvm!(LLVMGetMetadata(self.0, kind))).filter(|node| !node.is_null())?;
        let parts = (1..llvm!(LLVMGetMDNodeNumOperands(node))).map(|index| llvm!(LLVMGetOperand(node, index)));
        let mut parts = parts.filter(|part| !part.is_null()).map(|part| llvm!(LLVMValueAsMetadata(part)));
        let is_location = |&part: &LLVMMetadataRef| {
            matches!(llvm!(LLVMGetMetadataKind(part)), LLVMMetadataKind::LLVMDILocationMetadataKind)
        };
        parts.find(is_location).map(Place::of)
    }

    /// What a `getelementptr` adds to its base.
    pub fn displacements(self, function: Function) -> Option<Vec<Displacement>> {
        let layout = llvm!(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function.0)));
        let mut ty = llvm!(LLVMGetGEPSourceElementType(self.0));
        let mut terms = Vec::new();
        for (depth, index) in self.operands().skip(1).enumerate() {
            match llvm!(LLVMGetTypeKind(ty)) {
                LLVMTypeKind::LLVMScalableVectorTypeKind => return None,
                _ if depth == 0 => {}
                LLVMTypeKind::LLVMArrayTypeKind => ty = llvm!(LLVMGetElementType(ty)),
                LLVMTypeKind::LLVMStructTypeKind => {
                    let field = u32::try_from(index.integer()?).ok()?;
                    terms.push(Displacement::Bytes(llvm!(LLVMOffsetOfElement(layout, ty, field))));
                    ty = llvm!(LLVMStructGetTypeAtIndex(ty, field));
                    continue;
                }
                _ => return None,
            }
            terms.push(Displacement::Scaled(index, llvm!(LLVMABISizeOfType(layout, ty))));
        }
        Some(terms)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(LLVMBasicBlockRef);

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        chain(llvm!(LLVMGetFirstInstruction(self.0)), LLVMGetNextInstruction).map(Value)
    }

    pub fn phis(self) -> impl Iterator<Item = Value> {
        self.instructions().take_while(|instruction| instruction.has(Opcode::LLVMPHI))
    }

    /// The instructions between the phis and the terminator.
    pub fn body(self) -> impl Iterator<Item = Value> {
        let end = self.terminator();
        self.instructions().filter(move |&instruction| !instruction.has(Opcode::LLVMPHI) && instruction != end)
    }

    pub fn terminator(self) -> Value {
        Value(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The successors; for a branch on a condition, the one for true comes first.
    pub fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..llvm!(LLVMGetNumSuccessors(end))).map(|index| Block(llvm!(LLVMGetSuccessor(end, index)))).collect()
    }

    pub fn condition(self) -> Option<Value> {
        let end = self.terminator();
        (end.has(Opcode::LLVMBr) && llvm!(LLVMIsConditional(end.0)) != 0).then(|| Value(llvm!(LLVMGetCondition(end.0))))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(LLVMValueRef);

impl Function {
    pub fn of(function: FunctionValue<'_>) -> Self {
        Self(function.as_value_ref())
    }

    pub fn name(self) -> String {
        Value(self.0).name()
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        chain(llvm!(LLVMGetFirstBasicBlock(self.0)), LLVMGetNextBasicBlock).map(Block)
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Whether it has one of LLVM's own attributes.
    pub fn is_marked(self, name: &CStr) -> bool {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr(), name.count_bytes()));
        !llvm!(LLVMGetEnumAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, kind)).is_null()
    }

    /// The value of a string attribute.
    pub fn setting(self, key: &str) -> Option<String> {
        let (start, mut length) = (key.as_ptr().cast(), key.len() as u32);
        let attribute = llvm!(LLVMGetStringAttributeAtIndex(self.0, LLVMAttributeFunctionIndex, start, length));
        let start = (!attribute.is_null()).then(|| llvm!(LLVMGetStringAttributeValue(attribute, &mut length)))?;
        Some(text(start, length as usize))
    }
}
