"""Runs batches of kernels against the oracle, and reports and shrinks those that fail."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path

from .directives import has_directives, without_directives
from .generate import generate
from .program import Kernel
from .shrink import shrink
from .subjects import OracleError, Setting, Subject, remarks_by_kernel
from .tally import Tally

TRANSFORMATIONS = ["tiled", "vectorised", "parallel", "registers", "wavefronts", "diagonals", "innermost"]
TRANSFORMATIONS += ["partial results", "recurrences"]
TEAMS = [(2, 5), (1, 3), (3, 2), (4, 1), (2, 7)]
# Each trait, and the text that shows it in a kernel's source.
TRAITS = {
    "OpenMP": r"omp[. ]",
    "collapse": r"collapse\(",
    "directives": r"skewer\.schedule",
    "fastmath flags": r"fastmath<|reassociate",
    "parallel reductions": r"reduction\(|scf\.reduce",
    "sections": r"omp.sections",
    "tasks": r"omp\.task|taskloop",
    "vectors": r"vector<",
}


@dataclass(frozen=True)
class Campaign:
    subject: Subject
    failures_folder: Path
    shrink_seconds: float
    # Otherwise batches take turns with all but the first setting.
    every_setting: bool

    def run(self, seeds: range, turn: int) -> Tally:
        kernels = [self.accepted(generate(seed)) for seed in seeds]
        answers = re.split(r"(?m)^(?=kernel )", self.subject.expected(kernels))[1:]
        expected = dict(zip(seeds, answers, strict=True))
        tally = Tally(programs=len(kernels))
        for number, (chosen, setting) in enumerate(self.plan(kernels, turn)):
            source = self.subject.source(chosen, setting.teams)
            outcome = self.subject.actual(source, setting)
            if number == 0:
                count(tally, source, outcome.messages)
            tally.settings[" ".join(setting.flags)] += len(chosen)
            tally.teams.update({str(team): len(chosen) for team in setting.teams})
            if outcome.problem or outcome.output != "".join(expected[each.seed] for each in chosen) * len(
                setting.teams
            ):
                tally.failures = self.investigate(chosen, setting)
                break
        tally.traits["large sizes"] = sum(kernel.is_large for kernel in kernels)
        return tally

    def accepted(self, kernel: Kernel) -> Kernel:
        if has_directives(kernel.body) and not self.subject.obeys_directives(kernel):
            return replace(kernel, body=without_directives(kernel.body))
        return kernel

    def plan(self, kernels: Sequence[Kernel], turn: int) -> Iterator[tuple[Sequence[Kernel], Setting]]:
        settings, teams = self.subject.settings(), cycle(TEAMS[turn % len(TEAMS) :] + TEAMS)
        groups = [
            (kernels, [settings.first]),
            (kernels, settings.others),
            ([kernel for kernel in kernels if kernel.is_exact], settings.fast_math),
            ([kernel for kernel in kernels if kernel.is_large and not self.every_setting], settings.large),
        ]
        for chosen, choices in groups:
            for setting in dict.fromkeys(choices) if self.every_setting else [choices[turn % len(choices)]]:
                if chosen:
                    yield chosen, replace(setting, teams=next(teams))

    def expected(self, kernels: Sequence[Kernel], setting: Setting) -> str:
        return self.subject.expected(kernels) * len(setting.teams)

    def fault(self, kernels: Sequence[Kernel], setting: Setting) -> str:
        """What goes wrong, in words that shrinking does not change; nothing if all is well."""
        outcome = self.subject.actual(self.subject.source(kernels, setting.teams), setting)
        if outcome.problem:
            errors = re.findall(r"error: (.*)", outcome.messages) or [outcome.problem]
            return re.sub(r"\d+", "N", errors[0])[:120]
        return "wrong result" if outcome.output != self.expected(kernels, setting) else ""

    def investigate(self, kernels: Sequence[Kernel], setting: Setting) -> int:
        """Given that `kernels` fail together, reports each that fails alone, or else all. Counts the reports."""
        halves = [kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]] if len(kernels) > 1 else []
        failing = [half for half in halves if self.fault(half, setting)]
        if failing:
            return sum(self.investigate(half, setting) for half in failing)
        self.report(kernels, setting)
        return 1

    def report(self, kernels: Sequence[Kernel], setting: Setting) -> None:
        fault = self.fault(kernels, setting)

        def still_fails(kernel: Kernel) -> bool:
            try:
                return self.fault([kernel], setting) == fault
            except OracleError:
                return False

        if fault and len(kernels) == 1:
            kernels = [shrink(kernels[0], still_fails, self.shrink_seconds)]
        first, *rest = self.expected(kernels, setting).splitlines()
        checks = f"// CHECK: {first}\n" + "".join(f"// CHECK-NEXT: {line}\n" for line in rest)
        path = self.failures_folder / f"{kernels[0].seed}.{self.subject.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        flags = " ".join(setting.flags)
        heading = f"RUN: skewer run %s {flags} | FileCheck %s" if path.suffix == ".mlir" else f"Fails with {flags}"
        path.write_text(f"// {heading}\n{checks}\n{self.subject.source(kernels, setting.teams)}")
        print(f"{path}: {kernels[0].family}, {flags}: {fault or 'failed once, and not again'}", flush=True)


def count(tally: Tally, source: str, messages: str) -> None:
    for remarks in remarks_by_kernel(source, messages).values():
        done = " ".join(remark for remark in remarks if not remark.startswith("left"))
        kinds = [kind for kind in TRANSFORMATIONS if kind in done]
        tally.transformed += bool(kinds)
        tally.transformations.update(kinds)
    for text in re.findall(r"(?ms)^(?:func\.func @|void )kernel\d+.*?^(?:func\.func @|PLAIN void )run", source):
        tally.traits.update(trait for trait, sign in TRAITS.items() if re.search(sign, text))
