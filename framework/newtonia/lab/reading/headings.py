"""Finding the row of headings among titles and notes, with its units and the names of its runs."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from newtonia.lab.reading.cells import ALIGNED, Cells
from newtonia.lab.reading.names import heading_of, is_unit, time_rank
from newtonia.lab.reading.numbers import MISSING, is_number
from newtonia.lab.tolerances import OPENING_LINES

ROWS_JUDGED = 20  # below a row, to see whether it heads them


class Headings(NamedTuple):
    """Each list has a text for every column."""

    row: int
    first_row: int  # of the numbers
    texts: list[str]
    units: list[str]
    above: list[str]  # the title, or the names of runs
    long_names: Sequence[str] = ()


class Row(NamedTuple):
    at: int
    texts: list[str]
    numbers: set[int]  # the columns that hold one
    words: set[int]


def find_headings(cells: Cells) -> Headings | None:
    """The row whose words stand over the most columns of numbers; first one that names the time."""
    rows = [row for k in range(min(len(cells.texts), OPENING_LINES)) if (row := row_at(cells, k))]
    candidates = []
    for k, row in enumerate(rows):
        following = rows[k + 1 : k + 1 + ROWS_JUDGED] if row.words else []
        below = list(itertools.takewhile(lambda row: row.numbers, following))
        columns = {column for row in below for column in row.numbers} & row.words
        if not columns or len(row.numbers) >= len(below[0].numbers | below[-1].numbers):
            continue
        top = k - 1 if k and holds_units(row, rows[k - 1], columns) else k
        timed = any(time_rank(heading_of(rows[top].texts[column])) for column in columns)
        candidates.append(((timed, len(columns), not row.numbers, len(below)), top, k))
    if not candidates:
        return None
    best = rows[max(candidates, key=lambda candidate: candidate[0])[1]]
    top, last = next((top, k) for _, top, k in candidates if is_alike(rows[top], best))
    blank = [""] * len(best.texts)
    units = rows[last].texts if last > top else blank
    above = rows[top - 1].texts if top else blank
    if cells.separator in (" ", ALIGNED):
        above = with_words_joined(above)
    found = Headings(rows[top].at, rows[last].at + 1, rows[top].texts, units, above)
    return with_commas_kept(found, cells) if cells.separator == "," else found


def is_alike(row: Row, best: Row) -> bool:
    """The best headings may be those of a later run, perhaps one with a column more."""
    if row.texts == best.texts:
        return True
    shared = [heading_of(row.texts[k]) for k in row.words if row.texts[k] == best.texts[k]]
    return not row.numbers and len(row.words) > 1 and 2 in map(time_rank, shared)


def with_commas_kept(headings: Headings, cells: Cells) -> Headings:
    """A name such as "Angle, Ch 1" may lack its quotes. Then there are too many headings."""
    line = cells.line(headings.row)
    widest = cells.widest(headings.first_row)
    texts = [text.strip() for text in re.split(r",(?! )", line.rstrip(", "))]
    if '"' in line or not len(texts) <= widest < line.rstrip(", ").count(",") + 1 or len(texts) < 2:
        return headings
    return headings._replace(texts=texts + [""] * (len(headings.texts) - len(texts)))


def row_at(cells: Cells, index: int) -> Row | None:
    """None for a row that is empty, or only a line under the headings."""
    texts = cells.row(index)
    if texts[0].startswith("#") and not MISSING.fullmatch(texts[0]) and texts[0] != "#":
        texts[0] = texts[0].lstrip("# ")  # as NumPy's savetxt marks the headings
    if cells.separator in (" ", ALIGNED):
        texts = with_units_joined([*texts[1:], ""] if texts[0] == "#" else texts)
    numbers = {k for k, text in enumerate(texts) if is_number(text)}
    words = {k for k, text in enumerate(texts) if text and not MISSING.fullmatch(text)} - numbers
    return Row(index, texts, numbers, words) if numbers or words else None


def holds_units(row: Row, above: Row, columns: set[int]) -> bool:
    units = sum(is_unit(row.texts[column]) for column in columns)
    return (
        not above.numbers
        and columns <= above.words
        and 2 * units >= len(columns)
        and (not any(time_rank(heading_of(row.texts[column])) == 2 for column in columns))
    )


def with_units_joined(texts: list[str]) -> list[str]:
    """Where spaces separate the cells, "x (m)" and "x / m" have fallen apart."""
    joined: list[str] = []
    for text in texts:
        if (
            joined
            and ((text[:1] in "([/" and text) or joined[-1].endswith(" /"))
            and not is_unit(joined[-1])
        ):
            joined[-1] += f" {text}"
        else:
            joined.append(text)
    return joined + [""] * (len(texts) - len(joined))


def with_words_joined(texts: list[str]) -> list[str]:
    """And so has a name such as "mass A"."""
    joined = []
    for filled, group in itertools.groupby(texts, bool):
        words = list(group)
        joined += [" ".join(words)] if filled else words
    return joined + [""] * (len(texts) - len(joined))
