//! All that is known of one nest: what to write as MLIR, and what its guard must do.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::arrays::Arrays;
use crate::assumptions::{Assumptions, Domain, Witness};
use crate::dense::{self, Inspection};
use crate::flow::{Flow, LoopId, Shape};
use crate::ir::{Block, Function, Opcode, Place, Value};
use crate::liveness::{Liveness, check_effects};
use crate::polynomial::{Atom, Polynomial};
use crate::projection::bounds;
use crate::refusal::{Outcome, Refusal};
use crate::structure::{Node, Scanner};
use crate::symbolic::{Parameters, Reader};

const MOST_INSTRUCTIONS: usize = 4000;

pub struct Nest {
    pub region: FxHashSet<Block>,
    /// The first and the last of its outermost loops.
    pub ends: [Shape; 2],
    /// Where each of its loops is, outermost first.
    pub places: Vec<Place>,
    pub tree: Vec<Node>,
    pub inspections: Vec<Inspection>,
    pub liveness: Liveness,
    pub arrays: Arrays,
    pub parameters: Parameters,
    pub merged_loads: Vec<Value>,
    pub assumptions: Assumptions,
    /// For each loop, bounds on the iterations of those around it and of itself.
    pub extents: Vec<Vec<Polynomial>>,
    /// For each invariant instruction that could trap, what would show that the nest runs it.
    pub witnesses: FxHashMap<Value, Vec<Witness>>,
    /// For some loads among those, constraints on the parameters that hold if the nest runs them.
    pub preconditions: FxHashMap<Value, Vec<Polynomial>>,
}

impl Nest {
    /// Analyses `loops`, of which each leads straight to the next.
    pub fn of(function: Function, flow: &Flow, loops: &[LoopId], raised: &FxHashSet<Block>) -> Outcome<Self> {
        let (first, last) = (&flow[loops[0]], &flow[loops[loops.len() - 1]]);
        let mut region: FxHashSet<Block> = loops.iter().flat_map(|&id| &flow[id].blocks).copied().collect();
        region.extend(loops[1..].iter().filter_map(|&id| Some(flow[id].shape?.preheader)));
        let mut blocks: Vec<Block> = flow.blocks.iter().copied().filter(|block| region.contains(block)).collect();
        blocks.iter().flat_map(|block| block.body()).try_for_each(check_effects)?;
        let refuse = |reason: &str| Refusal::of_loop(first.place, reason);
        if blocks.iter().flat_map(|block| block.body()).count() > MOST_INSTRUCTIONS {
            return Err(refuse("is too long"));
        }
        let ends = first.shape.zip(last.shape).filter(|(_, last)| last.exit.phis().next().is_none());
        let ends: [Shape; 2] = ends.ok_or_else(|| refuse("has more than one exit, or one in its middle"))?.into();

        let mut scanner = Scanner::new(Reader::new(function, flow, &region, raised));
        let mut tree = scanner.sequence(ends[0].header, ends[1].exit, &Domain::default())?;
        // The guard rules out the others.
        blocks.retain(|block| scanner.domains.contains_key(block));
        let instructions = || blocks.iter().flat_map(|block| block.body());
        let liveness = Liveness::of(&mut scanner, &blocks, ends[1].exit)?;
        let accesses = instructions().filter(|each| each.access().is_some() && liveness.live.contains(each));
        let arrays = Arrays::of(accesses, &mut scanner)?;
        if liveness.live.is_empty() {
            return Err(refuse("has no effect"));
        }
        let inspections = dense::assume(&mut tree, &arrays);
        let members = || flow.loops.iter().filter(|each| blocks.contains(&each.header));
        let extents = members().filter_map(|each| extents(each.shape?, &mut scanner)).collect();
        let places = members().map(|each| each.place).collect();
        let Scanner { reader: Reader { parameters, merged_loads, .. }, assumptions, domains, .. } = scanner;
        let (witnesses, preconditions) = Default::default();
        let mut nest = Self {
            region,
            ends,
            places,
            tree,
            inspections,
            liveness,
            arrays,
            parameters,
            merged_loads,
            assumptions,
            extents,
            witnesses,
            preconditions,
        };
        // What LLVM knows of a pointer from memory holds only where the program loads it.
        let follows_a_load =
            |load: Value| nest.needs(load.operands().collect(), false).iter().any(|each| each.has(Opcode::LLVMLoad));
        let is_safe = |each: Value| each.is_speculatable() && !(each.has(Opcode::LLVMLoad) && follows_a_load(each));
        let risks: Vec<Value> = instructions().filter(|&each| !each.has(Opcode::LLVMStore) && !is_safe(each)).collect();
        for instruction in risks {
            let all = instruction.block().and_then(|block| domains.get(&block)).map_or(&[][..], Vec::as_slice);
            nest.witnesses.insert(instruction, all.iter().flat_map(Domain::witnesses).collect());
            if let ([domain], true) = (all, instruction.has(Opcode::LLVMLoad))
                && !nest.merged_loads.contains(&instruction)
            {
                let fixed = domain.constraints.iter().filter(|each| each.has_only_parameters());
                nest.preconditions.insert(instruction, fixed.cloned().collect());
            }
        }
        Ok(nest)
    }

    /// In the order in which one iteration of each loop runs them.
    pub fn instructions(&self) -> Vec<Value> {
        fn add(nodes: &[Node], all: &mut Vec<Value>) {
            for node in nodes {
                match node {
                    Node::Body(block) => all.extend(block.body()),
                    Node::Edge { .. } => {}
                    Node::If { arms, .. } => arms.iter().for_each(|arm| add(arm, all)),
                    Node::Loop(inner) => add(&inner.body, all),
                }
            }
        }
        let mut all = Vec::new();
        add(&self.tree, &mut all);
        all
    }

    /// The values that the parameters in `polynomials` stand for.
    pub fn values_of<'a>(&self, polynomials: impl Iterator<Item = &'a Polynomial>) -> Vec<Value> {
        polynomials.flat_map(Polynomial::atoms).flat_map(|atom| self.parameters.values(atom)).collect()
    }

    /// The instructions of the nest from which `pending` are computed, and if asked, those that say whether they run.
    pub fn needs(&self, mut pending: Vec<Value>, with_witnesses: bool) -> FxHashSet<Value> {
        let mut found = FxHashSet::default();
        while let Some(value) = pending.pop() {
            if self.defines(value) && found.insert(value) {
                pending.extend(value.operands());
                if let Some(witnesses) = self.witnesses.get(&value).filter(|_| with_witnesses) {
                    pending.extend(self.values_of(witnesses.iter().flat_map(|witness| &witness.constraints)));
                }
            }
        }
        found
    }

    pub fn defines(&self, value: Value) -> bool {
        value.block().is_some_and(|block| self.region.contains(&block))
    }
}

fn extents(shape: Shape, scanner: &mut Scanner<'_>) -> Option<Vec<Polynomial>> {
    let domain = scanner.domains.get(&shape.latch)?.first()?;
    let extent = |(counter, [first, _]): &(Atom, [Polynomial; 2])| {
        let [_, lasts] = bounds(&(Polynomial::from(*counter) - first), &domain.constraints)?;
        let (last, scale) = lasts.first()?;
        Some(scanner.reader.parameters.quotient(last, *scale)? + 1)
    };
    domain.corners.iter().map(extent).collect()
}
