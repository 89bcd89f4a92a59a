"""Live plots and histograms."""

import itertools
import math
from typing import Any

import numpy as np

from newtonia.core.errors import SceneError
from newtonia.core.jit import Floats, Table
from newtonia.view.figures import RAISED, Unit, round_step, tick_figure, ticks
from newtonia.view.paint.clipping import clip_lines, limits_of
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Rect, dashes
from newtonia.view.requests import Histogram, Plot, Theory
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import SERIES, mixed

MOST_SAMPLES = 2048
SMALL = 12.5  # the size of figures on the axes
FLAT_SHARE = 1e-6  # a curve that varies by less than this share of itself is drawn level
BARE = Unit("", 1.0)
Span = tuple[float, float]


def number_from(value: Any, title: str) -> float:
    if value is None:
        return math.nan
    try:
        if np.ndim(value) or isinstance(value, str):
            raise TypeError
        return float(value) if math.isfinite(value) else math.nan
    except TypeError:
        raise SceneError(
            f"The plot {title!r} needs a single number, not {value!r}. Pick one, as in `.y`."
        ) from None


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
        self.sheet, self.theme, self.x, self.y = frame.sheet, frame.theme, x, y
        y_step = round_step((y[1] - y[0]) / max(2.5, (rect.height - 18) / 26))
        y_step = max(1.0, y_step) if scale == "log" else y_step
        levels = ticks(*y, y_step) if scale != "bare" else np.zeros(0)
        names = [
            f"10{str(round(v)).translate(RAISED)}" if scale == "log" else tick_figure(v, y_step)
            for v in levels
        ]
        gutter = max([24.0 if names else 0.0, *(text_width(name, SMALL) for name in names)]) + 6
        self.area = area = Rect(rect.left + gutter, rect.top + 4, rect.right - 4, rect.bottom - 18)
        x_step = round_step((x[1] - x[0]) / 5)
        widest = max(text_width(tick_figure(v, x_step), SMALL) for v in ticks(*x, x_step))
        x_step = max(x_step, round_step((x[1] - x[0]) * (widest + 12) / area.width))
        marks = ticks(*x, x_step)
        across, down = self.pixels(marks, marks)[:, 0], self.pixels(levels, levels)[:, 1]
        self.sheet.bars(area, self.theme.background)
        rules = [(p, area.top, p + 0.99, area.bottom) for p in np.floor(across)]
        rules += [(area.left, p, area.right, p + 0.99) for p in np.floor(down)]
        self.sheet.bars(rules, mixed(self.theme.grid, self.theme.border, 0.3))
        for place, name in zip(down, names, strict=True):
            self.sheet.text(area.left - 6, place, name, self.theme.muted, SMALL, "right")
        self.draw_x_figures(across, [tick_figure(value, x_step) for value in marks], unit, rect)

    def draw_x_figures(self, places: Floats, names: list[str], unit: Unit, rect: Rect) -> None:
        """From the right, where the last one carries the unit."""
        free, names = rect.right + 8, [*names[:-1], *map(unit.after, names[-1:])]
        for place, name in reversed(list(zip(places, names, strict=True))):
            half = text_width(name, SMALL) / 2
            x = min(place, free - half) if name is names[-1] else place
            if x + half <= free:
                self.sheet.text(x, self.area.bottom + 11, name, self.theme.muted, SMALL, "center")
                free = x - half - 6

    def pixels(self, x: Floats, y: Floats) -> Table:
        area, (left, right), (low, high) = self.area, self.x, self.y
        across, up = (x - left) / (right - left), (y - low) / (high - low)
        return np.column_stack([area.left + across * area.width, area.bottom - up * area.height])

    def curve(self, x: Floats, y: Floats, color: Any, dashed: bool = False) -> None:
        points = self.pixels(x, y)
        if len(points) > 2:  # one point for each pixel passed through
            moved = (np.diff(np.floor(points), axis=0) != 0).any(axis=1)
            points = points[np.concatenate([[True], moved[:-1], [True]])]
        starts, ends, _ = clip_lines(points[:-1], points[1:], limits_of(self.area))
        if dashed:
            starts, ends = dashes(starts, ends)
        self.sheet.lines(starts, ends, color, 1.6 if dashed else 2.2)
        if not dashed and len(points) and self.area.grown(1).holds(*points[-1]):
            self.sheet.balls(points[-1:], 3.5, color)


def legend_rows(names: list[str], width: float) -> list[list[str]]:
    rows: list[list[str]] = []
    used = math.inf
    for name in (shortened(name, width - 24, 13) for name in names):
        if used + (needed := text_width(name, 13) + 22) > width:
            rows, used = [*rows, []], 0
        rows[-1].append(name)
        used += needed + 10
    return rows[:3]


def draw_legend(frame: Frame, rect: Rect, entries: list[tuple[str, Any]]) -> Rect:
    """Gives the room that is left below it. The theory's color is None."""
    colors, y = iter(color for _, color in entries), rect.top
    for row in legend_rows([name for name, _ in entries], rect.width):
        x = rect.left
        for name, color in zip(row, colors, strict=False):
            spans = [(0, 5), (10, 15)] if color is None else [(0, 15)]
            ends = np.array([[(x + a, y + 7), (x + b, y + 7)] for a, b in spans])
            ink, width = (frame.theme.ink, 1.6) if color is None else (color, 3)
            frame.sheet.lines(ends[:, 0], ends[:, 1], ink, width)
            frame.sheet.text(x + 21, y + 7, name, frame.theme.muted, 13)
            x += text_width(name, 13) + 32
        y += 18
    return rect._replace(top=y)


def evaluated(theory: Theory, x: Floats, title: str) -> Floats:
    return np.array([number_from(theory(value), title) for value in x.tolist()])


class PlotChart:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.samples = np.empty((MOST_SAMPLES, 2 + len(plot.curves)))  # time, x, each curve
        self.count = 0
        self.interval = (plot.duration or 0.0) / (MOST_SAMPLES // 3)  # the least between samples

    def reading(self, time: float) -> list[float]:
        plot = self.plot
        x = time if plot.against is None else number_from(plot.against(), plot.title)
        return [time, x, *(number_from(curve(), plot.title) for curve in plot.curves.values())]

    def sample(self, time: float) -> None:
        if self.count and time - self.samples[self.count - 1, 0] <= self.interval:
            return
        if self.count == MOST_SAMPLES:
            self.count //= 2
            if self.plot.duration or self.plot.against:
                self.samples[: self.count] = self.samples[self.count :]
            else:
                self.samples[: self.count] = self.samples[::2]
                self.interval = 0.9 * (time - self.samples[0, 0]) / self.count
        self.samples[self.count] = self.reading(time)
        self.count += 1

    def draw(self, frame: Frame, rect: Rect, pace: float) -> None:
        plot, now = self.plot, frame.survey.world.time
        samples = np.vstack([self.samples[: self.count], self.reading(now)])
        start = samples[0, 0]
        if plot.duration:
            start = max(start, now - plot.duration)
            samples = samples[max(0, int(np.searchsorted(samples[:, 0], start)) - 1) :]
        x, curves, unit = samples[:, 1], samples[:, 2:].T, BARE
        if plot.against is None:
            span = (start, start + (plot.duration or round_step(max(now - start, 2 * pace))))
            unit = frame.measures.time(max(now, 10 * pace))
        else:
            span = span_of(x)
        ideal_x = np.linspace(*span, 160 if plot.theory else 0)
        ideal = evaluated(plot.theory, ideal_x, plot.title) if plot.theory else ideal_x
        limits = plot.limits
        if plot.log:
            curves, ideal = logarithms(curves), logarithms(ideal)
            limits = (math.log10(limits[0]), math.log10(limits[1])) if limits else None
        if limits is None:
            limits = span_of(np.concatenate([curves.ravel(), ideal[ideal_x <= np.fmax.reduce(x)]]))
            limits = (math.floor(limits[0]), math.ceil(limits[1])) if plot.log else limits
        colors = self.colors(frame)
        entries = [(name, color) for name, color in zip(plot.curves, colors, strict=True) if name]
        rect = draw_legend(frame, rect, entries + [("theory", None)] * bool(plot.theory))
        scale = "log" if plot.log else "linear"
        axes = Axes(frame, rect, (span[0] / unit.size, span[1] / unit.size), limits, scale, unit)
        for curve, color in zip(curves, colors, strict=True):
            axes.curve(x / unit.size, curve, color)
        if plot.theory:
            axes.curve(ideal_x / unit.size, ideal, frame.theme.ink, dashed=True)

    def colors(self, frame: Frame) -> Table:
        rows = {name: row for row, name in frame.survey.names.items()}
        own = {name: frame.colors[rows[name]] for name in self.plot.curves if name in rows}
        free = [c for c in SERIES if all(np.abs(c - used).max() > 0.1 for used in own.values())]
        spare = itertools.cycle(free or SERIES)
        colors = [own[name] if name in own else next(spare) for name in self.plot.curves]
        return frame.theme.legible(colors)


def logarithms(values: Table) -> Table:
    powers: Table = np.log10(np.where(values == 0, np.nan, np.abs(values)))
    return powers


class HistogramChart:
    """Bars show the probability density. The axes only ever widen, so that they hold still."""

    def __init__(self, histogram: Histogram) -> None:
        self.histogram, self.span = histogram, histogram.limits

    def draw(self, frame: Frame, rect: Rect, pace: float) -> None:
        wanted, values = self.histogram, self.values()
        span = self.span = wanted.limits or self.widened(values)
        counts, edges = np.histogram(values, wanted.bins, span)
        density = counts / max(1, len(values)) / np.diff(edges)
        x = np.linspace(*span, 120)
        ideal = evaluated(wanted.theory, x, wanted.title) if wanted.theory else np.zeros(0)
        peak, tallest = np.fmax.reduce(ideal, initial=0.0), float(density.max())
        top = 1.05 * max(1.35 * peak, tallest) if peak > 0 else round_step(tallest or 1.0)
        color = frame.theme.stroke("sky")
        if wanted.theory:
            rect = draw_legend(frame, rect, [("measured", color), ("theory", None)])
        axes = Axes(frame, rect, span, (0, top), "bare")
        tops, feet = axes.pixels(edges[:-1], density), axes.pixels(edges[1:], 0 * density)
        gap = min(1.5, axes.area.width / wanted.bins / 4)
        frame.sheet.bars(np.hstack([tops, feet - (gap, 0)])[counts > 0], color)
        if wanted.theory:
            axes.curve(x, ideal, frame.theme.ink, dashed=True)

    def values(self) -> Floats:
        given = self.histogram.values()
        try:
            values = np.asarray(given if hasattr(given, "__len__") else list(given), float)
        except (TypeError, ValueError):
            values = np.zeros(())
        if values.ndim != 1:
            raise SceneError(
                f"The histogram {self.histogram.title!r} needs a flat list of numbers. For "
                "speeds, use `np.linalg.norm(world.array(Velocity), axis=1)`."
            )
        finite: Floats = values[np.isfinite(values)]
        return finite

    def widened(self, values: Floats) -> Span:
        low, high = span_of(values, 0.0)
        if self.span and self.span[0] <= low and high <= self.span[1]:
            return self.span
        low, high = min(low, (self.span or (low,))[0]), max(high, (self.span or (high,))[-1])
        step = round_step((high - low) / 12)
        return math.floor(low / step) * step, math.ceil(high / step) * step
