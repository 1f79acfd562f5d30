//! Functions that run in a process of their own.

use skewer::Error;

use crate::compile;

const PROGRAM: &str = r#"
memref.global "private" @runs : memref<i32> = dense<0>

func.func @once() {
  %runs = memref.get_global @runs : memref<i32>
  %before = memref.load %runs[] : memref<i32>
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %is_first = arith.cmpi eq, %before, %zero : i32
  cf.assert %is_first, "it ran before"
  memref.store %one, %runs[] : memref<i32>
  return
}

func.func @twice() {
  call @once() : () -> ()
  call @once() : () -> ()
  return
}

func.func private @abort()

func.func @crash() {
  call @abort() : () -> ()
  return
}"#;

#[test]
fn nothing_but_the_outcome_reaches_the_caller() {
    let module = compile(PROGRAM);
    module.run_isolated("once").unwrap();
    module.run_isolated("once").unwrap();
    let failure = |name| match module.run_isolated(name) {
        Err(Error::Process(message)) => message,
        other => panic!("{other:?}"),
    };
    assert!(failure("twice").contains("it ran before"));
    assert!(failure("crash").contains("SIGABRT"));
    assert!(matches!(module.run_isolated("absent"), Err(Error::NoFunction(_))));
}
