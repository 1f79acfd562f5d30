"""Writes the PolyBench kernels, at their large sizes and with no `main`, into a folder."""

import sys
from pathlib import Path

from . import kernels, placeholders


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for kernel in kernels.load([kernels.POLYBENCH], small=False):
        source = kernel.source("mlir")
        (folder / source.name).write_text(placeholders.fill(source.read_text(), kernel.sizes, str(source)))


if __name__ == "__main__":
    main()
