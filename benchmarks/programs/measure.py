"""Builds a program each way, and times the builds in turns."""

import os
import re
import shlex
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

from ..harness.command import Command
from ..harness.contenders import LLVM, SKEWER
from ..harness.errors import RunError
from ..machine import threads
from .manifest import COMPILERS, Recipe, Way


@dataclass
class Entrant:
    """One program, built one way."""

    way: Way
    recipe: Recipe
    folder: Path
    variables: dict[str, str]
    build_seconds: float = 0
    runs: list[float] = field(default_factory=list)
    failure: str | None = None

    @property
    def best(self) -> float | None:
        return min(self.runs) if self.runs and self.failure is None else None

    def build(self) -> None:
        self.folder.mkdir(parents=True)
        try:
            self._shell(self.recipe.prepare)
            self.build_seconds = self._processor_seconds(_build_script(self.recipe, self.way))
        except RunError as error:
            self.failure = str(error)

    def run(self) -> list[str]:
        """Records the time of one run, and returns the part of its output that must not change."""
        start = time.perf_counter()
        printed = self._shell(f"exec 2>&1\n{self.recipe.run}")
        seconds = time.perf_counter() - start
        if self.recipe.seconds:
            seconds = _own_seconds(self.recipe.seconds, printed)
        output = [match[0] for match in re.finditer(self.recipe.output, printed, re.MULTILINE)]
        if not any(output):
            raise RunError(f"nothing in its output matches `{self.recipe.output}`")
        self.runs.append(seconds)
        return output

    def _shell(self, script: str) -> str:
        variables = self.variables | {"OMP_NUM_THREADS": str(threads())}
        return Command(["bash", "-ec", script], variables, self.folder).run()

    def _processor_seconds(self, script: str) -> float:
        log = self.folder / "build.log"
        with log.open("w") as output:
            shell = ["bash", "-ec", script]
            child = subprocess.Popen(shell, cwd=self.folder, env=os.environ | self.variables, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            raise RunError(f"the build failed:\n{log.read_text(errors='replace')[-2000:]}")
        return usage.ru_utime + usage.ru_stime


def _own_seconds(pattern: str, printed: str) -> float:
    found = re.search(pattern, printed, re.MULTILINE)
    try:
        if found and float(found[1]) > 0:
            return float(found[1])
    except ValueError:
        pass
    raise RunError(f"`{pattern}` finds no time above zero in its output")


def _build_script(recipe: Recipe, way: Way) -> str:
    compile_flags, link_flags = "", ""
    if way == Way.PLUGIN:
        compile_flags, link_flags = (Command([SKEWER, "flags", kind]).run().strip() for kind in ("--cflags", "--libs"))
    elif way == Way.OPENMP:
        compile_flags, link_flags = "-fopenmp", shlex.join(["-fopenmp", f"-L{LLVM}/lib", f"-Wl,-rpath,{LLVM}/lib"])

    lines = ["exec >&2"]
    for number, file in enumerate(recipe.files):
        command = [f"{LLVM}/bin/{COMPILERS[file.suffix]}", "-O3", "-march=native", "-c", str(file), "-o", f"{number}.o"]
        lines.append(f"{shlex.join(command)} {compile_flags} {recipe.flags}")
    # The compilers are listed so that each can link the objects of those after it.
    suffixes = {file.suffix for file in recipe.files}
    linker = next(compiler for suffix, compiler in COMPILERS.items() if suffix in suffixes)
    objects = [f"{number}.o" for number in range(len(recipe.files))]
    lines.append(f"{shlex.join([f'{LLVM}/bin/{linker}', *objects, '-o', 'program'])} {link_flags} -lm")
    return "\n".join(lines)


def take_turns(entrants: list[Entrant], repeats: int, cap_seconds: float) -> None:
    """The plain build comes first. All repeat equally often, until the plain one has spent `cap_seconds`."""
    expected: list[str] | None = None
    for _ in range(repeats):
        for entrant in entrants:
            if entrant.failure:
                continue
            try:
                output = entrant.run()
                if entrant.way == Way.PLAIN:
                    expected = expected or output
                # OpenMP's reductions may round differently.
                if entrant.way != Way.OPENMP and output != expected:
                    raise RunError("its output differs from that of the plain build's first run")
            except RunError as error:
                entrant.failure = str(error)
        if sum(entrants[0].runs) >= cap_seconds:
            return
