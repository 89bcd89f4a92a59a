"""`show`: running a world in a window, or in a notebook with an inline player."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from newtonia.core.base import checks
from newtonia.core.base.errors import SceneError
from newtonia.core.world.access import require_world, simulation_of
from newtonia.core.world.world import World

if TYPE_CHECKING:
    from newtonia.view.window.window import Window

SHOWN: ContextVar[list[World] | None] = ContextVar("shown", default=None)


class NoWindow(RuntimeError):
    """No window can open here. The text says why, in one line."""


def show(world: World, duration: float | None = None) -> None:
    """Run the world in a window until that is closed, and leave it where it then stands.

    It closes by itself after `duration` of simulated time. In a notebook, that much is run and
    played inline; with None, ten seconds' worth. Where no window can open, one line says why.
    """
    require_world(world, "show")
    duration = checks.optional(checks.positive)(duration, "The duration")
    if simulation_of(world).stepper.in_rules:
        raise SceneError("A rule cannot show its own world. Call `show` from the script itself.")
    if (shown := SHOWN.get()) is not None:
        shown.append(world)
        return
    if in_notebook():
        from newtonia.view.output.notebook import play_inline

        play_inline(world, duration)
        return
    try:
        open_window(world, duration)
    except NoWindow as reason:
        print(f"{reason} save_image, save_video and save_html need none.", file=sys.stderr)


@contextmanager
def shown_later() -> Iterator[list[World]]:
    """Meanwhile `show` only adds its world to this list."""
    worlds: list[World] = []
    token = SHOWN.set(worlds)
    try:
        yield worlds
    finally:
        SHOWN.reset(token)


def in_notebook() -> bool:
    """Spyder's console has a kernel too, but plays no animation."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel") and type(shell).__name__ != "SpyderShell"


@contextmanager
def signal_handlers_kept() -> Iterator[None]:
    """On macOS, pyglet hands Ctrl-C to a handler that ends the whole process."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) != handler:
                signal.signal(number, handler)


def open_window(world: World, duration: float | None = None) -> None:
    """Returns once the window has been closed."""
    with new_window(world) as window:
        window.watch(world, duration)


@contextmanager
def new_window(world: World | None = None) -> Iterator["Window"]:
    if os.environ.get("NEWTONIA_NO_WINDOW"):
        raise NoWindow("No window opens, since NEWTONIA_NO_WINDOW is set.")
    from newtonia.view.playback_speed import render_of

    try:
        with signal_handlers_kept():
            from newtonia.view.window.window import Window

            window = Window((world and render_of(world).title) or "Newtonia")
    except Exception as error:  # each system and driver has its own way to fail
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise NoWindow(
            f"No window can open, which takes a display and OpenGL 3.3 ({cause})."
        ) from error
    try:
        yield window
    finally:
        window.close()
