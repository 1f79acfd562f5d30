//! The checker and the transformations, against following every pair down the tree.

use fastrand::Rng;
use skewer_polyhedral::check::{ViolationKind, annotate, check};
use skewer_polyhedral::scheduler::{Constraints, Fusion, Options};
use skewer_polyhedral::{Int, Node, ScheduleTree, UnionMap, UnionSet};

use super::oracle::{budget, faults, instances, pick, random_problem, route};
use crate::for_seeds;

fn paths(node: &Node) -> Vec<Vec<usize>> {
    let below = node
        .children()
        .enumerate()
        .flat_map(|(index, child)| paths(child).into_iter().map(move |rest| [vec![index], rest].concat()));
    below.chain([Vec::new()]).collect()
}

/// Applies some transformation, legal or not, to some node.
fn transform(tree: &mut ScheduleTree, rng: &mut Rng) {
    let mut paths = paths(&tree.root);
    paths.retain(|path| !matches!(tree.root.at(path), Some(Node::Leaf)));
    let Some(node) = paths.get(rng.usize(..paths.len().max(1))).and_then(|path| tree.root.at_mut(path)) else { return };
    let size = match node {
        Node::Band(band, _) => band.members.len(),
        Node::Sequence(branches) if branches.len() > 1 => {
            let first = rng.usize(..branches.len() - 1);
            if branches[first..first + 2].iter().all(|branch| matches!(branch.node, Node::Band(..))) {
                node.fuse(first..first + 2, &budget()).unwrap();
            } else if rng.usize(..2) == 0 {
                branches.swap(first, first + 1);
            } else {
                *node = Node::Set(std::mem::take(branches));
            }
            return;
        }
        _ => return node.insert_mark("here"),
    };
    let (one, other) = (rng.usize(..size), rng.usize(..size));
    match rng.usize(..7) {
        6 if one != other => node.tile(&vec![2; size]).and_then(|()| node.skew(one, other, 1, &budget())),
        0 => node.tile(&(0..size).map(|_| pick(rng, &[1, 2, 3])).collect::<Vec<_>>()),
        1 => node.interchange(&(0..size).map(|index| (index + one) % size).collect::<Vec<_>>()),
        2 if one != other => node.skew(one, other, pick(rng, &[-1, 1, 2]), &budget()),
        3 => node.reverse(one),
        4 => {
            let low: UnionSet = "{ S0[]; S0[0:1]; S0[0:1, j]; S0[0:1, j, k]; S1[i]; S1[i, j] }".parse().unwrap();
            let high = tree.domain.universe().subtract(&low, &budget()).unwrap();
            node.distribute(vec![low, high])
        }
        _ => node.split_band(one),
    }
    .unwrap();
}

fn random_tree(rng: &mut Rng) -> (ScheduleTree, UnionMap) {
    let (domain, dependences) = random_problem(rng, "4");
    let options = Options::default().with_fusion(pick(rng, &[Fusion::Distribute, Fusion::Maximal]));
    let mut tree = Constraints::from_dependences(domain, dependences.clone()).schedule(&options, &budget()).unwrap();
    (0..1 + rng.usize(..3)).for_each(|_| transform(&mut tree, rng));
    (tree, dependences)
}

/// Each claim that a tree could make: a band's path, and a member, or none for permutability.
fn claims(tree: &ScheduleTree) -> Vec<(Vec<usize>, Option<usize>)> {
    let of_node = |path: Vec<usize>| match tree.root.at(&path) {
        Some(Node::Band(band, _)) => {
            (0..band.members.len()).map(Some).chain([None]).map(|member| (path.clone(), member)).collect()
        }
        _ => Vec::new(),
    };
    paths(&tree.root).into_iter().flat_map(of_node).collect()
}

fn flag<'t>(tree: &'t mut ScheduleTree, (path, member): &(Vec<usize>, Option<usize>)) -> &'t mut bool {
    let Some(Node::Band(band, _)) = tree.root.at_mut(path) else { panic!("no band at {path:?}") };
    match member {
        Some(index) => &mut band.members[*index].coincident,
        None => &mut band.permutable,
    }
}

#[test]
fn the_checker_agrees_with_enumeration() {
    let verdicts = std::cell::RefCell::new(std::collections::BTreeSet::new());
    for_seeds(300, |rng| {
        let seed = rng.get_seed();
        let (mut tree, dependences) = random_tree(rng);
        for claim in claims(&tree) {
            *flag(&mut tree, &claim) |= rng.usize(..if claim.1.is_some() { 6 } else { 2 }) == 0;
        }
        let expected = faults(&tree, &dependences, &[]);
        let problem = format!("seed {seed}: {dependences}\n{tree}");
        let Some(violation) = check(&tree, &dependences, &dependences, &budget()).unwrap() else {
            assert_eq!(expected, [].into(), "{problem}");
            verdicts.borrow_mut().insert("Legal".to_owned());
            return;
        };
        assert_eq!(violation.kind == ViolationKind::Order, expected.contains("Order"), "{problem}");
        let space = violation.dependence.space();
        let mut example = skewer_polyhedral::Map::universe(space.clone());
        for (variable, value) in violation.source.iter().chain(&violation.sink).enumerate() {
            example = example.fix(variable, value);
        }
        let example = UnionMap::from(example).intersect(&dependences, &budget()).unwrap();
        let kind = format!("{:?}", violation.kind);
        assert!(faults(&tree, &example, &[]).contains(&kind), "{violation}; {problem}");
        verdicts.borrow_mut().insert(kind);
    });
    assert_eq!(verdicts.borrow().len(), 4, "the cases reach only {verdicts:?}");
}

#[test]
fn legal_transformations_keep_only_true_claims() {
    for_seeds(300, |rng| {
        let seed = rng.get_seed();
        let (mut tree, dependences) = random_tree(rng);
        if faults(&tree, &dependences, &[]).contains("Order") {
            return;
        }
        annotate(&mut tree, &dependences, &dependences, &budget()).unwrap();
        let before = tree.to_string();
        transform(&mut tree, rng);
        let faults = faults(&tree, &dependences, &[]);
        assert!(
            faults.is_empty() || faults.contains("Order"),
            "seed {seed}: {faults:?} in {dependences}\n{before}\n{tree}"
        );
    });
}

#[test]
fn annotation_makes_every_true_claim_and_no_other() {
    for_seeds(100, |rng| {
        let seed = rng.get_seed();
        let (mut tree, dependences) = random_tree(rng);
        annotate(&mut tree, &dependences, &dependences, &budget()).unwrap();
        let makes_false_claim =
            |tree: &ScheduleTree| faults(tree, &dependences, &[]).iter().any(|kind| kind != "Order");
        assert!(!makes_false_claim(&tree), "seed {seed}");
        for claim in claims(&tree) {
            let mut bolder = tree.clone();
            let was_made = std::mem::replace(flag(&mut bolder, &claim), true);
            assert!(was_made || makes_false_claim(&bolder), "seed {seed}: {claim:?}");
        }
    });
}

#[test]
fn a_tree_keeps_its_meaning_as_text_and_as_a_map() {
    for_seeds(100, |rng| {
        let seed = rng.get_seed();
        let (tree, ..) = random_tree(rng);
        let reread: ScheduleTree = tree.to_string().parse().unwrap();
        let map = tree.to_map(&budget()).unwrap();
        assert!(map.maps().iter().all(|times| times.is_single_valued(&budget()).unwrap()), "seed {seed}");
        for instance in instances(&tree.domain, &[]) {
            let time = |tree| {
                route(tree, &instance).into_iter().flat_map(|(_, values)| values).map(Int::from).collect::<Vec<_>>()
            };
            assert_eq!(time(&tree), time(&reread), "seed {seed}");
            let times = map.maps().iter().find(|times| times.space().domain.as_ref() == Some(&instance.0)).unwrap();
            let mut point = [instance.1.clone(), time(&tree)].concat();
            point.resize(times.space().n_vars(), Int::ZERO);
            assert!(times.contains(&point), "seed {seed}");
        }
    });
}

fn sweep() -> (ScheduleTree, UnionMap) {
    let tree = r#"{ domain: "[N] -> { S[i, j] : 0 <= i, j < N }", child: { schedule: "[{ S[i, j] -> [i] }, { S[i, j] -> [j] }]" } }"#;
    (tree.parse().unwrap(), "[N] -> { S[i, j] -> S[i + 1, j - 1] : N = 2 }".parse().unwrap())
}

#[test]
fn an_illegal_interchange_is_refused_with_an_example() {
    let (mut tree, dependences) = sweep();
    tree.root.interchange(&[1, 0]).unwrap();
    let message = check(&tree, &dependences, &dependences, &budget()).unwrap().unwrap().to_string();
    assert!(
        message.starts_with("S[0, 1] must run before S[1, 0], and would not, with N = 2; the dependence is [N] ->"),
        "{message}"
    );
}

#[test]
fn a_wavefront_of_tiles_is_parallel() {
    let (mut tree, _) = sweep();
    let dependences: UnionMap = "{ S[i, j] -> S[i + 1, j']: j - 1 <= j' <= j + 1 }".parse().unwrap();
    tree.root.skew(1, 0, 1, &budget()).unwrap();
    tree.root.tile(&[32, 64]).unwrap();
    tree.root.skew(0, 1, 1, &budget()).unwrap();
    annotate(&mut tree, &dependences, &dependences, &budget()).unwrap();
    let Node::Band(tiles, _) = &tree.root else { panic!("{tree}") };
    assert_eq!((tiles.permutable, tiles.members[0].coincident, tiles.members[1].coincident), (true, false, true));
    assert!(check(&tree, &dependences, &dependences, &budget()).unwrap().is_none());
}

#[test]
fn instances_may_be_neither_dropped_nor_repeated() {
    for (groups, complaint) in [(["i < 3", "i > 3"], "never runs"), (["i <= 3", "i >= 3"], "has two places for")] {
        let (mut tree, dependences) = sweep();
        tree.root.distribute(groups.map(|group| format!("{{ S[i, j] : {group} }}").parse().unwrap()).into()).unwrap();
        let error = check(&tree, &dependences, &dependences, &budget()).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn a_misplaced_transformation_leaves_the_tree_alone() {
    let (mut tree, _) = sweep();
    let (before, root) = (tree.to_string(), &mut tree.root);
    let refusals = [
        root.tile(&[8]),
        root.tile(&[8, 0]),
        root.interchange(&[0, 0]),
        root.skew(0, 2, 1, &budget()),
        root.reverse(2),
        root.split_band(3),
        root.fuse(0..2, &budget()),
    ];
    assert!(refusals.iter().all(Result::is_err));
    assert_eq!(tree.to_string(), before);
}

#[test]
fn a_member_with_a_denominator_is_rounded_down_as_in_generated_loops() {
    let text = r#"{ domain: "{ S[0:5] }", child: { schedule: "[{ S[i] -> [(i/2)] }, { S[i] -> [(-i)] }]" } }"#;
    let (tree, next): (ScheduleTree, UnionMap) = (text.parse().unwrap(), "{ S[i] -> S[i + 1] }".parse().unwrap());
    assert!(check(&tree, &next, &next, &budget()).unwrap().is_some());
}
