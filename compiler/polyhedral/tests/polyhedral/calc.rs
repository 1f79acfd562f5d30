//! The calculator.

use skewer_polyhedral::{Budget, Command};

fn run(text: &str) -> String {
    Command::Calc.run(text, &Budget::default()).unwrap_or_else(|error| error.to_string())
}

#[test]
fn each_operator() {
    let prelude = "s := { [i] : 0 <= i <= 9 }; next := { [i] -> [i + 1] };";
    for (expression, value) in [
        ("next(s) - s", "{ [10] }"),
        ("coalesce (s + next(s))", "{ [i0] : 0 <= i0 <= 10 }"),
        ("s * next^-1(s) * next(s)", "{ [i0] : 1 <= i0 <= 8 }"),
        ("next . next * { [0] }", "{ [0] -> [2] }"),
        ("next * s - { [1:] }", "{ [0] -> [1] }"),
        ("s % { [i] : i > 4 }", "{ [i0] : i0 <= 9 }"),
        ("lexmin s -> lexmax s", "{ [0] -> [9] }"),
        ("deltas next", "{ [1] }"),
        ("range (next * s) = next(s); domain next > s; s < s; is_empty s", "true\ntrue\nfalse\nfalse"),
        ("params [n] -> { [i] : 0 <= i < n }", "[n] -> { : n >= 1 }"),
        ("sample { [i] : 12 < 5i < 18 }", "{ [3] }"),
        ("convex_hull { [0]; [5] }", "{ [i0] : 0 <= i0 <= 5 }"),
        ("affine_hull { [0, 1]; [2, 5] }", "{ [i0, 2i0 + 1] }"),
        ("complement s", "{ [i0] : i0 <= -1; [i0] : i0 >= 10 }"),
        ("unwrap wrap next = next", "true"),
    ] {
        assert_eq!(run(&format!("{prelude} {expression}")), format!("{value}\n"), "{expression}");
    }
}

#[test]
fn errors_are_located() {
    assert_eq!(run("{ [0] };\nlexmin { [i] }"), "2:1: the lexicographic minimum is unbounded");
    assert_eq!(run("{ [0] } + t"), "1:11: `t` has no value");
    assert_eq!(run("is_empty { } + { }"), "1:14: expected a set or a map, found a truth value");
    assert_eq!(run("{ } { }"), "1:5: expected `;`, found `{`");
    assert!(run(&"(".repeat(50_000)).contains("nests more than"));
}

#[test]
fn repeated_doubling_ends_in_an_error() {
    let repeated = |start: &str, step: &str| run(&format!("s := {start}; {} s", format!("s := {step};").repeat(80)));
    assert!(repeated("{ [] }", "wrap (s -> s)").contains("a tuple has more than"));
    assert!(repeated("{ [i] -> [j] }", "domain_map s").contains("a tuple has more than"));
    assert_eq!(repeated("{ [i] -> [3i] }", "s . s"), "the work budget ran out");
    assert_eq!(repeated("{ [i] -> [floor(i / 3)] }", "s . s"), "the work budget ran out");
}
