"""Fills in `${NAME}`, `${NAME + 2}` and `${NAME - 1}`."""

import re
from collections.abc import Mapping

from .errors import HarnessError


def evaluate(expression: str, sizes: Mapping[str, int], where: str) -> int:
    """The value of a number, a size, or a size plus or minus a number."""
    if expression.isdecimal():
        return int(expression)
    match = re.fullmatch(r"(\w+)(?: ([+-]) (\d+))?", expression)
    if match is None or match[1] not in sizes:
        raise HarnessError(f"{where}: `{expression}` is not a size, or a size and an offset")
    return sizes[match[1]] + (int(match[2] + match[3]) if match[2] else 0)


def fill(text: str, sizes: Mapping[str, int], file_name: str) -> str:
    def replace(match: re.Match[str]) -> str:
        line = text.count("\n", 0, match.start()) + 1
        return str(evaluate(match[1], sizes, f"{file_name}:{line}"))

    return re.sub(r"\$\{([^}]*)\}", replace, text)
