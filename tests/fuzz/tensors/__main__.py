"""Compares Skewer with NumPy on generated tensor programs, and checks who owns each buffer."""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from ..batches import common_options, run_batches
from ..tally import Tally
from .campaign import RELAXED_SETTINGS, SETTINGS, Campaign, rerun
from .generate import FAMILIES, USUAL_FAMILIES, Generator, GeneratorError


def arguments() -> argparse.Namespace:
    parser = common_options("tests.fuzz.tensors", __doc__)
    parser.set_defaults(batch=20, shrink_seconds=5)
    parser.add_argument(
        "--family", action="append", choices=FAMILIES, help="by default all but 'relaxed'; may be repeated"
    )
    parser.add_argument("--only", default="", metavar="REGEX", help="take only the steps whose names match")
    parser.add_argument("--without", default="$^", metavar="REGEX", help="leave out the steps whose names match")
    parser.add_argument("--flags", help="one setting for all batches, as in --flags='-O0 --backend=llvm'")
    parser.add_argument("--rerun", type=Path, nargs="+", metavar="FILE", help="only run failures that were written out")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    # Overflow and NaNs are results here.
    np.seterr(all="ignore")
    # There may be more threads than processors, and then spinning only delays the others.
    os.environ.update(OMP_NUM_THREADS="3", OMP_WAIT_POLICY="passive")
    library = options.skewer.parent.parent / "lib/libskewer.so"
    generator, tally = Generator(options.family or USUAL_FAMILIES, options.only, options.without), Tally()
    settings = RELAXED_SETTINGS if options.family == ["relaxed"] else SETTINGS
    if options.flags:
        settings = [options.flags]
    try:
        if options.show:
            print(generator.generate(options.seed)[1].to_text(), end="")
            return 0
        if options.rerun:
            return int(not all([rerun(library, path, options.flags) for path in options.rerun]))
        campaign = Campaign(library, generator, settings, options.failures, options.shrink_seconds)
        run_batches(
            campaign.run, ProcessPoolExecutor(options.jobs, multiprocessing.get_context("fork")), options, tally
        )
    except (GeneratorError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted")
    print(f"{tally.details()}\nfrom seed {options.seed}: {tally.headline()}")
    return 1 if tally.failures else 0


sys.exit(main())
