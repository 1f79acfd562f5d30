"""Measures the loop optimiser's estimator on generated nests."""

import argparse
import pickle
import sys
from itertools import islice
from pathlib import Path

from . import candidates, fit, sweep
from .candidates import Candidate
from .nests import Nest, generate
from .timing import summary

# The prices are fitted on other nests than those that are reported.
SEEDS = {"fit": 1, "check": 2, "sweep": 3}
NESTS = {"fit": 60, "check": 20, "sweep": 60}
CLOSE = 1.2


def report(nests: list[Nest], measured: list[list[Candidate]], is_verbose: bool) -> None:
    ratios = []
    for nest, own in zip(nests, measured, strict=True):
        if len(own) < 2:
            continue
        best = min(own, key=lambda candidate: candidate.seconds)
        ratios.append(own[0].seconds / best.seconds)
        print(f"{ratios[-1]:5.2f}x of {best.seconds * 1e6:9.1f} us  {nest.describe()}", file=sys.stderr)
        for it in [own[0], best] if is_verbose and ratios[-1] > CLOSE else []:
            print(f"      {it.rank:2}: {it.seconds * 1e6:9.1f} us, {it.cycles:.3g} cycles: {it.plan}", file=sys.stderr)
    print(summary("The chosen plan's time over the best candidate's", ratios, CLOSE))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.estimator", description=__doc__)
    parser.add_argument("job", choices=SEEDS, help="fit the prices, check the choices, or sweep sizes beside clang")
    parser.add_argument("--programs", type=Path, default=Path("target/stage/bin"), help="the folder with skewer")
    parser.add_argument("--llvm", type=Path, default=Path("/usr/lib/llvm-22"))
    parser.add_argument("--backend", default="llvm")
    parser.add_argument("--nests", type=int, help="how many (60, or 20 for check, which builds each 12 times)")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--only", choices=["build", "time"], help="do one half, so that the other can wait for quiet")
    parser.add_argument("--verbose", action="store_true", help="name the plans where the choice is not close")
    options = parser.parse_args()
    folder, programs = Path("target/estimator", options.job).resolve(), options.programs.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    fewest = 1e3 if options.job == "sweep" else 1e5
    nests = list(islice(generate(options.seed or SEEDS[options.job], fewest, 3e7), options.nests or NESTS[options.job]))
    saved = folder / "candidates.pickle"
    if options.job == "sweep":
        if options.only != "time":
            sweep.build(nests, programs, options.llvm, folder)
        if options.only != "build":
            sweep.measure(nests, folder)
        return
    if options.only != "time":
        saved.write_bytes(pickle.dumps(candidates.build(nests, programs, options.backend, folder)))
    if options.only != "build":
        measured: list[list[Candidate]] = pickle.loads(saved.read_bytes())
        candidates.measure(nests, measured, folder)
        saved.write_bytes(pickle.dumps(measured))
        report(nests, measured, options.verbose)
        if options.job == "fit":
            for name, price in fit.fit([own for own in measured if len(own) > 1]).items():
                print(f"{name}: {price:.3g},")


if __name__ == "__main__":
    main()
