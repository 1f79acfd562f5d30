"""The compilers under test, each with its oracle."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Protocol

from . import mlir
from .program import Kernel

SECONDS = 120
# Upstream's plain lowering. It has no canonicalize, which miscompiles some loops with huge bounds.
LOWERING = [
    "--lower-affine",
    "--arith-expand",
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
    try:
        done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace", timeout=SECONDS)
    except subprocess.TimeoutExpired:
        return Outcome(f"no end after {SECONDS} s", "", "")
    return Outcome(f"exit status {done.returncode}" if done.returncode else "", done.stdout, done.stderr)


def trusted(command: Sequence[str | Path], text: str = "") -> str:
    outcome = run(command, text)
    if outcome.problem:
        raise OracleError(f"{command[0]}: {outcome.problem}\n{outcome.messages[:2000]}")
    return outcome.output


class Subject(Protocol):
    suffix: str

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
        helpers = f"--shared-libs={self.llvm}/lib/libmlir_c_runner_utils.so.22.1"
        return trusted([self.llvm / "bin/mlir-runner", "-O0", "--entry-point-result=void", helpers], lowered)

    def settings(self, random: Random) -> list[list[str]]:
        first, last = (f"--backend={backend}" for backend in (self.backends[0], self.backends[-1]))
        others = [["-O0", first], ["-O1", first], ["-O2", first], ["-O2", first], ["-O2", "--ignore-cost", last]]
        others += [[random.choice(["-O0", "-O1", "-O2"]), last]]
        chosen = [["-O2", "--ignore-cost", "--remarks", first], random.choice(others)]
        return [[*setting, f"--threads={random.choice([1, 2, 3, 3, 5, 8])}"] for setting in chosen]

    def actual(self, source: str, setting: Sequence[str]) -> Outcome:
        return run([self.skewer, "run", *setting], source)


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
