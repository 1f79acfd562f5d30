//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use skewer_dataflow::reverse_postorder;
use smallvec::SmallVec;

pub type Neighbours = SmallVec<[usize; 2]>;

const NONE: usize = usize::MAX;

/// For each node, those that it immediately dominates, in reverse postorder. Node 0 is the entry; what it does not
/// reach is in no list.
pub fn dominated(successors: &[Neighbours]) -> Vec<Neighbours> {
    let mut is_new = vec![true; successors.len()];
    let order = reverse_postorder(0, |node| successors[node].iter().copied(), |node| std::mem::take(&mut is_new[node]));
    let mut rank = vec![NONE; successors.len()];
    order.iter().enumerate().for_each(|(place, &node)| rank[node] = place);
    // Latest first: then the search for a common dominator of many predecessors only ever climbs.
    let mut predecessors = vec![Neighbours::new(); order.len()];
    for (place, &node) in order.iter().enumerate().rev() {
        successors[node].iter().for_each(|&next| predecessors[rank[next]].push(place));
    }

    let mut parent = vec![NONE; order.len()];
    parent[0] = 0;
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for place in 1..order.len() {
            let common = |mut one: usize, mut other: usize| {
                while one != other {
                    if one > other { one = parent[one] } else { other = parent[other] }
                }
                one
            };
            let seen = predecessors[place].iter().copied().filter(|&before| parent[before] != NONE);
            let dominator = seen.reduce(common).expect("a node comes after one of its predecessors");
            has_changed |= std::mem::replace(&mut parent[place], dominator) != dominator;
        }
    }
    let mut children = vec![Neighbours::new(); successors.len()];
    (1..order.len()).for_each(|place| children[order[parent[place]]].push(order[place]));
    children
}
