"""Writes a whole MLIR program around a kernel."""

import re
from collections.abc import Iterable
from pathlib import Path
from string import Template

from . import placeholders
from .checksums import PARTS
from .kernels import MLIR_TYPES, Array, Kernel
from .variant import ALIGNMENT, Variant

SUPPORT = Path(__file__).with_name("support.mlir")
EMPTY_PROGRAM = "func.func @main() {\n  return\n}\n"

Value = tuple[str, str]
"""A name and its type."""


def program(kernel: Kernel, variant: Variant) -> str:
    main = _Body()
    operands = main.operands(kernel)
    flat = [main.set_up(array) for array in kernel.arrays]
    if variant.exact:
        main.call_kernel(kernel, operands)
        for array, data in zip(kernel.arrays, flat, strict=True):
            main.call(f"print_hash_{MLIR_TYPES[array.c_type]}", [data])
    else:
        main.add("%start = func.call @rtclock() : () -> f64")
        main.call_kernel(kernel, operands)
        main.add("%stop = func.call @rtclock() : () -> f64")
        main.add("%seconds = arith.subf %stop, %start : f64")
        main.add("vector.print %seconds : f64")
        parts = main.constant(PARTS, "index")
        for array, data in zip(kernel.arrays, flat, strict=True):
            main.call(f"print_sums_{MLIR_TYPES[array.c_type]}", [data, parts])
    for array in kernel.arrays:
        main.add(f"memref.dealloc %{array.name} : {_memref(array)}")
    return _module(kernel, variant, main.lines)


def compile_only_program(kernel: Kernel) -> str:
    """The kernel behind a call that never runs, but that no compiler can remove."""
    call = _Body()
    call.call("kernel", call.operands(kernel))
    main = [
        "%now = func.call @rtclock() : () -> f64",
        "%zero = arith.constant 0.0 : f64",
        "%never = arith.cmpf olt, %now, %zero : f64",
        "scf.if %never {",
        *(f"  {line}" for line in call.lines),
        "}",
    ]
    return _module(kernel, Variant(), main)


class _Body:
    """The ops of `main`."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, line: str) -> None:
        self.lines.append(line)

    def constant(self, value: float, mlir_type: str) -> Value:
        name = f"%constant{len(self.lines)}"
        literal = f"{value:.17e}" if mlir_type.startswith("f") else value
        self.add(f"{name} = arith.constant {literal} : {mlir_type}")
        return name, mlir_type

    def call(self, function: str, operands: list[Value]) -> None:
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        self.add(f"func.call @{function}({names}) : ({types}) -> ()")

    def operands(self, kernel: Kernel) -> list[Value]:
        """Allocates the arrays, and returns all that the kernel takes."""
        sizes = kernel.sizes.values() if kernel.runtime_sizes else ()
        operands = [self.constant(size, "index") for size in sizes]
        for argument in kernel.arguments:
            if not isinstance(argument, Array):
                operands.append(self.constant(argument.value, MLIR_TYPES[argument.c_type]))
                continue
            name, memref = f"%{argument.name}", _memref(argument)
            self.add(f"{name} = memref.alloc() {{alignment = {ALIGNMENT}}} : {memref}")
            if kernel.runtime_sizes:
                dynamic = _memref(argument, "?" * len(argument.shape))
                self.add(f"{name}.dynamic = memref.cast {name} : {memref} to {dynamic}")
                name, memref = f"{name}.dynamic", dynamic
            operands.append((name, memref))
        return operands

    def set_up(self, array: Array) -> Value:
        """Fills an array, and returns a flat view of it."""
        count, _ = self.constant(array.count, "index")
        flat = f"%{array.name}.flat", _memref(array, "?")
        self.add(
            f"{flat[0]} = memref.reinterpret_cast %{array.name} to offset: [0], "
            f"sizes: [{count}], strides: [1] : {_memref(array)} to {flat[1]}"
        )
        seed = self.constant(array.seed, "i64")
        low, span = self.constant(array.low, "f64"), self.constant(array.high - array.low, "f64")
        self.call(f"fill_{MLIR_TYPES[array.c_type]}", [flat, seed, low, span])
        if array.diagonal:
            length = self.constant(min(array.shape), "index")
            stride = self.constant(array.shape[1] + 1, "index")
            self.call("add_diagonal", [flat, length, stride, self.constant(array.diagonal, "f64")])
        return flat

    def call_kernel(self, kernel: Kernel, operands: list[Value]) -> None:
        if kernel.calls == 1:
            self.call("kernel", operands)
            return
        first, end, step = (self.constant(value, "index")[0] for value in (0, kernel.calls, 1))
        self.add(f"scf.for %call = {first} to {end} step {step} {{")
        self.call("kernel", operands)
        self.lines[-1] = f"  {self.lines[-1]}"
        self.add("}")


def _memref(array: Array, shape: Iterable[object] | None = None) -> str:
    extents = "".join(f"{extent}x" for extent in shape or array.shape)
    return f"memref<{extents}{MLIR_TYPES[array.c_type]}>"


def _module(kernel: Kernel, variant: Variant, main_lines: list[str]) -> str:
    """The kernel comes first, so that a remark's line is also its line in the source."""
    source = kernel.source("mlir")
    text = placeholders.fill(source.read_text(), kernel.sizes, str(source))
    if variant.exact:
        text = text.replace(" fastmath<contract>", "")
    main = "".join(f"  {line}\n" for line in [*main_lines, "return"])
    functions = [text.rstrip(), f"func.func @main() {{\n{main}}}"]
    unused = _support_functions()
    # The list grows as it is walked, which takes in the callees of callees.
    for function in functions:
        for callee in re.findall(r"call @(\w+)", function):
            if callee in unused:
                functions.append(unused.pop(callee))
    return "\n\n".join(functions) + "\n"


def _support_functions() -> dict[str, str]:
    template = Template(SUPPORT.read_text())
    functions = {}
    for element in MLIR_TYPES.values():
        for paragraph in template.substitute(_conversions(element), T=element).split("\n\n"):
            if match := re.match(r"func\.func private @(\w+)", paragraph):
                functions[match[1]] = paragraph.rstrip()
    return functions


def _conversions(element: str) -> dict[str, str]:
    if element == "f64":
        narrow = "%element = arith.bitcast %real : f64 to f64"
        widen = "%real = arith.bitcast %element : f64 to f64"
        bits = "%bits = arith.bitcast %element : f64 to i64"
    elif element == "f32":
        narrow = "%element = arith.truncf %real : f64 to f32"
        widen = "%real = arith.extf %element : f32 to f64"
        bits = "%word = arith.bitcast %element : f32 to i32\n"
        bits += "    %bits = arith.extsi %word : i32 to i64"
    else:
        narrow = "%whole = arith.fptosi %real : f64 to i64\n"
        narrow += f"    %element = arith.trunci %whole : i64 to {element}"
        widen = f"%real = arith.sitofp %element : {element} to f64"
        bits = f"%bits = arith.extsi %element : {element} to i64"
    return {"element_from_real": narrow, "real_from_element": widen, "bits_from_element": bits}
