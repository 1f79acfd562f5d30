//! Finds the part of a register tile that can run as straight-line code.
//!
//! A register tile is a small box of the unrolled members, times all of one more member: the *depth*. A kernel is an
//! innermost loop body whose iterations form a convex set. Taking each of its constraints at the worst corner of the
//! box gives the depths at which the whole box lies in that set. There, if no other statement has an instance, the
//! loops over the box have fixed lengths and no tests. All other depths run the loops as they are.

use skewer_polyhedral::Result;

use super::Transformer;
use super::tiles::Uncut;
use crate::constraints;
use crate::linear::{Linear, Var};
use crate::loop_ir::window::Path;
use crate::loop_ir::{Counted, Kernel, Loop, Scope, Strip};
use crate::model::ArrayId;

/// An access of a kernel, in terms of its counters.
struct Touch {
    array: ArrayId,
    subscripts: Vec<Linear>,
    is_written: bool,
}

impl<'ir> Transformer<'_, 'ir> {
    /// The kernel that ends in `path`, for the box whose first corner is `corner`.
    pub fn kernel(
        &mut self,
        uncut: &Uncut<'_>,
        path: &Path<'_>,
        corner: &[Var],
        scope: &Scope<'ir>,
    ) -> Result<Option<Kernel>> {
        let Some(mut kernel) = self.unchecked_kernel(uncut, path, corner) else { return Ok(None) };
        let calls = path.loops.last().and_then(|the_loop| the_loop.calls()).unwrap_or_default();
        let mut region = std::mem::take(&mut kernel.whole);
        for other in uncut.paths.iter().filter(|other| !calls.iter().any(|&call| std::ptr::eq(call, other.call))) {
            let Some(narrowed) = self.apart_from(&region, other, &kernel, (uncut, corner), scope)? else {
                return Ok(None);
            };
            region = narrowed;
        }
        let at_worst = |constraint: &Linear| {
            kernel.strips.iter().fold(constraint.clone(), |value, strip| {
                value.extreme_over(strip.var, &(strip.first.clone(), &strip.first + (strip.size - 1)), -1)
            })
        };
        let inner_runs = kernel.inner.iter().map(|inner| &inner.high - &inner.low);
        kernel.whole = constraints::simplified(region.iter().map(at_worst).chain(inner_runs));
        let can_run = !scope.rules_out(kernel.whole.iter().cloned(), self.budget)?;
        Ok((can_run && self.can_hold_fixed_places(&kernel, scope)?).then_some(kernel))
    }

    /// The kernel, if the loops of `path` have its shape. Its `whole` is still the set of its iterations.
    fn unchecked_kernel(&self, uncut: &Uncut<'_>, path: &Path<'_>, corner: &[Var]) -> Option<Kernel> {
        let calls = path.loops.last()?.calls().filter(|calls| path.is_exact && std::ptr::eq(calls[0], path.call))?;
        let (outer, box_loops) = path.loops.split_at_checked(path.loops.len().checked_sub(corner.len())?)?;
        let (depth, inner) = outer.split_first()?;
        let vars = path.vars();
        // How far `var` is ahead of the member, if that is the same throughout.
        let shift = |member: usize, var: Var| {
            let mut shifts = calls.iter().map(|call| Linear::from(var) - &uncut.tile.members[member].at(call));
            let first = shifts.next().filter(|shift| !shift.mentions(&|var| vars.contains(&var)))?;
            shifts.all(|shift| shift == first).then_some(first)
        };
        let mut strips = Vec::new();
        for &&Loop { var, lanes, .. } in box_loops {
            let (member, shift) = (0..corner.len()).find_map(|member| Some((member, shift(member, var)?)))?;
            let size = uncut.tile.sizes[member];
            let is_wide = size % lanes == 0 && strips.len() + 1 == corner.len() && self.writes_move(&calls, var);
            let first = shift + &corner[member].into();
            strips.push(Strip { member, var, first, size, lanes: if is_wide { lanes } else { 1 } });
        }

        let is_inner = |var: Var| inner.iter().any(|the_loop| the_loop.var == var);
        let (of_inner, region): (Vec<Linear>, Vec<Linear>) =
            path.constraints.iter().cloned().partition(|constraint| constraint.mentions(&is_inner));
        let is_affine = |constraint: &Linear| vars.iter().all(|&var| constraint.slope(var).is_some());
        let has_one_counter = |constraint: &Linear| vars.iter().filter(|&&var| constraint.uses(var)).count() == 1;
        let is_plain = calls.iter().all(|call| self.model.statements[call.statement].is_plain);
        if !is_plain || !path.constraints.iter().all(is_affine) || !of_inner.iter().all(has_one_counter) {
            return None;
        }
        let counted = |the_loop: &&Loop| {
            let (lower, upper) = constraints::bounds(&of_inner, the_loop.var);
            Counted::new(the_loop.var, Linear::greatest(lower), Linear::least(upper))
        };
        Some(Kernel {
            depth: depth.var,
            depth_shift: shift(corner.len(), depth.var)?,
            calls: calls.into_iter().cloned().collect(),
            strips,
            inner: inner.iter().map(counted).collect(),
            whole: region,
        })
    }

    /// `region`, narrowed so that the statement of `other` has no instance in it.
    ///
    /// Another statement usually lies on one face of the kernel, so stepping back from that face is enough.
    fn apart_from(
        &self,
        region: &[Linear],
        other: &Path<'_>,
        kernel: &Kernel,
        (uncut, corner): (&Uncut<'_>, &[Var]),
        scope: &Scope<'ir>,
    ) -> Result<Option<Vec<Linear>>> {
        let member_at = |member: usize| uncut.tile.members[member].at(other.call);
        let at_other = |var: Var| {
            if var == kernel.depth {
                return Some(member_at(corner.len()) + &kernel.depth_shift);
            }
            let strip = kernel.strips.iter().find(|strip| strip.var == var)?;
            Some(member_at(strip.member) + &strip.first - &corner[strip.member].into())
        };
        let faces = [1, 2].into_iter().flat_map(|margin| (0..region.len()).map(move |face| (face, margin)));
        for (face, margin) in std::iter::once((0, 0)).chain(faces) {
            let mut narrowed = region.to_vec();
            narrowed.get_mut(face).into_iter().for_each(|constraint| constraint.constant -= margin);
            let meeting = narrowed.iter().map(|constraint| constraint.substitute(&at_other));
            if scope.rules_out(meeting.chain(other.constraints.iter().cloned()), self.budget)? {
                return Ok(Some(narrowed));
            }
        }
        Ok(None)
    }

    /// The accesses of `kernel`, each once. Gathers are left out: they read arrays that nothing writes.
    fn touches(&self, kernel: &Kernel) -> Vec<Touch> {
        let mut touches: Vec<Touch> = Vec::new();
        for call in &kernel.calls {
            for access in &self.model.statements[call.statement].accesses {
                let Some(functions) = access.subscripts.affine() else { continue };
                let subscripts: Vec<Linear> = functions.iter().map(|it| it.at(&call.coordinates)).collect();
                match touches.iter_mut().find(|known| known.array == access.array && known.subscripts == subscripts) {
                    Some(known) => known.is_written |= access.writes,
                    None => touches.push(Touch { array: access.array, subscripts, is_written: access.writes }),
                }
            }
        }
        touches
    }

    /// Whether the elements that stay the same at every depth are touched by no other access, or only read.
    fn can_hold_fixed_places(&mut self, kernel: &Kernel, scope: &Scope<'ir>) -> Result<bool> {
        let (loop_vars, touches) = (kernel.loop_vars(), self.touches(kernel));
        // A second instance in the same box has twins of the strips' counters.
        let twins: Vec<(Var, Linear)> =
            kernel.strips.iter().map(|strip| (strip.var, self.symbols.fresh().into())).collect();
        let twin = |value: &Linear| {
            value.substitute(&|var| twins.iter().find(|(own, _)| *own == var).map(|(_, twin)| twin.clone()))
        };
        let side = |strip: &Strip| Counted::new(strip.var, strip.first.clone(), &strip.first + (strip.size - 1));
        let in_box = kernel.strips.iter().flat_map(|strip| side(strip).constraints());
        let mut known: Vec<Linear> = in_box.flat_map(|constraint| [twin(&constraint), constraint]).collect();
        known.extend(kernel.inner.iter().flat_map(Counted::constraints).chain(kernel.whole.iter().cloned()));

        let moves = |subscript: &Linear| subscript.mentions(&|var| loop_vars.contains(&var));
        for fixed in touches.iter().filter(|touch| !touch.subscripts.iter().any(moves)) {
            let is_rival = |other: &&Touch| other.array == fixed.array && (other.is_written || fixed.is_written);
            for other in touches.iter().filter(is_rival) {
                let others: Vec<Linear> = other.subscripts.iter().map(twin).collect();
                let meet = || known.iter().cloned().chain(constraints::equal(&fixed.subscripts, &others));
                // An access always meets itself in one instance, so there the twin must be another.
                let cases: Vec<Option<Linear>> = if other.subscripts == fixed.subscripts {
                    twins.iter().map(|(var, twin)| Some(twin - &(*var).into() - 1)).collect()
                } else {
                    vec![None]
                };
                for case in cases {
                    if !scope.rules_out(meet().chain(case), self.budget)? {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    /// Whether running an instance a second time has no effect, provided that the held elements are not stored.
    pub fn can_repeat(&self, kernel: &Kernel) -> bool {
        let loop_vars = kernel.loop_vars();
        let moves = |subscript: &Linear| subscript.mentions(&|var| loop_vars.contains(&var));
        kernel.calls.iter().all(|call| self.model.statements[call.statement].is_harmless())
            && self.touches(kernel).iter().all(|touch| !touch.is_written || !touch.subscripts.iter().any(moves))
    }
}
