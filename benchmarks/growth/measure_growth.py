"""Shows how compile time and memory grow with the number of loop nests. See docs/performance.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .nests import many_functions, one_function, one_loop

SHAPES = {"a function each": many_functions, "all in one function": one_function, "all in one loop": one_loop}
REMARK = re.compile(r":(\d+):\d+: remark: (.*)")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def compile_once(command: list[str]) -> Cost:
    """The processor time and the peak resident memory of one process."""
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed with status {os.waitstatus_to_exitcode(status)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def least_costs(commands: list[list[str]], rounds: int) -> list[Cost]:
    runs = [[compile_once(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(min(cost.seconds for cost in costs), min(cost.megabytes for cost in costs))
        for costs in zip(*runs, strict=True)
    ]


def count_outcomes(command: list[str], program: str) -> tuple[int, int]:
    """How many nests were transformed, and how many left alone. One that was fused into another has no remark."""
    starts = {number for number, line in enumerate(program.splitlines(), 1) if line.startswith("affine.for %i ")}
    output = subprocess.run([*command, "--remarks"], capture_output=True, text=True, check=True).stderr
    remarks = [(int(line), text) for line, text in REMARK.findall(output) if int(line) in starts]
    transformed = {line for line, text in remarks if not text.startswith("left ")}
    return len(transformed), len({line for line, _ in remarks} - transformed)


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skewer", type=Path, help="the skewer command")
    parser.add_argument("--backend", choices=["cranelift", "llvm"], default="cranelift")
    parser.add_argument("--nests", type=int, nargs=2, default=[100, 1000], metavar=("FEW", "MANY"))
    parser.add_argument("--rounds", type=int, default=1, help="how many runs to take the best of")
    options = parser.parse_args()
    if min(*options.nests, options.rounds) < 1:
        parser.error("--nests and --rounds must be positive")

    print_row("Program", "Nests", "Transformed", "Left alone", "Time", "Memory")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for shape, write in SHAPES.items():
            commands = []
            for nests in [0, *options.nests]:
                source = Path(folder, f"{nests}.mlir")
                source.write_text(write(nests) if nests else "module {}")
                flags = ["-O2", f"--backend={options.backend}", "-o", f"{folder}/nests.o"]
                commands.append([str(options.skewer), "build", str(source), *flags])
            start_up, *whole = least_costs(commands, options.rounds)
            few, many = (Cost(cost.seconds - start_up.seconds, cost.megabytes - start_up.megabytes) for cost in whole)
            for nests, command, cost in zip(options.nests, commands[1:], [few, many], strict=True):
                counts = [f"{count:,}" for count in [nests, *count_outcomes(command, write(nests))]]
                print_row(shape, *counts, f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB")
            ratios = [many.seconds / few.seconds, many.megabytes / few.megabytes]
            print_row("growth", f"{options.nests[1] / options.nests[0]:g}x", "", "", *(f"{it:.1f}x" for it in ratios))


if __name__ == "__main__":
    main()
