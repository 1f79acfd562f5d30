"""Compiles a case through `skewer.h` in a child process, and calls it as a C program would.

The caller is outside the module, so no fault in the compiler can hide who owns a buffer.
"""

import ctypes
import math
import os
import re
import resource
import signal
import traceback
from collections.abc import Sequence
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from .case import Call, Case, Datum
from .heap import Buffer, Heap

PROCESSOR_SECONDS = 60
# For a child that waits for ever, and so uses no processor.
CLOCK_SECONDS = 600
SIGNATURES = {
    "skewer_error": (c_char_p, []),
    "skewer_compiler_new": (c_void_p, []),
    "skewer_compiler_set": (c_bool, [c_void_p, c_char_p, c_char_p]),
    "skewer_compiler_add_symbol": (c_bool, [c_void_p, c_char_p, c_void_p]),
    "skewer_compile": (c_void_p, [c_void_p, c_char_p, c_char_p, c_size_t]),
    "skewer_module_address": (c_void_p, [c_void_p, c_char_p]),
}


@dataclass(frozen=True)
class Fault:
    # The function whose call went wrong, or None if compiling did.
    function: str | None
    message: str


def options(flags: str) -> dict[str, str]:
    """The options of `skewer.h` for flags of the command, such as `-O2 --backend=llvm --ignore-cost`."""
    pairs = (flag.replace("-O", "level=").removeprefix("--").partition("=") for flag in flags.split())
    return {name: value or "true" for name, _, value in pairs}


def row_major(shape: Sequence[int]) -> list[int]:
    return [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]


def take_result(descriptor: Sequence[int], expected: Datum, heap: Heap) -> str:
    """Checks a returned tensor, and frees it. Gives what is wrong, or nothing."""
    allocated, aligned, offset, *rest = descriptor
    sizes, strides = rest[: expected.values.ndim], rest[expected.values.ndim :]
    if allocated not in heap.live:
        return "result is not a buffer of its own"
    if tuple(sizes) != expected.values.shape:
        return f"wrong shape: {tuple(sizes)} for {expected.values.shape}"
    first, length = aligned + offset * expected.element.width, math.prod(sizes) * expected.element.width
    is_row_major = all(size == 1 or a == b for size, a, b in zip(sizes, strides, row_major(sizes), strict=True))
    if length and (offset or not is_row_major):
        return f"result is not row-major: offset {offset}, strides {strides}"
    if length and not allocated <= first <= allocated + heap.live[allocated].size - length:
        return "result lies outside its buffer"
    difference = expected.difference(expected.element.decode(ctypes.string_at(first, length)).reshape(sizes))
    heap.free(allocated)
    return difference and f"wrong result: it {difference}"


def check_call(address: int, call: Call, heap: Heap) -> str:
    """Calls the C wrapper at `address`. Gives the first thing that is wrong, or nothing."""
    contents = [datum.element.encode(datum.values).tobytes() for datum in call.arguments]
    buffers = [Buffer(content) for content in contents]
    arguments: list[object] = []
    for datum, buffer in zip(call.arguments, buffers, strict=True):
        words = [buffer.address, buffer.address, 0, *datum.values.shape, *row_major(datum.values.shape)]
        arguments.append(c_int64(int(datum.values)) if datum.is_scalar else (c_int64 * len(words))(*words))
    lengths = [3 + 2 * datum.values.ndim for datum in call.results]
    returned = (c_int64 * sum(lengths))()
    CFUNCTYPE(None)(address)(returned, *arguments)

    faults, start = [], 0
    for number, (datum, length) in enumerate(zip(call.results, lengths, strict=True)):
        if fault := take_result(returned[start : start + length], datum, heap):
            faults.append(f"{fault} (result {number})")
        start += length
    for number, (datum, buffer, content) in enumerate(zip(call.arguments, buffers, contents, strict=True)):
        if not buffer.has_margins():
            faults.append(f"write outside a buffer (argument {number})")
        if not datum.is_writable and buffer.content() != content:
            faults.append(f"argument was written (argument {number})")
    faults += heap.settle()
    return faults[0] if faults else ""


def reverse(heap: Heap, ruins_argument: bool, result: int, argument: int) -> None:
    """What programs declare, from one `tensor<?xi32>` to another. Like any such function, it trusts the layout."""
    _, first, _, size, _ = (c_int64 * 5).from_address(argument)
    elements, address = (c_int32 * size).from_address(first), heap.allocate(4 * size)
    (c_int32 * size).from_address(address)[:] = list(reversed(elements))
    (c_int64 * 5).from_address(result)[:] = [address, address, 0, size, 1]
    if ruins_argument:
        ctypes.memset(first, 0x7B, 4 * size)


class Host:
    def __init__(self, library: Path) -> None:
        self.skewer = ctypes.CDLL(str(library.resolve()))
        for name, (result, arguments) in SIGNATURES.items():
            function = getattr(self.skewer, name)
            function.restype, function.argtypes = result, arguments

    def faults(self, case: Case, flags: str) -> list[Fault]:
        """A crash ends the run, so it is the last of them."""
        with TemporaryFile("w+", buffering=1) as report, TemporaryFile("w+", errors="replace") as messages:
            child = os.fork()
            if child == 0:
                self.be_child(case, flags, report, messages)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            report.seek(0)
            messages.seek(0)
            faults, function = [], None
            for line in report:
                word, _, rest = line.rstrip("\n").partition(" ")
                if word == "call":
                    function = rest
                else:
                    faults.append(Fault(function, rest))
            if status:
                ending = signal.Signals(-status).name if status < 0 else f"exit status {status}"
                said = " ".join(messages.read().split())[:400]
                faults.append(Fault(function, f"{ending} while {'running' if function else 'compiling'}: {said}"))
            return faults

    def be_child(self, case: Case, flags: str, report: TextIO, messages: TextIO) -> None:
        """Never returns."""
        status = 0
        try:
            os.dup2(messages.fileno(), 2)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS + 1))
            signal.alarm(CLOCK_SECONDS)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            self.compile_and_call(case, flags, report)
        except Exception:
            traceback.print_exc(limit=-1)
            status = 1
        finally:
            os._exit(status)

    def compile_and_call(self, case: Case, flags: str, report: TextIO) -> None:
        heap, compiler = Heap(), self.skewer.skewer_compiler_new()
        hooks = {b"malloc": CFUNCTYPE(c_void_p, c_size_t)(heap.allocate), b"free": CFUNCTYPE(None, c_void_p)(heap.free)}
        for name in re.findall(r"func private @(\w+_host_\w+)", case.source):
            function = partial(reverse, heap, "ruin" in name)
            hooks[f"_mlir_ciface_{name}".encode()] = CFUNCTYPE(None, c_void_p, c_void_p)(function)
        for symbol, hook in hooks.items():
            self.skewer.skewer_compiler_add_symbol(compiler, symbol, hook)
        for name, value in options(flags).items():
            if not self.skewer.skewer_compiler_set(compiler, name.encode(), value.encode()):
                raise ValueError(self.skewer.skewer_error().decode())
        source = case.source.encode()
        module = self.skewer.skewer_compile(compiler, b"fuzz", source, len(source))
        if not module:
            print("fault refused:", self.skewer.skewer_error().decode().partition("\n")[0][:400], file=report)
            return
        for call in case.calls:
            print("call", call.function, file=report)
            address = self.skewer.skewer_module_address(module, f"_mlir_ciface_{call.function}".encode())
            if fault := check_call(address, call, heap):
                print("fault", fault, file=report)
