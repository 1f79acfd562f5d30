//! What `Host::parse` takes and refuses.

use skewer_framework::input::{MAX_NESTING, MAX_OPERATORS};
use skewer_framework::{Host, Ir, Registry};

/// The module as it prints, or the first diagnostic.
fn parse(source: impl AsRef<[u8]>) -> Result<String, String> {
    let host = Host::new(&Registry::default());
    let parsed = host.parse(source.as_ref(), "in.mlir");
    let printed = parsed.map(|mut module| Ir::of(&mut module).read(|root| root.to_string()));
    printed.map_err(|_| host.take_diagnostics()[0].to_string())
}

#[track_caller]
fn assert_refused(source: impl AsRef<[u8]>, expected: &str) {
    let message = parse(source).expect_err(expected);
    assert!(message.starts_with("in.mlir:") && message.contains(expected), "{message}");
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + core + &close.repeat(depth)
}

fn with_attribute(value: &str) -> String {
    format!("module attributes {{a.b = {value}}} {{}}")
}

#[test]
fn a_byte_order_mark_changes_nothing() {
    let clean = parse("func.func private @f()");
    assert!(clean.is_ok());
    assert_eq!(parse("\u{feff}func.func private @f()"), clean);
    assert_eq!(parse("\u{feff}?"), parse("?"));
}

#[test]
fn what_is_not_text_is_refused() {
    assert_refused("", "1:1: error: the input is empty");
    assert_refused(" \r\n", "the input is empty");
    assert_refused(b"\x7fELF\x02\0\0", "the input is binary");
    assert_refused(b"\xff\xfem\0o\0d\0", "the input is UTF-16");
    assert!(parse(b"ML\xefR\x0d").is_err());
}

/// A test's thread has a stack of only 2 MiB.
#[test]
fn all_that_is_within_the_limits_parses_and_prints() {
    let inner = MAX_NESTING - 1;
    for source in [
        nested("module {", "", "}", MAX_NESTING),
        format!("func.func @f(%c: i1) {{ {} return }}", nested("scf.if %c {", "", "}", inner)),
        with_attribute(&nested("[", "", "]", inner)),
        with_attribute(&nested("tuple<", "", ">", inner)),
        with_attribute(&format!("affine_map<(d0) -> (d0{})>", " floordiv 3 + d0".repeat(MAX_OPERATORS / 2))),
        with_attribute(&format!("affine_map<(d0) -> ({}d0)>", "- ".repeat(MAX_OPERATORS))),
    ] {
        assert!(parse(&source).is_ok(), "{:.60}", source);
    }
}

#[test]
fn all_that_is_past_them_is_refused() {
    let too_deep = "the nesting is deeper than the limit of 256";
    assert_refused("module {\n".repeat(100_000), "257:8: error: the nesting is deeper");
    for open in ["[", "(", "tuple<", "{a = ", "() -> ("] {
        assert_refused(with_attribute(&open.repeat(100_000)), too_deep);
    }
    for step in ["d0 + ", "-", "d0 mod "] {
        assert_refused(with_attribute(&format!("affine_map<(d0) -> ({}", step.repeat(100_000))), "1024 operators");
    }
    let aliases = |count: usize, body: &str| -> String {
        let define = |index: usize| format!("#a{} = [{}]\n", index + 1, body.replace('@', &format!("#a{index}")));
        "#a0 = 1\n".to_owned() + &(0..count).map(define).collect::<String>()
    };
    assert_refused(aliases(100_000, "@"), too_deep);
    assert_refused(aliases(60, "@, @"), "the alias stands for more than the limit");
}

#[test]
fn only_real_nesting_counts() {
    let many = 3 * MAX_OPERATORS;
    for value in [
        format!("\"\\\"{}\"", "(".repeat(many)),
        format!("1 // {}\n", "{".repeat(many)),
        format!("dense<[{}0.0]> : tensor<{}xf32>", "-1.0e-3, ".repeat(many), many + 1),
        format!("[{}1]", "affine_set<(d0) : (d0 <= 3, d0 - 1 >= 0)>, () -> i1, ".repeat(many)),
    ] {
        assert_eq!(parse(with_attribute(&value)).err(), None);
    }
}
