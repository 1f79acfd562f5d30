//! Source lines, for debuggers and profilers.

use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DIScope, DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder,
    debug_metadata_version,
};
use inkwell::module::FlagBehavior;
use inkwell::values::FunctionValue;
use rustc_hash::FxHashMap;
use skewer_framework::{Location, Op, SourcePosition};
use skewer_ssa as ssa;

use crate::emit::Emitter;

const VERSION_FLAG: &str = "Debug Info Version";

/// Dropping it completes the module's debug information.
pub struct Lines<'llvm> {
    builder: DebugInfoBuilder<'llvm>,
    directory: String,
    /// The current function, and its scope for each file that its ops come from.
    function: Option<DIScope<'llvm>>,
    scopes: FxHashMap<String, DIScope<'llvm>>,
}

/// Line 0 is DWARF's way to say that there is none.
fn position(location: Location<'_>) -> SourcePosition {
    location.position().unwrap_or_else(|| SourcePosition { file: "<unknown>".into(), line: 0, column: 0 })
}

impl<'llvm> Lines<'llvm> {
    pub fn new(emit: &Emitter<'_, 'llvm>, source: Op<'_>) -> Self {
        if emit.module.get_flag(VERSION_FLAG).is_none() {
            let version = emit.context.i32_type().const_int(debug_metadata_version().into(), false);
            emit.module.add_basic_value_flag(VERSION_FLAG, FlagBehavior::Warning, version);
        }
        let directory = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        let (file, language) = (position(source.location()).file, DWARFSourceLanguage::C);
        let kind = DWARFEmissionKind::Full;
        let (builder, _) = emit.module.create_debug_info_builder(
            true, language, &file, &directory, "skewer", true, "", 0, "", kind, 0, false, false, "", "",
        );
        Self { builder, directory, function: None, scopes: FxHashMap::default() }
    }

    fn file(&self, name: &str) -> DIFile<'llvm> {
        self.builder.create_file(name, &self.directory)
    }

    pub fn enter(&mut self, emit: &Emitter<'_, 'llvm>, source: &ssa::Func<'_>, target: FunctionValue<'llvm>) {
        let SourcePosition { file: name, line, .. } = position(source.op.location());
        let (file, is_local) = (self.file(&name), source.linkage == ssa::Linkage::Internal);
        let ty = self.builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        let (outer, function) = (file.as_debug_info_scope(), source.sym_name);
        let subprogram = self.builder.create_function(
            outer,
            function,
            None,
            file,
            line,
            ty,
            is_local,
            true,
            line,
            DIFlags::ZERO,
            true,
        );
        target.set_subprogram(subprogram);
        self.function = Some(subprogram.as_debug_info_scope());
        self.scopes = FxHashMap::from_iter([(name, subprogram.as_debug_info_scope())]);
        self.move_to(emit, source.op.location());
    }

    /// Gives the next instructions this location.
    pub fn move_to(&mut self, emit: &Emitter<'_, 'llvm>, location: Location<'_>) {
        let SourcePosition { file, line, column } = position(location);
        let scope = self.scopes.get(&file).copied().unwrap_or_else(|| {
            let function = self.function.expect("a function has been entered");
            self.builder.create_lexical_block(function, self.file(&file), line, column).as_debug_info_scope()
        });
        self.scopes.insert(file, scope);
        emit.builder.set_current_debug_location(self.builder.create_debug_location(
            emit.context,
            line,
            column,
            scope,
            None,
        ));
    }
}
