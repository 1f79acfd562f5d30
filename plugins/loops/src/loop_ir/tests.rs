//! Checks the reasoning about generated loops against running them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rustc_hash::FxHashMap;

use super::code::{Call, Code, Function, Loop};
use super::window::{self, Window};
use crate::constraints;
use crate::linear::{Linear, Test, Var};

const DEPTH: usize = 3;

type Counters = FxHashMap<Var, i64>;

fn value(linear: &Linear, counters: &Counters) -> i64 {
    linear.substitute(&|var| Some(counters[&var].into())).as_constant().unwrap()
}

fn run(block: &[Code], counters: &mut Counters, trace: &mut Vec<(usize, Vec<i64>)>) {
    for code in block {
        match code {
            Code::Call(call) => trace
                .push((call.statement.index(), call.coordinates.iter().map(|part| value(part, counters)).collect())),
            Code::Marked(_, body) => run(body, counters, trace),
            Code::If { test, then, otherwise } => {
                let holds = test.leaves().iter().all(|part| value(part, counters) >= 0);
                run(if holds { then } else { otherwise }, counters, trace);
            }
            Code::Loop(the_loop) => {
                let (low, high) = the_loop.range();
                for counter in value(&low, counters)..=value(&high, counters) {
                    counters.insert(the_loop.var, counter);
                    run(&the_loop.body, counters, trace);
                }
            }
        }
    }
}

fn trace(block: &[Code]) -> Vec<(usize, Vec<i64>)> {
    let mut trace = Vec::new();
    run(block, &mut Counters::default(), &mut trace);
    trace
}

/// A function of the first `depth` counters, at times with a quotient.
fn linear(depth: usize) -> impl Strategy<Value = Linear> {
    (prop::collection::vec(-2..=2i64, depth), -4..=4i64, prop::sample::select(vec![1, 1, 1, 2, 3])).prop_map(
        |(factors, constant, divisor)| {
            (factors.iter().enumerate().map(|(dim, &factor)| Linear::dim(dim) * factor).sum::<Linear>() + constant)
                .floor_div(divisor)
        },
    )
}

fn block(depth: usize) -> BoxedStrategy<Vec<Code>> {
    let call = (0..2usize, prop::collection::vec(linear(depth), 2))
        .prop_map(|(statement, coordinates)| Code::Call(Call { statement: statement.into(), coordinates }));
    if depth == DEPTH {
        return prop::collection::vec(call, 1..3).boxed();
    }
    let the_loop = move || {
        (linear(depth), linear(depth), block(depth + 1)).prop_map(move |(low, high, body)| {
            Code::Loop(Loop {
                var: Var::Dim(depth as u32),
                lower: vec![low - 2, (-5).into()],
                upper: vec![high + 2, 5.into()],
                is_independent: false,
                lanes: 1,
                body,
            })
        })
    };
    let branch = (linear(depth), the_loop(), prop::option::of(the_loop())).prop_map(|(test, then, otherwise)| {
        Code::If { test: Test::all([test]), then: vec![then], otherwise: otherwise.into_iter().collect() }
    });
    prop::collection::vec(prop_oneof![3 => the_loop(), 1 => branch, 1 => call], 1..3).boxed()
}

fn member() -> impl Strategy<Value = Function> {
    prop::collection::vec(linear(2).prop_map(Some), 2).prop_map(|each| Function(each.into()))
}

fn member_at(member: &Function, (statement, point): &(usize, Vec<i64>)) -> i64 {
    member
        .at(&Call { statement: (*statement).into(), coordinates: point.iter().map(|&part| part.into()).collect() })
        .constant
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_window_keeps_just_its_instances_in_order(code in block(0), outer in member(), inner in member(), low in -4..3i64) {
        let windows = [&outer, &inner].map(|member| Window { member: member.clone(), low: low.into(), high: (low + 5).into() });
        let is_inside = |member: &Function, instance: &(usize, Vec<i64>)| (low..=low + 5).contains(&member_at(member, instance));
        let mut expected = trace(&code);
        expected.retain(|instance| is_inside(&outer, instance));

        let (least, greatest) = window::range(&window::paths(&code), &inner, &windows[..1]);
        let range = value(&least, &Counters::default())..=value(&greatest, &Counters::default());
        prop_assert!(expected.iter().all(|instance| range.contains(&member_at(&inner, instance))));

        expected.retain(|instance| is_inside(&inner, instance));
        prop_assert_eq!(trace(&window::confine(&code, &windows)), expected);
    }

    #[test]
    fn infeasibility_agrees_with_enumeration(given in prop::collection::vec(linear(2), 1..5)) {
        let square = (0..2).flat_map(|dim| [Linear::dim(dim) + 4, -Linear::dim(dim) + 4]);
        let holds = |point: [i64; 2]| given.iter().all(|part| part.at(&point.map(Linear::from)).constant >= 0);
        let has_point = (-4..=4).any(|first| (-4..=4).any(|second| holds([first, second])));
        prop_assert_eq!(constraints::is_infeasible(&given.iter().cloned().chain(square).collect::<Vec<_>>()), !has_point);
    }
}
