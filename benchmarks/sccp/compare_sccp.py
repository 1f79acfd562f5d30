"""Checks skewer-sccp on random programs, or times it, beside upstream's sccp. See docs/reference/sccp.md."""

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

from .programs import one_function, programs

PASSES = ["skewer-sccp{check}", "skewer-ranges{check}", "skewer-inline,skewer-sccp{check},skewer-ranges{check}"]
CONSTANT = re.compile(r"(%\S+) = arith.constant (-?\d+) : i32")
PROBE = re.compile(r"call @probe\(\S+, (\S+)\) \{probe = (\d+)")
# The time of upstream's pass grows faster than the function.
LARGEST_FOR_UPSTREAM = 100_000


def run(command: list[str], source: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr[:2000]}")
    return done


def optimize(tools: Path, passes: str, source: str, *flags: str) -> subprocess.CompletedProcess[str]:
    pipeline = f"--pass-pipeline=builtin.module({passes})"
    return run([str(tools / "skewer-opt"), "--mlir-disable-threading", pipeline, *flags], source)


def execute(tools: Path, source: str) -> list[int]:
    return [int(line) for line in run([str(tools / "skewer"), "run", "--no-cache", "-O0", "-"], source).stdout.split()]


def constant_probes(module: str) -> dict[int, int]:
    """The probes whose value is a constant op. A name's latest definition above a use is the one in sight."""
    constants: dict[str, int] = {}
    found = {}
    for line in module.splitlines():
        if "func.func" in line:
            constants.clear()
        elif constant := CONSTANT.search(line):
            constants[constant[1]] = int(constant[2])
        elif (probe := PROBE.search(line)) and probe[1] in constants:
            found[int(probe[2])] = constants[probe[1]]
    return found


def check(tools: Path, seed: int, count: int) -> Counter[str]:
    source = programs(seed, count)
    expected = execute(tools, source)
    optimized = [optimize(tools, passes, source).stdout for passes in PASSES]
    for passes, module in zip(PASSES, optimized, strict=True):
        if execute(tools, module) != expected:
            sys.exit(f"seed {seed}: the programs print something else after {passes}")

    printed: defaultdict[int, set[int]] = defaultdict(set)
    for probe, value in zip(expected[::2], expected[1::2], strict=True):
        printed[probe].add(value)
    written, ours = constant_probes(source).keys(), constant_probes(optimized[0]).keys()
    theirs = constant_probes(optimize(tools, "sccp", source).stdout)
    ran = printed.keys() - written
    right = {probe for probe in ran & theirs.keys() if printed[probe] == {theirs[probe]}}
    if missed := right - ours:
        sys.exit(f"seed {seed}: only upstream finds the constants of probes {sorted(missed)}")
    return Counter(probes=len(ran), ours=len(ran & ours), right=len(right), wrong=len(ran & theirs.keys() - right))


def seconds(tools: Path, name: str, source: str) -> float:
    """The time of the pass alone, as MLIR's pass manager measures it."""
    flags = ["--mlir-timing", "--mlir-timing-display=list", "--verify-each=false", "--emit-bytecode", "-o", "/dev/null"]
    report = optimize(tools, name, source, *flags).stderr
    return float(next(line for line in report.splitlines() if "sccp" in line.lower()).split()[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, help="the folder with skewer and skewer-opt")
    parser.add_argument("--seeds", type=int, default=4, help="how many modules of random programs to check")
    parser.add_argument("--programs", type=int, default=50, help="how many programs each module has")
    parser.add_argument("--time", type=int, nargs="*", default=[], metavar="OPS", help="sizes of function to time")
    parser.add_argument("--rounds", type=int, default=3, help="how many timings to take the best of")
    options = parser.parse_args()

    if options.seeds:
        total = sum((check(options.tools, seed, options.programs) for seed in range(options.seeds)), Counter[str]())
        print(f"{options.seeds * options.programs} programs print the same before and after.")
        print(f"Of {total['probes']} computed values that they print, skewer-sccp finds {total['ours']} constant.")
        print(f"Upstream's sccp finds {total['right']} of those, and {total['wrong']} wrongly.")
    if options.time:
        print("\n| Ops | `skewer-sccp` | For each op | Upstream's `sccp` | Speed-up |\n|--:|--:|--:|--:|--:|")
    for ops in options.time:
        source = one_function(0, ops)
        names = ["skewer-sccp", "sccp"] if ops <= LARGEST_FOR_UPSTREAM else ["skewer-sccp"]
        rounds = [[seconds(options.tools, name, source) for name in names] for _ in range(options.rounds)]
        ours, *upstream = map(min, zip(*rounds, strict=True))
        beside = f"{upstream[0] * 1e3:.1f} ms | {upstream[0] / ours:.1f}x" if upstream else "not run | "
        print(f"| {ops:,} | {ours * 1e3:.1f} ms | {ours / ops * 1e9:.0f} ns | {beside} |", flush=True)


if __name__ == "__main__":
    main()
