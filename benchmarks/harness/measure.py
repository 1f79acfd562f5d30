"""Times the contenders on one kernel."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import checksums
from .command import Command
from .contenders import BASELINE, OURS, Contender
from .errors import RunError
from .kernels import Kernel
from .timings import Row, Timing, fingerprint
from .variant import Variant

START_UP_REPEATS = 5


@dataclass
class Bench:
    # The baseline comes first: the others are checked against it.
    contenders: Sequence[Contender]
    variant: Variant
    repeats: int
    cap_seconds: float
    work: Path
    _start_ups: dict[str, float] = field(default_factory=dict)

    def measure(self, kernel: Kernel, saved: Row | None) -> Row:
        row = Row(kernel.suite, fingerprint(kernel, self.variant))
        if saved is not None:
            self._reuse(kernel, saved, row)
        folder = self.work / kernel.name
        folder.mkdir(parents=True, exist_ok=True)

        programs: dict[str, Command] = {}
        for contender in self.contenders:
            if contender.name in row.timings or not contender.accepts(kernel):
                continue
            timing = row.timings[contender.name] = Timing()
            try:
                programs[contender.name] = contender.build(kernel, self.variant, folder)
            except RunError as error:
                timing.failure = str(error)

        for _ in range(self.repeats):
            for name, program in programs.items():
                timing = row.timings[name]
                if timing.failure is None and sum(timing.runs) < self.cap_seconds:
                    try:
                        timing.runs.append(_checked_run(kernel, name, program, row))
                    except RunError as error:
                        timing.failure = str(error)
        return row

    def measure_compilers(self, kernel: Kernel) -> Row:
        row = Row(kernel.suite, fingerprint(kernel, self.variant))
        for _ in range(self.repeats):
            for contender in self.contenders:
                timing = row.timings.setdefault(contender.name, Timing())
                if timing.failure is None and (timing.compile_seconds or 0) < self.cap_seconds:
                    try:
                        self._time_compiler(contender, kernel, self.work, timing)
                    except RunError as error:
                        timing.failure = str(error)
        return row

    def _reuse(self, kernel: Kernel, saved: Row, row: Row) -> None:
        if saved.fingerprint != row.fingerprint:
            print(f"{kernel.name}: the saved timings are of another program", file=sys.stderr)
            return
        if saved.best(BASELINE) is None:
            return
        row.checksums = saved.checksums
        for contender in self.contenders:
            if contender.name in saved.timings and contender.name not in OURS:
                row.timings[contender.name] = saved.timings[contender.name]

    def _time_compiler(self, contender: Contender, kernel: Kernel, folder: Path, timing: Timing) -> None:
        steps = contender.compile_only(kernel, self.variant, folder)
        if not steps:
            return
        timing.compile_seconds = min(timing.compile_seconds or math.inf, _best_seconds(steps, 1))
        if contender.name not in self._start_ups:
            empty = contender.compile_only(None, self.variant, folder)
            self._start_ups[contender.name] = _best_seconds(empty, START_UP_REPEATS)
        timing.start_up_seconds = self._start_ups[contender.name]
        if warm := contender.warm_compile(kernel, folder):
            timing.warm_seconds = min(timing.warm_seconds or math.inf, float(warm.run()))


def _best_seconds(steps: Sequence[Command], repeats: int) -> float:
    return min(sum(step.seconds() for step in steps) for _ in range(repeats))


def _checked_run(kernel: Kernel, name: str, program: Command, row: Row) -> float:
    if name != BASELINE and not row.checksums:
        raise RunError(f"no result from {BASELINE} to check against")
    seconds, sums = checksums.parse(kernel, program.run())
    # The baseline's first run is compared with itself, which rejects a NaN or an infinity.
    checksums.verify(kernel, sums, row.checksums or sums)
    row.checksums = row.checksums or sums
    return seconds
