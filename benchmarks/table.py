"""Markdown tables, padded so that they also read well in a terminal."""

from collections.abc import Sequence


def markdown(lines: Sequence[Sequence[str]], *, text_columns: int = 1) -> str:
    """The first line is the heading. The first `text_columns` columns align left, and the others right."""
    lines = [[cell.replace("|", r"\|") for cell in line] for line in lines]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]

    def row(cells: Sequence[str]) -> str:
        padded = (
            cell.ljust(width) if column < text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        return f"| {' | '.join(padded)} |"

    rule = ["-" * (width - 1) + ("-" if column < text_columns else ":") for column, width in enumerate(widths)]
    return "\n".join(map(row, [lines[0], rule, *lines[1:]]))
