"""`Entry`: the box in which a value is being typed, with a keypad for a mouse or a whiteboard."""

from functools import partial
from typing import Any

from newtonia.components.motion import HasVector, Orientation
from newtonia.components.shapes import Incline
from newtonia.core.world.access import simulation_of
from newtonia.view.number_format import Unit
from newtonia.view.paint.lettering import wrapped
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Zone
from newtonia.view.panels.side_panel import Cell, draw_cell
from newtonia.view.scene.naming import is_shape, with_names
from newtonia.view.theme import Theme
from newtonia.view.window.building.seating import keeping_seated
from newtonia.view.window.editor import Editor
from newtonia.view.window.settings import Setting, is_number, parsed
from newtonia.view.window.settling import settle_after

KEYPAD = ("7 8 9 ⌫", "4 5 6 ×2", "1 2 3 ÷2", "0 . − OK")
KEY_WIDTH = 48
KEY_HEIGHT = 34
LONGEST_TEXT = 60


def zone_name(setting: Setting, axis: int | None) -> str:
    owner = (setting.kind or type(setting.target)).__name__
    return f"{owner}.{setting.name}" + ("" if axis is None else f".{'xyz'[axis]}")


def apply(editor: Editor, setting: Setting, value: Any, axis: int | None = None) -> None:
    """Where a body is and how it moves are no settings, so a reset does not keep them."""
    state = setting.kind and issubclass(setting.kind, HasVector | Orientation)
    change = partial(setting.set, value, axis)
    if setting.kind:
        if is_shape(setting.kind) or Incline in setting.target:
            change = partial(keeping_seated, change, setting.target)
        change = partial(settle_after, change, setting.target)
    editor.edit(f"setting the {setting.label}", change, None if state else (*setting.key, axis))


class Entry:
    def __init__(self, editor: Editor, setting: Setting, axis: int | None, unit: Unit) -> None:
        self.editor = editor
        self.setting = setting
        self.axis = axis
        self.unit = unit
        self.name = zone_name(setting, axis)
        self.open = True
        self.typed: str | None = None  # until a key replaces the value
        self.complaint = ""

    @property
    def value(self) -> Any:
        return self.setting.value if self.axis is None else self.setting.value[self.axis]

    def type(self, text: str) -> None:
        if text.isprintable():
            self.typed = ((self.typed or "") + text)[:LONGEST_TEXT]
            self.complaint = ""

    def erase(self) -> None:
        self.typed = (self.typed or "")[:-1]
        self.complaint = ""

    def enter(self) -> bool:
        """Says whether the world took it. If not, the box stays open and says why."""
        self.open = self.typed is not None and not self.set(1.0)
        return not self.open

    def set(self, factor: float) -> bool:
        try:
            value = self.value
            if self.typed is not None:
                value = in_worlds_units(parsed(self.typed, value), self.unit)
            if factor != 1 and is_number(value):
                value = type(value)(value * factor) if (value * factor) % 1 == 0 else value * factor
            elif self.typed is None:
                return True
            apply(self.editor, self.setting, value, self.axis)
        except Exception as error:  # whatever a plugin's own checks raise
            self.complaint = with_names(str(error), simulation_of(self.editor.view.world).store)
            return False
        self.typed = None
        self.complaint = ""
        return True

    def press(self, key: str) -> None:
        if key in ("×2", "÷2"):
            self.set(2.0 if key == "×2" else 0.5)
        elif key == "OK":
            self.enter()
        elif key == "⌫":
            self.erase()
        else:
            self.type(key)

    def draw(self, sheet: Sheet, theme: Theme, beside: Rect, zones: list[Zone]) -> Rect:
        """`beside` has the panel's sides, the keypad's top, and the lowest that it may reach."""
        keys = () if isinstance(self.value, str) else KEYPAD
        width = 4 * KEY_WIDTH + 12 + 90 * bool(self.complaint)
        lines = wrapped(self.complaint or "Type, and press Enter.", width - 20, 13, 7)
        height = KEY_HEIGHT * len(keys) + 17 * len(lines) + 20
        left = beside.left - 6 - width if beside.left > width + 10 else beside.right + 6
        top = max(4, min(beside.top, beside.bottom - height))
        rect = Rect(left, top, left + width, top + height)
        sheet.panel(rect, theme.panel, theme.alarm if self.complaint else theme.accent)
        for down, row in enumerate(keys):
            for across, key in enumerate(row.split()):
                x = left + 8 + across * KEY_WIDTH
                y = top + 8 + down * KEY_HEIGHT
                cell = Cell(
                    key, partial(self.press, key), f"key {key}", lit=key == "OK", boxed=True
                )
                box = Rect(x, y, x + KEY_WIDTH - 4, y + KEY_HEIGHT - 4)
                draw_cell(sheet, theme, box, cell, zones, centred=True)
        for index, line in enumerate(lines):
            y = top + KEY_HEIGHT * len(keys) + 18 + 17 * index
            sheet.text(left + 10, y, line, theme.alarm if self.complaint else theme.muted, 13)
        return rect


def in_worlds_units(value: Any, unit: Unit) -> Any:
    if isinstance(value, tuple):
        return tuple(in_worlds_units(part, unit) for part in value)
    return value * unit.size if is_number(value) and unit.size != 1 else value
