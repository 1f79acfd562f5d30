"""Runs a model in Skewer or in ONNX Runtime, and compares results."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Run = Callable[[Mapping[str, Array]], Sequence[Array]]
THREADS = len(os.sched_getaffinity(0))
ONLY_ERRORS = 3


# Each engine is imported only where it runs, so that the other's memory does not count against it.
def in_skewer(source: str | bytes, **options: Any) -> Run:
    import skewer

    function = skewer.compile(source, cache=False, threads=THREADS, **options).main_graph

    def run(inputs: Mapping[str, Array]) -> Sequence[Array]:
        results = function(*inputs.values())
        return results if isinstance(results, tuple) else [results]

    return run


def in_onnx_runtime(source: bytes | Path, *, is_reference: bool = False) -> Run:
    """Without VNNI its usual products of bytes saturate, so a reference asks for exact ones."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = THREADS, ONLY_ERRORS
    if is_reference:
        options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(source, options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)


def error(results: Sequence[Array], expected: Sequence[Array]) -> float:
    """The greatest difference, as a share of its tensor's greatest element. Another shape or a NaN gives infinity."""
    if [it.shape for it in results] != [it.shape for it in expected]:
        return np.inf
    pairs = zip(results, expected, strict=True)
    shares = [np.abs(got.astype(float) - wanted).max() / np.abs(wanted).max() for got, wanted in pairs]
    return float(np.nan_to_num(np.max(shares), nan=np.inf))
