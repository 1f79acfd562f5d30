//! Loops that skip the zeros of a matrix which has none.
//!
//! ```c
//! for (j...) for (l...) if (a[l][j] != 0) for (i...) c[j][i] += a[l][j] * b[l][i];
//! ```
//!
//! The condition would keep the product out of register tiles. So the guard reads those elements first, which takes
//! far less than the nest does, and stops at the first zero. The nest is written without the condition.

use crate::arrays::Arrays;
use crate::flow::LoopId;
use crate::ir::{Opcode, Value};
use crate::polynomial::Polynomial;
use crate::structure::{Condition, Node};
use crate::symbolic::Limit;

const ORDERED_EQUAL: usize = 1;
const UNORDERED_OR_UNEQUAL: usize = 14;

/// The loops and affine conditions on the way to each load that must not give a zero.
pub enum Inspection {
    Loop { id: LoopId, first: Polynomial, limits: Vec<Limit>, inner: Vec<Inspection> },
    If { constraints: Vec<Polynomial>, inner: Vec<Inspection> },
    NotZero(Value),
}

/// If `node` only keeps loops from a zero of an array that the nest does not write: that load, and the arm with them.
fn skipping_zeros(node: &Node, arrays: &Arrays) -> Option<(Value, usize)> {
    let Node::If { condition: Condition::Data(test), arms, branch, .. } = node else { return None };
    let side = match test.has(Opcode::LLVMFCmp).then(|| test.float_predicate())? {
        UNORDERED_OR_UNEQUAL => 0,
        ORDERED_EQUAL => 1,
        _ => return None,
    };
    let has_loop = |side: usize| arms[side].iter().any(|node| matches!(node, Node::Loop(_)));
    let load = test.operand(0);
    let is_fixed = arrays.elements.get(&load).is_some_and(|element| !arrays.arrays[element.array].is_written);
    let is_fit = is_fixed && load.block() == branch.block() && test.operand(1).float_bits() == Some(0);
    (is_fit && has_loop(side) && !has_loop(1 - side)).then_some((load, side))
}

/// Takes such conditions out of `nodes`, and returns what the guard must test in their place.
pub fn assume(nodes: &mut Vec<Node>, arrays: &Arrays) -> Vec<Inspection> {
    let mut all = Vec::new();
    for mut node in std::mem::take(nodes) {
        match (skipping_zeros(&node, arrays), &mut node) {
            (Some((load, side)), Node::If { arms, .. }) => {
                all.push(Inspection::NotZero(load));
                nodes.append(&mut arms[side]);
                continue;
            }
            (_, Node::Loop(counted)) => {
                let inner = assume(&mut counted.body, arrays);
                if !inner.is_empty() {
                    let (id, first, limits) = (counted.id, counted.first.clone(), counted.limits.clone());
                    all.push(Inspection::Loop { id, first, limits, inner });
                }
            }
            (_, Node::If { condition: Condition::Affine(constraints), arms: [then, _], .. }) => {
                let inner = assume(then, arrays);
                if !inner.is_empty() {
                    all.push(Inspection::If { constraints: constraints.clone(), inner });
                }
            }
            _ => {}
        }
        nodes.push(node);
    }
    all
}
