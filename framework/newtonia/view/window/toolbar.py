"""The strip along the bottom of the window: time, zoom and overlays."""

import math
from collections.abc import Callable
from functools import partial

from newtonia.view.number_format import Measures, figure
from newtonia.view.paint.lettering import text_width
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.panels.cards import Zone, draw_slider
from newtonia.view.theme import THEMES, as_rgba, mixed
from newtonia.view.window.commands import Keyboard

HEIGHT, BUTTON = 56, 36
SPEED_DECADES, ZOOM_DECADES = (-2.0, 3.0), (-2.0, 4.0)
LAGGING = 0.9  # of the speed asked for
CHIPS = ("trails", "velocities", "forces", "orbits", "energy", "names", "grid")


class Toolbar:
    """Draws itself, and gathers the `zones` that answer the mouse."""

    def __init__(self, sheet: Sheet, keyboard: Keyboard) -> None:
        self.sheet, self.keyboard, self.player = sheet, keyboard, keyboard.player
        self.view = keyboard.view
        self.theme = THEMES[self.view.options.theme]
        self.area = sheet.area._replace(top=sheet.area.bottom - HEIGHT)
        self.y = round(self.area.middle[1])
        self.zones: dict[str, Zone] = {}

    def draw(self) -> dict[str, Zone]:
        self.sheet.bars(self.area, self.theme.panel)
        self.sheet.bars(self.area._replace(bottom=self.area.top + 1), self.theme.border)
        self.draw_transport()
        self.draw_speed(Rect(152, self.area.top + 7, 362, self.area.bottom))
        self.draw_zoom(Rect(380, self.area.top + 7, 540, self.area.bottom))
        right = round(self.area.right) - 12
        for name, sign, act in (
            ("help", "?", self.keyboard.switch_help),
            ("theme", "◐", self.keyboard.switch_theme),
            ("home", "⌂", self.keyboard.go_home),
        ):
            right -= BUTTON
            self.sheet.text(
                self.button(name, right, act), self.y, sign, self.theme.ink, 19, "center"
            )
            right -= 6
        self.draw_chips(562, right - 6)
        return self.zones

    def button(
        self,
        name: str,
        left: float,
        act: Callable[[], None],
        width: float = BUTTON,
        on: bool = False,
    ) -> float:
        """Gives the x of its middle."""
        theme, rect = self.theme, Rect(left, self.y - 17, left + width, self.y + 17)
        fill = as_rgba(mixed(theme.background, theme.accent, 0.25 * on))
        self.sheet.panel(rect, fill, theme.accent if on else theme.border)
        self.zones[name] = Zone(rect, lambda _: act())
        return rect.middle[0]

    def draw_transport(self) -> None:
        sheet, player, y, ink = self.sheet, self.player, self.y, self.theme.ink
        sheet.text(self.button("reset", 12, player.reset), y, "↺", ink, 22, "center", bold=True)
        x = self.button("play", 54, player.toggle, on=not player.playing)
        if player.playing:
            sheet.bars([(x - 6, y - 7, x - 2, y + 7), (x + 2, y - 7, x + 6, y + 7)], ink)
        else:
            sheet.polygons([[(x - 5, y - 8), (x + 8, y), (x - 5, y + 8)]], ink, ink)
        x = self.button("step", 96, player.step)
        sheet.polygons([[(x - 6, y - 6), (x + 3, y), (x - 6, y + 6)]], ink, ink)
        sheet.bars((x + 4, y - 7, x + 7, y + 7), ink)

    def draw_speed(self, rect: Rect) -> None:
        player = self.player
        name, text = "speed", self.in_words(player.speed)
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
        self.zones[name] = Zone(track, slide, slides=True)

    def draw_chips(self, left: float, right: float) -> None:
        in_space = bool(self.view.frame and self.view.frame.arrays.G)
        for name in (name for name in CHIPS if in_space or name != "orbits"):
            width, on = round(text_width(name, 14)) + 18, self.keyboard.is_on(name)
            if left + width <= right:
                x = self.button(name, left, partial(self.keyboard.switch, name), width, on)
                color = self.theme.ink if on else self.theme.muted
                self.sheet.text(x, self.y, name, color, 14, "center")
                left += width + 6
