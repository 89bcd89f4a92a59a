"""Turning text into pixels, the same for OpenGL and for Pillow."""

import functools
import itertools
from importlib.metadata import distribution
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from newtonia.view.paint.lettering import CAPITAL_HEIGHT, FINE_SIZE, one_line
from newtonia.view.paint.shapes import Text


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


@functools.lru_cache(maxsize=4096)
def letter(sign: str, size: float, bold: bool, spread: int) -> Lettering:
    face = font(size, bold)
    left, top, right, bottom = map(int, face.getbbox(sign, anchor="ls", stroke_width=spread))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), sign, 255, face, anchor="ls", stroke_width=spread)
    return Lettering(mask, left, top, face.getlength(sign))


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: float, bold: bool, spread: int) -> Lettering:
    """Put together from kept letters, since figures change in every frame. Small text is set
    large and shrunk, or it would be spaced unevenly."""
    fine = max(1, round(FINE_SIZE / size))
    letters = [letter(sign, size * fine, bold, spread * fine) for sign in one_line(text) or " "]
    starts = [0.0, *itertools.accumulate(one.advance for one in letters)]
    lefts = [round(start) + one.left for start, one in zip(starts, letters, strict=False)]
    left = min(lefts) // fine
    top = min(one.top for one in letters) // fine
    right = max(x + one.mask.width for x, one in zip(lefts, letters, strict=True)) // fine + 1
    bottom = max(one.top + one.mask.height for one in letters) // fine + 1
    mask = Image.new("L", ((right - left) * fine, (bottom - top) * fine))
    for x, one in zip(lefts, letters, strict=True):
        mask.paste(255, (x - left * fine, one.top - top * fine), one.mask)
    return Lettering(mask.reduce(fine), left, top, starts[-1] / fine)


def place(text: Text, scale: float) -> tuple[Image.Image, int, int]:
    """The text's mask, and the whole pixel where its top left corner goes."""
    size = max(1, round(text.size * scale * 2) / 2)
    spread = round(text.spread * scale)
    mask, left, top, advance = lettering(text.text, size, text.bold, spread)
    before = {"left": 0, "center": advance / 2, "right": advance}[text.align]
    baseline = (text.y + text.size * CAPITAL_HEIGHT / 2) * scale
    return mask, round(text.x * scale - before) + left, round(baseline) + top
