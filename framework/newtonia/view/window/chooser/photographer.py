"""Takes the demos' pictures. It runs as a process of its own, so no demo can hold up the window."""

import copy
import faulthandler
import math
import os
import pkgutil
import sys
from pathlib import Path
from time import perf_counter

from newtonia.core.base.files import atomic_write
from newtonia.core.world.world import World
from newtonia.view.paint.raster import paint
from newtonia.view.paint.shapes import Text
from newtonia.view.playback import advance
from newtonia.view.playback_speed import natural_speed, render_of
from newtonia.view.theme import THEMES
from newtonia.view.view import View
from newtonia.view.window.chooser.lessons import PREFIX, build_lesson

SIZE = (480, 270)
LAYOUT = (560, 315)
# The first needs no kernel, and so comes at once.
STILL = "still"
MOVING = "moving"
PATIENCE = {STILL: 20, MOVING: 180}  # seconds, after which a demo is given up
WATCHED_SECONDS = 3.0
RUNNING_SECONDS = 3.0
LOOKS = 60


def picture_path(folder: Path, stamp: str, stage: str, theme: str) -> Path:
    return folder / f"{stamp}-{stage}-{theme}.png"


def build_demo(target: str) -> World:
    found = pkgutil.resolve_name(target if ":" in target else f"{target}:")
    world: World = getattr(found, "build", found)()
    return world


def photograph(target: str, stamp: str, stage: str) -> None:
    world = build_lesson(target) if target.startswith(PREFIX) else build_demo(target)
    plain = copy.copy(render_of(world))
    plain.title = plain.caption = ""
    plain.energy = plain.forces = plain.inspector = plain.names = plain.grid = False
    plain.velocities = False
    view = View(
        world, playback_speed=natural_speed(world) if stage == MOVING else 1.0, render=plain
    )
    view.sheet(LAYOUT)
    if stage == MOVING:
        world.step()  # which may compile
        start = world.time
        deadline = perf_counter() + RUNNING_SECONDS
        for look in range(1, LOOKS + 1):
            time = start + WATCHED_SECONDS * view.playback_speed * look / LOOKS
            if perf_counter() < deadline and advance(world, time, view.look, deadline):
                view.aim(math.inf)
    for theme in THEMES:
        view.options.theme = theme
        sheet = view.sheet(LAYOUT)
        sheet.shapes = [shape for shape in sheet.shapes if not isinstance(shape, Text)]
        with atomic_write(picture_path(Path(), stamp, stage, theme)) as draft:
            paint(sheet, SIZE).save(draft, "PNG")


def main(words: list[str]) -> None:
    """Three words for each picture. At the first failure it ends, and is started on the rest."""
    if hasattr(os, "nice"):
        os.nice(5)
    for target, stamp, stage in zip(words[::3], words[1::3], words[2::3], strict=True):
        faulthandler.dump_traceback_later(PATIENCE[stage], exit=True)
        photograph(target, stamp, stage)


if __name__ == "__main__":
    main(sys.argv[1:])
