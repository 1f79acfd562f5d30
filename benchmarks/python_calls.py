"""Times calls of trivial functions from Python, beside NumPy's own smallest operation. `skewer` must be installed."""

import timeit
from collections.abc import Callable

import numpy

import skewer

SOURCE = """
func.func @nothing() {
  return
}
func.func @add(%a: i64, %b: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}
func.func @first(%x: memref<?xf32>) -> f32 {
  %first = affine.load %x[0] : memref<?xf32>
  return %first : f32
}
func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %sum = arith.addf %x, %x : tensor<4xf32>
  return %sum : tensor<4xf32>
}
"""
CALLS = 20_000


def nanoseconds(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=CALLS, repeat=9)) / CALLS * 1e9


def main() -> None:
    module, x = skewer.compile(SOURCE, cache=False), numpy.ones(4, numpy.float32)
    peer = nanoseconds(lambda: numpy.add(x, x))
    cases: dict[str, Callable[[], object]] = {
        "numpy.add(x, x)": lambda: numpy.add(x, x),
        "no arguments": lambda: module.nothing(),
        "two integers": lambda: module.add(1, 2),
        "an array in": lambda: module.first(x),
        "an array in and out": lambda: module.twice(x),
    }
    print("| Call | Time | Time over `numpy.add`'s |\n|---|--:|--:|")
    for name, call in cases.items():
        time = nanoseconds(call)
        print(f"| {name} | {time:.0f} ns | {time / peer:.2f} |")


if __name__ == "__main__":
    main()
