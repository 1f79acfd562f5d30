//! Dataflow, against replaying the accesses in order.

use std::collections::BTreeSet;

use fastrand::Rng;
use skewer_polyhedral::{Accesses, Budget, Command, Flow, ScheduleTree, UnionMap};

use crate::for_seeds;

/// `constant + a * i + b * j + c * n`, divided by the last entry and rounded down.
#[derive(Clone, Copy)]
struct Form([i64; 5]);

impl Form {
    fn random(rng: &mut Rng) -> Form {
        match rng.u8(..8) {
            0..2 => Form([0, 1, 0, 0, 1]),
            2..4 => Form([0, 0, 1, 0, 1]),
            4 => Form([rng.i64(0..2), 0, 0, 0, 1]),
            5 => Form([rng.i64(-1..=1), rng.i64(-2..=2), rng.i64(-2..=2), 0, rng.i64(1..=3)]),
            _ => Form([rng.i64(-1..=1), rng.i64(-1..=1), rng.i64(-1..=1), rng.i64(0..4) / 3, 1]),
        }
    }

    fn value(&self, [i, j, n]: [i64; 3]) -> i64 {
        let [constant, a, b, c, divisor] = self.0;
        (constant + a * i + b * j + c * n).div_euclid(divisor)
    }

    fn text(&self) -> String {
        let [constant, a, b, c, divisor] = self.0;
        format!("floor(({constant} + {a}i + {b}j + {c}n) / {divisor})")
    }
}

/// Runs over `0 <= i, j < n` where its guard is not negative, at the time `[outer, first, inner, second]`.
struct Statement {
    guard: Form,
    outer: i64,
    first: Form,
    inner: i64,
    second: Form,
    /// Sinks, must sources, may sources and kills.
    accesses: [Vec<Form>; 4],
}

struct Program(Vec<Statement>);

impl Program {
    fn random(rng: &mut Rng) -> Program {
        let statement = |rng: &mut Rng| {
            let is_plain = rng.bool();
            Statement {
                guard: if rng.bool() { Form([0, 0, 0, 0, 1]) } else { Form::random(rng) },
                outer: rng.i64(0..2),
                first: if is_plain { Form([0, 1, 0, 0, 1]) } else { Form::random(rng) },
                inner: rng.i64(0..2),
                second: if is_plain { Form([0, 0, 1, 0, 1]) } else { Form::random(rng) },
                accesses: [2, 2, 5, 8].map(|odds| {
                    let count = (0..2).filter(|_| rng.u8(..odds) == 0).count();
                    (0..count).map(|_| Form::random(rng)).collect()
                }),
            }
        };
        Program((0..rng.usize(1..=3)).map(|_| statement(rng)).collect())
    }

    /// `{ Sk[i, j] tail; ... }` for each tail of each statement.
    fn union(&self, tails: impl Fn(&Statement) -> Vec<String>) -> String {
        let clauses = self.0.iter().enumerate().flat_map(|(index, statement)| {
            tails(statement).into_iter().map(move |tail| format!("S{index}[i, j] {tail}"))
        });
        format!("{{ {} }}", clauses.collect::<Vec<_>>().join("; "))
    }

    fn accesses(&self) -> Accesses {
        let [sinks, must_sources, may_sources, kills] = [0, 1, 2, 3].map(|role| {
            let tails = |statement: &Statement| {
                statement.accesses[role].iter().map(|at| format!("-> A[{}]", at.text())).collect()
            };
            format!("[n] -> {}", self.union(tails)).parse().unwrap()
        });
        Accesses { sinks, must_sources, may_sources, kills }
    }

    fn schedule_map(&self) -> UnionMap {
        let tail = |own: &Statement| {
            let time = format!("{}, {}, {}, {}", own.outer, own.first.text(), own.inner, own.second.text());
            vec![format!("-> [{time}] : 0 <= i, j < n and {} >= 0", own.guard.text())]
        };
        format!("[n] -> {}", self.union(tail)).parse().unwrap()
    }

    fn schedule_tree(&self) -> ScheduleTree {
        let branch = |chosen: &dyn Fn(&Statement) -> bool, member: fn(&Statement) -> Form, child: &str| {
            let filter = self.union(|own| chosen(own).then(String::new).into_iter().collect());
            let band = self.union(|own| vec![format!("-> [({})]", member(own).text())]);
            format!("{{ filter: \"{filter}\", child: {{ schedule: \"[n] -> [{band}]\"{child} }} }}")
        };
        let nest = |outer: i64| {
            let body =
                [0, 1].map(|inner| branch(&|own| own.outer == outer && own.inner == inner, |own| own.second, ""));
            branch(
                &|own| own.outer == outer,
                |own| own.first,
                &format!(", child: {{ sequence: [ {} ] }}", body.join(", ")),
            )
        };
        let domain = self.union(|own| vec![format!(": 0 <= i, j < n and {} >= 0", own.guard.text())]);
        format!("{{ domain: \"[n] -> {domain}\", child: {{ sequence: [ {}, {} ] }} }}", nest(0), nest(1))
            .parse()
            .unwrap()
    }

    /// Each access with the given role, as its time, its instance and its element.
    fn events(&self, role: usize, n: i64) -> Vec<([i64; 4], String, i64)> {
        let mut events = Vec::new();
        for (index, own) in self.0.iter().enumerate() {
            for at in (0..n * n).map(|cell| [cell / n, cell % n, n]).filter(|&at| own.guard.value(at) >= 0) {
                let time = [own.outer, own.first.value(at), own.inner, own.second.value(at)];
                let instance = format!("S{index}[{}, {}]", at[0], at[1]);
                events.extend(own.accesses[role].iter().map(|element| (time, instance.clone(), element.value(at))));
            }
        }
        events
    }

    /// The pairs of the four relations of a `Flow`.
    fn replay(&self, n: i64) -> [BTreeSet<String>; 4] {
        let [sinks, musts, mays, kills] = [0, 1, 2, 3].map(|role| self.events(role, n));
        let [mut must, mut may, mut must_none, mut may_none] = <[BTreeSet<String>; 4]>::default();
        for (now, sink, element) in &sinks {
            let earlier = |events: &[([i64; 4], String, i64)]| -> Vec<([i64; 4], String)> {
                events
                    .iter()
                    .filter(|(time, _, own)| time < now && own == element)
                    .map(|(time, name, _)| (*time, name.clone()))
                    .collect()
            };
            let (musts, mays, kills) = (earlier(&musts), earlier(&mays), earlier(&kills));
            let last = musts.iter().chain(&kills).map(|(time, _)| *time).max();
            let live = |events: &[([i64; 4], String)]| -> BTreeSet<String> {
                events
                    .iter()
                    .filter(|(time, _)| Some(*time) >= last)
                    .map(|(_, name)| format!("{name} -> {sink}"))
                    .collect()
            };
            let sources = &live(&musts) | &live(&mays);
            if (&sources | &live(&kills)).len() == 1 {
                must.extend(live(&musts));
            }
            may.extend(sources);
            may_none.extend(last.is_none().then(|| format!("{sink} -> A[{element}]")));
            must_none.extend((last.is_none() && mays.is_empty()).then(|| format!("{sink} -> A[{element}]")));
        }
        [must, may, must_none, may_none]
    }
}

fn assert_replays(program: &Program, flow: &Flow, n: i64) {
    let (budget, size) = (&Budget::default(), format!("[n] -> {{ : n = {n} }}").parse().unwrap());
    let found = [&flow.must_dependence, &flow.may_dependence, &flow.must_no_source, &flow.may_no_source];
    for (index, (found, pairs)) in found.into_iter().zip(program.replay(n)).enumerate() {
        let expected: UnionMap = format!("{{ {} }}", Vec::from_iter(pairs).join("; ")).parse().unwrap();
        let [found, expected] = [found, &expected].map(|union| union.intersect_params(&size, budget).unwrap());
        let what = || format!("{:?}\n{}", program.accesses(), program.schedule_map());
        assert!(found.is_equal(&expected, budget).unwrap(), "{}\nrelation {index} is {found}\nnot {expected}", what());
    }
}

#[test]
fn dependences_agree_with_a_replay() {
    for_seeds(100, |rng| {
        let (budget, program) = (&Budget::default(), Program::random(rng));
        let accesses = program.accesses();
        assert_replays(&program, &accesses.flow(&program.schedule_tree(), budget).unwrap(), 4);
        assert_replays(&program, &accesses.flow_under_map(&program.schedule_map(), budget).unwrap(), rng.i64(1..=3));
    });
}

#[test]
fn the_text_form_names_the_element() {
    let text = "sink: '[n] -> { S[i] -> A[i - 1] }'\nmust_source: { S[i] -> A[i] }\n\
                schedule_map: '[n] -> { S[i] -> [i] : 0 <= i < n }'"
        .replace('\'', "\"");
    let expected = "must_dependence: '[n] -> { S[i0] -> [S[i0 + 1] -> A[i0]] : 0 <= i0 <= n - 2 }'\n\
                    may_dependence: '[n] -> { S[i0] -> [S[i0 + 1] -> A[i0]] : 0 <= i0 <= n - 2 }'\n\
                    must_no_source: '[n] -> { S[0] -> A[-1] : n >= 1 }'\n\
                    may_no_source: '[n] -> { S[0] -> A[-1] : n >= 1 }'\n";
    assert_eq!(Command::Flow.run(&text, &Budget::default()), Ok(expected.replace('\'', "\"")));
}

#[test]
fn bad_input_is_located() {
    let error = |text: &str| Command::Flow.run(text, &Budget::default()).unwrap_err().to_string();
    assert_eq!(error("sink: { S[] -> A[] }"), "1:1: expected exactly one of `schedule` and `schedule_map`");
    assert_eq!(error("sink: { S[] }\nschedule_map: { S[] -> [] }"), "1:7: expected a relation, found a set");
    assert!(error("sink: { S[] -> A[] }\nschedule_map: { S[] -> [0:1] }").starts_with("2:15: the map on"));
}

#[test]
fn work_grows_with_the_length_of_a_chain_and_not_its_square() {
    let work = |length: usize| {
        let union = |tail: fn(usize) -> String| -> UnionMap {
            let clauses: Vec<String> = (0..length).map(|index| format!("S{index}[i] -> {}", tail(index))).collect();
            format!("{{ {} }}", clauses.join("; ")).parse().unwrap()
        };
        let accesses =
            Accesses { sinks: union(|_| "A[i]".into()), must_sources: union(|_| "A[i]".into()), ..Accesses::default() };
        let budget = Budget::new(u64::MAX);
        let flow = accesses.flow_under_map(&union(|index| format!("[{index}, i] : 0 <= i < 9")), &budget).unwrap();
        assert_eq!(flow.must_dependence.maps().len(), length - 1);
        budget.spent()
    };
    assert!(work(200) < 6 * work(50));
}
