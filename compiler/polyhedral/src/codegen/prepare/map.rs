//! Reads a schedule map and its options.

use super::convert::{counters, hidden};
use super::{Converter, Dimension, Draft, Plan, Prepared, Region, check_depth, hidden::solve, levels::project};
use crate::codegen::algebra::{Facts, Linear, Row};
use crate::{BasicMap, Error, Int, LoopType, Map, Result, Tuple, UnionMap};

/// Statements that are scheduled into different spaces run one space after the other.
pub(crate) fn from_map(
    schedule: &UnionMap,
    options: &UnionMap,
    context: &Facts,
    converter: &Converter,
) -> Result<Prepared> {
    let mut options = options.maps().iter().map(Request::read).collect::<Result<Vec<_>>>()?;
    options.sort_by_key(Request::rank);
    let (mut times, mut pieces) = (Vec::<&Tuple>::new(), Vec::new());
    for map in schedule.maps() {
        let (Some(statement), Some(time)) = (&map.space().domain, &map.space().range) else {
            return Err(Error::invalid("the schedule should map statement instances to times"));
        };
        check_depth(time.len())?;
        let position = times.iter().position(|known| *known == time).unwrap_or_else(|| {
            times.push(time);
            times.len() - 1
        });
        for mut rows in converter.disjoint_parts(map, hidden(statement.len()).chain(counters(time.len())))? {
            let schedule = rows.extract_if(.., |row| row.expr.vars().any(|var| !var.is_hidden())).collect();
            let draft = Draft { statement: statement.clone(), path: vec![position], schedule, domain: rows };
            pieces.extend(draft.finish(time.len(), context, converter.symbols)?);
        }
    }
    let mut children = Vec::new();
    for time in times {
        let mut plan = Plan::Leaf;
        for depth in (0..time.len()).rev() {
            let mut dimension = Dimension { child: plan, ..Dimension::default() };
            for request in options.iter().rev().filter(|request| request.map.space().domain.as_ref() == Some(time)) {
                request.apply(&mut dimension, depth, context, converter)?;
            }
            plan = Plan::Dimension(Box::new(dimension));
        }
        children.push(plan);
    }
    Ok(Prepared { plan: Plan::Fork { fork: 0, ordered: false, children }, pieces })
}

/// One option: a map from times to `unroll[depth]` and its like, or to `separation_class[[depth] -> [class]]`.
struct Request<'m> {
    map: &'m Map,
    loop_type: Option<LoopType>,
}

impl<'m> Request<'m> {
    fn read(map: &'m Map) -> Result<Self> {
        let range = map.space().range.as_ref().filter(|_| map.space().domain.is_some());
        let loop_type = match range.map(|range| (range.name(), range.len())) {
            Some((Some("atomic"), 1)) => Some(LoopType::Atomic),
            Some((Some("separate"), 1)) => Some(LoopType::Separate),
            Some((Some("unroll"), 1)) => Some(LoopType::Unroll),
            Some((Some("separation_class"), 2)) => None,
            _ => {
                let known = "atomic[d], separate[d], unroll[d] or separation_class[[d] -> [class]]";
                return Err(Error::invalid(format!("an option should map times to {known}, unlike {map}")));
            }
        };
        Ok(Request { map, loop_type })
    }

    /// Where options overlap, the one with the lower rank decides.
    fn rank(&self) -> usize {
        match self.loop_type {
            None => 0,
            Some(LoopType::Unroll) => 1,
            Some(LoopType::Atomic) => 2,
            Some(_) => 3,
        }
    }

    /// Gives this option precedence over those that `dimension` already has.
    fn apply(&self, dimension: &mut Dimension, depth: usize, context: &Facts, converter: &Converter) -> Result<()> {
        for part in self.map.parts() {
            let Some(rows) = region(part, depth, context, converter)? else { continue };
            match self.loop_type {
                Some(loop_type) if rows.is_empty() => {
                    dimension.loop_type = loop_type;
                    dimension.regions.clear();
                }
                loop_type => dimension.regions.insert(0, Region { rows, loop_type }),
            }
        }
        Ok(())
    }
}

/// The values of the counters up to `depth` for which `part` asks something of that depth.
fn region(part: &BasicMap, depth: usize, context: &Facts, converter: &Converter) -> Result<Option<Vec<Row>>> {
    let (n_times, n_classes) = (part.space().n_in(), part.space().n_out() - 1);
    let rows = converter.rows(part, counters(n_times).chain([Linear::from(Int::from(depth))]).chain(hidden(n_classes)));
    if rows.is_empty() {
        return Ok(Some(rows));
    }
    let Some(solved) = solve(rows, n_classes, n_times, context, converter.symbols)? else { return Ok(None) };
    let levels = project(solved.rows, solved.depth, context, converter.symbols)?;
    Ok(levels.map(|levels| levels.into_iter().take(depth + 2).flatten().map(|clause| clause.row).collect()))
}
