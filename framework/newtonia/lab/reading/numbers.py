"""Reading cells as numbers, whichever decimal mark they have.

Only a cell such as 1,234 or 1.234 can be read in two ways. The other numbers in its column, then
those in its table, and then the separator settle it, and otherwise it is refused.
"""

import functools
import math
import re
from collections.abc import Callable

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Flags, Floats

BLOCK = 2048  # cells; only a block that has an odd one is looked at closely
OTHER_MARK = {".": ",", ",": "."}
SIGN, SPACES = "[-+−–]?", "[ '’\u00a0\u202f]"
PLAIN = re.compile(rf"{SIGN}(?:(?:\d+(?:\.\d*)?|\d*[.,]\d+)(?:e{SIGN}\d+)?|inf|infinity|∞)", re.I)
GROUPED = re.compile(rf"{SIGN}\d{{1,3}}([.,]|{SPACES})\d{{3}}(?:\1\d{{3}})*(?:(?!\1)[.,]\d+)?")
MISSING = re.compile(r"|[-–—?]+|[-+]?nan|n[/.]?a\.?|null|none|missing|#[A-Z/0]+[!?]?|\ufffd", re.I)
LETTER = r"[^\W\d_]|[%°]"
WITH_UNIT = re.compile(
    rf"({SIGN}[\d.,]+(?:[eE][-+]?\d+)?)\s*((?:{LETTER})(?:{LETTER}|[/·⁻]|\^-?\d)*)"
)
CLOCK = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")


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


def is_number(text: str) -> bool:
    """With or without a unit."""
    if not text:
        return False
    value = number_in(text)
    if value is None and (found := WITH_UNIT.fullmatch(text.strip())):
        value = number_in(found[1])
    return not math.isnan(value) if value is not None else bool(CLOCK.fullmatch(text.strip()))


def without_unit(texts: list[str]) -> tuple[list[str], str]:
    """For a column in which the numbers all have one unit after them, or are all h:mm:ss."""
    opening = [text.strip() for text in texts[:BLOCK] if is_number(text)]
    if opening and all(map(CLOCK.fullmatch, opening)):
        return [CLOCK.sub(in_seconds, text) for text in texts], "s"
    units = {found[2] if (found := WITH_UNIT.fullmatch(text)) else "" for text in opening}
    if len(units) != 1 or any(number_in(text) is not None for text in opening):
        return texts, ""
    (unit,) = units
    return [text.strip().removesuffix(unit) if is_number(text) else text for text in texts], unit


def in_seconds(clock: re.Match[str]) -> str:
    return f"{3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3].replace(',', '.')):.17e}"


class NumberReader:
    """Reads the columns of one table. `place(row)` says where a row is in the file."""

    def __init__(
        self,
        columns: list[list[str]],
        separator: str,
        decimal: str | None,
        place: Callable[[int], str],
    ) -> None:
        self.texts, self.columns = columns, ["\n".join(texts) for texts in columns]
        self.separator, self.decimal, self.place = separator, decimal, place

    def read(self, index: int) -> tuple[Floats, Flags]:
        """A column's numbers, and which of its cells hold other text."""
        texts, column = self.texts[index], self.columns[index]
        for mark in (mark for mark in OTHER_MARK if mark in column):
            if self.groups_thousands(column, mark):
                column = TWO_WAYS[mark].sub(lambda cell: re.sub("[.,]", "", cell[0]), column)
                texts = column.split("\n")
        values, odd = np.empty(len(texts)), np.zeros(len(texts), bool)
        for block in (slice(start, start + BLOCK) for start in range(0, len(texts), BLOCK)):
            try:
                if "_" in "".join(texts[block]):  # Python's float would skip it
                    raise ValueError
                values[block] = [float(text.replace(",", ".") or "nan") for text in texts[block]]
            except ValueError:
                found = [number_in(text) for text in texts[block]]
                values[block] = [math.nan if value is None else value for value in found]
                odd[block] = [value is None for value in found]
        return values, odd

    @functools.cached_property
    def shown_marks(self) -> list[str]:
        return [m for m in OTHER_MARK if any(shows(DECIMAL, m, c) for c in self.columns)]

    def groups_thousands(self, column: str, mark: str) -> bool:
        """Whether this column's cells such as 1.234 are whole numbers."""
        if self.decimal:
            return mark != self.decimal
        if shows(DECIMAL, mark, column) or not (cell := TWO_WAYS[mark].search(column)):
            return False
        if shows(THOUSANDS, mark, column):
            return True
        usual = {";": ","}.get(self.separator, ".")
        if (self.shown_marks or [usual]) == [mark]:
            return False
        place, text = self.place(column.count("\n", 0, cell.start())), cell[0].strip()
        raise SceneError(
            f"{place}: {text} may be a fraction or the whole number {text.replace(mark, '')}, and "
            f'nothing in the file settles it. Pass decimal="{mark}" for the first, or '
            f'decimal="{OTHER_MARK[mark]}" for the second.'
        )


def shows(patterns: dict[str, re.Pattern[str]], mark: str, column: str) -> bool:
    return mark in column and bool(patterns[mark].search(column))
