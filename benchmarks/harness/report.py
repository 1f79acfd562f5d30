"""The tables, as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from ..machine import threads, with_threads
from ..table import markdown
from .contenders import BASELINE, OURS, SERIAL
from .ratios import c_peers_in, contenders_in, coverage, fastest_of, mean, speed_ups, suites, worst
from .timings import Row, Rows


@dataclass(frozen=True)
class Table:
    title: str
    # The first line is the heading.
    lines: list[list[str]]
    text_columns: int = 1


def run_times(rows: Rows, conditions: str) -> str:
    tables = [_comparisons(rows), *(_run_times(suite, own) for suite, own in suites(rows).items())]
    return "\n\n".join([*_rendered(tables), conditions, *reuse_notes(rows)])


def compile_times(rows: Rows) -> str:
    return "\n\n".join(_rendered([_compile_times(rows), _compile_comparisons(rows)]))


def _rendered(tables: list[Table]) -> list[str]:
    return [
        f"**{table.title}**\n\n{markdown(table.lines, text_columns=table.text_columns)}"
        for table in tables
        if len(table.lines) > 1
    ]


def reuse_notes(rows: Rows) -> list[str]:
    reused = {name for row in rows.values() for name, kept in row.timings.items() if kept.reused}
    if not reused:
        return []
    return [f"Not one run: timings of {', '.join(sorted(reused))} are reused from a saved file."]


def duration(seconds: float) -> str:
    milliseconds = 1000 * seconds
    return f"{milliseconds:.{2 if milliseconds < 10 else 1 if milliseconds < 100 else 0}f} ms"


def _run_times(suite: str, rows: Rows) -> Table:
    names, peers = contenders_in(rows), c_peers_in(rows)
    ratios = {name: speed_ups(rows, name, peers) for name in names if name in OURS}

    def cell(kernel: str, row: Row, name: str) -> str:
        if name not in row.timings:
            return ""
        if name in ratios:
            return f"{ratios[name][kernel]:.2f}x" if kernel in ratios[name] else "FAILED"
        seconds = row.best(name)
        return "FAILED" if seconds is None else duration(seconds)

    lines = [["kernel", *(with_threads(name, 1 if name in SERIAL else threads()) for name in names)]]
    lines += [[kernel, *(cell(kernel, row, name) for name in names)] for kernel, row in rows.items()]
    if ratios:
        lines.append(["geometric mean", *(mean(ratios.get(name, {}), len(rows)) for name in names)])
    return Table(f"{suite}: the peers' times, and Skewer's speed-up over {fastest_of(peers)}", lines)


def _comparisons(rows: Rows) -> Table:
    ours = [name for name in contenders_in(rows) if name in OURS]
    lines = [["contender", "over", "on", "geometric mean", "median", "worst kernels"]]
    for peers in _rivals(rows):
        for suite, own in suites(rows).items():
            for name in ours:
                if ratios := speed_ups(own, name, peers):
                    middle = f"{median(ratios.values()):.2f}x"
                    lines.append([name, fastest_of(peers), suite, mean(ratios, len(own)), middle, worst(ratios, 3)])
    for name in ours:
        for kernel, ratio in speed_ups(rows, name, ["openblas"]).items():
            lines.append([name, "openblas", kernel, f"{ratio:.2f}x", "", ""])
    return Table("Summary of Skewer's speed-ups", lines, text_columns=6)


def _rivals(rows: Rows) -> Iterator[list[str]]:
    peers = c_peers_in(rows)
    yield peers
    if len(peers) > 1:
        yield [BASELINE]


def _compile_seconds(rows: Rows, name: str, *, less_start_up: bool) -> dict[str, float]:
    found = {}
    for kernel, row in rows.items():
        timing = row.timings.get(name)
        if timing and timing.compile_seconds is not None and timing.start_up_seconds is not None:
            found[kernel] = timing.compile_seconds - (timing.start_up_seconds if less_start_up else 0)
    return found


def _warm_seconds(rows: Rows, name: str) -> dict[str, float]:
    timings = {kernel: row.timings[name] for kernel, row in rows.items() if name in row.timings}
    return {kernel: timing.warm_seconds for kernel, timing in timings.items() if timing.warm_seconds is not None}


def _compile_times(rows: Rows) -> Table:
    lines = [["compiler", "median process", "median less start-up", "slowest less start-up", "median warm"]]
    for name in contenders_in(rows):
        if whole := _compile_seconds(rows, name, less_start_up=False):
            net, warm = _compile_seconds(rows, name, less_start_up=True), _warm_seconds(rows, name)
            slowest = max(net, key=net.__getitem__)
            lines.append(
                [
                    name + coverage(len(whole), len(rows)),
                    duration(median(whole.values())),
                    duration(median(net.values())),
                    f"{slowest} {duration(net[slowest])}",
                    duration(median(warm.values())) if warm else "",
                ]
            )
    return Table("Compile time of one kernel", lines)


def _compile_comparisons(rows: Rows) -> Table:
    polly = _compile_seconds(rows, "polly", less_start_up=False)
    clang = _compile_seconds(rows, BASELINE, less_start_up=False)
    lines = [["measure", "median", "worst"]]

    def add(label: str, values: dict[str, float], *, share: bool) -> None:
        if values:
            most = max(values, key=values.__getitem__)
            show = "{:.1%}".format if share else duration
            lines.append([label, show(median(values.values())), f"{most} {show(values[most])}"])

    for name in ("cranelift", "llvm"):
        measures = {
            "warm": _warm_seconds(rows, name),
            "less start-up": _compile_seconds(rows, name, less_start_up=True),
        }
        for label, ours in measures.items():
            shares = {kernel: ours[kernel] / polly[kernel] for kernel in ours if kernel in polly}
            add(f"{name} {label}, as a share of polly", shares, share=True)
    for name in ("polly", "plugin"):
        whole = _compile_seconds(rows, name, less_start_up=False)
        added = {kernel: whole[kernel] - clang[kernel] for kernel in whole if kernel in clang}
        add(f"what {name} adds to {BASELINE}", added, share=False)
    return Table("Compile time beside Polly", lines)
