"""Compares clang or flang with the plugin against the same at -O0, on loops that are not affine."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from ..batches import common_options, run_batches
from ..subjects import OracleError
from ..tally import Tally
from .campaign import FORTRAN, C, Campaign, build_objects
from .pieces import generate


def main() -> int:
    parser = common_options("tests.fuzz.shapes", __doc__)
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"), help="where clang and flang are")
    parser.add_argument("--plugin", type=Path, default=Path("target/stage/lib/skewer/libskewer_llvm.so"))
    parser.add_argument("--fortran", action="store_true", help="write the programs in Fortran, and not in C")
    options = parser.parse_args()
    language, tally = FORTRAN if options.fortran else C, Tally()
    if options.show:
        print(language.source([generate(options.seed)]), end="")
        return 0
    try:
        with TemporaryDirectory() as folder:
            objects = Path(folder)
            build_objects(options.llvm, options.plugin, objects)
            campaign = Campaign(language, options.skewer, options.plugin, options.llvm, objects, options.failures)
            run_batches(campaign.run, ThreadPoolExecutor(options.jobs), options, tally)
    except (OracleError, OSError) as error:
        print(f"error: after seed {options.seed + tally.programs}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted")
    print(f"{tally.details()}\nfrom seed {options.seed}: {tally.headline()}")
    return 1 if tally.failures else 0


sys.exit(main())
