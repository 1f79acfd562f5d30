"""Reads `programs.toml`, which benchmarks/README.md describes."""

import re
import tomllib
from dataclasses import MISSING, dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from ..harness.errors import HarnessError

COMPILERS = {".f90": "flang", ".f": "flang", ".cpp": "clang++", ".cc": "clang++", ".c": "clang"}


class Way(StrEnum):
    PLAIN = "plain"
    PLUGIN = "plugin"
    OPENMP = "openmp"


@dataclass(frozen=True)
class Recipe:
    """How to build and run a program one way."""

    files: list[Path]
    output: str
    flags: str = ""
    prepare: str = ""
    run: str = "./program"
    seconds: str = ""


@dataclass(frozen=True)
class Program:
    name: str
    source: str
    commit: str
    size: str
    recipes: dict[Way, Recipe]


def load(folder: Path, names: list[str]) -> list[Program]:
    """The named programs, or all of them if `names` is empty."""
    path = folder / "programs.toml"
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise HarnessError(f"{path}: {error}") from error
    if not entries:
        raise HarnessError(f"{path}: it lists no program")
    for name in names:
        if name not in entries:
            raise HarnessError(f"{path}: no program `{name}`; there are: {', '.join(entries)}")
    programs = []
    for name in names or entries:
        try:
            programs.append(_program(name, entries[name], folder))
        except (ValueError, re.error) as error:
            raise HarnessError(f"{path}: [{name}]: {error}") from error
    return programs


def _program(name: str, entry: object, folder: Path) -> Program:
    if not isinstance(entry, dict) or not isinstance(entry.get("openmp", {}), dict):
        raise ValueError("a program and its `openmp` must be tables")
    described = ("source", "commit", "size")
    for key in described:
        if not isinstance(entry.get(key), str):
            raise ValueError(f"`{key}` must be given, as a string")
    keys = {key: value for key, value in entry.items() if key not in (*described, "openmp")}
    recipes = dict.fromkeys([Way.PLAIN, Way.PLUGIN], _recipe(keys, folder))
    if "openmp" in entry:
        recipes[Way.OPENMP] = _recipe(keys | entry["openmp"], folder)
    return Program(name, entry["source"], entry["commit"], entry["size"], recipes)


def _recipe(keys: dict[str, Any], folder: Path) -> Recipe:
    known = {field.name: field.default for field in fields(Recipe)}
    for key, default in known.items():
        if default is MISSING and not keys.get(key):
            raise ValueError(f"`{key}` must be given")
    for key, value in keys.items():
        if key not in known:
            raise ValueError(f"unknown key `{key}`")
        if not isinstance(value, list if key == "files" else str):
            raise ValueError(f"`{key}` must be a {'list' if key == 'files' else 'string'}")
    files = [file for pattern in keys["files"] for file in _files(str(pattern), folder)]
    recipe = replace(Recipe(**keys), files=files)
    re.compile(recipe.output)
    if recipe.seconds and re.compile(recipe.seconds).groups != 1:
        raise ValueError("`seconds` must have one group")
    return recipe


def _files(pattern: str, folder: Path) -> list[Path]:
    found = [] if Path(pattern).is_absolute() else sorted(folder.glob(pattern))
    if not found:
        raise ValueError(f"no file in {folder} matches `{pattern}`")
    for file in found:
        if file.suffix not in COMPILERS:
            raise ValueError(f"{file} does not end in one of {', '.join(COMPILERS)}")
    return found
