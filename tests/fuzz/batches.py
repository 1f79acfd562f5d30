"""The options and the outer loop that the fuzzers share."""

import argparse
import os
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from time import monotonic

from .tally import Tally

PROGRESS_SECONDS = 30


def common_options(module: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python3 -m {module}", description=description)
    parser.add_argument("--skewer", type=Path, default=Path("target/stage/bin/skewer"))
    parser.add_argument("--seed", type=int, default=0, help="that of the first program; each next one adds 1")
    parser.add_argument("--programs", type=int, default=sys.maxsize // 2, help="stop after this many")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after this long")
    parser.add_argument("--most-failures", type=int, default=10, help="stop after about this many")
    parser.add_argument("--batch", type=int, default=50, help="how many programs share a process")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="how many batches run at once")
    parser.add_argument("--shrink-seconds", type=float, default=60, help="how long to shrink each failure")
    parser.add_argument("--failures", type=Path, default=Path("target/fuzz"), help="where failures go")
    parser.add_argument("--show", action="store_true", help="only print the program that has this seed")
    return parser


def run_batches(run: Callable[[range, int], Tally], pool: Executor, options: argparse.Namespace, tally: Tally) -> None:
    """Adds the batches to `tally` in the order of their seeds, so that a row means the same for any number of jobs."""
    start = shown = monotonic()
    end = options.seed + options.programs
    waiting: deque[Future[Tally]] = deque()
    try:
        for first in range(options.seed, end, options.batch):
            if monotonic() - start >= options.seconds or tally.failures >= options.most_failures:
                break
            seeds = range(first, min(first + options.batch, end))
            waiting.append(pool.submit(run, seeds, first // options.batch))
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
