"""What a run measured, and the JSON file that keeps it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from . import c_program
from .errors import HarnessError
from .kernels import Kernel
from .variant import Variant


@dataclass
class Timing:
    """One contender on one kernel."""

    runs: list[float] = field(default_factory=list)
    compile_seconds: float | None = None
    # What the compiler takes on an empty input.
    start_up_seconds: float | None = None
    # What a process that has compiled before takes, where the compiler is a library.
    warm_seconds: float | None = None
    failure: str | None = None
    reused: bool = False

    @property
    def best(self) -> float | None:
        return min(self.runs) if self.runs and self.failure is None else None


@dataclass
class Row:
    """Every contender on one kernel."""

    suite: str
    fingerprint: str
    checksums: list[float] = field(default_factory=list)
    timings: dict[str, Timing] = field(default_factory=dict)

    def best(self, contender: str) -> float | None:
        return self.timings[contender].best if contender in self.timings else None


Rows = dict[str, Row]


def fingerprint(kernel: Kernel, variant: Variant) -> str:
    """Changes when the computation, its sizes or its data do."""
    text = c_program.kernel_file(kernel, variant) + c_program.main_file(kernel, variant)
    return hashlib.sha256(text.encode()).hexdigest()


def write_whole(path: Path, text: str) -> None:
    """Leaves either the old file or the new one, even if the run is killed."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text(text)
    partial.replace(path)


def save(rows: Rows, path: Path) -> None:
    write_whole(path, json.dumps({name: asdict(row) for name, row in rows.items()}) + "\n")


def load(path: Path) -> Rows:
    try:
        return {
            name: Row(
                row["suite"],
                row["fingerprint"],
                [float(value) for value in row["checksums"]],
                {who: Timing(**{**kept, "reused": True}) for who, kept in row["timings"].items()},
            )
            for name, row in json.loads(path.read_text()).items()
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(f"{path}: not a file of saved timings: {error}") from error
