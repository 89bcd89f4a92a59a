"""The arcade window: it passes on the keyboard and the mouse, and paints each frame."""

import sys
import time

import arcade
import pyglet
from pyglet.window import key, mouse

from newtonia.view.paint.opengl import Painter
from newtonia.view.view import DESIGN_SIZE
from newtonia.view.window.session import Session

FRAME_SECONDS = 1 / 60
SCREEN_SHARE = 0.92
SIGNS = "+=-[].?"  # taken as typed, since each keyboard has them in other places


def key_name(symbol: int) -> str:
    name = key.symbol_string(symbol).lower().removeprefix("num_").lstrip("_")
    return "enter" if name == "return" else name


def size_to_fit(screen: pyglet.display.Screen) -> tuple[int, int]:
    """A window is measured in points, but only on macOS is the screen too."""
    pixels_per_point = 1.0 if sys.platform == "darwin" else screen.get_scale()
    width, height = DESIGN_SIZE
    room = min(screen.width / width, screen.height / height) / pixels_per_point
    scale = min(1.0, SCREEN_SHARE * room)
    return round(scale * width), round(scale * height)


class Window(arcade.Window):
    session: Session

    def __init__(self, title: str) -> None:
        size = size_to_fit(pyglet.display.get_display().get_default_screen())
        super().__init__(*size, title, resizable=True, antialiasing=False, vsync=True)
        pyglet.clock.unschedule(self._dispatch_frame)  # `watch` keeps the time instead
        self.set_minimum_size(640, 400)
        self.painter, self.wanted = Painter(self.ctx), True

    def watch(self, session: Session) -> None:
        """Until the window is closed, or the time is up."""
        self.session, seconds = session, 0.0
        while self.wanted and not session.player.finished:
            started = time.perf_counter()
            self.show_frame(seconds)
            time.sleep(max(0.0, started + FRAME_SECONDS - time.perf_counter()))
            seconds = time.perf_counter() - started

    def show_frame(self, seconds: float) -> None:
        self.switch_to()
        self.dispatch_events()
        if min(size := self.get_size()) > 0:
            self.painter.paint(self.session.frame(size, seconds), self.get_framebuffer_size())
            self.flip()

    def on_close(self) -> None:
        self.wanted = False

    def on_sheet(self, x: float, y: float) -> tuple[float, float]:
        pixel = self.session.pointer.pixel
        return x * pixel, (self.height - y) * pixel

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        sideways = button != mouse.LEFT or bool(modifiers & key.MOD_SHIFT)
        self.session.pointer.press(*self.on_sheet(x, y), sideways)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.session.pointer.drag(*self.on_sheet(x, y))

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.session.pointer.release()

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self.session.pointer.scroll(*self.on_sheet(x, y), scroll_y)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.ESCAPE:
            self.wanted = self.session.dismiss()
        elif symbol == key.F11:
            self.set_fullscreen(not self.fullscreen)
        elif not modifiers & (key.MOD_CTRL | key.MOD_ALT | key.MOD_COMMAND):
            self.session.keyboard.press(key_name(symbol))

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.session.keyboard.release(key_name(symbol))

    def on_text(self, text: str) -> None:
        if text in SIGNS:
            self.session.keyboard.press(text)

    def on_deactivate(self) -> None:
        for name in list(self.session.keyboard.down):  # their release will go to another window
            self.session.keyboard.release(name)
