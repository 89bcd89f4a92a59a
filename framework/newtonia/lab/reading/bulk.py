"""Reading the lines that hold nothing but numbers many at a time, with no text made of a cell."""

from collections.abc import Iterator

import numpy as np

from newtonia.core.jit import Table

BLOCK = 2048  # lines; only a block that has an odd one is split into cells


def decimal_mark(lines: list[str], separator: str) -> str:
    """A guess, which the table's other cells must bear out."""
    return "," if separator != "," and any("," in line for line in lines) else "."


def blocks(lines: list[str], separator: str, mark: str) -> Iterator[tuple[slice, Table | None]]:
    """Each block's lines, and its numbers if it is a full table of them."""
    for start in range(0, len(lines), BLOCK):
        block = slice(start, min(start + BLOCK, len(lines)))
        yield block, numbers_in(lines[block], separator, mark)


def numbers_in(lines: list[str], separator: str, mark: str) -> Table | None:
    if "" in lines:  # NumPy would skip it
        return None
    if mark == ",":
        if "." in (text := "\n".join(lines)):
            return None
        lines = text.replace(",", ".").split("\n")
    try:
        return np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
