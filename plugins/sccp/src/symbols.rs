//! A module's functions, and who else may call them.

use rustc_hash::FxHashSet;
use skewer_framework::{Attr, Block, LlvmType, Op, Type, TypeKind, match_op};
use skewer_ssa::{self as ssa, Linkage};
use skewer_upstream::{func, llvm};

/// The block of `root`, if that is a module.
pub fn module_body(root: Op<'_>) -> Option<Block<'_>> {
    (root.name() == "builtin.module").then(|| root.region(0).entry())?
}

/// A function whose body is the one that its calls run.
#[derive(Clone, Copy)]
pub struct Definition<'ir> {
    pub op: Op<'ir>,
    pub name: &'ir str,
    pub entry: Block<'ir>,
    pub result_count: usize,
    /// Whether only its module can name it.
    pub is_private: bool,
}

impl<'ir> Definition<'ir> {
    pub fn of(op: Op<'ir>) -> Option<Self> {
        let entry = op.regions().next()?.entry()?;
        let linkage = op.attr("linkage").or_else(|| op.attr("llvm.linkage")).filter(|_| !op.is::<ssa::Func>());
        let is_internal = match linkage.map(|linkage| linkage.to_string()).as_deref() {
            None | Some("#llvm.linkage<external>") => false,
            Some("#llvm.linkage<internal>" | "#llvm.linkage<private>") => true,
            Some(_) => return None,
        };
        let (name, result_count, is_private) = match_op!(op {
            func::Func as it => {
                let is_private = it.sym_visibility == Some("private") && (is_internal || linkage.is_none());
                (it.sym_name, it.function_type.as_function()?.1.len(), is_private)
            },
            ssa::Func as it => {
                let results = it.function_type.as_function().filter(|_| it.linkage != Linkage::Weak)?.1;
                (it.sym_name, results.len(), it.linkage == Linkage::Internal)
            },
            llvm::Func as it => {
                let LlvmType::Function { result, .. } = it.function_type.as_llvm()? else { return None };
                (it.sym_name, usize::from(result.as_llvm() != Some(LlvmType::Void)), is_internal)
            },
            else => return None,
        });
        let has_wrapper = op.attr("llvm.emit_c_interface").is_some();
        Some(Self { op, name, entry, result_count, is_private: is_private && !has_wrapper })
    }

    /// Whether `call` has just the arguments and results of the function; a variadic call may have more.
    pub fn fits(&self, call: Op<'ir>) -> bool {
        // The `llvm` dialect's own verifier has compared the results of its calls.
        let signature = self.op.attr("function_type").and_then(Attr::as_type).and_then(Type::as_function);
        call.result_count() == self.result_count
            && signature.is_none_or(|(_, results)| call.results().map(|result| result.ty()).eq(results))
            && call.operands().map(|operand| operand.ty()).eq(self.entry.arguments().map(|argument| argument.ty()))
    }
}

/// The symbols that some ops name in their attributes. It may hold too many, never too few.
#[derive(Default)]
pub struct References<'ir> {
    names: FxHashSet<String>,
    seen: FxHashSet<Attr<'ir>>,
    has_unreadable_name: bool,
}

impl<'ir> References<'ir> {
    pub fn add(&mut self, op: Op<'ir>) {
        op.attrs().into_iter().for_each(|(_, attr)| self.add_attr(attr));
    }

    fn add_attr(&mut self, attr: Attr<'ir>) {
        let is_data = || attr.ty().kind() != TypeKind::Other || attr.as_bytes().is_some() || attr.as_type().is_some();
        if is_data() || attr.as_affine_map().is_some() || !self.seen.insert(attr) {
            return;
        }
        if let Some(name) = attr.as_symbol() {
            self.names.insert(name.into());
        } else if let Some(items) = attr.as_array() {
            items.into_iter().for_each(|item| self.add_attr(item));
        } else {
            // Only its text shows what is in an attribute of another dialect.
            for rest in attr.to_string().split('@').skip(1) {
                let is_in_name = |letter: &char| letter.is_ascii_alphanumeric() || "_$.-".contains(*letter);
                self.has_unreadable_name |= rest.starts_with('"');
                self.names.insert(rest.chars().take_while(is_in_name).collect());
            }
        }
    }

    pub fn contains(&self, name: &str) -> bool {
        self.has_unreadable_name || self.names.contains(name)
    }
}
