"""Runs batches of kernels against the oracle, and reports and shrinks those that fail."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from .families import generate
from .program import Kernel
from .shrink import shrink
from .subjects import OracleError, Subject, remarks_by_kernel

TRANSFORMATIONS = ["tiled", "vectorised", "parallel", "registers", "wavefronts", "diagonals", "innermost"]


@dataclass
class Campaign:
    subject: Subject
    failures_folder: Path
    shrink_seconds: float
    programs: int = 0
    failures: int = 0
    transformed: int = 0
    transformations: Counter[str] = field(default_factory=Counter)

    def run(self, seeds: range) -> None:
        kernels = [generate(seed) for seed in seeds]
        source, expected = self.subject.source(kernels), self.subject.expected(kernels)
        for number, setting in enumerate(self.subject.settings(Random(seeds.start))):
            outcome = self.subject.actual(source, setting)
            if number == 0:
                self.count(source, outcome.messages)
            if outcome.problem or outcome.output != expected:
                self.investigate(kernels, [flag for flag in setting if flag != "--remarks"])
                break
        self.programs += len(kernels)

    def count(self, source: str, messages: str) -> None:
        for remarks in remarks_by_kernel(source, messages).values():
            done = " ".join(remark for remark in remarks if not remark.startswith("left"))
            kinds = [kind for kind in TRANSFORMATIONS if kind in done]
            self.transformed += bool(kinds)
            self.transformations.update(kinds)

    def fault(self, kernels: Sequence[Kernel], setting: Sequence[str]) -> str:
        """What goes wrong, in words that shrinking does not change; nothing if all is well."""
        outcome = self.subject.actual(self.subject.source(kernels), setting)
        if outcome.problem:
            errors = re.findall(r"error: (.*)", outcome.messages) or [outcome.problem]
            return re.sub(r"\d+", "N", errors[0])[:120]
        return "wrong result" if outcome.output != self.subject.expected(kernels) else ""

    def investigate(self, kernels: Sequence[Kernel], setting: Sequence[str]) -> None:
        """Reports each of `kernels` that fails alone, or else all of them, given that they failed together."""
        halves = [kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]] if len(kernels) > 1 else []
        failing = [half for half in halves if self.fault(half, setting)]
        for half in failing:
            self.investigate(half, setting)
        if not failing:
            self.report(kernels, setting)

    def report(self, kernels: Sequence[Kernel], setting: Sequence[str]) -> None:
        self.failures += 1
        fault = self.fault(kernels, setting)

        def still_fails(kernel: Kernel) -> bool:
            try:
                return self.fault([kernel], setting) == fault
            except OracleError:
                return False

        if fault and len(kernels) == 1:
            kernels = [shrink(kernels[0], still_fails, self.shrink_seconds)]
        first, *rest = self.subject.expected(kernels).splitlines()
        checks = f"// CHECK: {first}\n" + "".join(f"// CHECK-NEXT: {line}\n" for line in rest)
        path = self.failures_folder / f"{kernels[0].seed}.{self.subject.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"// RUN: %check-execution\n{checks}\n{self.subject.source(kernels)}")
        print(f"{path}: {kernels[0].family}, {' '.join(setting)}: {fault or 'failed once, and not again'}", flush=True)

    def summary(self) -> str:
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.transformations.most_common())
        share = self.transformed / max(self.programs, 1)
        return f"{self.programs} programs, {self.failures} failed, {share:.0%} transformed ({kinds})"
