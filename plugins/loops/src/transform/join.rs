//! The pass that joins a vector loop with the one around it, where its rows follow each other in memory.
//!
//! ```text
//! for c0 = 0 to p0 - 1                 for c1 = 0 to 3 * p0 - 1, 8 lanes
//!   for c1 = 0 to 2, 8 lanes     =>      S0(0, c1)
//!     S0(c0, c1)
//! ```
//!
//! The subscripts then run past the end of a row, but name the same addresses. Neither loop carries a dependence, so
//! nothing that later passes conclude from comparing them can be wrong.

use skewer_poly as poly;
use skewer_polyhedral::Result;

use super::Transformer;
use crate::linear::{Linear, Var};
use crate::loop_ir::{Block, Call, Code, For, Loop, Node, Scope};
use crate::model::ArrayId;

/// Longer rows gain nothing, and with this limit the joined bounds cannot overflow.
pub const LONGEST_JOINED_ROW: i64 = 1 << 10;

impl<'ir> Transformer<'_, 'ir> {
    pub fn join_loops(&mut self, node: &mut Node<'ir>, scope: &Scope<'ir>) -> Result<Option<Block<'ir>>> {
        let can_join = matches!(node, Node::For(_)) && !scope.is_compact;
        Ok(can_join.then(|| self.joined(node)).flatten().map(|joined| vec![Node::Innermost(joined)]))
    }

    /// `node` as one loop.
    fn joined(&self, node: &Node<'ir>) -> Option<Loop> {
        let (outer, body) = match node {
            Node::Innermost(the_loop) => return (the_loop.lanes > 1).then(|| the_loop.clone()),
            Node::For(For { counted, source: Some((_, true)), body }) => (counted, body),
            _ => return None,
        };
        let [only] = &body[..] else { return None };
        let inner = self.joined(only)?;
        let (low, high) = inner.range();
        let (low, high) = (low.as_constant()?, high.as_constant()?);
        let (length, calls) = (high - low + 1, inner.calls()?);
        let is_short = (1..=LONGEST_JOINED_ROW).contains(&length);
        if !is_short || !calls.iter().all(|call| self.runs_on(call, [outer.var, inner.var], length)) {
            return None;
        }
        let in_first_row = |call: &&Call| {
            let coordinates = call.coordinates.iter().map(|it| it.with(outer.var, &0.into())).collect();
            Code::Call(Call { statement: call.statement, coordinates })
        };
        Some(Loop {
            lower: vec![&outer.low * length + low],
            upper: vec![&outer.high * length + high],
            body: calls.iter().map(in_first_row).collect(),
            ..inner
        })
    }

    /// Whether one step of the first of `vars` does to `call` what `length` steps of the second do.
    fn runs_on(&self, call: &Call, vars: [Var; 2], length: i64) -> bool {
        let statement = &self.model.statements[call.statement];
        let distances = |subscripts: &[Linear], array: ArrayId| {
            let distance = |var: Var| {
                let changes = subscripts.iter().map(|subscript| subscript.at(&call.coordinates).slope(var));
                self.model.arrays[array].distance(&changes.collect::<Option<Vec<i64>>>()?)
            };
            distance(vars[0]).zip(distance(vars[1]))
        };
        let keeps_pace = |(row, step): (i64, i64)| step.checked_mul(length) == Some(row);
        statement.has_lanes
            && !statement.body.ops().any(|op| op.is::<poly::Apply>())
            && statement.accesses.iter().all(|access| {
                access.subscripts.affine().and_then(|it| distances(it, access.array)).is_some_and(keeps_pace)
            })
    }
}
