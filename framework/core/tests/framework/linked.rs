//! A dialect that is linked into its host gets the checks that a plugin does.

use skewer_framework::prelude::*;
use skewer_framework::{Host, InferTypes};

#[dialect(uses("func"))]
mod pair {
    /// Adds two values of one type.
    #[op(pure)]
    pub struct Add<'ir> {
        pub lhs: Operand<'ir>,
        #[like(lhs)]
        pub rhs: Operand<'ir>,
        pub out: Output<'ir>,
    }
}

impl InferTypes for pair::Add<'_> {
    fn infer_types<'ir>(operands: &[Type<'ir>], _: Attr<'ir>) -> Result<Vec<Type<'ir>>, String> {
        Ok(operands[..1].to_vec())
    }
}

fn drop_returns(ir: &mut Ir<'_>, _: &Options<'_>) -> Result<(), Failed> {
    ir.edit(|root, b| {
        root.find_all::<Op>().into_iter().filter(|op| op.is_terminator()).for_each(|end| b.erase(end));
        Ok(())
    })
}

fn reshape(ir: &mut Ir<'_>, _: &Options<'_>) -> Result<(), Failed> {
    ir.edit(|root, b| {
        let add = root.find_all::<pair::Add>()[1];
        b.set_type(add.rhs, b.context().f64().tensor(&[Some(3)]));
        Ok(())
    })
}

fn host() -> Host {
    let mut registry = Registry::default();
    registry.dialect(pair::DIALECT).pass(Pass::new("pair-drop-returns", "", drop_returns));
    Host::new(registry.pass(Pass::new("pair-reshape", "", reshape)))
}

fn first_error(work: impl FnOnce(&mut Ir<'_>) -> Result<(), Failed>) -> String {
    let source = "func.func @f(%a: tensor<2xf64>) -> tensor<2xf64> {
        %b = pair.add %a, %a : tensor<2xf64> -> tensor<2xf64>
        %c = pair.add %a, %b : tensor<2xf64> -> tensor<2xf64>
        return %c : tensor<2xf64>
    }";
    let host = host();
    let mut module = host.parse(source.as_bytes(), "in").unwrap_or_else(|_| panic!("{:?}", host.take_diagnostics()));
    assert!(work(&mut Ir::of(&mut module)).is_err());
    host.take_diagnostics()[0].to_string()
}

#[test]
fn the_verifier_runs_between_passes() {
    assert!(first_error(|ir| ir.run_pipeline("pair-drop-returns,inline")).contains("no terminator"));
    let error = first_error(|ir| ir.run_pipeline("pair-reshape,cse"));
    assert!(error.starts_with("in:2:14: error: 'pair.add' op must give (tensor<2xf64>)"), "{error}");
}

#[test]
fn an_edit_is_verified_before_a_pass_reads_it() {
    let error = first_error(|ir| {
        ir.edit(|root, b| {
            root.find_all::<Op>().into_iter().filter(|op| op.is_terminator()).for_each(|end| b.erase(end));
            Ok(())
        })?;
        ir.run_pipeline("inline")
    });
    assert!(error.starts_with("in:3:14: error: block with no terminator"), "{error}");
}

#[test]
fn a_module_that_is_built_is_verified() {
    let host = host();
    let built = host.build("in", |b| {
        let context = b.context();
        b.set_location(context.location("a.src", 3, 7).called_from(context.location("a.src", 9, 1)));
        let attributes =
            [("sym_name", context.string_attr("f")), ("function_type", context.function(&[], &[]).to_attr())];
        let function = b.create(NewOp { name: "func.func", attributes: &attributes, regions: 1, ..NewOp::default() });
        b.append_block(function.region(0), &[]);
        Ok(())
    });
    assert!(built.is_err());
    assert!(host.take_diagnostics()[0].to_string().starts_with("a.src:3:7: error: empty block"));
}

#[test]
fn upstream_builds_an_op_by_its_inferred_types() {
    use skewer_framework::melior::ir::operation::{OperationBuilder, OperationLike};
    use skewer_framework::melior::ir::{Block, BlockLike, Location, Type, ValueLike};
    let host = host();
    host.context().get_or_load_dialect("pair");
    let (ty, nowhere) = (Type::float32(host.context()), Location::unknown(host.context()));
    let block = Block::new(&[(ty, nowhere)]);
    let operands = [block.argument(0).unwrap().into(); 2];
    let add = OperationBuilder::new("pair.add", nowhere).add_operands(&operands).enable_result_type_inference();
    assert_eq!(add.build().unwrap().result(0).unwrap().r#type(), ty);
}

#[test]
fn a_pass_on_threads_cannot_load_a_dialect_by_parsing() {
    fn parse_pointer(ir: &mut Ir<'_>, _: &Options<'_>) -> Result<(), Failed> {
        ir.read(|root| {
            assert!(root.context().parse_attr(r#"["!llvm.ptr \" #omp.x"]"#).is_some());
            root.context().parse_type("tuple<i32, !llvm.ptr>").map(drop).ok_or_else(|| root.error("has no pointer"))
        })
    }
    let mut registry = Registry::default();
    registry.pass(Pass::new("parse-pointer", "", parse_pointer));
    let host = Host::new(&registry);
    host.context().enable_multi_threading(true);
    let mut module = host.parse(b"module {}", "a.mlir").unwrap();
    assert!(Ir::of(&mut module).run_pipeline("parse-pointer").is_err());
    assert!(host.take_diagnostics()[0].to_string().contains("the dialect 'llvm' is not loaded: name it in `uses`"));
    host.context().get_or_load_dialect("llvm");
    assert!(Ir::of(&mut module).run_pipeline("parse-pointer").is_ok());
}
