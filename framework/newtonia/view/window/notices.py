"""Drawing the dialogs in the middle of the window: the help, an error, and compiling."""

import sysconfig
import traceback
from pathlib import Path

from newtonia.core.base.package import PACKAGE
from newtonia.view.paint.lettering import shortened, text_width, wrapped
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import draw_key
from newtonia.view.theme import Theme
from newtonia.view.window.commands import Keyboard

ROW = 27
MOUSE = (
    "Click a body to follow it, and elsewhere to let go. Drag a body to move or throw it. Drag "
    "elsewhere to pan; in 3D that turns the view, and a right drag pans. The wheel zooms."
)


def notice(sheet: Sheet, theme: Theme, title: str, height: float, alarming: bool = False) -> Rect:
    """Gives the room under the title."""
    (x, y), half = map(round, sheet.area.middle), min(380, sheet.area.width / 2 - 10)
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
    left, top = stage.right - 36 - text_width(text, 13), max(stage.top, 34) + 6
    sheet.panel(Rect(left, top, stage.right - 16, top + 26), theme.panel, theme.border)
    sheet.text(left + 10, top + 13, text, theme.muted, 13)


def draw_help(sheet: Sheet, theme: Theme, keyboard: Keyboard) -> None:
    entries = [
        ([key for key in command.keys if not keyboard.bound(key)], command.meaning)
        for command in keyboard.commands
    ]
    entries = [entry for entry in entries if entry[0]] + [
        (["F11"], "full screen"),
        (["esc"], "close"),
    ]
    rows = (len(entries) + 1) // 2
    room = notice(sheet, theme, "Keys and mouse", ROW * rows + 56)
    for index, (keys, meaning) in enumerate(entries):
        column, row = divmod(index, rows)
        x, y = room.left + column * round(room.width / 2), room.top + (row + 0.5) * ROW
        sheet.text(x + 104, y, shortened(meaning, room.width / 2 - 108, 15), theme.ink, 15)
        for key in keys:
            x += draw_key(sheet, theme, x, round(y), key) + 5
    for index, line in enumerate(wrapped(MOUSE, room.width, 15, 2)):
        sheet.text(room.left, room.top + ROW * rows + 22 + 22 * index, line, theme.muted, 15)


def draw_error(sheet: Sheet, theme: Theme, error: Exception) -> None:
    width = min(760, sheet.area.width - 20) - 48
    lines = [
        (line, theme.ink) for line in wrapped(f"{type(error).__name__}: {error}", width, 15, 8)
    ]
    if place := own_line(error):
        source = f"{Path(place.filename).name}, line {place.lineno}:  {place.line or ''}"
        lines += [("", theme.ink), (shortened(source, width, 15), theme.accent)]
    advice = "Play tries again, and reset starts afresh. The terminal has the full traceback."
    lines += [("", theme.ink), (shortened(advice, width, 15), theme.muted)]
    room = notice(sheet, theme, "Paused by an error", 21 * len(lines), alarming=True)
    for index, (line, color) in enumerate(lines):
        sheet.text(room.left, room.top + 21 * index + 10, line, color, 15)


def draw_compiling(sheet: Sheet, theme: Theme, done: int, known: int) -> None:
    room = notice(sheet, theme, "Compiling what this scene needs", 66)
    track = room._replace(top=room.top + 4, bottom=room.top + 12)
    sheet.bars(track, theme.border)
    sheet.bars(track._replace(right=track.left + track.width * done / known), theme.accent)
    lines = f"{done} of at most {known} functions are done.", "Esc closes the window."
    for index, line in enumerate(lines):
        sheet.text(room.left, room.top + 34 + 21 * index, line, theme.muted, 15)


def own_line(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost line that belongs neither to Newtonia nor to an installed library."""
    others = [str(PACKAGE), *map(sysconfig.get_path, ("stdlib", "purelib"))]
    frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
    own = [f for f in frames if not any(Path(f.filename).is_relative_to(path) for path in others)]
    return own[-1] if own else None
