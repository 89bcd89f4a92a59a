"""Drawing live plots and histograms."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Floats, Table
from newtonia.view.number_format import BARE, round_step
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.axes import Axes, Entry, Span, draw_legend, span_of
from newtonia.view.panels.cursor import Cursor, Trace
from newtonia.view.panels.samples import number_from
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import FAINT, SERIES, mixed
from newtonia.view.widgets import Histogram, Plot, Theory

FEW = 8
MOST_HIDDEN = 3
HIDDEN_SHARE = 0.25


def evaluated(theory: Theory, x: Floats, title: str) -> Floats:
    return np.array([number_from(theory(value), title) for value in x.tolist()])


class Curve(NamedTuple):
    name: str
    x: Floats
    y: Floats


def curves_in(plot: Plot, rows: Table) -> list[Curve]:
    values = logarithms(rows[:, 2:]) if plot.log else rows[:, 2:]
    return [Curve(name, rows[:, 1], y) for name, y in zip(plot.curves, values.T, strict=True)]


def hides(upper: Curve, lower: Curve, gap: float) -> bool:
    """For a good part of its length. Curves with samples of their own are against the time."""
    y = upper.y
    known = np.isfinite(upper.x)
    if not np.array_equal(upper.x, lower.x, equal_nan=True) and known.any():
        y = np.interp(lower.x, upper.x[known], y[known], np.nan, np.nan)
    return y.shape == lower.y.shape and bool(np.mean(np.abs(y - lower.y) < gap) > HIDDEN_SHARE)


class PlotChart:
    """One frame's drawing of plots that share their axes. The first says what those are."""

    def __init__(self, runs: dict[Plot, Table], last_runs: dict[Plot, Table]) -> None:
        """Each has rows of time, x and the curves. Those of this run end with the present."""
        self.plot = plot = next(iter(runs))
        self.now = float(runs[plot][-1, 0])
        first = min(float(rows[0, 0]) for rows in [*runs.values(), *last_runs.values()])
        self.start = max(first, self.now - (plot.duration or math.inf))
        self.runs = {each: self.recent(rows) for each, rows in runs.items()}
        self.curves = [c for p, rows in self.runs.items() for c in curves_in(p, rows)]
        self.faint = [c for p, rows in last_runs.items() for c in curves_in(p, rows)]
        at, values = np.zeros((2, 0)) if plot.data is None else plot.data.T
        self.measured = Curve("measured", at, logarithms(values) if plot.log else values)

    def recent(self, rows: Table) -> Table:
        return rows[max(0, int(np.searchsorted(rows[:, 0], self.start)) - 1) :]

    def draw(
        self, frame: Frame, rect: Rect, playback_speed: float, pointer: tuple[float, float] | None
    ) -> None:
        plot = self.plot
        theme = frame.theme
        span = self.span(playback_speed)
        ideal_x = np.linspace(*span, 160 if plot.theory else 0)
        ideal = evaluated(plot.theory, ideal_x, plot.title) if plot.theory else ideal_x
        ideal = logarithms(ideal) if plot.log else ideal
        values = [curve.y for curve in self.curves]
        values += [y[(span[0] <= x) & (x <= span[1])] for _, x, y in (*self.faint, self.measured)]
        values += [ideal[ideal_x <= np.fmax.reduce(self.curves[0].x)]]
        colors = self.colors(frame)
        rect = draw_legend(frame, rect, self.legend(frame, colors))
        unit = BARE if plot.against else frame.measures.time(max(self.now, 10 * playback_speed))
        across = (span[0] / unit.size, span[1] / unit.size)
        limits = self.limits(values)
        axes = Axes(frame, rect, across, limits, "log" if plot.log else "linear", unit)
        axes.dots(self.measured.x / unit.size, self.measured.y, theme.muted)
        for name, x, y in self.faint:
            axes.curve(x / unit.size, y, mixed(colors[name], theme.background, FAINT), "thin")
        depths = self.depths(1.5 * (limits[1] - limits[0]) / axes.area.height)
        for (name, x, y), under in zip(self.curves, depths, strict=True):
            axes.curve(x / unit.size, y, colors[name], under=under)
        axes.curve(ideal_x / unit.size, ideal, theme.ink, "dashed")
        if pointer and axes.area.holds(*pointer):
            traces = [
                Trace(name, colors[name], rows[:, 0], rows[:, 1] / unit.size, rows[:, 2 + index])
                for each, rows in self.runs.items()
                for index, name in enumerate(each.curves)
            ]
            Cursor(axes, plot, unit).draw(traces, pointer)

    def depths(self, gap: float) -> list[int]:
        """For each curve, how many later ones lie over it, nearer than this."""
        curves = self.curves
        depths = [0] * len(self.curves)
        for lower, upper in reversed([*itertools.combinations(range(len(curves))[-FEW:], 2)]):
            if hides(curves[upper], curves[lower], gap):
                depths[lower] = min(MOST_HIDDEN, max(depths[lower], depths[upper] + 1))
        return depths

    def legend(self, frame: Frame, colors: dict[str, Floats]) -> list[Entry]:
        theme = frame.theme
        entries = [Entry(name, color) for name, color in colors.items() if name]
        entries += [Entry("theory", theme.ink, "dashed")] * bool(self.plot.theory)
        entries += [Entry("measured", theme.muted, "dots")] * (self.plot.data is not None)
        faint = mixed(theme.muted, theme.background, FAINT / 2)
        return entries + [Entry("last run", faint, "thin")] * bool(self.faint)

    def span(self, playback_speed: float) -> Span:
        plot = self.plot
        measured = self.measured.x
        if plot.against:
            return span_of(np.concatenate([measured, *(c.x for c in self.curves + self.faint)]))
        if plot.duration:
            return self.start, self.start + plot.duration
        start = measured.min(initial=self.start)
        end = measured.max(initial=self.now)
        earlier = max((float(np.fmax.reduce(curve.x)) for curve in self.faint), default=end)
        end = max(end, min(earlier, start + 10 * playback_speed))  # the axes hold still for it
        return start, start + round_step(max(end - start, 2 * playback_speed))

    def limits(self, values: list[Floats]) -> Span:
        given = self.plot.limits
        low, high = span_of(np.concatenate(values))
        if not self.plot.log:
            return given or (low, high)
        if given:
            return math.log10(given[0]), math.log10(given[1])
        return math.floor(low), math.ceil(high)

    def colors(self, frame: Frame) -> dict[str, Floats]:
        names = [curve.name for curve in self.curves]
        rows = {name: row for row, name in frame.arrays.names.items()}
        own = {name: frame.colors[rows[name]] for name in names if name in rows}
        free = [c for c in SERIES if all(np.abs(c - used).max() > 0.1 for used in own.values())]
        spare = itertools.cycle(free or SERIES)
        colors = [own[name] if name in own else next(spare) for name in names]
        return dict(zip(names, frame.theme.legible(colors), strict=True))


def logarithms(values: Table) -> Table:
    powers: Table = np.log10(np.where(values == 0, np.nan, np.abs(values)))
    return powers


class HistogramChart:
    """Bars show the probability density. The axes only ever widen, so that they hold still."""

    def __init__(self, histogram: Histogram) -> None:
        self.histogram = histogram
        self.span = histogram.limits
        self.needed_top = self.least_top = 0.0  # of the density's axis, for sharing it

    def draw(self, frame: Frame, rect: Rect) -> None:
        wanted = self.histogram
        values = self.values()
        span = self.span = wanted.limits or self.widened(values)
        counts, edges = np.histogram(values, wanted.bins, span)
        density = counts / max(1, len(values)) / np.diff(edges)
        x = np.linspace(*span, 120)
        ideal = evaluated(wanted.theory, x, wanted.title) if wanted.theory else np.zeros(0)
        peak = np.fmax.reduce(ideal, initial=0.0)
        tallest = float(density.max())
        top = 1.05 * max(1.35 * peak, tallest) if peak > 0 else round_step(tallest or 1.0)
        self.needed_top = top
        top = max(top, self.least_top)
        color = frame.theme.stroke("sky")
        if wanted.theory:
            entries = [Entry("measured", color), Entry("theory", frame.theme.ink, "dashed")]
            rect = draw_legend(frame, rect, entries)
        axes = Axes(frame, rect, span, (0, top), "bare")
        tops = axes.pixels(edges[:-1], density)
        feet = axes.pixels(edges[1:], 0 * density)
        gap = min(1.5, axes.area.width / wanted.bins / 4)
        frame.sheet.bars(np.hstack([tops, feet - (gap, 0)])[counts > 0], color)
        if wanted.theory:
            axes.curve(x, ideal, frame.theme.ink, "dashed")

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
        low = min(low, (self.span or (low,))[0])
        high = max(high, (self.span or (high,))[-1])
        step = round_step((high - low) / 12)
        return math.floor(low / step) * step, math.ceil(high / step) * step
