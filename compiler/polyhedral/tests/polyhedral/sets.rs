//! Each operation on sets and maps.

use std::collections::BTreeMap;

use skewer_polyhedral::{Aff, Budget, Error, Int, Map, Optimum, UnionMap};

use crate::for_seeds;
use crate::formula::{Example, Points, assert_points, point};

fn map(text: &str) -> Map {
    text.parse().unwrap()
}

/// Far more than any of these small problems should take.
fn budget() -> Budget {
    Budget::new(20_000_000)
}

fn select(points: &Points, vars: &[usize]) -> Points {
    points.iter().map(|point| vars.iter().map(|&var| point[var]).collect()).collect()
}

#[track_caller]
fn assert_disjoint(map: &Map, points: &Points, what: &str) {
    for at in points {
        assert_eq!(map.parts().iter().filter(|part| part.contains(&point(at))).count(), 1, "{what}\ngave {map}");
    }
}

#[test]
fn parsing_and_printing_keep_the_points() {
    for_seeds(150, |rng| {
        let example = if rng.bool() { Example::set(rng, 2) } else { Example::map(rng, 1, 1) };
        assert_points(&example.map, &example.points, &example.text);
        assert_points(&map(&example.map.to_string()), &example.points, &example.map.to_string());
    });
}

#[test]
fn boolean_operations() {
    for_seeds(80, |rng| {
        let (budget, left, right) = (&budget(), Example::set(rng, 2), Example::set(rng, 2));
        let what = &format!("{}\n{}", left.text, right.text);
        assert_points(&left.map.union(&right.map).unwrap(), &(&left.points | &right.points), what);
        assert_points(&left.map.intersect(&right.map, budget).unwrap(), &(&left.points & &right.points), what);
        assert_points(&left.map.subtract(&right.map, budget).unwrap(), &(&left.points - &right.points), what);
        assert_eq!(left.map.is_subset(&right.map, budget), Ok(left.points.is_subset(&right.points)), "{what}");
        assert_eq!(left.map.is_equal(&right.map, budget), Ok(left.points == right.points), "{what}");
        assert_eq!(left.map.is_disjoint(&right.map, budget), Ok(left.points.is_disjoint(&right.points)), "{what}");
    });
}

#[test]
fn rewritings_keep_the_points() {
    for_seeds(100, |rng| {
        let (budget, Example { text, map, points }) = (&budget(), Example::set(rng, 2));
        let disjoint = map.make_disjoint(budget).unwrap();
        assert_points(&disjoint, &points, &text);
        assert_disjoint(&disjoint, &points, &text);
        for original in [&map, &disjoint] {
            let coalesced = original.coalesce(budget).unwrap();
            assert_points(&coalesced, &points, &text);
            assert!(coalesced.parts().len() <= original.parts().len(), "{text}");
        }
        assert_points(&map.detect_equalities(budget).unwrap(), &points, &text);
        let lean = map.parts().iter().map(|part| part.remove_redundant(budget).unwrap()).collect();
        assert_points(&Map::from_parts(map.space().clone(), lean), &points, &text);
    });
}

#[test]
fn emptiness_samples_and_extremes() {
    for_seeds(150, |rng| {
        let (budget, Example { text, map, points }) = (&budget(), Example::set(rng, 2));
        assert_eq!(map.is_empty(budget), Ok(points.is_empty()), "{text}");
        match map.sample(budget).unwrap() {
            Some(sample) => assert!(points.iter().any(|at| point(at) == sample), "{text}"),
            None => assert!(points.is_empty(), "{text}"),
        }
        let objective: Aff = "[n] -> { [i, j] -> [(3i - 2j + floor((n + j) / 3))] }".parse().unwrap();
        let values = || points.iter().map(|at| Int::new(3 * at[1] - 2 * at[2] + (at[0] + at[2]).div_euclid(3)));
        assert_eq!(
            map.minimize(&objective, budget),
            Ok(values().min().map_or(Optimum::Empty, Optimum::Finite)),
            "{text}"
        );
        assert_eq!(
            map.maximize(&objective, budget),
            Ok(values().max().map_or(Optimum::Empty, Optimum::Finite)),
            "{text}"
        );
    });
}

#[test]
fn projections() {
    for_seeds(60, |rng| {
        let (budget, Example { text, map, points }) = (&budget(), Example::map(rng, 1, 2));
        assert_points(&map.domain(budget).unwrap(), &select(&points, &[0, 1]), &text);
        assert_points(&map.range(budget).unwrap(), &select(&points, &[0, 2, 3]), &text);
        assert_points(&map.params(budget).unwrap(), &select(&points, &[0]), &text);
        for part in map.parts() {
            let plain = part.remove_divs(budget).unwrap();
            assert_eq!(plain.n_divs(), 0, "{text}");
            let mut inside = points.iter().map(|at| point(at)).filter(|at| part.contains(at));
            assert!(inside.all(|at| plain.contains(&at)), "{text}");
        }
    });
}

#[test]
fn relations() {
    for_seeds(50, |rng| {
        let budget = &budget();
        let (first, second, set) = (Example::map(rng, 1, 1), Example::map(rng, 1, 1), Example::set(rng, 1));
        let what = &format!("{}\n{}\n{}", first.text, second.text, set.text);
        let joined = |left: usize, right: usize, other: &Points, vars: &[usize]| -> Points {
            let pairs = first.points.iter().flat_map(|own| other.iter().map(move |other| (own, other)));
            let matching = pairs.filter(|(own, other)| own[0] == other[0] && own[left] == other[right]);
            select(&matching.map(|(own, other)| [&own[..], other].concat()).collect(), vars)
        };
        let map = &first.map;
        assert_points(&map.apply_range(&second.map, budget).unwrap(), &joined(2, 1, &second.points, &[0, 1, 5]), what);
        assert_points(&map.apply_domain(&second.map, budget).unwrap(), &joined(1, 1, &second.points, &[0, 5, 2]), what);
        assert_points(&set.map.apply(map, budget).unwrap(), &joined(1, 1, &set.points, &[0, 2]), what);
        assert_points(&map.intersect_domain(&set.map, budget).unwrap(), &joined(1, 1, &set.points, &[0, 1, 2]), what);
        assert_points(&map.intersect_range(&set.map, budget).unwrap(), &joined(2, 1, &set.points, &[0, 1, 2]), what);
        assert_points(&map.reverse(), &select(&first.points, &[0, 2, 1]), what);
        let differences = first.points.iter().map(|at| vec![at[0], at[2] - at[1]]).collect();
        assert_points(&map.deltas(budget).unwrap(), &differences, what);
        let is_function = select(&first.points, &[0, 1]).len() == first.points.len();
        assert_eq!(map.is_single_valued(budget), Ok(is_function), "{what}");
        if rng.u8(..5) == 0 {
            let product = map.range_product(&second.map, budget).unwrap();
            assert_points(&product, &joined(1, 1, &second.points, &[0, 1, 2, 5]), what);
            assert_points(&map.domain_map(), &select(&first.points, &[0, 1, 2, 1]), what);
        }
    });
}

#[test]
fn lexicographic_extremes() {
    for_seeds(100, |rng| {
        let budget = &budget();
        let Example { text, map, points } =
            if rng.u8(..3) == 0 { Example::map(rng, 1, 2) } else { Example::set(rng, 2) };
        let fixed = map.space().n_vars() - 2;
        let last_of = |points: Vec<&Vec<i64>>| -> Points {
            let best: BTreeMap<&[i64], &Vec<i64>> = points.into_iter().map(|at| (&at[..fixed], at)).collect();
            best.into_values().cloned().collect()
        };
        let (least, greatest) = (last_of(points.iter().rev().collect()), last_of(points.iter().collect()));
        assert_points(&map.lexmin(budget).expect(&text), &least, &text);
        let found = map.lexmax(budget).expect(&text);
        assert_points(&found, &greatest, &text);
        assert_disjoint(&found, &greatest, &text);
    });
}

#[test]
fn gist_agrees_within_the_context() {
    for_seeds(100, |rng| {
        let (budget, set, context) = (&budget(), Example::set(rng, 2), Example::set(rng, 2));
        let gist = set.map.gist(&context.map, budget).unwrap();
        for at in &context.points {
            assert_eq!(gist.contains(&point(at)), set.points.contains(at), "{}\n{}\nat {at:?}", set.text, context.text);
        }
    });
}

#[test]
fn hulls_contain_the_set_and_strides_hold() {
    for_seeds(80, |rng| {
        let (budget, Example { text, map, points }) = (&budget(), Example::set(rng, 2));
        for hull in [Map::affine_hull, Map::simple_hull, Map::unshifted_hull, Map::convex_hull] {
            let hull = hull(&map, budget).expect(&text);
            assert!(points.iter().all(|at| hull.contains(&point(at))), "{text}\ngave {hull}");
        }
        let mut spanned = skewer_polyhedral::Matrix::new(4);
        points.iter().for_each(|at| spanned.push(&point(&[&[1], &at[..]].concat())));
        if !points.is_empty() {
            assert_eq!(map.affine_hull(budget).unwrap().equalities().len(), 4 - spanned.rank(), "{text}");
        }
        for (part, var) in map.parts().iter().flat_map(|part| [(part, 1), (part, 2)]) {
            let Some((stride, offset)) = part.stride(var, budget).unwrap() else { continue };
            assert!((var..3).all(|later| !offset.involves(later + 1)), "{part}");
            for at in points.iter().map(|at| point(at)).filter(|at| part.contains(at)) {
                let offset = offset.evaluate(&at);
                assert!(offset.is_integer() && (&at[var] - offset.numerator).is_multiple_of(&stride), "{part}");
            }
        }
    });
}

#[test]
fn results_are_as_simple_as_expected() {
    let budget = &budget();
    let coalesced = |text: &str| map(text).coalesce(budget).unwrap().to_string();
    assert_eq!(coalesced("{ [i] : 0 <= i <= 4 or 5 <= i <= 9 or i = 10 }"), "{ [i0] : 0 <= i0 <= 10 }");
    assert_eq!(coalesced("{ [0, 0]; [1, 1] }"), "{ [i0, i0] : 0 <= i0 <= 1 }");
    assert_eq!(coalesced("{ [i] : i mod 2 = 0 or i mod 2 = 1 }"), "{ [i0] }");
    assert_eq!(coalesced("{ [0]; [2] }"), "{ [0]; [2] }");
    assert_eq!(
        map("[n] -> { [i, i] : 0 <= i <= n; [i, i + 1] : 0 <= i < n }").coalesce(budget).unwrap().parts().len(),
        1
    );

    let gist = |set: &str, context: &str| map(set).gist(&map(context), budget).unwrap().to_string();
    assert_eq!(gist("[n] -> { [i] : 0 <= i < n and n > 0 }", "{ [i] : i >= 3 }"), "[n] -> { [i0] : i0 < n }");
    assert_eq!(gist("{ [i] : i mod 2 = 0 and i >= 4 }", "{ [i] : i mod 4 = 0 and i > 0 }"), "{ [i0] }");
    assert_eq!(gist("{ [i] : i < 5 or i >= 5 }", "{ [i] : i >= 0 }"), "{ [i0] }");

    let hull = map("{ [0, 0]; [4, 0]; [0, 4] }").convex_hull(budget).unwrap();
    assert_eq!(hull.to_string(), "{ [i0, i1] : i0 >= 0 and 0 <= i1 <= -i0 + 4 }");
    assert_eq!(map("{ [0]; [7] }").simple_hull(budget).unwrap().to_string(), "{ [i0] : 0 <= i0 <= 7 }");
    let (stride, _) = map("{ [i] : i mod 4 = 1 and i mod 6 = 3 }").parts()[0].stride(0, budget).unwrap().unwrap();
    assert_eq!(stride, 12);
}

#[test]
fn unbounded_sets() {
    let budget = &budget();
    let equal = |left: &Map, right: &str| assert!(left.is_equal(&map(right), budget).unwrap(), "{left}");
    equal(&map("{ [i] : exists a, b : i = 3a + 5b and a, b >= 0 }"), "{ [0]; [3]; [5]; [6]; [i] : i >= 8 }");
    equal(&map("{ [i] : exists a, b : 2a + 3b <= i <= 3a + 5b and 7a <= 4b }"), "{ [i] }");
    equal(&map("[n] -> { [i] : i >= n and i mod 3 = 1 }").lexmin(budget).unwrap(), "[n] -> { [n + (1 - n) mod 3] }");
    assert!(matches!(map("{ [i] : i <= 0 }").lexmin(budget), Err(Error::Unbounded(_))));
    assert!(matches!(map("{ [i, j] : i = 0 and j mod 2 = 0 }").lexmax(budget), Err(Error::Unbounded(_))));
}

#[test]
fn values_beyond_a_word_stay_exact() {
    let budget = &budget();
    let scale = map("{ [i] -> [9223372036854775807 i + 1] }");
    let image = map("{ [4] }").apply(&scale.apply_range(&scale, budget).unwrap(), budget).unwrap();
    assert_eq!(image.to_string(), "{ [340282366920938463398811003173784780804] }");
}

#[test]
fn parameters_are_matched_by_name_and_spaces_by_tuple() {
    let budget = &budget();
    let both = map("[a, b] -> { S[i] : a <= i }").intersect(&map("[c, a] -> { S[i] : i <= c + a }"), budget).unwrap();
    assert_eq!(both.to_string(), "[a, b, c] -> { S[i0] : a <= i0 <= a + c }");
    assert!(matches!(map("{ S[i] }").union(&map("{ T[i] }")), Err(Error::Invalid(_))));

    let union = |text: &str| text.parse::<UnionMap>().unwrap();
    let composed = union("{ S[i] -> A[i]; T[] -> B[] }").apply_range(&union("[n] -> { A[i] -> U[i + n] }"), budget);
    assert_eq!(composed.unwrap().to_string(), "[n] -> { S[i0] -> U[n + i0] }");
    let rest = union("{ S[0:3] -> A[]; T[] -> A[] }").subtract_domain(&union("{ S[1:] }"), budget).unwrap();
    assert!(rest.is_equal(&union("{ T[] -> A[]; S[0] -> A[] }"), budget).unwrap());
}

#[test]
fn running_out_of_budget_is_an_error() {
    let hard = map("[n] -> { [i, j] : 0 <= 7i - 3j <= n and 0 <= 5i + 11j <= 2n and (i + j) mod 5 = 2 }");
    let ample = Budget::new(u64::MAX);
    let expected = hard.lexmax(&ample);
    assert_eq!(hard.lexmax(&Budget::new(ample.spent())), expected);
    assert_eq!(hard.lexmax(&Budget::new(ample.spent() - 1)), Err(Error::OutOfBudget));
}
