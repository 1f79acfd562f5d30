"""Times the programs in a folder three ways: plain, with the plugin, and with their authors' OpenMP."""

import argparse
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..harness.errors import HarnessError
from ..machine import threads
from . import manifest, report
from .manifest import Program, Way
from .measure import Entrant, take_turns


def measure(programs: list[Program], folder: Path, work: Path, repeats: int, cap_seconds: float) -> report.Results:
    results = {
        program.name: {
            way: Entrant(way, recipe, work / str(number) / way, {"PROGRAMS": str(folder)})
            for way, recipe in program.recipes.items()
        }
        for number, program in enumerate(programs)
    }
    with ThreadPoolExecutor(threads()) as pool:
        list(pool.map(Entrant.build, [entrant for own in results.values() for entrant in own.values()]))
    for name, own in results.items():
        take_turns(list(own.values()), repeats, cap_seconds)
        times = (f"{way} {entrant.failure or f'{entrant.best:.3f} s'}" for way, entrant in own.items())
        print(f"{name}: {', '.join(times)}", file=sys.stderr)
    return results


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.programs", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds programs.toml and the sources")
    parser.add_argument("-p", "--program", action="append", default=[], help="only this program; may be repeated")
    parser.add_argument("--repeats", type=int, default=3, help="best of this many (3)")
    parser.add_argument("--cap", type=float, default=3, help="seconds of the plain build that end the repeats (3)")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    folder = options.folder.resolve()
    try:
        programs = manifest.load(folder, options.program)
        with tempfile.TemporaryDirectory(prefix="skewer-programs-") as work:
            results = measure(programs, folder, Path(work), options.repeats, options.cap)
    except (HarnessError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(report.render(programs, results))
    return 0 if all(own[Way.PLAIN].best and own[Way.PLUGIN].best for own in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
