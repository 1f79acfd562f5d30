use proptest::prelude::*;

use super::*;

const LASTS: Lasts = [3, 2, 0, 0, 0, 0, 0, 0];

fn values() -> impl Strategy<Value = Value> {
    let form = (-128..128i64, -9..9i64, -9..9i64, 0..5i64, 0..3i64, 0..3);
    form.prop_map(|(base, first, second, step, width, kind)| {
        let slopes = [first, second, 0, 0, 0, 0, 0, 0];
        if kind == 0 { Known(base / 16) } else { Value::fitted(Some(Form { base, slopes, step, width }), 8, &LASTS) }
    })
}

/// The members of `value` when the counters are `x` and `y`.
fn members(value: &Value, x: i64, y: i64) -> Vec<i64> {
    let form = value.form().expect("eight bits have bounds");
    (0..=form.width).map(|slack| form.base + form.slopes[0] * x + form.slopes[1] * y + form.step * slack).collect()
}

fn step(code: Code, bits: u8, tag: u16, number: i64) -> Step {
    Step { code, bits, tag, operands: [0; 3], number }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), cases: 1500, ..Default::default() })]

    #[test]
    fn a_result_holds_what_the_machine_computes(a in values(), b in values(), x in 0..=3i64, y in 0..=2i64) {
        use Code::*;
        for code in [Add, Subtract, Multiply, ShiftLeft, ShiftRight, Divide, Remainder, And, Or, Xor, Equal, Less] {
            let step = step(code, if matches!(code, Equal | Less) { 1 } else { 8 }, 0, 0);
            let results = members(&bound(&step, [&a, &b, &a], &LASTS), x, y);
            for &left in members(&a, x, y).iter().take(5) {
                for &right in members(&b, x, y).iter().take(5) {
                    prop_assert!(compute(&step, left, right).is_none_or(|result| results.contains(&result)), "{code:?}");
                }
            }
        }
        let either = Value::fitted(None, 1, &LASTS);
        let results = members(&bound(&step(Select, 8, 0, 0), [&either, &a, &b], &LASTS), x, y);
        prop_assert!(members(&a, x, y).iter().chain(&members(&b, x, y)).all(|each| results.contains(each)));
    }

    #[test]
    fn a_count_holds_that_of_running_the_loop(
        start in values(), limit in values(), growth in -5..6i8, is_unsigned: bool, x in 0..=3i64, y in 0..=2i64,
    ) {
        for test in [Test::Less, Test::AtMost, Test::Greater, Test::AtLeast, Test::Differs] {
            let step = step(Code::Count, 8, test as u16, is_unsigned.into());
            let counts = count(&step, [&start, &limit, &Known(growth.into())], &LASTS);
            let Some([low, high]) = counts.bounds(&LASTS) else { continue };
            let read = |number: i8| if is_unsigned { i64::from(number as u8) } else { number.into() };
            let limit = read(members(&limit, x, y)[0] as i8);
            let variable = std::iter::successors(Some(members(&start, x, y)[0] as i8), |it| Some(it.wrapping_add(growth)));
            let passes = variable.map(read).take(1000).take_while(|&it| match test {
                Test::Less => it < limit,
                Test::AtMost => it <= limit,
                Test::Greater => it > limit,
                Test::AtLeast => it >= limit,
                Test::Differs => it != limit,
            });
            prop_assert!((low..=high).contains(&(passes.count() as i64)), "{test:?}");
        }
    }
}
