"""The arcade window: it passes on the keyboard and the mouse, and paints each frame."""

import sys
import time
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any

import arcade
import pyglet
from pyglet.window import key, mouse

from newtonia.core.jit.waiting import while_compiling
from newtonia.core.world.world import World
from newtonia.view.paint.opengl import Painter
from newtonia.view.paint.shapes import Sheet
from newtonia.view.view import DESIGN_SIZE
from newtonia.view.window.session import Session
from newtonia.view.window.waiting import still, with_progress

FRAME_SECONDS = 1 / 60
NOTICE_SECONDS = 0.1  # between frames while compiling
SCREEN_SHARE = 0.92
SIGNS = "+=-[].?"  # taken as typed, since each keyboard has them in other places
PRESSES = ("on_mouse_press", "on_mouse_drag", "on_mouse_scroll", "on_key_press", "on_text")
RELEASES = ("on_mouse_release", "on_key_release", "on_deactivate")


class Closed(BaseException):
    """Leaves the compiler and the step as Ctrl-C would, past all that catches a script's errors."""


def key_name(symbol: int) -> str:
    name = key.symbol_string(symbol).lower().removeprefix("num_").lstrip("_")
    return "enter" if name == "return" else name


def size_to_fit(screen: Any) -> tuple[int, int]:
    """A window is measured in points, but only on macOS is the screen too."""
    pixels_per_point = 1.0 if sys.platform == "darwin" else screen.get_scale()
    width, height = DESIGN_SIZE
    room = min(screen.width / width, screen.height / height) / pixels_per_point
    scale = min(1.0, SCREEN_SHARE * room)
    return round(scale * width), round(scale * height)


class Window(arcade.Window):
    session: Session

    def __init__(self, title: str) -> None:
        self.inputs: deque[tuple[Any, ...]] = deque()
        self.sheet: Sheet | None = None  # the last frame
        self.notice_due = 0.0
        size = size_to_fit(pyglet.display.get_display().get_default_screen())
        super().__init__(*size, title, resizable=True, antialiasing=False, vsync=True)
        pyglet.clock.unschedule(self._dispatch_frame)  # `watch` keeps the time instead
        self.set_minimum_size(640, 400)
        self.painter, self.wanted = Painter(self.ctx), True

    def watch(self, world: World, duration: float | None) -> None:
        """Until the window is closed, or the time is up."""
        with suppress(Closed), while_compiling(partial(self.keep_answering, world)):
            self.sheet = still(world, self.get_size())
            self.paint(self.sheet)
            self.session, seconds = Session(world, duration), 0.0
            while self.wanted and not self.session.player.finished:
                started = time.perf_counter()
                self.show_frame(seconds)
                time.sleep(max(0.0, started + FRAME_SECONDS - time.perf_counter()))
                seconds = time.perf_counter() - started

    def show_frame(self, seconds: float) -> None:
        self.dispatch_events()
        while self.inputs:
            name, *arguments = self.inputs.popleft()
            getattr(self, name)(*arguments)
        if min(size := self.get_size()) > 0:
            self.sheet = self.session.frame(size, seconds)
            self.paint(self.sheet)

    def paint(self, sheet: Sheet) -> None:
        self.switch_to()
        self.painter.paint(sheet, self.get_framebuffer_size())
        self.flip()

    def keep_answering(self, world: World) -> None:
        """While something compiles, perhaps in mid-step, the window can only be closed."""
        if time.perf_counter() < self.notice_due:
            return
        self.dispatch_events()
        if not self.wanted or ("on_key_press", key.ESCAPE) in (event[:2] for event in self.inputs):
            raise Closed
        self.inputs = deque(event for event in self.inputs if event[0] in RELEASES)
        if min(size := self.get_size()) > 0:
            self.paint(with_progress(world, self.sheet, size))
        self.notice_due = time.perf_counter() + NOTICE_SECONDS

    def dispatch_event(self, name: str, *arguments: Any) -> None:
        """Input waits for the next frame, since acting on it may start a step."""
        if name in PRESSES or name in RELEASES:
            self.inputs.append((name, *arguments))
        else:
            super().dispatch_event(name, *arguments)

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
