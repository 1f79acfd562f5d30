//! Loop transformations, as edits of a node.
//!
//! None looks at dependences: [`crate::check::check`] says whether the result is legal. Each drops the permutable and
//! coincident claims that it might make false, and leaves the node as it was if it fails.

use std::mem::take;
use std::ops::Range;

use super::{Band, Branch, Member, Node};
use crate::{Budget, Error, Int, Result, Set, UnionPwAff, UnionSet};

impl Node {
    /// Replaces a band by a band of tiles over a band of points. Member `f` with size `s` becomes the tile
    /// `floor(f / s)` and the point `f`, which keeps the loop types.
    pub fn tile(&mut self, sizes: &[i64]) -> Result<()> {
        let band = self.free_band("tile")?;
        if sizes.len() != band.members.len() || sizes.iter().any(|&size| size < 1) {
            return Err(Error::invalid(format!("this band needs {} positive tile sizes", band.members.len())));
        }
        // A member that is parallel only within an outer one's iteration is not so within a tile of them.
        let n_coincident = band.members.iter().take_while(|member| member.coincident).count();
        let tile = |(index, (member, &size)): (usize, (&Member, &i64))| Member {
            coincident: index < n_coincident,
            ..Member::new(member.schedule.map(|function| function.divide(&Int::from(size)).floor()))
        };
        let members = band.members.iter().zip(sizes).enumerate().map(tile).collect();
        let tiles = Band { members, permutable: band.permutable, isolate: None };
        *self = Node::band(tiles, take(self));
        Ok(())
    }

    /// Reorders a band: the new member `i` is the old member `order[i]`.
    pub fn interchange(&mut self, order: &[usize]) -> Result<()> {
        let band = self.free_band("interchange")?;
        let size = band.members.len();
        if order.len() != size || (0..size).any(|index| !order.contains(&index)) {
            return Err(Error::invalid(format!("the new order must name each of the band's {size} members once")));
        }
        let moved = |(position, &old): (usize, &usize)| {
            let stays_inside = |outer: usize| band.members[outer].coincident || order[..position].contains(&outer);
            Member {
                coincident: band.members[old].coincident && (0..old).all(stays_inside),
                ..band.members[old].clone()
            }
        };
        band.members = order.iter().enumerate().map(moved).collect();
        Ok(())
    }

    /// Adds `factor` times the band's member `source` to its member `target`.
    pub fn skew(&mut self, target: usize, source: usize, factor: i64, budget: &Budget) -> Result<()> {
        let band = self.free_band("skew")?;
        if target == source || target.max(source) >= band.members.len() {
            return Err(Error::invalid(format!("skewing needs two of the band's {} members", band.members.len())));
        }
        let addend = band.members[source].schedule.map(|function| function.scale(&Int::from(factor)));
        let mut parts = Vec::new();
        for part in &band.members[target].schedule.parts {
            if let Some(other) = part.space.range.as_ref().and_then(|tuple| addend.get(tuple)) {
                parts.push(part.add(other, budget)?);
            }
        }
        band.members[target].schedule = UnionPwAff { parts };
        band.permutable &= factor >= 0;
        if source > target && !band.members[target..=source].iter().all(|member| member.coincident) {
            band.members[target..=source].iter_mut().for_each(|member| member.coincident = false);
        }
        Ok(())
    }

    /// Runs one member of a band backward.
    pub fn reverse(&mut self, member: usize) -> Result<()> {
        let band = self.free_band("reverse")?;
        let reversed = member_mut(band, member)?;
        reversed.schedule = reversed.schedule.map(|function| function.neg());
        band.permutable = false;
        Ok(())
    }

    /// Moves the members of a band from `at` on into a band of their own, below it.
    pub fn split_band(&mut self, at: usize) -> Result<()> {
        let band = self.band_mut("split")?;
        if at > band.members.len() {
            return Err(Error::invalid(format!("cannot split a band of {} members at {at}", band.members.len())));
        }
        if at == 0 || at == band.members.len() {
            return Ok(());
        }
        let inner =
            Band { members: band.members.split_off(at), permutable: band.permutable, isolate: band.isolate.take() };
        // The inner band's isolated part already lies in the space of all these loops.
        if let Some(child) = self.child_mut(0) {
            *child = Node::band(inner, take(child));
        }
        Ok(())
    }

    /// Replaces this node by a sequence of copies, each for the instances of one group.
    /// The groups must be disjoint, and hold every instance that reaches the node.
    pub fn distribute(&mut self, groups: Vec<UnionSet>) -> Result<()> {
        if self.any(&|node| matches!(node, Node::Extension(..))) {
            return Err(Error::invalid("cannot distribute over an extension node"));
        }
        let branch = |filter: UnionSet| Branch { node: self.for_statements_of(&filter), filter };
        *self = Node::Sequence(groups.into_iter().map(branch).collect());
        Ok(())
    }

    /// Joins consecutive branches of a sequence or set, each of which starts with a band, under one band.
    /// That has as many members as the shortest of theirs.
    pub fn fuse(&mut self, range: Range<usize>, budget: &Budget) -> Result<()> {
        let (Node::Sequence(branches) | Node::Set(branches)) = self else {
            return Err(Error::invalid("only the branches of a sequence or set can be fused"));
        };
        let Some(mut chosen) = branches.get(range.clone()).filter(|chosen| !chosen.is_empty()).map(<[_]>::to_vec)
        else {
            return Err(Error::invalid(format!("{range:?} is no range of the {} branches", branches.len())));
        };
        let mut size = usize::MAX;
        for branch in &mut chosen {
            size = size.min(branch.node.free_band("fuse")?.members.len());
        }
        let mut fused = vec![UnionPwAff { parts: Vec::new() }; size];
        let mut filter = UnionSet::empty(chosen[0].filter.parameters().clone());
        for branch in &mut chosen {
            branch.node.split_band(size)?;
            if let Node::Band(band, child) = take(&mut branch.node) {
                for (all, member) in fused.iter_mut().zip(&band.members) {
                    add_restricted(all, &member.schedule, &branch.filter, budget)?;
                }
                branch.node = *child;
            }
            branch.filter.maps().iter().for_each(|instances| filter.add(instances.clone()));
        }
        let node = Node::band(Band::new(fused.into_iter().map(Member::new).collect()), Node::Sequence(chosen));
        branches.splice(range, [Branch { filter, node }]);
        Ok(())
    }

    /// Puts a mark above this node.
    pub fn insert_mark(&mut self, name: &str) {
        *self = Node::mark(name, take(self));
    }

    fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    fn band_mut(&mut self, action: &str) -> Result<&mut Band> {
        match self {
            Node::Band(band, _) => Ok(band),
            _ => Err(Error::invalid(format!("cannot {action} a node that is not a band"))),
        }
    }

    /// This band, if nothing at or below it is written in terms of its members' values.
    fn free_band(&mut self, action: &str) -> Result<&mut Band> {
        let reads_members = |node: &Node| match node {
            Node::Band(band, _) => band.isolate.is_some(),
            Node::Context(context, _) => !context.space().is_params(),
            Node::Extension(..) => true,
            _ => false,
        };
        if matches!(self, Node::Band(..)) && self.any(&reads_members) {
            let message = format!("cannot {action} a band whose members an isolate option, context or extension uses");
            return Err(Error::invalid(message));
        }
        self.band_mut(action)
    }

    /// A copy without the functions and branches that serve only statements outside `filter`.
    fn for_statements_of(&self, filter: &UnionSet) -> Node {
        let is_kept = |tuple: Option<&crate::Tuple>| tuple.is_none_or(|tuple| filter.get(None, tuple).is_some());
        let narrowed = |branches: &[Branch]| -> Vec<Branch> {
            let narrow = |branch: &Branch| Branch {
                filter: branch
                    .filter
                    .maps()
                    .iter()
                    .filter(|set| is_kept(set.space().range.as_ref()))
                    .cloned()
                    .collect(),
                node: branch.node.for_statements_of(filter),
            };
            branches.iter().map(narrow).filter(|branch| !branch.filter.maps().is_empty()).collect()
        };
        let below = |child: &Node| Box::new(child.for_statements_of(filter));
        match self {
            Node::Leaf => Node::Leaf,
            Node::Band(band, child) => {
                let mut band = band.clone();
                for member in &mut band.members {
                    member.schedule.parts.retain(|part| is_kept(part.space.range.as_ref()));
                }
                Node::Band(band, below(child))
            }
            Node::Sequence(branches) | Node::Set(branches) => match narrowed(branches) {
                mut kept if kept.len() == 1 && kept[0].filter.maps().iter().all(Set::is_plainly_universe) => {
                    take(&mut kept[0].node)
                }
                kept if matches!(self, Node::Set(_)) => Node::Set(kept),
                kept => Node::Sequence(kept),
            },
            Node::Filter(instances, child) => Node::Filter(instances.clone(), below(child)),
            Node::Context(context, child) => Node::Context(context.clone(), below(child)),
            Node::Mark(name, child) => Node::Mark(name.clone(), below(child)),
            Node::Extension(extension, child) => Node::Extension(extension.clone(), below(child)),
        }
    }
}

fn member_mut(band: &mut Band, index: usize) -> Result<&mut Member> {
    let size = band.members.len();
    band.members.get_mut(index).ok_or_else(|| Error::invalid(format!("a band of {size} members has no member {index}")))
}

/// Adds `function`, on the instances of `filter` alone, to `all`.
fn add_restricted(all: &mut UnionPwAff, function: &UnionPwAff, filter: &UnionSet, budget: &Budget) -> Result<()> {
    for instances in filter.maps() {
        let Some(part) = instances.space().range.as_ref().and_then(|tuple| function.get(tuple)) else { continue };
        let mut part =
            if instances.is_plainly_universe() { part.clone() } else { part.intersect_domain(instances, budget)? };
        if let Some(index) = all.parts.iter().position(|known| known.space.range == part.space.range) {
            let known = all.parts.remove(index);
            let params = crate::merge_params(&known.space.params, &part.space.params);
            part.space.params = params.clone();
            let pieces = known.pieces.iter().chain(&part.pieces);
            part.pieces = pieces.map(|(set, value)| (set.align_params(&params), value.align_params(&params))).collect();
        }
        all.parts.push(part);
    }
    Ok(())
}
