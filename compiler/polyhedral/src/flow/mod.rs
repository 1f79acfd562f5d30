//! Dataflow: which earlier accesses each read may depend on.

mod search;
mod text;
mod timeline;

use rustc_hash::FxHashMap;

use self::search::{Dependence, Role, Search, Source};
pub use self::text::Problem;
pub(crate) use self::text::run;
use self::timeline::{Chart, Timeline, Timelines};
use crate::sets::{Parametric, subtract_all};
use crate::solver::Columns;
use crate::{
    Aff, BasicMap, BasicSet, Budget, Error, Map, Params, Result, ScheduleTree, Space, Tuple, UnionMap, merge_params,
};

/// Maps from statement instances to the elements that they access. Instances outside the schedule are ignored.
///
/// For flow dependences the sinks are the reads and the sources the writes. For anti and output dependences the
/// sinks and the must sources are the writes, and the may sources the reads.
#[derive(Clone, Debug, Default)]
pub struct Accesses {
    /// The accesses whose sources are wanted.
    pub sinks: UnionMap,
    /// Sources that hide all earlier ones.
    pub must_sources: UnionMap,
    /// Sources that hide nothing.
    pub may_sources: UnionMap,
    /// Accesses that hide all earlier sources, and are none themselves.
    pub kills: UnionMap,
}

/// The dependences of some [`Accesses`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Flow {
    /// From a must source to a sink for which, at some element, no other instance is a source or ties with it.
    pub must_dependence: UnionMap,
    /// From a source to a later sink of the same element, with no must source or kill strictly between them.
    pub may_dependence: UnionMap,
    /// The sink accesses that no source or kill precedes.
    pub must_no_source: UnionMap,
    /// The sink accesses that no must source or kill precedes.
    pub may_no_source: UnionMap,
}

/// What the range of a dependence is.
#[derive(Clone, Copy, PartialEq)]
enum Target {
    Instance,
    InstanceAndElement,
}

impl Accesses {
    /// The dependences under a schedule tree. The children of a set node count as running in their listed order.
    pub fn flow(&self, schedule: &ScheduleTree, budget: &Budget) -> Result<Flow> {
        self.under_tree(schedule, Target::Instance, budget)
    }

    /// As [`Accesses::flow`], but each dependence is `source -> [sink -> element]`.
    pub fn flow_by_element(&self, schedule: &ScheduleTree, budget: &Budget) -> Result<Flow> {
        self.under_tree(schedule, Target::InstanceAndElement, budget)
    }

    /// The dependences under a map that gives each instance one time. Shorter times are padded with zeros.
    pub fn flow_under_map(&self, schedule: &UnionMap, budget: &Budget) -> Result<Flow> {
        self.under_map(schedule, Target::Instance, budget)
    }

    fn under_tree(&self, schedule: &ScheduleTree, target: Target, budget: &Budget) -> Result<Flow> {
        let params = self.params_after(&schedule.parameters())?;
        self.analyze(&timeline::of_tree(schedule, &params, budget)?, &params, target, budget)
    }

    fn under_map(&self, schedule: &UnionMap, target: Target, budget: &Budget) -> Result<Flow> {
        let params = self.params_after(schedule.parameters())?;
        self.analyze(&timeline::of_map(schedule, &params, budget)?, &params, target, budget)
    }

    fn params_after(&self, first: &Params) -> Result<Params> {
        let all = [&self.sinks, &self.must_sources, &self.may_sources, &self.kills];
        if let Some(set) = all.iter().flat_map(|union| union.maps()).find(|map| !map.space().is_map()) {
            return Err(Error::Invalid(format!("accesses must be maps, and {} is a set", set.space())));
        }
        Ok(all.iter().fold(first.clone(), |params, union| merge_params(&params, union.parameters())))
    }

    fn analyze(&self, timelines: &Timelines, params: &Params, target: Target, budget: &Budget) -> Result<Flow> {
        let charts: FxHashMap<&Tuple, Vec<Chart>> =
            timelines.iter().map(|(tuple, own)| (tuple, own.iter().map(Timeline::chart).collect())).collect();
        let mut sources: FxHashMap<Option<Tuple>, Vec<Source>> = FxHashMap::default();
        for (role, union) in
            [(Role::Must, &self.must_sources), (Role::Kill, &self.kills), (Role::May, &self.may_sources)]
        {
            for map in union.over(params).maps() {
                let of_array = sources.entry(map.space().range.clone()).or_default();
                for chart in map.space().domain.as_ref().and_then(|tuple| charts.get(tuple)).into_iter().flatten() {
                    add_sources(role, chart, map, of_array, budget)?;
                }
            }
        }
        let nothing = || UnionMap::empty(params.clone());
        let mut flow = Flow {
            must_dependence: nothing(),
            may_dependence: nothing(),
            must_no_source: nothing(),
            may_no_source: nothing(),
        };
        for map in self.sinks.over(params).maps() {
            let sources = sources.get(&map.space().range).map_or(&[][..], Vec::as_slice);
            let space = map.space().wrapped();
            let vars: Columns = (0..space.n_vars()).collect();
            for timeline in map.space().domain.as_ref().and_then(|tuple| timelines.get(tuple)).into_iter().flatten() {
                let widen = |entry: &Aff| entry.remap(space.clone(), &vars[..entry.space().n_vars()]);
                let time: Vec<Aff> = timeline.time.iter().map(widen).collect();
                for reads in map.intersect_domain(&timeline.instances, budget)?.into_parts() {
                    if !reads.is_empty(budget)? {
                        let search = Search::run(&reads.into_space(space.clone()), &time, sources, budget)?;
                        flow.record(search, map.space(), target, budget)?;
                    }
                }
            }
        }
        Ok(flow)
    }
}

fn add_sources<'a>(
    role: Role,
    chart: &'a Chart,
    map: &Map,
    sources: &mut Vec<Source<'a>>,
    budget: &Budget,
) -> Result<()> {
    let (own, n_elements) = (map.space(), map.space().n_out());
    let space = own.with_tuples(own.range.clone(), Some(Tuple::anonymous(chart.offset + own.n_in())));
    for access in map.parts() {
        for instances in &chart.parts {
            budget.spend_rows(access.constraints.len() + instances.constraints.len(), access.width())?;
            let mut accessors = BasicMap::universe(space.clone());
            accessors.add_constraints(access, own.placed_at([n_elements + chart.offset, 0]).into_iter());
            accessors.add_constraints(instances, instances.space().placed_at([0, n_elements]).into_iter());
            sources.push(Source { role, chart, accessors: accessors.simplified() });
        }
    }
    Ok(())
}

impl Flow {
    fn record(&mut self, search: Search, sink: &Space, target: Target, budget: &Budget) -> Result<()> {
        for Dependence { chart, pairs, is_must, is_new } in search.dependences {
            let range = if target == Target::Instance { sink.domain.clone() } else { sink.wrapped().range };
            let mut dependence = Map::empty(sink.with_tuples(chart.statement.range.clone(), range));
            let keep = dependence.space().placed_at([pairs.space().n_in() + chart.offset, 0]);
            pairs.project_into(&keep, &mut dependence, budget)?;
            if is_must {
                self.must_dependence.add(dependence.clone());
            }
            if is_new {
                self.may_dependence.add(dependence);
            }
        }
        let as_accesses = |reads: Vec<BasicSet>| Map::from_parts(sink.clone(), reads);
        self.must_no_source.add(as_accesses(subtract_all(search.unkilled.clone(), &search.contested, budget)?));
        self.may_no_source.add(as_accesses(search.unkilled));
        Ok(())
    }
}
