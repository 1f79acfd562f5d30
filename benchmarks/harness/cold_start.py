"""Times whole runs of `skewer run`, with no cache, under `auto` and on each back end."""

import math
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from ..table import markdown
from . import checksums, mlir_program
from .command import Command
from .contenders import SKEWER
from .kernels import Kernel
from .variant import Variant

BACKENDS = ("cranelift", "llvm", "auto")


def best_seconds(kernel: Kernel, repeats: int, work: Path) -> dict[str, float]:
    """The back ends take turns, and must agree on the results."""
    source = work / f"{kernel.name}.mlir"
    source.write_text(mlir_program.program(kernel, Variant()))
    best = dict.fromkeys(BACKENDS, math.inf)
    expected: list[float] = []
    for backend in BACKENDS * repeats:
        start = time.perf_counter()
        output = Command([SKEWER, "run", source, "--no-cache", f"--backend={backend}"]).run()
        best[backend] = min(best[backend], time.perf_counter() - start)
        _, sums = checksums.parse(kernel, output)
        expected = expected or sums
        checksums.verify(kernel, sums, expected)
    return best


def compare(kernels: Sequence[Kernel], repeats: int, work: Path) -> None:
    lines = [["kernel", *BACKENDS, "auto's time over the better"]]
    ratios = {}
    for kernel in kernels:
        best = best_seconds(kernel, repeats, work)
        ratios[kernel.name] = best["auto"] / min(best["cranelift"], best["llvm"])
        times = (f"{1e3 * best[backend]:.0f} ms" for backend in BACKENDS)
        lines.append([kernel.name, *times, f"{ratios[kernel.name]:.2f}"])
    lines.append(["geometric mean", *[""] * len(BACKENDS), f"{geometric_mean(ratios.values()):.2f}"])
    worst = max(ratios, key=ratios.__getitem__)
    print(f"{markdown(lines)}\n\nThe worst is {worst}, at {ratios[worst]:.2f}.")
    if repeats > 1:
        print(f"Each time is the best of {repeats}.")
