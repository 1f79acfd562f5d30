"""Times functions of shared libraries, in turns, on arrays of ones."""

import ctypes
import struct
import time
from collections.abc import Callable, Sequence
from statistics import geometric_mean

from ..table import markdown
from .nests import MOST_ELEMENTS

ROUNDS = 4
SECONDS_PER_ROUND = 0.003
FORMATS = {"f32": "f", "f64": "d", "i32": "i"}


class Arrays:
    """Three arrays at different places in a page."""

    def __init__(self) -> None:
        self.buffers = [ctypes.create_string_buffer(8 * MOST_ELEMENTS + 8192) for _ in range(3)]
        pages = (-(-ctypes.addressof(buffer) // 4096) * 4096 for buffer in self.buffers)
        self.addresses = [page + 1024 * number for number, page in enumerate(pages)]

    def fill(self, element: str, count: int) -> None:
        ones = struct.pack(FORMATS[element], 1) * count
        for address in self.addresses:
            ctypes.memmove(address, ones, len(ones))


def bound(library: ctypes.CDLL, name: str, words: Sequence[int]) -> Callable[[], object]:
    function, arguments = library[name], [ctypes.c_int64(word) for word in words]
    return lambda: function(*arguments)


def best_seconds(calls: Sequence[Callable[[], object]]) -> list[float]:
    best = [float("inf")] * len(calls)
    for turn in range(ROUNDS):
        # Whichever goes first has to wake the threads.
        for number, call in sorted(enumerate(calls), key=lambda pair: pair[0], reverse=turn % 2 == 1):
            # One that is far behind in both orders needs no third look.
            if turn > 1 and best[number] > 4 * min(best):
                continue
            start = now = time.perf_counter()
            runs = 0
            while runs < 2 or now - start < SECONDS_PER_ROUND:
                call()
                before, now, runs = now, time.perf_counter(), runs + 1
                best[number] = min(best[number], now - before)
    return best


def summary(measure: str, ratios: Sequence[float], limit: float) -> str:
    within = f"{sum(ratio <= limit for ratio in ratios)} of {len(ratios)}"
    heading = ["Measure", "Geometric mean", "Worst", f"Nests at or under {limit}"]
    return markdown([heading, [measure, f"{geometric_mean(ratios):.2f}", f"{max(ratios):.2f}", within]])
