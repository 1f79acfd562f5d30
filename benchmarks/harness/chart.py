"""An SVG dot plot of each kernel's speed-ups, on a logarithmic axis."""

import math
from html import escape
from statistics import geometric_mean

from .contenders import OURS
from .ratios import c_peers_in, contenders_in, coverage, fastest_of, speed_ups, suites
from .report import reuse_notes
from .timings import Rows

COLOURS = {
    "cranelift": "#e69f00",
    "llvm": "#0072b2",
    "plugin": "#cc79a7",
}
WIDTH, LEFT, RIGHT, TOP, LINE = 860, 170, 830, 76, 18

Line = tuple[str, bool, dict[str, float]]
"""A label, whether it is a mean, and each contender's speed-up."""


def render(rows: Rows) -> str:
    names = [name for name in contenders_in(rows) if name in OURS]
    lines = [line for suite, own in suites(rows).items() for line in _lines(suite, own, names)]
    powers = [math.log2(ratio) for _, _, ratios in lines for ratio in ratios.values()]
    first, last = math.floor(min([-1, *powers])), math.ceil(max([1, *powers]))
    bottom = TOP + LINE * len(lines)

    def across(power: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (power - first) / (last - first), 1)

    shapes = [_text(10, 20, f"Skewer's speed-up over {fastest_of(c_peers_in(rows))}", 'font-weight="bold"')]
    for position, name in enumerate(names):
        shapes += [_dot(16 + 100 * position, 40, name), _text(26 + 100 * position, 44, name)]
    for power in range(first, last + 1):
        x, colour = across(power), "#dddddd" if power else "#444444"
        shapes.append(f'<path d="M{x} {TOP - 6}V{bottom}" stroke="{colour}"/>')
        shapes.append(_text(x, TOP - 10, f"{2.0**power:g}x", 'text-anchor="middle"'))
    for position, (label, is_mean, ratios) in enumerate(lines):
        y = TOP + LINE * position + LINE // 2
        weight = "bold" if is_mean else "normal"
        shapes.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#eeeeee"/>')
        shapes.append(_text(LEFT - 10, y + 4, label, f'text-anchor="end" font-weight="{weight}"'))
        shapes += [_dot(across(math.log2(ratio)), y, name) for name, ratio in ratios.items()]
    notes = [*_gaps(rows, names), *reuse_notes(rows)]
    shapes += [_text(10, bottom + LINE * (at + 1), note) for at, note in enumerate(notes)]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" '
            f'height="{bottom + LINE * (len(notes) + 1)}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )


def _lines(suite: str, rows: Rows, names: list[str]) -> list[Line]:
    """A suite's kernels, then its means."""
    ratios = {name: speed_ups(rows, name, c_peers_in(rows)) for name in names}
    lines: list[Line] = [
        (kernel, False, {name: own[kernel] for name, own in ratios.items() if kernel in own}) for kernel in rows
    ]
    means = {
        name: geometric_mean(own.values())
        for name, own in ratios.items()
        if own and all(name in row.timings for row in rows.values())
    }
    return [*lines, (f"{suite}, mean", True, means)]


def _gaps(rows: Rows, names: list[str]) -> list[str]:
    notes = []
    for name in names:
        tried = [row for row in rows.values() if name in row.timings]
        right = sum(row.best(name) is not None for row in tried)
        if right < len(tried):
            notes.append(f"{name} has dots only for its right results{coverage(right, len(tried))}.")
    return notes


def _text(x: float, y: float, text: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(text)}</text>'


def _dot(x: float, y: float, name: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" fill="{COLOURS[name]}" fill-opacity="0.8"/>'
