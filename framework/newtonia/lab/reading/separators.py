"""Choosing a text file's separator: the one that turns most of its opening into numbers."""

import re
from contextlib import suppress

from newtonia.core.base.errors import SceneError
from newtonia.lab.reading.alignment import REMARK
from newtonia.lab.reading.cells import ALIGNED, Cells, half_width, split
from newtonia.lab.reading.headings import find_headings
from newtonia.lab.reading.numbers import is_number
from newtonia.lab.tolerances import OPENING_CHARACTERS, OPENING_LINES

SEPARATORS = ("\t", ";", ",", "|", " ", ALIGNED)
# Tracker may use the comma both ways at once. Its exponents show where each number ends.
TRACKER_NUMBER = r"-?\d,\d{3,}E-?\d+"
TRACKER_ROW = re.compile(rf"(?:{TRACKER_NUMBER}|NaN)?(?:,(?:{TRACKER_NUMBER}|NaN)?)* *")


def cells_of(text: str, source: str, name: str) -> Cells:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.lstrip("\ufeff").rstrip("\x1a\n") + "\n"
    text = half_width(text)
    if has_commas_both_ways(opening_of(text)):
        text = re.sub(TRACKER_NUMBER, lambda number: number[0].replace(",", "."), text)
    opening = opening_of(text)
    present = [mark for mark in SEPARATORS if mark in opening or mark in ("\t", ALIGNED)]
    separator = max(present, key=lambda mark: merit(opening, mark))
    return split(text, separator, source, name)


def opening_of(text: str) -> str:
    return "\n".join(text[:OPENING_CHARACTERS].split("\n")[:OPENING_LINES]) + "\n"


def has_commas_both_ways(opening: str) -> bool:
    rows = [line for line in opening.splitlines()[:-1] if re.match(r",*-?\d", line)]
    return bool(rows) and all(map(TRACKER_ROW.fullmatch, rows))


def merit(opening: str, separator: str) -> tuple[int, bool, int]:
    """The characters that become numbers; whether they all stand under headings; and how many."""
    for ending in ("", '"\n'):  # the opening may end inside a quoted cell
        with suppress(SceneError):
            cells = split(opening + ending, separator, "", "")
            break
    else:
        return sum(map(str.isdigit, opening)) // 2, False, 0
    headings = find_headings(cells)
    body = cells.texts[headings.first_row if headings else 0 :]
    if any(map(is_number, body[:, 0])):  # then the 2 of "Trial 2" is no reason to split at spaces
        body = body[[not REMARK.match(text) for text in body[:, 0]]]
    numbers = [[text for text in column if is_number(text)] for column in body.T.tolist()]
    used = [k for k, column in enumerate(numbers) if column]
    headed = [k for k in used if headings and headings.texts[k]]
    everywhere = sum(len(text.strip()) + 1 for text in cells.texts.flat if is_number(text))
    in_body = sum(len(text.strip()) + 1 for column in numbers for text in column)
    return in_body if headings else everywhere, len(headed) == len(used), len(headed)
