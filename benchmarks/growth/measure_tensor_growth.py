"""Shows how compile time and memory grow with the size of a tensor program. See docs/performance.md."""

import argparse
import tempfile
from pathlib import Path

from .measure_growth import Cost, least_costs, print_row
from .tensor_programs import calls_in_a_row, dynamic_adds, inserts, nested_calls, slice_links, splat

# Each is compiled at this size, and at a tenth of it.
SHAPES = {
    "links of slice, add and insert": (slice_links, 600),
    "inserts": (inserts, 2_000),
    "dynamic adds in tosa": (dynamic_adds, 300),
    "nested calls": (nested_calls, 4_000),
    "calls in a row": (calls_in_a_row, 4_000),
    "floats in a splat": (splat, 100_000_000),
}
# Start-up varies by about this much.
NOISE = Cost(seconds=0.005, megabytes=1)


def growth(small: float, large: float, noise: float) -> str:
    if small >= noise:
        return f"{large / small:.1f}x"
    return f"over {large / noise:.1f}x" if large >= 2 * noise else "no"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skewer", type=Path, help="the skewer command")
    parser.add_argument("--backend", choices=["cranelift", "llvm"], default="cranelift")
    parser.add_argument("--rounds", type=int, default=3, help="how many runs to take the best of")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every size")
    parser.add_argument("--shape", default="", help="only the shapes whose names contain this")
    options = parser.parse_args()
    if options.rounds < 1 or options.scale <= 0:
        parser.error("--rounds and --scale must be positive")

    print_row("Program", "A tenth of it", "All of it", "Time grows", "Memory grows")
    print("|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for shape, (write, full_size) in SHAPES.items():
            if options.shape not in shape:
                continue
            tenth = max(round(full_size * options.scale / 10), 1)
            commands = []
            for size in [0, tenth, 10 * tenth]:
                source = Path(folder, f"{size}.mlir")
                source.write_text(write(size) if size else "module {}")
                flags = ["-O2", f"--backend={options.backend}", "-o", f"{folder}/program.o"]
                commands.append([str(options.skewer), "build", str(source), *flags])
            start_up, *whole = least_costs(commands, options.rounds)
            small, large = (Cost(it.seconds - start_up.seconds, it.megabytes - start_up.megabytes) for it in whole)
            print_row(
                f"{10 * tenth:,} {shape}",
                *(f"{cost.seconds:z.2f} s, {cost.megabytes:z.0f} MB" for cost in (small, large)),
                growth(small.seconds, large.seconds, NOISE.seconds),
                growth(small.megabytes, large.megabytes, NOISE.megabytes),
            )


if __name__ == "__main__":
    main()
