//! When each statement instance runs.

use rustc_hash::FxHashMap;

use crate::sets::Parametric;
use crate::solver::Columns;
use crate::{Aff, BasicSet, Budget, Error, Int, Node, Params, Result, ScheduleTree, Set, Space, Tuple, UnionMap, row};

/// Some instances of one statement, and their time: an entry for each band member and each position in a
/// sequence on the way to their leaf. Nothing is padded, for two times differ before the shorter one ends.
#[derive(Clone)]
pub(super) struct Timeline {
    pub instances: Set,
    pub time: Vec<Aff>,
}

/// The timelines of each statement. They share no instance.
pub(super) type Timelines = FxHashMap<Tuple, Vec<Timeline>>;

fn record(timeline: Timeline, timelines: &mut Timelines) {
    if let Some(tuple) = timeline.instances.space().range.clone() {
        timelines.entry(tuple).or_default().push(timeline);
    }
}

pub(super) fn of_tree(tree: &ScheduleTree, params: &Params, budget: &Budget) -> Result<Timelines> {
    let start = |set: &Set| Timeline { instances: set.align_params(params), time: Vec::new() };
    let mut timelines = Timelines::default();
    let mut open = vec![(&tree.root, tree.domain.maps().iter().map(start).collect::<Vec<_>>())];
    while let Some((node, mut active)) = open.pop() {
        match node {
            Node::Leaf => active.into_iter().for_each(|timeline| record(timeline, &mut timelines)),
            Node::Band(band, child) => {
                for member in &band.members {
                    for timeline in std::mem::take(&mut active) {
                        timeline.follow(&member.schedule, &mut active, budget)?;
                    }
                }
                open.push((child, active));
            }
            Node::Sequence(branches) | Node::Set(branches) => {
                for (position, branch) in branches.iter().enumerate().rev() {
                    let mut chosen = filtered(&active, &branch.filter, budget)?;
                    for Timeline { instances, time } in &mut chosen {
                        time.push(Aff::constant(instances.space().clone(), position.into()));
                    }
                    open.push((&branch.node, chosen));
                }
            }
            Node::Filter(filter, child) => open.push((child, filtered(&active, filter, budget)?)),
            Node::Context(_, child) | Node::Mark(_, child) => open.push((child, active)),
            Node::Extension(..) => return Err(Error::invalid("dataflow needs a schedule without extension nodes")),
        }
    }
    Ok(timelines)
}

fn filtered(active: &[Timeline], filter: &UnionMap, budget: &Budget) -> Result<Vec<Timeline>> {
    let mut chosen = Vec::new();
    for timeline in active {
        let tuple = timeline.instances.space().range.as_ref();
        if let Some(allowed) = tuple.and_then(|tuple| filter.get(None, tuple)) {
            chosen.extend(timeline.restricted(allowed, budget)?);
        }
    }
    Ok(chosen)
}

pub(super) fn of_map(schedule: &UnionMap, params: &Params, budget: &Budget) -> Result<Timelines> {
    let length = schedule.maps().iter().map(|map| map.space().n_out()).max().unwrap_or(0);
    let mut timelines = Timelines::default();
    for map in schedule.over(params).maps() {
        let Some(tuple) = &map.space().domain else {
            return Err(Error::Invalid(format!("the schedule must be a map, and {} is a set", map.space())));
        };
        let earlier = timelines.get(tuple).map_or(Vec::new(), Vec::clone);
        for (region, value) in map.as_function(budget)?.pieces {
            let (instances, mut time) = (Set::from(region), value.outputs);
            for other in &earlier {
                if !other.instances.is_disjoint(&instances, budget)? {
                    return Err(Error::Invalid(format!("the schedule gives an instance of {tuple} several times")));
                }
            }
            time.resize(length, Aff::constant(instances.space().clone(), Int::ZERO));
            record(Timeline { instances, time }, &mut timelines);
        }
    }
    Ok(timelines)
}

impl Timeline {
    fn restricted(&self, allowed: &Set, budget: &Budget) -> Result<Option<Timeline>> {
        if allowed.is_plainly_universe() {
            return Ok(Some(self.clone()));
        }
        let instances = self.instances.intersect(allowed, budget)?;
        Ok((!instances.is_plainly_empty()).then(|| Timeline { instances, time: self.time.clone() }))
    }

    /// Appends to `followed` this timeline with one more entry, split where `member` has cases.
    fn follow(mut self, member: &crate::UnionPwAff, followed: &mut Vec<Timeline>, budget: &Budget) -> Result<()> {
        let space = self.instances.space().clone();
        let Some(function) = space.range.as_ref().and_then(|tuple| member.get(tuple)) else {
            let is_harmless = self.instances.is_empty(budget)?;
            return if is_harmless { Ok(()) } else { Err(Error::Invalid(format!("a band does not schedule {space}"))) };
        };
        if let Some(aff) = function.as_aff() {
            self.time.push(aff.over(&space.params).floor());
            followed.push(self);
            return Ok(());
        }
        for (region, aff) in &function.pieces {
            if let Some(mut case) = self.restricted(region, budget)? {
                case.time.push(aff.over(&space.params).floor());
                followed.push(case);
            }
        }
        Ok(())
    }

    /// Coordinates for the instances in which a later time is a lexicographically greater point.
    pub(super) fn chart(&self) -> Chart {
        let space = self.instances.space();
        let varying: Vec<&Aff> = self.time.iter().filter(|entry| entry.as_constant().is_none()).collect();
        let is_in_order = varying.len() <= space.n_out()
            && varying.iter().enumerate().all(|(index, entry)| entry.is_variable(space.n_params() + index));
        let mut next = 0..;
        let moment = |entry: &Aff| {
            entry.as_constant().map_or_else(|| Moment::Coordinate(next.next().unwrap_or(0)), Moment::Fixed)
        };
        let time = self.time.iter().map(moment).collect();
        let (offset, parts) = match is_in_order {
            true => (0, self.instances.parts().to_vec()),
            false => {
                (varying.len(), self.instances.parts().iter().map(|part| with_time_first(part, &varying)).collect())
            }
        };
        let is_determined = |dimension: usize| match &parts[..] {
            [only] => only.equalities().rows().any(|row| row::last_nonzero(row) == Some(space.out_column(dimension))),
            _ => false,
        };
        let may_tie = !(varying.len()..offset + space.n_out()).all(is_determined);
        Chart { statement: space.clone(), offset, parts, time, may_tie }
    }
}

fn with_time_first(part: &BasicSet, time: &[&Aff]) -> BasicSet {
    let space = part.space();
    let vars: Columns = space.placed_at([0, time.len()]);
    let mut extended =
        BasicSet::universe(Space::set(space.params.clone(), Tuple::anonymous(time.len() + space.n_out())));
    extended.add_constraints(part, vars.iter().copied());
    time.iter().enumerate().for_each(|(index, entry)| extended.define(space.out_column(index), entry, &vars));
    extended.simplified()
}

/// One entry of a time, in the coordinates of a [`Chart`].
#[derive(Clone)]
pub(super) enum Moment {
    Fixed(Int),
    Coordinate(usize),
}

/// The instances of a [`Timeline`] as points whose leading coordinates are the varying entries of their time.
pub(super) struct Chart {
    pub statement: Space,
    /// The coordinate at which the statement's own dimensions start. It is 0 if they are the time already.
    pub offset: usize,
    pub parts: Vec<BasicSet>,
    pub time: Vec<Moment>,
    /// Whether two instances might have the same time.
    pub may_tie: bool,
}
