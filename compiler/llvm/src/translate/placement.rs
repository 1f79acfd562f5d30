//! Sections, groups, visibility, and the lists of what must be kept or run.

use inkwell::GlobalVisibility;
use inkwell::attributes::AttributeLoc;
use inkwell::module::{FlagBehavior, Linkage};
use inkwell::values::{GlobalValue, PointerValue};
use skewer_framework::{Failed, Op};
use skewer_ssa::{self as ssa, Keep, Placement, Visibility};

use crate::emit::Emitter;

/// The priority of a constructor that states none. It runs in the order of linking, after those that do.
const DEFAULT_PRIORITY: u32 = 65535;

/// The symbols that stay though nothing names them.
#[derive(Default)]
pub struct Kept<'llvm>(Vec<(Keep, PointerValue<'llvm>)>);

impl<'llvm> Emitter<'_, 'llvm> {
    pub(super) fn place(&self, symbol: GlobalValue<'llvm>, placement: &Placement<'_>, kept: &mut Kept<'llvm>) {
        if symbol.get_linkage() != Linkage::Internal {
            symbol.set_visibility(match placement.visibility {
                None => GlobalVisibility::Default,
                Some(Visibility::Hidden) => GlobalVisibility::Hidden,
                Some(Visibility::Protected) => GlobalVisibility::Protected,
            });
        }
        kept.0.extend(placement.keep.map(|keep| (keep, symbol.as_pointer_value())));
    }

    /// For a function or a global that is defined.
    pub(super) fn place_contents(&self, symbol: GlobalValue<'llvm>, placement: &Placement<'_>) {
        if placement.section.is_some() {
            symbol.set_section(placement.section);
        }
        if let Some(group) = placement.comdat {
            symbol.set_comdat(self.module.get_or_insert_comdat(group));
        }
    }

    /// A code generator made through LLVM's C API would put `llvm.global_ctors` in the obsolete `.ctors`.
    pub(super) fn list_constructor(
        &self,
        constructor: &ssa::Constructor<'_>,
        function: GlobalValue<'llvm>,
        kept: &mut Kept<'llvm>,
    ) {
        let entry = self.private_global(function.as_pointer_value(), "entry");
        let list = if constructor.at_exit { ".fini_array" } else { ".init_array" };
        entry.set_section(Some(&match constructor.priority {
            DEFAULT_PRIORITY => list.into(),
            priority => format!("{list}.{priority:05}"),
        }));
        entry.set_alignment(8);
        // If the linker drops the function, the entry must go too.
        if let Some(group) =
            self.module.get_function(constructor.function.0).and_then(|it| it.as_global_value().get_comdat())
        {
            entry.set_comdat(group);
        }
        kept.0.push((Keep::Object, entry.as_pointer_value()));
    }

    pub(super) fn list_kept(&self, kept: &Kept<'llvm>) {
        for (wanted, name) in [(Keep::Object, "llvm.compiler.used"), (Keep::Program, "llvm.used")] {
            let symbols: Vec<_> = kept.0.iter().filter(|(keep, _)| *keep == wanted).map(|&(_, it)| it).collect();
            if let Some(first) = symbols.first() {
                let list = self.private_global(first.get_type().const_array(&symbols), name);
                list.set_linkage(Linkage::Appending);
                list.set_section(Some("llvm.metadata"));
            }
        }
    }

    pub(super) fn add_flags(&self, module: Op<'_>) -> Result<(), Failed> {
        for (name, value) in ssa::llvm_attributes(module) {
            let number = value.as_unsigned().ok_or_else(|| module.error(format!("needs a number for '{name}'")))?;
            let number = self.context.i32_type().const_int(number, false);
            // The flag promises a landing pad in every function, also in those that Skewer has added.
            if name == "branch-target-enforcement" {
                for function in self.module.get_functions() {
                    function.add_attribute(AttributeLoc::Function, self.context.create_string_attribute(name, ""));
                }
            }
            self.module.add_basic_value_flag(name, FlagBehavior::Override, number);
        }
        Ok(())
    }
}
