//! Reading and writing isl's notation.

use skewer_polyhedral::{Budget, Error, Map, MultiUnionPwAff, Parser, UnionMap};

use crate::for_seeds;

#[test]
fn each_shorthand_means_its_long_form() {
    for (short, long) in [
        ("{ [*, 1, *] }", "{ [i, 1, j] }"),
        ("{ [i, i + 1] }", "{ [i, j] : j = i + 1 }"),
        ("{ S[i = 9, 0:3, k = 2:] }", "{ S[i, j, k] : i = 9 and 0 <= j and j <= 3 and k >= 2 }"),
        ("{ [i, j] : 0 <= i, j < 5 }", "{ [i, j] : 0 <= i && i <= 4 && 0 <= j && j <= 4 }"),
        ("{ [i] -> [[i / 2], i // 3, ceil(i / 2)] }", "{ [i] -> [floord(i, 2), floor(i / 3), ceild(i, 2)] }"),
        ("{ [i] : exists (e = [i / 4] : 4e = i) }", "{ [i] : i % 4 == 0 }"),
        ("{ [i] -> [i < 0 ? 0 : i > 2^3 ? 8 : i, i] }", "{ [i] -> [min(max(i, 0), 8), i] }"),
        ("{ [i, j] : i, j <<= 2, 3 and i, j >> 1, 7 }", "{ [1, 8:]; [2, :3] }"),
        ("{ [i] : i != 0 implies i > 5 }", "{ [0]; [i] : not (i <= 5) }"),
        ("{ [i] -> [-i mod 3, 2i mod 3, 2 * i // 3] }", "{ [i] -> [-(i mod 3), 2(i mod 3), 2 floor(i / 3)] }"),
        ("\u{feff}[n] ->\r\n { [i'] : # why\r\n i' = 2(n + 1) \\\r\n }", "[n] -> { [2n + 2] : true }"),
        ("{ A[B[i] -> [j]] -> [] : false }", "{ }"),
        ("{ [i] | i = 1 | i > 2 and i < 4 }", "{ [1]; [3] }"),
        (
            "[n = 0:9, m = n + 1, k = :m] -> { [n]; A[] }",
            "[n, m, k] -> { [n] : 0 <= n < 10 and k <= m = n + 1; A[] : 0 <= n < 10 and k <= m = n + 1 }",
        ),
        (
            "{ [(-7) // 2, -(7 // 2), -(2^2), - 2^2, -2^3, (11 // 2) * 2, 11 // (2 * 2)] }",
            "{ [-4, -3, -4, -4, -8, 10, 2] }",
        ),
    ] {
        let [short, long] =
            [short, long].map(|text| text.parse::<UnionMap>().unwrap_or_else(|e| panic!("{text}: {e}")));
        assert_eq!(short.is_equal(&long, &Budget::default()), Ok(true), "{short} and {long}");
    }
}

#[test]
fn printed_text_is_read_back_unchanged() {
    for text in [
        "[n] -> { S[i0, i1] -> A[i0 + 1] : 0 <= i0 < n and i1 >= i0 }",
        "[i0] -> { N[A[i0'] -> B[]] : (i0 + i0') mod 4 = 1 }",
        "[n] -> { : n >= 0 }",
        "{ S[i0] : false }",
    ] {
        assert_eq!(text.parse::<Map>().unwrap().to_string(), text);
    }
    let band = "[n] -> L[{ S[i0] -> [(floor(i0/4))] : i0 >= n; T[] -> [(n)] }, { S[i0] -> [(-i0)] }]";
    assert_eq!(band.parse::<MultiUnionPwAff>().unwrap().to_string(), band);
}

#[test]
fn errors_say_where_and_what() {
    for (text, message) in [
        ("{ [i] :\n  i < m }", "2:7: `m` is not a parameter or a variable"),
        ("{ [i, j] : i * j > 0 }", "1:12: this product is not affine: one factor must be a constant"),
        ("{ [i] : i mod 0 = 1 }", "1:15: the divisor must be a positive integer constant"),
        ("{ [i] : i + 1 }", "1:9: expected a condition, found an expression"),
        ("{ [i] : i > 0", "1:14: expected `;` or `}`, found the end of the input"),
        ("[n, n] -> { }", "1:5: the parameter `n` is listed twice"),
        ("{ [é] } @", "1:9: expected the end of the input, found `@`"),
    ] {
        assert_eq!(text.parse::<UnionMap>().unwrap_err().to_string(), message);
    }
}

#[test]
fn what_isl_groups_otherwise_needs_brackets() {
    for value in ["-7 // 2", "i - 7 // 2", "2 * -2^3 // 3", "-2^2", "i * -2^2", "i // 2 * 2", "floor(i / 2 * 2)"] {
        let error = format!("{{ [i] -> [{value}] }}").parse::<UnionMap>().unwrap_err();
        assert!(error.to_string().contains("needs brackets"), "{value}: {error}");
    }
}

#[test]
fn a_range_of_a_parameter_restricts_functions() {
    let band = "[n = 1:] -> [{ S[i] -> [(i)] }, [m = n] -> { S[i] -> [(m)] }]".parse::<MultiUnionPwAff>().unwrap();
    let long = "[n] -> [{ S[i] -> [(i)] : n >= 1 }, [m] -> { S[i] -> [(m)] : n >= 1 and m = n }]";
    assert_eq!(band.to_string(), long.parse::<MultiUnionPwAff>().unwrap().to_string());
}

#[test]
fn deep_nesting_is_refused() {
    for opener in ["(", "not ", "-", "[", "floor(", "exists e : ", "i / 2 / ", "i > 0 implies ", "2 * -"] {
        let error = format!("{{ [i] : {} }}", opener.repeat(50_000)).parse::<UnionMap>().unwrap_err();
        assert!(error.to_string().contains("nests more than"), "{opener}: {error}");
    }
    assert!(format!("{{ {} }}", "A[".repeat(50_000)).parse::<UnionMap>().is_err());
    assert!(format!("{{ [i] : {}i > 0{} }}", "(".repeat(95), ")".repeat(95)).parse::<UnionMap>().is_ok());
}

#[test]
fn damaged_text_gives_an_error_or_something_that_prints() {
    let originals = [
        "[n] -> { S[i, 0:n] -> A[[i] -> B[min(i, n) mod 3]] : exists (e = [i/2] : 2e <= i, n) or not i > 0; : n = 1 }",
        "[n] -> L[{ S[i] -> [(floor(i/4))] : i > n; S[i] -> [(0)] : i <= n }, { [(n)] }]",
    ];
    for_seeds(1500, |rng| {
        let mut text: Vec<u8> = originals[rng.usize(..2)].into();
        for _ in 0..rng.usize(1..3) {
            let (at, other) = (rng.usize(..text.len()), text[rng.usize(..text.len())]);
            if rng.bool() { text[at] = other } else { drop(text.drain(at..text.len().min(at + rng.usize(1..6)))) }
        }
        let (text, budget) = (String::from_utf8(text).unwrap(), Budget::new(100_000));
        if let Ok(union) = Parser::new(&text, &budget).union_map() {
            assert!(union.to_string().parse::<UnionMap>().is_ok(), "{text}");
        }
        if let Ok(list) = Parser::new(&text, &budget).multi_union_pw_aff() {
            assert!(list.to_string().parse::<MultiUnionPwAff>().is_ok(), "{text}");
        }
    });
}

#[test]
fn a_sum_of_many_divisions_is_paid_for() {
    let terms: Vec<String> = (2..3000).map(|divisor| format!("floor(i / {divisor})")).collect();
    let text = format!("{{ [i] -> [{}] }}", terms.join(" + "));
    assert_eq!(Parser::new(&text, &Budget::new(200_000)).union_map(), Err(Error::OutOfBudget));
}
