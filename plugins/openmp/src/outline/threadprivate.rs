//! `threadprivate`: the global becomes thread-local.

use skewer_framework::Op;
use skewer_omp::omp;
use skewer_upstream::llvm;

use crate::Result;
use crate::emit::Emitter;

pub fn lower_all<'ir>(e: &Emitter<'_, 'ir>, module: Op<'ir>) -> Result {
    for op in module.find_all::<omp::Threadprivate>().into_iter().map(|view| view.op) {
        let address = op.operand(0).producer::<llvm::AddressOf>();
        let global = address.and_then(|address| e.symbol(address.global_name.0)?.cast::<llvm::Global>());
        let global = global.ok_or_else(|| op.error("needs the 'llvm.mlir.addressof' of an 'llvm.mlir.global'"))?;
        e.before(op);
        e.build(|b| {
            b.set_attr(global.op, "thread_local_", Some(e.context.unit_attr()));
            // The operand may have been computed by another thread.
            let own = llvm::address_of(b, global.sym_name, op.result(0).ty());
            b.replace(op, &[own]);
        });
    }
    Ok(())
}
