"""Reads what a timed program prints, and compares it with the baseline's."""

import math
import struct
from collections.abc import Sequence

from .errors import RunError
from .kernels import Kernel

# Each array is cut into this many parts. A part prints a randomly weighted sum of its elements,
# and the same sum of their magnitudes.
PARTS = 32

# Relative to a part's magnitude. Integers must agree exactly.
TOLERANCES = {"double": 1e-11, "float": 1e-6}


def parse(kernel: Kernel, output: str) -> tuple[float, list[float]]:
    """The kernel's time in seconds, and the checksums."""
    lines = output.split()
    expected = 1 + 2 * PARTS * len(kernel.arrays)
    if len(lines) != expected:
        raise RunError(f"printed {len(lines)} values, not {expected}")
    try:
        seconds = float(lines[0])
        sums = [struct.unpack("d", struct.pack("q", int(line)))[0] for line in lines[1:]]
    except (ValueError, struct.error) as error:
        raise RunError(f"printed something else than a time and checksums: {error}") from error
    if not 0 < seconds < math.inf:
        raise RunError(f"printed {seconds} as its time")
    return seconds, sums


def verify(kernel: Kernel, sums: Sequence[float], baseline: Sequence[float]) -> None:
    for position, array in enumerate(kernel.arrays):
        if array.depends_on_rounding:
            continue
        own = range(2 * PARTS * position, 2 * PARTS * (position + 1))
        # A part that cancels to nothing still has the rounding errors of its neighbours.
        least_magnitude = sum(baseline[at] for at in own[1::2]) / PARTS
        for at in own:
            magnitude = max(baseline[at | 1], least_magnitude)
            allowed = TOLERANCES.get(array.c_type, 0) * magnitude
            if not abs(sums[at] - baseline[at]) <= allowed:
                raise RunError(
                    f"wrong result in part {(at - own.start) // 2 + 1} of {PARTS} of "
                    f"{array.name}: checksum {sums[at]!r}, not {baseline[at]!r}"
                )
