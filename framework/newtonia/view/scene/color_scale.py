"""Numbers as colors, and the bar that says which is which."""

from typing import NamedTuple

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.view.number_format import BARE, Unit, round_step, tick_figure, ticks
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.theme import Theme, shade, within

# From dark to light, so that it reads in grey and to colour-blind viewers, as viridis does.
STOPS = np.array([shade(c) for c in ("#50309a", "#2f68b4", "#1f9e9a", "#6cc85a", "#f4dc32")])
LEVELS = 128
SHARES = np.linspace(0, 1, LEVELS)
PLACES = np.linspace(0, 1, len(STOPS))
COLORS = np.column_stack([np.interp(SHARES, PLACES, part) for part in STOPS.T])
FLAT_SHARE = 1e-9  # numbers that differ by less than this share of themselves get one color
BAR_WIDTH = 230
BAR_HEIGHT = 62
BAR_GAP = 10
FIGURES = 13


class ColorScale(NamedTuple):
    low: float
    high: float
    title: str = ""
    unit: Unit = BARE

    def colors(self, values: Floats, theme: Theme) -> Table:
        """What lies beyond an end gets that end's color."""
        shares = (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)
        levels = np.rint(np.nan_to_num(shares) * (LEVELS - 1)).astype(np.int64)
        return within(COLORS, *theme.body_luma)[levels]


def limits_of(values: Floats) -> tuple[float, float]:
    """Of the finite ones, and never equal."""
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if high - low > FLAT_SHARE * max(-low, high):
        return low, high
    return (min(low, 0.0), max(high, 0.0)) if high else (0.0, 1.0)


def bar_place(stage: Rect, index: int) -> Rect:
    """Down the right of the stage, below the clock."""
    top = max(stage.top, 28) + BAR_GAP + index * (BAR_HEIGHT + BAR_GAP)
    return Rect(stage.right - BAR_GAP - BAR_WIDTH, top, stage.right - BAR_GAP, top + BAR_HEIGHT)


def draw_color_bar(sheet: Sheet, theme: Theme, rect: Rect, scale: ColorScale) -> None:
    sheet.panel(rect, theme.panel, theme.border)
    left = rect.left + 12
    right = rect.right - 12
    top = rect.top + 27
    title = scale.title + (f" ({scale.unit.label})" if scale.unit.label else "")
    sheet.text(left, top - 13, shortened(title, right - left, 14), theme.ink, 14)
    edges = np.linspace(left, right, LEVELS + 1)[:-1]
    ones = np.ones(LEVELS)
    strips = np.column_stack([edges, top * ones, right * ones, (top + 10) * ones])
    sheet.bars(strips, scale.colors(scale.low + SHARES * (scale.high - scale.low), theme))
    low = scale.low / scale.unit.size
    high = scale.high / scale.unit.size
    free = rect.left
    for value in ticks(low, high, step := round_step((high - low) / 5)):
        x = left + (right - left) * (value - low) / (high - low)
        text = tick_figure(value, step)
        half = text_width(text, FIGURES) / 2
        middle = min(max(x, rect.left + 4 + half), rect.right - 4 - half)
        if middle - half >= free:
            sheet.bars((x - 0.5, top + 10, x + 0.5, top + 15), theme.muted)
            sheet.text(middle, top + 24, text, theme.muted, FIGURES, "center")
            free = middle + half + 8
