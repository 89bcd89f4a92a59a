"""The strip along the bottom of the window: the time bar, speed, zoom and the menus."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from newtonia.view.number_format import Measures, figure
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Finish, Rect, Sheet, rounded_outlines
from newtonia.view.panels.cards import Zone, button, draw_slider
from newtonia.view.theme import THEMES, mixed
from newtonia.view.window.commands import Keyboard
from newtonia.view.window.menus import MENUS

HEIGHT = 72
BUTTON = 36
SPEED_DECADES = (-2.0, 3.0)
ZOOM_DECADES = (-2.0, 4.0)
LAGGING = 0.9  # of the speed asked for


class Toolbar:
    """Draws itself, and adds the zones that answer the mouse."""

    def __init__(self, sheet: Sheet, keyboard: Keyboard, zones: list[Zone]) -> None:
        self.sheet = sheet
        self.keyboard = keyboard
        self.zones = zones
        self.bench = keyboard.bench
        self.player = keyboard.player
        self.view = keyboard.view
        self.theme = THEMES[self.view.options.theme]
        self.area = sheet.area._replace(top=sheet.area.bottom - HEIGHT)
        self.y = round(self.area.bottom) - 26
        self.boxes: list[tuple[Rect, bool]] = []  # the buttons, and whether each is lit
        self.signs = Sheet(0, 0, sheet.background)  # what goes on them

    def draw(self) -> None:
        area = self.area
        theme = self.theme
        self.sheet.bars([area, area._replace(bottom=area.top + 1)], [theme.panel, theme.border])
        self.draw_time_bar()
        self.draw_transport()
        left = 146.0
        width = area.width
        if width > 800:
            self.draw_speed(
                Rect(left, self.y - 21, left := left + min(190, width - 730), area.bottom)
            )
        if width > 1180:
            self.draw_zoom(Rect(left + 14, self.y - 21, left := left + 154, area.bottom))
        self.draw_corner(self.draw_words(left + 14))
        rects, lit = zip(*self.boxes, strict=True)
        fills = mixed(theme.background, theme.accent, 0.25 * np.array(lit))
        edges = [theme.accent if on else theme.border for on in lit]
        self.sheet.polygons(rounded_outlines(rects), fills, edges)
        self.sheet.shapes += self.signs.shapes

    def button(
        self,
        name: str,
        left: float,
        act: Callable[[], object],
        hint: str = "",
        width: float = BUTTON,
        on: bool = False,
    ) -> float:
        """Gives the x of its middle."""
        rect = Rect(left, self.y - 17, left + width, self.y + 17)
        self.boxes.append((rect, on))
        self.zones.append(button(rect, act, name, hint))
        return rect.middle[0]

    def draw_time_bar(self) -> None:
        """Ticks mark the changes that were made by hand."""
        sheet = self.sheet
        theme = self.theme
        player = self.player
        timeline = self.player.timeline
        start = timeline.start
        end = timeline.end
        y = self.area.top + 14
        track = Rect(22, y - 3, self.area.right - 22, y + 3)
        scale = track.width / (end - start or 1.0)
        knob = track.left + scale * (
            min(player.time if player.sought is None else player.sought, end) - start
        )
        ends = [(track.right, y), (knob, y)]
        sheet.lines([(track.left, y)] * 2, ends, [theme.border, theme.accent], 4)
        marks = {round(scale * (m.time - start)) for m in timeline.moments[1:] if not m.follows}
        ticks = [(track.left + x - 1, y - 6, track.left + x + 1, y + 6) for x in marks]
        if ticks:
            sheet.bars(ticks, theme.alarm)
        sheet.balls([(knob, y)], 8, theme.accent, Finish.LIT)

        def seek(share: float) -> None:
            player.seek(start + (end - start) * (share if share * track.width > 3 else 0))

        self.zones.append(Zone(track, seek, True, "time"))

    def draw_transport(self) -> None:
        signs = self.signs
        player = self.player
        y = self.y
        ink = self.theme.ink
        x = self.button("reset", 12, self.bench.reset, "Reset, and keep your settings (R)")
        signs.text(x, y, "↺", ink, 22, "center", bold=True)
        x = self.button("play", 54, player.toggle, "Play or pause (space)", on=not player.playing)
        if player.playing:
            signs.bars([(x - 6, y - 7, x - 2, y + 7), (x + 2, y - 7, x + 6, y + 7)], ink)
        else:
            signs.polygons([[(x - 5, y - 8), (x + 8, y), (x - 5, y + 8)]], ink, ink)
        x = self.button("step", 96, player.step, "One step (→)")
        signs.polygons([[(x - 6, y - 6), (x + 3, y), (x - 6, y + 6)]], ink, ink)
        signs.bars((x + 4, y - 7, x + 7, y + 7), ink)

    def draw_words(self, left: float) -> float:
        """The menus, and the buttons that are there only when they apply. Gives where they end."""
        bench = self.bench
        undos = self.bench.editor.undos
        words: list[tuple[str, Callable[[], object], str, bool]] = [
            (name, partial(bench.switch_menu, name), "", bench.menu == name) for name in MENUS
        ]
        hint = "Change gravity, drag or any other system (W)"
        words.insert(2, ("world", bench.sidebar.switch_systems, hint, bench.sidebar.systems))
        if bench.leave:
            leave = partial(bench.before_leaving, bench.leave)
            words.append(("demos", leave, "Choose another scene", False))
        if undos:
            words.append(("undo", bench.editor.undo, f"Undo {undos[-1].what} (Z)", False))
        for name, act, hint, on in words:
            width = round(text_width(name, 14)) + 18
            x = self.button(
                name, left, act, hint, width, on or (name == "add" and bool(bench.tool))
            )
            self.signs.text(x, self.y, name, self.theme.ink, 14, "center")
            left += width + 6
        return left

    def draw_corner(self, least: float) -> None:
        left = round(self.area.right) - 6
        keyboard = self.keyboard
        for name, sign, act, hint in (
            ("text", "A", self.bench.enlarge_text, "Bigger text (B)"),
            ("help", "?", self.bench.switch_help, "Keys and mouse (H)"),
            ("theme", "◐", keyboard.switch_theme, "Dark or light (D)"),
            ("home", "⌂", keyboard.go_home, "Frame the scene (C)"),
        ):
            if (left := left - BUTTON - 6) >= least:
                x = self.button(name, left, act, hint)
                self.signs.text(x, self.y, sign, self.theme.ink, 19, "center")

    def draw_speed(self, rect: Rect) -> None:
        player = self.player
        name = "speed"
        text = self.in_words(player.speed)
        if player.playing and player.kept_up < LAGGING:
            reached = f"Reaching {self.in_words(player.speed * player.kept_up, 2)}"
            note = Rect(
                rect.left,
                self.area.top - 32,
                rect.left + text_width(reached, 14) + 20,
                self.area.top - 6,
            )
            self.sheet.panel(note, self.theme.panel, self.theme.alarm)
            self.sheet.text(*note.middle, reached, self.theme.alarm, 14, "center")
        self.slider(name, rect, text, player.rate, SPEED_DECADES, player.set_rate)

    def in_words(self, speed: float, digits: int = 3) -> str:
        unit = Measures(self.view.world.units).time(10 * speed)
        if unit.label == "s":
            return "real time" if speed == unit.size else f"{figure(speed / unit.size, digits)}×"
        return f"{unit(speed, digits)}/s"

    def draw_zoom(self, rect: Rect) -> None:
        camera_control = self.view.camera_control
        zoom = self.view.camera.scale / camera_control.home_scale
        self.slider("zoom", rect, f"{figure(zoom, 2)}×", zoom, ZOOM_DECADES, self.zoom_to)

    def zoom_to(self, zoom: float) -> None:
        camera_control = self.view.camera_control
        camera_control.zoom(zoom * camera_control.home_scale / self.view.camera.scale)

    def slider(
        self,
        name: str,
        rect: Rect,
        text: str,
        value: float,
        decades: tuple[float, float],
        act: Callable[[float], None],
    ) -> None:
        """A logarithmic one, which rests at 1."""
        low, high = decades

        def slide(share: float) -> None:
            power = low + share * (high - low)
            act(1.0 if abs(power) < 0.06 else float(f"{10**power:.2g}"))

        share = (math.log10(value) - low) / (high - low)
        track = draw_slider(self.sheet, self.theme, rect, name, text, share)
        self.zones.append(Zone(track, slide, True, name))
