//! Schedule trees as text.

use skewer_polyhedral::{Error, LoopType, Node, ScheduleTree, UnionMap};

use super::oracle::budget;

const EVERY_NODE: &str = r#"# A comment.
domain: "[N] -> { A[i, j] : 0 <= i, j < N; B[] }"
child:
  context: "[N] -> { [] : N > 1 }"
  child:
    sequence:
    - filter: "{ A[i, j] }"
      child:
        schedule: "[{ A[i, j] -> [floor(i/4)] }, \
                    { A[i, j] -> [j] }]"
        permutable: 1
        coincident: [ 0, 1 ]
        options: "[N] -> { separate[0]; [isolate[] -> unroll[1]]; isolate[[] -> [a, b]] : 4a + 3 < N }"
        child:
          mark: "a \"mark\""
          child:
            extension: "{ [a, 0] -> Copy[a] }"
            child:
              set:
                - filter: { Copy[a] }
                - filter: { A[i, j] }
    - filter: "{ B[] }"
      child:
        filter: { B[] }
"#;

#[test]
fn every_kind_of_node_is_read_and_printed() {
    let first: ScheduleTree = EVERY_NODE.parse().unwrap();
    let second: ScheduleTree = first.to_string().parse().unwrap();
    for tree in [first, second] {
        let Some(Node::Band(band, mark)) = tree.root.at(&[0, 0]) else { panic!("{tree}") };
        let members: Vec<_> = band.members.iter().map(|m| (m.coincident, m.loop_type, m.isolated_loop_type)).collect();
        assert_eq!(
            members,
            [(false, LoopType::Separate, LoopType::Default), (true, LoopType::Default, LoopType::Unroll)]
        );
        let full_tiles = "[N] -> { [a, b] : 4a + 3 < N }".parse().unwrap();
        assert!(band.permutable && band.isolate.as_ref().unwrap().is_equal(&full_tiles, &budget()).unwrap());
        assert!(matches!(&**mark, Node::Mark(name, _) if &**name == "a \"mark\""));
        let times = "[N] -> { A[i, j] -> [0, floor(i/4), j, 1] : 0 <= i, j < N; B[] -> [1, 0, 0, 0];
                              Copy[a] -> [0, a, 0, 0] : 0 <= 4a < N }";
        assert!(
            tree.to_map(&budget()).unwrap().is_equal(&times.parse::<UnionMap>().unwrap(), &budget()).unwrap(),
            "{tree}"
        );
    }
}

#[test]
fn faults_are_located() {
    let band = "domain: { S[i] }\nchild:\n  schedule: \"[{ S[i] -> [i] }]\"\n";
    let cases = [
        (String::new(), (1, 1), "expected a value"),
        ("child: leaf".into(), (1, 1), "missing key `domain`"),
        ("domain: \"{ S[i] }".into(), (1, 9), "never closed"),
        ("domain: { S[i] -> T[i] }".into(), (1, 9), "expected a set"),
        ("domain: { S[i] }\nchild:\n  loop: 1".into(), (3, 3), "unknown key `loop`"),
        ("domain: { S[i] }\nchild:\n  filter: \"{ S[i] : i < }\"".into(), (3, 25), "expected"),
        ("domain: { S[i] }\nchild:\n  context: { [i] }".into(), (3, 12), "needs 0 dimensions"),
        (format!("{band}  coincident: [ 1, 1 ]"), (4, 15), "expected 1 flags"),
        (format!("{band}  permutable: 1\n  permutable: 0"), (5, 3), "repeated key"),
        (format!("{band}  options: {{ unroll[x]; atomic[0] }}"), (4, 12), "two loop types"),
        (format!("{band}  options: {{ vector[x] }}"), (4, 12), "unknown band option"),
        (format!("{band} permutable: 1"), (4, 2), "indentation"),
    ];
    for (text, place, complaint) in cases {
        let Err(Error::Parse { line, column, message }) = text.parse::<ScheduleTree>() else {
            panic!("accepted {text}")
        };
        assert!((line, column) == place && message.contains(complaint), "{line}:{column}: {message}, in {text}");
    }
}

#[test]
fn a_truncated_or_bottomless_tree_is_an_error_at_worst() {
    let accepted = (0..EVERY_NODE.len()).filter(|&end| EVERY_NODE[..end].parse::<ScheduleTree>().is_ok()).count();
    assert!(accepted < EVERY_NODE.len() / 2);
    let nested = |depth: usize| {
        format!("{{ domain: {{ S[] }}, child: {}leaf{} }}", "{ mark: m, child: ".repeat(depth), " }".repeat(depth))
    };
    assert!(nested(199).parse::<ScheduleTree>().is_ok());
    assert!(nested(100_000).parse::<ScheduleTree>().unwrap_err().to_string().contains("nested too deeply"));
}
