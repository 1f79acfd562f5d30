//! The scheduler: valid on random problems, and of the right shape on known ones.

use skewer_polyhedral::check::check;
use skewer_polyhedral::scheduler::{Constraints, Fusion, Merge, Options, Shape};
use skewer_polyhedral::{Budget, Command, Error, Map, Node, ScheduleTree, UnionMap, UnionSet};

use super::nests::{Nest, POLYBENCH, Sizes, nests, tile_all};
use super::oracle::{SIDE, budget, faults, instances, pick, random_problem, route};
use crate::for_seeds;

/// A tree on one line. A band is its statements' rows over `i, j, k, l`, with `'` after each coincident member, in
/// square brackets if it is permutable. A sequence is in braces. A lone leaf is its statements' names.
fn sketch(node: &Node, statements: &UnionSet) -> String {
    let name = |set: &skewer_polyhedral::Set| set.space().range.as_ref().unwrap().name().unwrap().to_owned();
    match node {
        Node::Band(band, child) => {
            let rows = statements.maps().iter().map(|set| {
                let members = band.members.iter().map(|member| {
                    let row = member.row(set.space()).unwrap();
                    let names = set.space().params.iter().map(|name| &**name).chain(["i", "j", "k", "l"]);
                    let terms = row[1..].iter().zip(names).chain([(&row[0], "")]).filter(|(factor, _)| **factor != 0);
                    let terms = terms.map(|(&factor, name)| match factor {
                        1 | -1 if !name.is_empty() => format!("{}{name}", if factor < 0 { '-' } else { '+' }),
                        _ => format!("{factor:+}{name}"),
                    });
                    let sum: String = terms.collect();
                    let sum = if sum.is_empty() { "0" } else { sum.trim_start_matches('+') };
                    format!("{sum}{}", if member.coincident { "'" } else { "" })
                });
                let members = members.collect::<Vec<_>>().join(",");
                if band.permutable { format!("{}[{members}]", name(set)) } else { format!("{}({members})", name(set)) }
            });
            let below =
                if matches!(**child, Node::Leaf) { String::new() } else { format!(" > {}", sketch(child, statements)) };
            rows.collect::<Vec<_>>().join(" ") + &below
        }
        Node::Sequence(branches) => {
            let branches: Vec<String> = branches.iter().map(|branch| sketch(&branch.node, &branch.filter)).collect();
            format!("{{{}}}", branches.join("; "))
        }
        _ => statements.maps().iter().map(name).collect::<Vec<_>>().join(" "),
    }
}

fn schedule_nest(nest: &Nest, options: &Options<'_>) -> String {
    let domain = nest.tree.parse::<ScheduleTree>().unwrap().domain;
    let dependences = nest.dependences(&budget()).unwrap();
    let tree = Constraints::from_dependences(domain, dependences.clone()).schedule(options, &budget()).unwrap();
    assert!(check(&tree, &dependences, &dependences, &budget()).unwrap().is_none(), "{tree}");
    sketch(&tree.root, &tree.domain)
}

/// The schedule of a nest, which must not depend on whether its sizes are known.
fn scheduled(text: &str, options: &Options<'_>) -> String {
    let text = POLYBENCH.split("\n\n").find(|nest| nest.starts_with(&format!("{text} "))).unwrap_or(text);
    let [parametric, constant] =
        [Sizes::Parametric, Sizes::Constant].map(|sizes| schedule_nest(&Nest::new(text, sizes), options));
    assert_eq!(parametric, constant);
    parametric
}

fn from_yaml(text: &str) -> String {
    let tree: ScheduleTree = Command::Schedule.run(text, &budget()).unwrap().parse().unwrap();
    sketch(&tree.root, &tree.domain)
}

#[test]
fn random_problems_get_valid_schedules_with_true_claims() {
    for_seeds(400, |rng| {
        let seed = rng.get_seed();
        let size = pick(rng, &["N", "N", "4", "4", "19", "2000", "3000000000000"]);
        let (domain, dependences) = random_problem(rng, size);
        let options = Options::default()
            .with_fusion(pick(rng, &[Fusion::Distribute, Fusion::Preserving, Fusion::Maximal]))
            .with_shape(pick(rng, &[Shape::DeepestBand, Shape::OuterCoincidence, Shape::Feautrier]));
        let problem = format!("seed {seed}: {domain}\n{dependences}");
        let tree = Constraints::from_dependences(domain, dependences.clone()).schedule(&options, &budget());
        let tree = tree.unwrap_or_else(|error| panic!("{error}; {problem}"));
        let samples: &[&[i64]] = match size {
            "N" => &[&[1], &[2], &[SIDE]],
            "4" => &[&[]],
            _ => &[],
        };
        for parameters in samples {
            assert_eq!(faults(&tree, &dependences, parameters), [].into(), "{problem}\n{tree}");
            let instances = instances(&tree.domain, parameters);
            let time = |instance| route(&tree, instance).into_iter().flat_map(|(_, values)| values).collect::<Vec<_>>();
            let times: std::collections::BTreeSet<_> = instances.iter().map(time).collect();
            assert_eq!(times.len(), instances.len(), "two instances share a time; {problem}\n{tree}");
        }
        let violation = check(&tree, &dependences, &dependences, &budget()).unwrap();
        assert!(violation.is_none(), "{}; {problem}\n{tree}", violation.unwrap());
    });
}

#[test]
fn the_three_kinds_of_constraint_are_kept_apart() {
    for_seeds(150, |rng| {
        let (domain, dependences) = random_problem(rng, "4");
        let parts = dependences.maps().iter().flat_map(|map| map.parts()).map(|part| Map::from(part.clone()));
        let validity: UnionMap = parts.clone().filter(|_| rng.bool()).collect();
        let coincidence: UnionMap = parts.map(|part| if rng.bool() { part.reverse() } else { part }).collect();
        let mut constraints = Constraints::from_dependences(domain, dependences);
        (constraints.validity, constraints.coincidence) = (validity, coincidence);
        let options = Options::default().with_fusion(pick(rng, &[Fusion::Preserving, Fusion::Maximal]));
        let tree = constraints.schedule(&options, &budget()).unwrap();
        let Constraints { validity, coincidence, .. } = &constraints;
        assert!(faults(&tree, validity, &[]).iter().all(|kind| kind == "Coincident"), "{validity}\n{tree}");
        assert!(!faults(&tree, coincidence, &[]).contains("Coincident"), "{coincidence}\n{tree}");
        assert!(check(&tree, validity, coincidence, &budget()).unwrap().is_none(), "{tree}");
    });
}

#[test]
fn every_polybench_schedule_passes_the_checker_once_tiled() {
    let choices = [
        (Sizes::Constant, Fusion::Preserving, Shape::DeepestBand),
        (Sizes::Parametric, Fusion::Maximal, Shape::OuterCoincidence),
    ];
    for (sizes, fusion, shape) in choices {
        let nests = nests(POLYBENCH, sizes);
        assert_eq!(nests.len(), 30);
        for nest in nests {
            let (original, dependences) =
                (nest.tree.parse::<ScheduleTree>().unwrap(), nest.dependences(&budget()).unwrap());
            let constraints = Constraints::from_dependences(original.domain.clone(), dependences.clone());
            let mut tree =
                constraints.schedule(&Options::default().with_fusion(fusion).with_shape(shape), &budget()).unwrap();
            tile_all(&mut tree.root, 32).unwrap();
            for tree in [original, tree] {
                assert!(check(&tree, &dependences, &dependences, &budget()).unwrap().is_none(), "{}", nest.name);
            }
        }
    }
}

#[test]
fn stencils_are_skewed_into_one_band() {
    let deepest = Options::default();
    assert_eq!(scheduled("jacobi-2d", &deepest), "S0[i,2i+j,2i+k] S1[i,2i+j+1,2i+k+1] > {S0; S1}");
    assert_eq!(scheduled("seidel-2d", &deepest), "S0[i,i+j,2i+j+k]");
    assert_eq!(scheduled("heat-3d", &deepest), "S0[i,2i+j,2i+k,2i+l] S1[i,2i+j+1,2i+k+1,2i+l+1] > {S0; S1}");
    assert_eq!(
        scheduled("fdtd-2d", &deepest),
        "S0[i,i,i+j] S1[i,i+j,i+k] S2[i,i+j,i+k] S3[i,i+j+1,i+k+1] > {S0; S1; S2; S3}"
    );
}

#[test]
fn factorisations_get_bands_of_full_depth() {
    let deepest = Options::default();
    assert_eq!(scheduled("lu", &deepest), "S0[k,i,j] S1[j,i,j] S2[k,i,j] > {S0; S1; S2}");
    assert_eq!(scheduled("cholesky", &deepest), "S0[k,i,j] S1[j,i,j] S2[j,i,i] S3[i,i,i] > {S0; S1; S2; S3}");
    assert_eq!(scheduled("trmm", &deepest), "{S0[j',k,i]; S1[i',j']}");
}

#[test]
fn outer_coincidence_cuts_a_band_only_to_gain_parallel_loops() {
    let outer = Options::default().with_shape(Shape::OuterCoincidence);
    assert_eq!(scheduled("jacobi-2d", &outer), "S0[i] S1[i] > {S0[j',k']; S1[j',k']}");
    assert_eq!(scheduled("seidel-2d", &outer), "S0[i,i+j,2i+j+k]");
}

#[test]
fn feautrier_finds_the_wavefront() {
    let wavefront = Options::default().with_shape(Shape::Feautrier);
    let nest = "sweep N=500\n  for i 1 N\n    for j 1 N\n      a[i,j] = a[i-1,j] a[i,j-1]";
    assert_eq!(scheduled(nest, &wavefront), "S0(i+j) > S0[i']");
}

#[test]
fn a_loop_is_reversed_where_it_must_be() {
    let nest = "back N=500\n  down i 0 N\n    for j 0 N\n      a[i,j] = a[i+1,j]";
    assert_eq!(scheduled(nest, &Options::default()), "S0[j',-i]");
}

#[test]
fn fusion_follows_the_option_and_the_veto() {
    let nest =
        "chain N=500\n  for i 0 N\n    a[i] =\n  for i 0 N\n    b[i] = a[i]\n  for i 1 N-1\n    c[i] = b[i-1] b[i+1]";
    let with = |fusion| Options::default().with_fusion(fusion);
    assert_eq!(scheduled(nest, &with(Fusion::Distribute)), "{S0[i']; S1[i']; S2[i']}");
    assert_eq!(scheduled(nest, &with(Fusion::Preserving)), "{S0[i'] S1[i'] > {S0; S1}; S2[i']}");
    assert_eq!(scheduled(nest, &with(Fusion::Maximal)), "S0[i] S1[i] S2[i+1] > {S0; S1; S2}");
    let keep_the_first_alone = |merge: &Merge<'_>| merge.first.statements[0].name() != Some("S0");
    let vetoed = with(Fusion::Maximal).with_allow_merge(&keep_the_first_alone);
    assert_eq!(scheduled(nest, &vetoed), "{S0[i']; S1[i] S2[i+1] > {S1; S2}}");
}

#[test]
fn a_cycle_may_need_a_parametric_shift() {
    let problem = "domain: [N] -> { A[i] : 0 <= i < N; B[i] : 0 <= i < N }
validity: [N] -> { A[i] -> B[N - 1 - i]; B[i] -> A[N - i] }";
    assert_eq!(from_yaml(problem), "A[i] B[N-i] > {B; A}");
}

#[test]
fn coincidence_is_not_validity() {
    let problem = "domain: { S[i, j] : 0 <= i, j < 99 }\ncoincidence: { S[i, j] -> S[i', j] }";
    assert_eq!(from_yaml(problem), "S[j',i]");
}

#[test]
fn the_context_can_remove_a_dependence() {
    let problem = "domain: [N, K] -> { S[i] : 0 <= i < N }\nvalidity: [K] -> { S[i] -> S[i + K] }\ncontext: ";
    assert_eq!(from_yaml(&format!("{problem}[K] -> {{ : K < 0 }}")), "S[-i']");
    assert_eq!(from_yaml(&format!("{problem}[K] -> {{ : K > 0 }}")), "S[i']");
}

#[test]
fn conditional_validity_is_kept() {
    let problem = "domain: { S[i] : 0 <= i < 99 }\nconditional_validity: { [S[i] -> r[]] -> [S[i - 1] -> w[]] }";
    assert_eq!(from_yaml(problem), "S[-i']");
}

#[test]
fn a_cycle_of_instances_is_refused() {
    let problem = "domain: { A[i] : 0 <= i < 9; B[i] : 0 <= i < 9 }\nvalidity: { A[i] -> B[i]; B[i] -> A[i] }";
    let error = Command::Schedule.run(problem, &budget()).unwrap_err();
    assert_eq!(error.to_string(), "found no affine schedule that meets the validity constraints on A, B");
}

#[test]
fn work_is_budgeted_and_grows_linearly_with_the_statements() {
    let spent = |count: usize, budget: &Budget| {
        let statements: Vec<_> = (0..count).map(|s| format!("S{s}[i, j] : 0 <= i, j < 99")).collect();
        let links: Vec<_> = (1..count).map(|s| format!("S{}[i, j] -> S{s}[j, i]", s - 1)).collect();
        let [domain, links] = [statements, links].map(|parts| format!("{{ {} }}", parts.join("; ")).parse().unwrap());
        Constraints::from_dependences(domain, links).schedule(&Options::default(), budget).map(|_| budget.spent())
    };
    assert!(matches!(spent(48, &Budget::new(100)), Err(Error::OutOfBudget)));
    assert!(spent(192, &budget()).unwrap() < 5 * spent(48, &budget()).unwrap());
}
