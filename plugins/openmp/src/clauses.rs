//! The data clauses, which many constructs have in common.

use skewer_framework::{Op, Value, Values, match_op};
use skewer_omp::omp::{self, Flags, List, ReductionModifier};

/// One variable of a clause.
#[derive(Clone, Copy)]
pub struct Item<'ir> {
    pub original: Value<'ir>,
    /// The argument of the region that stands for the copy.
    pub stand_in: Value<'ir>,
    /// The name of the `omp.private` or `omp.declare_reduction`.
    pub recipe: &'ir str,
    pub by_reference: bool,
}

#[derive(Default)]
pub struct DataClauses<'ir> {
    /// `in_reduction`, or for a taskgroup, `task_reduction`.
    pub task_reductions: Vec<Item<'ir>>,
    pub privates: Vec<Item<'ir>>,
    pub reductions: Vec<Item<'ir>>,
    /// Whether the team must meet once the copies are made, because the originals may then change.
    pub needs_barrier: bool,
    pub reduction_modifier: Option<ReductionModifier>,
    pub allocates: bool,
    /// Each linear variable with its step.
    pub linear: Vec<(Value<'ir>, Value<'ir>)>,
    pub linear_types: List<'ir>,
}

impl<'ir> DataClauses<'ir> {
    pub fn of(op: Op<'ir>) -> Self {
        let mut clauses = Self::default();
        let mut stand_ins =
            op.regions().take(1).filter_map(|region| region.entry()).flat_map(|entry| entry.arguments());
        let mut items = |originals: &Values<'ir>, recipes: List<'ir>, by_reference: Flags<'ir>| -> Vec<Item<'ir>> {
            let recipes = recipes.items().into_iter().map(|recipe| recipe.as_symbol().unwrap_or_default());
            let parts = originals.iter().zip(recipes).zip(&mut stand_ins).enumerate();
            parts
                .map(|(place, ((&original, recipe), stand_in))| Item {
                    original,
                    stand_in,
                    recipe,
                    by_reference: by_reference.get(place),
                })
                .collect()
        };
        // The clauses are named in the order of the region's arguments.
        macro_rules! read {
            ($view:ident: $($clause:ident),*) => {{ $(read!(@$clause $view);)* }};
            (@allocate $view:ident) => { clauses.allocates = !$view.allocate_vars.is_empty() };
            (@in_reduction $view:ident) => {
                clauses.task_reductions =
                    items(&$view.in_reduction_vars, $view.in_reduction_syms, $view.in_reduction_byref)
            };
            (@private $view:ident) => {
                clauses.privates = items(&$view.private_vars, $view.private_syms, Flags::default());
                clauses.needs_barrier = $view.private_needs_barrier;
            };
            (@reduction $view:ident) => {
                clauses.reductions = items(&$view.reduction_vars, $view.reduction_syms, $view.reduction_byref);
                clauses.reduction_modifier = $view.reduction_mod;
            };
            (@linear $view:ident) => {
                clauses.linear = $view.linear_vars.into_iter().zip($view.linear_step_vars).collect();
                clauses.linear_types = $view.linear_var_types;
            };
        }
        match_op!(op {
            omp::Parallel as view => read!(view: allocate, private, reduction),
            omp::Wsloop as view => read!(view: allocate, private, reduction, linear),
            omp::Teams as view => read!(view: allocate, private, reduction),
            omp::Simd as view => read!(view: private, reduction, linear),
            omp::Distribute as view => read!(view: allocate, private),
            omp::GenericLoop as view => read!(view: private, reduction),
            omp::Sections as view => read!(view: allocate, private, reduction),
            omp::Single as view => read!(view: allocate, private),
            omp::Task as view => read!(view: allocate, in_reduction, private),
            omp::Taskloop as view => read!(view: allocate, in_reduction, private, reduction),
            omp::Taskgroup as view => {
                read!(view: allocate);
                clauses.task_reductions =
                    items(&view.task_reduction_vars, view.task_reduction_syms, view.task_reduction_byref);
            },
            else => {},
        });
        clauses
    }

    /// Whether the construct needs memory of its own.
    pub fn makes_copies(&self) -> bool {
        !(self.privates.is_empty()
            && self.reductions.is_empty()
            && self.task_reductions.is_empty()
            && self.linear.is_empty())
    }
}
