//! `barrier`, `flush`, `masked`, `critical` and `ordered` regions.

use skewer_framework::{AttrValue, Value};
use skewer_omp::omp;
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::llvm::{self, Ordering};

use super::Lowering;
use crate::Result;

impl<'ir> Lowering<'_, '_, 'ir> {
    /// The barrier that the construct `number` is, or implies.
    pub(super) fn barrier(&self, number: usize) -> Result {
        match self.tree.cancellable_team(number) {
            Some(team) => self.leave_if(self.e.runtime_test("GOMP_barrier_cancel", &[])?, number, team),
            // As an op, it can still be found needless.
            None if self.is_early => {
                self.e.build(omp::barrier);
                Ok(())
            }
            None => match self.member(number) {
                Some(member) => self.e.runtime("skewer_nest_barrier", &[member]),
                None => self.e.runtime("GOMP_barrier", &[]),
            },
        }
    }

    pub(super) fn flush(&self) -> Result {
        self.e.build(|b| llvm::fence(b, Ordering::SeqCst as i64));
        Ok(())
    }

    pub(super) fn masked(&self, number: usize) -> Result {
        let e = self.e;
        let filter = self.op(number).cast::<omp::Masked>().and_then(|masked| masked.filtered_thread_id);
        let chosen = filter.map_or_else(|| e.index(0), |filter| e.sign_extend(filter, e.index));
        e.when(e.compare(IntPredicate::Eq, self.thread_number(number)?, chosen), || self.inline_body(number)).map(drop)
    }

    pub(super) fn critical(&self, number: usize) -> Result {
        match self.view::<omp::Critical>(number).name {
            None => self.between(number, "GOMP_critical", &[]),
            Some(name) => self.between(number, "GOMP_critical_name", &[self.lock_named(name.0)?]),
        }
    }

    pub(super) fn ordered_region(&self, number: usize) -> Result {
        // The lanes of a simd loop keep their order, as the vectoriser proves what it reorders.
        if self.view::<omp::OrderedRegion>(number).par_level_simd {
            return self.inline_body(number);
        }
        self.between(number, "GOMP_ordered", &[])
    }

    fn between(&self, number: usize, family: &str, arguments: &[Value<'ir>]) -> Result {
        self.e.runtime(&format!("{family}_start"), arguments)?;
        self.inline_body(number)?;
        self.e.runtime(&format!("{family}_end"), arguments)
    }

    /// The symbol is GCC's, so that code from both compilers takes the same lock.
    fn lock_named(&self, name: &str) -> Result<Value<'ir>> {
        let (e, name) = (self.e, format!(".gomp_critical_user_{name}"));
        let weak = llvm::Linkage::Weak.to_attr(e.context).expect("the llvm dialect is loaded");
        let define = || e.define(|b| llvm::global(b, &name, e.i64, weak, Some(e.i64.int_attr(0)), false, false).op);
        let lock = e.symbol(&name).unwrap_or_else(define);
        if !lock.is::<llvm::Global>() {
            return Err(lock.error("has the name that the lock of a critical region needs"));
        }
        Ok(e.build(|b| llvm::address_of(b, &name, e.ptr)))
    }
}
