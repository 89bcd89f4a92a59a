"""Drawing what lies over everything else: the help, errors, messages and hints."""

import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from newtonia.view.paint.lettering import shortened, text_width, wrapped
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Zone, draw_key
from newtonia.view.panels.side_panel import Cell, draw_cell
from newtonia.view.theme import Theme
from newtonia.view.window.commands import Keyboard
from newtonia.view.window.outside_state import LIBRARIES
from newtonia.view.window.question import Question

ROW = 26
MOUSE = (
    "Click a body or a link to select it, and one of its numbers to plot that. Double-click a body "
    "to follow it. Drag a body to move or throw it, an arrow's tip to set a velocity, and the time "
    "bar to rewind. Drag elsewhere to pan; in 3D that turns the view. The wheel zooms."
)


def notice(
    sheet: Sheet,
    theme: Theme,
    title: str,
    height: float,
    alarming: bool = False,
    width: float = 760,
) -> Rect:
    """Gives the room under the title."""
    x, y = map(round, sheet.area.middle)
    half = min(width / 2, sheet.area.width / 2 - 10)
    top = max(8, y - 28 - (height + 70) // 2)
    rect = Rect(x - half, top, x + half, top + height + 70)
    sheet.panel(rect, theme.panel, theme.alarm if alarming else theme.border, 12)
    sheet.text(
        rect.left + 24, top + 30, title, theme.alarm if alarming else theme.ink, 19, bold=True
    )
    return Rect(rect.left + 24, top + 54, rect.right - 24, rect.bottom - 16)


def draw_remark(sheet: Sheet, theme: Theme, text: str, stage: Rect) -> None:
    """A quiet line at the top right of the scene."""
    text = shortened(text, stage.width - 60, 13)
    left = stage.right - 36 - text_width(text, 13)
    top = max(stage.top, 34) + 6
    sheet.panel(Rect(left, top, stage.right - 16, top + 26), theme.panel, theme.border)
    sheet.text(left + 10, top + 13, text, theme.muted, 13)


def draw_message(sheet: Sheet, theme: Theme, text: str, stage: Rect) -> None:
    """At the foot of the scene."""
    lines = wrapped(text, min(640, sheet.area.width - 60), 14, 4)
    half = max(text_width(line, 14) for line in lines) / 2 + 14
    bottom = stage.bottom - 30
    x = max(stage.middle[0], half + 10)
    top = bottom - 20 * len(lines) - 12
    sheet.panel(Rect(x - half, top, x + half, bottom), theme.panel, theme.accent)
    for index, line in enumerate(lines):
        sheet.text(x, top + 16 + 20 * index, line, theme.ink, 14, "center")


def draw_hover(sheet: Sheet, theme: Theme, zone: Zone) -> None:
    """Shows that what is under the pointer can be clicked, and what that does."""
    if not zone.slides:
        sheet.panel(zone.rect, (*theme.accent[:3], 0.12), theme.accent, 5)
    if zone.hint:
        half = text_width(zone.hint, 13) / 2 + 9
        x = min(max(zone.rect.middle[0], half + 4), sheet.area.right - half - 4)
        y = zone.rect.top - 20 if zone.rect.top > 40 else zone.rect.bottom + 20
        sheet.panel(Rect(x - half, y - 12, x + half, y + 12), theme.ink, theme.ink, 5)
        sheet.text(x, y, zone.hint, theme.background, 13, "center")


def draw_help(sheet: Sheet, theme: Theme, keyboard: Keyboard) -> None:
    entries = [
        ([key for key in command.keys if not keyboard.bound(key)], command.meaning)
        for command in keyboard.commands
    ]
    entries = [entry for entry in entries if entry[0]]
    entries += [(["F11"], "full screen"), (["esc"], "put away, or close")]
    rows = (len(entries) + 2) // 3
    small = sheet.area.width < 960
    room = notice(sheet, theme, "Keys and mouse", ROW * rows + 72, width=940)
    size = 12.5 if small else 14
    for index, (keys, meaning) in enumerate(entries):
        column, row = divmod(index, rows)
        x = room.left + column * round(room.width / 3)
        y = room.top + (row + 0.5) * ROW
        sheet.text(x + 96, y, shortened(meaning, room.width / 3 - 100, size), theme.ink, size)
        for key in keys:
            x += draw_key(sheet, theme, x, round(y), key) + 5
    for index, line in enumerate(wrapped(MOUSE, room.width, size, 3)):
        sheet.text(room.left, room.top + ROW * rows + 20 + 21 * index, line, theme.muted, size)


def draw_error(
    sheet: Sheet,
    theme: Theme,
    error: BaseException,
    title: str,
    advice: str,
    reworded: Callable[[str], str] = str,
) -> None:
    width = min(760, sheet.area.width - 20) - 48
    text = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    lines = [(line, theme.ink) for line in wrapped(reworded(text), width, 15, 8)]
    if place := own_line(error):
        source = f"{Path(place.filename).name}, line {place.lineno}:  {place.line or ''}"
        lines += [("", theme.ink), (shortened(source, width, 15), theme.accent)]
    lines += [("", theme.ink), *((line, theme.muted) for line in wrapped(advice, width, 15, 2))]
    room = notice(sheet, theme, title, 21 * len(lines), alarming=True)
    for index, (line, color) in enumerate(lines):
        sheet.text(room.left, room.top + 21 * index + 10, line, color, 15)


def draw_question(
    sheet: Sheet, theme: Theme, question: Question, close: Callable[[], object]
) -> list[Zone]:
    """Gives its buttons, which are all that answers the mouse meanwhile."""

    def answer(act: Callable[[], object]) -> None:
        close()
        act()

    sheet.bars(sheet.area, (*theme.background[:3], 0.6))
    room = notice(sheet, theme, question.title, 76, width=600)
    zones = list[Zone]()
    sheet.text(room.left, room.top + 10, shortened(question.text, room.width, 15), theme.muted, 15)
    acts: dict[str, Callable[[], object]] = {
        words: partial(answer, act) for words, act in question.answers.items()
    }
    width = (room.width + 8) / (len(acts) + 1)
    for index, (words, act) in enumerate([*acts.items(), ("cancel", close)]):
        left = room.left + index * width
        box = Rect(left, room.bottom - 36, left + width - 8, room.bottom)
        draw_cell(sheet, theme, box, Cell(words, act, lit=not index, boxed=True), zones, True)
    return zones


def draw_loading(sheet: Sheet, theme: Theme, name: str) -> None:
    room = notice(sheet, theme, shortened(f"Building {name}", 600, 19, True), 22)
    sheet.text(room.left, room.top + 10, "Esc gives up.", theme.muted, 15)


def draw_compiling(sheet: Sheet, theme: Theme, done: int, known: int, closes: bool) -> None:
    room = notice(sheet, theme, "Compiling what this scene needs", 66)
    track = room._replace(top=room.top + 4, bottom=room.top + 12)
    sheet.bars(track, theme.border)
    sheet.bars(track._replace(right=track.left + track.width * done / known), theme.accent)
    lines = f"{done} of at most {known} functions are done.", "Esc closes the window." * closes
    for index, line in enumerate(lines):
        sheet.text(room.left, room.top + 34 + 21 * index, line, theme.muted, 15)


def own_line(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost line that belongs neither to Newtonia nor to an installed library."""
    if isinstance(error, SyntaxError) and error.filename:
        return traceback.FrameSummary(error.filename, error.lineno, "", line=error.text)
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [
        f for f in frames if not any(Path(f.filename).is_relative_to(path) for path in LIBRARIES)
    ]
    own = [frame for frame in own if not frame.filename.startswith("<")]
    return own[-1] if own else None
