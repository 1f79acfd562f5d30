//! Puts every claim of a schedule to the engine's checker, which shares no code with what made the schedule.
//!
//! The tree without its tiles must respect the dependences. A tile then claims that no dependence goes backward in any
//! of its members, so that boxes can run in order whatever their sizes; inside a box the checked order holds. An outer
//! tile separates instances only by box, so each level of tiles is checked with the outer levels left out. Each version
//! of a subtree is checked. Whether one is legal does not depend on which versions the other subtrees have.

use skewer_poly::Tiling;
use skewer_polyhedral::check::{self, Violation};
use skewer_polyhedral::{Band, Branch, Budget, Node, Result, ScheduleTree, UnionMap};

use super::schedule::branches_of;
use super::{Annotation, Model, Schedule};

impl Schedule<'_> {
    /// A dependence that the schedule breaks, if there is one.
    pub fn violation(&self, model: &Model<'_>, dependences: &UnionMap, budget: &Budget) -> Result<Option<Violation>> {
        let versions = self.annotations.iter().filter_map(|annotation| match annotation {
            Annotation::Version(version) => Some(version.number),
            _ => None,
        });
        for version in 0..=versions.max().unwrap_or(0) {
            for level in 0.. {
                let mut found = level == 0;
                let root = self.claims(&self.root, version, level, &mut found);
                if !found {
                    break;
                }
                let tree = ScheduleTree { domain: model.domain(), root };
                if let Some(violation) = check::check(&tree, dependences, dependences, budget)? {
                    return Ok(Some(violation));
                }
            }
        }
        Ok(None)
    }

    /// One version of `node`, with the tiles that lie `level` deep as bands.
    fn claims(&self, node: &Node, version: usize, level: isize, found: &mut bool) -> Node {
        let mut below = |child: &Node| Box::new(self.claims(child, version, level, found));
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
                None | Some(Annotation::Vectorize(_) | Annotation::Version(_) | Annotation::Group(_)) => *below(child),
                Some(Annotation::Versions(_)) => {
                    let versions = branches_of(child);
                    let Branch { filter, node } = &versions[version.min(versions.len() - 1)];
                    Node::Filter(filter.clone(), below(node))
                }
                Some(Annotation::Tile(tile)) => {
                    let child = self.claims(child, version, level - 1, found);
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
