"""The compilers under test, each with its oracle."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Protocol

from . import c, mlir
from .program import Kernel

SECONDS = 120
TIMED_OUT = 124
THREADS = [1, 2, 2, 3, 3, 5]
# There may be more threads than processors, and then spinning only delays the others.
WAITING = "OMP_WAIT_POLICY=passive"
# Upstream's plain lowering. It has no canonicalize, which miscompiles some loops with huge bounds, and no
# arith-expand, whose maximumf takes -0 for +0.
LOWERING = [
    "--lower-affine",
    "--convert-arith-to-llvm",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


@dataclass(frozen=True)
class Outcome:
    # What went wrong, or nothing if the command succeeded.
    problem: str
    output: str
    messages: str


class OracleError(Exception):
    """The oracle failed, so the generator is at fault."""


def run(command: Sequence[str | Path], text: str = "") -> Outcome:
    # Unlike Python's own limit, this one also ends the command's children, such as clang's compiler proper.
    limited: list[str | Path] = ["timeout", str(SECONDS), *command]
    done = subprocess.run(limited, input=text, capture_output=True, text=True, errors="replace")
    problems = {0: "", TIMED_OUT: f"no end after {SECONDS} s"}
    return Outcome(problems.get(done.returncode, f"exit status {done.returncode}"), done.stdout, done.stderr)


def trusted(command: Sequence[str | Path], text: str = "") -> str:
    outcome = run(command, text)
    if outcome.problem:
        raise OracleError(f"{command[0]}: {outcome.problem}\n{outcome.messages[:2000]}")
    return outcome.output


class Subject(Protocol):
    @property
    def suffix(self) -> str: ...

    def source(self, kernels: Sequence[Kernel]) -> str: ...

    def expected(self, kernels: Sequence[Kernel]) -> str: ...

    def settings(self, random: Random) -> list[list[str]]:
        """The ways to compile one batch. The first is the one whose remarks are counted."""

    def actual(self, source: str, setting: Sequence[str]) -> Outcome: ...


@dataclass(frozen=True)
class SkewerRun:
    skewer: Path
    llvm: Path
    backends: Sequence[str]
    suffix: str = "mlir"

    def source(self, kernels: Sequence[Kernel]) -> str:
        return mlir.program(kernels)

    def expected(self, kernels: Sequence[Kernel]) -> str:
        lowered = trusted([self.llvm / "bin/mlir-opt", *LOWERING], mlir.program(kernels, serial=True))
        # Upstream takes addresses never to wrap around, which they do with a negative stride.
        lowered = re.sub(r"overflow<[^>]*>|inbounds\|nuw", "", lowered)
        helpers = f"--shared-libs={self.llvm}/lib/libmlir_c_runner_utils.so.22.1"
        return trusted([self.llvm / "bin/mlir-runner", "-O0", "--entry-point-result=void", helpers], lowered)

    def settings(self, random: Random) -> list[list[str]]:
        first, last = (f"--backend={backend}" for backend in (self.backends[0], self.backends[-1]))
        others = [["-O0", first], ["-O1", first], ["-O2", first], ["-O2", first], ["-O2", "--ignore-cost", last]]
        others += [[random.choice(["-O0", "-O1", "-O2"]), last]]
        chosen = [["-O2", "--ignore-cost", "--remarks", first], random.choice(others)]
        return [[*setting, f"--threads={random.choice(THREADS)}"] for setting in chosen]

    def actual(self, source: str, setting: Sequence[str]) -> Outcome:
        return run(["env", WAITING, self.skewer, "run", *setting], source)


@dataclass(frozen=True)
class ClangPlugin:
    skewer: Path
    llvm: Path
    plugin: Path
    suffix: str = "c"

    def source(self, kernels: Sequence[Kernel]) -> str:
        return c.program(kernels)

    def build_and_run(self, source: str, variables: Sequence[str], flags: Sequence[str]) -> Outcome:
        with TemporaryDirectory() as folder:
            program = f"{folder}/program"
            clang = [f"{self.llvm}/bin/clang", "-Wno-everything", "-ffp-contract=off", "-fno-math-errno", "-xc", "-"]
            built = run(["env", *variables, *clang, *flags, "-lm", "-o", program], source)
            ran = built if built.problem else run(["env", *variables, program])
        return Outcome(ran.problem, ran.output, built.messages)

    def expected(self, kernels: Sequence[Kernel]) -> str:
        outcome = self.build_and_run(self.source(kernels), [], ["-O0"])
        if outcome.problem:
            raise OracleError(f"clang -O0: {outcome.problem}\n{outcome.messages[:2000]}")
        return outcome.output

    def settings(self, random: Random) -> list[list[str]]:
        chosen = [["-O2", "ignore-cost"], [random.choice(["-O1", "-O2", "-O3"]), random.choice(["", "ignore-cost"])]]
        return [[*setting, str(random.choice(THREADS))] for setting in chosen]

    def actual(self, source: str, setting: Sequence[str]) -> Outcome:
        level, options, threads = setting
        variables = [WAITING, f"SKEWER_OPTIONS=compiler={self.skewer},{options}", f"OMP_NUM_THREADS={threads}"]
        flags = [level, "-march=native", f"-fpass-plugin={self.plugin}", "-Rpass=skewer", "-Werror=backend-plugin"]
        return self.build_and_run(source, variables, [*flags, "-fopenmp=libgomp"])


def remarks_by_kernel(source: str, messages: str) -> dict[str, list[str]]:
    """The remarks on each kernel's own function."""
    owners, owner = [""], ""
    for line in source.splitlines():
        if start := re.match(r"(?:func\.func @|void )(kernel\d+)", line):
            owner = start[1]
        owners.append(owner)
        owner = "" if line == "}" else owner
    remarks: dict[str, list[str]] = {}
    for number, remark in re.findall(r":(\d+):\d+: remark: (.*)", messages):
        remarks.setdefault(owners[int(number)], []).append(remark)
    remarks.pop("", None)
    return remarks
