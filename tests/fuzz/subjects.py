"""The compilers under test, each with its oracle."""

import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from . import c, mlir
from .program import Kernel

SECONDS = 120
TIMED_OUT = 124
# There may be more threads than processors, and then spinning only delays the others.
WAITING = "OMP_WAIT_POLICY=passive"
REFUSALS = "error: (illegal schedule|bad schedule: cannot unroll|cannot apply|'fuse' needs)"
# Skewer survives a fault in its own planner with this warning.
REFUSED_PLAN = "the check refused its plan"
# Upstream's plain lowering. It has no canonicalize, which miscompiles some loops with huge bounds, and no
# arith-expand, whose maximumf takes -0 for +0.
LOWERING = [
    "--mlir-disable-threading",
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


@dataclass(frozen=True)
class Setting:
    """One way to compile and run kernels."""

    flags: tuple[str, ...]
    # The numbers of threads that each kernel runs on, in turn.
    teams: tuple[int, ...] = ()


def settings(*texts: str) -> list[Setting]:
    return [Setting(tuple(text.split())) for text in texts]


@dataclass(frozen=True)
class Settings:
    # The remarks of this one say whether a kernel counts as transformed.
    first: Setting
    others: Sequence[Setting]
    fast_math: Sequence[Setting]
    # These keep the optimiser's real thresholds and tile sizes.
    large: Sequence[Setting]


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

    def source(self, kernels: Sequence[Kernel], teams: Sequence[int] = ()) -> str: ...

    def expected(self, kernels: Sequence[Kernel]) -> str: ...

    def settings(self) -> Settings: ...

    def obeys_directives(self, kernel: Kernel) -> bool:
        """False if it refuses them in the way that it should refuse illegal ones."""

    def actual(self, source: str, setting: Setting) -> Outcome: ...


@dataclass(frozen=True)
class SkewerRun:
    skewer: Path
    llvm: Path
    backends: Sequence[str]
    suffix: str = "mlir"

    def source(self, kernels: Sequence[Kernel], teams: Sequence[int] = ()) -> str:
        return mlir.program(kernels, teams)

    def expected(self, kernels: Sequence[Kernel]) -> str:
        lowered = trusted([self.llvm / "bin/mlir-opt", *LOWERING], mlir.program(kernels, is_oracle=True))
        # Upstream takes addresses never to wrap around, which they do with a negative stride.
        lowered = re.sub(r"overflow<[^>]*>|inbounds\|nuw", "", lowered)
        code = trusted([self.llvm / "bin/mlir-translate", "--mlir-to-llvmir"], lowered)
        # This takes a third of the time of mlir-runner -O0, once the linker leaves the helpers' own libraries unread.
        helpers = [
            f"{self.llvm}/lib/libmlir_c_runner_utils.so.22.1",
            f"-Wl,-rpath,{self.llvm}/lib,--allow-shlib-undefined",
        ]
        with TemporaryDirectory() as folder:
            clang = [f"{self.llvm}/bin/clang", "-O0", "-w", "-xir", "-", "-xnone", *helpers, "-lm"]
            trusted([*clang, "-o", f"{folder}/program"], code)
            return trusted([f"{folder}/program"])

    def settings(self) -> Settings:
        first, last = (f"--backend={backend}" for backend in (self.backends[0], self.backends[-1]))
        others = [f"{level} {backend}" for level in ("-O0", "-O1", "-O2") for backend in (first, last)]
        tried = [f"--ignore-cost {first}", first, f"--ignore-cost {first}", f"--ignore-cost {last}", first, last]
        # Functions, nests and steps move from Cranelift to LLVM at random calls.
        swaps = [f"--backend=auto --swap-at-random={seed}" for seed in range(4)]
        others[:0] = [f"-O2 --ignore-cost {swaps[0]}", f"-O2 {swaps[1]}"]
        others.append(f"-O1 {swaps[2]}")
        tried.insert(2, f"--ignore-cost {swaps[3]}")
        return Settings(
            first=Setting(("-O2", "--ignore-cost", first)),
            others=settings(f"-O2 --ignore-cost {last}", *others),
            fast_math=settings(*(f"-O2 --fast-math {flags}" for flags in tried)),
            large=settings(f"-O2 {first}", f"-O2 {last}", f"-O2 {swaps[0]}"),
        )

    def obeys_directives(self, kernel: Kernel) -> bool:
        outcome = run([self.skewer, "build", "--emit=ssa", "-o", "-"], self.source([kernel]))
        return not re.search(REFUSALS, outcome.messages)

    def actual(self, source: str, setting: Setting) -> Outcome:
        outcome = run(["env", WAITING, self.skewer, "run", "--no-cache", "--remarks", *setting.flags], source)
        is_refused = REFUSED_PLAN in outcome.messages
        return replace(outcome, problem=outcome.problem or "a refused plan") if is_refused else outcome


@dataclass(frozen=True)
class ClangPlugin:
    skewer: Path
    llvm: Path
    plugin: Path
    suffix: str = "c"

    def source(self, kernels: Sequence[Kernel], teams: Sequence[int] = ()) -> str:
        return c.program(kernels)

    def build_and_run(
        self, source: str, variables: Sequence[str], compiler: Sequence[str], teams: Sequence[int]
    ) -> Outcome:
        """Runs the program on each number of threads in `teams`, or once."""
        with TemporaryDirectory() as folder:
            program = f"{folder}/program"
            command = [compiler[0], "-ffp-contract=off", "-fno-math-errno", "-xc", "-", "-xnone", *compiler[1:]]
            built = run(["env", *variables, *command, "-lm", "-o", program], source)
            if built.problem:
                return built
            runs = [run(["env", *variables, f"OMP_NUM_THREADS={team}", program]) for team in teams or [1]]
        problem = next((ran.problem for ran in runs if ran.problem), "")
        return Outcome(problem, "".join(ran.output for ran in runs), "".join(ran.messages for ran in [built, *runs]))

    def expected(self, kernels: Sequence[Kernel]) -> str:
        outcome = self.build_and_run(self.source(kernels), [], [f"{self.llvm}/bin/clang", "-w", "-O0"], ())
        if outcome.problem:
            raise OracleError(f"clang -O0: {outcome.problem}\n{outcome.messages[:2000]}")
        return outcome.output

    def settings(self) -> Settings:
        others = ["-O2 -fopenmp ignore-cost", "gcc -O0 -fopenmp", "-O1 ignore-cost", "-O3 ignore-cost", "-O3 -fopenmp"]
        return Settings(
            first=Setting(("-O2", "ignore-cost")),
            others=settings(*others, "-O1", "-O2"),
            fast_math=settings("-O2 -ffast-math ignore-cost", "-O2 -ffast-math"),
            large=settings("-O2"),
        )

    def obeys_directives(self, kernel: Kernel) -> bool:
        return False

    def actual(self, source: str, setting: Setting) -> Outcome:
        flags = [flag for flag in setting.flags if flag.startswith("-")]
        options = ",".join(flag for flag in setting.flags if flag not in flags)
        runtime = self.plugin.resolve().parent / "gomp"
        ours = [f"{runtime}/libgomp.so.1", f"-Wl,-rpath,{runtime}"]
        # Only GCC turns the pragmas into calls of our runtime. clang needs LLVM's.
        if options == "gcc":
            return self.build_and_run(source, [WAITING], ["gcc", "-w", "-fwrapv", *flags, *ours], setting.teams)
        flags += shlex.split(trusted([self.skewer, "flags", "--libs"]))
        flags += [f"-L{self.llvm}/lib", f"-Wl,-rpath,{self.llvm}/lib"] if "-fopenmp" in flags else []
        flags += ["-march=native", f"-fpass-plugin={self.plugin}", "-Rpass=skewer", "-Werror=backend-plugin"]
        variables = [WAITING, f"SKEWER_OPTIONS=compiler={self.skewer},{options}"]
        compiler = [f"{self.llvm}/bin/clang", "-Wno-everything", *flags]
        return self.build_and_run(source, variables, compiler, setting.teams)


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
