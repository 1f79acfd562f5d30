"""Describes the machine and the peers' versions."""

import os
import platform
import re
import sys
from pathlib import Path

from .harness.command import Command
from .table import markdown

VECTOR_FEATURES = ("avx2", "fma", "avx512f", "avx_vnni", "avx512_vnni", "asimd", "sve")


def threads() -> int:
    """How many threads each parallel contender uses."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else len(os.sched_getaffinity(0))


def with_threads(name: str, count: int) -> str:
    return f"{name}, {count} thread{'s' * (count != 1)}"


def _processor() -> str:
    text = Path("/proc/cpuinfo").read_text()
    model, words = re.search(r"model name\s*: (.*)", text), set(text.split())
    features = ", ".join(feature for feature in VECTOR_FEATURES if feature in words)
    kind = "virtual cores" if "hypervisor" in words else "cores"
    return f"{len(os.sched_getaffinity(0))} {kind} of {model[1] if model else platform.machine()} ({features})"


def main() -> None:
    lines = [["Part", "Version"], ["Processor", _processor()], ["Python", platform.python_version()]]
    for program in sys.argv[1:]:
        lines.append([Path(program).name, Command([program, "--version"]).run().splitlines()[0]])
    print(markdown(lines, text_columns=2))


if __name__ == "__main__":
    main()
