"""The colors of the dark and the light theme."""

from typing import Any, NamedTuple

import numpy as np

from newtonia.components.looks import PALETTE, Rgba, color
from newtonia.core.jit import Table

LUMA = np.array([0.299, 0.587, 0.114, 0.0])
FAINT = 0.58  # of the way to the background, for what is left of the last run


def shade(name: str) -> Rgba:
    return color(name, "A theme's color")


# For bodies and curves that have no color of their own.
SERIES = np.array([shade(name) for name in list(PALETTE)[:8]])


def mixed(colors: Any, other: Any, share: Any) -> Table:
    """The colors, moved this share of the way to another. They keep their opacity."""
    colors = np.asarray(colors, float)
    result: Table = colors + np.multiply.outer(share, (1, 1, 1, 0)) * (np.asarray(other) - colors)
    return result


def as_rgba(values: Any) -> Rgba:
    red, green, blue, opacity = map(float, values)
    return red, green, blue, opacity


BLACK = (0.0, 0.0, 0.0, 1.0)
WHITE = (1.0, 1.0, 1.0, 1.0)


class Theme(NamedTuple):
    background: Rgba
    grid: Rgba
    wall: Rgba
    wall_edge: Rgba
    panel: Rgba
    border: Rgba
    ink: Rgba
    muted: Rgba
    accent: Rgba
    alarm: Rgba
    stroke_luma: tuple[float, float]  # the brightness at which lines and letters stand out
    body_luma: tuple[float, float]

    def legible(self, colors: Any) -> Table:
        """The colors, darkened or lightened just enough for thin lines and letters."""
        return within(colors, *self.stroke_luma)

    def stroke(self, color: Any) -> Rgba:
        return as_rgba(self.legible(shade(color) if isinstance(color, str) else color))


def within(given: Any, least: float, most: float) -> Table:
    colors = np.asarray(given, float)
    luma = colors @ LUMA
    if luma.size and luma.min() < least:
        colors = mixed(colors, WHITE, np.maximum(least - luma, 0) / (1 - np.minimum(luma, least)))
    if luma.size and luma.max() > most:
        colors = mixed(colors, BLACK, 1 - most / np.maximum(luma, most))
    return colors


THEMES = {
    "dark": Theme(
        background=shade("#0d1524"),
        grid=shade("#1b2740"),
        wall=shade("#222e46"),
        wall_edge=shade("#8194b6"),
        panel=shade("#16213a"),
        border=shade("#3a4a69"),
        ink=shade("#f1f4fa"),
        muted=shade("#a3b1c9"),
        accent=shade("sky"),
        alarm=shade("#ff8c5a"),
        stroke_luma=(0.47, 1.0),
        body_luma=(0.22, 1.0),
    ),
    "light": Theme(
        background=shade("#f8fbff"),
        grid=shade("#dfe7f1"),
        wall=shade("#d9e1ec"),
        wall_edge=shade("#55657f"),
        panel=shade("#ffffff"),
        border=shade("#b2bfd1"),
        ink=shade("#141d2b"),
        muted=shade("#4b5970"),
        accent=shade("#0b6bb8"),
        alarm=shade("#b83c00"),
        stroke_luma=(0.0, 0.5),
        body_luma=(0.0, 0.86),
    ),
}
