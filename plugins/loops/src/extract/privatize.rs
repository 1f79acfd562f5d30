//! Gives each iteration of a loop its own copy of a scratch array.
//!
//! If every read of an array finds a value that the same iteration of some outer loops wrote, then only the reuse of
//! the memory orders those iterations. The array becomes a temporary with one more dimension, and a last statement
//! copies out the final value of each element.
//!
//! ```text
//! for i                                   for i
//!   for k: t[k] = a[i][k]         =>        for k: t2[i][k] = a[i][k]
//!   for k: b[i][k] = t[n - k]               for k: b[i][k] = t2[i][n - k]
//!                                         for k: t[k] = t2[last i][k]
//! ```
//!
//! See Feautrier, "Array expansion" (1988).

use index_vec::IndexVec;
use skewer_framework::{Builder, Position, Value};
use skewer_poly as poly;
use skewer_polyhedral::{Accesses, Budget, Int, Map, Result, Set, Space, Tuple, UnionMap, row};

use crate::affine_map;
use crate::linear::{Linear, Var};
use crate::model::{Access, Model, Schedule, Statement, StatementId};

/// The most elements that the copies of an array of known size may have together.
const LARGEST_TEMPORARY: i64 = 1 << 20;
const BUDGET: u64 = 1_000_000;

/// The bounds of each statement's counters, in terms of the parameters.
pub type Ranges = IndexVec<StatementId, Vec<Option<(Linear, Linear)>>>;

pub fn privatize<'ir>(nest: &poly::Nest<'ir>, ranges: &Ranges, b: &mut Builder<'ir>) {
    let Ok(model) = Model::read(nest.clone()) else { return };
    let mut changed = false;
    for array in model.arrays.indices().filter(|&array| model.arrays[array].is_written) {
        let users: Vec<(StatementId, &Access)> = (model.statements.iter_enumerated())
            .flat_map(|(index, statement)| {
                statement.accesses.iter().filter(|access| access.array == array).map(move |access| (index, access))
            })
            .collect();
        let Some(depth) = reused_depth(&model, &users) else { continue };
        let Some((low, high)) = &ranges[users[0].0][depth] else { continue };
        let (Some(sizes), true) =
            (model.arrays[array].value.ty().shape(), model.arrays[array].value.producer::<poly::Temporary>().is_none())
        else {
            continue;
        };
        let extents = std::iter::once((high - low + 1).as_constant()).chain(sizes).collect::<Option<Vec<i64>>>();
        let Some(extents) = extents.filter(|extents| {
            extents
                .iter()
                .try_fold(1i64, |volume, &extent| volume.checked_mul(extent))
                .is_some_and(|volume| (2..=LARGEST_TEMPORARY).contains(&volume))
        }) else {
            continue;
        };
        if let Ok(Some(last_writes)) = last_writes(&model, &users, depth, &Budget::new(BUDGET)) {
            let copy = Copies {
                model: &model,
                array: model.arrays[array].value,
                depth,
                low,
                name: format!("Out{}", array.index()),
            };
            copy.redirect(&users, &extents, last_writes, b);
            changed = true;
        }
    }
    if let Some(model) = changed.then(|| Model::read(nest.clone()).ok()).flatten() {
        Schedule::plain(model.original().root).write(nest.schedule, b);
    }
}

/// The innermost loop that lies around all of `users` and moves none of them, if several statements share the array.
fn reused_depth(model: &Model<'_>, users: &[(StatementId, &Access<'_>)]) -> Option<usize> {
    let first = &model.statements[users[0].0];
    let is_around = |depth: usize, statement: &Statement<'_>| {
        depth < statement.depth() && statement.position[..=depth] == first.position[..=depth]
    };
    let is_reused = |depth: &usize| {
        users.iter().all(|&(index, access)| {
            let is_fixed = |subscripts: &[Linear]| {
                !subscripts
                    .iter()
                    .any(|subscript| subscript.mentions(&|var| matches!(var, Var::Dim(dim) if dim as usize <= *depth)))
            };
            is_around(*depth, &model.statements[index])
                && (access.certain || !access.writes)
                && access.subscripts.affine().is_some_and(is_fixed)
        })
    };
    let is_shared = users.iter().any(|&(index, _)| index != users[0].0);
    (0..first.depth()).take_while(is_reused).last().filter(|_| is_shared)
}

/// For each element, the counters down to `depth` at its last write; `None` if a value passes between iterations.
fn last_writes<'ir>(
    model: &Model<'ir>,
    users: &[(StatementId, &Access<'ir>)],
    depth: usize,
    budget: &Budget,
) -> Result<Option<Map>> {
    let empty = || UnionMap::empty(model.parameters.clone());
    let (mut reads, mut writes) = (empty(), empty());
    for &(index, access) in users {
        if access.writes { &mut writes } else { &mut reads }.add(model.footprint(
            &model.statements[index],
            access,
            budget,
        )?);
    }
    let flow = Accesses { sinks: reads, must_sources: writes.clone(), may_sources: empty(), kills: empty() }
        .flow(&model.original(), budget)?;
    if !flow.may_no_source.is_empty(budget)? {
        return Ok(None);
    }
    for pairs in flow.may_dependence.maps().iter().flat_map(Map::parts) {
        for dim in 0..=depth {
            let mut back = row::unit(pairs.width(), pairs.space().in_column(dim));
            back[pairs.space().out_column(dim)] = Int::new(-1);
            if !pairs.implies(&back, budget)? {
                return Ok(None);
            }
        }
    }
    let mut all: Option<Map> = None;
    for map in writes.maps().iter().map(Map::reverse) {
        let Space { params, domain: Some(element), .. } = map.space().clone() else { return Ok(None) };
        let kept: Vec<usize> = (0..params.len() + element.len() + depth + 1).collect();
        let outer = map.project_onto(Space::map(params, element, Tuple::anonymous(depth + 1)), &kept, budget)?;
        all = Some(all.map_or(Ok(outer.clone()), |all| all.union(&outer))?);
    }
    all.map(|all| all.lexmax(budget)?.coalesce(budget)).transpose()
}

struct Copies<'a, 'ir> {
    model: &'a Model<'ir>,
    array: Value<'ir>,
    depth: usize,
    /// The least value of the counter at `depth`.
    low: &'a Linear,
    name: String,
}

impl<'ir> Copies<'_, 'ir> {
    fn redirect(&self, users: &[(StatementId, &Access<'ir>)], extents: &[i64], last_writes: Map, b: &mut Builder<'ir>) {
        let (context, block) = (b.context(), self.model.nest.statements.block());
        let map = |dimensions: usize, results: &[Linear]| {
            affine_map::write(context, dimensions, self.model.parameters.len(), results)
        };
        let ty = self.array.ty().element().memref(&extents.iter().copied().map(Some).collect::<Vec<Option<i64>>>());
        let extents: Vec<Linear> = extents.iter().map(|&extent| extent.into()).collect();
        let copies = b.at(Position::start(block), |b| poly::temporary(b, map(0, &extents), ty));
        for &(index, access) in users {
            let subscripts =
                [&[Linear::dim(self.depth) - self.low], access.subscripts.affine().unwrap_or_default()].concat();
            b.set_operand(access.op, access.writes.into(), copies);
            b.set_attr(access.op, "subscripts", Some(map(self.model.statements[index].depth(), &subscripts).to_attr()));
        }

        let rank = extents.len() - 1;
        let dimensions = rank + self.depth + 1;
        let domain: Set = last_writes
            .wrap()
            .with_space(Space::set(self.model.parameters.clone(), Tuple::named(&self.name, dimensions)));
        let end =
            block.ops().filter_map(|op| op.cast::<poly::Statement>()).map(|statement| statement.position[0] + 1).max();
        let position = end.into_iter().chain(std::iter::repeat_n(0, dimensions)).collect();
        let element: Vec<Linear> = (0..rank).map(Linear::dim).collect();
        b.at(Position::Before(block.last().expect("the statements end in a yield")), |b| {
            let statement = poly::statement(b, &domain.to_string(), position);
            b.build_block(statement.body, &[], |b, _| {
                let value = poly::load(
                    b,
                    copies,
                    map(dimensions, &[&[Linear::dim(dimensions - 1) - self.low], &element[..]].concat()),
                );
                poly::store(b, value, self.array, map(dimensions, &element));
            });
        });
    }
}
