"""The arcade window: it passes on the keyboard and the mouse, and paints each frame."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import arcade
import pyglet
from pyglet.window import key, mouse

from newtonia.core.jit.native.waiting import while_compiling
from newtonia.core.world.world import World
from newtonia.view.paint.opengl import Painter
from newtonia.view.paint.shapes import Rect, Sheet
from newtonia.view.view import DESIGN_SIZE
from newtonia.view.window.chooser.page import Chooser
from newtonia.view.window.frame_loop import run_frames
from newtonia.view.window.reloading import Build
from newtonia.view.window.session import Session
from newtonia.view.window.waiting import still, with_notice

FRAME_SECONDS = 1 / 60
NOTICE_SECONDS = 0.1  # between frames while compiling
SCREEN_SHARE = 0.92
# Points that the desktop keeps above and below, with some to spare.
TITLE_BAR = 40
TASKBAR = 60
BOUNDING_BOX = arcade.hitbox.algo_bounding_box
PRESSES = (
    "on_mouse_press",
    "on_mouse_drag",
    "on_mouse_motion",
    "on_mouse_scroll",
    "on_key_press",
    "on_text",
)
RELEASES = ("on_mouse_release", "on_key_release", "on_deactivate", "on_mouse_leave")


class Closed(BaseException):
    """Leaves the compiler and the step as Ctrl-C would, past all that catches a script's errors."""


def key_name(symbol: int | None) -> str:
    if symbol is None:  # as macOS reports ä, é or a Cyrillic letter, which then comes as text
        return ""
    if symbol == key.NUM_DELETE:  # which X11 reports for the keypad's decimal point
        return "decimal"
    name = key.symbol_string(symbol).lower().removeprefix("num_").lstrip("_")
    return "enter" if name == "return" else name


def size_to_fit(screen: Any) -> tuple[int, int]:
    """A window is measured in points, but only on macOS is the screen too."""
    pixels_per_point = 1.0 if sys.platform == "darwin" else screen.get_scale()
    width, height = DESIGN_SIZE
    across = SCREEN_SHARE * screen.width / pixels_per_point / width
    down = (screen.height / pixels_per_point - TITLE_BAR - TASKBAR) / height
    scale = min(1.0, across, down)
    return round(scale * width), round(scale * height)


def place_on(screen: Any, size: tuple[int, int]) -> tuple[int, int]:
    """In pixels: in the middle of what the title bar and the taskbar leave."""
    scale = screen.get_scale()
    left = (screen.width - scale * size[0]) / 2
    top = (screen.height - scale * (size[1] + TASKBAR - TITLE_BAR)) / 2
    return screen.x + round(left), screen.y + round(top)


class Window(arcade.Window):
    session: Session | Chooser

    def __init__(self, title: str) -> None:
        self.inputs: deque[tuple[Any, ...]] = deque()
        self.sheet: Sheet | None = None  # the last frame
        self.notice_due = 0.0
        self.textures: dict[Path, arcade.Texture | None] = {}
        screen = pyglet.display.get_display().get_default_screen()
        size = size_to_fit(screen)
        super().__init__(*size, title, resizable=True, antialiasing=False, vsync=True)
        pyglet.clock.unschedule(self._dispatch_frame)  # `run_session` keeps the time instead
        if sys.platform == "win32":  # which puts each new window lower, at last behind the taskbar
            self.set_location(*place_on(screen, size))
        self.set_minimum_size(640, 400)
        self.painter = Painter(self.ctx)
        self.wanted = True

    def watch(self, world: World, duration: float | None) -> None:
        """Until the window is closed, or the time is up."""
        with self.answering():
            self.run_session(self.open_scene(world, duration))

    # Frames.

    @contextmanager
    def answering(self) -> Iterator[None]:
        with suppress(Closed), while_compiling(self.keep_answering):
            yield

    def open_scene(self, world: World, duration: float | None, theme: str | None = None) -> Session:
        self.sheet = still(world, self.get_size(), theme)
        self.paint(self.sheet)
        return Session(world, duration)

    def run_session(self, session: Session | Chooser, until: Callable[[], bool] = bool) -> bool:
        """Says whether it was `until` that ended it."""
        self.session = session
        reached = False

        def frame(seconds: float) -> bool:
            nonlocal reached
            if not self.wanted or session.finished:
                return False
            self.show_frame(seconds)
            reached = until()
            return not reached

        run_frames(frame, FRAME_SECONDS)
        return reached

    def draw(self, dt: float) -> None:
        """pyglet would flip the buffers here, with nothing painted."""

    def show_frame(self, seconds: float) -> None:
        while self.inputs:
            name, *arguments = self.inputs.popleft()
            if not (name == "on_mouse_drag" and self.inputs and self.inputs[0][0] == name):
                getattr(self, name)(*arguments)
        if min(size := self.get_size()) > 0:
            self.sheet = self.session.frame(size, seconds)
            self.paint(
                self.sheet, self.session.pictures if isinstance(self.session, Chooser) else ()
            )

    def paint(self, sheet: Sheet, pictures: Sequence[tuple[Path, Rect]] = ()) -> None:
        self.switch_to()
        self.draw_sheet(sheet, pictures)
        self.flip()

    def draw_sheet(self, sheet: Sheet, pictures: Sequence[tuple[Path, Rect]] = ()) -> None:
        self.painter.paint(sheet, self.get_framebuffer_size())
        scale = self.width / sheet.area.width
        arcade.set_window(self)
        for path, rect in pictures:
            if path not in self.textures:
                self.textures[path] = None
                with suppress(OSError):  # the cache has been emptied or damaged
                    self.textures[path] = arcade.load_texture(path, hit_box_algorithm=BOUNDING_BOX)
            if texture := self.textures[path]:
                left, top, right, bottom = (scale * edge for edge in rect)
                place = arcade.LRBT(left, right, self.height - bottom, self.height - top)
                arcade.draw_texture_rect(texture, place)

    # Waiting.

    def wait_for(
        self, build: Callable[[], World], name: str, outdated: Callable[[], bool] = bool
    ) -> World | Exception | None:
        """None if the user gives up. A build that is `outdated` is begun again."""
        work = Build(build)
        escaped = False

        def frame(_: float) -> bool:
            nonlocal work, escaped
            work.join(NOTICE_SECONDS)
            escaped = work.is_alive() and self.is_escaped(name)
            if escaped or not work.is_alive():
                return False
            if outdated():
                work.give_up()
                work.join(1.0)
                work = Build(build)
            return True

        try:
            run_frames(frame, 0)
        finally:
            work.give_up()
        return None if escaped else work.world or work.error

    def keep_answering(self) -> None:
        """While something compiles, perhaps in mid-step, the window can only be closed."""
        if time.perf_counter() >= self.notice_due:
            self.dispatch_events()  # since the event loop is waiting for this frame
            if self.is_escaped() and not self.holds_work():
                raise Closed
            self.notice_due = time.perf_counter() + NOTICE_SECONDS

    def is_escaped(self, building: str = "") -> bool:
        """Show a notice, and drop all input but Esc, which first leaves the full screen."""
        if not self.wanted:
            raise Closed
        escaped = ("on_key_press", key.ESCAPE) in (event[:2] for event in self.inputs)
        self.inputs = deque(event for event in self.inputs if event[0] in RELEASES)
        if escaped and self.fullscreen:
            self.set_fullscreen(False)
        elif escaped:
            return True
        if min(size := self.get_size()) > 0:
            self.paint(with_notice(self.sheet, size, building, not self.holds_work()))
        return False

    # Input.

    def dispatch_event(self, name: str, *arguments: Any) -> None:
        """Input waits for the next frame, since acting on it may start a step."""
        if name in PRESSES or name in RELEASES:
            self.inputs.append((name, *arguments))
        else:
            super().dispatch_event(name, *arguments)

    def holds_work(self) -> bool:
        session = getattr(self, "session", None)
        return isinstance(session, Session) and not session.left and session.bench.editor.unsaved

    def on_close(self) -> None:
        """It asks once. This may come in mid-step, so it leaves the world alone."""
        session = self.session if self.holds_work() else None
        if isinstance(session, Session) and not session.bench.asks_to_save():
            session.bench.before_leaving(self.stop)
        else:
            self.stop()

    def stop(self) -> None:
        self.wanted = False

    def on_sheet(self, x: float, y: float) -> tuple[float, float]:
        pixel = self.session.pointer.pixel
        return x * pixel, (self.height - y) * pixel

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        sideways = button != mouse.LEFT or bool(modifiers & key.MOD_SHIFT)
        self.session.pointer.press(*self.on_sheet(x, y), sideways)

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> None:
        self.session.pointer.drag(*self.on_sheet(x, y))

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.session.pointer.place = self.on_sheet(x, y)

    def on_mouse_leave(self, x: int, y: int) -> None:
        self.session.pointer.place = -1.0, -1.0

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> None:
        self.session.pointer.release()

    def on_mouse_scroll(self, x: int, y: int, scroll_x: float, scroll_y: float) -> None:
        self.session.pointer.scroll(*self.on_sheet(x, y), scroll_y)

    def on_key_press(self, symbol: int | None, modifiers: int) -> None:
        if symbol == key.ESCAPE:
            self.escape()
        elif symbol == key.F11:
            self.set_fullscreen(not self.fullscreen)
        elif not modifiers & key.MOD_ALT:
            control = "ctrl+" if modifiers & (key.MOD_CTRL | key.MOD_COMMAND) else ""
            self.session.keyboard.press(control + key_name(symbol))

    def escape(self) -> None:
        """One step out: of a notice or a panel, the full screen, a chosen demo, the window."""
        if self.session.dismiss():
            return
        if self.fullscreen:
            self.set_fullscreen(False)
        elif isinstance(self.session, Session):
            self.session.bench.before_leaving(self.session.bench.leave or self.stop)
        else:
            self.stop()

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        self.session.keyboard.release(key_name(symbol))

    def on_text(self, text: str) -> None:
        self.session.keyboard.type(text)

    def on_deactivate(self) -> None:
        for name in list(self.session.keyboard.down):  # their release will go to another window
            self.session.keyboard.release(name)
