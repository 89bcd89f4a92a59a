"""`Cells`: a table as it stands in a file, before anything in it is taken for a number."""

import io
import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Ints
from newtonia.lab.tolerances import MOST_CELLS, OPENING_LINES
from newtonia.measure.extras import lab_library

Texts = NDArray[Any]  # of str objects
ALIGNED = r"\s+"  # the separator of columns that are lined up with spaces


class Cells(NamedTuple):
    source: str  # for messages: the file, and its sheet or member
    name: str  # of that sheet or member
    texts: Texts  # (rows, columns)
    lines: Ints  # the line on which each row starts, from 1
    separator: str = ""  # none in a workbook
    opening: tuple[str, ...] = ()  # the first lines, as they stand

    def line(self, row: int) -> str:
        return "".join(self.opening[self.lines[row] - 1 : self.lines[row]])

    def widest(self, first_row: int) -> int:
        """The most cells in one of the opening lines from this row on, the empty ones too."""
        lines = self.opening[self.lines[first_row] - 1 :]
        return max((line.count(self.separator) + 1 for line in lines), default=self.texts.shape[1])

    def place(self, row: int) -> str:
        return f"{self.source}, {'line' if self.separator else 'row'} {self.lines[row]}"

    def row(self, row: int) -> list[str]:
        return [text.strip() for text in self.texts[row]]


def split(text: str, separator: str, source: str, name: str) -> Cells:
    """A row for each line, the empty ones too. Every line of the text ends in a newline."""
    pandas = lab_library("pandas", "read_data")
    lines = text.split("\n")[:-1]
    if separator == ALIGNED:
        width = max(len(line.split()) for line in lines) + 1
    else:
        width = max(map(str.count, lines, itertools.repeat(separator))) + 1
    require_room(len(lines), width, source)
    try:
        texts = pandas.read_csv(
            io.StringIO(text),
            sep=separator,
            header=None,
            names=range(width + 1),
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=separator in ",;|",
        ).to_numpy()
    except pandas.errors.ParserError:
        line = next((k for k, line in enumerate(lines, 1) if line.count('"') % 2), 1)
        raise SceneError(
            f'{source}, line {line}: a quotation mark (") opens and never closes. Remove it.'
        ) from None
    cells = Cells(
        source, name, texts, np.arange(len(texts)) + 1, separator, tuple(lines[:OPENING_LINES])
    )
    return cells if len(texts) == len(lines) else with_rows_on_one_line(cells)


def with_rows_on_one_line(cells: Cells) -> Cells:
    """For a file whose quoted cells hold line breaks."""
    breaks = np.array(["".join(row).count("\n") for row in cells.texts.tolist()], int)
    cells = cells._replace(texts=cells.texts.copy(), lines=cells.lines + breaks.cumsum() - breaks)
    for row in np.flatnonzero(breaks).tolist():
        later = itertools.chain.from_iterable(text.split("\n")[1:] for text in cells.texts[row])
        is_wider = cells.texts[row, -1] != ""  # than any one line, so two rows have run together
        if is_wider or any(line[:1].isdigit() and cells.separator in line for line in later):
            raise SceneError(
                f'{cells.place(row)}: a quotation mark (") takes in the rows below it. Remove it.'
            )
        cells.texts[row] = [" ".join(text.split()) for text in cells.texts[row]]
    return cells


def require_room(rows: int, columns: int, source: str) -> None:
    if rows * columns > MOST_CELLS:
        raise SceneError(
            f"{source} spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MOST_CELLS:,} cells. Export only the part that you need."
        )
