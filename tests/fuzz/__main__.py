"""Compares Skewer with upstream's unoptimised tools on generated loop programs."""

import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .batches import common_options, run_batches
from .campaign import Campaign
from .generate import generate
from .subjects import ClangPlugin, OracleError, SkewerRun, Subject
from .tally import Tally


def arguments() -> argparse.Namespace:
    parser = common_options("tests.fuzz", __doc__)
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"), help="where upstream's tools are")
    parser.add_argument("--backends", default="cranelift,llvm", help="the first gets most of the runs")
    parser.add_argument("--plugin", type=Path, help="write the programs in C, and test this plugin in clang")
    parser.add_argument("--every-setting", action="store_true", help="give each program every level and back end")
    return parser.parse_args()


def main() -> int:
    options = arguments()
    subject: Subject = SkewerRun(options.skewer, options.llvm, options.backends.split(","))
    if options.plugin:
        subject = ClangPlugin(options.skewer, options.llvm, options.plugin)
    if options.show:
        print(subject.source([generate(options.seed)]), end="")
        return 0
    tally = Tally()
    campaign = Campaign(subject, options.failures, options.shrink_seconds, options.every_setting)
    try:
        run_batches(campaign.run, ThreadPoolExecutor(options.jobs), options, tally)
    except (OracleError, OSError) as error:
        print(f"error: after seed {options.seed + tally.programs}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted")
    print(f"{tally.details()}\nfrom seed {options.seed}: {tally.headline()}")
    return 1 if tally.failures else 0


sys.exit(main())
