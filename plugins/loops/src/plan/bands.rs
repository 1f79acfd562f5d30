//! Has the engine's scheduler find bands of loops, and says which statements may share one.

use skewer_polyhedral::scheduler::{Constraints, Merge, Options, Shape};
use skewer_polyhedral::{Budget, Map, Member, Node, Result, ScheduleTree, Space, UnionMap};

use super::axis::Edge;
use crate::model::{Model, StatementId};

pub fn find(model: &Model<'_>, (dependences, edges): (&UnionMap, &[Edge]), budget: &Budget) -> Result<ScheduleTree> {
    let mut constraints = Constraints::from_dependences(model.domain(), dependences.clone());
    neighbours(model, edges).for_each(|pairs| constraints.proximity.add(pairs));
    // Deep nests have their own reuse to keep, and would only get in each other's way.
    let is_shallow =
        |merge: &Merge<'_>| merge.merged.rows.len() <= 2 || merge.merged.coincident == merge.merged.rows.len();
    let options = |shape: Shape| Options::default().with_shape(shape).with_allow_merge(&is_shallow);
    let mut tree = constraints.schedule(&options(Shape::DeepestBand), budget)?;
    if has_shallow_wavefront(&tree.root) {
        // Parallel loops that only skewing reveals walk along diagonals, which tiles by wavefronts avoid.
        let cut = constraints.schedule(&options(Shape::OuterCoincidence), budget)?;
        tree = if is_skewed(&cut.root, model) { tree } else { cut };
    }
    Ok(tree)
}

/// The instances of one iteration, for each two statements that follow each other in a loop and share an array. Nothing
/// else would keep them together, if they are on no dependence.
fn neighbours<'a>(model: &'a Model<'_>, edges: &'a [Edge]) -> impl Iterator<Item = Map> + 'a {
    let is_free = |index: StatementId| edges.iter().all(|edge| edge.source != index || edge.sink != index);
    model.statements.indices().skip(1).filter(move |&index| is_free(index - 1) && is_free(index)).filter_map(|index| {
        let (first, second) = (&model.statements[index - 1], &model.statements[index]);
        let (loops, space) = (first.depth(), first.space());
        let is_beside = loops > 0 && loops == second.depth() && first.position[..loops] == second.position[..loops];
        let shares = first.accesses.iter().any(|one| second.accesses.iter().any(|other| one.array == other.array));
        let pairs = Space::map(model.parameters.clone(), space.range.clone()?, second.space().range.clone()?);
        (is_beside && shares && first.position != second.position)
            .then(|| Map::identity(space.clone()).with_space(pairs))
    })
}

pub fn has_band(node: &Node) -> bool {
    matches!(node, Node::Band(..)) || node.children().any(has_band)
}

fn is_skewed(node: &Node, model: &Model<'_>) -> bool {
    let mixes = |row: Vec<i64>| row[1 + model.parameters.len()..].iter().filter(|&&factor| factor != 0).count() > 1;
    let is_skew =
        |member: &Member| model.statements.iter().filter_map(|statement| member.row(statement.space())).any(mixes);
    matches!(node, Node::Band(band, _) if band.members.iter().any(is_skew))
        || node.children().any(|child| is_skewed(child, model))
}

/// Whether a band with no parallel member has loops below it, which could go innermost if the band were cut.
fn has_shallow_wavefront(node: &Node) -> bool {
    matches!(node, Node::Band(band, child) if band.members.len() > 1 && !band.members[0].coincident && has_band(child))
        || node.children().any(has_shallow_wavefront)
}
