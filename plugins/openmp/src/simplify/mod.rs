//! The pass `skewer-simplify-omp`: fewer forks, joins and barriers.

mod barriers;
mod effects;
mod regions;

use skewer_framework::{Ir, Options};
use skewer_omp::omp;

use crate::emit::Emitter;
use crate::scan::Tree;
use crate::{Result, has_work};

pub fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result {
    if !has_work(ir, |op| op.is::<omp::Parallel>())? {
        return Ok(());
    }
    ir.edit(|module, builder| {
        // A misplaced construct is reported as the user wrote it.
        Tree::of(module)?;
        let e = &Emitter::new(module, builder)?;
        regions::widen(e, module);
        module.find_all::<omp::Parallel>().iter().for_each(|region| barriers::drop_needless(e, region));
        Ok(())
    })
}
