"""Compiled modules."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, Unpack

from . import _native
from ._native import Function
from .errors import ArgumentError
from .options import Options, Settings, StrPath

SUFFIXES = (".mlir", ".mlirbc", ".ll", ".bc")


class Module:
    """Compiled code. Each public function is an attribute, and an item. Threads may share it, and it can be pickled."""

    def __init__(self, code: _native.Code) -> None:
        self._code = code
        self._functions = {name: Function(code, name) for name in code.names()}
        # As plain attributes, they are found without running any Python code.
        vars(self).update({name: function for name, function in self._functions.items() if name not in dir(self)})

    @property
    def functions(self) -> Mapping[str, Function]:
        """The public functions, by name."""
        return MappingProxyType(self._functions)

    @property
    def remarks(self) -> list[str]:
        """Warnings, and what was done to each loop nest."""
        return self._code.remarks()

    def save(self, path: StrPath) -> None:
        """Writes the module for `load`. The file appears whole or not at all."""
        try:
            with tempfile.TemporaryDirectory(dir=Path(path).parent) as folder:
                draft = Path(folder, "draft")
                draft.write_bytes(self._code.saved())
                draft.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None

    def __getitem__(self, name: str) -> Function:
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        known = ", ".join(vars(self).get("_functions", ())) or "none"
        raise AttributeError(f"the module has no public function '{name}'; it has {known}")

    def __call__(self, *arguments: object) -> Any:
        """Calls the module's only public function."""
        if len(self._functions) != 1:
            raise ArgumentError(f"the module has {len(self._functions)} public functions, so a call must name one")
        (function,) = self._functions.values()
        return function(*arguments)

    def __reduce__(self) -> tuple[type["Module"], tuple[_native.Code]]:
        return Module, (self._code,)

    def __repr__(self) -> str:
        return f"<skewer.Module with {', '.join(self._functions) or 'no functions'}>"


def is_file_name(text: str) -> bool:
    """No program is one line with no brace or comment, and ends as a file's name does."""
    return text.endswith(SUFFIXES) and not any(mark in text for mark in "\n{;") and not text.startswith("//")


def compile(source: object, *, name: str | None = None, **options: Unpack[Options]) -> Module:
    """Compiles text, bytes, a file, or anything whose `str` is MLIR. Messages call it `name`."""
    settings = Settings(options)
    contents: str | bytes
    if isinstance(source, os.PathLike) or (isinstance(source, str) and is_file_name(source)):
        contents = Path(source).read_bytes()
        name = name or os.fsencode(source).decode(errors="replace")
    elif isinstance(source, bytes | bytearray | memoryview):
        contents = bytes(source)
    else:
        contents = str(source)
    return Module(_native.compile(name or "<source>", contents, settings))


def load(path: StrPath, **options: Unpack[Options]) -> Module:
    """Loads what `Module.save` wrote with this build of Skewer. It is machine code: trust it as you would a library."""
    return Module(_native.load(Path(path).read_bytes(), Settings(options)))
