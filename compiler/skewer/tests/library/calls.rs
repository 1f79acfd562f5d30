//! Typed calls.

use skewer::{Compiler, In, InOut, Level, Owned, Source, melior};

use crate::{AXPY, compile};

type Axpy = fn(f64, In<f64>, InOut<f64>);

fn check_axpy(module: &skewer::Module) {
    let mut y = vec![10.0, 20.0, 30.0];
    unsafe { module.function::<Axpy>("axpy").unwrap().call(2.0, &[1.0, 2.0, 3.0], &mut y) }.unwrap();
    assert_eq!(y, [12.0, 24.0, 36.0]);
}

#[test]
fn slices_are_memrefs_at_every_level() {
    for level in [Level::O0, Level::O1, Level::O2] {
        check_axpy(&Compiler::new().level(level).compile(AXPY).unwrap());
    }
}

#[test]
fn a_melior_module_compiles() {
    let (context, dialects) = (melior::Context::new(), melior::dialect::DialectRegistry::new());
    melior::utility::register_all_dialects(&dialects);
    context.append_dialect_registry(&dialects);
    check_axpy(&Compiler::new().compile_module(&melior::ir::Module::parse(&context, AXPY).unwrap()).unwrap());
}

#[test]
fn a_melior_module_keeps_its_locations_and_may_hold_ops_that_its_context_lacks() {
    let (context, dialects) = (melior::Context::new(), melior::dialect::DialectRegistry::new());
    melior::utility::register_all_dialects(&dialects);
    context.append_dialect_registry(&dialects);
    context.set_allow_unregistered_dialects(true);
    let source = r#"func.func @divide(%a: i32, %b: i32) -> i32 {
      %q = "ssa.sdiv"(%a, %b) : (i32, i32) -> i32 loc("mine.toy":7:3)
      return %q : i32
    }"#;
    let built = melior::ir::Module::parse(&context, source).unwrap();
    let module = Compiler::new().compile_module(&built).unwrap();
    let divide = module.function::<fn(i32, i32) -> i32>("divide").unwrap();
    assert_eq!(unsafe { divide.call(7, 2) }.unwrap(), 3);
    assert!(unsafe { divide.call(7, 0) }.unwrap_err().to_string().starts_with("mine.toy:7:3: error: division by zero"));

    use melior::ir::{BlockLike, Location, operation::OperationBuilder};
    let malformed = OperationBuilder::new("memref.global", Location::new(&context, "mine.toy", 9, 1)).build().unwrap();
    built.body().append_operation(malformed);
    let refusal = Compiler::new().compile_module(&built).unwrap_err().to_string();
    assert!(refusal.starts_with("mine.toy:9:1: error: 'memref.global' op requires attribute"), "{refusal}");
}

#[test]
fn a_wrong_type_shows_both_signatures() {
    let module = compile(AXPY);
    assert_eq!(
        module.function::<fn(f32, In<f64>, InOut<f64>)>("axpy").unwrap_err().to_string(),
        "'axpy' has the type (f64, memref<?xf64>, memref<?xf64>) -> (), \
         which does not match (f32, memref of f64, memref of f64) -> ()"
    );
    assert!(module.function::<fn(f64, In<f64>)>("axpy").is_err());
    assert!(module.function::<fn(f64, In<f64>, InOut<f64>) -> i32>("axpy").is_err());
    assert_eq!(module.function::<fn()>("other").unwrap_err().to_string(), "there is no public function 'other'");
}

#[test]
fn errors_have_the_sources_name_and_line() {
    let source = Source { name: "bad.mlir", bytes: b"func.func @f() {\n  return %x : i32\n}" };
    assert!(Compiler::new().compile(source).unwrap_err().to_string().starts_with("bad.mlir:2:10: error:"));
}

#[test]
fn arguments_overflow_to_the_stack_in_order() {
    let module = compile(
        "func.func @f(%a: memref<2x2xi8>, %0: f64, %1: f64, %2: f64, %3: f64, %4: f64, %5: f64, %6: f64, %7: f64,
                      %last: f32, %n: i16, %flag: i1) -> f32 {
           %c1 = arith.constant 1 : index
           %byte = memref.load %a[%c1, %c1] : memref<2x2xi8>
           %x = arith.sitofp %byte : i8 to f32
           %y = arith.sitofp %n : i16 to f32
           %z = arith.truncf %7 : f64 to f32
           %picked = arith.select %flag, %last, %x : f32
           %s = arith.addf %x, %y : f32
           %t = arith.addf %s, %z : f32
           %u = arith.addf %t, %picked : f32
           return %u : f32
         }",
    );
    type Many = fn(In<i8>, f64, f64, f64, f64, f64, f64, f64, f64, f32, i16, bool) -> f32;
    let f = module.function::<Many>("f").unwrap();
    let sum = unsafe { f.call(&[0, 0, 0, -4], 0., 0., 0., 0., 0., 0., 0., 4000., 0.5, -300, true) };
    assert_eq!(sum.unwrap(), 3696.5);
}

#[test]
fn a_slice_must_fill_its_sizes() {
    let module = compile(
        "func.func @rows(%a: memref<?x3xi32>) -> index {
           %c0 = arith.constant 0 : index
           %n = memref.dim %a, %c0 : memref<?x3xi32>
           return %n : index
         }",
    );
    let rows = module.function::<fn(In<i32>) -> usize>("rows").unwrap();
    assert_eq!(unsafe { rows.call(&[0; 6]) }.unwrap(), 2);
    assert_eq!(unsafe { rows.call(&[0; 0]) }.unwrap(), 0);
    let error = unsafe { rows.call(&[0; 7]) }.unwrap_err();
    assert_eq!(error.to_string(), "argument 0 does not fit memref<?x3xi32>: its length is 7");
}

#[cfg(feature = "ndarray")]
#[test]
fn views_keep_their_strides() {
    let module = compile(
        "func.func @copy(%from: memref<?x?xi64, strided<[?, ?], offset: ?>>, %to: memref<?x?xi64>) {
           memref.copy %from, %to : memref<?x?xi64, strided<[?, ?], offset: ?>> to memref<?x?xi64>
           return
         }",
    );
    let copy = module.function::<fn(In<i64>, InOut<i64>)>("copy").unwrap();
    let (from, mut to) = (ndarray::array![[1, 2, 3], [4, 5, 6]], ndarray::Array2::zeros((3, 2)));
    let mut turned = from.t();
    turned.invert_axis(ndarray::Axis(0));
    unsafe { copy.call(turned, to.view_mut()) }.unwrap();
    assert_eq!(to, ndarray::array![[3, 6], [2, 5], [1, 4]]);

    let error = unsafe { copy.call(from.view(), to.view_mut().reversed_axes()) }.unwrap_err();
    assert_eq!(error.to_string(), "argument 1 does not fit memref<?x?xi64>: its strides are [1, 2]");
}

#[cfg(feature = "ndarray")]
#[test]
fn a_memory_space_is_no_layout() {
    let module = compile("func.func @take(%rows: memref<?x?xi64, 1>) { return }");
    let (take, rows) = (module.function::<fn(In<i64>)>("take").unwrap(), ndarray::Array2::zeros((2, 3)));
    unsafe { take.call(rows.view()) }.unwrap();
    let error = unsafe { take.call(rows.slice(ndarray::s![.., ..2])) }.unwrap_err();
    assert_eq!(error.to_string(), "argument 0 does not fit memref<?x?xi64>: its strides are [3, 1]");
}

#[test]
fn a_returned_tensor_belongs_to_the_caller() {
    let module = compile(
        "func.func @double(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
           %y = arith.addf %x, %x : tensor<?x2xf32>
           return %y : tensor<?x2xf32>
         }",
    );
    let input = [1.0, 2.0, 3.0, 4.0];
    let doubled = unsafe { module.function::<fn(In<f32>) -> Owned<f32>>("double").unwrap().call(&input) }.unwrap();
    drop(module);
    assert_eq!(input, [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(doubled.sizes(), [2, 2]);
    assert_eq!(doubled.as_slice(), Some(&[2.0, 4.0, 6.0, 8.0][..]));
    assert_eq!((doubled.get(&[1, 0]), doubled.get(&[2, 0])), (Some(6.0), None));
}

#[test]
fn threads_compile_and_call_at_once() {
    let (compiler, shared) = (Compiler::new().ignore_cost(true), compile(AXPY));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..5 {
                    check_axpy(&compiler.compile(AXPY).unwrap());
                    check_axpy(&shared);
                }
            });
        }
    });
}

#[test]
fn a_specialised_argument_is_a_constant() {
    let source = "func.func @square(%n: i64) -> i64 {
          %square = arith.muli %n, %n : i64
          return %square : i64
        }";
    let compiler = Compiler::new().specialize("square", 0, 12);
    let (ssa, _) = compiler.emit(source, skewer::Emit::Ssa).unwrap();
    assert!(String::from_utf8(ssa).unwrap().contains("ssa.constant 144 : i64"));
    let module = compiler.compile(source).unwrap();
    assert_eq!(unsafe { module.function::<fn(i64) -> i64>("square").unwrap().call(12) }.unwrap(), 144);
}
