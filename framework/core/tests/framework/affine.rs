//! Affine expressions keep their value, whether they are parsed or built.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use skewer_framework::{AffineExpr, AffineTerm, Context, Host, Ir, Registry};

#[derive(Clone, Debug)]
enum Tree {
    Input(usize),
    Number(i64),
    Binary(Box<Tree>, &'static str, Box<Tree>),
}

const NAMES: [&str; 4] = ["i", "j", "m", "n"];

fn binary(lhs: Tree, operator: &'static str, rhs: Tree) -> Tree {
    Tree::Binary(lhs.into(), operator, rhs.into())
}

fn apply(lhs: i64, operator: &str, rhs: i64) -> i64 {
    match operator {
        "+" => lhs + rhs,
        "-" => lhs - rhs,
        "*" => lhs * rhs,
        "floordiv" => lhs.div_euclid(rhs),
        "ceildiv" => -(-lhs).div_euclid(rhs),
        _ => lhs.rem_euclid(rhs),
    }
}

impl Tree {
    fn text(&self) -> String {
        match self {
            Self::Input(place) => NAMES[*place].into(),
            Self::Number(number) => number.to_string(),
            Self::Binary(lhs, operator, rhs) => format!("({} {operator} {})", lhs.text(), rhs.text()),
        }
    }

    fn value(&self, inputs: [i64; 4]) -> i64 {
        match self {
            Self::Input(place) => inputs[*place],
            Self::Number(number) => *number,
            Self::Binary(lhs, operator, rhs) => apply(lhs.value(inputs), operator, rhs.value(inputs)),
        }
    }

    fn build<'ir>(&self, context: Context<'ir>) -> AffineExpr<'ir> {
        let (lhs, operator, rhs) = match self {
            &Self::Input(place @ ..2) => return context.affine_expr(AffineTerm::Dimension(place)),
            Self::Input(place) => return context.affine_expr(AffineTerm::Symbol(place - 2)),
            Self::Number(number) => return context.affine_expr(AffineTerm::Constant(*number)),
            Self::Binary(lhs, operator, rhs) => (lhs.build(context), *operator, rhs.build(context)),
        };
        match operator {
            "+" => lhs + rhs,
            "-" => lhs - rhs,
            "*" => lhs * rhs,
            "floordiv" => lhs.floor_div(rhs),
            "ceildiv" => lhs.ceil_div(rhs),
            _ => lhs.modulo(rhs),
        }
    }
}

fn value(expression: AffineExpr<'_>, inputs: [i64; 4]) -> i64 {
    let both = |lhs, operator, rhs| apply(value(lhs, inputs), operator, value(rhs, inputs));
    match expression.term() {
        AffineTerm::Dimension(place) => inputs[place],
        AffineTerm::Symbol(place) => inputs[2 + place],
        AffineTerm::Constant(number) => number,
        AffineTerm::Add(lhs, rhs) => both(lhs, "+", rhs),
        AffineTerm::Mul(lhs, rhs) => both(lhs, "*", rhs),
        AffineTerm::FloorDiv(lhs, rhs) => both(lhs, "floordiv", rhs),
        AffineTerm::CeilDiv(lhs, rhs) => both(lhs, "ceildiv", rhs),
        AffineTerm::Mod(lhs, rhs) => both(lhs, "mod", rhs),
    }
}

/// Random expressions, many of which look like a remainder.
fn trees() -> impl Strategy<Value = Tree> {
    let divisors = || prop_oneof![(1..5i64).prop_map(Tree::Number), (2..4usize).prop_map(Tree::Input)];
    let leaves = prop_oneof![(0..4usize).prop_map(Tree::Input), (-2..3i64).prop_map(Tree::Number)];
    leaves.prop_recursive(3, 12, 2, move |inner| {
        let scalings = prop::sample::select(&["*", "floordiv", "ceildiv", "mod"][..]);
        let signs = || prop::sample::select(&["+", "-"][..]);
        let near_remainder = |(x, q, sign, scale): (Tree, Tree, _, i64)| {
            let rounded = binary(binary(x.clone(), "floordiv", q.clone()), "*", q);
            let terms = [x, binary(rounded, "-", Tree::Number(1))];
            let [x, rest] = terms.map(|term| if scale == 1 { term } else { binary(term, "*", Tree::Number(scale)) });
            binary(binary(x, sign, rest), "floordiv", Tree::Number(scale))
        };
        prop_oneof![
            (inner.clone(), signs(), inner.clone()).prop_map(|(lhs, sign, rhs)| binary(lhs, sign, rhs)),
            (inner.clone(), scalings, divisors()).prop_map(|(lhs, operator, rhs)| binary(lhs, operator, rhs)),
            (inner, divisors(), signs(), 1..3i64).prop_map(near_remainder),
        ]
    })
}

#[test]
fn no_expression_changes_its_value() {
    let host = Host::new(&Registry::default());
    let config =
        ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) };
    proptest!(config, |(tree in trees(), inputs in [-50..50i64, -50..50, 1..9, 1..9])| {
        let mut module = host.parse(b"module {}", "in").unwrap();
        let (built, parsed) = Ir::of(&mut module).read(|root| {
            let map = root.context().parse_attr(&format!("affine_map<(i, j)[m, n] -> ({})>", tree.text()));
            let parsed = map.and_then(|map| map.as_affine_map()?.results().next());
            (value(tree.build(root.context()), inputs), parsed.map(|parsed| value(parsed, inputs)))
        });
        prop_assert_eq!(built, tree.value(inputs));
        match parsed {
            Some(parsed) => prop_assert_eq!(parsed, built),
            None => prop_assert!(host.take_diagnostics()[0].to_string().contains("to another value")),
        }
    });
}
