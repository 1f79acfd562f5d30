"""Compares Skewer with upstream's unoptimised tools on generated loop programs."""

import argparse
import os
import sys
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from time import monotonic

from .campaign import Campaign
from .generate import generate
from .subjects import ClangPlugin, OracleError, SkewerRun, Subject
from .tally import Tally

PROGRESS_SECONDS = 30


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.fuzz", description=__doc__)
    parser.add_argument("--skewer", type=Path, default=Path("target/stage/bin/skewer"))
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"), help="where upstream's tools are")
    parser.add_argument("--backends", default="cranelift,llvm", help="the first gets most of the runs")
    parser.add_argument("--plugin", type=Path, help="write the programs in C, and test this plugin in clang")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; each next one adds 1")
    parser.add_argument("--programs", type=int, default=sys.maxsize // 2, help="stop after this many")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--batch", type=int, default=50, help="how many programs share a process")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="how many batches run at once")
    parser.add_argument("--every-setting", action="store_true", help="give each program every level and back end")
    parser.add_argument("--shrink-seconds", type=float, default=60, help="how long to shrink each failure")
    parser.add_argument("--failures", type=Path, default=Path("target/fuzz"), help="where failures go, as lit tests")
    parser.add_argument("--show", action="store_true", help="only print the program that has this seed")
    return parser.parse_args()


def run(campaign: Campaign, options: argparse.Namespace, tally: Tally) -> None:
    """Adds the batches to `tally` in the order of their seeds, so that a row means the same for any number of jobs."""
    start = shown = monotonic()
    end = options.seed + options.programs
    waiting: deque[Future[Tally]] = deque()
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for first in range(options.seed, end, options.batch):
            if monotonic() - start >= options.seconds:
                break
            seeds = range(first, min(first + options.batch, end))
            waiting.append(pool.submit(campaign.run, seeds, first // options.batch))
            # With some batches in hand, a slow one leaves no job idle.
            if len(waiting) >= 2 * options.jobs - 1:
                tally.add(waiting.popleft().result())
            if monotonic() - shown > PROGRESS_SECONDS:
                shown = monotonic()
                print(f"{shown - start:.0f} s: {tally.headline()}", flush=True)
        for batch in waiting:
            tally.add(batch.result())
    finally:
        pool.shutdown(cancel_futures=True)


def main() -> int:
    options = arguments()
    subject: Subject = SkewerRun(options.skewer, options.llvm, options.backends.split(","))
    if options.plugin:
        subject = ClangPlugin(options.skewer, options.llvm, options.plugin)
    if options.show:
        print(subject.source([generate(options.seed)]), end="")
        return 0
    tally = Tally()
    try:
        run(Campaign(subject, options.failures, options.shrink_seconds, options.every_setting), options, tally)
    except (OracleError, OSError) as error:
        print(f"error: after seed {options.seed + tally.programs}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted")
    print(f"{tally.details()}\nfrom seed {options.seed}: {tally.headline()}")
    return 1 if tally.failures else 0


sys.exit(main())
