//! Shows each nest's dependences, schedule and loops, as text or as a picture.

mod svg;

use std::fmt::Write;

use skewer_framework::{Failed, Op};
use skewer_poly::Nest;
use skewer_polyhedral::{Budget, Node, Result, ScheduleTree, UnionMap};

use crate::loop_ir;
use crate::model::{Annotation, Model, Schedule};
use crate::passes::ESTIMATES;
use crate::transform::{self, Settings};

/// How many candidates are shown for each band.
const SHOWN_CANDIDATES: usize = 4;

/// What the loop optimiser makes of a module.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Explanation {
    /// For each nest: its statements, dependences, estimates, schedule and loops.
    pub text: String,
    /// An SVG image of each nest's two outer loops, with their dependences and tiles.
    pub svg: String,
}

/// Explains the `poly.nest` ops under `root`, as `poly-extract` and `poly-schedule` have left them.
pub fn explain(root: Op<'_>, vector_bits: u32, fast_math: bool) -> std::result::Result<Explanation, Failed> {
    let settings = Settings { vector_bytes: i64::from(vector_bits / 8), has_fma: true, fast_math };
    let (mut text, mut drawing) = (String::new(), svg::Drawing::default());
    for nest in root.find_all::<Nest>() {
        let (model, schedule) = (Model::read(nest.clone())?, Schedule::read(nest.schedule)?);
        let place =
            nest.op.location().position().map(|place| format!(" at {}:{}:{}", place.file, place.line, place.column));
        let title = format!("nest{}", place.unwrap_or_default());
        text += &format!("{title}\n");
        let budget = Budget::default();
        let described = describe(&model, &schedule, settings, &budget, &mut text)
            .and_then(|dependences| drawing.add(&title, &model, &schedule, &dependences, &budget));
        text += &described.err().map_or("\n".into(), |error| format!("  cannot go on: {error}\n\n"));
    }
    Ok(Explanation { text, svg: drawing.finish() })
}

fn section(text: &mut String, title: &str, lines: impl IntoIterator<Item = String>) {
    let lines: Vec<String> = lines.into_iter().collect();
    let _ = writeln!(text, "  {title}:{}", if lines.is_empty() { " none" } else { "" });
    lines.iter().flat_map(|lines| lines.lines()).for_each(|line| _ = writeln!(text, "    {line}"));
}

/// Adds the nest to `text`, and returns its dependences.
fn describe<'ir>(
    model: &Model<'ir>,
    schedule: &Schedule<'ir>,
    settings: Settings,
    budget: &Budget,
    text: &mut String,
) -> Result<UnionMap> {
    let source = |accesses: &[crate::model::Access<'_>]| {
        accesses.iter().find(|access| access.writes).map(|write| crate::place(write.op)).unwrap_or_default()
    };
    section(
        text,
        "statements",
        model.statements.iter().map(|statement| format!("{}{}", statement.domain, source(&statement.accesses))),
    );
    let dependences = model.dependences(budget)?;
    for (title, relation) in
        [("flow dependences", &dependences.flow), ("anti and output dependences", &dependences.overwrite)]
    {
        let parts = relation
            .maps()
            .iter()
            .flat_map(|map| map.parts())
            .map(|part| Ok(part.remove_redundant(budget)?.to_string()));
        section(text, title, parts.collect::<Result<Vec<String>>>()?);
    }
    if let Some(estimates) = model.nest.op.attr(ESTIMATES).and_then(|it| it.as_str()) {
        section(text, "estimates, best first", best_estimates(estimates));
    }
    let mut tree = ScheduleTree { domain: model.domain(), root: schedule.root.clone() };
    spell_out(&mut tree.root, schedule);
    section(text, "schedule", [tree.to_string()]);
    match schedule.violation(model, &dependences.all(), budget)? {
        Some(violation) => section(text, "the schedule is illegal", [violation.to_string()]),
        None => {
            section(text, "loops", [loop_ir::print(&transform::transform(model, schedule, settings, budget)?, model)])
        }
    }
    Ok(dependences.all())
}

/// The first few lines for each statement, without the terms that their cycles are made of.
fn best_estimates(estimates: &str) -> Vec<String> {
    let lines: Vec<&str> = estimates.lines().map(|line| line.split_once(" [").map_or(line, |(head, _)| head)).collect();
    let bands = lines.chunk_by(|one, other| one.split(' ').nth(3) == other.split(' ').nth(3));
    bands.flat_map(|band| band.iter().take(SHOWN_CANDIDATES)).map(|line| line.to_string()).collect()
}

/// Names each annotation's mark for what it says.
fn spell_out(node: &mut Node, schedule: &Schedule<'_>) {
    if let Node::Mark(name, _) = node {
        match schedule.annotation(name) {
            None => {}
            Some(Annotation::Group(group)) => *name = format!("group of {}", group.statement).into(),
            Some(Annotation::Versions(_)) => *name = "one of these versions".into(),
            Some(Annotation::Version(version)) => *name = format!("version {}", version.number).into(),
            Some(Annotation::Vectorize(lanes)) => *name = format!("vectors of {lanes}").into(),
            Some(Annotation::Tile(tile)) => {
                let side = |(member, size): (&skewer_polyhedral::Member, &i64)| {
                    if *size == 0 { member.schedule.to_string() } else { format!("{size} of {}", member.schedule) }
                };
                *name = format!(
                    "{} tiles: {}",
                    tile.tiling.keyword(),
                    tile.members.iter().zip(&tile.sizes).map(side).collect::<Vec<String>>().join(" x ")
                )
                .into();
            }
        }
    }
    for index in 0..node.children().count() {
        node.child_mut(index).into_iter().for_each(|child| spell_out(child, schedule));
    }
}
