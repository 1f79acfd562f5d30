//! Shortens the lives of cheap values in a long function.
//!
//! The register allocator works for each block that a value lives through. Constants and addresses are made once, at
//! the top, so a row of loop nests that each have their own would cost the square of its length.

use cranelift_codegen::entity::SecondaryMap;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hoist::{Loops, defining_block};
use super::{definition, instructions, repeat};

/// The most blocks that a short function or loop has.
const SHORT: usize = 256;
/// The longest chain of instructions that is repeated for one value.
const LONGEST_CHAIN: u32 = 4;

/// Makes each cheap value again in each block that uses it, or before the short loops around that block.
pub fn remake_cheap_values(function: &mut Function, analysis: &Loops) {
    let order: Vec<Block> = analysis.dominators.cfg_rpo().copied().collect();
    if order.len() <= SHORT {
        return;
    }
    let sites = sites(&order, analysis);
    let mut remaker = Remaker { function, sites: &sites, copies: FxHashMap::default() };
    for block in order {
        let site = sites[block].expect("every block that is reached has a site");
        for inst in instructions(remaker.function, block) {
            let end_of_site = remaker.function.layout.last_inst(site).filter(|_| site != block);
            let mut values: SmallVec<[Value; 8]> = remaker.function.dfg.inst_values(inst).collect();
            for value in &mut values {
                *value = remaker.near(*value, site, end_of_site.unwrap_or(inst), LONGEST_CHAIN);
            }
            remaker.function.dfg.overwrite_inst_values(inst, values.into_iter());
        }
    }
}

/// For each block, the nearest that dominates it and is in no short loop. `order` has dominators first.
fn sites(order: &[Block], Loops { dominators, loops }: &Loops) -> SecondaryMap<Block, Option<Block>> {
    let mut sizes: SecondaryMap<_, usize> = SecondaryMap::new();
    for &block in order {
        std::iter::successors(loops.innermost_loop(block), |&inner| loops.loop_parent(inner))
            .for_each(|around| sizes[around] += 1);
    }
    let mut sites = SecondaryMap::new();
    for &block in order {
        let is_in_short_loop = loops.innermost_loop(block).is_some_and(|around| sizes[around] <= SHORT);
        sites[block] = dominators.idom(block).filter(|_| is_in_short_loop).map_or(Some(block), |above| sites[above]);
    }
    sites
}

struct Remaker<'a> {
    function: &'a mut Function,
    sites: &'a SecondaryMap<Block, Option<Block>>,
    copies: FxHashMap<(Value, Block), Value>,
}

impl Remaker<'_> {
    /// `value`, or a copy that is made in `site`, before `user` at the latest.
    ///
    /// A value with another site strictly dominates this one, and so do its operands. A site's own instructions ask
    /// first, in order, so a copy is above all its users.
    fn near(&mut self, value: Value, site: Block, user: Inst, chain: u32) -> Value {
        let value = self.function.dfg.resolve_aliases(value);
        let is_far = defining_block(self.function, value).is_some_and(|home| self.sites[home] != Some(site));
        let cheap = definition(self.function, value).filter(|(_, data)| is_far && chain > 0 && self.is_cheap(data));
        let Some((_, mut data)) = cheap else { return value };
        if let Some(&copy) = self.copies.get(&(value, site)) {
            return copy;
        }
        if let InstructionData::Binary { args, .. } = &mut data {
            *args = args.map(|operand| self.near(operand, site, user, chain - 1));
        }
        let copy = repeat(self.function, data, value, user);
        self.copies.insert((value, site), copy);
        copy
    }

    /// With one operand at most that is no constant, a copy keeps no more values alive than the original did.
    fn is_cheap(&self, data: &InstructionData) -> bool {
        use Opcode::{F32const, F64const, Iadd, Iconst, Imul, Ishl, Isub, StackAddr, Vconst};
        let is_constant =
            |&operand: &Value| definition(self.function, operand).is_some_and(|(_, data)| data.opcode() == Iconst);
        match data {
            InstructionData::Binary { opcode: Iadd | Isub | Imul | Ishl, args } => args.iter().any(is_constant),
            _ => matches!(data.opcode(), Iconst | F32const | F64const | Vconst | StackAddr),
        }
    }
}
