//! Keeps a guard from running an instruction that could trap on values which the nest would have changed by then.
//!
//! ```c
//! for (i = 0; i < 4; i++) counts[i] = 0;
//! for (i = 0; i < counts[1]; i++) counts[i + n / d] = 1;
//! ```
//!
//! The division never runs, but a guard that reads `counts[1]` first thinks that it does. The guard tests that each
//! array which it has described lies apart from what it has loaded, but it cannot describe this one without dividing.
//!
//! So take each such instruction, and each store that may hit a load which decides its operands or whether it runs.
//! The store does no harm if its own address needs the instruction. One that stands later does none if the instruction
//! runs in the first iteration of its loops, so only those witnesses are kept. One that stands earlier must be to an
//! array that is described by then, or the nest is refused.

use rustc_hash::FxHashMap;

use crate::ir::{Opcode, Value};
use crate::nest::Nest;
use crate::refusal::{Outcome, Refusal};

/// `risks` are the instructions that could trap, in the order in which the guard runs them.
pub fn rule_out(nest: &mut Nest, risks: &[Value]) -> Outcome<()> {
    let instructions = nest.instructions();
    let rank: FxHashMap<Value, usize> = instructions.iter().copied().zip(0..).collect();
    let is_store = |each: &Value| each.has(Opcode::LLVMStore) && nest.arrays.elements.contains_key(each);
    let stores: Vec<Value> = instructions.into_iter().filter(is_store).collect();
    for &risk in risks {
        let mut loads = nest.needs(vec![risk], true);
        loads.retain(|&each| each != risk && each.has(Opcode::LLVMLoad));
        let refusal = || Refusal::new(risk, "decides an address or a bound, but needs memory that the nest may write");
        let mut must_come_first = false;
        for &store in stores.iter().filter(|store| loads.iter().any(|&load| store.may_overwrite(load))) {
            let array = &nest.arrays.arrays[nest.arrays.elements[&store].array];
            if nest.needs(vec![array.base], false).contains(&risk) {
                continue;
            }
            must_come_first |= rank[&store] > rank[&risk];
            let layout = nest.values_of(array.layout()).into_iter().chain([array.base]).collect();
            let comes_late = |each: &Value| nest.witnesses.contains_key(each) && rank[each] >= rank[&risk];
            if rank[&store] < rank[&risk] && nest.needs(layout, false).iter().any(comes_late) {
                return Err(refusal());
            }
        }
        if let Some(witnesses) = nest.witnesses.get_mut(&risk).filter(|_| must_come_first) {
            witnesses.retain(|witness| witness.is_first_iteration && witness.can_hold());
            if witnesses.is_empty() {
                return Err(refusal());
            }
        }
    }
    Ok(())
}
