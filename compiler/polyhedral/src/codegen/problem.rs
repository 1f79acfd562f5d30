//! The input of `skewer poly codegen`.

use super::{Generator, Program};
use crate::{Budget, Parser, Result, ScheduleTree, Set, UnionMap, yaml};

/// A schedule to generate loops for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Problem {
    /// A tree, which holds its own context and options.
    Tree(ScheduleTree),
    /// The arguments of [`Generator::map`], and its context.
    Map {
        /// From statement instances to times.
        schedule: UnionMap,
        /// Constraints on the parameters.
        context: Option<Set>,
        /// From times to options.
        options: UnionMap,
    },
}

impl Problem {
    /// Reads a tree in YAML, or a schedule map that may be followed by a context and then by options.
    pub fn parse(text: &str, budget: &Budget) -> Result<Problem> {
        if yaml::starts_with_key(text) {
            return ScheduleTree::parse(text, budget).map(Problem::Tree);
        }
        let mut parser = Parser::new(text, budget);
        let schedule = parser.union_map()?;
        let context = if parser.at_end() { None } else { Some(parser.map()?) };
        let options =
            if parser.at_end() { UnionMap::empty(schedule.parameters().clone()) } else { parser.union_map()? };
        parser.finish()?;
        Ok(Problem::Map { schedule, context, options })
    }

    /// Generates the loops, which may be endless.
    pub fn generate(&self, budget: &Budget) -> Result<Program> {
        match self {
            Problem::Tree(tree) => Generator { context: None, allow_endless: true }.tree(tree, budget),
            Problem::Map { schedule, context, options } => {
                Generator { context: context.clone(), allow_endless: true }.map(schedule, options, budget)
            }
        }
    }
}

/// Reads a [`Problem`] and prints its loops in C.
pub(crate) fn run(text: &str, budget: &Budget) -> Result<String> {
    Ok(Problem::parse(text, budget)?.generate(budget)?.to_string())
}
