"""Times a Rust pattern against upstream's C++ one for the same rewrite, (x - y) - x = 0 - y.

Usage: time_patterns.py SKEWER_OPT TESTING_PLUGIN [OPS...]
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

# Each contender's flag, and its row in MLIR's timing report.
RUST = ("--test-patterns=patterns=cancel", "test-patterns")
CANONICALIZE = ("--canonicalize", "Canonicalizer")
ONE_PATTERN = ("--canonicalize=enable-patterns='(anonymous namespace)::SubISubILHSRHSLHS'", "Canonicalizer")


def module(ops: int) -> str:
    """One function, in which every third op is rewritten, and the one before it then dies."""
    lines = ["func.func @f(%x: i32, %v0: i32) -> i32 {"]
    for step in range(ops // 3):
        lines.append(f"%d{step} = arith.subi %x, %v{step} : i32")
        lines.append(f"%n{step} = arith.subi %d{step}, %x : i32")
        lines.append(f"%v{step + 1} = arith.xori %n{step}, %x : i32")
    return "\n".join([*lines, f"return %v{ops // 3} : i32", "}"])


def run(command: list[str], contender: tuple[str, str]) -> tuple[float, bytes]:
    """The seconds that the pass alone took, and its output."""
    flag, row = contender
    done = subprocess.run([*command, flag], capture_output=True, check=True)
    found = re.search(rf"([\d.]+) \( *[\d.]+%\) +{row}$", done.stderr.decode(), re.MULTILINE)
    if found is None:
        sys.exit(f"no time for {row} in:\n{done.stderr.decode()}")
    return float(found[1]), done.stdout


def main() -> None:
    opt, plugin, *sizes = sys.argv[1:]
    print("| Ops | Rust, ms | ns per op | Rust / `canonicalize` | Rust / `canonicalize` with that one pattern |")
    print("|---|---|---|---|---|")
    for ops in map(int, sizes or ["100000", "1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "module.mlir")
            source.write_text(module(ops))
            flags = ["--mlir-disable-threading", "--verify-each=false", "--mlir-timing"]
            command = [opt, f"--load-plugin={plugin}", str(source), *flags]
            rounds = 7 if ops < 500_000 else 1
            runs = [[run(command, one) for one in (RUST, CANONICALIZE, ONE_PATTERN)] for _ in range(rounds)]
        outputs = {output for row in runs for _, output in row}
        if len(outputs) != 1 or outputs.pop().count(b"arith.subi %c0_i32") != ops // 3:
            sys.exit("the contenders did not all make the same rewrites")
        rust, whole, alone = (statistics.median(seconds for seconds, _ in column) for column in zip(*runs, strict=True))
        print(f"| {ops:,} | {rust * 1e3:.0f} | {rust * 1e9 / ops:.0f} | {rust / whole:.2f} | {rust / alone:.2f} |")


main()
