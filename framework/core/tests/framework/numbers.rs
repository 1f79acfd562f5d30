//! A folder's constants against Rust's own numbers.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use skewer_framework::{Context, FloatConstant, Host, IntConstant, Ir, Registry};

fn check_pairs<T: std::fmt::Debug>(values: impl Strategy<Value = T> + Clone, check: impl Fn(Context<'_>, T, T)) {
    let host = Host::new(&Registry::default());
    let mut module = host.parse(b"module {}", "empty").expect("it parses");
    let config = Config { cases: 2000, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::XorShift));
    let ir = Ir::of(&mut module);
    let outcome = runner.run(&(values.clone(), values), |(lhs, rhs)| {
        ir.read(|root| check(root.context(), lhs, rhs));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

macro_rules! integers {
    ($($test:ident: $signed:ty, $unsigned:ty;)*) => {$(
        #[test]
        fn $test() {
            let edges = prop::sample::select(vec![0, 1, -1, <$signed>::MIN, <$signed>::MAX]);
            check_pairs(prop_oneof![edges, any::<$signed>()], |context, a, b| {
                let make = |value: $signed| IntConstant::new(context.int(<$signed>::BITS), value as u128).unwrap();
                let (x, y, places) = (make(a), make(b), b as u32 % 200);
                let (ua, ub) = (a as $unsigned, b as $unsigned);
                assert_eq!(IntConstant::of(x.to_attr()), Some(x));
                assert_eq!((x.signed(), x.unsigned(), x.count_ones()), (a.into(), ua.into(), a.count_ones()));
                let wrapped = [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg()];
                assert_eq!([x + y, x - y, x * y, -x], wrapped.map(make));
                assert_eq!([x & y, x | y, x ^ y, !x], [a & b, a | b, a ^ b, !a].map(make));
                assert_eq!(x.rotate_left(places), make(a.rotate_left(places)));
                assert_eq!(x.rotate_right(places), make(a.rotate_right(places)));
                assert_eq!(x.shift_left(places), a.checked_shl(places).map(make));
                assert_eq!(x.shift_right_signed(places), a.checked_shr(places).map(make));
                assert_eq!(x.shift_right_unsigned(places), ua.checked_shr(places).map(|bits| x.with(bits)));
                assert_eq!(x.divide_signed(y), a.checked_div(b).map(|quotient| (make(quotient), make(a % b))));
                assert_eq!(x.divide_unsigned(y), ua.checked_div(ub).map(|quotient| (x.with(quotient), x.with(ua % ub))));
            });
        }
    )*};
}

integers! {
    eight_bits: i8, u8;
    sixty_four_bits: i64, u64;
    the_widest: i128, u128;
}

#[test]
fn single_precision_rounds_as_f32_does() {
    check_pairs(any::<u32>().prop_map(f32::from_bits), |context, a, b| {
        let make = |value: f32| FloatConstant::of(context.f32().bits_attr(&[value.to_bits().into()])).unwrap();
        let (x, y) = (make(a), make(b));
        for (folded, plain) in [(x + y, a + b), (x - y, a - b), (x * y, a * b), (x / y, a / b), (-x, -a)] {
            let bits = folded.to_attr().words().unwrap()[0] as u32;
            assert!(bits == plain.to_bits() || plain.is_nan() && f32::from_bits(bits).is_nan());
        }
    });
}
