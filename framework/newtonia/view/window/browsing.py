"""Showing one scene after another: each version of a file, or each demo that is chosen."""

import traceback
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from newtonia.core.world.world import World
from newtonia.view.playback_speed import render_of
from newtonia.view.window.carrying_over import carry_over
from newtonia.view.window.chooser.catalogue import Demo
from newtonia.view.window.chooser.lessons import build_lesson
from newtonia.view.window.chooser.own_scenes import new_scene
from newtonia.view.window.chooser.page import OPEN, Chooser
from newtonia.view.window.reloading import SceneFile
from newtonia.view.window.session import Session
from newtonia.view.window.window import Window


def watch_file(
    window: Window, file: SceneFile, first: World | Exception, duration: float | None
) -> None:
    """`first` is what came of building it once."""
    with window.answering():
        session = window.open_scene(World() if isinstance(first, Exception) else first, duration)
        if isinstance(first, Exception):
            session.show_file_error(first)
        while window.run_session(session, file.is_saved):
            session = build_again(window, file, session, duration)


def build_again(window: Window, file: SceneFile, old: Session, duration: float | None) -> Session:
    """If that fails, the old scene stays, with the error over it."""
    halted = old.player.error is not None
    old.player.error = None
    window.sheet = old.frame(window.get_size(), 0)
    built = window.wait_for(file.build, file.path.name, file.is_saved)
    if isinstance(built, Exception):
        old.show_file_error(built)
    if not isinstance(built, World):
        return old
    old.player.playing |= halted
    new = Session(built, duration)
    new.bench.attempt(partial(carry_over, old, new))
    new.player.say(f"Built {file.path.name} again.")
    window.set_caption(render_of(built).title or "Newtonia")
    return new


def choose(window: Window, build: Callable[[str], World]) -> None:
    """Offer the demos, lessons and files. `build` makes a world from a demo's name, or a path."""
    chooser = Chooser()
    with window.answering(), ExitStack() as stack:
        stack.callback(chooser.album.stop)
        while window.wanted:
            window.set_caption("Newtonia")
            window.run_session(chooser)
            if demo := chooser.chosen:
                chooser.chosen = None
                chooser.album.stop()
                visit(window, chooser, demo, builder(demo, build))
                if chooser.topic == OPEN:  # a file may have been saved meanwhile
                    chooser.show_topic(OPEN)


def builder(demo: Demo, build: Callable[[str], World]) -> Callable[[], World]:
    if demo.sort == "new":
        return new_scene
    if demo.sort == "lesson":
        return partial(build_lesson, demo.entry.target)
    return partial(build, demo.entry.target if demo.sort == "file" else demo.entry.name)


def visit(window: Window, chooser: Chooser, demo: Demo, build: Callable[[], World]) -> None:
    """A script is built again whenever it is saved."""
    path = Path(demo.entry.target)
    file = SceneFile(path, build) if demo.sort == "file" and path.suffix.lower() == ".py" else None
    built = window.wait_for(file.build if file else build, demo.entry.name)
    if isinstance(built, Exception):
        traceback.print_exception(built)
        chooser.error = built
    elif built:
        window.set_caption(render_of(built).title or "Newtonia")
        theme = "light" if chooser.theme == "light" else None
        session = window.open_scene(built, None, theme)
        session.bench.leave = session.leave
        session.bench.text_size = chooser.text_size
        session.view.options.theme = shown = theme or session.view.options.theme
        if demo.sort == "new":
            session.player.pause()
            session.player.say("Press add to put in a ball, a box or a ramp. Then press play.")
        while window.run_session(session, file.is_saved if file else bool) and file:
            session = build_again(window, file, session, None)
            session.bench.leave = session.leave
        chooser.text_size = session.bench.text_size
        theme = session.view.options.theme
        chooser.theme = chooser.theme if theme == shown else theme
