"""Times C nests with the plugin beside plain clang, with sizes that only run time knows."""

import ctypes
import math
import sys
from pathlib import Path

from ..harness.command import Command
from .nests import Nest, as_c
from .timing import Arrays, best_seconds, bound, summary

LIMIT = 1.25


def build(nests: list[Nest], programs: Path, llvm: Path, folder: Path) -> None:
    source = folder / "nests.c"
    source.write_text("".join(map(as_c, nests)))
    plugin = [
        word for kind in ("--cflags", "--libs") for word in Command([programs / "skewer", "flags", kind]).run().split()
    ]
    for name, flags in (("plain", []), ("plugin", plugin)):
        compiler: list[str | Path] = [llvm / "bin/clang", "-O2", "-march=native", "-fPIC", "-shared"]
        Command([*compiler, source, *flags, "-o", folder / f"{name}.so"]).run()


def measure(nests: list[Nest], folder: Path) -> None:
    arrays, libraries = Arrays(), [ctypes.CDLL(str(folder / f"{name}.so")) for name in ("plain", "plugin")]
    ratios = []
    for nest in nests:
        arrays.fill(nest.element, max(map(math.prod, nest.shapes().values())))
        words = [*arrays.addresses, *nest.extents.values()]
        plain, ours = best_seconds([bound(library, nest.name, words) for library in libraries])
        ratios.append(ours / plain)
        print(f"{ratios[-1]:5.2f}x of {plain * 1e6:9.1f} us  {nest.describe()}", file=sys.stderr)
    print(summary("The plugin's time over clang's", ratios, LIMIT))
