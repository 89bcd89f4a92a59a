"""Live plots and histograms."""

import itertools
import math
from typing import Any

import numpy as np

from newtonia.core.base.errors import SceneError
from newtonia.core.jit import Floats, Table
from newtonia.view.number_format import round_step
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels.axes import BARE, Axes, Entry, Span, draw_legend, span_of
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import SERIES
from newtonia.view.tolerances import MOST_PLOT_SAMPLES
from newtonia.view.widgets import Histogram, Plot, Theory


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


def evaluated(theory: Theory, x: Floats, title: str) -> Floats:
    return np.array([number_from(theory(value), title) for value in x.tolist()])


class PlotChart:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.samples = np.empty((MOST_PLOT_SAMPLES, 2 + len(plot.curves)))  # time, x, each curve
        self.count = 0
        self.measured = np.zeros((0, 2)) if plot.data is None else plot.data
        self.interval = (plot.duration or 0.0) / (
            MOST_PLOT_SAMPLES // 3
        )  # the least between samples

    def reading(self, time: float) -> list[float]:
        plot = self.plot
        x = time if plot.against is None else number_from(plot.against(), plot.title)
        return [time, x, *(number_from(curve(), plot.title) for curve in plot.curves.values())]

    def sample(self, time: float) -> None:
        if self.count and time - self.samples[self.count - 1, 0] <= self.interval:
            return
        if self.count == MOST_PLOT_SAMPLES:
            self.count //= 2
            if self.plot.duration or self.plot.against:
                self.samples[: self.count] = self.samples[self.count :]
            else:
                self.samples[: self.count] = self.samples[::2]
                self.interval = 0.9 * (time - self.samples[0, 0]) / self.count
        self.samples[self.count] = self.reading(time)
        self.count += 1

    def draw(self, frame: Frame, rect: Rect, playback_speed: float) -> None:
        plot, now = self.plot, frame.arrays.world.time
        samples, span = self.shown(now, playback_speed)
        x, curves = samples[:, 1], samples[:, 2:].T
        ideal_x = np.linspace(*span, 160 if plot.theory else 0)
        ideal = evaluated(plot.theory, ideal_x, plot.title) if plot.theory else ideal_x
        at, measured = self.measured.T
        at, measured = self.measured[(span[0] <= at) & (at <= span[1])].T
        if plot.log:
            curves, ideal, measured = logarithms(curves), logarithms(ideal), logarithms(measured)
        reached = ideal[ideal_x <= np.fmax.reduce(x)]
        limits = self.limits(np.concatenate([curves.ravel(), reached, measured]))
        colors = self.colors(frame)
        entries = [Entry(name, c) for name, c in zip(plot.curves, colors, strict=True) if name]
        entries += [Entry("theory", frame.theme.ink, "dashed")] * bool(plot.theory)
        entries += [Entry("measured", frame.theme.muted, "dots")] * (plot.data is not None)
        rect = draw_legend(frame, rect, entries)
        unit = BARE if plot.against else frame.measures.time(max(now, 10 * playback_speed))
        across = span[0] / unit.size, span[1] / unit.size
        axes = Axes(frame, rect, across, limits, "log" if plot.log else "linear", unit)
        axes.dots(at / unit.size, measured, frame.theme.muted)
        for curve, color in zip(curves, colors, strict=True):
            axes.curve(x / unit.size, curve, color)
        axes.curve(ideal_x / unit.size, ideal, frame.theme.ink, dashed=True)

    def shown(self, now: float, playback_speed: float) -> tuple[Table, Span]:
        """The samples up to this moment, and the range of x."""
        samples, duration = (
            np.vstack([self.samples[: self.count], self.reading(now)]),
            self.plot.duration,
        )
        start = max(samples[0, 0], now - (duration or math.inf))
        samples = samples[max(0, int(np.searchsorted(samples[:, 0], start)) - 1) :]
        measured = self.measured[:, 0]
        if self.plot.against:
            return samples, span_of(np.concatenate([samples[:, 1], measured]))
        if duration:
            return samples, (start, start + duration)
        start, end = measured.min(initial=start), measured.max(initial=now)
        return samples, (start, start + round_step(max(end - start, 2 * playback_speed)))

    def limits(self, values: Floats) -> Span:
        given, (low, high) = self.plot.limits, span_of(values)
        if not self.plot.log:
            return given or (low, high)
        if given:
            return math.log10(given[0]), math.log10(given[1])
        return math.floor(low), math.ceil(high)

    def colors(self, frame: Frame) -> Table:
        rows = {name: row for row, name in frame.arrays.names.items()}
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

    def draw(self, frame: Frame, rect: Rect, playback_speed: float) -> None:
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
            entries = [Entry("measured", color), Entry("theory", frame.theme.ink, "dashed")]
            rect = draw_legend(frame, rect, entries)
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
