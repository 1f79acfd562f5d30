//! Follows the branches within one loop of the body, to find the condition on which each block runs.

use skewer_share::plan::Code;

use super::nodes::NodeId;
use super::survey::{Event, SHARED, Site, Survey, is_dead_end};
use super::values::bits;
use crate::flow::LoopId;
use crate::ir::{Block, Opcode};
use crate::refusal::Refusal;

/// A block with more ways to it than this gets one condition for them all.
const MOST_PATHS: usize = 6;

/// Conditions, and whether each holds, on the way from a loop's header.
pub type Path = Vec<(NodeId, bool)>;

impl Survey<'_> {
    /// The edges out of `block`, each with the condition on which it is taken if no earlier one is.
    pub(super) fn ways(&mut self, block: Block, successors: &[Block], scope: LoopId) -> Vec<([Block; 2], NodeId)> {
        let (end, always) = (block.terminator(), self.nodes.constant(1));
        let mut ways = Vec::new();
        if let Some(condition) = block.condition() {
            ways.push(([block, successors[0]], self.seen_in(condition, Some(scope))));
        } else if end.has(Opcode::LLVMSwitch) {
            for (index, &next) in successors.iter().enumerate().skip(1) {
                let operands = [end.operand(0), end.case(index)].map(|each| self.seen_in(each, Some(scope)));
                ways.push(([block, next], self.nodes.apply(Code::Equal, 1, &operands)));
            }
        }
        ways.push(([block, successors[usize::from(block.condition().is_some())]], always));
        ways
    }

    /// Follows `ways`, of which the last is taken if no other is.
    pub(super) fn branch(&mut self, ways: &[([Block; 2], NodeId)], mut paths: Vec<Path>, site: Site) {
        let is_open = |survey: &Self, to: Block| !survey.barred.contains_key(&to) && !is_dead_end(to);
        let last_open = ways.iter().rposition(|([_, to], _)| is_open(self, *to));
        let mut untaken = site.reach;
        for (index, &([from, to], condition)) in ways.iter().enumerate() {
            let is_last = index + 1 == ways.len();
            if let Some(&culprit) = self.barred.get(&to) {
                let reach = if is_last { untaken } else { self.nodes.apply(Code::And, 1, &[untaken, condition]) };
                if !self.may_be_ruled_out(reach, !self.flow[SHARED].blocks.contains(&to)) {
                    self.obstacles.push(if self.flow[SHARED].blocks.contains(&to) {
                        Refusal::of_effect(culprit)
                    } else {
                        Refusal::of_exit(from.terminator())
                    });
                }
                self.events.push((Site { reach, ..site }, Event::Leave));
                self.leaves.push([from, to]);
            } else if is_open(self, to) {
                let mut taken = paths.clone();
                if Some(index) != last_open {
                    taken.iter_mut().for_each(|path| path.push((condition, true)));
                    paths.iter_mut().for_each(|path| path.push((condition, false)));
                }
                if self.flow[site.scope].blocks.contains(&to) {
                    self.arrivals.entry(to).or_default().push((from, taken));
                }
            }
            let fails = self.nodes.not(condition);
            untaken = self.nodes.apply(Code::And, 1, &[untaken, fails]);
        }
    }

    /// Two paths that differ only in their last condition make one without it.
    pub(super) fn paths_to(&mut self, block: Block) -> Vec<Path> {
        let mut pending: Vec<Path> =
            self.arrivals.get(&block).into_iter().flatten().flat_map(|(_, paths)| paths.clone()).collect();
        let mut paths: Vec<Path> = Vec::new();
        while let Some(mut path) = pending.pop() {
            let mut twin = path.clone();
            twin.last_mut().into_iter().for_each(|(_, holds)| *holds = !*holds);
            match paths.iter().position(|other| *other == twin) {
                Some(at) => {
                    paths.swap_remove(at);
                    path.pop();
                    pending.push(path);
                }
                None => paths.push(path),
            }
        }
        if paths.len() > MOST_PATHS { vec![vec![(self.condition(&paths, 0), true)]] } else { paths }
    }

    /// Whether one of `paths` is taken, given their first `known` conditions.
    pub(super) fn condition(&mut self, paths: &[Path], known: usize) -> NodeId {
        let mut any = self.nodes.constant(0);
        for path in paths {
            let mut all = self.nodes.constant(1);
            for &(condition, holds) in &path[known..] {
                let literal = if holds { condition } else { self.nodes.not(condition) };
                all = self.nodes.apply(Code::And, 1, &[all, literal]);
            }
            any = self.nodes.apply(Code::Or, 1, &[any, all]);
        }
        any
    }

    /// Reads the phis of `block` as choices by the way that was taken.
    pub(super) fn join(&mut self, block: Block, scope: LoopId) {
        let arrivals = self.arrivals[&block].clone();
        let (first, all) = (&arrivals[0].1[0], || arrivals.iter().flat_map(|(_, paths)| paths));
        let common = (0..first.len()).take_while(|&at| all().all(|path| path.get(at) == Some(&first[at]))).count();
        for (phi, width) in block.phis().filter_map(|phi| Some((phi, bits(phi)?))) {
            let mut chosen = self.seen_in(phi.incoming(arrivals[0].0), Some(scope));
            for (from, paths) in &arrivals[1..] {
                let operands = [self.condition(paths, common), self.seen_in(phi.incoming(*from), Some(scope)), chosen];
                chosen = self.nodes.apply(Code::Select, width, &operands);
            }
            self.values.insert(phi, chosen);
        }
    }
}
