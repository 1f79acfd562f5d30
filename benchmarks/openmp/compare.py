"""Time OpenMP's constructs on Skewer's runtime, GCC's libgomp and LLVM's libomp, each with its default settings.

One program, built by GCC, runs on all three. Runs take turns, and each figure is the median of its rounds.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

CONSTRUCTS = ["region", "barrier", "dynamic chunk", "critical", "reduction", "task", "recursive tasks"]


class Cost(NamedTuple):
    """Nanoseconds for one repetition."""

    wall: float
    cpu: float


def measure(program: Path, library: Path, construct: str, threads: int) -> Cost:
    environment = {"LD_LIBRARY_PATH": str(library), "OMP_NUM_THREADS": str(threads)}
    output = subprocess.check_output([program, construct], env=environment, text=True)
    return Cost(*map(float, output.split()))


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.wall for cost in costs), statistics.median(cost.cpu for cost in costs))


def main() -> None:
    cpus = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skewer", type=Path, required=True, help="the folder of our libgomp.so.1")
    parser.add_argument("--llvm", type=Path, required=True, help="the folder where libgomp.so.1 is LLVM's runtime")
    parser.add_argument("--threads", type=int, nargs="+", default=[cpus, 4 * cpus])
    parser.add_argument("--constructs", nargs="+", choices=CONSTRUCTS, default=CONSTRUCTS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    gcc = Path(subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True).strip()).parent
    libraries = [arguments.skewer, gcc, arguments.llvm]
    for library in libraries:
        if not (library / "libgomp.so.1").exists():
            parser.error(f"no libgomp.so.1 in {library}")

    print("Nanoseconds of wall time (and of CPU time) for one repetition.\n")
    print("| Construct | Threads | Skewer | libgomp | libomp | Better peer / Skewer |\n|---|--:|--:|--:|--:|--:|")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "overheads"
        subprocess.run(["gcc", "-O2", "-fopenmp", Path(__file__).with_name("overheads.c"), "-o", program], check=True)
        for threads in arguments.threads:
            for construct in arguments.constructs:
                rounds = [
                    [measure(program, library, construct, threads) for library in libraries]
                    for _ in range(arguments.rounds)
                ]
                ours, *peers = (median(list(costs)) for costs in zip(*rounds, strict=True))
                ratios.append(min(peer.wall for peer in peers) / ours.wall)
                cells = " | ".join(f"{cost.wall:.1f} ({cost.cpu:.0f})" for cost in (ours, *peers))
                print(f"| {construct} | {threads} | {cells} | {ratios[-1]:.2f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}. Worst row: {min(ratios):.2f}.")


if __name__ == "__main__":
    main()
