//! Dependences between the iterations of a loop with `ordered(N)`.
//!
//! The IR names an iteration by the variables of the first N loops. The runtime names it by its number among the
//! collapsed loops, and then its number in each further one.

use skewer_framework::Value;
use skewer_omp::omp::{self, Doacross};
use skewer_upstream::arith::IntOp;

use super::Lowering;
use super::loops::Nest;
use crate::Result;
use crate::scan::Kind;

impl<'ir> Lowering<'_, '_, 'ir> {
    /// Lets the points in the loop `number` find their nest, and gives the count of each loop that they name.
    pub(super) fn begin_doacross(&self, number: usize, nest: &Nest<'ir>) -> Result<Vec<Value<'ir>>> {
        let (e, shared) = (self.e, self.view::<omp::Wsloop>(number));
        let depth = shared.ordered.unwrap_or(0) as usize;
        if nest.is_tiled() || self.tree.constructs[number].is_part {
            return Err(shared.op.error("has ordered(N) on a tiled or distributed nest, which is not supported"));
        }
        let Some(further) = nest.levels.get(nest.dealt.len()..depth) else {
            return Err(shared
                .op
                .error(format!("has ordered({depth}), so its nest must have that many loops and collapse no more")));
        };
        // A thread that is alone has none to wait for, and LLVM's runtime crashes if it waits or posts.
        let has_company = e.is_nonzero(e.binary(IntOp::SubI, self.thread_count(number)?, e.index(1)));
        self.doacross.borrow_mut().insert(number, (Nest::clone(nest), has_company));
        Ok(std::iter::once(nest.whole.end).chain(further.iter().map(|level| level.count)).collect())
    }

    /// How many counts the runtime is told for the loop `number`, and their address.
    pub(super) fn doacross_counts(&self, number: usize, nest: &Nest<'ir>) -> Result<[Value<'ir>; 2]> {
        let (e, counts) = (self.e, self.begin_doacross(number, nest)?);
        // LLVM's runtime aborts if a count is 0, so an empty nest is dealt an iteration, which it skips.
        let counts: Vec<Value<'ir>> = counts.iter().map(|&count| e.sign_extend(e.positive(count), e.i64)).collect();
        Ok([e.word(counts.len() as i64), e.pack_words(&counts)?])
    }

    pub(super) fn doacross_point(&self, number: usize) -> Result {
        let (e, point) = (self.e, self.view::<omp::Ordered>(number));
        let shared = self.tree.outward(number).find(|&outer| self.kind(outer) == Kind::Loop);
        let nest = shared.and_then(|shared| self.doacross.borrow().get(&shared).cloned());
        let (nest, has_company) =
            nest.ok_or_else(|| point.op.error("must be inside a worksharing loop with ordered(N)"))?;
        let (depth, variables) = (point.doacross_num_loops.unwrap_or(0) as usize, &point.doacross_depend_vars);
        if variables.is_empty()
            || !variables.len().is_multiple_of(depth)
            || variables.iter().any(|it| !it.ty().is_int())
        {
            return Err(point.op.error(format!("needs {depth} integers for each iteration that it names")));
        }
        for iteration in variables.chunks(depth) {
            let (mut numbers, mut exists) = (Vec::<Value<'ir>>::new(), has_company);
            for (place, (level, &variable)) in nest.levels.iter().zip(iteration).enumerate() {
                let (own, is_in_range) = level.number(e, variable);
                exists = e.binary(IntOp::AndI, exists, is_in_range);
                let outer = numbers.pop_if(|_| place < nest.dealt.len());
                numbers.push(outer.map_or(own, |outer| e.add(e.mul(outer, level.count), own)));
            }
            let kind = point.doacross_depend_type.ok_or_else(|| point.op.error("needs a 'depend_type'"))?;
            let words = || numbers.iter().map(|&number| e.sign_extend(number, e.i64)).collect::<Vec<Value<'ir>>>();
            e.when(exists, || match (self.member(number), kind) {
                (Some(member), _) => self.step_in_nest(member, &nest, &numbers, matches!(kind, Doacross::Sink)),
                (None, Doacross::Sink) => e.runtime_variadic("GOMP_doacross_wait", &words()),
                (None, Doacross::Source) => e.runtime("GOMP_doacross_post", &[e.pack_words(&words())?]),
            })?;
        }
        Ok(())
    }
}
