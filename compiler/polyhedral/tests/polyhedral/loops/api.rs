//! What callers of the library rely on, beyond the order of the instances.

use skewer_polyhedral::codegen::{Expr, For, Generator, Node, Program};
use skewer_polyhedral::{Budget, Command, Error, ScheduleTree};

use super::interpreter::trace;

fn generate(generator: &Generator, tree: &str) -> Result<Program, Error> {
    generator.tree(&tree.parse::<ScheduleTree>()?, &Budget::default())
}

fn calls(text: &str, n: i64) -> String {
    let calls = trace(&generate(&Generator::default(), text).unwrap(), &[("n", n)]);
    calls.iter().map(|(name, arguments)| format!("{name}{arguments:?}")).collect::<Vec<_>>().join(" ")
}

const TILED: &str = r#"
domain: "[n] -> { S[i, j] : 0 <= i < n and 0 <= j <= i }"
child:
  schedule: "[{ S[i, j] -> [floor(i/32)] }, { S[i, j] -> [7] }]"
  coincident: [1, 0]
  child:
    mark: "point"
    child:
      schedule: "[{ S[i, j] -> [i] }]"
"#;

#[test]
fn loops_name_their_band_members() {
    let program = generate(&Generator::default(), TILED).unwrap();
    let [Node::For(For { depth: 0, coincident: true, body, .. })] = &program.body[..] else { panic!("{program}") };
    let [Node::Mark { name, body }] = &body[..] else { panic!("{program}") };
    let [Node::For(For { depth: 2, coincident: false, upper, body, .. })] = &body[..] else { panic!("{program}") };
    let [Node::For(For { depth: 3, body, .. })] = &body[..] else { panic!("{program}") };
    assert_eq!((&**name, upper.len()), ("point", 2));
    assert_eq!(body[..], [Node::Call { statement: "S".into(), arguments: vec![Expr::Iterator(2), Expr::Iterator(3)] }]);
}

#[test]
fn the_context_is_assumed() {
    let mut generator = Generator::default();
    generator.context = Some("[n] -> { : n > 0 and n mod 32 = 0 }".parse().unwrap());
    let code = generate(&generator, TILED).unwrap().to_string();
    assert!(code.contains("c2 <= 32 * c0 + 31;") && !code.contains("floord"), "{code}");
}

#[test]
fn endless_loops_have_to_be_allowed() {
    let tree = r#"{ domain: "{ S[i] : i >= 3 }", child: { schedule: "[{ S[i] -> [i] }]" } }"#;
    let message = "the loop at depth 0 around S has no upper bound";
    assert_eq!(generate(&Generator::default(), tree), Err(Error::Unbounded(message.into())));
    let mut endless = Generator::default();
    endless.allow_endless = true;
    let program = generate(&endless, tree).unwrap();
    assert_eq!(program.to_string(), "for (int c0 = 3; 1; c0 += 1)\n  S(c0);\n");
}

#[test]
fn an_unbounded_set_with_no_integer_point_is_no_error() {
    let text = "{ S[i, x, y] -> [i] : 27 <= 11x + 13y <= 45 and -10 <= 7x - 9y <= 4 }";
    assert_eq!(Command::Codegen.run(text, &Budget::default()), Ok(String::new()));
}

#[test]
fn the_budget_stops_it() {
    let tree: ScheduleTree = TILED.parse().unwrap();
    assert_eq!(Generator::default().tree(&tree, &Budget::new(20)), Err(Error::OutOfBudget));
}

#[test]
fn extensions_run_only_where_the_outer_schedule_has_instances() {
    let tree = r#"
domain: "[n] -> { S[i] : 0 <= i < n and i mod 3 != 1 }"
child:
  schedule: "[{ S[i] -> [i] }]"
  child:
    extension: "{ [t] -> Load[t, k] : 0 <= k <= 1 and k <= t }"
    child:
      sequence:
      - filter: "{ Load[t, k] }"
        child:
          schedule: "[{ Load[t, k] -> [-k] }]"
      - filter: "{ S[i] }"
"#;
    assert_eq!(calls(tree, 3), "Load[0, 0] S[0] Load[2, 1] Load[2, 0] S[2]");
    assert_eq!(calls(tree, 0), "");
}

#[test]
fn piecewise_schedules() {
    let tree = r#"{ domain: "[n] -> { S[i] : 0 <= i < n }",
        child: { schedule: "[{ S[i] -> [(i)] : i < 2; S[i] -> [(-i)] : i >= 2 }]", options: "{ atomic[x] }" } }"#;
    assert_eq!(calls(tree, 4), "S[3] S[2] S[0] S[1]");
}

#[test]
fn a_context_under_a_filter_does_not_remove_its_guard() {
    let tree = r#"{ domain: "[n] -> { S[] }",
        child: { filter: "[n] -> { S[] : n > 4 }", child: { context: "[n] -> { [] : n > 4 }" } } }"#;
    assert_eq!([calls(tree, 4), calls(tree, 5)], ["", "S[]"]);
}

#[test]
fn huge_coefficients_stay_exact() {
    let tree = r#"{ domain: "[n] -> { S[i] : 0 <= i <= 3 and 4000000000000000i <= n + 7999999999999999 }",
        child: { schedule: "[{ S[i] -> [1000000000000000000000000i] }]" } }"#;
    assert_eq!([calls(tree, 0), calls(tree, 1)], ["S[0] S[1]", "S[0] S[1] S[2]"]);
}

/// A bound that a guard makes slack, and the guard that this bound then seems to imply, must not both be dropped.
#[test]
fn a_slack_bound_and_its_guard_do_not_cancel() {
    let tree = r#"
domain: "[n, m] -> { S0[i, j] : 0 <= i <= 4 and 1 <= j <= 2;
  S1[i, j] : -1 <= i <= m - 2 and -1 <= j <= 5 and j <= n + i + 2 and 2i + j >= 0;
  S2[i, j] : 1 <= i <= n and -2 <= j < m }"
child:
  context: "[n, m] -> { [] : 0 <= m <= n <= 8 and (n + m) mod 2 = 0 }"
  child:
    schedule: "[n, m] -> [
      { S0[i, j] -> [floor((i + j)/3)]; S1[i, j] -> [floor((1 + i + j)/3)]; S2[i, j] -> [floor((1 + i + j)/3)] },
      { S0[i, j] -> [2 - n + m]; S1[i, j] -> [3*floor((1 + 2i - j)/3)]; S2[i, j] -> [1 + 2j] }]"
    options: "{ atomic[0]; unroll[1] }"
    child:
      schedule: "[n, m] -> [{ S0[i, j] -> [3 + 3n - 3i + 3j]; S1[i, j] -> [3n - 3i + 3j]; S2[i, j] -> [3 + 3n - 3i + 3j] }]"
      options: "{ separate[0] }"
"#;
    let calls = trace(&generate(&Generator::default(), tree).unwrap(), &[("n", 8), ("m", 6)]);
    let mut found: Vec<Vec<i64>> = calls.into_iter().filter(|call| call.0 == "S1").map(|call| call.1).collect();
    found.sort();
    let square = (-1..=4).flat_map(|i| (-1..=5).map(move |j| vec![i, j]));
    assert_eq!(found, square.filter(|point| 2 * point[0] + point[1] >= 0).collect::<Vec<_>>());
}

#[test]
fn the_deepest_nest_fits_a_thread_and_a_deeper_one_is_refused() {
    let nest = |depth: usize| {
        let names = (0..depth).map(|at| format!("i{at}")).collect::<Vec<_>>().join(", ");
        Command::Codegen.run(&format!("{{ S[{names}] -> [] : 0 <= {names} <= 1 }}"), &Budget::default())
    };
    assert_eq!(nest(128).unwrap().matches("for (").count(), 128);
    assert_eq!(nest(129), Err(Error::invalid("the loops would have more than 128 dimensions")));
}
