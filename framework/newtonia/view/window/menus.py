"""The toolbar's menus. Each lists only what applies."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Zone, button
from newtonia.view.theme import THEMES
from newtonia.view.window.commands import OVERLAYS, Keyboard
from newtonia.view.window.tools import TOOLS

ROW = 30


class Item(NamedTuple):
    text: str
    act: Callable[[], object]
    key: str = ""
    on: bool | None = None  # None unless it is a switch


def show_items(keyboard: Keyboard) -> list[Item]:
    view = keyboard.view
    applies = {
        "orbits": bool(view.frame and view.frame.arrays.G),
        "relative_trails": bool(view.camera_control.followed or view.selected),
        "inspector": not view.options.inspector,
    }
    items = [
        Item(text, partial(keyboard.switch, name), key, keyboard.is_on(name))
        for key, (name, text) in OVERLAYS.items()
        if applies.get(name, True)
    ]
    resolving = keyboard.switch_resolving, "u", keyboard.is_resolving()
    items.insert(3, Item("forces along the slope", *resolving))
    items += [Item("last run", keyboard.switch_comparing, "", view.compare)] * bool(view.last_run)
    return [*items, Item("3D", keyboard.switch_camera, "3", view.camera.three_d)]


def add_items(keyboard: Keyboard) -> list[Item]:
    return [Item(name, partial(keyboard.bench.take_tool, name)) for name in TOOLS]


def measure_items(keyboard: Keyboard) -> list[Item]:
    tools = keyboard.bench.instruments
    return [
        Item("ruler", tools.switch_ruler, "m", bool(tools.ruler)),
        Item("protractor", tools.switch_protractor, "a", bool(tools.protractor)),
        Item("stopwatch", tools.switch_stopwatch, "k", bool(tools.stopwatch)),
    ]


def save_items(keyboard: Keyboard) -> list[Item]:
    tables = [
        Item("plots as CSV", keyboard.save_plots, "x"),
        Item("plots as CSV, with decimal commas", partial(keyboard.save_plots, ",")),
    ]
    return [
        Item("picture", keyboard.bench.ask_for_picture, "s"),
        *(tables if keyboard.view.dashboard.plots.all() else []),
        Item("Python script", keyboard.bench.save_script, "ctrl+e"),
        Item("snapshot of the world", keyboard.bench.save_snapshot, "ctrl+s"),
    ]


MENUS = {"show": show_items, "add": add_items, "measure": measure_items, "save": save_items}


def draw_menu(sheet: Sheet, keyboard: Keyboard, under: Rect, zones: list[Zone]) -> Rect:
    """The open one, above its button. Only the overlays' menu stays open after a click."""
    bench = keyboard.bench
    theme = THEMES[keyboard.view.options.theme]
    items = MENUS[bench.menu](keyboard)
    width = max(text_width(item.text, 14) + text_width(item.key, 13) for item in items) + 76
    left = min(under.left, sheet.area.right - width - 8)
    bottom = under.top - 6
    height = min(ROW, (bottom - 16) // len(items))
    rect = Rect(left, bottom - height * len(items) - 12, left + width, bottom)
    sheet.panel(rect, theme.panel, theme.accent)

    def choose(item: Item) -> None:
        bench.menu = "show" if bench.menu == "show" else ""
        item.act()

    for index, item in enumerate(items):
        top = rect.top + 6 + index * height
        row = Rect(left + 5, top, rect.right - 5, top + height)
        y = row.middle[1]
        key = "" if keyboard.bound(item.key) else item.key.title()
        sheet.text(left + 12, y, "✓" if item.on else "", theme.accent, 15)
        sheet.text(left + (16 if item.on is None else 34), y, item.text, theme.ink, 14)
        sheet.text(rect.right - 14, y, key, theme.muted, 13, "right")
        zones.append(button(row, partial(choose, item), f"{bench.menu} {item.text}"))
    return rect
