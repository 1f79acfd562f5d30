//! A nest as the scan understands it, before any IR is written.

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Op, Type, Value};

use crate::linear::Linear;

#[derive(Default)]
pub struct Draft<'ir> {
    pub parameters: Vec<Value<'ir>>,
    pub statements: Vec<Statement<'ir>>,
    pub cells: Vec<Cell<'ir>>,
    /// The cell from which a statement reads a value that another one computed.
    pub cell_of: FxHashMap<Value<'ir>, usize>,
    /// The values that are affine functions of the counters around them.
    pub functions: FxHashMap<Value<'ir>, Linear>,
    /// The subscripts of every load and store whose subscripts are affine.
    pub subscripts: FxHashMap<Op<'ir>, Vec<Linear>>,
    /// The values that are used after the nest, each with the cell that holds it at the end.
    pub results: Vec<(Value<'ir>, usize)>,
    /// The loops that have directives.
    pub steered: Vec<super::directives::Steered<'ir>>,
}

/// The loops and conditions around a place in the nest.
#[derive(Clone, Default)]
pub struct Scope {
    /// For each loop, bounds on its counter in terms of the parameters, where there are such.
    pub ranges: Vec<Option<(Linear, Linear)>>,
    /// A union of disjoint parts, each a list of non-negative expressions.
    pub domain: Vec<Vec<Linear>>,
    /// The place of each loop among its siblings.
    pub position: Vec<i64>,
}

#[derive(Clone)]
pub struct Statement<'ir> {
    pub scope: Scope,
    /// The place among the statements and loops of the innermost loop.
    pub place: i64,
    pub actions: Vec<Action<'ir>>,
}

#[derive(Clone, Copy)]
pub enum Action<'ir> {
    /// Run an op of the source. Those that are not named are computed again wherever they are needed.
    Run(Op<'ir>),
    /// Work out a value now, before a cell that it reads is overwritten.
    Compute(Value<'ir>),
    Set(usize, Value<'ir>),
}

/// The home of a scalar that outlives a statement: one place for each iteration of the loops around it.
pub struct Cell<'ir> {
    pub ty: Type<'ir>,
    pub scope: Scope,
    /// For a loop's carried value, its result.
    pub result: Option<Value<'ir>>,
}

impl<'ir> Draft<'ir> {
    /// Whether the statements together need more than `limit` of the values `inside` the nest.
    pub fn copies_exceed(&self, limit: usize, inside: &FxHashSet<Value<'ir>>) -> bool {
        let mut copies = 0;
        self.statements.iter().any(|statement| {
            let (mut needed, mut pending) = (FxHashSet::default(), Vec::new());
            for action in &statement.actions {
                match *action {
                    Action::Run(op) => op.walk(&mut |op| pending.extend(op.operands())),
                    Action::Compute(value) | Action::Set(_, value) => pending.push(value),
                }
            }
            while let Some(value) = pending.pop() {
                let is_at_hand = self.functions.contains_key(&value) || self.cell_of.contains_key(&value);
                if inside.contains(&value) && !is_at_hand && needed.insert(value) {
                    pending.extend(value.defining_op().into_iter().flat_map(Op::operands));
                }
            }
            copies += needed.len();
            copies > limit
        })
    }

    /// An upper bound on how many statement instances run.
    pub fn instances(&self) -> f64 {
        let extent = |range: &Option<(Linear, Linear)>| {
            range
                .as_ref()
                .and_then(|(low, high)| (high - low).as_constant())
                .map_or(f64::INFINITY, |span| (span + 1).max(1) as f64)
        };
        self.statements.iter().map(|statement| statement.scope.ranges.iter().map(extent).product::<f64>()).sum()
    }
}
