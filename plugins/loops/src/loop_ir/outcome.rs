//! Reads from a finished program what was done to each group of statements, and says it in words.

use indexmap::IndexMap;
use skewer_framework::{Location, Op};
use skewer_poly::{Parallelism, Tiling};

use super::{Block, Context, Instance, Node, Program, Steps, Tile};
use crate::linear::{Linear, Var};
use crate::model::{Access, Group, Model, StatementId};

/// Loops are numbered from 1, outermost first, as they stand around the statement in the source.
type LoopNumber = usize;

/// What was written for one group.
pub struct Outcome {
    statement: StatementId,
    group: Group,
    /// Those of the first version, which is for large sizes.
    first: Transformations,
    versions: usize,
    has_team: bool,
}

#[derive(Default)]
struct Transformations {
    tiles: Vec<i64>,
    /// The sides of the register tile, and whether it holds recurrences and not sums.
    registers: Option<(Vec<i64>, bool)>,
    innermost: Option<Innermost>,
    threads: Option<(Tiling, Vec<LoopNumber>)>,
}

#[derive(Clone, Copy)]
enum Innermost {
    Vectors(LoopNumber),
    Reduction(LoopNumber),
    Scalar(LoopNumber),
    Diagonals,
}

impl Outcome {
    pub fn all(program: &Program<'_>, model: &Model<'_>) -> Vec<Outcome> {
        let mut outcomes = IndexMap::new();
        find_groups(&program.body, model, &mut outcomes);
        outcomes.into_values().collect()
    }

    fn read(&mut self, block: &Block<'_>, is_first: bool) {
        for node in block {
            let mut is_first = is_first;
            match node {
                Node::Within(Context::Group(_) | Context::Compact, _) => continue,
                Node::Within(Context::Version(number), _) => {
                    self.versions = self.versions.max(number + 1);
                    is_first = *number == 0;
                }
                Node::Team(_) => self.has_team = true,
                _ if !is_first => {}
                Node::Within(Context::Tiled(tile), _) => self.read_tile(tile),
                Node::Steps(steps) => self.read_steps(steps),
                Node::VectorFold(fold) if fold.chains[0].statement == self.statement => {
                    self.first.innermost = Some(Innermost::Reduction(vector_loop(&fold.chains[0])));
                }
                _ => {}
            }
            for inner in node.blocks() {
                self.read(inner, is_first);
            }
        }
    }

    fn read_tile(&mut self, tile: &Tile) {
        if self.first.tiles.is_empty() {
            self.first.tiles = tile.sizes.iter().copied().filter(|&size| size > 1).collect();
        }
        let leading = match tile.tiling {
            Tiling::Serial | Tiling::Registers => return,
            Tiling::Parallel => tile.parallel,
            Tiling::Reduction => 1,
            Tiling::Wavefront => 2,
        };
        let last_loop = |function: &Linear| match function.split_last() {
            Some((_, (crate::linear::Atom::Var(Var::Dim(dim)), _))) => *dim as usize + 1,
            _ => 1,
        };
        let members = tile.members[..leading].iter().filter_map(|member| member.0[self.statement].as_ref());
        self.first.threads = Some((tile.tiling, members.map(last_loop).collect()));
    }

    fn read_steps(&mut self, steps: &Steps<'_>) {
        let is_own = |instance: &&Instance<'_>| instance.statement == self.statement && instance.saved.is_none();
        let Some(instance) = steps.instances.iter().find(is_own) else { return };
        if let Some(kernel) = &steps.kernel {
            let sizes = kernel.strips.iter().map(|strip| strip.size).filter(|&size| size > 1).collect();
            self.first.registers = Some((sizes, !steps.held.iter().any(|held| held.is_written)));
        }
        if instance.lanes() > 1 {
            self.first.innermost = Some(Innermost::Vectors(vector_loop(instance)));
        } else if self.first.innermost.is_none() && steps.kernel.is_none() {
            let moved = instance.coordinates[0].iter().enumerate().filter(|(_, it)| it.uses(steps.loops[0].var));
            self.first.innermost = match moved.map(|(dim, _)| dim + 1).collect::<Vec<LoopNumber>>()[..] {
                [] => None,
                [number] => Some(Innermost::Scalar(number)),
                _ => Some(Innermost::Diagonals),
            };
        }
    }

    /// What to say, and where.
    pub fn remark<'ir>(&self, model: &Model<'ir>) -> Option<(Location<'ir>, String)> {
        let Transformations { tiles, registers, innermost, threads } = &self.first;
        let sides = |sizes: &[i64]| sizes.iter().map(i64::to_string).collect::<Vec<String>>().join("x");
        let mut parts = Vec::new();
        if !tiles.is_empty() {
            parts.push(format!("tiled {}", sides(tiles)));
        }
        if let Some((sizes, are_recurrences)) = registers {
            let what = if *are_recurrences { "recurrences" } else { "sums" };
            parts.push(format!("{} {what} in registers", sides(sizes)));
        }
        match *innermost {
            Some(Innermost::Vectors(number)) => parts.push(format!("vectorised along loop {number}")),
            Some(Innermost::Reduction(number)) => parts.push(format!("reduction vectorised along loop {number}")),
            Some(Innermost::Diagonals) => parts.push("run by diagonals".into()),
            Some(Innermost::Scalar(number)) if number != model.statements[self.statement].depth() => {
                parts.push(format!("loop {number} moved innermost"));
            }
            Some(Innermost::Scalar(_)) | None => {}
        }
        if let Some((tiling, loops)) = threads {
            let names: Vec<String> = loops.iter().map(LoopNumber::to_string).collect();
            let loops = format!("loop{} {}", if names.len() > 1 { "s" } else { "" }, names.join(" and "));
            parts.push(match tiling {
                Tiling::Wavefront => format!("parallel by wavefronts over {loops}"),
                Tiling::Reduction => format!("parallel by partial results along {loops}"),
                _ => format!("parallel along {loops}"),
            });
        }
        let mut clauses = if parts.is_empty() { Vec::new() } else { vec![parts.join(", ")] };
        if !self.has_team {
            clauses.extend(serial_reason(&self.group, model).map(|(_, reason)| reason));
        }
        if self.versions > 1 && !clauses.is_empty() {
            clauses.push(format!("{} versions, chosen by the sizes at run time", self.versions));
        }
        (!clauses.is_empty()).then(|| (outermost_loop(self.statement, model), clauses.join("; ")))
    }
}

/// The pieces in which the engine may write a group's loops, and the groups inside it, add up to one outcome.
fn find_groups(block: &Block<'_>, model: &Model<'_>, outcomes: &mut IndexMap<StatementId, Outcome>) {
    for node in block {
        if let Node::Within(Context::Group(group), body) = node
            && let Some(statement) = model.statement_named(&group.statement)
        {
            let new =
                || Outcome { statement, group: group.clone(), first: <_>::default(), versions: 1, has_team: false };
            outcomes.entry(statement).or_insert_with(new).read(body, true);
        }
        if !matches!(node, Node::Within(Context::Compact, _)) {
            node.blocks().for_each(|inner| find_groups(inner, model, outcomes));
        }
    }
}

fn vector_loop(instance: &Instance<'_>) -> LoopNumber {
    instance.coordinates[0].iter().zip(&instance.coordinates[1]).position(|(one, next)| one != next).unwrap_or(0) + 1
}

/// Why `group` has no threads, and where to say so; `None` if it was not to have any.
pub fn serial_reason<'ir>(group: &Group, model: &Model<'ir>) -> Option<(Location<'ir>, String)> {
    if group.parallelism == Parallelism::Unwanted {
        return None;
    }
    let ends = |[source, sink]: &[String; 2]| model.statement_named(source).zip(model.statement_named(sink));
    let reason = group.obstacle.as_ref().and_then(ends).and_then(|(source, sink)| describe(source, sink, model));
    let otherwise = match group.parallelism {
        Parallelism::Blocked => "every loop carries a dependence",
        _ => "too little work for threads to share",
    };
    let text = format!("left serial: {}", reason.as_deref().unwrap_or(otherwise));
    Some((outermost_loop(model.statement_named(&group.statement)?, model), text))
}

fn describe(source: StatementId, sink: StatementId, model: &Model<'_>) -> Option<String> {
    let (earlier, later) = (&model.statements[source].accesses, &model.statements[sink].accesses);
    let pairs = earlier.iter().flat_map(|first| later.iter().map(move |second| (first, second)));
    let clashes = pairs.filter(|(first, second)| first.array == second.array && (first.writes || second.writes));
    let likelihood = |(first, second): &(&Access<'_>, &Access<'_>)| {
        (first.subscripts == second.subscripts, !first.writes, second.writes)
    };
    let (first, second) = clashes.min_by_key(likelihood)?;
    let name = |access: &Access<'_>| {
        format!("the {}{}", if access.writes { "store" } else { "load" }, crate::place(access.op))
    };
    Some(match (first.writes && !second.writes, model.arrays[first.array].value.producer::<skewer_poly::Temporary>()) {
        (_, Some(_)) => format!("the value{} is carried from one iteration to the next", crate::place(first.op)),
        (true, None) => format!("{} feeds {} in a later iteration", name(first), name(second)),
        (false, None) => format!("{} must come before {} of a later iteration", name(first), name(second)),
    })
}

/// The place of the outermost source loop around `statement`.
fn outermost_loop<'ir>(statement: StatementId, model: &Model<'ir>) -> Location<'ir> {
    let places: Vec<Location> =
        model.statements[statement].accesses.iter().map(|access| access.op.location()).collect();
    let holds_statement = |outer: &Op<'ir>| {
        let mut found = false;
        outer.walk(&mut |op| found |= places.contains(&op.location()));
        found && outer.regions().len() > 0
    };
    model.nest.original.block().ops().find(holds_statement).unwrap_or(model.nest.op).location()
}
