//! What handles tell of ops and blocks.

use skewer_framework::{Builder, Host, Ir, Op, Registry};

#[skewer_framework::dialect]
mod lanes {
    /// Has a name that reads like a remainder.
    #[op(pure, same_type, syntax = "$input `,` $table `:` type($input)")]
    pub struct Remap<'ir> {
        pub input: Operand<'ir, Int>,
        pub table: Operand<'ir, Int>,
        pub out: Output<'ir, Int>,
    }
}

/// Gives `look` a function with this body.
fn with_function<R>(body: &str, look: impl for<'ir> FnOnce(Op<'ir>, &mut Builder<'ir>) -> R) -> R {
    let host = Host::new(Registry::default().dialect(lanes::DIALECT));
    let source = format!("func.func @f(%a: i32, %n: index, %c: i1, %m: memref<i32>) {{ {body} }}");
    let mut module = host.parse(source.as_bytes(), "in").unwrap_or_else(|_| panic!("{:?}", host.take_diagnostics()));
    let mut ir = Ir::of(&mut module);
    ir.edit(|root, builder| Ok(look(root.region(0).block().first().unwrap(), builder))).unwrap()
}

fn ask_last(ops: &str, question: fn(Op<'_>) -> bool) -> bool {
    with_function(&format!("{ops}\n return"), |function, _| {
        question(function.region(0).block().last().and_then(Op::previous).unwrap())
    })
}

#[test]
fn what_may_divide_by_zero_is_not_pure() {
    for (ops, is_pure) in [
        ("%x = arith.remsi %a, %a : i32", false),
        ("%x = arith.floordivsi %a, %a : i32", false),
        ("%x = llvm.udiv %a, %a : i32", false),
        ("%x = index.rems %n, %n", false),
        ("%x = math.ipowi %a, %a : i32", false),
        ("%k = arith.constant -1 : i32\n %x = arith.remsi %a, %k : i32", false),
        ("%k = arith.constant 7 : i32\n %x = arith.remsi %a, %k : i32", true),
        ("%x = affine.apply affine_map<()[s, t] -> (s mod t)>()[%n, %n]", false),
        ("%x = affine.apply affine_map<()[s] -> (s mod 4)>()[%n]", true),
        ("affine.if affine_set<()[s, t] : (s mod t == 0)>()[%n, %n] {}", false),
        ("affine.if affine_set<()[s] : (s mod 4 == 0)>()[%n] {}", true),
        ("scf.if %c { %x = arith.remui %a, %a : i32 }", false),
        ("%x = lanes.remap %a, %a : i32", true),
    ] {
        assert_eq!(ask_last(ops, |op| op.is_pure()), is_pure, "{ops}");
    }
}

#[test]
fn a_load_is_removable_and_a_store_is_not() {
    assert!(ask_last("%x = memref.load %m[] : memref<i32>", |op| op.is_removable()));
    assert!(!ask_last("memref.store %a, %m[] : memref<i32>", |op| op.is_removable()));
}

#[test]
fn reverse_postorder_follows_dominance_and_skips_what_is_unreachable() {
    let body = "cf.br ^head
        ^exit: return
        ^unreachable: cf.br ^exit
        ^latch: cf.cond_br %c, ^head, ^exit
        ^head: cf.br ^latch";
    let places: Vec<usize> = with_function(body, |function, _| {
        let place = |block| function.region(0).blocks().position(|written| written == block).unwrap();
        function.region(0).reverse_postorder().into_iter().map(place).collect()
    });
    assert_eq!(places, [0, 4, 3, 1]);
}

#[test]
fn a_block_can_lose_an_argument() {
    let body = "return
        ^first: cf.br ^second(%c, %a : i1, i32)
        ^second(%unused: i1, %x: i32): memref.store %x, %m[] : memref<i32>
        return";
    with_function(body, |function, builder| {
        let [_, first, second] = Vec::from_iter(function.region(0).blocks())[..] else { panic!("{function}") };
        let new = builder.retain_arguments(second, |argument| argument.is_used());
        assert_eq!(Vec::from_iter(first.successors()), [new]);
        assert_eq!(Vec::from_iter(new.arguments()), [new.first().unwrap().operand(0)]);
        builder.erase_block(first);
    });
}
