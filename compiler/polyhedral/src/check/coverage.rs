//! Checks that a tree runs each instance of its domain exactly once.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::tree::has_fractions;
use crate::{Branch, Budget, Error, Node, Result, ScheduleTree, Set, Tuple, UnionMap};

/// For each statement, the branches whose filters name it, with its instances there.
pub(super) fn places(branches: &[Branch]) -> FxHashMap<&Tuple, Vec<(usize, &Set)>> {
    let mut places: FxHashMap<&Tuple, Vec<(usize, &Set)>> = FxHashMap::default();
    for (index, branch) in branches.iter().enumerate() {
        for instances in branch.filter.maps() {
            instances.space().range.iter().for_each(|tuple| places.entry(tuple).or_default().push((index, instances)));
        }
    }
    places
}

pub(super) fn check(tree: &ScheduleTree, dependences: [&UnionMap; 2], budget: &Budget) -> Result<()> {
    let statements =
        tree.domain.maps().iter().filter_map(|set| Some((set.space().range.as_ref()?, Cow::Borrowed(set))));
    Coverage { dependences, budget }.node(&tree.root, statements.collect())
}

struct Coverage<'a> {
    dependences: [&'a UnionMap; 2],
    budget: &'a Budget,
}

impl Coverage<'_> {
    fn refuse_any(&self, instances: &Set, fate: &str) -> Result<()> {
        let instances = instances.remove_empty(self.budget)?;
        if instances.is_plainly_empty() {
            Ok(())
        } else {
            Err(Error::invalid(format!("the schedule {fate} {instances}")))
        }
    }

    fn require_within<'s>(&self, instances: &Set, covers: impl Iterator<Item = &'s Set>) -> Result<()> {
        let mut left = Cow::Borrowed(instances);
        for cover in covers {
            if cover.is_plainly_universe() {
                return Ok(());
            }
            left = Cow::Owned(left.subtract(cover, self.budget)?);
        }
        self.refuse_any(&left, "never runs")
    }

    fn node(&self, node: &Node, mut reaching: Vec<(&Tuple, Cow<'_, Set>)>) -> Result<()> {
        let budget = self.budget;
        budget.spend(reaching.len() as u64)?;
        match node {
            Node::Leaf => return Ok(()),
            Node::Sequence(branches) | Node::Set(branches) => return self.branches(branches, reaching),
            Node::Band(band, _) => {
                if band.members.iter().any(|member| has_fractions(&member.schedule)) {
                    return Err(Error::invalid("a member of a band has a denominator, and is not rounded"));
                }
                for (member, (tuple, instances)) in
                    band.members.iter().flat_map(|m| reaching.iter().map(move |r| (m, r)))
                {
                    let pieces = member.schedule.get(tuple).into_iter().flat_map(|function| &function.pieces);
                    self.require_within(instances, pieces.map(|(set, _)| set))?;
                }
            }
            Node::Filter(filter, _) => {
                for (tuple, instances) in &reaching {
                    self.require_within(instances, filter.get(None, tuple).into_iter())?;
                }
            }
            Node::Context(context, _) if context.space().n_out() == 0 => {
                for (_, instances) in &mut reaching {
                    *instances = Cow::Owned(instances.intersect_params(&context.params(budget)?, budget)?);
                }
            }
            Node::Extension(extension, _) => {
                let ends = self.dependences.iter().flat_map(|relation| relation.maps());
                for end in ends.flat_map(|map| [&map.space().domain, &map.space().range]) {
                    if extension.maps().iter().any(|added| added.space().range == *end) {
                        return Err(Error::invalid("cannot check a dependence on instances that an extension adds"));
                    }
                }
            }
            Node::Context(..) | Node::Mark(..) => {}
        }
        self.node(node.child(0).unwrap_or(&Node::Leaf), reaching)
    }

    fn branches(&self, branches: &[Branch], reaching: Vec<(&Tuple, Cow<'_, Set>)>) -> Result<()> {
        let places = places(branches);
        let mut taking = vec![Vec::new(); branches.len()];
        for (tuple, instances) in reaching {
            let places = places.get(tuple).map_or(&[][..], Vec::as_slice);
            self.require_within(&instances, places.iter().map(|&(_, filter)| filter))?;
            if let [(only, _)] = places {
                taking[*only].push((tuple, instances));
                continue;
            }
            for (position, &(index, filter)) in places.iter().enumerate() {
                let share = instances.intersect(filter, self.budget)?;
                for (_, earlier) in &places[..position] {
                    self.refuse_any(&share.intersect(earlier, self.budget)?, "has two places for")?;
                }
                taking[index].push((tuple, Cow::Owned(share)));
            }
        }
        branches.iter().zip(taking).try_for_each(|(branch, reaching)| self.node(&branch.node, reaching))
    }
}
