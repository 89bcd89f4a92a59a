"""A plot's cursor, which reads the value and the slope at the sample nearest the pointer."""

import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import polynomial

from newtonia.core.jit import Floats
from newtonia.view.number_format import Unit, figure
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.axes import Axes
from newtonia.view.theme import as_rgba
from newtonia.view.tolerances import NOISE
from newtonia.view.widgets import Plot

STENCIL = 4  # samples, for a cubic
SLOPE_DIGITS = 3
# Curves; pixels.
MOST_READ = 5
LINE = 18
TANGENT = 60


class Trace(NamedTuple):
    name: str
    color: Any
    time: Floats
    x: Floats
    y: Floats


def rate_at(time: Floats, values: Floats, index: int) -> float:
    """From the smoothest run of samples that holds this one, so never from across a bounce.

    That is the essentially non-oscillatory stencil of Harten, Engquist, Osher and Chakravarthy.
    """
    for count in range(STENCIL, 1, -1):
        firsts = range(max(0, index + 1 - count), min(index, len(time) - count) + 1)
        runs = [(time[k : k + count] - time[index], values[k : k + count]) for k in firsts]
        runs = [(t, y - values[index]) for t, y in runs if np.isfinite(y).all()]
        if runs := [(t, y) for t, y in runs if (np.diff(t) > 0).all()]:
            span = max(np.ptp(t) for t, _ in runs)
            fits = [np.linalg.solve(polynomial.polyvander(t / span, count - 1), y) for t, y in runs]
            rise = float(min(fits, key=lambda fit: abs(fit[-1]))[1])
            return rise / span if abs(rise) > NOISE * np.nanmax(np.abs(values)) else 0.0
    return math.nan


def slope_at(trace: Trace, index: int) -> float:
    run = rate_at(trace.time, trace.x, index)
    return rate_at(trace.time, trace.y, index) / run if run else math.nan


def per(unit: str, across: str) -> str:
    """The unit of a slope, such as "m/s²" for "m/s" and "s"."""
    if not across:
        return ""
    if not unit:
        return f"per {across}"
    return f"{unit}²" if unit.endswith(f"/{across}") else f"{unit}/{across}"


class Cursor:
    def __init__(self, axes: Axes, plot: Plot, across: Unit) -> None:
        self.axes = axes
        self.plot = plot
        self.across = across
        named = re.search(r"\(([^()]{1,10})\)$", plot.title)
        self.unit = Unit(named[1] if named else "", 1.0)

    def height(self, y: Any) -> Any:
        return np.log10(np.where(y == 0, np.nan, np.abs(y))) if self.plot.log else y

    def draw(self, traces: list[Trace], pointer: tuple[float, float]) -> None:
        lines: list[tuple[str, Any]] = []
        for trace in traces[:MOST_READ]:
            if (index := self.nearest(trace, pointer)) is None:
                continue
            x = trace.x[index]
            y = trace.y[index]
            slope = slope_at(trace, index)
            place = f"{'x' if self.plot.against else 't'} = {self.across.after(figure(x))}"
            if place not in dict(lines):
                lines.append((place, self.axes.theme.ink))
            self.draw_mark(x, y, slope, trace.color)
            lines.append((self.words(trace.name, y, slope), trace.color))
        if lines:
            self.draw_words(lines, pointer)

    def nearest(self, trace: Trace, pointer: tuple[float, float]) -> int | None:
        """In time; or on the sheet, for a curve that may double back."""
        offsets = self.axes.pixels(trace.x, self.height(trace.y)) - pointer
        apart = np.hypot(offsets[:, 0], offsets[:, 1] * bool(self.plot.against))
        return int(np.nanargmin(apart)) if np.isfinite(apart).any() else None

    def words(self, name: str, y: float, slope: float) -> str:
        text = f"{name}  {self.unit.after(figure(y))}".strip()
        if math.isnan(slope):
            return text
        unit = per(self.unit.label, self.across.label)
        return f"{text},  slope {figure(slope, SLOPE_DIGITS)} {unit}".strip()

    def draw_mark(self, x: float, y: float, slope: float, color: Any) -> None:
        """A dot, with the tangent through it."""
        axes = self.axes
        (point,) = axes.pixels(np.array([x]), self.height(np.array([y])))
        if not axes.area.grown(1).holds(*point):
            return
        axes.sheet.path(
            [(point[0], axes.area.top), (point[0], axes.area.bottom)], axes.theme.border
        )
        if math.isfinite(slope):
            rise = slope / (y * math.log(10)) if self.plot.log else slope
            way = np.array([-1.0, 1.0]) * (axes.x[1] - axes.x[0])
            way *= 2 * TANGENT / math.dist(*axes.pixels(way, rise * way))
            axes.curve(x + way, self.height(y) + rise * way, axes.theme.ink, "thin")
        axes.sheet.balls([point, point], [6, 4], [axes.theme.ink, color])

    def draw_words(self, lines: list[tuple[str, Any]], pointer: tuple[float, float]) -> None:
        """In the corner that is furthest from the pointer."""
        sheet = self.axes.sheet
        theme = self.axes.theme
        area = self.axes.area
        size = 15 if area.width > 400 else 11
        texts = [shortened(text, area.width + 14, size) for text, _ in lines]
        width = max(text_width(text, size) for text in texts) + 12
        height = LINE * len(lines) + 6
        left = (
            min(area.left, area.right - width)
            if pointer[0] > area.middle[0]
            else area.right - width
        )
        top = area.top if pointer[1] > area.middle[1] else area.bottom - height
        sheet.panel(Rect(left, top, left + width, top + height), theme.panel, theme.border, 4)
        for index, (text, (_, color)) in enumerate(zip(texts, lines, strict=True)):
            sheet.text(left + 6, top + 12 + LINE * index, text, as_rgba(color), size)
