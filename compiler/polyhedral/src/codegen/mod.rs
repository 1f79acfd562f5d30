//! Loop generation: turns a schedule into loops that run the statement instances in its order.
//!
//! ```
//! use skewer_polyhedral::{Budget, codegen::Problem};
//!
//! let problem = "[n] -> { S[i] -> [i] : 0 <= i < n and i mod 4 = 1 }  { : }  { }";
//! let budget = Budget::default();
//! let code = Problem::parse(problem, &budget)?.generate(&budget)?.to_string();
//! assert_eq!(code, "for (int c0 = 1; c0 < n; c0 += 4)\n  S(c0);\n");
//! # Ok::<(), skewer_polyhedral::Error>(())
//! ```

mod algebra;
mod ast;
mod express;
mod lattice;
mod prepare;
mod print;
mod problem;
mod scan;
mod width;

pub use ast::{Block, Comparison, Condition, Division, Expr, For, Node, Program};
pub use problem::Problem;
pub(crate) use problem::run;

use self::algebra::Symbols;
use self::prepare::{Context, Converter, Prepared};
use crate::{Budget, Params, Result, ScheduleTree, Set, UnionMap, merge_params};

/// Generates loops.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Generator {
    /// Constraints on the parameters. The loops test none of them, and may do anything where they fail.
    pub context: Option<Set>,
    /// Whether a loop may lack an upper bound. One without a lower bound is always [`crate::Error::Unbounded`].
    pub allow_endless: bool,
}

impl Generator {
    /// The loops for a schedule tree.
    pub fn tree(&self, tree: &ScheduleTree, budget: &Budget) -> Result<Program> {
        self.generate(tree.parameters(), budget, |context, converter| prepare::from_tree(tree, context, converter))
    }

    /// The loops for a map from statement instances to times. An instance runs once for each of its times.
    ///
    /// `options` maps times to `atomic[d]`, `separate[d]`, `unroll[d]` or `separation_class[[d] -> [class]]`,
    /// where `d` is the dimension that the option applies to.
    pub fn map(&self, schedule: &UnionMap, options: &UnionMap, budget: &Budget) -> Result<Program> {
        let parameters = merge_params(schedule.parameters(), options.parameters());
        self.generate(parameters, budget, |context, converter| {
            prepare::from_map(schedule, options, &context.facts, converter)
        })
    }

    fn generate(
        &self,
        mut parameters: Params,
        budget: &Budget,
        prepare: impl for<'s> FnOnce(&mut Context<'s>, &Converter<'s>) -> Result<Prepared>,
    ) -> Result<Program> {
        if let Some(context) = &self.context {
            parameters = merge_params(&parameters, &context.space().params);
        }
        let symbols = Symbols::new(budget);
        let converter = Converter { symbols: &symbols, parameters };
        let mut context = Context::universe(&symbols);
        if let Some(set) = &self.context {
            context.restrict(&converter.parameter_cases(set)?, &symbols);
        }
        let mut prepared = prepare(&mut context, &converter)?;
        prepared.unify_arguments(&context.facts, &symbols);
        let body = scan::generate(&prepared, context, self.allow_endless, &symbols)?;
        symbols.pay()?;
        Ok(Program { parameters: converter.parameters, body })
    }
}
