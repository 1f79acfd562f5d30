"""Builds the `skewer` command against missing and wrong installations of LLVM."""

from .outside import ROOT, OutsideTest


class LlvmCheck(OutsideTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.folder / "llvm"
        self.environment |= {
            "CARGO_TARGET_DIR": str(self.folder / "target"),
            "MLIR_SYS_220_PREFIX": str(self.prefix),
            "TABLEGEN_220_PREFIX": str(self.prefix),
            "MLIR_SYS_LINK_SHARED": "1",
        }

    def install(self, version: int, *files: str) -> None:
        for name in ("include/llvm/Config/llvm-config.h", *files):
            (self.prefix / name).parent.mkdir(parents=True, exist_ok=True)
            (self.prefix / name).write_text(f"#define LLVM_VERSION_MAJOR {version}\n")

    def assert_refused(self, fault: str, package: str = "skewer-build") -> None:
        done = self.attempt("cargo", "build", "--manifest-path", ROOT / "Cargo.toml", "--package", package)
        self.assertNotEqual(done.returncode, 0)
        errors = [line for line in done.stderr.splitlines() if line.startswith("error")]
        # The second is Cargo's, and says that the build script failed.
        self.assertEqual(len(errors), 2, done.stderr)
        self.assertIn(f"Skewer needs LLVM and MLIR 22, but {fault}.", errors[0])
        self.assertRegex(errors[0], "apt-get install .*libmlir-22-dev")

    def test_no_llvm_stops_the_build_before_the_bindings_complain(self) -> None:
        self.assert_refused(f"{self.prefix} holds no LLVM headers", package="skewer-cli")

    def test_another_version(self) -> None:
        self.install(14)
        self.assert_refused(f"{self.prefix} holds LLVM 14")

    def test_llvm_without_mlir(self) -> None:
        self.install(22, "bin/llvm-config", "bin/clang++")
        self.assert_refused(f"{self.prefix}/include/mlir/IR/Operation.h is missing")

    def test_no_prefix(self) -> None:
        del self.environment["MLIR_SYS_220_PREFIX"]
        self.assert_refused("MLIR_SYS_220_PREFIX is not set")

    def test_static_linking(self) -> None:
        self.install(22, "bin/llvm-config", "bin/clang++", "include/mlir/IR/Operation.h", "lib/libMLIR.so")
        self.environment["MLIR_SYS_LINK_SHARED"] = "0"
        self.assert_refused("MLIR_SYS_LINK_SHARED is not 1")
