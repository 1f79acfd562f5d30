"""Times one engine on one model. It runs as a process of its own, which prints its figures as JSON."""

import json
import statistics
import sys
import time
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from .engines import error, in_onnx_runtime, in_skewer

WARM_UP_SECONDS = 0.2
TIMED_SECONDS = 2.0
FEWEST_CALLS = 5
MEGABYTE = 1 << 20


@dataclass(frozen=True)
class Figures:
    milliseconds: float
    ready_seconds: float
    # The peak, less the source text.
    megabytes: float
    error: float


def peak_megabytes() -> float:
    """Not from `getrusage`, whose figure starts at that of the parent process.

    Mapped files are left out. How much of LLVM's code is resident depends on the page cache, and not on the model.
    """
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    peak, files = (int(status[key].removesuffix("kB")) for key in ("VmHWM", "RssFile"))
    return (peak - files) / 1024


def measure(source: Path, options: dict[str, object]) -> Figures:
    """The folder of `source` also has the inputs and the results to expect."""
    inputs = dict(np.load(source.with_name("inputs.npz")))
    start = time.perf_counter()
    # The text is kept to the end, so that it adds the same to the peak whenever that comes, and can be taken off.
    text = b"" if source.suffix == ".onnx" else source.read_bytes()
    run = in_skewer(text, name=str(source), **options) if text else in_onnx_runtime(source)
    ready_seconds = time.perf_counter() - start

    def times(seconds: float, fewest: int) -> list[float]:
        moments = [time.perf_counter()]
        while len(moments) <= fewest or moments[-1] < moments[0] + seconds:
            run(inputs)
            moments.append(time.perf_counter())
        return list(np.diff(moments))

    times(0, FEWEST_CALLS)
    # Before the timing, whose list of moments is long for a small model.
    megabytes = peak_megabytes() - len(text) / MEGABYTE
    times(WARM_UP_SECONDS, 1)
    milliseconds = 1000 * statistics.median(times(TIMED_SECONDS, FEWEST_CALLS))
    wrong_by = error(run(inputs), list(np.load(source.with_name("expected.npz")).values()))
    return Figures(milliseconds, ready_seconds, megabytes, wrong_by)


if __name__ == "__main__":
    print(json.dumps(asdict(measure(Path(sys.argv[1]), json.loads(sys.argv[2])))))
