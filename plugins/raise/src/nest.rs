//! All that is known of one nest: what to write as MLIR, and what its guard must do.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::arrays::Arrays;
use crate::assumptions::{Assumptions, Domain};
use crate::flow::{Flow, Shape};
use crate::ir::{Block, Function, Opcode, Place, Scalar, Value};
use crate::liveness::{Liveness, check_effects};
use crate::polynomial::{Atom, Polynomial};
use crate::refusal::{Outcome, Refusal};
use crate::shadow::bounds;
use crate::structure::{Node, Scanner};
use crate::symbolic::{Parameter, Parameters, Reader};

const MOST_INSTRUCTIONS: usize = 4000;

pub struct Nest {
    pub region: FxHashSet<Block>,
    /// The first and the last of its outermost loops.
    pub ends: [Shape; 2],
    /// Where each of its loops is, outermost first.
    pub places: Vec<Place>,
    pub tree: Vec<Node>,
    pub liveness: Liveness,
    pub arrays: Arrays,
    pub parameters: Parameters,
    pub merged_loads: Vec<Value>,
    pub assumptions: Assumptions,
    /// For each loop, bounds on the iterations of those around it and of itself.
    pub extents: Vec<Vec<Polynomial>>,
    /// For each invariant instruction that could trap, conjunctions that each show that the nest would run it.
    pub witnesses: FxHashMap<Value, Vec<Vec<Polynomial>>>,
}

impl Nest {
    /// Analyses `loops`, of which each leads straight to the next.
    pub fn of(function: Function, flow: &Flow, loops: &[usize], raised: &FxHashSet<Block>) -> Outcome<Self> {
        let (first, last) = (&flow.loops[loops[0]], &flow.loops[loops[loops.len() - 1]]);
        let mut region: FxHashSet<Block> = loops.iter().flat_map(|&id| &flow.loops[id].blocks).copied().collect();
        region.extend(loops[1..].iter().filter_map(|&id| Some(flow.loops[id].shape?.preheader)));
        let blocks: Vec<Block> = flow.blocks.iter().copied().filter(|block| region.contains(block)).collect();
        let instructions = || blocks.iter().flat_map(|block| block.body());
        instructions().try_for_each(check_effects)?;
        let refuse = |reason: &str| Refusal::of_loop(first.place, reason);
        if instructions().count() > MOST_INSTRUCTIONS {
            return Err(refuse("is too long"));
        }
        let ends = first.shape.zip(last.shape).filter(|(_, last)| last.exit.phis().next().is_none());
        let ends: [Shape; 2] = ends.ok_or_else(|| refuse("has more than one exit, or one in its middle"))?.into();

        let mut scanner = Scanner::new(Reader::new(function, flow, &region, raised));
        let tree = scanner.sequence(ends[0].header, ends[1].exit, &Domain::default())?;
        let liveness = Liveness::of(&mut scanner, &blocks, ends[1].exit)?;
        let accesses = instructions().filter(|each| each.access().is_some() && liveness.live.contains(each));
        let arrays = Arrays::of(accesses, &mut scanner)?;
        if liveness.live.is_empty() {
            return Err(refuse("has no effect"));
        }
        let members = || flow.loops.iter().filter(|each| region.contains(&each.header));
        let extents = members().filter_map(|each| extents(each.shape?, &mut scanner)).collect();
        let places = members().map(|each| each.place).collect();
        let Scanner { reader: Reader { parameters, merged_loads, .. }, assumptions, domains, .. } = scanner;
        let witnesses = FxHashMap::default();
        let mut nest = Self {
            region,
            ends,
            places,
            tree,
            liveness,
            arrays,
            parameters,
            merged_loads,
            assumptions,
            extents,
            witnesses,
        };
        let can_trap = |each: &Value| !each.has(Opcode::LLVMStore) && !each.is_speculatable();
        for instruction in instructions().filter(can_trap) {
            let all = instruction.block().and_then(|block| domains.get(&block)).into_iter().flatten();
            nest.witnesses.insert(instruction, all.flat_map(Domain::witnesses).collect());
        }
        Ok(nest)
    }

    pub fn defines(&self, value: Value) -> bool {
        value.block().is_some_and(|block| self.region.contains(&block))
    }

    /// Checks that the guard can compute all that it needs, and `arguments`, without a trap that the nest lacks.
    pub fn check_hoisting(&self, arguments: impl Iterator<Item = Atom>) -> Outcome<()> {
        let mut walk = Hoisting { nest: self, done: FxHashMap::default(), stale: FxHashSet::default() };
        let bases = self.arrays.arrays.iter().map(|array| array.base);
        let values = self.liveness.inputs.iter().chain(&self.liveness.fixed_outputs).chain(&self.merged_loads);
        values.copied().chain(bases).try_for_each(|value| walk.value(value))?;
        let dimensions = self.arrays.arrays.iter().flat_map(|array| &array.dimensions);
        let layouts = dimensions.flat_map(|dimension| [&dimension.stride, &dimension.first, &dimension.size]);
        let tests = self.assumptions.violations.iter().chain(&self.extents).flatten();
        let atoms = layouts.chain(tests).flat_map(Polynomial::atoms).chain(arguments);
        atoms.chain(self.assumptions.small.iter().flatten().copied()).try_for_each(|atom| walk.atom(atom))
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

struct Hoisting<'a> {
    nest: &'a Nest,
    /// False while a value's own needs are being followed.
    done: FxHashMap<Value, bool>,
    /// Values that come from integers in memory. The guard learns only later whether the nest overwrites those.
    stale: FxHashSet<Value>,
}

impl Hoisting<'_> {
    fn atom(&mut self, atom: Atom) -> Outcome<()> {
        let Atom::Parameter(index) = atom else { return Ok(()) };
        match &self.nest.parameters.0[index] {
            Parameter::Value(value) => self.value(*value),
            Parameter::Distance(to, from) => self.value(*to).and_then(|()| self.value(*from)),
            Parameter::Quotient(numerator, _) => numerator.atoms().try_for_each(|atom| self.atom(atom)),
            Parameter::Least(choices) => {
                choices.iter().flat_map(Polynomial::atoms).try_for_each(|atom| self.atom(atom))
            }
        }
    }

    fn value(&mut self, value: Value) -> Outcome<()> {
        if !self.nest.defines(value) || self.done.get(&value) == Some(&true) {
            return Ok(());
        }
        let witnesses = self.nest.witnesses.get(&value);
        if self.done.insert(value, false).is_some() || witnesses.is_some_and(Vec::is_empty) {
            return Err(Refusal::new(value, "decides an address or a bound, but runs only under a condition"));
        }
        value.operands().try_for_each(|operand| self.value(operand))?;
        witnesses.into_iter().flatten().flatten().flat_map(Polynomial::atoms).try_for_each(|atom| self.atom(atom))?;
        let is_integer = |scalar: Option<Scalar>| matches!(scalar, Some(Scalar::Int(_)));
        let writes_integers =
            self.nest.arrays.arrays.iter().any(|array| array.is_written && is_integer(Some(array.element)));
        let is_derived = value.operands().any(|operand| self.stale.contains(&operand));
        if is_derived && witnesses.is_some() {
            return Err(Refusal::new(value, "decides an address or a bound, but needs memory that the nest may write"));
        } else if is_derived || (writes_integers && value.has(Opcode::LLVMLoad) && is_integer(value.scalar())) {
            self.stale.insert(value);
        }
        self.done.insert(value, true);
        Ok(())
    }
}
