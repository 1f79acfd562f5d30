//! The meaning of a schedule tree as one relation from instances to times.

use super::{Node, ScheduleTree};
use crate::{Budget, Int, Map, Params, Result, Space, Tuple, UnionMap, merge_params};

impl ScheduleTree {
    /// Every parameter that the tree mentions, the domain's first.
    pub fn parameters(&self) -> Params {
        let mut all = self.domain.parameters().clone();
        let mut pending = vec![&self.root];
        while let Some(node) = pending.pop() {
            let mut add = |more: &Params| all = merge_params(&all, more);
            match node {
                Node::Leaf | Node::Mark(..) => {}
                Node::Band(band, _) => {
                    let functions = band.members.iter().flat_map(|member| &member.schedule.parts);
                    functions.for_each(|function| add(&function.space.params));
                    band.isolate.iter().for_each(|isolate| add(&isolate.space().params));
                }
                Node::Sequence(branches) | Node::Set(branches) => {
                    branches.iter().for_each(|branch| add(branch.filter.parameters()));
                }
                Node::Filter(union, _) | Node::Extension(union, _) => add(union.parameters()),
                Node::Context(context, _) => add(&context.space().params),
            }
            pending.extend(node.children());
        }
        all
    }

    /// Maps each instance to its time. Times are compared lexicographically, and all have the same length.
    /// Each band member is one dimension, and so is the position of a branch in its sequence or set.
    pub fn to_map(&self, budget: &Budget) -> Result<UnionMap> {
        let at_no_time = |instances: &Map| {
            let tuple = instances.space().range.clone()?;
            Some(instances.clone().with_space(Space::map(instances.space().params.clone(), tuple, Tuple::anonymous(0))))
        };
        let mut flattener = Flattener { prefix: Vec::new(), leaves: Vec::new(), budget };
        flattener.visit(&self.root, self.domain.maps().iter().filter_map(at_no_time).collect())?;
        let length = flattener.leaves.iter().map(|times| times.space().n_out()).max().unwrap_or(0);
        let mut schedule = UnionMap::empty(self.domain.parameters().clone());
        for times in flattener.leaves {
            schedule.add((times.space().n_out()..length).fold(times, |times, _| append(&times, 0)));
        }
        Ok(schedule)
    }
}

struct Flattener<'a> {
    /// For each time dimension so far, the branch taken, or `None` for a band member.
    prefix: Vec<Option<usize>>,
    leaves: Vec<Map>,
    budget: &'a Budget,
}

impl Flattener<'_> {
    fn visit(&mut self, node: &Node, mut times: UnionMap) -> Result<()> {
        let (budget, outer) = (self.budget, self.prefix.len());
        match node {
            Node::Leaf => {
                self.leaves.extend(times.into_maps());
                return Ok(());
            }
            Node::Sequence(branches) | Node::Set(branches) => {
                for (position, branch) in branches.iter().enumerate() {
                    let taken = times.intersect_domain(&branch.filter, budget)?;
                    self.prefix.push(Some(position));
                    self.visit(&branch.node, taken.maps().iter().map(|times| append(times, position)).collect())?;
                    self.prefix.pop();
                }
                return Ok(());
            }
            Node::Band(band, _) => {
                for member in &band.members {
                    times = times.flat_range_product(&member.schedule.to_union_map(budget)?, budget)?;
                    self.prefix.push(None);
                }
            }
            Node::Filter(filter, _) => times = times.intersect_domain(filter, budget)?,
            Node::Extension(extension, _) => {
                let mut added: UnionMap = extension.maps().iter().filter_map(|map| self.times_of(map)).collect();
                if self.prefix.contains(&None) {
                    added = added.intersect_range(&times.range(budget)?, budget)?;
                }
                added.into_maps().into_iter().for_each(|map| times.add(map));
            }
            Node::Context(..) | Node::Mark(..) => {}
        }
        self.visit(node.child(0).unwrap_or(&Node::Leaf), times)?;
        self.prefix.truncate(outer);
        Ok(())
    }

    /// Turns a map from the outer band members to instances into one from those instances to the prefix.
    fn times_of(&self, extension: &Map) -> Option<Map> {
        let old = extension.space();
        let space = Space::map(old.params.clone(), old.range.clone()?, Tuple::anonymous(self.prefix.len()));
        let first_time = old.n_params() + old.n_out();
        let members = (first_time..).zip(&self.prefix).filter(|(_, slot)| slot.is_none()).map(|(variable, _)| variable);
        let targets: Vec<usize> = (0..old.n_params()).chain(members).chain(old.n_params()..first_time).collect();
        let times = (targets.len() == old.n_vars()).then(|| extension.remap(space, &targets))?;
        let branches = (first_time..).zip(&self.prefix).filter_map(|(variable, slot)| Some((variable, (*slot)?)));
        Some(branches.fold(times, |times, (variable, position)| times.fix(variable, &Int::from(position))))
    }
}

/// Adds a last time dimension with a fixed value.
fn append(times: &Map, value: usize) -> Map {
    let old = times.space();
    let space = Space { range: Some(Tuple::anonymous(old.n_out() + 1)), ..old.clone() };
    times.remap(space, &(0..old.n_vars()).collect::<Vec<_>>()).fix(old.n_vars(), &Int::from(value))
}
