"""Measuring text, and cutting it to fit."""

import functools
import json
import unicodedata

from newtonia.core.base.package import IN_BROWSER, PUBLISHED

CAPITAL_HEIGHT = 0.73  # of the font's size
FINE_SIZE = 42
ADVANCES = "advances.json"  # for a browser: of each letter in the plain font, and in the bold
LONGEST_LINE = 300  # characters; more would not fit on any sheet


def one_line(text: str) -> str:
    line = " ".join(text[:LONGEST_LINE].splitlines()).replace("\t", " ")
    return unicodedata.normalize("NFC", line)


class Advances(dict[str, float]):
    """How far each letter moves the pen, at FINE_SIZE."""

    def __init__(self, bold: bool) -> None:
        self.bold = bold
        if IN_BROWSER:
            self.update(json.loads((PUBLISHED / ADVANCES).read_bytes())[bold])

    def __missing__(self, sign: str) -> float:
        if IN_BROWSER:  # which draws the letter in a font of its own
            return FINE_SIZE
        from newtonia.view.paint.glyphs import font

        self[sign] = font(FINE_SIZE, self.bold).getlength(sign)
        return self[sign]


ADVANCES_OF = {bold: Advances(bold) for bold in (False, True)}


@functools.lru_cache(maxsize=2048)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return sum(map(ADVANCES_OF[bold].__getitem__, one_line(text))) * size / FINE_SIZE


@functools.lru_cache(maxsize=512)
def shortened(text: str, width: float, size: float, bold: bool = False) -> str:
    if text_width(text, size, bold) <= width:
        return text
    text = text[: int(4 * width / size)]
    while text and text_width(text + "…", size, bold) > width:
        text = text[:-1]
    return text.rstrip() + "…"


@functools.lru_cache(maxsize=64)
def wrapped(text: str, width: float, size: float, most: int, bold: bool = False) -> tuple[str, ...]:
    """Lines that fit the width. What does not fit in `most` lines is cut short."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        line = ""
        for word in paragraph.split():
            longer = f"{line} {word}".lstrip()
            if line and len(lines) < most - 1 and text_width(longer, size, bold) > width:
                lines.append(line)
                longer = word
            line = longer
        lines.append(line)
    return tuple(shortened(line, width, size, bold) for line in lines[:most])
