//! Mistakes in a declaration, and the compile errors that they give.

use proc_macro2::TokenStream;
use quote::quote;

#[track_caller]
fn assert_refused(expanded: syn::Result<TokenStream>, expected: &str) {
    let message = expanded.expect_err(expected).to_string();
    assert!(message.contains(expected), "expected \"{expected}\", not \"{message}\"");
}

fn dialect(items: TokenStream) -> syn::Result<TokenStream> {
    crate::module::expand(quote!(), quote!(mod demo { #items }), true)
}

fn op_with_syntax(syntax: &str) -> syn::Result<TokenStream> {
    dialect(quote! {
        #[op(syntax = #syntax)]
        struct Sample<'ir> { one: Operand<'ir, Index>, many: Operands<'ir, Index>, size: u32, outs: Outputs<'ir> }
    })
}

#[test]
fn a_wrong_syntax_says_what_is_wrong() {
    assert!(op_with_syntax("$one `(` $many `)` (`->` type($outs)^)?").is_ok());
    for (syntax, expected) in [
        ("$uno", "there is no field $uno; the op has $one, $many, $size, $outs"),
        ("$one type($outs)", "$many is missing"),
        ("$one $one $many type($outs)", "$one is written twice"),
        ("$one $many", "the number of results in $outs is unknown: write type($outs)"),
        ("$many `,` $one type($outs)", "the list $many would swallow the `,`"),
        ("$outs", "a result has only its type(...)"),
        ("type($size)", "$size is not an operand or a result"),
        ("$one, $many", "expected a `literal` in backquotes"),
        ("`two words`", "is neither one word nor one of"),
        ("`open", "no closing backquote"),
        ("type($one", "expected `)`"),
        ("$many^", "`^` belongs inside an optional group"),
        ("($many)?", "needs one `^`"),
        ("($many^", "must end with )?"),
        ("($many^ $one)? type($outs)", "$one is always there"),
        ("$one ($size $many^)? type($outs)", "starts with a literal, or with the field marked `^`"),
    ] {
        assert_refused(op_with_syntax(syntax), expected);
    }
}

#[test]
fn a_wrong_op_says_what_is_wrong() {
    for (items, expected) in [
        (
            quote!(
                #[op(poor)]
                struct A<'ir> {}
            ),
            "`poor` is not one of: name, syntax, same_type, implements, pure",
        ),
        (
            quote!(
                #[op]
                struct A {}
            ),
            "an op takes one lifetime, `'ir`",
        ),
        (
            quote!(
                #[op]
                struct A<'ir>(Operand<'ir>);
            ),
            "an op has named fields",
        ),
        (
            quote!(
                #[op]
                struct A<'ir> {
                    op: u32,
                }
            ),
            "the field `op` is added for you",
        ),
        (
            quote!(
                #[op]
                struct A<'ir> {
                    a: Outputs<'ir>,
                    b: Outputs<'ir>,
                }
            ),
            "only one field of this kind may vary",
        ),
        (
            quote!(
                #[op]
                struct A<'ir> {
                    #[like(b)]
                    a: Output<'ir>,
                }
            ),
            "the op has no other field `b`",
        ),
        (
            quote!(
                #[op]
                struct A<'ir> {
                    a: u32,
                    #[name = "a"]
                    b: u32,
                }
            ),
            "another attribute is stored under this name",
        ),
        (
            quote!(
                #[op(symbol)]
                struct A<'ir> {}
            ),
            "a `symbol` op needs a field `sym_name: &'ir str`",
        ),
        (
            quote!(
                #[op(function)]
                struct A<'ir> {
                    sym_name: &'ir str,
                }
            ),
            "`function_type: Type<'ir>` and one `Region`",
        ),
        (
            quote!(
                #[op(call)]
                struct A<'ir> {
                    callee: u32,
                }
            ),
            "a `call` op needs a field `callee: Symbol<'ir>`",
        ),
        (
            quote!(
                #[op(constant)]
                struct A<'ir> {
                    out: Output<'ir>,
                }
            ),
            "one attribute, one `Output`",
        ),
        (
            quote!(
                #[op]
                struct A<'ir> {}
                #[op(name = "a")]
                struct B<'ir> {}
            ),
            "the name \"demo.a\" is used twice",
        ),
        (
            quote!(
                #[op(name = "a b")]
                struct A<'ir> {}
            ),
            "is not a name that MLIR can parse",
        ),
        (
            quote!(
                #[type_def]
                struct A<'ir> {
                    a: Operand<'ir>,
                }
            ),
            "a parameter is a compile-time value",
        ),
        (
            quote!(
                #[keywords]
                enum A {
                    B(u32),
                }
            ),
            "a keyword has no fields",
        ),
    ] {
        assert_refused(dialect(items), expected);
    }
}

#[test]
fn a_wrong_pattern_says_what_is_wrong() {
    assert_refused(
        crate::pattern::expand(
            quote!(),
            quote!(
                fn none() {}
            ),
        ),
        "a pattern takes the op that it matches",
    );
    assert_refused(
        crate::pattern::expand(
            quote!(cost = 1),
            quote!(
                fn one(op: Op) {}
            ),
        ),
        "expected `benefit = 2`",
    );
}
