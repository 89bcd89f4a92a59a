"""Drawing the title, the clock and the cards that a `Render` asks for."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from newtonia.core.world.world import World
from newtonia.view.number_format import figure
from newtonia.view.paint.lettering import shortened, text_width, wrapped
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels import cards
from newtonia.view.panels.cards import Card, Zone
from newtonia.view.panels.charts import HistogramChart
from newtonia.view.panels.energy import EnergyBars
from newtonia.view.panels.plots import Guard, Plots
from newtonia.view.render import Render, widgets_of
from newtonia.view.scene.frame import Frame
from newtonia.view.tolerances import ROUNDING
from newtonia.view.widgets import Histogram, Key, Plot, Readout, Slider

KEY_ROW = 26
CAPTION_ROW = 21
CLOCK_WIDTH = 190
CHART_HEIGHTS = (96, 240)
ROWS = {Readout: cards.ROW, Slider: cards.SLIDER, Key: KEY_ROW}


class Dashboard:
    """`guard(owner, work)` runs whatever calls a script's own functions."""

    def __init__(self, world: World, render: Render, guard: Guard) -> None:
        self.world = world
        self.render = render
        self.guard = guard
        self.plots = Plots(render, guard)
        self.zones: list[Zone] = []
        self.slide: Callable[[Slider, float], None] = Slider.slide
        self.keys_down: set[str] = set()
        self.key_rows: list[tuple[Rect, str]] = []  # where a finger may hold each key
        self.pointer: tuple[float, float] | None = None  # None where there is no mouse
        self.enlarged: Plot | Histogram | None = None
        self.large_card: Card | None = None
        self.forget_scales()

    def forget_scales(self) -> None:
        self.energy = EnergyBars(self.world)
        self.histograms: dict[Histogram, HistogramChart] = {}
        self.peaks: dict[Readout, float] = {}

    def cards(self, energy: bool, playback_speed: float, compare: bool) -> list[Card]:
        def plot_card(plots: list[Plot], close: Callable[[], None] | None = None) -> Card:
            def draw(frame: Frame, rect: Rect) -> None:
                chart = self.plots.chart(plots, self.world.time, compare)
                chart.draw(frame, rect, playback_speed, self.pointer)

            return self.chart_card(plots[0], draw, close)

        self.large_card = None
        self.key_rows = []
        groups = self.plots.added_by_title().values()
        found = [plot_card(plots, partial(self.plots.remove, plots)) for plots in groups]
        for widget in widgets_of(self.render):
            if isinstance(widget, Plot):
                found.append(plot_card([widget]))
            elif isinstance(widget, Histogram):
                chart = self.histograms.setdefault(widget, HistogramChart(widget))
                found.append(self.chart_card(widget, chart.draw))
        if energy and (height := self.guard(self.energy, self.energy.read)):
            title = f"Energy ({self.energy.unit.label})"
            found.append(Card(title, height, height, self.energy.draw))
        if listed := self.listed():
            height = sum(ROWS[type(widget)] for widget in listed)
            found.append(Card("", height, height, partial(self.draw_list, listed)))
        return found

    def listed(self) -> list[Any]:
        """What the last card holds, each in a row."""
        widgets = widgets_of(self.render)
        return [widget for kind in ROWS for widget in widgets if type(widget) is kind]

    def chart_card(
        self,
        widget: Plot | Histogram,
        draw: Callable[[Frame, Rect], None],
        close: Callable[[], None] | None = None,
    ) -> Card:
        card = Card(widget.title, *CHART_HEIGHTS, self.guarded(widget, draw))
        if widget is self.enlarged:
            self.large_card = card._replace(close=partial(self.switch_enlarged, widget))
        enlarge = partial(self.switch_enlarged, widget) if self.pointer else None
        return card._replace(close=close, enlarge=enlarge)

    def switch_enlarged(self, widget: Plot | Histogram) -> None:
        self.enlarged = None if widget is self.enlarged else widget

    def draw_enlarged(self, frame: Frame, stage: Rect) -> list[Rect]:
        """Over the scene. Gives what it covers."""
        if self.large_card is None:
            return []
        rect = stage.grown(-cards.GAP)
        self.zones[:] = [zone for zone in self.zones if not zone.rect.meets(rect)]
        cards.draw_card(frame, self.large_card, rect, self.zones)
        return [rect]

    def guarded(
        self, owner: object, draw: Callable[[Frame, Rect], None]
    ) -> Callable[[Frame, Rect], None]:
        return lambda frame, rect: self.guard(owner, partial(draw, frame, rect))

    def draw_list(self, widgets: list[Any], frame: Frame, rect: Rect) -> None:
        painters: Any = {Readout: self.draw_readout, Slider: self.draw_slider, Key: self.draw_key}
        for widget in widgets:
            self.guard(widget, partial(painters[type(widget)], frame, rect, widget))
            rect = rect._replace(top=rect.top + ROWS[type(widget)])

    def draw_readout(self, frame: Frame, rect: Rect, readout: Readout) -> None:
        if isinstance(value := readout.value(), float) and math.isfinite(value):
            peak = self.peaks[readout] = max(self.peaks.get(readout, 0.0), abs(value))
            value = value if abs(value) > ROUNDING * peak else 0.0
        cards.draw_rows(frame.sheet, frame.theme, rect, [(readout.label, cards.in_figures(value))])

    def draw_slider(self, frame: Frame, rect: Rect, slider: Slider) -> None:
        low, high = slider.limits
        value = float(slider.value)
        share = (value - low) / (high - low)
        track = cards.draw_slider(
            frame.sheet, frame.theme, rect, slider.label, figure(value), share
        )
        self.zones.append(Zone(track, partial(self.slide, slider), True, slider.label))

    def draw_key(self, frame: Frame, rect: Rect, key: Key) -> None:
        y = rect.top + KEY_ROW / 2
        lit = key.name in self.keys_down
        width = cards.draw_key(frame.sheet, frame.theme, rect.left, y, key.name, lit) + 10
        label = shortened(key.label, rect.width - width, 14)
        frame.sheet.text(rect.left + width, y, label, frame.theme.muted, 14)
        self.key_rows.append((rect._replace(bottom=rect.top + KEY_ROW), key.name))


def caption_lines(render: Render, width: float) -> tuple[str, ...]:
    return wrapped(render.caption, width - 40 - (0 if render.title else CLOCK_WIDTH), 15, 3)


def heading_height(render: Render, width: float) -> float:
    lines = len(caption_lines(render, width))
    return (44 if render.title else 14 if lines else 0) + CAPTION_ROW * lines + 4 * bool(lines)


def draw_heading(frame: Frame, render: Render, clock: str) -> None:
    sheet = frame.sheet
    theme = frame.theme
    stage = frame.camera.stage._replace(left=0)
    if stage.top:
        sheet.bars((0, 0, sheet.area.right, stage.top), theme.background)
    title = shortened(render.title, stage.width - 20 - CLOCK_WIDTH, 22, True)
    sheet.text(20, 25, title, theme.ink, 22, bold=True)
    for index, line in enumerate(caption_lines(render, stage.width)):
        sheet.text(20, (52 if title else 24) + index * CAPTION_ROW, line, theme.muted, 15)
    # Every digit is as wide as a zero, so the label holds still.
    left = stage.right - 20 - text_width(f"t = {clock}", 18)
    sheet.text(left, 25 if stage.top else 16, f"t = {clock}", theme.ink, 18)
