"""Drawing the title, the clock and the cards that a `Render` asks for."""

from collections.abc import Callable
from functools import partial
from typing import Any

from newtonia.core.world.world import World
from newtonia.view.number_format import figure
from newtonia.view.paint.lettering import shortened, text_width, wrapped
from newtonia.view.paint.shapes import Rect
from newtonia.view.panels import cards
from newtonia.view.panels.cards import Card, Zone
from newtonia.view.panels.charts import HistogramChart, PlotChart
from newtonia.view.panels.energy import EnergyBars
from newtonia.view.panels.inspector import body_name, facts
from newtonia.view.render import Render, widgets_of
from newtonia.view.scene.frame import Frame
from newtonia.view.widgets import Histogram, Key, Plot, Readout, Slider

Guard = Callable[[object, Callable[[], Any]], Any]
KEY_ROW, CAPTION_ROW, CLOCK_WIDTH = 26, 21, 190
CHART_HEIGHTS = (96, 240)
ROWS = {Readout: cards.ROW, Slider: cards.SLIDER, Key: KEY_ROW}


class Dashboard:
    """`guard(owner, work)` runs whatever calls a script's own functions."""

    def __init__(self, world: World, guard: Guard) -> None:
        self.guard = guard
        self.charts: dict[object, PlotChart | HistogramChart] = {}
        self.energy = EnergyBars(world)
        self.zones: list[Zone] = []
        self.moved: dict[Slider, float] = {}  # where the viewer has put each slider
        self.keys_down: set[str] = set()

    def chart(self, widget: Plot | Histogram) -> Any:
        if widget not in self.charts:
            self.charts[widget] = (
                PlotChart(widget) if isinstance(widget, Plot) else HistogramChart(widget)
            )
        return self.charts[widget]

    def sample(self, render: Render, time: float) -> None:
        for widget in widgets_of(render):
            if isinstance(widget, Plot):
                self.guard(widget, partial(self.chart(widget).sample, time))

    def cards(self, render: Render, energy: bool, playback_speed: float) -> list[Card]:
        found = [
            Card(widget.title, *CHART_HEIGHTS, partial(self.draw_chart, widget, playback_speed))
            for widget in widgets_of(render)
            if isinstance(widget, Plot | Histogram)
        ]
        if energy and (height := self.guard(self.energy, self.energy.read)):
            title = f"Energy ({self.energy.unit})" if self.energy.unit else "Energy"
            found.append(Card(title, height, height, self.energy.draw))
        if widgets := [
            widget for kind in ROWS for widget in widgets_of(render) if type(widget) is kind
        ]:
            height = sum(ROWS[type(widget)] for widget in widgets)
            found.append(Card("", height, height, partial(self.draw_list, widgets)))
        return found

    def draw_chart(
        self, widget: Plot | Histogram, playback_speed: float, frame: Frame, rect: Rect
    ) -> None:
        self.guard(widget, partial(self.chart(widget).draw, frame, rect, playback_speed))

    def draw_list(self, widgets: list[Any], frame: Frame, rect: Rect) -> None:
        painters: Any = {Readout: self.draw_readout, Slider: self.draw_slider, Key: self.draw_key}
        for widget in widgets:
            self.guard(widget, partial(painters[type(widget)], frame, rect, widget))
            rect = rect._replace(top=rect.top + ROWS[type(widget)])

    def draw_readout(self, frame: Frame, rect: Rect, readout: Readout) -> None:
        row = readout.label, cards.in_figures(readout.value())
        cards.draw_rows(frame.sheet, frame.theme, rect, [row])

    def draw_slider(self, frame: Frame, rect: Rect, slider: Slider) -> None:
        (low, high), value = slider.limits, float(slider.value)
        share = (value - low) / (high - low)
        track = cards.draw_slider(
            frame.sheet, frame.theme, rect, slider.label, figure(value, 3), share
        )
        self.zones.append(Zone(track, partial(self.slide, slider), slides=True))

    def slide(self, slider: Slider, share: float) -> None:
        slider.slide(share)
        self.moved[slider] = share

    def draw_key(self, frame: Frame, rect: Rect, key: Key) -> None:
        y, lit = rect.top + KEY_ROW / 2, key.name in self.keys_down
        width = cards.draw_key(frame.sheet, frame.theme, rect.left, y, key.name, lit) + 10
        label = shortened(key.label, rect.width - width, 14)
        frame.sheet.text(rect.left + width, y, label, frame.theme.muted, 14)


def caption_lines(render: Render, width: float) -> tuple[str, ...]:
    return wrapped(render.caption, width - 40 - (0 if render.title else CLOCK_WIDTH), 15, 3)


def heading_height(render: Render, width: float) -> float:
    lines = len(caption_lines(render, width))
    return (44 if render.title else 14 if lines else 0) + CAPTION_ROW * lines + 4 * bool(lines)


def draw_heading(frame: Frame, render: Render, clock: str) -> None:
    sheet, theme, stage = frame.sheet, frame.theme, frame.camera.stage
    if stage.top:
        sheet.bars((0, 0, sheet.area.right, stage.top), theme.background)
    title = shortened(render.title, stage.width - 20 - CLOCK_WIDTH, 22, True)
    sheet.text(20, 25, title, theme.ink, 22, bold=True)
    for index, line in enumerate(caption_lines(render, stage.width)):
        sheet.text(20, (52 if title else 24) + index * CAPTION_ROW, line, theme.muted, 15)
    # Every digit is as wide as a zero, so the label holds still.
    left = stage.right - 20 - text_width(f"t = {clock}", 18)
    sheet.text(left, 25 if stage.top else 16, f"t = {clock}", theme.ink, 18)


def inspector(frame: Frame, row: int) -> tuple[Card, Rect]:
    rows, stage = facts(frame, row), frame.camera.stage
    height = cards.ROW * len(rows)

    def fill(frame: Frame, rect: Rect) -> None:
        cards.draw_rows(frame.sheet, frame.theme, rect, rows)

    card, top = Card(body_name(frame, row), height, height, fill), stage.top + cards.GAP
    return card, Rect(cards.GAP, top, cards.GAP + cards.WIDTH, top + height + card.trim)
