//! Functions and constants as other files see them.

use inkwell::llvm_sys::comdat::{LLVMGetOrInsertComdat, LLVMSetComdat};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMLinkage, LLVMVisibility};

use super::cursor::{Cursor, Type};
use super::outline::c_name;
use super::{Function, Opcode, Scalar, Value, llvm};

unsafe extern "C" {
    fn skewerIsUnlikeOwnCode(function: LLVMValueRef) -> bool;
    fn skewerLateAddress(symbol: LLVMValueRef, is_own: bool) -> LLVMValueRef;
    fn skewerResolveAddresses(module: LLVMModuleRef) -> bool;
    fn skewerMayBeReplacedAtLoad(function: LLVMValueRef) -> bool;
}

/// Fills in the addresses that plans and summaries have left open. It comes after the host's passes, and says whether
/// the module has changed.
pub fn resolve_addresses(module: &inkwell::module::Module<'_>) -> bool {
    llvm!(skewerResolveAddresses(module.as_mut_ptr()))
}

impl Function {
    pub fn arguments(self) -> impl Iterator<Item = Value> {
        (0..llvm!(LLVMCountParams(self.0)) as usize).map(move |index| self.argument(index))
    }

    /// Whether other files can call it, and none can have another definition.
    pub fn is_exported(self) -> bool {
        llvm!(LLVMGetLinkage(self.0)) == LLVMLinkage::LLVMExternalLinkage
    }

    /// Whether it is a standard library's, or has variable arguments or structs that are copied by the call.
    pub fn is_unlike_own_code(self) -> bool {
        llvm!(skewerIsUnlikeOwnCode(self.0))
    }

    /// Whether it asks not to be inlined, and another library's function of its name would then be called instead.
    pub fn is_a_hook(self) -> bool {
        self.is_marked(c"noinline") && llvm!(skewerMayBeReplacedAtLoad(self.0))
    }

    /// The address of this definition, even if a linker gives its name to another. The host would fold that to the
    /// name, so it is filled in by [`resolve_addresses`].
    pub fn own_address(self) -> Value {
        Value(llvm!(skewerLateAddress(self.0, true)))
    }

    pub fn global_named(self, name: &str) -> Option<Value> {
        let global = llvm!(LLVMGetNamedGlobal(LLVMGetGlobalParent(self.0), c_name(name).as_ptr()));
        (!global.is_null()).then_some(Value(global))
    }

    /// A constant that the linker finds among the files of one program or library, or else makes null.
    pub fn optional_constant(self, name: &str) -> Value {
        let declare = || self.add_hidden(name, self.integer_type(8).0, LLVMLinkage::LLVMExternalWeakLinkage);
        self.global_named(name).unwrap_or_else(declare)
    }

    /// Defines what [`Self::optional_constant`] looks for, in a section that it shares only with `part`. So a linker can
    /// drop it, and what it alone refers to.
    pub fn export_constant(self, name: &str, words: &[Value], part: Value) {
        let mut words: Vec<LLVMValueRef> = words.iter().map(|word| word.0).collect();
        let context = llvm!(LLVMGetValueContext(self.0));
        let contents = llvm!(LLVMConstStructInContext(context, words.as_mut_ptr(), words.len() as u32, 0));
        let global = self.add_hidden(name, llvm!(LLVMTypeOf(contents)), LLVMLinkage::LLVMWeakAnyLinkage);
        llvm!(LLVMSetInitializer(global.0, contents));
        let group = llvm!(LLVMGetOrInsertComdat(LLVMGetGlobalParent(self.0), c_name(name).as_ptr()));
        for member in [global, part] {
            llvm!(LLVMSetComdat(member.0, group));
        }
    }

    fn add_hidden(self, name: &str, ty: LLVMTypeRef, linkage: LLVMLinkage) -> Value {
        let global = llvm!(LLVMAddGlobal(LLVMGetGlobalParent(self.0), ty, c_name(name).as_ptr()));
        llvm!(LLVMSetLinkage(global, linkage));
        llvm!(LLVMSetVisibility(global, LLVMVisibility::LLVMHiddenVisibility));
        llvm!(LLVMSetGlobalConstant(global, 1));
        Value(global)
    }
}

impl Value {
    /// For a symbol of another file: its address if the host's passes leave any use of it, and otherwise null. A program
    /// need not define what only dead code names. Other values stay as they are.
    pub fn address_if_used(self) -> Self {
        let is_optional = self.is_global() && llvm!(LLVMGetLinkage(self.0)) == LLVMLinkage::LLVMExternalWeakLinkage;
        if is_optional { self } else { Self(llvm!(skewerLateAddress(self.0, false))) }
    }

    /// Whether it is a variable of this file alone, which may be written.
    pub fn is_static_variable(self) -> bool {
        let is_local = |linkage| matches!(linkage, LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage);
        self.is_global() && !self.is_read_only_global() && is_local(llvm!(LLVMGetLinkage(self.0)))
    }

    /// The type of a local variable that is one integer.
    pub fn integer_variable_type(self, function: Function) -> Option<Type> {
        let ty = self.has(Opcode::LLVMAlloca).then(|| Type(llvm!(LLVMGetAllocatedType(self.0))))?;
        let is_one = self.stack_bytes() == self.element_bytes(function);
        (is_one && matches!(Value(llvm!(LLVMGetPoison(ty.0))).scalar(), Some(Scalar::Int(8..)))).then_some(ty)
    }

    /// For an argument: promises that no other pointer leads to what is written through it.
    pub fn mark_unaliased(self) {
        let function = Function(llvm!(LLVMGetParamParent(self.0)));
        function.add_mark(function.arguments().position(|argument| argument == self), c"noalias", 0);
    }
}

impl Cursor {
    /// Copies the variable at `address`, which has type `ty`, to a new one.
    pub fn copy_variable(&self, address: Value, ty: Type) -> Value {
        let (load, copy) = (self.load(ty, address, 0), self.variable(1));
        load.set_operand(0, address);
        llvm!(LLVMSetAlignment(load.0, 1));
        self.store(load, copy, 0).set_operand(1, copy);
        copy
    }
}
