//! Decides where to keep each *cell*: a scalar that one statement computes and another uses.
//!
//! ```text
//! for i                               for i
//!   s = 0                               y[i] = 0
//!   for k: s += a[i][k]       =>        for k: y[i] += a[i][k]
//!   y[i] = s
//! ```
//!
//! One variable for all iterations would make each depend on the one before. So a cell is kept in the array element to
//! which its value is finally stored, as above, if nothing can see the difference. Otherwise it gets a temporary with a
//! place for each iteration of the innermost loops, which is scalar expansion.

use skewer_framework::{Op, Value};

use super::draft::{Action, Cell, Draft};
use crate::constraints;
use crate::linear::{Linear, Var};
use crate::memory;

/// The most elements in a temporary of known size.
const LARGEST_TEMPORARY: i64 = 1 << 22;
/// The most dimensions of unknown extent in a temporary.
const MOST_UNKNOWN_EXTENTS: usize = 2;

pub enum Home<'ir> {
    Element { array: Value<'ir>, subscripts: Vec<Linear> },
    Temporary { extents: Vec<Linear>, subscripts: Vec<Linear> },
}

pub fn home<'ir>(draft: &Draft<'ir>, cell: &Cell<'ir>) -> Home<'ir> {
    final_element(draft, cell).unwrap_or_else(|| expanded(cell))
}

fn expanded<'ir>(cell: &Cell<'ir>) -> Home<'ir> {
    let (mut extents, mut subscripts) = (Vec::new(), Vec::new());
    let (mut volume, mut unknown) = (1i64, 0);
    for (depth, range) in cell.scope.ranges.iter().enumerate().rev() {
        let Some((low, high)) = range else { break };
        let extent = high - low + 1;
        match extent.as_constant() {
            Some(extent) => volume = volume.saturating_mul(extent.max(1)),
            None => unknown += 1,
        }
        if volume > LARGEST_TEMPORARY || unknown > MOST_UNKNOWN_EXTENTS {
            break;
        }
        extents.insert(0, extent.as_constant().map_or(extent, |extent| extent.max(1).into()));
        subscripts.insert(0, Linear::dim(depth) - low);
    }
    Home::Temporary { extents, subscripts }
}

/// The element that the first store after a loop writes, if the loop's carried value can live there until then.
///
/// That store always runs, so the element's old value is dead once the loop starts, unless something touches it in
/// between. The value must also be dead after the store, which overwrites it.
fn final_element<'ir>(draft: &Draft<'ir>, cell: &Cell<'ir>) -> Option<Home<'ir>> {
    let result = cell.result?;
    let the_loop = result.defining_op()?;
    let following = std::iter::successors(the_loop.next(), |op| op.next()).take_while(|op| op.regions().len() == 0);
    let mut between: Vec<Op> = Vec::new();
    let store = following
        .inspect(|&op| between.push(op))
        .find(|&op| memory::touch(op).is_some_and(|touch| touch.stored.is_some()))?;
    let (array, subscripts) = (memory::touch(store)?.array, draft.subscripts.get(&store)?);
    let depth = cell.scope.ranges.len() as u32;
    let is_distinct = (0..depth).all(|dim| subscripts.iter().any(|subscript| subscript.uses(Var::Dim(dim))));
    // One element can take in only one of the loop's values.
    let is_first = the_loop.results().take(result.index()).all(|other| other.ty() != cell.ty);
    let stays_between = |value: Value<'ir>| value.uses().iter().all(|used| between.contains(&used.op));
    if array.ty().element() != cell.ty
        || !is_distinct
        || !is_first
        || !stays_between(result)
        || !between.iter().flat_map(|op| op.results()).all(stays_between)
    {
        return None;
    }
    for statement in &draft.statements {
        for action in &statement.actions {
            let Action::Run(op) = *action else { continue };
            let mut clashes = false;
            if op != store && (between.contains(&op) || the_loop.contains(op)) {
                op.walk(&mut |op| {
                    clashes |= memory::touch(op).is_some_and(|touch| touch.array == array)
                        && draft.subscripts.get(&op).is_none_or(|other| {
                            let meets = |part: &Vec<Linear>| {
                                part.iter()
                                    .cloned()
                                    .chain(constraints::equal(subscripts, other))
                                    .collect::<Vec<Linear>>()
                            };
                            !statement.scope.domain.iter().all(|part| constraints::is_infeasible(&meets(part)))
                        });
                });
            }
            if clashes {
                return None;
            }
        }
    }
    Some(Home::Element { array, subscripts: subscripts.clone() })
}
