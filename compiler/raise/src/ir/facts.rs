//! What is known of types, globals and metadata.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMTypeKind};

use super::{Block, Function, Opcode, Place, Value, llvm, text};

unsafe extern "C" {
    fn skewerTypesMayAlias(first: LLVMValueRef, second: LLVMValueRef) -> bool;
    fn skewerReadableBytes(pointer: LLVMValueRef) -> u64;
    fn skewerKnownAlignment(pointer: LLVMValueRef) -> u64;
    fn skewerIsIdentified(pointer: LLVMValueRef) -> bool;
    fn skewerIsUncaptured(pointer: LLVMValueRef) -> bool;
    fn skewerMayDeriveFrom(pointer: LLVMValueRef, object: LLVMValueRef) -> bool;
    fn skewerIsThreadDependent(value: LLVMValueRef) -> bool;
    fn skewerDemangle(symbol: *const std::ffi::c_char, length: usize) -> *mut std::ffi::c_char;
    fn skewerVariableName(value: LLVMValueRef, length: *mut usize) -> *const std::ffi::c_char;
}

/// A node of metadata.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Metadata(LLVMValueRef);

impl Metadata {
    fn parts(self) -> Vec<Self> {
        let is_node = !llvm!(LLVMIsAMDNode(self.0)).is_null();
        let mut parts =
            vec![std::ptr::null_mut(); if is_node { llvm!(LLVMGetMDNodeNumOperands(self.0)) as usize } else { 0 }];
        if is_node {
            llvm!(LLVMGetMDNodeOperands(self.0, parts.as_mut_ptr()));
        }
        parts.into_iter().filter(|part| !part.is_null()).map(Self).collect()
    }

    /// The string that a node starts with.
    fn title(self) -> String {
        let mut length = 0;
        let start = self.parts().first().map(|first| llvm!(LLVMGetMDString(first.0, &mut length)));
        start.map_or_else(String::new, |start| text(start, length as usize))
    }

    /// For a tag of type-based alias analysis, the name of the type that is accessed.
    pub fn type_name(self) -> String {
        self.parts().get(1).map(|ty| ty.title()).unwrap_or_default()
    }
}

impl Value {
    fn kind_of(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(LLVMGetValueContext(self.0), name.as_ptr().cast(), name.len() as u32))
    }

    /// What an instruction has attached under `name`.
    pub fn metadata(self, name: &str) -> Option<Metadata> {
        Some(llvm!(LLVMGetMetadata(self.0, self.kind_of(name)))).filter(|node| !node.is_null()).map(Metadata)
    }

    pub fn remove_metadata(self, name: &str) {
        llvm!(LLVMSetMetadata(self.0, self.kind_of(name), std::ptr::null_mut()));
    }

    /// Attaches an empty node.
    pub fn mark(self, name: &str) {
        let context = llvm!(LLVMGetValueContext(self.0));
        let node = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0)));
        llvm!(LLVMSetMetadata(self.0, self.kind_of(name), node));
    }

    /// For the branch that closes a loop: whether it has the hint `llvm.loop.NAME`, and the hint's number.
    pub fn loop_hint(self, name: &str) -> Option<Option<i128>> {
        let hints = self.metadata("llvm.loop")?.parts();
        let hint = hints.into_iter().skip(1).find(|hint| hint.title().strip_prefix("llvm.loop.") == Some(name))?;
        Some(hint.parts().get(1).and_then(|number| Value(number.0).integer()))
    }

    pub fn is_instruction(self) -> bool {
        self.is(LLVMIsAInstruction)
    }

    pub fn is_argument(self) -> bool {
        self.is(LLVMIsAArgument)
    }

    pub fn is_constant(self) -> bool {
        self.is(LLVMIsAConstant)
    }

    pub fn is_null(self) -> bool {
        self.is(LLVMIsAConstantPointerNull)
    }

    pub fn is_global(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    pub fn is_thread_dependent(self) -> bool {
        llvm!(skewerIsThreadDependent(self.0))
    }

    pub fn is_read_only_global(self) -> bool {
        self.is_global() && llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    /// Whether it is a global of this file that is only ever loaded and stored by name.
    pub fn is_unaliased_global(self) -> bool {
        fn is_only_accessed(pointer: Value) -> bool {
            pointer.users().all(|user| match user.opcode() {
                Some(Opcode::LLVMLoad) => true,
                Some(Opcode::LLVMStore) => user.operand(0) != pointer,
                Some(Opcode::LLVMGetElementPtr) => is_only_accessed(user),
                _ => false,
            })
        }
        let is_local = || {
            matches!(llvm!(LLVMGetLinkage(self.0)), LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage)
        };
        self.is_global() && is_local() && is_only_accessed(self)
    }

    /// The size of a global that is sure to exist, or of a local variable.
    pub fn object_bytes(self) -> Option<u64> {
        if !self.is_global() {
            return Some(self.stack_bytes()).filter(|&bytes| bytes > 0);
        } else if llvm!(LLVMGetLinkage(self.0)) == LLVMLinkage::LLVMExternalWeakLinkage {
            return None;
        }
        let layout = llvm!(LLVMGetModuleDataLayout(LLVMGetGlobalParent(self.0)));
        let ty = llvm!(LLVMGlobalGetValueType(self.0));
        (llvm!(LLVMTypeIsSized(ty)) != 0).then(|| llvm!(LLVMABISizeOfType(layout, ty))).filter(|&bytes| bytes > 0)
    }

    /// How many bytes can be read from a variable, or from an argument that says so.
    pub fn readable_bytes(self) -> Option<u64> {
        self.object_bytes().or_else(|| Some(llvm!(skewerReadableBytes(self.0))).filter(|&bytes| bytes > 0))
    }

    /// For a local variable or an argument.
    pub fn known_alignment(self) -> u64 {
        llvm!(skewerKnownAlignment(self.0))
    }

    /// Whether a pointer is the start of an object that no other such pointer is in.
    pub fn is_identified_object(self) -> bool {
        llvm!(skewerIsIdentified(self.0))
    }

    /// Whether it is a local variable or a `noalias` argument, of whose address no copy is kept.
    pub fn is_uncaptured_object(self) -> bool {
        llvm!(skewerIsUncaptured(self.0))
    }

    pub fn may_derive_from(self, object: Self) -> bool {
        llvm!(skewerMayDeriveFrom(self.0, object.0))
    }

    /// For two instructions: false if the language's rules on types keep their memory apart.
    pub fn types_may_alias(self, other: Self) -> bool {
        llvm!(skewerTypesMayAlias(self.0, other.0))
    }

    /// The variable that debug information says it is.
    pub fn variable_name(self) -> String {
        let mut length = 0;
        let start = llvm!(skewerVariableName(self.0, &mut length));
        text(start, length)
    }

    /// The bytes that storing it takes, if that is fixed and it is no pointer into a special address space.
    pub fn store_bytes(self, function: Function) -> Option<u64> {
        let ty = llvm!(LLVMTypeOf(self.0));
        let is_plain = match llvm!(LLVMGetTypeKind(ty)) {
            LLVMTypeKind::LLVMPointerTypeKind => self.scalar().is_some(),
            LLVMTypeKind::LLVMScalableVectorTypeKind
            | LLVMTypeKind::LLVMTargetExtTypeKind
            | LLVMTypeKind::LLVMX86_AMXTypeKind => false,
            _ => llvm!(LLVMTypeIsSized(ty)) != 0,
        };
        is_plain.then(|| llvm!(LLVMStoreSizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function.0)), ty)))
    }

    /// The full name of the intrinsic that a call names, without `llvm.`.
    pub fn intrinsic(self) -> Option<String> {
        self.callee()?.name().strip_prefix("llvm.").map(Into::into)
    }

    pub fn calls_intrinsic(self, prefix: &str) -> bool {
        self.has(Opcode::LLVMCall) && self.intrinsic().is_some_and(|name| name.starts_with(prefix))
    }

    /// What a call calls.
    pub fn called(self) -> Option<Self> {
        self.has(Opcode::LLVMCall).then(|| Self(llvm!(LLVMGetCalledValue(self.0))))
    }

    /// The size of one element of an `alloca`.
    pub fn element_bytes(self, function: Function) -> u64 {
        llvm!(LLVMABISizeOfType(LLVMGetModuleDataLayout(LLVMGetGlobalParent(function.0)), LLVMGetAllocatedType(self.0)))
    }

    /// The value that takes a `switch` to its successor `index`, from 1.
    pub fn case(self, index: usize) -> Self {
        unsafe extern "C" {
            fn LLVMGetSwitchCaseValue(switch: LLVMValueRef, index: u32) -> LLVMValueRef;
        }
        Self(llvm!(LLVMGetSwitchCaseValue(self.0, index as u32)))
    }

    pub fn next(self) -> Self {
        Self(llvm!(LLVMGetNextInstruction(self.0)))
    }
}

impl Place {
    /// For code that was inlined from a header, the place of the call in the function's own file.
    pub fn in_own_file(self) -> Self {
        let present = |location: LLVMMetadataRef| (!location.is_null()).then_some(location);
        let calls =
            std::iter::successors(present(self.location), |&inner| present(llvm!(LLVMDILocationGetInlinedAt(inner))));
        let file = |location: LLVMMetadataRef| llvm!(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)));
        let own = calls.clone().last().map(file);
        { calls }.find(|&location| Some(file(location)) == own).map_or(self, Self::of)
    }
}

impl Function {
    pub fn entry(self) -> Block {
        self.blocks().next().expect("the function has a body")
    }

    pub fn argument(self, index: usize) -> Value {
        assert!(index < llvm!(LLVMCountParams(self.0)) as usize);
        Value(llvm!(LLVMGetParam(self.0, index as u32)))
    }

    pub fn address(self) -> Value {
        Value(self.0)
    }

    /// The name of the source file, without its folder.
    pub fn file_name(self) -> String {
        let mut length = 0;
        let start = llvm!(LLVMGetSourceFileName(LLVMGetGlobalParent(self.0), &mut length));
        let mut path = text(start, length);
        let mut length = 0;
        let start = llvm!(LLVMGetDebugLocFilename(self.0, &mut length));
        if length > 0 {
            path = text(start, length as usize);
        } else if path == "FIRModule" {
            // That is all that flang tells without debug information.
            path = "a Fortran file".into();
        }
        path.rsplit('/').next().unwrap_or_default().into()
    }
}

/// The C++ declaration that `symbol` stands for, or else `symbol`.
pub fn demangle(symbol: &str) -> String {
    let start = llvm!(skewerDemangle(symbol.as_ptr().cast(), symbol.len()));
    let demangled = llvm!(std::ffi::CStr::from_ptr(start)).to_string_lossy().into_owned();
    llvm!(LLVMDisposeMessage(start));
    demangled
}

impl Block {
    /// Once for each edge.
    pub fn predecessors(self) -> Vec<Block> {
        Value(llvm!(LLVMBasicBlockAsValue(self.0))).users().filter_map(Value::block).collect()
    }

    /// The first instruction that is no phi.
    pub fn start(self) -> Value {
        self.body().next().unwrap_or(self.terminator())
    }
}
