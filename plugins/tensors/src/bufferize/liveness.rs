//! Where each tensor is used for the last time.
//!
//! A use in a nested region counts as a use by the op around it. If that op runs one region once, a value that dies
//! with it is inherited by each region, and dies there. Otherwise the value lives until the op has ended. Between the
//! blocks of a region, liveness is found by walking back from each use to the definition.
//!
//! A memref that shows a tensor's buffer to the program is followed like a tensor, and is used wherever one of its
//! aliases is.

use std::collections::hash_map::Entry;
use std::ops::{Range, RangeInclusive};

use rustc_hash::{FxHashMap, FxHashSet};
use skewer_framework::{Block, Op, Region, Value, Values};

use super::exposure::Exposures;
use super::flow;
use crate::support::{blocks_of, is_tensor};

/// The values that die at one op.
#[derive(Default)]
pub struct Deaths<'ir> {
    /// Operands, which the op may take over.
    pub operands: Values<'ir>,
    /// Those that die in whichever of its regions runs.
    pub inherited: Values<'ir>,
    /// Those that last until it has ended, and its unused results.
    pub after: Values<'ir>,
}

#[derive(Clone, Copy)]
struct LastUse<'ir> {
    op: Op<'ir>,
    previous: Option<Op<'ir>>,
    is_nested: bool,
    is_alias: bool,
    is_final: bool,
}

#[derive(Default)]
pub struct Liveness<'ir> {
    /// The positions of each op and of all in it, in the order of the text.
    spans: FxHashMap<Op<'ir>, Range<usize>>,
    last_uses: FxHashMap<(Block<'ir>, Value<'ir>), LastUse<'ir>>,
    used_in: FxHashMap<Block<'ir>, Vec<Value<'ir>>>,
    live_in: FxHashMap<Block<'ir>, Vec<Value<'ir>>>,
    unused: FxHashMap<Block<'ir>, Vec<Value<'ir>>>,
    deaths: FxHashMap<Op<'ir>, Deaths<'ir>>,
}

/// The values whose buffers `op` takes as operands.
pub fn operands<'ir>(op: Op<'ir>, exposures: &Exposures<'ir>) -> Values<'ir> {
    exposures.shown_to(op).map_or_else(|| flow::tensor_operands(op), |shown| Values::from_slice(&[shown]))
}

fn has_code(op: Op<'_>) -> bool {
    op.regions().len() > 0 && !flow::is_wrapper(op) && !op.is_isolated()
}

impl<'ir> Liveness<'ir> {
    pub fn of(function: Op<'ir>, exposures: &Exposures<'ir>) -> Self {
        let (mut liveness, mut position) = (Self::default(), 0);
        blocks_of(function).for_each(|block| liveness.note_uses(block, exposures, &mut position));
        function.regions().for_each(|region| liveness.find_deaths(region, &[], exposures));
        liveness
    }

    pub fn position(&self, op: Op<'ir>) -> usize {
        self.spans[&op].start
    }

    /// The position of the op that defines `value`; for an argument, one after all others.
    pub fn position_of(&self, value: Value<'ir>) -> usize {
        value.defining_op().and_then(|op| self.spans.get(&op)).map_or(usize::MAX, |span| span.start)
    }

    /// The values of the block's region, and those that it inherits, that are live as the block starts.
    pub fn live_in(&self, block: Block<'ir>) -> &[Value<'ir>] {
        self.live_in.get(&block).map_or(&[], Vec::as_slice)
    }

    /// The block's arguments and inherited values that nothing uses.
    pub fn unused(&self, block: Block<'ir>) -> &[Value<'ir>] {
        self.unused.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn deaths(&self, op: Op<'ir>) -> Option<&Deaths<'ir>> {
        self.deaths.get(&op)
    }

    /// The op of `block` at which `value` dies, and the positions at which no other use is left.
    pub fn final_use(&self, block: Block<'ir>, value: Value<'ir>) -> Option<(Op<'ir>, RangeInclusive<usize>)> {
        let last = self.last_uses.get(&(block, value)).filter(|last| last.is_final)?;
        Some((last.op, self.spans[&last.previous?].end..=self.position(last.op)))
    }

    fn note_uses(&mut self, block: Block<'ir>, exposures: &Exposures<'ir>, position: &mut usize) {
        for op in block.ops() {
            let start = *position;
            *position += 1;
            let direct = operands(op, exposures);
            direct.iter().for_each(|&value| self.note_use(op, value, false));
            for shown in exposures.used_by(op).filter(|shown| !direct.contains(shown)) {
                self.note_use(op, shown, true);
            }
            if has_code(op) {
                blocks_of(op).for_each(|inner| self.note_uses(inner, exposures, position));
            }
            self.spans.insert(op, start..*position);
        }
    }

    fn note_use(&mut self, mut op: Op<'ir>, value: Value<'ir>, mut is_alias: bool) {
        let (home, mut is_nested) = (value.block().and_then(Block::region), false);
        while let Some(block) = op.block() {
            let this = LastUse { op, previous: None, is_nested, is_alias, is_final: false };
            match self.last_uses.entry((block, value)) {
                Entry::Vacant(entry) => {
                    entry.insert(this);
                    self.used_in.entry(block).or_default().push(value);
                }
                Entry::Occupied(entry) => {
                    let last = entry.into_mut();
                    if last.op == op {
                        last.is_nested |= is_nested;
                        last.is_alias |= is_alias;
                    } else {
                        *last = LastUse { previous: Some(last.op), ..this };
                    }
                }
            }
            match block.parent() {
                Some(parent) if block.region() != home => (op, is_nested, is_alias) = (parent, true, false),
                _ => return,
            }
        }
    }

    fn find_deaths(&mut self, region: Region<'ir>, inherited: &[Value<'ir>], exposures: &Exposures<'ir>) {
        let Some(entry) = region.entry() else { return };
        self.live_in.insert(entry, inherited.to_vec());
        if entry.next().is_some() {
            self.find_live_in(region, inherited);
        }
        for block in region.blocks() {
            let live_out: FxHashSet<_> = block.successors().flat_map(|next| self.live_in(next)).copied().collect();
            let arguments = block.arguments().filter(|&argument| is_tensor(argument));
            let results = block.ops().flat_map(Op::results);
            let results = results.filter(|&result| is_tensor(result) || exposures.is_followed(result));
            let values = self.live_in(block).iter().copied().chain(arguments).chain(results);
            let dying: Vec<_> = values.filter(|value| !live_out.contains(value)).collect();
            dying.into_iter().for_each(|value| self.note_death(block, value));
            for op in block.ops().filter(|&op| has_code(op)) {
                let inherited = self.deaths(op).map(|deaths| deaths.inherited.clone()).unwrap_or_default();
                op.regions().for_each(|inner| self.find_deaths(inner, &inherited, exposures));
            }
        }
    }

    fn note_death(&mut self, block: Block<'ir>, value: Value<'ir>) {
        let Some(last) = self.last_uses.get_mut(&(block, value)) else {
            return match value.defining_op().filter(|op| op.block() == Some(block)) {
                Some(op) => self.deaths.entry(op).or_default().after.push(value),
                None => self.unused.entry(block).or_default().push(value),
            };
        };
        last.is_final = true;
        let deaths = self.deaths.entry(last.op).or_default();
        if !last.is_nested && !last.is_alias {
            deaths.operands.push(value);
        } else if last.is_nested && flow::runs_one_region(last.op) {
            deaths.inherited.push(value);
        } else {
            deaths.after.push(value);
        }
    }

    fn find_live_in(&mut self, region: Region<'ir>, inherited: &[Value<'ir>]) {
        let mut predecessors: FxHashMap<Block<'ir>, Vec<Block<'ir>>> = FxHashMap::default();
        for block in region.blocks() {
            block.successors().for_each(|next| predecessors.entry(next).or_default().push(block));
        }
        let (inherited, mut seen): (FxHashSet<_>, _) = (inherited.iter().collect(), FxHashSet::default());
        for block in region.blocks() {
            for &value in self.used_in.get(&block).into_iter().flatten() {
                let home = if inherited.contains(&value) { region.entry() } else { value.block() };
                let Some(home) = home.filter(|home| home.region() == Some(region)) else { continue };
                let mut pending = vec![block];
                while let Some(block) = pending.pop() {
                    if block != home && seen.insert((block, value)) {
                        self.live_in.entry(block).or_default().push(value);
                        pending.extend(predecessors.get(&block).into_iter().flatten());
                    }
                }
            }
        }
    }
}
