"""The command line."""

import argparse
import sys
import tempfile
from pathlib import Path

from . import c_program, chart, cold_start, contenders, exact, kernels, mlir_program, report, timings
from .contenders import BASELINE, OURS
from .errors import HarnessError
from .measure import Bench
from .timings import Row, Rows
from .variant import Variant

# It takes as long as clang, and is seldom the strongest peer.
ON_REQUEST = ("mlir-runner",)
COMPILE_CAP_SECONDS = 1


def main() -> int:
    options = _parser().parse_args()
    try:
        with tempfile.TemporaryDirectory(prefix="skewer-bench-") as work:
            return 0 if options.action(options, Path(work)) else 1
    except (HarnessError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.harness")
    commands = parser.add_subparsers(required=True)
    time = commands.add_parser("time", help="time the contenders, and check their results")
    compile_ = commands.add_parser("compile", help="time the compilers")
    write = commands.add_parser("write", help="only write the programs to a folder")
    test = commands.add_parser("test", help="compare bits at small sizes")
    cold = commands.add_parser("cold", help="time whole runs under auto, beside each back end")
    cold.set_defaults(action=_cold)
    cold.add_argument("--repeats", type=_count, default=1, help="best of this many (1)")
    compile_.set_defaults(action=_compile)
    compile_.add_argument("--repeats", type=_count, default=1, help="best of this many (1)")
    time.set_defaults(action=_time)
    write.set_defaults(action=_write)
    test.set_defaults(action=_test)

    for command in (time, compile_, write, test, cold):
        command.add_argument("-k", "--kernels", type=_names, default=[], help="kernels or suites")
    for command in (time, compile_, test):
        command.add_argument("-c", "--contenders", type=_names, default=[], help=_CONTENDERS)
    for command in (time, write):
        command.add_argument("--small", action="store_true", help="use the small sizes")
        command.add_argument("--restrict", action="store_true", help="C arrays are `restrict`")
        command.add_argument("--runtime-sizes", action="store_true", help="C sizes are arguments")

    time.add_argument("--repeats", type=_count, default=3, help="best of this many (3)")
    time.add_argument("--cap", type=float, default=1, help="seconds that end the repeats (1)")
    time.add_argument("--save", type=Path, metavar="JSON", help="save the timings")
    time.add_argument("--reuse", type=Path, metavar="JSON", help="reuse the peers' saved timings")
    time.add_argument("--chart", type=Path, metavar="SVG", help="write the chart")

    write.add_argument("folder", type=Path)
    write.add_argument("--exact", action="store_true", help="never contract; print only hashes")
    return parser


_CONTENDERS = "some of " + ",".join(contender.name for contender in contenders.ALL)


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"`{text}` is not a count")
    return int(text)


def _write(options: argparse.Namespace, _work: Path) -> bool:
    variant = Variant(options.exact, options.restrict, options.runtime_sizes)
    chosen = kernels.load(options.kernels, small=options.small)
    options.folder.mkdir(parents=True, exist_ok=True)
    for kernel in chosen:
        for extension, text in (
            ("mlir", mlir_program.program(kernel, variant)),
            ("c", c_program.kernel_file(kernel, variant)),
            ("main.c", c_program.main_file(kernel, variant)),
        ):
            timings.write_whole(options.folder / f"{kernel.name}.{extension}", text)
    return True


def _cold(options: argparse.Namespace, work: Path) -> bool:
    cold_start.compare(kernels.load(options.kernels or ["polybench"], small=False), max(options.repeats, 1), work)
    return True


def _test(options: argparse.Namespace, work: Path) -> bool:
    if "openblas" in options.contenders:
        raise HarnessError("openblas reorders its sums, so its bits cannot be tested")
    chosen = contenders.select(options.contenders or ["cranelift", "llvm"])
    return exact.test(kernels.load(options.kernels, small=True), chosen, work)


def _time(options: argparse.Namespace, work: Path) -> bool:
    if options.repeats == 0 or not options.cap > 0:
        raise HarnessError("--repeats and --cap must be above 0")
    for output in (options.save, options.chart):
        if output and (output.is_dir() or not output.parent.is_dir()):
            raise HarnessError(f"{output}: not a file in an existing folder")
    chosen = kernels.load(options.kernels, small=options.small)
    saved = timings.load(options.reuse) if options.reuse else {}
    bench = Bench(
        contenders.select([BASELINE, *(options.contenders or _default_contenders(saved))]),
        Variant(restrict=options.restrict, runtime_sizes=options.runtime_sizes),
        options.repeats,
        options.cap,
        work,
    )

    rows: Rows = {}
    for position, kernel in enumerate(chosen, 1):
        rows[kernel.name] = bench.measure(kernel, saved.get(kernel.name))
        _show_progress(f"[{position}/{len(chosen)}] {kernel.name}", rows[kernel.name])
        if options.save:
            timings.save(saved | rows, options.save)

    print(report.run_times(rows, _conditions(options)))
    if options.chart:
        timings.write_whole(options.chart, chart.render(rows))
    return _only_peers_failed(rows)


def _compile(options: argparse.Namespace, work: Path) -> bool:
    chosen = contenders.select(options.contenders or _default_contenders({}))
    bench = Bench(chosen, Variant(), max(options.repeats, 1), COMPILE_CAP_SECONDS, work)
    rows = {kernel.name: bench.measure_compilers(kernel) for kernel in kernels.load(options.kernels, small=False)}
    for row in rows.values():
        _show_failures(row)
    print(report.compile_times(rows))
    return _only_peers_failed(rows)


def _only_peers_failed(rows: Rows) -> bool:
    """A peer's failure is a finding; ours, or the baseline's, is an error."""
    return not any(
        timing.failure and name in (BASELINE, *OURS) for row in rows.values() for name, timing in row.timings.items()
    )


def _default_contenders(saved: Rows) -> list[str]:
    """All that are installed and need no request; but given saved timings, only ours and the peers in them."""
    kept = {name for row in saved.values() for name in row.timings}
    names = []
    for contender in contenders.ALL:
        if contender.name in ON_REQUEST and contender.name not in kept:
            continue
        if missing := contender.missing():
            print(f"leaving out {contender.name}: no {missing}", file=sys.stderr)
        elif not saved or contender.name in kept or contender.name in OURS:
            names.append(contender.name)
    return names


def _show_progress(label: str, row: Row) -> None:
    cells = [
        f"{name} {'FAILED' if timing.best is None else report.duration(timing.best)}"
        for name, timing in row.timings.items()
    ]
    print(f"{label}: {', '.join(cells)}", file=sys.stderr)
    _show_failures(row)


def _show_failures(row: Row) -> None:
    for name, timing in row.timings.items():
        if timing.failure:
            print(f"  {name}: {timing.failure}", file=sys.stderr)


def _conditions(options: argparse.Namespace) -> str:
    sentences = [f"Best of {options.repeats}, or of as many as start within {options.cap:g} s."]
    if options.small:
        sentences.append("Small sizes.")
    if options.restrict:
        sentences.append("C arrays are restrict.")
    if options.runtime_sizes:
        sentences.append("C sizes are known only at run time.")
    return " ".join(sentences)


if __name__ == "__main__":
    sys.exit(main())
