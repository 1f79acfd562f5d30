//! The passes over the loop IR. Each carries out one part of the schedule, and none compares plans.

mod boxes;
mod buffers;
pub mod fusion;
mod join;
mod kernel;
mod pack;
mod partials;
mod threads;
mod tiles;
pub mod transpose;
mod vectorize;

use skewer_polyhedral::{Budget, Result};

pub use join::LONGEST_JOINED_ROW;
pub use threads::UNEVEN_SHARES;
pub use vectorize::FOLD_CHAINS;

use crate::loop_ir::{self, Block, Node, Program, Scope, Symbols, code, window};
use crate::model::{Model, Schedule};

/// What the loops need to know beyond their schedule.
#[derive(Clone, Copy)]
pub struct Settings {
    pub vector_bytes: i64,
    pub has_fma: bool,
    /// Whether every float op may be regrouped, whatever its flags.
    pub fast_math: bool,
}

struct Transformer<'a, 'ir> {
    model: &'a Model<'ir>,
    settings: Settings,
    budget: &'a Budget,
    symbols: Symbols<'ir>,
}

type Rule<'a, 'ir> = fn(&mut Transformer<'a, 'ir>, &mut Node<'ir>, &Scope<'ir>) -> Result<Option<Block<'ir>>>;

/// The finished loops of `schedule`, which must be legal.
pub fn transform<'ir>(
    model: &Model<'ir>,
    schedule: &Schedule<'ir>,
    settings: Settings,
    budget: &Budget,
) -> Result<Program<'ir>> {
    let mut symbols = Symbols::default();
    let mut body = loop_ir::lift(&window::unless_empty(code::generate(model, schedule, &mut symbols, budget)?));
    let mut transformer = Transformer { model, settings, budget, symbols };
    let passes: [Rule; 5] = [
        Transformer::cut_tiles,
        Transformer::form_kernels,
        Transformer::pack_operands,
        Transformer::join_loops,
        Transformer::vectorize,
    ];
    for pass in passes {
        loop_ir::rewrite(&mut body, &Scope::default(), &mut |node, scope| pass(&mut transformer, node, scope))?;
    }
    Ok(Program { body: buffers::hoist(body), symbols: transformer.symbols })
}
