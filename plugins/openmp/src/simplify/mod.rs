//! The pass `skewer-simplify-omp`: fewer forks, joins and barriers.
//!
//! The rewrites are patterns, which stock `canonicalize` runs too. This pass applies them from a walk of its own, since
//! a driver would also fold and erase other ops.

mod barriers;
mod effects;
mod regions;

use skewer_framework::{Builder, Ir, Op, Options, Pattern};
use skewer_omp::omp;

use self::barriers::drop_needless_barriers;
use self::regions::{hoist_from_affine_loop, hoist_from_scf_loop, merge_regions};
use crate::scan::Tree;
use crate::{Result, has_work};

pub const PATTERNS: [Pattern; 4] = [hoist_from_scf_loop, hoist_from_affine_loop, merge_regions, drop_needless_barriers];

pub fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    if !has_work(ir, |op| op.is::<omp::Parallel>())? {
        return Ok(());
    }
    ir.edit(|module, b| {
        // A misplaced construct is reported as the user wrote it.
        Tree::of(module)?;
        widen(b, module)?;
        for region in module.find_all::<omp::Parallel>() {
            b.apply_first(&[drop_needless_barriers], region.op)?;
        }
        Ok(())
    })
}

/// Hoists regions as far out as they can go, and merges those that then follow each other.
fn widen<'ir>(b: &mut Builder<'ir>, root: Op<'ir>) -> Result {
    for block in root.regions().flat_map(|region| region.blocks()) {
        for op in block.ops().filter(|op| op.regions().len() > 0) {
            if !b.apply_first(&[hoist_from_scf_loop, hoist_from_affine_loop], op)? {
                widen(b, op)?;
            }
        }
        let mut next = block.first();
        while let Some(op) = next {
            b.apply_first(&[merge_regions], op)?;
            next = op.next();
        }
    }
    Ok(())
}
