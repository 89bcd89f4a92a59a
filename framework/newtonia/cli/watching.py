"""`newtonia run` in a window: the chooser of demos, and a scene file that is built when saved."""

import sys
from functools import cached_property, partial
from pathlib import Path

from newtonia.cli.lists import list_demos
from newtonia.cli.scenes import find_world
from newtonia.core.base.errors import SceneError
from newtonia.core.world.world import World
from newtonia.view.show import NoWindow, new_window, open_window


def choose_demo(without_options: bool) -> None:
    if not without_options:
        raise SceneError("These options need a scene, as in `newtonia run thrown-ball --for 2`.")
    try:
        with new_window() as window:
            from newtonia.view.window.browsing import choose

            choose(window, partial(find_world, settings=[]))
    except NoWindow as reason:
        print(f"{reason} These are the demos.", file=sys.stderr)
        list_demos()


class Scene:
    """What a name on the command line stands for."""

    def __init__(self, name: str, settings: list[str], solver: str | None = None) -> None:
        self.path = Path(name).expanduser()
        self.find = partial(find_world, name, settings)
        self.solver = solver

    def build(self) -> World:
        world = self.find()
        world.solver = self.solver or world.solver
        return world

    @cached_property
    def world(self) -> World:
        return self.build()

    def watch(self, duration: float | None) -> None:
        """A file's error waits in the window to be mended, unless that is to close by itself."""
        if self.path.suffix.lower() != ".py" or not self.path.is_file():
            open_window(self.world, duration)
            return
        from newtonia.view.window.reloading import SceneFile

        file = SceneFile(self.path, self.build)
        first = None
        try:
            self.world = file.build()
        except Exception as error:
            if duration is not None:
                raise
            first = error
        try:
            with new_window(None if first else self.world) as window:
                from newtonia.view.window.browsing import watch_file

                watch_file(window, file, first or self.world, duration)
        except NoWindow:
            if first:
                raise first from first.__cause__
            raise
