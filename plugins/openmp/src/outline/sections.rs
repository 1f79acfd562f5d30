//! `sections` and `single`.

use skewer_framework::{Op, Value, Values};
use skewer_omp::omp;
use skewer_upstream::arith::IntPredicate;
use skewer_upstream::scf;

use super::Lowering;
use crate::Result;
use crate::emit::types_of;

impl<'ir> Lowering<'_, '_, 'ir> {
    pub(super) fn sections(&self, number: usize) -> Result {
        let (e, view) = (self.e, self.view::<omp::Sections>(number));
        let holder = view.body.block();
        let sections: Vec<omp::Section<'ir>> = holder.ops().filter_map(Op::cast).collect();
        for entry in sections.iter().filter_map(|section| section.body.entry()) {
            entry.arguments().zip(holder.arguments()).for_each(|(own, common)| e.replace_uses(own, common));
        }
        let (waits, copies) = (self.waits_for_copies(number)?, self.make_copies(number)?);
        if waits {
            self.barrier(number)?;
        }
        let next = || e.runtime_value("GOMP_sections_next", &[], e.i32);
        let first = match self.begun.borrow().contains(&view.op) {
            true => next()?,
            false => e.runtime_value("GOMP_sections_start", &[e.word(sections.len() as i64)], e.i32)?,
        };
        // The runtime counts sections from 1, and gives 0 when none is left.
        let run = |chosen: &[Value<'ir>]| {
            let (selector, cases) = (e.zero_extend(chosen[0], e.index), (1..=sections.len() as i64).collect());
            let switch = e.build(|b| scf::index_switch(b, selector, cases, &[], sections.len()));
            e.fill_plain(switch.default, || Ok(()))?;
            for (section, &case) in sections.iter().zip(&switch.regions) {
                e.fill(case, &[], |_| Ok(e.inline(section.body, &[])))?;
            }
            Ok(Values::from_slice(&[next()?]))
        };
        self.with_exit(number, || {
            e.repeat(&[first], &[e.i32], |state| Ok((e.is_nonzero(state[0]), state.into())), run).map(drop)
        })?;
        e.runtime("GOMP_sections_end_nowait", &[])?;
        self.finish_copies(copies, true)?;
        if view.nowait { Ok(()) } else { self.barrier(number) }
    }

    pub(super) fn single(&self, number: usize) -> Result {
        let (e, view) = (self.e, self.view::<omp::Single>(number));
        let run = || {
            let copies = self.make_copies(number)?;
            self.inline_body(number)?;
            self.finish_copies(copies, false)
        };
        if view.copyprivate_vars.is_empty() {
            e.when(e.runtime_test("GOMP_single_start", &[])?, run)?;
            return if view.nowait { Ok(()) } else { self.barrier(number) };
        }
        // The thread that gets no record runs the region, and sends its variables to the rest.
        let record = e.record_type(&types_of(&view.copyprivate_vars))?;
        let received = e.runtime_value("GOMP_single_copy_start", &[], e.ptr)?;
        let is_sender = e.compare(IntPredicate::Eq, e.address_bits(received), e.int(e.i64, 0));
        let branch = e.when(is_sender, || {
            run()?;
            e.runtime("GOMP_single_copy_end", &[e.pack(record, 0, &view.copyprivate_vars)?])
        })?;
        e.fill_plain(branch.otherwise, || {
            for (field, (&own, copier)) in view.copyprivate_vars.iter().zip(view.copyprivate_syms.items()).enumerate() {
                let theirs = e.load(e.member(received, record, field), own.ty())?;
                e.call(copier.as_symbol().unwrap_or_default(), &[own, theirs], &[])?;
            }
            Ok(())
        })?;
        // Even with `nowait`, the sender's variables must last until they have been read.
        self.barrier(number)
    }
}
