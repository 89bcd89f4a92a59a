"""Drawing a plot's axes, tick labels and legend."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from newtonia.core.jit import Floats, Table
from newtonia.view.number_format import BARE, RAISED, Unit, round_step, tick_figure, ticks
from newtonia.view.paint.clipping import clip_lines, limits_of
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Rect, dashes
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import mixed

SMALL = 12.5  # the size of figures on the axes
FLAT_SHARE = 1e-6  # a curve that varies by less than this share of itself is drawn level
MANY_DOTS = 150
RIM = 4.0
Span = tuple[float, float]
Style = Literal["line", "thin", "dashed", "dots"]


def span_of(values: Floats, padding: float = 0.06) -> Span:
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    extra = padding * (high - low) if high - low > FLAT_SHARE * size else 0.1 * size or 1.0
    return low - extra, high + extra


class Axes:
    """A framed plot area, with round figures along two sides."""

    def __init__(
        self, frame: Frame, rect: Rect, x: Span, y: Span, scale: str, unit: Unit = BARE
    ) -> None:
        """`scale` is "linear", "log" where y holds logarithms, or "bare" for no figures on y."""
        self.sheet = frame.sheet
        self.theme = frame.theme
        self.x = x
        self.y = y
        y_step = round_step((y[1] - y[0]) / max(4.0, min((rect.height - 18) / 26, 12)))
        y_step = max(1.0, y_step) if scale == "log" else y_step
        levels = ticks(*y, y_step) if scale != "bare" else np.zeros(0)
        names = [
            f"10{str(round(v)).translate(RAISED)}" if scale == "log" else tick_figure(v, y_step)
            for v in levels
        ]
        gutter = max([24.0 if names else 0.0, *(text_width(name, SMALL) for name in names)]) + 6
        self.area = area = Rect(rect.left + gutter, rect.top + 4, rect.right - 4, rect.bottom - 18)
        x_step = round_step((x[1] - x[0]) / max(5, area.width / 80))
        widest = max(text_width(tick_figure(v, x_step), SMALL) for v in ticks(*x, x_step))
        x_step = max(x_step, round_step((x[1] - x[0]) * (widest + 12) / area.width))
        marks = ticks(*x, x_step)
        across = self.pixels(marks, marks)[:, 0]
        down = self.pixels(levels, levels)[:, 1]
        self.sheet.bars(area, self.theme.background)
        rules = [(p, area.top, p + 0.99, area.bottom) for p in np.floor(across)]
        rules += [(area.left, p, area.right, p + 0.99) for p in np.floor(down)]
        self.sheet.bars(rules, mixed(self.theme.grid, self.theme.border, 0.3))
        for place, name in zip(down, names, strict=True):
            self.sheet.text(area.left - 6, place, name, self.theme.muted, SMALL, "right")
        self.draw_x_figures(across, [tick_figure(value, x_step) for value in marks], unit, rect)

    def draw_x_figures(self, places: Floats, names: list[str], unit: Unit, rect: Rect) -> None:
        """From the right, where the last one carries the unit."""
        free = rect.right + 8
        names = [*names[:-1], *map(unit.after, names[-1:])]
        for place, name in reversed(list(zip(places, names, strict=True))):
            half = text_width(name, SMALL) / 2
            x = min(place, free - half) if name is names[-1] else place
            if x + half <= free:
                self.sheet.text(x, self.area.bottom + 11, name, self.theme.muted, SMALL, "center")
                free = x - half - 6

    def pixels(self, x: Floats, y: Floats) -> Table:
        area = self.area
        left, right = self.x
        low, high = self.y
        across = (x - left) / (right - left)
        up = (y - low) / (high - low)
        return np.column_stack([area.left + across * area.width, area.bottom - up * area.height])

    def curve(
        self, x: Floats, y: Floats, color: Any, style: Style = "line", under: int = 0
    ) -> None:
        """It is wider if it lies `under` some others, so that it shows on both sides of them."""
        points = self.pixels(x, y)
        if len(points) > 2:  # one point for each pixel passed through
            moved = (np.diff(np.floor(points), axis=0) != 0).any(axis=1)
            points = points[np.concatenate([[True], moved[:-1], [True]])]
        starts, ends, _ = clip_lines(points[:-1], points[1:], limits_of(self.area))
        if style == "dashed":
            starts, ends = dashes(starts, ends)
        self.sheet.lines(starts, ends, color, 2.2 + RIM * under if style == "line" else 1.6)
        if style == "line" and len(points) and self.area.grown(1).holds(*points[-1]):
            self.sheet.balls(points[-1:], 3.5 + RIM * under / 2, color)

    def dots(self, x: Floats, y: Floats, color: Any) -> None:
        points = self.pixels(x, y)
        area = self.area.grown(0.5)
        points = points[((area[:2] <= points) & (points <= area[2:])).all(axis=1)]
        if len(points) > MANY_DOTS:  # one for each pixel
            points = np.unique(np.round(points).view(complex)).view(float).reshape(-1, 2)
        self.sheet.balls(points, 1.5 if len(points) > MANY_DOTS else 2.8, color)


class Entry(NamedTuple):
    """One item of a legend."""

    name: str
    color: Any
    style: Style = "line"


def legend_rows(names: list[str], width: float) -> list[list[str]]:
    rows: list[list[str]] = []
    used = math.inf
    for name in (shortened(name, width - 24, 13) for name in names):
        if used + (needed := text_width(name, 13) + 22) > width:
            rows = [*rows, []]
            used = 0
        rows[-1].append(name)
        used += needed + 10
    return rows[:3]


def draw_legend(frame: Frame, rect: Rect, entries: list[Entry]) -> Rect:
    """Gives the room that is left below it."""
    waiting = iter(entries)
    y = rect.top
    for row in legend_rows([entry.name for entry in entries], rect.width):
        x = rect.left
        for name, (_, color, style) in zip(row, waiting, strict=False):
            if style == "dots":
                frame.sheet.balls([(x + 10, y + 7)], 2.8, color)
            else:
                spans = [(0, 5), (10, 15)] if style == "dashed" else [(0, 15)]
                ends = np.array([[(x + a, y + 7), (x + b, y + 7)] for a, b in spans])
                frame.sheet.lines(ends[:, 0], ends[:, 1], color, 3 if style == "line" else 1.6)
            frame.sheet.text(x + 21, y + 7, name, frame.theme.muted, 13)
            x += text_width(name, 13) + 32
        y += 18
    return rect._replace(top=y)
