//! What a module leaves behind.

use skewer::{Compiler, Level};

const ALONE: &str = "SKEWER_TEST_ALONE";

fn mapped_and_resident_kib() -> [u64; 2] {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    ["VmSize:", "VmRSS:"].map(|field| {
        let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        line.trim_end_matches("kB").trim().parse().unwrap()
    })
}

#[test]
fn ten_thousand_rounds_leave_memory_flat() {
    // The other tests' threads would count too, so this one gets a process of its own.
    if std::env::var_os(ALONE).is_none() {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        let output = child.args(["ten_thousand_rounds", "--nocapture"]).env(ALONE, "1").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        return;
    }
    let compiler = Compiler::new().level(Level::O1);
    let round = |number: i64| {
        let source =
            format!("func.func @f{number}() -> i64 {{\n%n = arith.constant {number} : i64\nreturn %n : i64\n}}");
        let module = compiler.compile(&source).unwrap();
        assert_eq!(unsafe { module.function::<fn() -> i64>(&format!("f{number}")).unwrap().call() }.unwrap(), number);
    };
    (0..1000).for_each(round);
    let before = mapped_and_resident_kib();
    (1000..11_000).for_each(round);
    let after = mapped_and_resident_kib();
    // A leak of 100 bytes a round would reach this limit.
    assert!((0..2).all(|kind| after[kind] < before[kind] + 1000), "from {before:?} KiB to {after:?}");
}
