"""Cards: the boxes down the right of the window that hold plots, sliders and readouts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from newtonia.view.number_format import figure, vector_figure
from newtonia.view.paint.lettering import shortened, text_width
from newtonia.view.paint.shapes import Finish, Rect, Sheet
from newtonia.view.scene.frame import Frame
from newtonia.view.theme import Theme

WIDTH = 310
GAP = 10
PADDING = 12
TITLE = 26
ROW = 22
SLIDER = 42
HEADING = 70
LEAST_STAGE = 320
PAGER = 30
SHELF_SHARE = 0.42  # of the height, for cards that lie below the scene
KEY_SYMBOLS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}


class Card(NamedTuple):
    title: str
    least: float  # the height of what it holds
    most: float
    fill: Callable[[Frame, Rect], None]
    close: Callable[[], None] | None = None
    enlarge: Callable[[], None] | None = None

    @property
    def trim(self) -> float:
        return 2 * PADDING - 4 + (TITLE if self.title else 0)


class Zone(NamedTuple):
    """A place that answers the mouse. A slider gets the share of its width, and so does a drag."""

    rect: Rect
    act: Callable[[float], object]
    slides: bool = False
    name: str = ""
    hint: str = ""  # shown while the pointer rests on it


def button(rect: Rect, act: Callable[[], object], name: str, hint: str = "") -> Zone:
    return Zone(rect, lambda _: act(), False, name, hint)


def shelf_for(cards: list[Card], room: Rect) -> Rect:
    """The room below the scene. It reaches out to the left by what no stage needs there."""
    wanted = GAP + sum(card.most + card.trim + GAP for card in cards)
    top = room.bottom - round(min(wanted, SHELF_SHARE * room.height))
    return Rect(GAP - LEAST_STAGE, top, room.right, room.bottom)


def pages_of(cards: list[Card], room: Rect) -> list[list[list[Card]]]:
    """Fill a column, then the next to its left. Columns that have no room make further pages."""

    def columns_within(height: float) -> list[list[Card]]:
        columns: list[list[Card]] = []
        free = 0.0
        for card in cards:
            if not columns or card.least + card.trim > free:
                columns = [*columns, []]
                free = height - 2 * GAP
            columns[-1].append(card)
            free -= card.least + card.trim + GAP
        return columns

    most = max(1, int((room.width - LEAST_STAGE) // (WIDTH + GAP)))
    if len(columns := columns_within(room.height)) <= most:
        return [columns]
    columns = columns_within(room.height - PAGER)
    return [columns[first : first + most] for first in range(0, len(columns), most)]


def arrange(columns: list[list[Card]], room: Rect) -> list[tuple[Card, Rect]]:
    """Plots share out the height that is over."""
    placed = []
    for index, column in enumerate(columns):
        spare = room.height - GAP - sum(card.least + card.trim + GAP for card in column)
        share = min(1.0, max(0.0, spare) / (sum(card.most - card.least for card in column) or 1))
        right = room.right - GAP - index * (WIDTH + GAP)
        top = room.top + GAP
        if index and spare > room.height / 2:
            top += HEADING  # too little to give up a column of the stage for, so it floats
        for card in column:
            height = round(card.trim + card.least + share * (card.most - card.least))
            placed.append((card, Rect(right - WIDTH, top, right, top + height)))
            top += height + GAP
    return placed


def draw_card(frame: Frame, card: Card, rect: Rect, zones: list[Zone]) -> None:
    sheet = frame.sheet
    theme = frame.theme
    sheet.panel(rect, theme.panel, theme.border)
    inner = Rect(rect.left + PADDING, rect.top + PADDING - 2, rect.right - PADDING, rect.bottom - 8)
    if card.title:
        room = inner.width - TITLE * (bool(card.close) + bool(card.enlarge))
        size = 15 if text_width(card.title, 15, True) <= room else 13
        title = shortened(card.title, room, size, True)
        sheet.text(inner.left, inner.top + 10, title, theme.ink, size, bold=True)
    if card.close:
        corner = draw_close_button(sheet, theme, inner.right, inner.top)
        zones.append(button(corner, card.close, f"close {card.title}", "Close"))
    if card.enlarge:
        right = inner.right - TITLE * bool(card.close)
        corner = draw_enlarge_button(sheet, theme, right, inner.top)
        zones.append(button(corner, card.enlarge, f"enlarge {card.title}", "Enlarge"))
    card.fill(frame, inner._replace(top=inner.top + (TITLE if card.title else 0)))


def draw_close_button(sheet: Sheet, theme: Theme, right: float, top: float) -> Rect:
    corner = Rect(right - 18, top - 2, right + 6, top + 22)
    sheet.text(*corner.middle, "×", theme.muted, 19, "center")
    return corner


def draw_enlarge_button(sheet: Sheet, theme: Theme, right: float, top: float) -> Rect:
    corner = Rect(right - 18, top - 2, right + 6, top + 22)
    for way in (1, -1):
        sheet.path(way * np.array([(0, -5), (5, -5), (5, 0)]) + corner.middle, theme.muted, 1.5)
    return corner


def in_figures(value: Any) -> str:
    """Whatever a readout gives, as text."""
    parts = np.asarray(
        getattr(value, "vector", value), dtype=None if np.isscalar(value) else object
    )
    if parts.ndim > 1 or not all(isinstance(p, int | float | np.number) for p in parts.ravel()):
        return str(value)
    if parts.ndim:
        return vector_figure(parts[:6].astype(float).tolist())
    return str(value) if isinstance(value, bool) else figure(float(parts))


def fitting_size(text: str, width: float) -> float:
    """A number is set smaller sooner than cut short."""
    return max(10, min(14, int(14 * width / (text_width(text, 14) or 1))))


def draw_rows(sheet: Sheet, theme: Theme, rect: Rect, rows: list[tuple[str, str]]) -> None:
    for index, (name, value) in enumerate(rows):
        y = rect.top + (index + 0.5) * ROW
        value = shortened(value, rect.width - min(text_width(name, 14), 0.4 * rect.width) - 10, 14)
        name = shortened(name, rect.width - text_width(value, 14) - 8, 14)
        sheet.text(rect.left, y, name, theme.muted, 14)
        sheet.text(rect.right, y, value, theme.ink, 14, "right")


def draw_slider(
    sheet: Sheet, theme: Theme, rect: Rect, name: str, value: str, share: float
) -> Rect:
    """Gives the track, with room around it for the pointer."""
    draw_rows(sheet, theme, rect, [(name, value)])
    left = rect.left + 8
    right = rect.right - 8
    y = rect.top + 30
    knob = left + (right - left) * min(1.0, max(0.0, share))
    sheet.lines([(left, y), (left, y)], [(right, y), (knob, y)], [theme.border, theme.accent], 4)
    sheet.balls([(knob, y)], 8, theme.accent, Finish.LIT)
    return Rect(left, y - 4, right, y + 4)


def draw_key(sheet: Sheet, theme: Theme, x: float, y: float, name: str, lit: bool = False) -> float:
    """A key cap that starts at x. Gives its width."""
    name = KEY_SYMBOLS.get(name) or (name.upper() if len(name) == 1 else name)
    width = max(22, round(text_width(name, 13, True)) + 12)
    sheet.panel(
        Rect(x, y - 10, x + width, y + 10), theme.accent if lit else theme.grid, theme.border, 4
    )
    sheet.text(x + width / 2, y, name, theme.background if lit else theme.ink, 13, "center", True)
    return width
