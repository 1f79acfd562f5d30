//! Puts every claim of a schedule to the engine's checker, which shares no code with what made the schedule.
//!
//! The tree without its tiles must respect the dependences. A tile then claims that no dependence goes backward in any
//! of its members, so that boxes can run in order whatever their sizes; inside a box the checked order holds. An outer
//! tile separates instances only by box, so each level of tiles is checked with the outer levels left out.

use skewer_poly::Tiling;
use skewer_polyhedral::check::{self, Violation};
use skewer_polyhedral::{Band, Branch, Budget, Node, Result, ScheduleTree, UnionMap};

use super::{Annotation, Model, Schedule};

impl Schedule {
    /// A dependence that the schedule breaks, if there is one.
    pub fn violation(&self, model: &Model<'_>, dependences: &UnionMap, budget: &Budget) -> Result<Option<Violation>> {
        for level in 0.. {
            let mut found = level == 0;
            let tree = ScheduleTree { domain: model.domain(), root: self.claims(&self.root, level, &mut found) };
            let violation = if found { check::check(&tree, dependences, dependences, budget)? } else { break };
            if violation.is_some() {
                return Ok(violation);
            }
        }
        Ok(None)
    }

    /// `node`, with the tiles that lie `level` deep as bands.
    fn claims(&self, node: &Node, level: isize, found: &mut bool) -> Node {
        let mut below = |child: &Node| Box::new(self.claims(child, level, found));
        match node {
            Node::Leaf => Node::Leaf,
            Node::Band(band, child) => Node::Band(band.clone(), below(child)),
            Node::Filter(set, child) => Node::Filter(set.clone(), below(child)),
            Node::Context(set, child) => Node::Context(set.clone(), below(child)),
            Node::Extension(map, child) => Node::Extension(map.clone(), below(child)),
            Node::Sequence(branches) | Node::Set(branches) => {
                let branches = branches
                    .iter()
                    .map(|branch| Branch { filter: branch.filter.clone(), node: *below(&branch.node) })
                    .collect();
                if matches!(node, Node::Set(_)) { Node::Set(branches) } else { Node::Sequence(branches) }
            }
            Node::Mark(name, child) => match self.annotation(name) {
                None | Some(Annotation::Vectorize(_)) => *below(child),
                Some(Annotation::Tile(tile)) => {
                    let child = self.claims(child, level - 1, found);
                    if level != 1 {
                        return child;
                    }
                    *found = true;
                    let mut band = Band::new(tile.members.clone());
                    band.permutable = true;
                    let parallel = if tile.tiling == Tiling::Parallel { tile.parallel } else { 0 };
                    band.members.iter_mut().take(parallel).for_each(|member| member.coincident = true);
                    Node::band(band, child)
                }
            },
        }
    }
}
