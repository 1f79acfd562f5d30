"""The tables, as text or Markdown."""

import os
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .contenders import BASELINE, C_PEERS, OURS
from .ratios import contenders_in, coverage, mean, speed_ups, suites, worst
from .timings import Row, Rows


@dataclass(frozen=True)
class Table:
    title: str
    # The first line is the heading.
    lines: list[list[str]]
    numeric: bool = True

    def text(self) -> str:
        return "\n".join([self.title, *("  ".join(line).rstrip() for line in self._padded())])

    def markdown(self) -> str:
        heading, *body = self._padded()
        rule = ["-" * len(cell) for cell in heading]
        if self.numeric:
            rule[1:] = [f"{dashes[1:]}:" for dashes in rule[1:]]
        lines = (f"| {' | '.join(line)} |" for line in [heading, rule, *body])
        return "\n".join([f"### {self.title}", "", *lines])

    def _padded(self) -> list[list[str]]:
        widths = [max(map(len, column)) for column in zip(*self.lines, strict=True)]
        return [
            [
                cell.rjust(width) if self.numeric and column > 0 else cell.ljust(width)
                for column, (cell, width) in enumerate(zip(line, widths, strict=True))
            ]
            for line in self.lines
        ]


def render(rows: Rows, conditions: str, *, markdown: bool) -> str:
    tables = [_run_times(suite, own) for suite, own in suites(rows).items()]
    tables += [_comparisons(rows), _compile_times(rows), _compile_comparisons(rows)]
    blocks = [table.markdown() if markdown else table.text() for table in tables if len(table.lines) > 1]
    return "\n\n".join([*blocks, f"{_machine()}. {conditions}", *reuse_notes(rows)]) + "\n"


def reuse_notes(rows: Rows) -> list[str]:
    reused = {name for row in rows.values() for name, kept in row.timings.items() if kept.reused}
    if not reused:
        return []
    return [f"Not one run: timings of {', '.join(sorted(reused))} are reused from a saved file."]


def duration(seconds: float) -> str:
    milliseconds = 1000 * seconds
    return f"{milliseconds:.{2 if milliseconds < 10 else 1 if milliseconds < 100 else 0}f} ms"


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"


def _run_times(suite: str, rows: Rows) -> Table:
    others = [name for name in contenders_in(rows) if name != BASELINE]
    ratios = {name: speed_ups(rows, name, [BASELINE]) for name in others}

    def cell(kernel: str, row: Row, name: str) -> str:
        if name not in row.timings:
            return ""
        if name == BASELINE and (seconds := row.best(name)) is not None:
            return duration(seconds)
        return f"{ratios[name][kernel]:.2f}x" if kernel in ratios.get(name, {}) else "FAILED"

    lines = [["kernel", BASELINE, *others]]
    for kernel, row in rows.items():
        lines.append([kernel, *(cell(kernel, row, name) for name in [BASELINE, *others])])
    if others:
        # A library that has one of the kernels has no mean over the suite.
        means = [
            mean(ratios[name], len(rows)) if all(name in r.timings for r in rows.values()) else "" for name in others
        ]
        lines.append(["geometric mean", "", *means])
    return Table(f"{suite}: speed-up over {BASELINE}", lines)


def _comparisons(rows: Rows) -> Table:
    present = contenders_in(rows)
    lines = [["contender", "over", "on", "geometric mean", "worst kernels"]]
    for name in present:
        for peers in _rivals(name, present):
            over = peers[0] if len(peers) == 1 else f"fastest of {', '.join(peers)}"
            for suite, own in suites(rows).items():
                if ratios := speed_ups(own, name, peers):
                    lines.append([name, over, suite, mean(ratios, len(own)), worst(ratios, 3)])
    for name in present:
        if name in OURS:
            for kernel, ratio in speed_ups(rows, name, ["openblas"]).items():
                lines.append([name, "openblas", kernel, f"{ratio:.2f}x", ""])
    return Table("Summary", lines, numeric=False)


def _rivals(name: str, present: list[str]) -> Iterator[list[str]]:
    if name not in (BASELINE, "openblas"):
        yield [BASELINE]
    c_peers = [peer for peer in C_PEERS if peer in present]
    if name in OURS and len(c_peers) > 1:
        yield c_peers
    if name == "plugin" and "polly" in present:
        yield ["polly"]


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
