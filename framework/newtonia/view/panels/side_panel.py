"""The panel beside the scene: a table whose cells can answer the mouse."""

from collections.abc import Callable
from typing import NamedTuple

from newtonia.view.paint.lettering import shortened, text_width, wrapped
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import (
    GAP,
    PADDING,
    TITLE,
    Zone,
    button,
    draw_close_button,
    fitting_size,
)
from newtonia.view.theme import Theme, as_rgba, mixed

ROW = 23
BUTTONS = 34
NOTE = 17
LABEL = 112
CELL = 78
UNIT = 52


class Cell(NamedTuple):
    text: str
    act: Callable[[], object] | None = None
    name: str = ""  # of its zone
    hint: str = ""
    lit: bool = False
    boxed: bool = False  # looks as if it could be typed in, or pressed


class Row(NamedTuple):
    label: str
    cells: tuple[Cell, ...] = ()
    unit: str = ""
    heading: bool = False


class Panel(NamedTuple):
    title: str
    rows: list[Row]
    buttons: tuple[Cell, ...] = ()
    note: str = ""
    close: Callable[[], None] | None = None


def draw_cell(
    sheet: Sheet, theme: Theme, rect: Rect, cell: Cell, zones: list[Zone], centred: bool = False
) -> None:
    if cell.lit or cell.boxed:
        fill = as_rgba(mixed(theme.background, theme.accent, 0.25 * cell.lit))
        sheet.panel(rect, fill, theme.accent if cell.lit else theme.border, 5)
    size = fitting_size(cell.text, rect.width - 8)
    text = shortened(cell.text, rect.width - 4, size)
    x, y = rect.middle
    if centred:
        sheet.text(x, y, text, theme.ink, size, "center")
    else:
        sheet.text(rect.right - 4, y, text, theme.ink, size, "right")
    if cell.act:
        zones.append(button(rect, cell.act, cell.name or cell.text, cell.hint))


class SidePanel:
    """Remembers how far a table that is too long has been scrolled."""

    def __init__(self) -> None:
        self.first = 0
        self.title = ""
        self.widest = 0.0  # of the numbers side by side so far, so that the panel holds still
        self.rect: Rect | None = None  # where it was last put
        self.on_right = False

    @property
    def on_left(self) -> Rect | None:
        return None if self.on_right else self.rect

    def scroll(self, rows: int) -> None:
        self.first += rows

    def place(self, panel: Panel | None, stage: Rect, subject: Rect | None) -> Rect | None:
        """It opens at the right if it would hide its subject at the left."""
        if panel is None:
            self.rect = None
            self.on_right = False
            return None
        opens = panel.title != self.title or self.rect is None
        if panel.title != self.title:
            self.first = 0
            self.title = panel.title
            self.widest = 0.0
        columns = max([2, *(len(row.cells) for row in panel.rows)])
        texts = [cell.text for row in panel.rows if len(row.cells) > 1 for cell in row.cells]
        self.widest = max([self.widest, *(text_width(text, 13) for text in texts)])
        least = CELL if columns < 3 else CELL - 10
        width = 2 * PADDING + LABEL + UNIT + columns * (least if self.widest < least else CELL + 20)
        height = self.trim(panel, width) + ROW * len(panel.rows)
        top = stage.top + GAP
        left = Rect(GAP, top, GAP + width, min(top + height, stage.bottom - GAP))
        right = left._replace(left=stage.right - GAP - width, right=stage.right - GAP)
        if opens:
            self.on_right = bool(subject and subject.meets(left) and not subject.meets(right))
        self.rect = right if self.on_right else left
        return self.rect

    def notes(self, panel: Panel, width: float) -> tuple[str, ...]:
        return wrapped(panel.note, width - 2 * PADDING, 12.5, 3)

    def trim(self, panel: Panel, width: float) -> float:
        notes = NOTE * len(self.notes(panel, width))
        return 2 * PADDING + TITLE + BUTTONS * bool(panel.buttons) + notes - 2

    def draw(self, sheet: Sheet, theme: Theme, panel: Panel, zones: list[Zone]) -> None:
        rect = self.rect
        assert rect is not None
        sheet.panel(rect, theme.panel, theme.border)
        left = rect.left + PADDING
        right = rect.right - PADDING
        top = rect.top + PADDING - 2
        title = shortened(panel.title, right - left - TITLE, 15, True)
        sheet.text(left, top + 10, title, theme.ink, 15, bold=True)
        if panel.close:
            corner = draw_close_button(sheet, theme, right, top)
            zones.append(button(corner, panel.close, "close panel", "Close (Esc)"))
        top += TITLE
        for index, cell in enumerate(panel.buttons):
            width = (right - left + 6) / len(panel.buttons)
            box = Rect(left + index * width, top, left + (index + 1) * width - 6, top + BUTTONS - 8)
            draw_cell(sheet, theme, box, cell, zones, centred=True)
        top += BUTTONS * bool(panel.buttons)
        for row in self.visible(panel, int((rect.height - self.trim(panel, rect.width)) // ROW)):
            draw_row(sheet, theme, Rect(left, top, right, top + ROW), row, zones)
            top += ROW
        for index, line in enumerate(self.notes(panel, rect.width)):
            sheet.text(left, top + 12 + NOTE * index, line, theme.muted, 12.5)

    def visible(self, panel: Panel, room: int) -> list[Row]:
        if len(panel.rows) <= room:
            return panel.rows
        page = max(1, room - 1)
        self.first = max(0, min(self.first, len(panel.rows) - page))
        pager = (
            Cell("▲", lambda: self.scroll(-page), "rows above", boxed=True),
            Cell("▼", lambda: self.scroll(page), "rows below", boxed=True),
        )
        count = f"{self.first + 1}–{self.first + page} of {len(panel.rows)}"
        return [*panel.rows[self.first : self.first + page], Row(count, pager)]


def draw_row(sheet: Sheet, theme: Theme, rect: Rect, row: Row, zones: list[Zone]) -> None:
    y = rect.middle[1]
    right = rect.right - UNIT
    width = (rect.width - LABEL - UNIT) / max(2, len(row.cells))
    if len(row.cells) == 1:  # a lone cell is as wide as its words need
        width = max(CELL, min(text_width(row.cells[0].text, 14) + 12, rect.width - LABEL - UNIT))
    left = right - width * len(row.cells)
    room = (left if row.cells else rect.right) - rect.left - 2
    size = min(13 if row.heading else 14, max(12, fitting_size(row.label, room)))
    color = theme.ink if row.heading else theme.muted
    label = shortened(row.label, room, size, row.heading)
    sheet.text(rect.left, y, label, color, size, bold=row.heading)
    for index, cell in enumerate(row.cells):
        box = Rect(
            left + index * width + 2, rect.top + 1, left + (index + 1) * width, rect.bottom - 1
        )
        if row.heading and not cell.act:
            sheet.text(box.right - 4, y, cell.text, theme.muted, 13, "right")
        else:
            draw_cell(sheet, theme, box, cell, zones, centred=cell.boxed and cell.text in "▲▼")
    sheet.text(right + 5, y, row.unit, theme.muted, fitting_size(row.unit, UNIT - 2))
