//! The mistakes that safe code can make. None may crash the host.

use skewer_framework::prelude::*;
use skewer_upstream::{arith, scf};

/// Ops that go wrong on request.
#[dialect(uses("t"))]
pub mod fault {
    /// Makes the mistake that `kind` names.
    #[op(syntax = "$kind $input")]
    pub struct Make<'ir> {
        pub kind: &'ir str,
        pub input: Operand<'ir, IntOf<32>>,
        #[implied]
        pub out: Output<'ir, IntOf<32>>,
    }

    impl Verify for Make<'_> {
        fn verify(&self) -> Result<(), String> {
            match self.kind {
                "verifier-panics" => panic!("in the verifier"),
                "verifier-prints" => Err(format!("is {}", self.op)),
                _ => Ok(()),
            }
        }
    }

    impl<'ir> Fold<'ir> for Make<'ir> {
        fn fold(&self, _: &Constants<'_, 'ir>) -> Option<Folded<'ir>> {
            match self.kind {
                "folder-panics" => panic!("in the folder"),
                "folder-looks-ahead" => Some(self.op.next()?.result(0).into()),
                "late-panic" => Some(self.op.operand(7).into()),
                "folder-mistypes" => Some(self.op.context().int(8).int_attr(1).into()),
                _ => None,
            }
        }
    }

    /// Asks about the ops in its region before MLIR has verified them.
    #[op(no_terminator)]
    pub struct Pry<'ir> {
        pub body: Region<'ir>,
    }

    impl Verify for Pry<'_> {
        fn verify(&self) -> Result<(), String> {
            if self.body.block().ops().all(Op::is_read_only) { Ok(()) } else { Err("writes".into()) }
        }
    }

    fn half(ty: Type<'_>) -> Type<'_> {
        ty.context().int(ty.bits().expect("a type with bits") / 2)
    }

    /// Panics while it is parsed, unless its input is a number.
    #[op]
    pub struct Halve<'ir> {
        pub input: Operand<'ir>,
        #[like(input, half)]
        pub out: Output<'ir>,
    }
}

/// Has the name of one of MLIR's.
#[dialect(name = "arith")]
pub mod arith_again {}

use fault::Make;

fn malformed<'ir>(b: &mut Builder<'ir>, like: Value<'ir>) -> Op<'ir> {
    b.create(NewOp { name: "arith.addi", results: &[like.ty()], ..NewOp::default() })
}

fn misbehave<'ir>(b: &mut Builder<'ir>, Make { kind, input, out, op }: Make<'ir>) {
    let parent = op.parent().expect("the op is in a region");
    match kind {
        "panic" => panic!("in the rewrite"),
        "erase-used" => b.erase(op),
        "erase-then-panic" => {
            b.erase(op);
            panic!("after erasing {op}")
        }
        "erase-twice" | "read-erased" | "move-erased" | "insert-before-erased" | "use-erased" => {
            b.replace(op, &[input]);
            match kind {
                "erase-twice" => b.erase(op),
                "read-erased" => drop(op.operand(0)),
                "move-erased" => b.move_here(op),
                "insert-before-erased" => drop(fault::make(b.before(op), "", input)),
                _ => drop(fault::make(b, "", out)),
            }
        }
        "build-in-erased" => {
            b.erase(parent);
            fault::make(b, "", input);
        }
        "erase-terminator" | "empty-block" | "mistype-yield" | "branch-outside" => {
            let end = parent.region(0).block().last().expect("the block has a terminator");
            b.replace(op, &[input]);
            match kind {
                "empty-block" => return b.build_block(parent.region(0), &[], |_, _| ()),
                "mistype-yield" => drop(scf::yield_(b.before(end), &[])),
                "branch-outside" => {
                    let successors = [parent.block().expect("the region is in a function")];
                    b.before(end).create(NewOp { name: "t.jump", successors: &successors, ..NewOp::default() });
                }
                _ => {}
            }
            b.erase(end);
        }
        "erase-parent" => b.erase(parent),
        "move-into-itself" => b.move_here(parent),
        "malformed" => {
            let value = malformed(b, input).result(0);
            b.replace(op, &[value]);
        }
        "fold-malformed" => drop(malformed(b, input).fold(&[])),
        "mistype" => {
            let value = arith::constant(b, b.context().f32().float_attr(1.0));
            b.replace(op, &[value]);
        }
        "leave-function" => drop(parent.ancestors().nth(1).expect("nothing is visible outside the function")),
        "hidden-value" => {
            let inner = scf::execute_region(b, &[]);
            let value = b.build_block(inner.body, &[], |b, _| {
                let value = arith::int_binary(b, arith::IntOp::MulI, input, input);
                scf::yield_(b, &[]);
                value
            });
            b.replace(op, &[value]);
        }
        "own-result" | "wrap" => {
            b.set_attr(op, "kind", Some(b.context().string_attr("")));
            b.set_position(Position::after(op));
            let one = arith::int(b, out.ty(), 1);
            let next = arith::int_binary(b, arith::IntOp::AddI, out, one);
            match kind {
                "wrap" => b.replace_uses_except(out, next, next.defining_op().as_slice()),
                _ => b.replace_uses(out, next),
            }
        }
        "declare" => drop(skewer_upstream::func::declare(b, "g", b.context().function(&[], &[]))),
        "unknown-op" => drop(b.create(NewOp { name: "no.such", ..NewOp::default() })),
        _ => b.replace(op, &[input]),
    }
}

#[pattern]
fn go_wrong(op: Make<'_>) -> Option<Rewrite<'_>> {
    assert!(op.kind != "match-panics", "in the match");
    let is_for_others = op.kind.starts_with("folder") || matches!(op.kind, "" | "ping" | "pong");
    (!is_for_others).then(|| Rewrite::edit(move |b| misbehave(b, op)))
}

#[pattern]
pub fn ping(op: Make<'_>) -> Option<Rewrite<'_>> {
    (op.kind == "ping").then(|| Rewrite::replace(move |b| fault::make(b, "pong", op.input)))
}

#[pattern]
pub fn pong(op: Make<'_>) -> Option<Rewrite<'_>> {
    (op.kind == "pong").then(|| Rewrite::replace(move |b| fault::make(b, "ping", op.input)))
}

/// Makes each mistake in a pass, which then carries on as if all were well.
fn run(ir: &mut Ir<'_>, _: &Options<'_>) -> Result<(), Failed> {
    let _ = ir.edit(|root, b| {
        root.find_all::<Make>().into_iter().for_each(|make| misbehave(b.before(make.op), make));
        Ok(())
    });
    ir.run_pipeline("canonicalize")
}

pub fn register(registry: &mut Registry) {
    registry.dialect(fault::DIALECT).canonicalizer(go_wrong).canonicalizer(ping).canonicalizer(pong);
    registry.pass(Pass::new("test-faults", "Make mistakes", run));
    registry.pipeline(Pipeline::new("test-panicking", "Panic", |_| panic!("in the pipeline")));
    registry.pipeline(Pipeline::new("test-circular", "Contain itself", |_| "test-circular".into()));
}
