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
TIMED_SECONDS = 1.0
FEWEST_CALLS = 5


@dataclass(frozen=True)
class Figures:
    milliseconds: float
    ready_seconds: float
    megabytes: float
    error: float


def peak_megabytes() -> float:
    """Not from `getrusage`, whose figure starts at that of the parent process."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].removesuffix("kB")) / 1024


def measure(source: Path, options: dict[str, object]) -> Figures:
    """The folder of `source` also has the inputs and the results to expect."""
    inputs = dict(np.load(source.with_name("inputs.npz")))
    start = time.perf_counter()
    run = in_onnx_runtime(source) if source.suffix == ".onnx" else in_skewer(source, **options)
    ready_seconds = time.perf_counter() - start

    def times(seconds: float, fewest: int) -> list[float]:
        moments = [time.perf_counter()]
        while len(moments) <= fewest or moments[-1] < moments[0] + seconds:
            run(inputs)
            moments.append(time.perf_counter())
        return list(np.diff(moments))

    times(WARM_UP_SECONDS, 1)
    milliseconds = 1000 * statistics.median(times(TIMED_SECONDS, FEWEST_CALLS))
    wrong_by = error(run(inputs), list(np.load(source.with_name("expected.npz")).values()))
    return Figures(milliseconds, ready_seconds, peak_megabytes(), wrong_by)


if __name__ == "__main__":
    print(json.dumps(asdict(measure(Path(sys.argv[1]), json.loads(sys.argv[2])))))
