//! Raises loop nests from LLVM IR to MLIR's `scf`, `memref`, `arith` and `math`.
//!
//! [`Raised::find`] describes each nest of a function as a `func.func`, and changes nothing. [`Raised::commit`] puts a
//! guard before the nests that the caller wants, which calls that function if all assumptions hold and otherwise runs
//! the original loops. The crate knows nothing of libMLIR, nor of how the functions are compiled.
//!
//! For a host compiler it has a second way, in `share`: a loop is outlined as LLVM IR, and its iterations go to threads.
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
mod misses;
mod names;
mod nest;
mod overwrites;
mod polynomial;
mod prepare;
mod projection;
mod refusal;
mod search;
mod share;
mod structure;
mod symbolic;
mod watch;
mod write;

use flow::Flow;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::FunctionValue;
use ir::Function;
pub use ir::Place;
use ir::edit::Draft;
pub use ir::symbols::resolve_addresses;
pub use prepare::RAISED;
use search::{Choice, Found, Search};
use watch::Watch;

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
    /// Whether loops may be outlined and shared among threads. The caller then adds `skewer_share`'s runtime.
    pub can_share: bool,
    /// Whether no nest is raised, so that loops can only be shared.
    pub only_shares: bool,
    /// Whether nests count their runs for `SKEWER_REPORT`. The caller then adds that runtime too.
    pub can_report: bool,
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
    choices: Vec<Choice>,
    misses: Vec<Miss>,
    options: Options,
}

impl Raised {
    /// Looks for nests in `function`, and numbers them from `first_number`.
    ///
    /// # Safety
    /// `function` is valid IR for a 64-bit target, and outlives the result. Nothing else deletes the working copy.
    pub unsafe fn find(function: FunctionValue<'_>, first_number: usize, options: Options) -> Self {
        let original = Function::of(function);
        let (draft, choices, misses) = Default::default();
        let mut raised = Self { original, draft, choices, misses, options };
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
        let search = Search { function: draft.function(), flow: &flow, options, symbol: &original.name() };
        let (choices, left) = search.run(|index, place| {
            let function = names::plain(&original.name()).replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            format!("{NEST_PREFIX}{}_{function:.60}_{}", first_number + index, place.line)
        });
        raised.misses = misses::remarks(left, &flow, options.is_in_host);
        raised.draft = (!choices.is_empty()).then_some(draft);
        raised.choices = choices;
        raised
    }

    fn refused(mut self, place: Place, reason: &str) -> Self {
        self.misses.push(Miss { place, message: format!("left as it is: the function {reason}") });
        self
    }

    /// The nests that were found.
    pub fn nests(&self) -> impl Iterator<Item = Nest<'_>> {
        self.choices.iter().filter_map(|choice| choice.raised.as_ref()).map(Nest)
    }

    /// Whether [`Self::commit`] may have anything to do.
    pub fn is_empty(&self) -> bool {
        self.choices.is_empty()
    }

    /// The place of each loop that is shared if only the `wanted` nests are called, and a remark on it.
    pub fn shared(&self, wanted: impl Fn(Nest<'_>) -> bool) -> Vec<(Place, &str)> {
        let unraised =
            self.choices.iter().filter(|choice| choice.raised.as_ref().is_none_or(|found| !wanted(Nest(found))));
        unraised
            .filter_map(|choice| choice.shared.as_ref())
            .map(|shared| (shared.place, &*shared.description))
            .collect()
    }

    /// The loops that are in no nest.
    pub fn misses(&self) -> &[Miss] {
        &self.misses
    }

    /// Has the function call the nests that are `wanted`, which it declares, and its shared loops. If there is none of
    /// either, nothing changes.
    ///
    /// # Panics
    /// If the result is not valid IR. The function is then as it was.
    pub fn commit(self, wanted: impl Fn(Nest<'_>) -> bool) {
        let Some(draft) = self.draft else { return };
        let (function, Options { ignore_cost, can_report, .. }) = (draft.function(), self.options);
        let (mut watches, mut is_changed) = (Vec::new(), false);
        // A guard may use what an earlier nest computes, so it must exist when that nest's outputs are redirected.
        for Choice { raised, shared } in self.choices.into_iter().rev() {
            if let Some(found) = raised.filter(|found| wanted(Nest(found))) {
                guard::insert(function, &found, ignore_cost);
                watches.extend(can_report.then(|| Watch::of_guard(function, &found, ignore_cost)));
            } else if let Some(shared) = shared {
                watches.push(shared.launch(function, ignore_cost));
            } else {
                continue;
            }
            is_changed = true;
        }
        if !is_changed {
            return;
        }
        watches.into_iter().for_each(|watch| watch.finish(&self.original.name()));
        assert!(draft.is_valid(), "the guards are not valid IR");
        draft.replace(self.original);
        self.original.set(prepare::RAISED);
    }
}

/// Adds to the module a description of what `function` reads and writes, so that loops in other files can be shared
/// around calls of it. Says whether the function is one that can have that.
///
/// # Safety
/// `function` is valid IR for a 64-bit target.
pub unsafe fn summarise(function: FunctionValue<'_>, options: Options) -> bool {
    let function = Function::of(function);
    let is_wanted = || options.ignore_cost || share::is_numerical(function, &function.name());
    options.can_share && !options.tracks_data_flow && is_wanted() && share::summarise(function).is_some()
}

/// Defines the entry points of `skewer_share` that `module` calls, so that its loops run as they were written. That is
/// for IR from the host plugin, when it is compiled by something that drops the plugin's assembly.
pub fn stand_in_for_runtimes(module: &Module<'_>) {
    use skewer_share::plan::{ENTER, LEAVE, RUN, Verdict};
    for (name, result) in [(RUN, Verdict::NoThreads as i64), (ENTER, 0), (LEAVE, 0)] {
        let Some(declared) = module.get_function(name).filter(|it| it.count_basic_blocks() == 0) else { continue };
        declared.set_linkage(inkwell::module::Linkage::Internal);
        let function = Function::of(declared);
        let cursor = ir::cursor::Cursor::at_end(function.add_block());
        match declared.get_type().get_return_type() {
            Some(BasicTypeEnum::IntType(ty)) => {
                cursor.finish_with(function.integer_type(ty.get_bit_width()).integer(result))
            }
            _ => cursor.finish(),
        }
    }
}

/// How the name of every nest starts. Its number, its function and its line follow.
const NEST_PREFIX: &str = "__skewer_nest_";

/// The number from which nests can be named without a clash in `module`.
pub fn first_free_number(module: &Module<'_>) -> usize {
    let number =
        |function| Function::of(function).name().strip_prefix(NEST_PREFIX)?.split('_').next()?.parse::<u32>().ok();
    module.get_functions().filter_map(number).max().map_or(0, |last| last as usize + 1)
}
