//! The sources of one sink, from the nearest in time to the farthest.
//!
//! The pairs of a read and an earlier access fall into stages, by the entry at which their times first differ.
//! Every source of one stage is later than every source of the next, so a stage sees only the reads that no
//! earlier stage has satisfied, and only within a stage are sources compared with each other.
//!
//! This is the exact dataflow of Feautrier, "Dataflow analysis of array and scalar references" (1991), taken from the
//! nearest source outwards as in Maslov, "Lazy array data-flow dependence analysis" (1994):
//!
//! ```text
//! for i:  for j:  S: a[i] = a[i] + ...    =>    S[i, j - 1] -> S[i, j], and no source where j = 0
//! ```

use std::cmp::Reverse;

use super::timeline::{Chart, Moment};
use crate::sets::{Extremum, Piece, keep_best, subtract_all};
use crate::solver::Columns;
use crate::{Aff, BasicMap, BasicSet, Budget, Int, Map, Result, Space, Tuple, row};

/// In the order in which they win a tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Must,
    Kill,
    May,
}

pub(super) struct Source<'a> {
    pub role: Role,
    pub chart: &'a Chart,
    /// From elements to the coordinates of the instances that access them.
    pub accessors: BasicMap,
}

/// From reads to the coordinates of earlier instances of one source, whose times first differ at `level`.
struct Candidate<'a> {
    source: &'a Source<'a>,
    level: usize,
    pairs: BasicMap,
}

/// A [`Candidate`] that waits for its stage.
struct Entry<'a> {
    source: &'a Source<'a>,
    level: usize,
    /// `None` for a source that shares no loop with the sink. Most of those are never reached.
    pairs: Option<Box<BasicMap>>,
}

impl<'a> Entry<'a> {
    fn position(&self) -> Option<&'a Int> {
        match &self.source.chart.time[self.level] {
            Moment::Fixed(position) => Some(position),
            Moment::Coordinate(_) => None,
        }
    }
}

/// The last killing instance, as a function of the read.
#[derive(Clone)]
struct Killer<'a> {
    source: &'a Source<'a>,
    coordinates: Vec<Aff>,
}

impl Killer<'_> {
    fn time(&self, level: usize, space: &Space) -> Aff {
        match &self.source.chart.time[level] {
            Moment::Fixed(value) => Aff::constant(space.clone(), value.clone()),
            Moment::Coordinate(index) => self.coordinates[*index].clone(),
        }
    }
}

/// A dependence from the coordinates of a source, as a map from the reads.
pub(super) struct Dependence<'a> {
    pub chart: &'a Chart,
    pub pairs: BasicMap,
    pub is_must: bool,
    /// False for a must dependence that is part of a larger may dependence, which is listed too.
    pub is_new: bool,
}

/// The search for a set of reads: wrapped pairs of a sink instance and an element.
pub(super) struct Search<'a> {
    budget: &'a Budget,
    /// The reads for which no stage so far has a must source or a kill.
    pub unkilled: Vec<BasicSet>,
    /// Sets of reads for which a stage so far has a may source.
    pub contested: Vec<BasicSet>,
    pub dependences: Vec<Dependence<'a>>,
}

impl<'a> Search<'a> {
    /// `time` is that of the sink, over the space of `reads`.
    pub(super) fn run(
        reads: &BasicSet,
        time: &[Aff],
        sources: &'a [Source<'a>],
        budget: &'a Budget,
    ) -> Result<Search<'a>> {
        let mut search =
            Search { budget, unkilled: vec![reads.clone()], contested: Vec::new(), dependences: Vec::new() };
        let fixed: Vec<Int> = time.iter().map_while(Aff::as_constant).collect();
        let mut entries = Vec::new();
        budget.spend(sources.len() as u64 / 16)?;
        for source in sources {
            add_entries(reads, time, &fixed, source, &mut entries, budget)?;
        }
        // Sources that are later in the text tend to win, and so leave fewer pieces if they come first.
        entries.reverse();
        entries.sort_by_key(|entry| Reverse(entry.level));
        for level in entries.chunk_by_mut(|first, second| first.level == second.level) {
            let is_sequence = level.iter().all(|entry| entry.position().is_some());
            let stage_of = |entry: &Entry<'a>| Reverse(entry.position().filter(|_| is_sequence));
            level.sort_by_key(|entry| (stage_of(entry), entry.source.role));
            for stage in level.chunk_by_mut(|first, second| stage_of(first) == stage_of(second)) {
                if search.unkilled.is_empty() {
                    return Ok(search);
                }
                let candidate = |entry: &mut Entry<'a>| {
                    let pairs = entry.pairs.take().map_or_else(|| same_element(reads, entry.source), |pairs| *pairs);
                    Candidate { source: entry.source, level: entry.level, pairs }
                };
                search.stage(&stage.iter_mut().map(candidate).collect::<Vec<_>>(), reads)?;
            }
        }
        Ok(search)
    }

    fn stage(&mut self, stage: &[Candidate<'a>], reads: &BasicSet) -> Result<()> {
        let (budget, level) = (self.budget, stage[0].level);
        budget.spend_rows(stage.len() * self.unkilled.len(), reads.width())?;
        let leads = |new: &Killer, old: &Killer| {
            let shared = level..new.source.chart.time.len().min(old.source.chart.time.len());
            shared.map(|level| new.time(level, reads.space()).sub(&old.time(level, reads.space()))).collect()
        };
        let mut killers: Vec<Piece<Killer>> = Vec::new();
        for candidate in stage.iter().filter(|candidate| candidate.source.role != Role::May) {
            let is_first = killers.is_empty();
            for open in &self.unkilled {
                for (region, coordinates) in restricted(&candidate.pairs, open).optimize(Extremum::Greatest, budget)? {
                    let piece = (region, Killer { source: candidate.source, coordinates });
                    if is_first { killers.push(piece) } else { keep_best(&mut killers, piece, &leads, budget)? }
                }
            }
        }
        self.unkilled =
            subtract_all(std::mem::take(&mut self.unkilled), killers.iter().map(|(region, _)| region), budget)?;
        for (region, killer) in killers {
            self.settle(region, &killer, stage)?;
        }
        for candidate in stage.iter().filter(|candidate| candidate.source.role == Role::May) {
            for open in &self.unkilled {
                let pairs = restricted(&candidate.pairs, open).simplified();
                if !pairs.is_empty(budget)? {
                    self.contested.extend(Map::from(pairs.clone()).domain(budget)?.into_parts());
                    self.dependences.push(Dependence {
                        chart: candidate.source.chart,
                        pairs,
                        is_must: false,
                        is_new: true,
                    });
                }
            }
        }
        Ok(())
    }

    /// Records the dependences of the reads in `region`: on `killer`, and on the sources that are not before it.
    fn settle(&mut self, region: BasicSet, killer: &Killer<'a>, stage: &[Candidate<'a>]) -> Result<()> {
        let (budget, chart) = (self.budget, killer.source.chart);
        let is_must = killer.source.role == Role::Must;
        let mut rivalled = Vec::new();
        for candidate in stage {
            let is_same_chart = std::ptr::eq(candidate.source.chart, chart);
            let skips_ties = is_must && is_same_chart && !chart.may_tie;
            // Another killer matters only in a tie with a must source, and those win ties with kills.
            if candidate.source.role != Role::May && (skips_ties || !is_must) {
                continue;
            }
            let mut rivals = not_before(candidate, &region, killer, skips_ties, budget)?;
            if is_must && is_same_chart && !skips_ties {
                rivals = subtract_all(rivals, [&graph(candidate.pairs.space(), &region, killer)], budget)?;
            }
            for pairs in rivals {
                if is_must {
                    rivalled.extend(Map::from(pairs.clone()).domain(budget)?.into_parts());
                }
                if candidate.source.role != Role::Kill {
                    self.dependences.push(Dependence {
                        chart: candidate.source.chart,
                        pairs,
                        is_must: false,
                        is_new: true,
                    });
                }
            }
        }
        if !is_must {
            return Ok(());
        }
        let space = pair_space(region.space(), killer.coordinates.len());
        let is_sole = rivalled.is_empty() && self.contested.is_empty();
        if !is_sole {
            for certain in subtract_all(vec![region.clone()], self.contested.iter().chain(&rivalled), budget)? {
                let pairs = graph(&space, &certain, killer);
                self.dependences.push(Dependence { chart, pairs, is_must: true, is_new: false });
            }
        }
        self.dependences.push(Dependence {
            chart,
            pairs: graph(&space, &region, killer),
            is_must: is_sole,
            is_new: true,
        });
        Ok(())
    }
}

fn pair_space(reads: &Space, n_coordinates: usize) -> Space {
    reads.with_tuples(reads.range.clone(), Some(Tuple::anonymous(n_coordinates)))
}

fn restricted(pairs: &BasicMap, reads: &BasicSet) -> BasicMap {
    let mut both = pairs.with_room(reads.inequalities().len());
    both.add_leading(reads);
    both
}

fn graph(space: &Space, region: &BasicSet, killer: &Killer) -> BasicMap {
    let mut graph = BasicMap::universe(space.clone());
    graph.add_leading(region);
    graph.define_outputs(&killer.coordinates);
    graph
}

/// By how much `time`, a function of the read, exceeds the `moment` of the source in `pairs`.
fn lead(pairs: &mut BasicMap, time: &Aff, moment: &Moment) -> Vec<Int> {
    let mut lead = pairs.import_aff(time);
    match moment {
        Moment::Fixed(value) => lead[0] -= value,
        Moment::Coordinate(index) => lead[pairs.space().out_column(*index)] -= 1,
    }
    lead
}

fn where_positive(pairs: &BasicMap, row: &[Int]) -> BasicMap {
    let mut narrowed = pairs.with_room(1);
    narrowed.add_inequality(row);
    let last = narrowed.inequalities().len() - 1;
    narrowed.constraints.inequalities[last][0] -= 1;
    narrowed.simplified()
}

/// From each read to the instances of `source` that access its element.
fn same_element(reads: &BasicSet, source: &Source) -> BasicMap {
    let (accessors, n_read) = (&source.accessors, reads.space().n_out());
    let mut pairs = BasicMap::universe(pair_space(reads.space(), accessors.space().n_out()));
    pairs.add_leading(reads);
    let vars: Columns = accessors.space().placed_at([n_read - accessors.space().n_in(), n_read]);
    pairs.add_constraints(accessors, vars.into_iter());
    pairs.simplified()
}

/// Appends an entry for each level at which `source` may first be earlier. `fixed` is the constant start of `time`.
fn add_entries<'a>(
    reads: &BasicSet,
    time: &[Aff],
    fixed: &[Int],
    source: &'a Source<'a>,
    entries: &mut Vec<Entry<'a>>,
    budget: &Budget,
) -> Result<()> {
    for (level, (own, moment)) in fixed.iter().zip(&source.chart.time).enumerate() {
        let Moment::Fixed(other) = moment else { break };
        if own != other {
            entries.extend((other < own).then_some(Entry { source, level, pairs: None }));
            return Ok(());
        }
    }
    let mut tied = same_element(reads, source);
    for (level, (own, moment)) in time.iter().zip(&source.chart.time).enumerate() {
        budget.spend_rows(tied.constraints.len(), tied.width())?;
        if tied.is_plainly_empty() {
            break;
        }
        let mut lead = lead(&mut tied, own, moment);
        tied.reduce_by_equalities(&mut lead);
        if row::is_zero(&lead) {
            continue;
        }
        if row::is_zero(&lead[1..]) {
            if lead[0].is_positive() {
                entries.push(Entry { source, level, pairs: Some(Box::new(tied)) });
            }
            break;
        }
        let pairs = where_positive(&tied, &lead);
        if !pairs.is_plainly_empty() {
            entries.push(Entry { source, level, pairs: Some(Box::new(pairs)) });
        }
        tied.add_equality(&lead);
        tied.simplify();
    }
    Ok(())
}

/// The pairs of `candidate` over `region` whose source is no earlier than `killer`, in parts that are not empty.
fn not_before(
    candidate: &Candidate,
    region: &BasicSet,
    killer: &Killer,
    skips_ties: bool,
    budget: &Budget,
) -> Result<Vec<BasicMap>> {
    let (own_time, killer_time) = (&candidate.source.chart.time, &killer.source.chart.time);
    let may_be_later = candidate.source.role == Role::May;
    let never_tie =
        |pair: (&Moment, &Moment)| matches!(pair, (Moment::Fixed(own), Moment::Fixed(other)) if own != other);
    let skips_ties = skips_ties || own_time.iter().zip(killer_time).any(never_tie);
    let mut parts = Vec::new();
    if skips_ties && !may_be_later {
        return Ok(parts);
    }
    let mut tied = restricted(&candidate.pairs, region).simplified();
    for (level, moment) in own_time.iter().enumerate().take(killer_time.len()).skip(candidate.level) {
        if tied.is_plainly_empty() {
            return Ok(parts);
        }
        let lag = lead(&mut tied, &killer.time(level, region.space()), moment);
        if may_be_later {
            let later = where_positive(&tied, &row::negated(&lag));
            if !later.is_empty(budget)? {
                parts.push(later);
            }
        }
        tied.add_equality(&lag);
        tied.simplify();
    }
    if !skips_ties && !tied.is_empty(budget)? {
        parts.push(tied);
    }
    Ok(parts)
}
