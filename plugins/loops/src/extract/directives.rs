//! Builds the schedule that `skewer.schedule` attributes on loops ask for.
//!
//! Whether it is legal is not asked here: `poly-generate` checks it like any other schedule.

use index_vec::IndexVec;
use skewer_framework::{Failed, Op};
use skewer_poly::Tiling;
use skewer_polyhedral::{Band, Branch, LoopType, Member, Node};

use crate::model::{Annotation, Model, Schedule, StatementId, Tile};

pub const ATTRIBUTE: &str = "skewer.schedule";
const LARGEST_NUMBER: i64 = 1 << 20;
/// Moves the body of a fused loop behind that of the one before it.
const FUSED_OFFSET: i64 = 1 << 20;
const USAGE: &str = "the directives are interchange(LOOP, ...), skew(LOOP, BY_LOOP, FACTOR), reverse(LOOP), tile(SIZE, ...), \
    unroll(LOOP), unroll(LOOP, FACTOR), vectorize(LOOP, LANES), parallel(LOOP), distribute and fuse";

/// A loop with the attribute, and its position.
pub type Steered<'ir> = (Op<'ir>, Vec<i64>);

struct Directive {
    name: String,
    numbers: Vec<i64>,
}

fn parse(op: Op<'_>) -> Result<Vec<Directive>, Failed> {
    let bad = |text: &str| op.location().error(format!("cannot read the directive '{}': {USAGE}", text.trim()));
    let mut rest = op
        .attr(ATTRIBUTE)
        .and_then(|text| text.as_str())
        .ok_or_else(|| op.error(format!("needs a string as '{ATTRIBUTE}'")))?
        .trim();
    let mut directives = Vec::new();
    while !rest.is_empty() {
        let (name, after) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_lowercase()).unwrap_or(rest.len()));
        let (list, after) = after
            .strip_prefix('(')
            .map_or(Some(("", after)), |open| open.split_once(')'))
            .filter(|_| !name.is_empty())
            .ok_or_else(|| bad(rest))?;
        let number = |text: &str| {
            text.trim().parse::<i64>().ok().filter(|number| (-LARGEST_NUMBER..=LARGEST_NUMBER).contains(number))
        };
        let numbers = list.split_terminator(',').map(number).collect::<Option<_>>().ok_or_else(|| bad(rest))?;
        directives.push(Directive { name: name.into(), numbers });
        rest = after.trim_start_matches([' ', ',', ';']);
    }
    Ok(directives)
}

/// One loop of the band being steered.
#[derive(Clone)]
struct Level {
    /// For each statement of the group, `[constant, parameters, coordinates]`.
    rows: Vec<Vec<i64>>,
    unroll: Option<i64>,
    lanes: Option<u32>,
    is_parallel: bool,
}

struct Steering<'a, 'ir> {
    model: &'a Model<'ir>,
    positions: IndexVec<StatementId, Vec<i64>>,
    loops: Vec<(Steered<'ir>, Vec<Directive>)>,
    schedule: Schedule<'ir>,
}

pub fn schedule<'ir>(model: &Model<'ir>, steered: &[Steered<'ir>]) -> Result<Schedule<'ir>, Failed> {
    let loops =
        steered.iter().map(|the_loop| Ok((the_loop.clone(), parse(the_loop.0)?))).collect::<Result<_, Failed>>()?;
    let positions = model.statements.iter().map(|statement| statement.position.clone()).collect();
    let mut steering = Steering { model, positions, loops, schedule: Schedule::default() };
    steering.schedule.root = steering.siblings(model.statements.indices().collect(), 0)?;
    Ok(steering.schedule)
}

impl<'ir> Steering<'_, 'ir> {
    /// The index in `loops` of the loop at `depth` around `statement`.
    fn steered(&self, statement: StatementId, depth: usize) -> Option<usize> {
        let position = &self.model.statements[statement].position;
        self.loops.iter().position(|((_, own), _)| position.len() > depth + 1 && own[..] == position[..=depth])
    }

    fn has(&self, statement: StatementId, depth: usize, name: &str) -> bool {
        self.steered(statement, depth)
            .is_some_and(|index| self.loops[index].1.iter().any(|directive| directive.name == name))
    }

    fn is_loop(&self, statement: StatementId, depth: usize) -> bool {
        self.positions[statement].len() > depth + 1
    }

    /// `group` in runs that share their place at `depth`.
    fn places(&self, mut group: Vec<StatementId>, depth: usize) -> Vec<Vec<StatementId>> {
        group.sort_by_key(|&statement| self.positions[statement][depth]);
        let shares = |one: &StatementId, other: &StatementId| {
            self.is_loop(*one, depth) && self.positions[*one][depth] == self.positions[*other][depth]
        };
        group.chunk_by(shares).map(<[StatementId]>::to_vec).collect()
    }

    fn siblings(&mut self, group: Vec<StatementId>, depth: usize) -> Result<Node, Failed> {
        let mut runs: Vec<Vec<StatementId>> = Vec::new();
        let mut fusing: Option<usize> = None;
        for run in self.places(group, depth) {
            let wants_next = self.steered(run[0], depth).filter(|_| self.has(run[0], depth, "fuse"));
            match (runs.last_mut(), fusing) {
                (Some(last), Some(_)) if self.is_loop(run[0], depth) => {
                    let behind = last.iter().map(|&statement| self.positions[statement][depth + 1]).max().unwrap_or(0)
                        + FUSED_OFFSET;
                    run.iter().for_each(|&statement| self.positions[statement][depth + 1] += behind);
                    last.extend(run);
                }
                (_, Some(_)) => break,
                _ => runs.push(run),
            }
            fusing = wants_next;
        }
        if let Some(index) = fusing {
            return Err(self.loops[index].0.0.location().error("'fuse' needs a loop right after this one"));
        }
        let mut branches = Vec::new();
        for run in runs {
            let parts = if self.has(run[0], depth, "distribute") { self.places(run, depth + 1) } else { vec![run] };
            for part in parts {
                let filter = self.model.filter(&part);
                branches.push(Branch {
                    filter,
                    node: if self.is_loop(part[0], depth) { self.band(part, depth)? } else { Node::Leaf },
                });
            }
        }
        Ok(Schedule::sequence(branches))
    }

    /// The loop at `depth`, with those that are perfectly nested in it and have no directives of their own.
    fn band(&mut self, group: Vec<StatementId>, depth: usize) -> Result<Node, Failed> {
        let continues = |&inner: &usize| {
            self.is_loop(group[0], inner)
                && self.places(group.clone(), inner).len() == 1
                && self.steered(group[0], inner).is_none()
        };
        let end = (depth + 1..).find(|inner| !continues(inner)).unwrap_or_default();
        let counter = |dim: usize, statement: StatementId| {
            let space = self.model.statements[statement].space();
            (0..=space.n_vars()).map(|column| (column == space.out_column(dim)).into()).collect()
        };
        let level = |dim: usize| Level {
            rows: group.iter().map(|&statement| counter(dim, statement)).collect(),
            unroll: None,
            lanes: None,
            is_parallel: false,
        };
        let mut levels: Vec<Level> = (depth..end).map(level).collect();
        let mut tiles: Vec<(Vec<Level>, Vec<i64>)> = Vec::new();
        if let Some(((op, _), directives)) = self.steered(group[0], depth).map(|index| &self.loops[index]) {
            for directive in directives {
                apply(directive, &mut levels, &mut tiles).ok_or_else(|| {
                    op.location().error(format!(
                        "cannot apply '{}' to a perfect nest of {} loop(s): {USAGE}",
                        directive.name,
                        end - depth
                    ))
                })?;
            }
        }

        let model = self.model;
        let member = |level: &Level| {
            Member::from_rows(
                group
                    .iter()
                    .zip(&level.rows)
                    .map(|(&statement, row)| (model.statements[statement].space().clone(), row.clone())),
            )
        };
        let tile = |tiling: Tiling, levels: &[Level], sizes: Vec<i64>| {
            Annotation::Tile(Tile::new(tiling, levels.iter().map(member).collect(), sizes))
        };
        let is_shared_by_tile =
            |level: &Level| level.is_parallel && tiles.first().is_some_and(|(cut, _)| cut[0].rows == level.rows);
        let mut node = self.siblings(group.clone(), end)?;
        for level in levels.iter().rev() {
            let mut own = member(level);
            own.coincident = level.lanes.is_some();
            own.loop_type = if level.unroll.is_some() { LoopType::Unroll } else { LoopType::Default };
            node = Node::band(Band::new(vec![own]), node);
            if let Some(factor) = level.unroll.filter(|&factor| factor > 0) {
                let strips = member(level).schedule.map(|function| function.divide(&factor.into()).floor());
                node = Node::band(Band::new(vec![Member::new(strips)]), node);
            }
            node = level
                .lanes
                .into_iter()
                .fold(node, |node, lanes| self.schedule.annotate(Annotation::Vectorize(lanes), node));
            if level.is_parallel && !is_shared_by_tile(level) {
                node = self.schedule.annotate(tile(Tiling::Parallel, std::slice::from_ref(level), vec![0]), node);
            }
        }
        for (index, (cut, sizes)) in tiles.iter().enumerate().rev() {
            let tiling =
                if index == 0 && levels.iter().any(is_shared_by_tile) { Tiling::Parallel } else { Tiling::Serial };
            node = self.schedule.annotate(tile(tiling, cut, sizes.clone()), node);
        }
        Ok(node)
    }
}

/// Loops count from 1, in their present order. `None` if the directive is unknown or its numbers do not fit.
fn apply(directive: &Directive, levels: &mut Vec<Level>, tiles: &mut Vec<(Vec<Level>, Vec<i64>)>) -> Option<()> {
    let count = levels.len();
    let at = |number: i64| usize::try_from(number - 1).ok().filter(|&index| index < count);
    match (directive.name.as_str(), &directive.numbers[..]) {
        ("distribute" | "fuse", []) => {}
        ("interchange", order) if (1..=order.len() as i64).all(|number| order.contains(&number)) => {
            let moved =
                order.iter().map(|&number| Some(levels[at(number)?].clone())).collect::<Option<Vec<Level>>>()?;
            levels.splice(..moved.len(), moved);
        }
        ("skew", &[target, source, factor]) if target != source => {
            let added = levels[at(source)?].rows.concat();
            for (entry, added) in levels[at(target)?].rows.iter_mut().flatten().zip(added) {
                *entry = Some(*entry + factor * added).filter(|entry| entry.abs() <= LARGEST_NUMBER)?;
            }
        }
        ("reverse", &[target]) => levels[at(target)?].rows.iter_mut().flatten().for_each(|entry| *entry = -*entry),
        ("tile", sizes @ [_, ..]) if sizes.iter().all(|&size| size > 0) => {
            tiles.push((levels.get(..sizes.len())?.to_vec(), sizes.to_vec()))
        }
        ("unroll", &[target]) => {
            // Tiles are cut from the generated loop, so without a factor each would hold a copy of every iteration.
            let level = &mut levels[at(target)?];
            let sides = tiles.iter().flat_map(|(cut, sizes)| cut.iter().zip(sizes));
            let sizes = sides.filter(|(side, _)| side.rows == level.rows).map(|(_, &size)| size);
            level.unroll = Some(sizes.min().unwrap_or(0));
        }
        ("unroll", &[target, factor @ 1..=256]) => levels[at(target)?].unroll = Some(factor),
        ("vectorize", &[target, lanes @ (2 | 4 | 8 | 16 | 32 | 64)]) => levels[at(target)?].lanes = Some(lanes as u32),
        ("parallel", &[target]) => levels[at(target)?].is_parallel = true,
        _ => return None,
    }
    Some(())
}
