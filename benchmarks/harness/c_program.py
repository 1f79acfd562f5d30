"""Writes a kernel's C program as two files, so that no compiler sees past the call."""

from pathlib import Path

from .checksums import PARTS
from .kernels import FOLDER, Array, Kernel
from .variant import ALIGNMENT, Variant

SUPPORT = Path(__file__).with_name("support.c")


def kernel_file(kernel: Kernel, variant: Variant, source: Path | None = None) -> str:
    """The kernel, or `source` in its place, needing no flags and no other file."""
    if _passes_sizes(kernel, variant):
        lines = ["#define RUNTIME_SIZES"]
    else:
        lines = [f"#define {name} {value}" for name, value in kernel.sizes.items()]
    if variant.restrict:
        lines.append("#define RESTRICT restrict")
    header = "\n".join([*lines, (FOLDER / "kernel.h").read_text()])
    return (source or kernel.source("c")).read_text().replace('#include "../kernel.h"', header)


def main_file(kernel: Kernel, variant: Variant) -> str:
    sizes = kernel.sizes.values() if _passes_sizes(kernel, variant) else ()
    passed = [("int", str(size)) for size in sizes]
    passed += [
        ("void *", argument.name) if isinstance(argument, Array) else (argument.c_type, repr(argument.value))
        for argument in kernel.arguments
    ]
    call = f"kernel({', '.join(value for _, value in passed)});"
    if kernel.calls > 1:
        call = f"for (int call = 0; call < {kernel.calls}; call++) {call}"

    body = [line for array in kernel.arrays for line in _set_up(array)]
    if variant.exact:
        body.append(call)
        body += [f"print_hash_{a.c_type}({a.name}, {a.count});" for a in kernel.arrays]
    else:
        body += ["double start = now();", call, r'printf("%g\n", now() - start);']
        body += [f"print_sums_{a.c_type}({a.name}, {a.count}, {PARTS});" for a in kernel.arrays]
    body += [f"free({array.name});" for array in kernel.arrays]
    return "\n".join(
        [
            SUPPORT.read_text(),
            f"void kernel({', '.join(c_type for c_type, _ in passed)});\n",
            "int main(void) {",
            *(f"  {line}" for line in body),
            "}\n",
        ]
    )


def _passes_sizes(kernel: Kernel, variant: Variant) -> bool:
    return kernel.runtime_sizes or variant.runtime_sizes


def _set_up(array: Array) -> list[str]:
    name, c_type, count = array.name, array.c_type, array.count
    lines = [
        f"{c_type} *{name} = allocate({count} * sizeof({c_type}), {ALIGNMENT});",
        f"fill_{c_type}({name}, {count}, {array.seed}, {array.low}, {array.high - array.low});",
    ]
    if array.diagonal:
        length, stride = min(array.shape), array.shape[1] + 1
        lines.append(f"add_diagonal({name}, {length}, {stride}, {array.diagonal});")
    return lines
