"""The two views that a page stores: the window's whole sheet, and the scene alone for a phone.

A phone shows that scene, and under it the cards of the whole sheet, each cut out at its own size.
"""

import re
from typing import Any

from newtonia.core.world.world import World
from newtonia.view.camera_control import CameraControl
from newtonia.view.output.page.cards import PageDashboard
from newtonia.view.output.page.packing import Item, whole
from newtonia.view.output.page.shapes import Switched
from newtonia.view.output.page.switches import SwitchedView
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Card
from newtonia.view.panels.side_panel import Cell
from newtonia.view.scene.color_scale import bar_place
from newtonia.view.scene.frame import Frame

PHONE_SIZE = (360, 290)  # a small phone has this room either way up, so no text is shrunk
WINDOW_ADVICE = re.compile(r"(^|(?<=[.!?])\s+)In the window\b.*?([.!?](?=\s|$)|$)", re.DOTALL)
Placed = tuple[list[tuple[Card, Rect]], tuple[Rect, Cell] | None]


class SharedControl(CameraControl):
    """It keeps to the part of the stage that the worlds of a comparison have in common."""

    offered: Rect
    common: Rect | None = None

    def set_stage(self, stage: Rect, panel: Rect | None, seconds: float) -> None:
        self.offered = stage
        super().set_stage(self.common or stage, panel, seconds)


class PageView(SwitchedView):
    camera_control: SharedControl
    dashboard: PageDashboard

    def __init__(self, world: World, interval: float, playback_speed: float | None = None) -> None:
        super().__init__(world, interval, playback_speed)
        self.camera_control = SharedControl(self.camera)
        self.seen = {}
        self.dashboard = PageDashboard(world, self.render, self.guard)
        self.card_places: list[Rect] = []
        self.on_top = self.mark_cards
        self.take_settings()
        self.look()

    def take_settings(self) -> None:
        super().take_settings()
        self.options.caption = WINDOW_ADVICE.sub("", self.options.caption).strip()

    def place_cards(self, room: Rect) -> Placed:
        placed, _ = super().place_cards(room)
        self.card_places = [rect for _, rect in placed]
        return placed, None

    def mark_cards(self, frame: Frame) -> None:
        """What follows on the sheet is no part of the scene, and the cards are in these places."""
        bars = [bar_place(self.camera_control.offered, k) for k in range(len(frame.color_scales))]
        mark: Any = Item(("cards",), [whole(bars + self.card_places, 1, 4)])
        frame.sheet.shapes.append(mark)


class PhoneView(PageView):
    """It needs no `look`, since it has no plots and draws the trails of the whole view."""

    def __init__(self, whole_view: PageView, interval: float) -> None:
        super().__init__(whole_view.world, interval, whole_view.playback_speed)
        self.trails = whole_view.trails
        self.panel = lambda: None

    def take_settings(self) -> None:
        super().take_settings()
        self.options.title = self.options.caption = ""

    def place_cards(self, room: Rect) -> Placed:
        return [], None

    def mark_cards(self, frame: Frame) -> None:
        self.scene_end = len(frame.sheet.shapes)

    def stored_shapes(self, sheet: Sheet) -> list[Switched]:
        """Without the clock, which stands beside the time bar."""
        del sheet.shapes[self.scene_end :]
        return super().stored_shapes(sheet)

    def draw_scene(self, frame: Frame, chosen: int | None) -> None:
        super().draw_scene(frame, chosen)
        frame.color_scales.clear()
