"""How to compile."""

import ctypes
import os
import pickle
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keyword arguments of `compile`, `load` and `from_onnx`."""

    backend: Literal["auto", "cranelift", "llvm"]
    level: int
    relaxed_math: bool
    fast_math: bool
    check_bounds: bool
    ignore_cost: bool
    serial: bool
    threads: int | None
    cache: bool
    perf_map: bool
    openmp: Literal["builtin", "process"]
    specialize: Mapping[str, Mapping[int, int | float]]
    symbols: Mapping[str, Any]
    libraries: Sequence[StrPath]
    plugins: Sequence[StrPath]


def spelled(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def listed(paths: Sequence[StrPath]) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


class Settings:
    """Options as the extension module reads them."""

    def __init__(self, options: Options) -> None:
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"unknown option '{min(unknown)}'; there are {', '.join(Options.__annotations__)}")
        rest = options.copy()
        self.threads = rest.pop("threads", None)
        if self.threads is not None and not 0 < self.threads < 2**16:
            raise ValueError(f"threads is a number from 1 to 65535, not {self.threads}")
        self.libraries = listed(rest.pop("libraries", ()))
        self.plugins = listed(rest.pop("plugins", ()))
        self.specialize = [
            (function, position, spelled(value))
            for function, values in rest.pop("specialize", {}).items()
            for position, value in values.items()
        ]
        # A ctypes callback is code that lasts only as long as its object.
        self.callbacks = dict(rest.pop("symbols", {}))
        self.symbols = [(name, ctypes.cast(it, ctypes.c_void_p).value or 0) for name, it in self.callbacks.items()]
        self.named = [(name.replace("_", "-"), spelled(value)) for name, value in {"cache": True, **rest}.items()]

    def __getstate__(self) -> dict[str, Any]:
        if self.symbols:
            raise pickle.PicklingError("a module with `symbols` holds addresses that only this process has")
        return self.__dict__
