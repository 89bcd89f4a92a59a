"""The text that Vernier's programs export: data sets one below another, each with a preamble."""

import itertools
import re

import numpy as np

from newtonia.lab.reading.cells import Cells
from newtonia.lab.reading.headings import Headings, row_at
from newtonia.lab.tolerances import OPENING_LINES

MARKER = re.compile(r"Vernier Format \d")
PREAMBLE_ROWS = 6  # the marker, the file and its date, the run, long names, short names, and units


def data_sets(cells: Cells) -> list[tuple[Cells, Headings]]:
    """None, unless the table opens with the marker."""
    if not marked_rows(cells.between(0, OPENING_LINES)):
        return []
    bounds = itertools.pairwise([*marked_rows(cells), len(cells.texts)])
    return [found for start, stop in bounds if (found := data_set(cells.between(start, stop)))]


def marked_rows(cells: Cells) -> list[int]:
    candidates = np.flatnonzero((cells.texts[:, :2].astype("U7") == "Vernier").any(axis=1))
    return [k for k in candidates.tolist() if MARKER.search(" ".join(cells.row(k)))]


def data_set(cells: Cells) -> tuple[Cells, Headings] | None:
    filled = filter(None, (row_at(cells, k) for k in range(len(cells.texts))))
    rows = list(itertools.islice(filled, PREAMBLE_ROWS + 1))
    head = list(itertools.takewhile(lambda row: row.words, rows[3:PREAMBLE_ROWS]))
    if not head or len(rows) == 3 + len(head):
        return None
    blank = [""] * cells.texts.shape[1]
    long_names, short_names, units, *_ = [row.texts for row in head] + [blank, blank]
    if len(head) == 2 and head[1].at > head[0].at + 1:  # the line of short names is empty
        units = short_names
        short_names = blank
    # A column goes by its short name, where that tells it from the others.
    pairs = zip(short_names, long_names, strict=True)
    texts = [short if short and short_names.count(short) == 1 else long for short, long in pairs]
    run = " ".join(filter(None, rows[2].texts))
    headings = Headings(head[0].at, head[-1].at + 1, texts, units, blank, long_names)
    return cells._replace(name=f"{cells.name} {run}".strip()), headings
