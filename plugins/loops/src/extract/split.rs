//! Index-set splitting.
//!
//! Where a statement writes `A[j]` and reads `A[k]` for an outer counter `k`, the one iteration `j = k` orders all
//! those before it against all those after it. As three statements, for `j < k`, `j = k` and `j > k`, each is free.
//!
//! See Griebl, Feautrier and Lengauer, "Index set splitting" (2000).

use super::draft::{Action, Draft, Statement};
use crate::constraints;
use crate::linear::{Linear, Var};
use crate::memory;

/// Each cut triples the statement.
const MOST_CUTS: usize = 2;

/// The domains of the statements that should stand for `statement`, each a union of parts.
pub fn pieces<'ir>(draft: &Draft<'ir>, statement: &Statement<'ir>) -> Vec<Vec<Vec<Linear>>> {
    let [whole] = &statement.scope.domain[..] else { return vec![statement.scope.domain.clone()] };
    let with = |part: &[Linear], more: &[Linear]| [part, more].concat();
    let mut pieces = vec![whole.clone()];
    for gap in gaps(draft, statement).into_iter().take(MOST_CUTS) {
        let sides = [vec![-&gap - 1], vec![-&gap, gap.clone()], vec![gap - 1]];
        if sides.iter().all(|side| !constraints::is_infeasible(&with(whole, side))) {
            pieces = pieces.iter().flat_map(|piece| sides.iter().map(|side| with(piece, side))).collect();
        }
    }
    pieces.into_iter().map(|piece| vec![piece]).collect()
}

/// The differences between a written subscript and a read one of the same array that lacks the write's counter.
fn gaps<'ir>(draft: &Draft<'ir>, statement: &Statement<'ir>) -> Vec<Linear> {
    let accesses: Vec<_> = (statement.actions.iter())
        .filter_map(
            |action| if let Action::Run(op) = action { memory::touch(*op).zip(draft.subscripts.get(op)) } else { None },
        )
        .collect();
    let innermost =
        |subscript: &Linear| (0..statement.scope.ranges.len() as u32).rev().find(|&dim| subscript.uses(Var::Dim(dim)));
    let mut gaps = Vec::new();
    for (write, written) in accesses.iter().filter(|(touch, _)| touch.stored.is_some()) {
        for (_, read) in accesses.iter().filter(|(touch, _)| touch.stored.is_none() && touch.array == write.array) {
            let differing: Vec<(&Linear, &Linear)> =
                written.iter().zip(read.iter()).filter(|(written, read)| written != read).collect();
            if let [(written, read)] = differing[..]
                && innermost(read) < innermost(written)
                && !gaps.contains(&(written - read))
            {
                gaps.push(written - read);
            }
        }
    }
    gaps
}
