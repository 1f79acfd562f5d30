//! Has the later users of a costly value read it from where it was just stored.
//!
//! A statement computes again whatever it needs from arrays that the nest only reads. The sum in a softmax would so
//! repeat each `exp`.

use skewer_framework::{Builder, Op, Position};
use skewer_upstream::{affine, memref};

use super::scan::is_costly;
use crate::memory;

pub fn stored_values<'ir>(nest: Op<'ir>, b: &mut Builder<'ir>) {
    let mut stores = Vec::new();
    nest.walk(&mut |op| stores.extend(memory::touch(op).and_then(|touch| Some((op, touch.stored?, touch)))));
    for (store, value, touch) in stores {
        let Some(the_loop) = store.parent().filter(|&parent| super::is_loop(parent)) else { continue };
        // One element for all iterations would tie the users to the order of the stores.
        let moves = touch.operands.contains(&the_loop.region(0).block().argument(0));
        if !moves || store.operand(0) != value || !value.defining_op().is_some_and(is_costly) {
            continue;
        }
        let later: Vec<Op> = std::iter::successors(store.next(), |op| op.next()).collect();
        let uses: Vec<_> = value.uses().into_iter().filter(|used| later.contains(&used.op)).collect();
        if !uses.is_empty() {
            let loaded = b.at(Position::after(store), |b| match touch.map {
                Some(map) => affine::load(b, store.operand(1), &touch.operands, map),
                None => memref::load(b, store.operand(1), &touch.operands),
            });
            uses.iter().for_each(|used| b.set_operand(used.op, used.index, loaded));
        }
    }
}
