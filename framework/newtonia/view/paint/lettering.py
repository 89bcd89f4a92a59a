"""Text as pixels, the same for both painters."""

import functools
from importlib.metadata import distribution
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from newtonia.view.paint.shapes import Text

CAPITAL_HEIGHT = 0.73  # of the font's size
LONGEST_LINE = 300  # characters; more would not fit on any sheet


class Lettering(NamedTuple):
    mask: Image.Image
    left: int  # from the start of the baseline to the mask's corner
    top: int
    advance: float


@functools.lru_cache(maxsize=64)
def font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which comes with matplotlib. Pillow's own font has no Greek."""
    name = f"matplotlib/mpl-data/fonts/ttf/DejaVuSans{'-Bold' if bold else ''}.ttf"
    path = distribution("matplotlib").locate_file(name)
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


def one_line(text: str) -> str:
    return " ".join(text[:LONGEST_LINE].splitlines()).replace("\t", " ")


@functools.lru_cache(maxsize=1024)
def lettering(text: str, size: float, bold: bool, spread: int) -> Lettering:
    face, text = font(size, bold), one_line(text)
    left, top, right, bottom = map(int, face.getbbox(text, anchor="ls", stroke_width=spread))
    mask = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, face, anchor="ls", stroke_width=spread)
    return Lettering(mask, left, top, face.getlength(text))


def place(text: Text, scale: float) -> tuple[Image.Image, int, int]:
    """The text's mask, and the whole pixel where its top left corner goes."""
    size, spread = max(1, round(text.size * scale * 2) / 2), round(text.spread * scale)
    mask, left, top, advance = lettering(text.text, size, text.bold, spread)
    before = {"left": 0, "center": advance / 2, "right": advance}[text.align]
    baseline = (text.y + text.size * CAPITAL_HEIGHT / 2) * scale
    return mask, round(text.x * scale - before) + left, round(baseline) + top


@functools.lru_cache(maxsize=2048)
def text_width(text: str, size: float, bold: bool = False) -> float:
    return font(size, bold).getlength(one_line(text))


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
