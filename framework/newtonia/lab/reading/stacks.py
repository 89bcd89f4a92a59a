"""Telling apart the runs that stand one below another in a table."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.lab.reading.cells import Cells
from newtonia.lab.reading.headings import Headings, Row, find_headings, row_at
from newtonia.lab.reading.names import heading_of, time_rank
from newtonia.lab.reading.numbers import is_number, seconds_or_number
from newtonia.lab.reading.rows import SUMMARY
from newtonia.lab.reading.vernier import data_sets
from newtonia.lab.tolerances import MOST_STACKED_RUNS

Headed = tuple[Cells, Headings]


class Start(NamedTuple):
    """Of a run."""

    row: int
    title: str
    first_row: int | None = None  # of its numbers, if it has no headings of its own


def stacked_tables(cells: Cells) -> list[Headed]:
    if sets := data_sets(cells):
        return sets
    if not (headings := find_headings(cells)):
        return []
    stack = Stack(cells, headings)
    starts = [Start(0, stack.first_title), *itertools.islice(stack, MOST_STACKED_RUNS)]
    if len(starts) == 1:
        return [(cells, headings)]
    if len(starts) > MOST_STACKED_RUNS:
        raise SceneError(f"{cells.source} has over {MOST_STACKED_RUNS:,} runs. Export fewer.")
    names = [start.title for start in starts]
    if not all(names) or len(set(names)) < len(names):
        names = [f"run {number}" for number in range(1, len(starts) + 1)]
    stops = [start.row for start in starts[1:]] + [len(cells.texts)]
    tables = []
    for start, stop, name in zip(starts, stops, names, strict=True):
        part = cells.between(start.row, stop)._replace(name=f"{cells.name} {name}".strip())
        if start.first_row is None:
            headings = find_headings(part) or headings._replace(first_row=len(part.texts))
        else:
            headings = headings._replace(row=0, first_row=start.first_row - start.row)
        if headings.first_row < len(part.texts):
            tables.append((part, headings))
    return tables


class Stack:
    """Gives the start of each run after the first, from the gaps between measurements."""

    def __init__(self, cells: Cells, headings: Headings) -> None:
        self.cells = cells
        self.headings = headings
        self.first_title = " ".join(filter(None, headings.above))
        headed = [k for k, text in enumerate(headings.texts) if text]
        timed = [k for k in headed if time_rank(heading_of(headings.texts[k], headings.units[k]))]
        first = next(row for row in self.rows_from(headings.first_row) if row.numbers)
        self.is_timed = bool(first.numbers.intersection(timed))
        self.key = min(first.numbers.intersection(timed) or first.numbers)  # a column

    def rows_from(self, start: int) -> Iterator[Row]:
        return filter(None, (row_at(self.cells, k) for k in range(start, len(self.cells.texts))))

    def __iter__(self) -> Iterator[Start]:
        for gap in self.gaps():
            filled = [row for k in gap if (row := row_at(self.cells, k))]
            heads = [row for row in filled if self.is_heading(row)]
            above = [row for row in filled if not heads or row.at < heads[0].at]
            title = self.title_in(above[-1]) if above else ""
            if heads and self.is_new_table(gap, heads[0], title):
                yield Start(above[-1].at if title else heads[0].at, title)
            elif not heads and self.starts_again(gap):
                yield Start(above[-1].at if title else gap.stop, title, gap.stop)

    def gaps(self) -> Iterator[range]:
        """Stretches of rows with no number in the key column, between rows that have one."""
        column = self.cells.texts[:, self.key]
        is_measured = ~np.isnan(self.cells.numbers[:, self.key])
        unread = np.flatnonzero(~is_measured)
        is_measured[unread] = np.isin(column[unread].astype("U1"), list("0123456789"))
        unsure = unread[~is_measured[unread] & (column[unread] != "")]
        is_measured[unsure] = [is_number(text) for text in column[unsure]]
        is_measured[: self.headings.first_row] = False
        measured = np.flatnonzero(is_measured)
        for k in np.flatnonzero(np.diff(measured) > 1).tolist():
            yield range(measured[k] + 1, measured[k + 1])

    def is_heading(self, row: Row) -> bool:
        if self.key not in row.words or row.numbers - self.numbered_headings():
            return False
        names = [heading_of(row.texts[k]) for k in row.words]
        is_repeated = heading_of(row.texts[self.key]) == heading_of(self.headings.texts[self.key])
        return is_repeated or (len(names) > 1 and 2 in map(time_rank, names))

    def numbered_headings(self) -> set[int]:
        return {k for k, text in enumerate(self.headings.texts) if is_number(text)}

    def title_in(self, row: Row) -> str:
        is_summary = any(map(SUMMARY.fullmatch, row.texts))
        return " ".join(filter(None, row.texts)) if row.words and not is_summary else ""

    def is_new_table(self, gap: range, heading: Row, title: str) -> bool:
        """Unless the headings are merely printed again, as on a new page, and the time goes on."""
        rows = self.headings.row + 1, heading.at + 1
        has_units = any(self.headings.units)
        units, new_units = (self.cells.row(k) if has_units else [] for k in rows)
        is_same = heading.texts == self.headings.texts and units == new_units
        goes_on = self.is_timed and self.key_at(gap.stop) > self.key_at(gap.start - 1)
        return not (is_same and goes_on and title in ("", self.first_title))

    def starts_again(self, gap: range) -> bool:
        """The time rises up to the gap, goes back across it, and rises again."""
        if not self.is_timed:
            return False
        rows = gap.start - 2, gap.start - 1, gap.stop, gap.stop + 1
        earlier, before, after, later = map(self.key_at, rows)
        is_clear = not any(map(is_number, self.cells.texts[gap.start : gap.stop, self.key + 1]))
        has_label = any(self.cells.texts[gap.start : gap.stop, self.key])
        return earlier < before > after < later and (is_clear or has_label)

    def key_at(self, row: int) -> float:
        if not self.headings.first_row <= row < len(self.cells.texts):
            return math.nan
        known = float(self.cells.numbers[row, self.key])
        return seconds_or_number(self.cells.texts[row, self.key]) if math.isnan(known) else known
