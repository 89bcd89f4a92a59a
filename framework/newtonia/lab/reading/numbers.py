"""Reading cells as numbers, whichever decimal mark they have.

Only a cell such as 1,234 or 1.234 can be read in two ways. The other numbers in its column, then
those in its table, and then the separator settle it, and otherwise it is refused.
"""

import functools
import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats, Ints
from newtonia.lab.reading.cells import Texts
from newtonia.lab.reading.clocks import CLOCK, last_part, seconds_of

BLOCK = 2048  # cells; only a block that has an odd one is looked at closely
OTHER_MARK = {".": ",", ",": "."}
SIGN = "[-+−–]?"
SPACES = "[ '’\u00a0\u202f]"
PLAIN = re.compile(rf"{SIGN}(?:(?:\d+(?:\.\d*)?|\d*[.,]\d+)(?:e{SIGN}\d+)?|inf|infinity|∞)", re.I)
GROUPED = re.compile(rf"{SIGN}\d{{1,3}}([.,]|{SPACES})\d{{3}}(?:\1\d{{3}})*(?:(?!\1)[.,]\d+)?")
MISSING = re.compile(r"|[-–—?]+|[-+]?nan|n[/.]?a\.?|null|none|missing|#[A-Z/0]+[!?]?|\ufffd", re.I)
LETTER = r"[^\W\d_]|[%°]"
WITH_UNIT = re.compile(
    rf"({SIGN}[\d.,]+(?:[eE][-+]?\d+)?)\s*((?:{LETTER})(?:{LETTER}|[/·⁻]|\^-?\d)*)"
)


def in_column(pattern: str) -> dict[str, re.Pattern[str]]:
    """By the mark that M stands for. It matches a whole cell of a column's lines."""
    cell = rf"^[^\S\n]*{SIGN}(?:{pattern})[^\S\n]*$"
    return {mark: re.compile(cell.replace("M", f"[{mark}]"), re.M) for mark in OTHER_MARK}


TWO_WAYS = in_column(r"[1-9]\d{0,2}M\d{3}")
DECIMAL = in_column(
    rf"(?![1-9]\d{{0,2}}M\d{{3}}[^\S\n]*$)(?:\d{{1,3}}(?:(?!M)\W\d{{3}})+|\d*)M\d+(?:[eE]{SIGN}\d+)?"
)
THOUSANDS = in_column(r"\d{1,3}(?:M\d{3})+(?:M\d{3}|(?!M)[.,]\d+)")


def number_in(text: str) -> float | None:
    """NaN for a cell that says that it is empty, and None for other text."""
    text = text.strip()
    if not PLAIN.fullmatch(text):
        if not (grouped := GROUPED.fullmatch(text)):
            return math.nan if MISSING.fullmatch(text) else None
        text = text.replace(grouped[1], "")
    return float(text.replace(",", ".").replace("−", "-").replace("–", "-").replace("∞", "inf"))


@functools.lru_cache(maxsize=8192)
def is_number(text: str) -> bool:
    """With or without a unit. A file's opening is asked about again for each separator."""
    if not text:
        return False
    value = number_in(text)
    if value is None and (found := WITH_UNIT.fullmatch(text.strip())):
        value = number_in(found[1])
    return not math.isnan(value) if value is not None else bool(CLOCK.fullmatch(text.strip()))


def seconds_or_number(text: str) -> float:
    """Good enough to put a column's cells in order. It is NaN for text."""
    text = text.strip()
    if clock := CLOCK.fullmatch(text):
        return seconds_of(clock)
    found = WITH_UNIT.fullmatch(text) if number_in(text) is None else None
    value = number_in(found[1] if found else text)
    return math.nan if value is None else value


def without_unit(texts: Texts, heading_unit: str) -> tuple[Texts, str]:
    """For a column in which the numbers all have one unit after them, or all have colons."""
    if any(is_number(text) and number_in(text) is not None for text in texts[:BLOCK]):
        return texts, ""
    opening = [text.strip() for text in texts[:BLOCK] if is_number(text)]
    if opening and all(map(CLOCK.fullmatch, opening)):
        return in_seconds(texts, heading_unit)
    units = {found[2] if (found := WITH_UNIT.fullmatch(text)) else "" for text in opening}
    if len(units) != 1:
        return texts, ""
    (unit,) = units
    bare = [text.strip().removesuffix(unit) if is_number(text) else text for text in texts]
    return np.array(bare, object), unit


def in_seconds(texts: Texts, heading_unit: str) -> tuple[Texts, str]:
    """They stay text if 0:30 may be half a minute or half an hour."""
    clocks = [CLOCK.fullmatch(text.strip()) for text in texts]
    if not (last := last_part([clock for clock in clocks if clock], heading_unit)):
        return texts, ""
    pairs = zip(clocks, texts, strict=True)
    seconds = [f"{seconds_of(clock, last):.17e}" if clock else text for clock, text in pairs]
    return np.array(seconds, object), "s"


def plain_numbers(texts: list[str]) -> Floats:
    """With no call of Python for each cell. Any cell that is more than a number is a ValueError."""
    joined = "\n".join(texts)
    if "_" in joined:  # Python's float would skip it
        raise ValueError
    if "," in joined:
        texts = joined.replace(",", ".").split("\n")
    if "" in texts:
        texts = [text or "nan" for text in texts]
    return np.array(texts, float)


class Unread(NamedTuple):
    """The cells of a column that are still text."""

    rows: Ints
    texts: list[str]
    unit: str  # that was taken off each


class NumberReader:
    """Reads the columns of one table. `place(row)` says where a row is in the file."""

    def __init__(
        self,
        unread: list[Unread],
        separator: str,
        decimal: str | None,
        place: Callable[[int], str],
    ) -> None:
        self.unread = unread
        self.columns = ["\n".join(column.texts) for column in unread]
        self.separator = separator
        self.decimal = decimal
        self.place = place

    def read(self, index: int) -> tuple[Floats, Flags]:
        """A column's numbers, and which of its cells hold other text."""
        texts = self.unread[index].texts
        column = self.columns[index]
        for mark in (mark for mark in OTHER_MARK if mark in column):
            if self.groups_thousands(index, mark):
                column = TWO_WAYS[mark].sub(lambda cell: re.sub("[.,]", "", cell[0]), column)
                texts = column.split("\n")
        values = np.empty(len(texts))
        odd = np.zeros(len(texts), bool)
        for block in (slice(start, start + BLOCK) for start in range(0, len(texts), BLOCK)):
            try:
                values[block] = plain_numbers(texts[block])
            except ValueError:
                found = list(map(functools.cache(number_in), texts[block]))
                values[block] = [math.nan if value is None else value for value in found]
                odd[block] = [value is None for value in found]
        return values, odd

    @functools.cached_property
    def shown_marks(self) -> list[str]:
        return [m for m in OTHER_MARK if any(shows(DECIMAL, m, c) for c in self.columns)]

    @property
    def likely_marks(self) -> list[str]:
        return self.shown_marks or [{";": ","}.get(self.separator, ".")]

    def is_always_decimal(self, mark: str) -> bool:
        if self.decimal:
            return mark == self.decimal
        groups = any(shows(THOUSANDS, mark, column) for column in self.columns)
        return self.likely_marks == [mark] and not groups

    def groups_thousands(self, index: int, mark: str) -> bool:
        """Whether this column's cells such as 1.234 are whole numbers."""
        column = self.columns[index]
        if self.decimal:
            return mark != self.decimal
        if shows(DECIMAL, mark, column) or not (cell := TWO_WAYS[mark].search(column)):
            return False
        if shows(THOUSANDS, mark, column):
            return True
        if self.likely_marks == [mark]:
            return False
        place = self.place(self.unread[index].rows[column.count("\n", 0, cell.start())])
        text = cell[0].strip()
        raise SceneError(
            f"{place}: {text} may be a fraction or the whole number {text.replace(mark, '')}, and "
            f'nothing in the file settles it. Pass decimal="{mark}" for the first, or '
            f'decimal="{OTHER_MARK[mark]}" for the second.'
        )


def shows(patterns: dict[str, re.Pattern[str]], mark: str, column: str) -> bool:
    return mark in column and bool(patterns[mark].search(column))
