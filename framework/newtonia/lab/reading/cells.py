"""`Cells`: a table as it stands in a file, with the numbers that are known to be such."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Ints, Table
from newtonia.lab.reading import bulk
from newtonia.lab.tolerances import MOST_CELLS, OPENING_LINES

Texts = NDArray[Any]  # of str objects
ALIGNED = r"\s+"  # the separator of columns that are lined up with spaces
FULL_WIDTH = re.compile("[０-９．＋－（）［］]")  # as East Asian keyboards type them
STAND_INS = np.array(["0", "NaN"], object)  # the texts of cells that were read in bulk
RUNS_ON = 'a quotation mark (") takes in the rows below it. Remove it.'
UNCLOSED = 'a quotation mark (") opens and never closes. Remove it.'


class Cells(NamedTuple):
    source: str  # for messages: the file, and its sheet or member
    name: str  # of that sheet or member
    texts: Texts  # (rows, columns)
    numbers: Table  # of a workbook's typed cells, and of those read in bulk; NaN for the rest
    lines: Ints  # the line on which each row starts, from 1
    separator: str = ""  # none in a workbook
    unsplit: Sequence[str] = ()  # all the lines of a text file
    mark: str = ""  # the decimal one that the reading in bulk assumed

    def line(self, row: int) -> str:
        return self.unsplit[int(self.lines[row]) - 1]

    def widest(self, first_row: int) -> int:
        """The most cells in one of the first lines from this row on, the empty ones too."""
        rows = range(first_row, len(self.texts))[:OPENING_LINES]
        return max(self.line(row).count(self.separator) + 1 for row in rows)

    def place(self, row: int) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def row(self, row: int) -> list[str]:
        return [text.strip() for text in self.texts[row]]

    def between(self, start: int, stop: int) -> "Cells":
        rows = slice(start, stop)
        return self._replace(
            texts=self.texts[rows], numbers=self.numbers[rows], lines=self.lines[rows]
        )

    def without_bulk(self) -> "Cells":
        """With every cell as text, for a table in which the decimal mark is in doubt."""
        texts = self.texts.copy()
        for row in np.flatnonzero(~np.isnan(self.numbers).all(axis=1)).tolist():
            cells = self.line(row).split(delimiter(self.separator))
            texts[row, : len(cells)] = cells
        return self._replace(texts=texts, numbers=np.full(texts.shape, np.nan), mark="")


def half_width(text: str) -> str:
    if text.isascii():
        return text
    return FULL_WIDTH.sub(lambda sign: unicodedata.normalize("NFKC", sign[0]), text)


def split(text: str, separator: str, source: str, name: str) -> Cells:
    """A row for each line, the empty ones too. Every line of the text ends in a newline."""
    lines = text.split("\n")[:-1]
    if separator == ALIGNED:
        lines = list(map(" ".join, map(str.split, lines)))
    between = delimiter(separator)
    width = max(map(str.count, lines, itertools.repeat(between))) + 1
    require_room(len(lines), width, source)
    # Below the opening and the last quotation mark, a line is a row.
    head = max(OPENING_LINES, text.count("\n", 0, text.rfind('"') + 1) + 1)
    rows, starts = quoted_rows(lines[:head], between, source)
    rest = lines[head:]
    starts = np.concatenate([starts, np.arange(len(rest)) + head + 1])
    texts = np.full((len(starts), width + 2), "", object)
    numbers = np.full(texts.shape, np.nan)
    if wide := [k for k, row in enumerate(rows) if len(row) > width]:
        raise SceneError(f"{source}, line {starts[wide[0]]}: {RUNS_ON}")
    fill(texts, rows)
    mark = bulk.decimal_mark(rest[: bulk.BLOCK], between)
    for block, found in bulk.blocks(rest, between, mark):
        below = slice(len(rows) + block.start, len(rows) + block.stop)
        if found is None or block.stop > len(rest) - OPENING_LINES:  # a footer may be quoted
            fill(texts[below], [line.split(between) for line in rest[block]])
        else:
            numbers[below, : found.shape[1]] = found
            texts[below, : found.shape[1]] = STAND_INS[np.isnan(found).view(np.uint8)]
    return Cells(source, name, texts, numbers, starts, separator, lines, mark)


def delimiter(separator: str) -> str:
    return " " if separator == ALIGNED else separator


def fill(texts: Texts, rows: list[list[str]]) -> None:
    """From the top. The rows may differ in length."""
    counts = np.fromiter(map(len, rows), np.int64)
    cells = np.fromiter(itertools.chain.from_iterable(rows), object)
    texts[: len(rows)][np.arange(texts.shape[1]) < counts[:, None]] = cells


def quoted_rows(lines: list[str], between: str, source: str) -> tuple[list[list[str]], Ints]:
    """The rows, and the line on which each starts. A quoted cell may hold line breaks."""
    ended = (f"{line}\n" for line in [*lines, ""])  # an open quotation takes in the empty line too
    reader = csv.reader(ended, delimiter=between, skipinitialspace=between in ",;|")
    rows = []
    starts = [1]
    try:
        for row in reader:
            if reader.line_num > len(lines):
                break
            is_broken = reader.line_num > starts[-1]
            rows.append(
                on_one_line(row, between, f"{source}, line {starts[-1]}") if is_broken else row
            )
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise SceneError(
            f"{source}, line {starts[-1]}: a cell is too long, or {UNCLOSED}"
        ) from None
    if starts[-1] <= len(lines):
        raise SceneError(f"{source}, line {starts[-1]}: {UNCLOSED}")
    return rows, np.array(starts[:-1])


def on_one_line(row: list[str], between: str, place: str) -> list[str]:
    later = [line for text in row for line in text.split("\n")[1:]]
    if any(line[:1].isdigit() and between in line for line in later):
        raise SceneError(f"{place}: {RUNS_ON}")
    return [" ".join(text.split()) for text in row]


def require_room(rows: int, columns: int, source: str) -> None:
    if rows * columns > MOST_CELLS:
        raise SceneError(
            f"{source} spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MOST_CELLS:,} cells. Export only the part that you need."
        )
