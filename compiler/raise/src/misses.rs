//! The remarks on loops that are left as they are.

use std::collections::BTreeMap;

use crate::Miss;
use crate::flow::{Flow, LoopId};
use crate::refusal::Refusal;
use crate::search::Left;

/// A remark names no more obstacles than this.
const MOST_OBSTACLES: usize = 6;

/// With `by_nest`, one remark stands for an outermost loop and all that are left inside it.
pub fn remarks(left: Vec<Left>, flow: &Flow, by_nest: bool) -> Vec<Miss> {
    let mut nests: BTreeMap<LoopId, Vec<Refusal>> = BTreeMap::new();
    for Left { id, why_not_raised, mut why_not_shared } in left {
        let outer = flow.loops_around(flow[id].header).find(|outer| by_nest && nests.contains_key(outer));
        // What keeps a loop from threads is what its author can change. The optimiser's reason matters without one.
        if why_not_shared.iter().all(|refusal| refusal.is_about_cost()) {
            why_not_shared.insert(0, why_not_raised);
        }
        nests.entry(outer.unwrap_or(id)).or_default().extend(why_not_shared);
    }
    let remark = |(id, refusals): (LoopId, Vec<Refusal>)| {
        let has_hard_one = refusals.iter().any(|refusal| !refusal.is_about_cost());
        let mut named: Vec<&Refusal> = Vec::new();
        for refusal in refusals.iter().filter(|refusal| refusal.is_about_cost() != has_hard_one) {
            named.extend((!named.iter().any(|other| other.has_subject_of(refusal))).then_some(refusal));
        }
        let shown = if has_hard_one { MOST_OBSTACLES } else { 1 };
        let mut obstacles: Vec<String> = named.iter().take(shown).map(|refusal| refusal.obstacle()).collect();
        obstacles.extend((has_hard_one && named.len() > shown).then(|| format!("and {} more", named.len() - shown)));
        Miss { place: flow[id].place, message: format!("left as it is: {}", obstacles.join("; ")) }
    };
    nests.into_iter().map(remark).collect()
}
