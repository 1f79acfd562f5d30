//! Which instances must keep their order.
//!
//! Two instances depend on each other if they touch one element and either writes it. Any order that keeps those pairs
//! gives every read the value that it had before, so the results keep their bits. An access whose subscript is not
//! affine counts as touching every element that it might. The engine's dataflow analysis keeps only the direct pairs:
//!
//! ```text
//! for i:  S: a[i] = a[i - 1] + a[i + 1]    =>    flow S[i] -> S[i + 1], and anti S[i] -> S[i + 1]
//! ```

use skewer_polyhedral::{Accesses, BasicMap, Budget, Int, Map, Result, Space, Tuple, UnionMap, row};

use super::{Access, Model, Statement};
use crate::constraints;

/// Each relation leads from an instance to a later one.
pub struct Dependences {
    /// From a write to the reads of its value.
    pub flow: UnionMap,
    /// From a read or a write to the write that follows it.
    pub overwrite: UnionMap,
}

impl Dependences {
    pub fn all(&self) -> UnionMap {
        self.flow.union(&self.overwrite)
    }
}

impl<'ir> Model<'ir> {
    /// From the instances of `statement` to the elements that `access` may touch.
    pub fn footprint(&self, statement: &Statement<'ir>, access: &Access<'ir>, budget: &Budget) -> Result<Map> {
        let rank = self.arrays[access.array].strides.len();
        let tuple = statement.space().range.clone().unwrap_or_else(|| Tuple::anonymous(0));
        let space =
            Space::map(self.parameters.clone(), tuple, Tuple::named(&format!("A{}", access.array.index()), rank));
        let mut map = BasicMap::universe(space.clone());
        for (dimension, subscript) in access.subscripts.each().enumerate() {
            let Some(subscript) = subscript else { continue };
            let mut row = constraints::row_of(subscript, &mut map);
            row[space.out_column(dimension)] = Int::new(-1);
            map.add_equality(&row);
        }
        Map::from(map).intersect_domain(&statement.domain, budget)
    }

    /// The direct dependences. Every other pair that touches one element follows from a chain of them.
    pub fn dependences(&self, budget: &Budget) -> Result<Dependences> {
        let empty = || UnionMap::empty(self.parameters.clone());
        let (mut reads, mut certain, mut possible) = (empty(), empty(), empty());
        for statement in &self.statements {
            for (index, access) in statement.accesses.iter().enumerate() {
                let is_twin = |other: &Access<'ir>| {
                    (other.array, other.writes, other.certain, &other.subscripts)
                        == (access.array, access.writes, access.certain, &access.subscripts)
                };
                if !self.arrays[access.array].is_written || statement.accesses[..index].iter().any(is_twin) {
                    continue;
                }
                let list = match (access.writes, access.certain) {
                    (false, _) => &mut reads,
                    (true, true) => &mut certain,
                    (true, false) => &mut possible,
                };
                list.add(self.footprint(statement, access, budget)?);
            }
        }
        let original = self.original();
        let (sinks, may_sources) = (certain.union(&possible), reads.union(&possible));
        let flow = Accesses { sinks: reads, must_sources: certain.clone(), may_sources: possible, kills: empty() };
        let overwrite = Accesses { sinks, must_sources: certain, may_sources, kills: empty() };
        Ok(Dependences {
            flow: flow.flow(&original, budget)?.may_dependence,
            overwrite: overwrite.flow(&original, budget)?.may_dependence,
        })
    }

    /// Whether all instances of `read` that touch one element see the same value, so that a copy can serve them.
    pub fn is_stable(&self, reader: &Statement<'ir>, read: &Access<'ir>, budget: &Budget) -> Result<bool> {
        let (mut written_before, mut written_after) = (false, false);
        for writer in &self.statements {
            for write in writer.accesses.iter().filter(|access| access.writes && access.array == read.array) {
                let clashes = self
                    .footprint(reader, read, budget)?
                    .apply_range(&self.footprint(writer, write, budget)?.reverse(), budget)?;
                for pairs in clashes.parts() {
                    written_after |= can_precede(pairs, [reader, writer], 1, budget)?;
                    written_before |= can_precede(pairs, [reader, writer], -1, budget)?;
                }
            }
        }
        Ok(!(written_before && written_after))
    }
}

/// Whether in some of `pairs` the first instance runs no later than the second; with `sign` -1, no earlier.
fn can_precede(pairs: &BasicMap, ends: [&Statement<'_>; 2], sign: i64, budget: &Budget) -> Result<bool> {
    let mut pairs = pairs.clone();
    let space = pairs.space().clone();
    for (depth, (first, second)) in ends[0].position.iter().zip(&ends[1].position).enumerate() {
        if first != second {
            return Ok((second - first).signum() == sign && !pairs.is_empty(budget)?);
        }
        if depth < ends[0].depth().min(ends[1].depth()) {
            let mut distance = row::zero(pairs.width());
            distance[space.in_column(depth)] = Int::new(-sign);
            distance[space.out_column(depth)] = Int::new(sign);
            let mut later = pairs.clone();
            pairs.add_equality(&distance);
            distance[0] = Int::new(-1);
            later.add_inequality(&distance);
            if !later.is_empty(budget)? {
                return Ok(true);
            }
        }
    }
    Ok(!pairs.is_empty(budget)?)
}
