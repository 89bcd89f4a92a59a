"""What `canvas.image` is given, as pixels: a heat map of numbers, or a picture."""

import os
from typing import Any

import numpy as np

from newtonia.components.pictures import read_picture
from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Table
from newtonia.view.paint.shapes import Bitmap
from newtonia.view.scene.color_scale import ColorScale, limits_of
from newtonia.view.theme import Theme
from newtonia.view.tolerances import SIDES


def image_of(
    given: Any, limits: tuple[float, float] | None, theme: Theme
) -> tuple[Bitmap, ColorScale | None]:
    if isinstance(given, str | os.PathLike):
        return Bitmap(read_picture(os.fspath(given)).pixels, smooth=True), None
    if hasattr(given, "getbands"):  # one of Pillow's images
        given = given.convert("RGBA")
    values = table_of(given)
    if values.ndim == 3:
        return Bitmap(picture_bytes(values, np.asarray(given).dtype == np.uint8), smooth=True), None
    scale = ColorScale(*(limits or limits_of(values)))
    colors = scale.colors(values, theme)
    colors[np.isnan(values), 3] = 0
    return Bitmap(np.rint(255 * colors[::-1]).astype(np.uint8), smooth=False), scale


def table_of(given: Any) -> Table:
    try:
        is_real = not np.iscomplexobj(given)
        values: Table = np.ma.filled(np.ma.asarray(given if is_real else (), float), np.nan)
    except (TypeError, ValueError):
        values = np.zeros(0)
    if not values.size or values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)):
        raise SceneError(
            "An image takes a table of real numbers, a table of (r, g, b) colors, or the name of "
            "a picture's file. For a function f, give f(*np.meshgrid(xs, ys))."
        )
    if max(values.shape) > SIDES[1]:
        raise SceneError(f"An image has at most {SIDES[1]} rows and columns. Use a coarser grid.")
    return values


def picture_bytes(colors: Table, are_bytes: bool) -> Any:
    if not 0 <= colors.min() <= colors.max() <= 255:
        raise SceneError("The parts of an image's colors run from 0 to 1 or from 0 to 255.")
    pixels = np.full((*colors.shape[:2], 4), 255, np.uint8)
    pixels[..., : colors.shape[2]] = np.rint(colors * (1 if are_bytes or colors.max() > 1 else 255))
    return pixels
