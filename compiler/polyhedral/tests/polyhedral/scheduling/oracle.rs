//! Random scheduling problems, and the plain meaning of a tree: each instance's way down it.

use std::collections::BTreeSet;

use fastrand::Rng;
use skewer_polyhedral::check::ViolationKind;
use skewer_polyhedral::{Budget, Int, Node, ScheduleTree, Tuple, UnionMap, UnionSet};

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Every coordinate of a random problem, and its parameter `N` where it is sampled, lies below this.
pub const SIDE: i64 = 4;

/// Up to four statements in shared loops, with dependences that the loops' own order respects.
/// `size` is `N` or a number.
pub fn random_problem(rng: &mut Rng, size: &str) -> (UnionSet, UnionMap) {
    let head = if size == "N" { "[N] -> " } else { "" };
    let depths: Vec<usize> = (0..1 + rng.usize(..4)).map(|_| pick(rng, &[0, 1, 1, 2, 2, 2, 3])).collect();
    // Two neighbouring statements share this many loops, and any two share the least of the counts between them.
    let shared: Vec<usize> = depths.windows(2).map(|pair| rng.usize(..1 + pair[0].min(pair[1]))).collect();
    let instance = |statement: usize, letter: char| {
        let counters: Vec<String> = (0..depths[statement]).map(|level| format!("{letter}{level}")).collect();
        format!("S{statement}[{}]", counters.join(", "))
    };
    let mut domains = Vec::new();
    for (statement, &depth) in depths.iter().enumerate() {
        let mut bounds: Vec<String> = (0..depth).map(|level| format!("0 <= a{level} < {size}")).collect();
        if depth > 1 {
            let shapes =
                ["a1 <= a0", "a1 > a0", "a1 = a0", "(a0 + a1) mod 2 = 0", "(a0 = 0 or a1 > 1)", "2a1 <= a0 + 1"];
            bounds.extend(shapes.get(rng.usize(..14)).map(|shape| shape.to_string()));
        }
        bounds.push("0 = 0".into());
        domains.push(format!("{} : {}", instance(statement, 'a'), bounds.join(" and ")));
    }
    let mut dependences = Vec::new();
    for _ in 0..1 + rng.usize(..6) {
        let (source, sink) = (rng.usize(..depths.len()), rng.usize(..depths.len()));
        let common = shared[source.min(sink)..source.max(sink)].iter().copied().min().unwrap_or(depths[source]);
        let level = rng.usize(..common + 1);
        if level == common && source >= sink {
            continue;
        }
        let mut conditions: Vec<String> = (0..level).map(|outer| format!("a{outer} = b{outer}")).collect();
        conditions.push(if level < common {
            format!("b{level} {} a{level} + 1", pick(rng, &["=", ">="]))
        } else {
            "0 = 0".into()
        });
        for inner in (level + usize::from(level < common)..depths[sink]).filter(|_| depths[source] > 0) {
            let other = if rng.usize(..3) == 0 { rng.usize(..depths[source]) } else { inner.min(depths[source] - 1) };
            let (offset, mirror) = (pick(rng, &[-1, 0, 0, 1]), format!("{size} - 1 -"));
            let scale = pick(rng, &["", "", "", "", "2 *", &mirror]);
            if rng.usize(..6) > 0 {
                conditions
                    .push(format!("{}b{inner} = {offset} + {scale} a{other}", pick(rng, &["", "", "", "", "", "2"])));
            }
        }
        dependences.push(format!(
            "{} -> {} : {}",
            instance(source, 'a'),
            instance(sink, 'b'),
            conditions.join(" and ")
        ));
    }
    let parse = |parts: Vec<String>| format!("{head}{{ {} }}", parts.join("; ")).parse::<UnionMap>().unwrap();
    (parse(domains), parse(dependences))
}

/// A statement, and the values of the parameters followed by its coordinates.
pub type Instance = (Tuple, Vec<Int>);

pub fn instances(domain: &UnionSet, parameters: &[i64]) -> Vec<Instance> {
    let mut all = Vec::new();
    for set in domain.maps() {
        let tuple = set.space().range.clone().unwrap();
        for code in 0..SIDE.pow(tuple.len() as u32) {
            let coordinates = (0..tuple.len() as u32).map(|level| code / SIDE.pow(level) % SIDE);
            let point: Vec<Int> = parameters.iter().copied().chain(coordinates).map(Int::from).collect();
            all.extend(set.contains(&point).then(|| (tuple.clone(), point)));
        }
    }
    all
}

/// The pairs of distinct instances in `relation`, as indices.
pub fn pairs(relation: &UnionMap, instances: &[Instance]) -> Vec<(usize, usize)> {
    let is_related = |&(source, sink): &(usize, usize)| {
        let ((from, early), (to, late)) = (&instances[source], &instances[sink]);
        let point = || [early, &late[late.len() - to.len()..]].concat();
        source != sink && relation.get(Some(from), to).is_some_and(|map| map.contains(&point()))
    };
    (0..instances.len())
        .flat_map(|source| (0..instances.len()).map(move |sink| (source, sink)))
        .filter(is_related)
        .collect()
}

/// The nodes that order an instance, each with the instance's values there: one for each member, or its branch.
pub fn route<'t>(tree: &'t ScheduleTree, (tuple, point): &Instance) -> Vec<(&'t Node, Vec<i64>)> {
    let (mut node, mut route) = (&tree.root, Vec::new());
    loop {
        let mut next = 0;
        match node {
            Node::Leaf => return route,
            Node::Band(band, _) => {
                let value = |member: &skewer_polyhedral::Member| {
                    let pieces = &member.schedule.get(tuple).unwrap().pieces;
                    let (_, function) = pieces.iter().find(|(set, _)| set.contains(point)).unwrap();
                    function.evaluate(point).floor().to_i64().unwrap()
                };
                route.push((node, band.members.iter().map(value).collect()));
            }
            Node::Sequence(branches) | Node::Set(branches) => {
                let takes = |filter: &UnionSet| filter.get(None, tuple).is_some_and(|set| set.contains(point));
                next = branches.iter().position(|branch| takes(&branch.filter)).unwrap();
                route.push((node, vec![next as i64]));
            }
            _ => {}
        }
        node = node.child(next).unwrap();
    }
}

/// The kinds of violation, by name, found by following every dependent pair down the tree.
pub fn faults(tree: &ScheduleTree, dependences: &UnionMap, parameters: &[i64]) -> BTreeSet<String> {
    let instances = instances(&tree.domain, parameters);
    let routes: Vec<_> = instances.iter().map(|instance| route(tree, instance)).collect();
    let mut faults = BTreeSet::new();
    let mut note = |is_fault: bool, kind: ViolationKind| faults.extend(is_fault.then(|| format!("{kind:?}")));
    for (source, sink) in pairs(dependences, &instances) {
        let Some(((node, early), (_, late))) = routes[source].iter().zip(&routes[sink]).find(|(a, b)| a.1 != b.1)
        else {
            note(true, ViolationKind::Order);
            continue;
        };
        note(early > late || matches!(node, Node::Set(_)), ViolationKind::Order);
        if let Node::Band(band, _) = node {
            note(band.permutable && early.iter().zip(late).any(|(a, b)| a > b), ViolationKind::Permutable);
            let carrier = early.iter().zip(late).position(|(a, b)| a != b).unwrap();
            note(band.members[carrier].coincident, ViolationKind::Coincident);
        }
    }
    faults
}

pub fn budget() -> Budget {
    Budget::default()
}
