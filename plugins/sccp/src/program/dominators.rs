//! The dominator tree, by the iteration of Cooper, Harvey and Kennedy.

use smallvec::SmallVec;

pub type Neighbours = SmallVec<[usize; 2]>;

const NONE: usize = usize::MAX;

/// For each node, those that it immediately dominates, in reverse postorder. Node 0 is the entry; what it does not
/// reach is in no list.
pub fn dominated(successors: &[Neighbours]) -> Vec<Neighbours> {
    let order = reverse_postorder(successors);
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

/// Later successors are searched first, which puts a loop's body ahead of its exit as branches are usually written.
fn reverse_postorder(successors: &[Neighbours]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; successors.len()]);
    let mut path = vec![(0, successors[0].iter())];
    is_seen[0] = true;
    while let Some((node, rest)) = path.last_mut() {
        match rest.next_back() {
            Some(&next) if std::mem::replace(&mut is_seen[next], true) => {}
            Some(&next) => path.push((next, successors[next].iter())),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}
