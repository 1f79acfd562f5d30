//! Rewrites that keep a function's meaning, and take out what its front end has put in the way of a nest.

use std::ptr::null_mut;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};
use inkwell::llvm_sys::{LLVMLinkage, LLVMTypeKind};

use super::{Function, Opcode, Scalar, Value, llvm};

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();
const MOST_FIELDS: u32 = 4;

impl Function {
    /// Gives `copy` the integers that every call passes to this function, if no other file can call it.
    pub fn pass_constants_to(self, copy: Function) {
        let calls: Vec<Value> = Value(self.0).users().collect();
        let is_call = |call: &Value| {
            call.has(Opcode::LLVMCall) && call.callee() == Some(self) && call.operands().all(|it| it.0 != self.0)
        };
        if llvm!(LLVMGetLinkage(self.0)) != LLVMLinkage::LLVMInternalLinkage || !calls.iter().all(is_call) {
            return;
        }
        let Some(first) = calls.first() else { return };
        for place in 0..llvm!(LLVMCountParams(self.0)) {
            let constant = first.operand(place as usize);
            if constant.integer().is_some() && calls.iter().all(|call| call.operand(place as usize) == constant) {
                llvm!(LLVMReplaceAllUsesWith(LLVMGetParam(copy.0, place), constant.0));
            }
        }
    }

    /// Marks the loads of scalars that are passed by reference and never change, so that LLVM merges them across
    /// stores. The mark would not hold once the function is inlined, so it must be taken off again.
    pub fn mark_constant_arguments(self, is_marked: bool) {
        let context = llvm!(LLVMGetValueContext(self.0));
        let kind = llvm!(LLVMGetMDKindIDInContext(context, c"invariant.load".as_ptr(), 14));
        let no_alias = llvm!(LLVMGetEnumAttributeKindForName(c"noalias".as_ptr(), 7));
        let mark = llvm!(LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, null_mut(), 0)));
        for place in 0..llvm!(LLVMCountParams(self.0)) {
            let users: Vec<Value> = Value(llvm!(LLVMGetParam(self.0, place))).users().collect();
            let is_read = |user: &&Value| user.has(Opcode::LLVMLoad) && !user.is_ordered();
            let is_alone = !llvm!(LLVMGetEnumAttributeAtIndex(self.0, place + 1, no_alias)).is_null();
            if is_alone && (!is_marked || users.iter().all(|user| is_read(&user))) {
                for load in users.iter().filter(is_read) {
                    llvm!(LLVMSetMetadata(load.0, kind, if is_marked { mark } else { null_mut() }));
                }
            }
        }
    }

    /// Erases the copies into variables that nothing reads. flang copies an array's descriptor at each use.
    pub fn erase_unread_copies(self) {
        let variables: Vec<Value> = self.instructions().filter(|each| each.has(Opcode::LLVMAlloca)).collect();
        for variable in variables {
            let only_writes = |user: &Value| match user.builtin().as_deref() {
                Some("llvm.memcpy") => user.operand(1) != variable && user.operand(3).integer() == Some(0),
                Some("llvm.lifetime") => true,
                _ => false,
            };
            let users: Vec<Value> = variable.users().collect();
            if users.iter().all(only_writes) {
                users.into_iter().for_each(|user| llvm!(LLVMInstructionEraseFromParent(user.0)));
            }
        }
    }

    /// Loads and stores small records of numbers field by field. That is how flang holds a complex number.
    pub fn split_records(self) {
        let is_plain = |each: &Value| each.access().is_some() && !each.is_ordered();
        for access in self.instructions().filter(is_plain).collect::<Vec<Value>>() {
            let is_load = access.has(Opcode::LLVMLoad);
            let record = if is_load { access } else { access.operand(0) };
            if let Some(fields) = fields_of(llvm!(LLVMTypeOf(record.0))) {
                self.split(access, record, &fields);
            }
        }
    }

    fn split(self, access: Value, record: Value, fields: &[LLVMTypeRef]) {
        let (ty, context) = (llvm!(LLVMTypeOf(record.0)), llvm!(LLVMGetValueContext(self.0)));
        let layout = llvm!(LLVMGetModuleDataLayout(LLVMGetGlobalParent(self.0)));
        let alias_kind = llvm!(LLVMGetMDKindIDInContext(context, c"tbaa".as_ptr(), 4));
        let (address, _) = access.access().expect("it is a load or a store");
        let builder = llvm!(LLVMCreateBuilderInContext(context));
        llvm!(LLVMPositionBuilderBefore(builder, access.0));
        llvm!(LLVMSetCurrentDebugLocation2(builder, access.place().location));
        let mut loaded = llvm!(LLVMGetPoison(ty));
        for (place, &field) in (0..).zip(fields) {
            let pointer = llvm!(LLVMBuildStructGEP2(builder, ty, address.0, place, UNNAMED));
            let part = if access == record {
                let part = llvm!(LLVMBuildLoad2(builder, field, pointer, UNNAMED));
                loaded = llvm!(LLVMBuildInsertValue(builder, loaded, part, place, UNNAMED));
                part
            } else {
                llvm!(LLVMBuildStore(builder, LLVMBuildExtractValue(builder, record.0, place, UNNAMED), pointer))
            };
            let alignments = u64::from(access.alignment()) | llvm!(LLVMOffsetOfElement(layout, ty, place));
            llvm!(LLVMSetAlignment(part, 1 << alignments.trailing_zeros()));
            llvm!(LLVMSetMetadata(part, alias_kind, LLVMGetMetadata(access.0, alias_kind)));
        }
        llvm!(LLVMDisposeBuilder(builder));
        if access == record {
            llvm!(LLVMReplaceAllUsesWith(access.0, loaded));
        }
        llvm!(LLVMInstructionEraseFromParent(access.0));
    }
}

fn fields_of(ty: LLVMTypeRef) -> Option<Vec<LLVMTypeRef>> {
    if llvm!(LLVMGetTypeKind(ty)) != LLVMTypeKind::LLVMStructTypeKind {
        return None;
    }
    let count = Some(llvm!(LLVMCountStructElementTypes(ty))).filter(|count| (1..=MOST_FIELDS).contains(count))?;
    let fields: Vec<LLVMTypeRef> = (0..count).map(|place| llvm!(LLVMStructGetTypeAtIndex(ty, place))).collect();
    fields.iter().all(|&field| Scalar::of(field).is_some_and(|it| it != Scalar::Pointer)).then_some(fields)
}

impl Value {
    /// Whether this loads a stride in bytes from one of flang's descriptors: field 2 of a dimension, in field 7.
    pub fn is_descriptor_stride(self) -> bool {
        let Some((address, _)) = self.access().filter(|_| self.has(Opcode::LLVMLoad)) else { return false };
        let path: Vec<Option<i128>> = address.operands().skip(1).map(Value::integer).collect();
        address.has(Opcode::LLVMGetElementPtr) && matches!(path[..], [Some(0), Some(7), Some(_), Some(2)])
    }

    /// What a phi takes on each edge, with the block that the edge leaves.
    pub fn edges(self) -> impl Iterator<Item = (Value, super::Block)> {
        let edge =
            move |at| llvm!((Self(LLVMGetIncomingValue(self.0, at)), super::Block(LLVMGetIncomingBlock(self.0, at))));
        (0..llvm!(LLVMCountIncoming(self.0))).map(edge)
    }
}
