"""Runs batches of kernels with the plugin, beside the same compiler at -O0."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ..subjects import WAITING, Outcome, run, trusted
from ..tally import Tally
from . import c, fortran
from .pieces import generate
from .program import Kernel

HERE = Path(__file__).parent
# Flags, and the plugin's options.
SETTINGS = [
    ("-O2", "ignore-cost"),
    ("-O3", "ignore-cost"),
    ("-O1", "ignore-cost"),
    ("-O2 -g", "ignore-cost"),
    ("-O2", "ignore-cost,tiles=0"),
    ("-O3", ""),
]
TEAMS = [(2, 5), (3, 2), (4, 3), (7, 2)]


@dataclass(frozen=True)
class Language:
    suffix: str
    compiler: str
    source: Callable[[Sequence[Kernel]], str]
    variables: tuple[str, ...] = ()


C = Language("c", "clang", c.program)
FORTRAN = Language("f90", "flang", fortran.program, ("IGNORE_ERRNO=1",))


def build_objects(llvm: Path, plugin: Path, folder: Path) -> None:
    """The driver, and the kernels' callees both plain and with their summaries."""
    command: list[str | Path] = [llvm / "bin/clang", "-O2", "-march=native", "-ffp-contract=off", "-fcommon", "-c"]
    trusted([*command, HERE / "driver.c", "-o", folder / "driver.o"])
    trusted([*command, HERE / "far.c", "-o", folder / "plain.o"])
    trusted([*command, f"-fpass-plugin={plugin}", HERE / "far.c", "-o", folder / "summarised.o"])


@dataclass(frozen=True)
class Campaign:
    language: Language
    skewer: Path
    plugin: Path
    llvm: Path
    objects: Path
    failures_folder: Path

    def run(self, seeds: range, turn: int) -> Tally:
        kernels = [generate(seed) for seed in seeds]
        (flags, options), teams = SETTINGS[turn % len(SETTINGS)], TEAMS[turn % len(TEAMS)]
        outcome = self.compared(kernels, flags, options, teams)
        tally = Tally(programs=len(kernels))
        tally.transformed = len(self.parallel_kernels(kernels, outcome.messages))
        tally.settings[f"{flags} {options}"] = len(kernels)
        tally.teams.update({str(team): len(kernels) for team in teams})
        tally.traits.update(trait for kernel in kernels for trait in kernel.traits)
        if outcome.problem:
            tally.failures = self.investigate(kernels, flags, options, teams, outcome)
        return tally

    def parallel_kernels(self, kernels: Sequence[Kernel], messages: str) -> set[str]:
        lines = self.language.source(kernels).splitlines()
        numbers = re.findall(r":(\d+):\d+: remark: (?:shared|(?!left).*parallel)", messages)
        above = (re.findall(r"kernel\d+", "\n".join(lines[: int(number)])) for number in numbers)
        return {names[-1] for names in above if names}

    def compared(self, kernels: Sequence[Kernel], flags: str, options: str, teams: Sequence[int]) -> Outcome:
        """Its output is the seeds of the kernels that differ."""
        with TemporaryDirectory() as folder:
            source, program = Path(folder, f"kernels.{self.language.suffix}"), f"{folder}/program"
            source.write_text(self.language.source(kernels))
            build: list[str | Path] = [self.llvm / "bin" / self.language.compiler, "-ffp-contract=off", f"-I{HERE}"]
            build += [source, self.objects / "driver.o", "-lm", "-pthread", "-o", program]
            here = ["env", f"--chdir={folder}", WAITING, *self.language.variables]
            trusted([*here, *build, self.objects / "plain.o", "-w"])
            expected = re.split(r"(?m)^(?=kernel )", trusted([*here, program]))[1:]
            build += [*flags.split(), "-march=native", f"-fpass-plugin={self.plugin.resolve()}", "-Rpass=skewer"]
            build.append(self.objects / "summarised.o")
            built = run([*here, f"SKEWER_OPTIONS=compiler={self.skewer.resolve()},{options}", *build])
            if built.problem or re.search("warning: .*skewer", built.messages):
                return replace(built, problem=built.problem or "a warning", output="")
            for team, crowding in zip(teams, [["ONE_CPU=1"], []], strict=True):
                ran = run([*here, f"OMP_NUM_THREADS={team}", *crowding, program])
                answers = set(re.split(r"(?m)^(?=kernel )", ran.output))
                wrong = [answer.split()[1] for answer in expected if answer not in answers]
                if wrong or ran.problem:
                    problem = f"{ran.problem or 'wrong result'} on {team} threads"
                    return Outcome(problem, " ".join(wrong[:1] if ran.problem else wrong), built.messages)
        return built

    def investigate(
        self, kernels: Sequence[Kernel], flags: str, options: str, teams: Sequence[int], outcome: Outcome
    ) -> int:
        """Given the `outcome` with which `kernels` failed, writes out the culprits, and counts them."""
        culprits = [[kernel] for kernel in kernels if str(kernel.seed) in outcome.output.split()]
        if not culprits and len(kernels) > 1:
            for half in (kernels[: len(kernels) // 2], kernels[len(kernels) // 2 :]):
                if (again := self.compared(half, flags, options, teams)).problem:
                    return self.investigate(half, flags, options, teams, again)
        for chosen in culprits or [list(kernels)]:
            path = self.failures_folder / f"shapes-{chosen[0].seed}.{self.language.suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(self.language.source(chosen))
            print(f"{path}: {flags} {options}: {outcome.problem}", flush=True)
        return max(len(culprits), 1)
