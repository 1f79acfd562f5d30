"""Compares Skewer with upstream's unoptimised tools on generated loop programs."""

import argparse
import sys
from pathlib import Path
from time import monotonic

from .campaign import Campaign
from .families import generate
from .subjects import ClangPlugin, OracleError, SkewerRun, Subject


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m fuzz", description=__doc__)
    parser.add_argument("--skewer", type=Path, default=Path("target/stage/bin/skewer"))
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"), help="where upstream's tools are")
    parser.add_argument("--backends", default="cranelift,llvm", help="the first gets most of the runs")
    parser.add_argument("--plugin", type=Path, help="write the programs in C, and test this plugin in clang")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; each next one adds 1")
    parser.add_argument("--programs", type=int, default=sys.maxsize // 2, help="stop after this many")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--batch", type=int, default=25, help="how many programs share a process")
    parser.add_argument("--shrink-seconds", type=float, default=60, help="how long to shrink each failure")
    parser.add_argument("--failures", type=Path, default=Path("target/fuzz"), help="where failures go, as lit tests")
    parser.add_argument("--show", action="store_true", help="only print the program that has this seed")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    subject: Subject = SkewerRun(options.skewer, options.llvm, options.backends.split(","))
    if options.plugin:
        subject = ClangPlugin(options.skewer, options.llvm, options.plugin)
    if options.show:
        print(subject.source([generate(options.seed)]), end="")
        return 0
    campaign = Campaign(subject, options.failures, options.shrink_seconds)
    deadline, end = monotonic() + options.seconds, options.seed + options.programs
    try:
        for first in range(options.seed, end, options.batch):
            if monotonic() < deadline:
                campaign.run(range(first, min(first + options.batch, end)))
            else:
                break
    except (OracleError, OSError) as error:
        print(f"error: after seed {options.seed + campaign.programs}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted")
    print(f"from seed {options.seed}: {campaign.summary()}")
    return 1 if campaign.failures else 0


sys.exit(main())
