"""Time the entry into regions, barriers and small nests in two installations of Skewer, such as two releases.

Runs take turns, and each figure is the median of its rounds. A forced nest is parallel however small it is, so its
time is nearly all entry.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Row(NamedTuple):
    program: str
    argument: str


ROWS = [
    Row("construct", "region"),
    Row("construct", "barrier"),
    Row("forced", "scale 8"),
    Row("forced", "relax 8"),
    *(Row("nest", f"scale {side}") for side in (16, 64, 128, 192, 256)),
    Row("nest", "relax 128"),
    Row("nest", "woken 256"),
    Row("nest", "woken 1024"),
]


def build(prefix: Path, folder: Path) -> None:
    folder.mkdir()
    gomp = prefix / "lib/skewer/gomp"
    overheads = ["gcc", "-O2", "-fopenmp", f"{HERE}/overheads.c", f"-Wl,-rpath,{gomp}"]
    subprocess.run([*overheads, "-o", folder / "construct"], check=True)
    flags = shlex.split(subprocess.check_output([prefix / "bin/skewer", "flags"], text=True))
    for name, options in [("nest", ""), ("forced", "ignore-cost")]:
        command = ["clang-22", "-O2", "-march=native", f"{HERE}/nests.c", *flags, "-o", str(folder / name)]
        subprocess.run(command, check=True, env=os.environ | {"SKEWER_OPTIONS": options})


def measure(folder: Path, row: Row) -> float:
    return float(subprocess.check_output([folder / row.program, row.argument], text=True).split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ours", type=Path, help="the prefix of the installation to judge")
    parser.add_argument("other", type=Path, help="the prefix of the one to compare it with")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    print("| Nanoseconds for | Ours | Other | Ours / other |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / "ours", Path(scratch) / "other"]
        for prefix, folder in zip([arguments.ours, arguments.other], folders, strict=True):
            build(prefix.resolve(), folder)
        for row in ROWS:
            rounds = [[measure(folder, row) for folder in folders] for _ in range(arguments.rounds)]
            ours, other = (statistics.median(times) for times in zip(*rounds, strict=True))
            print(f"| {row.program} {row.argument} | {ours:.0f} | {other:.0f} | {ours / other:.2f} |", flush=True)


if __name__ == "__main__":
    main()
