//! Finds the part of a register tile that can run as straight-line code.
//!
//! A register tile is a small box of the unrolled members, times all of one more member: the *depth*. A kernel is an
//! innermost loop body whose iterations form a convex set. Taking each of its constraints at the worst corner of the
//! box gives the depths at which the whole box lies in that set. There, if no other statement has an instance, the
//! loops over the box have fixed lengths and no tests. All other depths run the loops as they are.

use super::code::{Call, Function};
use super::emitter::Emitter;
use super::holding::Counted;
use super::instance::Lanes;
use super::window::Path;
use crate::constraints;
use crate::linear::{Linear, Var};

/// A loop over one side of the box.
pub struct Strip {
    /// The place of its member in the tile.
    pub member: usize,
    pub var: Var,
    /// The counter's first value in the box.
    pub first: Linear,
    pub size: i64,
    pub lanes: i64,
}

pub struct Kernel<'code> {
    pub calls: Vec<&'code Call>,
    /// Outermost first.
    pub strips: Vec<Strip>,
    pub depth: Var,
    /// The depth's counter less its member.
    pub depth_shift: Linear,
    /// The loops between the depth and the strips.
    pub inner: Vec<Counted>,
    /// Where the whole box is in the kernel, in terms of the depth's counter.
    pub whole: Vec<Linear>,
}

impl Kernel<'_> {
    pub fn loop_vars(&self) -> Vec<Var> {
        std::iter::once(self.depth).chain(self.inner.iter().map(|inner| inner.var)).collect()
    }

    /// Every instance in the box, in order, with the place of its call and its offset along each strip.
    pub fn instances(&self) -> Vec<(usize, Vec<i64>, Lanes)> {
        let mut corners: Vec<Vec<i64>> = vec![Vec::new()];
        for strip in &self.strips {
            let offsets = (0..strip.size).step_by(strip.lanes as usize);
            corners = corners
                .iter()
                .flat_map(|outer| offsets.clone().map(move |offset| [&outer[..], &[offset]].concat()))
                .collect();
        }
        let each_call = |offsets: Vec<i64>| {
            (0..self.calls.len()).map(move |call| (call, offsets.clone(), self.lanes(call, &offsets, true)))
        };
        corners.into_iter().flat_map(each_call).collect()
    }

    /// One call at `offsets` into the box: a vector of instances if `is_wide` and the last strip has lanes.
    pub fn lanes(&self, call: usize, offsets: &[i64], is_wide: bool) -> Lanes {
        let counters: Vec<(Var, Linear)> =
            self.strips.iter().zip(offsets).map(|(strip, &offset)| (strip.var, &strip.first + offset)).collect();
        Lanes::of(self.calls[call], &counters, self.strips.last().filter(|_| is_wide).map_or(1, |strip| strip.lanes))
    }
}

impl<'ir> Emitter<'_, 'ir> {
    /// The kernel that ends in `path`, for the box of `members` with `sizes` whose first corner is `corner`.
    pub fn kernel<'code>(
        &mut self,
        (members, sizes): (&[Function], &[i64]),
        corner: &[Linear],
        path: &Path<'code>,
        others: &[Path<'code>],
    ) -> Option<Kernel<'code>> {
        let calls = path.loops.last()?.calls().filter(|calls| path.is_exact && std::ptr::eq(calls[0], path.call))?;
        let (outer, box_loops) = path.loops.split_at_checked(path.loops.len().checked_sub(corner.len())?)?;
        let (depth, inner) = outer.split_first()?;
        let vars = path.vars();
        let is_counter = |var: Var| vars.contains(&var);
        // How far `var` is ahead of the member, if that is the same throughout.
        let shift = |member: usize, var: Var| {
            let mut shifts = calls.iter().map(|call| Linear::from(var) - &members[member].at(call));
            let first = shifts.next().filter(|shift| !shift.mentions(&is_counter))?;
            shifts.all(|shift| shift == first).then_some(first)
        };
        let mut strips = Vec::new();
        let mut shifts = vec![(depth.var, corner.len(), shift(corner.len(), depth.var)?)];
        for the_loop in box_loops {
            let (member, shift) = (0..corner.len()).find_map(|member| Some((member, shift(member, the_loop.var)?)))?;
            let size = sizes[member];
            let is_wide = size % the_loop.lanes == 0
                && strips.len() + 1 == corner.len()
                && self.writes_move(&calls, the_loop.var);
            strips.push(Strip {
                member,
                var: the_loop.var,
                first: &corner[member] + &shift,
                size,
                lanes: if is_wide { the_loop.lanes } else { 1 },
            });
            shifts.push((the_loop.var, member, shift));
        }

        let is_inner = |var: Var| inner.iter().any(|the_loop| the_loop.var == var);
        let (of_inner, mut region): (Vec<Linear>, Vec<Linear>) =
            path.constraints.iter().cloned().partition(|constraint| constraint.mentions(&is_inner));
        let is_affine = |constraint: &Linear| vars.iter().all(|&var| constraint.slope(var).is_some());
        let has_one_counter = |constraint: &Linear| vars.iter().filter(|&&var| constraint.uses(var)).count() == 1;
        let is_plain = calls.iter().all(|call| self.model.statements[call.statement].is_plain());
        if !is_plain || !path.constraints.iter().all(is_affine) || !of_inner.iter().all(has_one_counter) {
            return None;
        }
        for other in others.iter().filter(|other| !calls.iter().any(|&call| std::ptr::eq(call, other.call))) {
            let at_other = |var: Var| {
                shifts
                    .iter()
                    .find(|(own, ..)| *own == var)
                    .map(|(_, member, shift)| members[*member].at(other.call) + shift)
            };
            let excludes = |region: &Vec<Linear>| {
                self.rules_out(
                    region
                        .iter()
                        .map(|constraint| constraint.substitute(&at_other))
                        .chain(other.constraints.iter().cloned()),
                )
            };
            // Another statement usually lies on one face of the kernel, so stepping back from that face is enough.
            let narrowed = |(face, margin): (usize, i64)| {
                region
                    .iter()
                    .enumerate()
                    .map(|(at, constraint)| constraint - if at == face { margin } else { 0 })
                    .collect()
            };
            let faces = [1, 2].into_iter().flat_map(|margin| (0..region.len()).map(move |face| (face, margin)));
            region = std::iter::once((0, 0)).chain(faces).map(narrowed).find(excludes)?;
        }

        let counted = |the_loop: &&super::code::Loop| {
            let (lower, upper) = constraints::bounds(&of_inner, the_loop.var);
            Counted { var: the_loop.var, low: Linear::greatest(lower), high: Linear::least(upper), step: 1 }
        };
        let inner: Vec<Counted> = inner.iter().map(counted).collect();
        let at_worst = |constraint: &Linear| {
            strips.iter().fold(constraint.clone(), |value, strip| {
                value.extreme_over(strip.var, &(strip.first.clone(), &strip.first + (strip.size - 1)), -1)
            })
        };
        let whole = constraints::simplified(
            region.iter().map(at_worst).chain(inner.iter().map(|inner| &inner.high - &inner.low)),
        );
        let kernel = Kernel { calls, strips, depth: depth.var, depth_shift: shifts.swap_remove(0).2, inner, whole };
        (!self.rules_out(kernel.whole.iter().cloned()) && self.can_hold_fixed_places(&kernel)).then_some(kernel)
    }

    /// Whether the elements that stay the same at every depth are touched by no other access, or only read.
    fn can_hold_fixed_places(&mut self, kernel: &Kernel<'_>) -> bool {
        let loop_vars = kernel.loop_vars();
        let mut touched: Vec<(usize, Vec<Linear>, bool)> = Vec::new();
        for call in &kernel.calls {
            for access in &self.model.statements[call.statement].accesses {
                let subscripts: Vec<Linear> =
                    access.subscripts.iter().flatten().map(|subscript| subscript.at(&call.coordinates)).collect();
                match touched.iter_mut().find(|(array, known, _)| *array == access.array && *known == subscripts) {
                    Some((.., is_written)) => *is_written |= access.writes,
                    None => touched.push((access.array, subscripts, access.writes)),
                }
            }
        }
        // A second instance in the same box has twins of the strips' counters.
        let twins: Vec<(Var, Linear)> = kernel.strips.iter().map(|strip| (strip.var, self.fresh().into())).collect();
        let twin = |value: &Linear| {
            value.substitute(&|var| twins.iter().find(|(own, _)| *own == var).map(|(_, twin)| twin.clone()))
        };
        let in_box = kernel.strips.iter().flat_map(|strip| {
            [Linear::from(strip.var) - &strip.first, &strip.first + (strip.size - 1) - &strip.var.into()]
        });
        let in_inner = kernel
            .inner
            .iter()
            .flat_map(|inner| [Linear::from(inner.var) - &inner.low, &inner.high - &inner.var.into()]);
        let known: Vec<Linear> = in_box
            .flat_map(|constraint| [twin(&constraint), constraint])
            .chain(in_inner)
            .chain(kernel.whole.iter().cloned())
            .collect();
        let mut fixed = touched.iter().filter(|(_, subscripts, _)| {
            !subscripts.iter().any(|subscript| subscript.mentions(&|var| loop_vars.contains(&var)))
        });
        fixed.all(|(array, subscripts, is_written)| {
            touched.iter().filter(|(other, _, writes)| other == array && (*writes || *is_written)).all(
                |(_, others, _)| {
                    let twins_others: Vec<Linear> = others.iter().map(twin).collect();
                    let meet = || known.iter().cloned().chain(constraints::equal(subscripts, &twins_others));
                    let elsewhere =
                        |(var, twin): &(Var, Linear)| self.rules_out(meet().chain([twin - &(*var).into() - 1]));
                    if others == subscripts { twins.iter().all(elsewhere) } else { self.rules_out(meet()) }
                },
            )
        })
    }
}
