//! Raises loop nests from LLVM IR to MLIR's `scf`, `memref`, `arith` and `math`.
//!
//! [`Raised::find`] describes each nest of a function as a `func.func`, and changes nothing. [`Raised::commit`] puts a
//! guard before the nests that the caller wants, which calls that function if all assumptions hold and otherwise runs
//! the original loops. The crate knows nothing of libMLIR, nor of how the functions are compiled.
//!
//! This crate is internal to Skewer, and may change in any release.

mod arrays;
mod assumptions;
mod dense;
mod flow;
mod guard;
mod hoisting;
mod ir;
mod liveness;
mod nest;
mod overwrites;
mod polynomial;
mod prepare;
mod projection;
mod refusal;
mod search;
mod structure;
mod symbolic;
mod write;

use flow::Flow;
use inkwell::module::Module;
use inkwell::values::FunctionValue;
use ir::Function;
pub use ir::Place;
use ir::edit::Draft;
pub use prepare::RAISED;
use search::{Found, Search};

/// What decides which nests are raised, and how.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Whether to raise every nest that can be, however small.
    pub ignore_cost: bool,
    /// Whether `llvm.fmuladd` is fused, as it is where the processor can.
    pub has_fma: bool,
    /// Whether a host compiler optimises the loops that are not raised.
    pub is_in_host: bool,
    /// Whether DataFlowSanitizer will instrument the function. Its labels would not follow data through a nest.
    pub tracks_data_flow: bool,
}

/// Why a loop was not raised.
#[derive(Clone, Debug)]
pub struct Miss {
    /// Where the loop is.
    pub place: Place,
    /// A remark for the user.
    pub message: String,
}

/// One nest of a function.
#[derive(Clone, Copy)]
pub struct Nest<'a>(&'a Found);

impl<'a> Nest<'a> {
    /// The symbol that its guard calls. Its ops' locations give this as their file, with the source's lines.
    pub fn name(&self) -> &'a str {
        &self.0.name
    }

    /// A `func.func` of that name. The guard passes its memrefs as expanded descriptors.
    pub fn function(&self) -> &'a str {
        &self.0.mlir
    }

    /// The same as an `llvm.func`, which an `llvm.call` can name, and a private function that it calls.
    /// Its locations name `file`.
    pub fn llvm_function(&self, file: &str) -> String {
        let Found { nest, name, mlir, signature, .. } = self.0;
        let callee = format!("{name}_loops");
        let escaped: String = file.bytes().map(|byte| format!("\\{byte:02X}")).collect();
        let mlir = mlir.replace(&format!("\"{name}\""), &format!("\"{escaped}\""));
        mlir.replacen(&format!("@{name}"), &format!("private @{callee}"), 1) + &signature.adapter(nest, name, &callee)
    }

    /// Where its loops are, outermost first.
    pub fn places(&self) -> &'a [Place] {
        &self.0.nest.places
    }
}

/// The nests of one function. While this exists, the module holds a working copy of the function.
pub struct Raised {
    original: Function,
    draft: Option<Draft>,
    found: Vec<Found>,
    misses: Vec<Miss>,
    ignore_cost: bool,
}

impl Raised {
    /// Looks for nests in `function`, and numbers them from `first_number`.
    ///
    /// # Safety
    /// `function` is valid IR for a 64-bit target, and outlives the result. Nothing else deletes the working copy.
    pub unsafe fn find(function: FunctionValue<'_>, first_number: usize, options: Options) -> Self {
        let ignore_cost = options.ignore_cost;
        let original = Function::of(function);
        let (draft, found, misses) = Default::default();
        let mut raised = Self { original, draft, found, misses, ignore_cost };
        let entry = original.blocks().next().filter(|_| original.setting(prepare::RAISED).is_none());
        let Some(entry) = entry else { return raised };
        let Some(flow) = Flow::of(original) else {
            return raised.refused(entry.terminator().place(), "jumps into the middle of a loop");
        };
        let Some(place) = flow.loops.first().map(|first| first.place) else { return raised };
        if let Some(reason) = prepare::objection(original) {
            return raised.refused(place, &reason);
        }
        if options.tracks_data_flow {
            return raised.refused(place, "is compiled for DataFlowSanitizer");
        }
        let Some(draft) = prepare::draft(original) else {
            return raised.refused(place, "takes the address of a label, or has data before its code");
        };
        let Some(flow) = Flow::of(draft.function()) else { return raised };
        let search = Search { function: draft.function(), flow: &flow, options };
        let name = |index: usize| format!("{NEST_PREFIX}{}", first_number + index);
        raised.found =
            search.run(name, |place, refusal| raised.misses.push(Miss { place, message: refusal.to_string() }));
        raised.draft = (!raised.found.is_empty()).then_some(draft);
        raised
    }

    fn refused(mut self, place: Place, reason: &str) -> Self {
        self.misses.push(Miss { place, message: format!("left as it is: the function {reason}") });
        self
    }

    /// The nests that were found.
    pub fn nests(&self) -> impl Iterator<Item = Nest<'_>> {
        self.found.iter().map(Nest)
    }

    /// The loops that are in no nest.
    pub fn misses(&self) -> &[Miss] {
        &self.misses
    }

    /// Has the function call the nests that are `wanted`, which it declares. If none is, nothing changes.
    ///
    /// # Panics
    /// If the result is not valid IR. The function is then as it was.
    pub fn commit(self, wanted: impl Fn(Nest<'_>) -> bool) {
        let chosen: Vec<&Found> = self.found.iter().filter(|found| wanted(Nest(found))).collect();
        let Some(draft) = self.draft.filter(|_| !chosen.is_empty()) else { return };
        // A guard may use what an earlier nest computes, so it must exist when that nest's outputs are redirected.
        for found in chosen.into_iter().rev() {
            guard::insert(draft.function(), found, self.ignore_cost);
        }
        assert!(draft.is_valid(), "the guards are not valid IR");
        draft.replace(self.original);
        self.original.set(prepare::RAISED);
    }
}

/// How the name of every nest starts.
const NEST_PREFIX: &str = "__skewer_nest_";

/// The number from which nests can be named without a clash in `module`.
pub fn first_free_number(module: &Module<'_>) -> usize {
    let number = |function| Function::of(function).name().strip_prefix(NEST_PREFIX)?.parse::<u32>().ok();
    module.get_functions().filter_map(number).max().map_or(0, |last| last as usize + 1)
}
