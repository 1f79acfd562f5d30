"""Runs batches of programs, and reports and shrinks those that fail."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..tally import Tally
from .case import Case, joined
from .generate import Generator
from .host import Fault, Host
from .mlir import to_case
from .program import Program
from .shrink import shrink

# Batches take turns with these. LLVM gets fewer, since it takes several times as long.
SETTINGS = [
    "-O2 --backend=cranelift",
    "-O0 --backend=llvm",
    "-O2 --backend=cranelift --ignore-cost",
    "-O0 --backend=cranelift",
    "-O2 --backend=llvm",
    "-O2 --backend=cranelift",
    "-O0 --backend=cranelift --check-bounds",
    "-O2 --backend=cranelift --ignore-cost",
    "-O2 --backend=llvm --ignore-cost",
    "-O2 --backend=auto --ignore-cost --swap-at-random=0",
]

RELAXED_SETTINGS = [
    f"-O2 --relaxed-math --backend={backend}{flag}"
    for flag in (" --ignore-cost", "")
    for backend in ("cranelift", "llvm")
]

load = cache(Host)


def kind(fault: Fault) -> str:
    """What went wrong, in words that shrinking does not change."""
    if fault.message.startswith("refused"):
        return re.sub(r"\d+|<.*", "", fault.message)[:100]
    return re.split(r":| \(", fault.message)[0]


@dataclass(frozen=True)
class Campaign:
    library: Path
    generator: Generator
    settings: Sequence[str]
    failures_folder: Path
    shrink_seconds: float

    def run(self, seeds: range, turn: int) -> Tally:
        cases = dict(map(self.generator.generate, seeds))
        flags = self.settings[turn % len(self.settings)]
        tally = Tally(programs=len(cases), failures=self.investigate(cases, flags))
        tally.settings[flags] = len(cases)
        for program in cases:
            tally.traits.update({op.step for op in program.walk(program.body)})
        return tally

    def faults(self, cases: Sequence[Case], flags: str) -> list[Fault]:
        return load(self.library).faults(joined(cases), flags)

    def investigate(self, cases: dict[Program, Case], flags: str) -> int:
        """Reports each program that fails alone, or else a few that fail together. Counts the reports."""
        faults = self.faults(list(cases.values()), flags)
        if not faults:
            return 0
        programs = list(cases)
        if len(programs) == 1:
            self.report(programs, faults[0], flags)
            return 1
        halves = [programs[: len(programs) // 2], programs[len(programs) // 2 :]]
        reports = sum(self.investigate({it: cases[it] for it in half}, flags) for half in halves)
        if not reports:
            self.report(programs, faults[0], flags)
        return max(reports, 1)

    def report(self, programs: list[Program], fault: Fault, flags: str) -> None:
        def same_fault(programs: Sequence[Program]) -> Fault | None:
            faults = self.faults([to_case(program) for program in programs], flags)
            return next((found for found in faults if kind(found) == kind(fault)), None)

        def shrink_one(at: int) -> Program:
            def fails(smaller: Program) -> bool:
                return same_fault([*programs[:at], smaller, *programs[at + 1 :]]) is not None

            return shrink(programs[at], fails, self.shrink_seconds / len(programs))

        message = fault.message
        if self.shrink_seconds:
            for program in list(programs):
                others = [other for other in programs if other is not program]
                if others and same_fault(others):
                    programs = others
            for at in range(len(programs)):
                programs[at] = shrink_one(at)
            again = same_fault(programs)
            message = again.message if again else f"once, and not again: {message}"
        path = self.failures_folder / f"tensors-{programs[0].seed}.mlir"
        path.parent.mkdir(parents=True, exist_ok=True)
        heading = f"// /usr/bin/python3 -m tests.fuzz.tensors --rerun {path}\n// flags: {flags}\n// fault: {message}\n"
        path.write_text(heading + joined([to_case(program) for program in programs]).to_text())
        steps = sorted({op.step for it in programs for op in it.walk(it.body) if not op.is_pinned})
        print(f"{path}: {' '.join(steps)}; {flags}: {message}", flush=True)


def rerun(library: Path, path: Path, flags: str | None) -> bool:
    """Whether the file that a failure was written to now passes."""
    text = path.read_text()
    faults = load(library).faults(Case.from_text(text), flags or "".join(re.findall(r"(?m)^// flags: (.*)", text)))
    for fault in faults:
        print(f"{path}: {fault.message}")
    if not faults:
        print(f"{path}: passed")
    return not faults
