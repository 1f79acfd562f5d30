"""How each compiler turns a kernel into something to run."""

import os
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import c_program, mlir_program
from .command import Command
from .errors import HarnessError
from .kernels import FOLDER, Kernel
from .variant import Variant

LLVM = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"))
SKEWER = Path(
    shutil.which(os.environ.get("SKEWER", ""))
    or os.environ.get("SKEWER")
    or FOLDER.parent.parent / "target/stage/bin/skewer"
).absolute()
SKEWER_LIB = SKEWER.parent.parent / "lib/skewer"

BASELINE = "clang"
C_PEERS = ("clang", "gcc", "polly")
SERIAL = ("clang", "gcc", "mlir-runner")
OURS = ("cranelift", "llvm", "plugin")


@dataclass(frozen=True)
class Contender(ABC):
    name: str
    needs: Sequence[str | Path]

    def missing(self) -> str | None:
        """A program or file that it needs and this machine lacks."""
        for need in self.needs:
            if not (need.exists() if isinstance(need, Path) else shutil.which(need)):
                return str(need)
        return None

    def accepts(self, kernel: Kernel) -> bool:
        return True

    @abstractmethod
    def build(self, kernel: Kernel, variant: Variant, folder: Path) -> Command:
        """Builds the whole program in `folder`, and returns the command that runs it."""

    @abstractmethod
    def compile_only(self, kernel: Kernel | None, variant: Variant, folder: Path) -> list[Command]:
        """The commands that compile the kernel alone, or with no kernel only start and stop."""

    def warm_compile(self, kernel: Kernel, folder: Path) -> Command | None:
        """The command that prints the kernel's compile time in a warm process, if there can be one."""
        return None


@dataclass(frozen=True)
class CCompiler(Contender):
    compiler: Sequence[str | Path]
    libraries: Sequence[str | Path] = ()
    environment: Mapping[str, str] = field(default_factory=dict)

    def build(self, kernel: Kernel, variant: Variant, folder: Path) -> Command:
        self._compile(self._source(kernel, variant), variant, folder).run()
        main, program = folder / f"{self.name}.main.c", folder / self.name
        main.write_text(c_program.main_file(kernel, variant))
        # One compiler for every main keeps the data the same. It also finds GCC's libgomp, where
        # clang would find LLVM's runtime under that name.
        inputs = [main, folder / f"{self.name}.o", *self.libraries, "-lm"]
        Command(["gcc", "-std=c11", "-O1", "-ffp-contract=off", *inputs, "-o", program]).run()
        return Command([program], self.environment)

    def compile_only(self, kernel: Kernel | None, variant: Variant, folder: Path) -> list[Command]:
        return [self._compile(self._source(kernel, variant) if kernel else "", variant, folder)]

    def _source(self, kernel: Kernel, variant: Variant) -> str:
        return c_program.kernel_file(kernel, variant)

    def _compile(self, text: str, variant: Variant, folder: Path) -> Command:
        source = folder / f"{self.name}.c"
        source.write_text(text)
        flags = ["-ffp-contract=off"] if variant.exact else []
        output = source.with_suffix(".o")
        return Command([*self.compiler, *flags, "-c", source, "-o", output], self.environment)


class OpenBlas(CCompiler):
    def accepts(self, kernel: Kernel) -> bool:
        return kernel.name == "gemm"

    def compile_only(self, kernel: Kernel | None, variant: Variant, folder: Path) -> list[Command]:
        return []

    def _source(self, kernel: Kernel, variant: Variant) -> str:
        return c_program.kernel_file(kernel, variant, FOLDER / "openblas/gemm.c")


class MlirCompiler(Contender):
    def build(self, kernel: Kernel, variant: Variant, folder: Path) -> Command:
        *preparations, run = self._steps(mlir_program.program(kernel, variant), folder / self.name)
        for preparation in preparations:
            preparation.run()
        return run

    def compile_only(self, kernel: Kernel | None, variant: Variant, folder: Path) -> list[Command]:
        text = mlir_program.compile_only_program(kernel) if kernel else mlir_program.EMPTY_PROGRAM
        return self._steps(text, folder / f"{self.name}-compile-only")

    def _steps(self, text: str, stem: Path) -> list[Command]:
        source = stem.with_suffix(".mlir")
        source.write_text(text)
        return self._commands(source)

    @abstractmethod
    def _commands(self, source: Path) -> list[Command]: ...


class MlirRunner(MlirCompiler):
    PASSES = (
        "--convert-linalg-to-loops",
        "--expand-strided-metadata",
        "--lower-affine",
        "--convert-scf-to-cf",
        "--convert-vector-to-llvm",
        "--convert-to-llvm",
        "--reconcile-unrealized-casts",
    )

    def _commands(self, source: Path) -> list[Command]:
        lowered = source.with_suffix(".llvm.mlir")
        flags = ["-O3", "--entry-point-result=void"]
        flags.append(f"--shared-libs={LLVM}/lib/libmlir_c_runner_utils.so")
        return [
            Command([LLVM / "bin/mlir-opt", source, *self.PASSES, "-o", lowered]),
            Command([LLVM / "bin/mlir-runner", lowered, *flags]),
        ]


@dataclass(frozen=True)
class Skewer(MlirCompiler):
    flags: Sequence[str] = ()

    def _commands(self, source: Path) -> list[Command]:
        return [Command([SKEWER, "run", source, "--no-cache", *self.flags])]

    def warm_compile(self, kernel: Kernel, folder: Path) -> Command | None:
        library, source = SKEWER_LIB.parent / "libskewer.so", folder / "warm.mlir"
        source.write_text(mlir_program.compile_only_program(kernel))
        script = Path(__file__).with_name("warm.py")
        return Command([sys.executable, "-I", script, library, self.name, source]) if library.exists() else None


_CLANG = LLVM / "bin/clang"
_OPTIMISE = ("-O3", "-march=native", "-fno-math-errno")
_POLLY_OPTIONS = ("-polly", "-polly-parallel", "-polly-vectorizer=stripmine")
_PLUGIN = SKEWER_LIB / "libskewer_llvm.so"
_RUNTIME = SKEWER_LIB / "gomp/libgomp.so.1"

CLANG = CCompiler("clang", [_CLANG, "gcc"], [_CLANG, *_OPTIMISE])
GCC = CCompiler("gcc", ["gcc"], ["gcc", *_OPTIMISE])
POLLY = CCompiler(
    "polly",
    [_CLANG, "gcc"],
    [_CLANG, *_OPTIMISE, *(word for option in _POLLY_OPTIONS for word in ("-mllvm", option))],
    ["-lgomp"],
    # Unpinned, GCC's runtime can lose 10 to 20 ms on a short kernel.
    {"OMP_PROC_BIND": "true"},
)
MLIR_RUNNER = MlirRunner("mlir-runner", [LLVM / "bin/mlir-opt", LLVM / "bin/mlir-runner"])
OPENBLAS = OpenBlas("openblas", ["gcc"], ["gcc", "-O2"], ["-lopenblas"])
CRANELIFT = Skewer("cranelift", [SKEWER], ["--backend=cranelift"])
SKEWER_LLVM = Skewer("llvm", [SKEWER], ["--backend=llvm"])
PLUGIN = CCompiler(
    "plugin",
    [_CLANG, "gcc", _PLUGIN, _RUNTIME],
    [_CLANG, *_OPTIMISE, f"-fpass-plugin={_PLUGIN}"],
    [_RUNTIME, f"-Wl,-rpath,{_RUNTIME.parent}"],
)
ALL = (CLANG, GCC, POLLY, MLIR_RUNNER, OPENBLAS, CRANELIFT, SKEWER_LLVM, PLUGIN)


def select(names: Sequence[str]) -> list[Contender]:
    """The named contenders in the usual order. Each must be installed."""
    known = [contender.name for contender in ALL]
    for name in names:
        if name not in known:
            raise HarnessError(f"no contender `{name}`; there are: {', '.join(known)}")
    chosen: list[Contender] = [contender for contender in ALL if contender.name in names]
    for contender in chosen:
        if missing := contender.missing():
            raise HarnessError(f"{contender.name} needs {missing}, which is missing")
    return chosen
