"""Times published models in Skewer and in ONNX Runtime, and checks the results. See benchmarks/README.md."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

from .catalogue import PUBLISHED
from .measure import MEGABYTE, Figures

DIALECTS = ["linalg", "tosa"]
COLUMNS = ["Skewer, ms", "ONNX Runtime, ms", "Ratio", "Ready in, s", "Weights, MB", "Peak over weights", "Error"]
# As a share of the greatest result. In a model that quantises as it runs, one rounding moves a value by a whole step.
TOLERANCE = 1e-3
QUANTISED_TOLERANCE = 0.1


def measured(source: Path, options: dict[str, object]) -> Figures | None:
    command = [sys.executable, "-m", f"{__package__}.measure", str(source), json.dumps(options)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return None if done.returncode else Figures(**json.loads(done.stdout))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m benchmarks.models", description=__doc__)
    parser.add_argument("--model", action="append", choices=PUBLISHED, help="only this model; may be repeated")
    parser.add_argument("--dialect", action="append", choices=DIALECTS, help="only this path of torch-mlir")
    parser.add_argument("--backend", choices=["cranelift", "llvm"], default="llvm")
    parser.add_argument("--exact", action="store_true", help="do without relaxed math")
    parser.add_argument("--folder", type=Path, default=Path("target/models"), help="keeps the exported models")
    arguments = parser.parse_args()
    options = {"backend": arguments.backend, "relaxed_math": not arguments.exact}
    folders = [arguments.folder / name for name in arguments.model or PUBLISHED]
    idle = arguments.folder / "idle"
    for folder in [idle, *folders]:
        if not folder.exists():
            subprocess.run([sys.executable, "-m", f"{__package__}.export", folder.name, folder], check=True)
    idle_peer, idle_ours = measured(idle / "model.onnx", {}), measured(idle / "linalg.mlir", options)
    if idle_peer is None or idle_ours is None:
        return 1

    print_row("Model", "Dialect", *COLUMNS)
    print("|---|---|" + "--:|" * len(COLUMNS))
    ratios: dict[str, list[float]] = {}
    failures = 0
    for folder in folders:
        weights = (folder / "model.onnx").stat().st_size / MEGABYTE
        for dialect in arguments.dialect or DIALECTS:
            source = folder / f"{dialect}.mlir"
            if not source.exists():
                print_row(folder.name, dialect, "not lowered by torch-mlir", *[""] * (len(COLUMNS) - 1))
                continue
            peer, ours = measured(folder / "model.onnx", {}), measured(source, options)
            tolerance = QUANTISED_TOLERANCE if folder.name.endswith("int8") else TOLERANCE
            if peer is None or ours is None or ours.error > tolerance:
                failures += 1
                print_row(
                    folder.name, dialect, "FAILED", *[""] * (len(COLUMNS) - 2), f"{ours.error:.0e}" if ours else ""
                )
                continue
            ratios.setdefault(dialect, []).append(ours.milliseconds / peer.milliseconds)
            peak, peers_peak = ours.megabytes - idle_ours.megabytes, peer.megabytes - idle_peer.megabytes
            print_row(
                folder.name,
                dialect,
                *(f"{it:.2f}" for it in (ours.milliseconds, peer.milliseconds, ratios[dialect][-1])),
                f"{ours.ready_seconds:.1f} against {peer.ready_seconds:.1f}",
                f"{weights:.0f}",
                f"{peak / weights:.2f} against {peers_peak / weights:.2f}",
                f"{ours.error:.0e}",
            )
    print()
    for dialect, own in ratios.items():
        print(f"- {dialect}: geometric mean {statistics.geometric_mean(own):.2f} of {len(own)}, worst {max(own):.2f}")
    return 1 if failures else 0


sys.exit(main())
