//! Every instance runs once, and none before one with an earlier time.

use std::collections::HashMap;

use fastrand::Rng;
use skewer_polyhedral::Budget;
use skewer_polyhedral::codegen::Problem;

use super::interpreter::{Call, trace};
use super::problems::{Formula, REACH, Term, join, member, region, times};
use crate::for_seeds;

/// Each context, and values of `n` and `m` that meet it.
const CONTEXTS: [(&str, [[i64; 2]; 5]); 3] = [
    ("-8 <= n, m <= 8", [[7, 5], [4, 8], [1, 2], [0, 3], [-2, -1]]),
    ("1 <= n, m <= 8", [[8, 8], [3, 6], [1, 1], [5, 2], [2, 7]]),
    ("0 <= m <= n <= 8 and (n + m) mod 2 = 0", [[8, 6], [5, 5], [0, 0], [7, 1], [4, 2]]),
];

enum Tree {
    Leaf,
    /// By member, then by statement; and the options.
    Band(Vec<Vec<Term>>, String, Box<Tree>),
    /// A statement's instances take the first branch where its term is not negative.
    Sequence(Vec<Term>, Box<[Tree; 2]>),
    Mark(Box<Tree>),
}

fn loop_type(rng: &mut Rng, may_unroll: bool) -> &'static str {
    ["", "atomic", "separate", "separate", "unroll"][rng.usize(..4 + usize::from(may_unroll))]
}

impl Tree {
    fn random(rng: &mut Rng, count: usize, depth: usize, height: usize, wild: bool) -> Tree {
        let below = |rng: &mut Rng, depth| Tree::random(rng, count, depth, height - 1, wild);
        match rng.u8(..8) {
            _ if height == 0 || depth >= 3 => Tree::Leaf,
            0 => Tree::Mark(Box::new(below(rng, depth))),
            1 | 2 => {
                let side = |rng: &mut Rng| match rng.u8(..6) {
                    0 => Term::random(rng, false),
                    _ => Term::constant(rng.i64(-1..=0)),
                };
                let sides = (0..count).map(|_| side(rng)).collect();
                Tree::Sequence(sides, Box::new([below(rng, depth), below(rng, depth)]))
            }
            _ => {
                let size = rng.usize(1..=2);
                let mut options = Vec::new();
                for position in 0..size {
                    let may_unroll = position + 1 == size && rng.bool();
                    options.push(format!("{}[{position}]", loop_type(rng, may_unroll)));
                }
                if rng.u8(..4) == 0 {
                    let (outer, own) = (times(0..depth), times(depth..depth + size));
                    options.push(format!("isolate[{outer} -> {own}] : {}", region(rng, depth + size)));
                    options.push(format!("[isolate[] -> {}[x]]", ["separate", "atomic"][rng.usize(..2)]));
                }
                options.retain(|option| !option.starts_with('[') || option.contains("isolate"));
                let members = (0..size).map(|_| member(rng, count, wild)).collect();
                Tree::Band(members, options.join("; "), Box::new(below(rng, depth + size)))
            }
        }
    }

    fn yaml(&self) -> String {
        let each = |terms: &[Term], write: &dyn Fn(&Term) -> String| {
            join(terms.iter().enumerate().map(|(statement, term)| format!("S{statement}[i, j] {}", write(term))), "; ")
        };
        match self {
            Tree::Leaf => String::new(),
            Tree::Mark(child) => format!(", child: {{ mark: \"here\"{} }}", child.yaml()),
            Tree::Band(members, options, child) => {
                let members =
                    members.iter().map(|terms| format!("{{ {} }}", each(terms, &|it| format!("-> [({it})]"))));
                let (members, child) = (join(members, ", "), child.yaml());
                format!(
                    ",\nchild: {{ schedule: \"[n, m] -> [{members}]\", options: \"[n, m] -> {{ {options} }}\"{child} }}"
                )
            }
            Tree::Sequence(sides, children) => {
                let branches = [">=", "<"].iter().zip(children.iter()).map(|(test, child)| {
                    let filter = each(sides, &|side| format!(": {side} {test} 0"));
                    format!("\n{{ filter: \"[n, m] -> {{ {filter} }}\"{} }}", child.yaml())
                });
                format!(", child: {{ sequence: [{}] }}", join(branches, ", "))
            }
        }
    }

    fn time(&self, statement: usize, point: &[i64; 4]) -> Vec<i64> {
        let (own, child): (Vec<i64>, &Tree) = match self {
            Tree::Leaf => return Vec::new(),
            Tree::Mark(child) => (Vec::new(), child),
            Tree::Band(members, _, child) => (members.iter().map(|terms| terms[statement].at(point)).collect(), child),
            Tree::Sequence(sides, children) => {
                let branch = usize::from(sides[statement].at(point) < 0);
                (vec![branch as i64], &children[branch])
            }
        };
        [own, child.time(statement, point)].concat()
    }
}

fn check(text: &str, samples: &[[i64; 2]], domains: &[Formula], time: impl Fn(usize, &[i64; 4]) -> Vec<i64>) -> String {
    let budget = Budget::default();
    let program = match Problem::parse(text, &budget).and_then(|problem| problem.generate(&budget)) {
        Ok(program) => program,
        Err(error) => panic!("{error} for\n{text}"),
    };
    let _report = ReportOnPanic(|| eprintln!("{text}\n{program}"));
    for &[n, m] in samples {
        let mut expected: HashMap<Call, Vec<i64>> = HashMap::new();
        for (statement, domain) in domains.iter().enumerate() {
            let points = (-REACH..=REACH).flat_map(|i| (-REACH..=REACH).map(move |j| [n, m, i, j]));
            for point in points.filter(|point| domain.holds(point)) {
                expected.insert((format!("S{statement}"), point[2..].to_vec()), time(statement, &point));
            }
        }
        let mut now = Vec::new();
        for call in trace(&program, &[("n", n), ("m", m)]) {
            let time = expected.remove(&call).unwrap_or_else(|| panic!("{call:?} is extra with n = {n}, m = {m}"));
            assert!(now <= time, "{call:?} is late with n = {n}, m = {m}");
            now = time;
        }
        assert!(expected.is_empty(), "{:?} is missing with n = {n}, m = {m}", expected.keys().next());
    }
    program.to_string()
}

struct ReportOnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for ReportOnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

fn check_random_tree(rng: &mut Rng, wild: bool) {
    let count = rng.usize(1..=if wild { 2 } else { 4 });
    let domains: Vec<Formula> = (0..count).map(|_| Formula::domain(rng, wild)).collect();
    let tree = Tree::random(rng, count, 0, 3, wild);
    let (context, samples) = CONTEXTS[rng.usize(..CONTEXTS.len())];
    check_tree(&tree, &domains, context, &samples);
}

fn check_tree(tree: &Tree, domains: &[Formula], context: &str, samples: &[[i64; 2]]) {
    let domain = join(domains.iter().enumerate().map(|(at, domain)| format!("S{at}[i, j] : {domain}")), "; ");
    let text = format!(
        "{{ domain: \"[n, m] -> {{ {domain} }}\",\nchild: {{ context: \"[n, m] -> {{ [] : {context} }}\"{} }} }}",
        tree.yaml()
    );
    check(&text, samples, domains, |statement, point| tree.time(statement, point));
}

#[test]
fn trees_with_several_statements() {
    for_seeds(200, |rng| check_random_tree(rng, false));
}

#[test]
fn trees_with_strides_floors_and_unions() {
    for_seeds(200, |rng| check_random_tree(rng, true));
}

#[test]
fn maps_with_options() {
    for_seeds(200, |rng| {
        let (wild, size) = (rng.u8(..3) == 0, rng.usize(1..=3));
        let count = rng.usize(1..=if wild { 2 } else { 3 });
        let domains: Vec<Formula> = (0..count).map(|_| Formula::domain(rng, wild)).collect();
        let members: Vec<Vec<Term>> = (0..size).map(|_| member(rng, count, wild)).collect();
        let maps = domains.iter().enumerate().map(|(at, domain)| {
            format!("S{at}[i, j] -> [{}] : {domain}", join(members.iter().map(|terms| &terms[at]), ", "))
        });
        let options = (0..rng.usize(..3)).map(|_| {
            let depth = rng.usize(..size);
            let option = match loop_type(rng, depth + 1 == size) {
                "" => format!("separation_class[[{depth}] -> [0]]"),
                loop_type => format!("{loop_type}[{depth}]"),
            };
            let condition = if rng.bool() { region(rng, size) } else { "0 = 0".into() };
            format!("{} -> {option} : {condition}", times(0..size))
        });
        let (maps, options) = (join(maps, "; "), join(options, "; "));
        let (context, samples) = CONTEXTS[rng.usize(..CONTEXTS.len())];
        let text = format!("[n, m] -> {{ {maps} }}\n[n, m] -> {{ : {context} }}\n[n, m] -> {{ {options} }}");
        check(&text, &samples, &domains, |at, point| members.iter().map(|terms| terms[at].at(point)).collect());
    });
}

#[test]
fn atomic_calls_each_statement_once_and_unroll_leaves_no_loop() {
    for_seeds(100, |rng| {
        let (wild, unroll) = (rng.bool(), rng.u8(..4) == 0);
        let domains = [Formula::domain(rng, wild), Formula::domain(rng, wild)];
        let first = member(rng, 2, wild && !unroll);
        let maps = (0..2).map(|at| format!("S{at}[i, j] -> [{}, i, j] : {}", first[at], domains[at]));
        let (maps, (context, samples)) = (join(maps, "; "), CONTEXTS[rng.usize(..CONTEXTS.len())]);
        let option = if unroll { "unroll" } else { "atomic" };
        let text = format!("[n, m] -> {{ {maps} }} [n, m] -> {{ : {context} }} {{ [a, b, c] -> {option}[x] }}");
        let code = check(&text, &samples, &domains, |at, point| vec![first[at].at(point), point[2], point[3]]);
        let limits: &[(&str, usize)] = if unroll { &[("for (", 0)] } else { &[("S0(", 1), ("S1(", 1)] };
        assert!(limits.iter().all(|(part, most)| code.matches(part).count() <= *most), "{text}\n{code}");
    });
}

/// What a loop optimiser asks for: skewed and shifted statements fused in tiles, in wavefronts, with no context.
#[test]
fn tiled_bands() {
    for_seeds(150, |rng| {
        let count = rng.usize(1..=3);
        let domains: Vec<Formula> = (0..count).map(|_| Formula::domain(rng, false)).collect();
        let shifted = |rng: &mut Rng| {
            let shared = Term::affine(rng, false);
            (0..count).map(|_| shared.clone().spread(1, rng.i64(0..=2))).collect::<Vec<Term>>()
        };
        let (points, size) = (vec![shifted(rng), shifted(rng)], rng.i64(2..=5));
        let mut tiles: Vec<Vec<Term>> =
            points.iter().map(|terms| terms.iter().map(|term| term.clone().tile(1, size)).collect()).collect();
        if rng.bool() {
            tiles[0] = tiles[0].iter().zip(&tiles[1]).map(|(first, second)| first.wavefront(second)).collect();
        }
        let isolate = if rng.bool() { format!("isolate[[] -> [t0, t1]] : {}", region(rng, 2)) } else { String::new() };
        let sides = (0..count).map(|_| Term::constant(rng.i64(-1..=0))).collect();
        let body = Tree::Sequence(sides, Box::new([Tree::Leaf, Tree::Leaf]));
        let tree = Tree::Band(tiles, isolate, Box::new(Tree::Band(points, "separate[x]".into(), Box::new(body))));
        check_tree(&tree, &domains, "0 = 0", &CONTEXTS[0].1);
    });
}
