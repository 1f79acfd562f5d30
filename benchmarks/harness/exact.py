"""The correctness test: with nothing contracted, every way of running gives the same bits."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from .command import Command
from .contenders import CRANELIFT, PLUGIN, CCompiler, Contender, Skewer
from .errors import RunError
from .kernels import Kernel
from .variant import Variant

THREADS = (1, 2, 5)
EXACT = Variant(exact=True)
PLAIN_C = CCompiler("plain", ["gcc"], ["gcc", "-O0", "-fno-builtin"])


def test(kernels: Sequence[Kernel], contenders: Sequence[Contender], work: Path) -> bool:
    """Compares each contender with unoptimised C. Says whether all agreed."""
    failed = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda kernel: faults(kernel, contenders, work / kernel.name), kernels)
        for kernel, found in zip(kernels, results, strict=True):
            print(f"{'FAIL' if found else 'ok  '} {kernel.name}", flush=True)
            for fault in found:
                print(f"  {fault}", file=sys.stderr, flush=True)
            failed += bool(found)
    print(f"{len(kernels) - failed} passed, {failed} failed")
    return failed == 0


def faults(kernel: Kernel, contenders: Sequence[Contender], folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        expected = PLAIN_C.build(kernel, EXACT, folder).run().split()
    except RunError as error:
        return [f"unoptimised C: {error}"]
    found = []
    for contender in contenders:
        try:
            for label, command in _runs(kernel, contender, folder):
                if difference := _difference(kernel, command, expected):
                    found.append(f"{label}: {difference}")
        except RunError as error:
            found.append(f"{contender.name}: {error}")
    return found


def _difference(kernel: Kernel, command: Command, expected: Sequence[str]) -> str | None:
    try:
        hashes = command.run().split()
    except RunError as error:
        return str(error)
    if len(hashes) != len(kernel.arrays):
        return f"printed {len(hashes)} hashes for {len(kernel.arrays)} arrays"
    triples = zip(kernel.arrays, hashes, expected, strict=True)
    wrong = [array.name for array, found, wanted in triples if found != wanted]
    return f"wrong bits in {', '.join(wrong)}" if wrong else None


def _runs(kernel: Kernel, contender: Contender, folder: Path) -> Iterator[tuple[str, Command]]:
    """Each way of running a contender. A later one may overwrite an earlier one's files."""
    if isinstance(contender, Skewer):
        run = contender.build(kernel, EXACT, folder)
        settings = [["-O0"]] if contender is CRANELIFT else []
        settings += [["--ignore-cost", f"--threads={threads}"] for threads in THREADS]
        for flags in settings:
            yield " ".join([contender.name, *flags]), Command([*run.words, *flags])
    elif isinstance(contender, CCompiler):
        yield from _c_runs(kernel, contender, folder)
    else:
        yield contender.name, contender.build(kernel, EXACT, folder)


def _c_runs(kernel: Kernel, compiler: CCompiler, folder: Path) -> Iterator[tuple[str, Command]]:
    if compiler is PLUGIN:
        compiler = replace(compiler, environment={"SKEWER_OPTIONS": "ignore-cost"})
    for restrict, runtime_sizes in product((False, True), repeat=2):
        variant = replace(EXACT, restrict=restrict, runtime_sizes=runtime_sizes)
        run = compiler.build(kernel, variant, folder)
        label = compiler.name + " --restrict" * restrict + " --runtime-sizes" * runtime_sizes
        for threads in THREADS:
            environment = {"OMP_NUM_THREADS": str(threads)}
            yield f"{label}, {threads} threads", Command(run.words, environment)
